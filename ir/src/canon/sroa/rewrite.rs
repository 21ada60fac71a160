//! Replaces a stack object with its pieces. All supported targets are little-endian.

use super::pieces::{Piece, covered};
use super::{Slice, Uses};
use crate::{
    Access, Align, ApInt, BinOp, Builder, CastOp, Constant, Flags, Function, InstId, Op, Signedness, Type, Value,
};

pub(super) fn split(func: &mut Function, slot: InstId, uses: &Uses, pieces: &[Piece]) {
    let Op::Alloca { align, .. } = func.op(slot) else { unreachable!("only a stack object is split") };
    let mut build = Builder::before(func, slot);
    let (one, pointer) = (build.int(Type::I64, 1), build.ty(build.result(slot)));
    let place = |piece: &Piece| {
        let (size, align) = (piece.size(), align.at_offset(piece.start));
        let address = piece.carries_data().then(|| build.value(Op::Alloca { size, align }, &[one], pointer));
        Home { piece: *piece, address, align }
    };
    let homes: Vec<Home> = pieces.iter().map(place).collect();

    for slice in &uses.slices {
        let homes = &homes[covered(pieces, slice)];
        let build = &mut Builder::before(func, slice.inst).folding();
        match build.op(slice.inst) {
            Op::Load(_) => load(build, slice, homes),
            Op::Store(_) => homes.iter().for_each(|home| store(build, slice, home)),
            _ => homes.iter().for_each(|home| _ = move_bulk(build, slice, home)),
        }
        func.remove_inst(slice.inst);
    }
    for &marker in &uses.markers {
        let (op, mut build) = (func.op(marker), Builder::before(func, marker));
        homes.iter().filter_map(|home| home.address).for_each(|address| _ = build.inst(op, &[address], &[], &[]));
    }
    uses.markers.iter().chain(&uses.addresses).for_each(|&inst| func.remove_inst(inst));
}

/// Where a piece lives from now on.
struct Home {
    piece: Piece,
    address: Option<Value>,
    align: Align,
}

impl Home {
    fn ty(&self) -> Type {
        self.piece.ty.expect("a piece that is loaded or stored has a type")
    }

    fn read(&self, build: &mut Builder) -> Option<Value> {
        Some(build.load(self.ty(), self.address?, Access::aligned(self.align)))
    }

    /// The lane of a vector access that the piece is.
    fn lane_in(&self, slice: &Slice, ty: Type) -> Option<u32> {
        let (offset, size) = (self.piece.start - slice.start, self.piece.size());
        let is_lane = ty.is_vector() && 8 * size == u64::from(ty.element_bits()) && offset.is_multiple_of(size);
        is_lane.then_some((offset / size) as u32)
    }

    fn shift_in(&self, slice: &Slice) -> i64 {
        8 * (self.piece.start - slice.start) as i64
    }
}

fn load(build: &mut Builder, slice: &Slice, homes: &[Home]) {
    let result = build.result(slice.inst);
    let ty = build.ty(result);
    let undef = build.constant(ty, Constant::Undef);
    let parts: Vec<_> = homes.iter().filter_map(|home| Some((home, home.read(build)?))).collect();
    let is_copied = build.flags(slice.inst).contains(Flags::COPY);
    let value = match parts[..] {
        [] => undef,
        [(_, whole)] if homes.len() == 1 => {
            let joins_lanes = build.ty(whole).is_vector() && build.ty(whole) != ty;
            let whole = if is_copied && joins_lanes { build.freeze(whole) } else { whole };
            reinterpret(build, whole, ty)
        }
        _ if homes.iter().all(|home| home.lane_in(slice, ty).is_some()) => {
            parts.iter().fold(undef, |vector, &(home, part)| {
                let lane = reinterpret(build, part, ty.element());
                build.insert_lane(vector, lane, home.lane_in(slice, ty).expect("each is a lane"))
            })
        }
        _ => {
            let wide = Type::int(ty.bits());
            let bits = parts.iter().fold(build.zero(wide), |bits, &(home, part)| {
                let part = if is_copied { build.freeze(part) } else { part };
                let part = reinterpret(build, part, Type::int(home.ty().bits()));
                let part = build.resize(part, wide, Signedness::Unsigned);
                let shift = build.int(wide, home.shift_in(slice));
                let part = build.values(Op::Binary(BinOp::Shl), Flags::NUW, &[part, shift], &[wide])[0];
                build.values(Op::Binary(BinOp::Or), Flags::DISJOINT, &[part, bits], &[wide])[0]
            });
            reinterpret(build, bits, ty)
        }
    };
    build.replace_uses(result, value);
}

fn store(build: &mut Builder, slice: &Slice, home: &Home) {
    let (Some(address), value) = (home.address, build.args(slice.inst)[0]) else { return };
    let ty = build.ty(value);
    let part = match home.lane_in(slice, ty) {
        _ if home.piece.size() == slice.end - slice.start => value,
        Some(lane) => build.extract_lane(value, lane),
        None => {
            let bits = reinterpret(build, value, Type::int(ty.bits()));
            let bits = build.binary_imm(BinOp::LShr, bits, home.shift_in(slice));
            build.cast(CastOp::Trunc, bits, Type::int(home.ty().bits()))
        }
    };
    let part = reinterpret(build, part, home.ty());
    build.store(part, address, Access::aligned(home.align));
}

/// A piece's share of a `memcpy`, `memmove` or `memset`.
fn move_bulk(build: &mut Builder, slice: &Slice, home: &Home) -> Option<()> {
    let (address, op, offset) = (home.address?, build.op(slice.inst), home.piece.start - slice.start);
    let (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)) = op else { return None };
    let (own, far, fills) = (Access::aligned(home.align), access.at_offset(offset), matches!(op, Op::MemSet(_)));
    let other = build.args(slice.inst)[1 - slice.operand];
    let other = if fills { other } else { build.offset(other, offset as i64) };
    match home.piece.ty {
        Some(ty) if slice.operand == 1 => {
            let value = build.load_with(Flags::COPY, ty, address, own);
            build.store(value, other, far);
        }
        Some(ty) => {
            let value =
                if fills { repeat_byte(build, other, ty) } else { build.load_with(Flags::COPY, ty, other, far) };
            build.store(value, address, own);
        }
        None => {
            let access = Access::aligned(own.align.min(far.align));
            let mut args = [other, other, build.int(Type::I64, home.piece.size() as i64)];
            args[slice.operand] = address;
            let flags = build.flags(slice.inst);
            build.values(if fills { Op::MemSet(access) } else { Op::MemCopy(access) }, flags, &args, &[]);
        }
    }
    Some(())
}

fn repeat_byte(build: &mut Builder, byte: Value, ty: Type) -> Value {
    let ones = ApInt::from_le_bytes(ty.bits(), &vec![1; ty.store_size() as usize]);
    let wide = build.cast(CastOp::ZExt, byte, Type::int(ty.bits()));
    let bits = build.binary_bits(BinOp::Mul, wide, ones);
    if crate::fold::is_zero(build, bits) { build.zero(ty) } else { reinterpret(build, bits, ty) }
}

/// The same bits in another type of the same size.
fn reinterpret(build: &mut Builder, value: Value, to: Type) -> Value {
    let as_numbers = |ty: Type| if ty.element().is_ptr() { ty.with_element(Type::I64) } else { ty };
    if build.ty(value) == to {
        return value;
    }
    let numbers = build.cast(CastOp::PtrToInt, value, as_numbers(build.ty(value)));
    let numbers = build.cast(CastOp::Bitcast, numbers, as_numbers(to));
    build.cast(CastOp::IntToPtr, numbers, to)
}
