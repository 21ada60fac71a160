//! The selection walk, which turns a legal function into machine IR.
//!
//! It visits users before definitions: the blocks in reverse order, and each one backwards. An instruction is selected
//! only if it has side effects or some user asked for a result in a register. So a target folds an operand into its user
//! simply by not asking for it. Constants and the addresses of frame slots are made anew at each use.

mod barrier;
mod calls;
mod constraints;
mod edges;
mod emit;
mod inherited;
mod inline_asm;
mod lanes;
mod pads;
mod patterns;
mod plan;
mod slots;
mod values;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use ir::analysis::{Cfg, Dominators, Loops};
use ir::{BlockId, FnAttrs, Function, GlobalKind, InstId, Op, Result, UnOp, Value, side_table};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use calls::CallKind;
use edges::{Edges, Origin};
pub use lanes::BytePicks;
pub use patterns::BareCondition;
pub use plan::{CallPlan, Part, Place};

use super::{Address, Data, DataId, Inst, Label, MachineFunction, PhysReg, Reg};
use crate::{Context, Target};

pub struct Selector<'a, T: Target> {
    pub target: &'a T,
    pub func: &'a Function,
    pub cx: &'a Context<'a>,
    pub machine: MachineFunction<T::Encoding>,
    loops: &'a Loops,
    edges: &'a Edges,

    /// The instruction being selected, and its block.
    root: InstId,
    block: Label,
    /// The block's code so far: that of later instructions in reverse, then the root's in order.
    code: Vec<Inst<T::Encoding>>,
    /// An instruction with side effects that a later one has taken over.
    absorbed: Option<InstId>,
    /// Two instructions have the same epoch if they are in one block, with no side effect between them.
    epochs: SecondaryMap<InstId, u32>,

    /// The register under which users know a value. It becomes an alias of the one that is defined later.
    regs: SecondaryMap<Value, PackedOption<Reg>>,
    /// The same, for a value that crosses a call in several registers.
    parts: FxHashMap<Value, SmallVec<[Reg; 2]>>,
    aliases: SecondaryMap<Reg, PackedOption<Reg>>,

    slots: SecondaryMap<Value, Option<u32>>,
    scratch: Option<Address>,
    /// Where a variadic function saves its argument registers.
    register_save_area: Option<Address>,
    /// The pointer to the memory that the function returns its result in, be it hidden or `sret`.
    result_pointer: Option<Reg>,
    /// Where that pointer waits, if a `longjmp` may come before the return.
    result_pointer_slot: Option<Address>,
    /// The registers whose contents at the entry a return or a tail call hands on.
    inherited: SmallVec<[(PhysReg, Reg); 2]>,
    data: FxHashMap<Data, DataId>,
}

/// Whether the machine function is to say which values its registers hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Names {
    Keep,
    Drop,
}

pub(super) fn run<T: Target>(
    target: &T,
    func: &Function,
    cx: &Context,
    names: Names,
) -> Result<MachineFunction<T::Encoding>> {
    let global = &cx.module.globals[func.id];
    let GlobalKind::Function(declaration) = &global.kind else { unreachable!("a body belongs to a function") };
    let mut machine = MachineFunction::new(func.id, global.loc, global.align);
    machine.personality = func.needed_personality(cx.module);
    machine.frame.wants_frame_pointer = declaration.attrs.contains(FnAttrs::FRAME_POINTER);
    machine.frame.links_leaf = declaration.attrs.contains(FnAttrs::LEAF_FRAME_POINTER);
    machine.frame.protection = cx.module.protection;
    machine.frame.calls_returns_twice = func.has_call_with(FnAttrs::RETURNS_TWICE);
    machine.frame.no_red_zone = declaration.attrs.contains(FnAttrs::NOREDZONE);

    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg);
    let dominators = (cx.options.optimizes() && loops.order().len() > 1).then(|| Dominators::new(&cfg));
    let edges = Edges::new(func, &cfg, &loops, dominators, &mut machine);
    let mut sel = Selector {
        target,
        func,
        cx,
        loops: &loops,
        edges: &edges,
        root: func.terminator(func.entry()),
        block: machine.entry(),
        machine,
        code: Vec::with_capacity(32),
        absorbed: None,
        epochs: epochs(func),
        regs: side_table(func.value_bound()),
        parts: FxHashMap::default(),
        aliases: side_table(2 * func.value_bound()),
        slots: SecondaryMap::new(),
        scratch: None,
        register_save_area: None,
        result_pointer: None,
        result_pointer_slot: None,
        inherited: SmallVec::new(),
        data: FxHashMap::default(),
    };
    sel.place_allocas()?;
    for label in sel.machine.blocks.keys().rev() {
        sel.select_block(label)?;
    }
    sel.resolve_aliases();
    if names == Names::Keep {
        sel.keep_names();
    }
    Ok(sel.machine)
}

fn epochs(func: &Function) -> SecondaryMap<InstId, u32> {
    let mut epochs = side_table(func.inst_bound());
    let mut epoch = 0;
    for inst in func.all_insts() {
        epochs[inst] = epoch;
        epoch += u32::from(func.op(inst).has_side_effects());
    }
    epochs
}

impl<T: Target> Selector<'_, T> {
    fn select_block(&mut self, label: Label) -> Result<()> {
        self.block = label;
        match self.edges.origin(label) {
            Origin::Block(block) => self.select_insts(block)?,
            Origin::Edge { from, .. } => {
                self.root = self.func.terminator(from);
                self.in_order(Self::jump);
            }
        }
        if label == self.machine.entry() {
            self.in_order(T::enter)?;
        }
        self.machine.blocks[label].insts = self.code.drain(..).rev().collect();
        Ok(())
    }

    fn select_insts(&mut self, block: BlockId) -> Result<()> {
        let func = self.func;
        for inst in func.insts_backwards(block).take_while(|&inst| !matches!(func.op(inst), Op::Phi)) {
            let is_needed = func.op(inst).has_side_effects() || func.results(inst).any(|result| self.is_wanted(result));
            if is_needed && self.absorbed != Some(inst) {
                self.root = inst;
                self.in_order(|sel| sel.select_inst(inst))?;
            }
        }
        self.machine.blocks[self.block].params = func.phis(block).map(|phi| self.reg(func.result(phi))).collect();
        Ok(())
    }

    fn select_inst(&mut self, inst: InstId) -> Result<()> {
        match self.func.op(inst) {
            Op::Jump => self.jump(),
            // A register holds one fixed value, and no pattern looks through this to compute it twice.
            Op::Unary(UnOp::Freeze) => self.pass_through(inst),
            Op::Unpack if !self.target.is_register_type(self.func.ty(self.func.args(inst)[0])) => {
                let parts = self.parts(self.func.args(inst)[0]);
                self.func.results(inst).zip(parts).for_each(|(result, part)| self.define(result, part));
            }
            _ => T::select(self, inst)?,
        }
        Ok(())
    }

    /// Lets `emit` work forwards, though the block is built backwards.
    fn in_order<R>(&mut self, emit: impl FnOnce(&mut Self) -> R) -> R {
        let start = self.code.len();
        let result = emit(self);
        self.code[start..].reverse();
        result
    }

    fn jump(&mut self) {
        let args = self.edges.phi_args(self.block).iter().map(|&arg| self.reg_or_undefined(arg)).collect();
        self.machine.blocks[self.block].args = args;
        self.effect(T::JUMP, (self.successors()[0],));
    }

    /// Where the terminator being selected goes, in the order of its distinct targets.
    pub fn successors(&self) -> &[Label] {
        &self.machine.blocks[self.block].successors
    }

    /// The table of the `switch` being selected.
    pub fn jump_table(&mut self) -> Address {
        let labels: FxHashMap<_, _> =
            self.successors().iter().map(|&next| (self.edges.destination(next), next)).collect();
        let cases = self.func.targets(self.root)[1..].iter().map(|target| labels[target]).collect();
        self.data(Data::JumpTable(cases))
    }
}
