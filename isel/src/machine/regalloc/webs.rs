//! Webs: sets of values that are never live at once, and had best share a register and a spill slot.
//!
//! A result joins the operand that it overwrites, and an argument its block parameter, the most frequent edges first.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::input::{Input, Point, Var};
use super::liveness::{Liveness, Range, RangeId};

/// What a copy between two webs costs more for each side that is in memory.
const COPY: f32 = 0.3;
/// A web with this many ranges joins no other, since each range that it takes in moves those after it.
const MAX_RANGES: usize = 8192;

pub(super) struct Webs {
    /// A web goes by the name of one of its values.
    names: PrimaryMap<Var, Var>,
    /// In ascending order. Empty for a value that names no web.
    pub ranges: SecondaryMap<Var, SmallVec<[RangeId; 4]>>,
}

impl Webs {
    pub fn new(input: &Input, liveness: &mut Liveness) -> Self {
        let mut names = PrimaryMap::with_capacity(input.vars.len());
        for var in input.vars.keys() {
            names.push(liveness.continues[var].expand().map_or(var, |earlier| names[earlier]));
        }
        let mut webs = Self { names, ranges: SecondaryMap::new() };
        webs.ranges.resize(input.vars.len());
        for (id, range) in liveness.ranges.iter().rev() {
            webs.ranges[webs.names[range.var]].push(id);
        }

        let mut jumps: Vec<_> = input.blocks.keys().filter(|&block| input.args(block).next().is_some()).collect();
        jumps.sort_by(|&a, &b| input.blocks[b].frequency.total_cmp(&input.blocks[a].frequency));
        for (from, to) in jumps.into_iter().filter_map(|from| Some((from, input.successors(from).next()?))) {
            for (arg, param) in input.args(from).zip(input.params(to)) {
                if input.is_remade(arg) || !webs.try_join(arg, param, &liveness.ranges) {
                    let block = &input.blocks[from];
                    for (var, point) in [(arg, block.insts.end - 1), (param, input.blocks[to].insts.start)] {
                        webs.add_weight(var, point, COPY * block.frequency, &mut liveness.ranges);
                    }
                }
            }
        }
        for var in input.vars.keys() {
            webs.names[var] = webs.find(var);
        }
        webs
    }

    pub fn of(&self, var: Var) -> Var {
        self.names[var]
    }

    fn find(&mut self, mut var: Var) -> Var {
        while self.names[var] != var {
            self.names[var] = self.names[self.names[var]];
            var = self.names[var];
        }
        var
    }

    fn add_weight(&mut self, var: Var, point: Point, weight: f32, ranges: &mut PrimaryMap<RangeId, Range>) {
        let web = self.find(var);
        let ids = &self.ranges[web];
        if let Some(&id) = ids.get(ids.partition_point(|&id| ranges[id].points.end <= point)) {
            ranges[id].weight += weight;
        }
    }

    /// Says whether the two are in one web now.
    fn try_join(&mut self, a: Var, b: Var, ranges: &PrimaryMap<RangeId, Range>) -> bool {
        let (a, b) = (self.find(a), self.find(b));
        let (small, large) = if self.ranges[a].len() < self.ranges[b].len() { (a, b) } else { (b, a) };
        let position = |among: &[RangeId], id: RangeId| {
            among.partition_point(|&other| ranges[other].points.end <= ranges[id].points.start)
        };
        let overlaps = |&id: &RangeId| {
            let next = self.ranges[large].get(position(&self.ranges[large], id));
            next.is_some_and(|&next| ranges[next].points.start < ranges[id].points.end)
        };
        if a == b || self.ranges[large].len() >= MAX_RANGES || self.ranges[small].iter().any(overlaps) {
            return a == b;
        }
        for id in std::mem::take(&mut self.ranges[small]) {
            let joined = &mut self.ranges[large];
            joined.insert(position(joined, id), id);
        }
        self.names[small] = large;
        true
    }
}
