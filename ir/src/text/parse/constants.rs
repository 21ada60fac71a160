//! Constants and constant expressions, for initializers and operands alike.

use num_bigint::BigUint;

use super::Parser;
use super::address::Gep;
use super::lexer::{Kind, decimal};
use crate::text::{float, spelling};
use crate::{ApInt, CastOp, Constant, Diagnostic, Flags, IntPredicate, Loc, Op, Result, Shape, Symbol, Type, Value};

/// A scalar or vector operand that belongs to no function yet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expr {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    /// Never a [`Constant::Vector`].
    Simple(Constant),
    Splat(Box<Expr>),
    Lanes(Vec<Expr>),
    Gep(Box<Gep>),
    Op(Op, Vec<Expr>),
    /// An operand of a `getelementptr` instruction.
    Local(Value),
}

impl Expr {
    pub fn simple(ty: Type, constant: Constant) -> Self {
        Self { ty, form: Form::Simple(constant) }
    }

    /// The integer in every lane.
    pub fn as_int(&self) -> Option<&ApInt> {
        match &self.form {
            Form::Simple(Constant::Int(int)) => Some(int),
            Form::Splat(lane) => lane.as_int(),
            Form::Lanes(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => lanes[0].as_int(),
            _ => None,
        }
    }
}

/// A constant that any type has.
#[derive(Clone, Copy)]
pub enum Filler {
    Zero,
    Undef,
    Poison,
}

impl Filler {
    pub fn of(self, ty: Type) -> Expr {
        match self {
            Self::Undef => Expr::simple(ty, Constant::Undef),
            Self::Poison => Expr::simple(ty, Constant::Poison),
            Self::Zero if ty.is_vector() => Expr { ty, form: Form::Splat(Box::new(self.of(ty.element()))) },
            Self::Zero if ty.is_float() => Expr::simple(ty, Constant::Float(0)),
            Self::Zero => Expr::simple(ty, Constant::Int(ApInt::zero(ty.bits()))),
        }
    }
}

/// A part of a constant of any shape. Pieces arrive in memory order, so a large constant is never held whole.
pub enum Piece<'p> {
    Leaf(Expr, Loc),
    Filled(&'p Shape, Filler),
    Bytes(&'p [u8]),
}

/// The type that `select` or an operation on lanes gives, if it has the right number of operands.
pub fn result_type(op: Op, operands: &[Type], loc: Loc) -> Result<Type> {
    match (op, operands) {
        (Op::Select, &[_, ty, _]) | (Op::InsertElement, &[ty, _, _]) | (Op::Binary(_), &[ty, _]) => Ok(ty),
        (Op::ICmp(_) | Op::FCmp(_), &[ty, _]) => Ok(ty.with_element(Type::I1)),
        (Op::ExtractElement, &[vector, _]) => Ok(vector.element()),
        (Op::ShuffleVector, &[vector, _, mask]) => Ok(mask.with_element(vector)),
        _ => Err(Diagnostic::new(loc, "wrong number of operands")),
    }
}

impl Parser<'_, '_> {
    /// Gives `take` each piece with its offset.
    pub fn pieces(
        &mut self,
        shape: &Shape,
        offset: u64,
        take: &mut impl FnMut(u64, Piece) -> Result<()>,
    ) -> Result<()> {
        if let Some(filler) = self.eat_filler() {
            return take(offset, Piece::Filled(shape, filler));
        }
        let loc = self.token.loc;
        match shape {
            Shape::Value(ty) => take(offset, Piece::Leaf(self.constant(*ty)?, loc)),
            Shape::Array(array) if array.element == Type::I8.into() && self.eat("c") => {
                let bytes = self.string()?;
                if bytes.len() as u64 != array.length {
                    return Err(Diagnostic::new(loc, format!("a string of {} bytes is no '{shape}'", bytes.len())));
                }
                take(offset, Piece::Bytes(&bytes))
            }
            Shape::Array(array) if self.eat("[") => {
                let stride = array.element.layout(&self.scope.data_layout).size;
                self.members((0..array.length).map(|index| (&array.element, offset + index * stride)), take)?;
                self.expect("]")
            }
            Shape::Struct(structure) if self.is(if structure.packed { "<" } else { "{" }) => {
                self.eat("<");
                self.expect("{")?;
                self.members(structure.fields.iter().map(|field| (&field.shape, offset + field.offset)), take)?;
                self.expect("}")?;
                if structure.packed { self.expect(">") } else { Ok(()) }
            }
            _ => Err(self.expected(format_args!("a value of type '{shape}'"))),
        }
    }

    fn members<'m>(
        &mut self,
        members: impl Iterator<Item = (&'m Shape, u64)>,
        take: &mut impl FnMut(u64, Piece) -> Result<()>,
    ) -> Result<()> {
        for (index, (shape, offset)) in members.enumerate() {
            if index > 0 {
                self.expect(",")?;
            }
            self.expect_shape(shape)?;
            self.pieces(shape, offset, take)?;
        }
        Ok(())
    }

    pub fn expect_shape(&mut self, expected: &Shape) -> Result<()> {
        let (loc, found) = (self.token.loc, self.shape()?);
        if found != *expected {
            return Err(Diagnostic::new(loc, format!("expected type '{expected}', found '{found}'")));
        }
        Ok(())
    }

    pub fn typed_constant(&mut self) -> Result<Expr> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub fn constant(&mut self, ty: Type) -> Result<Expr> {
        let token = self.token;
        let constant = match (token.kind, token.text) {
            (Kind::Number, _) | (Kind::Word, [b's' | b'u', b'0', b'x', ..]) if ty.is_int() => {
                return Ok(Expr::simple(ty, Constant::Int(self.integer(ty)?)));
            }
            (Kind::Number, literal) if ty.is_float() => {
                let bits =
                    str::from_utf8(literal).ok().zip(ty.float_kind()).and_then(|(text, kind)| float::parse(text, kind));
                Constant::Float(
                    bits.ok_or_else(|| token.error(format!("{token} is not exactly a value of type '{ty}'")))?,
                )
            }
            (Kind::Global, _) if ty.is_ptr() => Constant::Address(Symbol::Global(self.scope.symbols.global(token)?), 0),
            (Kind::Word, b"null") if ty.is_ptr() => Constant::Int(ApInt::zero(ty.bits())),
            (Kind::Word, b"true") if ty == Type::I1 => Constant::Int(ApInt::one(1)),
            (Kind::Word, b"false") if ty == Type::I1 => Constant::Int(ApInt::zero(1)),
            _ => {
                return match self.eat_filler() {
                    Some(filler) => Ok(filler.of(ty)),
                    None => self.nested(|parser| parser.compound(ty)),
                };
            }
        };
        self.advance();
        Ok(Expr::simple(ty, constant))
    }

    /// Truncates a literal that does not fit, as LLVM does.
    #[inline]
    pub fn integer(&mut self, ty: Type) -> Result<ApInt> {
        let text = self.token.text;
        let digits = text.strip_prefix(b"-").unwrap_or(text);
        let magnitude = match decimal(digits) {
            Some(small) => ApInt::new(ty.bits(), small),
            None => {
                long_integer(digits, ty.bits()).ok_or_else(|| self.expected(format_args!("a value of type '{ty}'")))?
            }
        };
        self.advance();
        Ok(if digits.len() < text.len() { -&magnitude } else { magnitude })
    }

    fn eat_filler(&mut self) -> Option<Filler> {
        let filler = match self.word() {
            b"zeroinitializer" => Filler::Zero,
            b"undef" => Filler::Undef,
            b"poison" => Filler::Poison,
            _ => return None,
        };
        self.advance();
        Some(filler)
    }

    fn compound(&mut self, ty: Type) -> Result<Expr> {
        let first = self.token;
        let form = if ty.is_vector() && self.eat("<") {
            let lanes = self.constant_list(">")?;
            if lanes.len() != ty.lanes() as usize || lanes.iter().any(|lane| lane.ty != ty.element()) {
                return Err(first.error(format!("these lanes do not make a '{ty}'")));
            }
            Form::Lanes(lanes)
        } else if ty.is_vector() && self.eat("splat") {
            self.expect("(")?;
            self.expect_shape(&ty.element().into())?;
            let lane = self.constant(ty.element())?;
            self.expect(")")?;
            Form::Splat(Box::new(lane))
        } else if ty.is_ptr() && self.eat("blockaddress") {
            let (function, block) = self.block_address()?;
            Form::Simple(Constant::Address(Symbol::Global(self.scope.symbols.label(function, block)?), 0))
        } else if self.eat("dso_local_equivalent") || self.eat("no_cfi") {
            return self.constant(ty);
        } else {
            let expr = self.expression()?.ok_or_else(|| self.expected(format_args!("a value of type '{ty}'")))?;
            if expr.ty != ty {
                return Err(first.error(format!("this expression has type '{}', not '{ty}'", expr.ty)));
            }
            return Ok(expr);
        };
        Ok(Expr { ty, form })
    }

    /// `None` if no constant expression starts here.
    pub fn expression(&mut self) -> Result<Option<Expr>> {
        let first = self.token;
        if self.eat("getelementptr") {
            return self.gep_expression().map(Some);
        }
        let Some((op, _)) = self.eat_operation()? else { return Ok(None) };
        // A phi's operands are computed in the entry block, where nothing may trap.
        if matches!(op, Op::Binary(op) if op.is_division()) || matches!(op, Op::Unary(_)) {
            return Err(first.unsupported("the constant expression"));
        }
        self.expect("(")?;
        if let Op::Cast(op) = op {
            let operand = self.typed_constant()?;
            self.expect("to")?;
            let ty = self.value_type()?;
            self.expect(")")?;
            return Ok(Some(cast(op, operand, ty)));
        }
        let operands = self.constant_list(")")?;
        let ty = result_type(op, &operands.iter().map(|operand| operand.ty).collect::<Vec<_>>(), first.loc)?;
        Ok(Some(Expr { ty, form: Form::Op(op, operands) }))
    }

    fn constant_list(&mut self, close: &str) -> Result<Vec<Expr>> {
        let mut constants = Vec::new();
        while self.list_continues(constants.len(), close)? {
            constants.push(self.typed_constant()?);
        }
        Ok(constants)
    }

    /// Takes the keyword, flags and predicate of an operation that may also be a constant expression.
    #[inline]
    pub fn eat_operation(&mut self) -> Result<Option<(Op, Flags)>> {
        if self.eat("icmp") {
            let flags = self.flags(Op::ICmp(IntPredicate::Eq))?;
            return Ok(Some((Op::ICmp(self.keyword("an integer predicate")?), flags)));
        }
        if self.eat("fcmp") {
            let flags = self.fast_math_flags()?;
            return Ok(Some((Op::FCmp(self.keyword("a float predicate")?), flags)));
        }
        let Some(op) = spelling::opcode(self.word()) else { return Ok(None) };
        self.advance();
        Ok(Some((op, self.flags(op)?)))
    }

    pub fn fast_math_flags(&mut self) -> Result<Flags> {
        self.flags(Op::Phi)
    }

    #[inline]
    pub fn flags(&mut self, op: Op) -> Result<Flags> {
        let mut flags = Flags::empty();
        while let Some(flag) = spelling::flag(self.word()) {
            if !spelling::written_flags(op).contains(flag) {
                return Err(self.token.error(format!("this instruction does not take {}", self.token)));
            }
            flags |= flag;
            self.advance();
        }
        Ok(flags)
    }
}

/// A decimal literal of more than 64 bits, or a hexadecimal one.
fn long_integer(text: &[u8], width: u32) -> Option<ApInt> {
    // No integer needs as many digits as it has bits, and conversion takes quadratic time.
    let parse = |digits: &[u8], radix| BigUint::parse_bytes(digits, radix).filter(|_| digits[0] != b'+');
    match text {
        _ if text.len() > Type::MAX_INT_BITS as usize => None,
        [b'u', b'0', b'x', digits @ ..] => Some(ApInt::from_big(width, parse(digits, 16)?)),
        // The highest set bit is the sign.
        [b's', b'0', b'x', digits @ ..] => {
            parse(digits, 16).map(|bits| ApInt::from_big(bits.bits().max(1) as u32, bits).sext(width))
        }
        _ => Some(ApInt::from_big(width, parse(text, 10)?)),
    }
}

fn cast(op: CastOp, operand: Expr, ty: Type) -> Expr {
    match (op, &operand.form) {
        (CastOp::Bitcast, _) if operand.ty == ty => operand,
        (CastOp::IntToPtr, Form::Simple(Constant::Int(int))) if operand.ty.is_int() && ty.is_ptr() => {
            Expr::simple(ty, Constant::Int(int.zext(ty.bits())))
        }
        (CastOp::PtrToInt, Form::Simple(Constant::Int(int))) if operand.ty.is_ptr() && ty.is_int() => {
            Expr::simple(ty, Constant::Int(int.zext(ty.bits())))
        }
        _ => Expr { ty, form: Form::Op(Op::Cast(op), vec![operand]) },
    }
}
