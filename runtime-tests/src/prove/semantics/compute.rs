//! The instructions that only compute: how lanes move and poison spreads.

use anyhow::{Result, bail};
use ir::{BinOp, CastOp, Flags, Function, InstId, MaskOp, Op, Type, UnOp};

use super::lane::lanes_from;
use super::{Lane, Lanes, Run, integers};
use crate::prove::logic::{Role, Term};

impl Run<'_> {
    pub(super) fn compute(&mut self, func: &Function, inst: InstId, args: &[Lanes]) -> Result<Vec<Lanes>> {
        let (op, flags) = (func.op(inst), func.flags(inst));
        let (from, to) = (func.ty(func.args(inst)[0]), func.ty(func.result(inst)));
        let (width, lanes) = (to.element_bits(), 0..to.lanes() as usize);
        let result = match op {
            Op::Unary(UnOp::Freeze) => self.freeze(&args[0]),
            Op::Cast(CastOp::Bitcast) => lanes_from(&args[0], 0, to),
            Op::Select => select(&args[0], &args[1], &args[2]),
            Op::Pack => lanes_from(&args.concat(), 0, to),
            Op::Unpack => return Ok(self.unpack(&args[0], func.results(inst).map(|part| func.ty(part)).collect())),
            Op::ExtractElement => vec![lane_at(&args[0], args[1][0])],
            Op::InsertElement => {
                let (index, count) = (args[2][0], to.lanes().into());
                let is_outside = index.poison | !Term::any((0..count).map(|lane| is_index(index.bits, lane)));
                let lane = |at: usize| Lane::choose(is_index(index.bits, at as u64), args[1][0], args[0][at]);
                lanes.map(|at| lane(at).poison_if(is_outside)).collect()
            }
            Op::ShuffleVector => {
                let both = args[..2].concat();
                let is_fixed = |index: &Lane| index.bits.as_constant().is_some();
                args[2]
                    .iter()
                    .map(|index| if is_fixed(index) { lane_at(&both, *index) } else { Lane::poison(width) })
                    .collect()
            }
            Op::Mask(op) => self.with_mask(op, args, from, to)?,
            Op::Reduce(op) => {
                let lanes = args.concat();
                let step = |sum, &lane| self.one_lane(Op::Binary(op), flags, &[sum, lane], to, to).map(|(sum, _)| sum);
                vec![lanes[1..].iter().try_fold(lanes[0], step)?]
            }
            Op::PtrAdd { stride } => {
                lanes.map(|at| self.offset_pointer(args[0][at], args[1][at], stride, flags)).collect()
            }
            _ => return self.lanewise(op, flags, args, from, to),
        };
        Ok(vec![result])
    }

    fn freeze(&mut self, lanes: &[Lane]) -> Lanes {
        let lanes = self.pick(lanes, Role::Choice);
        let any =
            |lane: Lane| Lane::choose(lane.poison, Lane::defined(self.choice(Role::Choice, lane.bits.width())), lane);
        lanes.into_iter().map(any).map(|lane| Lane { poison: Term::truth(false), ..lane }).collect()
    }

    fn unpack(&mut self, lanes: &[Lane], parts: Vec<Type>) -> Vec<Lanes> {
        let (mut lanes, width) = (lanes.to_vec(), lanes.iter().map(|lane| lane.bits.width()).sum::<u32>());
        if let Some(excess @ 1..) = parts.iter().map(|ty| ty.bits()).sum::<u32>().checked_sub(width) {
            lanes.push(lanes[lanes.len() - 1].with_bits(self.choice(Role::Choice, excess)));
        }
        let part = |next: &mut u32, ty: Type| Some(lanes_from(&lanes, std::mem::replace(next, *next + ty.bits()), ty));
        parts.into_iter().scan(0, part).collect()
    }

    fn with_mask(&mut self, op: MaskOp, args: &[Lanes], from: Type, to: Type) -> Result<Lanes> {
        let truth = |lane: &Lane| {
            let sign = lane.bits.sign();
            lane.with_bits(sign).poison_if(!lane.bits.equals(sign.sext(lane.bits.width())))
        };
        let truths: Lanes = args[0].iter().map(truth).collect();
        let compare = match op {
            MaskOp::ICmp(predicate) => Op::ICmp(predicate),
            MaskOp::FCmp(predicate) => Op::FCmp(predicate),
            MaskOp::Blend => return Ok(select(&truths, &args[1], &args[2])),
            MaskOp::Bits => {
                let bits = Lane::join(&self.freeze(&truths));
                return Ok(vec![bits.with_bits(bits.bits.zext(to.bits()))]);
            }
        };
        let holds = self.lanewise(compare, Flags::empty(), args, from, from.with_element(Type::I1))?;
        Ok(holds[0].iter().map(|lane| lane.with_bits(lane.bits.sext(to.element_bits()))).collect())
    }

    /// Gives two results even for an operation that has one. A scalar operand counts for every lane.
    pub(super) fn lanewise(
        &mut self,
        op: Op,
        flags: Flags,
        args: &[Lanes],
        from: Type,
        to: Type,
    ) -> Result<Vec<Lanes>> {
        let lane = |at: usize| {
            let args: Lanes = args.iter().map(|lanes| lanes[at % lanes.len()]).collect();
            self.one_lane(op, flags, &args, from.element(), to.element())
        };
        let (first, second): (Lanes, Lanes) = (0..to.lanes() as usize).map(lane).collect::<Result<_>>()?;
        Ok(vec![first, second])
    }

    fn one_lane(&mut self, op: Op, flags: Flags, args: &[Lane], from: Type, to: Type) -> Result<(Lane, Lane)> {
        let poison = Term::any(args.iter().map(|arg| arg.poison));
        let bits: Vec<Term> = args.iter().map(|arg| arg.bits).collect();
        let pair = |(first, second)| Ok((Lane::new(first, poison), Lane::new(second, poison)));
        let lane = match (op, &bits[..]) {
            _ if from.is_float() || to.is_float() => self.float_lane(op, flags, &bits, from, to)?,
            (Op::Unary(op), &[a]) => integers::unary(op, flags, a),
            (Op::Binary(op), &[a, b]) => {
                self.check_division(op, args[0], args[1]);
                integers::binary(op, flags, a, b)
            }
            (Op::Ternary(op), &[high, low, amount]) => Lane::defined(integers::funnel_shift(op, high, low, amount)),
            (Op::Cast(op), &[a]) => {
                if op == CastOp::PtrToInt {
                    self.expose(args[0]);
                    self.reads_addresses = true;
                }
                let lane = integers::cast(op, flags, a, to.bits());
                if from.bits() == to.bits() { Lane { object: args[0].object, ..lane } } else { lane }
            }
            (Op::ICmp(predicate), &[a, b]) => integers::compare(predicate, flags, a, b),
            (Op::ThreeWayCmp(order), &[a, b]) => Lane::defined(integers::three_way_compare(order, a, b, to.bits())),
            (Op::Overflow(op), &[a, b]) => return pair(integers::overflow(op, a, b)),
            (Op::AddCarry, &[a, b, carry]) => return pair(integers::add_carry(a, b, carry)),
            (Op::SubBorrow, &[a, b, borrow]) => return pair(integers::sub_borrow(a, b, borrow)),
            (Op::MulWide(signedness), &[a, b]) => return pair(integers::mul_wide(signedness, a, b)),
            _ => bail!("{op:?}"),
        };
        Ok((lane.poison_if(poison), lane))
    }

    /// Poison may be refined to any number, the signed minimum too.
    fn check_division(&mut self, op: BinOp, dividend: Lane, divisor: Lane) {
        if op.is_division() {
            self.undefined_if(divisor.poison | divisor.bits.is_zero());
        }
        if matches!(op, BinOp::SDiv | BinOp::SRem) {
            self.undefined_if((!divisor.bits).is_zero() & (dividend.poison | integers::is_signed_min(dividend.bits)));
        }
    }
}

fn select(conditions: &[Lane], then: &[Lane], otherwise: &[Lane]) -> Lanes {
    let lanes = conditions.iter().cycle().zip(then.iter().zip(otherwise));
    lanes.map(|(test, (&then, &otherwise))| Lane::choose(test.bits, then, otherwise).poison_if(test.poison)).collect()
}

fn is_index(index: Term, lane: u64) -> Term {
    let width = index.width().max(u64::BITS);
    index.zext(width).equals(Term::number(width, lane))
}

/// Poison past the end.
fn lane_at(lanes: &[Lane], index: Lane) -> Lane {
    let outside = Lane::poison(lanes[0].bits.width());
    let found = (0..).zip(lanes).fold(outside, |rest, (at, &lane)| Lane::choose(is_index(index.bits, at), lane, rest));
    found.poison_if(index.poison)
}
