//! Checks all that passes assume of a module. It runs on every input, and in tests after every pass.
//!
//! As in LLVM, dominance is not asked of blocks that the entry does not reach: there, an instruction may even use its
//! own result. A pass that follows operands should not start from such a block.

mod flow;
mod globals;
mod instructions;
mod signatures;

use rayon::prelude::*;

use crate::{Activity, Diagnostic, Function, InstId, Module, Result};

/// Of several errors, gives one in the globals, or else one in the earliest function.
pub fn module(module: &Module) -> Result<()> {
    globals::check(module)?;
    let check = |func: &Function| Activity::Verifying.on(&module.globals[func.id], || function(module, func));
    module.functions.par_iter().find_map_first(|func| check(func).err()).map_or(Ok(()), Err)
}

/// `func` need not be among the module's functions at the moment.
pub fn function(module: &Module, func: &Function) -> Result<()> {
    let verifier = Verifier { module, func };
    verifier.check_blocks()?;
    verifier.check_values()?;
    verifier.check_instructions()
}

struct Verifier<'a> {
    module: &'a Module,
    func: &'a Function,
}

impl Verifier<'_> {
    #[inline]
    fn require(&self, holds: bool, inst: InstId, rule: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(Diagnostic::new(self.func.loc(inst), rule)) }
    }
}
