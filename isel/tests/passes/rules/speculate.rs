use fastrand::Rng;

use super::choices::{WEIGHTS, arithmetic, branches};
use super::trial::Trial;
use crate::harness::function;

const COIN_TOSS: &str = ", !unpredictable !{}";

fn trial(changes: &str) -> Trial {
    Trial::new("speculate", changes)
}

/// `arm` defines `%x` from `%b` and `%c`, and runs if `%b` is not zero.
fn triangle(notes: &str, arm: &str) -> String {
    let body = format!(
        "entry:
           %slot = alloca i4
           store i4 %c, ptr %slot
           %test = icmp ne i4 %b, 0
           br i1 %test, label %arm, label %join{notes}
         arm:
           {arm}
           br label %join
         join:
           %r = phi i4 [%x, %arm], [%a, %entry]"
    );
    function("i4", &["i4"; 3], &body) + WEIGHTS
}

/// A loop over four words, each `%word` in its turn, that branches on the `%test` that `condition` defines.
fn in_loop(condition: &str) -> String {
    let body = format!(
        "entry:
           %words = alloca <4 x i32>
           store <4 x i32> %a, ptr %words
           br label %loop
         loop:
           %i = phi i64 [0, %entry], [%next, %join]
           %sum = phi i32 [0, %entry], [%r, %join]
           %at = getelementptr i32, ptr %words, i64 %i
           %word = load i32, ptr %at
           {condition}
           br i1 %test, label %then, label %else
         then:
           %t = mul i32 %word, 77
           %x = add i32 %t, 5
           br label %join
         else:
           %u = mul i32 %word, %word
           %y = xor i32 %u, 9
           br label %join
         join:
           %chosen = phi i32 [%x, %then], [%y, %else]
           %r = add i32 %sum, %chosen
           %next = add i64 %i, 1
           %done = icmp eq i64 %next, 4
           br i1 %done, label %exit, label %loop
         exit:"
    );
    function("i32", &["<4 x i32>"], &body)
}

const LOW_BIT: &str = "%bit = and i32 %word, 1\n%test = icmp eq i32 %bit, 0";
const ARM: &str = "%t = mul nsw i4 %c, %b\n%u = shl i4 %t, %b\n%x = add i4 %u, 1";

#[test]
fn what_the_ir_says_of_a_branch_decides() {
    for notes in [COIN_TOSS, ", !prof !2"] {
        assert_eq!(branches(&trial("").fires(&triangle(notes, ARM))), 0);
    }
    for notes in ["", ", !prof !0", ", !prof !1"] {
        trial("").declines(&triangle(notes, ARM));
    }
}

#[test]
fn nothing_runs_that_may_trap_or_be_seen() {
    for arm in [
        "%x = udiv i4 %c, %b",
        "%x = sdiv i4 %c, -1",
        "%x = load i4, ptr %slot",
        "store i4 %b, ptr %slot\n%x = add i4 %b, 1",
        "%x = call i4 @f(i4 %c, i4 0, i4 0)",
    ] {
        trial("mispredict = 10000").declines(&triangle(COIN_TOSS, arm));
    }
}

#[test]
fn a_lane_index_may_be_out_of_range_where_the_arm_did_not_run() {
    let arm = "%index = sub i4 %b, 1
               %vector = insertelement <15 x i8> splat (i8 7), i8 1, i4 %index
               %lane = extractelement <15 x i8> %vector, i4 %index
               %x = trunc i8 %lane to i4";
    trial("mispredict = 10000").fires(&triangle(COIN_TOSS, arm));
}

#[test]
fn only_a_test_of_fresh_data_is_taken_for_a_coin_toss() {
    for condition in [LOW_BIT, "%test = icmp slt i32 %word, 9", "%test = trunc i32 %word to i1"] {
        assert_eq!(branches(&trial("").fires(&in_loop(condition))), 1);
    }
    for condition in ["%test = icmp eq i32 %word, 0", "%test = icmp ult i64 %i, 2", "%test = trunc i64 %i to i1"] {
        trial("").declines(&in_loop(condition));
    }
}

#[test]
fn the_table_decides() {
    for change in ["unknown-miss-rate = 0.01", "mul.i32.throughput = 20"] {
        trial(change).declines(&in_loop(LOW_BIT));
    }
    for change in ["regular-miss-rate = 0.5", "br.i1 = { latency = 20, throughput = 20 }"] {
        trial(change).fires(&triangle("", ARM));
    }
}

/// A diamond, or a triangle, whose first arm may hold another.
fn nest(rng: &mut Rng, ty: &str, depth: u32, entry: &str) -> (String, String, String) {
    let name = |role: &str| format!("{role}{depth}");
    let (then, otherwise, join) = (name("then"), name("else"), name("join"));
    let predicate = rng.choice(["eq", "ult", "sgt"]).unwrap();
    let has_else = rng.bool();
    let mut text = format!(
        "%test{depth} = icmp {predicate} {ty} %a, {}\nbr i1 %test{depth}, label %{then}, label %{}{COIN_TOSS}\n{then}:\n",
        rng.choice(["%b", "1"]).unwrap(),
        if has_else { &otherwise } else { &join },
    );
    let (inner, end, value) =
        if depth > 0 { nest(rng, ty, depth - 1, &then) } else { (String::new(), then, "%b".into()) };
    let (code, x) = arithmetic(rng, ty, &format!("x{depth}."), &[&value, "%a"]);
    text += &format!("{inner}{code}br label %{join}\n");
    let (y, from) = if has_else {
        let (code, y) = arithmetic(rng, ty, &format!("y{depth}."), &["%a", "%b"]);
        text += &format!("{otherwise}:\n{code}br label %{join}\n");
        (y, otherwise.as_str())
    } else {
        ("%a".into(), entry)
    };
    text += &format!("{join}:\n%phi{depth} = phi {ty} [{x}, %{end}], [{y}, %{from}]\n");
    (text, join, format!("%phi{depth}"))
}

#[test]
fn generated_nests_of_diamonds() {
    trial("mispredict = 60").fires_on_generated(150, |rng| {
        let (ty, depth) = (rng.choice(["i3", "i4", "i32"]).unwrap(), rng.u32(..3));
        let (text, _, value) = nest(rng, ty, depth, "entry");
        function(ty, &[ty; 2], &format!("entry:\n{text}%r = xor {ty} {value}, 1"))
    });
}
