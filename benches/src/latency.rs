//! Times the library on what a JIT sees most: one small function, from its text to code that can be called.

#![allow(unsafe_code)]

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use minicc::{Jit, Module, OptLevel};

use crate::cpu_name;
use crate::statistics::median;
use crate::table::markdown_row;

/// Twenty instructions, with a loop and a branch in it.
const FUNCTION: &str = "
define i64 @mix(ptr %words, i64 %count) {
entry:
  %is_empty = icmp eq i64 %count, 0
  br i1 %is_empty, label %exit, label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i64 [ 1, %entry ], [ %merged, %latch ]
  %address = getelementptr i64, ptr %words, i64 %index
  %word = load i64, ptr %address
  %low = and i64 %word, 1
  %is_odd = icmp ne i64 %low, 0
  br i1 %is_odd, label %odd, label %latch
odd:
  %product = mul i64 %sum, %word
  %half = lshr i64 %word, 1
  store i64 %half, ptr %address
  br label %latch
latch:
  %kept = phi i64 [ %product, %odd ], [ %sum, %loop ]
  %merged = add i64 %kept, %index
  %next = add i64 %index, 1
  %is_done = icmp eq i64 %next, %count
  br i1 %is_done, label %exit, label %loop
exit:
  %result = phi i64 [ 0, %entry ], [ %merged, %latch ]
  ret i64 %result
}
";

#[derive(Args)]
pub struct Options {
    /// How often to compile the function at each level
    #[arg(long, default_value_t = 2000, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    compiles: u32,
}

pub fn run(options: &Options) -> Result<()> {
    println!("{}. Elapsed time from text to callable code.\n", cpu_name()?);
    print!("{}{}", markdown_row("Compilation", ["Microseconds"]), markdown_row("---", ["---:"]));
    let row = |name: &str, time: f64| print!("{}", markdown_row(name, [format!("{time:.0}")]));
    row("the first, at O2", compile(&mut Jit::new(&minicc::Options::default())?)?);
    for level in [OptLevel::O2, OptLevel::O0] {
        let mut settings = minicc::Options::default();
        settings.level = level;
        let mut jit = Jit::new(&settings)?;
        let times = (0..options.compiles).map(|_| compile(&mut jit)).collect::<Result<Vec<_>>>()?;
        row(&format!("median at {level:?}"), median(times).expect("there is one or more"));
    }
    Ok(())
}

/// The microseconds that it takes. The function is then checked and removed.
fn compile(jit: &mut Jit) -> Result<f64> {
    let start = Instant::now();
    // SAFETY: The module has no constructors or destructors.
    let module = unsafe { jit.add(Module::parse("mix.ll", FUNCTION)?) }?;
    let mix = jit.function::<extern "C" fn(*mut [u64; 3], u64) -> u64>("mix")?;
    let elapsed = start.elapsed();

    // SAFETY: The function stays within the words that it is given.
    let sum = unsafe { mix.call(&mut [3, 4, 5], 3) };
    ensure!(sum == 22, "the function gives a wrong result");
    jit.remove(module);
    Ok(elapsed.as_secs_f64() * 1e6)
}
