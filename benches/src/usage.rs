//! Runs a process and reports what the kernel charged it.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wait4::{ResUse, Wait4};

#[derive(Default, Serialize, Deserialize)]
pub struct Usage {
    /// In user and kernel mode, on all threads, with the children that it waited for.
    pub cpu_time: Duration,
    pub wall_time: Duration,
    pub peak_bytes: u64,
    pub stdout: String,
}

impl Usage {
    /// Of this process and then another.
    pub fn and(self, next: Self) -> Self {
        let (cpu_time, wall_time) = (self.cpu_time + next.cpu_time, self.wall_time + next.wall_time);
        Self { cpu_time, wall_time, peak_bytes: self.peak_bytes.max(next.peak_bytes), ..next }
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Fails unless the command succeeds.
pub fn measure(command: &mut Command) -> Result<Usage> {
    let start = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot start {command:?}"))?;
    let stdout = io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let ResUse { status, rusage } = child.wait4()?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(Usage { cpu_time: rusage.utime + rusage.stime, wall_time: start.elapsed(), peak_bytes: rusage.maxrss, stdout })
}
