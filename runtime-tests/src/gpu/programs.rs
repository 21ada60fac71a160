//! Runs a generated program as a kernel of one thread. What its `main` would print goes into a buffer.

use anyhow::{Context, Result};

use super::{Argument, Device, Launch};

/// The first word of the buffer counts those after it.
const KERNEL: &str = "
@reports = internal global ptr null

define internal i32 @report(ptr %format, i64 %checksum) noinline {
  %reports = load ptr, ptr @reports
  %before = load i64, ptr %reports
  %count = add i64 %before, 1
  store i64 %count, ptr %reports
  %slot = getelementptr i64, ptr %reports, i64 %count
  store i64 %checksum, ptr %slot
  ret i32 0
}

define ptx_kernel void @kernel(ptr %reports) {
  store ptr %reports, ptr @reports
  %status = call i32 @main()
  ret void
}
";

/// From the text of a generated module to that of a module for the GPU.
pub fn as_kernel(module: &str) -> String {
    module.replace("(ptr, ...) @printf(", "@report(") + KERNEL
}

/// What `main` would have printed, if that is at most `lines` long.
pub fn output_of_kernel(ptx: &str, lines: usize, device: Device) -> Result<String> {
    let launch = Launch::of_one_thread("kernel", vec![Argument::Buffer(vec![0; 8 * (1 + lines)])]);
    let outcome = device.run(ptx, &launch).with_context(|| format!("on {device}"))?;
    let mut words = outcome.buffers[0].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let count = words.next().expect("the buffer holds the count") as usize;
    Ok(words.take(count).map(|checksum| format!("{checksum:016x}\n")).collect())
}
