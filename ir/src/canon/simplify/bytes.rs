//! Integers that are put together byte by byte: a byte swap of another value, or one load instead of several.
//!
//! Every supported target is little-endian.

use smallvec::SmallVec;

use super::Site;
use crate::analysis::Address;
use crate::{Access, BinOp, CastOp, InstId, Op, TernOp, Type, UnOp, Value};

/// How many values are traced, and how many instructions before the result its loads may lie.
const BUDGET: u32 = 48;
const WINDOW: usize = 64;

/// Which byte of which value.
type Source = (Value, u32);
/// The lowest first. `None` is zero.
type Bytes = [Option<Source>; 8];

pub(super) fn assemble(site: &mut Site) -> Option<Value> {
    let (root, ty) = (site.value(), site.ty(site.value()));
    let bytes = trace_operation(site, root, &mut BUDGET.clone())?;
    let start = bytes.iter().position(Option::is_some)?;
    let run: SmallVec<[Source; 8]> = bytes[start..].iter().map_while(|&byte| byte).collect();
    (matches!(run.len(), 2 | 4 | 8) && run.len() == bytes.iter().flatten().count()).then_some(())?;

    let narrow = Type::int(8 * run.len() as u32);
    let is_swapped = run.iter().rev().zip(0..).all(|(&byte, index)| byte == (run[0].0, index));
    let whole = if is_swapped {
        let low = site.cast(CastOp::Trunc, run[0].0, narrow);
        site.unary(UnOp::Bswap, low)
    } else {
        merge_loads(site, &run, narrow)?
    };
    let wide = site.cast(CastOp::ZExt, whole, ty);
    Some(site.binary_imm(BinOp::Shl, wide, 8 * start as u32))
}

fn size_of(site: &Site, value: Value) -> Option<usize> {
    let ty = site.ty(value);
    (ty.is_int() && ty.bits().is_multiple_of(8) && ty.bits() <= 64).then_some(ty.bits() as usize / 8)
}

fn trace(site: &Site, value: Value, budget: &mut u32) -> Option<Bytes> {
    *budget = budget.checked_sub(1)?;
    let size = size_of(site, value)?;
    let goes_away = site.has_one_use(value) || site.extended(value).is_some();
    let own = || std::array::from_fn(|index| (index < size).then_some((value, index as u32)));
    Some(goes_away.then(|| trace_operation(site, value, budget)).flatten().unwrap_or_else(own))
}

fn trace_operation(site: &Site, value: Value, budget: &mut u32) -> Option<Bytes> {
    let (size, (op, args)) = (size_of(site, value)?, site.expr(value)?);
    let whole_bytes = |amount| site.amount(amount).filter(|bits| bits % 8 == 0).map(|bits| bits as usize / 8);
    let mut moved = |from: &dyn Fn(usize) -> Option<usize>| {
        let bytes = trace(site, args[0], budget)?;
        Some(std::array::from_fn(|index| *bytes.get((index < size).then(|| from(index))??)?))
    };
    match (op, args) {
        (Op::Cast(CastOp::ZExt | CastOp::Trunc), _) => moved(&Some),
        (Op::Unary(UnOp::Bswap), _) => moved(&|index| Some(size - 1 - index)),
        (Op::Binary(BinOp::Shl), &[_, amount]) => {
            whole_bytes(amount).and_then(|by| moved(&|index| index.checked_sub(by)))
        }
        (Op::Binary(BinOp::LShr), &[_, amount]) => whole_bytes(amount).and_then(|by| moved(&|index| Some(index + by))),
        (Op::Ternary(TernOp::Fshl), &[high, low, amount]) if high == low => {
            whole_bytes(amount).and_then(|by| moved(&|index| Some((index + size - by) % size)))
        }
        (Op::Binary(BinOp::And), &[_, mask]) => {
            let mask = site.as_u64(mask)?.to_le_bytes();
            mask.iter()
                .all(|byte| matches!(byte, 0 | 0xff))
                .then(|| moved(&|index| (mask[index] != 0).then_some(index)))?
        }
        (Op::Binary(BinOp::Or | BinOp::Add), &[a, b]) => {
            let (a, b) = (trace(site, a, budget)?, trace(site, b, budget)?);
            (0..size)
                .all(|index| a[index].and(b[index]).is_none())
                .then(|| std::array::from_fn(|index| a[index].or(b[index])))
        }
        _ => None,
    }
}

/// The loads must have no other use, and lie shortly before the result with no side effect between.
fn merge_loads(site: &mut Site, run: &[Source], ty: Type) -> Option<Value> {
    let load_of = |value| match site.expr(value)? {
        (Op::Load(access), &[pointer]) if access.is_simple() && site.has_one_use(value) => Some((access, pointer)),
        _ => None,
    };
    let first = Address::of(site, load_of(run[0].0)?.1);
    let place =
        |&(value, byte): &Source| first.distance_to(&Address::of(site, load_of(value)?.1))?.checked_add(byte.into());
    let places: SmallVec<[i64; 8]> = run.iter().map(place).collect::<Option<_>>()?;
    let steps_by = |step| places.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    let is_swapped = if steps_by(1) { false } else { steps_by(-1).then_some(true)? };
    let (lowest, byte) = run[if is_swapped { run.len() - 1 } else { 0 }];
    let (access, pointer) = load_of(lowest).filter(|_| byte == 0 && run.iter().any(|source| source.0 != lowest))?;

    let earlier = std::iter::successors(site.prev_inst(site.inst), |&inst| site.prev_inst(inst)).take(WINDOW);
    let quiet: SmallVec<[InstId; WINDOW]> = earlier.take_while(|&inst| !site.op(inst).has_side_effects()).collect();
    run.iter().all(|source| site.def_inst(source.0).is_some_and(|load| quiet.contains(&load))).then_some(())?;
    let loaded = site.load(ty, pointer, Access { tbaa: None, ..access });
    Some(if is_swapped { site.unary(UnOp::Bswap, loaded) } else { loaded })
}
