//! The ways in which a function after a pass may fail to refine the one before it, as conditions on the inputs.

use anyhow::Result;
use indexmap::IndexSet;
use ir::{Function, POINTER_BITS, Type};

use super::logic::{Role, Term};
use super::semantics::{Call, Lane, Lanes, ObjectId, Path, Run};

/// A longer write is compared at one unknown offset, rather than at each.
const MAX_LISTED_BYTES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Difference {
    #[strum(to_string = "the new function has undefined behaviour")]
    Undefined,
    #[strum(to_string = "the new function goes on for longer")]
    Unfinished,
    #[strum(to_string = "the results differ")]
    Result,
    #[strum(to_string = "the memory that they leave differs")]
    Memory,
    #[strum(to_string = "their calls differ")]
    Calls,
}

/// The inputs on which the old function promises something.
pub fn is_defined(old: &Run) -> Term {
    !(Term::any(old.undefined.iter().copied()) | old.unfinished | old.left_out)
}

/// Those of them that make a proof worth having: they give more than poison, and go round a loop that was cut short.
pub fn is_telling(old: &Run) -> Term {
    let has_value = Term::any(old.results.iter().flatten().map(|lane| !lane.poison));
    let ends_well = old.path.reached & (has_value | Term::truth(old.results.is_empty()));
    let goes_round = old.goes_round | Term::truth(old.unfinished.is_never());
    is_defined(old) & (ends_well | Term::truth(old.path.reached.is_never())) & goes_round
}

pub fn differences(func: &Function, old: &mut Run, new: &mut Run) -> Result<Vec<(Difference, Term)>> {
    let (ended, same_calls) = (old.path.reached, old.path.calls.equals(new.path.calls));
    let new_faults = new.undefined.iter().copied().filter(|fault| !old.undefined.contains(fault));
    let new_fault = Term::any(new_faults);
    let results = func.signature.result.types().zip(old.results.clone().into_iter().zip(new.results.clone()));
    let same_results = Term::all(results.map(|(ty, (before, after))| allows_each(old, new, ty, [&before, &after])));
    let same_memory = same_memory(old, new, [old.path, new.path], &[])?;
    let missed_call = missed_call(old, new)?;
    let all = [
        (Difference::Undefined, new_fault),
        (Difference::Unfinished, new.unfinished & !old.unfinished),
        (Difference::Calls, missed_call | ended & !(new.path.reached & same_calls)),
        (Difference::Result, ended & !same_results),
        (Difference::Memory, ended & !same_memory),
    ];
    Ok(all.into())
}

fn allows_each(old: &mut Run, new: &mut Run, ty: Type, [before, after]: [&Lanes; 2]) -> Term {
    Term::all(before.iter().zip(after).map(|(&before, &after)| allows(old, new, ty, [before, after])))
}

/// A lane with undef in it is used twice, since undef may not stand for a value that is arbitrary but fixed.
fn allows(old: &mut Run, new: &mut Run, ty: Type, [before, after]: [Lane; 2]) -> Term {
    let ty = if old.makes_nans { ty } else { ty.as_ints() };
    if before == after || !after.bits.has_undef() {
        return before.allows(after, ty);
    }
    before.allows(after, ty) & old.use_again(before).allows(new.use_again(after), ty)
}

/// The old function makes a call that the new one does not make in the same place of the order.
fn missed_call(old: &mut Run, new: &mut Run) -> Result<Term> {
    let (old_calls, new_calls) = (std::mem::take(&mut old.calls), std::mem::take(&mut new.calls));
    let types = |call: &Call| call.args.iter().map(|(ty, _)| *ty).collect::<Vec<_>>();
    let mut missed = Term::truth(false);
    for call in &old_calls {
        let mut unmatched = call.path.reached;
        for twin in new_calls.iter().filter(|twin| types(twin) == types(call)) {
            let args = call.args.iter().zip(&twin.args);
            let args = args.map(|((ty, before), (_, after))| allows_each(old, new, *ty, [before, after]));
            let mut matches = twin.path.reached & twin.path.calls.equals(call.path.calls) & Term::all(args);
            if let (Some(exposed), false) = (&call.exposed, matches.is_never()) {
                matches = matches & same_memory(old, new, [call.path, twin.path], exposed)?;
            }
            unmatched = unmatched & !matches;
        }
        missed = missed | unmatched;
    }
    Ok(missed)
}

/// Compares each byte that either function has written, unless it is on the stack and not exposed.
fn same_memory(old: &mut Run, new: &mut Run, [before, after]: [Path; 2], exposed: &[ObjectId]) -> Result<Term> {
    let mut bytes = IndexSet::new();
    for write in old.memory.writes(before.memory).chain(new.memory.writes(after.memory)) {
        let offsets = match write.size.as_u64() {
            Some(size @ ..=MAX_LISTED_BYTES) => (0..size).map(|at| Term::number(POINTER_BITS, at)).collect(),
            _ => vec![Term::variable(Role::Input, POINTER_BITS)],
        };
        let is_visible = |id: &ObjectId| !new.memory.objects.is_stack(*id) || exposed.contains(id);
        for object in ObjectId::candidates(write.pointer).into_iter().filter(is_visible) {
            let is_written = |offset: Term| write.reached & object.is_that_of(write.pointer) & offset.below(write.size);
            bytes.extend(offsets.iter().map(|&at| (is_written(at), object, write.pointer.bits.offset_by(at))));
        }
    }
    let mut same = Term::truth(true);
    for (is_written, object, address) in bytes {
        old.spend()?;
        let both = [old.memory.byte(before.memory, object, address), new.memory.byte(after.memory, object, address)];
        same = same & (!is_written | allows(old, new, Type::I8, both));
    }
    Ok(same)
}
