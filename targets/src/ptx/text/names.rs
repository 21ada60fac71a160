//! Identifiers. Those that minicc makes up start with `$`, so they hide no symbol.

use std::borrow::Cow;

use ir::{Global, Linkage, Result};

use super::inexpressible;

pub const RESULT: &str = "$result";
pub const DEPOT: &str = "$depot";

fn is_identifier(name: &[u8]) -> bool {
    let starts_well = matches!(name, [b'a'..=b'z' | b'A'..=b'Z', ..] | [b'_', _, ..]);
    starts_well && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte)) && name != b"WARP_SZ"
}

/// A name that is no identifier gets `$_` before it, and `$` with a code for each byte that PTX does not take.
pub fn symbol(global: &Global) -> Cow<'_, str> {
    if is_identifier(&global.name) {
        return String::from_utf8_lossy(&global.name);
    }
    let spell = |&byte: &u8| match byte.is_ascii_alphanumeric() || byte == b'_' {
        true => char::from(byte).to_string(),
        false => format!("${byte:02x}"),
    };
    format!("$_{}", global.name.iter().map(spell).collect::<String>()).into()
}

/// The directive that starts a global's declaration.
pub fn linkage(global: &Global) -> Result<&'static str> {
    if (global.linkage == Linkage::External || !global.is_defined()) && !is_identifier(&global.name) {
        return Err(inexpressible(global.loc, format_args!("the external name '{}'", global.name.escape_ascii())));
    }
    Ok(match global.linkage {
        Linkage::ExternWeak => return Err(inexpressible(global.loc, "`extern_weak` linkage")),
        _ if !global.is_defined() => ".extern ",
        Linkage::External => ".visible ",
        linkage if linkage.is_local() => "",
        _ => ".weak ",
    })
}

pub fn param_name(index: usize) -> String {
    format!("$param_{index}")
}

/// A name from the IR, as far as a label or a comment can hold it.
pub fn readable(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}
