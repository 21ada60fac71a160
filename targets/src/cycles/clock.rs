//! Cycles from the hardware counter, or else from the time-stamp counter.
//!
//! The time-stamp counter ticks at a fixed rate and the core does not, so a chain of one-cycle adds is timed beside the
//! trials and gives the scale. Noise only ever adds time, so a figure is a low quantile of many short trials.

#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use perf_event::events::Hardware;
use perf_event::{Builder, Counter};

/// The length of the chain of adds.
const ADDS: u32 = 16_000;
/// The chain is timed again after this many trials.
const TRIALS_PER_CHAIN: usize = 16;
const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 20_000;

pub struct Clock {
    counter: Option<Counter>,
}

impl Default for Clock {
    fn default() -> Self {
        let mut counter = Builder::new(Hardware::CPU_CYCLES).pinned(true).enabled(true).build().ok();
        // A virtual machine may offer a counter that stands still.
        counter.take_if(|counter| {
            host::chain_of_adds();
            !counter.read().is_ok_and(|cycles| cycles >= ADDS.into())
        });
        Self { counter }
    }
}

/// Handed to a trial, which prepares what it needs and then times its work with this.
pub struct Stopwatch<'a>(&'a mut Clock);

/// A time in the clock's own unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticks(u64);

impl Stopwatch<'_> {
    pub fn time(self, work: impl FnOnce()) -> Ticks {
        let start = self.0.now();
        work();
        Ticks(self.0.now().saturating_sub(start))
    }
}

impl Clock {
    /// Where the cycles come from.
    pub fn source(&self) -> &'static str {
        if self.counter.is_some() { "the cycle counter" } else { "the time-stamp counter" }
    }

    /// The cycles of each of `count` trials, at this `quantile` of their samples. They take turns for `duration`, so
    /// that each meets the moments in which the core has no other work.
    pub fn cycles(
        &mut self,
        count: usize,
        duration: Duration,
        quantile: f64,
        mut trial: impl FnMut(usize, Stopwatch) -> Ticks,
    ) -> Vec<f64> {
        let (mut samples, mut chains, mut idle) = (vec![Vec::new(); count], Vec::new(), Vec::new());
        let start = Instant::now();
        for _ in (0..MAX_ROUNDS).take_while(|&round| round < MIN_ROUNDS || start.elapsed() < duration) {
            for (index, samples) in samples.iter_mut().enumerate() {
                samples.push(trial(index, Stopwatch(self)));
                if index % TRIALS_PER_CHAIN == 0 {
                    chains.push(Stopwatch(self).time(host::chain_of_adds));
                    idle.push(Stopwatch(self).time(|| {}));
                }
            }
        }

        let pick = |mut samples: Vec<Ticks>| {
            let rank = (samples.len() as f64 * quantile) as usize;
            samples.select_nth_unstable(rank).1.0 as f64
        };
        let overhead = pick(idle);
        let ticks_per_cycle = if self.counter.is_some() { 1.0 } else { (pick(chains) - overhead) / f64::from(ADDS) };
        samples.into_iter().map(|samples| (pick(samples) - overhead).max(0.0) / ticks_per_cycle).collect()
    }

    /// Waits until all earlier instructions are done, and starts no later one before.
    pub fn fence() {
        host::fence();
    }

    fn now(&mut self) -> u64 {
        host::fence();
        let read = |counter: &mut Counter| counter.read().expect("the counter could be read before");
        let ticks = self.counter.as_mut().map_or_else(host::time_stamp, read);
        host::fence();
        ticks
    }
}

#[cfg(target_arch = "x86_64")]
mod host {
    use std::arch::{asm, x86_64};

    pub fn fence() {
        // SAFETY: Every x86-64 processor has the instruction, and it changes no state.
        unsafe { x86_64::_mm_lfence() };
    }

    pub fn time_stamp() -> u64 {
        // SAFETY: As for the fence.
        unsafe { x86_64::_rdtsc() }
    }

    /// Adds a register, because some cores fold a chain of immediates away.
    pub fn chain_of_adds() {
        // SAFETY: It writes only the flags and the registers that it declares.
        unsafe {
            asm!(
                "2:", ".rept 100", "add {sum}, {step}", ".endr", "dec {count:e}", "jnz 2b",
                sum = inout(reg) 1_u64 => _, step = in(reg) 3_u64, count = inout(reg) super::ADDS / 100 => _,
                options(nomem, nostack),
            );
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod host {
    use std::arch::asm;

    pub fn fence() {
        // SAFETY: It only waits for the instructions before it.
        unsafe { asm!("isb", options(nostack, preserves_flags)) };
    }

    pub fn time_stamp() -> u64 {
        let ticks;
        // SAFETY: Linux lets any program read the virtual counter.
        unsafe { asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack, preserves_flags)) };
        ticks
    }

    pub fn chain_of_adds() {
        // SAFETY: It writes only the flags and the registers that it declares.
        unsafe {
            asm!(
                "2:", ".rept 100", "add {sum}, {sum}, {step}", ".endr", "subs {count:w}, {count:w}, 1", "b.ne 2b",
                sum = inout(reg) 1_u64 => _, step = in(reg) 3_u64, count = inout(reg) super::ADDS / 100 => _,
                options(nomem, nostack),
            );
        }
    }
}

/// Such a host only cross-compiles: the driver refuses to run code on it.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod host {
    pub use fence as chain_of_adds;

    pub fn fence() {
        time_stamp();
    }

    pub fn time_stamp() -> u64 {
        unreachable!("no generated code runs on this host")
    }
}
