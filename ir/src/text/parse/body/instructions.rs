//! The choice among instructions, and those that only compute: arithmetic, casts, lanes and aggregates.

use std::ops::Range;

use smallvec::SmallVec;

use super::Body;
use super::locals::Operand;
use crate::text::parse::constants::result_type;
use crate::text::parse::lexer::Kind;
use crate::{CastOp, Diagnostic, Flags, Op, Result, Shape, Tail, Type, Value};

impl Body<'_, '_> {
    pub fn instruction(&mut self) -> Result<Operand> {
        let first = self.parser.token;
        if first.kind == Kind::Label || self.parser.is("}") {
            return Err(first.error(format!("the block before {first} does not end in a terminator")));
        }
        let read: fn(&mut Self) -> Result<Operand> = match self.parser.word() {
            b"getelementptr" => |body| body.getelementptr().map(Operand::Value),
            b"alloca" => Self::alloca,
            b"load" => Self::load,
            b"store" => Self::store,
            b"atomicrmw" => Self::atomic_rmw,
            b"cmpxchg" => Self::cmpxchg,
            b"fence" => Self::fence,
            b"va_arg" => Self::va_arg,
            b"extractvalue" => Self::extract_value,
            b"insertvalue" => Self::insert_value,
            b"call" => |body| body.call(Tail::No),
            b"tail" => |body| body.marked_call(Tail::May),
            b"musttail" => |body| body.marked_call(Tail::Must),
            b"notail" => |body| body.marked_call(Tail::Never),
            b"invoke" => Self::invoke,
            b"landingpad" => Self::landing_pad,
            b"phi" => Self::phi,
            b"br" => Self::branch,
            b"switch" => Self::switch,
            b"indirectbr" => Self::indirect_branch,
            b"ret" => Self::ret,
            b"resume" => Self::resume,
            b"unreachable" => |body| body.terminate(Op::Unreachable, &[], &[]),
            b"callbr" => Self::call_with_labels,
            b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                return Err(first.unsupported("the instruction"));
            }
            _ => {
                let (op, flags) = self.parser.eat_operation()?.ok_or_else(|| self.parser.expected("an instruction"))?;
                return self.operation(op, flags);
            }
        };
        self.parser.advance();
        read(self)
    }

    fn operation(&mut self, op: Op, flags: Flags) -> Result<Operand> {
        let value = match op {
            Op::Unary(_) => {
                let operand = self.typed_operand()?;
                return Ok(
                    self.map_leaves(&operand, |body, _, leaf| body.emit_value(op, flags, &[leaf], body.build.ty(leaf)))
                );
            }
            Op::Select => return self.select(flags),
            Op::Cast(cast) => {
                let value = self.typed_value()?;
                self.parser.expect("to")?;
                let ty = self.parser.value_type()?;
                let vanishes = cast == CastOp::Bitcast && self.build.ty(value) == ty;
                if vanishes { value } else { self.emit_value(op, flags, &[value], ty) }
            }
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                let ty = self.parser.value_type()?;
                let left = self.value(ty)?;
                self.parser.expect(",")?;
                let right = self.value(ty)?;
                self.emit_value(op, flags, &[left, right], result_type(op, &[ty, ty], self.build.loc)?)
            }
            _ => self.lane_operation(op)?,
        };
        Ok(Operand::Value(value))
    }

    /// An operand of the same shape, with a new value for each leaf and its index.
    fn map_leaves(&mut self, operand: &Operand, mut map: impl FnMut(&mut Self, usize, Value) -> Value) -> Operand {
        let shape = operand.shape(&self.build);
        Operand::new(&shape, operand.leaves().iter().enumerate().map(|(index, &leaf)| map(self, index, leaf)))
    }

    fn select(&mut self, flags: Flags) -> Result<Operand> {
        let condition = self.typed_value()?;
        self.parser.expect(",")?;
        let then = self.typed_operand()?;
        self.parser.expect(",")?;
        let shape = then.shape(&self.build);
        self.parser.expect_shape(&shape)?;
        let otherwise = self.operand(&shape)?;
        let chosen = self.map_leaves(&then, |body, index, leaf| {
            body.emit_value(Op::Select, flags, &[condition, leaf, otherwise.leaves()[index]], body.build.ty(leaf))
        });
        let selects: SmallVec<[_; 2]> = chosen.leaves().iter().filter_map(|&leaf| self.build.def_inst(leaf)).collect();
        self.odds(selects, 2)?;
        Ok(chosen)
    }

    fn lane_operation(&mut self, op: Op) -> Result<Value> {
        let mut args: SmallVec<[Value; 4]> = smallvec::smallvec![self.typed_value()?];
        while self.parser.eat_operand_comma() {
            args.push(self.typed_value()?);
        }
        let types: SmallVec<[Type; 4]> = args.iter().map(|&arg| self.build.ty(arg)).collect();
        Ok(self.emit_value(op, Flags::empty(), &args, result_type(op, &types, self.build.loc)?))
    }

    fn extract_value(&mut self) -> Result<Operand> {
        let aggregate = self.typed_operand()?;
        let (member, leaves) = self.member(aggregate.shape(&self.build))?;
        Ok(Operand::new(&member, aggregate.leaves()[leaves].iter().copied()))
    }

    fn insert_value(&mut self) -> Result<Operand> {
        let aggregate = self.typed_operand()?;
        self.parser.expect(",")?;
        let (loc, inserted) = (self.parser.token.loc, self.typed_operand()?);
        let (member, leaves) = self.member(aggregate.shape(&self.build))?;
        let found = inserted.shape(&self.build);
        if found != member {
            return Err(Diagnostic::new(loc, format!("expected type '{member}', found '{found}'")));
        }
        Ok(self.map_leaves(&aggregate, |_, index, leaf| {
            if leaves.contains(&index) { inserted.leaves()[index - leaves.start] } else { leaf }
        }))
    }

    /// Reads the indices of a member of `shape`. Gives its shape, and which of the leaves are its own.
    fn member(&mut self, mut shape: Shape) -> Result<(Shape, Range<usize>)> {
        let mut first = 0;
        self.parser.expect(",")?;
        loop {
            let (token, index) = (self.parser.token, self.parser.unsigned()?);
            shape = match &shape {
                Shape::Array(array) if index < array.length => {
                    first += index * array.element.leaf_count();
                    array.element.clone()
                }
                Shape::Struct(structure) if index < structure.fields.len() as u64 => {
                    first +=
                        structure.fields[..index as usize].iter().map(|field| field.shape.leaf_count()).sum::<u64>();
                    structure.fields[index as usize].shape.clone()
                }
                _ => return Err(token.error(format!("'{shape}' has no member {index}"))),
            };
            if !self.parser.eat_operand_comma() {
                let leaves = first as usize..(first + shape.leaf_count()) as usize;
                return Ok((shape, leaves));
            }
        }
    }
}
