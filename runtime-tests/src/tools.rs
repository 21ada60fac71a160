//! The outside programs that some tests need, and what becomes of those tests when one is missing.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use libtest_mimic::{Arguments, Completion, Trial};

/// Set by `runtime-tests/run`, under which a missing tool fails a test instead of skipping it.
const REQUIRE_TOOLS: &str = "MINICC_REQUIRE_TOOLS";

/// A program that tests use as a C front end, a linker or a reference. It prints as its command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Tool {
    #[strum(to_string = "as")]
    As,
    #[strum(to_string = "gcc")]
    Gcc,
    #[strum(to_string = "g++")]
    Gxx,
    #[strum(to_string = "aarch64-linux-gnu-as")]
    CrossAs,
    #[strum(to_string = "aarch64-linux-gnu-gcc")]
    CrossGcc,
    #[strum(to_string = "aarch64-linux-gnu-g++")]
    CrossGxx,
    #[strum(to_string = "qemu-aarch64")]
    Qemu,
    #[strum(to_string = "csmith")]
    Csmith,
    #[strum(to_string = "clang-22")]
    Clang,
    /// The oldest clang whose IR minicc reads. It writes typed pointers.
    #[strum(to_string = "clang-14")]
    OldClang,
    #[strum(to_string = "llc-22")]
    Llc,
    #[strum(to_string = "opt-22")]
    Opt,
    #[strum(to_string = "llvm-dwarfdump-22")]
    Dwarfdump,
    #[strum(to_string = "gdb")]
    Gdb,
    #[strum(to_string = "llvm-dis-22")]
    Disassembler,
    #[strum(to_string = "z3")]
    Z3,
    #[strum(to_string = "tcc")]
    Tcc,
    #[strum(to_string = "valgrind")]
    Valgrind,
    #[strum(to_string = "ptxas")]
    Ptxas,
    #[strum(to_string = "nvdisasm")]
    Nvdisasm,
    /// From a whole CUDA toolkit, which only the timings on a GPU use.
    #[strum(to_string = "nvcc")]
    Nvcc,
    #[strum(to_string = "dot")]
    Dot,
    /// GNU's, which reports the peak of memory.
    #[strum(to_string = "time")]
    Time,
    #[strum(to_string = "make")]
    Make,
    #[strum(to_string = "ccache")]
    Ccache,
    /// Its package has the daemon too.
    #[strum(to_string = "distcc")]
    Distcc,
}

impl Tool {
    pub fn command(self) -> Command {
        Command::new(self.program())
    }

    pub fn is_installed(self) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| folder.join(self.program()).is_file())
    }

    /// A bare name to be looked up in `PATH`, or the place where `runtime-tests/run` installs the tool.
    fn program(self) -> PathBuf {
        let folder = match self {
            Self::Ptxas | Self::Nvdisasm => {
                let version = include_str!("../cuda-version").trim();
                env::home_dir().unwrap_or_default().join(format!(".cache/minicc/cuda-{version}/nvidia/cu13/bin"))
            }
            _ => PathBuf::new(),
        };
        folder.join(self.to_string())
    }
}

/// A test that needs `tools`. If one is missing the test is skipped, and names it.
pub fn trial(name: impl Into<String>, tools: &[Tool], test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    let missing = tools.iter().find(|tool| !tool.is_installed()).map(|tool| format!("{tool} is not installed"));
    Trial::ignorable_test(name, move || match missing {
        None => test().map(|()| Completion::Completed).map_err(|error| format!("{error:#}").into()),
        Some(reason) if env::var_os(REQUIRE_TOOLS).is_some() => Err(reason.into()),
        Some(reason) => Ok(Completion::ignored_with(reason)),
    })
}

/// The same for a test that fails by panicking.
pub fn asserting(name: impl Into<String>, tools: &[Tool], test: impl FnOnce() + Send + 'static) -> Trial {
    trial(name, tools, || {
        test();
        Ok(())
    })
}

/// The `main` of a test binary that has no built-in harness.
pub fn run_trials(trials: Vec<Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
