//! Spells names, and gives each value and block of a function one of its own.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::spelling::is_name_byte;
use crate::{BlockId, Function, InstId, Op, Shape, Value};

pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => super::put!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// A name without its sigil, in quotes if it needs them.
pub fn identifier(name: &[u8]) -> String {
    let is_plain =
        name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(|&byte| is_name_byte(byte));
    if is_plain { String::from_utf8_lossy(name).into_owned() } else { quoted(name) }
}

/// Names without their `%`. What has none in the function's notes is numbered in the order of the text.
#[derive(Default)]
pub struct Names {
    pub values: SecondaryMap<Value, String>,
    pub blocks: SecondaryMap<BlockId, String>,
    taken: FxHashSet<String>,
    /// The last suffix that was tried for each name.
    suffixes: FxHashMap<String, u32>,
    next_number: u32,
}

impl Names {
    pub fn new(func: &Function) -> Self {
        let mut names = Self::default();
        let value_name = |value| func.notes.value_names.get(&value).map(|name| &**name);
        // The leaves of an aggregate parameter are defined after the entry block's label.
        let is_whole =
            func.signature.params.iter().flat_map(|param| param.types().map(|_| param.shape.as_value().is_some()));
        let (whole, leaves): (Vec<_>, Vec<_>) = func.params().zip(is_whole).partition(|&(_, is_whole)| is_whole);
        whole.into_iter().for_each(|(value, _)| names.values[value] = names.assign(value_name(value)));

        // LLVM takes no address of a numbered block in text that follows its function.
        let labelled: FxHashSet<BlockId> = func.labels.iter().map(|&(_, block)| block).collect();
        for block in func.blocks() {
            let name = func.notes.block_names.get(&block).map(|name| &**name);
            names.blocks[block] = names.assign(name.or(labelled.contains(&block).then_some("label")));
            if block == func.entry() {
                leaves.iter().for_each(|&(value, _)| names.values[value] = names.assign(value_name(value)));
            }
            for inst in func.insts(block) {
                // These leaves are defined in another block, where a number could be out of order.
                let fallback = invokes_aggregate(func, inst).then_some("leaf");
                for value in func.results(inst).filter(|&value| fallback.is_none() || func.use_count(value) > 0) {
                    names.values[value] = names.assign(value_name(value).or(fallback));
                }
            }
        }
        names
    }

    fn assign(&mut self, name: Option<&str>) -> String {
        match name.filter(|name| !name.is_empty()) {
            Some(name) => self.unique(name),
            None => {
                self.next_number += 1;
                (self.next_number - 1).to_string()
            }
        }
    }

    pub fn unique(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(stem.to_owned()).or_default();
            *suffix += 1;
            name = format!("{stem}.{suffix}");
        }
        identifier(name.as_bytes())
    }
}

pub fn invokes_aggregate(func: &Function, inst: InstId) -> bool {
    let Op::Invoke(call) = func.op(inst) else { return false };
    matches!(func.calls[call].signature.result.shape, Shape::Array(_) | Shape::Struct(_))
}
