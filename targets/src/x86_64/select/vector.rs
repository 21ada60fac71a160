//! Vectors of up to 128 bits, in SSE2. A shorter one is in the low lanes, and the rest of its register is arbitrary.

use ir::{BinOp, Constant, Signedness, Type, Value};
use isel::machine::Reg;

use super::casts::{extend, reinterpret};
use crate::x86_64::forms::*;
use crate::x86_64::{Form, Selector};

/// The instruction for a lane-wise operation, if there is one.
pub fn binary_form(op: BinOp, ty: Type) -> Option<&'static Form> {
    Some(match op {
        BinOp::And => &ANDPS,
        BinOp::Or => &ORPS,
        BinOp::Xor => &XORPS,
        BinOp::Add => PADD.of(ty),
        BinOp::Sub => PSUB.of(ty),
        BinOp::Mul if ty.element() == Type::I16 => &PMULLW,
        BinOp::FAdd => PACKED_FADD.of(ty),
        BinOp::FSub => PACKED_FSUB.of(ty),
        BinOp::FMul => PACKED_FMUL.of(ty),
        // Dividing the arbitrary lanes could raise floating-point exceptions that the program never asked for.
        BinOp::FDiv if ty.bits() == 128 => PACKED_FDIV.of(ty),
        _ => return None,
    })
}

/// A memory operand must be aligned to 16 bytes, so only constants are read in place.
pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let form = binary_form(op, sel.func.ty(a)).expect("the operation is legal");
    let b = match sel.func.as_constant(b) {
        Some(_) => sel.in_memory(sel.constant_bits(b), 16).into(),
        None => isel::machine::Arg::from(sel.reg(b)),
    };
    let a = sel.reg(a);
    sel.emit(form, (a, b))
}

/// `otherwise ^ (then ^ otherwise) & mask`, a select without a branch.
pub fn blend(sel: &mut Selector, condition: Value, then: Value, otherwise: Value) -> Reg {
    let mask = extend(sel, condition, Type::I32, Signedness::Signed);
    let mask = sel.emit(TO_XMM.of(Type::I32), (mask,));
    let mask = sel.emit(&PSHUFD, (mask, 0));
    let (then, otherwise) = (sel.reg(then), sel.reg(otherwise));
    let difference = sel.emit(&XORPS, (then, otherwise));
    let change = sel.emit(&ANDPS, (difference, mask));
    sel.emit(&XORPS, (change, otherwise))
}

/// A 32-bit quarter of a register.
type Quarter = (Reg, i64);

/// Lanes of 32 or 64 bits. `shufps` fills each half of its result from one register.
pub fn shuffle(sel: &mut Selector, sources: [Value; 2], mask: Value) -> Reg {
    let picks = [0, 1, 2, 3].map(|quarter| picked_quarter(sel, sources, mask, quarter));
    let any = picks.into_iter().flatten().next().unwrap_or((sources[0], 0));
    // A quarter that may be anything repeats its neighbour, so that it brings in no other register.
    let picks = [0, 1, 2, 3].map(|quarter| picks[quarter].or(picks[quarter ^ 1]).unwrap_or(any));
    let [a, b, c, d] = picks.map(|(source, quarter)| (sel.reg(source), quarter));
    if picks.iter().all(|pick| pick.0 == any.0) {
        return sel.emit(&PSHUFD, (a.0, selector([a, b, c, d])));
    }
    let ([a, b], [c, d]) = (in_one_register(sel, a, b), in_one_register(sel, c, d));
    sel.emit(&SHUFPS, (a.0, c.0, selector([a, b, c, d])))
}

fn picked_quarter(sel: &Selector, sources: [Value; 2], mask: Value, quarter: u64) -> Option<(Value, i64)> {
    let Constant::Vector(lanes) = sel.func.as_constant(mask)? else { return None };
    let per_lane = 4 / lanes.len() as u64;
    let picked = sel.func.as_u64(lanes[(quarter / per_lane) as usize])? * per_lane + quarter % per_lane;
    let source = *sources.get((picked / 4) as usize)?;
    (!sel.is_undefined(source)).then_some((source, (picked % 4) as i64))
}

fn in_one_register(sel: &mut Selector, first: Quarter, second: Quarter) -> [Quarter; 2] {
    if first.0 == second.0 {
        return [first, second];
    }
    let both = sel.emit(&SHUFPS, (first.0, second.0, selector([first, first, second, second])));
    [(both, 0), (both, 2)]
}

fn selector(quarters: [Quarter; 4]) -> i64 {
    quarters.iter().rev().fold(0, |bits, &(_, quarter)| bits << 2 | quarter)
}

pub fn extract(sel: &mut Selector, vector: Value, lane: Value) -> Reg {
    let (ty, lane, vector) = (sel.func.ty(vector), lane_index(sel, lane), sel.reg(vector));
    match ty.element_bits() {
        _ if lane == 0 => reinterpret(sel, vector, ty, ty.element()),
        8 => {
            let word = sel.emit(&PEXTRW, (vector, lane / 2));
            if lane % 2 == 0 { word } else { sel.emit(SHR.imm.of(Type::I32), (word, 8)) }
        }
        16 => sel.emit(&PEXTRW, (vector, lane)),
        bits => {
            let lowered = sel.emit(&PSHUFD, (vector, if bits == 64 { UPPER_HALF } else { lane }));
            reinterpret(sel, lowered, ty, ty.element())
        }
    }
}

pub fn insert(sel: &mut Selector, vector: Value, element: Value, lane: Value) -> Reg {
    let (ty, lane, element) = (sel.func.ty(vector), lane_index(sel, lane), sel.reg(element));
    if lane == 0 && sel.is_undefined(vector) {
        return reinterpret(sel, element, ty.element(), ty);
    }
    let vector = sel.reg(vector);
    match ty.element_bits() {
        8 => insert_byte(sel, vector, element, lane),
        16 => sel.emit(&PINSRW, (vector, element, lane)),
        bits => {
            let element = reinterpret(sel, element, ty.element(), ty);
            match lane {
                0 => sel.emit(MERGE_SCALAR.of(ty), (vector, element)),
                _ if bits == 64 => sel.emit(&PUNPCKLQDQ, (vector, element)),
                _ => {
                    let exchanged = sel.emit(&PSHUFD, (vector, exchange_with_first(lane)));
                    let merged = sel.emit(MERGE_SCALAR.of(ty), (exchanged, element));
                    sel.emit(&PSHUFD, (merged, exchange_with_first(lane)))
                }
            }
        }
    }
}

fn insert_byte(sel: &mut Selector, vector: Reg, byte: Reg, lane: i64) -> Reg {
    let shift = 8 * (lane % 2);
    let word = sel.emit(&PEXTRW, (vector, lane / 2));
    let neighbour = sel.emit(AND.imm.of(Type::I32), (word, 0xff00 >> shift));
    let placed = if shift == 0 { sel.emit(&MOVZX8, (byte,)) } else { sel.emit(SHL.imm.of(Type::I32), (byte, shift)) };
    let word = sel.emit(OR.reg.of(Type::I32), (neighbour, placed));
    sel.emit(&PINSRW, (vector, word, lane / 2))
}

fn lane_index(sel: &Selector, lane: Value) -> i64 {
    sel.func.as_u64(lane).expect("a legal lane index is a constant") as i64
}

/// `pshufd` takes two bits for each lane of its result, which say where that lane comes from.
const UPPER_HALF: i64 = 0b11_10_11_10;
const IDENTITY: i64 = 0b11_10_01_00;

fn exchange_with_first(lane: i64) -> i64 {
    IDENTITY & !(0b11 << (2 * lane)) | lane
}
