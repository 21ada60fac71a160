//! Matches pointer arithmetic to a base with an offset, or with an index that is scaled by the size of the access.

use ir::{Op, Symbol, Type, Value};
use isel::code::Reference;
use isel::machine::{Address, AddressMode, Base, Reg};

use super::{integer, multiply, operand};
use crate::aarch64::Selector;
use crate::aarch64::forms::{ADD, SUB};
use crate::aarch64::operand::{Extension, Shift, fits, fits_pair};

/// How many `PtrAdd`s one address looks through.
const MAX_STEPS: usize = 6;
/// Offsets stay this small, so that a symbol plus one is within reach, and a frame's own offset can still be added.
const MAX_OFFSET: u64 = 1 << 20;

/// The address that an access of `size` bytes through `pointer` should use.
pub fn of(sel: &mut Selector, pointer: Value, size: u32) -> Address {
    let (base, offset) = gather(sel, pointer, |offset| fits(offset, size));
    if let Some(address) =
        sel.slot(base).or_else(|| symbol(sel, base).filter(|&at| is_aligned(sel, at.plus(offset), size)))
    {
        return address.plus(offset);
    }
    if let Some((Op::PtrAdd { stride }, &[start, index])) =
        sel.func.expr(base).filter(|_| offset == 0 && !sel.is_wanted(base))
        && (sel.is_local(base) || sel.foldable(base).is_some())
        && let (index, scale) = scaled(sel, index, stride, size)
        && (scale == 1 || scale == size)
    {
        let start = Address::at(sel.reg(start));
        return indexed(sel, start, index, scale as u8);
    }
    Address::at(sel.reg(base)).plus(offset)
}

/// An index and its scale, with a shift moved into the latter if that makes it `size`.
fn scaled(sel: &Selector, index: Value, stride: u32, size: u32) -> (Value, u32) {
    match operand::left_shifted(sel, index) {
        (inner, shift @ 1..=4) if u64::from(stride) << shift == size.into() => (inner, size),
        _ => (index, stride),
    }
}

/// An index is extended at no cost.
pub fn indexed(sel: &mut Selector, base: Address, index: Value, scale: u8) -> Address {
    match multiply::word_in(sel, index)
        .filter(|_| !sel.is_wanted(index) && (sel.is_local(index) || sel.foldable(index).is_some()))
    {
        Some((narrow, signedness)) => {
            Address { mode: AddressMode::Extended(signedness), ..base.indexed(sel.reg(narrow), scale) }
        }
        None => base.indexed(sel.reg(index), scale),
    }
}

/// Adds up the constant steps that lead to `base`. An offset that does not fit takes an instruction, so it is left to a
/// pointer that others use too.
fn gather(sel: &Selector, mut base: Value, fits: impl Fn(i32) -> bool) -> (Value, i32) {
    let mut offset = 0;
    for _ in 0..MAX_STEPS {
        // A pointer that a later user needs is in a register here anyway.
        let Some((Op::PtrAdd { stride }, &[inner, index])) = sel.func.expr(base).filter(|_| !sel.is_wanted(base))
        else {
            break;
        };
        let total =
            sel.func.as_i64(index).and_then(|index| index.checked_mul(stride.into())?.checked_add(offset.into()));
        match total.filter(|total| total.unsigned_abs() <= MAX_OFFSET).map(|total| total as i32) {
            Some(total) if fits(total) || sel.foldable(base).is_some() => (base, offset) = (inner, total),
            _ => break,
        }
    }
    (base, offset)
}

/// Selects a `PtrAdd`.
pub fn compute(sel: &mut Selector, base: Value, index: Value, stride: u32) -> Reg {
    if let Some(bytes) = sel.func.as_i64(index).map(|index| index.wrapping_mul(stride.into())) {
        let (base, more) = gather(sel, base, |_| false);
        let base = sel.reg(base);
        return integer::add_constant(sel, Type::PTR, base, bytes.wrapping_add(more.into()));
    }
    if stride == 1
        && let Some(sum) = multiply::accumulate(sel, ir::BinOp::Add, base, index)
    {
        return sum;
    }
    let (base, negated) = (sel.reg(base), integer::negated(sel, index).filter(|_| stride.is_power_of_two()));
    let (forms, index) = negated.map_or((&ADD, index), |index| (&SUB, index));
    let (inner, shift) = operand::left_shifted(sel, index);
    match shift + stride.trailing_zeros() {
        _ if stride == 1 => operand::for_arithmetic(sel, forms, index).after(base).emit(sel),
        _ if !stride.is_power_of_two() => multiply::add_scaled(sel, base, index, stride),
        shift @ ..=Extension::MAX_SHIFT if let Some((narrow, kind)) = operand::paying_extension(sel, inner) => {
            let inputs = (base, sel.reg(narrow), kind.shifted_by(shift));
            sel.emit(forms.extended.of(Type::PTR), inputs)
        }
        shift @ ..64 => {
            let inputs = (base, sel.reg(inner), Shift::Left.by(shift));
            sel.emit(forms.shifted.of(Type::PTR), inputs)
        }
        _ => base,
    }
}

/// A symbol that code can address relative to itself.
pub fn symbol(sel: &Selector, pointer: Value) -> Option<Address> {
    sel.target.relocation.near_address(sel.cx.module, sel.func.as_constant(pointer)?, MAX_OFFSET)
}

/// An access scales the low bits of a symbol's address like any offset.
fn is_aligned(sel: &Selector, address: Address, size: u32) -> bool {
    let Base::Symbol(Reference { symbol: Symbol::Global(id), .. }) = address.base else { return false };
    sel.cx.module.globals[id].align.bytes() >= size.into() && address.offset % size as i32 == 0
}

/// The address for a pair of words, if that takes no instruction of its own.
pub fn for_pair(sel: &mut Selector, pointer: Value) -> Option<Address> {
    let (base, offset) = gather(sel, pointer, |offset| fits(offset, 16));
    let is_near = fits_pair(offset, 8) && sel.func.as_constant(base).is_none();
    is_near.then(|| sel.slot(base).unwrap_or_else(|| Address::at(sel.reg(base))).plus(offset))
}
