//! Seeded functions of three integers: trees of mixed widths with random flags, and chains of carries with random slips.

use fastrand::Rng;
use ir::ApInt;
use strum::VariantArray;

use super::function;
use crate::prove::{Case, Machine};

struct Writer {
    rng: Rng,
    width: u32,
    text: String,
    block: String,
    /// With their widths. Rules look for repeated operands, so old values come back often.
    values: Vec<(u32, String)>,
}

pub fn expression(width: u32, seed: u64) -> Case {
    let mut writer = Writer::new(width, seed);
    let (bits, depth) = (writer.some_width(), writer.rng.u32(2..4));
    let root = writer.operation(bits, depth);
    writer.finish(format!("expression {seed} of {width} bits"), bits, &root)
}

pub fn carry_chain(width: u32, seed: u64) -> Case {
    let mut writer = Writer::new(width, seed);
    let bit = writer.emit(1, format!("trunc i{width} %c to i1"));
    let (mut sum, mut carry) = ("%a".to_owned(), writer.cast("zext", &bit, 1, width));
    for _ in 0..writer.rng.u32(1..3) {
        (sum, carry) = writer.limb(&sum, &carry);
    }
    let result = writer.binary("xor", width, &sum, &carry);
    writer.finish(format!("carry chain {seed} of {width} bits"), width, &result)
}

impl Writer {
    fn new(width: u32, seed: u64) -> Self {
        let values = ["%a", "%b", "%c"].map(|name| (width, name.to_owned())).into();
        Self {
            rng: Rng::with_seed(seed << 8 | u64::from(width)),
            width,
            text: "entry:\n".into(),
            block: "entry".into(),
            values,
        }
    }

    fn finish(self, name: String, bits: u32, root: &str) -> Case {
        let (param, body) =
            (format!("i{}", self.width), format!("{}%r = bitcast i{bits} {root} to i{bits}", self.text));
        Case {
            name,
            text: function(&[&*param; 3], &format!("i{bits}"), &body),
            machines: Machine::VARIANTS.to_vec(),
            only: None,
        }
    }

    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        self.rng.choice(choices.split(',').collect::<Vec<_>>()).expect("there is a choice")
    }

    fn emit(&mut self, bits: u32, instruction: String) -> String {
        let name = format!("%v{}", self.values.len());
        self.text += &format!("{name} = {instruction}\n");
        self.values.push((bits, name.clone()));
        name
    }

    fn binary(&mut self, op: &str, bits: u32, a: &str, b: &str) -> String {
        self.emit(if op.starts_with("icmp") { 1 } else { bits }, format!("{op} i{bits} {a}, {b}"))
    }

    fn cast(&mut self, op: &str, value: &str, from: u32, to: u32) -> String {
        self.emit(to, format!("{op} i{from} {value} to i{to}"))
    }

    fn some_width(&mut self) -> u32 {
        let width = self.width;
        self.rng.choice([1, width / 2, width / 2, width, width, width, width, 2 * width]).expect("there is a choice")
    }
}

/// Trees.
impl Writer {
    fn constant(&mut self, bits: u32) -> String {
        let place = self.rng.choice([0, 1, bits / 2, bits / 2, bits - 1, self.rng.clone().u32(..bits)]).unwrap_or(0);
        let near = &ApInt::one(bits).shl(place) + &ApInt::signed(bits, self.rng.i8(-1..=1));
        if self.rng.u8(..4) == 0 { -&near } else { near }.to_string()
    }

    fn operand(&mut self, bits: u32, depth: u32) -> String {
        match self.rng.u8(..40) {
            0 => "undef".into(),
            1..16 => self.constant(bits),
            _ => self.value(bits, depth),
        }
    }

    fn value(&mut self, bits: u32, depth: u32) -> String {
        let old: Vec<String> = self.values.iter().filter(|old| old.0 == bits).map(|old| old.1.clone()).collect();
        match self.rng.choice(old) {
            Some(old) if depth == 0 || self.rng.u8(..8) == 0 => old,
            None if depth == 0 => self.resize(self.width, bits, 0),
            _ => self.operation(bits, depth - 1),
        }
    }

    fn resize(&mut self, from: u32, to: u32, depth: u32) -> String {
        let op = self.pick(if to < from {
            "trunc,trunc,trunc,trunc nuw,trunc nsw"
        } else {
            "zext,zext,sext,sext,zext nneg"
        });
        let value = self.value(from, depth);
        self.cast(op, &value, from, to)
    }

    fn operation(&mut self, bits: u32, depth: u32) -> String {
        let other = self.some_width();
        match self.rng.u8(..16) {
            0..10 if bits == 1 => {
                let predicate = self.pick("eq,ne,eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge,samesign ult");
                let (a, b) = (self.value(other, depth), self.operand(other, depth));
                self.binary(&format!("icmp {predicate}"), other, &a, &b)
            }
            0..5 if other != bits => self.resize(other, bits, depth),
            5 | 10 => self.choice(bits, depth),
            6 => {
                let op = self.pick("umin,umax,smin,smax");
                let (a, b) = (self.value(bits, depth), self.operand(bits, depth));
                self.emit(bits, format!("call i{bits} @llvm.{op}.i{bits}(i{bits} {a}, i{bits} {b})"))
            }
            _ => self.arithmetic(bits, depth),
        }
    }

    /// A select, or the same as a branch.
    fn choice(&mut self, bits: u32, depth: u32) -> String {
        let (condition, then, otherwise) = (self.value(1, depth), self.operand(bits, depth), self.operand(bits, depth));
        if self.rng.bool() {
            return self.emit(bits, format!("select i1 {condition}, i{bits} {then}, i{bits} {otherwise}"));
        }
        let [arm, join] = ["arm", "join"].map(|stem| format!("{stem}{}", self.values.len()));
        self.text += &format!("br i1 {condition}, label %{arm}, label %{join}\n{arm}:\n");
        let op = self.pick("add nsw,sub nuw,xor,or disjoint");
        let then = self.binary(op, bits, &then, &otherwise);
        // It does not reach the join.
        self.values.last_mut().expect("it was just made").0 = 0;
        self.text += &format!("br label %{join}\n{join}:\n");
        let from = std::mem::replace(&mut self.block, join);
        self.emit(bits, format!("phi i{bits} [{then}, %{arm}], [{otherwise}, %{from}]"))
    }

    fn arithmetic(&mut self, bits: u32, depth: u32) -> String {
        let is_small = bits <= 16;
        let op = self.pick("add,add,add,sub,sub,and,and,and,or,or,xor,shl,shl,lshr,lshr,ashr,mul,udiv,sdiv,urem,srem");
        let flags = match op {
            "add" | "sub" | "mul" | "shl" => self.pick(",,,nsw,nsw,nuw,nuw nsw"),
            "lshr" | "ashr" | "udiv" | "sdiv" => self.pick(",,,exact"),
            "or" => self.pick(",,,disjoint"),
            _ => "",
        };
        let a = if self.rng.u8(..8) == 0 { self.constant(bits) } else { self.value(bits, depth) };
        let b = match op {
            "shl" | "lshr" | "ashr" if self.rng.u8(..4) > 0 => {
                self.rng.choice([1 % bits, bits / 2, bits - 1, self.rng.clone().u32(..bits)]).unwrap_or(0).to_string()
            }
            // Z3 would give up on most of the others.
            "mul" | "udiv" | "sdiv" | "urem" | "srem" if !is_small => self.pick("2,3,4,7,8,-1,-2").to_owned(),
            "shl" | "lshr" | "ashr" | "udiv" | "sdiv" | "urem" | "srem" => self.value(bits, depth),
            _ => self.operand(bits, depth),
        };
        self.binary(&format!("{op} {flags}"), bits, &a, &b)
    }
}

/// Carry chains.
impl Writer {
    /// Now and then the wrong one.
    fn usually<'a>(&mut self, right: &'a str, wrong: &'a str) -> &'a str {
        let choices = if self.rng.u8(..12) == 0 { wrong } else { right };
        self.pick(choices)
    }

    /// Adds `%b` and a carry to `word`, or takes them from it. Gives the result and the next carry.
    fn limb(&mut self, word: &str, carry: &str) -> (String, String) {
        let (width, op) = (self.width, self.pick("add,sub"));
        let [first, second] = if self.rng.bool() { ["%b", carry] } else { [carry, "%b"] };
        if self.rng.u8(..3) == 0 {
            return self.wide_limb(op, [word, first, second]);
        }
        let (partial, early) = self.step(op, word, first);
        let (sum, late) = self.step(op, &partial, second);
        if self.rng.bool() {
            let join = self.usually("or,xor", "and");
            let flag = self.binary(join, 1, &early, &late);
            return (sum, self.cast("zext", &flag, 1, width));
        }
        let [early, late] = [early, late].map(|flag| {
            let extension = self.usually("zext", "sext");
            self.cast(extension, &flag, 1, width)
        });
        let join = self.usually("add,or,xor,add nuw nsw", "sub");
        (sum, self.binary(join, width, &early, &late))
    }

    fn wide_limb(&mut self, op: &str, words: [&str; 3]) -> (String, String) {
        let (width, wide) = (self.width, 2 * self.width);
        let [a, b, c] = words.map(|word| {
            let extension = self.usually("zext", "sext");
            self.cast(extension, word, width, wide)
        });
        let partial = self.binary(op, wide, &a, &b);
        let (total, shift) = (self.binary(op, wide, &partial, &c), self.pick("lshr,ashr"));
        let high = self.binary(shift, wide, &total, &width.to_string());
        let [sum, high] = [total, high].map(|value| self.cast("trunc", &value, wide, width));
        (sum, if op == "sub" { self.binary("and", width, &high, "1") } else { high })
    }

    /// The result of one addition or subtraction, and whether it wrapped.
    fn step(&mut self, op: &str, a: &str, b: &str) -> (String, String) {
        let width = self.width;
        if self.rng.u8(..3) == 0 {
            let (pair, order) = (format!("{{i{width}, i1}}"), self.usually("u", "s"));
            let both = self
                .emit(0, format!("call {pair} @llvm.{order}{op}.with.overflow.i{width}(i{width} {a}, i{width} {b})"));
            return (
                self.emit(width, format!("extractvalue {pair} {both}, 0")),
                self.emit(1, format!("extractvalue {pair} {both}, 1")),
            );
        }
        let result = self.binary(op, width, a, b);
        let (less, greater) = match (op, self.rng.bool()) {
            ("add", either) => (&*result, if either { a } else { b }),
            (_, either) => (a, if either { b } else { &*result }),
        };
        let (predicates, left, right) = match self.rng.bool() {
            true => (self.usually("icmp ult", "icmp ule,icmp slt"), less, greater),
            false => (self.usually("icmp ugt", "icmp uge,icmp ne"), greater, less),
        };
        let flag = self.binary(predicates, width, left, right);
        (result, flag)
    }
}
