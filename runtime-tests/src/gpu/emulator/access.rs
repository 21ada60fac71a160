//! Instructions that use or make addresses.

use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};

use super::float;
use super::machine::Machine;
use super::memory::{Address, decode, encode, window};
use super::syntax::{Instruction, Modifier, Opcode, Operand, Space, Type};
use super::thread::Thread;

impl Thread<'_> {
    pub fn bytes<'a>(
        &'a mut self,
        machine: &'a mut Machine,
        at: Address,
        size: u64,
        align: u64,
    ) -> Result<&'a mut [u8]> {
        let arena = if at.space == Space::Local { &mut self.local } else { machine.arena(at.space) };
        arena.bytes(at.offset, size, align)
    }

    fn address(&self, inst: &Instruction, index: usize, machine: &Machine) -> Result<Address> {
        let Operand::Offset(base, offset) = inst.operand(index)? else { bail!("expected an address") };
        let start = match (&**base, inst.space) {
            // The parameters of a device function lie in local memory.
            (&Operand::Frame(index), None | Some(Space::Param)) => self.frame.variables[index],
            (&Operand::Variable(index), None) => machine.variable(index),
            (_, Some(space)) => Address { space, offset: self.read(base, Type::U64, machine)? as u64 },
            (_, None) => {
                let generic = self.read(base, Type::U64, machine)?.wrapping_add_signed(*offset);
                return Ok(Address::from_generic(generic as u64));
            }
        };
        let address = start.plus(*offset as u64);
        let is_short = matches!(**base, Operand::Register(index) if self.frame.function.registers[index].1 == 32);
        Ok(if is_short { Address { offset: address.offset & u64::from(u32::MAX), ..address } } else { address })
    }

    pub fn load(&mut self, inst: &Instruction, machine: &mut Machine) -> Result<()> {
        let (ty, targets, address) = (inst.ty(), inst.operand(0)?.members(), self.address(inst, 1, machine)?);
        let size = ty.bytes() * targets.len() as u64;
        let bytes = self.bytes(machine, address, size, size)?.to_vec();
        zip(targets, bytes.chunks(ty.bytes() as usize))
            .try_for_each(|(target, lane)| self.write(target, ty.extend(decode(lane)) as u128))
    }

    pub fn store(&mut self, inst: &Instruction, machine: &mut Machine) -> Result<()> {
        let (ty, address) = (inst.ty(), self.address(inst, 0, machine)?);
        ensure!(!matches!(address.space, Space::Const | Space::Param), "{} memory is read-only", address.space);
        let values = inst.operand(1)?.members().iter().map(|source| self.read(source, ty, machine));
        let values = values.collect::<Result<Vec<_>>>()?;
        let size = ty.bytes() * values.len() as u64;
        let lanes = self.bytes(machine, address, size, size)?.chunks_mut(ty.bytes() as usize);
        zip(values, lanes).for_each(|(value, lane)| encode(value, lane));
        Ok(())
    }

    /// `red` is `atom` without a result.
    pub fn atomic(&mut self, inst: &Instruction, machine: &mut Machine) -> Result<()> {
        let (ty, first) = (inst.ty(), usize::from(inst.opcode == Opcode::Atom));
        let (address, operand) = (self.address(inst, first, machine)?, self.source(inst, first + 1, machine)?);
        ensure!(matches!(address.space, Space::Global | Space::Shared), "{} memory has no atomics", address.space);
        let replacement = if inst.has(Modifier::Cas) { self.source(inst, first + 2, machine)? } else { operand };

        let bytes = self.bytes(machine, address, ty.bytes(), ty.bytes())?;
        let old = decode(bytes);
        let (a, b) = (ty.extend(old), ty.extend(operand));
        let new = match () {
            () if ty.is_float() && inst.has(Modifier::Add) => float::atomic_sum(ty, address.space, old, operand)?,
            () if inst.has(Modifier::Cas) && a != b => old,
            () if inst.has(Modifier::Cas) || inst.has(Modifier::Exch) => replacement,
            () => combine(inst, a, b)? as u128,
        };
        encode(new, bytes);
        if first == 1 { self.write(inst.operand(0)?, old) } else { Ok(()) }
    }

    pub fn convert_address(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        let (space, address) = (inst.space.context("there is no space")?, self.source(inst, 1, machine)? as u64);
        let result = match inst.opcode {
            Opcode::Isspacep => (Address::from_generic(address).space == space).into(),
            _ if inst.has(Modifier::To) => address.wrapping_sub(window(space)),
            _ => address.wrapping_add(window(space)),
        };
        self.write(inst.operand(0)?, result.into())
    }

    pub fn move_stack(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        let result = match inst.opcode {
            Opcode::Stacksave => self.local.mark() as u64,
            Opcode::Stackrestore => {
                self.local.release(self.source(inst, 0, machine)? as usize);
                return Ok(());
            }
            _ => {
                let align = if inst.operands.len() > 2 { self.source(inst, 2, machine)? as u64 } else { 8 };
                self.local.allocate(self.source(inst, 1, machine)? as u64, align).offset
            }
        };
        self.write(inst.operand(0)?, result.into())
    }
}

/// The integer operation that an atomic or a reduction names.
pub fn combine(inst: &Instruction, a: i128, b: i128) -> Result<i128> {
    let apply = |modifier: &Modifier| {
        Some(match modifier {
            Modifier::Add | Modifier::Popc => a + b,
            Modifier::And => a & b,
            Modifier::Or => a | b,
            Modifier::Xor => a ^ b,
            Modifier::Min => a.min(b),
            Modifier::Max => a.max(b),
            Modifier::Inc if a >= b => 0,
            Modifier::Inc => a + 1,
            Modifier::Dec if a == 0 || a > b => b,
            Modifier::Dec => a - 1,
            _ => return None,
        })
    };
    inst.modifiers.iter().find_map(apply).context("there is no operation")
}
