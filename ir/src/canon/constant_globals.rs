//! Before: a variable that no other module sees, and that this one only reads. After: a constant.

use cranelift_entity::EntitySet;

use crate::{AddrSpace, Constant, Function, GlobalKind, Module, Op, Symbol, Value};

/// Zeros take no room in the file as long as they are a variable.
const MAX_BYTES: u64 = 1 << 20;

pub(super) fn run(module: &mut Module) {
    let mut may_change = EntitySet::new();
    module.references_outside_bodies().for_each(|id| _ = may_change.insert(id));
    for func in &module.functions {
        for (value, constant) in func.constants_in_use() {
            let (lanes, is_vector) = match constant {
                Constant::Vector(lanes) => (&lanes[..], true),
                _ => (&[value][..], false),
            };
            for &lane in lanes {
                if let Some(&Constant::Address(Symbol::Global(id), _)) = func.as_constant(lane)
                    && (is_vector || !is_only_read(func, lane))
                {
                    may_change.insert(id);
                }
            }
        }
    }
    for (id, global) in &mut module.globals {
        // The host may write a GPU's variable, and other code one in a named section.
        if let GlobalKind::Variable(variable) = &mut global.kind
            && global.linkage.is_local()
            && global.section.is_none()
            && variable.space == AddrSpace(0)
            && !variable.host_writes
            && variable.size <= MAX_BYTES
            && variable.thread_local.is_none()
        {
            variable.constant |= !may_change.contains(id);
        }
    }
}

fn is_only_read(func: &Function, pointer: Value) -> bool {
    let mut pending = smallvec::SmallVec::<[Value; 4]>::from_elem(pointer, 1);
    while let Some(pointer) = pending.pop() {
        for (user, operand) in func.uses(pointer).map(|at| func.use_site(at)) {
            match (func.op(user), operand) {
                (Op::PtrAdd { .. }, 0) => pending.push(func.result(user)),
                (Op::Load(access), 0) | (Op::MemCopy(access) | Op::MemMove(access), 1) if access.is_simple() => {}
                _ => return false,
            }
        }
    }
    true
}
