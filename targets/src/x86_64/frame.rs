//! Stack frames, and the pseudo-instructions that are expanded once a frame is known.
//!
//! From the top: stack arguments, the return address, `rbp` if it is the frame pointer, other saved registers, padding,
//! slots, spills, dynamic allocas, outgoing arguments. Each area is aligned to 16 bytes.

use ir::{Align, RuntimeFn, Symbol, Type};
use isel::code::{Reference, Unwind, Via};
use isel::machine::{Address, Area, Arg, Base, FrameNeeds, Inputs, Labels, PhysReg, RegSet};
use smallvec::SmallVec;

use super::encoding::{Encoding, Pseudo};
use super::forms::*;
use super::regs::{R11, RAX, RBP, RDI, RSP, cc, dwarf};
use super::{Form, Inst, Item};

pub const STACK_ALIGN: Align = Align::at_least(16);
/// Bytes below the stack pointer that no signal handler touches.
const RED_ZONE: i32 = 128;
const WORD: Type = Type::I64;

pub struct Frame {
    has_frame_pointer: bool,
    /// In the order of their pushes, the frame pointer first.
    saved: SmallVec<[PhysReg; 6]>,
    /// What the prologue takes from the stack pointer after the pushes.
    reserved: i32,
    /// How far below the canonical frame address (CFA) the areas start.
    slots_depth: i32,
    spills_depth: i32,
    outgoing_bytes: i32,
    align: Align,
    /// A register that is free in the prologue.
    scratch: PhysReg,
}

impl isel::Frame<Encoding> for Frame {
    fn new(needs: &FrameNeeds, saved: RegSet) -> Self {
        let has_frame_pointer = needs.reserves_frame_pointer(STACK_ALIGN);
        let saved: SmallVec<_> = has_frame_pointer.then_some(RBP).into_iter().chain(saved.iter()).collect();
        let pushed = 8 * (1 + saved.len() as i32);
        let align = needs.outgoing_align.max(STACK_ALIGN);
        let below = |depth: i32, bytes: u32| STACK_ALIGN.round_up((depth as u32 + bytes).into()) as i32;
        let slots_depth = below(pushed, needs.slot_bytes);
        let spills_depth = below(if needs.slot_bytes == 0 { pushed } else { slots_depth }, needs.spill_bytes);
        let outgoing_bytes = align.round_up(needs.outgoing_bytes.into()) as i32;

        let size = spills_depth + outgoing_bytes - pushed;
        let is_leaf = !needs.has_calls && !needs.is_dynamic;
        let fits_unreserved = needs.slot_bytes + needs.spill_bytes == 0 || size <= RED_ZONE && !needs.no_red_zone;
        let reserved = if is_leaf && fits_unreserved { 0 } else { size };
        let scratch = if needs.kept.contains(R11) { RAX } else { R11 };
        Self { has_frame_pointer, saved, reserved, slots_depth, spills_depth, outgoing_bytes, align, scratch }
    }

    fn locate(&self, area: Area) -> (PhysReg, i32) {
        let (base, cfa) = if self.has_frame_pointer { (RBP, 16) } else { (RSP, self.pushed() + self.reserved) };
        match area {
            Area::Incoming => (base, cfa),
            Area::Slots => (base, cfa - self.slots_depth),
            Area::Spills => (base, cfa - self.spills_depth),
            Area::Dynamic => (RSP, self.outgoing_bytes),
            Area::Outgoing => (RSP, 0),
        }
    }

    fn prologue(&self, out: &mut Vec<Item>, labels: &mut Labels) {
        for (depth, &reg) in (16..).step_by(8).zip(&self.saved) {
            emit(out, &PUSH, (reg,));
            self.track_stack_pointer(out, depth);
            if self.has_frame_pointer && reg == RBP {
                out.push(Item::Unwind(Unwind::CfaOffset(depth)));
                emit(out, &MOV64, (RBP, RSP));
                out.push(Item::Unwind(Unwind::Cfa(dwarf(RBP), depth)));
            }
            out.push(Item::Unwind(Unwind::Saved(dwarf(reg), -depth)));
        }
        if self.reserved >= FrameNeeds::PAGE {
            self.reserve_pages(out, labels);
        } else if self.reserved > 0 {
            emit(out, SUB.imm.of(WORD), (RSP, i64::from(self.reserved)));
            self.track_stack_pointer(out, self.pushed() + self.reserved);
        }
        if self.align > STACK_ALIGN {
            self.align_down(out, RSP.into());
        }
    }

    fn epilogue(&self, out: &mut Vec<Item>) {
        let mut depth = self.pushed();
        if self.has_frame_pointer {
            emit(out, LEA.of(WORD), (RSP, Address::at(RBP).plus(16 - depth)));
        } else if self.reserved > 0 {
            emit(out, ADD.imm.of(WORD), (RSP, i64::from(self.reserved)));
            self.track_stack_pointer(out, depth);
        }
        for &reg in self.saved.iter().rev() {
            emit(out, &POP, (reg,));
            depth -= 8;
            self.track_stack_pointer(out, depth);
        }
        if self.has_frame_pointer {
            out.push(Item::Unwind(Unwind::Cfa(dwarf(RSP), depth)));
        }
    }

    fn expand(&self, inst: Inst, out: &mut Vec<Item>, labels: &mut Labels) {
        match (inst.form.encoding.pseudo, &inst.args[..]) {
            (None | Some(Pseudo::Statement), _) => out.push(Item::Inst(inst)),
            (Some(Pseudo::MoveIf), &[to, from, Arg::Cond(cond)]) => {
                let skip = labels.fresh();
                emit(out, &JCC, (cond.inverse(), skip));
                emit(out, &MOVAPS, (to, from));
                out.push(Item::Label(skip));
            }
            (Some(Pseudo::GrowStack), &[size]) => {
                emit(out, NEG.of(WORD), (size,));
                emit(out, ADD.reg.of(WORD), (size, RSP));
                self.align_down(out, size);
                probe_down_to(out, labels, size);
            }
            (Some(Pseudo::FindThreadLocal), &[Arg::Symbol(slots), _]) => {
                emit(out, &PADDED_LEA, (RDI, Address::new(Base::Symbol(slots), 0)));
                emit(
                    out,
                    &PADDED_CALL,
                    (Reference { symbol: Symbol::Runtime(RuntimeFn::TLS_GET_ADDR), via: Via::Plt },),
                );
            }
            (Some(Pseudo::SetJump), _) => {
                let (again, end) = (labels.fresh(), labels.fresh());
                emit(out, LEA.of(WORD), (RAX, again));
                emit(out, STORE.of(WORD), (jump_buffer(JumpField::Place), RAX));
                emit(out, &MOV_IMM32, (RAX, 0));
                emit(out, &JMP, (end,));
                out.push(Item::Label(again));
                emit(out, &MOV_IMM32, (RAX, 1));
                out.push(Item::Label(end));
            }
            (Some(Pseudo::LongJump), _) => {
                for (reg, field) in [(RAX, JumpField::Place), (RBP, JumpField::Frame), (RSP, JumpField::Stack)] {
                    emit(out, &MOV64, (reg, jump_buffer(field)));
                }
                emit(out, &JMP_INDIRECT, (RAX,));
            }
            (Some(pseudo), args) => unreachable!("{pseudo:?} does not take {args:?}"),
        }
    }
}

impl Frame {
    /// The return address and the saved registers.
    fn pushed(&self) -> i32 {
        8 * (1 + self.saved.len() as i32)
    }

    /// Tells the unwinder that the stack pointer is `depth` below the CFA, unless it goes by the frame pointer.
    fn track_stack_pointer(&self, out: &mut Vec<Item>, depth: i32) {
        if !self.has_frame_pointer {
            out.push(Item::Unwind(Unwind::CfaOffset(depth)));
        }
    }

    fn reserve_pages(&self, out: &mut Vec<Item>, labels: &mut Labels) {
        let base_cfa_on = |reg| {
            (!self.has_frame_pointer).then(|| Item::Unwind(Unwind::Cfa(dwarf(reg), self.pushed() + self.reserved)))
        };
        emit(out, LEA.of(WORD), (self.scratch, Address::at(RSP).plus(-self.reserved)));
        out.extend(base_cfa_on(self.scratch));
        probe_down_to(out, labels, self.scratch.into());
        out.extend(base_cfa_on(RSP));
    }

    fn align_down(&self, out: &mut Vec<Item>, reg: Arg) {
        emit(out, AND.imm.of(WORD), (reg, -(self.align.bytes() as i64)));
    }
}

/// The words of `__builtin_setjmp`'s buffer, as gcc has them too. The front end stores the two pointers.
enum JumpField {
    Frame,
    Place,
    Stack,
}

fn jump_buffer(field: JumpField) -> Address {
    Address::at(RDI).plus(8 * field as i32)
}

/// Moves the stack pointer down to `bottom`, reading each page on the way.
fn probe_down_to(out: &mut Vec<Item>, labels: &mut Labels, bottom: Arg) {
    let probe = |out: &mut Vec<Item>| emit(out, CMP_IMM.of(Type::I8), (Address::at(RSP), 0));
    let next_page = labels.fresh();
    out.push(Item::Label(next_page));
    probe(out);
    emit(out, SUB.imm.of(WORD), (RSP, i64::from(FrameNeeds::PAGE)));
    emit(out, CMP.of(WORD), (RSP, bottom));
    emit(out, &JCC, (cc::ABOVE, next_page));
    emit(out, &MOV64, (RSP, bottom));
    probe(out);
}

fn emit(out: &mut Vec<Item>, form: &'static Form, args: impl Inputs) {
    out.push(Item::Inst(Inst::new(form, args)));
}
