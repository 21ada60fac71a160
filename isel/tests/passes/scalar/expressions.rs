//! Random expressions over two numbers of a few bits, with random flags, on all arguments.

use fastrand::Rng;

use super::{checked, size};
use crate::harness::{function, parse};

const WIDTH: u32 = 4;

struct Expressions {
    rng: Rng,
    lines: Vec<String>,
    /// With their widths.
    values: Vec<(u32, String)>,
}

impl Expressions {
    fn pick(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(words.split(',').collect::<Vec<_>>()).unwrap()
    }

    fn emit(&mut self, width: u32, instruction: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("{name} = {instruction}"));
        self.values.push((width, name.clone()));
        name
    }

    fn constant(&mut self, width: u32) -> String {
        let any = self.rng.u32(..1 << width);
        let number = self.rng.choice([0, 1, 2, (1 << width) - 1, 1 << (width - 1), any, any, any]).unwrap();
        (number % (1 << width)).to_string()
    }

    /// Half of the time a constant. Rules look for repeated operands, so old values come back often.
    fn operand(&mut self, width: u32, depth: u32) -> String {
        if self.rng.bool() { self.constant(width) } else { self.value(width, depth) }
    }

    fn value(&mut self, width: u32, depth: u32) -> String {
        let old: Vec<String> = self.values.iter().filter(|old| old.0 == width).map(|old| old.1.clone()).collect();
        match self.rng.choice(old) {
            Some(old) if depth == 0 || self.rng.u8(..8) == 0 => old,
            None if depth == 0 => self.cast(width, WIDTH, 0),
            _ => self.operation(width, depth - 1),
        }
    }

    fn operation(&mut self, width: u32, depth: u32) -> String {
        let other = self.rng.choice([1, 2, WIDTH, WIDTH, WIDTH, 6]).unwrap();
        let instruction = match self.rng.u8(..10) {
            0..6 if width == 1 => {
                let predicate = self.pick("eq,ne,eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge,samesign ult");
                format!("icmp {predicate} i{other} {}, {}", self.value(other, depth), self.operand(other, depth))
            }
            0..2 | 9 if other != width => return self.cast(width, other, depth),
            2 | 6 => {
                let (condition, then) = (self.value(1, depth), self.operand(width, depth / 2));
                format!("select i1 {condition}, i{width} {then}, i{width} {}", self.operand(width, depth))
            }
            _ => self.binary(width, depth),
        };
        self.emit(width, instruction)
    }

    fn binary(&mut self, width: u32, depth: u32) -> String {
        let op = self.pick("add,add,add,sub,sub,mul,and,and,or,xor,shl,shl,lshr,ashr,udiv,sdiv,urem,srem");
        let flags = match op {
            "add" | "sub" | "mul" | "shl" => self.pick(",,nsw,nuw,nuw nsw"),
            "lshr" | "ashr" | "udiv" | "sdiv" => self.pick(",,exact"),
            "or" => self.pick(",,disjoint"),
            _ => "",
        };
        let left = if self.rng.u8(..6) == 0 { self.constant(width) } else { self.value(width, depth) };
        let is_shift = matches!(op, "shl" | "lshr" | "ashr") && self.rng.u8(..4) > 0;
        let right = if is_shift { self.rng.u32(..width).to_string() } else { self.operand(width, depth) };
        format!("{op} {flags} i{width} {left}, {right}")
    }

    fn cast(&mut self, to: u32, from: u32, depth: u32) -> String {
        let op = self.pick(if to < from { "trunc,trunc,trunc nuw,trunc nsw" } else { "zext,zext,sext,sext,zext nneg" });
        let operand = self.value(from, depth);
        self.emit(to, format!("{op} i{from} {operand} to i{to}"))
    }
}

fn generate(seed: u64) -> String {
    let values = vec![(WIDTH, "%a".to_owned()), (WIDTH, "%b".to_owned())];
    let mut all = Expressions { rng: Rng::with_seed(seed), lines: Vec::new(), values };
    let (width, depth) = (all.rng.choice([1, WIDTH]).unwrap(), all.rng.u32(1..4));
    let root = all.operation(width, depth);
    let body = format!("{}\n%r = bitcast i{width} {root} to i{width}", all.lines.join("\n"));
    function(&format!("i{width}"), &["i4", "i4"], &body)
}

/// `MINICC_EXPRESSIONS=100000` tries more.
#[test]
fn simplified_expressions_keep_their_values() {
    let seeds = std::env::var("MINICC_EXPRESSIONS").map_or(1500, |count| count.parse().unwrap());
    let shrinks =
        |text: &String| checked(text, &["simplify"]).is_some_and(|after| size(&after) + 1 < size(&parse(text)));
    let shrunk = (0..seeds).map(generate).filter(shrinks).count() as u64;
    assert!(3 * shrunk > seeds, "only {shrunk} of {seeds} expressions shrank");
}

/// Folding may give the signed minimum for the poison, so the division has to count as undefined beforehand.
#[test]
fn dividing_poison_by_minus_one_is_undefined() {
    let is_defined = |divisor| {
        let body = format!("%x = add nsw i4 7, 1\n%y = srem i4 %x, {divisor}\n%r = select i1 %a, i4 0, i4 %y");
        checked(&function("i4", &["i1"], &body), &["simplify"]).is_some()
    };
    assert_eq!([is_defined(-1), is_defined(3)], [false, true]);
}
