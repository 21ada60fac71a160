//! Combinations of integer operations that selectors and combines look for, which chance alone would seldom make.

use ir::{ApInt, BinOp, InlineAsm, IntPredicate, Op, OverflowOp, Signature, Type, Value};

use super::body::Body;
use super::palette::MACHINE_INTS;
use super::program::Dialect;

impl Body<'_, '_> {
    pub fn bit_trick(&mut self, ty: Type) -> Option<Value> {
        let (value, width) = (self.value(ty), ty.element_bits());
        let (op, other) = match self.rng.u8(..9) {
            0 => return Some(self.build.not(value)),
            1 => return Some(self.build.neg(value)),
            2 => (self.pick(&[BinOp::And, BinOp::Xor]), self.build.binary_imm(BinOp::Add, value, -1)),
            3 => (BinOp::And, self.build.neg(value)),
            4 => {
                let other = if self.rng.bool() { self.value(ty) } else { self.single_bit(ty) };
                (self.pick(&[BinOp::And, BinOp::Or]), self.build.not(other))
            }
            5 => (self.pick(&[BinOp::Or, BinOp::Xor]), self.single_bit(ty)),
            6 => {
                let bit = self.single_bit(ty);
                (BinOp::And, self.build.binary_imm(BinOp::Add, bit, -1))
            }
            7 => {
                let (amount, mask) = (self.shift_amount(ty), ApInt::low_ones(width, self.rng.u32(1..=width)));
                let (field, mask) = (self.build.lshr(value, amount), self.build.splat_bits(ty, mask));
                return Some(self.build.and(field, mask));
            }
            _ => {
                let (amount, op) = (self.shift_amount(ty), self.pick(&[BinOp::AShr, BinOp::LShr]));
                let raised = self.build.shl(value, amount);
                return Some(self.build.binary(op, raised, amount));
            }
        };
        Some(self.build.binary(op, value, other))
    }

    pub fn single_bit(&mut self, ty: Type) -> Value {
        let (one, amount) = (self.build.int(ty, 1), self.shift_amount(ty));
        self.build.shl(one, amount)
    }

    /// `base + index * scale + offset`, as an address mode computes it.
    pub fn scaled_sum(&mut self, ty: Type) -> Option<Value> {
        let [index, base] = (ty.element_bits() > 4).then(|| self.operands(ty))?;
        let scaled = match self.rng.bool() {
            true => self.build.binary_imm(BinOp::Shl, index, self.rng.u8(1..=4)),
            false => self.build.binary_imm(BinOp::Mul, index, self.rng.u8(2..=10)),
        };
        let op = self.pick(&[BinOp::Add, BinOp::Add, BinOp::Or, BinOp::Sub]);
        let (sum, offset) = (self.build.binary(op, scaled, base), self.constant(ty));
        Some(if self.rng.bool() { self.build.add(sum, offset) } else { sum })
    }

    /// A rotate or a funnel shift, written with shifts.
    pub fn shifted_rotate(&mut self, ty: Type) -> Option<Value> {
        let width = ty.element_bits();
        let high = (width > 1).then(|| self.value(ty))?;
        let low = if self.chance(70) { high } else { self.value(ty) };
        let [left, right] = if width.is_power_of_two() && self.rng.bool() {
            let amount = self.value(ty);
            [amount, self.build.neg(amount)].map(|amount| self.build.binary_imm(BinOp::And, amount, width - 1))
        } else {
            let amount = self.rng.u32(1..width);
            [amount, width - amount].map(|amount| self.build.int(ty, amount.into()))
        };
        let (high, low) = (self.build.shl(high, left), self.build.lshr(low, right));
        Some(self.build.or(high, low))
    }

    pub fn high_product(&mut self, ty: Type) -> Option<Value> {
        let (args, signedness) = ((ty.bits() <= 128).then(|| self.operands(ty))?, self.signedness());
        if self.has_own_operations(ty) && self.rng.bool() {
            let (low, high) = self.build.pair(Op::MulWide(signedness), &args, [ty, ty]);
            self.pool.push(low);
            return Some(high);
        }
        let wide = ty.with_element(Type::int(2 * ty.element_bits()));
        let [a, b] = args.map(|arg| self.build.resize(arg, wide, signedness));
        let product = self.build.mul(a, b);
        if self.rng.bool() {
            self.pool.push(self.build.resize(product, ty, signedness));
        }
        let high = self.build.binary_imm(BinOp::LShr, product, ty.element_bits());
        Some(self.build.resize(high, ty, signedness))
    }

    /// Empty inline assembly, which hides a value from the optimizer.
    pub fn barrier(&mut self, ty: Type) -> Option<Value> {
        let value = MACHINE_INTS.contains(&ty).then(|| self.value(ty))?;
        let (signature, side_effects) = (Signature::new([ty], ty), self.rng.bool());
        let asm = InlineAsm {
            signature,
            template: String::new(),
            constraints: "=r,0".into(),
            side_effects,
            is_convergent: false,
            aligns_stack: false,
            dialect: ir::asm::Dialect::Plain,
        };
        let asm = self.build.asms.push(asm);
        Some(self.build.value(Op::InlineAsm(asm), &[value], ty))
    }

    fn has_own_operations(&self, ty: Type) -> bool {
        self.program.dialect != Dialect::Llvm && matches!(ty, Type::I32 | Type::I64)
    }

    /// Adds or subtracts numbers of several limbs, at times with other work between the links.
    pub fn carry_chain(&mut self) {
        let (ty, adds) = (self.pick(&[Type::I32, Type::I64, Type::I64]), self.rng.bool());
        let operands_first = self.chance(60);
        let early: Vec<_> = (0..self.rng.usize(2..=3)).map(|_| operands_first.then(|| self.limbs(ty))).collect();
        let mut carry = if self.rng.bool() { self.build.zero(Type::I1) } else { self.condition(Type::I1) };
        let mut results = Vec::new();
        for limbs in early {
            let limbs = limbs.unwrap_or_else(|| self.limbs(ty));
            let (result, carry_out) = self.carry_link(ty, adds, limbs, carry);
            results.push(result);
            carry = carry_out;
        }
        if self.has_own_operations(ty) && self.chance(20) {
            results = self.repack(ty, &results);
        }
        self.pool.extend(results.into_iter().chain([carry]));
    }

    /// Often equal or complementary, so that a carry runs through them.
    fn limbs(&mut self, ty: Type) -> [Value; 2] {
        let [a, b] = self.comparands(ty);
        [a, if self.chance(30) { self.build.not(b) } else { b }]
    }

    fn carry_link(&mut self, ty: Type, adds: bool, [a, b]: [Value; 2], carry: Value) -> (Value, Value) {
        if self.has_own_operations(ty) && self.rng.bool() {
            return self.build.pair(if adds { Op::AddCarry } else { Op::SubBorrow }, &[a, b, carry], [ty, Type::I1]);
        }
        let by_compare = self.chance(30);
        let carry = self.build.resize(carry, ty, ir::Signedness::Unsigned);
        let mut step = |a, b| match (by_compare, adds) {
            (true, true) => {
                let sum = self.build.add(a, b);
                (sum, self.build.icmp(IntPredicate::Ult, sum, a))
            }
            (true, false) => (self.build.sub(a, b), self.build.icmp(IntPredicate::Ult, a, b)),
            (false, true) => self.build.pair(Op::Overflow(OverflowOp::UAdd), &[a, b], [ty, Type::I1]),
            (false, false) => self.build.pair(Op::Overflow(OverflowOp::USub), &[a, b], [ty, Type::I1]),
        };
        let (partial, first) = step(a, b);
        let (result, second) = step(partial, carry);
        (result, self.build.or(first, second))
    }

    /// Joins limbs, works on the whole, and splits it again.
    fn repack(&mut self, ty: Type, limbs: &[Value]) -> Vec<Value> {
        let whole = self.build.value(Op::Pack, limbs, Type::int(ty.bits() * limbs.len() as u32));
        let negated = self.build.neg(whole);
        let unpack = self.build.inst(Op::Unpack, &[negated], &vec![ty; limbs.len()], &[]);
        self.build.results(unpack).collect()
    }
}
