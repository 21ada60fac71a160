//! The optimizer that knows no target. It gives each computation one form, even where another would be faster on some
//! processor: the selector's rules undo such a form by cost.
//!
//! Each pass is a file. [`diamond`] and [`width`] are mechanisms that the rules use too.

pub mod diamond;
pub mod width;

mod absorb_casts;
mod carry_out;
mod entries;
mod if_convert;
mod merge_blocks;
mod merge_select;
mod remove_unreachable;

use cranelift_entity::EntityRef;

use crate::analysis::Cfg;
use crate::{Function, InstId, Module, Op, verify};

pub struct Pass {
    pub name: &'static str,
    /// What an optional pass does. A required one has none.
    pub summary: Option<&'static str>,
    run: fn(&mut Subject),
}

pub const PASSES: &[Pass] = &[
    // An unreachable instruction may use its own result, which no later pass is ready for.
    Pass { name: "remove-unreachable", summary: None, run: remove_unreachable::run },
    Pass::optional("merge-blocks", "join a block to the only one that jumps to it", merge_blocks::run),
    Pass::optional("if-convert", "turn cheap, safe arms into selects", if_convert::run),
    // Before the truncates of a sum can be absorbed.
    Pass::optional("carry-out", "turn the top bit of a widened sum into uadd.with.overflow", carry_out::run),
    // Truncates first, so that no tree is widened only to be narrowed.
    Pass::optional("absorb-truncate", "compute a truncated tree in the narrow type", absorb_casts::truncates),
    Pass::optional("absorb-extension", "compute an extended tree in the wide type", absorb_casts::extensions),
    Pass::optional("merge-select", "extend a select rather than both of its choices", merge_select::run),
];

impl Pass {
    const fn optional(name: &'static str, summary: &'static str, run: fn(&mut Subject)) -> Self {
        Self { name, summary: Some(summary), run }
    }
}

/// Hands each pass, with the work of running it, to `drive`, which may time it and may skip an optional one.
pub fn run(module: &Module, func: &mut Function, mut drive: impl FnMut(&Pass, &mut dyn FnMut())) {
    let mut subject = Subject { func, cfg: None };
    for pass in PASSES {
        drive(pass, &mut || (pass.run)(&mut subject));
        if cfg!(debug_assertions)
            && let Err(error) = verify::function(module, subject.func)
        {
            panic!("`{}` broke the IR: {}", pass.name, error.message);
        }
    }
}

/// The function that is being optimized, with the analyses that still hold.
struct Subject<'f> {
    func: &'f mut Function,
    cfg: Option<Cfg>,
}

impl Subject<'_> {
    /// `edit` says whether it changed any edge.
    fn edit_control_flow(&mut self, edit: impl FnOnce(&mut Function, &Cfg) -> bool) {
        let cfg = self.cfg.take().unwrap_or_else(|| Cfg::new(self.func));
        self.cfg = (!edit(self.func, &cfg)).then_some(cfg);
    }

    /// Visits the instructions of some operations from the oldest to the newest, those that `visit` adds included.
    fn for_each(&mut self, is_wanted: impl Fn(Op) -> bool, mut visit: impl FnMut(&mut Function, InstId)) {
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
