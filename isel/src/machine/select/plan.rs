//! Where each part of each argument and result of a call goes. A target fills this in from its calling convention.

use ir::{Align, Diagnostic, Layout, Loc, Param, Result, Signature, Type};
use smallvec::SmallVec;

use crate::legality::Legality;
use crate::machine::{FrameNeeds, PhysReg, RegSet};

/// Each argument on the stack takes a multiple of this.
const STACK_UNIT: Align = Align::at_least(8);
/// No convention leaves the stack less aligned at a call.
const CALL_ALIGN: Align = Align::at_least(16);

#[derive(Default)]
pub struct CallPlan {
    /// The parts of each leaf of each parameter, in order.
    pub args: SmallVec<[Part; 8]>,
    pub results: SmallVec<[Part; 2]>,
    /// If the results do not fit registers: the memory that the caller provides, and the register that points to it.
    pub result_memory: Option<(Layout, PhysReg)>,
    /// Where the callee hands back the pointer to that memory, or its `sret` parameter, if it must.
    pub returned_pointer: Option<PhysReg>,
    pub stack_bytes: u64,
    pub stack_align: Align,
    /// For a variadic signature, the argument registers that are left, each with its offset in the register save area.
    pub spare: Option<SmallVec<[(PhysReg, u32); 8]>>,
    /// A register for a result's address that this signature leaves out. A thunk's caller may have set it all the same.
    pub unused_result_pointer: Option<PhysReg>,
    /// The registers that the callee gives back whole, beyond what the C convention asks.
    pub kept: RegSet,
    /// Those that the C convention preserves, and this one does not.
    pub destroyed: RegSet,
    /// The target lacks the convention, or has no way to pass this signature in it.
    pub is_refused: bool,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Type,
    pub place: Place,
}

impl Part {
    pub fn register(&self) -> Option<PhysReg> {
        if let Place::Reg(reg) = self.place { Some(reg) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Reg(PhysReg),
    /// At this offset among the stack arguments, or in the result's memory.
    Memory(u64),
    /// A `byval` object, copied among the stack arguments.
    Copy {
        offset: u64,
        size: u64,
    },
    /// A result on a register stack.
    Stacked,
}

impl CallPlan {
    pub(super) fn check(&self, signature: &Signature, loc: Loc) -> Result<()> {
        if self.is_refused {
            let what =
                format_args!("the calling convention '{}' with this signature on this target", signature.convention);
            return Err(Diagnostic::unsupported(loc, what));
        }
        FrameNeeds::check(self.stack_align.round_up(self.stack_bytes.max(1)), loc)
    }

    /// Has the callee give back `regs`, but for those that hold results.
    pub fn keep(&mut self, regs: RegSet) {
        self.kept = regs.without(self.results.iter().filter_map(Part::register).collect());
    }

    /// Moves all arguments, the hidden pointer first, to where `place` says. It gives `None` for one that it cannot pass.
    pub fn rearrange(&mut self, mut place: impl FnMut(&mut Self, Type) -> Option<Place>) {
        self.is_refused |=
            self.spare.is_some() || self.args.iter().any(|part| matches!(part.place, Place::Copy { .. }));
        if let Some((layout, _)) = self.result_memory
            && let Some(Place::Reg(pointer)) = place(self, Type::PTR)
        {
            self.result_memory = Some((layout, pointer));
        }
        for index in 0..self.args.len() {
            match place(self, self.args[index].ty) {
                Some(place) => self.args[index].place = place,
                None => self.is_refused = true,
            }
        }
    }

    /// Gives each argument the first of its `choices` that is free, and refuses to use the stack.
    pub fn rearrange_in_registers<I: Iterator<Item = PhysReg>>(&mut self, choices: impl Fn(Type) -> I) {
        let mut taken = RegSet::EMPTY;
        self.stack_bytes = 0;
        self.rearrange(|_, ty| {
            let reg = choices(ty).find(|&reg| !taken.contains(reg))?;
            taken = taken.with(reg);
            Some(Place::Reg(reg))
        });
    }

    /// Makes room among the stack arguments, and gives its offset.
    pub fn reserve(&mut self, Layout { size, align }: Layout) -> u64 {
        let offset = align.round_up(self.stack_bytes);
        // The cap only prevents overflow: far less is refused as too large a frame.
        self.stack_bytes = STACK_UNIT.round_up(offset + size).min(u32::MAX.into());
        self.stack_align = self.stack_align.max(align).max(CALL_ALIGN);
        offset
    }

    /// Adds a `byval` argument.
    pub fn pass_copy(&mut self, Layout { size, align }: Layout) {
        let offset = self.reserve(Layout { size: size.max(1), align });
        self.args.push(Part { ty: Type::PTR, place: Place::Copy { offset, size } });
    }

    /// The result keeps its own layout, except that a leaf whose parts are larger than itself pushes later leaves up.
    pub fn return_in_memory(&mut self, target: &impl Legality, result: &Param, pointer: PhysReg) {
        let mut end = 0;
        for leaf in result.shape.leaves() {
            end = leaf.offset.max(end);
            for ty in target.abi_parts(leaf.ty) {
                self.results.push(Part { ty, place: Place::Memory(end) });
                end += u64::from(ty.store_size());
            }
        }
        self.result_memory = Some((Layout { size: CALL_ALIGN.round_up(end), align: CALL_ALIGN }, pointer));
    }
}
