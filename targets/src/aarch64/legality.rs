//! Which types fit a register, and which operations `select` takes on them.

use ir::{Align, BinOp, Builder, CastOp, Intrinsic, Layout, Op, OverflowOp, TernOp, Type, UnOp, Value};
use isel::legality::{Legality, Operation};
use isel::registers::{self, is_sized, is_wide};
use smallvec::{SmallVec, smallvec};

use super::select::{float, vector};
use super::{AArch64, abi, exclusive, frame};

impl Legality for AArch64 {
    fn word(&self) -> Type {
        Type::I64
    }

    /// All but the scratch register, the frame pointer and the link register.
    fn integer_registers(&self) -> u32 {
        28
    }

    fn is_register_type(&self, ty: Type) -> bool {
        registers::hold(ty) && ty != Type::F80
    }

    /// A vector of 64 or 128 bits goes in a V register even if it has only one lane. So does each word of a vector
    /// that goes lane by lane.
    fn abi_parts(&self, ty: Type) -> SmallVec<[Type; 2]> {
        match ty.bits() {
            64 | 128 if ty.is_vector() && ty.lanes() == 1 => smallvec![Type::I32.vector(ty.bits() / 32)],
            _ if ty.element_bits() == 64 && !ty.lanes().is_power_of_two() && !ty.element().is_float() => {
                smallvec![Type::I32.vector(2); ty.lanes() as usize]
            }
            _ => registers::parts(ty),
        }
    }

    fn supports(&self, operation @ Operation { op, result: ty, operand }: Operation) -> bool {
        match op {
            _ if ty.is_vector() || operand.is_vector() => vector::supports(operation),
            Op::Load(access) | Op::Store(access) => access.atomic.is_none() || is_sized(ty),
            Op::Select => operand == Type::I1,
            Op::Binary(op) => supports_binary(op, ty),
            Op::Unary(UnOp::Bswap | UnOp::BitReverse | UnOp::Ctlz | UnOp::Cttz | UnOp::Ctpop) => is_wide(ty),
            Op::Unary(op) => is_native_float(ty) && float::unary_forms(op).is_some(),
            Op::Ternary(TernOp::Fma | TernOp::FMulAdd) => is_native_float(ty),
            Op::Overflow(OverflowOp::UMul | OverflowOp::SMul) => false,
            Op::Ternary(_) | Op::Overflow(_) | Op::AddCarry | Op::SubBorrow | Op::MulWide(_) => is_wide(ty),
            Op::ICmp(_) => is_sized(operand),
            Op::FCmp(_) => is_native_float(operand),
            Op::Cast(op) => supports_cast(op, operand, ty),
            Op::Fence { .. } => true,
            Op::AtomicRmw(op, _) => is_sized(ty) && exclusive::UPDATES.contains(&op),
            Op::CmpXchg(_) => is_sized(ty),
            Op::Intrinsic(intrinsic) => {
                use Intrinsic::*;
                matches!(intrinsic, Trap | DebugTrap | UnwindInit | Prefetch | VaStart | ThreadLocalAddress)
                    || matches!(intrinsic, StackSave | StackRestore | FrameAddress | ReturnAddress)
            }
            _ => false,
        }
    }

    fn widest_access(&self) -> Type {
        Type::I64.vector(2)
    }

    fn stack_align(&self) -> Align {
        frame::STACK_ALIGN
    }

    fn va_list(&self) -> Layout {
        Layout { size: abi::va_list::SIZE, align: Align::at_least(8) }
    }

    fn next_va_arg(&self, build: &mut Builder, list: Value, ty: Type) -> Value {
        abi::next_va_arg(build, list, ty)
    }
}

fn is_native_float(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64)
}

fn supports_binary(op: BinOp, ty: Type) -> bool {
    use BinOp::*;
    match op {
        And | Or | Xor => true,
        Add | Sub | Mul | Shl => ty != Type::I1,
        LShr | AShr | UDiv | SDiv | URem | SRem => is_wide(ty),
        _ => is_native_float(ty) && float::binary_forms(op).is_some(),
    }
}

fn supports_cast(op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    match op {
        Bitcast | AddrSpaceCast | PtrToInt | IntToPtr | Trunc | ZExt | SExt => true,
        FpExt | FpTrunc => [from, to].iter().all(|&ty| is_native_float(ty) || ty == Type::F16),
        SiToFp | UiToFp => is_wide(from) && is_native_float(to),
        FpToSi | FpToUi | FpToSiSat | FpToUiSat => is_native_float(from) && is_wide(to),
    }
}
