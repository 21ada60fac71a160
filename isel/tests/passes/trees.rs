//! Generates integer expressions, for the passes that change their width.

use fastrand::Rng;

use crate::harness::function;

/// The body of a function of `%a` and `%b`, and of `%c`, an `i2`.
pub struct Trees<'a> {
    pub rng: &'a mut Rng,
    /// The width of the expressions, and the one that the pass should change it to.
    bits: u32,
    other_bits: u32,
    param_bits: u32,
    lanes: Option<u32>,
    pub operators: &'a [&'a str],
    /// Each leaf is made in one of these ways.
    pub leaves: &'a [Leaf],
    /// Values that a later node may use again.
    shared: Option<Vec<String>>,
    text: String,
    block: String,
    next_name: u32,
}

#[derive(Clone, Copy)]
pub enum Leaf {
    Constant,
    /// A cast from the other width.
    Cast,
    /// A cast from any width.
    AnyCast,
    Opaque,
}

pub const WRAPPING: &[&str] = &["add", "sub", "mul", "and", "or", "xor", "shl", "select", "phi"];
pub const ALL: &[&str] = &[
    "add",
    "add nuw",
    "add nsw",
    "sub",
    "sub nuw",
    "sub nsw",
    "mul",
    "mul nsw",
    "mul nuw",
    "and",
    "and",
    "or",
    "or disjoint",
    "xor",
    "shl",
    "shl nuw",
    "shl nsw",
    "lshr",
    "lshr",
    "lshr exact",
    "ashr",
    "udiv",
    "urem",
    "umin",
    "umax",
    "smin",
    "smax",
    "select",
    "phi",
];

impl<'a> Trees<'a> {
    /// For half of the seeds, the parameters are small enough to try all of their values.
    pub fn new(rng: &'a mut Rng, bits: u32, other_bits: u32) -> Self {
        let param_bits = if rng.bool() { 3 } else { 64 };
        let (text, block) = ("entry:\n".to_owned(), "entry".to_owned());
        let leaves = &[Leaf::Constant, Leaf::Cast];
        Self {
            rng,
            bits,
            other_bits,
            param_bits,
            lanes: None,
            operators: ALL,
            leaves,
            shared: None,
            text,
            block,
            next_name: 0,
        }
    }

    pub fn in_vectors(self) -> Self {
        Self { lanes: Some(2), ..self }
    }

    pub fn sharing_nodes(self) -> Self {
        Self { shared: Some(Vec::new()), ..self }
    }

    pub fn tree(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let [a, b] = [depth - 1, self.rng.u32(..depth)].map(|depth| self.tree(depth));
        let node = self.node(&a, &b);
        self.shared.iter_mut().for_each(|shared| shared.push(node.clone()));
        node
    }

    /// A tree that goes round a loop three times, with its last value as one of its leaves.
    pub fn cycle(&mut self, depth: u32) -> String {
        let (start, ty, entering) = (self.leaf(), self.ty(self.bits), self.block.clone());
        self.text += &format!("br label %loop\nloop:\n%carried = phi {ty} [{start}, %{entering}], [%last, %latch]\n");
        self.text += &format!("%trips = phi i2 [0, %{entering}], [%more, %latch]\n");
        self.block = "loop".to_owned();
        self.shared.iter_mut().for_each(|shared| shared.push("%carried".to_owned()));
        let tree = self.tree(depth);
        let last = self.node("%carried", &tree);
        self.text = self.text.replace("%last", &last);
        self.text += "br label %latch\nlatch:\n%more = add i2 %trips, 1\n%again = icmp ne i2 %more, -1\n";
        self.text += "br i1 %again, label %loop, label %done\ndone:\n";
        self.block = "done".to_owned();
        last
    }

    pub fn cast(&mut self, extension: &str, value: &str, from: u32, to: u32) -> String {
        let op = if to < from { "trunc" } else { extension };
        if from == to {
            value.to_owned()
        } else {
            self.emit(format!("{op} {} {value} to {}", self.ty(from), self.ty(to)))
        }
    }

    /// An `i64` that depends on `value` through one of the users that a change of width must serve.
    pub fn observe(&mut self, value: &str) -> String {
        let (ty, extension) = (self.ty(self.bits), self.extension());
        let narrow = self.bits.min(self.other_bits);
        let (seen, bits) = match self.rng.u8(..6) {
            0 => (self.emit(format!("call {ty} @llvm.bitreverse.i1({ty} {})", self.shared_or(value))), self.bits),
            1 => (self.emit(format!("and {ty} {value}, {}", u64::MAX >> (64 - narrow))), self.bits),
            2 => {
                let shifted = self.emit(format!("shl {ty} {value}, {}", self.bits - narrow));
                (self.emit(format!("ashr {ty} {shifted}, {}", self.bits - narrow)), self.bits)
            }
            3 => {
                let (other, predicate) = (self.leaf(), self.rng.choice(["eq", "ult", "uge", "slt", "sgt"]).unwrap());
                (self.emit(format!("icmp {predicate} {ty} {value}, {other}")), 1)
            }
            _ => {
                let bits = self.rng.choice([self.other_bits, self.other_bits, 5, 40]).unwrap();
                (self.cast(extension, value, self.bits, bits), bits)
            }
        };
        self.cast("zext", &seen, bits, 64)
    }

    /// The result is defined at least where `%c` is zero, whatever flags the tree breaks.
    pub fn finish(self, value: &str, bits: u32) -> String {
        let (ty, param) = (self.ty(bits), format!("i{}", self.param_bits));
        let body =
            format!("{}%skip = icmp eq i2 %c, 0\n%r = select i1 %skip, {ty} zeroinitializer, {ty} {value}", self.text);
        function(&ty, &[&param, &param, "i2"], &body)
    }

    pub fn emit(&mut self, operation: String) -> String {
        self.next_name += 1;
        self.text += &format!("%v{} = {operation}\n", self.next_name);
        format!("%v{}", self.next_name)
    }

    fn node(&mut self, a: &str, b: &str) -> String {
        let (ty, operator) = (self.ty(self.bits), *self.rng.choice(self.operators).unwrap());
        let operation = match operator.split(' ').next().unwrap() {
            "shl" | "lshr" | "ashr" => format!("{operator} {ty} {a}, {}", self.shift_amount()),
            "udiv" | "urem" => format!("{operator} {ty} {a}, {}", self.divisor()),
            "umin" | "umax" | "smin" | "smax" => format!("call {ty} @llvm.{operator}.i1({ty} {a}, {ty} {b})"),
            "select" => format!("select i1 {}, {ty} {a}, {ty} {b}", self.condition()),
            "phi" => {
                let condition = self.condition();
                let (arm, join) = (format!("arm{}", self.next_name), format!("join{}", self.next_name));
                self.text +=
                    &format!("br i1 {condition}, label %{arm}, label %{join}\n{arm}:\nbr label %{join}\n{join}:\n");
                format!("phi {ty} [{a}, %{arm}], [{b}, %{}]", std::mem::replace(&mut self.block, join))
            }
            _ => format!("{operator} {ty} {a}, {b}"),
        };
        self.emit(operation)
    }

    fn leaf(&mut self) -> String {
        match *self.rng.choice(self.leaves).unwrap() {
            _ if self.shared.as_ref().is_some_and(|shared| !shared.is_empty()) && self.rng.u8(..4) == 0 => {
                self.rng.choice(self.shared.as_ref().unwrap()).unwrap().clone()
            }
            Leaf::Constant => {
                let edge = 1i128 << (self.bits.min(self.other_bits) - self.rng.u32(..2));
                let value = self.rng.choice([0, 1, -1, 6, -7, edge, edge - 1, -edge]).unwrap();
                self.constant(value)
            }
            Leaf::Cast => self.cast_of_input(self.other_bits),
            Leaf::AnyCast => {
                let bits = self.rng.u32(1..=64);
                self.cast_of_input(bits)
            }
            Leaf::Opaque => self.input(self.bits),
        }
    }

    fn cast_of_input(&mut self, bits: u32) -> String {
        let (input, extension) = (self.input(bits), self.extension());
        self.cast(extension, &input, bits, self.bits)
    }

    /// A value that nothing is known of, with bits set all the way up.
    fn input(&mut self, bits: u32) -> String {
        let (param, lanes) = (self.rng.choice(["%a", "%b"]).unwrap(), self.lanes.take());
        let mut value = self.cast("sext", param, self.param_bits, 64);
        if self.rng.bool() {
            let factor = self.rng.i64(..);
            value = self.emit(format!("mul i64 {value}, {factor}"));
        }
        value = self.cast("sext", &value, 64, bits);
        value = self.emit(format!("call i{bits} @llvm.fshl.i1(i{bits} {value}, i{bits} {value}, i{bits} 0)"));
        self.lanes = lanes;
        match lanes {
            Some(_) => self.emit(format!("insertelement {} splat (i{bits} -1), i{bits} {value}, i32 1", self.ty(bits))),
            None => value,
        }
    }

    fn shift_amount(&mut self) -> String {
        let limit = self.rng.choice([3, self.other_bits, self.other_bits + 2]).unwrap().min(self.bits);
        let amount = self.rng.u32(..limit);
        let amount = self.constant(amount.into());
        if self.rng.u8(..5) > 0 {
            return amount;
        }
        let input = self.input(self.bits);
        self.emit(format!("and {} {input}, {amount}", self.ty(self.bits)))
    }

    fn divisor(&mut self) -> String {
        let (input, one) = (self.cast_of_input(self.other_bits), self.constant(1));
        self.emit(format!("or {} {input}, {one}", self.ty(self.bits)))
    }

    fn condition(&mut self) -> String {
        let predicate = self.rng.choice(["slt", "ult", "eq"]).unwrap();
        self.emit(format!("icmp {predicate} i{} %a, %b", self.param_bits))
    }

    fn shared_or(&self, value: &str) -> String {
        self.shared.iter().flatten().next().map_or(value, String::as_str).to_owned()
    }

    fn extension(&mut self) -> &'static str {
        self.rng.choice(["zext", "zext", "sext"]).unwrap()
    }

    fn constant(&self, value: i128) -> String {
        let value = value << (128 - self.bits) >> (128 - self.bits);
        if self.lanes.is_some() { format!("splat (i{} {value})", self.bits) } else { value.to_string() }
    }

    fn ty(&self, bits: u32) -> String {
        self.lanes.map_or(format!("i{bits}"), |lanes| format!("<{lanes} x i{bits}>"))
    }
}
