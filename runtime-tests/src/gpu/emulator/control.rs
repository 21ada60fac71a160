//! Branches, calls and returns.

use std::iter::zip;
use std::mem::replace;

use anyhow::{Context, Result, bail, ensure};

use super::machine::Machine;
use super::memory::{Address, Arena, decode, encode};
use super::syntax::{Function, Instruction, Operand, Type};
use super::thread::{State, Thread};

const MAX_CALL_DEPTH: usize = 1000;

/// One call of a function.
pub struct Frame<'m> {
    pub function: &'m Function,
    /// The index of the next instruction.
    pub next: usize,
    pub registers: Vec<Option<u128>>,
    pub variables: Vec<Address>,
    /// Where local memory ended before the call.
    mark: usize,
}

impl<'m> Frame<'m> {
    /// The first variables lie at `placed`, and the others get local memory.
    pub fn new(function: &'m Function, placed: &[Address], local: &mut Arena) -> Self {
        let mark = local.mark();
        let others = function.frame[placed.len()..].iter().map(|one| local.allocate(one.size.unwrap_or(0), one.align));
        let variables = placed.iter().copied().chain(others).collect();
        Self { function, next: 0, registers: vec![None; function.registers.len()], variables, mark }
    }

    pub fn last_instruction(&self) -> &'m Instruction {
        &self.function.code[self.next - 1]
    }
}

impl<'m> Thread<'m> {
    pub fn branch(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        let function = self.frame.function;
        let target = match &inst.operands[..] {
            [index, Operand::Table(name)] => {
                let index = self.read(index, Type::U32, machine)? as usize;
                function.tables[name].get(index).context("the index is beyond the table")?
            }
            _ => inst.operand(0)?,
        };
        let &Operand::Label(label) = target else { bail!("expected a label") };
        self.frame.next = function.labels[label];
        Ok(())
    }

    pub fn call(&mut self, inst: &'m Instruction, machine: &mut Machine<'m>) -> Result<()> {
        let (results, callee, arguments) = call_operands(inst)?;
        let callee = machine.function_at(self.read(callee, Type::U64, machine)? as u64)?;
        let arguments = self.gather(arguments, machine)?;
        if !callee.is_defined {
            let ("vprintf", [format, values]) = (&*callee.name, &arguments[..]) else {
                bail!("`{}` has no body", callee.name)
            };
            let count = self.printf(decode(format) as u64, decode(values) as u64, machine)?;
            return self.scatter(&[count.to_le_bytes().into()], results, machine);
        }
        ensure!(self.callers.len() < MAX_CALL_DEPTH, "the stack overflows");
        let frame = Frame::new(callee, &[], &mut self.local);
        self.callers.push(replace(&mut self.frame, frame));
        self.scatter(&arguments, &callee.params, machine)
    }

    pub fn ret(&mut self, machine: &mut Machine) -> Result<()> {
        let results = self.gather(&self.frame.function.results, machine)?;
        self.local.release(self.frame.mark);
        let Some(caller) = self.callers.pop() else {
            self.state = State::Exited;
            return Ok(());
        };
        self.frame = caller;
        self.scatter(&results, call_operands(self.frame.last_instruction())?.0, machine)
    }

    /// The bytes of each argument or result.
    fn gather(&mut self, sources: &[Operand], machine: &mut Machine) -> Result<Vec<Vec<u8>>> {
        let bytes_of = |source: &Operand| {
            if let &Operand::Frame(index) = source {
                return Ok(self.variable_bytes(index, machine)?.to_vec());
            }
            let mut bytes = vec![0; 8];
            encode(self.read(source, Type::U64, machine)?, &mut bytes);
            Ok(bytes)
        };
        sources.iter().map(bytes_of).collect()
    }

    fn scatter(&mut self, values: &[Vec<u8>], targets: &[Operand], machine: &mut Machine) -> Result<()> {
        ensure!(values.len() == targets.len(), "the call does not match the function");
        for (value, target) in zip(values, targets) {
            let &Operand::Frame(index) = target else {
                self.write(target, decode(value))?;
                continue;
            };
            let bytes = self.variable_bytes(index, machine)?;
            ensure!(bytes.len() == value.len(), "{} bytes are passed for {}", value.len(), bytes.len());
            bytes.copy_from_slice(value);
        }
        Ok(())
    }

    fn variable_bytes<'a>(&'a mut self, index: usize, machine: &'a mut Machine) -> Result<&'a mut [u8]> {
        self.bytes(machine, self.frame.variables[index], self.frame.function.frame[index].size.unwrap_or(0), 1)
    }
}

/// The results, the callee and the arguments.
fn call_operands(inst: &Instruction) -> Result<(&[Operand], &Operand, &[Operand])> {
    let (results, rest) = match &inst.operands[..] {
        [Operand::List(results), rest @ ..] => (&results[..], rest),
        rest => (&[][..], rest),
    };
    match rest {
        [callee, Operand::List(arguments), ..] => Ok((results, callee, arguments)),
        [callee, ..] => Ok((results, callee, &[])),
        [] => bail!("there is no callee"),
    }
}
