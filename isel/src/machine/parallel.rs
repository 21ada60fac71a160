//! Copies that happen at once, written one after the other.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Up to this many copies are compared in pairs, which mostly shows that any order will do.
const FEW: usize = 8;

/// Orders copies `(to, from)` that happen at once, so that none overwrites what a later one reads.
pub(super) fn in_sequence<P: Copy + Eq + Hash>(parallel: &[(P, P)], mut spare_like: impl FnMut(P) -> P) -> Vec<(P, P)> {
    let is_read = |place| parallel.iter().any(|&(_, from)| from == place);
    if parallel.len() <= FEW && !parallel.iter().any(|&(to, _)| is_read(to)) {
        return parallel.to_vec();
    }

    let mut sources: FxHashMap<P, P> = parallel.iter().copied().filter(|(to, from)| to != from).collect();
    let mut readers = FxHashMap::<P, u32>::default();
    sources.values().for_each(|&from| *readers.entry(from).or_default() += 1);

    let mut copies = Vec::new();
    for &(mut to, _) in parallel {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = sources.remove(&to)
        {
            copies.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for &(first, _) in parallel {
        if sources.contains_key(&first) {
            let (spare, mut to) = (spare_like(first), first);
            copies.push((spare, first));
            while let Some(from) = sources.remove(&to) {
                copies.push((to, if from == first { spare } else { from }));
                to = from;
            }
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_parallel_copy_of_four_registers_keeps_its_values() {
        for choice in 0..5_usize.pow(4) {
            let sources = [0, 1, 2, 3].map(|digit| choice / 5_usize.pow(digit) % 5);
            let parallel: Vec<_> = (0..).zip(sources).collect();
            let mut values = [0, 1, 2, 3, 4, 5];
            for (to, from) in in_sequence(&parallel, |_| 5) {
                values[to] = values[from];
            }
            assert_eq!(values[..4], sources);
        }
    }
}
