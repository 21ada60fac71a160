//! Symbols, sections and data mean the same in an object, in assembly and in the JIT.

mod support;

use support::Scratch;

/// Each builds `f.ll` and runs it.
const LINKED: [&str; 3] = [
    "minicc f.ll -o f && ./f",
    "minicc f.ll && cc f.s -o f && ./f",
    "minicc -relocation-model=static -O0 f.ll -o f && ./f",
];

const PRELUDE: &str = r#"
    @format = private unnamed_addr constant [5 x i8] c"%ld \00"
    declare i32 @printf(ptr, ...)
    define internal void @show(i64 %n) {
      call i32 (ptr, ...) @printf(ptr @format, i64 %n)
      ret void
    }"#;

fn program(text: &str) -> Scratch {
    Scratch::with(&[("f.ll", &format!("{text}\n{PRELUDE}"))])
}

#[track_caller]
fn prints_everywhere(text: &str, expected: &str) {
    let scratch = program(text);
    for script in LINKED.into_iter().chain(["minicc --run f.ll"]) {
        assert_eq!(scratch.output(script).trim_end(), expected, "{script}");
    }
}

#[test]
fn initializers_hold_addresses_and_differences() {
    let text = r#"
        @numbers = global [3 x i64] [i64 10, i64 20, i64 30]
        @pointer = constant ptr getelementptr (i64, ptr @numbers, i64 2)
        @second = alias i64, getelementptr (i64, ptr @numbers, i64 1)
        @first = private alias i64, getelementptr (i64, ptr @second, i64 -1)
        @text = private unnamed_addr constant [4 x i8] c"a\22\5C\00"
        @table = private constant [2 x i32] [i32 0, i32 trunc (i64 sub (
          i64 ptrtoint (ptr getelementptr (i8, ptr @text, i64 1) to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
        @gap = global i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @numbers to i64))
        @outside = global ptr @labs
        @aligned = global i8 1, align 16384
        declare i64 @labs(i64)
        define i32 @main() {
          %p = load ptr, ptr @pointer          %a = load i64, ptr %p            call void @show(i64 %a)
          %b = load i64, ptr @second           call void @show(i64 %b)
          %c = load i64, ptr @first            call void @show(i64 %c)
          %offset = load i32, ptr getelementptr (i32, ptr @table, i64 1)
          %q = getelementptr i8, ptr @table, i32 %offset
          %letters = load i16, ptr %q, align 1 %d = zext i16 %letters to i64    call void @show(i64 %d)
          %e = load i64, ptr @gap              call void @show(i64 %e)
          %f = load ptr, ptr @outside          %g = call i64 %f(i64 -5)         call void @show(i64 %g)
          %same = icmp eq ptr %f, @labs        %h = zext i1 %same to i64        call void @show(i64 %h)
          %slot = alloca ptr                   store volatile ptr @aligned, ptr %slot
          %address = load volatile i64, ptr %slot
          %low = and i64 %address, 16383       call void @show(i64 %low)
          ret i32 0
        }"#;
    prints_everywhere(text, "30 20 10 23586 8 5 1 0");
}

#[test]
fn labels_have_addresses() {
    let text = r#"
        @start = internal constant ptr blockaddress(@main, %one)
        @step = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@main, %two) to i64),
                                                      i64 ptrtoint (ptr blockaddress(@main, %one) to i64)) to i32)
        define i32 @main() {
          %first = load volatile ptr, ptr @start
          indirectbr ptr %first, [label %one, label %two]
        one:
          call void @show(i64 1)
          %step = load volatile i32, ptr @step
          %second = getelementptr i8, ptr %first, i32 %step
          indirectbr ptr %second, [label %one, label %two]
        two:
          call void @show(i64 2)
          ret i32 0
        }"#;
    prints_everywhere(text, "1 2");
}

#[test]
fn constructors_handlers_and_destructors_run_in_order() {
    let shows: String = [1, 2, 3, 5, 6, 7, 8]
        .map(|n| format!("define void @f{n}() {{ call void @show(i64 {n}) ret void }}\n"))
        .concat();
    let entry = |(priority, n)| format!("{{i32, ptr, ptr}} {{i32 {priority}, ptr @f{n}, ptr null}}");
    let list = |name, entries: [(u32, u32); 3]| {
        format!("@llvm.global_{name} = appending global [3 x {{i32, ptr, ptr}}] [{}]\n", entries.map(entry).join(", "))
    };
    let lists = list("ctors", [(65535, 3), (1000, 2), (200, 1)]) + &list("dtors", [(200, 8), (65535, 6), (1000, 7)]);
    for end in ["ret i32 0", "call void @exit(i32 0) unreachable"] {
        let main = format!("define i32 @main() {{ call i32 @atexit(ptr @f5) call void @show(i64 4) {end} }}");
        let declarations = "declare i32 @atexit(ptr) declare void @exit(i32)";
        prints_everywhere(&format!("{shows}{lists}{declarations}\n{main}"), "1 2 3 4 5 6 7 8");
    }
}

#[test]
fn a_constructor_in_a_comdat_keeps_its_turn() {
    let shows: String =
        [1, 2, 3].map(|n| format!("define void @f{n}() {{ call void @show(i64 {n}) ret void }}\n")).concat();
    let text = "
        $key = comdat any
        @key = linkonce_odr global i8 0, comdat
        @llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @f1, ptr null},
          {i32, ptr, ptr} {i32 65535, ptr @f2, ptr @key}, {i32, ptr, ptr} {i32 65535, ptr @f3, ptr null}]
        define i32 @main() { ret i32 0 }";
    prints_everywhere(&(shows + text), "1 2 3");
}

#[test]
fn the_linker_keeps_only_what_is_retained() {
    let text = r#"
        @llvm.used = appending global [1 x ptr] [ptr @retained]
        @llvm.compiler.used = appending global [1 x ptr] [ptr @used]
        @retained = internal global i8 1
        @used = internal global ptr @missing
        @missing = external global i8
        define i32 @main() { ret i32 0 }"#;
    let scratch = Scratch::with(&[("f.ll", text)]);
    for file in ["f.o", "f.s"] {
        let script =
            format!("minicc f.ll -o {file} && cc -Wl,--gc-sections {file} -o f && nm -j f | grep -x 'retained\\|used'");
        assert_eq!(scratch.output(&script), "retained\n");
    }
}

#[test]
fn an_alias_of_a_private_variable_has_a_size() {
    let scratch =
        Scratch::with(&[("f.ll", "@pair = private global [2 x i32] [i32 7, i32 8]  @public = alias i8, ptr @pair")]);
    assert_eq!(scratch.output("minicc f.ll && cc -c f.s && nm -P f.o"), "public D 0 8\n");
}

#[test]
fn named_sections_have_ends_and_missing_weak_symbols_are_null() {
    let text = r#"
        @a = constant i64 1, section "registry"
        @b = global i64 0, section "registry"
        $c = comdat any
        @c = weak_odr global i64 0, section "registry", comdat
        @d = global i64 0, section "registry"
        @llvm.used = appending global [1 x ptr] [ptr @d]
        @__start_registry = external hidden global i8
        @__stop_registry = external hidden global i8
        @nowhere = extern_weak global i8
        @tentative = common global i64 0
        declare void @never_used()
        define i32 @main() section "startup" {
          store i64 2, ptr @b
          %start = ptrtoint ptr @__start_registry to i64
          %stop = ptrtoint ptr @__stop_registry to i64
          %size = sub i64 %stop, %start        call void @show(i64 %size)
          %null = ptrtoint ptr @nowhere to i64 call void @show(i64 %null)
          %zero = load i64, ptr @tentative     call void @show(i64 %zero)
          ret i32 0
        }"#;
    prints_everywhere(text, "32 0 0");
}

#[test]
fn any_local_name_will_do() {
    let names =
        ["a b", r"a\22b", r"a\0Ab", ".LBB0_1", "BB0_1", "1st", "%rax", "a@b,c", ".text", "é", r"\FF", "$x", "."];
    for linkage in ["private", "internal"] {
        let mut text = String::new();
        let mut calls = String::new();
        for (index, name) in names.iter().enumerate() {
            text += &format!("define {linkage} void @\"{name}\"() {{ call void @show(i64 {index}) ret void }}\n");
            calls += &format!("call void @\"{name}\"()\n");
        }
        text += &format!(
            r#"define void @"2 exported"() {{ {calls} ret void }}
               declare i32 @"\01putchar"(i32)
               define i32 @main() {{ call void @"2 exported"() call i32 @"\01putchar"(i32 33) ret i32 0 }}"#
        );
        prints_everywhere(&text, "0 1 2 3 4 5 6 7 8 9 10 11 12 !");
    }
}

#[test]
fn the_symbol_table_is_the_same_through_the_assembler() {
    let scratch = program(
        r#"$shared = comdat any
        @data = global i32 1
        @zeros = internal global [1073741824 x i8] zeroinitializer
        @constant = hidden constant i16 1
        @tentative = common global i64 0
        @weak = weak protected global i8 1
        @local = thread_local global i32 1
        @invisible = private global i32 1
        @shared = linkonce_odr global i32 1, comdat
        @needs = constant [2 x ptr] [ptr @optional, ptr @inlinable]
        @other_name = weak alias i32, ptr @data
        declare extern_weak void @optional()
        declare extern_weak hidden void @unused()
        define available_externally void @inlinable() { ret void }"#,
    );
    let table = "readelf -Ws f.o | awk '$4 ~ /OBJECT|TLS|NOTYPE/ && $8 ~ /^[a-z]/ { print $8, $3, $4, $5, $6 }' | sort";
    let expected = "constant 2 OBJECT GLOBAL HIDDEN\ndata 4 OBJECT GLOBAL DEFAULT\ninlinable 0 NOTYPE GLOBAL DEFAULT\n\
        local 4 TLS GLOBAL DEFAULT\nneeds 16 OBJECT GLOBAL DEFAULT\noptional 0 NOTYPE WEAK DEFAULT\n\
        other_name 4 OBJECT WEAK DEFAULT\nprintf 0 NOTYPE GLOBAL DEFAULT\nshared 4 OBJECT WEAK DEFAULT\n\
        tentative 8 OBJECT GLOBAL DEFAULT\nweak 1 OBJECT WEAK PROTECTED\nzeros 0x40000000 OBJECT LOCAL DEFAULT\n";
    for build in ["minicc -c f.ll", "minicc f.ll && as f.s -o f.o"] {
        assert_eq!(scratch.output(&format!("{build} && {table}")), expected, "{build}");
        assert!(scratch.read("f.o").len() < 10_000, "zeros take no room");
    }
}

#[test]
fn the_linker_keeps_one_of_each_comdat() {
    let copy = |n| format!("$group = comdat any\ndefine i32 @main() comdat($group) {{ ret i32 {n} }}");
    let scratch = Scratch::with(&[("a.ll", &copy(3)), ("b.ll", &copy(4))]);
    scratch.output("minicc -c a.ll b.ll && minicc a.ll b.ll");
    for (inputs, status) in [("a.o b.o", 3), ("b.o a.s", 4), ("a.s b.o", 3)] {
        assert_eq!(scratch.run(&format!("cc {inputs} && ./a.out")).status, Some(status), "{inputs}");
    }
}

#[test]
fn thread_locals_start_with_their_values() {
    let text = "@one = thread_local global i64 1
        @zero = private thread_local(localexec) global i64 0
        define i32 @main() {
          %a = load volatile i64, ptr @one   call void @show(i64 %a)
          %b = load volatile i64, ptr @zero  call void @show(i64 %b)
          ret i32 0
        }";
    prints_everywhere(text, "1 0");
}

#[test]
fn assembly_needs_the_assembler_but_for_a_bare_export() {
    let main = "define i32 @main() { call void @show(i64 1)  ret i32 0 }";
    prints_everywhere(&format!("module asm \".globl main\"\n{main}"), "1");
    for text in ["module asm \"nop\"", "define void @f() {\ncall void asm sideeffect \"nop\", \"\"()  ret void }"] {
        let scratch = program(&format!("{text}\n{main}"));
        assert_eq!(scratch.output(LINKED[0]), "1 ");
        let message = format!(
            "f.ll:{}:1: error: assembly that is not empty needs the system's assembler, so it cannot be compiled in \
             memory; build an executable, an object or a '.s' file instead",
            text.lines().count()
        );
        scratch.refuses("minicc --run f.ll", &message);
    }
}

#[test]
fn the_stack_can_be_unwound() {
    let text = "
        @frames = internal global [32 x ptr] zeroinitializer
        declare i32 @backtrace(ptr, i32)
        define i32 @depth(i32 %more) noinline {
          %is_last = icmp eq i32 %more, 0
          br i1 %is_last, label %count, label %descend
        count:
          %depth = call i32 @backtrace(ptr @frames, i32 32)
          ret i32 %depth
        descend:
          %room = alloca i8, i32 %more
          store volatile i8 0, ptr %room
          %fewer = sub i32 %more, 1
          %deeper = call i32 @depth(i32 %fewer)
          ret i32 %deeper
        }
        define i32 @main() {
          %near = call i32 @depth(i32 0)
          %far = call i32 @depth(i32 5)
          %frames = sub i32 %far, %near
          %wide = sext i32 %frames to i64
          call void @show(i64 %wide)
          ret i32 0
        }";
    prints_everywhere(text, "5");
}

#[test]
fn what_elf_cannot_express_is_refused() {
    let difference = "@x = constant i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))
        @a = external global i8\n@b = external global i8";
    for (text, message) in [
        (difference, "a difference of addresses in other sections is not supported"),
        (r#"@x = global i8 1, section ".bss""#, "'x' cannot go in section '.bss': it holds only zeros"),
        (
            r#"@x = global i8 1, section ".text""#,
            "'x' cannot go in section '.text': it would be both writable and executable",
        ),
        (
            r#"@x = global i8 1, section ".tdata""#,
            "'x' cannot go in section '.tdata': thread-local and other data cannot be mixed",
        ),
        (r#"@x = constant [4294967296 x i8] zeroinitializer, section "x""#, "'x' makes the sections too large"),
    ] {
        program(text).refuses("minicc -c f.ll", &format!("f.ll:1:1: error: {message}"));
    }
}
