//! Addresses: a register or a symbol plus a constant, in some state space.

use ir::{BinOp, CastOp, Constant, Flags, Function, GlobalKind, Op, Signedness, Symbol, Type, Value};
use isel::code::{Reference, Via};
use isel::machine::{Address, Arg, Base, Reg};

use super::{calls, casts, integer, operand, text};
use crate::ptx::Selector;
use crate::ptx::forms::*;
use crate::ptx::space::Space;

/// How many `PtrAdd`s and casts one address looks through.
const MAX_STEPS: usize = 8;
/// Offsets stay this small, so that a frame's own offset can still be added.
const MAX_OFFSET: u64 = 1 << 24;

/// The space and the address that an access through `pointer` should use.
pub fn of(sel: &mut Selector, pointer: Value) -> (Space, Address) {
    let (base, offset) = strip_constants(sel, pointer);
    if let Some((space, address)) = named(sel, base) {
        return (space, address.plus(offset));
    }
    let space = Space::of(sel.func.ty(base));
    let (reg, offset) = hoist_addends(sel, base, offset).unwrap_or_else(|| (sel.reg(base), offset));
    // Once its address is taken, a device function's parameter is in local memory.
    let space = if space == Space::Param && !calls::in_kernel(sel) { Space::Local } else { space };
    (space, Address::at(reg).plus(offset))
}

fn strip_constants(sel: &Selector, mut pointer: Value) -> (Value, i32) {
    let mut offset = 0;
    for _ in 0..MAX_STEPS {
        let Some((Op::PtrAdd { stride }, &[base, index])) = sel.func.expr(pointer) else { break };
        let Some(total) = sel.func.as_i64(index).and_then(|index| displace(offset, index, stride)) else { break };
        (pointer, offset) = (base, total);
    }
    (pointer, offset)
}

fn displace(offset: i32, index: i64, stride: u32) -> Option<i32> {
    let total = index.checked_mul(stride.into())?.checked_add(offset.into())?;
    (total.unsigned_abs() <= MAX_OFFSET).then_some(total as i32)
}

/// A frame slot, a variable or a `byval` parameter, in whichever space the pointer has it.
fn named(sel: &mut Selector, pointer: Value) -> Option<(Space, Address)> {
    let source = sel.func.match_op(pointer, Op::Cast(CastOp::AddrSpaceCast)).map_or(pointer, |[source]| source);
    if let Some(slot) = sel.slot(source) {
        return Some((Space::Local, slot));
    }
    if let Some(param) = calls::byval_address(sel, source) {
        return Some((Space::Param, param));
    }
    let &Constant::Address(symbol, offset) = sel.func.as_constant(source)? else { return None };
    let address = Address::new(Base::Symbol(Reference { symbol, via: Via::Direct }), displace(0, offset, 1)?);
    Some((home(sel, symbol).filter(|&space| space != Space::Generic)?, address))
}

/// The space in which a symbol's address counts. That of a function needs no conversion.
fn home(sel: &Selector, symbol: Symbol) -> Option<Space> {
    match symbol {
        Symbol::Global(id) if let GlobalKind::Variable(variable) = &sel.cx.module.globals[id].kind => {
            Space::of_variable(variable.space)
        }
        _ => Some(Space::Generic),
    }
}

/// `index * stride`, where the index is an `i64`, or an `i32` with its extension.
#[derive(Clone, Copy)]
struct Term {
    index: Value,
    extension: Option<Signedness>,
    stride: u32,
}

/// Reads `base[i + c][j + d]` as `base[i][j]` and an offset, so that neighbouring accesses compute the same address,
/// which `ptxas` then computes once.
fn hoist_addends(sel: &mut Selector, mut pointer: Value, mut offset: i32) -> Option<(Reg, i32)> {
    let (mut terms, mut deepest) = (Vec::new(), None);
    while terms.len() < MAX_STEPS
        && let Some((Op::PtrAdd { stride }, &[base, index])) = sel.func.expr(pointer).filter(|_| sel.is_local(pointer))
    {
        let split = split_addend(sel.func, index, stride);
        let split = split.and_then(|(term, addend)| Some((term, displace(offset, addend, stride)?)));
        terms.push(split.map_or(Term { index, extension: None, stride }, |(term, _)| term));
        if let Some((_, total)) = split {
            (offset, deepest) = (total, Some((base, terms.len())));
        }
        pointer = base;
    }
    let (base, count) = deepest?;
    let base = sel.reg(base);
    Some((terms[..count].iter().rfold(base, |sum, &term| add_term(sel, sum, term)), offset))
}

/// The index less a constant, and that constant, if no wrapping comes between them.
fn split_addend(func: &Function, index: Value, stride: u32) -> Option<(Term, i64)> {
    let may_widen = |sum| func.ty(sum) == Type::I32 && operand::fits(stride.into(), Signedness::Signed);
    let (sum, extension) = match func.expr(index)? {
        (Op::Cast(CastOp::SExt), &[sum]) if may_widen(sum) => (sum, Some(Signedness::Signed)),
        (Op::Cast(CastOp::ZExt), &[sum]) if may_widen(sum) => (sum, Some(Signedness::Unsigned)),
        _ => (index, None),
    };
    let (Op::Binary(op), &[index, addend]) = func.expr(sum)? else { return None };
    let inst = func.def_inst(sum).filter(|&inst| func.is_sum(inst))?;
    let is_unsigned = extension == Some(Signedness::Unsigned);
    let no_wrap = if is_unsigned { Flags::NUW } else { Flags::NSW };
    // An `or` has no carries, and so wraps in neither reading.
    let distributes = extension.is_none() || op == BinOp::Or || func.flags(inst).contains(no_wrap);
    let addend = func.as_i64(addend).filter(|&addend| distributes && !(is_unsigned && addend < 0))?;
    Some((Term { index, extension, stride }, addend))
}

fn add_term(sel: &mut Selector, base: Reg, Term { index, extension, stride }: Term) -> Reg {
    let bytes = match extension {
        None => integer::scale(sel, index, stride.into()),
        Some(signedness) if stride == 1 => casts::extend(sel, index, Type::I64, signedness).into(),
        Some(signedness) => {
            let factors = [operand::of(sel, index), Arg::Imm(stride.into())];
            integer::mul_wide(sel, signedness, factors).into()
        }
    };
    sel.emit(ADD.of(Type::I64), (base, bytes))
}

/// `base + index * stride`
pub fn advance(sel: &mut Selector, base: Value, index: Value, stride: u32) -> Reg {
    let inputs = (operand::of(sel, base), integer::scale(sel, index, stride.into()));
    sel.emit(ADD.of(Type::I64), inputs)
}

/// A constant address, in the space of its type.
pub fn of_symbol(sel: &mut Selector, pointer: Value) -> Reg {
    let Some(&Constant::Address(symbol, offset)) = sel.func.as_constant(pointer) else {
        unreachable!("the constant is an address")
    };
    let ty = sel.func.ty(pointer);
    let start = in_own_space(sel, Address::new(Base::Symbol(Reference { symbol, via: Via::Direct }), 0));
    let wanted = if ty.is_ptr() { Space::of(ty) } else { Space::Generic };
    let start = convert_reg(sel, start, home(sel, symbol).unwrap_or(wanted), wanted);
    plus(sel, start, offset)
}

/// The generic address of something that has a name in `space`.
pub fn generic(sel: &mut Selector, space: Space, address: Address) -> Reg {
    let reg = in_own_space(sel, address);
    convert_reg(sel, reg, space, Space::Generic)
}

fn in_own_space(sel: &mut Selector, address: Address) -> Reg {
    let start = sel.emit(&MOV_ADDRESS, (Address { offset: 0, ..address },));
    plus(sel, start, address.offset.into())
}

fn plus(sel: &mut Selector, reg: Reg, offset: i64) -> Reg {
    if offset == 0 { reg } else { sel.emit(ADD.of(Type::I64), (reg, offset)) }
}

/// What `addrspacecast` does.
pub fn convert(sel: &mut Selector, pointer: Value, to: Space) -> Reg {
    let (reg, from) = match named(sel, pointer) {
        Some((space, address)) => (in_own_space(sel, address), space),
        None => (sel.reg(pointer), Space::of(sel.func.ty(pointer))),
    };
    convert_reg(sel, reg, from, to)
}

pub fn convert_reg(sel: &mut Selector, mut reg: Reg, from: Space, to: Space) -> Reg {
    for (direction, space) in [("", from), (".to", to)] {
        if from != to && space != Space::Generic {
            let modifiers = text(sel, format!("{direction}{space}"));
            reg = sel.emit(&CVTA, (modifiers, reg));
        }
    }
    reg
}
