//! The flags of `cc`, and who each is for. A flag that is not listed is an error, since it may change the code.

use targets::{Arch, Processor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Another spelling of these words, with its value at their end.
    Means(&'static str),
    /// Names the language of the files after it.
    Language,
    /// Asks for a fact instead of a compilation.
    Query,
    /// Makes clang the last step.
    Stop,
    /// For clang, and without bearing on the code that is made of the IR.
    FrontEnd,
    /// For clang, which writes it into the IR, where minicc honours it.
    Code,
    /// The same, and it also tells minicc where the code may be loaded.
    Position,
    /// For minicc's output writer.
    Sections,
    /// For both clang and the linker.
    Everywhere,
    Assembler,
    Linker,
    /// It only advises the optimizer, or asks for what minicc does anyway.
    Ignored,
    Refused,
}

/// The first pattern that matches decides.
///
/// | Pattern | Matches |
/// |---|---|
/// | `-std=*` | any ending |
/// | `-I:` | a value, joined or as the next word |
/// | `-f±wrapv` | `-fwrapv` and `-fno-wrapv` |
const TABLE: &[(Role, &str)] = &[
    (Role::Means("--mtriple="), "--target=* -target:"),
    (Role::Means("--mcpu="), "--cuda-gpu-arch=* --offload-arch=*"),
    (Role::Means("-O1"), "-O -Og"),
    (Role::Means("-g"), "-gfull -gused -glldb -gsce -gdbx"),
    (Role::Means("-g1"), "-gline-tables-only -gline-directives-only -gmlt"),
    (Role::Means("-mlzcnt -mpopcnt"), "-mabm"),
    (Role::Means("--disable=loop-idioms"), "-fno-tree-loop-distribute-patterns"),
    (Role::Means("--disable=tail-calls,tail-recursion"), "-fno-optimize-sibling-calls"),
    (Role::Language, "-x:"),
    (Role::Query, "-dumpmachine -dumpversion -dumpfullversion -print-* --print-*"),
    (Role::Stop, "-E -M -MM -fsyntax-only"),
    // These would pass for members of the families below.
    (Role::Refused, "-emit-* -gcc-* -gen-* -ffixed-*"),
    (Role::Code, "-g -g0 -g1 -g2 -g3 -ggdb* -gdwarf -gdwarf-* -g±column-info"),
    (Role::Code, "-fdebug-prefix-map=* -fdebug-compilation-dir=* -ffile-compilation-dir=*"),
    (
        Role::Ignored,
        "-g* -pipe -Wa,--noexecstack --cuda-device-only \
         -f±lto -flto=* -f±fat-lto-objects -f±use-linker-plugin -f±whole-program \
         -f±unroll-* -f±peel-loops -f±vectorize -f±slp-vectorize -f±tree-* -f±ipa-* -f±gcse* -f±schedule-insns* \
         -f±strength-reduce -f±expensive-optimizations -f±rename-registers -f±reorder-* -f±caller-saves -f±web \
         -f±align-loops* -f±align-jumps* -f±align-labels* -finline-limit=* -f±merge-constants -f±defer-pop \
         -f±asynchronous-unwind-tables -f±unwind-tables -f±dwarf2-cfi-asm -f±stack-clash-protection \
         -f±debug-* -f±standalone-debug -f±var-tracking* -f±eliminate-unused-debug-* -f±addrsig -f±ident \
         -frandom-seed=* -f±integrated-as -foptimize-sibling-calls -fzero-initialized-in-bss \
         -fno-sanitize* -fno-profile-* -fno-test-coverage -fno-openmp -fno-stack-check -fno-rounding-math \
         -mcmodel=small -mtune=* -mfpmath=sse -m±outline-atomics \
         -m±vzeroupper -mprefer-vector-width=* -mlittle-endian -mabi=lp64",
    ),
    (Role::Assembler, "-Wa,* -Xassembler:"),
    (
        Role::FrontEnd,
        "-I: -D: -undef -U: -include: -imacros: -isystem: -iquote: -idirafter: -isysroot: -iprefix: \
         -iwithprefixbefore: -iwithprefix: -nostdinc -nostdlibinc -nobuiltininc -Xpreprocessor: \
         -P -C -CC -H -dM -dD -dI -trigraphs \
         -MD -MMD -MP -MG -MF: -MT: -MQ: -std=* --std=* -ansi -pedantic -pedantic-errors -w -Qunused-arguments \
         --cuda-path=* -nocudainc -nocudalib --cuda-feature=* \
         -f±diagnostics-* -f±color-diagnostics -f±caret-diagnostics -f±show-* -fmessage-length=* -ferror-limit=* \
         -fmax-errors=* -fmacro-backtrace-limit=* -fbracket-depth=* -ftabstop=* -f±spell-checking \
         -ffile-prefix-map=* -fmacro-prefix-map=* -finput-charset=* -fexec-charset=* -fgnuc-version=* \
         -f±dollars-in-identifiers -f±asm -f±gnu-keywords -f±ms-extensions -f±declspec -flax-vector-conversions* \
         -fno-lax-vector-conversions -f±discard-value-names -nostdinc++ -ftemplate-depth=* -fconstexpr-*",
    ),
    (
        Role::Linker,
        "-l: -L: -Wl,* -Xlinker: -z: -u: -e: -T: -shared -static -static-* -shared-libgcc -pie -no-pie -rdynamic \
         -r -s -nostdlib -nostartfiles -nodefaultlibs -fuse-ld=*",
    ),
    (Role::FrontEnd, "-W*"),
    (Role::Everywhere, "-v -pthread --sysroot=* --sysroot: -B: -m64"),
    (Role::Position, "-f±PIC -f±pic -f±PIE -f±pie"),
    (Role::Sections, "-f±function-sections -f±data-sections"),
    (
        Role::Code,
        "-f±stack-protector -fstack-protector-strong -fstack-protector-all --param=* --param: \
         -f±plt -fcf-protection -fcf-protection=* -mbranch-protection=* \
         -f±omit-frame-pointer -m±omit-leaf-frame-pointer -m±red-zone -f±common -fvisibility=* -ftls-model=* \
         -f±semantic-interposition -f±align-functions* -f±exceptions -f±inline -f±inline-functions -f±gnu89-inline \
         -f±builtin -fno-builtin-* -ffreestanding -fhosted -f±strict-aliasing -f±strict-overflow -f±wrapv \
         -f±wrapv-pointer -ftrapv -f±jump-tables -f±delete-null-pointer-checks -f±finite-loops -fstrict-flex-arrays=* \
         -f±signed-char -f±unsigned-char -fsigned-bitfields -f±short-enums -f±short-wchar -f±pack-struct* \
         -m±ms-bitfields -m±sse4 -fwritable-strings -f±merge-all-constants -ftrivial-auto-var-init=* \
         -f±fast-math -f±math-errno -f±finite-math-only -f±unsafe-math-optimizations -f±associative-math \
         -f±reciprocal-math -f±signed-zeros -fno-trapping-math -f±cx-limited-range -ffp-contract=* \
         -fexcess-precision=* -f±rtti -fvisibility-inlines-hidden -f±threadsafe-statics -f±sized-deallocation",
    ),
];

/// Those of clang's flags that bear on an assembly file, and that gcc has too. Most define macros.
const FOR_ASSEMBLY: &str = "-I: -D: -U: -i* -M* -Wp,* -Xpreprocessor: -undef -nostdinc -m* -fcf-protection* \
    -g -g0 -g1 -g2 -g3 -ggdb* -gdwarf -gdwarf-* -fdebug-prefix-map=* -ffile-prefix-map=* -fmacro-prefix-map=*";

/// Where a flag's value is.
#[derive(Clone, Copy)]
pub enum Value {
    /// In the flag's own word, from this byte on. It may be empty.
    From(usize),
    NextWord,
}

/// `None` for a word that the table does not have.
pub fn look_up(word: &str) -> Option<(Role, Value)> {
    let in_row = |&(role, patterns): &(Role, &str)| Some((role, matches_any(patterns, word)?));
    TABLE.iter().find_map(in_row).or_else(|| is_cpu_feature(word).then_some((Role::Code, Value::From(word.len()))))
}

pub fn bears_on_assembly(word: &str) -> bool {
    matches_any(FOR_ASSEMBLY, word).is_some()
}

fn matches_any(patterns: &str, word: &str) -> Option<Value> {
    patterns.split(' ').find_map(|pattern| matches(pattern, word))
}

fn matches(pattern: &str, word: &str) -> Option<Value> {
    let (pattern, rest) = match pattern.split_once('±') {
        Some((family, name)) => (name, word.strip_prefix(family).map(|rest| rest.strip_prefix("no-").unwrap_or(rest))?),
        None => (pattern, word),
    };
    let value = rest.strip_prefix(pattern.trim_end_matches(['*', ':']))?;
    match pattern.chars().last() {
        Some(':') if value.is_empty() => Some(Value::NextWord),
        last => (value.is_empty() || matches!(last, Some('*' | ':'))).then_some(Value::From(word.len() - value.len())),
    }
}

/// `-mavx2` or `-mno-avx2`, where `-mattr` would take the same.
fn is_cpu_feature(word: &str) -> bool {
    let removed = word.strip_prefix("-mno-").map(|name| format!("-{name}"));
    let edit = removed.or_else(|| Some(format!("+{}", word.strip_prefix("-m")?)));
    edit.is_some_and(|edit| Processor::new(Arch::X86_64, None, &edit).is_ok())
}
