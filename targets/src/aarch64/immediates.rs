//! Which constants fit which instructions, and the shortest way to make the others.

use dynasmrt::aarch64::{
    encode_floating_point_immediate, encode_logical_immediate_32bit, encode_logical_immediate_64bit,
};
use smallvec::{SmallVec, smallvec};

pub fn is_addend(value: u64) -> bool {
    value & !0xfff == 0 || value & !0xff_f000 == 0
}

/// The fields `N`, `immr` and `imms` of a logical instruction of this width.
pub fn mask_fields(value: u64, bits: u32) -> Option<u32> {
    let fields =
        if bits > 32 { encode_logical_immediate_64bit(value) } else { encode_logical_immediate_32bit(value as u32) };
    fields.map(u32::from)
}

pub fn small_float(value: f64) -> Option<u8> {
    encode_floating_point_immediate(value as f32).filter(|_| f64::from(value as f32) == value)
}

pub fn low_mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// A constant as a first value, which one instruction gives, and the halfwords that `movk` then replaces.
pub struct Recipe {
    pub bits: u32,
    pub start: Start,
    pub first: u64,
    /// As shifts.
    pub patches: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy)]
pub enum Start {
    AmongZeros,
    AmongOnes,
    Mask,
}

impl Recipe {
    pub fn of(value: u64) -> Self {
        let bits = if value >> 32 == 0 { 32 } else { 64 };
        let shifts = || (0..bits).step_by(16);
        let differences = |first: u64| shifts().filter(move |shift| (first ^ value) >> shift & 0xffff != 0);
        let with_half = |rest: u64, shift: u32, half: u64| rest & !(0xffff << shift) | (half & 0xffff) << shift;
        let among = |rest: u64| differences(rest).next().map_or(rest, |shift| with_half(rest, shift, value >> shift));
        let length = |&(_, first): &(Start, u64)| differences(first).count();

        let mut starts: SmallVec<[_; 4]> =
            smallvec![(Start::AmongZeros, among(0)), (Start::AmongOnes, among(low_mask(bits)))];
        if starts.iter().all(|start| length(start) > 0) {
            // A mask may be right but for one halfword, which then repeats another or is all zeros or all ones.
            let halves = |shift: u32| [value >> shift, value >> (shift ^ 32), 0, u64::MAX];
            let masks = shifts().flat_map(|shift| halves(shift).map(|half| with_half(value, shift, half)));
            starts.extend(masks.filter(|&mask| mask_fields(mask, bits).is_some()).map(|mask| (Start::Mask, mask)));
        }
        let (start, first) = starts.into_iter().min_by_key(length).expect("there are two at least");
        Self { bits, start, first, patches: differences(first).collect() }
    }
}
