//! All that the sinks know of each processor.

use ir::{Align, Protection};
use isel::code::{DwarfReg, Field, Unwind, Via};
use object::elf;

use super::image::Encoding;

pub struct Architecture {
    pub machine: object::Architecture,
    pub relocation_type: fn(Encoding, Via) -> elf::RelocationType,
    /// In bytes. No relocation gives a shorter distance.
    pub least_distance_size: u8,
    /// The local symbols by which tools tell where instructions start, and where data does.
    pub mapping_symbols: Option<[&'static str; 2]>,
    pub function_align: Align,
    /// Fills the gaps between functions. It traps.
    pub padding: u8,
    pub frames: Frames,
    pub stub: Stub,
    /// The type of the GNU property for control flow, and what each of its bits stands for.
    pub protection_property: (u32, &'static [Protection]),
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
            (Encoding::Offset, _) => elf::R_X86_64_32,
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
        least_distance_size: 1,
        mapping_symbols: None,
        function_align: Align::at_least(16),
        padding: 0xcc,
        frames: Frames {
            section_type: elf::SHT_X86_64_UNWIND,
            code_alignment: 1,
            data_alignment: -8,
            return_address: RIP,
            initial_rules: &[Unwind::Cfa(RSP, 8), Unwind::Saved(RIP, -8)],
        },
        protection_property: (0xc000_0002, &[Protection::BRANCH_TARGETS, Protection::SHADOW_STACK]),
        // jmp *slot(%rip)
        stub: Stub { code: &[0xff, 0x25, 0, 0, 0, 0, 0xcc, 0xcc], fields: &[(2, Field::Relative32, -4)] },
    }
};

pub const AARCH64: Architecture = {
    const SP: DwarfReg = DwarfReg(31);
    Architecture {
        machine: object::Architecture::Aarch64,
        relocation_type: |encoding, via| match encoding {
            Encoding::Address => elf::R_AARCH64_ABS64,
            Encoding::Offset => elf::R_AARCH64_ABS32,
            Encoding::Distance { size: 2 } => elf::R_AARCH64_PREL16,
            Encoding::Distance { size: 4 } => elf::R_AARCH64_PREL32,
            Encoding::Distance { .. } => elf::R_AARCH64_PREL64,
            Encoding::Code(field) => aarch64_relocation(field, via),
        },
        least_distance_size: 2,
        mapping_symbols: Some(["$x", "$d"]),
        function_align: Align::at_least(16),
        padding: 0,
        frames: Frames {
            section_type: elf::SHT_PROGBITS,
            code_alignment: 4,
            data_alignment: -8,
            return_address: DwarfReg(30),
            initial_rules: &[Unwind::Cfa(SP, 0)],
        },
        protection_property: (
            0xc000_0000,
            &[Protection::BRANCH_TARGETS, Protection::SIGNED_RETURNS, Protection::SHADOW_STACK],
        ),
        // adrp x16, slot; ldr x16, [x16, :lo12:slot]; br x16
        stub: Stub {
            code: &[0x10, 0, 0, 0x90, 0x10, 0x02, 0x40, 0xf9, 0, 0x02, 0x1f, 0xd6],
            fields: &[(0, Field::Page21, 0), (4, Field::AccessLow12 { size: 8 }, 0)],
        },
    }
};

fn aarch64_relocation(field: Field, via: Via) -> elf::RelocationType {
    use Field::*;
    match (via, field) {
        (_, Call26) => elf::R_AARCH64_CALL26,
        (_, Jump26) => elf::R_AARCH64_JUMP26,
        (Via::Direct, Page21) => elf::R_AARCH64_ADR_PREL_PG_HI21,
        (Via::Direct, AddLow12) => elf::R_AARCH64_ADD_ABS_LO12_NC,
        (Via::Direct, AccessLow12 { size: 1 }) => elf::R_AARCH64_LDST8_ABS_LO12_NC,
        (Via::Direct, AccessLow12 { size: 2 }) => elf::R_AARCH64_LDST16_ABS_LO12_NC,
        (Via::Direct, AccessLow12 { size: 4 }) => elf::R_AARCH64_LDST32_ABS_LO12_NC,
        (Via::Direct, AccessLow12 { size: 8 }) => elf::R_AARCH64_LDST64_ABS_LO12_NC,
        (Via::Direct, AccessLow12 { .. }) => elf::R_AARCH64_LDST128_ABS_LO12_NC,
        (Via::Got, Page21) => elf::R_AARCH64_ADR_GOT_PAGE,
        (Via::Got, AccessLow12 { .. }) => elf::R_AARCH64_LD64_GOT_LO12_NC,
        (Via::TlsGot, Page21) => elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        (Via::TlsGot, AccessLow12 { .. }) => elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        (Via::TlsOffset, AddHigh12) => elf::R_AARCH64_TLSLE_ADD_TPREL_HI12,
        (Via::TlsOffset, AddLow12) => elf::R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        (Via::TlsDynamic, Page21) => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
        (Via::TlsDynamic, AccessLow12 { .. }) => elf::R_AARCH64_TLSDESC_LD64_LO12,
        (Via::TlsDynamic, AddLow12) => elf::R_AARCH64_TLSDESC_ADD_LO12,
        (Via::TlsDynamic, Annotation) => elf::R_AARCH64_TLSDESC_CALL,
        _ => unreachable!("no instruction refers to a symbol by {field:?} and {via:?}"),
    }
}
