//! Where values are when a block starts, and the moves on the edges that lead there.
//!
//! A block with one predecessor goes on from that. At the head of a zone each value is at home or in memory. Any other
//! join follows its predecessors as far as they agree.

use cranelift_entity::SecondaryMap;
use ir::side_table;
use smallvec::SmallVec;

use super::input::{Input, Span, Var};
use super::registers::Registers;
use super::walk::{Location, Walk};
use crate::machine::{Label, PhysReg, RegSet};

/// A value stays in its home after a join if at most this share of the arrivals has to load it.
const MAX_RELOAD_SHARE: f32 = 0.4;

#[derive(Clone, Copy)]
struct Seat {
    reg: PhysReg,
    var: Var,
    is_dirty: bool,
}

/// The occupied registers at the ends of blocks, and at the starts of those that do not just go on.
pub(super) struct Snapshots {
    seats: Vec<Seat>,
    starts: SecondaryMap<Label, Option<Span>>,
    ends: SecondaryMap<Label, Span>,
    /// How each value arrives at the current join.
    arrivals: SecondaryMap<Var, Arrival>,
}

impl Snapshots {
    pub fn new(input: &Input) -> Self {
        let (blocks, vars) = (input.blocks.len(), input.vars.len());
        Self {
            seats: Vec::with_capacity(8 * blocks),
            starts: side_table(blocks),
            ends: side_table(blocks),
            arrivals: side_table(vars),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    /// Of the edges on which it is in a register: their number, their frequency, and the register on the first.
    edges: usize,
    frequency: f32,
    reg: Option<PhysReg>,
    moves_about: bool,
    is_dirty: bool,
}

impl Walk<'_> {
    pub fn enter_block(&mut self) {
        let (input, block) = (self.input, self.block);
        self.mark_live_in(block);
        let mut predecessors = input.predecessors(block);
        let starts_zone = input.blocks[block].zone == block;
        match predecessors.next() {
            None => {}
            Some(only) if predecessors.len() == 0 && !starts_zone && input.params(block).next().is_none() => {
                for index in self.snapshots.ends[only].clone() {
                    let Seat { reg, var, is_dirty } = self.snapshots.seats[index];
                    if self.live_into[var] == block.into() {
                        self.occupy(reg, var, is_dirty);
                    }
                }
                if input.frameless.contains(only) && !self.is_frameless {
                    self.send_home(self.regs.occupied);
                }
            }
            Some(_) => {
                self.join(starts_zone || predecessors.any(|from| from >= block));
                self.snapshots.starts[block] = Some(self.snapshot());
            }
        }
    }

    pub fn leave_block(&mut self) {
        self.snapshots.ends[self.block] = self.snapshot();
        self.regs.occupied.iter().for_each(|reg| _ = self.release(reg));
        self.regs = Registers::new();
    }

    fn mark_live_in(&mut self, block: Label) {
        self.liveness.live_in[block].iter().for_each(|&var| self.live_into[var] = block.into());
    }

    fn snapshot(&mut self) -> Span {
        let (regs, seats) = (&self.regs, &mut self.snapshots.seats);
        let start = seats.len();
        seats.extend(regs.occupied.iter().map(|reg| Seat {
            reg,
            var: regs.holder(reg),
            is_dirty: regs.dirty.contains(reg),
        }));
        start..seats.len()
    }

    /// Runs `visit` with the registers as they are at the end of `block`.
    fn at_end_of(&mut self, block: Label, visit: impl FnOnce(&mut Self)) {
        for index in self.snapshots.ends[block].clone() {
            let Seat { reg, var, is_dirty } = self.snapshots.seats[index];
            self.occupy(reg, var, is_dirty);
        }
        visit(self);
        self.regs.occupied.iter().for_each(|reg| _ = self.release(reg));
    }

    /// `goes_by_plan` says that the predecessors seen so far say little about what the block needs.
    fn join(&mut self, goes_by_plan: bool) {
        let (input, block) = (self.input, self.block);
        let params = || input.params(block).filter(|&param| self.liveness.first_range[param].is_some());
        let incoming: SmallVec<[Var; 32]> = params().chain(self.liveness.live_in[block].iter().copied()).collect();
        incoming.iter().for_each(|&var| self.snapshots.arrivals[var] = Arrival::default());
        let earlier = input.predecessors(block).filter(|&from| from < block);
        earlier.clone().for_each(|from| self.at_end_of(from, |walk| walk.count_arrivals(from)));
        self.regs = Registers::new();
        let (edges, frequency) =
            (earlier.clone().count(), earlier.map(|from| input.blocks[from].frequency).sum::<f32>());

        let mut homeless = SmallVec::<[_; 16]>::new();
        for var in incoming {
            let (arrival, is_param) = (self.snapshots.arrivals[var], input.vars[var].block == block);
            let is_dirty = arrival.is_dirty || is_param && goes_by_plan;
            let is_resident = arrival.frequency >= (1.0 - MAX_RELOAD_SHARE) * frequency;
            let is_needed =
                is_param && is_dirty || goes_by_plan && self.piece(var).is_some_and(|piece| piece.follows.is_none());
            match self.home(var).filter(|&home| !self.regs.occupied.contains(home)) {
                Some(home) if is_resident || is_needed => self.occupy(home, var, is_dirty),
                None if !goes_by_plan && arrival.edges == edges && (is_param || !arrival.moves_about) => {
                    homeless.extend(arrival.reg.map(|reg| (reg, var, is_dirty)));
                }
                _ => {}
            }
        }
        for (reg, var, is_dirty) in homeless {
            if !self.regs.occupied.contains(reg) {
                self.occupy(reg, var, is_dirty);
            }
        }
        for param in input.params(block) {
            self.placement.births[param] = self.where_is[param].map(|reg| (self.point, reg));
        }
    }

    fn count_arrivals(&mut self, from: Label) {
        let (input, frequency) = (self.input, self.input.blocks[from].frequency);
        let live = self.regs.occupied.iter().map(|reg| self.regs.holder(reg));
        let live = live.filter(|&var| self.live_into[var] == self.block.into()).map(|var| (var, var));
        for (source, var) in live.chain(input.args(from).zip(input.params(self.block))) {
            let (place, arrival) = (self.where_is[source], &mut self.snapshots.arrivals[var]);
            let shares_slot = source == var || self.webs.of(source) == self.webs.of(var) && !input.is_remade(source);
            arrival.is_dirty |= !shares_slot || place.is_some_and(|reg| self.regs.dirty.contains(reg));
            if let Some(reg) = place {
                arrival.edges += 1;
                arrival.frequency += frequency;
                arrival.moves_about |= *arrival.reg.get_or_insert(reg) != reg;
            }
        }
    }

    pub fn connect_blocks(&mut self) {
        for to in self.input.blocks.keys() {
            let Some(start) = self.snapshots.starts[to].clone() else { continue };
            let seats: SmallVec<[Seat; 32]> = self.snapshots.seats[start].into();
            self.mark_live_in(to);
            self.input.predecessors(to).for_each(|from| self.at_end_of(from, |walk| walk.connect(from, to, &seats)));
        }
    }

    /// Gets the values to their `seats`, and those that `to` expects in memory there.
    fn connect(&mut self, from: Label, to: Label, seats: &[Seat]) {
        let input = self.input;
        let is_jump =
            input.successors(from).len() == 1 && (input.predecessors(to).len() > 1 || input.args(from).count() > 0);
        let point = if is_jump { input.blocks[from].insts.end - 1 } else { input.blocks[to].insts.start };
        let seat_of = |var| seats.iter().find(|seat| seat.var == var);
        let mut moves = SmallVec::<[_; 16]>::new();

        for seat in seats.iter().filter(|seat| self.live_into[seat.var] == to.into()) {
            moves.push((Location::Reg(seat.reg), self.location(seat.var)));
        }
        let mut unsaved = SmallVec::<[_; 16]>::new();
        for reg in self.regs.occupied.intersection(self.regs.dirty).iter() {
            let var = self.regs.holder(reg);
            if self.live_into[var] == to.into() && !seat_of(var).is_some_and(|seat| seat.is_dirty) {
                unsaved.push((var, reg));
            }
        }
        for (arg, param) in
            input.args(from).zip(input.params(to)).filter(|&(_, param)| self.liveness.first_range[param].is_some())
        {
            let seat = seat_of(param);
            moves.extend(seat.map(|seat| (Location::Reg(seat.reg), self.location(arg))));
            if seat.is_some_and(|seat| seat.is_dirty) {
                continue;
            } else if self.webs.of(arg) != self.webs.of(param) || input.is_remade(arg) {
                moves.push((Location::Memory(param), self.location(arg)));
            } else {
                unsaved.extend(self.where_is[arg].filter(|&reg| self.regs.dirty.contains(reg)).map(|reg| (arg, reg)));
            }
        }

        self.is_frameless = input.frameless.contains(from);
        let seated: RegSet = seats.iter().map(|seat| seat.reg).collect();
        moves.retain(|(to, from)| to != from);
        self.placement.edge(point, is_jump, &unsaved, moves, self.cheap().without(self.regs.occupied).without(seated));
    }
}
