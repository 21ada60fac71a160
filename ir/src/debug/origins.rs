//! What the optimizer has done to an instruction that its place in the text does not tell.
//!
//! In a function with debug information, an instruction that is inlined or hoisted gets a [`Loc`] past the end of all
//! text, which stands for an entry here. Passes hand it on like any other.

use rustc_hash::FxHashMap;

use super::MAX_DEPTH;
use crate::{Function, InstId, Loc};

/// That of the first entry. Those of the others count down.
const FIRST: Loc = Loc(Loc::UNKNOWN.0 - 1);

#[derive(Clone, Default)]
pub struct Origins(Vec<Origin>);

#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub text: Loc,
    /// The call that the instruction was inlined at.
    pub call: Option<Loc>,
    /// It may run though the program never reaches its line.
    pub is_hoisted: bool,
}

impl Origins {
    /// The place in the text that one of the function's `Loc`s leads back to.
    pub fn text(&self, loc: Loc) -> Loc {
        self.get(loc).text
    }

    pub(super) fn get(&self, loc: Loc) -> Origin {
        let entry = self.0.get(FIRST.0.wrapping_sub(loc.0) as usize);
        entry.copied().unwrap_or(Origin { text: loc, call: None, is_hoisted: false })
    }

    fn add(&mut self, origin: Origin) -> Loc {
        self.0.push(origin);
        Loc(FIRST.0 - (self.0.len() - 1) as u32)
    }
}

/// Turns a callee's `Loc`s into its caller's. Only those that are in use come along.
struct Import<'a> {
    callee: &'a Origins,
    call: Loc,
    known: FxHashMap<Loc, Loc>,
}

impl Import<'_> {
    fn loc(&mut self, caller: &mut Origins, loc: Loc, depth: usize) -> Loc {
        if let Some(&known) = self.known.get(&loc) {
            return known;
        }
        let origin = self.callee.get(loc);
        let inner = origin.call.filter(|_| depth < MAX_DEPTH);
        let call = inner.map_or(self.call, |inner| self.loc(caller, inner, depth + 1));
        *self.known.entry(loc).or_insert(caller.add(Origin { call: Some(call), ..origin }))
    }
}

impl Function {
    /// [`Self::loc`], for a message. An error is [led back](Origins::text) where it leaves the compiler.
    pub fn text_loc(&self, inst: InstId) -> Loc {
        self.notes.origins.as_ref().map_or(self.loc(inst), |origins| origins.text(self.loc(inst)))
    }

    /// Notes that the instructions [since](Self::insts_since) `bound` are copies of the callee's, in place of `call`.
    pub(crate) fn note_inlined(&mut self, bound: usize, callee: &Function, call: InstId) {
        if self.notes.origins.is_none() && callee.notes.origins.is_none() {
            return;
        }
        let (mut origins, none) = (self.notes.origins.take().unwrap_or_default(), Origins::default());
        let callee = callee.notes.origins.as_ref().unwrap_or(&none);
        let mut import = Import { callee, call: self.loc(call), known: FxHashMap::default() };
        for inst in self.insts_since(bound).collect::<Vec<_>>() {
            self.set_loc(inst, import.loc(&mut origins, self.loc(inst), 0));
        }
        self.notes.origins = Some(origins);
    }

    /// Notes that the instruction has left its loop or its condition, so that no breakpoint is put on it.
    pub(crate) fn note_hoisted(&mut self, inst: InstId) {
        let old = self.loc(inst);
        if let Some(origins) = &mut self.notes.origins {
            let new = origins.add(Origin { is_hoisted: true, ..origins.get(old) });
            self.set_loc(inst, new);
        }
    }
}
