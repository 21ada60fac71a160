//! Which types fit a register, and which operations `select` takes on them.

use ir::{
    Align, BinOp, Builder, CastOp, FloatKind, Intrinsic, Layout, Op, OverflowOp, Scalar, TernOp, Type, UnOp, Value,
};
use isel::legality::{Legality, Operation, Spaces};
use smallvec::{SmallVec, smallvec};

use super::space::Space;
use super::{DEPOT_ALIGN, Ptx, select};

impl Legality for Ptx {
    fn word(&self) -> Type {
        Type::I32
    }

    /// PTX has any number, but ptxas gives a thread no more than this.
    fn integer_registers(&self) -> u32 {
        255
    }

    fn is_register_type(&self, ty: Type) -> bool {
        match ty.scalar() {
            _ if ty.is_vector() => false,
            Scalar::Int(bits) => matches!(bits, 1 | 8 | 16 | 32 | 64),
            Scalar::Float(kind) => !matches!(kind, FloatKind::Fp80 | FloatKind::Fp128),
            Scalar::Ptr(space) => Space::numbered(space).is_some(),
        }
    }

    /// The parts lie end to end, as the value's bytes do in memory.
    fn abi_parts(&self, ty: Type) -> SmallVec<[Type; 2]> {
        match ty.bits() {
            _ if self.is_register_type(ty) => smallvec![ty],
            _ if ty.element_bits() >= 32 && self.is_register_type(ty.element()) => {
                smallvec![ty.element(); ty.lanes() as usize]
            }
            bits @ ..=64 => smallvec![Type::int(bits.next_power_of_two().max(8))],
            bits => smallvec![Type::I32; bits.div_ceil(32) as usize],
        }
    }

    fn supports(&self, Operation { op, result: ty, operand }: Operation) -> bool {
        match op {
            Op::Load(access) | Op::Store(access) => access.align.bytes() >= ty.store_size().into(),
            Op::Select | Op::Fence { .. } | Op::Math(_) => true,
            Op::Binary(op) => self.supports_binary(op, ty),
            Op::Unary(UnOp::Bswap) => ty == Type::I32,
            Op::Unary(UnOp::Canonicalize) => false,
            Op::Unary(op) if op.is_float() => is_wide_float(ty),
            Op::Unary(_) | Op::AddCarry | Op::SubBorrow | Op::MulWide(_) => is_wide(ty),
            Op::Overflow(op) => matches!(op, OverflowOp::UAdd | OverflowOp::USub) && is_wide(ty),
            Op::Ternary(TernOp::Fshl | TernOp::Fshr) => ty == Type::I32,
            Op::Ternary(TernOp::Fma | TernOp::FMulAdd) => is_native_float(ty),
            Op::Pack => (ty, operand) == (Type::I64, Type::I32),
            Op::Unpack => (ty, operand) == (Type::I32, Type::I64),
            Op::ICmp(_) => is_wide(operand) || operand.is_ptr(),
            Op::FCmp(_) => is_native_float(operand),
            Op::Cast(CastOp::FpExt) if operand == Type::BFLOAT => ty == Type::F32,
            Op::Cast(CastOp::FpTrunc) if ty == Type::BFLOAT => operand == Type::F32 && self.gpu.capability >= 80,
            Op::Cast(op) => supports_cast(op, operand, ty),
            Op::AtomicRmw(_, access) | Op::CmpXchg(access) if access.align.bytes() < ty.store_size().into() => false,
            Op::AtomicRmw(op, _) => select::atomic::operation(op, ty).is_some(),
            Op::CmpXchg(_) => is_wide(ty) || ty == Type::I16 || ty.is_ptr(),
            Op::Intrinsic(intrinsic) => {
                matches!(
                    intrinsic,
                    Intrinsic::Trap | Intrinsic::DebugTrap | Intrinsic::StackSave | Intrinsic::StackRestore
                )
            }
            _ => false,
        }
    }

    fn widest_access(&self) -> Type {
        Type::I32.vector(4)
    }

    fn has_flags(&self) -> bool {
        false
    }

    fn spaces(&self) -> Option<Spaces> {
        let shared_by_threads = const { &[Space::Global.number(), Space::Shared.number()] };
        Some(Spaces { kernel_arguments: Space::Global.number(), stack: Space::Local.number(), shared_by_threads })
    }

    fn has_libraries(&self) -> bool {
        false
    }

    fn branches_diverge(&self) -> bool {
        true
    }

    fn stack_align(&self) -> Align {
        DEPOT_ALIGN
    }

    fn va_list(&self) -> Layout {
        Layout { size: 8, align: Align::at_least(8) }
    }

    /// The list points into a buffer in which each argument has its natural alignment, as `vprintf` takes it.
    fn next_va_arg(&self, build: &mut Builder, list: Value, ty: Type) -> Value {
        let (access, size) =
            (ir::Access::aligned(self.va_list().align), i64::from(ty.store_size().next_power_of_two()));
        let next = build.load(Type::I64, list, access);
        let next = build.binary_imm(BinOp::Add, next, size - 1);
        let start = build.binary_imm(BinOp::And, next, -size);
        let end = build.binary_imm(BinOp::Add, start, size);
        build.store(end, list, access);
        build.cast(CastOp::IntToPtr, start, Type::PTR)
    }
}

impl Ptx {
    fn supports_binary(&self, op: BinOp, ty: Type) -> bool {
        use BinOp::*;
        match op {
            And | Or | Xor => true,
            Add | Sub | Mul => ty != Type::I1,
            Shl | LShr | AShr | UDiv | SDiv | URem | SRem | SMin | SMax | UMin | UMax => is_wide(ty),
            FAdd | FSub | FMul => is_native_float(ty),
            FDiv | CopySign | MinNum | MaxNum | MinimumNum | MaximumNum => is_wide_float(ty),
            Minimum | Maximum => ty == Type::F32 && self.gpu.capability >= 80,
            _ => false,
        }
    }
}

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64)
}

fn is_wide_float(ty: Type) -> bool {
    matches!(ty, Type::F32 | Type::F64)
}

fn is_native_float(ty: Type) -> bool {
    is_wide_float(ty) || ty == Type::F16
}

fn supports_cast(op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    match op {
        Trunc | ZExt | SExt | Bitcast | AddrSpaceCast => true,
        PtrToInt | IntToPtr => from.bits() == to.bits(),
        FpExt | FpTrunc => is_native_float(from) && is_native_float(to),
        SiToFp | UiToFp => is_wide(from) && is_native_float(to),
        FpToSi | FpToUi => is_native_float(from) && is_wide(to),
        // Every `cvt` saturates, but only this one gives zero for a NaN.
        FpToSiSat | FpToUiSat => (from, to) == (Type::F32, Type::I32),
    }
}
