use ir::{BinOp, Op};

use super::trial::Trial;
use crate::harness::{count, function};

const OPERATIONS: [&str; 6] = ["uadd", "sadd", "usub", "ssub", "umul", "smul"];

/// Gives the wrapped result in the low bits of `wide`, and the flag in the upper ones.
fn both_results(op: &str, [ty, flag, wide]: [&str; 3], second: &str) -> String {
    let body = format!(
        "%pair = call {{{ty}, {flag}}} @llvm.{op}.with.overflow.i1({ty} %a, {ty} {second})
         %wrapped = extractvalue {{{ty}, {flag}}} %pair, 0
         %flag = extractvalue {{{ty}, {flag}}} %pair, 1
         %low = zext {ty} %wrapped to {wide}
         %bit = zext {flag} %flag to {wide}
         %high = call {wide} @llvm.bitreverse.i1({wide} %bit)
         %r = or {wide} %low, %high"
    );
    function(wide, &[ty, ty], &body)
}

/// With the flag dear; and with either compares or narrow arithmetic dear too, to force each spelling.
fn forcing(op: &str, ty: &str) -> [Trial; 2] {
    let dear = |entry: String, cycles| format!("{entry}.{ty} = {{ latency = {cycles}, throughput = {cycles} }}\n");
    let flag = dear(format!("{op}.with.overflow"), 900);
    let narrow = ["add", "sub", "umul.wide", "smul.wide"].map(|entry| dear(entry.into(), 100)).concat();
    [dear("zext".into(), 100) + &dear("sext".into(), 100), narrow]
        .map(|more| Trial::new("expand-overflow", &(flag.clone() + &more)))
}

#[test]
fn both_spellings_of_every_operation_at_small_widths() {
    for op in OPERATIONS {
        for ty in ["i1", "i2", "i3", "i5"] {
            for trial in forcing(op, ty) {
                let func = trial.fires(&both_results(op, [ty, "i1", "i32"], "%b"));
                assert_eq!(count(&func, |op| matches!(op, Op::Overflow(_))), 0);
            }
        }
    }
}

#[test]
fn a_carry_that_is_wanted_as_a_number_is_shifted_out() {
    let [compared, widened] = forcing("uadd", "i8").map(|trial| {
        let func = trial.fires(&both_results("uadd", ["i8", "i1", "i32"], "%b"));
        [count(&func, |op| matches!(op, Op::ICmp(_))), count(&func, |op| op == Op::Binary(BinOp::LShr))]
    });
    assert_eq!((compared, widened), ([1, 0], [0, 1]));
}

#[test]
fn a_word_keeps_its_flag_unless_the_table_says_otherwise() {
    let text = both_results("uadd", ["i64", "i1", "i128"], "%b");
    Trial::new("expand-overflow", "").declines(&text);
    Trial::new("expand-overflow", "uadd.with.overflow.i64 = { latency = 5, throughput = 0 }").fires(&text);
}

#[test]
fn generated_operations() {
    let types = [
        ["i8", "i1", "i16"],
        ["i16", "i1", "i64"],
        ["i24", "i1", "i32"],
        ["i33", "i1", "i64"],
        ["<2 x i2>", "<2 x i1>", "<2 x i8>"],
        ["<4 x i16>", "<4 x i1>", "<4 x i32>"],
    ];
    for op in OPERATIONS {
        for types in types {
            for trial in forcing(op, &format!("\"{}\"", types[0])) {
                trial.fires_on_generated(2, |rng| {
                    let constant = format!("{}", rng.i8(-4..4));
                    let constant = if types[0].starts_with('<') { "%a".into() } else { constant };
                    both_results(op, types, if rng.bool() { "%b" } else { &constant })
                });
            }
        }
    }
}
