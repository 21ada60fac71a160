//! A finished function: real instructions in their final order. Its bytes and its text are both made from this.

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::debug::Frames;
use ir::{Align, GlobalId, Loc, Protection, Result};

use super::layout::Placed;
use super::lines::{Lines, RowId};
use super::{
    Address, Arg, Base, Block, Cond, Data, DataId, FrameNeeds, Framing, Inst, Kind, Label, MachineFunction, Operand,
    Statement,
};
use crate::code::{Handlers, PadId, Region, Unwind};
use crate::{Arrival, Frame, Native, Options};

/// Of functions.
const CODE_ALIGN: Align = Align::at_least(16);

pub struct Listing<T: Native> {
    pub(super) id: GlobalId,
    pub(super) align: Align,
    pub(super) items: Vec<Item<T::Encoding>>,
    pub(super) data: PrimaryMap<DataId, Data>,
    pub(super) statements: Vec<Statement>,
    pub(super) block_addresses: Vec<(GlobalId, Label)>,
    /// Only a function with debug information has them.
    pub lines: Option<Lines>,
    pub handlers: Option<Handlers<Label>>,
}

pub enum Item<E: 'static> {
    Inst(Inst<E>),
    Label(Label),
    Align(Align),
    Unwind(Unwind),
    /// Starts a row of the line table. These are added last, so no target sees one.
    Row(RowId),
}

/// Gives labels for the loops inside prologues and pseudo-instructions.
pub struct Labels {
    next: usize,
}

impl Labels {
    pub fn fresh(&mut self) -> Label {
        self.next += 1;
        Label::new(self.next - 1)
    }
}

impl<T: Native> Listing<T> {
    pub(super) fn new(
        mut machine: MachineFunction<T::Encoding>,
        order: &[Placed],
        frames: Option<Frames>,
        options: &Options,
    ) -> Result<Self> {
        FrameNeeds::check(machine.frame.bytes(), machine.loc)?;
        let has_marks = machine.frame.protection.contains(Protection::BRANCH_TARGETS);
        let marked = if has_marks { machine.indirect_targets() } else { Default::default() };
        let mut writer = Writer::<T> {
            marks_returns: has_marks && machine.frame.calls_returns_twice,
            frame: T::Frame::new(&machine.frame, machine.written.intersection(T::saved_by_frame(&machine.frame))),
            items: Vec::with_capacity(machine.blocks.values().map(|block| block.insts.len() + 1).sum::<usize>() + 32),
            labels: Labels { next: machine.blocks.len() },
            has_frame: false,
            keeps_locs: frames.is_some(),
            regions: machine.personality.map(|_| Vec::new()),
        };
        writer.items.extend(has_marks.then(|| Item::Inst(T::mark(Arrival::Call))));
        if machine.blocks[machine.entry()].framing == Framing::Without {
            writer.items.push(Item::Unwind(Unwind::RememberState));
        } else {
            writer.build_frame();
        }
        for (position, placed) in order.iter().enumerate() {
            let block = &mut machine.blocks[placed.label];
            writer.describe_frame(block.framing == Framing::Within);
            if placed.is_aligned && T::LOOP_ALIGN > Align::ONE {
                writer.items.push(Item::Align(T::LOOP_ALIGN));
            }
            writer.items.push(Item::Label(placed.label));
            writer.items.extend(marked.contains(placed.label).then(|| Item::Inst(T::mark(Arrival::Jump))));
            if block.framing == Framing::Builds {
                writer.build_frame();
            }
            writer.block(block, placed, machine.pads[placed.label], order.get(position + 1).map(|next| next.label));
        }
        let (regions, catalog) = (writer.finish_regions(), std::mem::take(&mut machine.catalog));
        let handlers =
            regions.zip(machine.personality).map(|(regions, personality)| Handlers { personality, regions, catalog });
        for operand in machine.statements.iter_mut().flat_map(|statement| &mut statement.operands) {
            if let Operand::Memory(address) = operand {
                writer.locate(address);
            }
        }
        T::finish(&mut writer.items, &mut writer.labels, options);
        let (id, align, entry) = (machine.id, machine.align.max(CODE_ALIGN), machine.entry());
        let mut listing = Self {
            align,
            data: machine.data,
            statements: machine.statements,
            block_addresses: machine.labels,
            handlers,
            ..Self::of_items(id, writer.items)
        };
        frames.into_iter().for_each(|frames| listing.add_lines(frames, entry));
        Ok(listing)
    }

    /// A listing of just these instructions.
    pub fn of_items(id: GlobalId, items: Vec<Item<T::Encoding>>) -> Self {
        Self {
            id,
            align: CODE_ALIGN,
            items,
            data: PrimaryMap::new(),
            statements: Vec::new(),
            block_addresses: Vec::new(),
            lines: None,
            handlers: None,
        }
    }
}

struct Writer<T: Native> {
    frame: T::Frame,
    items: Vec<Item<T::Encoding>>,
    labels: Labels,
    /// What the unwinding rules so far say.
    has_frame: bool,
    keeps_locs: bool,
    /// `longjmp` comes back from a call by a jump.
    marks_returns: bool,
    /// Only for a function with pads. The last is still open.
    regions: Option<Vec<Region<Label>>>,
}

impl<T: Native> Writer<T> {
    fn build_frame(&mut self) {
        self.frame.prologue(&mut self.items, &mut self.labels);
        self.has_frame = true;
    }

    /// Changes the unwinding rules where blocks with and without the frame lie side by side.
    fn describe_frame(&mut self, has_frame: bool) {
        if has_frame && !self.has_frame {
            let mut prologue = Vec::new();
            self.frame.prologue(&mut prologue, &mut self.labels);
            self.items.extend(prologue.into_iter().filter(|item| matches!(item, Item::Unwind(_))));
        } else if self.has_frame && !has_frame {
            self.items.extend([Unwind::RestoreState, Unwind::RememberState].map(Item::Unwind));
        }
        self.has_frame = has_frame;
    }

    /// `next` is the block that follows in memory.
    fn block(&mut self, block: &mut Block<T::Encoding>, placed: &Placed, pad: Option<PadId>, next: Option<Label>) {
        let last = block.insts.len() - 1;
        for (position, inst) in block.insts.drain(..).enumerate() {
            let (start, loc) = (self.items.len(), inst.loc);
            match (inst.form.kind, &block.successors[..]) {
                (Kind::Call, &[normal, unwind]) if position == last => {
                    self.call(inst, pad.map(|pad| (unwind, pad)));
                    self.jump(normal, next);
                }
                (Kind::Call, _) => self.call(inst, None),
                (Kind::Jump, &[target]) => self.jump(target, next),
                (Kind::Branch, &[then, otherwise]) => self.branch(inst, [then, otherwise], placed, next),
                (Kind::Exit, _) if self.has_frame => self.exit(inst, next),
                _ => self.inst(inst),
            }
            if self.keeps_locs {
                self.pass_on(loc, start);
            }
        }
    }

    /// Jumps, epilogues and expansions belong to the line of the instruction that they were written for.
    fn pass_on(&mut self, loc: Loc, start: usize) {
        for item in &mut self.items[start..] {
            if let Item::Inst(inst) = item {
                inst.loc = loc;
            }
        }
    }

    fn inst(&mut self, mut inst: Inst<T::Encoding>) {
        for arg in &mut inst.args {
            if let Arg::Mem(address) = arg {
                self.locate(address);
            }
        }
        self.frame.expand(inst, &mut self.items, &mut self.labels);
    }

    /// Bases an address in the frame on a register.
    fn locate(&self, address: &mut Address) {
        if let Base::Frame(area) = address.base {
            let (base, offset) = self.frame.locate(area);
            *address = Address { base: Base::Reg(base.into()), ..address.plus(offset) };
        }
    }

    /// A region lasts up to the next call that lands elsewhere.
    fn call(&mut self, inst: Inst<T::Encoding>, landing: Option<(Label, PadId)>) {
        if let Some(regions) = &mut self.regions
            && regions.last().is_none_or(|open| open.landing != landing)
        {
            let start = regions.last().map_or_else(|| self.labels.fresh(), |open| open.end);
            self.items.push(Item::Label(start));
            regions.push(Region { start, end: self.labels.fresh(), landing });
        }
        self.inst(inst);
        self.items.extend(self.marks_returns.then(|| Item::Inst(T::mark(Arrival::Jump))));
    }

    fn finish_regions(&mut self) -> Option<Vec<Region<Label>>> {
        let regions = self.regions.take()?;
        self.items.extend(regions.last().map(|open| Item::Label(open.end)));
        Some(regions)
    }

    fn jump(&mut self, target: Label, next: Option<Label>) {
        if next != Some(target) {
            self.inst(Inst::new(T::JUMP, (target,)));
        }
    }

    fn branch(
        &mut self,
        mut inst: Inst<T::Encoding>,
        [mut then, mut otherwise]: [Label; 2],
        placed: &Placed,
        next: Option<Label>,
    ) {
        if next == Some(then) || next != Some(otherwise) && placed.favours_second {
            (then, otherwise) = (otherwise, then);
            inst.map_cond(Cond::inverse);
        }
        if then != otherwise {
            *inst.args.last_mut().expect("a branch names its target last") = Arg::Block(then);
            self.inst(inst);
        }
        self.jump(otherwise, next);
    }

    /// Code after an epilogue still has the frame, so the unwinding rules are put back.
    fn exit(&mut self, inst: Inst<T::Encoding>, next: Option<Label>) {
        let start = self.items.len();
        self.frame.epilogue(&mut self.items);
        let restores = next.is_some() && self.items.len() > start;
        self.inst(inst);
        if restores {
            self.items.insert(start, Item::Unwind(Unwind::RememberState));
            self.items.push(Item::Unwind(Unwind::RestoreState));
        }
    }
}
