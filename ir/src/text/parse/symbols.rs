//! What each `@name` and each `blockaddress` stands for. All are known before any initializer or body is read.

use std::borrow::Cow;

use cranelift_entity::EntityRef;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::Scope;
use super::body::Builtin;
use super::lexer::{Kind, Lexer, Name, Token};
use super::outline::{Item, ItemKind};
use crate::kernel::{TARGET_INTRINSIC_PREFIX, cpu_intrinsic};
use crate::{GlobalId, Result};

#[derive(Clone, Copy)]
pub enum Meaning {
    Global(GlobalId),
    Builtin(Builtin),
    /// A name that starts with `llvm.`, and that is no function that minicc knows.
    Reserved,
}

/// A block whose address is taken.
pub struct Label<'a> {
    pub id: GlobalId,
    pub function: GlobalId,
    pub block: Token<'a>,
}

/// Globals are numbered in the order of the text, and labels after them.
#[derive(Default)]
pub struct Symbols<'a> {
    meanings: FxHashMap<Name<'a>, Meaning>,
    label_ids: FxHashMap<(GlobalId, Name<'a>), GlobalId>,
    /// Sorted by function.
    pub labels: Vec<Label<'a>>,
}

/// A leading `\01` asks that a name be left unmangled, which all names are.
pub fn symbol_name(token: Token<'_>) -> Name<'_> {
    match token.name() {
        Name::Text(text) if text.starts_with(&[1]) => Name::Text(Cow::Owned(text[1..].to_vec())),
        name => name,
    }
}

fn special_meaning(name: &Name) -> Option<Meaning> {
    let Name::Text(name) = name else { return None };
    let is_for_target = name.starts_with(TARGET_INTRINSIC_PREFIX.as_bytes()) || cpu_intrinsic(name).is_some();
    let is_reserved = name.starts_with(b"llvm.") && !is_for_target;
    Builtin::named(name).map(Meaning::Builtin).or(is_reserved.then_some(Meaning::Reserved))
}

impl<'a> Symbols<'a> {
    pub fn collect(scope: &Scope<'a>, items: &[Item<'a>]) -> Result<Self> {
        let mut symbols = Self::default();
        symbols.meanings.reserve(items.len());
        let mut kinds = Vec::new();
        for item in items {
            let name = symbol_name(item.name);
            if matches!(&name, Name::Text(text) if text.is_empty() || text.contains(&0)) {
                return Err(item.name.error("a symbol's name can be neither empty nor hold a zero byte"));
            }
            let meaning = match special_meaning(&name) {
                Some(_) if item.kind == ItemKind::Definition => {
                    return Err(item.name.error(format!("the intrinsic {} cannot be defined", item.name)));
                }
                Some(meaning) => meaning,
                None => {
                    kinds.push(item.kind);
                    Meaning::Global(GlobalId::new(kinds.len() - 1))
                }
            };
            if let Some(Meaning::Global(_)) = symbols.meanings.insert(name, meaning) {
                return Err(item.name.error(format!("redefinition of {}", item.name)));
            }
        }

        let finder = memmem::Finder::new("blockaddress");
        for item in items.iter().filter(|item| finder.find(scope.file.slice(item.start, item.end)).is_some()) {
            symbols.collect_labels(scope.file.at(item.start), item, &kinds)?;
        }
        symbols.labels.sort_by_key(|label| label.function);
        Ok(symbols)
    }

    fn collect_labels(&mut self, mut lexer: Lexer<'a>, item: &Item, kinds: &[ItemKind]) -> Result<()> {
        while lexer.token.loc < item.end {
            if !lexer.eat("blockaddress") {
                lexer.advance();
                continue;
            }
            let (name, block) = lexer.block_address()?;
            let function = self.global(name)?;
            if kinds[function.index()] != ItemKind::Definition {
                return Err(name.error(format!("{name} has no blocks")));
            }
            self.label_ids.entry((function, block.name())).or_insert_with(|| {
                let id = GlobalId::new(kinds.len() + self.labels.len());
                self.labels.push(Label { id, function, block });
                id
            });
        }
        Ok(())
    }

    /// An intrinsic needs no declaration.
    #[inline]
    pub fn meaning(&self, token: Token<'a>) -> Result<Meaning> {
        let name = symbol_name(token);
        let meaning = self.meanings.get(&name).copied().or_else(|| special_meaning(&name));
        meaning.ok_or_else(|| token.error(format!("use of undefined symbol {token}")))
    }

    pub fn global(&self, token: Token<'a>) -> Result<GlobalId> {
        match self.meaning(token)? {
            Meaning::Global(id) => Ok(id),
            _ => Err(token.error(format!("{token} has no address"))),
        }
    }

    pub fn label(&self, function: Token<'a>, block: Token<'a>) -> Result<GlobalId> {
        let id = self.label_ids.get(&(self.global(function)?, block.name()));
        id.copied().ok_or_else(|| block.error("a block's address cannot be taken here"))
    }

    pub fn labels_of(&self, function: GlobalId) -> impl Iterator<Item = &Label<'a>> {
        let first = self.labels.partition_point(|label| label.function < function);
        self.labels[first..].iter().take_while(move |label| label.function == function)
    }

    /// Lengthens a made-up name until the text has no symbol of that name.
    pub fn unused_name(&self, mut name: Vec<u8>) -> Box<[u8]> {
        while self.meanings.contains_key(&Name::Text(name.clone().into())) {
            name.push(b'_');
        }
        name.into()
    }
}

impl<'a> Lexer<'a> {
    /// The function and the block that follow `blockaddress`.
    pub fn block_address(&mut self) -> Result<(Token<'a>, Token<'a>)> {
        self.expect("(")?;
        let function = self.expect_kind(Kind::Global, "a function")?;
        self.expect(",")?;
        let block = self.expect_kind(Kind::Local, "a block")?;
        self.expect(")")?;
        Ok((function, block))
    }
}
