//! What the tests of `speculate` and `unselect` share.

use fastrand::Rng;
use ir::{Function, Op};

use crate::harness::count;

/// Defines `!0` for a condition that seldom holds, `!1` for one that mostly does, and `!2` for even odds.
pub const WEIGHTS: &str = r#"
    !0 = !{!"branch_weights", i32 1, i32 2000}
    !1 = !{!"branch_weights", i32 2000, i32 1}
    !2 = !{!"branch_weights", i32 1, i32 1}"#;

pub fn branches(func: &Function) -> usize {
    count(func, |op| op == Op::Branch)
}

/// Up to three instructions on `operands`, some of which give poison, and the name of the last value.
pub fn arithmetic(rng: &mut Rng, ty: &str, prefix: &str, operands: &[&str]) -> (String, String) {
    let pick = |rng: &mut Rng| rng.choice(operands).unwrap().to_string();
    let (mut text, mut last) = (String::new(), pick(rng));
    for index in 0..rng.usize(..4) {
        let op = rng.choice(["add", "add nsw", "sub nuw", "mul", "xor", "shl", "lshr exact", "udiv", "srem"]).unwrap();
        let other = if matches!(op, "udiv" | "srem") { "3".into() } else { pick(rng) };
        text += &format!("%{prefix}{index} = {op} {ty} {last}, {other}\n");
        last = format!("%{prefix}{index}");
    }
    (text, last)
}
