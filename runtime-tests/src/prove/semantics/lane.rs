//! A scalar, or one lane of a vector.

use ir::Type;

use super::ObjectId;
use crate::prove::logic::{Kind, Question, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane {
    pub bits: Term,
    pub poison: Term,
    /// The [`ObjectId`] of what it points into. Casts and copies keep that, and arithmetic loses it.
    pub object: Term,
}

/// A value. A scalar has one lane.
pub type Lanes = Vec<Lane>;

impl Lane {
    pub fn new(bits: Term, poison: Term) -> Self {
        Self { bits, poison, object: ObjectId::UNKNOWN.term() }
    }

    pub fn defined(bits: Term) -> Self {
        Self::new(bits, Term::truth(false))
    }

    pub fn poison(width: u32) -> Self {
        Self::new(Term::number(width, 0), Term::truth(true))
    }

    pub fn ask(question: Question, args: &[Term], width: u32) -> Self {
        let answer = Term::new(Kind::Oracle(question), width + 1, args);
        Self::new(answer.slice(0, width), answer.sign())
    }

    pub fn with_bits(self, bits: Term) -> Self {
        Self { bits, ..self }
    }

    pub fn poison_if(self, condition: Term) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    pub fn slice(self, low: u32, width: u32) -> Self {
        self.with_bits(self.bits.slice(low, width))
    }

    pub fn bytes(self) -> Lanes {
        (0..self.bits.width() / 8).map(|index| self.slice(8 * index, 8)).collect()
    }

    /// Lowest first. One poison part spoils the whole.
    pub fn join(parts: &[Self]) -> Self {
        let poison = Term::any(parts.iter().map(|part| part.poison));
        Self { bits: Term::join(parts.iter().map(|part| part.bits)), poison, object: parts[0].object }
    }

    pub fn choose(condition: Term, then: Self, otherwise: Self) -> Self {
        Self {
            bits: condition.choose(then.bits, otherwise.bits),
            poison: condition.choose(then.poison, otherwise.poison),
            object: condition.choose(then.object, otherwise.object),
        }
    }

    pub fn choose_each(condition: Term, then: &[Self], otherwise: &[Self]) -> Lanes {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| Self::choose(condition, then, otherwise)).collect()
    }

    /// Whether `other` may stand for this lane of a value of type `ty`. Any NaN may for another.
    pub fn allows(self, other: Self, ty: Type) -> Term {
        let is_nan = |lane: Self| Some(super::floats::Format::of(ty).ok()?.is_nan(lane.bits));
        let both_nan = is_nan(self).zip(is_nan(other)).map_or(Term::truth(false), |(a, b)| a & b);
        self.poison | !other.poison & (self.bits.equals(other.bits) | both_nan)
    }
}

/// The value of type `ty` that starts at a bit of the lanes. Each of its own is poison if any of its bits was.
pub fn lanes_from(lanes: &[Lane], start: u32, ty: Type) -> Lanes {
    let lane = |start: u32| {
        let overlap = |next: &mut u32, lane: &Lane| {
            let low = std::mem::replace(next, *next + lane.bits.width());
            let (from, to) = (start.max(low), (start + ty.element_bits()).min(*next));
            Some((from < to).then(|| lane.slice(from - low, to - from)))
        };
        Lane::join(&lanes.iter().scan(0, overlap).flatten().collect::<Vec<_>>())
    };
    (0..ty.lanes()).map(|index| lane(start + index * ty.element_bits())).collect()
}
