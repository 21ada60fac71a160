//! Random types and constants, leaning toward those where compilers go wrong.

use fastrand::Rng;
use ir::eval::float;
use ir::{ApInt, BinOp, FloatKind, Signedness, Type};

use super::program::Dialect;
use crate::Cpu;

pub(super) const MACHINE_INTS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];

/// The types and features that one program favours.
pub(super) struct Palette {
    pub types: Vec<Type>,
    /// Factors for the weights of choices.
    emphasis: [u32; 64],
}

impl Palette {
    pub fn new(rng: &mut Rng, dialect: Dialect) -> Self {
        let theme: fn(&mut Rng) -> Type = match rng.u8(..100) {
            0..35 => machine_int,
            35..60 => any_int,
            60..75 => any_float,
            75..87 => any_vector,
            _ => |rng| pick(rng, &[any_int, any_float, any_vector])(rng),
        };
        let mut types: Vec<Type> = (0..rng.usize(1..=3)).map(|_| within(dialect, theme(rng))).collect();
        types.push(machine_int(rng));
        Self { types, emphasis: std::array::from_fn(|_| pick(rng, &[1, 8, 8, 32])) }
    }

    /// One of `options`, by their weights and this program's taste.
    pub fn choose<T: Copy>(&self, rng: &mut Rng, options: &[(u32, T)]) -> T {
        let emphasis = self.emphasis.iter().cycle().skip(options.len());
        let weighted = options.iter().zip(emphasis).map(|(&(weight, option), factor)| (weight * factor, option));
        let mut ticket = rng.u32(..weighted.clone().map(|(weight, _)| weight).sum::<u32>());
        for (weight, option) in weighted {
            let Some(rest) = ticket.checked_sub(weight) else { return option };
            ticket = rest;
        }
        unreachable!("the ticket is less than the sum of the weights")
    }
}

pub(super) fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// The type, or the nearest that the dialect has.
pub(super) fn within(dialect: Dialect, ty: Type) -> Type {
    match dialect {
        Dialect::Gpu if ty.is_float() && ty.bits() > 64 => Type::F64,
        Dialect::Minicc(Cpu::AArch64) if ty == Type::F80 => Type::F128,
        _ => ty,
    }
}

pub(super) fn machine_int(rng: &mut Rng) -> Type {
    pick(rng, &[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64, Type::I64])
}

fn any_int(rng: &mut Rng) -> Type {
    Type::int(match rng.u8(..10) {
        0..3 => pick(rng, &[1, 2, 3, 4, 7, 9, 15, 17, 24, 31, 33, 35, 40, 48, 56, 59, 63]),
        3..5 => rng.u32(1..=64),
        5..7 => 128,
        7..9 => pick(rng, &[65, 72, 80, 96, 127, 129, 192, 256]),
        _ => rng.u32(65..=300),
    })
}

pub(super) fn any_float(rng: &mut Rng) -> Type {
    pick(rng, &[Type::F32, Type::F32, Type::F32, Type::F64, Type::F64, Type::F64, Type::F80, Type::F128])
}

fn any_vector(rng: &mut Rng) -> Type {
    let element = match rng.u8(..10) {
        0..6 => machine_int(rng),
        6..9 => pick(rng, &[Type::F32, Type::F64]),
        _ => Type::int(pick(rng, &[1, 1, 4, 24, 33, 128])),
    };
    let fills_register = rng.bool() && (8..=64).contains(&element.bits());
    element.vector(if fills_register { 128 / element.bits() } else { pick(rng, &[1, 2, 2, 3, 4, 4, 5, 8]) })
}

/// The bits of a constant of a scalar type.
pub(super) fn interesting(rng: &mut Rng, ty: Type) -> ApInt {
    match ty.float_kind() {
        Some(kind) => ApInt::new(kind.bits(), interesting_float(rng, kind)),
        None => interesting_int(rng, ty.bits()),
    }
}

fn interesting_int(rng: &mut Rng, width: u32) -> ApInt {
    let near = |rng: &mut Rng, value: ApInt| &value + &ApInt::signed(width, rng.i8(-1..=1));
    let value = match rng.u8(..12) {
        0..3 => ApInt::new(width, rng.u8(..=16)),
        3 => ApInt::new(width, rng.u16(..1000)),
        4 => ApInt::new(width, rng.u32(..)),
        5 | 6 => {
            // The edges of immediates, of words, and of the type.
            let bit = pick(rng, &[7, 8, 15, 16, 31, 32, 63, 64, width - 1, width - 1]) % width;
            near(rng, ApInt::one(width).shl(bit))
        }
        7 => {
            let bit = rng.u32(..width);
            near(rng, ApInt::one(width).shl(bit))
        }
        8 => ApInt::low_ones(width, rng.u32(1..=width)).shl(rng.u32(..width)),
        _ => ApInt::from_le_bytes(width, &Vec::from_iter((0..width.div_ceil(8)).map(|_| rng.u8(..)))),
    };
    if rng.u8(..4) == 0 { -&value } else { value }
}

fn interesting_float(rng: &mut Rng, kind: FloatKind) -> u128 {
    const EDGES: &[f64] =
        &[0.0, 0.5, 1.0, 1.5, 2.5, 0.49999999999999994, f64::INFINITY, f64::NAN, f64::MAX, 1e-40, 1e-310];
    let sign = u128::from(rng.u8(..3) == 0) << (kind.bits() - 1);
    let whole = |rng: &mut Rng, width| float::from_int(kind, Signedness::Unsigned, &interesting_int(rng, width));
    sign | match rng.u8(..8) {
        0..2 => float::from_f64(kind, pick(rng, EDGES)),
        2..4 => float::from_f64(kind, f64::from(rng.u8(..)) / 4.0),
        4..6 => whole(rng, 65),
        _ => float::binary(BinOp::FDiv, kind, whole(rng, 32), float::from_f64(kind, 7.0)),
    }
}

/// Words that are interesting as one type or another.
pub(super) fn random_bytes(rng: &mut Rng, size: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size as usize {
        let ty = pick(rng, &[Type::I16, Type::I32, Type::I64, Type::I64, Type::F32, Type::F64]);
        (0..64 / ty.bits()).for_each(|_| bytes.extend(interesting(rng, ty).to_le_bytes()));
    }
    bytes.truncate(size as usize);
    bytes
}
