//! Changes a module, before it is compiled, into one that can be mapped anywhere.

use std::sync::Arc;

use ir::{
    Builder, CallSite, Declaration, Function, Global, GlobalId, GlobalKind, Linkage, Module, Signature, Symbol, Type,
    Variable, Visibility,
};
use rustc_hash::FxHashSet;

/// The symbol whose address tells the C library which module a handler belongs to.
pub const HANDLE: &str = "__dso_handle";

/// A function that `libc.so` lacks, since it passes on the caller's [`HANDLE`]. The linker copies one into each library.
struct Registrar {
    name: &'static str,
    params: usize,
    /// It takes the parameters, then nulls, and the handle last.
    callee: &'static str,
    nulls: usize,
}

const REGISTRARS: &[Registrar] = &[
    Registrar { name: "atexit", params: 1, callee: "__cxa_atexit", nulls: 1 },
    Registrar { name: "at_quick_exit", params: 1, callee: "__cxa_at_quick_exit", nulls: 0 },
    Registrar { name: "pthread_atfork", params: 3, callee: "__register_atfork", nulls: 0 },
];

/// `is_exported` says whether an earlier module defines a name.
pub fn for_loading(module: &mut Module, is_exported: impl Fn(&[u8]) -> bool) {
    module.emulates_thread_locals = true;
    // With such a line, libstdc++'s headers ask the linker for a version of the library.
    module
        .assembly
        .take_if(|(text, _)| text.lines().all(|line| line.trim_start().starts_with(".globl ") && !line.contains(';')));
    yield_weak_definitions(module, &is_exported);
    for registrar in REGISTRARS.iter().filter(|registrar| !is_exported(registrar.name.as_bytes())) {
        supply(module, registrar);
    }
    // What another module defines may be out of a direct reference's reach, whatever the declaration promises.
    for global in module.globals.values_mut().filter(|global| !global.is_defined()) {
        (global.dso_local, global.visibility) = (false, Visibility::Default);
    }
}

/// A weak definition gives way to an earlier module's, unless an alias or a label lies inside it.
fn yield_weak_definitions(module: &mut Module, is_exported: impl Fn(&[u8]) -> bool) {
    let container = |global: &Global| match global.kind {
        GlobalKind::Alias { target: container, .. } | GlobalKind::Label { function: container } => Some(container),
        _ => None,
    };
    let containers: FxHashSet<_> = module.globals.values().filter_map(container).collect();
    for (id, global) in &mut module.globals {
        let may_yield = global.is_defined() && global.linkage.is_weak() && !containers.contains(&id);
        if may_yield && is_exported(&global.name) {
            global.linkage = Linkage::AvailableExternally;
        }
    }
}

/// Defines the registrar if the module only declares it.
fn supply(module: &mut Module, registrar: &Registrar) {
    let is_missing = |id: &GlobalId| !module.globals[*id].is_defined();
    let Some(id) = module.find(registrar.name.as_bytes()).filter(is_missing) else { return };
    let loc = module.globals[id].loc;
    let taking = |pointers| Signature::new(vec![Type::PTR; pointers], Type::I32);
    let (signature, callee_signature) = (taking(registrar.params), taking(registrar.params + registrar.nulls + 1));

    let mut declare = |name: &str, kind| {
        let id = module.find(name.as_bytes()).unwrap_or_else(|| module.globals.push(Global::new(name, kind)));
        Symbol::Global(id)
    };
    let callee = declare(registrar.callee, GlobalKind::Function(Declaration::new(Arc::new(callee_signature.clone()))));
    let byte = Variable {
        size: 1,
        constant: false,
        host_writes: false,
        thread_local: None,
        space: Default::default(),
        initializer: None,
    };
    let handle = declare(HANDLE, GlobalKind::Variable(byte));

    let mut func = Function::new(id, Arc::new(signature));
    let entry = func.entry();
    let mut build = Builder::at_end(&mut func, entry, loc);
    let (callee, null, handle) = (build.address_of(callee), build.zero(Type::PTR), build.address_of(handle));
    let args: Vec<_> = build.params().chain(vec![null; registrar.nulls]).chain([handle]).collect();
    let status = build.call(CallSite::new(callee_signature), callee, &args).at(0);
    build.ret(&[status]);

    let kind = GlobalKind::Function(Declaration { has_body: true, ..Declaration::new(func.signature.clone()) });
    module.globals[id] = Global { linkage: Linkage::Internal, loc, ..Global::new(registrar.name, kind) };
    module.functions.retain(|other| other.id != id);
    module.functions.push(func);
}
