//! `.eh_frame`: the table by which debuggers, profilers and exceptions walk the stack.

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    RelocateWriter, Relocation, RelocationTarget,
};
use gimli::{LittleEndian, Register};
use ir::Align;
use isel::code::{Unwind, Via};

use super::architecture::Frames;
use super::image::{Contents, Encoding, Fixup, Place, Target};
use super::section::{Section, SectionKind};

/// A function, with its rules.
type Entry<'a> = (Place, &'a [(u32, Unwind)]);

/// The table lacks the zero that ends it, which the linker adds.
pub fn table(frames: &Frames, functions: &[Entry]) -> Contents<'static> {
    let mut table = FrameTable::default();
    let common = table.add_cie(common_entry(frames));
    for (index, (place, rules)) in functions.iter().enumerate() {
        let mut entry = FrameDescriptionEntry::new(Address::Symbol { symbol: index, addend: 0 }, place.size as u32);
        for &(offset, rule) in *rules {
            entry.add_instruction(offset, instruction(rule));
        }
        table.add_fde(common, entry);
    }

    let mut out = EhFrame(Writer { bytes: EndianVec::new(LittleEndian), fixups: Vec::new(), functions });
    table.write_eh_frame(&mut out).expect("unwind rules are aligned as their architecture says");
    let (bytes, fixups) = (out.0.bytes.into_vec(), out.0.fixups);
    let section = Section { kind: SectionKind::Unwind, ..Section::named(".eh_frame") };
    Contents { size: bytes.len() as u64, bytes, align: Align::at_least(8), fixups, ..Contents::new(section) }
}

fn common_entry(frames: &Frames) -> CommonInformationEntry {
    let encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 1 };
    let return_address = Register(frames.return_address.0);
    let mut entry = CommonInformationEntry::new(encoding, frames.code_alignment, frames.data_alignment, return_address);
    entry.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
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
        Unwind::RememberState => CallFrameInstruction::RememberState,
        Unwind::RestoreState => CallFrameInstruction::RestoreState,
    }
}

struct Writer<'a> {
    bytes: EndianVec<LittleEndian>,
    fixups: Vec<Fixup>,
    functions: &'a [Entry<'a>],
}

impl RelocateWriter for Writer<'_> {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    /// An entry describes this very code, so it refers to the section and not to a symbol that may be overridden.
    fn relocate(&mut self, relocation: Relocation) {
        let RelocationTarget::Symbol(index) = relocation.target else { unreachable!("only functions are referred to") };
        let (place, _) = self.functions[index];
        self.fixups.push(Fixup {
            offset: relocation.offset as u64,
            encoding: Encoding::Distance { size: relocation.size },
            target: Target::Section(place.section),
            via: Via::Direct,
            addend: place.offset as i64,
        });
    }
}
