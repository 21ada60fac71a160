//! Vectors of up to 128 bits, in NEON. A shorter one is in the low lanes, and the rest of its register is arbitrary.

use ir::{BinOp, Constant, Op, Type, Value};
use isel::machine::Reg;

use super::{constants, operand};
use crate::aarch64::forms::*;
use crate::aarch64::{Form, Selector};

/// In a table lookup, an index that picks nothing.
const NO_BYTE: u8 = 0xff;
/// More take longer than a table lookup.
const MAX_LANE_MOVES: usize = 2;

/// The instruction for a lane-wise operation, if there is one.
pub fn binary_form(op: BinOp, ty: Type) -> Option<&'static Form> {
    let bytes = Type::I8.vector(ty.store_size());
    let (forms, ty) = match op {
        BinOp::And => (&VECTOR_AND, bytes),
        BinOp::Or => (&VECTOR_ORR, bytes),
        BinOp::Xor => (&VECTOR_EOR, bytes),
        BinOp::Add => (&VECTOR_ADD, ty),
        BinOp::Sub => (&VECTOR_SUB, ty),
        BinOp::Mul => (&VECTOR_MUL, ty),
        BinOp::FAdd => (&VECTOR_FADD, ty),
        BinOp::FSub => (&VECTOR_FSUB, ty),
        BinOp::FMul => (&VECTOR_FMUL, ty),
        BinOp::FDiv => (&VECTOR_FDIV, ty),
        _ => return None,
    };
    forms.with_lanes(ty)
}

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let inputs = (sel.reg(a), sel.reg(b));
    sel.emit(binary_form(op, sel.func.ty(a)).expect("the operation is legal"), inputs)
}

/// A select between whole registers, by a general register of all ones or all zeros.
pub fn blend(sel: &mut Selector, mask: Reg, then: Value, otherwise: Value) -> Reg {
    let inputs = (sel.emit(DUP.of(Type::I8), (mask,)), sel.reg(then), sel.reg(otherwise));
    sel.emit(&BSL, inputs)
}

/// One lane everywhere is `dup`, and a source with a few lanes changed is a move for each. Anything else looks its bytes up
/// in one source and then in the other.
pub fn shuffle(sel: &mut Selector, sources: [Value; 2], mask: Value) -> Reg {
    let (func, ty) = (sel.func, sel.func.ty(sources[0]));
    let lanes = if let Some(Constant::Vector(lanes)) = func.as_constant(mask) { &lanes[..] } else { &[] };
    let picked = |&lane: &Value| {
        let (index, count) = (func.as_u64(lane)?, u64::from(ty.lanes()));
        Some(((index / count) as usize, (index % count) as u8)).filter(|&(source, _)| source < 2)
    };
    let first = lanes.iter().find_map(picked).unwrap_or((0, 0));
    if lanes.iter().filter_map(picked).all(|pick| pick == first) {
        return match sel.foldable(sources[first.0]) {
            Some((Op::InsertElement, &[_, element, lane])) if lane_index(sel, lane) == first.1.into() => {
                splat(sel, element)
            }
            _ => {
                let source = sel.reg(sources[first.0]);
                sel.emit(DUP_LANE.of(ty.element()), (source, i64::from(first.1)))
            }
        };
    }
    let changes = |kept: usize| {
        (0..).zip(lanes).filter_map(move |(to, lane)| Some((to, picked(lane).filter(|&pick| pick != (kept, to))?)))
    };
    let kept = usize::from(changes(1).count() < changes(0).count());
    if changes(kept).count() <= MAX_LANE_MOVES {
        return changes(kept).fold(sel.reg_or_undefined(sources[kept]), |vector, (to, (source, from))| {
            let inputs = (vector, i64::from(to), sel.reg(sources[source]), i64::from(from));
            sel.emit(LANE_TO_LANE.of(ty.element()), inputs)
        });
    }

    let (size, mut result) = (ty.element().store_size() as u8, None);
    for (which, source) in sources.into_iter().enumerate() {
        let mut indices = [NO_BYTE; 16];
        for (bytes, pick) in indices.chunks_mut(size.into()).zip(lanes.iter().map(picked)) {
            if let Some((_, lane)) = pick.filter(|pick| pick.0 == which) {
                bytes.iter_mut().zip(lane * size..).for_each(|(byte, index)| *byte = index);
            }
        }
        if indices != [NO_BYTE; 16] {
            let (table, indices) =
                (sel.reg(source), constants::in_v_register(sel, Type::F128, u128::from_le_bytes(indices)));
            result = Some(match result {
                None => sel.emit(&TBL, (table, indices)),
                Some(partial) => sel.emit(&TBX, (partial, table, indices)),
            });
        }
    }
    result.expect("some lane is picked")
}

pub fn extract(sel: &mut Selector, vector: Value, lane: Value) -> Reg {
    let (ty, lane, vector) = (sel.func.ty(vector).element(), lane_index(sel, lane), sel.reg(vector));
    match (ty.is_float(), lane) {
        (true, 0) => vector,
        (true, _) => sel.emit(LANE_TO_FLOAT.of(ty), (vector, lane)),
        (false, _) => sel.emit(LANE_TO_INT.of(ty), (vector, lane)),
    }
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

fn splat(sel: &mut Selector, element: Value) -> Reg {
    let (ty, element) = (sel.func.ty(element), sel.reg(element));
    match ty.bits() {
        _ if ty.is_float() => sel.emit(DUP_LANE.of(ty), (element, 0)),
        64 => sel.emit(&DUP64, (element,)),
        _ => sel.emit(DUP.of(ty), (element,)),
    }
}

fn lane_index(sel: &Selector, lane: Value) -> i64 {
    sel.func.as_u64(lane).expect("a legal lane index is a constant") as i64
}
