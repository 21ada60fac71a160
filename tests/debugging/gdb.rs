//! Programs that run under a debugger or for a profiler, on the host.

use crate::support::Scratch;
use crate::{STACK, frames, host, place};

type Test = fn(&Scratch);

pub const TESTS: &[(&str, Test)] = &[
    ("backtrace-at-a-line", backtrace_at_a_line),
    ("stepping", stepping),
    ("breakpoint-in-a-loop", breakpoint_in_a_loop),
    ("comdats-and-units", comdats_and_units),
    ("run-by-name", run_by_name),
    ("run-with-lines", run_with_lines),
    ("library", library),
    ("perf-map", perf_map),
];

fn gdb(scratch: &Scratch, commands: &[&str], program: &str) -> String {
    let commands: String = commands.iter().map(|command| format!("-ex '{command}' ")).collect();
    let settings = "-nx -batch -iex 'set breakpoint pending on' -iex 'set auto-solib-add off'";
    scratch.run(&format!("gdb {settings} {commands} --args {program} 2>&1")).stdout
}

/// `function file:line` for each frame that gdb printed, or only the function if it has no line.
fn printed_frames(session: &str) -> Vec<String> {
    let frame = |line: &str| {
        let call = line.strip_prefix('#')?.split_once("  ")?.1;
        let (function, rest) = call.split_once(" in ").map_or(call, |(_address, call)| call).split_once(" (")?;
        let place = rest.split_once(") at ").map(|(_, place)| format!(" {}", place.trim_start_matches("./")));
        Some(format!("{function}{}", place.unwrap_or_default()))
    };
    session.lines().filter_map(frame).collect()
}

/// With no inliner, with that of minicc, and with that of LLVM.
fn backtrace_at_a_line(scratch: &Scratch) {
    let from_ir =
        |clang: &str, level: &str| format!("{clang} -S -emit-llvm program.c && minicc {level} program.ll -o a.out");
    for build in [
        "minicc -O0 -g program.c".to_owned(),
        "minicc -O2 -g program.c".to_owned(),
        "minicc -O2 -g -S program.c && gcc program.s".to_owned(),
        from_ir("clang-22 -O2 -gline-tables-only", "-O2"),
        from_ir("clang-14 -O2 -g", "-O0"),
    ] {
        scratch.output(&build);
        let session = gdb(scratch, &[&format!("break {}", place("program.c", "leaf")), "run", "backtrace"], "./a.out");
        assert_eq!(printed_frames(&session), frames(STACK), "{build}\n{session}");
    }
}

fn stepping(scratch: &Scratch) {
    let stops = [
        ("break middle", None),
        ("run", Some(("middle", "program.c", "middle"))),
        ("next", Some(("middle", "program.c", "middle calls"))),
        ("step", Some(("inner", "program.c", "inner"))),
        ("next", Some(("inner", "program.c", "inner calls"))),
        ("step", Some(("leaf", "program.c", "leaf"))),
        ("next", Some(("leaf", "program.c", "leaf returns"))),
        ("next", Some(("middle", "program.c", "middle goes on"))),
    ];
    let commands: Vec<_> = stops.iter().flat_map(|(command, _)| [command, "frame"]).collect();
    scratch.output("minicc -O0 -g program.c");
    let session = gdb(scratch, &commands, "./a.out");
    assert_eq!(
        printed_frames(&session),
        frames(&stops.map(|stop| stop.1).into_iter().flatten().collect::<Vec<_>>()),
        "{session}"
    );
}

/// A part of the line is computed before the loop.
fn breakpoint_in_a_loop(scratch: &Scratch) {
    scratch.output("minicc -O2 -g program.c");
    let commands = [&format!("break {}", place("program.c", "in loop")), "ignore 1 100", "run", "info breakpoints"];
    let session = gdb(scratch, &commands, "./a.out");
    assert!(session.contains("already hit 3 times"), "{session}");
}

fn comdats_and_units(scratch: &Scratch) {
    let stack = [
        ("shapes::Square<int>::area", "shapes.h", "area"),
        ("twice", "second.cpp", "twice calls"),
        ("main", "first.cpp", "main calls"),
    ];
    scratch.output("clang-22 -g -S -emit-llvm first.cpp second.cpp");
    for build in [
        "minicc -ffunction-sections -c first.ll -o first.o && minicc -S second.ll && gcc first.o second.s -Wl,--gc-sections",
        "minicc first.ll second.ll -o a.out",
    ] {
        scratch.output(build);
        let session = gdb(scratch, &[&format!("break {}", place("shapes.h", "area")), "run", "backtrace"], "./a.out");
        assert_eq!(printed_frames(&session), frames(&stack), "{build}\n{session}");
    }
    let commands = ["break shapes::Square<int>::area", "run", "backtrace 3"];
    let session = gdb(scratch, &commands, "$MINICC --run first.ll second.ll");
    assert_eq!(printed_frames(&session), frames(&stack), "{session}");
}

fn run_by_name(scratch: &Scratch) {
    let session = gdb(scratch, &["break leaf", "run", "backtrace 3"], "$MINICC --run program.c");
    assert_eq!(printed_frames(&session), ["leaf", "outer", "main"], "{session}");
}

fn run_with_lines(scratch: &Scratch) {
    let session = gdb(scratch, &["break leaf", "run", "backtrace 5"], "$MINICC -g --run program.c");
    assert_eq!(printed_frames(&session), frames(STACK), "{session}");
}

fn library(scratch: &Scratch) {
    let program = format!("'{}' {}", std::env::current_exe().unwrap().display(), host::FLAG);
    let list = "info functions -q ^jit_case_";
    let commands = ["break jit_case_last", "run", list, "continue", list, "continue", list];
    let session = gdb(scratch, &commands, &program);
    let known: Vec<_> = session.lines().filter_map(|line| line.split_once("  jit_case_")).map(|it| it.1).collect();
    assert_eq!(known, ["first", "middle", "last", "first", "last"], "{session}");
}

/// The program prints where its functions are, and then its own map.
fn perf_map(scratch: &Scratch) {
    let program = r#"
        #include <stdio.h>
        #include <stdlib.h>
        static int hidden(int x) { return x + 1; }
        int main(void) {
            printf("%lx hidden\n%lx main\n", (long)hidden, (long)main);
            fflush(stdout);
            return system("test ! -e /tmp/perf-$PPID.map || (sort -k3 /tmp/perf-$PPID.map && rm /tmp/perf-$PPID.map)");
        }"#;
    std::fs::write(scratch.path("map.c"), program).unwrap();
    assert_eq!(scratch.output("minicc --run map.c").lines().count(), 2);

    let printed = scratch.output("minicc -O2 --run --perf-map map.c");
    let sizes = scratch.output("minicc -O2 -c map.c && nm -S map.o | awk '/ [tT] / { print $2 }' | sed 's/^0*//'");
    let lines: Vec<_> = printed.lines().collect();
    let expected = lines[..2].iter().zip(sizes.lines()).map(|(line, size)| line.replace(' ', &format!(" {size} ")));
    assert_eq!(lines[2..], expected.collect::<Vec<_>>());
}
