//! Linear forms over numbered integer unknowns.

use std::collections::BTreeMap;
use std::{fmt, ops};

use num_bigint::BigInt;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Atom(pub usize);

impl fmt::Display for Atom {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a{}", self.0)
    }
}

/// The coefficient of each atom, and under `None` the constant. None is zero.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Linear(BTreeMap<Option<Atom>, BigInt>);

pub(super) fn power(bits: u32) -> BigInt {
    BigInt::from(1) << bits
}

impl Linear {
    fn of(terms: impl IntoIterator<Item = (Option<Atom>, BigInt)>) -> Self {
        Self(terms.into_iter().filter(|(_, coefficient)| *coefficient != BigInt::ZERO).collect())
    }

    pub fn constant(value: impl Into<BigInt>) -> Self {
        Self::of([(None, value.into())])
    }

    pub fn atom(atom: Atom) -> Self {
        Self::of([(Some(atom), 1.into())])
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.0.keys().all(Option::is_none).then(|| self.0.values().sum())
    }

    pub fn times(&self, factor: &BigInt) -> Self {
        Self::of(self.0.iter().map(|(&atom, coefficient)| (atom, coefficient * factor)))
    }

    /// `(whole, rest)` with `self = whole * 2^bits + rest`, and the smallest coefficients in `rest`.
    pub fn split(&self, bits: u32) -> (Self, Self) {
        let half = (power(bits) - 1) / 2;
        let whole = Self::of(self.0.iter().map(|(&atom, coefficient)| (atom, (coefficient + &half) >> bits)));
        let rest = self - &whole.times(&power(bits));
        (whole, rest)
    }

    /// The least and the greatest value, given those of the atoms.
    pub fn bounds(&self, of_atoms: &[[BigInt; 2]]) -> [BigInt; 2] {
        let end = |is_upper: bool| {
            let term = |(atom, coefficient): (&Option<Atom>, &BigInt)| match atom {
                Some(Atom(index)) => {
                    coefficient * &of_atoms[*index][usize::from(is_upper == (*coefficient > BigInt::ZERO))]
                }
                None => coefficient.clone(),
            };
            self.0.iter().map(term).sum()
        };
        [end(false), end(true)]
    }
}

impl ops::Add for &Linear {
    type Output = Linear;

    fn add(self, other: Self) -> Linear {
        let mut sum = self.0.clone();
        other.0.iter().for_each(|(&atom, coefficient)| *sum.entry(atom).or_default() += coefficient);
        Linear::of(sum)
    }
}

impl ops::Sub for &Linear {
    type Output = Linear;

    fn sub(self, other: Self) -> Linear {
        ops::Add::add(self, &other.times(&(-1).into()))
    }
}

/// In SMT-LIB.
impl fmt::Display for Linear {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "(+ 0")?;
        for (atom, coefficient) in &self.0 {
            let size = coefficient.magnitude();
            let number = if *coefficient < BigInt::ZERO { format!("(- {size})") } else { size.to_string() };
            match atom {
                Some(atom) => write!(out, " (* {number} {atom})")?,
                None => write!(out, " {number}")?,
            }
        }
        write!(out, ")")
    }
}
