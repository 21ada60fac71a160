//! The contract of [`crate::legality`] as code: for one instruction, and for a whole function.

use ir::analysis::Cfg;
use ir::{CastOp, Constant, Diagnostic, Function, InstId, Intrinsic, Op, Type, UnOp, Value};

use super::returns_twice;
use crate::Context;
use crate::legality::{Legality, Operation};

/// Whether the selector takes the instruction as it stands, with every value in a register.
pub(crate) fn is_legal(func: &Function, inst: InstId, target: &dyn Legality) -> bool {
    let fits = |value| target.is_register_type(func.ty(value)) && !is_address_vector(func, value);
    // The picks of a shuffle need no register.
    let args = if func.op(inst) == Op::ShuffleVector { &func.args(inst)[..2] } else { func.args(inst) };
    args.iter().all(|&arg| fits(arg)) && func.results(inst).all(fits) && is_supported(func, inst, target)
}

fn is_supported(func: &Function, inst: InstId, target: &dyn Legality) -> bool {
    let operation = Operation::of(func, inst);
    let is_lane =
        |index: usize| func.as_u64(func.args(inst)[index]).is_some_and(|lane| lane < operation.operand.lanes().into());
    match operation.op {
        Op::Phi | Op::Call(_) | Op::InlineAsm(_) | Op::Unary(UnOp::Freeze) => true,
        Op::Jump | Op::Branch | Op::Switch | Op::IndirectBr | Op::Return | Op::Unreachable => true,
        Op::Invoke(_) | Op::LandingPad { .. } | Op::Intrinsic(Intrinsic::TypeId) => target.has_libraries(),
        Op::PtrAdd { .. } if !operation.result.is_vector() => true,
        Op::Alloca { align, .. } => align <= target.stack_align(),
        Op::Intrinsic(Intrinsic::Assume | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => false,
        Op::Cast(CastOp::Bitcast) if operation.result == operation.operand => false,
        Op::ExtractElement => is_lane(1) && target.supports(operation),
        Op::InsertElement => is_lane(2) && target.supports(operation),
        Op::Binary(op) if op.is_shift() && operation.result.is_vector() && func.is_uniform(func.args(inst)[1]) => {
            target.supports(Operation { operand: operation.operand.element(), ..operation })
        }
        _ => target.supports(operation),
    }
}

pub(super) fn is_address_vector(func: &Function, value: Value) -> bool {
    let is_address = |&lane| matches!(func.as_constant(lane), Some(Constant::Address(..)));
    func.ty(value).is_vector()
        && matches!(func.as_constant(value), Some(Constant::Vector(lanes)) if lanes.iter().any(is_address))
}

/// Names the first thing in the function that breaks the contract.
pub fn check(func: &Function, cx: &Context) -> ir::Result<()> {
    let cfg = Cfg::new(func);
    let mut indirect_branches = 0;
    for inst in func.all_insts() {
        let op = func.op(inst);
        indirect_branches += u32::from(op == Op::IndirectBr);
        let fault = match op {
            _ if !cfg.is_reachable(func.block_of(inst)) => "is unreachable",
            _ if func.is_dead(inst) => "is dead",
            Op::IndirectBr if indirect_branches > 1 => "is the second of its kind",
            Op::Switch if !is_jump_table(func, inst) => "is no jump table",
            _ if is_legal(func, inst, cx.target) || is_at_boundary(func, inst, cx.target) => continue,
            _ => "is not legal",
        };
        return Err(Diagnostic::new(func.loc(inst), format!("{:?} {fault}", Operation::of(func, inst))));
    }
    match returns_twice::uses_across(func, &cfg).first() {
        Some(&at) => Err(Diagnostic::new(func.loc(func.use_site(at).0), "a value lives across a `returns_twice` call")),
        None => Ok(()),
    }
}

fn is_jump_table(func: &Function, switch: InstId) -> bool {
    let (index, cases) = func.args(switch).split_first().expect("a switch has an operand");
    func.ty(*index) == Type::I64 && (0..).zip(cases).all(|(number, &case)| func.as_u64(case) == Some(number))
}

/// Whether the instruction is one of those that take a value without a register across a call.
fn is_at_boundary(func: &Function, inst: InstId, target: &dyn Legality) -> bool {
    let is_call = |inst| matches!(func.op(inst), Op::Call(_) | Op::Invoke(_) | Op::InlineAsm(_));
    let arrives = |value| func.as_constant(value).is_none() && func.def_inst(value).is_none_or(is_call);
    let are_parts = |whole, parts: &mut dyn Iterator<Item = Value>| {
        let ty = func.ty(whole);
        !target.is_register_type(ty) && parts.map(|part| func.ty(part)).eq(target.abi_parts(ty))
    };
    let args = func.args(inst);
    match func.op(inst) {
        _ if args.iter().any(|&arg| is_address_vector(func, arg)) => false,
        Op::Pack => are_parts(func.result(inst), &mut args.iter().copied()),
        Op::Unpack => arrives(args[0]) && are_parts(args[0], &mut func.results(inst)),
        Op::Call(_) | Op::Invoke(_) | Op::InlineAsm(_) | Op::Return => args.iter().all(|&arg| {
            target.is_register_type(func.ty(arg)) || arrives(arg) || matches!(func.expr(arg), Some((Op::Pack, _)))
        }),
        _ => false,
    }
}
