//! Drops the functions and variables that no root leads to.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::link::remap_global;
use crate::{AddrSpace, Declaration, Global, GlobalId, GlobalKind, Linkage, Module, Shape, Signature};

/// What the special lists name is always a root. What stays keeps its order, and gets new numbers.
pub fn prune(module: &mut Module, is_root: impl Fn(&Global) -> bool) {
    let live = reachable(module, is_root);
    let mut numbers = SecondaryMap::<GlobalId, Option<GlobalId>>::new();
    for (id, global) in std::mem::take(&mut module.globals).into_iter().filter(|&(id, _)| live.contains(id)) {
        numbers[id] = Some(module.globals.push(global));
    }
    // A constant that nothing uses may still name what has gone.
    let renumber = |id: GlobalId| numbers[id].unwrap_or(GlobalId::from_u32(0));

    module.globals.values_mut().for_each(|global| remap_global(global, renumber, renumber));
    module.functions.retain(|func| live.contains(func.id));
    module.functions.iter_mut().for_each(|func| func.remap_globals(renumber));
    module.constructors.iter_mut().chain(&mut module.destructors).for_each(|it| *it = it.remap(renumber));
    module.used.iter_mut().chain(&mut module.retained).for_each(|id| *id = renumber(*id));
}

/// Turns each definition that no other module can need, and that this one does not, into a declaration. Unlike
/// [`prune`], this keeps the globals' numbers.
pub fn drop_unused_definitions(module: &mut Module) {
    let is_needed_elsewhere = |global: &Global| {
        // The host may look up a GPU's variables and kernels by name.
        let is_on_gpu = matches!(&global.kind, GlobalKind::Variable(variable) if variable.space != AddrSpace(0));
        let is_optional = matches!(global.linkage, Linkage::Linkonce | Linkage::LinkonceOdr) && !is_on_gpu;
        global.is_defined() && !global.linkage.is_local() && !is_optional || global.kernel().is_some()
    };
    let live = reachable(module, is_needed_elsewhere);
    module.functions.retain(|func| live.contains(func.id));
    for (_, global) in module.globals.iter_mut().filter(|&(id, _)| !live.contains(id)) {
        let kind = match &global.kind {
            GlobalKind::Function(function) if !function.has_body => continue,
            GlobalKind::Function(function) => GlobalKind::Function(Declaration::new(function.signature.clone())),
            GlobalKind::Variable(variable) if variable.initializer.is_none() => continue,
            _ => GlobalKind::Function(Declaration::new(Signature::new([], Shape::Void).into())),
        };
        *global = Global::new(&global.name, kind);
    }
}

fn reachable(module: &Module, is_root: impl Fn(&Global) -> bool) -> EntitySet<GlobalId> {
    let bodies: SecondaryMap<_, _> = module.functions.iter().map(|func| (func.id, Some(func))).collect();
    let mut pending: Vec<_> = module.listed_globals().collect();
    pending.extend(module.globals.iter().filter(|(_, global)| is_root(global)).map(|(id, _)| id));

    // The linker takes all of a comdat from one object, so that must have all of it.
    let mut comdats = module.comdats();

    let mut live = EntitySet::new();
    while let Some(id) = pending.pop() {
        if !live.insert(id) {
            continue;
        }
        pending
            .extend(module.globals[id].comdat.as_deref().and_then(|name| comdats.remove(name)).into_iter().flatten());
        if let Some(func) = bodies[id] {
            pending.extend(func.referenced_globals().map(|(id, _)| id));
            pending.extend(func.labels.iter().map(|&(label, _)| label).chain(func.personality));
        }
        pending.extend(module.globals[id].references());
    }
    live
}
