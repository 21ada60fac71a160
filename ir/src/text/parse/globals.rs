//! Variables, aliases and the headers of functions.

use std::sync::Arc;

use super::constants::{Expr, Piece};
use super::initializer::Sum;
use super::lexer::{Kind, Name, Token};
use super::outline::{Item, ItemKind};
use super::symbols::{Meaning, symbol_name};
use super::{Parser, Scope, map_in_parallel};
use crate::{
    AddrSpace, Align, Declaration, Diagnostic, FnAttrs, Global, GlobalId, GlobalKind, Linkage, Loc, Module, Result,
    Signature, Structor, TlsModel, Variable, Visibility,
};

/// What the reader of a body needs from its header.
pub struct Header<'i, 'a> {
    pub id: GlobalId,
    pub item: &'i Item<'a>,
    pub param_names: Vec<Option<Token<'a>>>,
    pub personality: Option<GlobalId>,
    pub opening_brace: Loc,
    /// Where the node of its `!dbg` is written.
    pub debug_node: Option<Loc>,
}

/// Adds every global to the module, and gives the headers of the functions that have bodies.
pub fn read<'i, 'a>(scope: &Scope<'a>, items: &'i [Item<'a>], module: &mut Module) -> Result<Vec<Header<'i, 'a>>> {
    let globals = map_in_parallel(items, |item| {
        let Meaning::Global(id) = scope.symbols.meaning(item.name)? else { return Ok(None) };
        let mut parser = scope.parser_at(item.start);
        let (global, header) = if item.kind == ItemKind::Assignment {
            (parser.variable_or_alias(item)?, None)
        } else {
            parser.function(id, item)?
        };
        if header.is_none() {
            parser.expect_end_of(item)?;
        }
        Ok(Some((global, header)))
    })?;

    let mut headers = Vec::new();
    for (item, global) in items.iter().zip(globals) {
        match global {
            Some((global, header)) => {
                module.globals.push(global);
                headers.extend(header);
            }
            None if item.kind == ItemKind::Assignment => scope.parser_at(item.start).special_list(item, module)?,
            None => {}
        }
    }
    add_labels(scope, module);
    module.drop_foreign_structors();
    Ok(headers)
}

fn add_labels(scope: &Scope, module: &mut Module) {
    let mut labels: Vec<_> = scope.symbols.labels.iter().collect();
    labels.sort_by_key(|label| label.id);
    for (number, label) in labels.into_iter().enumerate() {
        let name = [&module.globals[label.function].name, format!(".label.{number}").as_bytes()].concat();
        let global = Global::new(scope.symbols.unused_name(name), GlobalKind::Label { function: label.function });
        module.globals.push(Global { linkage: Linkage::Private, loc: label.block.loc, ..global });
    }
}

/// What may be written before any kind of global.
struct Binding {
    linkage: Option<Linkage>,
    dso_local: bool,
    visibility: Visibility,
}

/// The global that a constant points into, with the offset.
pub fn address(expr: &Expr, loc: Loc) -> Result<(GlobalId, i64)> {
    let address = Sum::of(expr).filter(|sum| sum.base.is_none()).and_then(|sum| sum.target.zip(sum.addend.to_i64()));
    address.ok_or_else(|| Diagnostic::new(loc, "expected the address of a global"))
}

impl<'a> Parser<'_, 'a> {
    fn binding(&mut self) -> Result<Binding> {
        let linkage = self.eat_keyword();
        let dso_local = !self.eat("dso_preemptable") && self.eat("dso_local");
        let visibility = self.eat_keyword().unwrap_or(Visibility::Default);
        if let b"appending" | b"dllimport" | b"dllexport" = self.word() {
            return Err(self.token.unsupported("the linkage"));
        }
        Ok(Binding { linkage, dso_local, visibility })
    }

    fn global(&self, name: Token<'a>, binding: Binding, kind: GlobalKind) -> Global {
        let text = match symbol_name(name) {
            Name::Text(text) => text.into(),
            number => self.scope.symbols.unused_name(number.to_bytes().into()),
        };
        let Binding { linkage, dso_local, visibility } = binding;
        Global {
            linkage: linkage.unwrap_or(Linkage::External),
            dso_local,
            visibility,
            loc: name.loc,
            ..Global::new(text, kind)
        }
    }

    /// An address that only this module ignores still matters.
    fn unnamed_addr(&mut self) -> bool {
        !self.eat("local_unnamed_addr") && self.eat("unnamed_addr")
    }

    fn thread_local(&mut self) -> Result<Option<TlsModel>> {
        if !self.eat("thread_local") {
            return Ok(None);
        }
        if !self.eat("(") {
            return Ok(Some(TlsModel::GeneralDynamic));
        }
        let model = self.keyword("a thread-local model")?;
        self.expect(")")?;
        Ok(Some(model))
    }

    fn variable_or_alias(&mut self, item: &Item<'a>) -> Result<Global> {
        let binding = self.binding()?;
        let thread_local = self.thread_local()?;
        let unnamed_addr = self.unnamed_addr();
        let space = self.address_space()?;
        let host_writes = self.eat("externally_initialized");

        let is_ifunc = self.is("ifunc");
        let (kind, align) = match self.word() {
            b"alias" | b"ifunc" => (self.alias()?, Align::ONE),
            b"global" | b"constant" => {
                let constant = self.take().text == b"constant" && !host_writes;
                let shape = self.element()?;
                let layout = shape.as_ref().map(|shape| shape.layout(&self.scope.data_layout));
                // Another module's definition may have no more than the ABI's alignment.
                let is_final = matches!(binding.linkage, None | Some(Linkage::Private | Linkage::Internal));
                let preferred =
                    shape.as_ref().filter(|_| is_final).map(|shape| shape.preferred_align(&self.scope.data_layout));
                let initializer = match binding.linkage {
                    Some(Linkage::External | Linkage::ExternWeak) => None,
                    _ => Some(self.initializer(&self.sized(shape)?)?),
                };
                let (size, align) = layout.map_or((0, Align::ONE), |layout| (layout.size, layout.align));
                (
                    GlobalKind::Variable(Variable { size, constant, host_writes, thread_local, space, initializer }),
                    preferred.unwrap_or(align),
                )
            }
            _ => return Err(self.expected("'global', 'constant' or 'alias'")),
        };

        let mut global = Global { unnamed_addr, is_ifunc, align, ..self.global(item.name, binding, kind) };
        while self.eat(",") {
            if !self.eat_property(&mut global)? {
                return Err(self.expected("a property of a global"));
            }
        }
        self.fn_attributes()?.refused.map_or(Ok(global), |refused| Err(refused.unsupported("the attribute")))
    }

    fn alias(&mut self) -> Result<GlobalKind> {
        self.advance();
        self.any_type()?;
        self.expect(",")?;
        // An expression is written without its type.
        let loc = self.token.loc;
        let aliasee = self.expression()?.map_or_else(|| self.typed_constant(), Ok)?;
        address(&aliasee, loc).map(|(target, offset)| GlobalKind::Alias { target, offset })
    }

    /// Takes one of the clauses that may follow a variable or a function's parameters.
    fn eat_property(&mut self, global: &mut Global) -> Result<bool> {
        let first = self.token;
        match self.word() {
            b"gc" | b"prefix" | b"prologue" | b"partition" | b"sanitize_memtag" => {
                return Err(Diagnostic::unsupported(first.loc, first));
            }
            b"no_sanitize_address" | b"no_sanitize_hwaddress" | b"sanitize_address_dyninit" => self.advance(),
            _ if self.eat("align") => global.align = self.alignment()?,
            _ if self.eat("section") => global.section = Some(without_nul(self.string()?.into(), first)?),
            _ if self.eat("comdat") => global.comdat = self.comdat(first, &global.name)?,
            _ if self.eat("code_model") => {
                if *self.string()? != *b"small" {
                    return Err(Diagnostic::unsupported(first.loc, "a code model other than \"small\""));
                }
            }
            _ if first.kind == Kind::Metadata && self.peek() == b'!' => self.skip_attachments()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn comdat(&mut self, keyword: Token, own_name: &[u8]) -> Result<Option<Box<[u8]>>> {
        let mut name: Box<[u8]> = own_name.into();
        if self.eat("(") {
            name = without_nul(self.expect_kind(Kind::Comdat, "a comdat")?.name().to_bytes(), keyword)?;
            self.expect(")")?;
        }
        match self.scope.comdats.get(&name) {
            Some(deduplicates) => Ok(deduplicates.then_some(name)),
            None => Err(keyword.error(format!("use of undefined comdat '${}'", name.escape_ascii()))),
        }
    }

    fn function<'i>(&mut self, id: GlobalId, item: &'i Item<'a>) -> Result<(Global, Option<Header<'i, 'a>>)> {
        let has_body = item.kind == ItemKind::Definition;
        self.skip_attachments()?;
        let binding = self.binding()?;
        let is_kernel = self.eat("ptx_kernel");
        let (signature, param_names) = self.signature()?;
        let signature = Arc::new(signature);
        let unnamed_addr = self.unnamed_addr();
        let space_loc = self.token.loc;
        if self.address_space()? != AddrSpace::default() {
            return Err(Diagnostic::unsupported(space_loc, "a function in another address space"));
        }
        let attributes = self.fn_attributes()?;
        if let Some(refused) = attributes.refused.filter(|_| has_body) {
            return Err(refused.unsupported("the attribute"));
        }

        let (attrs, target) = (attributes.attrs, attributes.target);
        let kernel = is_kernel.then(|| *attributes.bounds.unwrap_or_default());
        let declaration = Declaration { attrs, target, has_body, kernel, ..Declaration::new(signature) };
        let global = self.global(item.name, binding, GlobalKind::Function(declaration));
        let mut global = Global { unnamed_addr, align: attributes.align.unwrap_or(Align::ONE), ..global };
        while self.eat_property(&mut global)? {}
        if let Some(name) = global.target_intrinsic().map(str::to_owned)
            && let GlobalKind::Function(declaration) = &mut global.kind
        {
            declaration.complete_intrinsic(&name);
        }
        if let Some(returns_twice) = global.cpu_intrinsic().map(|name| name == "eh.sjlj.setjmp")
            && let GlobalKind::Function(declaration) = &mut global.kind
        {
            declaration.attrs |= FnAttrs::NOUNWIND;
            declaration.attrs.set(FnAttrs::RETURNS_TWICE, returns_twice);
        }
        let mut personality = None;
        if self.eat("personality") {
            let loc = self.token.loc;
            personality = Some(address(&self.typed_constant()?, loc)?.0);
            self.skip_attachments()?;
        }
        let (opening_brace, debug_node) = (self.token.loc, self.debug_node);
        Ok((global, has_body.then_some(Header { id, item, param_names, personality, opening_brace, debug_node })))
    }

    fn signature(&mut self) -> Result<(Signature, Vec<Option<Token<'a>>>)> {
        let convention = self.convention()?;
        let result = self.param_attributes()?.apply_to(self.result_shape()?.0);
        self.expect_kind(Kind::Global, "the function's name")?;
        self.expect("(")?;
        let mut signature = Signature { convention, params: Vec::new(), result, fixed_params: None };
        let mut names = Vec::new();
        while self.list_continues(names.len(), ")")? {
            if self.eat("...") {
                signature.fixed_params = Some(names.len());
                self.expect(")")?;
                break;
            }
            let shape = self.operand_shape()?;
            signature.params.push(self.param_attributes()?.apply_to(shape));
            names.push((self.token.kind == Kind::Local).then(|| self.take()));
        }
        Ok((signature, names))
    }

    /// A variable whose name starts with `llvm.`: a list that tells the compiler something, and is no data.
    fn special_list(&mut self, item: &Item, module: &mut Module) -> Result<()> {
        match &*item.name.name().to_bytes() {
            b"llvm.global_ctors" => module.constructors = self.structors()?,
            b"llvm.global_dtors" => module.destructors = self.structors()?,
            b"llvm.compiler.used" => module.used = self.listed_globals()?,
            b"llvm.used" => module.retained = self.listed_globals()?,
            b"llvm.global.annotations" | b"llvm.embedded.module" | b"llvm.cmdline" => {}
            _ => return Err(item.name.unsupported("the special variable")),
        }
        Ok(())
    }

    /// Each entry is a priority, a function, and its key or else null.
    fn structors(&mut self) -> Result<Vec<Structor>> {
        let leaves = self.list_leaves()?;
        let mut structors = Vec::new();
        for entry in leaves.chunk_by(|_, (next, _)| !next.ty.is_int()) {
            if let [(priority, loc), (function, function_loc), key @ ..] = entry
                && function.as_int().is_none()
            {
                let priority = priority.as_int().and_then(|priority| u16::try_from(priority.to_u64()?).ok());
                let priority = priority.ok_or_else(|| Diagnostic::new(*loc, "a priority must be from 0 to 65535"))?;
                let key = key.first().and_then(|(key, loc)| Some(address(key, *loc).ok()?.0));
                structors.push(Structor { priority, function: address(function, *function_loc)?.0, key });
            }
        }
        Ok(structors)
    }

    fn listed_globals(&mut self) -> Result<Vec<GlobalId>> {
        self.list_leaves()?.iter().map(|(expr, loc)| Ok(address(expr, *loc)?.0)).collect()
    }

    fn list_leaves(&mut self) -> Result<Vec<(Expr, Loc)>> {
        self.expect("appending")?;
        self.unnamed_addr();
        self.address_space()?;
        if !self.eat("constant") {
            self.expect("global")?;
        }
        let (shape, mut leaves) = (self.shape()?, Vec::new());
        self.pieces(&shape, 0, &mut |_, piece| {
            if let Piece::Leaf(expr, loc) = piece {
                leaves.push((expr, loc));
            }
            Ok(())
        })?;
        Ok(leaves)
    }
}

/// A zero byte ends a name in ELF.
fn without_nul(name: Box<[u8]>, keyword: Token) -> Result<Box<[u8]>> {
    match name.contains(&0) {
        true => Err(keyword.error(format!("the name of a {keyword} cannot hold a zero byte"))),
        false => Ok(name),
    }
}
