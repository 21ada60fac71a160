//! The JIT, as the library offers it.

#![allow(unsafe_code)]

use std::env::consts::ARCH;
use std::fmt;
use std::path::Path;

use ir::{Diagnostic, GlobalKind};

use crate::driver::Driver;
use crate::triple::Arch;
use crate::typed::spelling;
use crate::{Error, Function, FunctionType, Module, Options};

/// Compiles modules into this process's memory.
///
/// When a module is added, each symbol that it uses but does not define binds to the newest definition in the modules
/// then present; or else to what the host has [defined](Self::define_function); or else to the process's own libraries,
/// libm and those [loaded](Self::load_library), in that order. A weak definition gives way to one in an earlier module
/// or of the host.
///
/// Each thread gets its copy of a module's thread-local variables when it first uses one. The copies are freed with
/// their thread or with the module; then C++ destructors that are still to run on them are dropped.
///
/// Dropping the JIT removes its modules, the newest first.
pub struct Jit {
    inner: targets::jit::Jit,
    driver: Driver,
}

/// Stands for a module in the [`Jit`] that gave it. Dropping it leaves the module there.
#[derive(Debug)]
pub struct ModuleHandle(targets::jit::ModuleId);

impl Jit {
    /// A JIT without modules. The options' target and CPU, if they name any, must be of the host's family.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let arch = options.driver()?.arch();
        if Arch::host() != Some(arch) {
            return Err(Error::new(format!("code for {arch} cannot run on this {ARCH} host")));
        }
        Ok(Self { inner: targets::jit::Jit::new([]), driver: options.driver_for(Some(arch.to_string()))? })
    }

    /// Lets later modules call a function of the host. To declare it with another signature is then an error.
    ///
    /// ```
    /// extern "C" fn square(x: f64) -> f64 {
    ///     x * x
    /// }
    /// let mut jit = minicc::Jit::new(&Default::default())?;
    /// jit.define_function("square", square as extern "C" fn(f64) -> f64);
    /// let module = minicc::Module::parse("nine.ll", "
    ///     declare double @square(double)
    ///     define double @nine() {
    ///       %nine = call double @square(double 3.0)
    ///       ret double %nine
    ///     }")?;
    /// // SAFETY: The module only does arithmetic.
    /// unsafe {
    ///     jit.add(module)?;
    ///     assert_eq!(jit.function::<extern "C" fn() -> f64>("nine")?.call(), 9.0);
    /// }
    /// # Ok::<(), minicc::Error>(())
    /// ```
    pub fn define_function<F: FunctionType>(&mut self, name: &str, function: F) {
        self.inner.define(name.as_bytes(), function.address(), Some(F::signature().lower().into()));
    }

    /// Gives later modules a name for any address: of the host's data, or of a function with no [`FunctionType`].
    pub fn define_address(&mut self, name: &str, address: *const u8) {
        self.inner.define(name.as_bytes(), address, None);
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

    /// Shows gdb the modules that are added from now on, until they are freed: their names and frames, and their lines
    /// if they have debug metadata. Each then keeps an object file in memory.
    pub fn register_with_gdb(&mut self) {
        self.inner.registers_with_gdb = true;
    }

    /// Appends the functions of the modules that are added from now on to `/tmp/perf-PID.map`, where `perf` looks for
    /// their names.
    pub fn write_perf_map(&mut self) {
        self.inner.writes_perf_map = true;
    }

    /// Compiles a module and runs its constructors. An error leaves the JIT as it was. An unresolved symbol is one, and
    /// so is a declaration without `...` whose signature is not that of the host's or the earlier module's function.
    ///
    /// # Safety
    ///
    /// The module's constructors run now. Its destructors and `atexit` handlers run when it is freed or the process
    /// exits. All of them must be sound to run then. A module from the builder has no constructors or destructors.
    pub unsafe fn add(&mut self, module: Module) -> Result<ModuleHandle, Error> {
        let mut module = self.driver.adopt(module)?;
        let mut imports = module.globals.values().filter(|global| !global.is_defined());
        imports.try_for_each(|global| self.check_import(global)).map_err(|error| self.driver.report(error))?;
        // SAFETY: The caller answers for the module's code.
        unsafe { self.driver.add_to(&mut self.inner, &mut module) }.map(ModuleHandle)
    }

    /// Hides a module's symbols from this JIT and from later modules. Once no other module and no [`Function`] uses
    /// them, its destructors run and its memory is freed.
    pub fn remove(&mut self, module: ModuleHandle) {
        self.inner.remove(module.0);
    }

    /// The function that a new module would get by this name from a module or from the host. It is an error if there is
    /// none, or if `F` is not its signature.
    ///
    /// ```
    /// let mut jit = minicc::Jit::new(&Default::default())?;
    /// // SAFETY: The module has no constructors or destructors.
    /// unsafe { jit.add(minicc::Module::parse("one.ll", "define i64 @one() { ret i64 1 }")?) }?;
    /// let error = jit.function::<extern "C" fn(f32) -> i64>("one").unwrap_err();
    /// assert_eq!(error.to_string(), "error: 'one' is defined as `i64 ()`, not as `i64 (float)`");
    /// # Ok::<(), minicc::Error>(())
    /// ```
    pub fn function<F: FunctionType>(&self, name: &str) -> Result<Function<F>, Error> {
        let missing = || Error::new(format!("the JIT has no function '{name}'"));
        let definition = self.inner.definition(name.as_bytes()).ok_or_else(missing)?;
        let defined = definition.signature.as_ref().ok_or_else(missing)?;
        check_signature(name.as_bytes(), defined, &F::signature().lower()).map_err(Error::new)?;
        Ok(Function::new(definition))
    }

    /// The address of such a function or of a variable. It is good until the module that defines it is freed. For a
    /// thread-local variable, it is that of the calling thread's copy.
    pub fn lookup(&self, name: &str) -> Option<*const u8> {
        self.inner.lookup(name.as_bytes())
    }

    /// C declares a function without a prototype as variadic, so such a declaration says nothing.
    fn check_import(&self, global: &ir::Global) -> ir::Result<()> {
        if let GlobalKind::Function(declaration) = &global.kind
            && declaration.signature.fixed_params.is_none()
            && let Some(defined) = self.inner.definition(&global.name).and_then(|definition| definition.signature)
        {
            return check_signature(&global.name, &defined, &declaration.signature)
                .map_err(|message| Diagnostic::new(global.loc, message));
        }
        Ok(())
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Jit").finish_non_exhaustive()
    }
}

fn check_signature(name: &[u8], defined: &ir::Signature, wanted: &ir::Signature) -> Result<(), String> {
    let (defined, wanted) = (spelling(defined), spelling(wanted));
    if defined != wanted {
        return Err(format!("'{}' is defined as `{defined}`, not as `{wanted}`", name.escape_ascii()));
    }
    Ok(())
}
