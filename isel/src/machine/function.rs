//! A function in machine IR.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use indexmap::IndexSet;
use ir::{Align, BlockId, GlobalId, Loc, Protection, Value, entity};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Bank, FlagSet, Inst, PhysReg, Reg, RegSet, RegType, Statement};
use crate::code::{Catalog, PadId};

entity!(Label, "bb");
entity!(DataId, "data");
entity!(TextId, "text");

pub struct MachineFunction<E: 'static> {
    pub id: GlobalId,
    pub loc: Loc,
    /// A block comes after its dominators, each loop is in one piece, and no edge is critical.
    pub blocks: PrimaryMap<Label, Block<E>>,
    pub regs: PrimaryMap<Reg, RegType>,
    pub data: PrimaryMap<DataId, Data>,
    /// Where each `blockaddress` points.
    pub labels: Vec<(GlobalId, Label)>,
    pub personality: Option<GlobalId>,
    pub catalog: Catalog,
    /// For a block that ends in a call, what its pad catches.
    pub pads: SecondaryMap<Label, Option<PadId>>,
    pub frame: FrameNeeds,
    pub align: Align,
    /// The physical registers that it writes, known after allocation.
    pub written: RegSet,
    /// It has turned out to need no frame.
    pub is_bare: bool,
    pub texts: Texts,
    pub statements: Vec<Statement>,
    /// The named value that a register holds, and the block that a label starts. Kept only for a virtual target.
    pub values: SecondaryMap<Reg, Option<Value>>,
    pub origins: SecondaryMap<Label, Option<BlockId>>,
}

pub struct Block<E: 'static> {
    pub params: SmallVec<[Reg; 2]>,
    /// The last is a terminator, or a call that returns to the first successor and unwinds to the second.
    pub insts: Vec<Inst<E>>,
    pub successors: SmallVec<[Label; 2]>,
    /// For the parameters of the block that this one jumps to.
    pub args: SmallVec<[Reg; 2]>,
    /// The flags that it reads as a predecessor left them. Until `slack` has run, this is set only for loop headers.
    pub live_flags: FlagSet,
    /// Estimated runs in one call.
    pub frequency: f32,
    /// It seldom runs, compared with the loop or function that it is in.
    pub is_cold: bool,
    /// The first block of its innermost loop, or else the entry.
    pub region: Label,
    /// A near dominator. It is the entry for the entry, and for every block at `-O0`.
    pub dominator: Label,
    pub framing: Framing,
}

/// Whether the prologue has run. Unless the function is shrink-wrapped, it runs before the first block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Framing {
    Without,
    /// The block starts with it.
    Builds,
    #[default]
    Within,
}

impl Framing {
    /// What holds at the end of a block.
    pub fn afterwards(self) -> Self {
        if self == Self::Builds { Self::Within } else { self }
    }
}

/// The strings that instructions refer to. Equal ones have one id.
#[derive(Default)]
pub struct Texts(IndexSet<Box<str>, FxBuildHasher>);

impl Texts {
    pub fn intern(&mut self, text: &str) -> TextId {
        TextId(self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0) as u32)
    }
}

impl std::ops::Index<TextId> for Texts {
    type Output = str;

    fn index(&self, id: TextId) -> &str {
        &self.0[id.0 as usize]
    }
}

/// Read-only data that follows the function's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    /// Aligned to its size.
    Constant(SmallVec<[u8; 16]>),
    /// For each block, its distance from the table in 32 bits.
    JumpTable(Vec<Label>),
}

impl Data {
    pub fn align(&self) -> Align {
        Align::at_least(if let Self::Constant(bytes) = self { bytes.len() as u64 } else { 4 })
    }
}

/// A part of the stack, from the top down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// The arguments that the caller put on the stack.
    Incoming,
    /// Static allocas and the selector's temporaries.
    Slots,
    Spills,
    /// The latest dynamic alloca.
    Dynamic,
    /// The arguments of calls.
    Outgoing,
}

#[derive(Clone, Debug, Default)]
pub struct FrameNeeds {
    pub slot_bytes: u32,
    pub spill_bytes: u32,
    pub outgoing_bytes: u32,
    pub outgoing_align: Align,
    pub has_calls: bool,
    /// The stack pointer moves in the body.
    pub is_dynamic: bool,
    pub wants_frame_pointer: bool,
    /// Even if it makes no call, it is to join the chain of frame pointers.
    pub links_leaf: bool,
    pub no_red_zone: bool,
    /// The registers that the function's convention takes out of the prologue's care.
    pub unsaved: RegSet,
    /// Those that the body gives back itself. A prologue saves them only for the unwinder's sake.
    pub kept: RegSet,
    pub protection: Protection,
    pub calls_returns_twice: bool,
}

impl FrameNeeds {
    /// No area is larger, so that any offset in the frame, plus as much again, fits 32 bits.
    pub const MAX_BYTES: u32 = 1 << 30;
    /// The stack's guard is at least this large, so a frame must touch memory at least this often.
    pub const PAGE: i32 = 4096;

    /// Of all areas together.
    pub fn bytes(&self) -> u64 {
        let outgoing = self.outgoing_align.round_up(self.outgoing_bytes.into());
        u64::from(self.slot_bytes) + u64::from(self.spill_bytes) + outgoing
    }

    /// Whether the stack pointer, which calls leave at `stack_align`, is at an unknown distance from the frame's top. The
    /// frame pointer must then serve in its place.
    pub fn is_floating(&self, stack_align: Align) -> bool {
        self.is_dynamic || self.outgoing_align > stack_align
    }

    /// Whether the allocator must leave the frame pointer alone.
    pub fn reserves_frame_pointer(&self, stack_align: Align) -> bool {
        self.wants_frame_pointer || self.is_floating(stack_align)
    }
}

impl<E> MachineFunction<E> {
    pub fn new(id: GlobalId, loc: Loc, align: Align) -> Self {
        // Entries for the physical registers, so that the virtual ones are numbered after them.
        let regs = (0..PhysReg::COUNT).map(|_| RegType { bank: Bank::Int, bits: 0 }).collect();
        let (blocks, data, catalog, pads, frame, texts, values, origins) = Default::default();
        Self {
            id,
            loc,
            blocks,
            regs,
            data,
            labels: Vec::new(),
            personality: None,
            catalog,
            pads,
            frame,
            align,
            written: RegSet::EMPTY,
            is_bare: false,
            texts,
            statements: Vec::new(),
            values,
            origins,
        }
    }

    pub fn entry(&self) -> Label {
        Label(0)
    }

    pub fn has_pads(&self) -> bool {
        self.catalog.pads().next().is_some()
    }

    /// Replaces the jump that ends a block by a copy of its destination, which must not branch.
    pub fn inline_successor(&mut self, label: Label) {
        let copy = self.blocks[self.blocks[label].successors[0]].insts.clone();
        let block = &mut self.blocks[label];
        block.insts.pop();
        block.insts.extend(copy);
        block.successors.clear();
    }

    /// The blocks that a jump table, a `blockaddress` or the unwinder leads to.
    pub(super) fn indirect_targets(&self) -> EntitySet<Label> {
        let tables =
            self.data.values().flat_map(|data| if let Data::JumpTable(labels) = data { &labels[..] } else { &[] });
        let invokes = self.blocks.values().filter(|block| block.terminator().form.kind == super::Kind::Call);
        let mut targets = EntitySet::new();
        targets.extend(tables.chain(invokes.filter_map(|block| block.successors.get(1))).copied());
        targets.extend(self.labels.iter().map(|&(_, label)| label));
        targets
    }

    /// The flags that a block's successors read.
    pub fn flags_after(&self, label: Label) -> FlagSet {
        self.blocks[label].successors.iter().map(|&next| self.blocks[next].live_flags).collect()
    }

    /// Visits each register that an instruction or an edge reads.
    pub fn for_each_input(&mut self, mut visit: impl FnMut(&mut Reg)) {
        for block in self.blocks.values_mut() {
            block.insts.iter_mut().for_each(|inst| inst.for_each_input(&mut visit));
            block.args.iter_mut().for_each(&mut visit);
        }
    }
}

impl<E> Block<E> {
    pub fn terminator(&self) -> &Inst<E> {
        self.insts.last().expect("a block ends in a terminator")
    }
}
