//! Turns a variable's constant into bytes and relocations.

use super::Parser;
use super::constants::{Expr, Form, Piece};
use crate::{
    AddrSpace, ApInt, BinOp, CastOp, Chunk, Constant, Diagnostic, GlobalId, Loc, Op, POINTER_BITS, Result, Scalar,
    Shape, Symbol,
};

/// A run of zeros up to this long, between other bytes, is not worth a chunk of its own.
const SHORT_GAP: u64 = 32;

impl Parser<'_, '_> {
    /// Padding, `undef` and `poison` become zeros.
    pub fn initializer(&mut self, shape: &Shape) -> Result<Vec<Chunk>> {
        let mut data = Data::default();
        self.pieces(shape, 0, &mut |offset, piece| {
            match piece {
                Piece::Filled(..) => {}
                Piece::Bytes(bytes) => data.add_bytes(offset, bytes),
                Piece::Leaf(expr, loc) => data.add_leaf(offset, &expr, loc)?,
            }
            Ok(())
        })?;
        data.pad_to(shape.layout(&self.scope.data_layout).size);
        Ok(data.chunks)
    }
}

#[derive(Default)]
struct Data {
    chunks: Vec<Chunk>,
    size: u64,
}

impl Data {
    fn add_leaf(&mut self, offset: u64, expr: &Expr, loc: Loc) -> Result<()> {
        let unsupported = || Diagnostic::unsupported(loc, "an initializer that no relocation can compute");
        let lanes: Vec<&Expr> = match &expr.form {
            Form::Splat(lane) => vec![lane; expr.ty.lanes() as usize],
            Form::Lanes(lanes) => lanes.iter().collect(),
            _ => return self.add_sum(offset, Sum::of(expr).ok_or_else(unsupported)?).ok_or_else(unsupported),
        };
        let lane_bits = expr.ty.element_bits() as usize;
        if lane_bits.is_multiple_of(8) {
            return (offset..)
                .step_by(lane_bits / 8)
                .zip(lanes)
                .try_for_each(|(at, lane)| self.add_leaf(at, lane, loc));
        }

        let mut packed = vec![0; expr.ty.store_size() as usize];
        for (first, lane) in (0..).step_by(lane_bits).zip(lanes) {
            let lane = Sum::of(lane).and_then(Sum::into_int).ok_or_else(unsupported)?;
            (first..first + lane_bits)
                .for_each(|bit| packed[bit / 8] |= u8::from(lane.bit((bit - first) as u32)) << (bit % 8));
        }
        self.add_bytes(offset, &packed);
        Ok(())
    }

    fn add_sum(&mut self, offset: u64, Sum { target, base, addend, space }: Sum) -> Option<()> {
        let chunk = match (target, base, addend.width()) {
            (None, None, _) => {
                self.add_bytes(offset, &addend.to_le_bytes());
                return Some(());
            }
            (Some(target), None, POINTER_BITS) => Chunk::Address { target, addend: addend.to_i64()?, space },
            (Some(target), Some(base), bits @ (8 | 16 | 32 | 64)) => {
                Chunk::Difference { target, base, addend: addend.to_i64()?, size: (bits / 8) as u8 }
            }
            _ => return None,
        };
        self.push(offset, chunk);
        Some(())
    }

    fn add_bytes(&mut self, offset: u64, bytes: &[u8]) {
        let gap = offset - self.size;
        match self.chunks.last_mut() {
            _ if bytes.iter().all(|&byte| byte == 0) => {}
            Some(Chunk::Bytes(last)) if gap <= SHORT_GAP => {
                last.resize(last.len() + gap as usize, 0);
                last.extend(bytes);
                self.size = offset + bytes.len() as u64;
            }
            _ => self.push(offset, Chunk::Bytes(bytes.to_vec())),
        }
    }

    fn push(&mut self, offset: u64, chunk: Chunk) {
        self.pad_to(offset);
        self.size += chunk.size();
        self.chunks.push(chunk);
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.size {
            self.chunks.push(Chunk::Zeros(offset - self.size));
            self.size = offset;
        }
    }
}

/// `target - base + addend`, which is all that a linker can compute.
pub struct Sum {
    pub target: Option<GlobalId>,
    pub base: Option<GlobalId>,
    pub addend: ApInt,
    /// That of the last pointer that the sum was.
    space: AddrSpace,
}

impl Sum {
    pub fn of(expr: &Expr) -> Option<Self> {
        let bits = expr.ty.bits();
        let sum = match &expr.form {
            _ if expr.ty.is_vector() => return None,
            Form::Simple(Constant::Int(int)) => int.clone().into(),
            Form::Simple(Constant::Float(float)) => ApInt::new(bits, *float).into(),
            Form::Simple(Constant::Undef | Constant::Poison) => ApInt::zero(bits).into(),
            Form::Simple(Constant::Address(Symbol::Global(id), offset)) => {
                Self { target: Some(*id), ..ApInt::signed(bits, *offset).into() }
            }
            Form::Gep(gep) if gep.indices.is_empty() => {
                Self::of(&gep.base)?.plus(ApInt::signed(bits, gep.offset).into())?
            }
            Form::Op(Op::Cast(op), operands) => Self::of(&operands[0])?.cast(*op, bits)?,
            Form::Op(Op::Binary(op), operands) if operands[0].ty == operands[1].ty && expr.ty.is_int() => {
                Self::of(&operands[0])?.binary(*op, Self::of(&operands[1])?)?
            }
            _ => return None,
        };
        Some(match expr.ty.scalar() {
            Scalar::Ptr(space) => Self { space, ..sum },
            _ => sum,
        })
    }

    fn into_int(self) -> Option<ApInt> {
        (self.target == self.base).then_some(self.addend)
    }

    fn cast(self, op: CastOp, bits: u32) -> Option<Self> {
        match op {
            CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr if bits <= self.addend.width() => {
                Some(Self { addend: self.addend.trunc(bits), ..self })
            }
            CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr => Some(self.into_int()?.zext(bits).into()),
            CastOp::AddrSpaceCast => self.target.is_some().then_some(self),
            CastOp::SExt => Some(self.into_int()?.sext(bits).into()),
            _ => None,
        }
    }

    fn binary(self, op: BinOp, other: Self) -> Option<Self> {
        match op {
            BinOp::Add => self.plus(other),
            BinOp::Sub => self.plus(Self { target: other.base, base: other.target, addend: -&other.addend, ..other }),
            BinOp::Mul => Some((&self.into_int()? * &other.into_int()?).into()),
            BinOp::Xor => Some((&self.into_int()? ^ &other.into_int()?).into()),
            _ => None,
        }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let either = |a: Option<GlobalId>, b| if a.and(b).is_some() { None } else { Some(a.or(b)) };
        let (target, base) = (either(self.target, other.target)?, either(self.base, other.base)?);
        let (addend, space) = (&self.addend + &other.addend, self.space.max(other.space));
        Some(if target == base { addend.into() } else { Self { target, base, addend, space } })
    }
}

impl From<ApInt> for Sum {
    fn from(addend: ApInt) -> Self {
        Self { target: None, base: None, addend, space: AddrSpace::default() }
    }
}
