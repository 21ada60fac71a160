//! From allocated instructions to words: dynasm assembles a sample of the form, and each operand fills in its field.

use std::fmt;

use ir::Signedness;
use isel::code::Field;
use isel::machine::{Address, AddressMode, Arg, Bank, Base, Fixup, FixupTarget, Kind, Reg, Role};

use super::operand::{self, Operand, Syntax};
use super::{Inst, forms, immediates, text};

pub const INSTRUCTION_BYTES: u32 = 4;

#[derive(Clone, Copy)]
pub struct Encoding {
    pub mnemonic: &'static str,
    /// Appends the instruction, with any operands.
    pub sample: fn(&mut Vec<u8>),
    pub operands: &'static [Operand],
    /// The width of its registers.
    pub bits: u8,
    /// The width of a lane, or of an access to memory; otherwise the same as `bits`.
    pub unit: u8,
    pub pseudo: Option<Pseudo>,
}

/// Not an instruction of the machine. `expand` turns these into real ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pseudo {
    Marker,
    /// Inline assembly, which stays as it is.
    Statement,
    /// No instruction, but `merge` moves no access across it.
    Barrier,
    Constant,
    AddressOf,
    /// Lowers the stack pointer by at least its operand, and touches each page on the way.
    GrowStack,
    CopyBytes,
    /// The loops of exclusive accesses. A spill inside one could make it fail for ever.
    CompareAndSwap,
    ReadModifyWrite,
    FindThreadLocal,
}

impl Encoding {
    pub fn unit_bytes(&self) -> u32 {
        u32::from(self.unit) / 8
    }
}

/// The mnemonic and the kinds of the operands, as in `add_x_x_x_shifted`.
impl fmt::Display for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(pseudo) = self.pseudo {
            return write!(out, "{}", format!("{pseudo:?}").to_lowercase());
        }
        out.write_str(self.mnemonic)?;
        self.operands.iter().try_for_each(|operand| match *operand {
            Operand::Register { role, syntax: Syntax::Scalar, .. } => {
                write!(out, "_{}", text::prefix(operand::register_type(role, self.bits)))
            }
            Operand::Register { .. } => write!(out, "_{}", text::arrangement(self.bits, self.unit)),
            Operand::Shifted => write!(out, "_shifted"),
            Operand::Extended => write!(out, "_extended"),
            Operand::Literal(text) => write!(out, "_{}", text.trim_start_matches('#')),
            _ if operand.role() == Some(Role::Imm) => write!(out, "_imm"),
            _ if operand.role() == Some(Role::Cond) => write!(out, "_cc"),
            _ => Ok(()),
        })
    }
}

/// Each operand of an instruction, with its argument if it takes one.
pub fn operands(inst: &Inst) -> impl Iterator<Item = (Operand, Option<Arg>)> {
    let mut args = inst.args.iter().copied();
    inst.form.encoding.operands.iter().map(move |&operand| (operand, operand.role().and_then(|_| args.next())))
}

/// The register that an argument names; `None` for the zero register.
pub fn register(arg: Arg) -> Option<Reg> {
    match arg {
        Arg::Def(reg) | Arg::Use(reg) | Arg::Tied { def: reg, .. } | Arg::In(reg, _) | Arg::Out(reg, _) => Some(reg),
        _ => None,
    }
}

pub fn number(reg: Reg) -> u8 {
    reg.physical().expect("registers are allocated").number()
}

pub fn bank(arg: Arg) -> Option<Bank> {
    Some(register(arg)?.physical()?.bank())
}

/// What an address refers to that only the linker can place.
pub fn linked_target(address: Address) -> Option<FixupTarget> {
    match address.base {
        Base::Symbol(reference) => Some(FixupTarget::Symbol(reference)),
        Base::Data(id) => Some(FixupTarget::Data(id)),
        _ => None,
    }
}

struct Word<'a> {
    bits: u32,
    encoding: &'a Encoding,
    fixup: Option<Fixup>,
}

impl Word<'_> {
    fn put(&mut self, at: u8, width: u8, value: impl Into<i64>) {
        self.bits = with_field(self.bits, at, width, value.into());
    }

    fn refer(&mut self, field: Field, target: FixupTarget, addend: i32) {
        self.fixup = Some(Fixup { offset: 0, field, target, addend: addend.into() });
    }

    fn register(&mut self, places: u32, arg: Arg) {
        let number = register(arg).map_or(31, number);
        self.bits = self.bits & !(31 * places) | (u32::from(number) * places);
    }

    /// `previous` is the immediate before this one.
    fn immediate(&mut self, operand: Operand, value: i64, previous: i64) {
        let bits = self.encoding.bits;
        let wrapped = |position: i64| position & i64::from(bits - 1);
        match operand {
            Operand::Unsigned { at, bits } => self.put(at, bits, value),
            Operand::Addend => self.put(10, 13, if value >> 12 == 0 { value } else { 1 << 12 | value >> 12 }),
            Operand::Mask => {
                self.put(10, 13, immediates::mask_fields(value as u64, bits.into()).expect("it is a mask"))
            }
            Operand::Half { is_inverted } => {
                let value = if is_inverted { !value } else { value } as u64 & immediates::low_mask(bits.into());
                let half = value.checked_ilog2().unwrap_or(0) / 16;
                self.put(5, 18, half << 16 | (value >> (16 * half)) as u32);
            }
            Operand::Prefetch => self.put(0, 5, value),
            Operand::HalfShift => self.put(21, 2, value / 16),
            Operand::SmallFloat => {
                self.put(13, 8, immediates::small_float(f64::from_bits(value as u64)).expect("it is small"))
            }
            Operand::Byte => {
                [(5, 5, value), (16, 3, value >> 5)].into_iter().for_each(|(at, width, part)| self.put(at, width, part))
            }
            Operand::Shifted => [(10, 6, value), (22, 2, value >> 6)]
                .into_iter()
                .for_each(|(at, width, part)| self.put(at, width, part)),
            Operand::Extended => self.put(10, 6, value),
            Operand::LeftShift => self.put(10, 12, wrapped(-value) << 6 | wrapped(!value)),
            Operand::FromBit => self.put(16, 6, value),
            Operand::TakenBits => self.put(10, 6, previous + value - 1),
            Operand::ToBit => self.put(16, 6, wrapped(-value)),
            Operand::PlacedBits => self.put(10, 6, value - 1),
            Operand::Lane => self.put(16, 5, (2 * value + 1) * i64::from(self.encoding.unit_bytes())),
            Operand::SourceLane => self.put(11, 4, value * i64::from(self.encoding.unit_bytes())),
            Operand::LanesLeft => self.put(16, 7, i64::from(self.encoding.unit) + value),
            Operand::LanesRight => self.put(16, 7, 2 * i64::from(self.encoding.unit) - value),
            Operand::TestedBit => self.put(19, 5, value),
            Operand::Ordering { acquire, release } => {
                [(acquire, value), (release, value >> 1)].into_iter().for_each(|(at, bit)| self.put(at, 1, bit))
            }
            _ => unreachable!("{operand:?} is no immediate"),
        }
    }

    fn address(&mut self, operand: Operand, address: Address) {
        let size = self.encoding.unit_bytes();
        if let Some(target) = linked_target(address) {
            let field = match operand {
                Operand::Page => Field::Page21,
                Operand::LowBits => Field::AddLow12,
                Operand::HighBits => Field::AddHigh12,
                _ => Field::AccessLow12 { size: size as u8 },
            };
            if let Some(page) = address.index {
                self.put(5, 5, number(page));
                self.put(10, 12, 0);
            }
            return self.refer(field, target, address.offset);
        }
        let Address { base: Base::Reg(base), offset, mode, .. } = address else {
            unreachable!("{address:?} is no machine address")
        };
        self.put(5, 5, number(base));
        match operand {
            Operand::Memory => self.single_access(address, size),
            Operand::PairMemory => {
                self.put(15, 7, offset / size as i32);
                self.put(23, 1, mode != AddressMode::Plain);
                self.put(24, 1, mode != AddressMode::PostIndexed);
            }
            _ => {}
        }
    }

    /// The sample has a scaled offset. All other modes clear bit 24, and tell each other apart by bits 10, 11 and 21.
    fn single_access(&mut self, address: Address, size: u32) {
        let Address { index, scale, offset, mode, .. } = address;
        let short = |kind: i32| (offset & 0x1ff) << 2 | kind;
        let indexed = |index: Reg, option: i32| {
            1 << 11 | i32::from(number(index)) << 6 | option << 3 | i32::from(scale > 1) << 2 | 0b10
        };
        let fields = match (index, mode) {
            (Some(index), AddressMode::Extended(Signedness::Unsigned)) => indexed(index, 0b010),
            (Some(index), AddressMode::Extended(Signedness::Signed)) => indexed(index, 0b110),
            (Some(index), _) => indexed(index, 0b011),
            (None, AddressMode::PreIndexed) => short(0b11),
            (None, AddressMode::PostIndexed) => short(0b01),
            _ if operand::is_unscaled(address, size) => short(0),
            _ => return self.put(10, 12, offset / size as i32),
        };
        self.put(10, 12, fields);
        self.put(24, 1, false);
    }
}

fn with_field(word: u32, at: u8, width: u8, value: i64) -> u32 {
    let mask = ((1 << width) - 1) << at;
    word & !mask | (value as u32) << at & mask
}

/// `distance` is that of the block that the instruction names, if it does.
fn append(inst: &Inst, distance: i64, bytes: &mut Vec<u8>) -> Option<Fixup> {
    let encoding = &inst.form.encoding;
    (encoding.sample)(bytes);
    let sample = bytes.last_chunk_mut().expect("the form is a real instruction");
    let mut word = Word { bits: u32::from_le_bytes(*sample), encoding, fixup: None };
    let mut previous = 0;
    for (operand, arg) in operands(inst) {
        match (operand, arg) {
            (Operand::Implicit(_), _) | (_, None) => {}
            (Operand::Register { places, .. }, Some(arg)) => word.register(places, arg),
            (_, Some(Arg::Imm(value))) => word.immediate(operand, value, std::mem::replace(&mut previous, value)),
            (_, Some(Arg::Mem(address))) => word.address(operand, address),
            (Operand::Cond, Some(Arg::Cond(cond))) => word.put(12, 4, cond.0),
            (Operand::InverseCond, Some(Arg::Cond(cond))) => word.put(12, 4, cond.inverse().0),
            (Operand::BranchCond, Some(Arg::Cond(cond))) => word.put(0, 4, cond.0),
            (Operand::ZeroCond, Some(Arg::Cond(cond))) => word.put(24, 1, cond.0),
            (Operand::Target { bits }, Some(Arg::Block(_))) => {
                assert!(reaches(bits, distance), "a branch is out of range");
                word.put(if bits == 26 { 0 } else { 5 }, bits, distance >> 2);
            }
            (_, Some(Arg::Symbol(reference))) => {
                let field = match operand {
                    Operand::Descriptor => Field::Annotation,
                    _ if inst.form.kind == Kind::Call => Field::Call26,
                    _ => Field::Jump26,
                };
                word.refer(field, FixupTarget::Symbol(reference), 0);
            }
            _ => unreachable!("{arg:?} does not fit {operand:?}"),
        }
    }
    *sample = word.bits.to_le_bytes();
    word.fixup
}

/// Whether a signed field of `bits` bits can count the instructions in `distance` bytes.
pub fn reaches(bits: u8, distance: i64) -> bool {
    matches!(distance >> (bits + 1), 0 | -1)
}

/// Makes the instruction that starts `bytes` and lies at `address` refer to `target`. `None` if that is out of reach.
pub fn patch(field: Field, bytes: &mut [u8], address: u64, target: u64) -> Option<()> {
    let bytes = bytes.first_chunk_mut()?;
    let (word, distance) = (u32::from_le_bytes(*bytes), target.wrapping_sub(address) as i64);
    let (pages, low) = ((target >> 12) as i64 - (address >> 12) as i64, target as i64 & 0xfff);
    let patched = match field {
        Field::Call26 | Field::Jump26 if reaches(26, distance) => with_field(word, 0, 26, distance >> 2),
        Field::Page21 if reaches(19, pages) => with_field(with_field(word, 29, 2, pages), 5, 19, pages >> 2),
        Field::AddLow12 => with_field(word, 10, 12, low),
        Field::AccessLow12 { size } if low % i64::from(size) == 0 => with_field(word, 10, 12, low / i64::from(size)),
        _ => return None,
    };
    *bytes = patched.to_le_bytes();
    Some(())
}

#[derive(Default)]
pub struct Encoder;

impl isel::machine::Encoder<Encoding> for Encoder {
    fn instruction(&mut self, inst: &Inst, bytes: &mut Vec<u8>) -> Option<Fixup> {
        append(inst, 0, bytes)
    }

    /// The assembler lengthens no branch either, so `far_branches` has done that for both.
    fn branch_size(_: &Inst, _distance: i64) -> u32 {
        INSTRUCTION_BYTES
    }

    fn branch(&mut self, inst: &Inst, _size: u32, distance: i64, bytes: &mut Vec<u8>) {
        append(inst, distance, bytes);
    }

    fn padding(size: u32, bytes: &mut Vec<u8>) {
        (0..size / INSTRUCTION_BYTES).for_each(|_| (forms::NOP.encoding.sample)(bytes));
    }

    fn patch(field: Field, value: i64, bytes: &mut [u8]) {
        patch(field, bytes, 0, value as u64).expect("the function's own data is within reach");
    }
}
