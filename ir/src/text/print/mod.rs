//! Writes LLVM IR text. What the parser dissolved is rebuilt where LLVM needs it, in a way that dissolves again.

mod body;
mod calls;
mod globals;
mod graph;
mod instructions;
mod metadata;
mod names;
mod signatures;

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

pub use self::graph::print_graph;
use self::names::Names;
use super::Traced;
use crate::{Function, GlobalId, Loc, Module, RuntimeFn};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let text = format!($($format)*);
        $out.push_str(&text)
    }};
}
use put;

pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module, &module.functions);
    printer.preamble();
    let bodies: FxHashMap<_, _> = module.functions.iter().map(|func| (func.id, func)).collect();
    for id in module.globals.keys() {
        printer.global(id, bodies.get(&id).copied());
    }
    printer.postamble();
    printer.out
}

/// One definition, for people to read: what it refers to is not declared. `func` need not be among the module's
/// functions at the moment, nor pass the verifier's checks of types and dominance.
pub fn print_function(module: &Module, func: &Function) -> String {
    trace_function(module, func).text
}

/// [`print_function`], with each instruction's place.
pub fn trace_function(module: &Module, func: &Function) -> Traced {
    let mut printer = Printer { spans: Some(Vec::new()), ..Printer::new(module, std::slice::from_ref(func)) };
    printer.global(func.id, Some(func));
    Traced { text: printer.out, spans: printer.spans.unwrap_or_default() }
}

struct Printer<'m> {
    module: &'m Module,
    out: String,
    /// Where in `out` each instruction is, if that is wanted.
    spans: Option<Vec<(Range<usize>, Loc)>>,
    /// The block that each label names, as it is written.
    label_blocks: FxHashMap<GlobalId, String>,
    runtime_functions: IndexSet<RuntimeFn>,
    /// The declaration of each intrinsic that was called, by name.
    intrinsics: BTreeMap<String, String>,
    metadata: metadata::Nodes,
}

impl<'m> Printer<'m> {
    fn new(module: &'m Module, functions: &[Function]) -> Self {
        let mut label_blocks = FxHashMap::default();
        for func in functions.iter().filter(|func| !func.labels.is_empty()) {
            let names = Names::new(func);
            label_blocks.extend(func.labels.iter().map(|&(label, block)| (label, names.blocks[block].clone())));
        }
        Self {
            module,
            out: String::new(),
            spans: None,
            label_blocks,
            runtime_functions: IndexSet::new(),
            intrinsics: BTreeMap::new(),
            metadata: metadata::Nodes::default(),
        }
    }
}

/// The items with commas between them.
fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `text` if `condition` holds.
fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}
