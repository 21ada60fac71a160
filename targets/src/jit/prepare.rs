//! Changes a module, before it is compiled, into one that can be mapped anywhere.

use std::sync::Arc;

use indexmap::IndexSet;
use ir::{
    Builder, CallSite, Declaration, Diagnostic, Function, Global, GlobalId, GlobalKind, Linkage, Module, Result,
    Signature, Symbol, Type, Variable, Visibility,
};
use rustc_hash::FxHashMap;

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
pub fn for_loading(module: &mut Module, is_exported: impl Fn(&[u8]) -> bool) -> Result<()> {
    module.refuse_ifuncs("the JIT")?;
    refuse_old_structors(module)?;
    module.emulates_thread_locals = true;
    // With such a line, libstdc++'s headers ask the linker for a version of the library.
    module
        .assembly
        .take_if(|(text, _)| text.lines().all(|line| line.trim_start().starts_with(".globl ") && !line.contains(';')));
    yield_weak_definitions(module, &is_exported)?;
    // No linker will join the sections of one name, so they must not come apart.
    module.used.append(&mut module.retained);
    module.globals.values_mut().for_each(|global| global.comdat = None);
    for registrar in REGISTRARS.iter().filter(|registrar| !is_exported(registrar.name.as_bytes())) {
        supply(module, registrar);
    }
    // What another module defines may be out of a direct reference's reach, whatever the declaration promises.
    for global in module.globals.values_mut().filter(|global| !global.is_defined()) {
        (global.dso_local, global.visibility) = (false, Visibility::Default);
    }
    Ok(())
}

fn refuse_old_structors(module: &Module) -> Result<()> {
    for global in module.globals.values().filter(|global| global.is_defined()) {
        if let Some(name) = global.section.as_ref().filter(|it| it.starts_with(b".ctors") || it.starts_with(b".dtors"))
        {
            let what = format_args!("in the JIT, the section '{}'", name.escape_ascii());
            return Err(Diagnostic::unsupported(global.loc, what));
        }
    }
    Ok(())
}

/// A weak definition gives way to an earlier module's.
fn yield_weak_definitions(module: &mut Module, is_exported: impl Fn(&[u8]) -> bool) -> Result<()> {
    let loses = |global: &Global| global.is_defined() && global.linkage.is_weak() && is_exported(&global.name);
    let losers: IndexSet<_> = module.globals.iter().filter(|(_, global)| loses(global)).map(|(id, _)| id).collect();
    if losers.is_empty() {
        return Ok(());
    }
    let copied = copy_containers(module, &losers);
    for id in losers {
        let global = &mut module.globals[id];
        let means_the_same =
            matches!(global.linkage, Linkage::LinkonceOdr | Linkage::WeakOdr) && !copied.contains_key(&id);
        global.linkage = Linkage::External;
        match &mut global.kind {
            GlobalKind::Function(declaration) if !means_the_same => declaration.has_body = false,
            GlobalKind::Variable(variable) if !means_the_same => variable.initializer = None,
            _ => global.linkage = Linkage::AvailableExternally,
        }
    }
    let mut functions = std::mem::take(&mut module.functions);
    functions.iter_mut().for_each(|func| func.id = *copied.get(&func.id).unwrap_or(&func.id));
    module.functions = functions.into_iter().filter(|func| module.declaration(func.id).has_body).collect();
    module.drop_foreign_structors();
    ir::rename_clashing_locals(module)
}

/// An alias or a label stays with the definition beside it, so each of the `losers` that has one lives on in private.
/// Gives those copies.
fn copy_containers(module: &mut Module, losers: &IndexSet<GlobalId>) -> FxHashMap<GlobalId, GlobalId> {
    let mut copies = FxHashMap::default();
    let mut pending: Vec<_> = module.globals.keys().filter(|id| !losers.contains(id)).collect();
    while let Some(id) = pending.pop() {
        let mut kind = match module.globals[id].kind {
            ref kind @ (GlobalKind::Alias { .. } | GlobalKind::Label { .. }) => kind.clone(),
            _ => continue,
        };
        if let GlobalKind::Alias { target: container, .. } | GlobalKind::Label { function: container } = &mut kind
            && losers.contains(container)
        {
            *container = *copies.entry(*container).or_insert_with(|| {
                let loser = module.globals[*container].clone();
                let copy = Global { linkage: Linkage::Private, visibility: Visibility::Default, ..loser };
                *pending.push_mut(module.globals.push(copy))
            });
        }
        module.globals[id].kind = kind;
    }
    copies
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
