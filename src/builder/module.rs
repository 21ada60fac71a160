//! A module under construction: its symbols and their data.

use std::fmt;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use ir::{Chunk, Declaration, Diagnostic, Global, GlobalId, GlobalKind, Linkage, Loc};

use super::function::Body;
use super::{Callers, FunctionBuilder, Misuse, Owner, Signature, alignment, require};
use crate::{Error, Module};

/// Collects functions and data.
///
/// Each is declared first. One that is then not defined is imported from the JIT or the linker.
///
/// ```
/// use minicc::builder::{Datum, ModuleBuilder, Signature, Type};
///
/// let mut module = ModuleBuilder::new();
/// let puts = module.declare_function("puts", &Signature::new(&[Type::Ptr], Some(Type::I32)));
/// let greeting = module.declare_data("greeting");
/// module.define_constant(greeting, 1, &[Datum::Bytes(b"Hello\0")]);
/// module.make_internal(greeting);
///
/// let greet = module.declare_function("greet", &Signature::new(&[], None));
/// let mut body = module.define_function(greet);
/// let text = body.address(greeting);
/// body.call(puts, &[text]);
/// body.ret(None);
/// assert!(module.finish()?.to_string().contains("call i32 @puts(ptr @greeting)"));
/// # Ok::<(), minicc::Error>(())
/// ```
pub struct ModuleBuilder {
    pub(super) symbols: Symbols,
    pub(super) bodies: Vec<Body>,
    pub(super) callers: Callers,
    /// The first one. Nothing is built after it.
    misuse: Option<Diagnostic>,
}

/// A function or a piece of data, in the [`ModuleBuilder`] that declared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(Owner, Option<GlobalId>);

/// A part of some data. The parts follow each other without padding.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Datum<'a> {
    /// These bytes. Every target is little-endian.
    Bytes(&'a [u8]),
    /// This many bytes of zeros.
    Zeros(u32),
    /// The eight bytes of an address.
    Address(Symbol),
}

impl ModuleBuilder {
    /// An empty module, for any target.
    pub fn new() -> Self {
        let (globals, bodies, callers, misuse) = Default::default();
        Self { symbols: Symbols { owner: Owner::fresh(), globals }, bodies, callers, misuse }
    }

    /// Adds a function's name. No two symbols have the same, and none starts with `llvm.` or `minicc.`.
    ///
    /// Some operations become calls of the C library, such as `floor`, `fmod` and `memmove`. As in C, a definition with
    /// such a name gets those calls, unless it is [internal](Self::make_internal).
    #[track_caller]
    pub fn declare_function(&mut self, name: &str, signature: &Signature) -> Symbol {
        let kind = signature.checked().map(|signature| GlobalKind::Function(Declaration::new(signature.into())));
        self.declare(name, kind)
    }

    /// Adds the name of a constant or of a global variable.
    #[track_caller]
    pub fn declare_data(&mut self, name: &str) -> Symbol {
        self.declare(name, Ok(data(false, None)))
    }

    /// Starts a function's body, in its first block.
    #[track_caller]
    pub fn define_function(&mut self, function: Symbol) -> FunctionBuilder<'_> {
        let loc = self.callers.note(None);
        let body = self.attempt(loc, |module| {
            let (id, signature) = (module.symbols.undefined(function)?, module.symbols.signature(function)?.clone());
            let global = &mut module.symbols.globals[id];
            global.kind = GlobalKind::Function(Declaration { has_body: true, ..Declaration::new(signature.clone()) });
            module.bodies.push(Body::new(id, &global.name, signature, loc));
            Ok(module.bodies.len() - 1)
        });
        FunctionBuilder::new(self, body)
    }

    /// Gives data that the program must not change. Its address is a multiple of `align`, a power of two.
    #[track_caller]
    pub fn define_constant(&mut self, data: Symbol, align: u32, contents: &[Datum]) {
        self.define_data(data, align, contents, true);
    }

    /// Likewise gives the first contents of data that may change.
    #[track_caller]
    pub fn define_global_variable(&mut self, data: Symbol, align: u32, contents: &[Datum]) {
        self.define_data(data, align, contents, false);
    }

    /// Hides a symbol, which this module must define, from other modules. It is dropped if nothing needs it.
    #[track_caller]
    pub fn make_internal(&mut self, symbol: Symbol) {
        let loc = self.callers.note(None);
        self.attempt(loc, |module| {
            module.symbols.resolve(symbol).map(|id| module.symbols.globals[id].linkage = Linkage::Internal)
        });
    }

    /// Checks all that was built, and gives the module or the first error.
    ///
    /// ```
    /// use minicc::builder::{ModuleBuilder, Signature, Type};
    ///
    /// let mut module = ModuleBuilder::new();
    /// let answer = module.declare_function("answer", &Signature::new(&[], Some(Type::I64)));
    /// let mut body = module.define_function(answer);
    /// let float = body.f64(42.0);
    /// body.ret(Some(float));
    /// let error = module.finish().unwrap_err().to_string();
    /// assert!(error.ends_with("error: in function 'answer': wrong types for 'ret': (double) -> ()"));
    /// ```
    pub fn finish(self) -> Result<Module, Error> {
        let Self { symbols, bodies, callers, misuse } = self;
        let functions = misuse.map_or_else(|| bodies.into_iter().map(Body::finish).collect(), Err);
        let functions = functions.map_err(|error| callers.report(&error))?;
        let ir = ir::Module { globals: symbols.globals, functions, ..Default::default() };
        ir::catch_bug(|| ir::verify::module(&ir)).flatten().map_err(|error| callers.report(&error))?;
        Ok(Module { ir, sources: ir::Sources::default(), callers: Some(callers) })
    }

    /// `None` if this step or an earlier one was a misuse.
    pub(super) fn attempt<T>(&mut self, loc: Loc, step: impl FnOnce(&mut Self) -> Result<T, Misuse>) -> Option<T> {
        if self.misuse.is_some() {
            return None;
        }
        step(self).map_err(|message| self.misuse = Some(Diagnostic::new(loc, message))).ok()
    }

    #[track_caller]
    fn declare(&mut self, name: &str, kind: Result<GlobalKind, Misuse>) -> Symbol {
        let loc = self.callers.note(None);
        let id = self.attempt(loc, |module| {
            let is_reserved = ["llvm.", "minicc.", "\u{1}"].iter().any(|start| name.starts_with(start));
            if name.is_empty() || name.contains('\0') || is_reserved {
                return Err(format!("'{}' cannot be a symbol's name", name.escape_debug()));
            }
            Ok(module.symbols.globals.push(Global { loc, ..Global::new(name, kind?) }))
        });
        Symbol(self.symbols.owner, id)
    }

    #[track_caller]
    fn define_data(&mut self, symbol: Symbol, align: u32, contents: &[Datum], is_constant: bool) {
        let loc = self.callers.note(None);
        self.attempt(loc, |module| {
            let chunks = contents.iter().map(|&datum| module.symbols.chunk(datum)).collect::<Result<_, _>>()?;
            let id = module.symbols.undefined(symbol)?;
            let global = &mut module.symbols.globals[id];
            require(matches!(global.kind, GlobalKind::Variable(_)), "the symbol is a function, and not data")?;
            (global.align, global.kind) = (alignment(align)?, data(is_constant, Some(chunks)));
            Ok(())
        });
    }
}

pub(super) struct Symbols {
    owner: Owner,
    globals: PrimaryMap<GlobalId, Global>,
}

impl Symbols {
    pub fn resolve(&self, Symbol(owner, id): Symbol) -> Result<GlobalId, Misuse> {
        id.filter(|_| owner == self.owner).ok_or_else(|| "a symbol belongs to another module".into())
    }

    fn undefined(&self, symbol: Symbol) -> Result<GlobalId, Misuse> {
        let id = self.resolve(symbol)?;
        let global = &self.globals[id];
        if global.is_defined() { Err(format!("'{}' is defined twice", global.name.escape_ascii())) } else { Ok(id) }
    }

    pub fn signature(&self, function: Symbol) -> Result<&Arc<ir::Signature>, Misuse> {
        match &self.globals[self.resolve(function)?].kind {
            GlobalKind::Function(declaration) => Ok(&declaration.signature),
            _ => Err("the symbol is data, and not a function".into()),
        }
    }

    fn chunk(&self, datum: Datum) -> Result<Chunk, Misuse> {
        Ok(match datum {
            Datum::Bytes(bytes) => Chunk::Bytes(bytes.to_vec()),
            Datum::Zeros(size) => Chunk::Zeros(size.into()),
            Datum::Address(symbol) => {
                Chunk::Address { target: self.resolve(symbol)?, addend: 0, space: Default::default() }
            }
        })
    }
}

fn data(constant: bool, initializer: Option<Vec<Chunk>>) -> GlobalKind {
    let size = initializer.iter().flatten().map(Chunk::size).sum();
    GlobalKind::Variable(ir::Variable {
        size,
        constant,
        host_writes: false,
        thread_local: None,
        space: Default::default(),
        initializer,
    })
}

impl Default for ModuleBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ModuleBuilder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("ModuleBuilder").field("symbols", &self.symbols.globals.len()).finish_non_exhaustive()
    }
}
