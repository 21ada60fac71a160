//! `regroup-products`, on long multiplications of every length and in many spellings.

use fastrand::Rng;

use super::trial::Trial;
use crate::harness::function;
use crate::mock::Mock;

const MULTIPLY_ADD: &str =
    "issue-width = 0.25\numul.wide.i32 = { latency = 1, throughput = 1 }\n[free]\nfolds = [\"multiply-add\"]";

fn trial() -> Trial {
    Trial::new("regroup-products", MULTIPLY_ADD).on(Mock::Paired)
}

/// Writes arithmetic on limbs, each of which is held in an integer of twice its width.
struct Limbs<'a> {
    rng: &'a mut Rng,
    bits: u32,
    body: String,
}

impl Limbs<'_> {
    const WHOLE: &'static str = "i512";

    fn line(&mut self, text: String) -> String {
        let name = format!("%v{}", self.body.len());
        self.body += &format!("{name} = {text}\n");
        name
    }

    fn binary(&mut self, op: &str, a: &str, b: impl std::fmt::Display) -> String {
        self.line(format!("{op} i{} {a}, {b}", 2 * self.bits))
    }

    fn low(&mut self, value: &str) -> String {
        self.binary("and", value, u64::MAX >> (64 - self.bits))
    }

    fn split(&mut self, whole: &str, count: u32) -> Vec<String> {
        let limb = |index| {
            let shifted = self.line(format!("lshr {} {whole}, {}", Self::WHOLE, index * self.bits));
            let narrow = self.line(format!("trunc {} {shifted} to i{}", Self::WHOLE, self.bits));
            self.line(format!("zext i{} {narrow} to i{}", self.bits, 2 * self.bits))
        };
        (0..count).map(limb).collect()
    }

    /// Adds `limbs * factor` to `total`, whose top limb may lose its carry.
    fn row(&mut self, total: &mut Vec<String>, limbs: &[String], factor: &str) {
        total.resize(total.len().max(limbs.len() + self.rng.usize(1..=2)), "0".into());
        let mut carry = "0".to_owned();
        for (index, digit) in total.iter_mut().enumerate() {
            let product = limbs.get(index).map_or("0".into(), |limb| self.binary("mul", limb, factor));
            let mut addends = [product, digit.clone(), carry];
            self.rng.shuffle(&mut addends);
            let partial = self.binary("add", &addends[0], &addends[1]);
            let sum = self.binary("add", &partial, &addends[2]);
            (*digit, carry) = (self.low(&sum), self.binary("lshr", &sum, self.bits));
        }
    }

    fn join(mut self, limbs: &[String]) -> String {
        let mut whole = "0".to_owned();
        for limb in limbs {
            let wide = self.line(format!("zext i{} {limb} to {}", 2 * self.bits, Self::WHOLE));
            let turned = self.line(format!(
                "call {0} @llvm.fshl.{0}({0} {whole}, {0} {whole}, {0} {1})",
                Self::WHOLE,
                self.bits
            ));
            whole = self.line(format!("xor {} {turned}, {wide}", Self::WHOLE));
        }
        function(Self::WHOLE, &[Self::WHOLE; 3], &format!("{}%r = or {} {whole}, 0", self.body, Self::WHOLE))
    }
}

/// Rows of products, with Montgomery's reductions between them, and digits that are looked at on the way.
fn long_multiplication(rng: &mut Rng) -> String {
    let (bits, count) = if rng.bool() { (32, rng.u32(2..7)) } else { (64, rng.u32(1..4)) };
    let mut text = Limbs { rng, bits, body: String::new() };
    let (a, b, start) = (text.split("%a", count), text.split("%b", 3), text.rng.u32(..=count));
    let (mut total, mut results) = (text.split("%c", start), Vec::new());
    for factor in &b[..text.rng.usize(1..=3)] {
        text.row(&mut total, &a, factor);
        if text.rng.bool() {
            let multiple = text.binary("mul", &total[0], 0xe4866389_u32);
            let multiple = text.low(&multiple);
            let modulus: Vec<_> =
                a.iter().map(|_| (!(text.rng.u64(..) >> text.rng.u32(..64)) >> (64 - bits)).to_string()).collect();
            text.row(&mut total, &modulus, &multiple);
        }
        if text.rng.u8(..4) == 0 {
            results.extend(text.rng.choice(&total).cloned());
        }
        match text.rng.u8(..3) {
            0 => results.push(total.remove(0)),
            1 => _ = total.remove(0),
            _ => {}
        }
    }
    results.extend(total);
    text.join(&results)
}

#[test]
fn any_long_multiplication_keeps_its_value() {
    trial().fires_on_generated(60, long_multiplication);
}

#[test]
fn one_wide_product_is_regrouped_too() {
    trial().fires(&function("i256", &["i256"; 3], "%p = mul i256 %a, %b\n%r = add i256 %p, %c"));
}

#[test]
fn without_multiply_adds_rows_stay() {
    let text = function("i256", &["i256"; 2], "%r = mul i256 %a, %b");
    Mock::ALL.into_iter().for_each(|target| Trial::new("regroup-products", "").on(target).declines(&text));
}
