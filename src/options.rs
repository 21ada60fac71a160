//! The choices that the library offers.

use targets::{Arch, Compiler};

use crate::Error;
use crate::driver::Driver;

/// How to compile. Start from the default, which is `-O2` for the oldest CPU of the target, and set fields.
///
/// ```
/// use minicc::{Module, Options, Target};
///
/// let mut options = Options::default();
/// options.target = Some(Target::AArch64);
/// options.costs = Some("version = 1 \n base = 'built-in' \n mul.i64.latency = 6".into());
/// let module = Module::parse("f.ll", "define i64 @f(i64 %x) { ret i64 7 }")?;
/// assert!(minicc::compile_to_assembly(module, &options)?.contains("#7"));
/// # Ok::<(), minicc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// By default the module's, or else that of [`Self::cpu`], or else the host. A module that was made for another is
    /// an error.
    pub target: Option<Target>,
    /// How hard to optimize.
    pub level: OptLevel,
    /// As `-mcpu`: the CPU for functions that name none, such as `native` or `x86-64-v3`; or the GPU, such as `sm_90`.
    pub cpu: Option<String>,
    /// As `-mattr`: features to add or take away, such as `+bmi2,-avx`.
    pub features: String,
    /// As `--costs`: the text of a cost table, such as `minicc --calibrate` prints, in place of the built-in one.
    pub costs: Option<String>,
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

impl OptLevel {
    pub(crate) fn lower(self) -> isel::OptLevel {
        match self {
            Self::O0 => isel::OptLevel::O0,
            Self::O1 => isel::OptLevel::O1,
            Self::O2 => isel::OptLevel::O2,
            Self::O3 => isel::OptLevel::O3,
        }
    }
}

/// A family of processors, as `-march` names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// x86-64 under Linux.
    X86_64,
    /// AArch64 under Linux.
    AArch64,
    /// PTX, for NVIDIA's GPUs.
    Nvptx64,
}

impl Options {
    /// `target` is the triple or processor family that was asked for.
    pub(crate) fn driver_for(&self, target: Option<String>) -> Result<Driver, Error> {
        let options = isel::Options { level: self.level.lower(), ..Default::default() };
        let mut driver = Driver::new(Compiler { options, ..Default::default() }, target, self.clone())?;
        if let Some(table) = &self.costs {
            driver.read_costs("<costs>".into(), table.clone().into())?;
        }
        Ok(driver)
    }

    pub(crate) fn driver(&self) -> Result<Driver, Error> {
        let arch = self.target.map(|target| match target {
            Target::X86_64 => Arch::X86_64,
            Target::AArch64 => Arch::AArch64,
            Target::Nvptx64 => Arch::Nvptx64,
        });
        self.driver_for(arch.map(|arch| arch.to_string()))
    }
}
