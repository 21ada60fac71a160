//! The command lines that build systems write.

use std::fs;

use crate::Test;
use crate::support::Scratch;

pub const TESTS: &[Test] = &[
    ("inputs-of-every-kind-link", &[], inputs_of_every_kind_link),
    ("outputs-are-named-as-by-cc", &[], outputs_are_named_as_by_cc),
    ("dependency-files", &[], dependency_files),
    ("flags-reach-the-code", &[], flags_reach_the_code),
    ("flags-define-macros", &[], flags_define_macros),
    ("assembly-gets-its-flags", &[], assembly_gets_its_flags),
    ("other-flags-are-refused", &[], other_flags_are_refused),
    ("errors-name-the-c-file", &[], errors_name_the_c_file),
    ("queries", &[], queries),
    ("c-runs-in-memory", &[], c_runs_in_memory),
    ("cuda-becomes-ptx", &[], cuda_becomes_ptx),
    ("output-is-reproducible", &[], output_is_reproducible),
];

fn inputs_of_every_kind_link(scratch: &Scratch) {
    fs::write(scratch.path("words"), "'-DBASE=(1 + 2)'\n@more").unwrap();
    fs::write(scratch.path("more"), "main.c \"answer.c\"").unwrap();
    fs::write(scratch.path("five.S"), ".globl answer\nanswer: movl $FIVE, %eax\nret\n").unwrap();
    scratch.output("minicc -c answer.c main.c && ar rc libanswer.a answer.o && cp answer.o answer.lo");
    for (script, printed) in [
        ("minicc -O2 -Wall -std=c11 -g -pipe main.c answer.c", "42\n"),
        ("minicc -D BASE=1 main.c answer.c", "3\n"),
        ("minicc @words", "5\n"),
        (r"printf '\357\273\277-DBASE=1\r\nmain.c \\\r\nanswer.c\r\n' > saved; minicc @saved", "3\n"),
        ("minicc -DFIVE=5 main.o five.S", "5\n"),
        ("minicc -DFIVE=__BMI2__ -mbmi2 main.o five.S", "1\n"),
        ("minicc -DFIVE=__BMI2__ -march=x86-64-v3 main.o five.S", "1\n"),
        ("minicc -S answer.c && minicc -c answer.s -o assembled.o && minicc main.o assembled.o", "42\n"),
        ("minicc -E answer.c -o answer.i && minicc main.o answer.i", "42\n"),
        ("minicc --emit=ir answer.c -o answer.ll && minicc main.c answer.ll", "42\n"),
        ("minicc -x c - -x none main.o < answer.c", "42\n"),
        ("minicc -fstack-protector main.o answer.lo", "42\n"),
        ("minicc -static main.o -L . -lanswer", "42\n"),
        ("minicc -Wl,--whole-archive libanswer.a -Xlinker --no-whole-archive main.o", "42\n"),
        ("minicc -r main.o answer.o -o both.o && minicc both.o", "42\n"),
        ("minicc -shared answer.c -o libanswer.so.1 && minicc main.o ./libanswer.so.1", "42\n"),
    ] {
        assert_eq!(scratch.output(&format!("rm -f a.out; {script} && ./a.out")), printed, "{script}");
    }
    // An archive before its user is of no use to it.
    assert_eq!(scratch.run("minicc libanswer.a main.c").status, Some(1));
}

fn outputs_are_named_as_by_cc(scratch: &Scratch) {
    scratch.output("mkdir out; cd out; minicc -c ../main.c ../answer.c -lm && minicc -S ../answer.c");
    scratch.output("cd out; minicc -fsyntax-only ../main.c && minicc main.o answer.o -Wl,--version 2>&1");
    assert_eq!(scratch.output("cd out; echo *"), "answer.o answer.s main.o\n");
    scratch.output("echo 'FIRST { answer; };' > map; minicc -shared answer.c -Wl,--version-script=map -o libanswer.so");
    assert!(scratch.output("readelf -V libanswer.so").contains("Name: libanswer.so"));
    assert_eq!(
        scratch.output("echo BASE __OPTIMIZE__ | minicc -E -P -O0 -include answer.h - | tail -1"),
        "40 __OPTIMIZE__\n"
    );
}

fn dependency_files(scratch: &Scratch) {
    scratch.output("mkdir out; : > empty.S; cp answer.c plus.cpp");
    for (flags, file, rule) in [
        ("-MM answer.c -o rules", "rules", "answer.o: answer.c answer.h\n"),
        ("-MMD -c answer.c", "answer.d", "answer.o: answer.c answer.h\n"),
        ("-MMD -MP -c answer.c -o out/a.c.o", "out/a.c.d", "out/a.c.o: answer.c answer.h\nanswer.h:\n"),
        ("-MMD -MT goal -MF deps -c answer.c -o out/a.o", "deps", "goal: answer.c answer.h\n"),
        ("-Wp,-MMD,deps -c answer.c -o out/a.o", "deps", "out/a.o: answer.c answer.h\n"),
        ("-MMD -shared answer.c empty.S -o lib.so", "lib.d", "lib.so: answer.c answer.h\nlib.so: empty.S\n"),
        ("-MMD -shared empty.S answer.c -o lib.so", "lib.d", "lib.so: empty.S\nlib.so: answer.c answer.h\n"),
        ("-MMD -c plus.cpp -o out/c.o", "out/c.d", "out/c.o: plus.cpp answer.h\n"),
        ("-MMD -shared empty.S plus.cpp -o lib.so", "lib.d", "lib.so: empty.S\nlib.so: plus.cpp answer.h\n"),
        ("-MMD -c empty.S -o out/b.o", "out/b.d", "out/b.o: empty.S\n"),
    ] {
        assert_eq!(scratch.output(&format!("minicc {flags} && grep . {file}")), rule, "{flags}");
    }
}

fn flags_reach_the_code(scratch: &Scratch) {
    let source = "int shared; extern _Thread_local int foreign; _Thread_local int own;
        int count(unsigned x) { volatile int kept = shared + foreign + own; return __builtin_popcount(x) + kept; }";
    fs::write(scratch.path("f.c"), source).unwrap();
    let usual = scratch.output("minicc -S f.c -o -");
    assert!(usual.contains("own@TPOFF") && usual.contains("foreign@GOTTPOFF"), "{usual}");
    for (flags, mark) in [
        ("-march=x86-64-v2", "popcnt"),
        ("-mcpu=znver3 -mtune=generic", "popcnt"),
        ("-mpopcnt", "popcnt"),
        ("-mabm", "popcnt"),
        ("-glldb", ".debug_line"),
        ("-fPIC", "own@TLSGD"),
        ("-fPIC -ftls-model=initial-exec", "own@GOTTPOFF"),
        ("-fno-pic -fPIC", "shared@GOTPCREL"),
        ("-ffunction-sections", ".text.count"),
        ("-fdata-sections", ".bss.shared"),
        ("-fno-omit-frame-pointer", "%rsp, %rbp"),
        ("-fcommon", ".comm"),
        ("-fvisibility=hidden", ".hidden"),
        ("-mno-red-zone", ", %rsp"),
        ("-fstack-protector-all", "%fs:40"),
    ] {
        assert!(
            !usual.contains(mark) && scratch.output(&format!("minicc -S {flags} f.c -o -")).contains(mark),
            "{flags}"
        );
    }
    fs::write(scratch.path("kept.c"), "__attribute__((retain, used)) static int kept; int dropped; int main(void) {}")
        .unwrap();
    for route in ["kept.c", "-S kept.c && minicc kept.s"] {
        let symbols = scratch.output(&format!("minicc -fdata-sections {route} -Wl,--gc-sections && nm a.out"));
        assert!(symbols.contains(" kept\n") && !symbols.contains("dropped"), "{route}: {symbols}");
    }
    let source = "void clear(int *to, long n) { while (n--) *to++ = 0; }
        void a(void), b(void), c(void), d(void);
        void pick(int x) { switch (x) { case 0: a(); case 1: b(); case 2: c(); case 3: d(); case 4: a(); } }";
    fs::write(scratch.path("g.c"), source).unwrap();
    for (flag, mark) in [("-fno-tree-loop-distribute-patterns", "memset"), ("-fno-jump-tables", "*%")] {
        let has_mark = |flag| scratch.output(&format!("minicc -S {flag} g.c -o -")).contains(mark);
        assert!(has_mark("") && !has_mark(flag), "{flag}");
    }
    let idle = "-O4 -O2 -mcpu=generic -g -g0 -gz -flto -funroll-loops -ffunction-sections -fno-function-sections -fstack-clash-protection";
    assert_eq!(scratch.output(&format!("minicc -S {idle} f.c -o -")), usual);
}

fn flags_define_macros(scratch: &Scratch) {
    for (flags, name, is_defined) in [
        ("-Ofast", "__FAST_MATH__", true),
        ("-Ofast -O2", "__FAST_MATH__", false),
        ("-Ofast -fno-fast-math", "__FAST_MATH__", false),
        ("-mattr=+bmi,bmi2", "__BMI2__", true),
        ("-march=haswell -mattr=-avx", "__AVX2__", false),
        ("-mcpu=cortex-a53", "__ARM_FEATURE_ATOMICS", false),
        ("-mcpu=cortex-a53+lse", "__ARM_FEATURE_ATOMICS", true),
    ] {
        let macros = scratch.output(&format!("minicc {flags} -E -dM answer.c"));
        assert_eq!(macros.contains(&format!("#define {name} ")), is_defined, "{flags}");
    }
}

fn assembly_gets_its_flags(scratch: &Scratch) {
    let source = "#ifdef __CET__\nprotected:\n#endif\n#ifndef __PIE__\nin_library:\n#endif\nret\n";
    fs::write(scratch.path("f.S"), source).unwrap();
    for (flags, mark) in [("-c -fcf-protection", "protected"), ("-shared", "in_library"), ("-c -g", ".debug_line")] {
        let has_mark = |flags| scratch.output(&format!("minicc {flags} f.S -o f && readelf -sSW f")).contains(mark);
        assert!(has_mark(flags) && !has_mark("-c -fcf-protection=none"), "{flags}");
    }
    fs::write(scratch.path("f.c"), r#"__asm__(".data\n.incbin \"blob\"");"#).unwrap();
    assert_eq!(scratch.output("mkdir in; echo payload > in/blob; minicc -I in -c f.c && grep -c payload f.o"), "1\n");
}

fn other_flags_are_refused(scratch: &Scratch) {
    let flags = "-fsanitize=address -pg -fprofile-arcs -mcmodel=large \
        -m32 -mno-sse2 -mretpoline -fopenmp -fnovel -mnovel -emit-llvm -Xclang -mllvm";
    for flag in flags.split(' ') {
        scratch.refuses(&format!("minicc -c main.c {flag}"), &format!("error: the flag '{flag}' is not supported"));
    }
    for (script, message) in [
        ("minicc main.c -Wp,-DX,-fsanitize=address", "the flag '-fsanitize=address' is not supported"),
        ("minicc main.c -Xpreprocessor -fopenmp", "the flag '-fopenmp' is not supported"),
        ("minicc main.c -march=core2 -mcpu=znver3", "-march asks for the CPU 'core2', but -mcpu for 'znver3'"),
        ("minicc -mcpu=cortex-a53+crc f.ll", "'+crc' in -mcpu is only for C input; use -mattr"),
        ("minicc main.c -I", "the flag '-I' needs a value"),
        ("minicc -c -MD -MF - main.c", "'-MF -' beside a compilation is not supported; use '-M' or '-MM' alone"),
        ("minicc -E main.c -o main.c", "'main.c' is both an input and the output"),
        ("minicc -x objective-c main.c", "the language 'objective-c' is not supported"),
        ("minicc answer.h", "precompiling the header 'answer.h' is not supported"),
        (
            "minicc -c main.c -Wa,-mfence-as-lock-add=yes",
            "the flag '-Wa,-mfence-as-lock-add=yes' is only for assembly input",
        ),
        ("minicc -fwrapv f.ll", "the flag '-fwrapv' is only for C input; IR says this in its attributes"),
        ("minicc -S f.s", "'f.s' is assembly, which can only be assembled"),
        ("echo @loop > loop; minicc @loop", "'loop' is one of more than 2000 response files"),
        ("echo \\' > open; minicc @open", "'open' ends inside a quotation"),
        (
            "PATH=/nowhere minicc main.c",
            "C input needs clang 14 to 22, and there is none in PATH; \
             install it, as with 'apt install clang', or name it in MINICC_CLANG",
        ),
    ] {
        scratch.refuses(script, &format!("error: {message}"));
    }
}

fn errors_name_the_c_file(scratch: &Scratch) {
    for (source, message) in [
        ("int f(void) { return x; }", "f.c:1:22: error: use of undeclared identifier 'x'"),
        (
            "#pragma clang section data=\"far\"\nint x = 1;",
            "f.c: error: the attribute '\"data-section\"' is not supported",
        ),
        ("__asm__(\".error\");", "f.c: error: the assembler refuses `.error`: .error directive invoked in source file"),
        (
            "void f(void) {}\nvoid g(int x) { if (x) __asm__(\"nop\" : : \"A\"(x)); }",
            "f.c: error: in function 'g': the constraint `A` on this operand is not supported",
        ),
        (
            "void f(void) {}\n__attribute__((force_align_arg_pointer)) void g(void) {}",
            "f.c: error: in function 'g': the attribute '\"stackrealign\"' is not supported",
        ),
    ] {
        fs::write(scratch.path("f.c"), source).unwrap();
        scratch.refuses("minicc -c f.c", message);
    }
    assert!(!scratch.path("f.o").exists());
}

fn queries(scratch: &Scratch) {
    assert_eq!(scratch.output("minicc -dumpmachine"), "x86_64-linux-gnu\n");
    assert_eq!(scratch.output("minicc -mcpu=cortex-a53+crc -dumpmachine"), "aarch64-linux-gnu\n");
    assert_eq!(scratch.output("minicc -dumpversion"), scratch.output("clang-22 -dumpversion"));
    assert_eq!(scratch.output("minicc -print-search-dirs"), scratch.output("cc -print-search-dirs"));
    assert!(scratch.output("minicc -v 2>&1").starts_with("minicc version "));
    // CMake reads the folders that are searched anyway from this.
    let verbose = scratch.output("minicc -v main.c answer.c 2>&1");
    assert!(verbose.contains("#include <...> search starts here:") && verbose.contains(" -lc "), "{verbose}");
    // Installed under that name, minicc must not take itself for the linker.
    scratch.output("mkdir bin; ln -s \"$MINICC\" bin/cc; PATH=$PWD/bin:$PATH; cc main.c answer.c && ./a.out");
}

fn c_runs_in_memory(scratch: &Scratch) {
    for runner in ["--run", "--interpret"] {
        assert_eq!(scratch.output(&format!("minicc {runner} -DBASE=5 main.c answer.c -lm")), "7\n");
        assert_eq!(scratch.output(&format!("minicc {runner} answer.c --entry answer")), "42\n");
    }
}

fn cuda_becomes_ptx(scratch: &Scratch) {
    fs::write(scratch.path("k.cu"), "extern \"C\" __global__ void fill(int *to) { to[threadIdx.x] = 1; }").unwrap();
    for (flags, gpu) in [("", "sm_80"), ("-march=sm_90", "sm_90"), ("--cuda-gpu-arch=sm_120", "sm_120")] {
        let ptx = scratch.output(&format!("minicc {flags} k.cu && cat k.ptx"));
        assert!([".entry fill", "%tid.x", &format!(".target {gpu}")].iter().all(|part| ptx.contains(part)), "{ptx}");
    }
}

fn output_is_reproducible(scratch: &Scratch) {
    scratch.output("mkdir other; cp *.c *.h other; minicc -S answer.c && minicc main.c answer.s -o here");
    scratch.output("minicc \"$PWD/other/main.c\" answer.s -o there && cmp here there");
    let debug = "minicc -g -ffile-prefix-map=\"$PWD\"=. -c main.c";
    scratch.output(&format!("{debug} && (cd other && {debug}) && cmp main.o other/main.o"));
}
