//! Gives homes to the webs that cross an edge or a call.
//!
//! A web is cut into one *piece* for each loop, so a value can wait in memory during a loop that does not use it, and
//! be in a register only in one that does. Pieces choose in the order of their gain for each point that they cover. The
//! first piece of a web looks for a register that would serve all of it, and asks others to spare that.
//!
//! Each point holds sets of registers, so one pass over a piece's points shows all that are free.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::Supply;
use super::input::{Input, Point, Span, Var};
use super::liveness::{Liveness, Range, RangeId};
use super::webs::Webs;
use crate::machine::{Bank, Kind, Label, PhysReg, RegSet};

/// Added to each piece's length, so that the shortest do not win by that alone.
const BASE_LENGTH: f32 = 24.0;
/// What it costs to give up a register for a moment: a reload, and perhaps a store.
const EVICTION: f32 = 1.5;
/// A piece leaves the preserved registers to others if its calls cost less than this share of its weight.
const RARE_CALLS: f32 = 1.0 / 16.0;
/// A hint is made known to others for this many points of its range.
const HINT_REACH: usize = 32;

pub(super) struct Plan {
    pieces: Vec<Piece>,
    /// Ordered by zone.
    pieces_of: SecondaryMap<Var, std::ops::Range<u32>>,
    /// The zone around each zone.
    parents: SecondaryMap<Label, Label>,
    /// At each point, the registers that are homes.
    pub taken: Vec<RegSet>,
    /// At each point, the registers that some value hopes for.
    pub wished: Vec<RegSet>,
    /// The registers that cost nothing more to use.
    pub opened: RegSet,
}

pub(super) struct Piece {
    pub home: Option<PhysReg>,
    pub weight: f32,
    /// Its zone, or one inside that, uses the web. Otherwise it stands for the inner zones too.
    pub is_used: bool,
    web: Var,
    zone: Label,
    ranges: SmallVec<[RangeId; 4]>,
}

impl Plan {
    pub fn new(input: &Input, liveness: &Liveness, webs: &Webs, supply: Supply) -> Self {
        let points = input.insts.len() + 1;
        let mut planner = Planner {
            input,
            liveness,
            webs,
            supply,
            plan: Self {
                pieces: Vec::new(),
                pieces_of: SecondaryMap::with_capacity(input.vars.len()),
                parents: SecondaryMap::with_default(Label::new(0)),
                taken: vec![RegSet::EMPTY; points],
                wished: vec![RegSet::EMPTY; points],
                opened: supply.scratch(),
            },
            entries: SecondaryMap::new(),
            used_by: SecondaryMap::new(),
            room: [Bank::Int, Bank::Float].map(|bank| vec![supply.of(bank).len() as i8; points]),
            constrained: Vec::new(),
            calls_before: Vec::with_capacity(points),
            chosen: SecondaryMap::new(),
        };
        planner.read_code();
        input.vars.keys().for_each(|web| planner.add_web(web));
        planner.choose_homes();
        planner.plan
    }

    pub fn piece(&self, web: Var, mut zone: Label) -> Option<&Piece> {
        let span = &self.pieces_of[web];
        match &self.pieces[span.start as usize..span.end as usize] {
            [] => None,
            [only] => Some(only),
            pieces => loop {
                match pieces.binary_search_by_key(&zone, |piece| piece.zone) {
                    Ok(index) => break Some(&pieces[index]),
                    Err(_) if zone.index() == 0 => break None,
                    Err(_) => zone = self.parents[zone],
                }
            },
        }
    }
}

struct Planner<'a> {
    input: &'a Input,
    liveness: &'a Liveness,
    webs: &'a Webs,
    supply: Supply,
    plan: Plan,
    /// How often each zone is entered.
    entries: SecondaryMap<Label, f32>,
    /// The latest web to be found in use in each zone.
    used_by: SecondaryMap<Label, Option<Var>>,
    /// For each bank and point, the registers that local values and homes leave over.
    room: [Vec<i8>; 2],
    /// For each instruction but a call, the registers that it takes from the values that live across it.
    constrained: Vec<RegSet>,
    /// For each point, the frequencies of the calls before it, summed.
    calls_before: Vec<f64>,
    /// The latest home that a web got.
    chosen: SecondaryMap<Var, Option<PhysReg>>,
}

/// What some ranges meet.
#[derive(Clone, Copy, Default)]
struct Survey {
    taken: RegSet,
    wished: RegSet,
    constrained: RegSet,
    calls: f32,
    weight: f32,
    hint: Option<PhysReg>,
}

impl<'a> Planner<'a> {
    fn read_code(&mut self) {
        let input = self.input;
        for header in input.blocks.keys().skip(1).filter(|&label| input.blocks[label].zone == label) {
            for from in input.predecessors(header).filter(|&from| from < header) {
                self.plan.parents[header] = input.blocks[from].zone;
                self.entries[header] += input.blocks[from].frequency;
            }
        }
        let mut calls = 0.0;
        self.constrained.reserve(input.insts.len());
        for inst in &input.insts {
            self.calls_before.push(calls);
            if inst.kind == Kind::Call {
                calls += f64::from(input.blocks[inst.block].frequency);
            }
            self.constrained.push(if inst.kind == Kind::Call {
                RegSet::EMPTY
            } else {
                inst.destroys.union(inst.demands)
            });
        }
        self.calls_before.push(calls);
    }

    fn range(&self, id: RangeId) -> &'a Range {
        &self.liveness.ranges[id]
    }

    fn add_web(&mut self, web: Var) {
        let ids = &self.webs.ranges[web];
        for range in ids.iter().map(|&id| &self.liveness.ranges[id]) {
            if let Some(hint) = range.hint.filter(|_| !self.input.is_remade(web)) {
                self.plan.wished[range.points.clone()]
                    .iter_mut()
                    .take(HINT_REACH)
                    .for_each(|set| *set = set.with(hint));
            }
        }
        match ids[..] {
            [] => {}
            [only] if self.range(only).is_local => {
                let mut points = self.range(only).points.clone();
                if self.input.is_remade(web) {
                    points.start = points.end - 1;
                }
                self.take_room(self.input.vars[web].bank, points);
            }
            _ => self.cut_into_pieces(web),
        }
    }

    fn take_room(&mut self, bank: Bank, points: Span) {
        self.room[bank as usize][points].iter_mut().for_each(|room| *room = room.saturating_sub(1));
    }

    fn cut_into_pieces(&mut self, web: Var) {
        let mut ids = self.webs.ranges[web].clone();
        self.used_by[Label::new(0)] = Some(web);
        for range in ids.iter().map(|&id| &self.liveness.ranges[id]).filter(|range| range.weight > 0.0) {
            let mut zone = range.zone;
            while self.used_by[zone].replace(web) != Some(web) {
                zone = self.plan.parents[zone];
            }
        }
        let (parents, is_used) = (&self.plan.parents, |zone| self.used_by[zone] == Some(web));
        let owner = |id: RangeId| {
            let mut outwards = std::iter::successors(Some(self.liveness.ranges[id].zone), |&zone| Some(parents[zone]));
            outwards.find(|&zone| is_used(parents[zone])).expect("the outermost zone counts as used")
        };
        ids.sort_by_key(|&id| owner(id));

        let first = self.plan.pieces.len();
        for ids in ids.chunk_by(|&a, &b| owner(a) == owner(b)) {
            let (zone, weight) = (owner(ids[0]), ids.iter().map(|&id| self.liveness.ranges[id].weight).sum());
            self.plan.pieces.push(Piece { home: None, weight, is_used: is_used(zone), web, zone, ranges: ids.into() });
        }
        self.plan.pieces_of[web] = first as u32..self.plan.pieces.len() as u32;
        self.weigh_borders(first);
    }

    /// A value that is in memory on one side of a zone's border is loaded or stored each time that the zone is entered.
    fn weigh_borders(&mut self, first_piece: usize) {
        let pieces = &mut self.plan.pieces[first_piece..];
        for index in 1..pieces.len() {
            let (zone, parent) = (pieces[index].zone, self.plan.parents[pieces[index].zone]);
            if !pieces[index].is_used {
                pieces[index].weight = self.entries[zone];
            } else if let Ok(outer) = pieces.binary_search_by_key(&parent, |piece| piece.zone) {
                pieces[outer].weight += self.entries[zone];
            }
        }
    }

    fn choose_homes(&mut self) {
        let rank = |(index, piece): (usize, &Piece)| {
            let length: usize = piece.ranges.iter().map(|&id| self.range(id).points.len()).sum();
            let density = piece.weight / (length as f32 + BASE_LENGTH);
            // Positive floats are ordered as their bits are.
            (!piece.is_used, std::cmp::Reverse(density.to_bits()), index as u32)
        };
        let mut order: Vec<_> = self.plan.pieces.iter().enumerate().map(rank).collect();
        order.sort_unstable();
        for index in order.into_iter().map(|(.., index)| index as usize) {
            if let Some(home) = self.choose_home(&self.plan.pieces[index]) {
                self.settle(index, home);
            }
        }
    }

    fn choose_home(&self, piece: &Piece) -> Option<PhysReg> {
        let (bank, chosen, preserved) = (self.input.vars[piece.web].bank, self.chosen[piece.web], self.input.preserved);
        let own = Survey { weight: piece.weight, ..self.survey(&piece.ranges) };
        let mut free = self.supply.of(bank).without(own.taken);
        if own.calls * EVICTION > own.weight {
            free = free.intersection(preserved);
        }
        if !piece.is_used {
            free = free.intersection(chosen.into()).without(own.constrained);
        }
        if free.is_empty() || self.crowding(bank, &piece.ranges) * EVICTION > own.weight {
            return None;
        }

        let free = own.favoured(free, preserved);
        let free = match chosen {
            Some(_) => free.preferring(chosen.into()),
            None if piece.ranges.len() == self.webs.ranges[piece.web].len() => free,
            None => {
                let whole = self.survey(&self.webs.ranges[piece.web]);
                let free = whole.favoured(free.avoiding(whole.taken), preserved);
                free.preferring(whole.hint.into()).avoiding(whole.wished)
            }
        };
        let free =
            free.preferring(own.hint.into()).avoiding(own.wished).preferring(self.plan.opened).avoiding(preserved);
        // Local values take the lowest registers, which often have the shortest encodings.
        free.avoiding(self.supply.of(bank).iter().take(2).collect()).lowest()
    }

    fn survey(&self, ids: &[RangeId]) -> Survey {
        let all = |sets: &[RegSet], start| sets.iter().copied().fold(start, RegSet::union);
        let (mut survey, mut hint_weight) = (Survey::default(), 0.0);
        for range in ids.iter().map(|&id| self.range(id)) {
            let crossed = range.points.start..range.points.end - 1;
            survey.taken = all(&self.plan.taken[range.points.clone()], survey.taken);
            survey.wished = all(&self.plan.wished[range.points.clone()], survey.wished);
            survey.constrained = all(&self.constrained[crossed.clone()], survey.constrained);
            survey.calls += (self.calls_before[crossed.end] - self.calls_before[crossed.start]) as f32;
            survey.weight += range.weight;
            if range.hint.is_some() && range.weight > hint_weight {
                (survey.hint, hint_weight) = (range.hint, range.weight);
            }
        }
        survey
    }

    /// How often control comes to a block in which the ranges find no room.
    fn crowding(&self, bank: Bank, ids: &[RangeId]) -> f32 {
        let (room, mut total) = (&self.room[bank as usize], 0.0);
        for Span { mut start, end } in ids.iter().map(|&id| self.range(id).points.clone()) {
            if room[start..end].iter().fold(i8::MAX, |least, &room| least.min(room)) > 0 {
                continue;
            }
            while let Some(full) = (start..end).find(|&point: &Point| room[point] <= 0) {
                let block = &self.input.blocks[self.input.insts[full].block];
                total += block.frequency;
                start = block.insts.end;
            }
        }
        total
    }

    fn settle(&mut self, index: usize, home: PhysReg) {
        let piece = &mut self.plan.pieces[index];
        piece.home = Some(home);
        let (web, ids) = (piece.web, std::mem::take(&mut piece.ranges));
        for points in ids.iter().map(|&id| self.liveness.ranges[id].points.clone()) {
            self.plan.taken[points.clone()].iter_mut().for_each(|set| *set = set.with(home));
            self.take_room(home.bank(), points);
        }
        self.plan.opened = self.plan.opened.with(home);
        if self.chosen[web].replace(home).is_none() && ids.len() < self.webs.ranges[web].len() {
            for points in self.webs.ranges[web].iter().map(|&id| self.liveness.ranges[id].points.clone()) {
                self.plan.wished[points].iter_mut().for_each(|set| *set = set.with(home));
            }
        }
    }
}

impl Survey {
    /// Those of `free` that the value would seldom have to leave, if there are any.
    fn favoured(&self, free: RegSet, preserved: RegSet) -> RegSet {
        let free = free.avoiding(self.constrained);
        if self.calls > self.weight * RARE_CALLS { free.preferring(preserved) } else { free }
    }
}
