//! Moves single lanes into and out of vectors.

use ir::{Op, Type, Value};
use isel::machine::{BytePicks, Reg};

use super::{quarters, shuffle};
use crate::x86_64::forms::*;
use crate::x86_64::select::casts::reinterpret;
use crate::x86_64::select::{memory, operand};
use crate::x86_64::{Features, Selector};

pub fn extract(sel: &mut Selector, vector: Value, lane: Value) -> Reg {
    let (ty, lane, vector) = (sel.func.ty(vector), lane_index(sel, lane), sel.reg(vector));
    match ty.element_bits() {
        _ if lane == 0 => reinterpret(sel, vector, ty, ty.element()),
        8 if sel.target.has(Features::SSE41) => sel.emit(&PEXTRB, (vector, lane)),
        8 => {
            let word = sel.emit(&PEXTRW, (vector, lane / 2));
            if lane % 2 == 0 { word } else { sel.emit(SHR.imm.of(Type::I32), (word, 8)) }
        }
        16 => sel.emit(&PEXTRW, (vector, lane)),
        bits => {
            let lowered = sel.emit(&PSHUFD, (vector, if bits == 64 { quarters([2, 3, 2, 3]) } else { lane }));
            reinterpret(sel, lowered, ty, ty.element())
        }
    }
}

/// The vector, the element and the lane of an insertion.
fn insertion(sel: &Selector, value: Value) -> Option<(Value, Value, i64)> {
    let [vector, element, lane] = sel.func.match_op(value, Op::InsertElement)?;
    Some((vector, element, lane_index(sel, lane)))
}

fn folded_insertion(sel: &Selector, value: Value) -> Option<(Value, Value, i64)> {
    sel.foldable(value).and_then(|_| insertion(sel, value))
}

pub fn insert(sel: &mut Selector, result: Value) -> Reg {
    let (vector, element, lane) = insertion(sel, result).expect("it is an insertion");
    let (ty, has_pinsr) = (sel.func.ty(element), sel.target.has(Features::SSE41));
    // `movd` clears the other lanes.
    let is_cleared = !ty.is_float() && ty.bits() >= 32 && sel.vector_bits(vector) == Some(0);
    let form = match ty.bits() {
        _ if lane == 0 && (sel.is_undefined(vector) || is_cleared) => return in_low_lane(sel, element),
        8 if has_pinsr => &PINSRB,
        8 => return insert_byte(sel, vector, element, lane),
        16 => &PINSRW,
        _ if has_pinsr && !ty.is_float() => PINSR.of(ty),
        _ => return insert_by_shuffles(sel, result),
    };
    let inputs = (sel.reg_or_undefined(vector), operand::exact(sel, element), lane);
    sel.emit(form, inputs)
}

fn in_low_lane(sel: &mut Selector, element: Value) -> Reg {
    let ty = sel.func.ty(element);
    if operand::is_wide_load(sel, element)
        && let isel::machine::Arg::Mem(from) = operand::exact(sel, element)
    {
        return memory::load_from(sel, Type::I16.vector(ty.bits() / 16), from);
    }
    let reg = sel.reg(element);
    reinterpret(sel, reg, ty, Type::F128)
}

/// Takes a whole run of insertions: their elements are interleaved in pairs, and then merged with the rest.
fn insert_by_shuffles(sel: &mut Selector, result: Value) -> Reg {
    let ty = sel.func.ty(result);
    let (size, mut elements, mut base) = (ty.element().store_size() as u8, [None; 4], result);
    let mut next = insertion(sel, result);
    while let Some((below, element, lane)) = next.filter(|next| elements[next.2 as usize].is_none()) {
        (elements[lane as usize], base, next) = (Some(element), below, folded_insertion(sel, below));
    }

    // Each is a register, and where in it each byte of the result is.
    let mut pieces = Vec::new();
    for (lane, element) in (0..).zip(elements) {
        let picks = BytePicks::of_units(size, |place| (place == lane).then_some(0));
        pieces.extend(element.map(|element| (in_low_lane(sel, element), picks)));
    }
    let is_kept = |lane: u8| u32::from(lane) < ty.lanes() && elements[usize::from(lane)].is_none();
    let kept = BytePicks::of_units(size, |lane| is_kept(lane).then_some(lane));
    if !sel.is_undefined(base) && !kept.is_empty() {
        pieces.push((sel.reg(base), kept));
    }
    while pieces.len() > 2 {
        let [(first, from_first), (second, from_second)] = [pieces.remove(0), pieces.remove(0)];
        let both = joined(from_first, from_second);
        // Packed at the bottom, since that is what one unpack does.
        let packed: Vec<u8> = both.defined().map(|(_, byte)| byte).collect();
        let reg =
            shuffle::two(sel, [first, second], BytePicks::of_units(1, |place| packed.get(usize::from(place)).copied()));
        pieces.push((reg, both.filter_map(|byte| packed.iter().position(|&at| at == byte).map(|at| at as u8))));
    }
    match pieces[..] {
        [(first, from_first), (second, from_second)] => {
            shuffle::two(sel, [first, second], joined(from_first, from_second))
        }
        _ => shuffle::one(sel, pieces[0].0, pieces[0].1),
    }
}

fn joined(first: BytePicks, second: BytePicks) -> BytePicks {
    BytePicks(std::array::from_fn(|place| first.0[place].or(second.swapped().0[place])))
}

/// SSE2 inserts only words. The other byte comes from the insertion before, or else out of the vector.
fn insert_byte(sel: &mut Selector, vector: Value, byte: Value, lane: i64) -> Reg {
    let placed = |sel: &mut Selector, byte, lane: i64| {
        let input = operand::exact(sel, byte);
        let byte = sel.emit(&MOVZX8, (input,));
        if lane % 2 == 0 { byte } else { sel.emit(SHL.imm.of(Type::I32), (byte, 8)) }
    };
    let (vector, neighbour) = match folded_insertion(sel, vector) {
        Some((below, other, at)) if at == lane ^ 1 => (sel.reg_or_undefined(below), placed(sel, other, at)),
        _ => {
            let vector = sel.reg_or_undefined(vector);
            let word = sel.emit(&PEXTRW, (vector, lane / 2));
            (vector, sel.emit(AND.imm.of(Type::I32), (word, 0xff00 >> (8 * (lane % 2)))))
        }
    };
    let own = placed(sel, byte, lane);
    let word = sel.emit(OR.reg.of(Type::I32), (neighbour, own));
    sel.emit(&PINSRW, (vector, word, lane / 2))
}

fn lane_index(sel: &Selector, lane: Value) -> i64 {
    sel.func.as_u64(lane).expect("a legal lane index is a constant") as i64
}
