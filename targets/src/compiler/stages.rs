//! Each function's text at the stages that a person wants to see side by side.

use ir::text::{Traced, trace_function};
use ir::{Function, GlobalId, Module, Result};
use isel::Context;
use isel::cost::Origin;
use rustc_hash::FxHashMap;

use super::Compiler;
use crate::output::plan::Plan;
use crate::output::spelling::Spellings;
use crate::{Processor, ptx};

pub struct Stages {
    pub function: GlobalId,
    /// Before any rule has asked for a cost.
    pub canonical: Traced,
    /// As the selector gets it.
    pub combined: Traced,
    pub code: Traced,
    /// Of the table that priced it.
    pub costs: Origin,
}

impl Compiler {
    /// For the functions that the assembly would have, in their order.
    pub fn stages(&self, module: &mut Module) -> Result<Vec<Stages>> {
        let mut copy = module.clone();
        self.canonicalize(&mut copy);
        let canonical: FxHashMap<_, _> =
            copy.functions.iter().map(|func| (&copy.globals[func.id].name, func)).collect();
        let stages = |func: &Function, cx: &Context, code| {
            let before =
                canonical.get(&cx.module.globals[func.id].name).map(|func| in_text(trace_function(&copy, func), func));
            Stages {
                function: func.id,
                canonical: before.unwrap_or_default(),
                combined: in_text(trace_function(cx.module, func), func),
                code: in_text(code, func),
                costs: cx.costs.origin.clone(),
            }
        };
        if let Processor::Ptx(request) = &self.processor {
            let finish = |target: &_, func, cx: &Context| Ok(stages(&func, cx, ptx::traced_text(target, &func, cx)?.0));
            return Ok(self.on_gpu(module, request, finish)?.1);
        }
        let functions = self.take_bodies(module);
        let plan = Plan::new(module, self.architecture())?;
        let names = Spellings::new(&plan);
        self.on_cpu(module, functions, |target, func, cx| Ok(stages(&func, cx, target.traced_text(&func, cx, &names)?)))
    }
}

/// With debug information, what was inlined or hoisted has a place outside the text. A decision names the one inside.
fn in_text(mut traced: Traced, func: &Function) -> Traced {
    if let Some(origins) = &func.notes.origins {
        traced.spans.iter_mut().for_each(|(_, loc)| *loc = origins.text(*loc));
    }
    traced
}
