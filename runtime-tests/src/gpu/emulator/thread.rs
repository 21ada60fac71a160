//! One thread: its registers, and the dispatch of its instructions.

use anyhow::{Context, Result, bail, ensure};

use super::control::Frame;
use super::integer::{self, Carry};
use super::machine::Machine;
use super::memory::{Address, Arena};
use super::syntax::{Function, Instruction, Modifier, Opcode, Operand, Space, Special, Type};
use super::{WARP_SIZE, float};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    /// With the barrier's number, and what the thread brings to it.
    AtBarrier(u32, u128),
    /// With the mask of the lanes that must come, and what the thread brings to them.
    InWarp(u32, u128),
    Exited,
}

pub struct Thread<'m> {
    /// Within the block, as one number.
    pub index: usize,
    position: [u32; 3],
    pub state: State,
    /// Of the instruction that ran last.
    pub line: usize,
    pub frame: Frame<'m>,
    pub callers: Vec<Frame<'m>>,
    pub local: Arena,
    pub carry: Option<Carry>,
}

impl<'m> Thread<'m> {
    pub fn new(index: usize, position: [u32; 3], kernel: &'m Function, params: &[Address]) -> Self {
        let mut local = Arena::new(Space::Local);
        let frame = Frame::new(kernel, params, &mut local);
        Self { index, position, state: State::Running, line: 0, frame, callers: Vec::new(), local, carry: None }
    }

    pub fn lane(&self) -> usize {
        self.index % WARP_SIZE
    }

    pub fn step(&mut self, machine: &mut Machine<'m>) -> Result<()> {
        machine.steps += 1;
        let Some(inst) = self.frame.function.code.get(self.frame.next) else { return self.ret(machine) };
        self.frame.next += 1;
        self.line = inst.line;
        if inst.follows_label || matches!(inst.opcode, Opcode::Bra | Opcode::Brx | Opcode::Call | Opcode::Ret) {
            self.carry = None;
        }
        match &inst.guard {
            Some(guard) if self.read(guard, Type::PREDICATE, machine)? == 0 => Ok(()),
            _ => self.execute(inst, machine),
        }
    }

    fn execute(&mut self, inst: &'m Instruction, machine: &mut Machine<'m>) -> Result<()> {
        use Opcode::*;
        match inst.opcode {
            Mov => self.copy(inst, machine),
            Setp => self.compare(inst, machine),
            Ld => self.load(inst, machine),
            St => self.store(inst, machine),
            Atom | Red => self.atomic(inst, machine),
            Cvta | Isspacep => self.convert_address(inst, machine),
            Alloca | Stacksave | Stackrestore => self.move_stack(inst, machine),
            Bra | Brx => self.branch(inst, machine),
            Call => self.call(inst, machine),
            Ret => self.ret(machine),
            Bar | Shfl | Vote | Match | Redux => self.arrive(inst, machine),
            // Lanes need not run together unless they synchronize, and here they never do.
            Activemask => self.write(inst.operand(0)?, 1 << self.lane()),
            Exit => {
                self.state = State::Exited;
                Ok(())
            }
            Trap => bail!("the kernel traps"),
            Nothing => Ok(()),
            _ => {
                let result = self.compute(inst, machine)?;
                self.write(inst.operand(0)?, result)
            }
        }
    }

    fn compute(&mut self, inst: &Instruction, machine: &Machine) -> Result<u128> {
        let (ty, mut sources) = (inst.source_type(), [0; 4]);
        for (source, operand) in sources.iter_mut().zip(inst.operands.iter().skip(1)) {
            *source = self.read(operand, ty, machine)?;
        }
        let [a, b, c, _] = sources;
        match inst.opcode {
            Opcode::Selp => Ok(if c & 1 != 0 { a } else { b }),
            Opcode::Cvt if ty.is_float() || inst.ty().is_float() => float::convert(inst, a),
            _ if ty.is_float() => float::compute(inst, [a, b, c]),
            _ => integer::compute(inst, sources, &mut self.carry).map(|result| result as u128),
        }
    }

    /// Also packs and unpacks.
    fn copy(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        let (targets, sources) = (inst.operand(0)?.members(), inst.operand(1)?.members());
        // A phi may pass on an undefined value that nothing then uses.
        if let (&[Operand::Register(to)], &[Operand::Register(from)]) = (targets, sources) {
            self.frame.registers[to] = self.frame.registers[from];
            return Ok(());
        }
        let part = |count: usize| Type { bits: inst.ty().bits / count as u32, ..inst.ty() };
        let (source_part, target_part, mut whole) = (part(sources.len()), part(targets.len()), 0);
        for (index, source) in (0..).zip(sources) {
            whole |= (self.read(source, source_part, machine)? & source_part.mask()) << (index * source_part.bits);
        }
        (0..).zip(targets).try_for_each(|(index, target)| self.write(target, whole >> (index * target_part.bits)))
    }

    fn compare(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        use Modifier::*;
        use std::cmp::Ordering::{Equal, Greater, Less};
        let (ty, relation) = (inst.ty(), inst.modifiers.first().context("there is no relation")?);
        let (a, b) = (self.source(inst, 1, machine)?, self.source(inst, 2, machine)?);
        let order = if ty.is_float() { float::order(inst, a, b)? } else { Some(ty.extend(a).cmp(&ty.extend(b))) };
        let holds = match order {
            Some(Less) => matches!(relation, Ne | Lt | Le | Lo | Ls | Neu | Ltu | Leu | Num),
            Some(Equal) => matches!(relation, Eq | Le | Ge | Ls | Hs | Equ | Leu | Geu | Num),
            Some(Greater) => matches!(relation, Ne | Gt | Ge | Hi | Hs | Neu | Gtu | Geu | Num),
            None => matches!(relation, Equ | Neu | Ltu | Leu | Gtu | Geu | Nan),
        };
        let other = inst.operands.get(3).map(|other| self.read(other, Type::PREDICATE, machine)).transpose()?;
        for (target, holds) in inst.operand(0)?.members().iter().zip([holds, !holds].map(u128::from)) {
            let combined = match other {
                None => holds,
                Some(other) if inst.has(And) => holds & other,
                Some(other) if inst.has(Or) => holds | other,
                Some(other) => holds ^ other,
            };
            self.write(target, combined)?;
        }
        Ok(())
    }
}

/// Operands.
impl Thread<'_> {
    pub fn source(&self, inst: &Instruction, index: usize, machine: &Machine) -> Result<u128> {
        self.read(inst.operand(index)?, inst.source_type(), machine)
    }

    /// The type only says how to round a float constant. The bits above it may be anything.
    pub fn read(&self, operand: &Operand, ty: Type, machine: &Machine) -> Result<u128> {
        Ok(match operand {
            &Operand::Register(index) => self.frame.registers[index]
                .with_context(|| format!("{} is read but was never written", self.frame.function.registers[index].0))?,
            &Operand::Special(special) => self.special(special, machine).into(),
            &Operand::Frame(index) => self.frame.variables[index].offset.into(),
            Operand::Not(predicate) => self.read(predicate, ty, machine)? ^ 1,
            Operand::Offset(base, offset) => self.read(base, ty, machine)?.wrapping_add_signed(*offset),
            _ => machine.constant(operand, ty)?,
        })
    }

    /// Keeps as many bits as the register has.
    pub fn write(&mut self, target: &Operand, value: u128) -> Result<()> {
        let &Operand::Register(index) = target else {
            ensure!(matches!(target, Operand::Sink), "{target:?} cannot be written");
            return Ok(());
        };
        self.frame.registers[index] = Some(value & Type::unsigned(self.frame.function.registers[index].1).mask());
        Ok(())
    }

    fn special(&self, special: Special, machine: &Machine) -> u64 {
        match special {
            Special::Thread(axis) => self.position[axis].into(),
            Special::Threads(axis) => machine.launch.threads[axis].into(),
            Special::Block(axis) => machine.block[axis].into(),
            Special::Blocks(axis) => machine.launch.blocks[axis].into(),
            Special::Lane => self.lane() as u64,
            Special::Warp => (self.index / WARP_SIZE) as u64,
            Special::LaneMask(wanted) => {
                let own = 1 << self.lane();
                [own - 1, own, !(2 * own - 1)]
                    .into_iter()
                    .zip(wanted)
                    .map(|(lanes, is_in)| lanes * u64::from(is_in))
                    .sum()
            }
            Special::Clock => machine.steps,
            Special::DynamicSharedSize => machine.launch.shared_bytes.into(),
        }
    }
}
