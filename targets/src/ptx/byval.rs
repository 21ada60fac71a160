//! Decides where a function's `byval` parameters live.
//!
//! One that is only read is read where it arrives, in the parameter space. So is a kernel's grid constant, whose
//! address there may be passed on. Any other is copied to local memory first.

use ir::{Access, Builder, CastOp, Function, InstId, Layout, Op, ParamAttrs, Type, Value};

use super::space::Space;

pub fn place_params(func: &mut Function, is_kernel: bool) -> ir::Result<()> {
    let signature = func.signature.clone();
    let owners = signature.params.iter().flat_map(|param| param.types().map(move |_| param));
    for (param, owner) in func.params().zip(owners) {
        let Some(layout) = owner.byval.filter(|_| func.use_count(param) > 0) else { continue };
        let (reads, uses): (_, Vec<_>) = (reads_of(func, param), func.uses(param).collect());
        let mut build = Builder::before(func, func.first_after_phis(func.entry()));
        let arrived = build.cast(CastOp::AddrSpaceCast, param, Space::Param.pointer());
        match reads {
            Some(reads) => redirect(func, param, arrived, &reads),
            None => {
                let stays = is_kernel && owner.attrs.contains(ParamAttrs::GRID_CONSTANT);
                let (home, ty) = (if stays { arrived } else { copy(&mut build, arrived, layout) }, build.ty(param));
                let generic = build.cast(CastOp::AddrSpaceCast, home, ty);
                uses.into_iter().for_each(|at| func.set_use(at, generic));
            }
        }
    }
    Ok(())
}

fn copy(build: &mut Builder, object: Value, layout: Layout) -> Value {
    let (slot, size) = (build.stack_slot(layout), build.int(Type::I64, layout.size as i64));
    build.inst(Op::MemCopy(Access::aligned(layout.align)), &[slot, object, size], &[], &[]);
    slot
}

/// Each use of the pointer and of those derived from it, a pointer's before its offspring's, if all of them only read.
fn reads_of(func: &Function, pointer: Value) -> Option<Vec<(InstId, usize)>> {
    let sites = |pointer| func.uses(pointer).map(|at| func.use_site(at));
    let mut reads: Vec<_> = sites(pointer).collect();
    let mut next = 0;
    while let Some(&(user, operand)) = reads.get(next) {
        match (func.op(user), operand) {
            (Op::PtrAdd { .. }, 0) => reads.extend(sites(func.result(user))),
            (Op::Load(_), 0) | (Op::MemCopy(_), 1) => {}
            _ => return None,
        }
        next += 1;
    }
    Some(reads)
}

fn redirect(func: &mut Function, param: Value, arrived: Value, reads: &[(InstId, usize)]) {
    let mut twins = rustc_hash::FxHashMap::from_iter([(param, arrived)]);
    for &(user, operand) in reads {
        let twin = twins[&func.args(user)[operand]];
        if let op @ Op::PtrAdd { .. } = func.op(user) {
            let args = [twin, func.args(user)[1]];
            let derived = Builder::before(func, user).value(op, &args, Space::Param.pointer());
            twins.insert(func.result(user), derived);
        } else {
            func.set_arg(user, operand, twin);
        }
    }
}
