//! The named metadata of GPU modules: `nvvm.annotations`, and the module flags that `__nvvm_reflect` reads.

use super::lexer::{Kind, Name, Token};
use super::metadata::Element;
use super::{Parser, Scope};
use crate::{Diagnostic, GlobalKind, Kernel, Module, Result};

pub fn read(scope: &Scope, module: &mut Module) -> Result<()> {
    for node in scope.named_list("nvvm.annotations")? {
        scope.parser_at(scope.definition(node)?).annotation(module)?;
    }
    for node in scope.named_list("llvm.module.flags")? {
        let elements = scope.definition(node).ok().and_then(|loc| scope.tuple(loc));
        if let Some([_, Element::String(name), Element::Int(value)]) = elements.as_deref()
            && let Some(name) = str::from_utf8(name).ok().and_then(|name| name.strip_prefix("nvvm-reflect-"))
        {
            module.reflect_flags.extend(value.to_u64().map(|value| (name.to_owned(), value as u32)));
        }
    }
    Ok(())
}

impl<'a> Scope<'a> {
    fn named_list(&self, name: &'a str) -> Result<Vec<Token<'a>>> {
        let Some(&loc) = self.metadata.get(&Name::Text(name.as_bytes().into())) else { return Ok(Vec::new()) };
        let (mut parser, mut nodes) = (self.parser_at(loc), Vec::new());
        parser.expect("!")?;
        parser.expect("{")?;
        while parser.list_continues(nodes.len(), "}")? {
            nodes.push(parser.expect_kind(Kind::Metadata, "a metadata node")?);
        }
        Ok(nodes)
    }
}

impl Parser<'_, '_> {
    /// `!{ptr @global, !"key", i32 value, ..}`. What the optimizer deleted has become `null`.
    fn annotation(&mut self, module: &mut Module) -> Result<()> {
        self.expect("!")?;
        self.expect("{")?;
        if self.is("null") || self.is("}") {
            return Ok(());
        }
        let loc = self.token.loc;
        let Ok((id, _)) = super::globals::address(&self.typed_constant()?, loc) else { return Ok(()) };
        while self.list_continues(1, "}")? {
            let token = self.expect_kind(Kind::Metadata, "the name of an annotation")?;
            let key = String::from_utf8_lossy(&token.name().to_bytes()).into_owned();
            self.expect(",")?;
            if self.token.kind == Kind::Metadata && key == "grid_constant" {
                self.skip_node()?;
                continue;
            }
            let value = self.typed_constant()?.as_int().and_then(|value| u32::try_from(value.to_u64()?).ok());
            let is_known = match (&mut module.globals[id].kind, &*key, value) {
                (GlobalKind::Function(_), "align", _) | (_, _, Some(0)) => true,
                (GlobalKind::Function(function), _, Some(value)) => {
                    annotate(function.kernel.get_or_insert_default(), &key, value).is_some()
                }
                _ => false,
            };
            if !is_known {
                return Err(Diagnostic::unsupported(token.loc, format_args!("the annotation '{key}'")));
            }
        }
        Ok(())
    }
}

/// Only a kernel has bounds, so any annotation marks one.
fn annotate(kernel: &mut Kernel, key: &str, value: u32) -> Option<()> {
    let with_axis = |(axis, letter)| Some((key.strip_suffix(letter)?.trim_end_matches('_'), axis));
    let (name, axis) = (0..).zip(['x', 'y', 'z']).find_map(with_axis).unwrap_or((key, 0));
    if key == "kernel" { Some(()) } else { kernel.set_bound(name, axis, value) }
}
