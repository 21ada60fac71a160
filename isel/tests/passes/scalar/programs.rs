//! Random control flow, irreducible too, over a few variables and some memory that is reached in several ways.

use fastrand::Rng;

use super::{checked, optimized};
use crate::harness::parse;

const BLOCKS: usize = 9;
const VARIABLES: [&str; 3] = ["%x", "%y", "%z"];

const START: &str = "
    @memory = global [8 x i8] zeroinitializer, align 8
    @shared = global ptr null
    define void @change(i8 %v) noinline {
      %p = load ptr, ptr @shared
      store i8 %v, ptr %p
      store i8 %v, ptr @memory
      ret void
    }
    define [6 x i64] @f(i2 %a, i2 %b) {
      %x = alloca i8
      %y = alloca i8
      %z = alloca i8
      %fuel = alloca i8
      %open = alloca [8 x i8], align 8
      %private = alloca [8 x i8], align 8
      store ptr %open, ptr @shared
      store i64 1, ptr %open
      store i64 2, ptr %private
      %wide_a = zext i2 %a to i8
      %wide_b = zext i2 %b to i8
      store i8 %wide_a, ptr %x
      store i8 %wide_b, ptr %y
      store i8 0, ptr %z
      store i8 6, ptr %fuel
      %loaded = load volatile ptr, ptr @shared
      %odd = trunc i2 %a to i1
      %either = select i1 %odd, ptr @memory, ptr %private
      br label %b0";

struct Program {
    rng: Rng,
    lines: Vec<String>,
}

impl Program {
    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    fn variable(&mut self) -> String {
        let variable = self.rng.choice(VARIABLES).unwrap();
        self.emit(format!("load i8, ptr {variable}"))
    }

    fn operand(&mut self) -> String {
        if self.rng.u8(..3) == 0 { self.variable() } else { self.rng.u8(..4).to_string() }
    }

    /// With room for two bytes.
    fn address(&mut self) -> String {
        let base = self.rng.choice(["@memory", "@memory", "%open", "%private", "%loaded", "%either"]).unwrap();
        let index = self.operand();
        let index =
            if index.starts_with('%') { self.emit(format!("and i8 {index}, 1")) } else { self.rng.u8(..2).to_string() };
        self.emit(format!("getelementptr inbounds nuw i8, ptr {base}, i8 {index}"))
    }

    fn comparison(&mut self) -> String {
        let predicate = self.rng.choice(["eq", "ne", "ult", "ugt", "sle", "sge"]).unwrap();
        let (left, right) = (self.variable(), self.operand());
        self.emit(format!("icmp {predicate} i8 {left}, {right}"))
    }

    fn expression(&mut self) -> String {
        let instruction = match self.rng.u8(..8) {
            0..2 => return self.operand(),
            2..5 => format!("load i8, ptr {}", self.address()),
            5 => format!("zext i1 {} to i8", self.comparison()),
            _ => format!("add i8 {}, {}", self.variable(), self.operand()),
        };
        self.emit(instruction)
    }

    fn statement(&mut self) {
        let value = self.expression();
        let line = match self.rng.u8(..16) {
            0..4 => format!("store i8 {value}, ptr {}", self.address()),
            4 => {
                let wide = self.emit(format!("sext i8 {value} to i16"));
                format!("store i16 {wide}, ptr {}, align 1", self.address())
            }
            5 => format!("call void @change(i8 {value})"),
            6 => {
                format!("call void @llvm.memset.p0.i64(ptr {}, i8 {}, i64 3, i1 false)", self.address(), self.operand())
            }
            7 => format!(
                "call void @llvm.memmove.p0.p0.i64(ptr {}, ptr {}, i64 3, i1 false)",
                self.address(),
                self.address()
            ),
            _ => format!("store i8 {value}, ptr {}", self.rng.choice(VARIABLES).unwrap()),
        };
        self.lines.push(line);
    }

    fn terminator(&mut self, block: usize) -> String {
        let [first, second, third] =
            [(); 3].map(|()| format!("label %b{}", self.rng.usize(block + 1..=BLOCKS.min(block + 3))));
        match self.rng.u8(..10) {
            0..2 => format!("br {first}"),
            2 => format!("switch i8 {}, {first} [i8 0, {second} i8 1, {second} i8 3, {third}]", self.variable()),
            3..5 => {
                let fuel = self.emit("load i8, ptr %fuel".to_owned());
                let left = self.emit(format!("add i8 {fuel}, -1"));
                self.lines.push(format!("store i8 {left}, ptr %fuel"));
                let goes_on = self.emit(format!("icmp sgt i8 {fuel}, 0"));
                format!("br i1 {goes_on}, label %b{}, {first}", self.rng.usize(..=block))
            }
            _ => format!("br i1 {}, {first}, {second}", self.comparison()),
        }
    }

    /// Returns the variables and most of the memory.
    fn finish(&mut self) {
        let mut all = "poison".to_owned();
        let last = self.rng.choice(["%private", "%open"]).unwrap();
        for (index, place) in VARIABLES.into_iter().chain(["@memory", "%open", last]).enumerate() {
            let mut value =
                self.emit(format!("load {}, ptr {place}", if index < VARIABLES.len() { "i8" } else { "i64" }));
            if index < VARIABLES.len() {
                value = self.emit(format!("zext i8 {value} to i64"));
            }
            all = self.emit(format!("insertvalue [6 x i64] {all}, i64 {value}, {index}"));
        }
        self.lines.push(format!("ret [6 x i64] {all}\n}}"));
    }
}

fn generate(seed: u64) -> String {
    let mut program = Program { rng: Rng::with_seed(seed), lines: vec![START.to_owned()] };
    for block in 0..BLOCKS {
        program.lines.push(format!("b{block}:"));
        (0..program.rng.choice([0, 0, 1, 1, 2, 4]).unwrap()).for_each(|_| program.statement());
        let terminator = program.terminator(block);
        program.lines.push(terminator);
    }
    program.lines.push(format!("b{BLOCKS}:"));
    program.finish();
    program.lines.join("\n")
}

/// `MINICC_PROGRAMS=100000` tries more.
#[test]
fn each_pass_and_all_together_keep_what_programs_compute() {
    const PASSES: [&str; 6] = ["promote", "simplify", "simplify-cfg", "thread-jumps", "number-values", "dead-stores"];
    let seeds = std::env::var("MINICC_PROGRAMS").map_or(150, |count| count.parse().unwrap());
    let mut changes = [0; PASSES.len()];
    for text in (0..seeds).map(generate) {
        checked(&text, &PASSES).expect("the program is well defined");
        let promoted = ir::text::print(&optimized(parse(&text), &PASSES[..1]));
        for (pass, count) in PASSES.iter().zip(&mut changes).skip(1) {
            *count += u64::from(ir::text::print(&checked(&text, &["promote", pass]).unwrap()) != promoted);
        }
    }
    assert!(changes[1..].iter().all(|count| 10 * count > seeds), "the passes changed only {changes:?} of {seeds}");
}
