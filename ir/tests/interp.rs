//! What the interpreter computes, and what it refuses.

use minicc_ir::interp::{Datum, ExitStatus, Interpreter, Options};
use minicc_ir::{ApInt, Module, Sources, text, verify};

const DECLARATIONS: &str = r#"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare ptr @malloc(i64)
declare void @free(ptr)
"#;

fn load(text: &str) -> (Sources, Module) {
    let mut sources = Sources::new();
    let file = sources.add("test.ll", format!("{text}{DECLARATIONS}")).unwrap();
    let module = text::parse(&sources, file).and_then(|module| verify::module(&module).map(|()| module));
    let module = module.unwrap_or_else(|error| panic!("{}", sources.render(&error)));
    (sources, module)
}

/// The status and the output, or else the error as `line: message`.
fn run(text: &str) -> Result<(ExitStatus, String), String> {
    let (sources, module) = load(text);
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let options = Options { step_limit: Some(1_000_000), ..Options::default() };
    let status = Interpreter::with_options(&module, options, &mut stdout, &mut stderr)
        .and_then(|mut interpreter| interpreter.run_main(&["test", "xyz"]))
        .map_err(|error| format!("{}: {}", sources.position(error.loc).unwrap().line, error.message))?;
    Ok((status, String::from_utf8(stdout).unwrap()))
}

/// A `main` with a line for each of the statements, which are separated by `|`. The first is on line 1.
fn main_with(statements: &str, globals: &str) -> String {
    format!("define i32 @main(i32 %argc, ptr %argv) {{ {}\n}}\n{globals}", statements.replace('|', "\n"))
}

#[track_caller]
fn returns(statements: &str, globals: &str, status: u8) {
    assert_eq!(run(&main_with(statements, globals)).map(|(status, _)| status), Ok(ExitStatus::Exited(status)));
}

#[track_caller]
fn fails(statements: &str, globals: &str, error: &str) {
    let found = run(&main_with(&format!("{statements} | ret i32 0"), globals)).unwrap_err();
    assert_eq!(found.replace("undefined behaviour: ", ""), error);
}

#[test]
fn poison_is_reported_where_it_is_used() {
    let overflow = "%p = add nsw i32 %argc, 2147483647";
    let uses = [
        ("%c = icmp eq i32 %p, 0 | br i1 %c, label %a, label %a | a:", "3: the branch condition is poison"),
        ("switch i32 %p, label %a [] | a:", "2: the switch condition is poison"),
        ("%q = udiv i32 1, %p", "2: the divisor is poison"),
        ("%a = inttoptr i32 %p to ptr | store i8 0, ptr %a", "3: the address is poison"),
        ("call i32 @putchar(i32 %p)", "2: an argument of libc is poison"),
        ("call i32 @main(i32 noundef %p, ptr null)", "2: an argument is poison, but noundef"),
        (
            "store i32 %p, ptr %argv | %l = load i8, ptr %argv, !noundef !{}",
            "3: the loaded value is poison, but noundef",
        ),
        ("ret i32 %p | a:", "2: the result is poison"),
    ];
    uses.into_iter().for_each(|(statements, error)| fails(&format!("{overflow} | {statements}"), "", error));
    returns(&format!("{overflow} | %r = select i1 true, i32 7, i32 %p | ret i32 %r"), "", 7);
    returns(&format!("{overflow} | %f = freeze i32 %p | %r = sub i32 %f, %f | ret i32 %r"), "", 0);
}

#[test]
fn poison_stays_in_its_lane() {
    let shifted = "%v = shl <2 x i4> <i4 1, i4 3>, <i4 9, i4 1> | store <2 x i4> %v, ptr %argv";
    let lane = |index| {
        format!(
            "{shifted} | %w = load <2 x i4>, ptr %argv | %e = extractelement <2 x i4> %w, i32 {index} | %r = zext i4 %e to i32 | ret i32 %r"
        )
    };
    returns(&lane(1), "", 6);
    fails(&format!("{} | a:", lane(0)), "", "6: the result is poison");
}

#[test]
fn memory_is_checked() {
    let cases = [
        (
            "%a = alloca i16 | store i32 0, ptr %a, align 1",
            "2: access out of bounds: 4 bytes at offset 0 of an object of 2",
        ),
        (
            "%a = getelementptr i8, ptr @c, i64 -1 | load i8, ptr %a",
            "2: access out of bounds: 1 bytes at offset -1 of an object of 1",
        ),
        ("%a = getelementptr inbounds i8, ptr @c, i32 %argc | load i8, ptr %a", "2: the address is poison"),
        ("%a = alloca i64, align 4 | load i64, ptr %a, align 8", "2: the address is not aligned to 8 bytes"),
        ("load i8, ptr null", "1: access through a null pointer"),
        ("store i8 0, ptr @c", "1: write to a constant"),
        ("load i8, ptr @absent", "1: the interpreter has no variable 'absent'"),
        ("%a = call ptr @escape() | load i8, ptr %a", "2: access to memory that is freed or was never allocated"),
        (
            "%a = alloca i8 | call void @llvm.lifetime.end.p0(ptr %a) | load i8, ptr %a",
            "3: access to a stack slot outside its lifetime",
        ),
        (
            "%a = call ptr @malloc(i64 1) | call void @free(ptr %a) | call void @free(ptr %a)",
            "3: freeing what is freed already, or does not come from malloc",
        ),
        (
            "%a = getelementptr i8, ptr %argv, i64 1 | call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %argv, i64 2, i1 false)",
            "2: the ranges of memcpy overlap",
        ),
    ];
    let globals =
        "@c = constant i8 1\n@absent = external global i8\ndefine ptr @escape() { %a = alloca i8\n ret ptr %a }
        declare void @llvm.lifetime.end.p0(ptr)\ndeclare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    cases.into_iter().for_each(|(statements, error)| fails(statements, globals, error));
}

#[test]
fn a_bit_field_can_be_set_in_fresh_memory() {
    let set = "%a = alloca i32 | %old = load i32, ptr %a | %kept = and i32 %old, -8 | %new = or i32 %kept, 5";
    returns(&format!("{set} | %r = and i32 %new, 7 | ret i32 %r"), "", 5);
}

#[test]
fn limits_and_unknown_functions_are_errors() {
    fails("call i32 @main(i32 0, ptr null)", "", "1: the stack overflows its 100000 calls or 16777216 values");
    fails("br label %a | a: br label %a | b:", "", "2: the program is still running after 1000000 instructions");
    fails("call void @fork()", "declare void @fork()", "1: the interpreter has no function 'fork'");
    fails("call i32 @main()", "", "1: the call does not match the callee's signature");
    fails(
        "call float @sin(float 1.0)",
        "declare float @sin(float)",
        "1: the call does not match the callee's signature",
    );
}

#[test]
fn musttail_takes_no_stack() {
    let again = "%n = add i32 %argc, 1 | %r = musttail call i32 @main(i32 %n, ptr null) | ret i32 %r";
    returns(
        &format!("%c = icmp eq i32 %argc, 150000 | br i1 %c, label %a, label %b | a: ret i32 9 | b: {again}"),
        "",
        9,
    );
}

#[test]
fn a_program_lives_from_its_constructors_to_its_destructors() {
    let printer =
        |name: char| format!("define void @{name}() {{ call i32 @putchar(i32 {})\n ret void }}\n", name as u8);
    let list = |name, low, high| {
        let entry = |priority, function| format!("{{i32, ptr, ptr}} {{i32 {priority}, ptr @{function}, ptr null}}");
        format!(
            "@llvm.global_{name} = appending global [2 x {{i32, ptr, ptr}}] [{}, {}]\n",
            entry(9, high),
            entry(1, low)
        )
    };
    let globals = "abcdef".chars().map(printer).collect::<String>()
        + &list("ctors", 'a', 'b')
        + &list("dtors", 'f', 'e')
        + "declare i32 @atexit(ptr)\ndeclare void @exit(i32)\ndeclare void @abort()";
    let ending = |end| {
        run(&main_with(&format!("call i32 @atexit(ptr @d) | call i32 @atexit(ptr @c) | {end} | ret i32 1"), &globals))
    };
    assert_eq!(ending(""), Ok((ExitStatus::Exited(1), "abcdef".into())));
    assert_eq!(ending("call void @exit(i32 3)"), Ok((ExitStatus::Exited(3), "abcdef".into())));
    assert_eq!(ending("call void @abort()"), Ok((ExitStatus::Aborted, "ab".into())));
}

#[test]
fn longjmp_returns_from_setjmp_again() {
    let globals = "declare i32 @_setjmp(ptr) returns_twice\ndeclare void @longjmp(ptr, i32)
        define void @leave(ptr %b) { call void @longjmp(ptr %b, i32 0)\n unreachable }";
    let first = "%b = alloca [200 x i8] | %r = call i32 @_setjmp(ptr %b) | %c = icmp eq i32 %r, 0";
    returns(
        &format!("{first} | br i1 %c, label %x, label %y | x: call void @leave(ptr %b) | ret i32 9 | y: ret i32 %r"),
        globals,
        1,
    );
}

#[test]
fn a_va_list_says_that_its_registers_are_used_up() {
    let field = |triple: &str, offset: u8, status| {
        let globals = format!(
            "target triple = \"{triple}\"\ndeclare void @llvm.va_start.p0(ptr)
            define i32 @f(...) {{ %l = alloca [4 x i64]\n call void @llvm.va_start.p0(ptr %l)
            %a = va_arg ptr %l, i32\n %b = va_arg ptr %l, i128\n %t = trunc i128 %b to i32
            %p = getelementptr i8, ptr %l, i8 {offset}\n %o = load i32, ptr %p
            %s = add i32 %a, %t\n %r = add i32 %s, %o\n ret i32 %r }}"
        );
        returns("%r = call i32 (...) @f(i32 1, i128 2) | ret i32 %r", &globals, status);
    };
    field("x86_64-linux-gnu", 0, 3 + 48);
    field("x86_64-linux-gnu", 4, 3 + 176);
    field("aarch64-linux-gnu", 24, 3);
}

#[test]
fn printf_formats_like_glibc() {
    let cases = [
        ("%d|%5d|%-5d|%05d|%+.3d", "i32 -1, i32 2, i32 3, i32 -4, i32 5", "-1|    2|3    |-0004|+005"),
        (
            "%hhu %hd %llu %#x %#o %.0d|",
            "i32 257, i32 65535, i64 -1, i32 255, i32 8, i32 0",
            "1 -1 18446744073709551615 0xff 010 |",
        ),
        ("%c%*.*s|%p%%", "i32 65, i32 -4, i32 2, ptr @f, ptr null", "A%c  |(nil)%"),
        ("%.0f %.0f %.2f %8.3f", "double 0.5, double 1.5, double 0.125, double -1.0", "0 2 0.12   -1.000"),
        (
            "%e %.0E %g %g %g %#g",
            "double 0.0, double 9.5, double 1.0e5, double 999999.5, double 0.0001, double 1.0",
            "0.000000e+00 1E+01 100000 1e+06 0.0001 1.00000",
        ),
        ("%a %05f %F", "double 3.0, double 0x7FF0000000000000, double 0x7FF8000000000000", "0x1.8p+1   inf NAN"),
        ("%d %.20Lf", "i32 1, x86_fp80 0xK3FFDAAAAAAAAAAAAAAAB", "1 0.33333333333333333334"),
    ];
    for (format, args, expected) in cases {
        let globals = format!(
            "target triple = \"x86_64-linux-gnu\"\n@f = constant [{} x i8] c\"{format}\\00\"",
            format.len() + 1
        );
        let printed =
            run(&main_with(&format!("%n = call i32 (ptr, ...) @printf(ptr @f, {args}) | ret i32 %n"), &globals));
        assert_eq!(printed, Ok((ExitStatus::Exited(expected.len() as u8), expected.into())));
    }
}

#[test]
fn libgcc_and_libm_are_known_by_their_names() {
    let cases = [
        (
            "__modti3",
            "i128",
            "i128, i128",
            [ApInt::signed(128, -7), ApInt::new(128, 4u8)].to_vec(),
            ApInt::signed(128, -3),
        ),
        ("__floatuntisf", "float", "i128", [ApInt::new(128, 3u8)].into(), ApInt::new(32, 3f32.to_bits())),
        ("__getf2", "i32", "fp128, fp128", [ApInt::all_ones(128), ApInt::zero(128)].into(), ApInt::signed(32, -1)),
        ("ceilf", "float", "float", [ApInt::new(32, 1.5f32.to_bits())].into(), ApInt::new(32, 2f32.to_bits())),
    ];
    for (name, result, params, args, expected) in cases {
        let named: Vec<String> =
            params.split(", ").zip(["%a", "%b"]).map(|(ty, name)| format!("{ty} {name}")).collect();
        let named = named.join(", ");
        let (_, module) = load(&format!(
            "declare {result} @{name}({params})\ndefine {result} @f({named}) {{ %r = call {result} @{name}({named})\n ret {result} %r }}"
        ));
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let args: Vec<Datum> = args.into_iter().map(Datum::from).collect();
        let found =
            Interpreter::new(&module, &mut stdout, &mut stderr).unwrap().call(module.find(b"f").unwrap(), &args);
        assert_eq!(found, Ok(vec![expected.into()]), "{name}");
    }
}
