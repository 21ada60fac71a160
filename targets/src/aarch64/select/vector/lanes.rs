//! Moves lanes: between registers, and into and out of vectors.

use ir::{Op, Type, Value};
use isel::machine::{BytePicks, Reg};

use crate::aarch64::Selector;
use crate::aarch64::forms::*;
use crate::aarch64::select::{constants, operand};

/// The sizes of lanes, in bytes.
const UNIT_SIZES: [u8; 4] = [8, 4, 2, 1];

fn unit(size: u8) -> Type {
    Type::int(8 * u32::from(size))
}

/// Tries each single instruction on each size of lanes. Anything else looks its bytes up in tables.
pub fn shuffle(sel: &mut Selector, result: Value) -> Reg {
    let (sources, picks) = sel.shuffle_of(result).expect("it is a shuffle");
    if let Some(reg) = splat_of_insertion(sel, sources[0], picks) {
        return reg;
    }
    let [a, b] =
        if sources[0] == sources[1] { [sel.reg(sources[0]); 2] } else { sources.map(|source| sel.reg(source)) };
    // A register that grows must be known to be wide, or a call could change lanes that are frozen later.
    let grows = sel.func.ty(result).bits() > sel.func.ty(sources[0]).bits().max(64);
    if picks.fits(1, |place| place) && !grows {
        return a;
    }
    for size in UNIT_SIZES {
        if let Some(reg) = permute(sel, [a, b], picks, size).or_else(|| permute(sel, [b, a], picks.swapped(), size)) {
            return reg;
        }
    }
    let (bytes, [from_a, from_b]) = (Type::I8.vector(16), picks.by_source());
    let table = constants::in_v_register(sel, bytes, from_a.table());
    let partial = sel.emit(TBL.of(bytes), (a, table));
    if from_b.is_empty() {
        return partial;
    }
    let table = constants::in_v_register(sel, bytes, from_b.table());
    sel.emit(TBX.of(bytes), (partial, b, table))
}

fn splat_of_insertion(sel: &mut Selector, source: Value, picks: BytePicks) -> Option<Reg> {
    let [_, element, lane] = sel.func.match_op(source, Op::InsertElement)?;
    let (size, lane) = (sel.func.ty(element).store_size() as u8, lane_index(sel, lane) as u8);
    picks.fits(size, |_| lane).then(|| splat(sel, element))
}

fn splat(sel: &mut Selector, element: Value) -> Reg {
    let (ty, element) = (sel.func.ty(element), sel.reg(element));
    match ty.is_float() {
        true => sel.emit(DUP_LANE.of(ty), (element, 0)),
        false => sel.emit(DUP.with_lanes(ty).unwrap_or(&DUP64), (element,)),
    }
}

/// The one instruction that moves units of `size` bytes like this, if there is one.
fn permute(sel: &mut Selector, [a, b]: [Reg; 2], picks: BytePicks, size: u8) -> Option<Reg> {
    let (units, ty, count) = (picks.units(size)?, unit(size), 16 / size);
    // If the two sources are one, a pattern may name either.
    let modulus = if a == b { count } else { 2 * count };
    let defined = || (0..).zip(&units).filter_map(|(place, pick)| Some((place, (*pick)? % modulus)));
    let misses = |pattern: &dyn Fn(u8) -> u8| {
        Vec::from_iter(defined().filter(|&(place, pick)| pattern(place) % modulus != pick))
    };
    let fits = |pattern: &dyn Fn(u8) -> u8| misses(pattern).is_empty();
    let (place, first) = defined().next()?;
    if first < count && fits(&|_| first) {
        return Some(sel.emit(DUP_LANE.of(ty), (a, i64::from(first))));
    }
    for half in 0..2 {
        let forms = match () {
            _ if fits(&|place| place % 2 * count + half * count / 2 + place / 2) => &ZIP,
            _ if fits(&|place| 2 * place + half) => &UZP,
            _ if fits(&|place| place % 2 * count + place / 2 * 2 + half) => &TRN,
            _ => continue,
        };
        return Some(sel.emit(forms[usize::from(half)].of(ty), (a, b)));
    }
    let start = (first + modulus - place) % modulus;
    if start < count && fits(&|place| start + place) {
        return Some(sel.emit(&EXT, (a, b, i64::from(start * size))));
    }
    let mut spans = [2, 4, 8].into_iter().zip(&REVERSE_LANES).filter(|&(span, _)| span > size);
    if let Some((_, forms)) = spans.find(|(span, _)| fits(&|place| place ^ (span / size - 1))) {
        return Some(sel.emit(forms.of(ty), (a,)));
    }
    let [(place, pick)] = misses(&|place| place)[..] else { return None };
    Some(
        sel.emit(LANE_TO_LANE.of(ty), (a, i64::from(place), if pick < count { a } else { b }, i64::from(pick % count))),
    )
}

/// A constant whose lanes of 16 or 32 bits are one byte, or its complement.
pub fn small_splat(sel: &mut Selector, size: u32, bits: u128) -> Option<Reg> {
    let known = u128::MAX >> (128 - 8 * size);
    for (forms, bits) in MOVI_LANES.iter().zip([bits, !bits]) {
        let repeated = |ty: &Type| u128::MAX / ((1 << ty.bits()) - 1) * u128::from(bits as u8);
        if let Some(ty) = [Type::I16, Type::I32].into_iter().find(|ty| (repeated(ty) ^ bits) & known == 0) {
            return Some(sel.emit(forms.of(ty), (i64::from(bits as u8),)));
        }
    }
    None
}

pub fn extract(sel: &mut Selector, vector: Value, lane: Value) -> Reg {
    let (ty, lane, vector) = (sel.func.ty(vector).element(), lane_index(sel, lane), sel.reg(vector));
    match lane {
        0 => first_lane(sel, vector, ty),
        _ => sel.emit(if ty.is_float() { &LANE_TO_FLOAT } else { &LANE_TO_INT }.of(ty), (vector, lane)),
    }
}

/// An integer is zero-extended.
pub fn first_lane(sel: &mut Selector, vector: Reg, ty: Type) -> Reg {
    if ty.is_float() { vector } else { sel.emit(LANE_TO_INT.of(ty), (vector, 0)) }
}

pub fn insert(sel: &mut Selector, vector: Value, element: Value, lane: Value) -> Reg {
    let (ty, lane) = (sel.func.ty(element), lane_index(sel, lane));
    if sel.is_undefined(vector) {
        return splat(sel, element);
    }
    let vector = sel.reg(vector);
    let (source, from) = match sel.foldable(element) {
        Some((Op::ExtractElement, &[source, from])) => (source, lane_index(sel, from)),
        _ if ty.is_float() => (element, 0),
        _ => {
            let element = operand::or_zero(sel, element);
            return sel.emit(INT_TO_LANE.of(ty), (vector, lane, element));
        }
    };
    let source = sel.reg(source);
    sel.emit(LANE_TO_LANE.of(ty), (vector, lane, source, from))
}

fn lane_index(sel: &Selector, lane: Value) -> i64 {
    sel.func.as_u64(lane).expect("a legal lane index is a constant") as i64
}
