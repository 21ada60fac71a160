//! Types. A named type is replaced by its definition, and a typed pointer forgets what it points to.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, decimal};
use super::outline::Item;
use super::{Parser, Scope};
use crate::{AddrSpace, Diagnostic, FloatKind, Loc, Result, Shape, Type, limits};

pub enum WrittenType {
    Shape(Shape),
    /// Is or holds an opaque type. [`Parser::unsized_names`] says which.
    Unsized,
    Function(Box<FunctionType>),
}

pub struct FunctionType {
    /// `None` stands for a type without a size.
    pub result: Option<Shape>,
    pub params: Vec<Option<Shape>>,
    pub is_variadic: bool,
}

#[derive(Default)]
pub struct NamedType {
    /// `None` if it is opaque, holds itself, or has not been read yet.
    shape: Option<Shape>,
    depth: u32,
}

/// Reads each type after those that it holds, without recursion: a type that meets unread ones is read a second time.
pub fn define_named<'a>(scope: &mut Scope<'a>, items: &[Item<'a>]) -> Result<()> {
    let mut unread = FxHashMap::default();
    for item in items {
        scope.types.insert(item.name.name(), NamedType::default());
        if unread.insert(item.name.name(), item).is_some() {
            return Err(item.name.error(format!("redefinition of type {}", item.name)));
        }
    }

    let mut stack: Vec<_> = items.iter().rev().map(|item| (item, false)).collect();
    while let Some((item, is_second_reading)) = stack.pop() {
        if unread.remove(&item.name.name()).is_none() && !is_second_reading {
            continue;
        }
        let mut parser = scope.parser_at(item.start);
        parser.expect("type")?;
        let shape = if parser.eat("opaque") { None } else { parser.element()? };
        parser.expect_end_of(item)?;
        if shape.is_none() && !is_second_reading {
            stack.push((item, true));
            stack.extend(parser.unsized_names.iter().filter_map(|name| Some((*unread.get(&name.name())?, false))));
        }
        let depth = parser.deepest;
        scope.types.insert(item.name.name(), NamedType { shape, depth });
    }
    Ok(())
}

#[inline]
fn primitive(word: &[u8]) -> Option<Type> {
    match word {
        b"ptr" => Some(Type::PTR),
        [b'i', digits @ ..] => decimal(digits)
            .filter(|bits| (1..=limits::INT_BITS.into()).contains(bits))
            .map(|bits| Type::int(bits as u32)),
        [] => None,
        _ => str::from_utf8(word).ok()?.parse::<FloatKind>().ok().map(Type::float),
    }
}

impl Parser<'_, '_> {
    /// A scalar or a vector.
    #[inline]
    pub fn value_type(&mut self) -> Result<Type> {
        if let Some(ty) = self.eat_primitive() {
            return Ok(ty);
        }
        let loc = self.token.loc;
        let shape = self.shape()?;
        shape
            .as_value()
            .ok_or_else(|| Diagnostic::new(loc, format!("expected a scalar or vector type, found '{shape}'")))
    }

    /// A type with a size.
    #[inline]
    pub fn shape(&mut self) -> Result<Shape> {
        if let Some(ty) = self.eat_primitive() {
            return Ok(ty.into());
        }
        let shape = self.element()?;
        self.sized(shape)
    }

    /// The type of an operand or a result.
    #[inline]
    pub fn operand_shape(&mut self) -> Result<Shape> {
        let loc = self.token.loc;
        let shape = self.shape()?;
        self.within_value_limits(shape, loc)
    }

    /// A function's result type, which may be `void`, with the function's type if that is what is written.
    pub fn result_shape(&mut self) -> Result<(Shape, Option<Box<FunctionType>>)> {
        let loc = self.token.loc;
        let (shape, function) = match self.any_type()? {
            WrittenType::Shape(shape) => (Some(shape), None),
            WrittenType::Unsized => (None, None),
            WrittenType::Function(function) => (function.result.clone(), Some(function)),
        };
        Ok((self.within_value_limits(self.sized(shape)?, loc)?, function))
    }

    #[inline]
    fn within_value_limits(&self, shape: Shape, loc: Loc) -> Result<Shape> {
        match shape {
            Shape::Void | Shape::Value(_) => Ok(shape),
            _ if shape.leaf_count() > limits::VALUE_LEAVES => {
                Err(beyond(loc, "an aggregate value", limits::VALUE_LEAVES, "scalars"))
            }
            _ if shape.layout(&self.scope.data_layout).size > limits::VALUE_BYTES => {
                Err(beyond(loc, "an aggregate value", limits::VALUE_BYTES, "bytes"))
            }
            _ => Ok(shape),
        }
    }

    /// Any type but `void` or a function's. `None` if it has no size.
    pub fn element(&mut self) -> Result<Option<Shape>> {
        let first = self.token;
        match self.any_type()? {
            WrittenType::Shape(Shape::Void) => Err(first.error("only a function's result can be 'void'")),
            WrittenType::Function(_) => Err(first.error("a function type is not allowed here")),
            WrittenType::Shape(shape) => Ok(Some(shape)),
            WrittenType::Unsized => Ok(None),
        }
    }

    pub fn sized(&self, shape: Option<Shape>) -> Result<Shape> {
        shape.ok_or_else(|| {
            let name = self.unsized_names.last().unwrap_or(&self.token);
            name.error(format!("type {name} has no size: it is opaque, or holds a type that is opaque or itself"))
        })
    }

    pub fn any_type(&mut self) -> Result<WrittenType> {
        if let Some(ty) = self.eat_primitive() {
            return Ok(WrittenType::Shape(ty.into()));
        }
        let unsized_before = self.unsized_names.len();
        let mut written = self.base_type()?.map_or(WrittenType::Unsized, WrittenType::Shape);
        loop {
            if self.is("*") || self.is("addrspace") {
                written = WrittenType::Shape(Type::ptr(self.address_space()?).into());
                self.expect("*")?;
                self.unsized_names.truncate(unsized_before);
            } else if self.is("(") {
                written = self.nested(|parser| parser.function_type(written))?;
            } else {
                return Ok(written);
            }
        }
    }

    /// An optional `addrspace(N)`.
    pub fn address_space(&mut self) -> Result<AddrSpace> {
        let loc = self.token.loc;
        if !self.eat("addrspace") {
            return Ok(AddrSpace::default());
        }
        self.expect("(")?;
        let number = self.unsigned()?;
        self.expect(")")?;
        match u16::try_from(number).map(AddrSpace) {
            Ok(space) if !self.scope.odd_spaces.contains(&space) => Ok(space),
            Ok(_) => Err(Diagnostic::unsupported(
                loc,
                format_args!("address space {number}, whose pointers are not 64 bits,"),
            )),
            Err(_) => Err(Diagnostic::unsupported(loc, format_args!("an address space above {}", u16::MAX))),
        }
    }

    /// Takes the common case: a type of one word, which no `*`, `addrspace` or parameter list follows.
    #[inline]
    fn eat_primitive(&mut self) -> Option<Type> {
        primitive(self.word()).filter(|_| !matches!(self.peek(), b'*' | b'a' | b'(')).inspect(|_| self.advance())
    }

    fn base_type(&mut self) -> Result<Option<Shape>> {
        let first = self.token;
        if first.kind == Kind::Local {
            let named = self.scope.types.get(&first.name());
            let named = named.ok_or_else(|| first.error(format!("use of undefined type {first}")))?;
            self.reach_depth(named.depth)?;
            self.advance();
            self.unsized_names.extend(named.shape.is_none().then_some(first));
            return Ok(named.shape.clone());
        }
        if let Some(ty) = primitive(self.word()) {
            self.advance();
            return Ok(Some(if ty.is_ptr() { Type::ptr(self.address_space()?) } else { ty }.into()));
        }
        match first.text {
            _ if self.eat("void") => Ok(Some(Shape::Void)),
            b"[" => self.nested(Self::array_type),
            b"<" if self.peek() != b'{' => self.nested(Self::vector_type).map(|ty| Some(ty.into())),
            b"{" | b"<" => self.nested(Self::struct_type),
            b"ppc_fp128" | b"x86_mmx" | b"x86_amx" | b"token" | b"metadata" | b"label" | b"target" => {
                Err(first.unsupported("the type"))
            }
            [b'i', b'1'..=b'9', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                Err(beyond(first.loc, "an integer", limits::INT_BITS, "bits"))
            }
            _ => Err(self.expected("a type")),
        }
    }

    fn array_type(&mut self) -> Result<Option<Shape>> {
        let loc = self.take().loc;
        let length = self.unsigned()?;
        self.expect("x")?;
        let element = self.element()?;
        self.expect("]")?;
        element
            .map(|element| Shape::array(element, length, &self.scope.data_layout).ok_or_else(|| too_large(loc)))
            .transpose()
    }

    fn vector_type(&mut self) -> Result<Type> {
        let loc = self.take().loc;
        if self.is("vscale") {
            return Err(Diagnostic::unsupported(loc, "a scalable vector"));
        }
        let lanes = self.unsigned()?;
        self.expect("x")?;
        let element = self.value_type()?;
        self.expect(">")?;
        match lanes {
            _ if element.is_vector() => Err(Diagnostic::new(loc, "a vector's lanes must be scalars")),
            0 => Err(Diagnostic::new(loc, "a vector needs at least one lane")),
            _ if lanes > limits::VECTOR_LANES.into() => Err(beyond(loc, "a vector", limits::VECTOR_LANES, "lanes")),
            _ if lanes as u32 * element.bits() > limits::VECTOR_BITS => {
                Err(beyond(loc, "a vector", limits::VECTOR_BITS, "bits"))
            }
            _ => Ok(element.vector(lanes as u32)),
        }
    }

    fn struct_type(&mut self) -> Result<Option<Shape>> {
        let loc = self.token.loc;
        let packed = self.eat("<");
        self.expect("{")?;
        let mut fields = Vec::new();
        while self.list_continues(fields.len(), "}")? {
            fields.push(self.element()?);
        }
        if packed {
            self.expect(">")?;
        }
        let Some(fields) = fields.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
        let shape = Shape::structure(fields, packed, &self.scope.data_layout).ok_or_else(|| too_large(loc))?;
        if shape.field_count() > limits::FIELDS {
            return Err(beyond(loc, "a structure", limits::FIELDS, "fields, with the nested ones,"));
        }
        Ok(Some(shape))
    }

    fn function_type(&mut self, result: WrittenType) -> Result<WrittenType> {
        let result = match result {
            WrittenType::Shape(shape) => Some(shape),
            WrittenType::Unsized => None,
            WrittenType::Function(_) => return Err(self.token.error("a function cannot return a function")),
        };
        self.advance();
        let mut function = FunctionType { result, params: Vec::new(), is_variadic: false };
        while self.list_continues(function.params.len(), ")")? {
            if self.eat("...") {
                function.is_variadic = true;
                self.expect(")")?;
                break;
            }
            function.params.push(self.element()?);
        }
        Ok(WrittenType::Function(Box::new(function)))
    }
}

#[cold]
fn beyond(loc: Loc, what: &str, limit: impl std::fmt::Display, unit: &str) -> Diagnostic {
    Diagnostic::unsupported(loc, format_args!("{what} of more than {limit} {unit}"))
}

fn too_large(loc: Loc) -> Diagnostic {
    Diagnostic::unsupported(loc, format_args!("a type of more than 2^{} bytes", Shape::MAX_SIZE.ilog2()))
}
