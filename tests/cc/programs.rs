//! The C files in this folder, compiled and run on each CPU.

use runtime_tests::Tool;

use crate::support::Scratch;

pub struct Cpu {
    pub name: &'static str,
    pub tools: &'static [Tool],
    /// What a program's command line starts with.
    runner: &'static str,
}

pub const CPUS: &[Cpu] = &[
    Cpu { name: "x86_64", tools: &[], runner: "" },
    Cpu { name: "aarch64", tools: &[Tool::CrossGcc, Tool::Qemu], runner: "qemu-aarch64 -L /usr/aarch64-linux-gnu" },
];

/// It gets shell text that defines `cc` and `run`, and that makes `$C` this folder.
type Test = fn(&Scratch, &str);

pub const TESTS: &[(&str, Test)] = &[
    ("ordinary-c", ordinary_c),
    ("threads", threads),
    ("dlopen", dlopen),
    ("stack-protector", stack_protector),
    ("indirect", indirect),
];

impl Cpu {
    pub fn at_each_level(&self, test: Test) {
        let (Self { name, runner, .. }, root) = (self, env!("CARGO_MANIFEST_DIR"));
        for level in ["-O0", "-O2"] {
            let cc = format!("cc() {{ minicc -march={name} {level} \"$@\"; }}");
            test(&Scratch::with(&[]), &format!("C='{root}/tests/cc'; {cc}; run() {{ {runner} \"$@\"; }};"));
        }
    }
}

/// What Debian 12 builds its packages with.
const HARDENING: &str = "-g -ffile-prefix-map=$PWD=. -fstack-protector-strong -Wformat -Werror=format-security \
    -Wdate-time -D_FORTIFY_SOURCE=2 -Wl,-z,relro";

fn ordinary_c(scratch: &Scratch, shell: &str) {
    for flags in ["-fno-pic -fcommon -static", "-fPIC -ffunction-sections -fdata-sections -Wl,--gc-sections", HARDENING]
    {
        let printed = scratch.output(&format!("{shell} cc -w {flags} \"$C/ordinary.c\" && run ./a.out"));
        assert_eq!(printed, "first second 2 3 0 7 4 24 Monkeys 3 1 1 last\n", "{shell} {flags}");
    }
}

fn threads(scratch: &Scratch, shell: &str) {
    for flags in ["-fPIE", "-fPIC", "-fPIC -ftls-model=initial-exec"] {
        let printed =
            scratch.output(&format!("{shell} cc -w {flags} -pthread \"$C/threads.c\" -latomic && run ./a.out"));
        assert_eq!(printed, "64 -24000 15 4000 1:7999 16000 15 8000 8000 105106107108 5\n", "{shell} {flags}");
    }
}

/// The C library's start files have no marks, so the library goes without them.
fn indirect(scratch: &Scratch, shell: &str) {
    let flag = if shell.contains("aarch64") { "-mbranch-protection=standard" } else { "-fcf-protection" };
    let (compile, link) =
        (format!("cc -DLIBRARY -fPIC -fno-plt {flag} \"$C/indirect.c\""), "-shared -nostartfiles -o lib.so");
    for library in [format!("{compile} {link}"), format!("{compile} -S && cc indirect.s {link}")] {
        let printed = scratch.output(&format!("{shell} {library} && cc \"$C/indirect.c\" ./lib.so && run ./a.out"));
        assert_eq!(printed, "3 7 7 1 3", "{shell} {library}");
        let notes = scratch.output("readelf -n lib.so");
        assert!(notes.contains("BTI, PAC") || notes.contains("IBT, SHSTK"), "{notes}");
    }
}

fn dlopen(scratch: &Scratch, shell: &str) {
    scratch.output(&format!("{shell} cc -pthread \"$C/host.c\" -ldl -o host"));
    for library in ["cc -shared \"$C/plugin.c\"", "cc -fPIC -S \"$C/plugin.c\" && cc -shared plugin.s"] {
        let printed = scratch.output(&format!("{shell} {library} -Wl,-z,text -o plugin.so && run ./host"));
        assert_eq!(printed, "11 11 22 ", "{shell} {library}");
    }
}

fn stack_protector(scratch: &Scratch, shell: &str) {
    for flag in ["-fstack-protector", "-fstack-protector-strong", "-fstack-protector-all"] {
        let fitting = scratch.output(&format!("{shell} cc {flag} \"$C/overrun.c\" && run ./a.out fifteen-letters"));
        assert_eq!(fitting, "fifteen-letters\n");
        let overrun = scratch.run(&format!("{shell} ulimit -c 0; run ./a.out seventeen-letters"));
        assert!(overrun.stderr.contains("stack smashing detected"), "{shell} {flag}: {overrun:?}");
    }
    let script = "cc -O2 -D_FORTIFY_SOURCE=2 \"$C/overrun.c\"; ulimit -c 0; run ./a.out seventeen-letters";
    let fortified = scratch.run(&format!("{shell} {script}"));
    assert!(fortified.stderr.contains("buffer overflow detected"), "{shell}: {fortified:?}");
}
