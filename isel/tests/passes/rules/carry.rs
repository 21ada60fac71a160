use fastrand::Rng;
use ir::{Function, Op, Type};

use super::trial::Trial;
use crate::harness::{count, function};
use crate::mock::Mock;

/// Ways to spell one limb. Each takes the words `A` and `B` and the carry `C`, and gives `$s` and the next carry `$c`,
/// all of type `T`, which has `N` bits and the maximum `M`. `W` is twice as wide.
const SPELLINGS: &[&str] = &[
    "$p = add T A, B; $s = add T $p, C; $x = icmp ult T $p, A; $y = icmp ult T $s, $p; $o = or i1 $x, $y; $c = zext i1 $o to T",
    "$p = add T A, C; $s = add T B, $p; $y = icmp ugt T B, $s; $x = icmp ugt T C, $p; $o = xor i1 $y, $x; $c = zext i1 $o to T",
    "$p = add T A, B; $s = add T C, $p; $x = icmp ult T $p, B; $y = icmp ult T $s, C; $u = zext i1 $x to T; \
     $v = zext i1 $y to T; $c = add nuw nsw T $u, $v",
    "$n = xor T B, -1; $x = icmp ugt T A, $n; $p = add T A, B; $s = add T $p, C; $y = icmp ult T $s, $p; \
     $o = select i1 $x, i1 true, i1 $y; $c = zext i1 $o to T",
    "$f = call {T, i1} @llvm.uadd.with.overflow.T(T A, T B); $p = extractvalue {T, i1} $f, 0; \
     $g = call {T, i1} @llvm.uadd.with.overflow.T(T $p, T C); $s = extractvalue {T, i1} $g, 0; \
     $x = extractvalue {T, i1} $f, 1; $y = extractvalue {T, i1} $g, 1; $o = or i1 $x, $y; $c = zext i1 $o to T",
    "$u = zext T A to W; $v = zext T B to W; $w = zext T C to W; $p = add nuw W $u, $w; $t = add nuw W $p, $v; \
     $s = trunc W $t to T; $h = lshr W $t, N; $c = trunc W $h to T",
    "$p = add T A, C; $s = add T $p, B; $e = icmp eq T C, 0; $x = icmp ult T $s, A; $y = icmp ule T $s, A; \
     $o = select i1 $e, i1 $x, i1 $y; $c = zext i1 $o to T",
    "$u = zext T A to W; $v = zext T B to W; $w = zext T C to W; $p = sub W $u, $v; $t = sub W $p, $w; \
     $s = trunc W $t to T; $o = icmp ugt W $t, M; $c = zext i1 $o to T",
    "$p = sub T A, B; $s = sub T $p, C; $x = icmp ult T A, B; $y = icmp ult T $p, C; $o = or i1 $x, $y; $c = zext i1 $o to T",
    "$x = icmp ugt T C, A; $p = sub T A, C; $s = sub T $p, B; $y = icmp ugt T $s, $p; $u = zext i1 $x to T; \
     $v = zext i1 $y to T; $c = or T $u, $v",
    "$f = call {T, i1} @llvm.usub.with.overflow.T(T A, T B); $p = extractvalue {T, i1} $f, 0; \
     $g = call {T, i1} @llvm.usub.with.overflow.T(T $p, T C); $s = extractvalue {T, i1} $g, 0; \
     $x = extractvalue {T, i1} $f, 1; $y = extractvalue {T, i1} $g, 1; $o = or i1 $x, $y; $c = zext i1 $o to T",
    "$u = zext T A to W; $v = zext T B to W; $w = zext T C to W; $p = add W $v, $w; $t = sub nsw W $u, $p; \
     $s = trunc W $t to T; $h = lshr W $t, N; $l = trunc W $h to T; $c = and T $l, 1",
    "$u = zext T A to W; $w = zext T C to W; $p = add W $u, -3; $t = sub W $p, $w; $s = trunc W $t to T; \
     $h = ashr W $t, N; $l = trunc W $h to T; $c = sub T 0, $l",
];

/// These leave some of the work to the compares, or have a carry that is a whole word.
const OTHER_LIMBS: &[&str] = &[
    "$k = trunc T C to i1; $w = sext i1 $k to T; $p = sub T A, B; $s = add T $p, $w; $x = icmp ult T A, B; \
     $e = icmp eq T A, B; $y = and i1 $e, $k; $o = or i1 $x, $y; $c = zext i1 $o to T",
    "$u = zext T A to W; $v = zext T B to W; $w = zext T C to W; $m = mul nuw W $u, $v; $p = add nuw W $u, $w; \
     $t = add nuw W $p, $m; $s = trunc W $t to T; $h = lshr W $t, N; $c = trunc W $h to T",
    "$p = add T A, B; $x = icmp ult T $p, B; $u = zext i1 $x to T; $q = add T $p, $u; $s = add T $q, C; \
     $y = icmp ult T $s, $q; $c = zext i1 $y to T",
    "$x = icmp ult T A, B; $u = zext i1 $x to T; $p = add T C, $u; $s = add T A, 1; $y = icmp eq T $s, 0; \
     $v = sext i1 $y to T; $c = add T $p, $v",
];

/// Each makes a near miss of a spelling.
const MISTAKES: &[(&str, &str)] = &[
    ("ult", "ule"),
    ("ugt", "sgt"),
    ("= or i1", "= and i1"),
    ("$p, A", "$p, C"),
    ("zext i1 $y", "sext i1 $y"),
    ("add nuw nsw T $u", "sub T $u"),
    ("zext T B", "sext T B"),
    ("lshr", "ashr"),
    ("add W $v", "sub W $v"),
    ("$s = add", "$s = sub"),
    ("B, -1", "B, -2"),
];

/// Limb `index` of a chain, whose results are `%s{index}` and `%c{index}`.
fn limb(spelling: &str, bits: u32, index: usize, [a, b, carry]: [&str; 3]) -> String {
    let mut text = String::new();
    let mut letters = spelling.chars();
    while let Some(letter) = letters.next() {
        text += &match letter {
            '$' => format!("%{}{index}", letters.next().unwrap()),
            'T' => format!("i{bits}"),
            'W' => format!("i{}", 2 * bits),
            'N' => bits.to_string(),
            'M' => (u64::MAX >> (64 - bits)).to_string(),
            'A' => a.to_owned(),
            'B' => b.to_owned(),
            'C' => carry.to_owned(),
            ';' => "\n".to_owned(),
            other => other.to_string(),
        };
    }
    text + "\n"
}

/// A function of two words and a bit, which returns the last carry and `sum`.
fn returning(bits: u32, body: &str, sum: &str, carry: &str) -> String {
    let (ty, pair) = (format!("i{bits}"), format!("{{i{bits}, i{bits}}}"));
    let result = format!("%q = insertvalue {pair} poison, {ty} {sum}, 0\n%r = insertvalue {pair} %q, {ty} {carry}, 1");
    function(&pair, &[&ty, &ty, "i1"], &format!("entry:\n%in = zext i1 %c to {ty}\n{body}{result}"))
}

fn one_limb(spelling: &str, bits: u32) -> String {
    returning(bits, &limb(spelling, bits, 0, ["%a", "%b", "%in"]), "%s0", "%c0")
}

/// Three rounds of a loop, whose carry starts as `first`.
fn in_loop(bits: u32, first: &str, body: &str, sum: &str, carry: &str) -> String {
    let ty = format!("i{bits}");
    let looped = format!(
        "br label %loop\nloop:\n%i = phi i32 [0, %entry], [%j, %loop]\n%word = phi {ty} [%a, %entry], [{sum}, %loop]\n\
         %carry = phi {ty} [{first}, %entry], [{carry}, %loop]\n{body}\
         %j = add i32 %i, 1\n%more = icmp ne i32 %j, 3\nbr i1 %more, label %loop, label %exit\nexit:\n"
    );
    returning(bits, &looped, sum, carry)
}

fn trial(bits: u32) -> Trial {
    Trial::new("carry", "").on(if bits == 4 { Mock::Nibbles } else { Mock::Rich })
}

fn steps_and_compares(func: &Function) -> (usize, usize) {
    let is_compare = |op| matches!(op, Op::ICmp(_) | Op::Overflow(_));
    (count(func, |op| matches!(op, Op::AddCarry | Op::SubBorrow)), count(func, is_compare))
}

fn has_flag_phi(func: &Function) -> bool {
    func.all_insts().any(|inst| func.op(inst) == Op::Phi && func.ty(func.result(inst)) == Type::I1)
}

#[test]
fn each_spelling_becomes_one_step() {
    for bits in [4, 32, 64] {
        for spelling in SPELLINGS {
            assert_eq!(steps_and_compares(&trial(bits).fires(&one_limb(spelling, bits))), (1, 0), "{spelling}");
        }
    }
}

#[test]
fn near_misses_keep_their_meaning() {
    for spelling in SPELLINGS.iter().chain(OTHER_LIMBS) {
        for (right, wrong) in MISTAKES.iter().filter(|(right, _)| spelling.contains(right)) {
            trial(4).run(&one_limb(&spelling.replace(right, wrong).replace(" nuw", "").replace(" nsw", ""), 4));
        }
    }
}

#[test]
fn a_carry_in_must_be_a_bit() {
    for spelling in SPELLINGS {
        let text = returning(4, &limb(spelling, 4, 0, ["%a", "%b", "%a"]), "%s0", "%c0");
        assert_eq!(steps_and_compares(&trial(4).run(&text).func).0, 0, "{spelling}");
    }
}

#[test]
fn a_flag_with_another_user_is_not_merged() {
    let body = limb(SPELLINGS[0], 4, 0, ["%a", "%b", "%in"]) + "%other = select i1 %x0, i4 %a, i4 %s0\n";
    assert_eq!(steps_and_compares(&trial(4).run(&returning(4, &body, "%other", "%c0")).func).0, 0);
}

#[test]
fn a_phi_is_proved_to_be_a_bit() {
    for spelling in SPELLINGS {
        let body = limb(spelling, 4, 0, ["%word", "%b", "%carry"]);
        assert!(has_flag_phi(&trial(4).fires(&in_loop(4, "%in", &body, "%s0", "%c0"))), "{spelling}");
        assert!(!has_flag_phi(&trial(4).run(&in_loop(4, "2", &body, "%s0", "%c0")).func), "{spelling}");
    }
}

/// It looks like a carry, and reaches 2.
#[test]
fn a_wrong_guess_is_taken_back() {
    let body = limb(SPELLINGS[0], 4, 0, ["%word", "%b", "%carry"]) + "%both = add i4 %c0, %in\n";
    assert!(!has_flag_phi(&trial(4).run(&in_loop(4, "0", &body, "%s0", "%both")).func));
}

#[test]
fn the_table_decides() {
    let text = one_limb(SPELLINGS[0], 64);
    Trial::new("carry", "").fires(&text);
    let dear = Trial::new("carry", "add.carry.i64 = { latency = 20, throughput = 1 }").run(&text);
    assert_eq!(steps_and_compares(&dear.func).0, 0);
}

fn generated_chain(rng: &mut Rng, bits: u32) -> String {
    let is_loop = rng.bool();
    let mut words = vec![if is_loop { "%word" } else { "%a" }.to_owned(), "%b".to_owned(), "-1".to_owned()];
    let (mut carry, mut body) = (if is_loop { "%carry" } else { "%in" }.to_owned(), String::new());
    let mut sum = "%b".to_owned();
    for index in 0..rng.usize(1..5) {
        let spellings = if rng.u8(..4) == 0 { OTHER_LIMBS } else { SPELLINGS };
        let (right, wrong) = rng.choice(MISTAKES).filter(|_| rng.u8(..4) == 0).unwrap_or(&("", ""));
        let spelling = rng.choice(spellings).unwrap().replace(right, wrong).replace(" nuw", "").replace(" nsw", "");
        body += &limb(&spelling, bits, index, [&words[0], rng.choice(&words).unwrap(), &carry]);
        body += &format!("%mix{index} = xor i{bits} {sum}, %s{index}\n");
        words.insert(rng.usize(..2), format!("%s{index}"));
        (sum, carry) = (format!("%mix{index}"), format!("%c{index}"));
    }
    if is_loop { in_loop(bits, "%in", &body, &sum, &carry) } else { returning(bits, &body, &sum, &carry) }
}

#[test]
fn generated_chains() {
    trial(4).fires_on_generated(120, |rng| generated_chain(rng, 4));
    trial(64).fires_on_generated(200, |rng| generated_chain(rng, 64));
    trial(64).on(Mock::Bare).fires_on_generated(100, |rng| generated_chain(rng, 64));
}
