//! The syntax of the command line.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, CommandFactory, FromArgMatches, Parser, ValueEnum};
use clap_complete::Shell;

use super::cc::{Role, Words};
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  minicc -march=x86_64 -O2 f.ll           write f.s
  minicc -O2 a.c b.ll -lz -o program      compile C and IR, and link an executable
  minicc -mcpu=sm_90 kernel.cu            write kernel.ptx
  minicc --run a.ll b.ll -- one two       run main in memory, with two arguments
  minicc --run f.ll --entry gcd -- 12 18  call one function and print its result
  minicc --emit=html f.ll -o f.html       see the IR, its combines and the code side by side

Long options also take a single dash, as those of llc do. The usual flags of cc are taken too:
-E, -I, -D, -g, -std=, -W, -f, -m, -M, -l, -L, -shared, @FILE and more.";

/// Compiles LLVM IR text, or C through clang, for x86-64, AArch64 or NVIDIA's GPUs, or runs it.
#[derive(Debug, Parser)]
#[command(name = "minicc", version, after_help = EXAMPLES, args_override_self = true)]
#[command(group = ArgGroup::new("action").args(["assembly", "filetype", "emit", "run", "interpret", "measure", "calibrate"]))]
#[command(group = ArgGroup::new("execution").args(["run", "interpret", "measure"]).conflicts_with("output"))]
pub struct Arguments {
    /// IR, C, C++, CUDA, assembly, objects and libraries; none or - is IR from standard input
    #[arg(value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    /// The inputs again, in their places among the flags of `cc`.
    #[arg(skip)]
    pub cc: Words,

    /// Write FILE: .s, .ptx, .o, or else an executable; - is standard output
    #[arg(short, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write assembly
    #[arg(short = 'S', help_heading = "Output")]
    pub assembly: bool,
    /// Write an object file
    #[arg(short = 'c', help_heading = "Output", conflicts_with_all = ["filetype", "emit", "run", "interpret", "measure", "calibrate"])]
    pub object: bool,
    /// The same as -S or -c
    #[arg(long, value_name = "TYPE", help_heading = "Output")]
    pub filetype: Option<FileType>,

    /// x86_64, aarch64, nvptx64 or a CPU [default: the input's, or host]
    #[arg(long, value_name = "ARCH", help_heading = "Code")]
    pub march: Option<String>,
    /// The target, as in x86_64-linux-gnu
    #[arg(long, value_name = "TRIPLE", help_heading = "Code")]
    pub mtriple: Option<String>,
    /// The CPU, as in native or x86-64-v3, or the GPU, as in sm_90
    #[arg(long, value_name = "CPU", help_heading = "Code")]
    pub mcpu: Option<String>,
    /// Features to add or take away, as in +bmi2,-avx
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, help_heading = "Code")]
    pub mattr: Vec<String>,
    /// pic, or static for code outside shared libraries [default: pic]
    #[arg(long, hide_possible_values = true, value_name = "MODEL", help_heading = "Code")]
    pub relocation_model: Option<Relocation>,
    /// How hard to optimize: 0 to 3, or fast; s and z mean 2
    #[arg(short = 'O', hide_possible_values = true, value_name = "LEVEL", default_value = "2", help_heading = "Code")]
    pub level: Level,
    /// 64-bit PTX as 32-bit pairs: all, none, or by cost
    #[arg(long, hide_possible_values = true, value_name = "WHICH", default_value = "auto", help_heading = "Code")]
    pub pairs: Pairs,

    /// Compile into memory, run main, and exit with its status
    #[arg(long, help_heading = "Running")]
    pub run: bool,
    /// The same through the interpreter, which reports undefined behaviour
    #[arg(long, help_heading = "Running")]
    pub interpret: bool,
    /// With --run or --measure, also take symbols from this shared library
    #[arg(long, value_name = "LIB.so", requires = "execution", conflicts_with = "interpret", help_heading = "Running")]
    pub load: Vec<PathBuf>,
    /// Name the functions in memory for perf, in /tmp/perf-PID.map
    #[arg(long, requires = "execution", conflicts_with = "interpret", help_heading = "Running")]
    pub perf_map: bool,
    /// Call this function with the numbers after --, and print its result
    #[arg(long, value_name = "NAME", requires = "execution", conflicts_with = "measure", help_heading = "Running")]
    pub entry: Option<OsString>,
    /// The program's arguments, or the numbers for --entry or --measure
    #[arg(last = true, value_name = "ARGS", requires = "execution")]
    pub program_arguments: Vec<OsString>,

    /// Price code with this cost table
    #[arg(long, value_name = "FILE", help_heading = "Costs")]
    pub costs: Option<PathBuf>,
    /// Measure this processor, and print a cost table
    #[arg(long, conflicts_with = "inputs", help_heading = "Costs")]
    pub calibrate: bool,
    /// Run this function, and print its predicted and measured cycles
    #[arg(long, value_name = "NAME", help_heading = "Costs")]
    pub measure: Option<OsString>,

    /// Print the code as FORM
    #[arg(long, value_name = "FORM", help_heading = "The compiler")]
    pub emit: Option<Form>,
    /// Report each rule's decisions and costs
    #[arg(long, value_name = "FORM", help_heading = "The compiler")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub explain: Option<Explanation>,
    /// Turn off these rules or passes
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = "The compiler")]
    pub disable: Vec<String>,
    /// List what --disable takes
    #[arg(long, help_heading = "The compiler")]
    pub list_rules: bool,
    /// Compile with N threads [default: one a core; one under make -j]
    #[arg(short = 'j', value_name = "N", help_heading = "The compiler")]
    pub threads: Option<NonZeroUsize>,
    /// Report where the compile time went
    #[arg(long, help_heading = "The compiler")]
    pub time_passes: bool,
    /// Print the completions for bash, zsh, fish, elvish or powershell
    #[arg(long, value_name = "SHELL", hide_possible_values = true, help_heading = "The compiler")]
    pub completions: Option<Shell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FileType {
    Asm,
    Obj,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Relocation {
    Pic,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Level {
    #[value(name = "0")]
    O0,
    #[value(name = "1")]
    O1,
    #[value(name = "2", aliases = ["s", "z"])]
    O2,
    #[value(name = "3", alias = "4")]
    O3,
    /// `-O3`, and for C `-ffast-math`.
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Pairs {
    All,
    Auto,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Form {
    Ir,
    Combined,
    Mir,
    Cfg,
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Explanation {
    Text,
    Json,
}

impl Arguments {
    /// `words` starts with the program's name.
    pub fn read(mut words: impl Iterator<Item = OsString>) -> Result<Self, Error> {
        let (mut command, name) = (Self::command(), words.next());
        command.build();
        let (cc, own) = Words::sort(words, &command)?;
        let matches = command.try_get_matches_from(name.into_iter().chain(own));
        match matches.and_then(|matches| Self::from_arg_matches(&matches)) {
            Ok(arguments) => Ok(Self { cc, ..arguments }),
            Err(usage) if usage.use_stderr() => {
                Err(Error::new(usage.to_string().trim_start_matches("error: ").trim_end()))
            }
            Err(help) => help.exit(),
        }
    }

    pub fn completions(shell: Shell) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Self::command(), "minicc", &mut script);
        script
    }

    /// The last of `-fPIC` and its kin decides; else `-relocation-model`.
    pub fn relocation(&self) -> Relocation {
        match self.cc.with_role(&[Role::Position]).last() {
            Some(flag) if flag.name().starts_with("-fno-") => Relocation::Static,
            Some(_) => Relocation::Pic,
            None => self.relocation_model.unwrap_or(Relocation::Pic),
        }
    }
}
