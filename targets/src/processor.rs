//! The families of processors, and what `-mcpu` and `-mattr` ask of one.

use crate::ptx::{Gpu, GpuRequest};
use crate::x86_64::{FeatureRequest, Features};

/// A family that minicc has heard of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Arch {
    #[strum(to_string = "x86_64", serialize = "x86-64", serialize = "amd64")]
    X86_64,
    #[strum(to_string = "aarch64", serialize = "arm64")]
    AArch64,
    #[strum(to_string = "nvptx64", serialize = "ptx")]
    Nvptx64,
}

impl Arch {
    pub fn of_triple(triple: &str) -> Option<Self> {
        triple.split('-').next()?.parse().ok()
    }

    pub fn of_cpu(name: &str) -> Option<Self> {
        Features::of_cpu(name).map(|_| Self::X86_64).or(Gpu::named(name).map(|_| Self::Nvptx64))
    }
}

/// What code is generated for. A function's or a module's own attributes fill in the rest.
#[derive(Clone, Debug)]
pub enum Processor {
    X86_64(FeatureRequest),
    Ptx(GpuRequest),
}

impl Processor {
    pub fn new(arch: Arch, cpu: Option<&str>, features: &str) -> Result<Self, String> {
        match arch {
            Arch::X86_64 => FeatureRequest::new(cpu, features).map(Self::X86_64),
            Arch::Nvptx64 => GpuRequest::new(cpu, features).map(Self::Ptx),
            Arch::AArch64 => Err(format!("the target '{arch}' is not supported")),
        }
    }

    pub fn arch(&self) -> Arch {
        match self {
            Self::X86_64(_) => Arch::X86_64,
            Self::Ptx(_) => Arch::Nvptx64,
        }
    }
}

impl Default for Processor {
    fn default() -> Self {
        Self::X86_64(FeatureRequest::default())
    }
}
