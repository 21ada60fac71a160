//! `.eh_frame`: the table by which debuggers, profilers and exceptions walk the stack.

use cranelift_entity::EntityRef;
use gimli::Register;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable, Relocation,
    RelocationTarget,
};
use ir::Align;
use isel::code::Unwind;

use super::architecture::Frames;
use super::exceptions::{Links, NEAR, THROUGH_SLOT};
use super::image::{Contents, Fixup, Place};
use super::plan::SectionId;
use super::relocatable::Relocatable;
use super::section::{Section, SectionKind};

/// A function.
pub struct Entry<'a> {
    pub place: Place,
    pub rules: &'a [(u32, Unwind)],
    pub links: Option<Links>,
}

/// The table lacks the zero that ends it, which the linker adds.
pub fn table(frames: &Frames, functions: &[Entry]) -> Contents<'static> {
    let mut table = FrameTable::default();
    let plain = common_entry(frames);
    let plain_id = table.add_cie(plain.clone());
    for Entry { place, rules, links } in functions {
        let mut entry = FrameDescriptionEntry::new(address(*place), place.size as u32);
        rules.iter().for_each(|&(offset, rule)| entry.add_instruction(offset, instruction(rule)));
        entry.lsda = links.map(|links| address(links.table));
        let common = links.map_or(plain_id, |links| {
            let mut common = plain.clone();
            common.personality = Some((THROUGH_SLOT, address(links.personality_slot)));
            common.lsda_encoding = Some(NEAR);
            table.add_cie(common)
        });
        table.add_fde(common, entry);
    }

    let mut out = EhFrame(Relocatable::default());
    table.write_eh_frame(&mut out).expect("unwind rules are aligned as their architecture says");
    let (bytes, fixups) = (out.0.bytes.into_vec(), out.0.relocations.into_iter().map(fixup).collect());
    let section = Section { kind: SectionKind::Unwind, ..Section::named(".eh_frame") };
    Contents { size: bytes.len() as u64, bytes, align: Align::at_least(8), fixups, ..Contents::new(section) }
}

/// An entry describes this very code, so it refers to the section and not to a symbol that may be overridden.
fn address(place: Place) -> Address {
    Address::Symbol { symbol: place.section.index(), addend: place.offset as i64 }
}

fn common_entry(frames: &Frames) -> CommonInformationEntry {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let return_address = Register(frames.return_address.0);
    let mut entry = CommonInformationEntry::new(encoding, frames.code_alignment, frames.data_alignment, return_address);
    entry.fde_address_encoding = NEAR;
    for &rule in frames.initial_rules {
        entry.add_instruction(instruction(rule));
    }
    entry
}

fn instruction(rule: Unwind) -> CallFrameInstruction {
    match rule {
        Unwind::Cfa(register, offset) => CallFrameInstruction::Cfa(Register(register.0), offset),
        Unwind::CfaOffset(offset) => CallFrameInstruction::CfaOffset(offset),
        Unwind::Saved(register, offset) => CallFrameInstruction::Offset(Register(register.0), offset),
        Unwind::Restored(register) => CallFrameInstruction::Restore(Register(register.0)),
        Unwind::ToggleSignature => CallFrameInstruction::NegateRaState,
        Unwind::RememberState => CallFrameInstruction::RememberState,
        Unwind::RestoreState => CallFrameInstruction::RestoreState,
    }
}

fn fixup(relocation: Relocation) -> Fixup {
    let RelocationTarget::Symbol(index) = relocation.target else { unreachable!("only places are referred to") };
    let place = Place { section: SectionId::new(index), offset: relocation.addend as u64, size: 0 };
    Fixup::distance(relocation.offset as u64, relocation.size, place)
}
