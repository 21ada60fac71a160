//! The command line's contract, and the text and status of each of its errors.

mod support;

use support::Scratch;

const MAIN: &str = "declare i32 @answer()\ndefine i32 @main() {\n  %a = call i32 @answer()\n  ret i32 %a\n}\n";
const ANSWER: &str = "define i32 @answer() {\n  ret i32 42\n}\n";
const BROKEN: &str = "define i32 @f() {\n  ret i32 %missing\n}\n";
const RUNNERS: [&str; 2] = ["minicc --run", "minicc --interpret"];

fn sources() -> Scratch {
    Scratch::with(&[("main.ll", MAIN), ("answer.ll", ANSWER)])
}

#[test]
fn outputs_are_named_as_by_llc() {
    let scratch = sources();
    scratch.output("mkdir sub; cp answer.ll sub/a.b.ll; cp answer.ll plain.txt");
    scratch.output("minicc -march=x86_64 -O2 main.ll sub/a.b.ll plain.txt && minicc -c main.ll && test -f sub/a.b.s");
    assert_eq!(scratch.listing(), "answer.ll main.ll main.o main.s plain.txt plain.txt.s sub");

    let assembly = String::from_utf8(scratch.read("main.s")).unwrap();
    for script in ["minicc < main.ll", "minicc - < main.ll", "minicc main.ll -o -"] {
        let body = |text: &str| text[text.find("main:").unwrap()..].to_owned();
        assert_eq!(body(&scratch.output(script)), body(&assembly), "{script}");
    }
}

#[test]
fn a_flag_or_else_the_name_chooses_the_kind_of_output() {
    let scratch = sources();
    for (flags, is_object) in [
        ("-o x.s", false),
        ("-o x.o", true),
        ("-S -o x.o", false),
        ("-c -o x.s", true),
        ("-filetype=obj -o x", true),
        ("--filetype asm -o x", false),
    ] {
        scratch.output(&format!("minicc answer.ll {flags}"));
        assert_eq!(scratch.read(flags.rsplit(' ').next().unwrap()).starts_with(b"\x7fELF"), is_object, "{flags}");
    }
}

#[test]
fn executables_come_from_modules_objects_and_libraries() {
    let scratch = sources();
    scratch.output("minicc -c main.ll answer.ll && ar rc libanswer.a answer.o");
    for script in [
        "minicc main.ll answer.ll -o program && ./program",
        "minicc -relocation-model=static main.ll answer.ll -o program && ./program",
        "minicc main.ll libanswer.a -o program && ./program",
        "minicc main.ll -L. -lanswer -o program && ./program",
        "minicc main.o answer.o && ./a.out",
        "minicc main.ll answer.ll -o both.o && cc both.o -o program && ./program",
    ] {
        assert_eq!(scratch.run(script).status, Some(42), "{script}");
    }
    let failed = scratch.run("minicc main.ll -o other");
    assert!(failed.stderr.contains("answer") && failed.stderr.ends_with("linking with 'cc' failed (exit status: 1)\n"));
    assert!(failed.status == Some(1) && !scratch.path("other").exists());
}

#[test]
fn the_flags_of_llc_are_taken() {
    let scratch = sources();
    let count = "declare i64 @llvm.ctpop.i64(i64)
        define i64 @count(i64 %x) {\n %n = call i64 @llvm.ctpop.i64(i64 %x)\n ret i64 %n\n }";
    std::fs::write(scratch.path("count.ll"), count).unwrap();
    for (flags, has_popcnt) in [
        ("-march=x86-64 -O0", false),
        ("--march x86_64 -Os -O3", false),
        ("-mtriple=x86_64-pc-linux-gnu -Oz", false),
        ("-march=x86-64-v2", true),
        ("-mcpu=znver3", true),
        ("-mcpu=haswell -mattr=-popcnt", false),
        ("-mattr +bmi -mattr=+popcnt,-avx", true),
    ] {
        assert_eq!(scratch.output(&format!("minicc {flags} count.ll -o -")).contains("popcnt"), has_popcnt, "{flags}");
    }
}

/// `make CFLAGS=-S` gives both.
#[test]
fn assembly_wins_over_an_object() {
    let scratch = Scratch::with(&[("f.ll", "define void @f() { ret void }")]);
    scratch.output("minicc -S f.ll -o alone && minicc -S -c f.ll -o both && cmp alone both");
}

#[test]
fn bad_usage_is_an_error() {
    let scratch = sources();
    for (flags, message) in [
        ("--frobnicate", "unexpected argument '--frobnicate' found"),
        ("-O7", "invalid value '7' for '-O <LEVEL>'"),
        ("-j0", "invalid value '0' for '-j <N>': number would be zero for non-zero type"),
        ("-c --run", "the argument '-c' cannot be used with '--run'"),
        ("--run -o x", "the argument '--run' cannot be used with '-o <FILE>'"),
        ("--interpret --load x.so", "the argument '--interpret' cannot be used with '--load <LIB.so>'"),
        ("--entry answer", "the following required arguments were not provided:"),
        ("-- 1", "the following required arguments were not provided:"),
        ("-march=z80", "unknown target or CPU 'z80'; try x86_64, x86-64-v3 or native"),
        ("-march=arm64 -mcpu=z80", "unknown AArch64 CPU 'z80'"),
        ("-march=aarch64 -mattr=+warp", "unknown AArch64 feature 'warp'"),
        ("-march=aarch64 -mattr=+reserve-x18", "the target feature '+reserve-x18' is not supported"),
        ("-mtriple=aarch64-apple-darwin", "the target 'aarch64-apple-darwin' is not supported"),
        ("-mtriple=x86_64-apple-macosx", "the target 'x86_64-apple-macosx' is not supported"),
        ("-march=x86_64 -mtriple=aarch64-linux", "-march asks for x86_64, but -mtriple for 'aarch64-linux'"),
        ("-mcpu=z80", "unknown x86-64 CPU 'z80'"),
        ("-mattr=-sse2", "the target feature '-sse2' is not supported"),
        ("--disable=magic", "there is no rule 'magic'; --list-rules names them all"),
        ("-c x.o", "'x.o' is only for linking an executable"),
        ("--run -lz", "'-lz' is only for linking an executable; --run takes shared libraries through --load"),
        ("absent.ll", "cannot read 'absent.ll': No such file or directory (os error 2)"),
        ("-o absent/x.s", "cannot write 'absent/x.s': No such file or directory (os error 2)"),
        ("-o /dev/full -S", "cannot write '/dev/full': No space left on device (os error 28)"),
        ("-o ./answer.ll", "'./answer.ll' is both an input and the output"),
        ("--run", "the input defines no function 'main'"),
        ("--run --entry answer -- 1", "'answer' takes 0 numbers, not 1"),
    ] {
        scratch.refuses(&format!("minicc answer.ll {flags}"), &format!("error: {message}"));
    }
    assert_eq!(scratch.listing(), "answer.ll main.ll");
}

#[test]
fn bad_input_is_an_error_at_its_place() {
    let foreign = "\ntarget triple = \"aarch64-unknown-linux-gnu\"\n";
    let soft = "define void @f() \"target-features\"=\"+soft-float\" {\n  ret void\n}\n";
    let odd_main = "define double @main() {\n  ret double 0.0\n}\n";
    let scratch = Scratch::with(&[("main.ll", MAIN), ("arm.ll", foreign), ("soft.ll", soft), ("odd.ll", odd_main)]);
    for (flags, message) in [
        (
            "--run main.ll arm.ll",
            "error: code for aarch64 cannot run on this x86_64 host; link it with `-o PROGRAM`, which needs \
             aarch64-linux-gnu-gcc, and run `qemu-aarch64 -L /usr/aarch64-linux-gnu PROGRAM`",
        ),
        (
            "-march=x86-64 arm.ll",
            "arm.ll:2:17: error: the module was made for 'aarch64-unknown-linux-gnu', but the target is 'x86_64'",
        ),
        ("soft.ll", "soft.ll:1:13: error: the target feature '+soft-float' is not supported"),
        ("--run main.ll", "main.ll:1:13: error: unresolved symbol 'answer'"),
        ("--run odd.ll", "odd.ll:1:15: error: 'main' does not have the type of C's; --entry calls any function"),
    ] {
        scratch.refuses(&format!("minicc {flags}"), message);
    }
    scratch.refuses(r"printf 'BC\300\336' | minicc", "error: <stdin> is LLVM bitcode; turn it into text with llvm-dis");
}

#[test]
fn an_error_leaves_earlier_output_intact() {
    let scratch = Scratch::with(&[("good.ll", ANSWER), ("bad.ll", BROKEN), ("good.s", "old"), ("bad.s", "old")]);
    let failed = scratch.run("minicc good.ll bad.ll");
    assert!(failed.status == Some(1) && failed.stderr.starts_with("bad.ll:2:11: error: "), "{failed:?}");
    assert!(failed.stderr.contains("ret i32 %missing"), "{failed:?}");
    assert_eq!(scratch.output("cat good.s bad.s"), "oldold");
    assert_eq!(scratch.listing(), "bad.ll bad.s good.ll good.s");
}

#[test]
fn files_get_normal_permissions_and_special_files_stay() {
    let scratch = sources();
    let modes = scratch.output("umask 027; minicc answer.ll; minicc main.ll answer.ll -o x; stat -c %a answer.s x");
    assert_eq!(modes, "640\n750\n");
    scratch.output("ln -s answer.s link.s; minicc main.ll -o link.s && test -L link.s && grep -q main: answer.s");
    scratch.output("mkfifo pipe.s; minicc answer.ll -o pipe.s & grep -q answer: pipe.s && wait && test -p pipe.s");
}

fn many_functions() -> String {
    let function = |index: usize| {
        let steps: String = (0..index % 23).map(|step| format!("  store volatile i32 {step}, ptr %p\n")).collect();
        format!("define void @f{index}(ptr %p) {{\n{steps}  call void @f{}(ptr %p)\n  ret void\n}}\n", index / 2)
    };
    (0..500).map(function).collect()
}

#[test]
fn a_closed_pipe_is_no_error() {
    let scratch = Scratch::with(&[("many.ll", &many_functions())]);
    assert_eq!(scratch.output("{ minicc many.ll -o -; echo $? > status; } | true; cat status"), "0\n");
}

#[test]
fn threads_change_neither_the_output_nor_the_error() {
    let refused = |name, steps| {
        let steps = "  fence seq_cst\n".repeat(steps);
        format!("define void @{name}() \"target-features\"=\"-{name}\" {{\n{steps}  ret void\n}}\n")
    };
    let two_errors = refused("sse", 0) + &many_functions() + &refused("x87", 100);
    let scratch = Scratch::with(&[("many.ll", &many_functions()), ("bad.ll", &two_errors)]);
    for kind in ["-S", "-c"] {
        scratch
            .output(&format!("minicc {kind} -j1 many.ll -o one && minicc {kind} -j5 many.ll -o five && cmp one five"));
    }
    for threads in [1, 5, 100_000] {
        let message = "bad.ll:1:13: error: the target feature '-sse' is not supported";
        scratch.refuses(&format!("minicc -j{threads} bad.ll"), message);
    }
}

#[test]
fn programs_get_arguments_and_give_a_status() {
    let scratch = sources();
    let hello = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hello.ll");
    for runner in RUNNERS {
        assert_eq!(scratch.run(&format!("{runner} main.ll answer.ll")).status, Some(42));
        assert_eq!(scratch.output(&format!("{runner} '{hello}' -- -run 'a b'")), "Hello, -run!\nHello, a b!\n");
        assert_eq!(scratch.output(&format!("echo 'define internal void @main() {{ ret void }}' | {runner}")), "");
    }
}

#[test]
fn load_brings_in_a_shared_library() {
    let scratch = sources();
    scratch.output("minicc -c answer.ll && cc -shared answer.o -o libanswer.so");
    assert_eq!(scratch.run("minicc --run main.ll --load libanswer.so").status, Some(42));
    let message = "error: cannot load absent.so: cannot open shared object file: No such file or directory";
    scratch.refuses("minicc --run main.ll --load absent.so", message);
}

#[test]
fn entry_takes_and_prints_numbers() {
    let functions = "
        define internal fastcc i8 @add(i8 %a, i8 %b) { %r = add i8 %a, %b  ret i8 %r }
        define i1 @less(i64 %a, i64 %b) { %r = icmp slt i64 %a, %b  ret i1 %r }
        define i200 @twice(i200 %a) { %r = shl i200 %a, 1  ret i200 %r }
        define float @divide(float %a, float %b) { %r = fdiv float %a, %b  ret float %r }
        define x86_fp80 @negate(x86_fp80 %a) { %r = fneg x86_fp80 %a  ret x86_fp80 %r }
        define {i32, double} @pair({i32, double} %a) { ret {i32, double} %a }
        define <4 x i32> @square(<4 x i32> %a) { %r = mul <4 x i32> %a, %a  ret <4 x i32> %r }
        declare i32 @putchar(i32)
        define i32 @print(i32 %a) { %r = call i32 @putchar(i32 %a)  ret i32 %r }
        define void @nothing() { ret void }";
    let scratch = Scratch::with(&[("f.ll", functions)]);
    for runner in RUNNERS {
        for (call, result) in [
            ("add -- 200 -0x10", "-72\n"),
            ("less -- -1 0", "1\n"),
            ("twice -- 0x100000000000000000000000000000000", "680564733841876926926749214863536422912\n"),
            ("divide -- 1 3", "0.33333334\n"),
            ("divide -- -1 0", "-inf\n"),
            ("negate -- 2.5", "-2.5\n"),
            ("pair -- 7 1e3", "7 1000.0\n"),
            ("square -- 1 2 3 -4", "1 4 9 16\n"),
            ("print -- 65", "A65\n"),
            ("nothing", ""),
        ] {
            assert_eq!(scratch.output(&format!("{runner} f.ll --entry {call}")), result, "{runner} {call}");
        }
        scratch.refuses(&format!("{runner} f.ll --entry add -- 1 256"), "error: '256' is not a value of type i8");
        scratch.refuses(&format!("{runner} f.ll --entry putchar"), "error: the input defines no function 'putchar'");
    }
}

#[test]
fn intermediate_forms_are_printed() {
    let scratch = sources();
    for form in ["ir", "combined"] {
        assert_eq!(scratch.output(&format!("minicc --emit={form} answer.ll | minicc --run --entry answer")), "42\n");
    }
    assert!(scratch.output("minicc --emit=mir answer.ll").contains("answer"));
    assert_eq!(scratch.listing(), "answer.ll main.ll");
}

#[test]
fn every_listed_rule_can_be_disabled() {
    let scratch = sources();
    let list = scratch.output("minicc --list-rules");
    let rules: Vec<_> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(rules.contains(&"layout"));
    assert_eq!(scratch.run(&format!("minicc --run --disable={} main.ll answer.ll", rules.join(","))).status, Some(42));
}

#[test]
fn the_compiler_tells_about_itself() {
    let scratch = sources();
    assert_eq!(scratch.output("minicc --version"), format!("minicc {}\n", env!("CARGO_PKG_VERSION")));
    assert!(scratch.output("minicc -help").contains("Examples:"));
    let times = scratch.run("minicc --time-passes -c answer.ll").stderr;
    assert!(times.contains("  parse\n") && times.ends_with("100.0%  total\n"), "{times}");
}

#[test]
fn the_examples_run() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    for (name, output) in [
        ("hello", "Hello, world!\n"),
        ("gcd", "gcd(1071, 462) = 21\n"),
        ("fibonacci", "F(300) = 0x8a4ba39e1a1741497bbbef460a25486ee575f510e921b33e2e10\n"),
        ("primes", "78498 primes below a million\n"),
    ] {
        assert_eq!(sources().output(&format!("minicc -march=x86_64 -O2 --run '{examples}/{name}.ll'")), output);
    }
}

#[test]
fn one_modules_local_does_not_stand_for_anothers_runtime_function() {
    let scratch = Scratch::with(&[
        ("a.ll", "@round = internal global i32 5  define ptr @get() { ret ptr @round }"),
        ("b.ll", "define double @f(double %x) { %r = call double @llvm.round.f64(double %x) ret double %r }"),
    ]);
    assert_eq!(scratch.output("minicc --run a.ll b.ll --entry f -- 2.5"), "3.0\n");
}

#[test]
fn a_modules_target_does_not_depend_on_the_input_before_it() {
    let scratch = Scratch::with(&[
        ("linux.ll", "target triple = \"x86_64-pc-linux-gnu\""),
        ("windows.ll", "target triple = \"x86_64-pc-windows-msvc\""),
        ("gpu.ll", "target triple = \"nvptx64-nvidia-cuda\""),
        ("answer.ll", ANSWER),
    ]);
    let refused = scratch.run("minicc linux.ll windows.ll -o both.s");
    let message = "windows.ll:1:17: error: the target 'x86_64-pc-windows-msvc' is not supported";
    assert_eq!((refused.status, refused.stderr.lines().next()), (Some(1), Some(message)));

    scratch.output("minicc gpu.ll answer.ll");
    assert_eq!(scratch.listing(), "answer.ll answer.s gpu.ll gpu.ptx linux.ll windows.ll");
    assert!(scratch.output("minicc gpu.ll answer.ll -o -").contains(".target sm_"));
}

#[test]
fn any_line_ending_ends_a_comment() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "; {\ndefine i32 @main() { ; }\n  ret i32 42 ; \"\n}\n".replace('\n', ending);
        assert_eq!(Scratch::with(&[("f.ll", &text)]).run("minicc --run f.ll").status, Some(42), "{ending:?}");
    }
}
