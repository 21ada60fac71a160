//! A Rust program, from the IR that rustc emits and through the wrapper for cargo. rustc has only the host's library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use runtime_tests::{Cpu, Run, Tool, Via, cached, in_scratch_folder, minicc, trial, workspace_root};

const PROGRAM: &str = include_str!("program.rs");

pub fn trials() -> Vec<Trial> {
    let from_ir = |(profile, rustc_level, via, level): (&str, &'static str, Via, &'static str)| {
        let test = move || in_scratch_folder(|folder| check(linked_from_ir(rustc_level, via, level, folder)?));
        trial(format!("rust/{profile}/{via}{level}"), &Cpu::HOST.tools_and(&[]), test)
    };
    let builds = [("debug", "0", Via::Object, "-O0"), ("release", "3", Via::Assembly, "-O2")];
    let by_cargo = || in_scratch_folder(|folder| check(built_by_cargo(folder)?));
    builds.map(from_ir).into_iter().chain([trial("rust/cargo", &[Tool::Gcc, Tool::Disassembler], by_cargo)]).collect()
}

fn check(mut program: Command) -> Result<()> {
    let expected = Command::new(run_rustc(&[])?.join("program")).succeed()?;
    program.finish()?.expect_status(0)?.expect_stdout(&expected).map(drop)
}

/// Gives the folder of the output.
fn run_rustc(flags: &[&str]) -> Result<PathBuf> {
    cached("languages/rustc", (PROGRAM, flags, Command::new("rustc").arg("--version").succeed()?), |folder| {
        fs::write(folder.join("program.rs"), PROGRAM)?;
        Command::new("rustc").current_dir(folder).args(["--edition=2024", "program.rs"]).args(flags).succeed().map(drop)
    })
}

/// The shared standard library has the allocator too, which rustc otherwise adds while it links.
fn linked_from_ir(rustc_level: &str, via: Via, level: &str, folder: &Path) -> Result<Command> {
    let flags = ["--emit=llvm-ir", "-Cprefer-dynamic", &format!("-Copt-level={rustc_level}")];
    let object = via.compile(Cpu::HOST, &run_rustc(&flags)?.join("program.ll"), &[level], folder)?;
    let libraries = Command::new("rustc").arg("--print=target-libdir").succeed()?;
    let standard = glob::glob(&format!("{}/libstd-*.so", libraries.trim()))?.collect::<Result<Vec<_>, _>>()?;
    let search_path = format!("-Wl,-rpath,{}", libraries.trim());
    Cpu::HOST.link([object, search_path.into()].into_iter().chain(standard), &folder.join("program"))
}

/// A library and a program, so that the wrapper has both of its roles. The library is an archive for C too.
fn built_by_cargo(folder: &Path) -> Result<Command> {
    fs::create_dir(folder.join("src"))?;
    let manifest =
        "package = { name = 'program', edition = '2024' }\nlib.crate-type = ['rlib', 'staticlib']\n[workspace]\n";
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("src/lib.rs"), PROGRAM)?;
    fs::write(folder.join("src/main.rs"), "fn main() { program::main() }")?;
    let built = Command::new(env!("CARGO"))
        .current_dir(folder)
        .env("RUSTC_WORKSPACE_WRAPPER", workspace_root().join("scripts/rustc-minicc"))
        .env("MINICC", minicc())
        .env("MINICC_FLAGS", "--time-passes")
        .env("RUSTFLAGS", "-Wlinker-messages")
        .args(["build", "--release", "--offline", "--target-dir=target"])
        .finish()?
        .expect_status(0)?;
    ensure!(built.stderr.matches("regalloc").count() >= 2, "minicc did not compile both crates:\n{}", built.stderr);
    let index = Command::new("nm")
        .args(["--target=elf64-little", "--print-armap"])
        .arg(folder.join("target/release/libprogram.a"))
        .succeed()?;
    ensure!(index.contains("rust_eh_personality in "), "the archive's index lacks the standard library");
    Ok(Command::new(folder.join("target/release/program")))
}
