//! Runs a process and reports what the kernel charged it.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait4::{ResUse, Wait4};

pub struct Usage {
    /// In user and kernel mode, on all threads.
    pub cpu_time: Duration,
    pub peak_bytes: u64,
    pub stdout: String,
}

/// Fails unless the command succeeds.
pub fn measure(command: &mut Command) -> Result<Usage> {
    let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot start {command:?}"))?;
    let stdout = io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let ResUse { status, rusage } = child.wait4()?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(Usage { cpu_time: rusage.utime + rusage.stime, peak_bytes: rusage.maxrss, stdout })
}
