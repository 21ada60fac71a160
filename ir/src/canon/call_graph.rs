//! The order in which functions are optimized: callees before their callers.

use std::cmp::Reverse;
use std::vec::IntoIter;

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{FnAttrs, Function, GlobalId, Module};

/// Groups the functions so that each comes after the awaited ones that it refers to, but for one edge of each cycle. In
/// a wave the largest come first, so that no thread starts a long job last.
///
/// An `alwaysinline` function may have no symbol to call, so the edge that is left out leads to one only if the whole
/// cycle is of that kind.
pub(super) fn waves(
    module: &Module,
    functions: Vec<Function>,
    is_awaited: impl Fn(&Function) -> bool,
) -> Vec<Vec<Function>> {
    let bodies: SecondaryMap<GlobalId, Option<&Function>> =
        functions.iter().filter(|func| is_awaited(func)).map(|func| (func.id, Some(func))).collect();
    let callees = |func: &Function| func.referenced_globals().filter_map(|(id, _)| bodies[id]).collect::<Vec<_>>();
    let is_forced = |func: &Function| module.declaration(func.id).attrs.contains(FnAttrs::ALWAYSINLINE);

    // There is no height until a function's search has ended, so the edge that closes a cycle counts for nothing.
    let mut heights = SecondaryMap::<GlobalId, Option<usize>>::new();
    let (mut entered, mut hurried) = (EntitySet::<GlobalId>::new(), EntitySet::<GlobalId>::new());
    for root in &functions {
        let mut path: Vec<(&Function, IntoIter<&Function>)> = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(func) = next.filter(|func| heights[func.id].is_none()) {
                // Met again in a cycle, it ends at once, after only those callees that cannot be left out either.
                let is_awaited_now = path.last().is_some_and(|(caller, _)| hurried.contains(caller.id));
                let must_hurry = is_forced(func) && (is_awaited_now || entered.contains(func.id));
                let seen = if must_hurry { &mut hurried } else { &mut entered };
                if seen.insert(func.id) {
                    let mut first = callees(func);
                    first.retain(|callee| !must_hurry || is_forced(callee));
                    path.push((func, first.into_iter()));
                }
            }
            let Some((func, unvisited)) = path.last_mut() else { break };
            next = unvisited.next();
            if next.is_none() {
                let above_callees = callees(func).iter().filter_map(|callee| Some(heights[callee.id]? + 1)).max();
                heights[func.id].get_or_insert(above_callees.unwrap_or(0));
                path.pop();
            }
        }
    }

    let mut waves = vec![Vec::new(); heights.values().flatten().max().map_or(0, |&most| most + 1)];
    for func in functions {
        waves[heights[func.id].expect("each function was searched")].push(func);
    }
    waves.iter_mut().for_each(|wave| wave.sort_by_key(|func| Reverse(func.inst_bound())));
    waves
}
