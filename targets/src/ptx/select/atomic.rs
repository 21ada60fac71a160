//! Atomic updates and fences.

use ir::{Access, AtomicOrdering, InstId, Result, RmwOp, Signedness, SyncScope, Type, Value};
use isel::machine::{Address, Reg};

use super::{address, apply, casts, define_pair, operand, refuse, statement, text};
use crate::ptx::Selector;
use crate::ptx::forms::*;

/// The end of the mnemonic, up to its width, if `atom` has the operation.
pub fn operation(op: RmwOp, ty: Type) -> Option<&'static str> {
    Some(match (op, ty) {
        (RmwOp::FAdd, Type::F16) => "add.noftz.f",
        (RmwOp::FAdd, Type::F32 | Type::F64) => "add.f",
        _ if ty.bits() < 32 => return None,
        (RmwOp::Xchg, _) => "exch.b",
        (RmwOp::Add | RmwOp::Sub, _) => "add.u",
        (RmwOp::And, _) => "and.b",
        (RmwOp::Or, _) => "or.b",
        (RmwOp::Xor, _) => "xor.b",
        (RmwOp::Max, _) => "max.s",
        (RmwOp::Min, _) => "min.s",
        (RmwOp::UMax, _) => "max.u",
        (RmwOp::UMin, _) => "min.u",
        (RmwOp::UIncWrap, Type::I32) => "inc.u",
        (RmwOp::UDecWrap, Type::I32) => "dec.u",
        _ => return None,
    })
}

pub fn read_modify_write(sel: &mut Selector, inst: InstId, op: RmwOp, access: Access) -> Result<Reg> {
    let [pointer, value] = sel.func.args_array(inst);
    let ty = sel.func.ty(value);
    let value = if op == RmwOp::Sub { apply(sel, NEG.of(ty), &[value]).into() } else { operand::of(sel, value) };
    // clang spells CUDA's relaxed `atomicAdd` and its kin with `seq_cst`, and NVVM reads that as a plain `atom`.
    let atomic = access.atomic.filter(|&ordering| ordering != AtomicOrdering::SeqCst || op == RmwOp::Xchg);
    let (qualifiers, address) = locate(sel, inst, pointer, Access { atomic, ..access })?;
    let operation = operation(op, ty).expect("the operation is legal");
    let modifiers = text(sel, format!("{qualifiers}.{operation}{}", ty.bits()));
    Ok(sel.emit(ATOM.of(ty), (modifiers, address, value)))
}

pub fn compare_and_exchange(sel: &mut Selector, inst: InstId, access: Access) -> Result<()> {
    let [pointer, expected, new] = sel.func.args_array(inst);
    let ty = sel.func.ty(new);
    // `atom.cas.b16` takes 16-bit registers.
    let passed_as = if ty == Type::I16 { Type::F16 } else { ty };
    let [expected, new] = [expected, new].map(|value| sel.reg(value));
    let [old, new] = [expected, new].map(|reg| casts::reinterpret(sel, reg, ty, passed_as));
    let (qualifiers, address) = locate(sel, inst, pointer, access)?;
    let qualifiers = text(sel, qualifiers);
    let seen = sel.emit(CAS.of(passed_as), (qualifiers, address, old, new));
    let seen = casts::reinterpret(sel, seen, passed_as, ty);
    let (expected, equal) = (casts::extend_reg(sel, expected, ty, Type::I32, Signedness::Unsigned), text(sel, "eq.u"));
    let succeeded = sel.emit(SETP.of(ty), (equal, seen, expected));
    define_pair(sel, inst, (seen, succeeded));
    Ok(())
}

/// The qualifiers and the address of an `atom`, after the fence that it may need.
fn locate(sel: &mut Selector, inst: InstId, pointer: Value, access: Access) -> Result<(String, Address)> {
    use AtomicOrdering::*;
    let (space, address) = address::of(sel, pointer);
    let scope = scope(sel, access.scope);
    let qualifiers = match access.atomic {
        _ if !space.is_shared_by_threads() => {
            return Err(refuse(sel, inst, format_args!("an atomic update of `{space}` memory")));
        }
        None if access.scope == SyncScope::System => space.to_string(),
        None | Some(Unordered | Monotonic) => format!("{scope}{space}"),
        Some(SeqCst) => {
            fence(sel, SeqCst, access.scope);
            format!(".acq_rel{scope}{space}")
        }
        Some(ordering) => format!(".{ordering}{scope}{space}"),
    };
    Ok((qualifiers, address))
}

pub fn fence(sel: &mut Selector, ordering: AtomicOrdering, among: SyncScope) {
    let strength = if ordering == AtomicOrdering::SeqCst { "sc" } else { "acq_rel" };
    statement(sel, &STATEMENT, &format!("fence.{strength}{};", scope(sel, among)), &[]);
}

pub fn scope(sel: &Selector, scope: SyncScope) -> &'static str {
    match scope {
        SyncScope::SingleThread | SyncScope::Block => ".cta",
        SyncScope::Cluster if sel.target.gpu.capability >= 90 => ".cluster",
        SyncScope::Cluster | SyncScope::Device => ".gpu",
        SyncScope::System => ".sys",
    }
}
