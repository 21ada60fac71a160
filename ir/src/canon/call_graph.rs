//! The order in which functions are optimized: callees before their callers.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;

use crate::{Function, GlobalId};

/// Groups the functions so that each comes after the awaited ones that it refers to, but for one edge of each cycle. In a wave
/// the largest come first, so that no thread starts a long job last.
pub(super) fn waves(functions: Vec<Function>, is_awaited: impl Fn(&Function) -> bool) -> Vec<Vec<Function>> {
    let bodies: SecondaryMap<GlobalId, Option<&Function>> =
        functions.iter().filter(|func| is_awaited(func)).map(|func| (func.id, Some(func))).collect();
    let callees = |func: &Function| func.referenced_globals().filter_map(|(id, _)| bodies[id]).collect::<Vec<_>>();

    // Zero until a function's search has ended, so the edge that closes a cycle counts for nothing.
    let mut heights = SecondaryMap::<GlobalId, Option<usize>>::new();
    for root in &functions {
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(func) = next.filter(|func| heights[func.id].is_none()) {
                heights[func.id] = Some(0);
                path.push((func.id, callees(func), 0));
            }
            let Some((id, callees, visited)) = path.last_mut() else { break };
            next = callees.get(*visited).copied();
            *visited += 1;
            if next.is_none() {
                heights[*id] = Some(callees.iter().filter_map(|callee| heights[callee.id]).max().unwrap_or(0) + 1);
                path.pop();
            }
        }
    }

    let mut waves = vec![Vec::new(); heights.values().flatten().max().map_or(0, |&most| most)];
    for func in functions {
        waves[heights[func.id].expect("each function was searched") - 1].push(func);
    }
    waves.iter_mut().for_each(|wave| wave.sort_by_key(|func| Reverse(func.inst_bound())));
    waves
}
