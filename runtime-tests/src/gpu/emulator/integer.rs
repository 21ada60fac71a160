//! Integer arithmetic, logic and bit fields.

use anyhow::{Result, bail};

use super::syntax::{Instruction, Kind, Modifier, Opcode, Type};

/// The flag, with the kind of instruction that wrote it.
///
/// The manual says that a borrow sets the flag, and `ptxas` has it clear the flag. So neither kind may read the other.
#[derive(Clone, Copy, Debug)]
pub enum Carry {
    OfAddition(bool),
    OfSubtraction(bool),
}

/// The result may have more bits than its register.
pub fn compute(inst: &Instruction, sources: [u128; 4], carry: &mut Option<Carry>) -> Result<i128> {
    use Opcode::*;
    let ty = inst.source_type();
    let ([a, b, c, _], bits) = (sources.map(|source| ty.extend(source)), sources[0] & ty.mask());
    let amount = (sources[1] as u32).min(ty.bits);
    Ok(match inst.opcode {
        Add if inst.has(Modifier::Sat) => ty.saturate(a + b),
        Sub if inst.has(Modifier::Sat) => ty.saturate(a - b),
        _ if inst.has(Modifier::Sat) && inst.opcode != Cvt => bail!("`.sat` is not emulated here"),
        Add | Addc | Sub | Subc => with_carry(inst, a, b, carry)?,
        Mul => product(inst, a, b),
        Mul24 if inst.has(Modifier::Lo) => [a, b].map(|x| Type { bits: 24, ..ty }.extend(x as u128)).iter().product(),
        Mad if inst.has(Modifier::Wide) => a.wrapping_mul(b).wrapping_add(sources[2] as i128),
        Mad | Madc => with_carry(inst, product(inst, a, b), c, carry)?,
        // Division by zero gives some value, and does not trap.
        Div => a.checked_div(b).unwrap_or(-1),
        Rem => a.checked_rem(b).unwrap_or(-1),
        Abs => a.abs(),
        Neg => -a,
        Min => a.min(b),
        Max => a.max(b),
        Sad => (a - b).abs() + c,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        Lop3 => lookup_logic([a, b, c], sources[3]),
        Shl => a << amount,
        Shr => a >> amount,
        Shf => funnel_shift(inst, b << 32 | a, c as u32),
        Popc => bits.count_ones().into(),
        Clz => (bits.leading_zeros() - (128 - ty.bits)).into(),
        Bfind => find_top_bit(inst, if a < 0 { !a } else { a }),
        Brev => (bits.reverse_bits() >> (128 - ty.bits)) as i128,
        Bfe => extract_field(ty, a, sources[1] as u8, sources[2] as u8),
        Bfi => insert_field(a, b, sources[2] as u8, sources[3] as u8),
        Prmt => permute(b << 32 | a, c),
        Cvt if inst.has(Modifier::Sat) => inst.ty().saturate(a),
        Cvt => inst.ty().extend(a as u128),
        _ => bail!("this instruction is not emulated on integers"),
    })
}

fn product(inst: &Instruction, a: i128, b: i128) -> i128 {
    a.wrapping_mul(b) >> if inst.has(Modifier::Hi) { inst.ty().bits } else { 0 }
}

fn with_carry(inst: &Instruction, a: i128, b: i128, carry: &mut Option<Carry>) -> Result<i128> {
    let carry_in = match (inst.opcode, *carry) {
        (Opcode::Add | Opcode::Sub | Opcode::Mad, _) => false,
        (Opcode::Addc | Opcode::Madc, Some(Carry::OfAddition(flag))) => flag,
        (Opcode::Subc, Some(Carry::OfSubtraction(flag))) => flag,
        (_, Some(_)) => bail!("a carry and a borrow are mixed"),
        (_, None) => bail!("the carry is read but was not written in this block"),
    };
    let (subtracts, mask) = (matches!(inst.opcode, Opcode::Sub | Opcode::Subc), inst.ty().mask() as i128);
    let addend = (b & mask) + i128::from(carry_in);
    let result = (a & mask) + if subtracts { -addend } else { addend };
    if inst.has(Modifier::Cc) {
        *carry = Some(if subtracts { Carry::OfSubtraction(result < 0) } else { Carry::OfAddition(result > mask) });
    }
    Ok(result)
}

fn lookup_logic([a, b, c]: [i128; 3], table: u128) -> i128 {
    let literal = |value: i128, is_plain: bool| if is_plain { value } else { !value };
    let term = |row: u32| literal(a, row & 4 != 0) & literal(b, row & 2 != 0) & literal(c, row & 1 != 0);
    (0..8).filter(|row| table >> row & 1 == 1).fold(0, |sum, row| sum | term(row))
}

fn funnel_shift(inst: &Instruction, both: i128, amount: u32) -> i128 {
    let amount = if inst.has(Modifier::Clamp) { amount.min(32) } else { amount % 32 };
    if inst.has(Modifier::L) { both << amount >> 32 } else { both >> amount }
}

fn find_top_bit(inst: &Instruction, magnitude: i128) -> i128 {
    match magnitude.checked_ilog2() {
        None => -1,
        Some(position) if inst.has(Modifier::Shiftamt) => (inst.ty().bits - 1 - position).into(),
        Some(position) => position.into(),
    }
}

fn extract_field(ty: Type, value: i128, position: u8, length: u8) -> i128 {
    let field = (value >> position.min(64)) as u128;
    if length == 0 { 0 } else { Type { bits: length.min(64).into(), ..ty }.extend(field) }
}

fn insert_field(field: i128, into: i128, position: u8, length: u8) -> i128 {
    let mask = ((1 << length.min(64)) - 1) << position.min(64);
    into & !mask | field << position.min(64) & mask
}

/// Each nibble of the selector picks a byte, or with its top bit that byte's sign.
fn permute(bytes: i128, selector: i128) -> i128 {
    let pick = |nibble: i128| {
        let byte = Type { kind: Kind::Signed, bits: 8 }.extend((bytes >> (8 * (nibble & 7))) as u128);
        (if nibble & 8 == 0 { byte } else { byte >> 7 }) & 0xff
    };
    (0..4).map(|index| pick(selector >> (4 * index)) << (8 * index)).sum()
}
