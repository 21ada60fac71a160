//! The contenders, and the tracks on which they meet.

use std::path::Path;
use std::process::Command;

use runtime_tests::{Cpu, Ir, Tool};

/// A compiler with its level and its kind of input, which is clang's optimized IR for x86-64 unless said otherwise.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Compiler {
    #[strum(to_string = "llc-O2")]
    LlcO2,
    #[strum(to_string = "minicc-O2")]
    MiniccO2,
    #[strum(to_string = "llc-O0")]
    LlcO0,
    #[strum(to_string = "minicc-O0")]
    MiniccO0,
    /// From naive IR.
    #[strum(to_string = "opt+llc")]
    OptAndLlc,
    MiniccNaive,
    /// From IR that was optimized without the vectorizers.
    MiniccScalar,
    #[strum(to_string = "clang-O2")]
    Clang,
    /// From C, with clang's front end included.
    MiniccCc,
    #[strum(to_string = "gcc-O2")]
    Gcc,
    Tcc,
    #[strum(to_string = "llc-aarch64")]
    LlcAArch64,
    #[strum(to_string = "minicc-aarch64")]
    MiniccAArch64,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Track {
    /// From optimized IR, beside llc
    BackEnd,
    /// From C, beside clang, gcc and tcc
    C,
    /// From naive IR, beside opt and llc
    Optimizer,
    /// minicc from naive IR, beside minicc from optimized IR
    Naive,
    /// minicc from vectorized IR, beside minicc from IR without vectorization
    Vectors,
    /// Compile time and code size for AArch64, beside llc
    Aarch64,
}

impl Track {
    /// The first is the baseline.
    pub fn compilers(self) -> &'static [Compiler] {
        use Compiler::*;
        match self {
            Self::BackEnd => &[LlcO2, MiniccO2, LlcO0, MiniccO0],
            Self::C => &[Clang, MiniccCc, Gcc, Tcc],
            Self::Optimizer => &[OptAndLlc, MiniccNaive],
            Self::Naive => &[MiniccO2, MiniccNaive],
            Self::Vectors => &[MiniccScalar, MiniccO2],
            Self::Aarch64 => &[LlcAArch64, MiniccAArch64],
        }
    }
}

impl Compiler {
    pub fn is_minicc(self) -> bool {
        use Compiler::*;
        matches!(self, MiniccO2 | MiniccO0 | MiniccNaive | MiniccScalar | MiniccCc | MiniccAArch64)
    }

    pub fn cpu(self) -> Cpu {
        if matches!(self, Self::LlcAArch64 | Self::MiniccAArch64) { Cpu::AArch64 } else { Cpu::X86_64 }
    }

    /// What it reads, if that is not C.
    pub fn ir(self) -> Option<Ir> {
        match self {
            Self::Clang | Self::MiniccCc | Self::Gcc | Self::Tcc => None,
            Self::OptAndLlc | Self::MiniccNaive => Some(Ir::Naive),
            Self::MiniccScalar => Some(Ir::Scalar),
            _ => Some(Ir::Optimized),
        }
    }

    /// The commands that make `object` of `input` on one thread. `flags` are for the last.
    pub fn commands(self, minicc: &Path, flags: &[String], input: &Path, object: &Path) -> Vec<Command> {
        let mut commands = Vec::new();
        let mut input = input.to_owned();
        if self == Self::OptAndLlc {
            let (mut opt, bitcode) = (Tool::Opt.command(), object.with_extension("bc"));
            opt.arg("-O2").arg(input).arg("-o").arg(&bitcode);
            commands.push(opt);
            input = bitcode;
        }
        let mut command = match self {
            Self::Clang => Tool::Clang.command(),
            Self::Gcc => Tool::Gcc.command(),
            Self::Tcc => Tool::Tcc.command(),
            _ if self.is_minicc() => Command::new(minicc),
            _ => Tool::Llc.command(),
        };
        let level = if matches!(self, Self::LlcO0 | Self::MiniccO0) { "-O0" } else { "-O2" };
        let mode: &[&str] = if self.ir().is_some() { &["-filetype=obj", "-relocation-model=pic"] } else { &["-c"] };
        command
            .arg(level)
            .args(mode)
            .args(self.is_minicc().then_some("-j1"))
            .args(flags)
            .arg(input)
            .arg("-o")
            .arg(object);
        commands.push(command);
        commands
    }
}
