//! Which types fit a register, and which operations `select` takes on them.

use ir::{Align, BinOp, Builder, CastOp, Intrinsic, Layout, Op, RmwOp, TernOp, Type, UnOp, Value};
use isel::legality::{Legality, Operation};
use isel::registers::{self, is_sized, is_wide};
use smallvec::SmallVec;

use super::{Features, X86_64, abi, frame, select};

impl Legality for X86_64 {
    fn word(&self) -> Type {
        Type::I64
    }

    /// All but the stack pointer.
    fn integer_registers(&self) -> u32 {
        15
    }

    fn is_register_type(&self, ty: Type) -> bool {
        registers::hold(ty)
    }

    fn abi_parts(&self, ty: Type) -> SmallVec<[Type; 2]> {
        registers::parts(ty)
    }

    fn supports(&self, operation @ Operation { op, result: ty, operand }: Operation) -> bool {
        match op {
            _ if ty.is_vector() || operand.is_vector() => select::vector::supports(self, operation),
            Op::Load(access) | Op::Store(access) => access.atomic.is_none() || is_sized(ty),
            Op::Select => operand == Type::I1,
            Op::Binary(op) => supports_binary(op, ty),
            Op::Unary(UnOp::Bswap | UnOp::Ctlz | UnOp::Cttz) => is_wide(ty),
            Op::Unary(UnOp::Ctpop) => is_wide(ty) && self.has(Features::POPCNT),
            Op::Unary(UnOp::FNeg | UnOp::FAbs) => is_native_float(ty) || ty == Type::F128,
            Op::Unary(UnOp::Sqrt) => is_native_float(ty),
            Op::Ternary(TernOp::Fshl | TernOp::Fshr) | Op::Overflow(_) => is_wide(ty),
            Op::Unary(_) | Op::Ternary(_) => {
                matches!(ty, Type::F32 | Type::F64) && select::optional::supports(self, op)
            }
            Op::AddCarry | Op::SubBorrow | Op::MulWide(_) => is_wide(ty),
            Op::ICmp(_) => is_sized(operand),
            Op::FCmp(_) => is_native_float(operand),
            Op::Cast(op) => supports_cast(op, operand, ty),
            Op::Fence { .. } => true,
            Op::AtomicRmw(RmwOp::Xchg | RmwOp::Add | RmwOp::Sub, _) | Op::CmpXchg(_) => is_sized(ty),
            Op::Intrinsic(intrinsic) => {
                use Intrinsic::*;
                matches!(
                    intrinsic,
                    Trap | DebugTrap | UnwindInit | Prefetch | VaStart | StackGuard | ThreadLocalAddress
                ) || matches!(intrinsic, StackSave | StackRestore | FrameAddress | ReturnAddress)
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
    matches!(ty, Type::F32 | Type::F64 | Type::F80)
}

fn supports_binary(op: BinOp, ty: Type) -> bool {
    use BinOp::*;
    match op {
        And | Or | Xor => true,
        Add | Sub | Mul | Shl => ty != Type::I1,
        LShr | AShr | UDiv | SDiv | URem | SRem => is_wide(ty),
        FAdd | FSub | FMul | FDiv => is_native_float(ty),
        _ => false,
    }
}

fn supports_cast(op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    match op {
        Bitcast | AddrSpaceCast | PtrToInt | IntToPtr | Trunc | ZExt | SExt => true,
        FpExt | FpTrunc => is_native_float(from) && is_native_float(to),
        SiToFp => is_wide(from) && is_native_float(to),
        FpToSi => is_native_float(from) && is_wide(to),
        UiToFp | FpToUi | FpToUiSat | FpToSiSat => false,
    }
}
