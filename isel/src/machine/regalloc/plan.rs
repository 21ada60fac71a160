//! Gives homes to the webs that cross an edge or a call.
//!
//! A web is cut into one *piece* for each loop, so a value can wait in memory during a loop that does not use it, and
//! be in a register only in one that does. Pieces are admitted in the order of their gain for each point that they
//! cover, as long as there is room. Then each web looks for one register that serves all of its admitted pieces.
//!
//! Each point holds sets of registers, so one pass over a piece's points shows all that are free.

use std::cmp::Reverse;

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::side_table;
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
/// A piece claims a preserved register if it crosses this many calls for each unit of its weight.
const FREQUENT_CALLS: f32 = 1.0 / 4.0;
/// With fewer it takes one that is left over, and with fewer than this it is not worth the saving of one.
const RARE_CALLS: f32 = 1.0 / 32.0;
/// What it costs to be in a register in a loop and in memory around it, for each time that the loop is entered.
const BORDER: f32 = 1.5;
/// A hint is made known to others for this many points of its range.
const HINT_REACH: usize = 32;
/// The pieces that are longer than this may cover each point this often on average. The rest of them stay in memory.
const MAX_VISITS: usize = 512;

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
    /// The piece around it, if it is used too little to pay for a load and a store at its border.
    pub follows: Option<usize>,
    seat: Option<Seat>,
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
                pieces: Vec::with_capacity(input.vars.len() / 2),
                pieces_of: side_table(input.vars.len()),
                parents: SecondaryMap::with_default(Label::new(0)),
                taken: vec![RegSet::EMPTY; points],
                wished: vec![RegSet::EMPTY; points],
                opened: supply.scratch(),
            },
            entries: SecondaryMap::new(),
            used_by: SecondaryMap::new(),
            owners: SecondaryMap::new(),
            room: [Bank::Int, Bank::Float].map(|bank| room_beside_locals(input, liveness, webs, bank, supply)),
            preserved_room: [Bank::Int, Bank::Float].map(|bank| {
                let preserved = supply.of(bank).intersection(input.preserved).len() as i8;
                input.insts.iter().map(|inst| if inst.kind == Kind::Call { preserved } else { i8::MAX }).collect()
            }),
            constrained: Vec::new(),
            calls_before: Vec::with_capacity(points),
        };
        planner.read_code();
        input.vars.keys().for_each(|web| planner.add_web(web));
        planner.admit_pieces();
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
    /// The latest web to have a range in each zone, and the zone of the piece that takes it.
    owners: SecondaryMap<Label, Option<(Var, Label)>>,
    /// For each bank and point, the registers that local values and homes leave over.
    room: [Vec<i8>; 2],
    /// For each bank and call, the preserved registers that are left. Other instructions have plenty.
    preserved_room: [Vec<i8>; 2],
    /// For each instruction but a call, the registers that it takes from the values that live across it.
    constrained: Vec<RegSet>,
    /// For each point, the frequencies of the calls before it, summed.
    calls_before: Vec<f64>,
}

/// The kind of register that a piece was admitted to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seat {
    Preserved,
    Any,
}

/// The choices of a piece.
#[derive(Clone, Copy)]
struct Survey {
    free: RegSet,
    /// By it or by others.
    wished: RegSet,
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
            [only] if self.range(only).is_local => {}
            _ => self.cut_into_pieces(web),
        }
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
        ids.iter().for_each(|&id| self.find_owner(web, self.range(id).zone));
        let owner = |id: RangeId| self.owners[self.liveness.ranges[id].zone].expect("it was found above").1;
        ids.sort_by_key(|&id| owner(id));

        let first = self.plan.pieces.len();
        for ids in ids.chunk_by(|&a, &b| owner(a) == owner(b)) {
            let (zone, weight) = (owner(ids[0]), ids.iter().map(|&id| self.liveness.ranges[id].weight).sum());
            self.plan.pieces.push(Piece {
                home: None,
                weight,
                follows: None,
                seat: None,
                web,
                zone,
                ranges: ids.into(),
            });
        }
        self.plan.pieces_of[web] = first as u32..self.plan.pieces.len() as u32;
        self.weigh_borders(first);
    }

    /// A zone in which the web is unused belongs to the piece of the outermost such zone around it.
    fn find_owner(&mut self, web: Var, mut zone: Label) {
        let mut passed = SmallVec::<[Label; 8]>::new();
        let owner = loop {
            if let Some((_, owner)) = self.owners[zone].filter(|&(latest, _)| latest == web) {
                break owner;
            }
            passed.push(zone);
            match self.plan.parents[zone] {
                parent if self.used_by[parent] == Some(web) => break zone,
                parent => zone = parent,
            }
        };
        passed.into_iter().for_each(|zone| self.owners[zone] = Some((web, owner)));
    }

    /// A value that is in memory on one side of a zone's border is loaded or stored each time that the zone is entered.
    fn weigh_borders(&mut self, first_piece: usize) {
        let pieces = &mut self.plan.pieces[first_piece..];
        for index in (1..pieces.len()).rev() {
            let (zone, parent) = (pieces[index].zone, self.plan.parents[pieces[index].zone]);
            let Ok(outer) = pieces.binary_search_by_key(&parent, |piece| piece.zone) else { continue };
            let (own, border) = (pieces[index].weight, self.entries[zone]);
            if own < border * BORDER {
                (pieces[index].follows, pieces[index].weight) = (Some(first_piece + outer), own + border);
            }
            pieces[outer].weight += own.min(border);
        }
    }

    fn length(&self, ids: &[RangeId]) -> usize {
        ids.iter().map(|&id| self.range(id).points.len()).sum()
    }

    /// Decides which pieces get a register, by counting alone. Preserved registers go first to those that need them.
    fn admit_pieces(&mut self) {
        let rank = |(index, piece): (usize, &Piece)| {
            let density = piece.weight / (self.length(&piece.ranges) as f32 + BASE_LENGTH);
            // Those that follow come last, after the ones that they follow. Positive floats are ordered as their bits are.
            (Reverse(if piece.follows.is_some() { 0 } else { density.to_bits() }), index as u32)
        };
        let mut order: Vec<_> = self.plan.pieces.iter().enumerate().map(rank).collect();
        order.sort_unstable();
        let (mut hopeful, mut visits_left) = (Vec::new(), MAX_VISITS * self.input.insts.len());
        for index in order.into_iter().map(|(_, index)| index as usize) {
            let piece = &self.plan.pieces[index];
            let Some(left) = visits_left.checked_sub(self.length(&piece.ranges).saturating_sub(MAX_VISITS)) else {
                continue;
            };
            visits_left = left;
            let (bank, weight, calls) = (self.input.vars[piece.web].bank, piece.weight, self.calls(piece));
            let crowding = self.crowding(bank, &piece.ranges) * EVICTION;
            if crowding > weight || piece.follows.is_some_and(|outer| self.plan.pieces[outer].seat.is_none()) {
                continue;
            }
            if !(calls > weight * FREQUENT_CALLS && self.try_preserve(index)) {
                if calls * EVICTION + crowding > weight {
                    continue;
                }
                self.plan.pieces[index].seat = Some(Seat::Any);
                hopeful.extend((calls > weight * RARE_CALLS).then_some(index));
            }
            for &id in &self.plan.pieces[index].ranges {
                take_one(&mut self.room[bank as usize][self.liveness.ranges[id].points.clone()]);
            }
        }
        hopeful.into_iter().for_each(|index| _ = self.try_preserve(index));
    }

    /// How often a call is made while the piece is live.
    fn calls(&self, piece: &Piece) -> f32 {
        let crossed = piece.ranges.iter().map(|&id| self.range(id).crossed());
        crossed.map(|insts| self.calls_before[insts.end] - self.calls_before[insts.start]).sum::<f64>() as f32
    }

    /// Admits a piece to a preserved register, if one is left at each of its calls.
    fn try_preserve(&mut self, index: usize) -> bool {
        let piece = &mut self.plan.pieces[index];
        let room = &mut self.preserved_room[self.input.vars[piece.web].bank as usize];
        let crossed = piece.ranges.iter().map(|&id| self.liveness.ranges[id].crossed());
        let fits = crossed.clone().all(|insts| has_room(&room[insts]));
        if fits {
            crossed.for_each(|insts| take_one(&mut room[insts]));
            piece.seat = Some(Seat::Preserved);
        }
        fits
    }

    /// Webs that have less choice go first, and then the heaviest.
    fn choose_homes(&mut self) {
        let rank = |pieces: &[Piece]| {
            let admitted = pieces.iter().filter(|piece| piece.seat.is_some());
            let weight: f32 = admitted.clone().map(|piece| piece.weight).sum();
            Some((admitted.filter_map(|piece| piece.seat).min()?, Reverse(weight.to_bits()), pieces[0].web))
        };
        let mut order: Vec<_> = self.plan.pieces.chunk_by(|a, b| a.web == b.web).filter_map(rank).collect();
        order.sort_unstable();
        for (.., web) in order {
            let span = self.plan.pieces_of[web].clone();
            let mut admitted: SmallVec<[usize; 8]> = span.map(|index| index as usize).collect();
            admitted.retain(|index| self.plan.pieces[*index].seat.is_some());
            self.house(web, &mut admitted);
        }
    }

    /// Finds one register for all of a web's `pieces`, or else as few as it can, starting with the heaviest piece.
    fn house(&mut self, web: Var, pieces: &mut [usize]) {
        let bank = self.input.vars[web].bank;
        let rank = |piece: &Piece| (piece.follows.is_some(), Reverse(piece.weight.to_bits()));
        pieces.sort_by_key(|&index| rank(&self.plan.pieces[index]));
        let options = |&index: &usize| (index, self.survey(bank, &self.plan.pieces[index]));
        let mut waiting: SmallVec<[_; 4]> =
            pieces.iter().map(options).filter(|(_, own)| !own.free.is_empty()).collect();
        while let Some(&(_, first)) = waiting.first() {
            let free = waiting.iter().fold(first.free, |free, (_, other)| free.preferring(other.free));
            let free = waiting.iter().fold(free, |free, (_, other)| free.preferring(other.hint.into()));
            let free = waiting.iter().fold(free, |free, (_, other)| free.avoiding(other.wished));
            let free = free.preferring(self.plan.opened).avoiding(self.input.preserved);
            // Local values take the lowest registers, which often have the shortest encodings.
            let home = free.avoiding(self.supply.of(bank).iter().take(2).collect()).lowest().expect("some are free");
            for (index, _) in waiting.iter().filter(|(_, own)| own.free.contains(home)) {
                self.settle(*index, home);
            }
            // A piece that follows gains nothing by a register of its own.
            waiting.retain(|(index, own)| !own.free.contains(home) && self.plan.pieces[*index].follows.is_none());
        }
    }

    fn survey(&self, bank: Bank, piece: &Piece) -> Survey {
        let all = |sets: &[RegSet], start| sets.iter().copied().fold(start, RegSet::union);
        let (mut taken, mut wished, mut constrained) = Default::default();
        let (mut hint, mut hint_weight) = (None, 0.0);
        for range in piece.ranges.iter().map(|&id| self.range(id)) {
            taken = all(&self.plan.taken[range.points.clone()], taken);
            wished = all(&self.plan.wished[range.points.clone()], wished);
            constrained = all(&self.constrained[range.crossed()], constrained);
            if range.hint.is_some() && range.weight > hint_weight {
                (hint, hint_weight) = (range.hint, range.weight);
            }
        }
        let suited = if piece.seat == Some(Seat::Preserved) { self.input.preserved } else { RegSet::ALL };
        let free = self.supply.of(bank).intersection(suited).without(taken);
        Survey {
            free: if piece.follows.is_none() { free.avoiding(constrained) } else { free.without(constrained) },
            wished,
            hint,
        }
    }

    /// How often control comes to a block in which the ranges find no room.
    fn crowding(&self, bank: Bank, ids: &[RangeId]) -> f32 {
        let (room, mut total) = (&self.room[bank as usize], 0.0);
        for Span { mut start, end } in ids.iter().map(|&id| self.range(id).points.clone()) {
            if has_room(&room[start..end]) {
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
        for points in piece.ranges.iter().map(|&id| self.liveness.ranges[id].points.clone()) {
            self.plan.taken[points].iter_mut().for_each(|set| *set = set.with(home));
        }
        self.plan.opened = self.plan.opened.with(home);
    }
}

/// At each point, the registers that are left by the values that cross neither an edge nor a call.
fn room_beside_locals(input: &Input, liveness: &Liveness, webs: &Webs, bank: Bank, supply: Supply) -> Vec<i8> {
    let mut changes = vec![0_i32; input.insts.len() + 1];
    for (web, _) in input.vars.iter().filter(|(_, info)| info.bank == bank) {
        if let [only] = webs.ranges[web][..]
            && let Range { points, is_local: true, .. } = &liveness.ranges[only]
        {
            changes[if input.is_remade(web) { points.end - 1 } else { points.start }] -= 1;
            changes[points.end] += 1;
        }
    }
    let mut room = supply.of(bank).len() as i32;
    let after = |change| {
        room += change;
        room.max(0) as i8
    };
    changes.into_iter().map(after).collect()
}

fn take_one(room: &mut [i8]) {
    room.iter_mut().for_each(|room| *room = room.saturating_sub(1));
}

fn has_room(room: &[i8]) -> bool {
    room.iter().fold(i8::MAX, |least, &room| least.min(room)) > 0
}
