//! Each limit of `docs/ir.md`, at it and just past it, and short inputs that could cause much work.

use crate::support::Scratch;

pub const TESTS: crate::Tests = &[
    ("limits/of-types", types_are_limited),
    ("limits/of-code-and-data", code_and_data_are_limited),
    ("limits/of-inlining", forced_inlining_stops),
];

/// Enough for any of these inputs in any build, and far less than a missing limit would take.
const CPU_SECONDS: &str = "ulimit -t 60";

fn function(body: &str) -> String {
    format!("define void @f(ptr %p, ptr %q) {{ {body} ret void }}")
}

fn copy(ty: &str) -> String {
    function(&format!("%a = load {ty}, ptr %p  store {ty} %a, ptr %q"))
}

fn square(ty: &str) -> String {
    function(&format!("%a = load {ty}, ptr %p  %b = mul {ty} %a, %a  store {ty} %b, ptr %q"))
}

/// `%t0` is empty, and each further type holds the one before it twice.
fn doubling_types(last: u64) -> String {
    (0..last).fold("%t0 = type {}\n".into(), |text, n| text + &format!("%t{} = type {{ %t{n}, %t{n} }}\n", n + 1))
}

/// `module` makes a module of a number. The one of `limit` compiles, and the one of `beyond` gets the message.
#[track_caller]
fn check(flags: &str, [limit, beyond]: [u64; 2], module: impl Fn(u64) -> String, message: &str) {
    let scratch = Scratch::with(&[("at.ll", &module(limit)), ("past.ll", &module(beyond))]);
    scratch.output(&format!("{CPU_SECONDS}; minicc {flags} at.ll -o /dev/null"));
    let refused = scratch.run(&format!("{CPU_SECONDS}; minicc {flags} past.ll -o /dev/null"));
    let first_line = refused.stderr.lines().next().unwrap_or_default();
    assert!(
        refused.status == Some(1) && first_line.starts_with("past.ll:") && first_line.contains(message),
        "{refused:?}"
    );
}

fn at(limit: u64) -> [u64; 2] {
    [limit, limit + 1]
}

fn types_are_limited() {
    check("-c", at(16384), |n| square(&format!("i{n}")), "an integer of more than 16384 bits");
    check("-c", at(2048), |n| square(&format!("<{n} x i16>")), "a vector of more than 2048 lanes");
    check("-c", at(512), |n| copy(&format!("<{n} x double>")), "a vector of more than 32768 bits");
    check("-c", at(4096), |n| copy(&format!("[{n} x i8]")), "an aggregate value of more than 4096 scalars");
    check("-c", at(2048), |n| copy(&format!("[{n} x <4 x i64>]")), "an aggregate value of more than 65536 bytes");

    let nested = |n| copy(&format!("{}i8{}", "{".repeat(n as usize), "}".repeat(n as usize)));
    check("-c", at(128), nested, "nesting deeper than 128 levels");
    let fields = |n| {
        let call = function("call void %p(%all zeroinitializer)");
        format!("{}%all = type {{ %t21{} }} {call}", doubling_types(21), ", i8".repeat(n as usize - (1 << 22) + 1))
    };
    check("-c", at(1 << 22), fields, "a structure of more than 4194304 fields");
    check("-c", at(1 << 62), |n| format!("@g = external global [{n} x i8]"), "a type of more than 2^62 bytes");
    check("-c", [1 << 32, 1 << 33], |n| format!("@g = global i8 0, align {n}"), "a power of two, up to 2^32");
}

fn code_and_data_are_limited() {
    let frame = |n| function(&format!("%a = alloca [{n} x i8]  store ptr %a, ptr %p"));
    for flags in ["-c", "-c -march=aarch64", "-S -march=ptx"] {
        check(flags, [(1 << 30) - 64, (1 << 30) + 1], frame, "a stack frame of more than 1073741824 bytes");
    }
    let depth = |n| function(&format!("%a = call ptr @llvm.frameaddress(i32 {n})  store ptr %a, ptr %p"));
    check("-c", at(1024), depth, "1024");

    let stored =
        |n| format!("@a = constant i8 1  @b = global [{} x i8] zeroinitializer, section \"b\", align 1", n - 1);
    check("-c", at((1 << 31) - 1), stored, "'b' makes the sections too large");
    let zeros = |n| format!("@g = global [{n} x i8] zeroinitializer, align 1");
    check("-c", at((1 << 47) - 1), zeros, "'g' makes the sections too large");

    let late =
        |n| format!("@g = global {{ [{n} x i8], ptr }} {{ [{n} x i8] zeroinitializer, ptr @f }} declare void @f()");
    check("-S -march=ptx", [1 << 24, (1 << 24) + 8], late, "more than 16777216 zeros before other data");
    let argument = |n| function(&format!("call void %p(ptr byval([{n} x i8]) align 8 %q)"));
    check("-S -march=ptx -O0", at(1 << 15), argument, "an argument of more than 32768");
}

/// Each level doubles the code, up to the limit. From there on, the calls stay.
fn forced_inlining_stops() {
    let module = |levels: u32| {
        let level = |n| {
            format!(
                "define internal void @f{}(ptr %p) alwaysinline {{ {1} {1} ret void }}\n",
                n + 1,
                format!("call void @f{n}(ptr %p)")
            )
        };
        let leaf = format!(
            "define internal void @f0(ptr %p) alwaysinline {{ {} ret void }}",
            "fence syncscope(\"singlethread\") acquire ".repeat(1000)
        );
        (0..levels).map(level).collect::<String>() + &leaf + &function(&format!("call void @f{levels}(ptr %p)"))
    };
    let scratch = Scratch::with(&[("at.ll", &module(7)), ("past.ll", &module(9))]);
    assert!(!scratch.output("minicc -O0 --emit=ir at.ll").contains("call"));
    assert!(scratch.output("minicc -O0 --emit=ir past.ll").contains("call"));
}

pub fn zeros_cost_no_memory() {
    const MAX_KIB: u64 = 200 << 10;
    let text = r#"@variable = global [400000000 x i8] zeroinitializer
        @constant = constant [400000000 x i8] zeroinitializer
        @named = global [400000000 x i8] zeroinitializer, section "mine"
        @nearly = global { i8, [400000000 x i8] } { i8 42, [400000000 x i8] zeroinitializer }, align 268435456
        define i8 @main() {
          %a = load volatile i8, ptr getelementptr (i8, ptr @variable, i64 399999999)
          %b = load volatile i8, ptr getelementptr (i8, ptr @constant, i64 399999999)
          %c = load volatile i8, ptr @nearly   %d = add i8 %a, %b   %e = add i8 %c, %d   ret i8 %e
        }"#;
    let zeros: Vec<_> = text.lines().take(2).collect();
    let scratch = Scratch::with(&[("f.ll", text), ("zeros.ll", &zeros.join("\n"))]);
    for (flags, status) in [("-c -o /dev/null", 0), ("-S", 0), ("-march=ptx", 0), ("--run", 42)] {
        let finished = scratch.run(&format!("env time -q -f %M \"$MINICC\" f.ll {flags}"));
        let peak: u64 = finished.stderr.trim().parse().unwrap_or_else(|_| panic!("{finished:?}"));
        assert!(finished.status == Some(status) && peak < MAX_KIB, "{flags}: {finished:?}");
    }
    scratch.output("minicc -c zeros.ll");
    assert!(["zeros.o", "f.s", "f.ptx"].iter().all(|name| scratch.read(name).len() < 4096));
}
