//! How functions and their parameters are declared. Other compilers' PTX must be able to call ours, so this follows
//! NVIDIA's "PTX Writer's Guide to Interoperability".

use ir::{Global, GlobalId, GlobalKind, Kernel, Layout, Module, Param, Result, Shape, Signature};

use super::inexpressible;
use super::names::{self, RESULT};
use crate::ptx::Gpu;

const MAX_PARAM_ALIGN: u64 = 128;

pub fn param_declaration(module: &Module, param: &Param, name: &str, in_kernel: bool) -> String {
    match param.shape.as_value().filter(|ty| param.byval.is_none() && !ty.is_vector() && ty.bits() <= 64) {
        Some(ty) if ty.is_float() && ty.bits() >= 32 && in_kernel => format!(".param .f{} {name}", ty.bits()),
        Some(ty) if !ty.is_float() && in_kernel => format!(".param .u{} {name}", ty.bits().next_power_of_two().max(8)),
        Some(ty) if !ty.is_float() || ty.bits() >= 32 => {
            format!(".param .b{} {name}", ty.bits().next_power_of_two().max(32))
        }
        _ => {
            let Layout { size, align } = param.byval.unwrap_or_else(|| param.shape.layout(&module.data_layout));
            let align = align.max(param.stack_align.unwrap_or(align)).bytes().min(MAX_PARAM_ALIGN);
            format!(".param .align {align} .b8 {name}[{}]", size.max(1))
        }
    }
}

fn result(module: &Module, signature: &Signature, name: &str) -> String {
    match signature.result.shape {
        Shape::Void => String::new(),
        _ => format!("({}) ", param_declaration(module, &signature.result, name, false)),
    }
}

/// What follows `.callprototype`.
pub fn prototype(module: &Module, signature: &Signature) -> String {
    let params: Vec<_> = signature.params.iter().map(|param| param_declaration(module, param, "_", false)).collect();
    format!("{}_ ({})", result(module, signature, "_"), params.join(", "))
}

/// All that comes before a function's body.
pub fn heading(module: &Module, id: GlobalId) -> Result<String> {
    let global = &module.globals[id];
    let GlobalKind::Function(declaration) = &global.kind else { unreachable!("only a function has a heading") };
    let (signature, name) = (&declaration.signature, names::symbol(global));
    if signature.fixed_params.is_some() {
        return Err(inexpressible(global.loc, format_args!("the variadic function `{name}`")));
    }
    let kind = match declaration.kernel.is_some() {
        true if signature.result.shape != Shape::Void => {
            return Err(inexpressible(global.loc, "a kernel with a result"));
        }
        true => ".entry ".to_owned(),
        false => format!(".func {}", result(module, signature, RESULT)),
    };
    let declare = |(index, param)| {
        format!("\n    {}", param_declaration(module, param, &names::param_name(index), declaration.kernel.is_some()))
    };
    let params: Vec<_> = signature.params.iter().enumerate().map(declare).collect();
    let close = if params.is_empty() { ")" } else { "\n)" };
    Ok(format!("{}{kind}{name}({}{close}", names::linkage(global)?, params.join(",")))
}

/// The directives that say how a kernel is launched, each on a line.
pub fn launch_bounds(global: &Global, gpu: Gpu) -> Result<String> {
    let directive = |(name, numbers): (&str, &[u32])| {
        let directive = match name {
            "cluster_dim" | "maxclusterrank" if gpu.capability < 90 => {
                return Err(inexpressible(global.loc, format_args!("clusters on {}", gpu.name)));
            }
            "cluster_dim" if numbers[0] == 0 => return Ok(".explicitcluster\n".to_owned()),
            "cluster_dim" => "explicitcluster\n.reqnctapercluster",
            "minctasm" => "minnctapersm",
            name => name,
        };
        Ok(format!(".{directive} {}\n", numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")))
    };
    global.kernel().into_iter().flat_map(Kernel::bounds).map(directive).collect()
}
