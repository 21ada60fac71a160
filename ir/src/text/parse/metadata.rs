//! The metadata that is kept: TBAA, ranges and the odds of branches. It only helps, so a node of another form is ignored.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Name, Token};
use super::{Parser, Scope};
use crate::limits;
use crate::{ApInt, Loc, Result, Tbaa, TbaaInterner, TbaaTag, TbaaTagNode, TbaaType, TbaaTypeNode, Type, ValueRange};

/// What follows an instruction's operands.
#[derive(Default)]
pub struct Attachments {
    pub tbaa: Option<TbaaTag>,
    pub noundef: bool,
    pub invariant: bool,
    pub unpredictable: bool,
    /// Where the nodes are written.
    pub range: Option<Loc>,
    pub weights: Option<Loc>,
}

impl<'a> Parser<'_, 'a> {
    #[inline]
    pub fn attachments(&mut self) -> Result<Attachments> {
        let mut attachments = Attachments::default();
        while self.eat(",") {
            let kind = self.expect_kind(Kind::Metadata, "a metadata attachment")?;
            let node = self.skip_node()?;
            match kind.text {
                b"!tbaa" => attachments.tbaa = self.scope.tbaa_tags.get(&node.name()).copied(),
                b"!dbg" => self.debug_node = self.scope.definition(node).ok(),
                b"!noundef" => attachments.noundef = true,
                b"!invariant.load" => attachments.invariant = true,
                b"!unpredictable" => attachments.unpredictable = true,
                b"!range" => attachments.range = Some(self.scope.definition(node)?),
                b"!prof" => attachments.weights = Some(self.scope.definition(node)?),
                _ => {}
            }
        }
        Ok(attachments)
    }

    /// Skips the `!kind !node` pairs of a function, and notes only its `!dbg`.
    pub fn skip_attachments(&mut self) -> Result<()> {
        while self.token.kind == Kind::Metadata && self.peek() == b'!' {
            let (kind, node) = (self.take(), self.skip_node()?);
            if kind.text == b"!dbg" {
                self.debug_node = self.scope.definition(node).ok();
            }
        }
        Ok(())
    }

    /// Skips a reference to a node, or a node written in place, and gives its first token.
    pub fn skip_node(&mut self) -> Result<Token<'a>> {
        let node = self.expect_kind(Kind::Metadata, "a metadata node")?;
        if !node.text.get(1).is_some_and(u8::is_ascii_digit) {
            self.skip_group()?;
        }
        Ok(node)
    }
}

pub enum Element<'a> {
    Node(Token<'a>),
    String(Box<[u8]>),
    Int(ApInt),
}

impl<'a> Scope<'a> {
    pub fn definition(&self, node: Token<'a>) -> Result<Loc> {
        match node.name() {
            name @ Name::Number(_) => {
                self.metadata.get(&name).copied().ok_or_else(|| node.error(format!("use of undefined metadata {node}")))
            }
            Name::Text(_) => Ok(node.loc),
        }
    }

    /// The elements of a `!{..}` that holds only references, strings and integers.
    pub fn tuple(&self, loc: Loc) -> Option<Vec<Element<'a>>> {
        let mut parser = self.parser_at(loc);
        (parser.eat("!") && parser.eat("{")).then_some(())?;
        let mut elements = Vec::new();
        while parser.list_continues(elements.len(), "}").ok()? {
            elements.push(match parser.token.text {
                [b'!', b'"', ..] => Element::String(parser.take().name().to_bytes()),
                [b'!', b'0'..=b'9', ..] => Element::Node(parser.take()),
                [b'i', ..] => Element::Int(parser.typed_constant().ok()?.as_int()?.clone()),
                _ => return None,
            });
        }
        Some(elements)
    }

    /// A range of one interval, for a value of type `ty`.
    pub fn range(&self, loc: Loc, ty: Type) -> Option<ValueRange> {
        let [Element::Int(start), Element::Int(end)] = <[_; 2]>::try_from(self.tuple(loc)?).ok()? else { return None };
        let fits = ty.element().is_int() && [&start, &end].iter().all(|bound| bound.width() == ty.element_bits());
        (fits && start != end).then_some(ValueRange { start, end })
    }

    pub fn branch_weights(&self, loc: Loc) -> Option<Box<[u32]>> {
        let elements = self.tuple(loc)?;
        matches!(elements.first()?, Element::String(kind) if **kind == *b"branch_weights").then_some(())?;
        let weights = elements.iter().filter_map(|element| match element {
            Element::Int(weight) => u32::try_from(weight.to_u64()?).ok(),
            _ => None,
        });
        Some(weights.collect())
    }
}

/// Reads every node that has the form of an access tag, so that bodies find their tags without adding to the module.
pub fn read_tbaa<'a>(scope: &mut Scope<'a>, tuples: &[Token<'a>]) -> Tbaa {
    let mut reader = TbaaReader { scope, interner: TbaaInterner::default(), types: FxHashMap::default() };
    let tags = tuples.iter().filter_map(|&node| Some((node.name(), reader.tag(node)?))).collect();
    let tbaa = reader.interner.finish();
    scope.tbaa_tags = tags;
    tbaa
}

struct TbaaReader<'s, 'a> {
    scope: &'s Scope<'a>,
    interner: TbaaInterner,
    /// With the length of the longest path to a root. `None` for a node that is no type, or is being read.
    types: FxHashMap<Name<'a>, Option<(TbaaType, u32)>>,
}

impl<'a> TbaaReader<'_, 'a> {
    fn tag(&mut self, node: Token<'a>) -> Option<TbaaTag> {
        let elements = self.scope.tuple(self.scope.definition(node).ok()?)?;
        let [Element::Node(base), Element::Node(access), Element::Int(offset), ..] = &elements[..] else { return None };
        let tag = TbaaTagNode { base: self.ty(*base, 0)?.0, access: self.ty(*access, 0)?.0, offset: offset.to_u64()? };
        Some(self.interner.tag(tag))
    }

    fn ty(&mut self, node: Token<'a>, depth: u32) -> Option<(TbaaType, u32)> {
        if let Some(&known) = self.types.get(&node.name()) {
            return known;
        }
        self.types.insert(node.name(), None);
        let elements = self.scope.tuple(self.scope.definition(node).ok().filter(|_| depth < limits::NESTING)?)?;
        let [Element::String(name), members @ ..] = &elements[..] else { return None };
        let (mut fields, mut height) = (Vec::new(), 0);
        for member in members.chunks(2) {
            let ((field, below), offset) = match member {
                [Element::Node(parent)] => (self.ty(*parent, depth + 1)?, 0),
                [Element::Node(field), Element::Int(offset)] => (self.ty(*field, depth + 1)?, offset.to_u64()?),
                _ => return None,
            };
            fields.push((field, offset));
            height = height.max(below + 1);
        }
        let ty =
            (height < limits::NESTING).then(|| (self.interner.ty(TbaaTypeNode { name: name.clone(), fields }), height));
        self.types.insert(node.name(), ty);
        ty
    }
}
