//! The `datalayout` string.

use crate::{AddrSpace, Align, DataLayout, Diagnostic, Loc, POINTER_BITS, Result};

/// Also gives the address spaces whose pointers minicc cannot represent. They are an error only if they are used.
pub fn parse(spelling: String, loc: Loc) -> Result<(DataLayout, Vec<AddrSpace>)> {
    // What a string leaves out has LLVM's defaults, in which `i64` is aligned to four bytes.
    let ints = [(8, 1), (16, 2), (32, 4), (64, 4)].map(|(bits, bytes)| (bits, Align::at_least(bytes)));
    let preferred_ints = vec![(64, Align::at_least(8))];
    let mut layout = DataLayout { ints: ints.to_vec(), preferred_ints, ..DataLayout::default() };
    let mut odd_spaces = Vec::new();

    for part in spelling.split('-') {
        let malformed = || Diagnostic::new(loc, format!("malformed '{part}' in the data layout"));
        let (letter, fields) = part.split_at_checked(1).ok_or_else(malformed)?;
        let field = |index| match fields.split(':').nth(index) {
            Some("") if index == 0 => Ok(0),
            field => field.and_then(|field| field.parse::<u32>().ok()).ok_or_else(malformed),
        };
        let entry = |index| Ok((field(0)?, Align::new((field(index)? / 8).into()).ok_or_else(malformed)?));
        match letter {
            "E" => return Err(Diagnostic::unsupported(loc, "a big-endian data layout")),
            "i" => {
                layout.ints.push(entry(1)?);
                layout.preferred_ints.extend(entry(2));
            }
            "f" => layout.floats.push(entry(1)?),
            "v" => layout.vectors.push(entry(1)?),
            "p" if (field(1)?, field(2)?) == (POINTER_BITS, POINTER_BITS) => {}
            "p" if field(0)? != 0 => odd_spaces.extend(u16::try_from(field(0)?).map(AddrSpace)),
            "p" => return Err(Diagnostic::unsupported(loc, format_args!("the pointer layout '{part}'"))),
            "a" if field(1)? > 8 => {
                return Err(Diagnostic::unsupported(loc, format_args!("the aggregate layout '{part}'")));
            }
            "e" | "a" | "m" | "n" | "S" | "F" | "P" | "A" | "G" => {}
            _ => return Err(malformed()),
        }
    }
    Ok((DataLayout { spelling: Some(spelling), ..layout }, odd_spaces))
}
