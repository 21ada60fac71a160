use fastrand::Rng;
use ir::{BinOp, Function, Op};

use super::trial::Trial;
use crate::harness::{count, function};

/// A loop whose `%i` of 32 bits starts at `start`, steps, and goes on while `test` holds; it sums `%term`. `%x` and `%y`
/// are small. The loop also ends after 40 rounds, which a variable that misses its bound relies on.
fn summing(start: &str, step: &str, test: &str, term: &str) -> String {
    let body = format!(
        "entry:\n%x = sext i4 %a to i32\n%y = sext i4 %b to i32\nbr label %loop\nloop:\n\
         %i = phi i32 [{start}, %entry], [%next, %latch]\n%sum = phi i64 [1, %entry], [%total, %latch]\n\
         %fuel = phi i64 [1, %entry], [%spent, %latch]\n{term}\n%mixed = shl i64 %sum, 1\n%total = add i64 %mixed, %term\n\
         %spent = shl i64 %fuel, 1\n%empty = icmp ugt i64 %spent, u0x10000000000\nbr i1 %empty, label %exit, label %latch\n\
         latch:\n%next = {step}\n%more = icmp {test}\nbr i1 %more, label %loop, label %exit\nexit:\n%r = xor i64 %total, %spent"
    );
    function("i64", &["i4", "i4"], &body)
}

fn in_loop(func: &Function, op: Op) -> usize {
    func.all_insts().filter(|&inst| func.op(inst) == op && func.block_of(inst) != func.entry()).count()
}

const PRODUCT: &str = "%wide = sext i32 %i to i64\n%term = mul i64 %wide, 1000";

#[test]
fn a_product_becomes_a_sum() {
    let text = summing("%x", "add nsw i32 %i, 1", "slt i32 %next, %y", PRODUCT);
    assert_eq!(in_loop(&Trial::new("strength-reduce", "").fires(&text), Op::Binary(BinOp::Mul)), 0);
    Trial::new("strength-reduce", "add.i64 = { latency = 9, throughput = 9 }").declines(&text);
}

#[test]
fn a_variable_that_may_wrap_is_not_extended() {
    Trial::new("strength-reduce", "").declines(&summing("2147483645", "add i32 %i, 1", "ne i32 %next, %y", PRODUCT));
}

#[test]
fn a_counter_counts_down_only_if_it_hits_its_bound() {
    let counts_down = |step, test| {
        let func = Trial::new("strength-reduce", "").run(&summing("0", step, test, "%term = add i64 %sum, 5")).func;
        func.all_insts().any(|inst| matches!(func.op(inst), Op::ICmp(_)) && func.as_u64(func.args(inst)[1]) == Some(0))
    };
    assert!(counts_down("add i32 %i, 1", "ne i32 %next, %y"));
    assert!(counts_down("add i32 %i, 4", "ne i32 %i, 24"));
    assert!(!counts_down("add nsw i32 %i, 4", "ne i32 %next, %y"));
}

#[test]
fn twins_are_merged() {
    let body = "entry:\nbr label %loop\nloop:\n%i = phi i8 [%a, %entry], [%r, %loop]\n%j = phi i8 [%a, %entry], [%k, %loop]\n\
                %k = add i8 %j, 3\n%r = add nuw i8 %i, 3\n%more = icmp ugt i8 %k, 100\nbr i1 %more, label %loop, label %exit\nexit:";
    let func = Trial::new("strength-reduce", "").run(&function("i8", &["i8"], body)).func;
    assert_eq!(count(&func, |op| op == Op::Phi), 1);
}

#[test]
fn generated_loops() {
    Trial::new("strength-reduce", "").fires_on_generated(100, |rng: &mut Rng| {
        let mut odds = rng.fork();
        let mut usually = |usual, rare| if odds.u8(..10) > 0 { usual } else { rare };
        let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
        let step = format!("add {} i32 %i, {}", usually("nsw", ""), pick(&["1", "2", "-1", "-4", "3", "%y"]));
        let test =
            format!("{} i32 {}, {}", pick(&["ne", "slt", "sgt", "ult"]), pick(&["%i", "%next"]), pick(&["%y", "8"]));
        let term = format!(
            "%inner = {} i32 %i, {}\n%wide = {} i32 %inner to i64\n%term = mul i64 %wide, 1000",
            usually(pick(&["add nsw", "sub nsw", "mul nsw"]), "add"),
            pick(&["%x", "7", "-3"]),
            usually("sext", "zext"),
        );
        summing(pick(&["0", "%x", "-8"]), &step, &test, &term)
    });
}
