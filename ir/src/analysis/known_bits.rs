//! Which bits of an integer are the same in each lane, and in every execution in which it is not poison.

use crate::{ApInt, BinOp, CastOp, Constant, Flags, Function, InstId, Op, Signedness, UnOp, Value};

/// How many instructions deep the analysis looks. Each but a phi has at most two operands that count.
const MAX_DEPTH: u32 = 4;
const MAX_PHI_OPERANDS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: ApInt,
    pub ones: ApInt,
}

impl KnownBits {
    pub fn of(func: &Function, value: Value) -> Self {
        Self::within(func, value, MAX_DEPTH)
    }

    /// The largest that the value may be, read as unsigned.
    pub fn max(&self) -> ApInt {
        !&self.zeros
    }

    /// The fewest bits that surely hold the unsigned value.
    pub fn active_bits(&self) -> u32 {
        self.max().active_bits()
    }

    pub fn is_non_negative(&self) -> bool {
        self.zeros.is_negative()
    }

    /// The value, if every bit of it is known.
    pub fn as_constant(&self) -> Option<&ApInt> {
        (self.ones == self.max()).then_some(&self.ones)
    }

    fn within(func: &Function, value: Value, depth: u32) -> Self {
        if let Some(int) = func.as_int(value) {
            return Self { zeros: !int, ones: int.clone() };
        }
        if let Some(Constant::Vector(lanes)) = func.as_constant(value) {
            let known = lanes.iter().map(|&lane| Self::within(func, lane, 0));
            return known.reduce(Self::common).expect("a vector has a lane");
        }
        let width = func.ty(value).element_bits();
        let known = (depth > 0 && func.ty(value).element().is_int()).then(|| Self::of_result(func, value, depth - 1));
        known.flatten().unwrap_or_else(|| Self::fitting(width, width))
    }

    fn of_result(func: &Function, value: Value, depth: u32) -> Option<Self> {
        let inst = func.def_inst(value)?;
        let (width, is_first) = (func.ty(value).element_bits(), func.result(inst) == value);
        let arg = |index: usize| Self::within(func, func.args(inst)[index], depth);
        let constant = |index: usize| u32::try_from(func.as_splat(func.args(inst)[index])?.to_u64()?).ok();
        Some(match func.op(inst) {
            Op::Binary(BinOp::Shl) if let Some(amount) = constant(1) => arg(0).shifted(amount, ApInt::shl),
            Op::Binary(BinOp::LShr) if let Some(amount) = constant(1) => arg(0).shifted(amount, ApInt::lshr),
            Op::Binary(BinOp::AShr) if let Some(amount) = constant(1) => arg(0).map(|bits| bits.ashr(amount)),
            Op::Binary(op) => Self::of_binary(op, func.flags(inst), arg(0), arg(1))?,
            Op::MulWide(Signedness::Unsigned) if !is_first => {
                Self::fitting(width, (arg(0).active_bits() + arg(1).active_bits()).saturating_sub(width))
            }
            Op::Cast(CastOp::ZExt) => {
                let narrow = arg(0);
                Self { zeros: !&narrow.max().zext(width), ones: narrow.ones.zext(width) }
            }
            Op::Cast(CastOp::SExt | CastOp::Trunc) => arg(0).map(|bits| bits.sext(width)),
            Op::Unary(UnOp::Ctpop | UnOp::Ctlz | UnOp::Cttz) => Self::fitting(width, width.ilog2() + 1),
            Op::Select => arg(1).common(arg(2)),
            Op::Phi if func.args(inst).len() <= MAX_PHI_OPERANDS => Self::of_phi(func, inst, depth.min(1))?,
            Op::Load(_) | Op::Call(_) | Op::Invoke(_) => {
                let range = func.notes.ranges.get(&inst).filter(|range| range.start.ucmp(&range.end).is_lt())?;
                Self::fitting(width, (&range.end - &ApInt::one(width)).active_bits())
            }
            _ => return None,
        })
    }

    /// A counter that only grows, and does not wrap, stays non-negative.
    fn of_phi(func: &Function, phi: InstId, depth: u32) -> Option<Self> {
        let width = func.ty(func.result(phi)).element_bits();
        let counts_up = |operand| {
            let [before, step] = func.match_op(operand, Op::Binary(BinOp::Add))?;
            let never_wraps = func.flags(func.def_inst(operand)?).contains(Flags::NSW);
            Some(before == func.result(phi) && never_wraps && !func.as_int(step)?.is_negative())
        };
        let known = func.args(phi).iter().map(|&operand| match counts_up(operand) {
            Some(true) => Self::fitting(width, width - 1),
            _ => Self::within(func, operand, depth),
        });
        known.reduce(Self::common)
    }

    fn of_binary(op: BinOp, flags: Flags, a: Self, b: Self) -> Option<Self> {
        let width = a.zeros.width();
        let fitting = |bits| Self::fitting(width, bits);
        let stays_non_negative = flags.contains(Flags::NSW) && a.is_non_negative() && b.is_non_negative();
        let arithmetic = |bits: u32, low_zeros| {
            let bits = if stays_non_negative && op != BinOp::Sub { bits.min(width - 1) } else { bits };
            Self { zeros: &fitting(bits).zeros | &ApInt::low_ones(width, low_zeros), ones: ApInt::zero(width) }
        };
        let low_zeros = || [a.max().trailing_zeros(), b.max().trailing_zeros()];
        Some(match op {
            BinOp::And => Self { zeros: &a.zeros | &b.zeros, ones: &a.ones & &b.ones },
            BinOp::Or => Self { zeros: &a.zeros & &b.zeros, ones: &a.ones | &b.ones },
            BinOp::Xor => Self {
                zeros: &(&a.zeros & &b.zeros) | &(&a.ones & &b.ones),
                ones: &(&a.zeros & &b.ones) | &(&a.ones & &b.zeros),
            },
            BinOp::Add => arithmetic(a.active_bits().max(b.active_bits()) + 1, low_zeros().into_iter().min()?),
            BinOp::Sub => arithmetic(width, low_zeros().into_iter().min()?),
            BinOp::Shl => arithmetic(width, low_zeros()[0]),
            BinOp::Mul => arithmetic(a.active_bits() + b.active_bits(), low_zeros().into_iter().sum()),
            BinOp::UDiv | BinOp::LShr => fitting(a.active_bits()),
            BinOp::AShr if a.is_non_negative() => fitting(a.active_bits()),
            BinOp::SMax if a.is_non_negative() || b.is_non_negative() => fitting(width - 1),
            BinOp::SMin | BinOp::UMax => a.common(b),
            BinOp::URem | BinOp::UMin => fitting(a.active_bits().min(b.active_bits())),
            _ => return None,
        })
    }

    /// All that is known is that the value needs no more than `bits` bits.
    fn fitting(width: u32, bits: u32) -> Self {
        Self { zeros: ApInt::all_ones(width).shl(bits), ones: ApInt::zero(width) }
    }

    fn common(self, other: Self) -> Self {
        Self { zeros: &self.zeros & &other.zeros, ones: &self.ones & &other.ones }
    }

    /// After a shift that brings in zeros.
    fn shifted(self, amount: u32, shift: fn(&ApInt, u32) -> ApInt) -> Self {
        Self { zeros: !&shift(&self.max(), amount), ones: shift(&self.ones, amount) }
    }

    fn map(self, change: impl Fn(&ApInt) -> ApInt) -> Self {
        Self { zeros: change(&self.zeros), ones: change(&self.ones) }
    }
}
