use fastrand::Rng;
use ir::{BinOp, Function, Op, Type};

use super::trial::Trial;
use crate::harness::function;
use crate::mock::Mock;
use crate::trees::{Leaf, Trees};

const DOUBLE_I64: &str = include_str!("double-i64.toml");

/// A table on which all that is wider than a byte is dear, so that a narrow type can wrap within an exhaustive test.
fn cheap_bytes() -> Trial {
    let line =
        |op| format!("{op}.i8 = {{ latency = 1, throughput = 1 }}\n{op}.i16 = {{ latency = 9, throughput = 9 }}\n");
    let lines = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "icmp", "select"].map(line);
    Trial::new("narrow", &lines.concat())
}

fn result_types(func: &Function, op: Op) -> Vec<Type> {
    func.all_insts().filter(|&inst| func.op(inst) == op).map(|inst| func.ty(func.result(inst))).collect()
}

#[test]
fn the_table_decides() {
    let text =
        function("i64", &["i32", "i32"], "%x = zext i32 %a to i64\n%y = zext i32 %b to i64\n%r = udiv i64 %x, %y");
    Trial::new("narrow", "").fires(&text);
    Trial::new("narrow", "udiv.i32.latency = 30").declines(&text);
}

#[test]
fn a_division_needs_both_operands_to_fit() {
    for (first, second) in [("sext", "zext"), ("zext", "sext")] {
        let body = format!("%x = {first} i32 %a to i64\n%y = {second} i32 %b to i64\n%r = udiv i64 %x, %y");
        Trial::new("narrow", "").declines(&function("i64", &["i32", "i32"], &body));
    }
}

#[test]
fn a_value_whose_upper_bits_are_read_stays_wide() {
    let text = |rest| function("i64", &["i64", "i64"], &format!("%s = add i64 %a, %b\n%m = mul i64 %s, %a\n{rest}"));
    for (rest, product) in [
        ("%r = and i64 %m, 1023", Type::I32),
        ("%r = and i64 %m, 8589934591", Type::I64),
        ("%h = lshr i64 %m, 22\n%r = and i64 %h, 1023", Type::I32),
        ("%h = lshr i64 %m, 23\n%r = and i64 %h, 1023", Type::I64),
    ] {
        let func = Trial::new("narrow", DOUBLE_I64).run(&text(rest)).func;
        assert_eq!(result_types(&func, Op::Binary(BinOp::Mul)), [product], "{rest}");
    }
}

#[test]
fn it_declines_where_both_widths_would_spill() {
    let text = |live: u32| {
        let values: String = (0..live)
            .map(|index| format!("%v{index} = call i64 @llvm.fshl.i64(i64 %a, i64 %b, i64 {index})\n"))
            .collect();
        let sums: String = (0..live).map(|index| format!("%s{} = sub i64 %s{index}, %v{index}\n", index + 1)).collect();
        let tree = "%p = mul i64 %a, %b\n%q = xor i64 %p, %a\n%low = and i64 %q, 1023\n%s0 = sub i64 %low, %b";
        function("i64", &["i64", "i64"], &format!("{values}{tree}\n{sums}%r = sub i64 %s{live}, %a"))
    };
    let trial = Trial::new("narrow", DOUBLE_I64);
    trial.fires(&text(4));
    let decisions = trial.run(&text(12)).decisions;
    assert!(matches!(&decisions[..], [only] if !only.taken && only.remark.is_some()), "{decisions:#?}");
}

/// A loop that an `i16` counts, from `start` until `test` fails or 300 rounds have passed. It returns the last count.
fn counted_loop(guard: &str, start: &str, step: i32, test: &str) -> String {
    let body = format!(
        "entry:\n%n = extractelement <8 x i8> <i8 0, i8 1, i8 2, i8 100, i8 127, i8 128, i8 254, i8 255>, i3 %a\n\
         %za = zext i8 %n to i16\n%sa = sext i8 %n to i16\n%odd = trunc i8 %n to i1\n%bit = zext i1 %odd to i16\n\
         %enter = icmp {guard}\nbr i1 %enter, label %loop, label %skip\nskip:\nret i16 0\n\
         loop:\n%i = phi i16 [{start}, %entry], [%next, %latch]\n%fuel = phi i9 [300, %entry], [%less, %latch]\n\
         %next = add i16 %i, {step}\n%less = sub i9 %fuel, 1\n%spent = icmp eq i9 %less, 0\nbr i1 %spent, label %done, label %latch\n\
         latch:\n%again = icmp {test}\nbr i1 %again, label %loop, label %done\n\
         done:\n%r = call i16 @llvm.bswap.i16(i16 %next)"
    );
    function("i16", &["i3"], &body)
}

const ALWAYS: &str = "eq i8 0, 0";

#[test]
fn a_counter_narrows_where_its_range_is_proved() {
    for (guard, start, step, test, is_proved) in [
        (ALWAYS, "0", 1, "ult i16 %next, %za", true),
        (ALWAYS, "0", 1, "ule i16 %next, %za", false),
        (ALWAYS, "0", 2, "ult i16 %next, %za", false),
        (ALWAYS, "0", 1, "ult i16 %i, %za", false),
        (ALWAYS, "-9", 1, "slt i16 %next, %sa", true),
        (ALWAYS, "0", 1, "ult i16 %next, %sa", false),
        (ALWAYS, "0", 5, "ne i16 %next, 200", true),
        (ALWAYS, "1", 5, "ne i16 %next, 200", false),
        (ALWAYS, "0", 1, "ne i16 %next, %za", false),
        ("ne i8 %n, 0", "0", 1, "ne i16 %next, %za", true),
        ("sgt i8 %n, 0", "0", 1, "ne i16 %za, %next", true),
        ("sgt i8 %n, 0", "1", 1, "ne i16 %next, %za", false),
        ("ult i16 %bit, %za", "%bit", 1, "ne i16 %next, %za", true),
        ("ule i16 %bit, %za", "%bit", 1, "ne i16 %next, %za", false),
        ("ne i8 %n, 0", "%za", -1, "ne i16 %next, 0", true),
        (ALWAYS, "%za", -1, "ne i16 %next, 0", false),
        ("ne i8 %n, 0", "%za", -1, "ugt i16 %i, 1", true),
        (ALWAYS, "%za", -2, "ugt i16 %next, 0", false),
    ] {
        let text = counted_loop(guard, start, step, test);
        assert_eq!(result_types(&cheap_bytes().run(&text).func, Op::Phi)[0] == Type::I8, is_proved, "{text}");
    }
}

#[test]
fn generated_counters() {
    let narrowed = (0..60).filter(|&seed| {
        let rng = &mut Rng::with_seed(seed);
        let predicates = ["ne", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
        let [guard, test] = [(); 2].map(|()| rng.choice(predicates).unwrap());
        let [start, bound] = [(); 2].map(|()| rng.choice(["%bit", "%za", "%sa", "0", "1", "100", "-100"]).unwrap());
        let step =
            rng.choice([1, 1, 3]).unwrap() * if test.contains('g') || test == "ne" && rng.bool() { -1 } else { 1 };
        let test = format!("{test} i16 {}, {bound}", rng.choice(["%i", "%next"]).unwrap());
        let text = counted_loop(&format!("{guard} i8 %n, {}", rng.u8(..3)), start, step, &test);
        result_types(&cheap_bytes().run(&text).func, Op::Phi)[0] == Type::I8
    });
    assert!(narrowed.count() >= 9);
}

fn web(rng: &mut Rng, wide: u32, narrow: u32) -> String {
    let mut trees = Trees::new(rng, wide, narrow).sharing_nodes();
    trees.leaves = &[Leaf::Constant, Leaf::Cast, Leaf::Cast, Leaf::AnyCast, Leaf::Opaque];
    let root = if trees.rng.bool() { trees.cycle(2) } else { trees.tree(3) };
    let other = trees.tree(1);
    let [first, second] = [root, other].map(|value| trees.observe(&value));
    let result = trees.emit(format!("call i64 @llvm.fshl.i64(i64 {first}, i64 {first}, i64 7)"));
    let result = trees.emit(format!("sub i64 {result}, {second}"));
    trees.finish(&result, 64)
}

#[test]
fn generated_webs() {
    Trial::new("narrow", DOUBLE_I64).fires_on_generated(150, |rng| web(rng, 64, 32));
    Trial::new("narrow", "").on(Mock::Bare).fires_on_generated(50, |rng| web(rng, 64, 32));
    cheap_bytes().fires_on_generated(100, |rng| web(rng, 16, 8));
}
