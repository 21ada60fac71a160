//! Before: `__memcpy_chk(to, from, n, room)`, where `n` surely fits or the room is unknown. After: `llvm.memcpy`.
//!
//! `_FORTIFY_SOURCE` makes such a call of each `memcpy`, `memmove` and `memset`, even those that only load a word.

use super::Subject;
use super::lower_queries::bytes_left;
use super::simplify::bulk_operation;
use crate::{Builder, Function, InstId, Intrinsic, Module, Op, Type, Value};

pub(super) fn run(subject: &mut Subject) {
    let module = subject.module;
    subject.for_each(|op| matches!(op, Op::Call(_)), |func, call| _ = drop_check(module, func, call));
}

fn drop_check(module: &Module, func: &mut Function, call: InstId) -> Option<()> {
    let (Op::Call(site), &[_, to, source, length, room]) = (func.op(call), func.args(call)) else { return None };
    let name = module.library_callee(func, call)?.strip_prefix(b"__")?.strip_suffix(b"_chk")?;
    let gives_pointer = func.calls[site].signature.result.shape.as_value() == Some(Type::PTR);
    (gives_pointer && func.as_u64(length).unwrap_or(u64::MAX) <= known_room(module, func, room)?).then_some(())?;

    bulk_operation(&mut Builder::before(func, call), name, [to, source, length])?;
    func.replace_inst(call, &[to]);
    // The question would keep a stack object in memory.
    func.def_inst(room).into_iter().for_each(|query| func.remove_if_dead(query));
    Some(())
}

fn known_room(module: &Module, func: &Function, room: Value) -> Option<u64> {
    match func.expr(room) {
        Some((Op::Intrinsic(Intrinsic::ObjectSize), &[pointer, ..])) => {
            bytes_left(module, func, pointer)?.try_into().ok()
        }
        _ => func.as_u64(room),
    }
}
