//! The choices that the library offers.

use targets::Compiler;

use crate::Error;
use crate::driver::Driver;

/// How to compile. Start from the default, which is `-O2` for the oldest CPU of the target, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimize.
    pub level: OptLevel,
    /// As `-mcpu`: the CPU for functions that name none, such as `native` or `x86-64-v3`; or the GPU, such as `sm_90`.
    pub cpu: Option<String>,
    /// As `-mattr`: features to add or take away, such as `+bmi2,-avx`.
    pub features: String,
}

/// The command line's `-O`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Skips the optional passes.
    O0,
    /// Optimizes.
    O1,
    /// Optimizes; the default.
    #[default]
    O2,
    /// Optimizes, even where a gain is unlikely.
    O3,
}

impl Options {
    /// `target` is the triple or processor family that was asked for.
    pub(crate) fn driver_for(&self, target: Option<String>) -> Result<Driver, Error> {
        let level = match self.level {
            OptLevel::O0 => isel::OptLevel::O0,
            OptLevel::O1 => isel::OptLevel::O1,
            OptLevel::O2 => isel::OptLevel::O2,
            OptLevel::O3 => isel::OptLevel::O3,
        };
        let compiler = Compiler { options: isel::Options { level, ..Default::default() }, ..Default::default() };
        Driver::new(compiler, target, self.clone())
    }

    pub(crate) fn driver(&self) -> Result<Driver, Error> {
        self.driver_for(None)
    }
}
