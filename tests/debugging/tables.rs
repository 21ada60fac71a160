//! What is in objects and assembly for each CPU.

use runtime_tests::Cpu;

use crate::support::Scratch;
use crate::{STACK, frames};

type Test = fn(&Scratch, Cpu);

pub const TESTS: &[(&str, Test)] = &[
    ("addr2line", addr2line),
    ("same-code", same_code),
    ("units-verify", units_verify),
    ("broken-metadata", broken_metadata),
];

fn emit_ir(cpu: Cpu, flags: &str) -> String {
    format!("clang-22 {} -w -S -emit-llvm {flags}", cpu.clang_target())
}

fn verify(scratch: &Scratch, file: &str) {
    let report = scratch.output(&format!("llvm-dwarfdump-22 --verify {file}"));
    assert!(report.contains("Verifying unit") && !report.contains("warning"), "{report}");
}

/// The frames at the call of `leaf`, which lies in two inlined functions: both by minicc, both by LLVM, and one by each.
fn addr2line(scratch: &Scratch, cpu: Cpu) {
    let naive = emit_ir(cpu, "-O2 -g -Xclang -disable-llvm-passes program.c");
    let mixed = format!(
        "{naive} && opt-22 -S -passes=forceattrs,always-inline -force-attribute=inner:alwaysinline program.ll -o program.ll"
    );
    for front_end in [naive, emit_ir(cpu, "-O2 -g program.c"), mixed] {
        for route in
            ["minicc -c program.ll", &format!("minicc -S program.ll && {} program.s -o program.o", cpu.assembler())]
        {
            scratch.output(&format!("{front_end} && {route}"));
            verify(scratch, "program.o");
            let call = format!("$({cpu}-linux-gnu-objdump -r -j .text program.o | awk '/ leaf/ {{ print $1 }}')");
            let found = scratch
                .output(&format!("{cpu}-linux-gnu-addr2line -sfi -j .text -e program.o {call} | paste -d' ' - -"));
            assert_eq!(found.lines().collect::<Vec<_>>(), frames(&STACK[1..4]), "{front_end} && {route}");
        }
    }
}

fn same_code(scratch: &Scratch, cpu: Cpu) {
    let larger = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cc/ordinary.c");
    for (source, level) in [("program.c", "-O2"), (larger, "-O0"), (larger, "-O2")] {
        let code = |debug| {
            let compile = format!("minicc -w {} {level} {debug} -c '{source}' -o code.o", cpu.march());
            scratch.output(&format!("{compile} && {cpu}-linux-gnu-objdump -dr code.o"))
        };
        assert_eq!(code(""), code("-g"), "{source} {level}");
        verify(scratch, "code.o");
    }
}

/// An object has a unit for each module that was linked into it.
fn units_verify(scratch: &Scratch, cpu: Cpu) {
    scratch.output(&emit_ir(cpu, "-g first.cpp second.cpp"));
    scratch.output("minicc first.ll second.ll -o both.o && minicc first.ll second.ll -o both.s");
    scratch.output(&format!("{} both.s -o assembled.o", cpu.assembler()));
    ["both.o", "assembled.o"].into_iter().for_each(|file| verify(scratch, file));
    let names = scratch.output("llvm-dwarfdump-22 -r 0 both.o | awk '/DW_AT_name/ { print $2 }'");
    assert_eq!(names, "(\"first.cpp\")\n(\"second.cpp\")\n");
}

/// Metadata in which references lead anywhere, and numbers and names are odd, still gives the same code.
fn broken_metadata(scratch: &Scratch, cpu: Cpu) {
    const SEEDS: u64 = 40;
    const ODD: &[&str] =
        &["null", "!999999", "!{}", "0", "-1", "4294967296", "\"\"", "\"a\\00b\"", "\"/\"", "!DIFile()"];
    scratch.output(&emit_ir(cpu, "-O2 -g program.c"));
    let text = String::from_utf8(scratch.read("program.ll")).unwrap();
    let nodes = text.lines().filter(|line| line.starts_with('!')).count();
    let code = format!("{cpu}-linux-gnu-objdump -dr program.o");
    let expected = scratch.output(&format!("minicc -c program.ll && {code}"));
    for seed in 0..SEEDS {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut break_field = |field: &str| match field.split_once(": ").filter(|_| random.u64(..SEEDS) <= seed / 4) {
            Some((key, value)) => {
                let odd = if random.bool() {
                    format!("!{}", random.usize(..nodes))
                } else {
                    ODD[random.usize(..ODD.len())].into()
                };
                format!("{key}: {odd}{}", if value.ends_with(')') { ")" } else { "" })
            }
            None => field.to_owned(),
        };
        let lines = text.lines().map(|line| match line.contains("!DI") && line.starts_with('!') {
            true => line.split(", ").map(&mut break_field).collect::<Vec<_>>().join(", ") + "\n",
            false => format!("{line}\n"),
        });
        std::fs::write(scratch.path("broken.ll"), lines.collect::<String>()).unwrap();
        assert_eq!(scratch.output(&format!("minicc broken.ll -o program.o && {code}")), expected, "seed {seed}");
        scratch.output(&format!("minicc -S broken.ll && {} broken.s -o assembled.o", cpu.assembler()));
    }
}
