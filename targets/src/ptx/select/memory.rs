//! Loads and stores.

use ir::{Access, AtomicOrdering, Flags, InstId, Result, Signedness, Type, Value};
use isel::machine::{Address, Arg, Reg};

use super::{address, atomic, casts, operand, refuse, text};
use crate::ptx::Selector;
use crate::ptx::forms::{LOAD, STORE};
use crate::ptx::space::Space;

/// Where an access goes, and how.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub qualifiers: &'a str,
    pub address: Address,
    pub access: Access,
}

pub fn load(sel: &mut Selector, inst: InstId, access: Access, pointer: Value) -> Reg {
    let (space, address) = address::of(sel, pointer);
    let mut qualifiers = qualify(sel, space, access, AtomicOrdering::Acquire);
    if space == Space::Global && access.is_simple() && sel.func.flags(inst).contains(Flags::INVARIANT) {
        qualifiers += ".nc";
    }
    load_from(sel, sel.func.ty(sel.func.result(inst)), Place { qualifiers: &qualifiers, address, access })
}

pub fn store(sel: &mut Selector, inst: InstId, access: Access, value: Value, pointer: Value) -> Result<()> {
    let (space, address) = address::of(sel, pointer);
    if matches!(space, Space::Const | Space::Param) {
        return Err(refuse(sel, inst, format_args!("a store to `{space}` memory")));
    }
    let (ty, value) = (sel.func.ty(value), operand::of(sel, value));
    let qualifiers = qualify(sel, space, access, AtomicOrdering::Release);
    store_to(sel, ty, value, Place { qualifiers: &qualifiers, address, access });
    Ok(())
}

/// An access's qualifiers, after the fence that it may need. `strongest` is the ordering that its instruction can have.
fn qualify(sel: &mut Selector, space: Space, access: Access, strongest: AtomicOrdering) -> String {
    use AtomicOrdering::*;
    let scope = atomic::scope(sel, access.scope);
    match access.atomic {
        _ if !space.is_shared_by_threads() => space.to_string(),
        None if access.volatile => format!(".volatile{space}"),
        None => space.to_string(),
        Some(Unordered | Monotonic) => format!(".relaxed{scope}{space}"),
        Some(ordering) => {
            if ordering == SeqCst {
                atomic::fence(sel, SeqCst, access.scope);
            }
            format!(".{strongest}{scope}{space}")
        }
    }
}

pub fn load_from(sel: &mut Selector, ty: Type, from: Place) -> Reg {
    let ([qualifiers, name], [bits, align]) = describe(sel, ty, from);
    let held_as = if ty == Type::I1 { Type::I8 } else { ty };
    let reg = sel.emit(LOAD.of(held_as), &[qualifiers, name, from.address.into(), bits, align][..]);
    if ty == Type::I1 { casts::low_bit(sel, reg) } else { reg }
}

pub fn store_to(sel: &mut Selector, ty: Type, value: Arg, to: Place) {
    let (ty, value) = match value {
        Arg::Use(bit) if ty == Type::I1 => {
            (Type::I8, casts::extend_reg(sel, bit, ty, Type::I32, Signedness::Unsigned).into())
        }
        // A vector store has no role that would say how to spell a float.
        Arg::Imm(_) if ty.is_float() => (ty, operand::in_register(sel, value, ty).into()),
        _ => (ty, value),
    };
    let ([qualifiers, name], [bits, align]) = describe(sel, ty, to);
    sel.effect(STORE.of(ty), &[qualifiers, name, to.address.into(), value, bits, align][..]);
}

/// The two texts and the two numbers of a load or store.
fn describe(sel: &mut Selector, ty: Type, place: Place) -> ([Arg; 2], [Arg; 2]) {
    let bits = 8 * ty.store_size();
    let letter = match bits {
        _ if !ty.is_float() => 'u',
        16 => 'b',
        _ => 'f',
    };
    let texts = [text(sel, place.qualifiers), text(sel, format!(".{letter}{bits}"))];
    let align = if place.access.is_simple() { place.access.align.bytes() as i64 } else { 0 };
    (texts.map(Arg::Text), [Arg::Imm(bits.into()), Arg::Imm(align)])
}
