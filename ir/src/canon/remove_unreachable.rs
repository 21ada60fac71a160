//! Removes the blocks that the entry does not reach.

use super::Subject;
use crate::edges::EdgeEdits;

pub(super) fn run(subject: &mut Subject) {
    subject.edit_control_flow(|func, cfg| {
        let has_unreachable = cfg.preorder().len() < func.blocks().count();
        if has_unreachable {
            EdgeEdits::default().finish(func);
        }
        has_unreachable
    });
}
