//! DWARF 4 for the functions that have debug information: their lines, names and inlined calls.
//!
//! `entries` gives gimli each address as a row of a function. Here a row becomes a place in an image, or a label in
//! assembly text, where the assembler makes the line table because only it knows how long instructions are.

mod entries;

use std::fmt::Write;

use cranelift_entity::{EntityRef, SecondaryMap};
use gimli::SectionId;
use gimli::write::{Relocation, RelocationTarget, Sections};
use indexmap::IndexMap;
use ir::{Diagnostic, GlobalId, Loc, Module, Result};
use isel::code::{MachineCode, Via};
use isel::machine::Lines;
use rustc_hash::FxHashMap;

use self::entries::{CodeAddress, Entries, LineTable};
use super::image::{Contents, Encoding, Fixup, Image, Target};
use super::relocatable::Relocatable;
use super::section::{Section, SectionFlags, SectionKind};
use super::spelling::{push_bytes, push_directive};

/// A section refers only to those before it.
pub const SECTIONS: [SectionId; 5] =
    [SectionId::DebugAbbrev, SectionId::DebugStr, SectionId::DebugLine, SectionId::DebugRanges, SectionId::DebugInfo];

pub fn add_to_image(image: &mut Image, module: &Module, code: &SecondaryMap<GlobalId, MachineCode>) -> Result<()> {
    let mut units = IndexMap::<_, Vec<_>>::new();
    for (id, lines) in code.iter().filter_map(|(id, code)| Some((id, code.lines.as_deref()?))) {
        units.entry(module.debug.subprograms[lines.subprogram].unit).or_default().push((id, lines));
    }
    if units.is_empty() {
        return Ok(());
    }
    let mut entries = Entries::new(module, LineTable::Ours);
    units.iter().for_each(|(&unit, functions)| entries.add_unit(unit, functions));

    let mut placed = FxHashMap::default();
    for (id, Relocatable { bytes, relocations }) in write(&mut entries)? {
        let fixup = |Relocation { offset, target, addend, .. }| {
            let (encoding, section, start) = match target {
                RelocationTarget::Section(section) => (Encoding::Offset, placed[&section], 0),
                RelocationTarget::Symbol(index) => {
                    let CodeAddress { function, offset, .. } = entries.addresses[index];
                    let place = image.places[function].expect("a function with code has a place");
                    (Encoding::Address, place.section, place.offset as i64 + i64::from(offset))
                }
            };
            let target = Target::Section(section);
            Fixup { offset: offset as u64, encoding, target, via: Via::Direct, addend: start + addend }
        };
        let (bytes, fixups) = (bytes.into_vec(), relocations.into_iter().map(fixup).collect());
        let flags = if id == SectionId::DebugStr { SectionFlags::STRINGS } else { SectionFlags::empty() };
        let section = Section { kind: SectionKind::Debug, flags, ..Section::named(id.name()) };
        let contents = Contents { size: bytes.len() as u64, bytes, fixups, ..Contents::new(section) };
        placed.insert(id, image.sections.push(contents));
    }
    Ok(())
}

/// The assembler makes one line table, so all functions go into the first one's unit.
pub fn add_to_assembly(text: &mut String, module: &Module, functions: &[(GlobalId, &Lines)]) -> Result<()> {
    let Some((_, first)) = functions.first() else { return Ok(()) };
    let unit = module.debug.subprograms[first.subprogram].unit;
    let mut entries = Entries::new(module, LineTable::Assemblers);
    entries.add_unit(unit, functions);

    let mut files = String::new();
    for file in module.debug.paths() {
        let name = entries::file_name(&module.debug, unit, file);
        push_directive(&mut files, &format!(".file\t{} ", file.index() + 1), name);
    }
    text.insert_str(0, &files);

    for (id, Relocatable { bytes, mut relocations }) in write(&mut entries)? {
        let flags = if id == SectionId::DebugStr { "\"MS\",@progbits,1" } else { "\"\",@progbits" };
        _ = writeln!(text, "\n\t.section\t{},{flags}", id.name());
        if id == SectionId::DebugLine {
            continue;
        }
        relocations.sort_by_key(|relocation| relocation.offset);
        let mut written = 0;
        for Relocation { offset, size, target, addend, .. } in relocations {
            push_bytes(text, &bytes.slice()[written..offset]);
            written = offset + usize::from(size);
            _ = match target {
                RelocationTarget::Section(section) => writeln!(text, "\t.long\t{}+{addend}", section.name()),
                RelocationTarget::Symbol(index) => {
                    let CodeAddress { function, row, .. } = entries.addresses[index];
                    writeln!(text, "\t.quad\t{}", Lines::label(function, row))
                }
            };
        }
        push_bytes(text, &bytes.slice()[written..]);
    }
    Ok(())
}

fn write(entries: &mut Entries) -> Result<[(SectionId, Relocatable); SECTIONS.len()]> {
    let mut sections = Sections::new(Relocatable::default());
    let failure = |error| Diagnostic::new(Loc::UNKNOWN, format!("cannot write the debug information: {error}"));
    entries.dwarf.write(&mut sections).map_err(failure)?;
    Ok(SECTIONS.map(|id| (id, std::mem::take(sections.get_mut(id).expect("gimli writes it")))))
}
