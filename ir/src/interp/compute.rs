//! The instructions that only compute: how lanes move and poison spreads around [`eval`].

use smallvec::{SmallVec, smallvec};

use super::calls::Data;
use super::datum::{Datum, Lane, junk_bits, low_word};
use super::halt::{Step, undefined};
use super::machine::Interpreter;
use crate::eval::{self, Fault, float, int};
use crate::{ApInt, BinOp, CastOp, Flags, Function, InstId, MaskOp, Op, Type, UnOp};

impl Interpreter<'_> {
    pub(super) fn compute(&self, func: &Function, inst: InstId) -> Step<Data> {
        let (op, flags) = (func.op(inst), func.flags(inst));
        let args: SmallVec<[&Datum; 3]> = func.args(inst).iter().map(|&arg| self.get(arg)).collect();
        let (from, to) = (func.ty(func.args(inst)[0]), func.ty(func.result(inst)));
        let junk = || junk_bits(to.element_bits(), self.options.junk);
        let result = match op {
            Op::Unary(UnOp::Freeze) => {
                Datum::from_fn(to, |index| args[0].lanes()[index].clone().or_else(|| Some(junk())))
            }
            Op::Cast(CastOp::Bitcast) => reinterpret(args[0], from, to),
            Op::Select => select(args[0], args[1], args[2], to),
            Op::Pack => {
                let parts = args.iter().zip(func.args(inst)).map(|(part, &value)| Image::of(part, func.ty(value)));
                let (bits, poison): (Vec<_>, Vec<_>) = parts.map(|part| (part.bits, part.poison)).unzip();
                Image { bits: int::pack(&bits, to.bits()), poison: int::pack(&poison, to.bits()) }.part(0, to)
            }
            Op::Unpack => {
                return Ok(self.unpack(Image::of(args[0], from), func.results(inst).map(|part| func.ty(part))));
            }
            Op::ExtractElement => {
                Datum::Scalar(lane_index(args[1], from).and_then(|index| args[0].lanes()[index].clone()))
            }
            Op::InsertElement => match lane_index(args[2], to) {
                Some(at) => {
                    Datum::from_fn(to, |index| lane_of(if index == at { args[1] } else { args[0] }, index).clone())
                }
                None => Datum::poison(to),
            },
            Op::ShuffleVector => shuffle(args[0].lanes(), args[1].lanes(), args[2].lanes(), to),
            Op::Mask(op) => with_mask(op, &args, from, to, self.options.junk)?,
            Op::Reduce(op) => reduce(op, flags, &args, to)?,
            Op::PtrAdd { stride } => Datum::from_fn(to, |index| {
                self.offset_pointer(lane_of(args[0], index).as_ref()?, lane_of(args[1], index).as_ref()?, stride, flags)
            }),
            _ => return lanewise(op, flags, &args, from, to),
        };
        Ok(smallvec![result])
    }

    fn unpack(&self, whole: Image, parts: impl Iterator<Item = Type>) -> Data {
        let parts: SmallVec<[Type; 2]> = parts.collect();
        let width = parts.iter().map(|ty| ty.bits()).sum();
        let junk = junk_bits(width, self.options.junk).shl(whole.bits.width());
        let padded = Image { bits: &whole.bits.zext(width) | &junk, poison: whole.poison.sext(width) };
        let part = |next: &mut u32, ty: Type| Some(padded.part(std::mem::replace(next, *next + ty.bits()), ty));
        parts.into_iter().scan(0, part).collect()
    }

    fn offset_pointer(&self, pointer: &ApInt, index: &ApInt, stride: u32, flags: Flags) -> Lane {
        let (base, index) = (low_word(pointer), low_word(index));
        let address = base.wrapping_add(index.wrapping_mul(stride.into()));
        let unsigned = || base.checked_add(index.checked_mul(stride.into())?);
        let signed = || base.checked_add_signed((index as i64).checked_mul(stride.into())?);
        let broken = flags.contains(Flags::NUW) && unsigned().is_none()
            || flags.intersects(Flags::NSW | Flags::INBOUNDS) && signed().is_none()
            || flags.contains(Flags::INBOUNDS) && self.memory.leaves_object(base, address);
        (!broken).then(|| ApInt::new(pointer.width(), address))
    }
}

/// A scalar counts for every lane.
fn lane_of(datum: &Datum, index: usize) -> &Lane {
    match datum {
        Datum::Scalar(lane) => lane,
        Datum::Vector(lanes) => &lanes[index],
    }
}

/// `None` if it is poison or past the end of `vector`.
fn lane_index(index: &Datum, vector: Type) -> Option<usize> {
    index.bits()?.to_u64().filter(|&index| index < vector.lanes().into()).map(|index| index as usize)
}

/// Gives two results even for an operation that has one.
pub(super) fn lanewise(op: Op, flags: Flags, args: &[&Datum], from: Type, to: Type) -> Step<Data> {
    let lane = |index| one_lane(op, flags, args.iter().map(|arg| lane_of(arg, index)), from, to);
    if !to.is_vector() {
        let (first, second) = lane(0)?;
        return Ok(Data::from_buf([Datum::Scalar(first), Datum::Scalar(second)]));
    }
    let (first, second): (Vec<_>, Vec<_>) = (0..to.lanes() as usize).map(lane).collect::<Step<_>>()?;
    Ok(Data::from_buf([Datum::Vector(first.into()), Datum::Vector(second.into())]))
}

fn one_lane<'a>(
    op: Op,
    flags: Flags,
    args: impl Iterator<Item = &'a Lane>,
    from: Type,
    to: Type,
) -> Step<(Lane, Lane)> {
    let args: SmallVec<[Option<&ApInt>; 3]> = args.map(Option::as_ref).collect();
    if matches!(op, Op::Binary(op) if op.is_division()) {
        match args[1] {
            None => return Err(undefined("the divisor is poison")),
            Some(divisor) if divisor.is_zero() => return Err(undefined("division by zero")),
            // Poison may be refined to any number, the signed minimum too.
            Some(divisor)
                if divisor.is_all_ones()
                    && args[0].is_none()
                    && matches!(op, Op::Binary(BinOp::SDiv | BinOp::SRem)) =>
            {
                return Err(undefined("signed division of poison may overflow"));
            }
            Some(_) => {}
        }
    }
    let Some(args) = args.into_iter().collect::<Option<SmallVec<[&ApInt; 3]>>>() else { return Ok((None, None)) };
    match eval::lane(op, flags, &args, from, to).expect("the operation works lane by lane") {
        Ok((first, second)) => Ok((Some(first), second)),
        Err(Fault::Poison) => Ok((None, None)),
        Err(Fault::Undefined(what)) => Err(undefined(what)),
    }
}

/// Sets the sign and the lowest bit of the NaNs in the first result, unless `op` only moves bits.
pub(super) fn vary_nans(op: Op, ty: Type, mut results: Data) -> Data {
    let is_arithmetic = match op {
        Op::Unary(op) => !matches!(op, UnOp::Freeze | UnOp::FNeg | UnOp::FAbs),
        Op::Binary(op) => op != BinOp::CopySign,
        Op::Cast(op) => op != CastOp::Bitcast,
        _ => matches!(op, Op::Ternary(_) | Op::Math(_) | Op::Reduce(_)),
    };
    if let (true, Some(kind)) = (is_arithmetic, ty.float_kind()) {
        results[0] = Datum::from_fn(ty, |index| {
            let bits = results[0].lanes()[index].as_ref()?.to_u128()?;
            let is_nan = float::class(kind, bits) & float::CLASS_NAN != 0;
            Some(ApInt::new(kind.bits(), if is_nan { bits | 1 << (kind.bits() - 1) | 1 } else { bits }))
        });
    }
    results
}

fn select(condition: &Datum, then: &Datum, otherwise: &Datum, ty: Type) -> Datum {
    Datum::from_fn(ty, |index| {
        let chosen = if lane_of(condition, index).as_ref()?.is_one() { then } else { otherwise };
        lane_of(chosen, index).clone()
    })
}

fn with_mask(op: MaskOp, args: &[&Datum], from: Type, to: Type, junk: u8) -> Step<Datum> {
    let bits = from.with_element(Type::I1);
    let truth = |lane: &ApInt| (lane.is_zero() || lane.is_all_ones()).then(|| lane.trunc(1));
    let truths = || Datum::from_fn(bits, |index| truth(args[0].lanes()[index].as_ref()?));
    let compare = match op {
        MaskOp::ICmp(predicate) => Op::ICmp(predicate),
        MaskOp::FCmp(predicate) => Op::FCmp(predicate),
        MaskOp::Blend => return Ok(select(&truths(), args[1], args[2], to)),
        MaskOp::Bits => return Ok(Image::of(&truths(), bits).settled(junk).zext(to.bits()).into()),
    };
    let holds = lanewise(compare, Flags::empty(), args, from, bits)?;
    Ok(Datum::from_fn(to, |index| Some(holds[0].lanes()[index].as_ref()?.sext(to.element_bits()))))
}

fn shuffle(first: &[Lane], second: &[Lane], mask: &[Lane], ty: Type) -> Datum {
    // An undef lane of the mask is junk here, and picks poison like a poison one.
    Datum::from_fn(ty, |index| {
        let source = low_word(mask[index].as_ref()?) as usize;
        first.get(source).or_else(|| second.get(source - first.len()))?.clone()
    })
}

fn reduce(op: BinOp, flags: Flags, args: &[&Datum], ty: Type) -> Step<Datum> {
    let mut lanes = args.iter().flat_map(|arg| arg.lanes());
    let first = lanes.next().expect("a vector has a lane").clone();
    let combine = |sum: Lane, lane| Ok(one_lane(Op::Binary(op), flags, [&sum, lane].into_iter(), ty, ty)?.0);
    lanes.try_fold(first, combine).map(Datum::Scalar)
}

fn reinterpret(datum: &Datum, from: Type, to: Type) -> Datum {
    if from.lanes() == to.lanes() {
        return Datum::from_fn(to, |index| datum.lanes()[index].clone());
    }
    let mut bytes = vec![0; from.store_size() as usize];
    let mut poison = bytes.clone();
    datum.encode(from, &mut bytes, &mut poison);
    Datum::decode(to, &bytes, &poison)
}

/// All lanes side by side, and a mask of the bits that are poison.
struct Image {
    bits: ApInt,
    poison: ApInt,
}

impl Image {
    fn of(datum: &Datum, ty: Type) -> Self {
        let (zeros, ones) = (ApInt::zero(ty.element_bits()), ApInt::all_ones(ty.element_bits()));
        let lanes = datum.lanes().iter();
        let bits = int::pack(lanes.clone().map(|lane| lane.as_ref().unwrap_or(&zeros)), ty.bits());
        Self { bits, poison: int::pack(lanes.map(|lane| if lane.is_some() { &zeros } else { &ones }), ty.bits()) }
    }

    /// With junk for the poison.
    fn settled(&self, junk: u8) -> ApInt {
        &self.bits | &(&self.poison & &junk_bits(self.bits.width(), junk))
    }

    fn part(&self, start: u32, ty: Type) -> Datum {
        let width = ty.element_bits();
        Datum::from_fn(ty, |index| {
            let start = start + index as u32 * width;
            self.poison.extract(start, width).is_zero().then(|| self.bits.extract(start, width))
        })
    }
}
