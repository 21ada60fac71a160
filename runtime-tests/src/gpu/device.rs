//! The places where PTX can run.

#![allow(unsafe_code)]

use std::sync::LazyLock;
use std::{env, fmt};

use anyhow::{Result, anyhow};
use targets::cuda::Gpu;

use super::{Architecture, Launch, Outcome, emulator};

/// With this set, a GPU that cannot be used is a failure instead of being left out.
const REQUIRE_GPU: &str = "MINICC_REQUIRE_GPU";

#[derive(Clone, Copy)]
pub enum Device {
    Emulator,
    Gpu(&'static Gpu),
}

impl Device {
    /// The GPU of this machine, or why it has none.
    pub fn gpu() -> Result<&'static Gpu> {
        static GPU: LazyLock<ir::Result<Gpu>> = LazyLock::new(Gpu::open);
        GPU.as_ref().map_err(|error| anyhow!("{}", error.message))
    }

    /// The emulator, and then the GPU if there is one that runs PTX for this architecture.
    pub fn all_for(architecture: Architecture) -> Result<Vec<Self>> {
        let gpu = if env::var_os(REQUIRE_GPU).is_some() { Some(Self::gpu()?) } else { Self::gpu().ok() };
        let gpu = gpu.filter(|gpu| gpu.capability >= architecture.0);
        Ok([Self::Emulator].into_iter().chain(gpu.map(Self::Gpu)).collect())
    }

    pub fn run(self, ptx: &str, launch: &Launch) -> Result<Outcome> {
        match self {
            Self::Emulator => emulator::run(ptx, launch),
            // SAFETY: Each launch in this workspace is written beside its kernel, and the emulator checks its arguments.
            Self::Gpu(gpu) => unsafe { gpu.run(ptx, launch) }.map_err(|error| anyhow!("{}", error.message)),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if let Self::Gpu(gpu) = self { &gpu.name } else { "the emulator" })
    }
}
