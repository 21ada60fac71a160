//! What instructions do. Each family's names are LLVM's: a keyword, or an intrinsic's name without `llvm.` and types.
//!
//! Arithmetic works lane by lane on vectors. Operations that LLVM lacks print as calls to `@minicc.*`.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::{Access, Align, AsmId, AtomicOrdering, CallId, FloatPredicate, IntPredicate, RmwOp, SyncScope};

/// Each variant's comment gives `operands -> results`, and `[blocks]` where it names any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `T -> T`
    Unary(UnOp),
    /// `T, T -> T`
    Binary(BinOp),
    /// `T, T, T -> T`
    Ternary(TernOp),
    /// `T, .. -> T`: a float function that only a library computes.
    Math(MathFn),
    /// `T -> U`
    Cast(CastOp),
    /// `T, T -> i1`
    ICmp(IntPredicate),
    /// `T, T -> i1`
    FCmp(FloatPredicate),
    /// `T, T -> U`: -1, 0 or 1.
    ThreeWayCmp(Signedness),
    /// `T -> i1`. The mask is that of `llvm.is.fpclass`.
    IsFpClass(u16),
    /// `i1, T, T -> T`. The condition may be a vector.
    Select,
    /// `T, T -> T, i1`
    Overflow(OverflowOp),
    /// `T, T, i1 -> T, i1`: `a + b + carry`, and the carry out. Ours.
    AddCarry,
    /// `T, T, i1 -> T, i1`: `a - b - borrow`, and the borrow out. Ours.
    SubBorrow,
    /// `T, T -> T, T`: the low and the high half of the product. Ours.
    MulWide(Signedness),
    /// `P, P, .. -> T`: joins the operands' bits, lowest first, and keeps as many as `T` has. Ours.
    Pack,
    /// `T -> P, P, ..`: the reverse of `Pack`. Bits past the top of `T` are arbitrary. Ours.
    /// In both, as in a `bitcast`, poison spoils only the lanes that it overlaps.
    Unpack,

    /// `<N x T>, index -> T`
    ExtractElement,
    /// `<N x T>, T, index -> <N x T>`
    InsertElement,
    /// `<N x T>, <N x T>, constant <M x i32> -> <M x T>`
    ShuffleVector,
    /// `<N x T> -> T`. `fadd` and `fmul` take a start value first, and go through the lanes in order.
    Reduce(BinOp),
    /// Makes or reads a mask. Ours.
    Mask(MaskOp),

    /// `count: i64 -> ptr`. With a constant count in the entry block, it is a slot of the frame.
    Alloca { size: u64, align: Align },
    /// `ptr, index: i64 -> ptr`: adds `index * stride` bytes. A `getelementptr` is a chain of these.
    /// Both operands are vectors, or neither.
    PtrAdd { stride: u32 },
    /// `ptr -> T`
    Load(Access),
    /// `T, ptr ->`
    Store(Access),
    /// `ptr, T -> T`
    AtomicRmw(RmwOp, Access),
    /// `ptr, expected: T, new: T -> T, i1`. Always strong, and as ordered on failure as the access allows.
    CmpXchg(Access),
    /// `->`
    Fence { ordering: AtomicOrdering, scope: SyncScope },
    /// `to: ptr, from: ptr, length: i64 ->`. The access's alignment holds for both pointers.
    MemCopy(Access),
    /// As `MemCopy`; the ranges may overlap.
    MemMove(Access),
    /// `to: ptr, i8, length: i64 ->`
    MemSet(Access),

    /// `callee: ptr, argument leaves.. -> result leaves..`
    Call(CallId),
    /// `argument leaves.. -> result leaves..`
    InlineAsm(AsmId),
    /// Takes and gives what the LLVM intrinsic does.
    Intrinsic(Intrinsic),
    /// `list: ptr -> T`
    VaArg,
    /// `T, .. -> T [predecessors]`, with one operand for each distinct predecessor.
    Phi,
    /// `clauses.. -> ptr, i32`. A clause is a type to catch, or an `i32` count and as many types of a filter.
    LandingPad { cleanup: bool },

    /// `-> [target]`
    Jump,
    /// `i1 -> [then, else]`
    Branch,
    /// `T, constant T, .. -> [default, one for each constant..]`
    Switch,
    /// `ptr -> [possible targets..]`
    IndirectBr,
    /// As `Call`, with `[normal, unwind]`. The results exist in `normal`, which has no other predecessor and no phi.
    Invoke(CallId),
    /// `ptr, i32 ->`
    Resume,
    /// `result leaves.. ->`
    Return,
    /// `->`
    Unreachable,
}

/// A mask `M` is a vector of integers that are all ones for true and zero for false. Any other lane counts as poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MaskOp {
    /// `T, T -> M`, with lanes as wide as those of `T`.
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// `M, T, T -> T`: a `select`.
    Blend,
    /// `M -> i32`: a bit for each lane. That of a poison lane is arbitrary, so it does not spoil the others.
    Bits,
}

macro_rules! op_families {
    ($($family:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, EnumString, IntoStaticStr, strum::Display)]
        #[strum(serialize_all = "lowercase")]
        $family
    )*};
}
pub(crate) use op_families;

op_families! {
    /// `abs`, `ctlz` and `cttz` keep their second argument as [`Flags::POISON_AT_EDGE`].
    pub enum UnOp {
        Freeze, Abs, Ctpop, Ctlz, Cttz, Bswap, BitReverse,
        FNeg, FAbs, Sqrt, Floor, Ceil, Trunc, Rint, NearbyInt, Round, RoundEven, Canonicalize,
    }

    pub enum BinOp {
        Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
        SMin, SMax, UMin, UMax,
        #[strum(serialize = "uadd.sat")] UAddSat,
        #[strum(serialize = "sadd.sat")] SAddSat,
        #[strum(serialize = "usub.sat")] USubSat,
        #[strum(serialize = "ssub.sat")] SSubSat,
        #[strum(serialize = "ushl.sat")] UShlSat,
        #[strum(serialize = "sshl.sat")] SShlSat,
        FAdd, FSub, FMul, FDiv, FRem, CopySign, MinNum, MaxNum, Minimum, Maximum, MinimumNum, MaximumNum,
    }

    pub enum TernOp { Fshl, Fshr, Fma, FMulAdd }

    /// `pow` and `atan2` take two floats; `powi` and `ldexp` take a float and an `i32`; `frexp` also gives an `i32`;
    /// `modf` and `sincos` give two floats.
    pub enum MathFn {
        Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh, Exp, Exp2, Exp10, Log, Log2, Log10,
        Pow, Powi, Ldexp, Frexp, Modf, SinCos,
    }

    pub enum CastOp {
        Trunc, ZExt, SExt, FpTrunc, FpExt, FpToUi, FpToSi, UiToFp, SiToFp, PtrToInt, IntToPtr, Bitcast, AddrSpaceCast,
        #[strum(serialize = "fptoui.sat")] FpToUiSat,
        #[strum(serialize = "fptosi.sat")] FpToSiSat,
    }

    /// LLVM's names end in `.with.overflow`.
    pub enum OverflowOp { UAdd, SAdd, USub, SSub, UMul, SMul }

    pub enum Signedness { Unsigned, Signed }

    /// Intrinsics that compute no arithmetic. The lifetime markers take only their pointer, as in LLVM 22.
    pub enum Intrinsic {
        Assume, Trap, DebugTrap, Prefetch, StackSave, StackRestore, FrameAddress, ReturnAddress,
        #[strum(serialize = "lifetime.start")] LifetimeStart,
        #[strum(serialize = "lifetime.end")] LifetimeEnd,
        #[strum(serialize = "va_start")] VaStart,
        #[strum(serialize = "va_end")] VaEnd,
        #[strum(serialize = "va_copy")] VaCopy,
        #[strum(serialize = "is.constant")] IsConstant,
        ObjectSize, StackGuard,
        #[strum(serialize = "eh.typeid.for")] TypeId,
        #[strum(serialize = "eh.unwind.init")] UnwindInit,
        /// The parser reads this as its operand. Code generation brings it back where it costs a call.
        #[strum(serialize = "threadlocal.address")] ThreadLocalAddress,
    }
}

bitflags::bitflags! {
    /// Promises about one instruction. A broken one makes the result poison, so dropping them is always sound.
    /// [`Flags::INLINE`], [`Flags::COPY`] and [`Flags::STACK_GUARD`] are demands, and must be kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1 << 0;
        /// On `PtrAdd`, LLVM's `nusw`.
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        /// `ctlz` and `cttz` of zero, and `abs` of the signed minimum, are poison.
        const POISON_AT_EDGE = 1 << 7;
        /// On a load: reading undef or poison is undefined behaviour.
        const NOUNDEF = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const REASSOC = 1 << 15;
        /// On a load: nothing writes the memory while the program, or the kernel, runs.
        const INVARIANT = 1 << 16;
        /// On a `MemCopy` or a `MemSet`: it must not become a call, since it may be part of `memcpy` itself.
        const INLINE = 1 << 17;
        /// On a load that stands for a `MemCopy`: a poison byte must not spoil the others.
        const COPY = 1 << 18;
        /// On an `Alloca`: it must lie above the others.
        const STACK_GUARD = 1 << 24;
    }
}

impl Op {
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch | Switch | IndirectBr | Invoke(_) | Resume | Return | Unreachable)
    }

    /// Whether the instruction must run even if its results are unused. No load moves past one that must.
    pub fn has_side_effects(self) -> bool {
        use Op::*;
        match self {
            Load(access) => !access.is_simple(),
            Intrinsic(self::Intrinsic::IsConstant | self::Intrinsic::ObjectSize | self::Intrinsic::TypeId) => false,
            Intrinsic(_) => true,
            Store(_) | AtomicRmw(..) | CmpXchg(_) | Fence { .. } | MemCopy(_) | MemMove(_) | MemSet(_) => true,
            Call(_) | InlineAsm(_) | VaArg | LandingPad { .. } => true,
            _ => self.is_terminator(),
        }
    }
}

impl UnOp {
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FNeg as u8
    }
}

impl BinOp {
    pub fn is_float(self) -> bool {
        self as u8 >= Self::FAdd as u8
    }

    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        matches!(self, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | UAddSat | SAddSat | FAdd | FMul)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }
}

impl OverflowOp {
    /// The operation that gives the first result, and the reading in which it may overflow.
    pub fn parts(self) -> (BinOp, Signedness) {
        match self {
            Self::UAdd => (BinOp::Add, Signedness::Unsigned),
            Self::SAdd => (BinOp::Add, Signedness::Signed),
            Self::USub => (BinOp::Sub, Signedness::Unsigned),
            Self::SSub => (BinOp::Sub, Signedness::Signed),
            Self::UMul => (BinOp::Mul, Signedness::Unsigned),
            Self::SMul => (BinOp::Mul, Signedness::Signed),
        }
    }
}

impl Signedness {
    pub fn extension(self) -> CastOp {
        match self {
            Self::Unsigned => CastOp::ZExt,
            Self::Signed => CastOp::SExt,
        }
    }
}
