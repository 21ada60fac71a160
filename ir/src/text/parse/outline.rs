//! The first pass over a file. It reads the short items, and only finds the extent of types, globals and metadata.

use super::attributes::FnAttributes;
use super::lexer::{Kind, Lexer, Token};
use super::{Scope, data_layout};
use crate::{Loc, Module, Result};

pub const AN_ITEM: &str = "a definition or declaration";

/// A named type, a global or a function.
pub struct Item<'a> {
    pub kind: ItemKind,
    pub name: Token<'a>,
    /// After the `=`, `define` or `declare`.
    pub start: Loc,
    pub end: Loc,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    Assignment,
    Declaration,
    Definition,
}

#[derive(Default)]
pub struct Outline<'a> {
    pub types: Vec<Item<'a>>,
    pub globals: Vec<Item<'a>>,
    /// The names of the metadata nodes of the form `!{..}`.
    pub tuples: Vec<Token<'a>>,
}

impl<'a> Outline<'a> {
    pub fn read(scope: &mut Scope<'a>, module: &mut Module) -> Result<Self> {
        let mut outline = Self::default();
        let lexer = &mut scope.file.clone();
        while lexer.token.kind != Kind::End {
            if !starts_item(lexer) {
                return Err(lexer.expected(AN_ITEM));
            }
            let first = lexer.take();
            if first.kind != Kind::Word {
                lexer.expect("=")?;
            }
            match (first.kind, first.text) {
                (Kind::Local, _) => outline.types.push(assignment(lexer, first)?),
                (Kind::Global, _) => outline.globals.push(assignment(lexer, first)?),
                (Kind::Metadata, _) => outline.index_metadata(lexer, scope, first)?,
                (Kind::Comdat, _) => comdat(lexer, scope, first)?,
                (_, b"define") => outline.globals.push(function(lexer, ItemKind::Definition)?),
                (_, b"declare") => outline.globals.push(function(lexer, ItemKind::Declaration)?),
                (_, b"attributes") => attribute_group(lexer, scope)?,
                (_, b"target") => target(lexer, scope, module)?,
                (_, b"module") => {
                    lexer.expect("asm")?;
                    module.add_assembly(&lexer.utf8_string()?, first.loc);
                }
                (_, b"source_filename") => {
                    lexer.expect("=")?;
                    module.source_filename = Some(lexer.utf8_string()?);
                }
                _ => skip_until(lexer, |_| false)?,
            }
        }
        Ok(outline)
    }

    fn index_metadata(&mut self, lexer: &mut Lexer<'a>, scope: &mut Scope<'a>, name: Token<'a>) -> Result<()> {
        lexer.eat("distinct");
        if lexer.is("!") {
            self.tuples.push(name);
        }
        let node = lexer.expect_kind(Kind::Metadata, "a metadata node")?;
        scope.metadata.insert(name.name(), node.loc);
        lexer.skip_group()
    }
}

fn starts_item(lexer: &Lexer) -> bool {
    match lexer.token.kind {
        Kind::Local | Kind::Global | Kind::Comdat | Kind::Metadata | Kind::Summary => lexer.peek() == b'=',
        _ => match lexer.word() {
            b"define" | b"declare" | b"attributes" | b"module" | b"source_filename" => true,
            b"uselistorder" | b"uselistorder_bb" => true,
            b"target" => lexer.peek() != b'(',
            _ => false,
        },
    }
}

/// Stops at the next item at the latest.
fn skip_until(lexer: &mut Lexer, stop: impl Fn(Token) -> bool) -> Result<()> {
    while lexer.token.kind != Kind::End && !starts_item(lexer) && !stop(lexer.token) {
        match lexer.token.text {
            b"(" | b"[" | b"{" => lexer.skip_group()?,
            _ if lexer.token.kind == Kind::Unclosed => return Err(lexer.expected(AN_ITEM)),
            _ => lexer.advance(),
        }
    }
    Ok(())
}

fn assignment<'a>(lexer: &mut Lexer<'a>, name: Token<'a>) -> Result<Item<'a>> {
    let start = lexer.token.loc;
    skip_until(lexer, |_| false)?;
    Ok(Item { kind: ItemKind::Assignment, name, start, end: lexer.token.loc })
}

fn function<'a>(lexer: &mut Lexer<'a>, kind: ItemKind) -> Result<Item<'a>> {
    let first = lexer.token;
    skip_until(lexer, |token| token.kind == Kind::Global)?;
    if lexer.token.kind != Kind::Global || starts_item(lexer) {
        return Err(first.error("this function has no name of the form '@name'"));
    }
    let name = lexer.take();
    Ok(Item { kind, start: first.loc, ..assignment(lexer, name)? })
}

fn comdat<'a>(lexer: &mut Lexer<'a>, scope: &mut Scope<'a>, name: Token<'a>) -> Result<()> {
    lexer.expect("comdat")?;
    let selection = lexer.expect_kind(Kind::Word, "'any'")?;
    let deduplicates = match selection.text {
        b"any" => true,
        b"nodeduplicate" => false,
        _ => return Err(selection.unsupported("the comdat selection")),
    };
    scope.comdats.insert(name.name().to_bytes(), deduplicates);
    Ok(())
}

fn attribute_group<'a>(lexer: &mut Lexer<'a>, scope: &mut Scope<'a>) -> Result<()> {
    let name = lexer.expect_kind(Kind::Hash, "'#' and a number")?;
    lexer.expect("=")?;
    scope.attribute_groups.insert(name.name(), FnAttributes::read_group(lexer)?);
    Ok(())
}

fn target(lexer: &mut Lexer, scope: &mut Scope, module: &mut Module) -> Result<()> {
    let is_triple = lexer.eat("triple");
    if !is_triple && !lexer.eat("datalayout") {
        return Err(lexer.expected("'triple' or 'datalayout'"));
    }
    lexer.expect("=")?;
    let (loc, text) = (lexer.token.loc, lexer.utf8_string()?);
    match is_triple {
        _ if text.is_empty() => {}
        true => module.triple = Some((text, loc)),
        false => (scope.data_layout, scope.odd_spaces) = data_layout::parse(text, loc)?,
    }
    Ok(())
}
