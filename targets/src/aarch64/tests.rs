//! Checks the encoder: capstone must read from each form's word what its text says.

use capstone::prelude::*;
use cranelift_entity::EntityRef;
use ir::{GlobalId, RuntimeFn, Signedness, Symbol};
use isel::code::{Field, Reference, SymbolNames, Via};
use isel::machine::{Address, AddressMode, Arg, Base, Cond, Label, Listing, PhysReg, Role};

use super::immediates::{Recipe, Start, low_mask, mask_fields};
use super::operand::{self, Operand};
use super::regs::{SP, cc, x};
use super::{AArch64, Form, Inst, Item, forms, patch};

/// Enough for each condition, addressing mode and bit of a register's number to appear in each place.
const VARIANTS: u8 = 14;

struct Names;

impl SymbolNames for Names {
    fn spelling(&self, _: Symbol) -> &str {
        "0"
    }
}

fn symbol() -> Reference {
    Reference { symbol: Symbol::Runtime(RuntimeFn::named("memcpy").unwrap()), via: Via::Direct }
}

fn address(operand: Operand, size: i32, variant: u8) -> Address {
    let (base, index) = (Address::at(if variant < 7 { x(2 * variant + 15) } else { SP }), x(variant + 9).into());
    let in_mode = |mode, address| Address { mode, ..address };
    match (operand, variant % 7) {
        (Operand::Page | Operand::LowBits | Operand::HighBits, _) => Address::new(Base::Symbol(symbol()), 0),
        (Operand::Pointer, _) => base,
        (_, 0) => base.plus(-3 * size),
        (_, 1) => in_mode(AddressMode::PreIndexed, base.plus(-2 * size)),
        (_, 2) => in_mode(AddressMode::PostIndexed, base.plus(5 * size)),
        (Operand::PairMemory, _) => base.plus(63 * size),
        (_, 3) => base.plus(4095 * size),
        (_, 4) => base.indexed(index, size as u8),
        (_, 5) => in_mode(AddressMode::Extended(Signedness::Signed), base.indexed(index, size as u8)),
        _ => in_mode(AddressMode::Extended(Signedness::Unsigned), base.indexed(index, 1)),
    }
}

/// None makes the instruction one that has another alias.
fn immediate(form: &Form, operand: Operand, variant: u8) -> i64 {
    let (bits, variant) = (i64::from(form.encoding.bits), i64::from(variant));
    match operand {
        Operand::Addend => (variant * 293 + 1) << (variant % 2 * 12),
        Operand::Mask => 0x0007_0007_0007_0007 << (variant % 13) & low_mask(bits as u32) as i64,
        Operand::Half { is_inverted } => (0x1234 << (16 * variant % bits)) ^ -i64::from(is_inverted),
        Operand::HalfShift => 16 * variant % bits,
        Operand::SmallFloat => ((variant - 7) as f64 + 0.5).to_bits() as i64,
        Operand::Byte => 19 * variant,
        Operand::Shifted => (variant % 3) << 6 | (bits - 1 - variant),
        Operand::Extended => [0, 1, 2, 4, 5, 6][variant as usize % 6] << 3 | (variant % 5),
        Operand::LanesLeft | Operand::LanesRight => 1 + 5 * variant % (i64::from(form.encoding.unit) - 1),
        Operand::Lane | Operand::SourceLane => variant % (128 / i64::from(form.encoding.unit)),
        Operand::Ordering { .. } => variant % 4,
        Operand::TestedBit | Operand::LeftShift => bits - 1 - variant,
        Operand::FromBit | Operand::ToBit => bits / 2 - variant,
        Operand::Prefetch => (variant % 2) << 4 | (variant / 2 % 6),
        _ => variant + 1,
    }
}

fn sample(form: &'static Form, variant: u8) -> Inst {
    let argument = |(&operand, place): (&Operand, u8)| {
        Some(match (operand, operand.role()?) {
            (Operand::ZeroCond, _) => Cond(cc::IS_ZERO.0 + variant % 2).into(),
            (Operand::Target { .. }, _) if form.kind == isel::machine::Kind::Branch => Label::new(0).into(),
            (_, Role::Target) => symbol().into(),
            (_, Role::Cond) => Cond(variant).into(),
            (_, Role::Imm) => immediate(form, operand, variant).into(),
            (_, Role::Mem) => address(operand, form.encoding.unit_bytes() as i32, variant).into(),
            // `mov` is `add` only if it names the stack pointer.
            _ if place == 1 && (form.is(&forms::GET_RESERVED) || form.is(&forms::SET_RESERVED)) => SP.into(),
            (_, role) => PhysReg::new(operand::register_type(role, 0).bank, (2 * variant + 3 * place) % 31).into(),
        })
    };
    Inst::new(form, &form.encoding.operands.iter().zip(0..).filter_map(argument).collect::<Vec<Arg>>()[..])
}

/// The words and punctuation of a line, with each number in one spelling. `bits` is the width of the registers.
fn normalize(text: &str, bits: u8) -> Vec<String> {
    let text = text.to_lowercase().replace(".lbb0_0", "0").replace(":lo12:", "").replace(", lsl #12", "<12");
    let number = |word: &str| {
        let (digits, sign) = word.strip_prefix('-').map_or((word, 1), |digits| (digits, -1));
        let size = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
        let integer =
            size.ok().map(|size| (size as i64).wrapping_mul(sign) as u64 & low_mask(bits.clamp(32, 64).into()));
        integer.map(|integer| integer.to_string()).or(word.parse::<f64>().ok().map(|float| float.to_string()))
    };
    let spaced =
        ["[", "]", "!", "<", "{", "}"].iter().fold(text, |text, mark| text.replace(mark, &format!(" {mark} ")));
    let words = spaced.split([' ', '\t', ',', '#']).filter(|word| !word.is_empty());
    words.map(|word| number(word).unwrap_or_else(|| word.to_owned())).collect()
}

#[test]
fn capstone_reads_what_the_text_says() {
    let capstone = Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build().unwrap();
    let mut mismatches = Vec::new();
    // Capstone gives names to the numbers of these.
    let is_numbered =
        |form: &Form| [&forms::HINT, &forms::ISB, &forms::DSB, &forms::DMB_ANY].iter().any(|it| form.is(it));
    let all = forms::selected().chain(forms::added_later());
    for form in all.filter(|form| form.encoding.pseudo.is_none() && !is_numbered(form)) {
        for variant in 0..VARIANTS {
            let items = vec![Item::Label(Label::new(0)), Item::Inst(sample(form, variant))];
            let listing = Listing::<AArch64>::of_items(GlobalId::new(0), items);
            let (bytes, mut text) = (listing.encode().bytes, String::new());
            listing.write_assembly(&Names, &mut text);
            // The assembler takes the shift from the kind of relocation.
            let shift = if form.is(&forms::ADD_HIGH_BITS) { ", lsl #12" } else { "" };
            let ours = format!("{}{shift}", text.lines().last().unwrap());

            let decoded = capstone.disasm_all(&bytes, 0).unwrap();
            let [decoded] = &decoded[..] else { panic!("{ours} is not one instruction: {bytes:x?}") };
            // Capstone 5 has the older name for a move into a lane.
            let theirs =
                format!("{} {}", decoded.mnemonic().unwrap(), decoded.op_str().unwrap()).replace("ins ", "mov ");
            if normalize(&ours, form.encoding.bits) != normalize(&theirs, form.encoding.bits) {
                mismatches.push(format!("{}: {ours}, but capstone reads {theirs}", form.name()));
                break;
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn a_recipe_gives_its_constant() {
    let halves = [0, 0xffff, 0x00ff, 0x5555, 0x8001, 0x1234];
    for choice in 0..halves.len().pow(4) {
        let value =
            (0..4).fold(0, |value, place| value << 16 | halves[choice / halves.len().pow(place) % halves.len()]);
        let Recipe { bits, start, first, patches } = Recipe::of(value);
        let is_one_half = |value: u64| (0..bits).step_by(16).any(|shift| value & !(0xffff << shift) == 0);
        assert!(match start {
            Start::AmongZeros => is_one_half(first),
            Start::AmongOnes => is_one_half(!first & low_mask(bits)),
            Start::Mask => mask_fields(first, bits).is_some(),
        });
        let made = patches.iter().fold(first, |made, shift| made & !(0xffff << shift) | value & 0xffff << shift);
        assert_eq!(made, value);
    }
}

#[test]
fn a_patched_field_reaches_its_target_or_is_refused() {
    let patched = |field, word: u32, address, target| {
        let mut bytes = word.to_le_bytes();
        patch(field, &mut bytes, address, target).map(|()| u32::from_le_bytes(bytes))
    };
    assert_eq!(patched(Field::Call26, 0x9400_0000, 1 << 27, 0), Some(0x9600_0000));
    assert_eq!(patched(Field::Call26, 0x9400_0000, 0, 1 << 27), None);
    assert_eq!(patched(Field::Page21, 0x9000_0010, 0xffc, 0x5008), Some(0xb000_0030));
    assert_eq!(patched(Field::Page21, 0x9000_0010, 0, 1 << 32), None);
    assert_eq!(patched(Field::AccessLow12 { size: 8 }, 0xf940_0210, 0, 0x5008), Some(0xf940_0610));
    assert_eq!(patched(Field::AccessLow12 { size: 8 }, 0xf940_0210, 0, 0x5004), None);
}
