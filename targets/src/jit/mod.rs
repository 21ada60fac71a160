//! A long-lived JIT: modules are compiled into this process's memory, and removed from it again.
//!
//! A module's declarations bind, when it is added, to the newest definition in the modules then present, or else to the
//! host's. Each module behaves as a shared library does: it has its constructors, and its own share of exit handlers.

#![allow(unsafe_code)]

mod gdb;
mod host;
mod mapping;
mod perf;
mod prepare;
mod thread_local;

use std::ffi::{OsStr, c_int};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexMap;
use ir::{Diagnostic, GlobalId, GlobalKind, Loc, Module, Result, Signature, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::output::image::Image;
use crate::output::plan::Plan;
use crate::output::section::SectionKind;
use crate::{Compiler, RelocationModel};
use host::{Arguments, Host};
use mapping::Mapping;

/// Identifies a module. None is used twice, even by another [`Jit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u64);

impl ModuleId {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub struct Jit {
    /// Whether gdb is told of the modules that are added from now on.
    pub registers_with_gdb: bool,
    /// Whether their functions are listed for `perf`.
    pub writes_perf_map: bool,
    host: Host,
    arguments: Arguments,
    /// What the host has given names to.
    defined: Exports,
    /// The oldest first.
    modules: IndexMap<ModuleId, Arc<Loaded>, FxBuildHasher>,
}

/// Each with its address, and with its signature if it is known to be a function.
type Exports = FxHashMap<Box<[u8]>, (u64, Option<Arc<Signature>>)>;

/// A symbol of a module or of the host. It keeps the module in memory.
#[derive(Clone)]
pub struct Definition {
    pub address: u64,
    pub signature: Option<Arc<Signature>>,
    module: Option<Arc<Loaded>>,
}

struct Loaded {
    /// It is withdrawn before the code is unmapped.
    _registration: Option<gdb::Registration>,
    mapping: Mapping,
    exports: Exports,
    /// They stay in memory as long as this module does, even if they are removed. They are dropped after it.
    imports: Imports,
}

#[derive(Default)]
struct Imports {
    modules: Vec<Arc<Loaded>>,
    thread_locals: Vec<thread_local::Registration>,
}

impl Jit {
    /// `arguments` are the `argv` of constructors and of `main`.
    pub fn new<'a>(arguments: impl IntoIterator<Item = &'a OsStr>) -> Self {
        let (defined, modules) = Default::default();
        let (host, arguments) = (Host::new(), Arguments::new(arguments));
        Self { registers_with_gdb: false, writes_perf_map: false, host, arguments, defined, modules }
    }

    /// Gives later modules a symbol, which goes before those of the libraries.
    pub fn define(&mut self, name: &[u8], address: *const u8, signature: Option<Arc<Signature>>) {
        self.defined.insert(name.into(), (address as u64, signature));
    }

    /// Lets later modules use a shared library's symbols. The library stays loaded for good.
    ///
    /// # Safety
    ///
    /// Runs the library's constructors.
    pub unsafe fn load_library(&mut self, path: &Path) -> Result<()> {
        // SAFETY: The caller answers for the library.
        unsafe { self.host.load(path.as_os_str()) }
            .map_err(|reason| Diagnostic::new(Loc::UNKNOWN, format!("cannot load {reason}")))
    }

    /// Compiles a module and runs its constructors. After an error, nothing has changed.
    ///
    /// # Safety
    ///
    /// Runs the module's constructors, and later its destructors and exit handlers.
    pub unsafe fn add(&mut self, compiler: &Compiler, module: &mut Module) -> Result<ModuleId> {
        assert_eq!(compiler.relocation, RelocationModel::Pic, "a mapping may be far from all other code");
        prepare::for_loading(module, |name| self.definition(name).is_some())?;
        let code = compiler.machine_code(module)?;
        let plan = Plan::new(module, compiler.architecture())?;
        let image = Image::new(&plan, &code, compiler.architecture())?;

        let mut imports = Imports::default();
        let mapping = Mapping::new(&plan, &image, compiler.architecture(), |name| {
            let is_thread_local = plan.find(name).is_some_and(|id| module.thread_local_model(id).is_some());
            self.import(name, is_thread_local, &mut imports)
        })?;
        let register = || gdb::Registration::new(&plan, &image, &code, compiler.architecture(), &mapping);
        let _registration = self.registers_with_gdb.then(register).transpose()?;
        if self.writes_perf_map {
            perf::add_to_map(module, &image, &mapping)?;
        }
        let exports = module.globals.iter().filter(|(_, global)| !global.linkage.is_local()).filter_map(|(id, _)| {
            let address = mapping.address_of(image.places[id]?);
            Some((plan.name(Symbol::Global(id)).into(), (address, signature_of(module, id))))
        });
        let loaded = Loaded { _registration, exports: exports.collect(), mapping, imports };
        // SAFETY: The caller answers for the module's code.
        unsafe { self.initialize(&loaded.mapping, &image) };

        let id = ModuleId::fresh();
        self.modules.insert(id, Arc::new(loaded));
        Ok(id)
    }

    /// As for a linker, a definition does not count unless both it and the declaration are thread-local, or neither.
    fn import(&self, name: &[u8], is_thread_local: bool, imports: &mut Imports) -> Option<u64> {
        if let Some(definition) = self.definition(name) {
            imports.modules.extend(definition.module);
            return Some(definition.address).filter(|&address| thread_local::is_registered(address) == is_thread_local);
        }
        let address = thread_local::support(name).or_else(|| self.host.find(name))?;
        if !is_thread_local {
            return Some(address);
        }
        Some(imports.thread_locals.push_mut(thread_local::Registration::of_host(self.host.clone(), name)).start())
    }

    /// Hides a module's symbols. Once no other module uses them, its destructors run and its memory is freed.
    pub fn remove(&mut self, module: ModuleId) {
        self.modules.shift_remove(&module);
    }

    /// The address of the newest definition that is not local. Of a thread-local, that is this thread's copy.
    pub fn lookup(&self, name: &[u8]) -> Option<*const u8> {
        self.definition(name).map(|definition| thread_local::find(definition.address) as *const u8)
    }

    /// That of the newest module, or else the host's.
    pub fn definition(&self, name: &[u8]) -> Option<Definition> {
        let in_module = self.modules.values().rev().find_map(|module| Some((module.exports.get(name)?, Some(module))));
        let ((address, signature), module) = in_module.or_else(|| Some((self.defined.get(name)?, None)))?;
        Some(Definition { address: *address, signature: signature.clone(), module: module.cloned() })
    }

    /// Calls a function as the C library calls `main`.
    ///
    /// # Safety
    ///
    /// `main` must be such a function, and the caller answers for what it does.
    pub unsafe fn call_main(&self, main: *const u8) -> c_int {
        // SAFETY: As the caller promises.
        unsafe { self.arguments.pass_to(main) }
    }

    /// Destructors are the module's first exit handlers, so that they run after all that it registers itself.
    unsafe fn initialize(&self, mapping: &Mapping, image: &Image) {
        for destructor in mapping.entries(image, SectionKind::Destructors) {
            // SAFETY: The caller answers for the destructor, and `Loaded::drop` runs it while it is still mapped.
            unsafe { host::__cxa_atexit(destructor, std::ptr::null(), mapping.handle()) };
        }
        for kind in [SectionKind::Preconstructors, SectionKind::Constructors] {
            for constructor in mapping.entries(image, kind) {
                // SAFETY: The caller answers for the constructor.
                unsafe { self.arguments.pass_to(constructor) };
            }
        }
    }
}

/// Of a function, or of an alias of one.
fn signature_of(module: &Module, mut id: GlobalId) -> Option<Arc<Signature>> {
    loop {
        match &module.globals[id].kind {
            GlobalKind::Function(declaration) => return Some(declaration.signature.clone()),
            GlobalKind::Alias { target, offset: 0 } => id = *target,
            _ => return None,
        }
    }
}

impl Drop for Jit {
    /// The newest module goes first.
    fn drop(&mut self) {
        while self.modules.pop().is_some() {}
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: Whoever added the module answers for its handlers. It and its imports are still mapped.
        unsafe { host::__cxa_finalize(self.mapping.handle()) };
        // A long chain of imports is taken apart in a loop, where dropping it would recurse.
        let mut pending = std::mem::take(&mut self.imports.modules);
        while let Some(import) = pending.pop() {
            if let Some(loaded) = Arc::into_inner(import) {
                pending.extend(loaded.imports.modules.iter().cloned());
            }
        }
    }
}
