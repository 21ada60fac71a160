//! Control-flow graphs in Graphviz's language: a box for each block with its IR, and a frame around each function.

use std::mem::take;

use cranelift_entity::EntityRef;
use indexmap::IndexMap;

use super::body::BodyPrinter;
use super::names::identifier;
use super::{Printer, list, put, when};
use crate::analysis::Cfg;
use crate::{BlockId, Function, Module, Op};

/// A longer line of a label is cut.
const MAX_COLUMNS: usize = 100;
/// Likewise a longer block, which dot could not lay out.
const MAX_LINES: usize = 500;

const PREAMBLE: &str = r##"digraph {
  graph [fontname="monospace", labeljust=l, color="#a0a0a0"]
  node [shape=box, fontname="monospace", fontsize=10]
  edge [fontname="monospace", fontsize=10]
"##;

pub fn print_graph(module: &Module) -> String {
    let mut printer = Printer::new(module, &module.functions);
    let clusters: String = module.functions.iter().map(|func| cluster(&mut printer, func)).collect();
    format!("{PREAMBLE}{clusters}}}\n")
}

/// An edge that closes a cycle is dashed.
fn cluster(printer: &mut Printer, func: &Function) -> String {
    let (number, name) = (func.id.index(), identifier(&printer.module.globals[func.id].name));
    let mut text = format!("  subgraph cluster{number} {{\n    label=\"@{}\"\n", escape(&name));
    let (cfg, mut body) = (Cfg::new(func), BodyPrinter::new(printer, func));
    let param_names = body.param_names();
    for block in func.blocks() {
        body.block(block, &param_names);
        put!(text, "    f{number}_{block} [label={}]\n", box_label(&take(&mut body.printer.out)));
        for (target, reasons) in edges(&mut body, block) {
            let style = when(cfg.is_reachable(block) && cfg.is_search_ancestor(target, block), " style=dashed");
            let label =
                if reasons.is_empty() { String::new() } else { format!("label=\" {}\"", escape(&list(reasons))) };
            put!(text, "    f{number}_{block} -> f{number}_{target} [{label}{style}]\n");
        }
    }
    text + "  }\n"
}

/// Each successor once, with the outcomes that lead to it.
fn edges(body: &mut BodyPrinter, block: BlockId) -> IndexMap<BlockId, Vec<String>> {
    let (func, last) = (body.func, body.func.terminator(block));
    let mut edges = IndexMap::<_, Vec<_>>::new();
    for (index, &target) in func.targets(last).iter().enumerate() {
        let reason = match (func.op(last), index) {
            (Op::Branch, _) => Some((index == 0).to_string()),
            (Op::Switch, 0) => Some("default".into()),
            (Op::Switch, _) => Some(body.value(func.args(last)[index])),
            (Op::Invoke(_), 1) => Some("unwind".into()),
            _ => None,
        };
        edges.entry(target).or_default().extend(reason);
    }
    edges
}

/// Each line is set to the left, and is a string of its own, since dot limits a string's length.
fn box_label(text: &str) -> String {
    let lines = text.lines().take(MAX_LINES).chain(text.lines().nth(MAX_LINES).map(|_| "  ..."));
    lines.map(|line| format!("\"{}\\l\"", escape(line))).collect::<Vec<_>>().join("\n      + ")
}

/// In a label, dot reads backslashes and HTML's entities.
fn escape(line: &str) -> String {
    let shown: String = line.chars().take(MAX_COLUMNS).collect();
    let ellipsis = when(shown.len() < line.len(), "...");
    shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;") + ellipsis
}
