//! Emits a statement of inline assembly: its inputs into their places, the statement, and its outputs out of theirs.

use ir::asm::Dialect;
use ir::{Diagnostic, FnAttrs, InlineAsm, InstId, Result, Symbol, Type, Value};

use super::Selector;
use super::calls::Fixed;
use super::constraints::{Binding, Bindings, Place, beside_frame_pointer, usable};
use crate::Native;
use crate::code::SymbolNames;
use crate::machine::{Address, Area, Arg, Bank, Base, FrameNeeds, Reg, RegSet, RegType, Statement};

/// The places on a register stack.
const STACK_DEPTH: usize = 8;

/// For trying a template, before the symbols have their spellings.
struct Nameless;

impl SymbolNames for Nameless {
    fn spelling(&self, _: Symbol) -> &str {
        ""
    }
}

impl<T: Native> Selector<'_, T> {
    pub fn inline_asm(&mut self, inst: InstId, asm: &InlineAsm) -> Result<()> {
        if asm.is_empty() && self.try_barrier(inst, asm) {
            self.give_up(Bindings::of_clobbers::<T>(asm).clobbered);
            return Ok(());
        }
        let loc = self.func.loc(inst);
        let mut bindings = self.bind(inst, asm).map_err(|what| Diagnostic::unsupported(loc, what))?;
        let stack = stack_inputs(&mut bindings)
            .ok_or_else(|| Diagnostic::new(loc, "these operands do not lie together at the top of the x87 stack"))?;
        let statement = self.statement(inst, asm, &bindings);
        statement.write::<T>(0, &Nameless, &mut String::new()).map_err(|message| Diagnostic::new(loc, message))?;

        // One of these is the link register, which a function saves if it makes calls.
        let needs_call_frame = asm.aligns_stack || !bindings.clobbered.without(usable::<T>()).is_empty();
        self.machine.frame.has_calls |= needs_call_frame && !self.is_naked();
        // A template may push and pop.
        self.machine.frame.no_red_zone = true;

        let mut args = self.start_statement(statement);
        args.extend(bindings.operands.iter().filter_map(|binding| self.pass_operand(binding)));
        for &(input, _) in stack.iter().rev() {
            let reg = self.reg(input);
            T::push_stacked(self, self.func.ty(input), reg);
        }
        let outputs: Vec<_> = bindings.operands.iter().map(|binding| self.expect_output(binding, &mut args)).collect();
        self.destroy(bindings.clobbered.intersection(usable::<T>()), &mut args);
        self.effect(T::STATEMENT, &args[..]);

        self.take_flags_and_stack(&bindings, stack.iter().filter(|(_, is_popped)| !is_popped).count());
        for (binding, reg) in bindings.operands.iter().zip(outputs) {
            reg.into_iter().for_each(|reg| self.take_output(binding, reg));
        }
        Ok(())
    }

    /// Leaves no value in these registers for a moment, and has the prologue save those that it must.
    pub fn give_up(&mut self, regs: RegSet) {
        let (regs, loc) = (regs.intersection(usable::<T>()), self.func.loc(self.root));
        if regs.is_empty() {
            return;
        }
        // It is not known yet whether the frame pointer will be free. If it is in use, it is saved and holds no value.
        let registers = regs.intersection(beside_frame_pointer::<T>());
        self.machine.frame.wants_frame_pointer |= registers != regs;
        let (template, operands) = Default::default();
        let statement = Statement { template, dialect: Dialect::Plain, operands, exit: None, registers, loc };
        let mut args = self.start_statement(statement);
        self.destroy(registers, &mut args);
        self.effect(T::STATEMENT, &args[..]);
    }

    /// Gives the first arguments of its instruction.
    fn start_statement(&mut self, statement: Statement) -> Fixed {
        let (number, length) = (self.machine.statements.len(), length_of(&statement));
        self.machine.statements.push(statement);
        // The address keeps the statement inside the frame.
        let frame = Address::new(Base::Frame(Area::Outgoing), 0);
        Fixed::from_slice(&[Arg::Imm(number as i64), Arg::Imm(length as i64), frame.into()])
    }

    fn statement(&self, inst: InstId, asm: &InlineAsm, bindings: &Bindings) -> Statement {
        let (named, exit) = bindings.operands.split_at(asm.operands().count());
        let bits = |value| self.single_part(value).map_or(0, Type::bits);
        let registers: RegSet = bindings.operands.iter().filter_map(|binding| binding.place.register()).collect();
        Statement {
            template: asm.template.clone(),
            dialect: asm.dialect,
            operands: named.iter().map(|binding| bindings.operand(binding, bits)).collect(),
            exit: exit.first().and_then(|binding| binding.place.register()),
            registers: registers.union(bindings.clobbered.intersection(usable::<T>())),
            loc: self.func.loc(inst),
        }
    }

    fn pass_operand(&mut self, binding: &Binding) -> Option<Arg> {
        let to = binding.place.register()?;
        let reg = match binding.place {
            Place::Register(..) => {
                let input = if binding.writes_register() { binding.tied } else { binding.value }?;
                let (ty, reg) = (self.single_part(input)?, self.parts(input)[0]);
                if RegType::of(ty).bank == to.bank() { reg } else { self.change_bank(reg, ty, word_of(to.bank())) }
            }
            Place::Slot(_) => {
                let (ty, reg) = (self.single_part(binding.value?)?, self.parts(binding.value?)[0]);
                let slot = self.small_slot(self.cx.module.data_layout.layout_of(ty));
                T::store(self, ty, reg, slot);
                T::address_of(self, slot)
            }
            _ => self.reg(binding.value?),
        };
        Some(Arg::In(reg, to))
    }

    fn expect_output(&mut self, binding: &Binding, args: &mut Fixed) -> Option<Reg> {
        let (Place::Register(_, ty), Some(from)) = (binding.place, binding.place.register()) else { return None };
        let ty = if RegType::of(ty).bank == from.bank() { ty } else { word_of(from.bank()) };
        binding.writes_register().then(|| self.arriving(ty, from, args))
    }

    /// The flags come first, while they last. `left` inputs are still on the register stack, under the outputs.
    fn take_flags_and_stack(&mut self, bindings: &Bindings, left: usize) {
        let outputs = || bindings.operands.iter().filter(|binding| binding.is_output());
        for binding in outputs() {
            if let Place::Flag(cond) = binding.place {
                let reg = T::read_flag(self, cond);
                self.define_output(binding, reg);
            }
        }
        for index in 0..STACK_DEPTH {
            if let Some(binding) = outputs().find(|binding| binding.place == Place::Stacked(Some(index))) {
                let reg = T::pop_stacked(self, binding.value.map_or(Type::F80, |result| self.func.ty(result)));
                self.define_output(binding, reg);
            }
        }
        (0..left).for_each(|_| _ = T::pop_stacked(self, Type::F80));
    }

    fn take_output(&mut self, binding: &Binding, reg: Reg) {
        let (Place::Register(_, ty), bank) = (binding.place, self.machine.regs[reg].bank) else { return };
        let reg = match ty {
            Type::I1 => T::to_boolean(self, reg),
            _ if RegType::of(ty).bank != bank => self.change_bank(reg, word_of(bank), ty),
            _ => reg,
        };
        self.define_output(binding, reg);
    }

    fn define_output(&mut self, binding: &Binding, reg: Reg) {
        if let Some(result) = binding.value {
            let known_as = self.parts(result)[0];
            self.alias(known_as, reg);
        }
    }

    /// Moves the bits of a float into a general register, or the reverse. That is rare enough to go through memory.
    fn change_bank(&mut self, reg: Reg, from: Type, to: Type) -> Reg {
        let scratch = self.scratch();
        T::store(self, from, reg, scratch);
        T::load(self, to, scratch)
    }

    fn is_naked(&self) -> bool {
        self.cx.module.declaration(self.func.id).attrs.contains(FnAttrs::NAKED)
    }

    /// Once the whole body is selected, it is known whether the frame leaves the statements their registers.
    pub(super) fn settle_frame_for_assembly(&mut self) -> Result<()> {
        if self.is_naked() {
            let frame = &self.machine.frame;
            if frame.has_calls || frame.is_dynamic || frame.slot_bytes > 0 {
                return Err(Diagnostic::new(self.machine.loc, "a 'naked' function cannot have calls or stack objects"));
            }
            self.machine.frame =
                FrameNeeds { unsaved: RegSet::ALL, protection: frame.protection, ..FrameNeeds::default() };
        }
        let free = T::allocatable(&self.machine.frame);
        match self.machine.statements.iter().find(|statement| !statement.registers.without(free).is_empty()) {
            Some(statement) => Err(Diagnostic::new(statement.loc, "this assembly needs the function's frame pointer")),
            None => Ok(()),
        }
    }
}

fn word_of(bank: Bank) -> Type {
    if bank == Bank::Int { Type::I64 } else { Type::F64 }
}

/// The inputs on the register stack from the top down, each with whether the statement pops it. Those that may lie
/// anywhere get the places under the others. `None` if the inputs or the outputs leave a gap.
fn stack_inputs(bindings: &mut Bindings) -> Option<Vec<(Value, bool)>> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for binding in &bindings.operands {
        let Place::Stacked(Some(index)) = binding.place else { continue };
        outputs.extend(binding.is_output().then_some(index));
        inputs.extend(if binding.is_output() { binding.tied } else { binding.value }.map(|input| (index, input)));
    }
    // An input in a fixed place is gone if an output or a clobber names that place.
    let is_popped = |index: usize| outputs.contains(&index) || bindings.popped >> index & 1 == 1;
    let mut inputs: Vec<_> = inputs.into_iter().map(|(index, input)| (index, input, is_popped(index))).collect();
    for binding in bindings.operands.iter_mut().filter(|binding| binding.place == Place::Stacked(None)) {
        let index = (0..STACK_DEPTH).find(|&free| inputs.iter().all(|&(taken, ..)| taken != free))?;
        binding.place = Place::Stacked(Some(index));
        inputs.push((index, binding.value?, false));
    }
    inputs.sort_by_key(|&(index, ..)| index);
    outputs.sort_unstable();
    let is_whole =
        inputs.iter().map(|input| input.0).eq(0..inputs.len()) && outputs.iter().copied().eq(0..outputs.len());
    is_whole.then(|| inputs.into_iter().map(|(_, input, is_popped)| (input, is_popped)).collect())
}

/// A guess at how many instructions a statement takes the room of, with the stubs of an `asm goto`.
fn length_of(statement: &Statement) -> usize {
    const UNBOUNDED: usize = 1 << 20;
    let fills = [".space", ".skip", ".zero", ".fill", ".rept", ".irp", ".incbin"];
    if fills.iter().any(|directive| statement.template.contains(directive)) {
        return UNBOUNDED;
    }
    statement.template.split(['\n', ';']).count() + 2 * (statement.operands.len() + 1)
}
