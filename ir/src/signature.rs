//! What caller and callee agree on: parameters, results, conventions and attributes.

use std::sync::Arc;

use crate::{Align, ApInt, Layout, Shape, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub convention: Convention,
    /// At a call site, these include the variadic arguments.
    pub params: Vec<Param>,
    pub result: Param,
    /// For a variadic function, how many parameters come before the `...`.
    pub fixed_params: Option<usize>,
}

impl Signature {
    /// A C function without attributes.
    pub fn new(params: impl IntoIterator<Item = Type>, result: impl Into<Shape>) -> Self {
        let params = params.into_iter().map(Param::new).collect();
        Self { convention: Convention::C, params, result: Param::new(result), fixed_params: None }
    }

    /// The types of the SSA values that stand for the parameters.
    pub fn param_types(&self) -> impl Iterator<Item = Type> {
        self.params.iter().flat_map(Param::types)
    }
}

/// Spelled as in LLVM. A target refuses those that it does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
pub enum Convention {
    #[strum(to_string = "ccc", serialize = "ptx_device")]
    C,
    #[strum(to_string = "fastcc")]
    Fast,
    #[strum(to_string = "coldcc")]
    Cold,
    #[strum(to_string = "preserve_mostcc")]
    PreserveMost,
    #[strum(to_string = "preserve_allcc")]
    PreserveAll,
    #[strum(to_string = "preserve_nonecc")]
    PreserveNone,
    #[strum(to_string = "x86_64_sysvcc")]
    SystemV,
    #[strum(to_string = "win64cc")]
    Win64,
    #[strum(to_string = "aarch64_vector_pcs")]
    Vector,
}

/// A parameter or a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub shape: Shape,
    pub attrs: ParamAttrs,
    /// The parameter points to an object of this layout, and the callee gets a copy.
    pub byval: Option<Layout>,
    /// What a pointer that is not `byval` is aligned to.
    pub align: Align,
    /// `alignstack`: what the argument is aligned to, if it is passed on the stack.
    pub stack_align: Option<Align>,
    pub range: Option<Box<ValueRange>>,
}

impl Param {
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self {
            shape: shape.into(),
            attrs: ParamAttrs::empty(),
            byval: None,
            align: Align::ONE,
            stack_align: None,
            range: None,
        }
    }

    pub fn types(&self) -> impl Iterator<Item = Type> + use<> {
        self.shape.leaves().into_iter().map(|leaf| leaf.ty)
    }
}

/// The integers from `start` up to but without `end`, wrapping around. A value outside is poison.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueRange {
    pub start: ApInt,
    pub end: ApInt,
}

bitflags::bitflags! {
    /// Named as in LLVM, in upper case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ParamAttrs: u8 {
        const ZEROEXT = 1 << 0;
        const SIGNEXT = 1 << 1;
        const SRET = 1 << 2;
        const NOUNDEF = 1 << 3;
        const NOALIAS = 1 << 4;
        const NONNULL = 1 << 5;
        /// `readonly` or `readnone`: the function writes nothing through this pointer.
        const READONLY = 1 << 6;
        /// `"nvvm.grid_constant"`: all threads of a kernel see this `byval` object at one address.
        const GRID_CONSTANT = 1 << 7;
    }

    /// Attributes of a function or a call. Named as in LLVM, in upper case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FnAttrs: u32 {
        const NORETURN = 1 << 0;
        const NOUNWIND = 1 << 1;
        const WILLRETURN = 1 << 2;
        const RETURNS_TWICE = 1 << 3;
        const CONVERGENT = 1 << 4;
        const COLD = 1 << 5;
        const NOINLINE = 1 << 6;
        const ALWAYSINLINE = 1 << 7;
        const INLINEHINT = 1 << 8;
        const OPTNONE = 1 << 9;
        const NOREDZONE = 1 << 10;
        /// `memory(none)`
        const READNONE = 1 << 11;
        /// `memory(read)`, or less.
        const READONLY = 1 << 12;
        /// `"frame-pointer"` is `"all"` or `"non-leaf"`.
        const FRAME_POINTER = 1 << 13;
        /// It is `"all"`.
        const LEAF_FRAME_POINTER = 1 << 28;
        /// The callee is not the C library's, whatever its name. A function that has this gains no calls of it.
        const NOBUILTIN = 1 << 14;
        /// `"disable-tail-calls"`: only its `musttail` calls become jumps.
        const NO_TAIL_CALLS = 1 << 20;
        /// `"no-jump-tables"`: its switches become tests and direct branches.
        const NO_JUMP_TABLES = 1 << 15;
        /// These two are only printed again: minicc draws no conclusion from an access, and always writes unwind tables.
        const NULL_POINTER_IS_VALID = 1 << 16;
        const UWTABLE = 1 << 17;
        const NOCF_CHECK = 1 << 29;
        const NODUPLICATE = 1 << 23;
        /// The levels of the stack protector.
        const SSP = 1 << 24;
        const SSPSTRONG = 1 << 25;
        const SSPREQ = 1 << 26;
        /// Its body is assembly, and gets no frame.
        const NAKED = 1 << 30;
    }
}

/// A function's `"target-cpu"` and `"target-features"`, which only a target can read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TargetAttrs {
    pub cpu: Option<Arc<str>>,
    pub features: Option<Arc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// The parser gives calls with equal signatures the same one.
    pub signature: Arc<Signature>,
    /// Those of the call, and of the callee if it is named.
    pub attrs: FnAttrs,
    pub tail: Tail,
}

impl CallSite {
    pub fn new(signature: Signature) -> Self {
        Self { signature: signature.into(), attrs: FnAttrs::empty(), tail: Tail::No }
    }

    /// Whether the call passes on its caller's variadic arguments, which is written `...`.
    pub fn forwards_variadic(&self) -> bool {
        self.tail == Tail::Must && self.signature.fixed_params.is_some()
    }

    /// Whether an argument is passed `byval`.
    pub fn copies_memory(&self) -> bool {
        self.signature.params.iter().any(|param| param.byval.is_some())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    No,
    /// `tail`: the callee reads nothing in the caller's frame.
    May,
    /// `musttail`
    Must,
    /// `notail`
    Never,
}

impl Tail {
    /// Whether the call may take the place of its caller's frame.
    pub fn is_allowed(self) -> bool {
        matches!(self, Self::May | Self::Must)
    }
}
