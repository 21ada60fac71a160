//! Tries each kind of edit on many instructions at once, then on fewer and fewer.

use anyhow::Result;
use ir::interp::{Options, Slots};
use ir::{Function, InstId, Module};

use super::edits::{EDITS, Edit, Samples};
use super::tidy::{live_globals, tidy, without_dead_globals};
use crate::differential::output;

/// An index into a module's functions, and an instruction there.
type Site = (usize, InstId);

/// A module that `is_interesting` accepts, and in which it accepts no single edit.
pub fn reduce(module: &Module, is_interesting: impl FnMut(&Module) -> Result<bool>) -> Result<Module> {
    let mut search = Search { best: module.clone(), is_interesting };
    loop {
        let mut progressed = false;
        for edit in EDITS {
            progressed |= search.try_everywhere(edit)?;
        }
        if !progressed {
            return Ok(without_dead_globals(&search.best).unwrap_or(search.best));
        }
    }
}

struct Search<F> {
    /// Dead globals stay in it, so that sites keep their meaning.
    best: Module,
    is_interesting: F,
}

impl<F: FnMut(&Module) -> Result<bool>> Search<F> {
    fn try_everywhere(&mut self, edit: Edit) -> Result<bool> {
        let (mut progressed, mut chunk_size) = (false, usize::MAX);
        while chunk_size > 1 {
            let (samples, sites) = (self.sample()?, self.sites());
            chunk_size = (chunk_size.min(sites.len()) / 4).max(1);
            // Users go before what they use, which then often dies by itself.
            for chunk in sites.rchunks(chunk_size) {
                progressed |= self.try_at(edit, chunk, &samples)?;
            }
        }
        Ok(progressed)
    }

    fn try_at(&mut self, edit: Edit, sites: &[Site], samples: &Samples) -> Result<bool> {
        let (mut candidate, mut changed) = (self.best.clone(), false);
        let live = live_globals(&self.best);
        for &(index, inst) in sites {
            let func = &mut candidate.functions[index];
            changed |= live.contains(&func.id) && !func.is_removed(inst) && edit.apply(func, inst, samples);
        }
        if !changed {
            return Ok(false);
        }
        candidate.functions.iter_mut().for_each(tidy);
        let accepted = without_dead_globals(&candidate).map_or(Ok(false), |module| (self.is_interesting)(&module))?;
        if accepted {
            self.best = candidate;
        }
        Ok(accepted)
    }

    fn sites(&self) -> Vec<Site> {
        let live = live_globals(&self.best);
        let functions = self.best.functions.iter().enumerate().filter(|(_, func)| live.contains(&func.id));
        functions.flat_map(|(index, func)| func.all_insts().map(move |inst| (index, inst))).collect()
    }

    fn sample(&self) -> Result<Samples> {
        let mut samples = Samples::default();
        output(&self.best, Options::default(), &mut |func: &Function, inst, slots: &Slots| {
            for value in func.results(inst).chain(func.args(inst).iter().copied()) {
                samples.entry((func.id, value)).or_insert_with(|| slots[value].clone());
            }
        })?;
        Ok(samples)
    }
}
