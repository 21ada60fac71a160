//! Answers a library's questions about its target, and removes the code for other targets.
//!
//! Before: `call @reflect(ptr @name)`, and branches on its result. After: a constant, and only the arms that it takes.
//! The other arms may not compile at all, so this is no optional pass.

use crate::edges::EdgeEdits;
use crate::{
    Builder, CastOp, Chunk, Diagnostic, Function, Global, GlobalKind, InstId, Module, Op, Result, Value, ValueList,
    fold,
};

/// How many branches on phis of constants are followed, one after another.
const MAX_ROUNDS: usize = 16;

/// Replaces each call of a function that `is_question` accepts with the answer to the string that it is given.
pub fn fold_calls(
    module: &mut Module,
    is_question: impl Fn(&Global) -> bool,
    answer: impl Fn(&[u8]) -> u32,
) -> Result<()> {
    let mut functions = std::mem::take(&mut module.functions);
    let outcome = functions.iter_mut().try_for_each(|func| {
        let asks = |&inst: &InstId| {
            matches!(func.op(inst), Op::Call(_))
                && global_at(module, func, func.args(inst)[0]).is_some_and(&is_question)
        };
        let calls: Vec<_> = func.all_insts().filter(asks).collect();
        let mut changed = Vec::new();
        for &call in &calls {
            let question = question_of(module, func, call).ok_or_else(|| {
                Diagnostic::new(func.loc(call), "this call must take one constant string, and give an integer")
            })?;
            let value = func.int(func.ty(func.result(call)), answer(question).into());
            replace(func, call, &[value], &mut changed);
        }
        if !calls.is_empty() {
            propagate(func, changed);
        }
        Ok(())
    });
    module.functions = functions;
    outcome
}

fn global_at<'m>(module: &'m Module, func: &Function, pointer: Value) -> Option<&'m Global> {
    Some(&module.globals[func.as_global(pointer)?])
}

fn question_of<'m>(module: &'m Module, func: &Function, call: InstId) -> Option<&'m [u8]> {
    let &[_, pointer] = func.args(call) else { return None };
    (func.results(call).len() == 1 && func.ty(func.result(call)).is_int()).then_some(())?;
    let pointer = func.match_op(pointer, Op::Cast(CastOp::AddrSpaceCast)).map_or(pointer, |[source]| source);
    let GlobalKind::Variable(variable) = &global_at(module, func, pointer)?.kind else { return None };
    match variable.initializer.as_ref()?.first()? {
        Chunk::Bytes(bytes) => bytes.split(|&byte| byte == 0).next(),
        _ => None,
    }
}

/// Notes the instructions that get a new operand.
pub(crate) fn replace(func: &mut Function, inst: InstId, values: &[Value], changed: &mut Vec<InstId>) {
    changed.extend(func.results(inst).flat_map(|result| func.users(result)));
    let operands: Vec<_> = func.args(inst).iter().filter_map(|&arg| func.def_inst(arg)).collect();
    func.replace_inst(inst, values);
    operands.into_iter().for_each(|operand| func.remove_if_dead(operand));
}

/// Folds the instructions that have a new operand, and the branches that this decides.
pub(crate) fn propagate(func: &mut Function, mut changed: Vec<InstId>) {
    for _ in 0..MAX_ROUNDS {
        while let Some(inst) = changed.pop() {
            if let Some(values) = folded(func, inst) {
                replace(func, inst, &values, &mut changed);
            }
        }
        let (mut edits, mut has_folded) = (EdgeEdits::default(), false);
        for block in func.blocks().collect::<Vec<_>>() {
            has_folded |= edits.fold_terminator(func, block);
        }
        edits.finish(func);
        if !has_folded {
            break;
        }
        changed.extend(func.blocks().flat_map(|block| func.phis(block)));
    }
}

/// The constants that the instruction gives.
fn folded(func: &mut Function, inst: InstId) -> Option<ValueList> {
    (!func.is_removed(inst) && !func.op(inst).has_side_effects()).then_some(())?;
    let (op, args) = (func.op(inst), ValueList::from(func.args(inst)));
    let types: Vec<_> = func.results(inst).map(|result| func.ty(result)).collect();
    let values = match op {
        Op::Phi => args.first().filter(|&first| args.iter().all(|arg| arg == first)).map(|&only| [only][..].into())?,
        _ => fold::simplify(&mut Builder::before(func, inst).folding(), op, &args, &types)?,
    };
    values.iter().all(|&value| func.as_constant(value).is_some()).then_some(values)
}
