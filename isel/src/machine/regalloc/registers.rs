//! What each register holds during the walk, and the choice of one for a value.

use cranelift_entity::packed_option::PackedOption;
use regalloc2::OperandKind;

use super::input::{Point, Var, var};
use super::plan::Piece;
use super::walk::{Location, Walk};
use crate::machine::{Kind, PhysReg, RegSet};

/// How many instructions the walk looks ahead, for a value's next use and for a register's next owner.
const LOOKAHEAD: usize = 96;
/// A value with nothing to store is evicted before others, unless it is needed within this many instructions.
const SOON: usize = 6;

pub(super) struct Registers {
    /// The value that was last put in each. It may have moved or died since.
    pub contents: [PackedOption<Var>; PhysReg::COUNT as usize],
    /// Those that are the one place of a live value.
    pub occupied: RegSet,
    /// Those whose value is not in its spill slot too.
    pub dirty: RegSet,
}

impl Registers {
    pub fn new() -> Self {
        Self { contents: [None.into(); _], occupied: RegSet::EMPTY, dirty: RegSet::EMPTY }
    }

    pub fn holder(&self, reg: PhysReg) -> Var {
        self.contents[reg.index()].expect("the register is occupied")
    }

    pub fn holds(&self, reg: PhysReg, var: Var) -> bool {
        self.contents[reg.index()] == var.into()
    }
}

impl Walk<'_> {
    pub fn occupy(&mut self, reg: PhysReg, var: Var, is_dirty: bool) {
        let regs = &mut self.regs;
        regs.contents[reg.index()] = var.into();
        regs.occupied = regs.occupied.with(reg);
        regs.dirty = if is_dirty { regs.dirty.with(reg) } else { regs.dirty.without(reg.into()) };
        self.where_is[var] = Some(reg);
        self.opened = self.opened.with(reg);
    }

    /// Gives the value, which the register still contains.
    pub fn release(&mut self, reg: PhysReg) -> Var {
        let var = self.regs.holder(reg);
        self.regs.occupied = self.regs.occupied.without(reg.into());
        self.where_is[var] = None;
        var
    }

    /// Leaves the value to its spill slot.
    pub fn evict(&mut self, reg: PhysReg) {
        let var = self.release(reg);
        if self.regs.dirty.contains(reg) {
            self.placement.spill(var, reg, self.point);
        }
    }

    /// Makes `to` the place of the value in `from`, and leaves the move to the caller.
    pub fn reseat(&mut self, from: PhysReg, to: PhysReg) {
        let (is_dirty, var) = (self.regs.dirty.contains(from), self.release(from));
        self.occupy(to, var, is_dirty);
    }

    pub fn location(&self, var: Var) -> Location {
        self.where_is[var].map_or(Location::Memory(var), Location::Reg)
    }

    pub fn piece(&self, var: Var) -> Option<&Piece> {
        self.plan.piece(self.webs.of(var), self.input.blocks[self.block].zone)
    }

    pub fn home(&self, var: Var) -> Option<PhysReg> {
        self.piece(var)?.home.filter(|&home| !self.is_frameless || self.supply.scratch().contains(home))
    }

    /// The registers that cost nothing more to use here.
    pub fn cheap(&self) -> RegSet {
        if self.is_frameless { self.supply.scratch() } else { self.opened }
    }

    /// Empties one of the `allowed` registers for `var`, which needs it from `start` on.
    pub fn claim(&mut self, var: Var, allowed: RegSet, start: Point) -> PhysReg {
        let allowed = allowed.intersection(self.supply.of(self.input.vars[var].bank));
        let Some(home) = self.home(var).filter(|&home| allowed.contains(home)) else {
            return self.claim_any(var, allowed, start);
        };
        if self.regs.occupied.contains(home) {
            self.displace(home);
        }
        home
    }

    fn claim_any(&mut self, var: Var, allowed: RegSet, start: Point) -> PhysReg {
        let (free, occupied) = (allowed.without(self.regs.occupied), allowed.intersection(self.regs.occupied));
        let range = self.liveness.first_range[var].expand().map(|range| &self.liveness.ranges[range]);
        let range = range.filter(|range| range.points.contains(&start));
        let end = range.map_or(start + 1, |range| range.points.end).min(start + LOOKAHEAD);
        let (lasting, wished) = self.outlook(allowed, start, end);
        if let Some(hint) = range.and_then(|range| range.hint).filter(|&hint| lasting.contains(hint))
            && (free.contains(hint) || !self.idle(hint.into()).is_empty())
        {
            return self.emptied(hint);
        }

        let cheap = lasting.intersection(self.cheap());
        let reg = (free.intersection(cheap).avoiding(wished).lowest())
            .or_else(|| self.idle(occupied.intersection(cheap)).avoiding(wished).lowest())
            .or_else(|| self.outlook(free.preferring(self.cheap()), start, end).0.lowest());
        self.emptied(reg.unwrap_or_else(|| self.victim(occupied)))
    }

    fn emptied(&mut self, reg: PhysReg) -> PhysReg {
        if self.regs.occupied.contains(reg) {
            self.evict(reg);
        }
        reg
    }

    /// Those of `regs` that stay free of homes and constraints the longest between two points, and all that are wished.
    pub fn outlook(&self, mut regs: RegSet, start: Point, end: Point) -> (RegSet, RegSet) {
        let mut wished = RegSet::EMPTY;
        for point in start..end {
            let mut lost = self.plan.taken[point];
            if point > start {
                let crossed = &self.input.insts[point - 1];
                lost = lost.union(crossed.destroys).union(crossed.demands);
            }
            if regs.without(lost).is_empty() {
                break;
            }
            (regs, wished) = (regs.without(lost), wished.union(self.plan.wished[point]));
        }
        (regs, wished)
    }

    /// Gets the value in `reg` out of the way: into another register if it is worth one, and else into memory.
    fn displace(&mut self, reg: PhysReg) {
        let others = self.supply.of(reg.bank()).without(self.locked).without(self.input.insts[self.point].destroys);
        let (var, others) = (self.regs.holder(reg), others.without(reg.into()));
        let to = match self.refuge(var, others.without(self.regs.occupied)) {
            _ if !self.idle(reg.into()).is_empty() => reg,
            Some(free) => free,
            None => self.victim(others.with(reg)),
        };
        self.emptied(to);
        if to != reg {
            self.copy(Location::Reg(reg), to);
            self.reseat(reg, to);
        }
    }

    /// The best of the `free` registers for a value that must leave its own.
    pub fn refuge(&self, var: Var, free: RegSet) -> Option<PhysReg> {
        let end = (self.point + LOOKAHEAD).min(self.input.blocks[self.block].insts.end);
        let range = self.liveness.first_range[var].expand().map(|range| &self.liveness.ranges[range]);
        let range = range.filter(|range| range.points.contains(&self.point));
        let end = range.map_or(end, |range| range.points.end.min(end));
        let (lasting, wished) = self.outlook(free.preferring(self.cheap()), self.point, end);
        let home = self.home(var).filter(|&home| free.contains(home));
        home.or_else(|| lasting.preferring(range.and_then(|range| range.hint).into()).avoiding(wished).lowest())
    }

    /// Those of the occupied `regs` that only cache a value from memory, which is not read before the next call or block.
    fn idle(&self, regs: RegSet) -> RegSet {
        let clean = regs.without(self.regs.dirty).without(self.locked);
        let mut idle: RegSet = clean.iter().filter(|&reg| self.home(self.regs.holder(reg)) != Some(reg)).collect();
        for inst in self.insts_ahead() {
            idle = idle.without(self.read_by(inst));
            if idle.is_empty() || self.input.insts[inst].kind == Kind::Call {
                break;
            }
        }
        idle
    }

    /// Whether a later instruction reads `var` before a call or the block's end.
    pub fn is_read_again(&self, var: Var) -> bool {
        let before_call = self.insts_ahead().skip(1).take_while(|&inst| self.input.insts[inst - 1].kind != Kind::Call);
        before_call.flat_map(|inst| self.inputs(inst)).any(|input| input == var)
    }

    /// The one of the occupied `regs` whose value is needed last, as by Belady's rule, or else matters least.
    pub fn victim(&self, mut regs: RegSet) -> PhysReg {
        for (distance, inst) in self.insts_ahead().enumerate() {
            if distance == SOON {
                let is_homeless = |&reg: &PhysReg| self.home(self.regs.holder(reg)) != Some(reg);
                regs = regs.preferring(regs.without(self.regs.dirty).iter().filter(is_homeless).collect());
            }
            regs = regs.avoiding(self.read_by(inst));
            if regs.len() == 1 {
                break;
            }
        }
        let worth = |reg: &PhysReg| {
            let piece = self.piece(self.regs.holder(*reg));
            let weight = piece.map_or(0.0, |piece| piece.weight);
            (piece.is_some_and(|piece| piece.home.is_some()), self.regs.dirty.contains(*reg), weight.to_bits())
        };
        regs.iter().min_by_key(worth).expect("an instruction leaves some register alone")
    }

    fn insts_ahead(&self) -> impl Iterator<Item = Point> + use<> {
        (self.point..self.input.blocks[self.block].insts.end).take(LOOKAHEAD)
    }

    fn inputs(&self, inst: Point) -> impl Iterator<Item = Var> {
        let operands = self.input.operands[self.input.operand_span(inst)].iter();
        operands.filter(|operand| operand.kind() == OperandKind::Use).map(|operand| var(operand.vreg()))
    }

    fn read_by(&self, inst: Point) -> RegSet {
        self.inputs(inst).filter_map(|input| self.where_is[input]).collect()
    }
}
