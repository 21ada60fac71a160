//! The forms that work on lanes, and the operations and intrinsics that each is.

use ir::{BinOp, CastOp, FloatPredicate, IntPredicate, MaskOp, Op, UnOp};

use super::*;

const SAME: Form = takes(&[VD, VN, VM]);
const ACCUMULATING: Form = takes(&[vector(Tied(F), D), VN, VM]);
const TABLE: Operand = Register { role: Use(WHOLE), places: N, syntax: Syntax::Table };

/// A register with lanes of twice the form's width.
const fn widened(role: Role, places: u32) -> Operand {
    Register { role, places, syntax: Syntax::Widened }
}

const WIDE_D: Operand = widened(Def(WHOLE), D);
const WIDE_N: Operand = widened(Use(WHOLE), N);

/// One instruction in some arrangements. Each has a scalar of its unit's width, and lanes of twice that.
macro_rules! lanes {
    ($shape:ident $op:ident bytes) => { lanes!($shape $op [b8 b16]) };
    ($shape:ident $op:ident narrow) => { lanes!($shape $op [b8 b16 h4 h8 s2 s4]) };
    ($shape:ident $op:ident ints) => { lanes!($shape $op [b8 b16 h4 h8 s2 s4 d2]) };
    ($shape:ident $op:ident floats) => { lanes!($shape $op [s2 s4 d2]) };
    ($shape:ident $op:ident halves) => { lanes!($shape $op [b8 h4 s2]) };
    ($shape:ident $op:ident whole) => { lanes!($shape $op [b16 h8 s4 d2]) };
    ($shape:ident $op:ident many) => { lanes!($shape $op [b8 b16 h4 h8 s4]) };
    ($shape:ident $op:ident [$($lanes:ident)*]) => { Family(&[$(lanes!(@$lanes $shape $op)),*]) };
    (@b8 $shape:ident $op:ident) => { $shape!($op, b8, b0, 64, 8, h8, h4) };
    (@h4 $shape:ident $op:ident) => { $shape!($op, h4, h0, 64, 16, s4, s2) };
    (@s2 $shape:ident $op:ident) => { $shape!($op, s2, s0, 64, 32, d2, d1) };
    (@b16 $shape:ident $op:ident) => { $shape!($op, b16, b0, 128, 8, h8, h8) };
    (@h8 $shape:ident $op:ident) => { $shape!($op, h8, h0, 128, 16, s4, s4) };
    (@s4 $shape:ident $op:ident) => { $shape!($op, s4, s0, 128, 32, d2, d2) };
    (@d2 $shape:ident $op:ident) => { $shape!($op, d2, d0, 128, 64, d2, d2) };
}

/// Declares the shapes that `lanes!` takes. In a sample, `$l` is the arrangement, `$w` a whole register of lanes twice
/// as wide, `$p` such lanes in as many bits as `$l`, and `r` a scalar of one lane.
macro_rules! shapes {
    ($d:tt $l:ident $w:ident $p:ident $unit:ident; $($name:ident: ($($sample:tt)*) $shared:expr;)*) => {$(
        macro_rules! $name {
            ($d op:ident, $d $l:ident, $d r:ident, $d bits:literal, $d $unit:literal, $d $w:ident, $d $p:ident) => {
                form!($d r, $d bits, $d $unit, ($d op $($sample)*), $shared)
            };
        }
    )*};
}

shapes! { $ l w p unit;
    one: (v0.$l, v0.$l) takes(&[VD, VN]);
    two: (v0.$l, v0.$l, v0.$l) SAME;
    onto: (v0.$l, v0.$l, v0.$l) ACCUMULATING;
    with_zero: (v0.$l, v0.$l, 0) takes(&[VD, VN, Literal("#0")]);
    left: (v0.$l, v0.$l, 1) takes(&[VD, VN, LanesLeft]);
    right: (v0.$l, v0.$l, 1) takes(&[VD, VN, LanesRight]);
    widen: (v0.$w, v0.$l) takes(&[WIDE_D, VN]);
    widen_left: (v0.$w, v0.$l, 1) takes(&[WIDE_D, VN, LanesLeft]);
    long: (v0.$w, v0.$l, v0.$l) takes(&[WIDE_D, VN, VM]);
    long_onto: (v0.$w, v0.$l, v0.$l) takes(&[widened(Tied(WHOLE), D), VN, VM]);
    wide: (v0.$w, v0.$w, v0.$l) takes(&[WIDE_D, WIDE_N, VM]);
    pairs: (v0.$p, v0.$l) takes(&[widened(Def(F), D), VN]);
    narrow: (v0.$l, v0.$w) takes(&[VD, WIDE_N]);
    narrow_right: (v0.$l, v0.$w, 1) takes(&[VD, WIDE_N, LanesRight]);
    across: (r, v0.$l) takes(&[Register { role: Def(F), places: D, syntax: Syntax::OneLane }, VN]);
    immediate: (v0.$l, 0) takes(&[VD, Byte]);
    look_up: (v0.$l, {v0.b16}, v0.$l) takes(&[VD, TABLE, VM]);
    look_up_onto: (v0.$l, {v0.b16}, v0.$l) takes(&[vector(Tied(F), D), TABLE, VM]);
}

/// An instruction that widens: unsigned and signed, each from a lower half and from an upper one.
pub type Widening = [[Family; 2]; 2];

macro_rules! widening {
    ($shape:ident $op:ident) => {
        pastey::paste!([
            [lanes!($shape [<u $op>] halves), lanes!($shape [<u $op 2>] [b16 h8 s4])],
            [lanes!($shape [<s $op>] halves), lanes!($shape [<s $op 2>] [b16 h8 s4])],
        ])
    };
}

/// A family whose operands are those of an operation, or of `llvm.aarch64.neon.` and its mnemonic, or both.
pub struct Row {
    pub ops: &'static [Op],
    pub forms: Family,
}

impl crate::forms::Group<crate::aarch64::encoding::Encoding> for &'static [Row] {
    fn forms(&self) -> Vec<&Form> {
        self.iter().flat_map(|row| row.forms.0).collect()
    }
}

macro_rules! rows {
    ($($shape:ident $lanes:tt: $($op:ident $(= $($meaning:expr),+;)?)*.)*) => {
        &[$($(Row { ops: &[$($($meaning),+)?], forms: lanes!($shape $op $lanes) },)*)*]
    };
}

const fn icmp(predicate: IntPredicate) -> Op {
    Op::Mask(MaskOp::ICmp(predicate))
}

const fn fcmp(predicate: FloatPredicate) -> Op {
    Op::Mask(MaskOp::FCmp(predicate))
}

use {BinOp as B, CastOp as C, Op::Binary, Op::Cast, Op::Reduce, Op::Unary, UnOp as U};

forms! {
    fn on_lanes;

    ROWS: &[Row] = rows! {
        two ints:
            add = Binary(B::Add); sub = Binary(B::Sub);
            sqadd = Binary(B::SAddSat); uqadd = Binary(B::UAddSat); sqsub = Binary(B::SSubSat); uqsub = Binary(B::USubSat);
            cmeq = icmp(IntPredicate::Eq); cmgt = icmp(IntPredicate::Sgt); cmge = icmp(IntPredicate::Sge);
            cmhi = icmp(IntPredicate::Ugt); cmhs = icmp(IntPredicate::Uge);
            ushl = Binary(B::Shl); sshl srshl urshl sqshl uqshl addp.
        two narrow:
            mul = Binary(B::Mul); smin = Binary(B::SMin); smax = Binary(B::SMax); umin = Binary(B::UMin); umax = Binary(B::UMax);
            sabd uabd shadd uhadd srhadd urhadd shsub uhsub sminp smaxp uminp umaxp.
        two [h4 h8 s2 s4]: sqdmulh sqrdmulh.
        two bytes: pmul.
        two floats:
            fadd = Binary(B::FAdd); fsub = Binary(B::FSub); fmul = Binary(B::FMul); fdiv = Binary(B::FDiv);
            fmin = Binary(B::Minimum); fmax = Binary(B::Maximum); fminnm = Binary(B::MinNum); fmaxnm = Binary(B::MaxNum);
            fcmeq = fcmp(FloatPredicate::Oeq); fcmgt = fcmp(FloatPredicate::Ogt); fcmge = fcmp(FloatPredicate::Oge);
            fabd faddp fminp fmaxp frecps frsqrts.
        one ints: abs = Unary(U::Abs); sqabs sqneg.
        one narrow: clz = Unary(U::Ctlz); cls.
        one bytes: cnt = Unary(U::Ctpop); rbit = Unary(U::BitReverse);.
        one floats:
            fneg = Unary(U::FNeg); fabs = Unary(U::FAbs); fsqrt = Unary(U::Sqrt);
            frintm = Unary(U::Floor); frintp = Unary(U::Ceil); frintz = Unary(U::Trunc); frintx = Unary(U::Rint);
            frinti = Unary(U::NearbyInt); frinta = Unary(U::Round); frintn = Unary(U::RoundEven);
            scvtf = Cast(C::SiToFp); ucvtf = Cast(C::UiToFp);
            fcvtzs = Cast(C::FpToSi), Cast(C::FpToSiSat); fcvtzu = Cast(C::FpToUi), Cast(C::FpToUiSat);
            fcvtns fcvtnu fcvtas fcvtau frecpe frsqrte.
        widen [s2]: fcvtl = Cast(C::FpExt);.
        narrow [s2]: fcvtn = Cast(C::FpTrunc);.
        narrow halves: sqxtn uqxtn sqxtun.
        narrow_right halves: rshrn sqshrn uqshrn sqshrun sqrshrn uqrshrn sqrshrun.
        pairs narrow: saddlp uaddlp.
        across many:
            addv = Reduce(B::Add); sminv = Reduce(B::SMin); smaxv = Reduce(B::SMax); uminv = Reduce(B::UMin); umaxv = Reduce(B::UMax);.
        across [s4]:
            fminv = Reduce(B::Minimum); fmaxv = Reduce(B::Maximum); fminnmv = Reduce(B::MinNum); fmaxnmv = Reduce(B::MaxNum);.
    };

    VECTOR_AND: Family = lanes!(two and bytes);
    VECTOR_ORR: Family = lanes!(two orr bytes);
    VECTOR_EOR: Family = lanes!(two eor bytes);
    VECTOR_BIC: Family = lanes!(two bic bytes);
    VECTOR_NOT: Family = lanes!(one mvn bytes);
    BSL: Family = lanes!(onto bsl bytes);
    VECTOR_NEG: Family = lanes!(one neg ints);
    /// These two add and subtract a product.
    MLA: [Family; 2] = [lanes!(onto mla narrow), lanes!(onto mls narrow)];
    FMLA: [Family; 2] = [lanes!(onto fmla floats), lanes!(onto fmls floats)];
    CMEQ_ZERO: Family = lanes!(with_zero cmeq ints);
    CMLT_ZERO: Family = lanes!(with_zero cmlt ints);
    VECTOR_SHL: Family = lanes!(left shl ints);
    USHR: Family = lanes!(right ushr ints);
    SSHR: Family = lanes!(right sshr ints);

    FCVTL2: Family = lanes!(widen fcvtl2 [s4]);
    SHLL: Widening = widening!(widen_left shll);
    ADDL: Widening = widening!(long addl);
    SUBL: Widening = widening!(long subl);
    MULL: Widening = widening!(long mull);
    MLAL: Widening = widening!(long_onto mlal);
    ADDW: Widening = widening!(wide addw);

    /// For lanes of 16 and 32 bits, and then the same inverted.
    MOVI_LANES: [Family; 2] = [lanes!(immediate movi [h8 s4]), lanes!(immediate mvni [h8 s4])];
    /// These three by their number in the mnemonic.
    ZIP: [Family; 2] = [lanes!(two zip1 whole), lanes!(two zip2 whole)];
    UZP: [Family; 2] = [lanes!(two uzp1 whole), lanes!(two uzp2 whole)];
    TRN: [Family; 2] = [lanes!(two trn1 whole), lanes!(two trn2 whole)];
    /// Within 16, 32 and 64 bits.
    REVERSE_LANES: [Family; 3] = [lanes!(one rev16 [b16]), lanes!(one rev32 [b16 h8]), lanes!(one rev64 [b16 h8 s4])];
    EXT: Form = form!(v0, 128, 8, (ext v0.b16, v0.b16, v0.b16, 0), takes(&[VD, VN, VM, Unsigned { at: 11, bits: 4 }]));
    TBL: Family = lanes!(look_up tbl bytes);
    TBX: Family = lanes!(look_up_onto tbx bytes);
    /// By the lane's type.
    SIGNED_LANE_TO_INT: Family =
        family!([w0 32 8 (smov r, v0.b[0]), w0 32 16 (smov r, v0.h[0])], takes(&[RD, element(Use(WHOLE), N), Lane]));
}
