use ir::{BinOp, Function, Op};

use super::choices::{WEIGHTS, arithmetic, branches};
use super::trial::Trial;
use crate::harness::{count, function};

fn trial(changes: &str) -> Trial {
    Trial::new("unselect", changes)
}

fn of_words(body: &str) -> String {
    function("i64", &["i1", "i64", "i64"], body) + WEIGHTS
}

fn is_in_entry(func: &Function, is_wanted: impl Fn(Op) -> bool) -> bool {
    func.insts(func.entry()).any(|inst| is_wanted(func.op(inst)))
}

const DIVISION: &str = "%odd = or i64 %c, 1\n%x = udiv i64 %b, %odd\n%r = select i1 %a, i64 %x, i64 %b";

#[test]
fn a_dear_arm_goes_behind_a_branch() {
    let func = trial("").fires(&of_words(DIVISION));
    assert!(branches(&func) == 1 && !is_in_entry(&func, |op| matches!(op, Op::Binary(BinOp::UDiv | BinOp::Or))));
}

#[test]
fn a_poison_condition_is_frozen() {
    trial("").fires(&of_words(&(DIVISION.replace("%r", "%s") + "\n%f = freeze i64 %s\n%r = and i64 %f, 0")));
}

#[test]
fn the_table_decides() {
    for change in ["udiv.i64.latency = 3\nudiv.i64.throughput = 1", "mispredict = 100", "unknown-miss-rate = 0.9"] {
        trial(change).declines(&of_words(DIVISION));
    }
}

#[test]
fn a_cheap_arm_needs_weights_that_say_it_is_seldom_wanted() {
    let text = |notes| of_words(&format!("%x = mul i64 %b, %c\n%r = select i1 %a, i64 %x, i64 %b{notes}"));
    trial("").fires(&text(", !prof !0"));
    for notes in ["", ", !prof !2", ", !prof !0, !unpredictable !{}"] {
        trial("").declines(&text(notes));
    }
}

#[test]
fn an_arm_with_another_user_saves_nothing() {
    trial("").declines(&of_words(&(DIVISION.replace("%r", "%s") + "\n%r = add i64 %s, %x")));
}

#[test]
fn selects_on_one_condition_share_a_branch() {
    let rest = "\n%y = mul i64 %c, %c\n%t = select i1 %a, i64 %c, i64 %y\n%r = add i64 %s, %t";
    let func = trial("").fires(&of_words(&(DIVISION.replace("%r", "%s") + rest)));
    assert_eq!((branches(&func), count(&func, |op| op == Op::Select)), (1, 0));
}

#[test]
fn a_load_sinks_past_no_store() {
    for (between, stays) in [("", false), ("store i64 %c, ptr %slot", true)] {
        let func = trial("").fires(&of_words(&format!(
            "%slot = alloca i64\nstore i64 %b, ptr %slot\n%x = load i64, ptr %slot\n{between}
             %y = mul i64 %x, %c\n%r = select i1 %a, i64 %y, i64 %b, !prof !0"
        )));
        assert_eq!(is_in_entry(&func, |op| matches!(op, Op::Load(_))), stays);
    }
}

/// Selects that feed, follow and stand between one another, among loads and stores.
#[test]
fn generated_blocks_of_selects() {
    trial("mispredict = 0").fires_on_generated(200, |rng| {
        let ty = rng.choice(["i3", "i4", "i32"]).unwrap();
        let mut text = format!("%slot = alloca {ty}\nstore {ty} %b, ptr %slot\n%test = icmp ult {ty} %b, %c\n");
        let (mut values, mut selects) = (vec!["%b".to_owned(), "%c".to_owned()], Vec::new());
        for index in 0..rng.usize(1..5) {
            text += &format!("%load{index} = load {ty}, ptr %slot\n");
            let loaded = format!("%load{index}");
            let operands = [&loaded, rng.choice(&values).unwrap().as_str(), "%c"];
            let [(then, x), (otherwise, y)] =
                ["x", "y"].map(|side| arithmetic(rng, ty, &format!("{side}{index}."), &operands));
            let store = if rng.u8(..4) == 0 { format!("store {ty} %c, ptr %slot\n") } else { String::new() };
            let (condition, weights) = (rng.choice(["%a", "%test"]).unwrap(), rng.u8(..3));
            text += &format!("{then}{otherwise}{store}");
            text += &format!("%s{index} = select i1 {condition}, {ty} {x}, {ty} {y}, !prof !{weights}\n");
            values.push(format!("%s{index}"));
            selects.push(format!("%s{index}"));
        }
        let (first, last) = (rng.choice(&selects).unwrap(), selects.last().unwrap());
        function(ty, &["i1", ty, ty], &format!("{text}%r = add {ty} {first}, {last}")) + WEIGHTS
    });
}
