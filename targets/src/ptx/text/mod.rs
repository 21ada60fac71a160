//! A module as PTX text: prototypes, then variables, then functions, since a name must be declared before its use.

mod body;
mod names;
mod signature;
mod variables;

use std::fmt::{Display, Write};

use cranelift_entity::EntitySet;
use ir::{Diagnostic, GlobalId, GlobalKind, Loc, Module, Result};

pub use body::{FunctionText, function_text, traced_text};
pub use names::{RESULT, param_name};
pub use signature::{param_declaration, prototype};

use super::Gpu;

/// An error for what no PTX could say.
pub fn inexpressible(loc: Loc, what: impl Display) -> Diagnostic {
    Diagnostic::new(loc, format!("PTX cannot express {what}"))
}

pub fn module_text(module: &Module, gpu: Gpu, functions: &[FunctionText]) -> Result<String> {
    if let Some(structor) = module.constructors.iter().chain(&module.destructors).next() {
        return Err(inexpressible(module.globals[structor.function].loc, "a global constructor or destructor"));
    }
    let mut referenced = EntitySet::<GlobalId>::new();
    referenced.extend(functions.iter().flat_map(|function| &function.references).copied());
    referenced.extend(module.globals.values().flat_map(variables::references));

    let (major, minor) = (gpu.version / 10, gpu.version % 10);
    let mut text =
        format!("// Written by minicc.\n\n.version {major}.{minor}\n.target {}\n.address_size 64\n", gpu.name);
    let mut variables = Vec::new();
    for (id, global) in module.globals.iter().filter(|&(id, global)| referenced.contains(id) || global.is_defined()) {
        match &global.kind {
            GlobalKind::Function(_) if !referenced.contains(id) => {}
            GlobalKind::Function(_) => _ = writeln!(text, "\n{};", signature::heading(module, id)?),
            GlobalKind::Variable(_) => variables.push(id),
            GlobalKind::Alias { .. } => return Err(inexpressible(global.loc, "an alias")),
            GlobalKind::Label { function } => {
                return Err(inexpressible(module.globals[*function].loc, "`blockaddress`"));
            }
        }
    }
    variables::write(module, &variables, &mut text)?;
    for function in functions {
        text.push('\n');
        text += &function.text;
    }
    Ok(text)
}
