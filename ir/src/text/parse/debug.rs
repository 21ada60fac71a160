//! The debug metadata that `!dbg` attachments lead to: locations, scopes, files and compile units.
//!
//! Types and variables, which are most of it, are never read. A node that is broken counts as absent.

use rustc_hash::FxHashMap;

use super::Scope;
use super::lexer::{Kind, Token, decimal};
use crate::Loc;
use crate::debug::{
    DebugInfo, Location, LocationId, MAX_DEPTH, Name, Namespace, NamespaceId, PathId, Point, Subprogram, SubprogramId,
    Unit, UnitId,
};

/// A function's name or an instruction, and where the node of its `!dbg` is written.
#[derive(Clone, Copy)]
pub struct Mark {
    pub text: Loc,
    pub node: Loc,
}

/// `marks` are in the order of the text.
pub fn read(scope: &Scope, marks: impl Iterator<Item = Mark>) -> DebugInfo {
    let (info, files, units, scopes, locations) = Default::default();
    let mut reader = Reader { scope, info, files, units, scopes, locations };
    let marks = marks.filter_map(|mark| Some((mark.text, reader.location(mark.node)?))).collect();
    reader.info.marks = marks;
    reader.info
}

/// What each node has turned out to be. `None` if it is broken, or still being read.
type Known<T> = FxHashMap<Loc, Option<T>>;

struct Reader<'s, 'a> {
    scope: &'s Scope<'a>,
    info: DebugInfo,
    files: Known<PathId>,
    units: Known<UnitId>,
    scopes: Known<Context>,
    locations: Known<LocationId>,
}

/// What holds inside a scope.
#[derive(Clone, Copy, Default)]
struct Context {
    file: Option<PathId>,
    subprogram: Option<SubprogramId>,
    namespace: Option<NamespaceId>,
    namespace_depth: usize,
}

/// `!kind(key: value, ..)`, with the first token of each value.
struct Node<'s, 'a> {
    scope: &'s Scope<'a>,
    first: Token<'a>,
    fields: Vec<(&'a [u8], Token<'a>)>,
}

impl<'s, 'a> Node<'s, 'a> {
    fn read(scope: &'s Scope<'a>, loc: Loc) -> Option<Self> {
        let mut lexer = scope.file.at(loc);
        let (first, mut fields) = (lexer.take(), Vec::new());
        lexer.eat("(").then_some(())?;
        loop {
            match (lexer.token.kind, lexer.token.text) {
                (Kind::Label, _) => fields.push((lexer.take().text, lexer.token)),
                (Kind::End, _) | (_, b")") => return Some(Self { scope, first, fields }),
                (_, b"(") => lexer.skip_group().ok()?,
                _ => lexer.advance(),
            }
        }
    }

    fn field(&self, key: &str) -> Option<Token<'a>> {
        self.fields.iter().find(|field| field.0 == key.as_bytes()).map(|field| field.1)
    }

    /// LLVM writes none of the nodes that matter here inside another.
    fn link(&self, key: &str) -> Option<Loc> {
        let token = self.field(key).filter(|token| matches!(token.text, [b'!', b'0'..=b'9', ..]))?;
        self.scope.definition(token).ok()
    }

    /// Zero if it is missing, or more than assemblers take.
    fn number(&self, key: &str) -> u32 {
        self.field(key).and_then(|token| i32::try_from(decimal(token.text)?).ok()).map_or(0, i32::unsigned_abs)
    }

    fn name(&self, key: &str) -> Option<Name> {
        let text = self.scope.file.at(self.field(key)?.loc).string().ok()?;
        (!text.is_empty() && !text.contains(&0)).then(|| text.into())
    }
}

impl<'s, 'a> Reader<'s, 'a> {
    /// Gives what `read` makes of a node and of what the one at its `link` has given. No node is read twice. Chains
    /// are long, since Rust nests a scope for each `let`, and in broken input they may be cycles.
    fn follow<T: Copy>(
        &mut self,
        known: fn(&mut Self) -> &mut Known<T>,
        (start, link): (Option<Loc>, &str),
        read: fn(&mut Self, &Node<'s, 'a>, Option<T>) -> Option<T>,
    ) -> Option<T> {
        let (mut next, mut chain, mut outer) = (start, Vec::new(), None);
        while let Some(loc) = next {
            if let Some(&result) = known(self).get(&loc) {
                outer = result;
                break;
            }
            known(self).insert(loc, None);
            let Some(node) = Node::read(self.scope, loc) else { break };
            next = node.link(link);
            chain.push(node);
        }
        for node in chain.iter().rev() {
            outer = read(self, node, outer);
            known(self).insert(node.first.loc, outer);
        }
        outer
    }

    /// A subprogram stands for the line on which its body opens.
    fn location(&mut self, loc: Loc) -> Option<LocationId> {
        self.follow(|reader| &mut reader.locations, (Some(loc), "inlinedAt"), Self::new_location)
    }

    fn context(&mut self, loc: Option<Loc>) -> Option<Context> {
        self.follow(|reader| &mut reader.scopes, (loc, "scope"), Self::new_context)
    }

    fn file_of(&mut self, node: &Node) -> Option<PathId> {
        self.follow(|reader| &mut reader.files, (node.link("file"), ""), |reader, file, _| reader.new_file(file))
    }

    fn unit_of(&mut self, node: &Node) -> Option<UnitId> {
        self.follow(|reader| &mut reader.units, (node.link("unit"), ""), |reader, unit, _| reader.new_unit(unit))
    }

    fn new_location(&mut self, node: &Node, inlined_at: Option<LocationId>) -> Option<LocationId> {
        let (scope, line) = match node.first.text {
            b"!DILocation" => (node.link("scope"), node.number("line")),
            b"!DISubprogram" => (Some(node.first.loc), node.number("scopeLine").max(node.number("line"))),
            _ => return None,
        };
        let context = self.context(scope)?;
        let point = Point { file: context.file?, line, column: node.number("column") };
        Some(self.info.locations.push(Location { point, subprogram: context.subprogram?, inlined_at }))
    }

    fn new_context(&mut self, node: &Node, outer: Option<Context>) -> Option<Context> {
        let mut context = outer.unwrap_or_default();
        context.file = self.file_of(node).or(context.file);
        match (node.first.text, node.name("name")) {
            (b"!DISubprogram", name) => context.subprogram = self.new_subprogram(node, name, context),
            (b"!DINamespace", name) | (b"!DICompositeType", name @ Some(_)) if context.namespace_depth < MAX_DEPTH => {
                context.namespace = Some(self.info.namespaces.push(Namespace { name, parent: context.namespace }));
                context.namespace_depth += 1;
            }
            _ => {}
        }
        Some(context)
    }

    fn new_subprogram(&mut self, node: &Node, name: Option<Name>, context: Context) -> Option<SubprogramId> {
        let (unit, linkage_name) = (self.unit_of(node)?, node.name("linkageName"));
        let declared_at = Point { file: context.file?, line: node.number("line"), column: 0 };
        let subprogram = Subprogram { name, linkage_name, namespace: context.namespace, declared_at, unit };
        Some(self.info.subprograms.push(subprogram))
    }

    fn new_file(&mut self, node: &Node) -> Option<PathId> {
        let path = match (node.name("directory"), node.name("filename")?) {
            (Some(directory), name) if !name.starts_with(b"/") => [&*directory, b"/", &name].concat().into(),
            (_, name) => name,
        };
        Some(self.info.add_path(path))
    }

    /// A front end also makes locations that are only for its own remarks.
    fn new_unit(&mut self, node: &Node) -> Option<UnitId> {
        node.field("emissionKind").filter(|kind| kind.text != b"NoDebug")?;
        let (file, directory) = (self.file_of(node)?, Node::read(self.scope, node.link("file")?)?.name("directory"));
        let language = node.field("language").map(|language| language.text.into());
        Some(self.info.units.push(Unit { file, directory, producer: node.name("producer"), language }))
    }
}
