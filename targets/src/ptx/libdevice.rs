//! Fits a module, with a device library linked into it, to one GPU.

use ir::{Global, GlobalKind, Linkage, Module, Result};

use super::Gpu;

/// How the names of libdevice's functions start.
pub const PREFIX: &str = "__nv_";

/// Answers `__nvvm_reflect`, and drops what neither the host nor another module can reach.
pub fn specialize(module: &mut Module, gpu: Gpu) -> Result<()> {
    if !module.protection.is_empty() {
        return Err(ir::Diagnostic::unsupported(ir::Loc::UNKNOWN, "on a GPU, the protection of control flow"));
    }
    if let Some((_, loc)) = module.assembly {
        return Err(ir::Diagnostic::unsupported(loc, "on a GPU, 'module asm'"));
    }
    let flags = module.reflect_flags.clone();
    let flag = |name: &str| flags.get(name).copied().unwrap_or(0);
    let is_question =
        |global: &Global| &*global.name == b"__nvvm_reflect" || global.target_intrinsic() == Some("reflect");
    ir::reflect::fold_calls(module, is_question, |question| match question {
        b"__CUDA_ARCH" => 10 * gpu.capability,
        b"__CUDA_FTZ" => flag("ftz"),
        b"__CUDA_PREC_SQRT" => flag("prec-sqrt"),
        b"__CUDA_PREC_DIV" => flag("prec-div"),
        _ => 0,
    })?;
    ir::prune(module, is_exported);
    // They can then be dropped once they are inlined.
    let functions = module.globals.values_mut().filter(|global| global.name.starts_with(PREFIX.as_bytes()));
    functions
        .filter(|global| global.is_defined() && !is_exported(global))
        .for_each(|global| global.linkage = Linkage::Internal);
    Ok(())
}

fn is_exported(global: &Global) -> bool {
    let is_optional = matches!(global.linkage, Linkage::Linkonce | Linkage::LinkonceOdr)
        || global.name.starts_with(PREFIX.as_bytes());
    let is_hidden = global.linkage.is_local() || is_optional && matches!(global.kind, GlobalKind::Function(_));
    global.is_defined() && (!is_hidden || global.kernel().is_some())
}
