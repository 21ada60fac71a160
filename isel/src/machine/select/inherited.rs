//! Registers that a convention wants kept or given up, as plain values.
//!
//! One that must be kept is defined at the entry and read by each return, so the allocator saves it only where need be.
//! One that is destroyed is a result that nothing reads.

use ir::{Diagnostic, Result, Type};

use super::Selector;
use super::calls::Fixed;
use crate::Native;
use crate::machine::{Arg, Bank, PhysReg, RegSet, RegType};

pub(super) fn whole_register(reg: PhysReg) -> Type {
    if reg.bank() == Bank::Int { Type::I64 } else { Type::I64.vector(2) }
}

impl<T: Native> Selector<'_, T> {
    /// Asks for `regs` to hold what they held at the entry.
    pub(super) fn hand_on(&mut self, regs: RegSet, fixed: &mut Fixed) -> Result<()> {
        for reg in regs.iter() {
            if self.machine.frame.calls_returns_twice {
                let what = "a `returns_twice` call in a function that hands its caller's registers on";
                return Err(Diagnostic::unsupported(self.machine.loc, what));
            }
            let known = self.inherited.iter().find(|known| known.0 == reg).map(|known| known.1);
            let value = known.unwrap_or_else(|| self.new_reg(RegType::of(whole_register(reg))));
            self.inherited.extend(known.is_none().then_some((reg, value)));
            fixed.push(Arg::In(value, reg));
        }
        Ok(())
    }

    /// Emits the function's first instruction, which defines `arriving` and all that is handed on.
    pub(super) fn mark_entry(&mut self, arriving: &[Arg]) {
        let mut fixed = Fixed::from_slice(arriving);
        for (reg, known_as) in std::mem::take(&mut self.inherited) {
            match output_in(&fixed, reg).and_then(Arg::def) {
                Some(value) => self.alias(known_as, value),
                None => fixed.push(Arg::Out(known_as, reg)),
            }
        }
        self.effect(T::MARKER, &fixed[..]);
    }

    /// Makes results of those of `regs` that are none yet.
    pub fn destroy(&mut self, regs: RegSet, fixed: &mut Fixed) {
        for reg in regs.iter() {
            if output_in(fixed, reg).is_none() {
                fixed.push(Arg::Out(self.new_reg(RegType { bank: reg.bank(), bits: 64 }), reg));
            }
        }
    }
}

fn output_in(fixed: &[Arg], reg: PhysReg) -> Option<&Arg> {
    fixed.iter().find(|arg| matches!(arg, Arg::Out(_, written) if *written == reg))
}
