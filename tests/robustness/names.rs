//! Names that look like an assembler's syntax stay names.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use runtime_tests::{Cpu, Run, Tool, Via};

use crate::support::Scratch;

pub const TESTS: crate::Tests =
    &[("names/refused", what_cannot_be_written_is_refused), ("names/of-the-runtime", a_local_captures_no_library_call)];

const NAMES: &[&[u8]] = &[
    b"a\"b",
    b"a\nb",
    b"a\\n",
    b"a\r\tb",
    b"\xFF\xFE",
    "größe".as_bytes(),
    b"a b",
    b"rax",
    b"%rax",
    b"x0",
    b"sp",
    b"lsl",
    b"%r1",
    b"%tid.x",
    b"WARP_SZ",
    b"add",
    b"generic",
    b"f_param_0",
    b"$result",
    b".Lmine",
    b"..x",
    b"1f",
    b"$1",
    b"*a",
    b"a+1",
    b"a@b",
    b"a;ret",
    b"a#b",
    b"a,b",
    b"a//b",
    b"/*",
    b"a:",
    b":lo12:a",
    b"(a)",
    b"a'",
    b"\n.byte 1\n",
];

fn escaped(name: &[u8]) -> String {
    name.iter().map(|byte| format!("\\{byte:02X}")).collect()
}

/// For each name, a function that gives its number. `more` is what else to say of the function with a name.
fn functions(linkage: &str, more: impl Fn(&str) -> String) -> String {
    let define = |(number, name): (usize, &&[u8])| {
        let name = escaped(name);
        format!("define {linkage} i32 @\"{name}\"() noinline {} {{ \"{name}\": ret i32 {number} }}\n", more(&name))
    };
    NAMES.iter().enumerate().map(define).collect()
}

/// Gives zero if each function gives its number, whether called directly or through its address.
fn caller(own_name: &str) -> String {
    let mut body = "%wrong0 = load volatile i32, ptr %slot\n".to_owned();
    for (n, name) in NAMES.iter().map(|name| escaped(name)).enumerate() {
        body += &format!(
            r#"%"{name}" = call i32 @"{name}"()   store volatile ptr @"{name}", ptr %slot
               %address{n} = load volatile ptr, ptr %slot   %again{n} = call i32 %address{n}()
               %sum{n} = add i32 %"{name}", %again{n}   %error{n} = xor i32 %sum{n}, {}
               %wrong{} = or i32 %wrong{n}, %error{n}
            "#,
            2 * n,
            n + 1
        );
    }
    let start = "%slot = alloca ptr store i32 0, ptr %slot";
    format!("define i32 @{own_name}(i32 %unused) {{ {start} {body} ret i32 %wrong{} }}\n", NAMES.len())
}

fn for_each_name(line: impl Fn(&str) -> String) -> String {
    NAMES.iter().map(|name| line(&escaped(name)) + "\n").collect()
}

/// Objects that are written directly and through the assembler have the same names, link, and run.
pub fn stay_names(cpu: Cpu) -> Result<()> {
    let definitions = functions("", |name| format!("section \"s{name}\" comdat($\"c{name}\")"))
        + &for_each_name(|name| format!("$\"c{name}\" = comdat any  @\"v{name}\" = global ptr @\"{name}\""))
        + r#"@"t;\22" = thread_local global i32 0   @"c;\22" = common hidden global i32 0
             @"w;\22" = weak alias i32, ptr @"va\0Ab"
             define ptr @thread() { ret ptr @"t;\22" }
             source_filename = "a\22\0A.byte 1\00\5C é""#;
    let scratch = Scratch::with(&[
        ("definitions.ll", &(definitions + &caller("inside"))),
        ("uses.ll", &(for_each_name(|name| format!("declare i32 @\"{name}\"()")) + &caller("main"))),
        ("locals.ll", &(functions("internal", |_| String::new()) + &caller("main"))),
    ]);
    for program in [&["definitions.ll", "uses.ll"][..], &["locals.ll"]] {
        let mut listings = Vec::new();
        for via in Via::ALL {
            let compile = |name: &&str| via.compile(cpu, &scratch.path(name), &[], &scratch.path(""));
            let objects = program.iter().map(compile).collect::<Result<Vec<_>>>()?;
            listings.push(Command::new("nm").args(["-gP", "--no-demangle"]).args(&objects).succeed()?);
            let bytes = fs::read(&objects[0])?;
            let prefixes: &[&[u8]] = if program.len() == 1 { &[b""] } else { &[b"", b"v", b"s", b"c"] };
            for name in NAMES.iter().filter(|name| program.len() > 1 || !name.starts_with(b".")) {
                for entry in prefixes.iter().map(|prefix| [prefix, *name, b"\0"].concat()) {
                    ensure!(bytes.windows(entry.len()).any(|it| it == entry), "{via} lacks {}", entry.escape_ascii());
                }
            }
            cpu.link(&objects, &scratch.path("program"))?.succeed()?;
        }
        let [direct, assembled] = [0, 1].map(|index| without_numbers(&listings[index]));
        ensure!(direct == assembled, "the symbols differ:\n{direct:?}\n{assembled:?}");
    }
    Ok(())
}

/// `nm` ends a line with the value and the size, which depend on how the code was encoded.
fn without_numbers(listing: &str) -> Vec<&str> {
    let lines = listing.lines().filter(|line| !line.starts_with("_GLOBAL_OFFSET_TABLE_"));
    lines.map(|line| line.rsplitn(3, ' ').last().unwrap_or(line).trim_end()).collect()
}

pub fn stay_names_in_ptx() -> Result<()> {
    let variables = for_each_name(|name| format!("@\"v{name}\" = internal addrspace(1) global ptr @\"{name}\""));
    let rest = r#"source_filename = "a\0A.bad"   @g_param_0 = addrspace(1) global i32 1
        define i32 @g(i32 %x) { %y = load i32, ptr addrspace(1) @g_param_0   %z = add i32 %x, %y   ret i32 %z }"#;
    let text = functions("internal", |name| format!("section \"{name}\"")) + &variables + &caller("f") + rest;
    let scratch = Scratch::with(&[("f.ll", &text)]);
    scratch.output("minicc -march=ptx -mcpu=sm_80 -O0 f.ll");
    let mut ptxas = Tool::Ptxas.command();
    ptxas.args(["-arch=sm_80", "-O0", "-c", "-Werror", "f.ptx"]).current_dir(scratch.path("")).succeed().map(drop)
}

fn what_cannot_be_written_is_refused() {
    let by_as = "is a name that GNU as cannot read; write an object file instead";
    let with_loop = "define void @f() { br label %a  a: store volatile i8 0, ptr @.LBB1_1  br label %a }";
    for (text, flags, place, message) in [
        (r#"@"a\00b" = global i8 0"#, "-c", 1, "a symbol's name can be neither empty nor hold a zero byte".to_owned()),
        (r#"@a = global i8 0, section "a\00b""#, "-c", 19, "the name of a 'section' cannot hold a zero byte".into()),
        (r#"@a = global i8 0, comdat($"\00")"#, "-c", 19, "the name of a 'comdat' cannot hold a zero byte".into()),
        (r#"@"a\0A" = weak global i8 0"#, "-S", 1, format!(r"'a\n' {by_as}")),
        ("@.text = global i8 0", "-S", 1, format!("'.text' {by_as}")),
        (&format!("@.LBB1_1 = external global i8 {with_loop}"), "-S", 1, format!("'.LBB1_1' {by_as}")),
        (r#"@"a;b" = global i8 0"#, "-march=ptx", 1, "PTX cannot express the external name 'a;b'".into()),
    ] {
        Scratch::with(&[("f.ll", text)])
            .refuses(&format!("minicc {flags} f.ll"), &format!("f.ll:1:{place}: error: {message}"));
    }
}

fn a_local_captures_no_library_call() {
    let text = "@fmod = internal global double 47.0
        define internal i128 @__udivti3(i128 %a, i128 %b) noinline { ret i128 %b }
        define i32 @main() {
          %x = load volatile double, ptr @fmod         %rest = frem double %x, 5.0
          %own = call i128 @__udivti3(i128 0, i128 u0x280000000000000000)
          %wide = fptoui double %rest to i128          %divisor = shl i128 %wide, 63
          %quotient = udiv i128 %own, %divisor         %status = trunc i128 %quotient to i32
          ret i32 %status
        }";
    let scratch = Scratch::with(&[("f.ll", text)]);
    for script in [
        "minicc -O0 f.ll -o f && ./f",
        "minicc -O0 f.ll && cc f.s -lm -o f && ./f",
        "minicc -O0 --run f.ll",
        "minicc -O0 --emit=combined f.ll | minicc --run",
    ] {
        assert_eq!(scratch.run(script).status, Some(40), "{script}");
    }
}
