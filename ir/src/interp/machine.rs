//! The interpreter's state, and a program's life from its constructors to its destructors.

use std::io::Write;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::calls::{Data, Frame, Slots};
use super::datum::Datum;
use super::globals::Callee;
use super::halt::{ExitStatus, Halt, Step, undefined};
use super::memory::{Kind, Memory};
use super::varargs::Abi;
use crate::{
    ApInt, Diagnostic, Function, GlobalId, GlobalKind, InstId, Loc, Module, Result, RuntimeFn, Shape, Signature,
    Structor, Type,
};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Running more instructions than this is an error.
    pub step_limit: Option<u64>,
    /// The byte that arbitrary values are made of. It also moves every address.
    pub junk: u8,
    /// Arithmetic gives negative NaNs with a payload, as LLVM allows, instead of the usual ones.
    pub unusual_nans: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { step_limit: None, junk: 0xA5, unusual_nans: false }
    }
}

/// Sees each instruction but phis and branches once it has run, with the latest datum of each value.
pub type Observer<'a> = &'a mut dyn FnMut(&Function, InstId, &Slots);

pub struct Interpreter<'a> {
    pub(super) module: &'a Module,
    pub(super) options: Options,
    pub(super) abi: Abi,
    pub(super) stdout: &'a mut dyn Write,
    pub(super) stderr: &'a mut dyn Write,
    pub(super) observer: Option<Observer<'a>>,
    pub(super) memory: Memory,
    pub(super) addresses: SecondaryMap<GlobalId, u64>,
    pub(super) runtime_addresses: FxHashMap<RuntimeFn, u64>,
    pub(super) callees: FxHashMap<u64, Callee>,
    /// For each function that has been called, the slots that a frame starts with.
    pub(super) initial_slots: Vec<Option<Slots>>,
    pub(super) frames: Vec<Frame<'a>>,
    /// How many slots the frames have together.
    pub(super) slot_count: usize,
    /// What the outermost frame returned.
    pub(super) returned: Data,
    /// Functions to call at exit, the last first, each with its argument if it takes one.
    pub(super) exit_handlers: Vec<(u64, Option<u64>)>,
    pub(super) errno: Option<u64>,
    pub(super) steps: u64,
    /// The place of the current instruction.
    pub(super) loc: Loc,
}

impl<'a> Interpreter<'a> {
    /// Loads a module, which must pass the verifier.
    pub fn new(module: &'a Module, stdout: &'a mut dyn Write, stderr: &'a mut dyn Write) -> Result<Self> {
        Self::with_options(module, Options::default(), stdout, stderr)
    }

    pub fn with_options(
        module: &'a Module,
        options: Options,
        stdout: &'a mut dyn Write,
        stderr: &'a mut dyn Write,
    ) -> Result<Self> {
        module.refuse_ifuncs("the interpreter")?;
        if let Some((_, loc)) = module.assembly {
            return Err(crate::Diagnostic::unsupported(loc, "in the interpreter, 'module asm'"));
        }
        let mut interpreter = Self {
            module,
            options,
            abi: Abi::of(module),
            stdout,
            stderr,
            observer: None,
            memory: Memory::new(options.junk),
            addresses: SecondaryMap::new(),
            runtime_addresses: FxHashMap::default(),
            callees: FxHashMap::default(),
            initial_slots: vec![None; module.functions.len()],
            frames: Vec::new(),
            slot_count: 0,
            returned: Data::new(),
            exit_handlers: Vec::new(),
            errno: None,
            steps: 0,
            loc: Loc::UNKNOWN,
        };
        interpreter.load_module()?;
        let destructors = interpreter.by_priority(&module.destructors);
        interpreter.exit_handlers.extend(destructors.into_iter().map(|address| (address, None)));
        Ok(interpreter)
    }

    pub fn observe(&mut self, observer: Observer<'a>) {
        self.observer = Some(observer);
    }

    /// Runs the constructors, `main`, the `atexit` handlers and the destructors. `args` starts with the program's name.
    pub fn run_main(&mut self, args: &[impl AsRef<[u8]>]) -> Result<ExitStatus> {
        let main = self.module.find(b"main").ok_or_else(|| Diagnostic::new(Loc::UNKNOWN, "there is no 'main'"))?;
        let signature = self.signature_of(main)?;
        let mut outcome = self.construct().and_then(|()| self.call_main(main, signature, args));
        loop {
            outcome = match outcome {
                Ok(code) | Err(Halt::Exit(code)) => match self.destruct() {
                    Ok(()) => return Ok(ExitStatus::Exited(code)),
                    Err(halt) => Err(halt),
                },
                Err(Halt::Terminate(status)) => return Ok(status),
                Err(halt) => return Err(self.diagnose(halt)),
            }
        }
    }

    /// For a caller that goes on with [`Self::call`] instead of `main`.
    pub fn run_constructors(&mut self) -> Result<()> {
        self.construct().map_err(|halt| self.diagnose(halt))
    }

    /// Runs the `atexit` handlers and the destructors, after the last [`Self::call`].
    pub fn run_destructors(&mut self) -> Result<()> {
        self.destruct().map_err(|halt| self.diagnose(halt))
    }

    /// Takes and gives a datum for each leaf. It is an error if a result is poison, or if the program exits.
    pub fn call(&mut self, function: GlobalId, args: &[Datum]) -> Result<Vec<Datum>> {
        let signature = self.signature_of(function)?;
        let fits = |(arg, ty): (&Datum, Type)| arg.has_type(ty);
        if args.len() != signature.param_types().count() || !args.iter().zip(signature.param_types()).all(fits) {
            return Err(Diagnostic::new(self.module.globals[function].loc, "the arguments do not fit this function"));
        }
        let results = self.run(self.addresses[function], signature, args.into());
        results.map(Data::into_vec).map_err(|halt| self.diagnose(halt))
    }

    fn signature_of(&self, function: GlobalId) -> Result<&'a Signature> {
        let global = &self.module.globals[function];
        match &global.kind {
            GlobalKind::Function(declaration) if declaration.has_body => Ok(&declaration.signature),
            _ => {
                let name = String::from_utf8_lossy(&global.name);
                Err(Diagnostic::new(global.loc, format!("'{name}' is not a function with a body")))
            }
        }
    }

    fn by_priority(&self, structors: &[Structor]) -> Vec<u64> {
        let mut structors = structors.to_vec();
        structors.sort_by_key(|structor| structor.priority);
        structors.iter().map(|structor| self.addresses[structor.function]).collect()
    }

    fn construct(&mut self) -> Step {
        let constructors = self.by_priority(&self.module.constructors);
        constructors.into_iter().try_for_each(|address| self.run_handler(address, None))
    }

    fn destruct(&mut self) -> Step {
        while let Some((address, argument)) = self.exit_handlers.pop() {
            self.run_handler(address, argument)?;
        }
        Ok(())
    }

    fn run_handler(&mut self, address: u64, argument: Option<u64>) -> Step {
        let signature = Signature::new(argument.map(|_| Type::PTR), Shape::Void);
        self.run(address, &signature, argument.map(Datum::pointer).into_iter().collect()).map(drop)
    }

    fn call_main(&mut self, main: GlobalId, declared: &Signature, args: &[impl AsRef<[u8]>]) -> Step<u8> {
        let mut pointers = Vec::new();
        for arg in args {
            pointers.extend(self.memory.allocate_with(&[arg.as_ref(), &[0]].concat(), Kind::Variable)?.to_le_bytes());
        }
        // The null pointer that ends the arguments is also an empty environment.
        let argv = self.memory.allocate_with(&[&pointers[..], &[0; 8]].concat(), Kind::Variable)?;
        let environment = argv + pointers.len() as u64;

        let signature = Signature::new([Type::I32, Type::PTR, Type::PTR], declared.result.shape.clone());
        let args = [ApInt::new(32, args.len() as u64).into(), Datum::pointer(argv), Datum::pointer(environment)];
        self.loc = self.module.globals[main].loc;
        let results = self.run(self.addresses[main], &signature, args.into_iter().collect())?;
        results.first().map_or(Ok(0), |status| Ok(status.word("the exit status")? as u8))
    }

    /// Calls a function from outside the program, and runs until it returns.
    fn run(&mut self, address: u64, signature: &Signature, args: Data) -> Step<Data> {
        // What called `exit` never goes on, though its stack slots stay valid.
        self.frames.clear();
        self.slot_count = 0;
        self.begin_call(address, signature, args)?;
        while !self.frames.is_empty() {
            self.step()?;
        }
        let results = std::mem::take(&mut self.returned);
        if results.iter().any(Datum::has_poison) { Err(undefined("the result is poison")) } else { Ok(results) }
    }

    fn diagnose(&self, halt: Halt) -> Diagnostic {
        let message = match halt {
            Halt::Error(message) => message,
            Halt::Terminate(ExitStatus::Aborted) => "the program aborts".into(),
            Halt::Exit(code) | Halt::Terminate(ExitStatus::Exited(code)) => {
                format!("the program exits with status {code} instead of returning")
            }
        };
        Diagnostic::new(self.loc, message)
    }
}
