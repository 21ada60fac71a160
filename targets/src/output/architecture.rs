//! All that the sinks know of each processor.

use ir::Align;
use isel::code::{DwarfReg, Field, Unwind, Via};
use object::elf;

use super::image::Encoding;

pub struct Architecture {
    pub machine: object::Architecture,
    pub relocation_type: fn(Encoding, Via) -> elf::RelocationType,
    pub function_align: Align,
    /// Fills the gaps between functions. It traps.
    pub padding: u8,
    pub frames: Frames,
    pub stub: Stub,
}

/// What the unwind entries of all functions share.
pub struct Frames {
    pub section_type: elf::SectionType,
    pub code_alignment: u8,
    pub data_alignment: i8,
    pub return_address: DwarfReg,
    /// They hold at a function's first instruction.
    pub initial_rules: &'static [Unwind],
}

/// Code that jumps to the address in a slot.
pub struct Stub {
    pub code: &'static [u8],
    /// The offset, encoding and addend of each field that refers to the slot.
    pub fields: &'static [(u64, Field, i64)],
}

pub const X86_64: Architecture = {
    const RSP: DwarfReg = DwarfReg(7);
    const RIP: DwarfReg = DwarfReg(16);
    Architecture {
        machine: object::Architecture::X86_64,
        relocation_type: |encoding, via| match (encoding, via) {
            (Encoding::Address, _) => elf::R_X86_64_64,
            (Encoding::Distance { size: 1 }, _) => elf::R_X86_64_PC8,
            (Encoding::Distance { size: 2 }, _) => elf::R_X86_64_PC16,
            (Encoding::Distance { size: 4 }, _) => elf::R_X86_64_PC32,
            (Encoding::Distance { .. }, _) => elf::R_X86_64_PC64,
            (Encoding::Code(Field::Relative32), Via::Direct) => elf::R_X86_64_PC32,
            (Encoding::Code(Field::Relative32), Via::Plt) => elf::R_X86_64_PLT32,
            (Encoding::Code(Field::Relative32), Via::Got) => elf::R_X86_64_GOTPCREL,
            (Encoding::Code(Field::Relative32), Via::TlsGot) => elf::R_X86_64_GOTTPOFF,
            (Encoding::Code(_), Via::TlsOffset) => elf::R_X86_64_TPOFF32,
            (Encoding::Code(_), Via::TlsDynamic) => elf::R_X86_64_TLSGD,
            (Encoding::Code(field), _) => unreachable!("no instruction refers to a symbol by {field:?} and {via:?}"),
        },
        function_align: Align::at_least(16),
        padding: 0xcc,
        frames: Frames {
            section_type: elf::SHT_X86_64_UNWIND,
            code_alignment: 1,
            data_alignment: -8,
            return_address: RIP,
            initial_rules: &[Unwind::Cfa(RSP, 8), Unwind::Saved(RIP, -8)],
        },
        // jmp *slot(%rip)
        stub: Stub { code: &[0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc], fields: &[(2, Field::Relative32, -4)] },
    }
};
