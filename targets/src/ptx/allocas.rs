//! Before: `alloca addrspace(5)`. After: `addrspacecast (alloca)`, since the selector gives a slot's generic address.

use ir::{Builder, CastOp, Function, InstId, Op, Type};

pub fn make_generic(func: &mut Function) {
    let names_space =
        |&inst: &InstId| matches!(func.op(inst), Op::Alloca { .. }) && func.ty(func.result(inst)) != Type::PTR;
    let allocas: Vec<_> = func.all_insts().filter(names_space).collect();
    for alloca in allocas {
        let (op, count, ty) = (func.op(alloca), func.args(alloca)[0], func.ty(func.result(alloca)));
        let mut build = Builder::before(func, alloca);
        let generic = build.value(op, &[count], Type::PTR);
        let pointer = build.cast(CastOp::AddrSpaceCast, generic, ty);
        func.replace_inst(alloca, &[pointer]);
    }
}
