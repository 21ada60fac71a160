//! Lowers a switch to a search tree, balanced by weight, over [clusters](super::clusters) of its cases.

use std::cmp::Reverse;

use ir::analysis::KnownBits;
use ir::edges::{EdgeEdits, remove_terminator, set_weights};
use ir::{ApInt, BinOp, BlockId, Builder, FnAttrs, Function, IntPredicate, Op, Signedness, Type, Value};

use super::clusters::{self, Cluster, Interval, Kind, Range, extent};
use crate::Context;

/// Up to this many clusters are tested in a row.
const MAX_CHAIN: usize = 3;
/// A table may grow by this many entries to save a subtraction or a range check.
const MAX_PADDING: u64 = 64;

struct Lowering<'a> {
    build: Builder<'a>,
    edits: &'a mut EdgeEdits,
    origin: BlockId,
    value: Value,
    word: Type,
    /// `None` if it is unreachable.
    default: Option<BlockId>,
    /// Without weights in the input, branches are left to the heuristics.
    has_weights: bool,
}

/// Some clusters to decide among in `block`, where the value is known to be within `bounds`.
struct Search<'a> {
    block: BlockId,
    clusters: &'a [Cluster<'a>],
    bounds: Interval,
    default_weight: u64,
}

/// A block, and how often control goes there.
type Edge = (BlockId, u64);

pub(super) fn lower(func: &mut Function, block: BlockId, cx: &Context, edits: &mut EdgeEdits) {
    let switch = func.terminator(block);
    let (args, targets, loc) = (func.args(switch).to_vec(), func.targets(switch).to_vec(), func.loc(switch));
    let is_reachable = |target| func.op(func.first_after_phis(target)) != Op::Unreachable;
    let default = Some(targets[0]).filter(|&target| is_reachable(target));
    let weights = remove_terminator(func, switch);
    let weight = |index: usize| weights.as_ref().map_or(1, |weights| weights[index].max(1).into());

    let bounds = bounds_of(func, args[0]);
    let case = |index: usize| {
        let value = func.as_int(args[index]).expect("a case is a constant");
        let is_possible = value.scmp(&bounds.low).is_ge() && value.scmp(&bounds.high).is_le();
        let values = Interval { low: value.clone(), high: value.clone() };
        (is_possible && targets[index] != targets[0]).then(|| Range {
            values,
            target: targets[index],
            weight: weight(index),
        })
    };
    let ranges = clusters::merge_ranges((1..args.len()).filter_map(case).collect());
    let (word, attrs) = (cx.target.word(), cx.module.declaration(func.id).attrs);
    let clusters = clusters::find(&ranges, word.bits(), !attrs.contains(FnAttrs::NO_JUMP_TABLES));
    let default_weight = (0..args.len()).filter(|&index| Some(targets[index]) == default).map(weight).sum();

    let mut build = Builder::at_end(func, block, loc).folding();
    if clusters.is_empty() {
        build.jump(targets[0]);
        return;
    }
    let has_weights = weights.is_some();
    let mut lowering = Lowering { build, edits, origin: block, value: args[0], word, default, has_weights };
    let mut searches = vec![Search { block, clusters: &clusters, bounds, default_weight }];
    while let Some(search) = searches.pop() {
        lowering.build.switch_to(search.block);
        if search.clusters.len() <= MAX_CHAIN {
            lowering.chain(search)
        } else {
            searches.extend(lowering.bisect(search))
        }
    }
}

fn bounds_of(func: &Function, value: Value) -> Interval {
    let (known, width) = (KnownBits::of(func, value), func.ty(value).bits());
    match known.is_non_negative() {
        true => Interval { low: ApInt::zero(width), high: known.max() },
        false => Interval { low: ApInt::signed_min(width), high: ApInt::signed_max(width) },
    }
}

impl Lowering<'_> {
    fn bisect<'a>(&mut self, Search { clusters, bounds, default_weight, .. }: Search<'a>) -> [Search<'a>; 2] {
        // Growing the lighter side keeps the depth logarithmic in the total weight.
        let (mut middle, mut end) = (1, clusters.len() - 1);
        let (mut below, mut above) = (clusters[0].weight, clusters[end].weight);
        while middle < end {
            if below <= above {
                (below, middle) = (below + clusters[middle].weight, middle + 1);
            } else {
                (above, end) = (above + clusters[end - 1].weight, end - 1);
            }
        }
        let (pivot, default_weight) = (extent(clusters[middle].ranges).low, default_weight / 2);
        let (left, right) = (self.add_block(), self.add_block());
        let is_below = self.compare(IntPredicate::Slt, self.value, pivot.clone());
        self.branch(is_below, (left, below + default_weight), (right, above + default_weight));

        let lower = Interval { low: bounds.low, high: &pivot - &ApInt::one(pivot.width()) };
        [
            Search {
                block: right,
                clusters: &clusters[middle..],
                bounds: Interval { low: pivot, ..bounds },
                default_weight,
            },
            Search { block: left, clusters: &clusters[..middle], bounds: lower, default_weight },
        ]
    }

    /// Tests the clusters one after another, the likeliest first.
    fn chain(&mut self, Search { clusters, bounds, default_weight, .. }: Search) {
        let mut order = clusters.to_vec();
        order.sort_by_key(|cluster| Reverse(cluster.weight));
        let spans: Vec<_> = order
            .iter()
            .map(|cluster| if clusters.len() == 1 { self.padded(cluster, &bounds) } else { extent(cluster.ranges) })
            .collect();
        let covered = spans.iter().map(Interval::size).fold(0, u64::saturating_add);
        let default = self.default.filter(|_| covered < bounds.size());

        let mut remaining = default_weight + order.iter().map(|cluster| cluster.weight).sum::<u64>();
        for (index, (cluster, span)) in order.iter().zip(&spans).enumerate() {
            remaining -= cluster.weight;
            let is_last = index + 1 == order.len();
            let miss = if is_last { default } else { Some(self.add_block()) };
            self.decide(cluster, span, &bounds, miss.map(|block| (block, remaining)), default_weight / 2);
            if let Some(next) = miss {
                self.build.switch_to(next);
            }
        }
    }

    /// The values that a cluster decides if it has all of `bounds` to itself.
    fn padded(&self, cluster: &Cluster, bounds: &Interval) -> Interval {
        let span = extent(cluster.ranges);
        let limit = match cluster.kind {
            Kind::Compare => return span,
            Kind::BitTests => self.word.bits().into(),
            Kind::Table => span.size() + span.size().min(MAX_PADDING),
        };
        let from_zero =
            (!span.low.is_negative()).then(|| Interval { low: ApInt::zero(span.low.width()), high: span.high.clone() });
        let whole = self.default.map(|_| bounds.clone());
        [whole, from_zero].into_iter().flatten().find(|padded| padded.size() <= limit).unwrap_or(span)
    }

    /// Sends the values in `span` to their targets, and the others to `miss` if there are any.
    fn decide(&mut self, cluster: &Cluster, span: &Interval, bounds: &Interval, miss: Option<Edge>, hole_weight: u64) {
        if cluster.kind == Kind::Compare {
            let target = cluster.ranges[0].target;
            match miss {
                Some(miss) => {
                    let is_inside = self.is_inside(span, bounds);
                    self.branch(is_inside, (target, cluster.weight), miss);
                }
                None => _ = self.build.jump(target),
            }
            return;
        }
        let offset = self.offset_in(span);
        if let Some((miss, weight)) = miss {
            let (body, is_inside) = (self.add_block(), self.compare(IntPredicate::Ule, offset, &span.high - &span.low));
            let check = self.build.branch(is_inside, body, miss);
            set_weights(&mut self.build, check, &[cluster.weight, weight]);
            self.build.switch_to(body);
        }
        if cluster.kind == Kind::Table {
            self.jump_table(cluster, span, offset, hole_weight)
        } else {
            self.bit_tests(cluster, span, offset, hole_weight)
        }
    }

    fn is_inside(&mut self, span: &Interval, bounds: &Interval) -> Value {
        if span.low == span.high {
            self.compare(IntPredicate::Eq, self.value, span.low.clone())
        } else if span.low == bounds.low {
            self.compare(IntPredicate::Sle, self.value, span.high.clone())
        } else if span.high == bounds.high {
            self.compare(IntPredicate::Sge, self.value, span.low.clone())
        } else {
            let offset = self.offset_in(span);
            self.compare(IntPredicate::Ule, offset, &span.high - &span.low)
        }
    }

    fn jump_table(&mut self, cluster: &Cluster, span: &Interval, offset: Value, hole_weight: u64) {
        // The switch's own default comes first, and is never taken.
        let (any, size) = (cluster.ranges[0].target, span.size() as usize);
        let (mut targets, mut weights) = (vec![self.default.unwrap_or(any); 1 + size], vec![0; 1 + size]);
        for range in cluster.ranges {
            let first = 1 + offset_of(range, span) as usize;
            targets[first..][..range.values.size() as usize].fill(range.target);
            weights[first] = range.weight;
        }
        targets[0] = any;
        if let Some(hole) = targets.iter().position(|&target| Some(target) == self.default) {
            weights[hole] = hole_weight;
        }
        let mut args = vec![self.build.resize(offset, Type::I64, Signedness::Unsigned)];
        args.extend((0..size as i64).map(|number| self.build.int(Type::I64, number)));
        let table = self.build.inst(Op::Switch, &args, &[], &targets);
        if self.has_weights {
            set_weights(&mut self.build, table, &weights);
        }
    }

    fn bit_tests(&mut self, cluster: &Cluster, span: &Interval, offset: Value, hole_weight: u64) {
        let ty = if span.size() <= 32 { Type::I32 } else { self.word };
        let test_for = |target| {
            let ranges = cluster.ranges.iter().filter(|range| range.target == target);
            let bits = |range: &Range| {
                ApInt::low_ones(ty.bits(), range.values.size() as u32).shl(offset_of(range, span) as u32)
            };
            let mask = ranges.clone().fold(ApInt::zero(ty.bits()), |mask, range| &mask | &bits(range));
            (target, mask, ranges.map(|range| range.weight).sum::<u64>())
        };
        let mut tests: Vec<_> = clusters::distinct_targets(cluster.ranges).into_iter().map(test_for).collect();
        tests.sort_by_key(|test| Reverse(test.2));
        let has_holes = tests.iter().map(|test| u64::from(test.1.count_ones())).sum::<u64>() < span.size();
        let last = self.default.filter(|_| has_holes).unwrap_or_else(|| tests.pop().expect("a cluster has a target").0);
        if tests.is_empty() {
            self.build.jump(last);
            return;
        }

        let offset = self.build.resize(offset, ty, Signedness::Unsigned);
        let (count, mut remaining) = (tests.len(), cluster.weight + hole_weight);
        for (index, (target, mask, weight)) in tests.into_iter().enumerate() {
            let is_set = if let Some(only) = mask.exact_log2() {
                self.build.icmp_imm(IntPredicate::Eq, offset, only)
            } else {
                let mask = self.build.splat_bits(ty, mask);
                let shifted = self.build.lshr(mask, offset);
                let bit = self.build.binary_imm(BinOp::And, shifted, 1);
                self.build.icmp_imm(IntPredicate::Ne, bit, 0)
            };
            let next = if index + 1 == count { last } else { self.add_block() };
            remaining -= weight;
            self.branch(is_set, (target, weight), (next, remaining));
            self.build.switch_to(next);
        }
    }

    fn offset_in(&mut self, span: &Interval) -> Value {
        self.build.binary_bits(BinOp::Add, self.value, -&span.low)
    }

    fn compare(&mut self, predicate: IntPredicate, value: Value, constant: ApInt) -> Value {
        let ty = self.build.ty(value);
        let constant = self.build.splat_bits(ty, constant);
        self.build.icmp(predicate, value, constant)
    }

    fn branch(&mut self, condition: Value, then: Edge, otherwise: Edge) {
        let branch = self.build.branch(condition, then.0, otherwise.0);
        if self.has_weights {
            set_weights(&mut self.build, branch, &[then.1, otherwise.1]);
        }
    }

    fn add_block(&mut self) -> BlockId {
        self.edits.add_block(&mut self.build, self.origin)
    }
}

fn offset_of(range: &Range, span: &Interval) -> u64 {
    (&range.values.low - &span.low).to_u64().expect("a cluster is short")
}
