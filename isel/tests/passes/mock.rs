//! Targets that differ in nearly every answer.

use ir::{
    Access, Align, BinOp, Builder, CastOp, FloatKind, FloatPredicate, IntPredicate, Intrinsic, Layout, MaskOp, Op,
    OverflowOp, RmwOp, Scalar, TernOp, Type, UnOp, Value,
};
use minicc_isel::legality::{Legality, Operation};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mock {
    /// Like x86-64: 64-bit words, vectors of up to 128 bits, and some narrow and bit-counting instructions.
    Rich,
    /// 32-bit words, no vectors, and little more than the contract demands.
    Bare,
    /// As `Rich`, with `i4` as one more kind of word, on which a rule can be tried with every argument.
    Nibbles,
    /// As `Bare`, with most operations on `i64` too, like a GPU.
    Paired,
}

impl Mock {
    pub const ALL: [Self; 3] = [Self::Rich, Self::Bare, Self::Paired];

    fn is_rich(self) -> bool {
        matches!(self, Self::Rich | Self::Nibbles)
    }

    fn supports_int(self, op: Op, ty: Type) -> bool {
        use BinOp::*;
        let is_word = ty == Type::I32 || ty == self.word() || ty.bits() == 4 || ty == Type::I64 && self == Self::Paired;
        let is_rich = self.is_rich() && ty != Type::I1;
        match op {
            Op::Binary(And | Or | Xor) | Op::Select => is_word || is_rich || ty == Type::I1,
            Op::Binary(Add | Sub | Mul | Shl) | Op::ICmp(_) => is_word || is_rich,
            Op::Binary(UDiv | SDiv | URem | SRem | LShr | AShr) => is_word,
            Op::AddCarry | Op::SubBorrow | Op::MulWide(_) | Op::Overflow(OverflowOp::UAdd | OverflowOp::USub) => {
                is_word
            }
            Op::Ternary(_) | Op::Overflow(_) | Op::Unary(UnOp::Bswap | UnOp::Ctlz | UnOp::Cttz) => is_word && is_rich,
            _ => false,
        }
    }

    fn supports_cast(op: CastOp, from: Type, to: Type) -> bool {
        use CastOp::*;
        match op {
            Bitcast => true,
            _ if from.is_vector() => {
                matches!(op, ZExt | SExt | PtrToInt) || matches!(op, SiToFp | FpToSi) && from.bits() == to.bits()
            }
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => true,
            FpExt | FpTrunc => is_hard_float(from) && is_hard_float(to),
            SiToFp => from.bits() >= 32 && is_hard_float(to),
            FpToSi => to.bits() >= 32 && is_hard_float(from),
            _ => false,
        }
    }
}

fn is_hard_float(ty: Type) -> bool {
    [Type::F32, Type::F64, Type::F80].contains(&ty)
}

fn is_lane(ty: Type) -> bool {
    [Type::I8, Type::I16, Type::I32, Type::I64, Type::PTR, Type::F32, Type::F64].contains(&ty)
}

impl Legality for Mock {
    fn word(&self) -> Type {
        if self.is_rich() { Type::I64 } else { Type::I32 }
    }

    fn integer_registers(&self) -> u32 {
        if *self == Self::Rich { 15 } else { 255 }
    }

    fn is_register_type(&self, ty: Type) -> bool {
        match ty.scalar() {
            _ if ty.is_vector() => {
                self.is_rich() && is_lane(ty.element()) && ty.lanes() > 1 && matches!(ty.bits(), 32 | 64 | 128)
            }
            Scalar::Int(bits) => matches!(bits, 1 | 8 | 16 | 32 | 64) || bits == 4 && *self == Self::Nibbles,
            Scalar::Float(kind) => kind != FloatKind::BFloat,
            Scalar::Ptr(_) => true,
        }
    }

    fn abi_parts(&self, ty: Type) -> SmallVec<[Type; 2]> {
        let part = match ty {
            _ if self.is_register_type(ty) => ty,
            _ if ty.is_int() => Type::int(ty.bits().next_power_of_two().clamp(8, 64)),
            _ if self.is_rich() && is_lane(ty.element()) => ty.vector(128 / ty.element_bits()),
            _ => return (0..ty.lanes()).flat_map(|_| self.abi_parts(ty.element())).collect(),
        };
        smallvec![part; ty.bits().div_ceil(part.bits()) as usize]
    }

    fn supports(&self, Operation { op, result, operand }: Operation) -> bool {
        use BinOp::*;
        assert!(self.is_register_type(result) && self.is_register_type(operand));
        let is_atomic_type = (result.is_int() && result != Type::I1) || result.is_ptr();
        match op {
            Op::Load(access) | Op::Store(access) => access.atomic.is_none() || is_atomic_type,
            Op::CmpXchg(_) | Op::AtomicRmw(RmwOp::Xchg | RmwOp::Add | RmwOp::Sub, _) => is_atomic_type,
            Op::Fence { .. } | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => true,
            Op::Mask(MaskOp::Blend | MaskOp::ICmp(IntPredicate::Eq | IntPredicate::Sgt)) => true,
            Op::Mask(MaskOp::FCmp(FloatPredicate::Oeq | FloatPredicate::Ogt | FloatPredicate::Oge)) => true,
            Op::Binary(Shl | LShr) if result.is_vector() => !operand.is_vector(),
            Op::Pack | Op::Unpack => !self.is_rich(),
            Op::Intrinsic(intrinsic) => {
                use Intrinsic::*;
                matches!(intrinsic, Trap | Prefetch | StackSave | StackRestore | FrameAddress | ReturnAddress | VaStart)
            }
            Op::Cast(op) => Self::supports_cast(op, operand, result),
            Op::Select if result.is_vector() => !operand.is_vector(),
            Op::Binary(Add | Sub | And | Or | Xor | FAdd | FMul) if result.is_vector() => true,
            Op::Select if result.is_int() => self.supports_int(op, result),
            Op::Select => is_hard_float(result) || (result.is_ptr() && self.is_rich()),
            Op::ICmp(_) if operand.is_ptr() => self.is_rich(),
            Op::Binary(FAdd | FSub | FMul | FDiv) | Op::FCmp(_) | Op::Unary(UnOp::Sqrt) => is_hard_float(operand),
            Op::Unary(UnOp::FNeg | UnOp::FAbs) => is_hard_float(operand) && self.is_rich(),
            Op::Ternary(TernOp::Fma | TernOp::FMulAdd) => false,
            _ => operand.is_int() && self.supports_int(op, operand),
        }
    }

    fn widest_access(&self) -> Type {
        if self.is_rich() { Type::I64.vector(2) } else { Type::I32 }
    }

    fn stack_align(&self) -> Align {
        Align::at_least(16)
    }

    fn va_list(&self) -> Layout {
        Layout { size: 24, align: Align::at_least(8) }
    }

    /// The interpreter's x86-64 lists have every argument in memory.
    fn next_va_arg(&self, build: &mut Builder, list: Value, ty: Type) -> Value {
        let (cursor, access) = (build.offset(list, 8), Access::aligned(Align::at_least(8)));
        let address = build.load(Type::PTR, cursor, access);
        let next = build.offset(address, ty.store_size().next_multiple_of(8).into());
        build.store(next, cursor, access);
        address
    }
}
