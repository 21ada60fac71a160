//! Answers `llvm.is.constant` and `llvm.objectsize`, now that no more will become known, and removes the code for the
//! other answers. That code may call a function that does not exist, in order to report an error.

use super::Subject;
use crate::analysis::{Address, Root};
use crate::{Constant, Function, GlobalKind, InstId, Intrinsic, Module, Op, Value, fold, reflect};

pub(super) fn run(subject: &mut Subject) {
    let (module, mut changed) = (subject.module, Vec::new());
    subject.for_each(
        |op| matches!(op, Op::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize)),
        |func, query| {
            let answer = func.int(func.ty(func.result(query)), answer(module, func, query));
            reflect::replace(func, query, &[answer], &mut changed);
        },
    );
    if !changed.is_empty() {
        reflect::propagate(subject.func, changed);
        subject.forget_control_flow();
        super::drop_size_checks::run(subject);
    }
}

fn answer(module: &Module, func: &Function, query: InstId) -> i64 {
    match *func.args(query) {
        [value] => matches!(func.as_constant(value), Some(Constant::Int(_) | Constant::Float(_))).into(),
        // The second operand asks for a lower or an upper bound.
        ref args => bytes_left(module, func, args[0]).unwrap_or(-i64::from(fold::is_zero(func, args[1]))),
    }
}

pub(super) fn bytes_left(module: &Module, func: &Function, pointer: Value) -> Option<i64> {
    let address = Some(Address::of(func, pointer)).filter(|address| address.index.is_none())?;
    let size = match address.root {
        Root::Value(root) => func.slot_size(func.def_inst(root)?)?,
        Root::Global(id) => match &module.globals[id].kind {
            GlobalKind::Variable(variable) if module.has_final_definition(id) => variable.size,
            _ => return None,
        },
    };
    i32::try_from(size.saturating_sub(address.offset as u64)).ok().map(i64::from)
}
