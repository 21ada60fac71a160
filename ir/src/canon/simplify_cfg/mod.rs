//! Simplifies control flow: terminators with fewer ways to go than they name, empty blocks, blocks that can be one,
//! and several tests of a value that can be one.

mod empty_blocks;
mod invokes;
mod ranges;
mod terminators;

use super::{Subject, merge_blocks};

/// Each step may leave work for the others.
const MAX_ROUNDS: usize = 4;

pub(super) fn run(subject: &mut Subject) {
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for step in [invokes::simplify, terminators::simplify, empty_blocks::bypass, merge_blocks::merge, ranges::merge]
        {
            subject.edit_control_flow(|func, cfg| {
                let has_edited = step(func, cfg);
                changed |= has_edited;
                has_edited
            });
        }
        if !changed {
            break;
        }
    }
}
