//! Each instruction by itself: the types of its operands and results, and which operands must be constants.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Verifier;
use crate::text::spelling::reduction_name;
use crate::{
    Access, AtomicOrdering, BinOp, CastOp, Constant, Def, Diagnostic, GlobalKind, InstId, Intrinsic, MaskOp, MathFn,
    Op, Result, RmwOp, Symbol, TernOp, Type, UnOp, Value,
};

impl Verifier<'_> {
    /// Every value that is in use exists.
    pub(super) fn check_values(&self) -> Result<()> {
        let func = self.func;
        for value in (0..func.value_bound()).map(Value::new) {
            let (holds, rule) = match func.def(value) {
                Def::Param => continue,
                Def::Inst(inst) => (!func.is_removed(inst), "an operand's instruction was removed"),
                Def::Placeholder => (false, "an operand is a placeholder"),
                Def::Constant(_) => {
                    (self.is_well_formed(value), "a constant operand does not have the type given for it")
                }
            };
            if !holds && let Some(user) = func.users(value).next() {
                return self.require(false, user, rule);
            }
        }
        Ok(())
    }

    fn is_well_formed(&self, value: Value) -> bool {
        let ty = self.func.ty(value);
        match self.func.as_constant(value) {
            Some(Constant::Int(int)) => (ty.is_int() || ty.is_ptr()) && int.width() == ty.bits(),
            Some(Constant::Float(bits)) => ty.is_float() && bits.unbounded_shr(ty.bits()) == 0,
            Some(Constant::Address(Symbol::Runtime(_), _)) => ty == Type::PTR,
            Some(Constant::Address(Symbol::Global(id), _)) => {
                match self.module.globals.get(*id).map(|global| &global.kind) {
                    Some(GlobalKind::Variable(variable)) => ty == Type::ptr(variable.space),
                    Some(GlobalKind::Alias { .. }) => ty.is_ptr(),
                    Some(_) => ty == Type::PTR,
                    None => false,
                }
            }
            Some(Constant::Vector(lanes)) => {
                let is_lane = |&lane: &Value| self.func.ty(lane) == ty.element() && self.is_well_formed(lane);
                ty.is_vector() && lanes.len() == ty.lanes() as usize && lanes.iter().all(is_lane)
            }
            Some(Constant::Undef | Constant::Poison) => true,
            None => false,
        }
    }

    #[inline]
    pub(super) fn check_instruction(&self, inst: InstId) -> Result<()> {
        let (func, op) = (self.func, self.func.op(inst));
        let (mut args, mut results) = (SmallVec::<[Type; 8]>::new(), SmallVec::<[Type; 2]>::new());
        func.args(inst).iter().for_each(|&arg| args.push(func.ty(arg)));
        func.results(inst).for_each(|result| results.push(func.ty(result)));
        if !self.has_valid_types(op, &args, &results) {
            let list = |types: &[Type]| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
            let message = format!("wrong types for '{op}': ({}) -> ({})", list(&args), list(&results));
            return Err(Diagnostic::new(func.loc(inst), message));
        }

        let target_count = match op {
            Op::Jump => 1,
            Op::Branch | Op::Invoke(_) => 2,
            Op::Phi | Op::Switch => args.len(),
            Op::IndirectBr => func.targets(inst).len(),
            _ => 0,
        };
        self.require(func.targets(inst).len() == target_count, inst, "wrong number of blocks")?;
        self.check_details(inst, op)
    }

    #[inline]
    fn has_valid_types(&self, op: Op, args: &[Type], results: &[Type]) -> bool {
        let lanes_of = |ty: Type, is_float| if is_float { floats(ty) } else { ints(ty) };
        let all_same = |types: &[Type]| types.iter().all(|&ty| ty == types[0]);
        match (op, args, results) {
            (Op::Unary(UnOp::Freeze), &[a], &[r]) => a == r,
            (Op::Unary(UnOp::Bswap), &[a], &[r]) => a == r && ints(r) && r.element_bits().is_multiple_of(16),
            (Op::Unary(op), &[a], &[r]) => a == r && lanes_of(r, op.is_float()),
            (Op::Binary(op), &[a, b], &[r]) => a == r && b == r && lanes_of(r, op.is_float()),
            (Op::Ternary(op), &[a, b, c], &[r]) => {
                all_same(&[a, b, c, r]) && lanes_of(r, matches!(op, TernOp::Fma | TernOp::FMulAdd))
            }
            (Op::Math(function), _, _) => is_valid_math(function, args, results),
            (Op::Cast(op), &[from], &[to]) => is_valid_cast(op, from, to),
            (Op::ICmp(_), &[a, b], &[r]) => a == b && !floats(a) && r == mask(a),
            (Op::FCmp(_), &[a, b], &[r]) => a == b && floats(a) && r == mask(a),
            (Op::ThreeWayCmp(_), &[a, b], &[r]) => {
                a == b && ints(a) && ints(r) && mask(a) == mask(r) && r.element_bits() > 1
            }
            (Op::IsFpClass(_), &[a], &[r]) => floats(a) && r == mask(a),
            (Op::Select, &[condition, a, b], &[r]) => {
                a == r && b == r && (condition == Type::I1 || condition == mask(r))
            }
            (Op::Overflow(_), &[a, b], &[r, flag]) => all_same(&[a, b, r]) && ints(r) && flag == mask(r),
            (Op::AddCarry | Op::SubBorrow, &[a, b, carry], &[r, flag]) => {
                all_same(&[a, b, r]) && ints(r) && all_same(&[carry, flag, mask(r)])
            }
            (Op::MulWide(_), &[a, b], &[low, high]) => all_same(&[a, b, low, high]) && ints(a),
            (Op::Pack, parts @ &[part, ..], &[whole]) | (Op::Unpack, &[whole], parts @ &[part, ..]) => {
                all_same(parts) && u64::from(part.bits()) * parts.len() as u64 >= whole.bits().into()
            }

            (Op::ExtractElement, &[v, index], &[r]) => v.is_vector() && index.is_int() && r == v.element(),
            (Op::InsertElement, &[v, lane, index], &[r]) => {
                v.is_vector() && lane == v.element() && index.is_int() && r == v
            }
            (Op::ShuffleVector, &[a, b, picks], &[r]) => {
                a == b && a.is_vector() && picks == Type::I32.vector(r.lanes()) && r == picks.with_element(a)
            }
            (Op::Mask(op), &[first, ..], &[r]) if first.is_vector() => match (op, args) {
                (MaskOp::ICmp(_), &[a, b]) => a == b && !floats(a) && r == a.as_ints(),
                (MaskOp::FCmp(_), &[a, b]) => a == b && floats(a) && r == a.as_ints(),
                (MaskOp::Blend, &[lanes, a, b]) => all_same(&[a, b, r]) && lanes == r.as_ints(),
                (MaskOp::Bits, &[lanes]) => ints(lanes) && lanes.lanes() <= 32 && r == Type::I32,
                _ => false,
            },
            (Op::Reduce(op), &[ref start @ .., v], &[r]) => {
                let expected_start: &[Type] = if matches!(op, BinOp::FAdd | BinOp::FMul) { &[r] } else { &[] };
                reduction_name(op).is_some()
                    && start == expected_start
                    && v == r.vector(v.lanes())
                    && !r.is_vector()
                    && lanes_of(r, op.is_float())
            }

            (Op::Alloca { .. }, &[Type::I64], &[p])
            | (Op::Load(_) | Op::VaArg, &[p], &[_])
            | (Op::Store(_), &[_, p], []) => p.is_ptr(),
            (Op::PtrAdd { .. }, &[p, index], &[r]) => {
                p == r && p.element().is_ptr() && index == p.with_element(Type::I64)
            }
            (Op::AtomicRmw(op, _), &[p, value], &[r]) => {
                p.is_ptr() && value == r && (op == RmwOp::Xchg || if op.is_float() { floats(r) } else { r.is_int() })
            }
            (Op::CmpXchg(_), &[p, expected, new], &[r, Type::I1]) => {
                p.is_ptr() && all_same(&[expected, new, r]) && (r.is_int() || r.is_ptr())
            }
            (Op::MemCopy(_) | Op::MemMove(_), &[to, from, Type::I64], []) => to.is_ptr() && from.is_ptr(),
            (Op::MemSet(_), &[p, Type::I8, Type::I64], []) | (Op::IndirectBr, &[p], []) => p.is_ptr(),

            (Op::Call(call) | Op::Invoke(call), &[callee, ref args @ ..], _) => {
                callee.is_ptr() && self.func.calls[call].signature.accepts(args, results)
            }
            (Op::InlineAsm(asm), _, _) => self.func.asms[asm].signature.accepts(args, results),
            (Op::Intrinsic(intrinsic), _, _) => is_valid_intrinsic(intrinsic, args, results),
            (Op::Phi, _, &[r]) => args.iter().all(|&arg| arg == r),
            (Op::LandingPad { .. }, _, &[Type::PTR, Type::I32]) => {
                args.iter().all(|&arg| matches!(arg, Type::PTR | Type::I32))
            }
            (Op::Switch, &[value, ..], []) => value.is_int() && all_same(args),
            (Op::Return, _, []) => self.func.signature.result.types().eq(args.iter().copied()),
            (Op::Jump | Op::Unreachable | Op::Fence { .. }, [], [])
            | (Op::Branch, &[Type::I1], [])
            | (Op::Resume, &[Type::PTR, Type::I32], []) => true,
            _ => false,
        }
    }

    /// The rules beyond types, which are known to be right.
    #[inline]
    fn check_details(&self, inst: InstId, op: Op) -> Result<()> {
        use AtomicOrdering::*;
        let (func, args) = (self.func, self.func.args(inst));
        let are_ints = |args: &[Value]| args.iter().all(|&arg| func.as_int(arg).is_some());
        match op {
            Op::Load(access) if access.atomic.is_some() => {
                self.check_atomic(inst, func.result(inst), access, &[Release, AcqRel])
            }
            Op::Store(access) if access.atomic.is_some() => {
                self.check_atomic(inst, args[0], access, &[Acquire, AcqRel])
            }
            Op::AtomicRmw(_, access) | Op::CmpXchg(access) => self.check_atomic(inst, args[1], access, &[Unordered]),
            Op::Fence { ordering, .. } => {
                self.require(!matches!(ordering, Unordered | Monotonic), inst, WRONG_ORDERING)
            }
            Op::IsFpClass(classes) => self.require(classes < 1 << 10, inst, "there are only ten classes of floats"),
            Op::ShuffleVector => self.check_shuffle(inst),
            Op::Switch => {
                self.require(are_ints(&args[1..]), inst, "a switch's cases must be integer constants")?;
                let mut seen = FxHashSet::default();
                match args[1..].iter().filter_map(|&case| func.as_int(case)).find(|&case| !seen.insert(case)) {
                    Some(case) => self.require(false, inst, &format!("this switch has two cases for {case}")),
                    None => Ok(()),
                }
            }
            Op::InlineAsm(asm) => {
                let mut operands = func.asms[asm].operands().filter(|operand| operand.has_argument()).zip(args);
                let are_pointers = operands.all(|(operand, &arg)| !operand.is_indirect || func.ty(arg).is_ptr());
                self.require(are_pointers, inst, "an indirect operand must be a pointer")
            }
            Op::Call(call) | Op::Invoke(call) => self.check_call(inst, &func.calls[call]),
            Op::Intrinsic(Intrinsic::Prefetch | Intrinsic::ObjectSize) => {
                self.require(are_ints(&args[1..]), inst, NOT_CONSTANT)
            }
            Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) => {
                self.require(are_ints(args), inst, NOT_CONSTANT)
            }
            Op::Intrinsic(Intrinsic::VaStart) => {
                self.require(func.signature.fixed_params.is_some(), inst, "'llvm.va_start' needs a variadic function")
            }
            Op::LandingPad { .. } | Op::Intrinsic(Intrinsic::TypeId) => {
                let is_type = |&arg: &Value| match func.ty(arg) {
                    Type::I32 => func.as_int(arg).is_some(),
                    _ => func.as_global(arg).is_some() || func.as_u64(arg) == Some(0),
                };
                self.require(args.iter().all(is_type), inst, "the type of an exception must be a global, or null")?;
                self.require(func.personality.is_some() || matches!(op, Op::Intrinsic(_)), inst, NO_PERSONALITY)
            }
            Op::Resume => self.require(func.personality.is_some(), inst, NO_PERSONALITY),
            _ => Ok(()),
        }
    }

    fn check_atomic(&self, inst: InstId, value: Value, access: Access, forbidden: &[AtomicOrdering]) -> Result<()> {
        let bits = self.func.ty(value).bits();
        self.require(bits >= 8 && bits.is_power_of_two(), inst, "an atomic value must fill a power of two of bytes")?;
        self.require(access.atomic.is_some_and(|ordering| !forbidden.contains(&ordering)), inst, WRONG_ORDERING)
    }

    fn check_shuffle(&self, inst: InstId) -> Result<()> {
        let func = self.func;
        let [first, _, picks] = func.args_array(inst);
        let is_undefined = |value| matches!(func.as_constant(value), Some(Constant::Undef | Constant::Poison));
        let is_pick = |&pick: &Value| {
            is_undefined(pick) || func.as_u64(pick).is_some_and(|lane| lane < (2 * func.ty(first).lanes()).into())
        };
        let holds = is_undefined(picks)
            || matches!(func.as_constant(picks), Some(Constant::Vector(picks)) if picks.iter().all(is_pick));
        self.require(holds, inst, "a shuffle's mask must be a constant that names lanes of its operands")
    }
}

const WRONG_ORDERING: &str = "this instruction cannot have this atomic ordering";
const NO_PERSONALITY: &str = "a function that handles exceptions needs a personality";
const NOT_CONSTANT: &str = "an operand of this instruction must be a constant";

fn ints(ty: Type) -> bool {
    ty.element().is_int()
}

fn floats(ty: Type) -> bool {
    ty.element().is_float()
}

/// An `i1` for each lane.
fn mask(ty: Type) -> Type {
    ty.with_element(Type::I1)
}

fn is_valid_cast(op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    let (a, b) = (from.element(), to.element());
    let holds = match op {
        Bitcast if a.is_ptr() || b.is_ptr() => return a == b && from.lanes() == to.lanes(),
        Bitcast => return from.bits() == to.bits(),
        Trunc => a.is_int() && b.is_int() && a.bits() > b.bits(),
        ZExt | SExt => a.is_int() && b.is_int() && a.bits() < b.bits(),
        FpTrunc => a.is_float() && b.is_float() && a.bits() > b.bits(),
        FpExt => a.is_float() && b.is_float() && a.bits() < b.bits(),
        FpToUi | FpToSi | FpToUiSat | FpToSiSat => a.is_float() && b.is_int(),
        UiToFp | SiToFp => a.is_int() && b.is_float(),
        PtrToInt => a.is_ptr() && b.is_int(),
        IntToPtr => a.is_int() && b.is_ptr(),
        AddrSpaceCast => a.is_ptr() && b.is_ptr() && a != b,
    };
    holds && mask(from) == mask(to)
}

fn is_valid_math(function: MathFn, args: &[Type], results: &[Type]) -> bool {
    let Some(&x) = args.first().filter(|&&x| floats(x)) else { return false };
    let exponents = x.with_element(Type::I32);
    let expected: (&[Type], &[Type]) = match function {
        MathFn::Pow | MathFn::Atan2 => (&[x, x], &[x]),
        MathFn::Powi => (&[x, Type::I32], &[x]),
        MathFn::Ldexp => (&[x, exponents], &[x]),
        MathFn::Frexp => (&[x], &[x, exponents]),
        MathFn::Modf | MathFn::SinCos => (&[x], &[x, x]),
        _ => (&[x], &[x]),
    };
    (args, results) == expected
}

fn is_valid_intrinsic(intrinsic: Intrinsic, args: &[Type], results: &[Type]) -> bool {
    use Intrinsic::*;
    match (intrinsic, args, results) {
        (Assume, &[Type::I1], []) | (Trap | DebugTrap | UnwindInit, [], []) | (IsConstant, [_], &[Type::I1]) => true,
        (Prefetch, &[p, Type::I32, Type::I32, Type::I32], [])
        | (StackRestore | LifetimeStart | LifetimeEnd | VaStart | VaEnd, &[p], [])
        | (StackSave | StackGuard, [], &[p])
        | (FrameAddress | ReturnAddress, &[Type::I32], &[p]) => p.is_ptr(),
        (VaCopy, &[to, from], []) | (ThreadLocalAddress, &[to], &[from]) => to.is_ptr() && to == from,
        (TypeId, &[Type::PTR], &[Type::I32]) => true,
        (ObjectSize, &[p, Type::I1, Type::I1, Type::I1], &[size]) => p.is_ptr() && size.is_int(),
        _ => false,
    }
}
