//! Before: `__memcpy_chk(to, from, n, room)`, where `n` surely fits or the room is unknown. After: `llvm.memcpy`.
//!
//! `_FORTIFY_SOURCE` makes such a call of each `memcpy`, `memmove` and `memset`, even those that only load a word.

use super::Subject;
use super::lower_queries::bytes_left;
use crate::{Access, Align, Builder, CastOp, Flags, Function, InstId, Intrinsic, Module, Op, Type, Value};

pub(super) fn run(subject: &mut Subject) {
    let module = subject.module;
    subject.for_each(|op| matches!(op, Op::Call(_)), |func, call| _ = drop_check(module, func, call));
}

fn drop_check(module: &Module, func: &mut Function, call: InstId) -> Option<()> {
    let (Op::Call(site), &[_, to, source, length, room]) = (func.op(call), func.args(call)) else { return None };
    let access = Access::aligned(Align::ONE);
    let op = match (module.library_callee(func, call)?, [to, source, length].map(|arg| func.ty(arg))) {
        (b"__memcpy_chk", [Type::PTR, Type::PTR, Type::I64]) => Op::MemCopy(access),
        (b"__memmove_chk", [Type::PTR, Type::PTR, Type::I64]) => Op::MemMove(access),
        (b"__memset_chk", [Type::PTR, Type::I32, Type::I64]) => Op::MemSet(access),
        _ => return None,
    };
    let gives_pointer = func.calls[site].signature.result.shape.as_value() == Some(Type::PTR);
    (gives_pointer && func.as_u64(length).unwrap_or(u64::MAX) <= known_room(module, func, room)?).then_some(())?;

    let mut build = Builder::before(func, call);
    let source = if op == Op::MemSet(access) { build.cast(CastOp::Trunc, source, Type::I8) } else { source };
    build.values(op, Flags::empty(), &[to, source, length], &[]);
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
