//! The walk that gives each operand its place, an instruction at a time.
//!
//! A live value is in one register, or else in memory. Values never change, so a slot that holds one stays valid.
//! An instruction reads all its inputs before it writes a result.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use ir::side_table;
use regalloc2::{Operand, OperandConstraint, OperandKind};
use smallvec::SmallVec;

use super::Supply;
use super::input::{Input, Point, Var, fixed, var};
use super::joins::Snapshots;
use super::liveness::Liveness;
use super::plan::Plan;
use super::registers::Registers;
use super::shuffles::Placement;
use super::webs::Webs;
use crate::machine::{Kind, Label, PhysReg, RegSet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Location {
    Reg(PhysReg),
    /// The slot of this value's web, or its recipe.
    Memory(Var),
}

pub(super) struct Walk<'a> {
    pub input: &'a Input,
    pub liveness: &'a Liveness,
    pub webs: &'a Webs,
    pub plan: &'a Plan,
    pub supply: Supply,
    pub placement: Placement,
    pub snapshots: Snapshots,

    pub block: Label,
    pub is_frameless: bool,
    pub point: Point,
    pub regs: Registers,
    pub where_is: SecondaryMap<Var, Option<PhysReg>>,
    /// The latest block that each value was seen to be live into.
    pub live_into: SecondaryMap<Var, PackedOption<Label>>,
    /// The registers that the current instruction reads.
    pub locked: RegSet,
    /// The registers that cost nothing more to use.
    pub opened: RegSet,
}

pub(super) fn run(input: &Input, liveness: &Liveness, webs: &Webs, plan: &Plan, supply: Supply) -> Placement {
    let mut walk = Walk {
        input,
        liveness,
        webs,
        plan,
        supply,
        placement: Placement::new(input),
        snapshots: Snapshots::new(input),
        block: Label::new(0),
        is_frameless: false,
        point: 0,
        regs: Registers::new(),
        where_is: side_table(input.vars.len()),
        live_into: side_table(input.vars.len()),
        locked: RegSet::EMPTY,
        opened: plan.opened,
    };
    for (label, block) in &input.blocks {
        (walk.block, walk.point, walk.is_frameless) = (label, block.insts.start, input.frameless.contains(label));
        walk.enter_block();
        block.insts.clone().for_each(|inst| walk.visit(inst));
        walk.leave_block();
    }
    walk.connect_blocks();
    walk.placement
}

impl<'a> Walk<'a> {
    /// The current instruction's operands of one kind, each with its index among all.
    fn operands(&self, kind: OperandKind) -> impl Iterator<Item = (usize, Operand)> + Clone + use<'a> {
        let span = self.input.operand_span(self.point);
        span.clone().zip(self.input.operands[span].iter().copied()).filter(move |(_, operand)| operand.kind() == kind)
    }

    fn visit(&mut self, inst: Point) {
        let (info, span) = (&self.input.insts[inst], self.input.operand_span(inst));
        (self.point, self.locked) = (inst, info.demands);
        if let [only] = self.input.operands[span.clone()]
            && only.kind() == OperandKind::Def
            && self.input.is_remade(var(only.vreg()))
        {
            self.placement.operands[span.start] = Location::Memory(var(only.vreg()));
            return;
        }

        if !info.destroys.union(info.demands).is_empty() {
            self.make_way();
        }
        let ties = self.operands(OperandKind::Def).filter_map(|(def, operand)| match operand.constraint() {
            OperandConstraint::Reuse(input) => Some((def, span.start + input)),
            _ => None,
        });
        self.read_inputs(|index| info.has_tie && ties.clone().any(|(_, input)| input == index));
        let mut written = info.destroys;
        if info.has_tie {
            ties.for_each(|(def, input)| written = written.with(self.tie(def, input, written)));
        }
        self.retire_inputs(written);
        self.write_results(written);
    }

    /// Emits a move before the current instruction.
    pub fn copy(&mut self, from: Location, to: PhysReg) {
        self.placement.shuffle(self.point, [(Location::Reg(to), from)], RegSet::EMPTY);
    }

    /// Puts inputs in the registers that the instruction demands, and takes other values out of those that it destroys.
    fn make_way(&mut self) {
        let info = &self.input.insts[self.point];
        let (before, mut moves) = (self.regs.occupied, SmallVec::<[_; 8]>::new());
        let (mut overwritten, mut dying, mut read_freely) = (RegSet::EMPTY, RegSet::EMPTY, RegSet::EMPTY);
        let mut arrivals = SmallVec::<[_; 8]>::new();
        for (index, operand) in self.operands(OperandKind::Use) {
            let input = var(operand.vreg());
            let place = RegSet::from(self.where_is[input]);
            dying = if self.liveness.is_last[index] { dying.union(place) } else { dying };
            match fixed(operand) {
                Some(to) if !self.regs.holds(to, input) => {
                    moves.push((Location::Reg(to), self.location(input)));
                    arrivals.push((to, input));
                    overwritten = overwritten.with(to);
                }
                Some(_) => {}
                None => read_freely = read_freely.union(place),
            }
        }
        dying.without(read_freely).iter().for_each(|reg| _ = self.release(reg));

        let leaving = self.regs.occupied.intersection(info.destroys.without(dying).union(overwritten));
        let shelters = self.supply.allocatable.without(info.destroys).without(info.demands);
        for from in leaving.iter() {
            let shelters = shelters.in_bank(from.bank());
            match self.shelter(from, shelters, shelters.without(read_freely)) {
                Some(to) => {
                    moves.push((Location::Reg(to), Location::Reg(from)));
                    read_freely = read_freely.with(to);
                    self.reseat(from, to);
                }
                None if overwritten.contains(from) => self.evict(from),
                // It goes to memory once the instruction has read it.
                None => {}
            }
        }

        arrivals.iter().for_each(|&(reg, input)| self.regs.contents[reg.index()] = input.into());
        let spare = self.cheap().without(before).without(self.regs.occupied).without(info.demands);
        if !moves.is_empty() {
            self.placement.shuffle(self.point, moves, spare);
            spare.iter().for_each(|reg| self.regs.contents[reg.index()] = None.into());
        }
    }

    /// A free register among `shelters` for the value in `from`. One of the `evictable` may be emptied for it.
    fn shelter(&mut self, from: PhysReg, shelters: RegSet, evictable: RegSet) -> Option<PhysReg> {
        let (var, free) = (self.regs.holder(from), shelters.without(self.regs.occupied));
        let to = if self.input.insts[self.point].kind == Kind::Call {
            self.home(var).filter(|&home| free.union(evictable).contains(home))?
        } else {
            self.refuge(var, free).unwrap_or_else(|| self.victim(evictable.with(from)))
        };
        if to != from && self.regs.occupied.contains(to) {
            self.evict(to);
        }
        (to != from).then_some(to)
    }

    fn read_inputs(&mut self, is_tied: impl Fn(usize) -> bool) {
        let inputs = || self.operands(OperandKind::Use).filter(|(_, operand)| fixed(*operand).is_none());
        let resident: RegSet = inputs().filter_map(|(_, operand)| self.where_is[var(operand.vreg())]).collect();
        let mut read = self.locked;
        self.locked = self.locked.union(resident);
        for (index, operand) in self.operands(OperandKind::Use).filter(|&(index, _)| !is_tied(index)) {
            let input = var(operand.vreg());
            let place = match fixed(operand).or(self.where_is[input]) {
                None if operand.constraint() == OperandConstraint::Any && self.reads_slot(input, index) => None,
                None => Some(self.reload(input)),
                place => place,
            };
            self.placement.operands[index] = place.map_or(Location::Memory(input), Location::Reg);
            read = read.union(place.into());
            self.locked = self.locked.union(read);
        }
        self.locked = read;
    }

    /// Whether an operand that may be in memory had best stay there.
    fn reads_slot(&self, input: Var, operand: usize) -> bool {
        let has_room = || {
            let free = self.cheap().in_bank(self.input.vars[input].bank).without(self.regs.occupied);
            !free.without(self.locked).is_empty()
        };
        let is_worth_loading = || self.home(input).is_some() || has_room() && self.is_read_again(input);
        !self.input.is_remade(input) && (self.liveness.is_last[operand] || !is_worth_loading())
    }

    fn reload(&mut self, input: Var) -> PhysReg {
        let reg = self.claim(input, RegSet::ALL.without(self.locked), self.point);
        if !self.regs.holds(reg, input) {
            self.copy(Location::Memory(input), reg);
        }
        self.occupy(reg, input, false);
        reg
    }

    /// Gets an input into a register that its result may overwrite.
    fn tie(&mut self, def: usize, input: usize, written: RegSet) -> PhysReg {
        let [result, value] = [def, input].map(|index| var(self.input.operands[index].vreg()));
        let spent = self.where_is[value].filter(|&reg| self.liveness.is_last[input] && !written.contains(reg));
        let reg = spent.unwrap_or_else(|| {
            let reg = self.claim(result, RegSet::ALL.without(self.locked).without(written), self.point + 1);
            if !self.regs.holds(reg, value) {
                self.copy(self.location(value), reg);
                self.regs.contents[reg.index()] = value.into();
            }
            reg
        });
        (self.placement.operands[def], self.placement.operands[input]) = (Location::Reg(reg), Location::Reg(reg));
        self.locked = self.locked.with(reg);
        reg
    }

    /// Frees the registers of values that die, and those that are `written`.
    fn retire_inputs(&mut self, written: RegSet) {
        for (index, operand) in self.operands(OperandKind::Use) {
            if let Some(reg) = self.where_is[var(operand.vreg())].filter(|_| self.liveness.is_last[index]) {
                self.release(reg);
            }
        }
        written.intersection(self.regs.occupied).iter().for_each(|reg| self.evict(reg));
        self.input.insts[self.point].destroys.iter().for_each(|reg| self.regs.contents[reg.index()] = None.into());
    }

    fn write_results(&mut self, mut barred: RegSet) {
        let mut strays = RegSet::EMPTY;
        for (index, operand) in self.operands(OperandKind::Def) {
            let result = var(operand.vreg());
            let reg = match (operand.constraint(), self.placement.operands[index]) {
                (OperandConstraint::Reuse(_), Location::Reg(reg)) => reg,
                _ if let Some(reg) = fixed(operand) => reg,
                _ => self.claim(result, RegSet::ALL.without(barred), self.point + 1),
            };
            self.placement.operands[index] = Location::Reg(reg);
            self.placement.births[result] = Some((self.point + 1, reg));
            self.occupy(reg, result, true);
            (barred, self.locked) = (barred.with(reg), self.locked.with(reg));
            if self.liveness.is_last[index] {
                self.release(reg);
            } else if fixed(operand).is_some() {
                strays = strays.with(reg);
            }
        }
        self.point += 1;
        self.send_home(strays);
    }

    /// Moves the values in some registers to their homes, where those are free or become so.
    pub fn send_home(&mut self, mut strays: RegSet) {
        let free_home =
            |walk: &Self, reg| walk.home(walk.regs.holder(reg)).filter(|&home| !walk.regs.occupied.contains(home));
        while let Some((from, home)) = strays.iter().find_map(|reg| Some((reg, free_home(self, reg)?))) {
            strays = strays.without(from.into());
            self.copy(Location::Reg(from), home);
            self.reseat(from, home);
        }
    }
}
