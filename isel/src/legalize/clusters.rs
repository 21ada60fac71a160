//! Groups a switch's cases into runs that one test or one jump table can decide, in one pass over the sorted cases.

use ir::{ApInt, BlockId};

/// A table has at most this many entries for each value that has a case.
const MAX_ENTRIES_PER_CASE: u64 = 10;
/// Fewer ranges than this are faster to test one by one than to jump through a table.
const MIN_TABLE_RANGES: usize = 4;
/// For one, two and three targets, the fewest comparisons that bit tests must replace.
const MIN_COMPARISONS_FOR_BITS: [usize; 3] = [3, 5, 6];

/// The values from `low` to `high`, as signed numbers.
#[derive(Clone)]
pub(super) struct Interval {
    pub low: ApInt,
    pub high: ApInt,
}

impl Interval {
    /// How many values there are, or `u64::MAX` if there are more.
    pub fn size(&self) -> u64 {
        (&self.high - &self.low).to_u64().map_or(u64::MAX, |distance| distance.saturating_add(1))
    }
}

/// Consecutive values with one target.
pub(super) struct Range {
    pub values: Interval,
    pub target: BlockId,
    pub weight: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// One range.
    Compare,
    BitTests,
    Table,
}

#[derive(Clone, Copy)]
pub(super) struct Cluster<'a> {
    pub kind: Kind,
    pub ranges: &'a [Range],
    pub weight: u64,
}

/// Sorts cases, and merges neighbours that have the same target.
pub(super) fn merge_ranges(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.sort_by(|a, b| a.values.low.scmp(&b.values.low));
    ranges.dedup_by(|next, range| {
        let is_continued = next.target == range.target && (&next.values.low - &range.values.high).is_one();
        if is_continued {
            (range.values.high, range.weight) = (next.values.high.clone(), range.weight + next.weight);
        }
        is_continued
    });
    ranges
}

/// From the first value of some ranges to the last.
pub(super) fn extent(ranges: &[Range]) -> Interval {
    Interval { low: ranges[0].values.low.clone(), high: ranges[ranges.len() - 1].values.high.clone() }
}

pub(super) fn find(ranges: &[Range], word_bits: u32, allows_tables: bool) -> Vec<Cluster<'_>> {
    let is_dense =
        |ranges: &[Range], cases: u64| extent(ranges).size() <= (cases * MAX_ENTRIES_PER_CASE).max(word_bits.into());
    // Each group's first range and number of cases. A new range takes in the groups before it while that stays dense.
    let mut groups: Vec<(usize, u64)> = Vec::new();
    for (end, range) in ranges.iter().enumerate() {
        let mut group = (end, range.values.size());
        while let Some((start, cases)) =
            groups.pop_if(|(start, cases)| is_dense(&ranges[*start..=end], *cases + group.1))
        {
            group = (start, cases + group.1);
        }
        groups.push(group);
    }
    if groups.len() > 1 && is_dense(ranges, groups.iter().map(|group| group.1).sum()) {
        groups.truncate(1);
    }

    let mut clusters = Vec::new();
    for (index, &(start, _)) in groups.iter().enumerate() {
        let group = &ranges[start..groups.get(index + 1).map_or(ranges.len(), |next| next.0)];
        let kind = kind_of(group, word_bits, allows_tables);
        let runs = group.chunks(if kind == Kind::Compare { 1 } else { group.len() });
        clusters.extend(runs.map(|ranges| Cluster {
            kind,
            ranges,
            weight: ranges.iter().map(|range| range.weight).sum(),
        }));
    }
    clusters
}

fn kind_of(ranges: &[Range], word_bits: u32, allows_tables: bool) -> Kind {
    if ranges.len() > 1 && extent(ranges).size() <= word_bits.into() {
        let comparisons: usize = ranges.iter().map(|range| range.values.size().min(2) as usize).sum();
        if MIN_COMPARISONS_FOR_BITS.get(distinct_targets(ranges).len() - 1).is_some_and(|&least| comparisons >= least) {
            return Kind::BitTests;
        }
    }
    if allows_tables && ranges.len() >= MIN_TABLE_RANGES { Kind::Table } else { Kind::Compare }
}

pub(super) fn distinct_targets(ranges: &[Range]) -> Vec<BlockId> {
    let mut targets: Vec<_> = ranges.iter().map(|range| range.target).collect();
    targets.sort();
    targets.dedup();
    targets
}
