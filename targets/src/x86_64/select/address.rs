//! Matches pointer arithmetic and sums to `base + index * scale + offset`.

use ir::{BinOp, Op, Type, Value};
use isel::machine::{Address, Base, Reg};

use super::{integer, operand};
use crate::x86_64::Selector;
use crate::x86_64::forms::{ADD, LEA};

/// How many `PtrAdd`s one address looks through.
const MAX_STEPS: usize = 6;
/// Offsets stay this small, so that a symbol plus one is within reach, and a frame's own offset can still be added.
pub const MAX_OFFSET: u64 = 1 << 24;

/// `base + index * stride + offset`, still in terms of IR values.
#[derive(Clone, Copy)]
struct Sum {
    base: Value,
    index: Option<(Value, u32)>,
    offset: i32,
}

/// The address that a load or store through `pointer` should use.
pub fn of(sel: &mut Selector, pointer: Value) -> Address {
    let sum = gather(sel, Sum { base: pointer, index: None, offset: 0 }, true);
    to_address(sel, sum)
}

/// Selects the `PtrAdd` that defines `pointer`.
pub fn compute(sel: &mut Selector, pointer: Value) -> Reg {
    let root = step(sel, Sum { base: pointer, index: None, offset: 0 }).expect("the index is free");
    let sum = gather(sel, root, true);
    if let Sum { base, index: Some((index, 1)), offset: 0 } = sum
        && sel.slot(base).is_none()
    {
        return integer::alu(sel, &ADD, base, index);
    }
    match to_address(sel, sum) {
        Address { base: Base::Reg(base), index: None, offset, .. } => {
            sel.emit(ADD.imm.of(Type::PTR), (base, i64::from(offset)))
        }
        address => sel.emit(LEA.of(Type::PTR), (address,)),
    }
}

/// Looks through the `PtrAdd`s under `sum.base` while that pays. `is_exclusive` says that nothing else looks this far.
fn gather(sel: &Selector, mut sum: Sum, mut is_exclusive: bool) -> Sum {
    for _ in 0..MAX_STEPS {
        // A pointer that a later user needs is in a register here anyway.
        let Some(next) = step(sel, sum).filter(|_| !sel.is_wanted(sum.base)) else { break };
        is_exclusive &= sel.foldable(sum.base).is_some();
        let pays = match (sum.index, next.index) {
            (None, Some((_, 1 | 2 | 4 | 8))) => is_exclusive || sel.is_local(sum.base),
            (None, Some(_)) => is_exclusive,
            _ => true,
        };
        if !pays {
            break;
        }
        sum = next;
    }
    sum
}

/// Absorbs the `PtrAdd` that defines `sum.base`, if there is room for it.
fn step(sel: &Selector, sum: Sum) -> Option<Sum> {
    let (Op::PtrAdd { stride }, &[base, index]) = sel.func.expr(sum.base)? else { return None };
    if let Some(offset) = sel.func.as_i64(index).and_then(|index| displace(sum.offset, index, stride)) {
        return Some(Sum { base, offset, ..sum });
    }
    sum.index.is_none().then(|| refine_index(sel, Sum { base, index: Some((index, stride)), ..sum }))
}

fn displace(offset: i32, index: i64, stride: u32) -> Option<i32> {
    let total = index.checked_mul(stride.into())?.checked_add(offset.into())?;
    (total.unsigned_abs() <= MAX_OFFSET).then_some(total as i32)
}

/// Moves a constant addend of the index into the offset, and a small shift into the scale.
fn refine_index(sel: &Selector, mut sum: Sum) -> Sum {
    while let Some((index, stride)) = sum.index
        && let Some((Op::Binary(op), &[inner, constant])) = sel.func.expr(index).filter(|_| !sel.is_wanted(index))
        && let Some(constant) = sel.func.as_i64(constant)
        && (sel.is_local(index) || sel.foldable(index).is_some())
    {
        match op {
            _ if sel.is_addition(index) => {
                let Some(offset) = displace(sum.offset, constant, stride) else { break };
                return Sum { index: Some((inner, stride)), offset, ..sum };
            }
            BinOp::Shl if (1..=3).contains(&constant) && matches!(u64::from(stride) << constant, 2 | 4 | 8) => {
                sum.index = Some((inner, stride << constant));
            }
            _ => break,
        }
    }
    sum
}

fn to_address(sel: &mut Selector, Sum { base, index, offset }: Sum) -> Address {
    let start = sel.slot(base).or_else(|| index.is_none().then(|| symbol(sel, base))?);
    let address = start.unwrap_or_else(|| Address::at(sel.reg(base))).plus(offset);
    let Some((index, stride)) = index else { return address };
    let scale = 1 << stride.trailing_zeros().min(3);
    let index = sel.reg(index);
    address.indexed(integer::multiply_by(sel, Type::I64, index, (stride / scale).into()), scale as u8)
}

/// A symbol that an instruction can address relative to itself.
pub fn symbol(sel: &Selector, pointer: Value) -> Option<Address> {
    sel.target.relocation.near_address(sel.cx.module, sel.func.as_constant(pointer)?, MAX_OFFSET)
}

/// `a + b` as one `lea`, if that absorbs an operand's own add or shift. `b` is the constant, if either is.
pub fn of_sum(sel: &mut Selector, a: Value, b: Value) -> Option<Address> {
    let (terms, offset) = match (operand::immediate(sel, b), addends(sel, a), addends(sel, b)) {
        (Some(offset), Some(terms), _) if operand::immediate(sel, terms.1).is_none() => (terms, offset),
        (Some(offset), ..) => {
            let (index, scale) = scaled(sel, a)?;
            let index = sel.reg(index);
            let address = if scale == 2 {
                Address::at(index).indexed(index, 1)
            } else {
                Address::new(Base::None, 0).indexed(index, scale)
            };
            return Some(address.plus(offset as i32));
        }
        (_, Some((x, constant)), _) if let Some(offset) = operand::immediate(sel, constant) => ((x, b), offset),
        (.., Some((y, constant))) if let Some(offset) = operand::immediate(sel, constant) => ((a, y), offset),
        _ if scaled(sel, a).or(scaled(sel, b)).is_some() => ((a, b), 0),
        _ => return None,
    };
    let (base, (index, scale)) = match (scaled(sel, terms.0), scaled(sel, terms.1)) {
        (Some(index), None) => (terms.1, index),
        (_, index) => (terms.0, index.unwrap_or((terms.1, 1))),
    };
    Some(Address::at(sel.reg(base)).indexed(sel.reg(index), scale).plus(offset as i32))
}

/// The operands of an add that may be folded, unless it can fold a load itself.
fn addends(sel: &Selector, value: Value) -> Option<(Value, Value)> {
    let (_, &[a, b]) = sel.foldable(value).filter(|_| sel.is_addition(value))? else { return None };
    (!operand::is_wide_load(sel, a) && !operand::is_wide_load(sel, b)).then_some((a, b))
}

fn scaled(sel: &Selector, value: Value) -> Option<(Value, u8)> {
    let (Op::Binary(BinOp::Shl), &[index, shift]) = sel.foldable(value)? else { return None };
    sel.func.as_u64(shift).filter(|shift| (1..=3).contains(shift)).map(|shift| (index, 1 << shift))
}
