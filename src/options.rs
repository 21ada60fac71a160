//! The choices that the library offers.

use targets::Compiler;
use targets::x86_64::FeatureRequest;

use crate::Error;
use crate::driver::Driver;

/// How to compile. Start from the default, which is `-O2` for the oldest CPU of the target, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How hard to optimize.
    pub level: OptLevel,
    /// As `-mcpu`: the CPU for functions that name none, such as `native` or `x86-64-v3`.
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
    pub(crate) fn compiler(&self) -> Result<Compiler, Error> {
        let level = match self.level {
            OptLevel::O0 => isel::OptLevel::O0,
            OptLevel::O1 => isel::OptLevel::O1,
            OptLevel::O2 => isel::OptLevel::O2,
            OptLevel::O3 => isel::OptLevel::O3,
        };
        let features = FeatureRequest::new(self.cpu.as_deref(), &self.features).map_err(Error::new)?;
        Ok(Compiler { features, options: isel::Options { level, ..Default::default() }, ..Default::default() })
    }

    pub(crate) fn driver(&self) -> Result<Driver, Error> {
        Ok(Driver::new(self.compiler()?, None))
    }
}
