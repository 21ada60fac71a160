//! Joins instructions that do as one: two loads or stores of neighbours, an access with the step of its pointer, and a
//! subtraction with the compare of its operands.
//!
//! It works on the finished listing, where spills have their places too. Each instruction looks back over a few others in
//! its straight line, and one of the two partners moves to the other if what lies between allows it.

use ir::Type;
use isel::machine::{Address, AddressMode, Arg, Base, Kind, Reg, RegSet, Role};

use super::declare::{Arithmetic, Family};
use super::encoding::register;
use super::forms::*;
use super::operand::{self, Operand};
use super::regs::SP;
use super::{Form, Inst, Item};

/// How many instructions one looks back.
const WINDOW: usize = 12;

static PAIRS: [(&Family, &Family); 5] = [
    (&LOAD, &LOAD_PAIR),
    (&STORE, &STORE_PAIR),
    (&LDRSW, &LDPSW),
    (&LOAD_FLOAT, &LOAD_FLOAT_PAIR),
    (&STORE_FLOAT, &STORE_FLOAT_PAIR),
];

pub fn run(items: &mut Vec<Item>) {
    let mut merged = Vec::with_capacity(items.len());
    // The effects of the last instructions of `merged`, as far back as they may be reordered.
    let mut recent = Vec::new();
    for item in items.drain(..) {
        let Some((inst, effects)) = plain(&item) else {
            recent.clear();
            merged.push(item);
            continue;
        };
        let start = merged.len() - recent.len();
        match find_partner(inst, &effects, &merged[start..], &recent) {
            Some((index, joined, meeting)) => {
                let place = if meeting == Meeting::AtEarlier { index } else { recent.len() - 1 };
                recent.remove(index);
                merged.remove(start + index);
                recent.insert(place, Effects::of(&joined));
                merged.insert(start + place, Item::Inst(joined));
            }
            None => {
                recent.push(effects);
                merged.push(item);
            }
        }
    }
    *items = merged;
}

fn plain(item: &Item) -> Option<(&Inst, Effects)> {
    let Item::Inst(inst) = item else { return None };
    let is_plain = matches!(
        inst.form.kind,
        Kind::Pure | Kind::Address | Kind::ZeroExtend(_) | Kind::Compare | Kind::SaveFlag | Kind::RestoreFlag
    );
    // A volatile access has an argument beyond its roles.
    (is_plain && inst.args.len() == inst.form.roles().len()).then(|| (inst, Effects::of(inst)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meeting {
    AtEarlier,
    AtLater,
}

/// The index of the partner among `earlier`, what the two become, and where.
fn find_partner(
    inst: &Inst,
    effects: &Effects,
    earlier: &[Item],
    recent: &[Effects],
) -> Option<(usize, Inst, Meeting)> {
    let step = pointer_step(inst);
    let base = step.or_else(|| effects.access?.at).map(|(base, _)| base);
    let (subtracts, compares) = (shape_in(&SUB, inst).is_some(), shape_in(&CMP, inst).is_some());
    if base.is_none() && !subtracts && !compares {
        return None;
    }
    for (index, theirs) in recent.iter().enumerate().rev().take(WINDOW) {
        let (Item::Inst(other), between) = (&earlier[index], &recent[index + 1..]) else { break };
        let joined = match step {
            _ if compares => {
                with_flags(other, inst).filter(|_| register(other.args[0]).is_some_and(|to| !effects.reads(to)))
            }
            _ if subtracts && other.form.kind == Kind::Compare => with_flags(inst, other),
            Some((base, step)) => with_step_after(other, base, step),
            None => paired(other, inst).or_else(|| with_step_before(inst, pointer_step(other)?)),
        };
        if let Some(joined) = joined {
            // A compare stays where it is, so the flags do too.
            let passes = |moving: &Effects| between.iter().all(|passed| moving.commutes_with(passed));
            if !compares && passes(effects) {
                return Some((index, joined, Meeting::AtEarlier));
            } else if other.form.kind != Kind::Compare && passes(theirs) {
                return Some((index, joined, Meeting::AtLater));
            }
        }
        // Offsets from the base say nothing across this.
        if base.is_some_and(|base| theirs.writes(base)) {
            break;
        }
    }
    None
}

/// Which of an operation's shapes the instruction has, if any.
fn shape_in(forms: &Arithmetic, inst: &Inst) -> Option<usize> {
    forms.shapes().iter().position(|family| family.contains(inst.form))
}

fn with_flags(subtraction: &Inst, compare: &Inst) -> Option<Inst> {
    let shape = shape_in(&SUB, subtraction).filter(|&shape| shape_in(&CMP, compare) == Some(shape))?;
    let (bits, args) = (subtraction.form.encoding.bits, &subtraction.args);
    let is_same =
        bits == compare.form.encoding.bits && args[1..] == compare.args[..] && register(args[0]) != Some(SP.into());
    is_same.then(|| Inst { form: SUBS.shapes()[shape].of(Type::int(bits.into())), ..subtraction.clone() })
}

/// The register and the amount of `add x, x, amount`.
fn pointer_step(inst: &Inst) -> Option<(Reg, i32)> {
    let &[to, Arg::Use(from), Arg::Imm(amount)] = &inst.args[..] else { return None };
    let (_, sign) = [(&ADD, 1), (&SUB, -1)].into_iter().find(|(forms, _)| inst.form.is(forms.imm.of(Type::I64)))?;
    (register(to) == Some(from) && from != SP.into()).then_some((from, sign * amount as i32))
}

/// The base and offset of an access that has nothing else in its address.
fn simple_address(inst: &Inst) -> Option<(Reg, i32)> {
    match (inst.form.encoding.operands.last()?, inst.args.last()?) {
        (
            Operand::Memory | Operand::PairMemory,
            &Arg::Mem(Address { base: Base::Reg(base), index: None, offset, mode: AddressMode::Plain, .. }),
        ) => Some((base, offset)),
        _ => None,
    }
}

fn paired(first: &Inst, second: &Inst) -> Option<Inst> {
    let (form, size) = (Some(first.form).filter(|form| form.is(second.form))?, first.form.encoding.unit_bytes());
    let ((base, first_offset), (other_base, second_offset)) = (simple_address(first)?, simple_address(second)?);
    let (low, high) = if first_offset < second_offset { (first, second) } else { (second, first) };
    let (offset, loaded) = (first_offset.min(second_offset), register(first.args[0]).filter(|_| is_load(form)));
    let are_neighbours =
        base == other_base && first_offset.abs_diff(second_offset) == size && operand::fits_pair(offset, size);
    if !are_neighbours || loaded.is_some_and(|loaded| loaded == base || Some(loaded) == register(second.args[0])) {
        return None;
    }
    let (_, pairs) = PAIRS.iter().find(|(singles, _)| singles.contains(form))?;
    let pair = pairs.with_lanes(Type::int(8 * size))?;
    Some(Inst { loc: first.loc, ..Inst::new(pair, (low.args[0], high.args[0], Address::at(base).plus(offset))) })
}

fn with_step_after(access: &Inst, base: Reg, step: i32) -> Option<Inst> {
    match simple_address(access).filter(|at| at.0 == base)?.1 {
        0 => writing_back(access, base, step, AddressMode::PostIndexed),
        offset if offset == step => writing_back(access, base, step, AddressMode::PreIndexed),
        _ => None,
    }
}

fn with_step_before(access: &Inst, (base, step): (Reg, i32)) -> Option<Inst> {
    match simple_address(access).filter(|at| at.0 == base)?.1 {
        0 => writing_back(access, base, step, AddressMode::PreIndexed),
        offset if offset == -step => writing_back(access, base, step, AddressMode::PostIndexed),
        _ => None,
    }
}

fn writing_back(access: &Inst, base: Reg, step: i32, mode: AddressMode) -> Option<Inst> {
    let mut joined = access.clone();
    let (address, data) = joined.args.split_last_mut()?;
    *address = Address { mode, ..Address::at(base).plus(step) }.into();
    let fits = if data.len() == 2 {
        operand::fits_pair(step, access.form.encoding.unit_bytes())
    } else {
        operand::is_short(step)
    };
    (fits && data.iter().all(|&arg| register(arg) != Some(base))).then_some(joined)
}

fn is_load(form: &Form) -> bool {
    matches!(form.roles(), [Role::Def(_), ..])
}

/// What an instruction reads and writes, but for the flags, which none that moves has to do with.
struct Effects {
    read: RegSet,
    written: RegSet,
    access: Option<Access>,
}

#[derive(Clone, Copy)]
struct Access {
    is_store: bool,
    at: Option<(Reg, i32)>,
    size: i32,
}

impl Effects {
    fn of(inst: &Inst) -> Self {
        let (mut read, mut written, mut access) = (RegSet::EMPTY, RegSet::EMPTY, None);
        let with = |set: RegSet, reg: Option<Reg>| reg.and_then(Reg::physical).map_or(set, |reg| set.with(reg));
        for (role, &arg) in inst.form.roles().iter().zip(&inst.args) {
            match (role, arg) {
                (Role::Def(_), _) => written = with(written, register(arg)),
                (Role::Tied(_), _) => (read, written) = (with(read, register(arg)), with(written, register(arg))),
                (_, Arg::Mem(Address { base, index, mode, .. })) => {
                    let base = if let Base::Reg(base) = base { Some(base) } else { None };
                    read = with(with(read, base), index);
                    written = with(
                        written,
                        base.filter(|_| matches!(mode, AddressMode::PreIndexed | AddressMode::PostIndexed)),
                    );
                    let size = inst.form.encoding.unit_bytes() as i32 * (inst.args.len() as i32 - 1);
                    access = (base.is_some() || index.is_some()).then(|| Access {
                        is_store: !is_load(inst.form),
                        at: simple_address(inst),
                        size,
                    });
                }
                _ => read = with(read, register(arg)),
            }
        }
        Self { read, written, access }
    }

    fn reads(&self, reg: Reg) -> bool {
        self.read.iter().any(|read| reg == read.into())
    }

    fn writes(&self, reg: Reg) -> bool {
        self.written.iter().any(|written| reg == written.into())
    }

    fn commutes_with(&self, other: &Self) -> bool {
        let disturbs = |a: &Self, b: &Self| a.written.intersection(b.read.union(b.written)) != RegSet::EMPTY;
        let may_overlap = |a: Access, b: Access| match (a.at, b.at) {
            (Some(from), Some(to)) if from.0 == to.0 => from.1 < to.1 + b.size && to.1 < from.1 + a.size,
            _ => true,
        };
        let conflicts =
            self.access.zip(other.access).is_some_and(|(a, b)| (a.is_store || b.is_store) && may_overlap(a, b));
        !disturbs(self, other) && !disturbs(other, self) && !conflicts
    }
}
