//! Which register holds which value, and which operands a user may fold.

use ir::{Constant, InstId, Op, Type, Value};
use smallvec::SmallVec;

use super::Selector;
use super::edges::Origin;
use crate::Target;
use crate::machine::{Arg, Reg, RegType};

impl<'a, T: Target> Selector<'a, T> {
    pub fn new_reg(&mut self, ty: RegType) -> Reg {
        self.machine.regs.push(ty)
    }

    /// The register that holds `value`. Bits above its type's width are arbitrary.
    pub fn reg(&mut self, value: Value) -> Reg {
        if let Some(reg) = self.regs[value].expand() {
            reg
        } else if self.func.as_constant(value).is_some() {
            T::constant(self, value)
        } else if let Some(slot) = self.slot(value) {
            T::address_of(self, slot)
        } else {
            let reg = self.new_reg(RegType::of(self.func.ty(value)));
            self.regs[value] = reg.into();
            reg
        }
    }

    /// As [`Self::reg`], but spends no instruction on `undef` and `poison`.
    pub fn reg_or_undefined(&mut self, value: Value) -> Reg {
        let ty = self.func.ty(value);
        // A target may rely on an `i1` being 0 or 1.
        if self.is_undefined(value) && ty != Type::I1 { self.undefined(RegType::of(ty)) } else { self.reg(value) }
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.func.as_constant(value), Some(Constant::Undef | Constant::Poison))
    }

    pub(super) fn undefined(&mut self, ty: RegType) -> Reg {
        let reg = self.new_reg(ty);
        self.effect(T::MARKER, (Arg::Def(reg),));
        reg
    }

    /// The registers in which a value of any type crosses a call.
    pub fn parts(&mut self, value: Value) -> SmallVec<[Reg; 2]> {
        let ty = self.func.ty(value);
        if self.target.is_register_type(ty) {
            return smallvec::smallvec![self.reg(value)];
        }
        if let Some((Op::Pack, parts)) = self.func.expr(value) {
            return parts.iter().map(|&part| self.reg(part)).collect();
        }
        let fresh = || self.target.abi_parts(ty).iter().map(|&ty| self.machine.regs.push(RegType::of(ty))).collect();
        self.parts.entry(value).or_insert_with(fresh).clone()
    }

    /// Whether some user has asked for the value in registers.
    pub fn is_wanted(&self, value: Value) -> bool {
        self.regs[value].is_some() || !self.parts.is_empty() && self.parts.contains_key(&value)
    }

    pub fn define(&mut self, value: Value, reg: Reg) {
        if let Some(known_as) = self.regs[value].expand() {
            self.alias(known_as, reg);
        }
    }

    /// The result is in the same register as the operand.
    pub fn pass_through(&mut self, inst: InstId) {
        let reg = self.reg(self.func.args(inst)[0]);
        self.define(self.func.result(inst), reg);
    }

    /// Users know `reg` as `known_as`.
    pub fn alias(&mut self, known_as: Reg, reg: Reg) {
        self.aliases[known_as] = reg.into();
    }

    pub(super) fn resolve_aliases(&mut self) {
        let aliases = &mut self.aliases;
        self.machine.for_each_input(|reg| {
            while let Some(next) = aliases[*reg].expand() {
                aliases[*reg] = aliases[next].expand().unwrap_or(next).into();
                *reg = next;
            }
        });
    }

    /// Notes the named values and the blocks that the registers and labels stand for.
    pub(super) fn keep_names(&mut self) {
        for (value, reg) in self.regs.iter().filter(|(value, _)| self.func.notes.value_names.contains_key(value)) {
            if let Some(reg) = std::iter::successors(reg.expand(), |&reg| self.aliases[reg].expand()).last() {
                self.machine.values[reg].get_or_insert(value);
            }
        }
        for label in self.machine.blocks.keys() {
            if let Origin::Block(block) = self.edges.origin(label) {
                self.machine.origins[label] = Some(block);
            }
        }
    }

    /// The operation and operands of `value`, if computing it at the root costs nothing more: it has no other user,
    /// and does not move into a loop.
    pub fn foldable(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let func = self.func;
        let expr = func.expr(value).filter(|_| func.use_count(value) == 1)?;
        let loop_of = |inst| self.loops.header_of(func.block_of(inst));
        (loop_of(func.def_inst(value)?) == loop_of(self.root)).then_some(expr)
    }

    /// Whether `value` is computed in the root's block.
    pub fn is_local(&self, value: Value) -> bool {
        self.func.def_inst(value).is_some_and(|inst| self.func.block_of(inst) == self.func.block_of(self.root))
    }

    /// Whether the root is in a loop. There a constant is best asked for in a register, which can be filled before.
    pub fn is_in_loop(&self) -> bool {
        self.loops.header_of(self.func.block_of(self.root)).is_some()
    }

    /// The pointer that `value` is loaded from, if the load may move down to the root and has no other user.
    pub fn foldable_load(&self, value: Value) -> Option<Value> {
        let load = self.func.def_inst(value)?;
        let moves = matches!(self.func.op(load), Op::Load(access) if access.is_simple())
            && self.func.use_count(value) == 1
            && self.epochs[load] == self.epochs[self.root];
        moves.then(|| self.func.args(load)[0])
    }
}
