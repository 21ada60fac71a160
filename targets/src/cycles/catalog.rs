//! The operations that calibration times, each with the IR that exercises it.
//!
//! In that IR, `$x` is a value that the step before left, `$r` is the value for the next step, other names with a `$`
//! are the step's own, and `$y` or a type's name, as in `%i64`, is a value that the compiler cannot know. `T` is the type
//! of `$x`, `$y` and `$r`. A line `keep TYPE VALUE` demands a value, and `$a = hide TYPE VALUE` hides where it came from.

use ir::BinOp::*;
use ir::{Access, Align, CallId, CastOp, FloatPredicate, IntPredicate, Op, OverflowOp, Signedness, TernOp, Type, UnOp};
use isel::cost::Opcode;

pub type Key = (Opcode, Type);

const WORDS: &[Type] = &[Type::I32, Type::I64];
const INTS: &[Type] = &[Type::I8, Type::I16, Type::I32, Type::I64];
const FLOATS: &[Type] = &[Type::F32, Type::F64];
const INT_VECTORS: &[Type] = &[Type::I8.vector(16), Type::I16.vector(8), Type::I32.vector(4), Type::I64.vector(2)];
const FLOAT_VECTORS: &[Type] = &[Type::F32.vector(4), Type::F64.vector(2)];
const ACCESS: Access = Access::aligned(Align::ONE);
pub const ADD: Op = Op::Binary(Add);
pub const LOAD: Op = Op::Load(ACCESS);
const ICMP: Op = Op::ICmp(IntPredicate::Eq);
const FCMP: Op = Op::FCmp(FloatPredicate::Oeq);

pub fn key(op: Op, ty: Type) -> Key {
    (op.into(), ty)
}

/// Some lines of IR that can be repeated.
#[derive(Clone)]
pub struct Step {
    pub ty: Type,
    pub text: String,
}

pub struct Recipe {
    pub key: Key,
    /// For the latency. Without one, the operation has no result to wait for.
    pub chain: Option<Step>,
    /// For the throughput, if the chain's step does more than the operation.
    pub alone: Option<Step>,
    /// What else the chain's step does. Each has an earlier recipe.
    pub helpers: Vec<Key>,
    /// The chain's step is a round trip, and the operation is one of its two ways.
    pub is_round_trip: bool,
}

impl Recipe {
    /// The step for independent streams, and what it does besides the operation.
    pub fn stream(&self) -> (&Step, &[Key]) {
        match (&self.alone, &self.chain) {
            (Some(alone), _) => (alone, &[]),
            (None, chain) => (chain.as_ref().expect("a recipe has a step"), &self.helpers),
        }
    }

    fn alone(op: Op, ty: Type, text: impl Into<String>) -> Self {
        let alone = Some(Step { ty, text: text.into() });
        Self { key: (op.into(), ty), chain: None, alone, helpers: Vec::new(), is_round_trip: false }
    }

    fn chain(op: Op, ty: Type, text: impl Into<String>) -> Self {
        let recipe = Self::alone(op, ty, text);
        Self { chain: recipe.alone, alone: None, ..recipe }
    }

    fn with_chain(self, ty: Type, text: impl Into<String>) -> Self {
        Self { chain: Some(Step { ty, text: text.into() }), ..self }
    }

    fn helped_by(mut self, op: Op, ty: Type) -> Self {
        self.helpers.push((op.into(), ty));
        self
    }

    fn round_trip(self) -> Self {
        Self { is_round_trip: true, ..self }
    }
}

/// Each inner list is one operation on types that the same hardware serves, the widest last.
pub fn families() -> Vec<Vec<Recipe>> {
    let mut all = Vec::new();
    let mut add = |ops: &[Op], groups: &[&[Type]], recipe: fn(Op, Type) -> Recipe| {
        for &op in ops {
            all.extend(groups.iter().map(|types| types.iter().map(|&ty| recipe(op, ty)).collect()));
        }
    };
    add(&[Add, Sub, And, Or, Xor].map(Op::Binary), &[INTS, INT_VECTORS], binary);
    add(&[Op::Binary(Mul)], &[INTS], binary);
    add(&[Shl, LShr, AShr].map(Op::Binary), &[INTS], |op, ty| Recipe::chain(op, ty, format!("$r = {op} T $x, 3")));
    add(&[UDiv, SDiv, URem, SRem].map(Op::Binary), &[WORDS], division);
    add(&[UnOp::Bswap, UnOp::Ctpop].map(Op::Unary), &[WORDS], |op, ty| call(op, ty, "T $x"));
    add(&[UnOp::Ctlz, UnOp::Cttz].map(Op::Unary), &[WORDS], count_zeros);
    add(&[TernOp::Fshl, TernOp::Fshr].map(Op::Ternary), &[WORDS], |op, ty| call(op, ty, "T $x, T $y, T 3"));
    let overflows = {
        use OverflowOp::*;
        [UAdd, SAdd, USub, SSub, UMul, SMul].map(Op::Overflow)
    };
    add(&overflows, &[WORDS], |op, ty| with_two_results(op, ty, "i1", 0));
    add(&[Signedness::Unsigned, Signedness::Signed].map(Op::MulWide), &[WORDS], |op, ty| {
        with_two_results(op, ty, "T", 1)
    });
    add(&[Op::AddCarry, Op::SubBorrow], &[WORDS], with_carry);
    add(&[ICMP], &[INTS], compare);
    add(&[Op::Select], &[INTS], |op, ty| {
        Recipe::chain(op, ty, SELECT.replace("COMPARE", "icmp ult")).helped_by(ICMP, ty)
    });
    add(&[CastOp::ZExt, CastOp::SExt].map(Op::Cast), &[&[Type::I1], &INTS[..3]], extension);

    add(&[FAdd, FSub, FMul, FDiv].map(Op::Binary), &[FLOATS, FLOAT_VECTORS], binary);
    add(&[UnOp::Sqrt, UnOp::FAbs].map(Op::Unary), &[FLOATS], |op, ty| call(op, ty, "T $x"));
    add(&[Op::Unary(UnOp::FNeg)], &[FLOATS], |op, ty| Recipe::chain(op, ty, "$r = fneg T $x"));
    add(&[CastOp::Bitcast, CastOp::SiToFp].map(Op::Cast), &[WORDS], conversion);
    add(&[CastOp::Bitcast, CastOp::FpToSi].map(Op::Cast), &[FLOATS], conversion);
    add(&[Op::Cast(CastOp::FpExt)], &[&[Type::F32]], conversion);
    add(&[Op::Cast(CastOp::FpTrunc)], &[&[Type::F64]], conversion);
    add(&[FCMP], &[FLOATS], float_compare);
    add(&[Op::Select], &[FLOATS], |op, ty| {
        Recipe::chain(op, ty, SELECT.replace("COMPARE", "fcmp one")).helped_by(FCMP, ty)
    });
    add(&[Op::ExtractElement, Op::InsertElement], &[INT_VECTORS, FLOAT_VECTORS], lane);
    add(&[Op::Select], &[INT_VECTORS, FLOAT_VECTORS], vector_select);

    add(&[LOAD], &[INTS, FLOATS, INT_VECTORS, FLOAT_VECTORS], load);
    add(&[Op::Store(ACCESS)], &[INTS, FLOATS, INT_VECTORS, FLOAT_VECTORS], |op, ty| {
        Recipe::alone(op, ty, "store volatile T $y, ptr %scratch")
    });
    add(&[Op::Branch], &[&[Type::I1]], |op, ty| {
        Recipe::alone(op, ty, "$c = icmp eq i64 %i64, 0\nbr i1 $c, label %exit, label $on, !prof !0\nlabel $on")
    });
    add(&[Op::Call(CallId::from_u32(0))], &[&[Type::PTR]], |op, ty| Recipe::alone(op, ty, "call void @nothing()"));
    all
}

/// Takes one integer port and no register, and waits for nothing.
pub fn integer_filler() -> Step {
    Step { ty: Type::I32, text: "$a = sext i32 %i32 to i64\nkeep i64 $a".into() }
}

const SELECT: &str = "$c = COMPARE T $x, $y\n$r = select i1 $c, T $y, T $x";

fn binary(op: Op, ty: Type) -> Recipe {
    Recipe::chain(op, ty, format!("$r = {op} T $x, $y"))
}

fn call(op: Op, ty: Type, args: &str) -> Recipe {
    Recipe::chain(op, ty, format!("$r = call T @{op}.{}({args})", suffix(ty)))
}

/// A divider's time depends on its operands. These have a quotient of half the type's bits.
fn division(op: Op, ty: Type) -> Recipe {
    let text = format!("$q = {op} T $x, $y\n$r = or T $q, {}", 1_u64 << (ty.bits() - 2));
    Recipe::chain(op, ty, text).helped_by(Op::Binary(Or), ty)
}

fn count_zeros(op: Op, ty: Type) -> Recipe {
    let text = format!("$n = call T @{op}.{ty}(T $x, i1 true)\n$r = or T $n, $y");
    Recipe::chain(op, ty, text).helped_by(Op::Binary(Or), ty)
}

/// The chain goes through the result with this index.
fn with_two_results(op: Op, ty: Type, second: &str, index: usize) -> Recipe {
    let pair = format!("{{T, {second}}}");
    Recipe::chain(op, ty, format!("$p = call {pair} @{op}.{ty}(T $x, T $y)\n$r = extractvalue {pair} $p, {index}"))
}

fn with_carry(op: Op, ty: Type) -> Recipe {
    let first = Op::Overflow(if op == Op::AddCarry { OverflowOp::UAdd } else { OverflowOp::USub });
    let text = format!(
        "$p = call {{T, i1}} @{first}.{ty}(T $x, T $y)
         $s = extractvalue {{T, i1}} $p, 0
         $c = extractvalue {{T, i1}} $p, 1
         $q = call {{T, i1}} @{op}.{ty}(T $s, T $y, i1 $c)
         $r = extractvalue {{T, i1}} $q, 0"
    );
    Recipe::chain(op, ty, text).helped_by(first, ty)
}

/// A compare cannot be had without a user. It is a subtraction that keeps only the flags.
fn compare(op: Op, ty: Type) -> Recipe {
    Recipe::chain(op, ty, "$r = sub T $x, $y")
}

fn extension(op: Op, ty: Type) -> Recipe {
    if ty == Type::I1 {
        let recipe = Recipe::chain(op, ty, "").helped_by(ICMP, Type::I64);
        return recipe.with_chain(Type::I64, format!("$c = icmp ult T $x, $y\n$r = {op} i1 $c to T"));
    }
    let alone = Recipe::alone(op, ty, format!("$a = {op} T $y to i64\nkeep i64 $a"));
    alone.with_chain(Type::I64, format!("$n = trunc T $x to {ty}\n$h = hide {ty} $n\n$r = {op} {ty} $h to T"))
}

fn conversion(op: Op, ty: Type) -> Recipe {
    let twin = |types: &[Type]| types[usize::from(ty.bits() == 64)];
    let (to, back) = match op {
        Op::Cast(CastOp::FpExt) => (Type::F64, CastOp::FpTrunc),
        Op::Cast(CastOp::FpTrunc) => (Type::F32, CastOp::FpExt),
        Op::Cast(CastOp::SiToFp) => (twin(FLOATS), CastOp::FpToSi),
        Op::Cast(CastOp::FpToSi) => (twin(WORDS), CastOp::SiToFp),
        _ => (twin(if ty.is_int() { FLOATS } else { WORDS }), CastOp::Bitcast),
    };
    let alone = Recipe::alone(op, ty, format!("$a = {op} T $y to {to}\nkeep {to} $a"));
    alone.with_chain(ty, format!("$a = {op} T $x to {to}\n$h = hide {to} $a\n$r = {back} {to} $h to T")).round_trip()
}

fn float_compare(op: Op, ty: Type) -> Recipe {
    let int = Type::int(ty.bits());
    let text = format!("$c = fcmp ogt T $x, $y\n$n = zext i1 $c to {int}\n$r = bitcast {int} $n to T");
    Recipe::chain(op, ty, text).helped_by(Op::Cast(CastOp::ZExt), Type::I1).helped_by(Op::Cast(CastOp::Bitcast), int)
}

fn lane(op: Op, ty: Type) -> Recipe {
    let element = ty.element();
    let alone = match op {
        Op::ExtractElement => format!("$e = extractelement T $y, i64 1\nkeep {element} $e"),
        _ => format!("$r = insertelement T $x, {element} %{}, i64 1", suffix(element)),
    };
    let chain = format!(
        "$e = extractelement T $x, i64 1\n$h = hide {element} $e\n$r = insertelement T $y, {element} $h, i64 1"
    );
    Recipe::alone(op, ty, alone).with_chain(ty, chain).round_trip()
}

fn vector_select(op: Op, ty: Type) -> Recipe {
    Recipe::chain(op, ty, "$c = icmp ult i64 %i64, 7\n$r = select i1 $c, T $y, T $x").helped_by(ICMP, Type::I64)
}

/// The chain loads zeros, each the index of the next. A vector is taken to arrive when a `double` does.
fn load(op: Op, ty: Type) -> Recipe {
    let loaded = if ty.is_vector() { Type::F64 } else { ty };
    let int = Type::int(loaded.bits());
    let widen = if int == Type::I64 { CastOp::Bitcast } else { CastOp::ZExt };
    let hidden = if loaded.is_float() { format!("hide {loaded} $v") } else { format!("bitcast {int} $v to {int}") };
    let chain = format!(
        "$p = getelementptr i8, ptr %zeros, T $x
         $v = load {loaded}, ptr $p
         $h = {hidden}
         $n = bitcast {loaded} $h to {int}
         $r = {widen} {int} $n to T"
    );
    let recipe = Recipe::alone(op, ty, "$v = load volatile T, ptr %zeros\nkeep T $v").with_chain(Type::I64, chain);
    if loaded.is_float() { recipe.helped_by(Op::Cast(CastOp::Bitcast), loaded) } else { recipe }
}

/// A type as it ends the name of an intrinsic.
pub fn suffix(ty: Type) -> String {
    let lanes = if ty.is_vector() { format!("v{}", ty.lanes()) } else { String::new() };
    format!("{lanes}{}{}", if ty.element().is_float() { 'f' } else { 'i' }, ty.element_bits())
}
