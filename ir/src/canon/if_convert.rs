//! Before: a branch over cheap arms that are safe to run either way. After: both arms, and a select for each phi.
//!
//! "Cheap" means so on any target. The selects keep the branch's weights, so the selector can bring the branch back.

use super::Subject;
use super::diamond::{self, Diamond};
use crate::{BinOp, CastOp, Function, InstId, Op, UnOp};

const MAX_ARM_LENGTH: usize = 2;
const MAX_SELECTS: usize = 2;

pub(super) fn run(subject: &mut Subject) {
    subject.edit_control_flow(|func, cfg| {
        diamond::flatten_all(func, cfg, MAX_ARM_LENGTH, |func, diamond| is_worth_flattening(func, diamond))
    });
}

fn is_worth_flattening(func: &Function, diamond: &Diamond) -> bool {
    let mut insts = diamond.arm_insts(func, 0).chain(diamond.arm_insts(func, 1));
    insts.all(|inst| is_cheap(func, inst)) && diamond.choices(func).count() <= MAX_SELECTS
}

fn is_cheap(func: &Function, inst: InstId) -> bool {
    use {BinOp::*, CastOp::*};
    matches!(
        func.op(inst),
        Op::Binary(Add | Sub | And | Or | Xor | Shl | LShr | AShr)
            | Op::Cast(Trunc | ZExt | SExt | Bitcast | PtrToInt | IntToPtr)
            | Op::Unary(UnOp::Freeze)
            | Op::ICmp(_)
            | Op::Select
            | Op::PtrAdd { .. }
            | Op::ExtractElement
            | Op::InsertElement
    )
}
