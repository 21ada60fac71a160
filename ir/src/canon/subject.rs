//! What a pass works on: one function, with the analyses that still hold and all that it may read of its module.

use cranelift_entity::EntityRef;

use super::inline::Callees;
use crate::analysis::{Cfg, Dominators};
use crate::{FnAttrs, Function, InstId, Module, Op};

bitflags::bitflags! {
    /// What the passes so far have found or done. A row of the table may wait for one of these.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Signs: u8 {
        const INLINED = 1 << 0;
        const LOOPS = 1 << 1;
        const UNROLLED = 1 << 2;
    }
}

/// After the first pass every block is reachable, and each later one keeps it so.
pub(super) struct Subject<'a> {
    pub func: &'a mut Function,
    /// Without its bodies. A finished function's declaration has the attributes that were inferred for it.
    pub module: &'a Module,
    pub callees: &'a Callees,
    pub signs: Signs,
    /// For the declaration, once the function is finished.
    pub inferred: FnAttrs,
    cfg: Option<Cfg>,
    dominators: Option<Dominators>,
}

impl<'a> Subject<'a> {
    pub fn new(func: &'a mut Function, module: &'a Module, callees: &'a Callees) -> Self {
        Self { func, module, callees, signs: Signs::empty(), inferred: FnAttrs::empty(), cfg: None, dominators: None }
    }

    /// A pass that changes an edge then calls [`Self::forget_control_flow`].
    pub fn with_cfg(&mut self) -> (&mut Function, &Cfg) {
        let cfg = self.cfg.get_or_insert_with(|| Cfg::new(self.func));
        (self.func, cfg)
    }

    pub fn with_dominators(&mut self) -> (&mut Function, &Cfg, &Dominators) {
        let cfg = self.cfg.get_or_insert_with(|| Cfg::new(self.func));
        (self.func, cfg, self.dominators.get_or_insert_with(|| Dominators::new(cfg)))
    }

    pub fn forget_control_flow(&mut self) {
        (self.cfg, self.dominators) = (None, None);
    }

    /// `edit` says whether it changed any edge.
    pub fn edit_control_flow(&mut self, edit: impl FnOnce(&mut Function, &Cfg) -> bool) {
        let (func, cfg) = self.with_cfg();
        if edit(func, cfg) {
            self.forget_control_flow();
        }
    }

    /// Visits the instructions of some operations from the oldest to the newest, those that `visit` adds included.
    pub fn for_each(&mut self, is_wanted: impl Fn(Op) -> bool, mut visit: impl FnMut(&mut Function, InstId)) {
        let mut next = 0;
        while let Some(inst) =
            (next..self.func.inst_bound()).map(InstId::new).find(|&inst| is_wanted(self.func.op(inst)))
        {
            next = inst.index() + 1;
            if !self.func.is_removed(inst) {
                visit(self.func, inst);
            }
        }
    }
}
