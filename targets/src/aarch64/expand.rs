//! Real instructions for pseudo-instructions, and for accesses to addresses that no instruction can name.

use ir::{Align, Type};
use isel::code::{Unwind, Via};
use isel::machine::{Address, AddressMode, Arg, Base, FrameNeeds, Inputs, Kind, Labels, Reg};

use super::encoding::{self, Pseudo};
use super::forms::*;
use super::frame::STACK_ALIGN;
use super::immediates::{Recipe, Start, is_addend};
use super::operand::{self, Operand};
use super::regs::{SCRATCH, SP, cc, x};
use super::{Form, Inst, Item};

const WORD: Type = Type::I64;

/// The end of a listing.
pub struct Code<'a>(pub &'a mut Vec<Item>);

impl Code<'_> {
    pub fn emit(&mut self, form: &'static Form, args: impl Inputs) {
        self.0.push(Item::Inst(Inst::new(form, args)));
    }

    pub fn unwind(&mut self, rule: Unwind) {
        self.0.push(Item::Unwind(rule));
    }

    /// `align` is what the stack pointer must keep.
    pub fn expand(&mut self, mut inst: Inst, align: Align, labels: &mut Labels) {
        // A call that never returns needs no trap after it.
        if inst.form.kind == Kind::Halt
            && matches!(self.0.last(), Some(Item::Inst(last)) if last.form.kind == Kind::Call)
        {
            return;
        }
        let Some(pseudo) = inst.form.encoding.pseudo else {
            if let ([_, Operand::Memory], [data, Arg::Mem(address), ..]) =
                (inst.form.encoding.operands, &mut inst.args[..])
            {
                *address = self.within_reach(*address, inst.form.encoding.unit_bytes(), *data);
            }
            return self.0.push(Item::Inst(inst));
        };
        match (pseudo, &inst.args[..]) {
            (Pseudo::Statement, _) => self.0.push(Item::Inst(inst)),
            (Pseudo::Barrier, []) => self.0.push(Item::Label(labels.fresh())),
            (Pseudo::Constant, &[Arg::Def(to), Arg::Imm(value)]) => self.constant(to, value as u64),
            (Pseudo::AddressOf, &[Arg::Def(to), Arg::Mem(address)]) => self.address_of(to, address),
            (Pseudo::GrowStack, &[size]) => {
                self.emit(&SUB_FROM_SP, (SCRATCH, SP, size));
                self.emit(AND_IMM.of(WORD), (SCRATCH, SCRATCH, -(STACK_ALIGN.bytes() as i64)));
                self.probe_down_to_scratch(align, labels);
            }
            (Pseudo::CopyBytes, &[Arg::In(to, _), Arg::In(from, _), count]) => self.copy_bytes(to, from, count, labels),
            (Pseudo::CompareAndSwap | Pseudo::ReadModifyWrite, args) => self.exclusive_loop(args, labels),
            (Pseudo::FindThreadLocal, &[Arg::Symbol(descriptor), _]) => {
                let at = Address::new(Base::Symbol(descriptor), 0);
                self.emit(&ADRP, (x(0), at));
                self.emit(LOAD.of(WORD), (x(1), at.indexed(x(0).into(), 1)));
                self.emit(&ADD_LOW_BITS, (x(0), x(0), at));
                self.emit(&BLR_DESCRIPTOR, (x(1), descriptor));
            }
            (_, args) => unreachable!("{pseudo:?} does not take {args:?}"),
        }
    }

    /// `data` is the register that is loaded or stored.
    fn within_reach(&mut self, address: Address, size: u32, data: Arg) -> Address {
        match address.base {
            Base::Reg(_) if address.index.is_some() || operand::fits(address.offset, size) => address,
            Base::Reg(base) => {
                let rest = Some(address.offset & 0xfff).filter(|&low| operand::fits(low, size)).unwrap_or(0);
                self.add_constant(SCRATCH.into(), base, address.offset - rest);
                Address::at(SCRATCH).plus(rest)
            }
            base => {
                // A linker may rewrite the load of a slot, and counts on both instructions having one register.
                let page = match (base, data) {
                    (Base::Symbol(reference), Arg::Def(loaded)) if reference.via != Via::Direct => loaded,
                    _ => SCRATCH.into(),
                };
                self.emit(&ADRP, (page, address));
                address.indexed(page, 1)
            }
        }
    }

    fn address_of(&mut self, to: Reg, address: Address) {
        match address.base {
            Base::Reg(base) => self.add_constant(to, base, address.offset),
            _ => {
                self.emit(&ADRP, (to, address));
                self.emit(&ADD_LOW_BITS, (to, to, address));
            }
        }
    }

    fn constant(&mut self, to: Reg, value: u64) {
        let Recipe { bits, start, first, patches } = Recipe::of(value);
        let forms = match start {
            Start::AmongZeros => &MOVZ,
            Start::AmongOnes => &MOVN,
            Start::Mask => &MOV_MASK,
        };
        let is_negative_word = bits == 32 && matches!(start, Start::AmongOnes);
        self.emit(forms.of(Type::int(bits)), (to, if is_negative_word { (first as i32).into() } else { first as i64 }));
        for shift in patches {
            self.emit(MOVK.of(Type::int(bits)), (to, (value >> shift & 0xffff) as i64, i64::from(shift)));
        }
    }

    /// Either register may be the stack pointer, which then moves in one step.
    pub fn add_constant(&mut self, to: Reg, from: Reg, amount: i32) {
        let (forms, by_register) = if amount < 0 { (&SUB, &SUB_FROM_SP) } else { (&ADD, &ADD_TO_SP) };
        let (form, size) = (forms.imm.of(WORD), i64::from(amount.unsigned_abs()));
        if size == 0 && from == SP.into() {
            self.emit(&GET_RESERVED, (to, from));
        } else if is_addend(size as u64) {
            self.emit(form, (to, from, size));
        } else if size >> 24 == 0 && to != SP.into() {
            self.emit(form, (to, from, size & !0xfff));
            self.emit(form, (to, to, size & 0xfff));
        } else {
            self.constant(SCRATCH.into(), size as u64);
            self.emit(by_register, (to, from, SCRATCH));
        }
    }

    /// Moves the stack pointer down to the scratch register, rounded to `align`, and reads each page on the way.
    pub fn probe_down_to_scratch(&mut self, align: Align, labels: &mut Labels) {
        if align > STACK_ALIGN {
            self.emit(AND_IMM.of(WORD), (SCRATCH, SCRATCH, -(align.bytes() as i64)));
        }
        let next_page = labels.fresh();
        self.0.push(Item::Label(next_page));
        // The stack pointer itself may be the end of the stack, in a function that has saved nothing.
        self.emit(&PROBE, (Address::at(SP).plus(-8),));
        self.emit(SUB.imm.of(WORD), (SP, SP, i64::from(FrameNeeds::PAGE)));
        self.emit(&CMP_SP, (SP, SCRATCH));
        self.emit(&B_COND, (cc::HIGHER, next_page));
        self.emit(&SET_RESERVED, (SP, SCRATCH));
        self.emit(&PROBE, (Address::at(SP),));
    }

    fn copy_bytes(&mut self, to: Reg, from: Reg, count: Arg, labels: &mut Labels) {
        let advancing = |pointer| Address { mode: AddressMode::PostIndexed, ..Address::at(pointer).plus(1) };
        let (next_byte, count) = (labels.fresh(), encoding::register(count).expect("it is allocated"));
        self.0.push(Item::Label(next_byte));
        self.emit(LOAD.of(Type::I8), (SCRATCH, advancing(from)));
        self.emit(STORE.of(Type::I8), (SCRATCH, advancing(to)));
        self.emit(SUB.imm.of(WORD), (count, count, 1));
        self.emit(CBZ.of(WORD), (count, cc::IS_ZERO.inverse(), next_byte));
    }
}
