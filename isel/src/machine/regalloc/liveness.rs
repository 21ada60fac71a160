//! Where each value is live, as ranges of points that are cut where a loop starts or ends.
//!
//! A result that overwrites a dying operand continues that operand's range.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use ir::{entity, side_table};
use regalloc2::{OperandConstraint, OperandKind};

use super::input::{Input, Point, Span, Var, fixed, var};
use super::lists::Lists;
use crate::machine::{Kind, Label, PhysReg};

entity!(RangeId, "range");

/// The values that are live into blocks may number this many in all, and this many more for each instruction.
const MAX_LIVE_INS: usize = 1 << 21;
const MAX_LIVE_INS_PER_INST: usize = 32;

/// What an occurrence costs if its value is in memory, against 1 for a load or a store of its own.
mod cost {
    /// The instruction reads the slot itself, or the load stands in for a move.
    pub const FOLDED: f32 = 0.7;
    /// The share of all that for a value that is made anew.
    pub const REMADE: f32 = 0.4;
}

pub(super) struct Range {
    pub points: Span,
    pub zone: Label,
    /// The first value in it.
    pub var: Var,
    /// What it would cost in memory.
    pub weight: f32,
    /// A register that some instruction in it wants it in.
    pub hint: Option<PhysReg>,
    /// It crosses neither an edge nor a call.
    pub is_local: bool,
    /// It outlives its last instruction, which ends a block.
    leaves_block: bool,
}

impl Range {
    /// The instructions that it is live both before and after.
    pub fn crossed(&self) -> Span {
        self.points.start..self.points.end - usize::from(!self.leaves_block)
    }
}

pub(super) struct Liveness {
    /// Without the block's parameters.
    pub live_in: Lists<Label, Var>,
    /// From the last to the first.
    pub ranges: PrimaryMap<RangeId, Range>,
    /// The range that a value is defined in. One that nothing reads has none.
    pub first_range: SecondaryMap<Var, PackedOption<RangeId>>,
    /// For each operand, whether its value is dead after the instruction.
    pub is_last: Vec<bool>,
    /// The operand that a value overwrites as it dies.
    pub continues: SecondaryMap<Var, PackedOption<Var>>,
}

impl Liveness {
    /// Gives nothing if the sets of live values would be too large.
    pub fn new(input: &Input) -> Option<Self> {
        let live_in = live_in(input)?;
        let mut scan = Scan {
            input,
            ranges: PrimaryMap::with_capacity(input.vars.len()),
            first_range: side_table(input.vars.len()),
            is_last: vec![false; input.operands.len()],
            continues: side_table(input.vars.len()),
            open_in: side_table(input.vars.len()),
            block: Label::new(0),
            next_call: Point::MAX,
        };
        input.blocks.keys().rev().for_each(|block| scan.scan_block(block, &live_in));
        let Scan { ranges, first_range, is_last, continues, .. } = scan;
        Some(Self { live_in, ranges, first_range, is_last, continues })
    }
}

/// Follows the paths from each use back to the definition, a value at a time.
fn live_in(input: &Input) -> Option<Lists<Label, Var>> {
    let mut uses = Vec::with_capacity(input.insts.len());
    for (label, block) in &input.blocks {
        let operands = input.operand_span(block.insts.start).start..input.operand_span(block.insts.end - 1).end;
        let named = input.operands[operands].iter().map(|operand| var(operand.vreg())).chain(input.args(label));
        uses.extend(named.filter(|&var| input.vars[var].block != label).map(|var| (var, label)));
    }
    let uses = Lists::new(input.vars.len(), &uses);

    let mut reached = side_table::<Label, PackedOption<Var>>(input.blocks.len());
    let (mut pending, mut pairs) = (Vec::new(), Vec::with_capacity(8 * input.blocks.len()));
    for (var, info) in input.vars.iter().filter(|&(var, _)| !uses[var].is_empty()) {
        reached[info.block] = var.into();
        pending.extend(&uses[var]);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut reached[block], var.into()) != var.into() {
                pairs.push((block, var));
                pending.extend(input.predecessors(block));
            }
        }
        if pairs.len() > MAX_LIVE_INS + MAX_LIVE_INS_PER_INST * input.insts.len() {
            return None;
        }
    }
    Some(Lists::new(input.blocks.len(), &pairs))
}

/// A walk from the last instruction to the first.
struct Scan<'a> {
    input: &'a Input,
    ranges: PrimaryMap<RangeId, Range>,
    first_range: SecondaryMap<Var, PackedOption<RangeId>>,
    is_last: Vec<bool>,
    continues: SecondaryMap<Var, PackedOption<Var>>,
    /// The current block, for the values that are live at the current point.
    open_in: SecondaryMap<Var, PackedOption<Label>>,
    block: Label,
    next_call: Point,
}

impl Scan<'_> {
    fn scan_block(&mut self, label: Label, live_in: &Lists<Label, Var>) {
        let (input, block) = (self.input, &self.input.blocks[label]);
        self.block = label;
        input.successors(label).flat_map(|next| &live_in[next]).for_each(|&var| self.leave_block(var));
        // An argument that shares its parameter's slot costs nothing.
        input.args(label).for_each(|arg| self.read(arg, block.insts.end - 1, 0.0));
        block.insts.clone().rev().for_each(|inst| self.scan_inst(inst));
        for var in input.params(label).chain(live_in[label].iter().copied()) {
            if let Some(range) = self.open_range(var) {
                (range.points.start, range.is_local) = (block.insts.start, false);
            }
        }
    }

    /// Notes that `var` is live at the end of the block.
    fn leave_block(&mut self, var: Var) {
        if std::mem::replace(&mut self.open_in[var], self.block.into()) == self.block.into() {
            return;
        }
        let block = &self.input.blocks[self.block];
        let goes_on = |range: &Range| range.points.start == block.insts.end && range.zone == block.zone;
        if !self.first_range[var].expand().is_some_and(|range| goes_on(&self.ranges[range])) {
            let range = self.start_range(var, block.insts.end);
            (range.is_local, range.leaves_block) = (false, true);
        }
    }

    fn start_range(&mut self, var: Var, end: Point) -> &mut Range {
        let zone = self.input.blocks[self.block].zone;
        let range = self.ranges.push(Range {
            points: end..end,
            zone,
            var,
            weight: 0.0,
            hint: None,
            is_local: true,
            leaves_block: false,
        });
        (self.first_range[var], self.open_in[var]) = (range.into(), self.block.into());
        &mut self.ranges[range]
    }

    fn is_open(&self, var: Var) -> bool {
        self.open_in[var] == self.block.into()
    }

    fn open_range(&mut self, var: Var) -> Option<&mut Range> {
        let range = self.first_range[var].expand().filter(|_| self.is_open(var))?;
        Some(&mut self.ranges[range])
    }

    fn scan_inst(&mut self, inst: Point) {
        let span = self.input.operand_span(inst);
        let operands = &self.input.operands[span.clone()];
        for (index, operand) in span.zip(operands) {
            self.is_last[index] = !self.is_open(var(operand.vreg()));
        }
        for operand in operands.iter().filter(|operand| operand.kind() == OperandKind::Def) {
            let tied = match operand.constraint() {
                OperandConstraint::Reuse(index) => Some(var(operands[index].vreg())),
                _ => None,
            };
            self.define(var(operand.vreg()), inst, fixed(*operand), tied);
        }
        for operand in operands.iter().filter(|operand| operand.kind() == OperandKind::Use) {
            let var = var(operand.vreg());
            self.read(var, inst, if operand.constraint() == OperandConstraint::Reg { 1.0 } else { cost::FOLDED });
            if let (hint @ Some(_), Some(range)) = (fixed(*operand), self.open_range(var)) {
                range.hint = hint;
            }
        }
        if self.input.insts[inst].kind == Kind::Call {
            self.next_call = inst;
        }
    }

    fn define(&mut self, def: Var, inst: Point, fixed: Option<PhysReg>, tied: Option<Var>) {
        let weight = if self.input.is_remade(def) { 0.0 } else { self.input.blocks[self.block].frequency };
        let (next_call, dying) = (self.next_call, tied.filter(|&var| !self.is_open(var) && !self.input.is_remade(var)));
        let Some(range) = self.open_range(def) else { return };
        range.points.start = inst + 1;
        range.weight += weight;
        range.hint = fixed.or(range.hint);
        range.is_local &= range.points.end - 1 <= next_call;
        if let Some(input) = dying {
            range.var = input;
            (self.first_range[input], self.open_in[input]) = (self.first_range[def], self.block.into());
            self.continues[def] = input.into();
        }
    }

    fn read(&mut self, var: Var, inst: Point, cost: f32) {
        let share = if self.input.is_remade(var) { cost::REMADE } else { 1.0 };
        let weight = cost * share * self.input.blocks[self.block].frequency;
        match self.open_range(var) {
            Some(range) => range.weight += weight,
            None => self.start_range(var, inst + 1).weight = weight,
        }
    }
}
