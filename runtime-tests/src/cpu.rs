//! The CPUs that tests compile for, each with the tools that build and run its programs. The host is x86-64.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::{Run, Tool, output_for};

/// Where Debian's cross compiler keeps its C library.
const AARCH64_LIBRARIES: &str = "/usr/aarch64-linux-gnu";

/// It prints as `-march` and a triple spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum, strum::Display)]
pub enum Cpu {
    #[value(name = "x86_64")]
    #[strum(to_string = "x86_64")]
    X86_64,
    /// Its programs run under QEMU.
    #[value(name = "aarch64")]
    #[strum(to_string = "aarch64")]
    AArch64,
}

impl Cpu {
    pub const ALL: [Self; 2] = [Self::X86_64, Self::AArch64];
    pub const HOST: Self = Self::X86_64;

    /// What it takes to link and run a program, after `others`.
    pub fn tools_and(self, others: &[Tool]) -> Vec<Tool> {
        let emulator = (self != Self::HOST).then_some(Tool::Qemu);
        others.iter().copied().chain([self.gcc(), self.assembler()]).chain(emulator).collect()
    }

    pub fn gcc(self) -> Tool {
        if self == Self::HOST { Tool::Gcc } else { Tool::CrossGcc }
    }

    /// It comes with the C++ library and its headers.
    pub fn gxx(self) -> Tool {
        if self == Self::HOST { Tool::Gxx } else { Tool::CrossGxx }
    }

    pub fn assembler(self) -> Tool {
        if self == Self::HOST { Tool::As } else { Tool::CrossAs }
    }

    /// The option that makes minicc compile for it.
    pub fn march(self) -> String {
        format!("-march={self}")
    }

    /// The option that makes clang compile for it.
    pub fn clang_target(self) -> String {
        format!("--target={self}-linux-gnu")
    }

    /// Translates a C file to an IR file in `folder` with clang.
    pub fn emit_ir(self, source: &Path, flags: &[&str], folder: &Path) -> Result<PathBuf> {
        crate::emit_ir(source, &[flags, &[&self.clang_target()]].concat(), folder)
    }

    /// Compiles a C file to an object in `folder`. It optimizes, since only then does gcc leave garbage in spare bits.
    pub fn compile_with_gcc(self, source: &Path, folder: &Path) -> Result<PathBuf> {
        let object = output_for(source, "gcc.o", folder);
        let compile = |level| {
            self.gcc().command().args([level, "-w", "-Wno-psabi", "-c"]).arg(source).arg("-o").arg(&object).succeed()
        };
        match self {
            Self::X86_64 => compile("-O1")?,
            // gcc 12 crashes on some generated calls when it optimizes, and more often at `-O1` than at `-O2`.
            Self::AArch64 => compile("-O2").or_else(|_| compile("-O0"))?,
        };
        Ok(object)
    }

    /// Links objects, given with any flags for the linker, and returns the command that runs the result.
    pub fn link(self, inputs: impl IntoIterator<Item = impl AsRef<OsStr>>, output: &Path) -> Result<Command> {
        // The linker only warns of text relocations, an executable stack or a broken `.eh_frame`.
        self.gcc().command().args(inputs).args(["-lm", "-Wl,--fatal-warnings", "-o"]).arg(output).succeed()?;
        Ok(self.command(output))
    }

    /// The command that runs an executable.
    pub fn command(self, executable: &Path) -> Command {
        if self == Self::HOST {
            return Command::new(executable);
        }
        // The default processor signs return addresses with a cipher, which is slow to emulate.
        let mut qemu = Tool::Qemu.command();
        qemu.args(["-cpu", "neoverse-n1", "-L", AARCH64_LIBRARIES]).arg(executable);
        qemu
    }
}
