//! Measures a cost table on a GPU: one thread runs the probes that calibrate a CPU, and times them with `clock64`.
//!
//! `ptxas` optimizes across empty inline assembly. So a real instruction hides each value here, a rotation by an
//! unknown zero, and the time of a probe that does nothing else is taken off.

use indexmap::IndexMap;
use ir::{Result, Type};
use isel::cost::{CostTable, Origin, Timing};

use super::catalog::{self, Key, Step};
use super::probe::{self, Part, Probe};
use crate::Compiler;
use crate::cuda::{Argument, Launch, Outcome};

/// Enough independent chains to hide the latency of arithmetic.
const STREAMS: u32 = 8;
const ITERATIONS: u32 = 4;

/// Runs the PTX of a probe.
pub type Runner<'a> = &'a dyn Fn(&str, &Launch) -> Result<Outcome>;

/// Slots, and the operations that have no chain of dependent steps on whole registers, stay as the present table has them.
pub fn calibrate_gpu(compiler: &Compiler, name: &str, run: Runner) -> Result<CostTable> {
    let (mut table, compiler) = (compiler.costs().clone(), probe::as_written(compiler));
    let time = |step: &Step| Ok([time_step(&compiler, step, 1, run)?, time_step(&compiler, step, STREAMS, run)?]);

    let mut hiding = IndexMap::new();
    for ty in [Type::I32, Type::I64, Type::F32, Type::F64] {
        hiding.insert(ty, time(&Step { ty, text: "$r = bitcast T $x to T".into() })?);
    }
    let mut timings: IndexMap<Key, Timing> = table.timings().collect();
    for recipe in catalog::families().into_iter().flatten() {
        let (Some(step), Some(&Timing { slots, .. })) = (&recipe.chain, timings.get(&recipe.key)) else { continue };
        let Some(hiding) = hiding.get(&step.ty).filter(|_| !matches!(recipe.key.1, Type::I8 | Type::I16)) else {
            continue;
        };
        let (cycles, hidden_values): ([f32; 2], _) = (time(step)?, 1 + step.text.matches("= hide").count());
        let own = |index: usize, figure: fn(&Timing) -> f32| {
            let helpers: f32 = recipe.helpers.iter().filter_map(|key| timings.get(key)).map(figure).sum();
            let rest = cycles[index] - hidden_values as f32 * hiding[index] - helpers;
            (if recipe.is_round_trip { rest / 2.0 } else { rest }).round().max(1.0)
        };
        let (latency, throughput) = (own(0, |timing| timing.latency), own(1, |timing| timing.throughput));
        timings.insert(recipe.key, Timing { latency, throughput, slots });
    }
    table.origin = Origin::MeasuredOn(name.to_owned().into());
    table.set_timings(timings, table.units().to_vec());
    Ok(table)
}

fn time_step(compiler: &Compiler, step: &Step, streams: u32, run: Runner) -> Result<f32> {
    let mut probe = Probe::hiding_with(rotation, &[Part { step, streams, count: 1 }]);
    probe.text += KERNEL;
    let iterations = Argument::Value(u64::from(ITERATIONS).to_le_bytes().into());
    let launch = Launch::of_one_thread("kernel", vec![iterations, Argument::Buffer(vec![0; size_of::<u64>()])]);
    let outcome = run(&compiler.assembly(&mut probe.module()?)?, &launch)?;
    let cycles = i64::from_le_bytes(outcome.buffers[0][..].try_into().expect("the buffer keeps its size"));
    Ok(cycles as f32 / (ITERATIONS * probe.groups) as f32)
}

/// The first call fills the caches. The difference between the other two leaves out all but the loop.
const KERNEL: &str = "
declare i64 @llvm.nvvm.read.ptx.sreg.clock64()
define ptx_kernel void @kernel(i64 %iterations, ptr %zeros) {
  %twice = shl i64 %iterations, 1
  call void @probe(i64 %iterations, ptr %zeros)
  %start = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
  call void @probe(i64 %iterations, ptr %zeros)
  %middle = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
  call void @probe(i64 %twice, ptr %zeros)
  %end = call i64 @llvm.nvvm.read.ptx.sreg.clock64()
  %short = sub i64 %middle, %start
  %long = sub i64 %end, %middle
  %cycles = sub i64 %long, %short
  store i64 %cycles, ptr %zeros
  ret void
}";

/// A buffer is aligned, so the low bits of its address are the unknown zero.
fn rotation(ty: &str, operand: &str) -> String {
    const WHOLE: &str = "shf.l.wrap.b32 $0, $1, $1, by;";
    const HALVES: &str =
        "mov.b64 {lo, hi}, $1; shf.l.wrap.b32 lo, lo, lo, by; shf.l.wrap.b32 hi, hi, hi, by; mov.b64 $0, {lo, hi};";
    let (class, code) = match ty {
        "i32" => ('r', WHOLE),
        "float" => ('f', WHOLE),
        "i64" => ('l', HALVES),
        _ => ('d', HALVES),
    };
    let code = format!("{{ .reg .b32 lo, hi, by; cvt.u32.u64 by, $2; {code} }}");
    format!("call {ty} asm sideeffect \"{code}\", \"={class},{class},l\"({operand}, ptr %zeros)")
}
