//! Reads LLVM IR text, in three steps.
//!
//! 1. `outline` finds where each top-level item starts, and jumps over all that is in brackets.
//! 2. The items that others refer to fill the [`Scope`]; then `globals` reads symbols and their initializers.
//! 3. `body` reads the functions, in parallel.
//!
//! The parser checks syntax, names, and that each operand has the type written before it. Whether an operation takes
//! such operands is the [verifier](crate::verify)'s question.

mod address;
mod annotations;
mod attributes;
mod body;
mod constants;
mod data_layout;
mod debug;
mod globals;
mod initializer;
mod lexer;
mod metadata;
mod outline;
mod symbols;
mod types;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::FnAttributes;
pub use self::body::intrinsic_names;
use self::lexer::{Lexer, Name, Token};
use self::outline::{Item, Outline};
use self::symbols::Symbols;
use self::types::NamedType;
use crate::{
    Activity, AddrSpace, DataLayout, Diagnostic, FileId, Loc, Module, Result, Signature, Sources, TbaaTag, limits,
};

/// Reads a module. The result is not [verified](crate::verify::module) yet.
pub fn parse(sources: &Sources, file: FileId) -> Result<Module> {
    let mut scope = Scope::new(Lexer::new(sources.text(file), sources.start(file)));
    let mut module = Module::default();
    let outline = Outline::read(&mut scope, &mut module)?;
    module.data_layout = scope.data_layout.clone();
    types::define_named(&mut scope, &outline.types)?;
    module.tbaa = metadata::read_tbaa(&mut scope, &outline.tuples);
    scope.symbols = Symbols::collect(&scope, &outline.globals)?;

    annotations::read_flags(&scope, &mut module)?;
    scope.protection = module.protection;
    let bodies = globals::read(&scope, &outline.globals, &mut module)?;
    annotations::read(&scope, &mut module)?;
    let bodies = map_in_parallel(&bodies, |header| {
        Activity::Reading.on(&module.globals[header.id], || body::read(&scope, &module.globals, header))
    })?;
    module.debug = debug::read(&scope, bodies.iter().flat_map(|(_, marks)| marks).copied());
    module.functions = bodies.into_iter().map(|(func, _)| func).collect();
    Ok(module)
}

/// Of several errors, gives that of the first item.
fn map_in_parallel<'a, T: Sync, U: Send>(
    items: &'a [T],
    read: impl Fn(&'a T) -> Result<U> + Sync + Send,
) -> Result<Vec<U>> {
    items.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// What the names of a module stand for.
struct Scope<'a> {
    file: Lexer<'a>,
    data_layout: DataLayout,
    protection: crate::Protection,
    /// The address spaces whose pointers do not have 64 bits.
    odd_spaces: Vec<AddrSpace>,
    types: FxHashMap<Name<'a>, NamedType>,
    attribute_groups: FxHashMap<Name<'a>, FnAttributes<'a>>,
    /// Whether the linker keeps only one group of each name.
    comdats: FxHashMap<Box<[u8]>, bool>,
    /// Where each node is written. Few are ever read.
    metadata: FxHashMap<Name<'a>, Loc>,
    tbaa_tags: FxHashMap<Name<'a>, TbaaTag>,
    symbols: Symbols<'a>,
    /// Those of the calls so far. A large module has far fewer than it has calls.
    signatures: Mutex<FxHashSet<Arc<Signature>>>,
}

impl<'a> Scope<'a> {
    fn new(file: Lexer<'a>) -> Self {
        Self {
            file,
            data_layout: DataLayout::default(),
            protection: Default::default(),
            odd_spaces: Vec::new(),
            types: FxHashMap::default(),
            attribute_groups: FxHashMap::default(),
            comdats: FxHashMap::default(),
            metadata: FxHashMap::default(),
            tbaa_tags: FxHashMap::default(),
            symbols: Symbols::default(),
            signatures: Mutex::default(),
        }
    }

    fn share(&self, signature: Signature) -> Arc<Signature> {
        let mut known = self.signatures.lock().expect("no thread panics with the lock");
        known.get(&signature).cloned().unwrap_or_else(|| {
            let shared = Arc::new(signature);
            known.insert(shared.clone());
            shared
        })
    }

    fn parser_at(&self, loc: Loc) -> Parser<'_, 'a> {
        Parser {
            lexer: self.file.at(loc),
            scope: self,
            depth: 0,
            deepest: 0,
            unsized_names: Vec::new(),
            debug_node: None,
        }
    }
}

/// Reads what means the same inside and outside of functions: types, constants, attributes and metadata.
struct Parser<'s, 'a> {
    lexer: Lexer<'a>,
    scope: &'s Scope<'a>,
    depth: u32,
    /// The greatest depth so far, that of named types included.
    deepest: u32,
    /// The named types without a size that were met, other than behind a pointer.
    unsized_names: Vec<Token<'a>>,
    /// Where the node of the last `!dbg` is written.
    debug_node: Option<Loc>,
}

impl<'a> Deref for Parser<'_, 'a> {
    type Target = Lexer<'a>;

    fn deref(&self) -> &Lexer<'a> {
        &self.lexer
    }
}

impl DerefMut for Parser<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.lexer
    }
}

impl Parser<'_, '_> {
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach_depth(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Notes that what is being read goes `levels` deeper.
    fn reach_depth(&mut self, levels: u32) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.deepest > limits::NESTING {
            return Err(Diagnostic::unsupported(
                self.token.loc,
                format_args!("nesting deeper than {} levels", limits::NESTING),
            ));
        }
        Ok(())
    }

    fn expect_end_of(&self, item: &Item) -> Result<()> {
        if self.token.loc == item.end { Ok(()) } else { Err(self.expected(outline::AN_ITEM)) }
    }
}
