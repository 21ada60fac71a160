//! From text to a checked module and on to code. The library and the command line both go through here.

use std::env::consts::ARCH;

use ir::{Diagnostic, Loc, Module, SourcePosition, Sources};
use isel::cost::CostTable;
use targets::jit::{Jit, ModuleId};
use targets::{Compiler, Processor, RelocationModel};

use crate::builder::Callers;
use crate::triple::{self, Arch};
use crate::{Error, OptLevel, Options};

pub struct Driver {
    pub compiler: Compiler,
    /// The triple or processor that was asked for, if any.
    target: Option<String>,
    /// Their CPU and features are read anew for each processor family that a module names.
    options: Options,
    cost_file: Option<(Sources, ir::FileId)>,
    sources: Sources,
    /// In place of the sources, for a module from the builder.
    callers: Option<Callers>,
    /// The texts that clang wrote, each with the name of the file that it read.
    generated: Vec<(ir::FileId, String)>,
}

impl Driver {
    pub fn new(compiler: Compiler, target: Option<String>, options: Options) -> Result<Self, Error> {
        let (cost_file, sources, callers, generated) = Default::default();
        let mut driver = Self { compiler, target, options, cost_file, sources, callers, generated };
        driver.aim_at(driver.default_arch()).map(|()| driver)
    }

    /// For a module that names no target.
    fn default_arch(&self) -> Arch {
        let Options { cpu, features, .. } = &self.options;
        let is_for_gpu = cpu.as_deref().is_some_and(|cpu| cpu.starts_with("sm_")) || features.starts_with("+ptx");
        let host = Arch::host().unwrap_or(Arch::X86_64);
        let takes_options = |&arch: &Arch| Processor::new(arch, cpu.as_deref(), features).is_ok();
        let of_cpu = [host, Arch::X86_64, Arch::AArch64].into_iter().find(takes_options);
        let implied =
            if is_for_gpu { Arch::Nvptx64 } else { of_cpu.or(cpu.as_deref().and_then(Arch::of_cpu)).unwrap_or(host) };
        self.target.as_deref().and_then(Arch::of_triple).unwrap_or(implied)
    }

    fn aim_for(&mut self, module: &Module) -> Result<(), Error> {
        let triple = module.triple.as_ref().map(|(triple, _)| triple).filter(|triple| triple::is_supported(triple));
        let arch = triple.and_then(|triple| Arch::of_triple(triple)).unwrap_or(self.default_arch());
        if arch == self.arch() { Ok(()) } else { self.aim_at(arch) }
    }

    fn aim_at(&mut self, arch: Arch) -> Result<(), Error> {
        let Options { cpu, features, .. } = &self.options;
        self.compiler.processor = Processor::new(arch, cpu.as_deref(), features).map_err(Error::new)?;
        self.parse_costs()
    }

    /// `name` is what errors call the text.
    pub fn parse(&mut self, name: String, text: Vec<u8>) -> Result<Module, Error> {
        let file = self.sources.add(name, text).map_err(|error| self.report(error))?;
        self.parse_file(file)
    }

    /// `text` is what clang made of the file `name`.
    pub fn parse_from_front_end(&mut self, name: String, text: Vec<u8>) -> Result<Module, Error> {
        let file = self.sources.add(format!("<IR of {name}>"), text).map_err(|error| self.report(error))?;
        self.generated.push((file, name));
        let mut module = self.parse_file(file)?;
        // The output must not depend on where the source lies.
        module.source_filename = module.source_filename.and_then(|path| path.rsplit('/').next().map(str::to_owned));
        Ok(module)
    }

    fn parse_file(&mut self, file: ir::FileId) -> Result<Module, Error> {
        let timings = &self.compiler.options.timings;
        let module = self.attempt(|| {
            let module = timings.time("parse", || ir::text::parse(&self.sources, file))?;
            self.check_target(&module)?;
            timings.time("verify", || ir::verify::module(&module)).map(|()| module)
        })?;
        self.aim_for(&module)?;
        Ok(module)
    }

    /// The texts that were parsed.
    pub fn into_sources(self) -> Sources {
        self.sources
    }

    /// Takes a module that was checked elsewhere, and forgets the places of all earlier ones.
    pub fn adopt(&mut self, module: crate::Module) -> Result<Module, Error> {
        // No optimizer has seen what was built, whether or not it shows the signs.
        let is_raw = module.callers.is_some() && self.options.level != OptLevel::O0;
        self.compiler.options.level = if is_raw { OptLevel::O3 } else { self.options.level }.lower();
        (self.sources, self.callers) = (module.sources, module.callers);
        self.check_target(&module.ir).map_err(|error| self.report(error))?;
        self.aim_for(&module.ir).map(|()| module.ir)
    }

    /// Compiles with this cost table from now on.
    pub fn read_costs(&mut self, name: String, text: Vec<u8>) -> Result<(), Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text).map_err(|error| self.report(error))?;
        self.cost_file = Some((sources, file));
        self.parse_costs()
    }

    /// What the file leaves out comes from the processor's built-in table.
    fn parse_costs(&mut self) -> Result<(), Error> {
        let Some((ref sources, file)) = self.cost_file else { return Ok(()) };
        self.compiler.costs = None;
        let start = sources.start(file);
        let table = match str::from_utf8(sources.text(file)) {
            Ok(text) => CostTable::parse(text, start, self.compiler.costs()),
            Err(error) => Err(Diagnostic::new(Loc(start.0 + error.valid_up_to() as u32), "a cost table must be UTF-8")),
        };
        self.compiler.costs = Some(table.map_err(|error| Error::in_sources(&error, sources))?);
        Ok(())
    }

    /// That of the module that was last parsed or linked.
    pub fn arch(&self) -> Arch {
        self.compiler.processor.arch()
    }

    pub fn link(&mut self, mut modules: Vec<Module>) -> Result<Module, Error> {
        if modules.len() == 1 {
            return Ok(modules.remove(0));
        }
        // One module for a foreign ABI makes the whole foreign, wherever it stands among the inputs.
        let foreign = modules.iter().find_map(|module| module.triple.clone().filter(|it| !triple::is_supported(&it.0)));
        let mut module = self.attempt(|| self.compiler.options.timings.time("link", || ir::link(modules)))?;
        module.triple = foreign.or(module.triple);
        self.aim_for(&module).map(|()| module)
    }

    /// Runs one of the compiler's methods, if there is a code generator for the module's target.
    pub fn generate<R>(
        &self,
        module: &mut Module,
        method: impl FnOnce(&Compiler, &mut Module) -> ir::Result<R>,
    ) -> Result<R, Error> {
        let (name, loc) = match (&module.triple, &self.target) {
            (Some((triple, loc)), _) if !triple.is_empty() => (triple.as_str(), *loc),
            (_, target) => (target.as_deref().unwrap_or(ARCH), Loc::UNKNOWN),
        };
        if !triple::is_supported(name) {
            return Err(self.report(Diagnostic::unsupported(loc, format!("the target '{name}'"))));
        }
        module.is_for_executable |= self.compiler.relocation == RelocationModel::Static;
        self.attempt(|| method(&self.compiler, module))
    }

    /// Reports the work's error, or its panic.
    pub fn attempt<R>(&self, work: impl FnOnce() -> ir::Result<R>) -> Result<R, Error> {
        ir::catch_bug(work).map_err(|bug| self.report(bug).into_bug())?.map_err(|error| self.report(error))
    }

    /// # Safety
    ///
    /// As for [`Jit::add`].
    #[allow(unsafe_code)]
    pub unsafe fn add_to(&self, jit: &mut Jit, module: &mut Module) -> Result<ModuleId, Error> {
        self.check_host()?;
        // SAFETY: The caller answers for the module's code.
        self.generate(module, |compiler, module| unsafe { jit.add(compiler, module) })
    }

    /// Fails unless the generated code can run here. What can be done with PTX is said elsewhere.
    pub fn check_host(&self) -> Result<(), Error> {
        let arch = self.arch();
        if Arch::host() == Some(arch) || arch == Arch::Nvptx64 {
            return Ok(());
        }
        Err(Error::new(format!(
            "code for {arch} cannot run on this {ARCH} host; link it with `-o PROGRAM`, which needs {arch}-linux-gnu-gcc, \
             and run `qemu-{arch} -L /usr/{arch}-linux-gnu PROGRAM`"
        )))
    }

    pub fn position(&self, loc: Loc) -> Option<SourcePosition<'_>> {
        self.sources.position(loc)
    }

    pub fn report(&self, diagnostic: Diagnostic) -> Error {
        if let Some(callers) = &self.callers {
            return callers.report(&diagnostic);
        }
        let in_generated = self.generated.iter().find_map(|(file, name)| {
            let text = self.sources.text(*file);
            let offset = diagnostic.loc.0.checked_sub(self.sources.start(*file).0)? as usize;
            (offset <= text.len()).then(|| Error::in_generated(name, text, offset, &diagnostic.message))
        });
        in_generated.unwrap_or_else(|| Error::in_sources(&diagnostic, &self.sources))
    }

    /// A front end has built one target's sizes and ABI into the IR, so no other target can take it.
    fn check_target(&self, module: &Module) -> ir::Result<()> {
        match (&module.triple, &self.target) {
            (Some((triple, loc)), Some(target))
                if !triple.is_empty() && Arch::of_triple(triple) != Arch::of_triple(target) =>
            {
                Err(Diagnostic::new(*loc, format!("the module was made for '{triple}', but the target is '{target}'")))
            }
            _ => Ok(()),
        }
    }
}
