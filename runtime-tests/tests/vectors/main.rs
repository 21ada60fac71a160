//! Each vector operation on each type against the interpreter, at each level of each CPU's features.

mod cases;

use std::fmt::Write;
use std::fs;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use fastrand::Rng;
use ir::Type;
use runtime_tests::differential::{Subject, defined_output};
use runtime_tests::{Cpu, in_scratch_folder, parse_file, run_trials, trial};

use cases::Case;

const POOL_BYTES: u32 = 1024;

/// The program, the case behind each line that it prints, and those lines.
struct Table {
    text: String,
    cases: Vec<Case>,
    expected: String,
}

static TABLE: LazyLock<Result<Table>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(std::env::var("MINICC_VECTOR_SEED").map_or(Ok(0), |seed| seed.parse())?);
    let cases = cases::all(&mut rng);
    let (text, file) = (program(&cases, &mut rng)?, tempfile::NamedTempFile::with_suffix(".ll")?);
    fs::write(&file, &text)?;
    Ok(Table { expected: defined_output(&parse_file(file.path())?)?, text, cases })
});

fn main() {
    let on =
        |name: &str, cpu: Cpu, flags: &'static [&str]| trial(name, &cpu.tools_and(&[]), move || agrees(cpu, flags));
    run_trials(vec![
        on("sse2", Cpu::X86_64, &[]),
        on("ssse3", Cpu::X86_64, &["-mattr=+ssse3"]),
        on("sse4_2", Cpu::X86_64, &["-mcpu=x86-64-v2"]),
        on("this_cpu", Cpu::X86_64, &["-mcpu=native"]),
        on("neon", Cpu::AArch64, &[]),
        on("neon", Cpu::AArch64, &[]),
    ])
}

fn agrees(cpu: Cpu, flags: &[&str]) -> Result<()> {
    let Table { text, cases, expected } = TABLE.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    in_scratch_folder(|folder| {
        let file = folder.join("vectors.ll");
        fs::write(&file, text)?;
        for subject in Subject::both_levels(cpu, &Vec::from_iter(flags.iter().map(|&flag| flag.into()))) {
            let Some((symptom, output)) = subject.check(&file, expected)? else { continue };
            let lines = cases.iter().enumerate().zip(expected.lines().zip(output.lines()));
            let wrong = lines.filter(|(_, (right, printed))| right != printed).take(10);
            let wrong: Vec<_> =
                wrong.map(|((index, case), (_, printed))| format!("@case{index}: {printed}\n{}", case.body)).collect();
            bail!("`{subject}` {symptom}\n{}", wrong.join("\n"));
        }
        Ok(())
    })
}

/// Prints a hash for each case: of its results on twelve sets of operands, and of the bytes after them, which must stay as they are.
const DRIVER: &str = r#"
@format = constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)

define void @run(ptr %case, ptr %pool, i64 %words) noinline {
start:
  %out = alloca [10 x i64], align 16
  store <10 x i64> splat (i64 77), ptr %out, align 16
  br label %round
round:
  %i = phi i64 [0, %start], [%next, %summed]
  %before = phi i64 [0, %start], [%mixed, %summed]
  %a = getelementptr [32 x i8], ptr %pool, i64 %i
  %b = getelementptr [48 x i8], ptr %pool, i64 %i
  %c = getelementptr [80 x i8], ptr %pool, i64 %i
  call void %case(ptr %a, ptr %b, ptr %c, ptr %out)
  br label %sum
sum:
  %k = phi i64 [0, %round], [%k1, %sum]
  %hash = phi i64 [%before, %round], [%mixed, %sum]
  %at = getelementptr i64, ptr %out, i64 %k
  %word = load volatile i64, ptr %at
  %turned = call i64 @llvm.fshl.i64(i64 %hash, i64 %hash, i64 23)
  %joined = add i64 %turned, %word
  %mixed = mul i64 %joined, 6364136223846793005
  %k1 = add i64 %k, 1
  %more = icmp ult i64 %k1, %words
  br i1 %more, label %sum, label %summed
summed:
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, 12
  br i1 %again, label %round, label %end
end:
  %n = call i32 (ptr, ...) @printf(ptr @format, i64 %mixed)
  ret void
}
"#;

fn program(cases: &[Case], rng: &mut Rng) -> Result<String> {
    let mut text = DRIVER.to_owned();
    for ty in [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64] {
        let (count, int) = (POOL_BYTES / ty.store_size(), ty.as_ints());
        let lanes: Vec<_> = (0..count).map(|_| format!("{int} {}", sample(rng, ty))).collect();
        writeln!(text, "@pool.{ty} = global [{count} x {int}] [{}], align 16", lanes.join(", "))?;
    }
    let mut calls = String::new();
    for (index, Case { operand, result, body }) in cases.iter().enumerate() {
        writeln!(text, "define void @case{index}(ptr %pa, ptr %pb, ptr %pc, ptr %out) noinline {{\nstart:")?;
        for name in ["a", "b", "c"] {
            writeln!(text, "%{name} = load {operand}, ptr %p{name}, align {}", if rng.bool() { 16 } else { 1 })?;
        }
        // The bits of a NaN are left open.
        let shown = match result.element().is_float() {
            true => format!(
                "%nan = fcmp uno {result} %r, %r\n%shown = select {} %nan, {result} splat ({} 3.0), {result} %r",
                result.with_element(Type::I1),
                result.element()
            ),
            false => format!("%shown = bitcast {result} %r to {result}"),
        };
        writeln!(text, "{body}\n{shown}\nstore {result} %shown, ptr %out, align 16\nret void\n}}")?;
        let words = result.bits() / 64 + 1;
        writeln!(calls, "call void @run(ptr @case{index}, ptr @pool.{}, i64 {words})", operand.element())?;
    }
    Ok(format!("{text}define i32 @main() {{\n{calls}ret i32 0\n}}\n"))
}

/// The bits of a lane, as a signed number. Most are at some edge, and so many are equal.
fn sample(rng: &mut Rng, ty: Type) -> i64 {
    const EDGES: [f64; 10] = [0.0, 0.5, 1.0, 2.5, 200.75, 40000.0, 3e9, 1e19, f64::INFINITY, f64::NAN];
    let unused = 64 - ty.bits();
    let float = if rng.bool() { rng.choice(EDGES).unwrap() } else { rng.f64() * f64::from(1u32 << rng.u32(..32)) };
    let float = if rng.bool() { float } else { -float };
    let bits = match (ty, rng.u8(..6)) {
        (Type::F32, _) => (float as f32).to_bits().into(),
        (Type::F64, _) => float.to_bits() as i64,
        (_, 0 | 1) => rng.i64(-1..=1),
        (_, 2) => (i64::MIN >> unused).wrapping_add(rng.i64(-1..=1)),
        (_, 3) => rng.i64(..) >> (unused + ty.bits() / 2 - 1),
        _ => rng.i64(..),
    };
    bits << unused >> unused
}
