//! Decides where a stack object is cut, and what each piece holds.

use super::{Slice, Uses};
use crate::{Function, InstId, Type};

/// How many pieces the accesses may cover on average, and how many more in all.
const MAX_PIECES_PER_ACCESS: usize = 8;
const SPARE_PIECES: usize = 64;
/// A larger vector is no integer that is worth shifting.
const MAX_PUNNED_BYTES: u64 = 64;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub start: u64,
    pub end: u64,
    /// `None` for bytes that only bulk operations touch, which stay in memory.
    pub ty: Option<Type>,
    is_read: bool,
    is_written: bool,
}

impl Piece {
    pub fn size(&self) -> u64 {
        self.end - self.start
    }

    /// Otherwise a write to it is dropped, and a read gives any bits.
    pub fn carries_data(&self) -> bool {
        self.is_read && self.is_written
    }
}

pub(super) fn covered(pieces: &[Piece], slice: &Slice) -> std::ops::Range<usize> {
    pieces.partition_point(|piece| piece.start < slice.start)..pieces.partition_point(|piece| piece.start < slice.end)
}

/// `None` if a split would gain nothing, or too little.
pub(super) fn cut(func: &Function, slot: InstId, uses: &Uses) -> Option<Vec<Piece>> {
    let first = uses.slices.first()?;
    let is_like_first =
        |slice: &Slice| slice.start == 0 && slice.ty(func).is_some() && slice.ty(func) == first.ty(func);
    if uses.addresses.len() == 1 && uses.slices.iter().all(is_like_first) {
        return None;
    }

    let mut cuts: Vec<u64> = uses.slices.iter().flat_map(|slice| [slice.start, slice.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cut_between_lanes(func, uses, &mut cuts);
    let piece = |ends: &[u64]| Piece { start: ends[0], end: ends[1], ty: None, is_read: false, is_written: false };
    let mut pieces: Vec<Piece> = cuts.windows(2).map(piece).collect();
    let work: usize = uses.slices.iter().map(|slice| covered(&pieces, slice).len()).sum();
    (work <= MAX_PIECES_PER_ACCESS * uses.slices.len() + SPARE_PIECES).then_some(())?;

    for slice in &uses.slices {
        let range = covered(&pieces, slice);
        let is_exact = range.len() == 1;
        for piece in &mut pieces[range] {
            *(if slice.reads(func) { &mut piece.is_read } else { &mut piece.is_written }) = true;
            // A pointer stays one, so that it is still known where it points.
            if let Some(ty) = slice.ty(func).filter(|ty| is_exact && (piece.ty.is_none() || ty.is_ptr())) {
                piece.ty = Some(ty);
            }
        }
    }
    for slice in &uses.slices {
        let range = covered(&pieces, slice);
        pieces[range].iter_mut().try_for_each(|piece| settle_type(piece, slice.ty(func), slice))?;
    }
    for piece in pieces.iter_mut().filter(|piece| matches!(piece.size(), 1 | 2 | 4 | 8)) {
        piece.ty.get_or_insert(Type::int(8 * piece.size() as u32));
    }
    let is_unchanged = matches!(pieces[..], [only] if only.ty.is_none() && only.carries_data() && Some(only.size()) == func.slot_size(slot));
    (!is_unchanged).then_some(pieces)
}

/// A vector that is cut at all is cut into its lanes, or a poison one would spoil its neighbours.
fn cut_between_lanes(func: &Function, uses: &Uses, cuts: &mut Vec<u64>) {
    let vectors = || uses.slices.iter().filter_map(|slice| Some((slice, slice.ty(func).filter(|ty| ty.is_vector())?)));
    if vectors().any(|(slice, _)| cuts[cuts.partition_point(|&cut| cut <= slice.start)] < slice.end) {
        for (slice, ty) in vectors().filter(|(slice, _)| slice.end - slice.start <= MAX_PUNNED_BYTES) {
            cuts.extend((slice.start..slice.end).step_by(ty.element().store_size() as usize));
        }
        cuts.sort_unstable();
        cuts.dedup();
    }
}

/// Gives a type to a piece that is part of an `access`. `None` if the bits cannot be moved between the two types.
fn settle_type(piece: &mut Piece, access: Option<Type>, slice: &Slice) -> Option<()> {
    let is_whole_bytes = |ty: Type| ty.element_bits().is_multiple_of(8);
    let Some(ty) = access else { return piece.ty.is_none_or(is_whole_bytes).then_some(()) };
    if piece.ty == access && piece.size() == slice.end - slice.start {
        return Some(());
    }
    (is_whole_bytes(ty) && slice.end - slice.start <= MAX_PUNNED_BYTES).then_some(())?;
    let bits = 8 * piece.size() as u32;
    let held = *piece.ty.get_or_insert(if bits == ty.element_bits() { ty.element() } else { Type::int(bits) });
    is_whole_bytes(held).then_some(())
}
