//! The operations that the builder offers, each with the one of the IR that it stands for.

use ir::{BinOp, CastOp, FloatPredicate, IntPredicate, Op, OverflowOp, UnOp};

macro_rules! operations {
    ($($(#[$doc:meta])* $family:ident -> $lowered:ty { $($name:ident: $meaning:literal => $op:expr,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $family {
            $(#[doc = $meaning] $name,)*
        }

        impl $family {
            pub(super) fn lower(self) -> $lowered {
                match self {
                    $(Self::$name => $op,)*
                }
            }
        }
    )*};
}

operations! {
    /// An operation whose result has the type of its operand.
    UnaryOp -> UnOp {
        Ctpop: "How many bits are set." => UnOp::Ctpop,
        Ctlz: "How many of the top bits are clear; the width for zero." => UnOp::Ctlz,
        Cttz: "How many of the bottom bits are clear; the width for zero." => UnOp::Cttz,
        Bswap: "The bytes in reverse, of an integer that has several." => UnOp::Bswap,
        FNeg: "A float with the other sign." => UnOp::FNeg,
        FAbs: "A float without its sign." => UnOp::FAbs,
        Sqrt: "A float's square root." => UnOp::Sqrt,
        Floor: "A float, rounded down." => UnOp::Floor,
        Ceil: "A float, rounded up." => UnOp::Ceil,
    }

    /// An operation whose operands and result have one type.
    ///
    /// The program must not divide an integer by zero, divide the least signed one by -1, or shift by the type's width
    /// or more. As in C, such behaviour is undefined.
    BinaryOp -> BinOp {
        Add: "The sum, wrapped." => BinOp::Add,
        Sub: "The difference, wrapped." => BinOp::Sub,
        Mul: "The product, wrapped." => BinOp::Mul,
        SDiv: "The signed quotient, rounded towards zero." => BinOp::SDiv,
        UDiv: "The unsigned quotient." => BinOp::UDiv,
        SRem: "The signed remainder, with the sign of the dividend." => BinOp::SRem,
        URem: "The unsigned remainder." => BinOp::URem,
        And: "The bits that are set in both." => BinOp::And,
        Or: "The bits that are set in either." => BinOp::Or,
        Xor: "The bits that differ." => BinOp::Xor,
        Shl: "A shift to the left." => BinOp::Shl,
        LShr: "A shift to the right that brings in zeros." => BinOp::LShr,
        AShr: "A shift to the right that brings in the sign." => BinOp::AShr,
        FAdd: "The sum of floats." => BinOp::FAdd,
        FSub: "The difference of floats." => BinOp::FSub,
        FMul: "The product of floats." => BinOp::FMul,
        FDiv: "The quotient of floats." => BinOp::FDiv,
        FRem: "The remainder of floats, as C's `fmod` gives it." => BinOp::FRem,
    }

    /// Integer arithmetic that also says whether it wrapped.
    CheckedOp -> OverflowOp {
        SAdd: "A signed sum." => OverflowOp::SAdd,
        UAdd: "An unsigned sum." => OverflowOp::UAdd,
        SSub: "A signed difference." => OverflowOp::SSub,
        USub: "An unsigned difference." => OverflowOp::USub,
        SMul: "A signed product." => OverflowOp::SMul,
        UMul: "An unsigned product." => OverflowOp::UMul,
    }

    /// A test of two integers or pointers, or with `F` of two floats. As in C, only `FNe` holds of a NaN.
    Comparison -> Op {
        Eq: "`==`" => Op::ICmp(IntPredicate::Eq),
        Ne: "`!=`" => Op::ICmp(IntPredicate::Ne),
        Slt: "Signed `<`" => Op::ICmp(IntPredicate::Slt),
        Sle: "Signed `<=`" => Op::ICmp(IntPredicate::Sle),
        Sgt: "Signed `>`" => Op::ICmp(IntPredicate::Sgt),
        Sge: "Signed `>=`" => Op::ICmp(IntPredicate::Sge),
        Ult: "Unsigned `<`" => Op::ICmp(IntPredicate::Ult),
        Ule: "Unsigned `<=`" => Op::ICmp(IntPredicate::Ule),
        Ugt: "Unsigned `>`" => Op::ICmp(IntPredicate::Ugt),
        Uge: "Unsigned `>=`" => Op::ICmp(IntPredicate::Uge),
        FEq: "`==` of floats" => Op::FCmp(FloatPredicate::Oeq),
        FNe: "`!=` of floats" => Op::FCmp(FloatPredicate::Une),
        FLt: "`<` of floats" => Op::FCmp(FloatPredicate::Olt),
        FLe: "`<=` of floats" => Op::FCmp(FloatPredicate::Ole),
        FGt: "`>` of floats" => Op::FCmp(FloatPredicate::Ogt),
        FGe: "`>=` of floats" => Op::FCmp(FloatPredicate::Oge),
    }

    /// A conversion to another type.
    Cast -> CastOp {
        Trunc: "The low bits of an integer." => CastOp::Trunc,
        ZExt: "A wider integer, with zeros above." => CastOp::ZExt,
        SExt: "A wider integer, with the sign above." => CastOp::SExt,
        FpTrunc: "The nearest narrower float." => CastOp::FpTrunc,
        FpExt: "A wider float." => CastOp::FpExt,
        FpToSiSat: "A float as a signed integer; it saturates, as Rust's `as` does." => CastOp::FpToSiSat,
        FpToUiSat: "A float as an unsigned integer, likewise." => CastOp::FpToUiSat,
        SiToFp: "The float nearest to a signed integer." => CastOp::SiToFp,
        UiToFp: "The float nearest to an unsigned integer." => CastOp::UiToFp,
        PtrToInt: "A pointer's address." => CastOp::PtrToInt,
        IntToPtr: "The pointer with an address." => CastOp::IntToPtr,
        Bitcast: "The same bits as a float or an integer of the same size." => CastOp::Bitcast,
    }
}
