//! Instructions at which threads meet: barriers, and the shuffles, votes and reductions of a warp.

use anyhow::{Context, Result, ensure};

use super::WARP_SIZE;
use super::access::combine;
use super::machine::Machine;
use super::syntax::{Instruction, Modifier, Opcode, Type};
use super::thread::{State, Thread};

/// What each lane has brought, if it takes part.
type Lanes = [Option<u128>; WARP_SIZE];

impl Thread<'_> {
    pub fn arrive(&mut self, inst: &Instruction, machine: &Machine) -> Result<()> {
        let last = self.source(inst, inst.operands.len().saturating_sub(1), machine)?;
        self.state = match inst.opcode {
            Opcode::Bar if !inst.has(Modifier::Warp) => {
                let reduces = inst.has(Modifier::Red);
                ensure!(inst.operands.len() == if reduces { 3 } else { 1 }, "only whole blocks can meet at a barrier");
                State::AtBarrier(self.source(inst, reduces.into(), machine)? as u32, last)
            }
            _ => {
                ensure!(last >> self.lane() & 1 == 1, "the lane is not in its own mask");
                let value = if inst.opcode == Opcode::Bar { 0 } else { self.source(inst, 1, machine)? };
                State::InWarp(last as u32, value)
            }
        };
        Ok(())
    }

    fn leave_warp(&mut self, lanes: &Lanes, machine: &Machine) -> Result<()> {
        let (inst, own) = (self.frame.last_instruction(), lanes[self.lane()]);
        let those = |accepts: &dyn Fn(u128) -> bool| -> u128 {
            (0..WARP_SIZE).filter(|&lane| lanes[lane].is_some_and(accepts)).map(|lane| 1 << lane).sum()
        };
        let (everyone, ayes, alike) = (those(&|_| true), those(&|vote| vote != 0), those(&|value| Some(value) == own));
        let results = match inst.opcode {
            Opcode::Bar => return Ok(()),
            Opcode::Shfl => self.shuffle(inst, lanes, machine)?,
            Opcode::Redux => [reduce(inst, lanes.iter().flatten().copied())?, 0],
            Opcode::Match if inst.has(Modifier::Any) => [alike, 0],
            Opcode::Match if alike == everyone => [everyone, 1],
            Opcode::Match => [0, 0],
            _ if inst.has(Modifier::Ballot) => [ayes, 0],
            _ if inst.has(Modifier::All) => [(ayes == everyone).into(), 0],
            _ if inst.has(Modifier::Any) => [(ayes != 0).into(), 0],
            _ => [(alike == everyone).into(), 0],
        };
        inst.operand(0)?.members().iter().zip(results).try_for_each(|(target, result)| self.write(target, result))
    }

    /// The value, and whether its source was in range.
    fn shuffle(&self, inst: &Instruction, lanes: &Lanes, machine: &Machine) -> Result<[u128; 2]> {
        let (operand, limits) = (self.source(inst, 2, machine)? as i32 & 31, self.source(inst, 3, machine)? as i32);
        let (lane, segment) = (self.lane() as i32, limits >> 8 & 31);
        let bound = lane & segment | limits & 31 & !segment;
        let source = match () {
            () if inst.has(Modifier::Up) => Some(lane - operand).filter(|&source| source >= bound),
            () if inst.has(Modifier::Down) => Some(lane + operand).filter(|&source| source <= bound),
            () if inst.has(Modifier::Bfly) => Some(lane ^ operand).filter(|&source| source <= bound),
            () => Some(lane & segment | operand & !segment).filter(|&source| source <= bound),
        };
        let value = lanes[source.unwrap_or(lane) as usize].context("a shuffle reads a lane that takes no part")?;
        Ok([value, source.is_some().into()])
    }
}

/// Lets the threads go on whose partners have all arrived or exited.
pub fn release(threads: &mut [Thread], machine: &Machine) -> Result<()> {
    for warp in threads.chunks_mut(WARP_SIZE) {
        for lane in 0..warp.len() {
            let Some(lanes) = meeting(warp, lane) else { continue };
            for thread in warp.iter_mut().filter(|thread| lanes[thread.lane()].is_some()) {
                thread.leave_warp(&lanes, machine).with_context(|| format!("line {}", thread.line))?;
                thread.state = State::Running;
            }
        }
    }
    release_barrier(threads)
}

/// What the lanes have brought to the instruction at which `lane` waits, if all are there.
fn meeting(warp: &[Thread], lane: usize) -> Option<Lanes> {
    let State::InWarp(mask, _) = warp[lane].state else { return None };
    let kind =
        |thread: &Thread| (thread.frame.last_instruction().opcode, thread.frame.last_instruction().modifiers.clone());
    let mut lanes = [None; WARP_SIZE];
    for other in warp.iter().filter(|other| mask >> other.lane() & 1 == 1) {
        match other.state {
            State::InWarp(own, value) if own == mask && kind(other) == kind(&warp[lane]) => {
                lanes[other.lane()] = Some(value)
            }
            State::Exited => {}
            _ => return None,
        }
    }
    Some(lanes)
}

fn release_barrier(threads: &mut [Thread]) -> Result<()> {
    let (mut barrier, mut votes) = (None, Vec::new());
    for thread in threads.iter() {
        match thread.state {
            State::AtBarrier(number, vote) if *barrier.get_or_insert(number) == number => votes.push(vote),
            State::Exited => {}
            _ => return Ok(()),
        }
    }
    for thread in threads.iter_mut().filter(|thread| thread.state != State::Exited) {
        let inst = thread.frame.last_instruction();
        if inst.has(Modifier::Red) {
            thread.write(inst.operand(0)?, reduce(inst, votes.iter().copied())?)?;
        }
        thread.state = State::Running;
    }
    Ok(())
}

fn reduce(inst: &Instruction, values: impl Iterator<Item = u128>) -> Result<u128> {
    let mut numbers = values.map(|value| Type::extend(inst.ty(), value));
    let first = numbers.next().expect("a thread takes part");
    Ok(numbers.try_fold(first, |sum, number| combine(inst, sum, number))? as u128)
}
