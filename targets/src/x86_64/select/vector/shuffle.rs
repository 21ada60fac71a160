//! Shuffles. Each list of attempts goes from single instructions to a way that always works.

use ir::{Type, Value};
use isel::machine::{BytePicks, Reg};

use super::masks::is_mask;
use super::{and_bits, in_pool, quarters, repeated};
use crate::x86_64::forms::*;
use crate::x86_64::{Features, Selector};

/// The sizes of the units that unpacks move, in bytes.
const UNIT_SIZES: [u8; 4] = [8, 4, 2, 1];

pub fn select(sel: &mut Selector, result: Value) -> Reg {
    let ([a, b], picks) = sel.shuffle_of(result).expect("it is a shuffle");
    let [from_a, from_b] = picks.by_source();
    for (zeros, other, picks, cleared) in [(b, a, from_a, from_b), (a, b, from_b, from_a)] {
        if a != b
            && sel.vector_bits(zeros) == Some(0)
            && let Some(reg) = shift_in_zeros(sel, other, picks, cleared)
        {
            return reg;
        }
    }
    let regs = if a == b { [sel.reg(a); 2] } else { [sel.reg(a), sel.reg(b)] };
    let are_masks = |bits| is_mask(sel, a, bits) && is_mask(sel, b, bits);
    match Stride::of(picks, regs).filter(|stride| are_masks(8 * u32::from(stride.size * stride.step))) {
        Some(stride) => stride.pack(sel, regs, PACKSS.of(unit(stride.size))),
        None if a == b => one(sel, regs[0], picks),
        None => two(sel, regs, picks),
    }
}

fn unit(size: u8) -> Type {
    Type::int(8 * u32::from(size))
}

fn shift_in_zeros(sel: &mut Selector, source: Value, picks: BytePicks, cleared: BytePicks) -> Option<Reg> {
    let distance = distance(picks)?;
    let source = sel.reg(source);
    let is_vacated = |(place, _)| !(0..16).contains(&(i64::from(place) + distance));
    match distance {
        0 => Some(and_bits(sel, source, picks.mask())),
        _ => cleared.defined().all(is_vacated).then(|| shift_bytes(sel, source, distance)),
    }
}

/// How far down all bytes move, if they move alike.
fn distance(picks: BytePicks) -> Option<i64> {
    let mut distances = picks.defined().map(|(place, byte)| i64::from(byte) - i64::from(place));
    let first = distances.next().unwrap_or(0);
    distances.all(|distance| distance == first).then_some(first)
}

fn shift_bytes(sel: &mut Selector, source: Reg, down: i64) -> Reg {
    sel.emit(if down < 0 { &PSLLDQ } else { &PSRLDQ }, (source, down.abs()))
}

/// The immediate for four units. An arbitrary one stays in place.
fn immediate(units: &[Option<u8>]) -> i64 {
    quarters([0, 1, 2, 3].map(|place| units[usize::from(place)].unwrap_or(place)))
}

pub fn one(sel: &mut Selector, source: Reg, picks: BytePicks) -> Reg {
    let (words, distance) = (picks.units(2), distance(picks));
    match () {
        _ if distance == Some(0) => source,
        _ if let Some(units) = picks.units(4) => sel.emit(&PSHUFD, (source, immediate(&units))),
        _ if let Some(reg) = unpack(sel, [source; 2], picks) => reg,
        _ if let Some(distance) = distance => shift_bytes(sel, source, distance),
        _ if let Some(reg) = words.as_ref().and_then(|words| within_halves(sel, source, words)) => reg,
        _ if sel.target.has(Features::SSSE3) => {
            let table = in_pool(sel, picks.table());
            sel.emit(&PSHUFB, (source, table))
        }
        _ if let Some(reg) = repeat_lower_half(sel, source, picks) => reg,
        _ if let Some(reg) = words.as_ref().and_then(|words| across_halves(sel, source, words)) => reg,
        _ if let Some(stride) = Stride::of(picks, [source; 2]) => stride.select(sel, [source; 2]),
        _ if let Some(words) = words => word_by_word(sel, source, &words),
        _ if let Some(reg) = doubled_bytes(sel, source, picks) => reg,
        _ => by_parities(sel, source, picks),
    }
}

fn unpack(sel: &mut Selector, [a, b]: [Reg; 2], picks: BytePicks) -> Option<Reg> {
    let second = if a == b { 0 } else { 16 };
    let (size, half) = UNIT_SIZES
        .into_iter()
        .flat_map(|size| [(size, 0), (size, 1)])
        .find(|&(size, half)| picks.fits(size, |place| (8 * half + second * (place % 2)) / size + place / 2))?;
    Some(sel.emit(UNPACK[usize::from(half)].of(unit(size)), (a, b)))
}

fn within_halves(sel: &mut Selector, source: Reg, words: &[Option<u8>]) -> Option<Reg> {
    (0..).zip(words).all(|(place, word)| word.is_none_or(|word| word / 4 == place / 4)).then_some(())?;
    Some(words.chunks(4).zip(&SHUFFLE_WORDS).fold(source, |reg, (half, form)| match immediate(half) {
        order if order == quarters([0, 1, 2, 3]) => reg,
        order => sel.emit(form, (reg, order)),
    }))
}

/// As in a splat.
fn repeat_lower_half(sel: &mut Selector, source: Reg, picks: BytePicks) -> Option<Reg> {
    (picks.0[..8] == picks.0[8..]).then_some(())?;
    let lower = one(sel, source, BytePicks::of_units(1, |place| picks.0[usize::from(place)].filter(|_| place < 8)));
    Some(sel.emit(&PSHUFD, (lower, quarters([0, 1, 0, 1]))))
}

/// If each half needs only two quarters, `pshufd` can bring those there.
fn across_halves(sel: &mut Selector, source: Reg, words: &[Option<u8>]) -> Option<Reg> {
    let (mut brought, mut rest) = ([None; 4], [None; 8]);
    for (place, word) in words.iter().enumerate().filter_map(|(place, word)| Some((place, (*word)?))) {
        let start = place / 4 * 2;
        let slot = (start..start + 2).find(|&slot| *brought[slot].get_or_insert(word / 2) == word / 2)?;
        rest[place] = Some(2 * slot as u8 + word % 2);
    }
    let gathered = sel.emit(&PSHUFD, (source, immediate(&brought)));
    within_halves(sel, gathered, &rest)
}

fn word_by_word(sel: &mut Selector, source: Reg, words: &[Option<u8>]) -> Reg {
    let moves = (0..).zip(words).filter_map(|(place, &word)| Some((place, i64::from(word?))));
    moves.filter(|(place, word)| place != word).fold(source, |reg, (place, word)| {
        let word = sel.emit(&PEXTRW, (source, word));
        sel.emit(&PINSRW, (reg, word, place))
    })
}

/// If each word is one byte twice, and all come from one half, an unpack makes words of them.
fn doubled_bytes(sel: &mut Selector, source: Reg, picks: BytePicks) -> Option<Reg> {
    let byte_of = |word: u8| picks.0[usize::from(2 * word)].or(picks.0[usize::from(2 * word + 1)]);
    let half = picks.defined().next()?.1 / 8;
    picks.defined().all(|(place, byte)| byte / 8 == half && byte_of(place / 2) == Some(byte)).then_some(())?;
    let words = sel.emit(UNPACK[usize::from(half)].of(Type::I8), (source, source));
    Some(one(sel, words, BytePicks::of_units(2, |word| Some(byte_of(word)? % 8))))
}

/// Moves words four times, for the even and odd bytes that go to even and odd places, and joins the results.
fn by_parities(sel: &mut Selector, source: Reg, picks: BytePicks) -> Reg {
    let (mut joined, mut last) = (None, None);
    for (to, from) in [(0, 0), (1, 1), (0, 1), (1, 0)] {
        let at = |place: u8| picks.0[usize::from(place)].filter(|byte| (place % 2, byte % 2) == (to, from));
        let (own, words) = (BytePicks::of_units(1, at), BytePicks::of_units(2, |word| Some(at(2 * word + to)? / 2)));
        if own.is_empty() {
            continue;
        }
        let moved =
            last.filter(|&(earlier, _)| earlier == words).map_or_else(|| one(sel, source, words), |(_, reg)| reg);
        last = Some((words, moved));
        let shift = if to == 0 { &PSRL } else { &PSLL }.imm.of(Type::I16);
        let placed = if to == from { moved } else { sel.emit(shift, (moved, 8)) };
        let is_alone = to != from && picks.defined().all(|(place, byte)| place % 2 != to || byte % 2 == from);
        let placed = if is_alone { placed } else { and_bits(sel, placed, own.mask()) };
        joined = Some(joined.map_or(placed, |joined| sel.emit(&ORPS, (joined, placed))));
    }
    joined.unwrap_or(source)
}

/// Every `step`th byte or word from `start` on, which packs collect.
#[derive(Clone, Copy)]
struct Stride {
    size: u8,
    step: u8,
    start: u8,
}

impl Stride {
    /// Only a step of two reaches into a second source.
    fn of(picks: BytePicks, [a, b]: [Reg; 2]) -> Option<Self> {
        let known = [(1, 2, 0), (1, 2, 1), (2, 2, 0), (2, 2, 1), (1, 4, 0)];
        let fits = |&(size, step, start): &(u8, u8, u8)| {
            (a == b || step == 2) && picks.fits(size, |place| place * step + start)
        };
        let (size, step, start) = known.into_iter().find(fits).filter(|_| distance(picks).is_none())?;
        Some(Self { size, step, start })
    }

    /// The packs saturate, so each unit is first extended over its neighbours.
    fn select(self, sel: &mut Selector, [a, b]: [Reg; 2]) -> Reg {
        let mut extend = |source| match (self.size, self.start) {
            (1, 0) => and_bits(sel, source, repeated(0xff, 8 * u32::from(self.step))),
            (1, _) => sel.emit(PSRL.imm.of(Type::I16), (source, 8)),
            (_, start) => {
                let on_top = if start == 0 { sel.emit(PSLL.imm.of(Type::I32), (source, 16)) } else { source };
                sel.emit(PSRA.imm.of(Type::I32), (on_top, 16))
            }
        };
        let extended = if a == b { [extend(a); 2] } else { [a, b].map(extend) };
        self.pack(sel, extended, if self.size == 1 { &PACKUSWB } else { PACKSS.of(Type::I16) })
    }

    fn pack(self, sel: &mut Selector, [a, b]: [Reg; 2], form: &'static crate::x86_64::Form) -> Reg {
        let packed = sel.emit(form, (a, b));
        if self.step == 2 { packed } else { sel.emit(form, (packed, packed)) }
    }
}

pub fn two(sel: &mut Selector, [a, b]: [Reg; 2], picks: BytePicks) -> Reg {
    if a == b {
        return one(sel, a, picks.filter_map(|byte| Some(byte % 16)));
    }
    type Attempt = fn(&mut Selector, [Reg; 2], BytePicks) -> Option<Reg>;
    let strided: Attempt = |sel, sources, picks| Some(Stride::of(picks, sources)?.select(sel, sources));
    for attempt in [unpack, in_place, align, by_quarters, strided, interleave] {
        if let Some(reg) = attempt(sel, [a, b], picks).or_else(|| attempt(sel, [b, a], picks.swapped())) {
            return reg;
        }
    }
    let [from_a, from_b] = picks.by_source();
    let parts = [(a, from_a), (b, from_b)].map(|(source, picks)| {
        // `pshufb` clears the other bytes itself.
        if sel.target.has(Features::SSSE3) {
            let table = in_pool(sel, picks.table());
            return sel.emit(&PSHUFB, (source, table));
        }
        let moved = one(sel, source, picks);
        and_bits(sel, moved, picks.mask())
    });
    sel.emit(&ORPS, (parts[0], parts[1]))
}

/// Each byte stays where it is, and only its source varies.
fn in_place(sel: &mut Selector, [a, b]: [Reg; 2], picks: BytePicks) -> Option<Reg> {
    let takes_lowest = |size: u8| picks.fits(size, |place| if place == 0 { 16 / size } else { place });
    if let Some(size) = [4, 8].into_iter().find(|&size| takes_lowest(size)) {
        return Some(sel.emit(MERGE_SCALAR.of(unit(size)), (a, b)));
    }
    (sel.target.has(Features::SSE41) && picks.defined().all(|(place, byte)| byte % 16 == place)).then_some(())?;
    let from_second = picks.units(2)?.iter().rfold(0, |bits, word| bits << 1 | i64::from(*word >= Some(8)));
    Some(sel.emit(&PBLENDW, (a, b, from_second)))
}

/// A run of bytes out of both sources side by side.
fn align(sel: &mut Selector, [a, b]: [Reg; 2], picks: BytePicks) -> Option<Reg> {
    let distance = distance(picks).filter(|distance| (1..16).contains(distance))?;
    if sel.target.has(Features::SSSE3) {
        return Some(sel.emit(&PALIGNR, (b, a, distance)));
    }
    (distance % 4 != 0).then_some(())?;
    let parts = (shift_bytes(sel, a, distance), shift_bytes(sel, b, distance - 16));
    Some(sel.emit(&ORPS, parts))
}

/// `shufps` fills each half of its result from one register, so a half that needs both takes one more.
fn by_quarters(sel: &mut Selector, sources: [Reg; 2], picks: BytePicks) -> Option<Reg> {
    let units = picks.units(4)?;
    let [(low, [a, b]), (high, [c, d])] = [0, 2].map(|start| {
        let first = units[start].or(units[start + 1]).unwrap_or(0);
        let second = units[start + 1].unwrap_or(first);
        let regs = [first, second].map(|unit| sources[usize::from(unit / 4)]);
        match regs[0] == regs[1] {
            true => (regs[0], [first, second]),
            false => (sel.emit(&SHUFPS, (regs[0], regs[1], quarters([first, first, second, second]))), [0, 2]),
        }
    });
    Some(sel.emit(&SHUFPS, (low, high, quarters([a, b, c, d]))))
}

/// If the sources take turns, each is shuffled on its own for an unpack.
fn interleave(sel: &mut Selector, sources: [Reg; 2], picks: BytePicks) -> Option<Reg> {
    let size =
        UNIT_SIZES.into_iter().find(|size| picks.defined().all(|(place, byte)| place / size % 2 == byte / 16))?;
    let [a, b] = [0, 1].map(|turn| {
        let pick =
            |place: u8| Some((*picks.0.get(usize::from((place / size * 2 + turn) * size + place % size))?)? % 16);
        one(sel, sources[usize::from(turn)], BytePicks::of_units(1, pick))
    });
    Some(sel.emit(UNPACK[0].of(unit(size)), (a, b)))
}
