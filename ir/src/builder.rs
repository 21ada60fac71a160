//! Builds instructions at a position, each with the source location of what it replaces.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::{
    Access, ApInt, BinOp, BlockId, CallSite, CastOp, Flags, FloatPredicate, Function, InstId, InstSpec, IntPredicate,
    Loc, Op, OverflowOp, Position, Signedness, Type, UnOp, Value, Values, fold,
};

/// A few values, such as an instruction's operands.
pub type ValueList = SmallVec<[Value; 4]>;

/// Dereferences to its function, for types and constants.
pub struct Builder<'f> {
    func: &'f mut Function,
    pub position: Position,
    pub loc: Loc,
    /// How many more [folds](crate::fold) may start within one another. Zero builds exactly what is asked for.
    pub(crate) fold_depth: u8,
}

impl Deref for Builder<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.func
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Function {
        self.func
    }
}

macro_rules! binary_shorthands {
    ($($name:ident: $op:ident),*) => {$(
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.binary(BinOp::$op, a, b)
        }
    )*};
}

impl<'f> Builder<'f> {
    pub fn before(func: &'f mut Function, inst: InstId) -> Self {
        Self { loc: func.loc(inst), position: Position::Before(inst), func, fold_depth: 0 }
    }

    /// At the first place that the instruction's results are available in.
    pub fn after(func: &'f mut Function, inst: InstId) -> Self {
        let next = match func.op(inst) {
            Op::Phi => func.first_after_phis(func.block_of(inst)),
            _ => func.next_inst(inst).unwrap_or_else(|| func.first_after_phis(func.targets(inst)[0])),
        };
        Self { loc: func.loc(inst), ..Self::before(func, next) }
    }

    /// At the first place that `value` is available in.
    pub fn after_definition(func: &'f mut Function, value: Value) -> Self {
        match func.def_inst(value) {
            Some(inst) => Self::after(func, inst),
            None => Self::before(func, func.first_after_phis(func.entry())),
        }
    }

    pub fn at_end(func: &'f mut Function, block: BlockId, loc: Loc) -> Self {
        Self { func, position: Position::End(block), loc, fold_depth: 0 }
    }

    /// Makes the methods that return values [fold](crate::fold) what they can, so these may be old values or constants.
    pub fn folding(self) -> Self {
        Self { fold_depth: fold::MAX_DEPTH, ..self }
    }

    pub fn block(&self) -> BlockId {
        match self.position {
            Position::Before(inst) => self.block_of(inst),
            Position::End(block) => block,
        }
    }

    /// Goes on at the end of `block`.
    pub fn switch_to(&mut self, block: BlockId) {
        self.position = Position::End(block);
    }

    /// Any instruction.
    pub fn inst(&mut self, op: Op, args: &[Value], results: &[Type], targets: &[BlockId]) -> InstId {
        self.func.insert(self.position, InstSpec { op, flags: Flags::empty(), args, results, targets, loc: self.loc })
    }

    /// Any instruction that names no block.
    pub fn values(&mut self, op: Op, flags: Flags, args: &[Value], results: &[Type]) -> ValueList {
        fold::simplify(self, op, args, results).unwrap_or_else(|| {
            let inst =
                self.func.insert(self.position, InstSpec { op, flags, args, results, targets: &[], loc: self.loc });
            self.results(inst).collect()
        })
    }

    /// Any instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.values(op, Flags::empty(), args, &[ty])[0]
    }

    /// Any instruction with two results.
    pub fn pair(&mut self, op: Op, args: &[Value], types: [Type; 2]) -> (Value, Value) {
        let results = self.values(op, Flags::empty(), args, &types);
        (results[0], results[1])
    }

    pub fn unary(&mut self, op: UnOp, value: Value) -> Value {
        self.value(Op::Unary(op), &[value], self.ty(value))
    }

    pub fn freeze(&mut self, value: Value) -> Value {
        self.unary(UnOp::Freeze, value)
    }

    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    pub fn binary_imm(&mut self, op: BinOp, a: Value, b: impl Into<i64>) -> Value {
        let b = self.func.int(self.func.ty(a), b.into());
        self.binary(op, a, b)
    }

    binary_shorthands!(add: Add, sub: Sub, mul: Mul, and: And, or: Or, xor: Xor, shl: Shl, lshr: LShr, ashr: AShr);

    /// A binary operation with `b` in every lane.
    pub fn binary_bits(&mut self, op: BinOp, a: Value, b: ApInt) -> Value {
        let b = self.func.splat_bits(self.func.ty(a), b);
        self.binary(op, a, b)
    }

    /// The wrapped result, and whether it wrapped.
    pub fn overflow(&mut self, op: OverflowOp, a: Value, b: Value) -> (Value, Value) {
        self.pair(Op::Overflow(op), &[a, b], [self.ty(a), self.ty(a).with_element(Type::I1)])
    }

    /// The low and the high half of the product.
    pub fn mul_wide(&mut self, signedness: Signedness, a: Value, b: Value) -> (Value, Value) {
        self.pair(Op::MulWide(signedness), &[a, b], [self.ty(a); 2])
    }

    /// The sign of `value` in every bit.
    pub fn sign_mask(&mut self, value: Value) -> Value {
        self.binary_imm(BinOp::AShr, value, self.ty(value).element_bits() - 1)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_imm(BinOp::Xor, value, -1)
    }

    pub fn neg(&mut self, value: Value) -> Value {
        let zero = self.func.zero(self.func.ty(value));
        self.sub(zero, value)
    }

    /// Gives `value` itself if it has the type already.
    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.ty(value) == to { value } else { self.value(Op::Cast(op), &[value], to) }
    }

    /// Extends or truncates integers.
    pub fn resize(&mut self, value: Value, to: Type, signedness: Signedness) -> Value {
        let shrinks = to.element_bits() < self.ty(value).element_bits();
        self.cast(if shrinks { CastOp::Trunc } else { signedness.extension() }, value, to)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        self.value(Op::ICmp(predicate), &[a, b], self.ty(a).with_element(Type::I1))
    }

    pub fn icmp_imm(&mut self, predicate: IntPredicate, a: Value, b: impl Into<i64>) -> Value {
        let b = self.func.int(self.func.ty(a), b.into());
        self.icmp(predicate, a, b)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        self.value(Op::FCmp(predicate), &[a, b], self.ty(a).with_element(Type::I1))
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.value(Op::Select, &[condition, then, otherwise], self.ty(then))
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let index = self.int(Type::I64, lane.into());
        self.value(Op::ExtractElement, &[vector, index], self.ty(vector).element())
    }

    pub fn insert_lane(&mut self, vector: Value, value: Value, lane: u32) -> Value {
        let index = self.int(Type::I64, lane.into());
        self.value(Op::InsertElement, &[vector, value, index], self.ty(vector))
    }

    /// `pointer` plus `bytes`.
    pub fn offset(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let ty = self.ty(pointer);
        let index = self.int(ty.with_element(Type::I64), bytes);
        self.value(Op::PtrAdd { stride: 1 }, &[pointer, index], ty)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.load_with(Flags::empty(), ty, pointer, access)
    }

    pub fn load_with(&mut self, flags: Flags, ty: Type, pointer: Value, access: Access) -> Value {
        self.values(Op::Load(access), flags, &[pointer], &[ty])[0]
    }

    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> InstId {
        self.inst(Op::Store(access), &[value, pointer], &[], &[])
    }

    /// A slot of the frame. It goes to the top of the entry block, wherever the builder is.
    pub fn stack_slot(&mut self, crate::Layout { size, align }: crate::Layout) -> Value {
        let top = self.first_inst(self.entry()).map_or(Position::End(self.entry()), Position::Before);
        let count = self.int(Type::I64, 1);
        Builder { func: self.func, position: top, ..*self }.value(Op::Alloca { size, align }, &[count], Type::PTR)
    }

    pub fn call(&mut self, site: CallSite, callee: Value, args: &[Value]) -> Values {
        let results: SmallVec<[Type; 2]> = site.signature.result.types().collect();
        let operands: SmallVec<[Value; 8]> = [callee].iter().chain(args).copied().collect();
        let call = self.calls.push(site);
        let inst = self.inst(Op::Call(call), &operands, &results, &[]);
        self.results(inst)
    }

    /// More operands may follow through [`Function::set_incoming`].
    pub fn phi(&mut self, ty: Type, incoming: &[(BlockId, Value)]) -> InstId {
        let phi = self.inst(Op::Phi, &[], &[ty], &[]);
        self.set_incoming(phi, incoming.iter().copied());
        phi
    }

    pub fn jump(&mut self, target: BlockId) -> InstId {
        self.inst(Op::Jump, &[], &[], &[target])
    }

    pub fn branch(&mut self, condition: Value, then: BlockId, otherwise: BlockId) -> InstId {
        self.inst(Op::Branch, &[condition], &[], &[then, otherwise])
    }

    pub fn ret(&mut self, values: &[Value]) -> InstId {
        self.inst(Op::Return, values, &[], &[])
    }
}
