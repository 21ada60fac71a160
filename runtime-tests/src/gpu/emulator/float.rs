//! Floats, in every rounding mode. An approximate instruction gives the rounded true value.

use std::cmp::Ordering;

use anyhow::{Result, bail, ensure};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::syntax::{Instruction, Kind, Modifier, Opcode, Space, Type};

/// A format that converts to and from `f64`, which holds every value of the others.
trait Format: Float + FloatConvert<Double> {
    fn narrow(value: Double, round: Round) -> Self;

    fn widen(self) -> Double {
        self.convert(&mut false).value
    }
}

impl<F: Float + FloatConvert<Double>> Format for F
where
    Double: FloatConvert<F>,
{
    fn narrow(value: Double, round: Round) -> Self {
        value.convert_r(round, &mut false).value
    }
}

/// Evaluates the expression with `$format` as the format of a type.
macro_rules! in_format {
    ($ty:expr, $format:ident => $body:expr) => {
        match ($ty.kind, $ty.bits) {
            (Kind::Float, 16) => {
                type $format = Half;
                $body
            }
            (Kind::Float, 32) => {
                type $format = Single;
                $body
            }
            (Kind::Float, 64) => {
                type $format = Double;
                $body
            }
            _ => bail!("this instruction is not emulated on {:?}", $ty),
        }
    };
}

pub fn compute(inst: &Instruction, sources: [u128; 3]) -> Result<u128> {
    if inst.ty().kind == Kind::HalfPair {
        let lane = |shift: u32| arithmetic::<Half>(inst, sources.map(|source| source >> shift));
        return Ok(lane(16)? << 16 | lane(0)?);
    }
    in_format!(inst.ty(), F => arithmetic::<F>(inst, sources))
}

pub fn order(inst: &Instruction, a: u128, b: u128) -> Result<Option<Ordering>> {
    Ok(in_format!(inst.ty(), F => operand::<F>(inst, a).partial_cmp(&operand(inst, b))))
}

/// In global memory, an atomic on `f32` flushes subnormals.
pub fn atomic_sum(ty: Type, space: Space, a: u128, b: u128) -> Result<u128> {
    let flushes = ty == Type::float(32) && space == Space::Global;
    Ok(in_format!(ty, F => {
        let [a, b] = [a, b].map(|bits| flush(F::from_bits(bits & ty.mask()), flushes));
        flush((a + b).value, flushes).to_bits()
    }))
}

pub fn convert(inst: &Instruction, source: u128) -> Result<u128> {
    let (to, from, round) = (inst.ty(), inst.source_type(), rounding(inst));
    if !from.is_float() {
        return Ok(in_format!(to, F => result(inst, F::from_i128_r(from.extend(source), round).value)));
    }
    let mut value = in_format!(from, F => operand::<F>(inst, source).widen());
    if [Modifier::Rni, Modifier::Rzi, Modifier::Rmi, Modifier::Rpi].into_iter().any(|modifier| inst.has(modifier)) {
        value = value.round_to_integral(round).value;
    }
    Ok(match () {
        () if to.is_float() => in_format!(to, F => result(inst, F::narrow(value, round))),
        // With 64 bits on either side, a NaN does not become zero.
        () if value.is_nan() && from.bits.max(to.bits) == 64 => to.extend(1 << (to.bits - 1)) as u128,
        () => to.saturate(to_host(value) as i128) as u128,
    })
}

fn arithmetic<F: Format>(inst: &Instruction, sources: [u128; 3]) -> Result<u128> {
    let ([a, b, c], round) = (sources.map(|source| operand::<F>(inst, source)), rounding(inst));
    let on_host = |function: fn(f64) -> f64| {
        ensure!(round == Round::NearestTiesToEven, "this rounding is not emulated");
        Ok(F::narrow(Double::from_bits(function(to_host(a.widen())).to_bits().into()), round))
    };
    let value = match inst.opcode {
        Opcode::Copysign => return Ok(b.copy_sign(a).to_bits()),
        Opcode::Neg => -a,
        Opcode::Abs => a.abs(),
        Opcode::Add => a.add_r(b, round).value,
        Opcode::Sub => a.sub_r(b, round).value,
        Opcode::Mul => a.mul_r(b, round).value,
        Opcode::Div => a.div_r(b, round).value,
        Opcode::Fma | Opcode::Mad => a.mul_add_r(b, c, round).value,
        Opcode::Rcp => one::<F>().div_r(a, round).value,
        Opcode::Min | Opcode::Max if !inst.has(Modifier::Nan) && a.is_nan() => b,
        Opcode::Min | Opcode::Max if !inst.has(Modifier::Nan) && b.is_nan() => a,
        Opcode::Min => a.minimum(b),
        Opcode::Max => a.maximum(b),
        Opcode::Sqrt => on_host(f64::sqrt)?,
        Opcode::Rsqrt => on_host(|x| x.sqrt().recip())?,
        Opcode::Sin => on_host(f64::sin)?,
        Opcode::Cos => on_host(f64::cos)?,
        Opcode::Ex2 => on_host(f64::exp2)?,
        Opcode::Lg2 => on_host(f64::log2)?,
        Opcode::Tanh => on_host(f64::tanh)?,
        _ => bail!("this instruction is not emulated on floats"),
    };
    Ok(result(inst, value))
}

fn operand<F: Format>(inst: &Instruction, bits: u128) -> F {
    flush_if_asked(inst, F::from_bits(bits & Type::unsigned(F::BITS as u32).mask()))
}

/// A NaN loses its sign and its payload.
fn result<F: Format>(inst: &Instruction, value: F) -> u128 {
    match inst.has(Modifier::Sat) {
        true if value.is_nan() || value.is_negative() => 0,
        true => flush_if_asked(inst, value.minimum(one())).to_bits(),
        false if value.is_nan() => Type::unsigned(F::BITS as u32 - 1).mask(),
        false => flush_if_asked(inst, value).to_bits(),
    }
}

/// In a conversion, `.ftz` concerns only the side that is `f32`.
fn flush_if_asked<F: Format>(inst: &Instruction, value: F) -> F {
    flush(value, inst.has(Modifier::Ftz) && (F::BITS == 32 || inst.opcode != Opcode::Cvt))
}

fn flush<F: Format>(value: F, flushes: bool) -> F {
    if flushes && value.is_denormal() { F::ZERO.copy_sign(value) } else { value }
}

fn rounding(inst: &Instruction) -> Round {
    let mode = |modifier: &Modifier| match modifier {
        Modifier::Rz | Modifier::Rzi => Some(Round::TowardZero),
        Modifier::Rm | Modifier::Rmi => Some(Round::TowardNegative),
        Modifier::Rp | Modifier::Rpi => Some(Round::TowardPositive),
        _ => None,
    };
    inst.modifiers.iter().find_map(mode).unwrap_or(Round::NearestTiesToEven)
}

fn one<F: Format>() -> F {
    F::from_u128(1).value
}

fn to_host(value: Double) -> f64 {
    f64::from_bits(value.to_bits() as u64)
}
