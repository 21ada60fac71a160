//! How operations and flags are spelled. The parser and the printer both read these tables.

use std::fmt;

use strum::IntoEnumIterator;

use crate::{
    Access, Align, BinOp, CastOp, Flags, FloatPredicate, IntPredicate, Intrinsic, MaskOp, MathFn, Op, OverflowOp,
    Signedness, TernOp, UnOp,
};

/// Declares a list of keywords with their meanings, and a function that looks one up as fast as a `match` does.
macro_rules! keywords {
    ($list:ident, $lookup:ident: $ty:ty { $($word:literal => $meaning:expr,)* }) => {
        pub const $list: &[(&[u8], $ty)] = &[$(($word, $meaning)),*];

        #[inline]
        pub fn $lookup(word: &[u8]) -> Option<$ty> {
            match word {
                $($word => Some($meaning),)*
                _ => None,
            }
        }
    };
}

keywords!(OPCODES, opcode: Op {
    b"freeze" => Op::Unary(UnOp::Freeze),
    b"fneg" => Op::Unary(UnOp::FNeg),
    b"add" => Op::Binary(BinOp::Add),
    b"sub" => Op::Binary(BinOp::Sub),
    b"mul" => Op::Binary(BinOp::Mul),
    b"udiv" => Op::Binary(BinOp::UDiv),
    b"sdiv" => Op::Binary(BinOp::SDiv),
    b"urem" => Op::Binary(BinOp::URem),
    b"srem" => Op::Binary(BinOp::SRem),
    b"shl" => Op::Binary(BinOp::Shl),
    b"lshr" => Op::Binary(BinOp::LShr),
    b"ashr" => Op::Binary(BinOp::AShr),
    b"and" => Op::Binary(BinOp::And),
    b"or" => Op::Binary(BinOp::Or),
    b"xor" => Op::Binary(BinOp::Xor),
    b"fadd" => Op::Binary(BinOp::FAdd),
    b"fsub" => Op::Binary(BinOp::FSub),
    b"fmul" => Op::Binary(BinOp::FMul),
    b"fdiv" => Op::Binary(BinOp::FDiv),
    b"frem" => Op::Binary(BinOp::FRem),
    b"trunc" => Op::Cast(CastOp::Trunc),
    b"zext" => Op::Cast(CastOp::ZExt),
    b"sext" => Op::Cast(CastOp::SExt),
    b"fptrunc" => Op::Cast(CastOp::FpTrunc),
    b"fpext" => Op::Cast(CastOp::FpExt),
    b"fptoui" => Op::Cast(CastOp::FpToUi),
    b"fptosi" => Op::Cast(CastOp::FpToSi),
    b"uitofp" => Op::Cast(CastOp::UiToFp),
    b"sitofp" => Op::Cast(CastOp::SiToFp),
    b"ptrtoint" => Op::Cast(CastOp::PtrToInt),
    b"ptrtoaddr" => Op::Cast(CastOp::PtrToInt),
    b"inttoptr" => Op::Cast(CastOp::IntToPtr),
    b"bitcast" => Op::Cast(CastOp::Bitcast),
    b"addrspacecast" => Op::Cast(CastOp::AddrSpaceCast),
    b"select" => Op::Select,
    b"extractelement" => Op::ExtractElement,
    b"insertelement" => Op::InsertElement,
    b"shufflevector" => Op::ShuffleVector,
});

pub const FAST_MATH: Flags = Flags::NNAN
    .union(Flags::NINF)
    .union(Flags::NSZ)
    .union(Flags::ARCP)
    .union(Flags::CONTRACT)
    .union(Flags::AFN)
    .union(Flags::REASSOC);

// A word comes before those that it implies.
keywords!(FLAGS, flag: Flags {
    b"inbounds" => Flags::INBOUNDS.union(Flags::NSW),
    b"nuw" => Flags::NUW,
    b"nsw" => Flags::NSW,
    b"nusw" => Flags::NSW,
    b"exact" => Flags::EXACT,
    b"disjoint" => Flags::DISJOINT,
    b"nneg" => Flags::NNEG,
    b"samesign" => Flags::SAMESIGN,
    b"fast" => FAST_MATH,
    b"reassoc" => Flags::REASSOC,
    b"nnan" => Flags::NNAN,
    b"ninf" => Flags::NINF,
    b"nsz" => Flags::NSZ,
    b"arcp" => Flags::ARCP,
    b"contract" => Flags::CONTRACT,
    b"afn" => Flags::AFN,
});

/// The flags that may be written on `op`. Whatever takes no others takes the fast-math flags.
pub fn written_flags(op: Op) -> Flags {
    match op {
        Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) | Op::Cast(CastOp::Trunc) => {
            Flags::NUW | Flags::NSW
        }
        Op::Binary(BinOp::UDiv | BinOp::SDiv | BinOp::LShr | BinOp::AShr) => Flags::EXACT,
        Op::Binary(BinOp::Or) => Flags::DISJOINT,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAMESIGN,
        Op::PtrAdd { .. } => Flags::INBOUNDS | Flags::NSW | Flags::NUW,
        Op::Binary(op) if !op.is_float() => Flags::empty(),
        Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => FAST_MATH,
        Op::Cast(_) | Op::Unary(UnOp::Freeze) | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {
            Flags::empty()
        }
        _ => FAST_MATH,
    }
}

/// The keyword of the instruction, or the name of the intrinsic.
impl fmt::Display for Op {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match *self {
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Alloca { .. } => "alloca",
            Op::PtrAdd { .. } => "getelementptr",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::CmpXchg(_) => "cmpxchg",
            Op::Fence { .. } => "fence",
            Op::Call(_) | Op::InlineAsm(_) => "call",
            Op::VaArg => "va_arg",
            Op::Phi => "phi",
            Op::LandingPad { .. } => "landingpad",
            Op::Jump | Op::Branch => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::Resume => "resume",
            Op::Return => "ret",
            Op::Unreachable => "unreachable",
            op => match intrinsic_name(op) {
                Some(name) => return out.write_str(&name),
                None => keyword(op).unwrap_or("llvm.vector.reduce"),
            },
        })
    }
}

/// The keyword of an instruction in [`OPCODES`].
fn keyword(op: Op) -> Option<&'static str> {
    OPCODES.iter().find(|entry| entry.1 == op).and_then(|entry| str::from_utf8(entry.0).ok())
}

/// The name, without types, of the function that `op` is written as a call to.
pub fn intrinsic_name(op: Op) -> Option<String> {
    let letter = |signedness| if signedness == Signedness::Signed { 's' } else { 'u' };
    Some(match op {
        _ if keyword(op).is_some() => return None,
        Op::Unary(op) => format!("llvm.{op}"),
        Op::Binary(op) => format!("llvm.{op}"),
        Op::Ternary(op) => format!("llvm.{op}"),
        Op::Math(function) => format!("llvm.{function}"),
        Op::Cast(op) => format!("llvm.{op}"),
        Op::Intrinsic(intrinsic) => format!("llvm.{intrinsic}"),
        Op::Overflow(op) => format!("llvm.{op}.with.overflow"),
        Op::ThreeWayCmp(signedness) => format!("llvm.{}cmp", letter(signedness)),
        Op::IsFpClass(_) => "llvm.is.fpclass".into(),
        Op::MemCopy(_) => "llvm.memcpy".into(),
        Op::MemMove(_) => "llvm.memmove".into(),
        Op::MemSet(_) => "llvm.memset".into(),
        Op::Reduce(op) => format!("llvm.vector.reduce.{}", reduction_name(op)?),
        Op::AddCarry => "minicc.add.carry".into(),
        Op::SubBorrow => "minicc.sub.borrow".into(),
        Op::MulWide(signedness) => format!("minicc.{}mul.wide", letter(signedness)),
        Op::Mask(MaskOp::ICmp(predicate)) => format!("minicc.mask.icmp.{predicate}"),
        Op::Mask(MaskOp::FCmp(predicate)) => format!("minicc.mask.fcmp.{predicate}"),
        Op::Mask(MaskOp::Blend) => "minicc.mask.blend".into(),
        Op::Mask(MaskOp::Bits) => "minicc.mask.bits".into(),
        Op::Pack => "minicc.pack".into(),
        Op::Unpack => "minicc.unpack".into(),
        _ => return None,
    })
}

/// `None` if a vector cannot be reduced by `op`.
pub fn reduction_name(op: BinOp) -> Option<&'static str> {
    use BinOp::*;
    match op {
        Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd | FMul => Some(op.into()),
        MinNum => Some("fmin"),
        MaxNum => Some("fmax"),
        Minimum => Some("fminimum"),
        Maximum => Some("fmaximum"),
        _ => None,
    }
}

/// Every operation that is written as a call, with its name. A call's arguments fill in its masks and accesses.
pub fn intrinsics() -> impl Iterator<Item = (String, Op)> {
    let access = Access::aligned(Align::ONE);
    (UnOp::iter().map(Op::Unary))
        .chain(BinOp::iter().flat_map(|op| [Op::Binary(op), Op::Reduce(op)]))
        .chain(TernOp::iter().map(Op::Ternary))
        .chain(MathFn::iter().map(Op::Math))
        .chain(CastOp::iter().map(Op::Cast))
        .chain(Intrinsic::iter().map(Op::Intrinsic))
        .chain(OverflowOp::iter().map(Op::Overflow))
        .chain(Signedness::iter().flat_map(|signedness| [Op::ThreeWayCmp(signedness), Op::MulWide(signedness)]))
        .chain([Op::IsFpClass(0), Op::MemCopy(access), Op::MemMove(access), Op::MemSet(access)])
        .chain(IntPredicate::iter().map(MaskOp::ICmp).chain(FloatPredicate::iter().map(MaskOp::FCmp)).map(Op::Mask))
        .chain([MaskOp::Blend, MaskOp::Bits].map(Op::Mask))
        .chain([Op::AddCarry, Op::SubBorrow, Op::Pack, Op::Unpack])
        .filter_map(|op| Some((intrinsic_name(op)?, op)))
}

/// Whether `byte` may stand in a name without quotes.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128u8 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
