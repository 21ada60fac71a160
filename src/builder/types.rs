//! The types of values and of functions.

use ir::{Param, ParamAttrs, Shape};

use super::{Misuse, require};

/// The type of a value. An integer has no sign: each operation says how it reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// A condition. It passes as C's `bool`, and takes a byte in memory.
    I1,
    /// An integer of 8 bits.
    I8,
    /// An integer of 16 bits.
    I16,
    /// An integer of 32 bits.
    I32,
    /// An integer of 64 bits.
    I64,
    /// An integer of 128 bits.
    I128,
    /// C's `float`.
    F32,
    /// C's `double`.
    F64,
    /// An address, of 64 bits.
    Ptr,
}

impl Type {
    pub(super) fn lower(self) -> ir::Type {
        match self {
            Self::I1 => ir::Type::I1,
            Self::I8 => ir::Type::I8,
            Self::I16 => ir::Type::I16,
            Self::I32 => ir::Type::I32,
            Self::I64 => ir::Type::I64,
            Self::I128 => ir::Type::I128,
            Self::F32 => ir::Type::F32,
            Self::F64 => ir::Type::F64,
            Self::Ptr => ir::Type::PTR,
        }
    }
}

/// What a function takes and gives, in C's calling convention.
///
/// [`Type::I8`] and [`Type::I16`] cannot be passed, since C passes them by their sign: extend them to [`Type::I32`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    params: Vec<Type>,
    result: Option<Type>,
    is_variadic: bool,
}

impl Signature {
    /// `None` as the result is C's `void`.
    pub fn new(params: &[Type], result: Option<Type>) -> Self {
        Self { params: params.to_vec(), result, is_variadic: false }
    }

    /// The same with `...` at the end, to call the likes of `printf`. As in C, no further argument is narrower than
    /// [`Type::I32`], and none is a [`Type::F32`].
    #[must_use]
    pub fn variadic(self) -> Self {
        Self { is_variadic: true, ..self }
    }

    pub(super) fn checked(&self) -> Result<ir::Signature, Misuse> {
        let is_narrow = |ty: &Type| matches!(ty, Type::I8 | Type::I16);
        require(!self.params.iter().chain(&self.result).any(is_narrow), "an i8 or an i16 must be passed as an i32")?;
        Ok(self.lower())
    }

    pub(crate) fn lower(&self) -> ir::Signature {
        let param = |&ty: &Type| {
            let attrs = if ty == Type::I1 { ParamAttrs::ZEROEXT } else { ParamAttrs::empty() };
            Param { attrs, ..Param::new(ty.lower()) }
        };
        ir::Signature {
            params: self.params.iter().map(param).collect(),
            result: self.result.as_ref().map_or(Param::new(Shape::Void), param),
            fixed_params: self.is_variadic.then_some(self.params.len()),
            ..ir::Signature::new([], Shape::Void)
        }
    }
}
