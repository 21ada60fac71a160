//! The JIT, as the library offers it.

#![allow(unsafe_code)]

use std::path::Path;

use crate::{Error, Options};

/// Compiles modules into this process's memory.
///
/// When a module is added, each symbol that it uses but does not define binds to the newest definition in the modules
/// then present; or else to the process's own libraries, libm and those [loaded](Self::load_library), in that order.
/// A weak definition gives way to one in an earlier module. Thread-local variables are not supported.
///
/// Dropping the JIT removes its modules, the newest first.
pub struct Jit {
    inner: targets::jit::Jit,
    options: Options,
}

/// Stands for a module in the [`Jit`] that gave it. Dropping it leaves the module there.
#[derive(Debug)]
pub struct ModuleHandle(targets::jit::ModuleId);

impl Jit {
    /// A JIT without modules. Errors in the options are reported by [`Self::add`].
    pub fn new(options: Options) -> Self {
        Self { inner: targets::jit::Jit::new([]), options }
    }

    /// Compiles a module and runs its constructors. `name` is what errors call the text. An error, such as an
    /// unresolved symbol, leaves the JIT as it was.
    ///
    /// # Safety
    ///
    /// The module's constructors run now. Its destructors and `atexit` handlers run when it is removed or the process
    /// exits. All of them must be sound to run then.
    pub unsafe fn add(&mut self, name: &str, text: impl Into<Vec<u8>>) -> Result<ModuleHandle, Error> {
        let mut driver = self.options.driver()?;
        let mut module = driver.parse(name.to_owned(), text.into())?;
        // SAFETY: The caller answers for the module's code.
        unsafe { driver.add_to(&mut self.inner, &mut module) }.map(ModuleHandle)
    }

    /// Hides a module's symbols from [`Self::lookup`] and from later modules. Once no other module uses them, its
    /// destructors run and its memory is freed, so addresses in it must not be used again.
    pub fn remove(&mut self, module: ModuleHandle) {
        self.inner.remove(module.0);
    }

    /// The address of the newest function or variable of this name that is not `internal` or `private`.
    pub fn lookup(&self, name: &str) -> Option<*const u8> {
        self.inner.lookup(name.as_bytes())
    }

    /// Lets later modules use the symbols of a shared library, found as `dlopen` finds it. It is never unloaded.
    ///
    /// # Safety
    ///
    /// The library's constructors run now, and must be sound to run.
    pub unsafe fn load_library(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        // SAFETY: The caller answers for the library.
        unsafe { self.inner.load_library(path.as_ref()) }.map_err(|error| Error::new(error.message))
    }
}
