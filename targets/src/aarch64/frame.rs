//! Stack frames.
//!
//! From the top: stack arguments, saved registers with the frame record lowest, slots, spills, dynamic allocas, outgoing
//! arguments. In a small frame the slots and spills lie above the saved registers, so that the first store makes room
//! for all. Each area is aligned to 16 bytes.

use ir::{Align, Protection, Type};
use isel::code::Unwind;
use isel::machine::{Address, AddressMode, Area, Bank, FrameNeeds, Labels, PhysReg, RegSet};
use smallvec::SmallVec;

use super::encoding::Encoding;
use super::expand::Code;
use super::forms::*;
use super::regs::{FP, LR, SCRATCH, SP, dwarf, hint};
use super::{Inst, Item, operand};

pub const STACK_ALIGN: Align = Align::at_least(16);
/// Less than this is reserved without touching it. With the callee's first store, that stays short of a page.
const MAX_UNPROBED: i32 = FrameNeeds::PAGE / 2;

pub struct Frame {
    has_record: bool,
    is_floating: bool,
    signs_link: bool,
    /// Loading the saved half of one of these would clear the other, which the body has put back.
    kept: RegSet,
    /// From the lowest up, one or two registers in each 16 bytes.
    saved: SmallVec<[SmallVec<[PhysReg; 2]>; 8]>,
    /// What the first store takes from the stack pointer, and what is taken after the last.
    pushed: i32,
    reserved: i32,
    /// How far below the canonical frame address (CFA) the areas start.
    slots_depth: i32,
    spills_depth: i32,
    outgoing_bytes: i32,
    align: Align,
}

impl isel::Frame<Encoding> for Frame {
    fn new(needs: &FrameNeeds, saved: RegSet) -> Self {
        let is_floating = needs.is_floating(STACK_ALIGN);
        let has_record = is_floating || needs.wants_frame_pointer && (needs.has_calls || needs.links_leaf);
        let linkage = has_record.then_some(FP).into_iter().chain((has_record || needs.has_calls).then_some(LR));
        let regs: SmallVec<[_; 20]> = linkage.chain(saved.iter()).collect();
        let banks = regs.chunk_by(|a, b| a.bank() == b.bank());
        let saved: SmallVec<[SmallVec<_>; 8]> =
            banks.flat_map(|bank| bank.chunks(2)).map(SmallVec::from_slice).collect();

        let align = needs.outgoing_align.max(STACK_ALIGN);
        let [slots, spills] =
            [needs.slot_bytes, needs.spill_bytes].map(|bytes| STACK_ALIGN.round_up(bytes.into()) as i32);
        let (saves, outgoing_bytes) = (16 * saved.len() as i32, align.round_up(needs.outgoing_bytes.into()) as i32);
        let all = saves + slots + spills;
        let is_small = !is_floating
            && saved.first().is_some_and(|first| {
                if first.len() == 2 { operand::fits_pair(all, 8) } else { operand::is_short(all) }
            });
        let (pushed, slots_depth) = if is_small { (all, slots) } else { (saves, saves + slots) };
        let (reserved, spills_depth) = (all - pushed + outgoing_bytes, slots_depth + spills);
        let signs_link = needs.protection.contains(Protection::SIGNED_RETURNS) && regs.contains(&LR);
        Self {
            has_record,
            is_floating,
            signs_link,
            kept: needs.kept,
            saved,
            pushed,
            reserved,
            slots_depth,
            spills_depth,
            outgoing_bytes,
            align,
        }
    }

    fn locate(&self, area: Area) -> (PhysReg, i32) {
        let (base, cfa) = if self.is_floating { (FP, self.pushed) } else { (SP, self.pushed + self.reserved) };
        match area {
            Area::Incoming => (base, cfa),
            Area::Slots => (base, cfa - self.slots_depth),
            Area::Spills => (base, cfa - self.spills_depth),
            Area::Dynamic => (SP, self.outgoing_bytes),
            Area::Outgoing => (SP, 0),
        }
    }

    fn prologue(&self, out: &mut Vec<Item>, labels: &mut Labels) {
        let mut code = Code(out);
        self.toggle_signature(&mut code, hint::PACIASP);
        for (index, regs) in self.saved.iter().enumerate() {
            let pushing = Address { mode: AddressMode::PreIndexed, ..Address::at(SP).plus(-self.pushed) };
            transfer(&mut code, Direction::Save, regs, if index == 0 { pushing } else { save_place(index) });
            if index == 0 {
                code.unwind(Unwind::CfaOffset(self.pushed));
            }
        }
        if self.has_record {
            code.emit(&SET_RESERVED, (FP, SP));
        }
        self.describe_saves(&mut code);
        self.reserve(&mut code, labels);
    }

    fn epilogue(&self, out: &mut Vec<Item>) {
        let mut code = Code(out);
        if self.reserved > 0 || self.is_floating {
            if self.has_record {
                code.emit(&SET_RESERVED, (SP, FP));
            } else {
                code.add_constant(SP.into(), SP.into(), self.reserved);
            }
            code.unwind(Unwind::Cfa(dwarf(SP), self.pushed));
        }
        for (index, regs) in self.saved.iter().enumerate().rev() {
            let popping = Address { mode: AddressMode::PostIndexed, ..Address::at(SP).plus(self.pushed) };
            if !self.kept.contains(regs[0]) {
                transfer(&mut code, Direction::Restore, regs, if index == 0 { popping } else { save_place(index) });
            } else if index == 0 {
                code.add_constant(SP.into(), SP.into(), self.pushed);
            }
        }
        // There is no red zone, so the saved values are gone.
        if self.pushed > 0 {
            code.unwind(Unwind::CfaOffset(0));
        }
        self.saved.iter().flatten().for_each(|&reg| code.unwind(Unwind::Restored(dwarf(reg))));
        self.toggle_signature(&mut code, hint::AUTIASP);
    }

    fn expand(&self, inst: Inst, out: &mut Vec<Item>, labels: &mut Labels) {
        Code(out).expand(inst, self.align, labels);
    }
}

impl Frame {
    fn toggle_signature(&self, code: &mut Code, hint: i64) {
        if self.signs_link {
            code.emit(&HINT, (hint,));
            code.unwind(Unwind::ToggleSignature);
        }
    }

    fn describe_saves(&self, code: &mut Code) {
        if self.is_floating {
            code.unwind(Unwind::Cfa(dwarf(FP), self.pushed));
        }
        for (regs, start) in self.saved.iter().zip((-self.pushed..).step_by(16)) {
            regs.iter().zip([start, start + 8]).for_each(|(&reg, at)| code.unwind(Unwind::Saved(dwarf(reg), at)));
        }
    }

    /// Takes the rest of the frame. While the stack pointer walks through its pages, the unwinder goes by their end.
    fn reserve(&self, code: &mut Code, labels: &mut Labels) {
        let base_cfa_on = |code: &mut Code, reg| {
            if !self.is_floating {
                code.unwind(Unwind::Cfa(dwarf(reg), self.pushed + self.reserved));
            }
        };
        if self.reserved >= MAX_UNPROBED || self.align > STACK_ALIGN {
            code.add_constant(SCRATCH.into(), SP.into(), -self.reserved);
            base_cfa_on(code, SCRATCH);
            code.probe_down_to_scratch(self.align, labels);
            base_cfa_on(code, SP);
        } else if self.reserved > 0 {
            code.add_constant(SP.into(), SP.into(), -self.reserved);
            base_cfa_on(code, SP);
        }
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Save,
    Restore,
}

fn save_place(index: usize) -> Address {
    Address::at(SP).plus(16 * index as i32)
}

fn transfer(code: &mut Code, direction: Direction, regs: &[PhysReg], at: Address) {
    let (single, pair) = match (direction, regs[0].bank()) {
        (Direction::Save, Bank::Int) => (&STORE, &STORE_PAIR),
        (Direction::Save, Bank::Float) => (&STORE_FLOAT, &STORE_FLOAT_PAIR),
        (Direction::Restore, Bank::Int) => (&LOAD, &LOAD_PAIR),
        (Direction::Restore, Bank::Float) => (&LOAD_FLOAT, &LOAD_FLOAT_PAIR),
    };
    match *regs {
        [first, second] => code.emit(pair.of(Type::I64), (first, second, at)),
        _ => code.emit(single.of(Type::I64), (regs[0], at)),
    }
}
