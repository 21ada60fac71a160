//! The addends of a long sum by column, and the carry chains that add them up.
//!
//! A multiply-add writes two neighbouring words, which a processor wants in an aligned pair of registers. So a word
//! that one has written is only ever added to by another that starts in a column of the same parity.

use std::collections::{BTreeMap, VecDeque};

use ir::analysis::KnownBits;
use ir::{Builder, Function, InstId, Op, Signedness, Type, Value, fold};

use super::network::{Addend, Column};

pub(super) struct Columns {
    word: Type,
    words: BTreeMap<Column, Vec<Word>>,
    /// The oldest comes first, so that a chain stays within one row.
    products: BTreeMap<Column, VecDeque<InstId>>,
    /// Each column below this one holds a digit and nothing else.
    unsettled: Column,
}

/// A word or a flag.
#[derive(Clone, Copy)]
struct Word {
    value: Value,
    max: u128,
    /// Whether the multiply-add that wrote it started in an odd column.
    is_odd: Option<bool>,
}

impl Columns {
    pub fn new(word: Type) -> Self {
        Self { word, words: BTreeMap::new(), products: BTreeMap::new(), unsettled: Column::MAX }
    }

    pub fn push(&mut self, func: &Function, column: Column, addend: Addend) {
        self.unsettled = self.unsettled.min(column);
        match addend {
            Addend::Word(value) => self.put(column, Word { value, max: max_of(func, value), is_odd: None }),
            Addend::Product(product) => self.products.entry(column).or_default().push_back(product),
        }
    }

    /// Adds all products, and leaves one word in each column up to `highest`.
    pub fn settle(&mut self, build: &mut Builder, highest: Column) {
        self.add_products(build, highest, highest);
        // The carry out of the highest digit goes into a chain of products that starts just above it.
        for column in self.unsettled..=highest {
            while self.count(column) > 1 {
                self.chain(build, column, highest);
            }
        }
        self.add_products(build, Column::MAX, highest);
        self.unsettled = highest + 1;
    }

    /// Those chains that start no higher than `last`.
    fn add_products(&mut self, build: &mut Builder, last: Column, highest: Column) {
        while let Some((&column, _)) = self.products.first_key_value().filter(|&(&column, _)| column <= last) {
            self.chain(build, column, highest);
        }
    }

    /// Of a column that is settled.
    pub fn digit(&self, build: &mut Builder, column: Column) -> Value {
        let word = self.words.get(&column).and_then(|words| words.first().copied());
        self.operand(build, word)
    }

    /// Goes up from `column` for as long as there is a carry and something to add it with.
    fn chain(&mut self, build: &mut Builder, mut column: Column, highest: Column) {
        let mut carry = self.take(column, |word| build.ty(word.value) == Type::I1).map(|flag| flag.value);
        loop {
            if let Some(product) = self.take_product(column) {
                carry = self.multiply_add(build, product, column, carry);
                column += 2;
            } else if column <= highest && self.count(column) > 0 {
                let operands = [(); 2].map(|()| self.take(column, |_| true));
                carry = self.add(build, operands, column, carry);
                column += 1;
            } else {
                // The carry goes into a word that has room for it, or else waits as a word of its own.
                let limit = self.word_max();
                let roomy = self.take(column, |word| word.max < limit && word.is_odd.is_none());
                carry = self.add(build, [roomy, None], column, carry);
            }
            if carry.is_none() {
                return;
            }
        }
    }

    /// Gives the carry out, unless it is surely zero.
    fn add(
        &mut self,
        build: &mut Builder,
        words: [Option<Word>; 2],
        column: Column,
        carry: Option<Value>,
    ) -> Option<Value> {
        let max = words.iter().flatten().map(|word| word.max).sum::<u128>() + u128::from(carry.is_some());
        let [a, b] = words.map(|word| self.operand(build, word));
        let (value, carry) = self.step(build, a, b, carry);
        self.put(column, Word { value, max: max.min(self.word_max()), is_odd: None });
        carry.filter(|_| max > self.word_max())
    }

    fn multiply_add(
        &mut self,
        build: &mut Builder,
        product: InstId,
        column: Column,
        carry: Option<Value>,
    ) -> Option<Value> {
        let (bits, is_odd) = (self.word.bits(), Some(column % 2 != 0));
        let [low, high] = [column, column + 1].map(|column| {
            self.take(column, |word| word.is_odd == is_odd).or_else(|| self.take(column, |word| word.is_odd.is_none()))
        });
        let [a, b] = build.args_array(product);
        let [low_max, high_max] = [low, high].map(|word| word.map_or(0, |word| word.max));
        let addend_max = (high_max << bits | low_max).checked_add(carry.is_some().into());
        let max = addend_max.and_then(|max| max.checked_add(max_of(build, a) * max_of(build, b)));
        let top_max = max.map_or(u128::MAX, |max| max >> bits);

        let [low, high] = [low, high].map(|word| self.operand(build, word));
        let (low_half, high_half) = build.mul_wide(Signedness::Unsigned, a, b);
        let (low, carry) = self.step(build, low_half, low, carry);
        let (high, carry) = self.step(build, high_half, high, carry);
        self.put(column, Word { value: low, max: self.word_max(), is_odd });
        self.put(column + 1, Word { value: high, max: top_max.min(self.word_max()), is_odd });
        carry.filter(|_| top_max > self.word_max())
    }

    fn step(&self, build: &mut Builder, a: Value, b: Value, carry: Option<Value>) -> (Value, Option<Value>) {
        let carry = carry.unwrap_or_else(|| build.zero(Type::I1));
        let (sum, carry) = build.pair(Op::AddCarry, &[a, b, carry], [self.word, Type::I1]);
        (sum, Some(carry).filter(|&carry| !fold::is_zero(build, carry)))
    }

    fn operand(&self, build: &mut Builder, word: Option<Word>) -> Value {
        match word {
            Some(word) => build.resize(word.value, self.word, Signedness::Unsigned),
            None => build.zero(self.word),
        }
    }

    fn word_max(&self) -> u128 {
        (1 << self.word.bits()) - 1
    }

    fn count(&self, column: Column) -> usize {
        self.words.get(&column).map_or(0, Vec::len)
    }

    fn put(&mut self, column: Column, word: Word) {
        self.words.entry(column).or_default().push(word);
    }

    /// Looks only at the newest few, so that a tall column takes linear time.
    fn take(&mut self, column: Column, accepts: impl Fn(&Word) -> bool) -> Option<Word> {
        let words = self.words.get_mut(&column)?;
        let index = (0..words.len()).rev().take(8).find(|&index| accepts(&words[index]))?;
        Some(words.remove(index))
    }

    fn take_product(&mut self, column: Column) -> Option<InstId> {
        let mut waiting = self.products.remove(&column)?;
        let product = waiting.pop_front();
        self.products.extend((!waiting.is_empty()).then_some((column, waiting)));
        product
    }
}

fn max_of(func: &Function, value: Value) -> u128 {
    KnownBits::of(func, value).max().to_u128().expect("a word has at most 64 bits")
}
