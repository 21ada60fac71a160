//! The texts that mutation starts from: small modules, each cut out of a file around one of its definitions.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::text::{Line, Text, Token};
use crate::generate::{Dialect, generate};
use crate::gpu::{Architecture, Kernel};
use crate::{Cpu, cached, matching, output_for, workspace_root};

/// Small cases run fast, and a mutation in one is likely to matter.
pub const MAX_TOKENS: usize = 5000;
/// Beyond this many tokens, a slice only declares the functions that it calls.
const MAX_TOKENS_WITH_CALLEES: usize = 1200;
const GENERATED_PROGRAMS: u64 = 12;

const C_FLAGS: [(Cpu, &[&str]); 4] = [
    (Cpu::X86_64, &["-O2"]),
    (Cpu::X86_64, &["-O2", "-g", "-Xclang", "-disable-llvm-passes"]),
    (Cpu::AArch64, &["-O1", "-g"]),
    (Cpu::AArch64, &["-O2", "-Xclang", "-disable-llvm-passes"]),
];

#[derive(Default)]
pub struct Corpus {
    /// The slices of each origin. Origins are drawn alike, however large they are.
    pub(super) modules: Vec<Vec<Text>>,
    pub(super) cost_tables: Vec<Text>,
    /// For each token, those that some text has after it.
    pub(super) followers: FxHashMap<Token, Vec<Token>>,
}

impl Corpus {
    /// The project's IR files and cost tables, and generated programs.
    pub fn own() -> Result<Self> {
        let mut corpus = Self::default();
        let folders = ["examples/**/*.ll", "ir/tests/**/*.ll", "runtime-tests/filetests/**/*.ll"];
        corpus.add_files(&in_workspace(&folders)?)?;
        let generated = (0..GENERATED_PROGRAMS).map(|seed| {
            let dialect = if seed % 2 == 0 { Dialect::Gpu } else { Dialect::Minicc(Cpu::AArch64) };
            Ok(ir::text::print(&generate([seed], dialect)?))
        });
        corpus.add_origin(generated.collect::<Result<_>>()?);
        for path in in_workspace(&["targets/src/**/*.toml", "isel/tests/**/*.toml"])? {
            let table = Text::new(&fs::read_to_string(path)?);
            corpus.learn(&table);
            corpus.cost_tables.push(table);
        }
        Ok(corpus)
    }

    /// Adds what clang makes of one in `stride` of the project's C, C++ and CUDA files, each with flags of its own.
    pub fn add_from_clang(&mut self, stride: usize) -> Result<()> {
        let sources = in_workspace(&["benches/**/*.c", "tests/**/*.c*", "runtime-tests/tests/**/*.c*"])?;
        let mut modules = Vec::new();
        for (source, (cpu, flags)) in sources.iter().step_by(stride).zip(C_FLAGS.into_iter().cycle()) {
            // Some files are for one CPU only, or need flags from their own tests.
            let fill = |folder: &_| Ok(_ = cpu.emit_ir(source, flags, folder));
            let folder = cached("fuzz/corpus", (source, fs::read(source)?, cpu, flags), fill)?;
            modules.extend(Some(output_for(source, "ll", &folder)).filter(|module| module.exists()));
        }
        for kernel in Kernel::matching("**/*")?.iter().step_by(stride) {
            modules.push(kernel.module("-O2", Architecture::HOPPER)?);
        }
        self.add_files(&modules)
    }

    /// Adds IR files as one origin.
    pub fn add_files(&mut self, paths: &[PathBuf]) -> Result<()> {
        let read = |path| Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned());
        self.add_origin(paths.iter().map(read).collect::<Result<_>>()?);
        Ok(())
    }

    fn add_origin(&mut self, texts: Vec<String>) {
        let texts: Vec<_> = texts.iter().map(|text| Text::new(text)).collect();
        texts.iter().for_each(|text| self.learn(text));
        self.modules.extend(Some(texts.iter().flat_map(slices).collect::<Vec<_>>()).filter(|all| !all.is_empty()));
    }

    /// Names are left out, as they mean nothing in another module.
    fn learn(&mut self, text: &Text) {
        const MAX_FOLLOWERS: usize = 200;
        let is_general = |token: &Token| !token.starts_with(['%', '@', '!', '#']) || token.starts_with("@llvm.");
        for pair in text.0.iter().flat_map(|line| line.windows(2)).filter(|pair| pair.iter().all(is_general)) {
            let followers = self.followers.entry(pair[0].clone()).or_default();
            if followers.len() < MAX_FOLLOWERS && !followers.contains(&pair[1]) {
                followers.push(pair[1].clone());
            }
        }
    }
}

fn in_workspace(patterns: &[&str]) -> Result<Vec<PathBuf>> {
    Ok(patterns.iter().map(|pattern| matching(workspace_root(), pattern)).collect::<Result<Vec<_>>>()?.concat())
}

/// A definition with its body, or any other line.
type Item<'t> = &'t [Line];

/// A small module as it is; of any other, each function with all that it names.
fn slices(text: &Text) -> Vec<Text> {
    if text.token_count() <= MAX_TOKENS_WITH_CALLEES / 2 {
        return vec![text.clone()];
    }
    let mut is_in_body = false;
    let ends_item = |line: &Line| {
        is_in_body = (is_in_body || *line[0] == *"define") && *line[line.len() - 1] != *"}";
        !is_in_body
    };
    let items: Vec<Item> = text.0.split_inclusive(ends_item).collect();
    let by_name = items.iter().enumerate().filter_map(|(index, item)| Some((name_of(item)?, index))).collect();
    let roots = (0..items.len()).filter(|&index| *items[index][0][0] == *"define");
    roots.filter_map(|root| slice(&items, &by_name, root)).collect()
}

fn name_of<'t>(item: Item<'t>) -> Option<&'t Token> {
    match &*item[0][0] {
        "define" | "declare" => item[0].iter().find(|token| token.starts_with('@')),
        "attributes" => item[0].get(1),
        first => first.starts_with(['@', '%', '!', '$']).then_some(&item[0][0]),
    }
}

fn slice(items: &[Item], by_name: &FxHashMap<&Token, usize>, root: usize) -> Option<Text> {
    let is_preamble = |&index: &usize| {
        ["target", "source_filename", "!llvm.module.flags", "!llvm.dbg.cu"].contains(&&*items[index][0][0])
    };
    let mut pending: Vec<_> = (0..items.len()).filter(is_preamble).chain([root]).collect();
    let (mut seen, mut parts, mut size) = (FxHashSet::from_iter(pending.clone()), Vec::new(), 0);
    while let Some(index) = pending.pop() {
        let mut part = Text(items[index].to_vec());
        if index != root && part.0.len() > 1 && size + part.token_count() > MAX_TOKENS_WITH_CALLEES {
            part.0 = vec![declaration(&part.0[0])];
        }
        size += part.token_count();
        if size > MAX_TOKENS {
            return None;
        }
        if index == root {
            part.0[0].retain(|token| !is_linkage(token));
        }
        let named = part.0.iter().flatten().filter_map(|token| by_name.get(token).copied());
        pending.extend(named.filter(|&index| seen.insert(index)));
        parts.push((index, part));
    }
    parts.sort_by_key(|&(index, _)| index);
    Some(Text(parts.into_iter().flat_map(|(_, part)| part.0).collect()))
}

fn is_linkage(token: &str) -> bool {
    ["internal", "private", "linkonce_odr", "weak_odr", "weak", "available_externally"].contains(&token)
}

fn declaration(header: &[Token]) -> Line {
    let is_for_definitions = |token: &Token| ["{", "comdat", "personality", "!dbg"].contains(&&**token);
    let name = header.iter().position(|token| token.starts_with('@')).unwrap_or(0);
    let close = header[name..].iter().position(|token| **token == *")").map_or(name, |close| name + close);
    let end = header[close..].iter().position(is_for_definitions).map_or(header.len(), |end| close + end);
    ["declare".into()].into_iter().chain(header[1..end].iter().filter(|token| !is_linkage(token)).cloned()).collect()
}
