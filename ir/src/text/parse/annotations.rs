//! Named metadata: `nvvm.annotations`, and the module flags that bear on code.

use std::sync::Arc;

use super::lexer::{Kind, Name, Token};
use super::metadata::Element;
use super::{Parser, Scope};
use crate::{Diagnostic, Global, GlobalKind, Kernel, Loc, Module, ParamAttrs, Protection, Result};

pub fn read(scope: &Scope, module: &mut Module) -> Result<()> {
    for node in scope.named_list("nvvm.annotations")? {
        scope.parser_at(scope.definition(node)?).annotation(module)?;
    }
    Ok(())
}

pub fn read_flags(scope: &Scope, module: &mut Module) -> Result<()> {
    for node in scope.named_list("llvm.module.flags")? {
        if let Ok(loc) = scope.definition(node)
            && let Some([_, Element::String(name), value]) = scope.tuple(loc).as_deref()
        {
            module_flag(&String::from_utf8_lossy(name), value, loc, module)?;
        }
    }
    Ok(())
}

/// The starts of the names of flags that, unless zero, ask for code that minicc does not generate.
const REFUSED_FLAGS: &str = "branch-protection-pauth-lr cfguard function_return_thunk_extern indirect_branch_cs_prefix \
    kcfi override-stack-alignment ptrauth- sign-return-address- stack-protector-guard";

/// LLVM's numbers for the tiny and the small code model.
const SMALL_CODE_MODELS: [u64; 2] = [0, 1];

fn module_flag(name: &str, value: &Element, loc: Loc, module: &mut Module) -> Result<()> {
    let number = if let Element::Int(number) = value { number.to_u64() } else { None };
    let is_refused = match (name, number) {
        ("Code Model", Some(model)) => !SMALL_CODE_MODELS.contains(&model),
        (_, Some(0)) => false,
        _ => REFUSED_FLAGS.split(' ').any(|start| name.starts_with(start)),
    };
    if is_refused {
        return Err(Diagnostic::unsupported(loc, format_args!("the module flag '{name}'")));
    }
    module.protection.extend(Protection::named(name.as_bytes()).filter(|_| number != Some(0)));
    module.avoids_plt |= name == "RtLibUseGOT" && number != Some(0);
    module.is_for_executable |= name == "PIE Level" && number != Some(0);
    module.is_position_independent |= name == "PIC Level" && number != Some(0);
    if let Some((name, number)) = name.strip_prefix("nvvm-reflect-").zip(number) {
        module.reflect_flags.insert(name.to_owned(), number as u32);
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
                self.grid_constants(&mut module.globals[id])?;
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

    /// A node that lists parameters, counting from one.
    fn grid_constants(&mut self, kernel: &mut Global) -> Result<()> {
        let node = self.skip_node()?;
        let loc = if node.text == b"!" { node.loc } else { self.scope.definition(node)? };
        let mut mark = |number: &Element| {
            let (Element::Int(number), GlobalKind::Function(kernel)) = (number, &mut kernel.kind) else { return None };
            let params = &mut Arc::make_mut(&mut kernel.signature).params;
            params.get_mut((number.to_u64()? as usize).checked_sub(1)?)?.attrs |= ParamAttrs::GRID_CONSTANT;
            Some(())
        };
        let marked = self.scope.tuple(loc).and_then(|numbers| numbers.iter().try_for_each(&mut mark));
        marked.ok_or_else(|| node.error("expected the numbers of a function's parameters"))
    }
}

/// Only a kernel has bounds, so any annotation marks one.
fn annotate(kernel: &mut Kernel, key: &str, value: u32) -> Option<()> {
    let with_axis = |(axis, letter)| Some((key.strip_suffix(letter)?.trim_end_matches('_'), axis));
    let (name, axis) = (0..).zip(['x', 'y', 'z']).find_map(with_axis).unwrap_or((key, 0));
    if key == "kernel" { Some(()) } else { kernel.set_bound(name, axis, value) }
}
