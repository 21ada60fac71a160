//! Conventions and attributes. Each piece of text is empty, or carries the space that sets it off.

use super::names::quoted;
use super::put;
use crate::{Align, Convention, FnAttrs, Param, ParamAttrs, TargetAttrs};

/// Ends in a space.
pub fn convention(convention: Convention) -> String {
    if convention == Convention::C { String::new() } else { format!("{convention} ") }
}

/// The type, and then the attributes.
pub fn param(param: &Param) -> String {
    format!("{}{}", param.shape, param_attributes(param))
}

/// The attributes, and then the type.
pub fn result(result: &Param) -> String {
    format!("{} {}", param_attributes(result), result.shape).trim_start().to_owned()
}

fn param_attributes(param: &Param) -> String {
    let mut text = String::new();
    for (name, attr) in param.attrs.iter_names() {
        match attr {
            ParamAttrs::SRET => text += " sret(i8)",
            ParamAttrs::GRID_CONSTANT => text += " \"nvvm.grid_constant\"",
            _ => put!(text, " {}", name.to_lowercase()),
        }
    }
    if let Some(layout) = param.byval {
        put!(text, " byval([{} x i8]) align {}", layout.size, layout.align.bytes());
    }
    if param.align != Align::ONE {
        put!(text, " align {}", param.align.bytes());
    }
    if let Some(align) = param.stack_align {
        put!(text, " alignstack({})", align.bytes());
    }
    if let Some(range) = &param.range {
        put!(text, " range(i{} {}, {})", range.start.width(), range.start, range.end);
    }
    text
}

/// Starts with a space.
pub fn fn_attributes(attrs: FnAttrs, target: &TargetAttrs) -> String {
    let mut text = String::new();
    for (name, attr) in attrs.iter_names() {
        match attr {
            FnAttrs::READNONE => text += " memory(none)",
            FnAttrs::READONLY if attrs.contains(FnAttrs::READNONE) => {}
            FnAttrs::READONLY => text += " memory(read)",
            FnAttrs::FRAME_POINTER if attrs.contains(FnAttrs::LEAF_FRAME_POINTER) => {}
            FnAttrs::FRAME_POINTER => text += " \"frame-pointer\"=\"non-leaf\"",
            FnAttrs::LEAF_FRAME_POINTER => text += " \"frame-pointer\"=\"all\"",
            FnAttrs::NO_TAIL_CALLS => text += " \"disable-tail-calls\"=\"true\"",
            FnAttrs::NO_JUMP_TABLES => text += " \"no-jump-tables\"=\"true\"",
            _ => put!(text, " {}", name.to_lowercase()),
        }
    }
    for (key, value) in [("target-cpu", &target.cpu), ("target-features", &target.features)] {
        value.iter().for_each(|value| put!(text, " \"{key}\"={}", quoted(value.as_bytes())));
    }
    text
}
