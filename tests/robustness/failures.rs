//! A write that fails or is cut short, and a bug of the compiler, leave the earlier output as it was.

use crate::support::Scratch;

pub const TESTS: crate::Tests = &[
    ("failures/full-disk", a_full_disk_keeps_the_earlier_output),
    ("failures/closed-pipe", a_pipe_may_close),
    ("failures/kill", a_kill_keeps_the_earlier_output),
    ("failures/overwriting", no_input_is_overwritten),
    #[cfg(debug_assertions)]
    ("failures/bug", a_bug_names_its_function),
];

fn with_data(bytes: u64) -> Scratch {
    let text =
        format!("@g = global [{bytes} x i8] zeroinitializer, section \"data\" define i32 @main() {{ ret i32 0 }}");
    Scratch::with(&[("f.ll", &text), ("f.o", "old")])
}

fn a_full_disk_keeps_the_earlier_output() {
    let scratch = with_data(100_000);
    scratch.output("ln -s f.o link.o; ln -s absent.o dangling.o");
    for name in ["f.o", "link.o", "dangling.o", "new.o"] {
        let message = format!("error: cannot write '{name}': File too large (os error 27)");
        scratch.refuses(&format!("ulimit -f 8; minicc f.ll -o {name}"), &message);
    }
    assert_eq!(scratch.run("ulimit -f 8; minicc f.ll -o program").status, Some(1));
    let full = "No space left on device (os error 28)";
    scratch.refuses("minicc -c f.ll -o /dev/full", &format!("error: cannot write '/dev/full': {full}"));
    scratch.refuses("minicc f.ll -o - > /dev/full", &format!("error: cannot write to standard output: {full}"));
    assert_eq!(scratch.run("minicc absent.ll 2> /dev/full").status, Some(1));
    assert_eq!((scratch.listing(), scratch.read("f.o")), ("dangling.o f.ll f.o link.o".into(), b"old".into()));
}

fn a_pipe_may_close() {
    let scratch = with_data(4 << 20);
    assert_eq!(scratch.output("{ minicc -c f.ll -o -; echo $? > status; } | head -c 4; cat status"), "\x7fELF0\n");
    let script = "mkfifo pipe; head -c 1 pipe > /dev/null & minicc -c f.ll -o pipe";
    scratch.refuses(script, "error: cannot write 'pipe': Broken pipe (os error 32)");
    scratch.output("minicc -S f.ll -o /dev/stdout > out && grep -q main: out");
}

/// The kill comes once the temporary file has its first bytes. If it comes too late, the test tries again.
fn a_kill_keeps_the_earlier_output() {
    let script = r#""$MINICC" -c f.ll & while kill -0 $! && [ ! -s .tmp* ]; do :; done; kill -9 $!; wait; wc -c < f.o"#;
    let was_cut_short = (0..20).any(|_| {
        let size: u64 = with_data(200 << 20).run(script).stdout.trim().parse().unwrap();
        assert!(size == 3 || size > 200 << 20, "the output has {size} bytes");
        size == 3
    });
    assert!(was_cut_short);
}

fn no_input_is_overwritten() {
    let costs = "version = 1\nbase = 'built-in'";
    let scratch = Scratch::with(&[("a.c", "int a;"), ("a.h", ""), ("b.d", ""), ("a.out", ""), ("t.toml", costs)]);
    scratch.output("ln a.c hard; ln -s a.c soft");
    for (flags, output) in [
        ("-c -MD -MF a.c a.c", "a.c"),
        ("-M -MFhard a.c", "hard"),
        ("-c -Wp,-MMD,soft a.c", "soft"),
        ("-c -MMD -xc b.d", "b.d"),
        ("-E a.c -o hard", "hard"),
        ("-c a.c -include a.h -o a.h", "a.h"),
        ("-S --costs t.toml a.c -o t.toml", "t.toml"),
        ("-S -o a.out < a.out", "a.out"),
        ("-shared a.out", "a.out"),
    ] {
        scratch.refuses(&format!("minicc {flags}"), &format!("error: '{output}' is both an input and the output"));
    }
    assert_eq!(scratch.output("cat a.c a.h b.d a.out t.toml"), format!("int a;{costs}"));
}

/// With internal checks on, a function named `minicc.bug.STAGE` panics in that stage.
#[cfg(debug_assertions)]
fn a_bug_names_its_function() {
    let others: String = (0..200).map(|n| format!("define void @f{n}() {{ ret void }}\n")).collect();
    for stage in ["reading", "verifying", "optimizing", "compiling"] {
        let text = format!("{others}define void @minicc.bug.{stage}() {{ ret void }}");
        let message = format!(
            "f.ll:201:13: error: internal error while {stage} '@minicc.bug.{stage}': a planted bug\nThis is a bug in \
             minicc {}. Please send its maintainers this output, the options and the input.",
            env!("CARGO_PKG_VERSION")
        );
        let scratch = Scratch::with(&[("f.ll", &text), ("f.o", "old")]);
        for flags in ["-j1 -c", "-j4 -c", "-j4 -march=ptx"] {
            let failed = scratch.run(&format!("minicc {flags} f.ll"));
            assert!(failed.status == Some(101) && failed.stderr.contains(&message), "{failed:?}");
        }
        assert_eq!((scratch.listing(), scratch.read("f.o")), ("f.ll f.o".into(), b"old".into()));

        let outcome =
            minicc::Module::parse("f.ll", text).and_then(|it| minicc::compile_to_object(it, &Default::default()));
        assert!(outcome.unwrap_err().to_string().starts_with(&message));
    }
}
