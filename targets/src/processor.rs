//! The families of processors, and what `-mcpu` and `-mattr` ask of one.

use crate::ptx::{Gpu, GpuRequest};
use crate::{aarch64, x86_64};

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
        let x86_64 = x86_64::Features::of_cpu(name).map(|_| Self::X86_64);
        let aarch64 = aarch64::Features::of_cpu(name).map(|_| Self::AArch64);
        // Both CPU families have one called `generic`.
        let host = Self::host().filter(|_| x86_64.is_some() && aarch64.is_some());
        host.or(x86_64).or(aarch64).or(Gpu::named(name).map(|_| Self::Nvptx64))
    }

    /// The family that this program runs on, if minicc generates code for it.
    pub fn host() -> Option<Self> {
        std::env::consts::ARCH.parse().ok()
    }
}

/// What code is generated for. A function's or a module's own attributes fill in the rest.
#[derive(Clone, Debug)]
pub enum Processor {
    X86_64(x86_64::FeatureRequest),
    AArch64(aarch64::FeatureRequest),
    Ptx(GpuRequest),
}

impl Processor {
    pub fn new(arch: Arch, cpu: Option<&str>, features: &str) -> Result<Self, String> {
        match arch {
            Arch::X86_64 => x86_64::FeatureRequest::new(cpu, features).map(Self::X86_64),
            Arch::Nvptx64 => GpuRequest::new(cpu, features).map(Self::Ptx),
            Arch::AArch64 => aarch64::FeatureRequest::new(cpu, features).map(Self::AArch64),
        }
    }

    pub fn arch(&self) -> Arch {
        match self {
            Self::X86_64(_) => Arch::X86_64,
            Self::AArch64(_) => Arch::AArch64,
            Self::Ptx(_) => Arch::Nvptx64,
        }
    }
}

impl Default for Processor {
    fn default() -> Self {
        Self::X86_64(x86_64::FeatureRequest::default())
    }
}

/// Each name in a `+a,-b` list, and whether it is turned on.
pub fn feature_edits(list: &str) -> impl Iterator<Item = (bool, &str)> {
    list.split(',').filter(|edit| !edit.is_empty()).map(|edit| match edit.strip_prefix('-') {
        Some(name) => (false, name),
        None => (true, edit.strip_prefix('+').unwrap_or(edit)),
    })
}
