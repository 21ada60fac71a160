//! Copies the start of a loop in front of it. Rotation peels the header, and unrolling all rounds but the last.

use rustc_hash::FxHashMap;

use super::{Loop, retarget};
use crate::analysis::Dominators;
use crate::canon::Subject;
use crate::canon::copy::Copier;
use crate::canon::inline::size_of;
use crate::edges::EdgeEdits;
use crate::ssa::Ssa;
use crate::{BlockId, FnAttrs, Function, Op, Position, Value};

/// Peels any number of loops, later ones first, and then mends the phis and the SSA form once.
#[derive(Default)]
pub(super) struct Peeler {
    edits: EdgeEdits,
    /// Each value that is used outside the copied blocks, with its copies.
    copies: Vec<(Value, Vec<(BlockId, Value)>)>,
}

/// `None` if the blocks must not be copied.
pub(super) fn size_of_copy(func: &Function, blocks: &[BlockId]) -> Option<usize> {
    let size = |inst| match func.op(inst) {
        _ if func.call_attrs(inst).intersects(FnAttrs::CONVERGENT | FnAttrs::RETURNS_TWICE | FnAttrs::NODUPLICATE) => {
            None
        }
        Op::InlineAsm(asm) if func.asms[asm].side_effects => None,
        Op::Invoke(_) | Op::LandingPad { .. } | Op::IndirectBr | Op::Alloca { .. } => None,
        _ => Some(size_of(func, inst)),
    };
    blocks.iter().flat_map(|&block| func.insts(block)).map(size).sum()
}

impl Peeler {
    /// Copies `blocks`, which start with the header and have no cycle but through it, `rounds` times. If there is more
    /// than one round, the last block is the only latch. Gives that block's copies.
    pub fn peel(&mut self, func: &mut Function, of: Loop, blocks: &[BlockId], rounds: usize) -> Vec<BlockId> {
        let (Loop { preheader, header }, last) = (of, blocks[blocks.len() - 1]);
        let first_copy = self.copies.len();
        self.copies.extend(escaping_values(func, blocks).into_iter().map(|value| (value, Vec::new())));
        let (mut copier, mut entering, mut latches) = (Copier::new(None), preheader, Vec::new());
        for round in 0..rounds {
            let from = if round == 0 { preheader } else { last };
            let start = |phi| Some((func.result(phi), func.incoming(phi).find(|incoming| incoming.0 == from)?.1));
            let starts: Vec<_> = func.phis(header).filter_map(start).collect();
            copier.values = starts.into_iter().map(|(phi, value)| (phi, copier.value(func, value))).collect();

            let homes: FxHashMap<_, _> =
                blocks.iter().map(|&block| (block, self.edits.add_block(func, block))).collect();
            blocks.iter().for_each(|&block| copy_block(func, &mut copier, block, header, &homes));
            for (value, copies) in &mut self.copies[first_copy..] {
                let def = func.def_inst(*value).expect("it is defined in the blocks");
                copies.push((homes[&func.block_of(def)], copier.values[&*value]));
            }
            retarget(func, entering, header, homes[&header]);
            entering = homes[&last];
            latches.push(entering);
        }
        latches
    }

    pub fn finish(self, subject: &mut Subject) {
        let cfg = self.edits.finish(subject.func);
        let dominators = Dominators::new(&cfg);
        let mut ssa = Ssa::new(&cfg, &dominators);
        // A copy may be a value of an earlier loop, whose uses are then still to be repaired.
        self.copies.iter().for_each(|(value, copies)| ssa.repair(subject.func, *value, copies));
        subject.forget_control_flow();
    }
}

/// Those that are used after the blocks, or in the next round.
fn escaping_values(func: &Function, blocks: &[BlockId]) -> Vec<Value> {
    let escapes = |&value: &Value| {
        func.users(value).any(|user| match func.block_of(user) {
            home if home == blocks[0] => func.op(user) == Op::Phi,
            home => !blocks.contains(&home),
        })
    };
    blocks.iter().flat_map(|&block| func.insts(block)).flat_map(|inst| func.results(inst)).filter(escapes).collect()
}

/// Phis go on naming the old blocks, for [`EdgeEdits`] to mend. A back edge leads to the old header.
fn copy_block(
    func: &mut Function,
    copier: &mut Copier,
    block: BlockId,
    header: BlockId,
    homes: &FxHashMap<BlockId, BlockId>,
) {
    let insts: Vec<_> = func.insts(block).filter(|&inst| block != header || func.op(inst) != Op::Phi).collect();
    insts.into_iter().for_each(|inst| _ = copier.inst(func, inst, Position::End(homes[&block])));
    for target in func.targets_mut(func.terminator(homes[&block])).iter_mut().filter(|target| **target != header) {
        *target = homes.get(target).copied().unwrap_or(*target);
    }
}
