//! The module's symbols: their names, linkages and initializers, and what aliases and lists refer to.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::{Chunk, Diagnostic, Global, GlobalId, GlobalKind, Linkage, Module, Result, Shape, Signature, Visibility};

pub fn check(module: &Module) -> Result<()> {
    let mut bodies = EntitySet::new();
    if let Some(func) = module.functions.iter().find(|func| !bodies.insert(func.id)) {
        return Err(error(&module.globals[func.id], "has two bodies"));
    }
    let mut names = FxHashSet::with_capacity_and_hasher(module.globals.len(), Default::default());
    for (id, global) in &module.globals {
        if !names.insert(&global.name) {
            return Err(error(global, "is the name of two globals"));
        }
        if matches!(&global.kind, GlobalKind::Function(function) if function.has_body) != bodies.contains(id) {
            return Err(error(global, "disagrees with the module on whether it has a body"));
        }
        if let GlobalKind::Function(function) = &global.kind
            && let Some(flaw) = function.signature.flaw_in_function()
        {
            return Err(Diagnostic::new(global.loc, flaw));
        }
        if let Some(flaw) = linkage_flaw(global).or_else(|| content_flaw(module, global)) {
            return Err(error(global, flaw));
        }
    }
    for structor in module.constructors.iter().chain(&module.destructors) {
        let global = &module.globals[structor.function];
        if !matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Alias { .. }) {
            return Err(error(global, "is a constructor or destructor, but no function"));
        }
    }
    check_alias_chains(module)
}

fn error(global: &Global, flaw: &str) -> Diagnostic {
    Diagnostic::new(global.loc, format!("'@{}' {flaw}", global.name.escape_ascii()))
}

fn linkage_flaw(global: &Global) -> Option<&'static str> {
    let is_zeroed_variable = match &global.kind {
        GlobalKind::Variable(variable) if global.linkage == Linkage::Common => {
            !variable.constant && variable.initializer.iter().flatten().all(|chunk| matches!(chunk, Chunk::Zeros(_)))
        }
        _ => false,
    };
    match global.linkage {
        Linkage::External | Linkage::AvailableExternally => None,
        Linkage::ExternWeak => global.is_defined().then_some("is defined, so it cannot be 'extern_weak'"),
        _ if !global.is_defined() => Some("is only declared, so its linkage must be 'external' or 'extern_weak'"),
        Linkage::Common if !is_zeroed_variable => Some("is 'common', so it must be a writable variable of zeros"),
        linkage if linkage.is_local() && global.visibility != Visibility::Default => {
            Some("is local, so it has no visibility")
        }
        _ => None,
    }
}

fn content_flaw(module: &Module, global: &Global) -> Option<&'static str> {
    match &global.kind {
        GlobalKind::Variable(variable) => {
            let size: u64 = variable.initializer.as_ref()?.iter().map(Chunk::size).sum();
            (size != variable.size).then_some("has an initializer of the wrong size")
        }
        GlobalKind::Alias { target, offset }
            if global.is_ifunc
                && (*offset != 0 || !matches!(module.globals[*target].kind, GlobalKind::Function(_))) =>
        {
            Some("needs a function as its resolver")
        }
        GlobalKind::Alias { target, .. } => {
            (!module.globals[*target].is_defined()).then_some("is an alias of something that is not defined")
        }
        GlobalKind::Function(function)
            if function.has_body && global.target_intrinsic().or(global.cpu_intrinsic()).is_some() =>
        {
            Some("is an intrinsic, so it cannot be defined")
        }
        GlobalKind::Function(function) if function.kernel.is_some() => {
            let Signature { result, fixed_params, .. } = &*function.signature;
            (result.shape != Shape::Void || fixed_params.is_some())
                .then_some("is a kernel, so it has no result and no '...'")
        }
        GlobalKind::Function(_) | GlobalKind::Label { .. } => None,
    }
}

/// Follows each chain until it ends, or joins one that was followed before.
fn check_alias_chains(module: &Module) -> Result<()> {
    let mut reached_from = SecondaryMap::<GlobalId, Option<GlobalId>>::new();
    for start in module.globals.keys() {
        let mut id = start;
        while let GlobalKind::Alias { target, .. } = module.globals[id].kind {
            match reached_from[id].replace(start) {
                None => id = target,
                Some(earlier) if earlier == start => return Err(error(&module.globals[id], "is an alias of itself")),
                Some(_) => break,
            }
        }
    }
    Ok(())
}
