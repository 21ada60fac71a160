//! A strict PTX emulator. It shares no code with the back end.
//!
//! Blocks run one after another. The threads of a block take turns, each until it waits at a barrier or for its warp.
//! What a GPU would let pass with an arbitrary result is an error here: a register or a carry that was never written,
//! an access that is out of bounds or misaligned, or threads that wait for each other for ever.

mod access;
mod collective;
mod control;
mod float;
mod integer;
mod machine;
mod memory;
mod parse;
mod printf;
mod syntax;
#[cfg(test)]
mod tests;
mod thread;
mod tokens;

use std::iter::zip;

use anyhow::{Context, Result, bail, ensure};

use self::machine::Machine;
use self::syntax::{Function, Space};
use self::thread::{State, Thread};
use super::{Argument, Launch, Outcome};

const WARP_SIZE: usize = 32;
/// A thread that spins on a flag must let the others run.
const STEPS_PER_TURN: usize = 1000;
/// A launch that takes more is taken to hang.
const STEP_LIMIT: u64 = 50_000_000;

pub(super) fn run(ptx: &str, launch: &Launch) -> Result<Outcome> {
    let module = parse::parse(ptx)?;
    let kernel = module.functions.iter().find(|function| function.is_kernel && function.name == launch.kernel);
    let kernel = kernel.with_context(|| format!("there is no kernel `{}`", launch.kernel))?;
    let mut machine = Machine::new(&module, launch)?;

    let (mut values, mut buffers) = (Vec::new(), Vec::new());
    for argument in &launch.arguments {
        values.push(match argument {
            Argument::Value(bytes) => bytes.clone(),
            Argument::Buffer(bytes) => {
                let address = machine.place(Space::Global, bytes, 256)?;
                buffers.push((address.offset, bytes.len() as u64));
                address.to_generic().to_le_bytes().into()
            }
        });
    }
    ensure!(values.len() == kernel.params.len(), "the kernel takes {} arguments", kernel.params.len());
    for (value, param) in zip(&values, &kernel.frame) {
        ensure!(param.size == Some(value.len() as u64), "an argument has the wrong size");
        let address = machine.place(Space::Param, value, param.align)?;
        machine.kernel_params.push(address);
    }

    for block in coordinates(launch.blocks) {
        machine.start_block(block);
        run_block(&mut machine, kernel, ptx).with_context(|| format!("in block {block:?}"))?;
    }
    let contents = |(offset, size)| Ok(machine.arena(Space::Global).bytes(offset, size, 1)?.to_vec());
    let buffers = buffers.into_iter().map(contents).collect::<Result<_>>()?;
    Ok(Outcome { buffers, printed: Some(machine.printed), time: None })
}

fn run_block<'m>(machine: &mut Machine<'m>, kernel: &'m Function, ptx: &str) -> Result<()> {
    let start = |(index, position)| Thread::new(index, position, kernel, &machine.kernel_params);
    let mut threads: Vec<Thread> = coordinates(machine.launch.threads).enumerate().map(start).collect();
    while let Some(live) = threads.iter().position(|thread| thread.state != State::Exited) {
        let whereabouts = |thread: &Thread| format!("thread {}, {}", thread.index, place(ptx, thread.line));
        let steps_before = machine.steps;
        for thread in &mut threads {
            for _ in 0..STEPS_PER_TURN {
                if thread.state != State::Running {
                    break;
                }
                thread.step(machine).with_context(|| whereabouts(thread))?;
            }
        }
        ensure!(machine.steps < STEP_LIMIT, "the kernel does not finish");
        if machine.steps == steps_before {
            bail!("the threads wait for each other: {}", whereabouts(&threads[live]));
        }
        collective::release(&mut threads, machine)?;
    }
    Ok(())
}

/// `x` varies fastest.
fn coordinates([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..width * height * depth).map(move |index| [index % width, index / width % height, index / width / height])
}

fn place(ptx: &str, line: usize) -> String {
    format!("line {line} `{}`", ptx.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim())
}
