//! The function as the allocators read it. It is not generic, so that one copy of them serves all targets.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use ir::{entity, side_table};
use regalloc2 as ra;

use super::lists::Lists;
use crate::machine::{Arg, Bank, Form, Inst, Kind, Label, MachineFunction, PhysReg, Reg, RegSet, RegType, Role};

entity!(
    /// A virtual register. Aliases leave many unused, so they are numbered anew, in the order of their definitions.
    Var,
    "v"
);
entity!(
    /// An instruction that makes a value from nothing. It is repeated wherever another value would be reloaded.
    Recipe,
    "recipe"
);

pub(super) type Recipes<E> = PrimaryMap<Recipe, Inst<E>>;

/// What becomes of a constant that has no register.
pub(super) enum Constants<E: 'static> {
    Spilled,
    /// An `undefined` value is remade too, by nothing.
    Remade {
        undefined: &'static Form<E>,
    },
}

impl<E> Constants<E> {
    fn remakes(&self, inst: &Inst<E>) -> bool {
        let Self::Remade { undefined } = self else { return false };
        inst.is_constant() || inst.form.is(undefined) && matches!(inst.args[..], [Arg::Def(_)])
    }
}

/// The index of an instruction, and the point just before it.
pub(super) type Point = usize;
pub(super) type Span = std::ops::Range<usize>;

pub(super) struct Input {
    pub blocks: PrimaryMap<Label, InputBlock>,
    pub insts: Vec<InputInst>,
    pub operands: Vec<ra::Operand>,
    pub vars: PrimaryMap<Var, VarInfo>,
    /// The registers that no call of this function overwrites.
    pub preserved: RegSet,
    /// The blocks that had best use no stack and no callee-saved register.
    pub frameless: EntitySet<Label>,
    successors: Lists<Label, ra::Block>,
    predecessors: Lists<Label, ra::Block>,
    /// Block parameters and arguments.
    passed: Vec<ra::VReg>,
}

pub(super) struct InputBlock {
    pub insts: Span,
    pub frequency: f32,
    /// The first block of its innermost loop, or else the entry.
    pub zone: Label,
    params: Span,
    args: Span,
    is_cold: bool,
}

pub(super) struct InputInst {
    pub block: Label,
    pub kind: Kind,
    /// The registers that it overwrites, results included.
    pub destroys: RegSet,
    /// The registers that it must find its inputs in.
    pub demands: RegSet,
    /// A result overwrites an input.
    pub has_tie: bool,
    operands: std::ops::Range<u32>,
    clobbers: RegSet,
}

#[derive(Clone, Copy)]
pub(super) struct VarInfo {
    pub bank: Bank,
    pub block: Label,
    pub recipe: PackedOption<Recipe>,
}

pub(super) fn var(vreg: ra::VReg) -> Var {
    Var::new(vreg.vreg())
}

pub(super) fn fixed(operand: ra::Operand) -> Option<PhysReg> {
    if let ra::OperandConstraint::FixedReg(reg) = operand.constraint() { Some(from_preg(reg)) } else { None }
}

fn class(bank: Bank) -> ra::RegClass {
    if bank == Bank::Int { ra::RegClass::Int } else { ra::RegClass::Float }
}

pub(super) fn to_preg(reg: PhysReg) -> ra::PReg {
    ra::PReg::new(reg.number().into(), class(reg.bank()))
}

pub(super) fn from_preg(reg: ra::PReg) -> PhysReg {
    PhysReg::new(if reg.class() == ra::RegClass::Int { Bank::Int } else { Bank::Float }, reg.hw_enc() as u8)
}

impl Input {
    pub fn new<E>(machine: &MachineFunction<E>, constants: Constants<E>) -> (Self, Recipes<E>) {
        let edges = machine.blocks.iter().flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)));
        let block = |label: Label| ra::Block::new(label.index());
        let (forward, backward): (Vec<_>, Vec<_>) = edges.map(|(a, b)| ((a, block(b)), (b, block(a)))).unzip();
        let size = machine.blocks.values().map(|block| block.insts.len()).sum();
        let input = Self {
            blocks: PrimaryMap::with_capacity(machine.blocks.len()),
            insts: Vec::with_capacity(size),
            operands: Vec::with_capacity(2 * size),
            vars: PrimaryMap::with_capacity(size),
            preserved: RegSet::ALL,
            frameless: EntitySet::new(),
            successors: Lists::new(machine.blocks.len(), &forward),
            predecessors: Lists::new(machine.blocks.len(), &backward),
            passed: Vec::new(),
        };
        let types = machine.regs.as_values_slice();
        let mut reader = Reader { input, types, vars: side_table(types.len()) };
        let mut recipes = PrimaryMap::new();
        for block in machine.blocks.values() {
            let params = reader.add_passed(&block.params);
            let first = reader.input.insts.len();
            for inst in &block.insts {
                reader.add_inst(inst, constants.remakes(inst).then(|| recipes.push(inst.clone())));
            }
            let (args, insts) = (reader.add_passed(&block.args), first..reader.input.insts.len());
            let (frequency, zone, is_cold) = (block.frequency, block.region, block.is_cold);
            reader.input.blocks.push(InputBlock { insts, frequency, zone, params, args, is_cold });
        }
        (reader.input, recipes)
    }

    /// Where an instruction's operands are among all.
    pub fn operand_span(&self, inst: Point) -> Span {
        let operands = &self.insts[inst].operands;
        operands.start as usize..operands.end as usize
    }

    pub fn successors(&self, block: Label) -> impl ExactSizeIterator<Item = Label> + Clone {
        self.successors[block].iter().map(|block| Label::new(block.index()))
    }

    /// In ascending order.
    pub fn predecessors(&self, block: Label) -> impl ExactSizeIterator<Item = Label> + Clone {
        self.predecessors[block].iter().map(|block| Label::new(block.index()))
    }

    pub fn params(&self, block: Label) -> impl Iterator<Item = Var> {
        self.passed[self.blocks[block].params.clone()].iter().copied().map(var)
    }

    pub fn args(&self, block: Label) -> impl Iterator<Item = Var> {
        self.passed[self.blocks[block].args.clone()].iter().copied().map(var)
    }

    pub fn frequency_at(&self, point: Point) -> f32 {
        self.blocks[self.insts[point].block].frequency
    }

    pub fn is_remade(&self, var: Var) -> bool {
        self.vars[var].recipe.is_some()
    }
}

struct Reader<'a> {
    input: Input,
    types: &'a [RegType],
    vars: SecondaryMap<Reg, PackedOption<Var>>,
}

impl Reader<'_> {
    fn vreg(&mut self, reg: Reg) -> ra::VReg {
        let (bank, block) = (self.types[reg.index()].bank, self.input.blocks.next_key());
        let var = self.vars[reg].expand();
        let var = var.unwrap_or_else(|| self.input.vars.push(VarInfo { bank, block, recipe: None.into() }));
        self.vars[reg] = var.into();
        ra::VReg::new(var.index(), class(bank))
    }

    fn add_passed(&mut self, regs: &[Reg]) -> Span {
        let start = self.input.passed.len();
        for &reg in regs {
            let vreg = self.vreg(reg);
            self.input.passed.push(vreg);
        }
        start..self.input.passed.len()
    }

    fn add_inst<E>(&mut self, inst: &Inst<E>, recipe: Option<Recipe>) {
        let first = self.input.operands.len();
        let (mut results, mut demands) = (RegSet::EMPTY, RegSet::EMPTY);
        for (index, &arg) in inst.args.iter().enumerate() {
            self.add_operands(arg, inst.form.roles().get(index), first);
            match arg {
                Arg::Out(_, fixed) => results = results.with(fixed),
                Arg::In(_, fixed) => demands = demands.with(fixed),
                _ => {}
            }
        }
        if recipe.is_some() {
            let vreg = self.input.operands[first].vreg();
            self.input.vars[var(vreg)].recipe = recipe.into();
            self.input.operands[first] = ra::Operand::any_def(vreg);
        }
        if inst.form.kind == Kind::Call {
            self.input.preserved = self.input.preserved.without(inst.form.clobbers);
        }
        self.input.insts.push(InputInst {
            block: self.input.blocks.next_key(),
            kind: inst.form.kind,
            destroys: inst.form.clobbers.union(results),
            demands,
            has_tie: inst.args.iter().any(|arg| matches!(arg, Arg::Tied { .. })),
            operands: first as u32..self.input.operands.len() as u32,
            clobbers: inst.form.clobbers.without(results),
        });
    }

    /// An argument's inputs, and then its result. `first` is the index of the instruction's first operand.
    fn add_operands(&mut self, mut arg: Arg, role: Option<&Role>, first: usize) {
        use ra::OperandConstraint::{Any, FixedReg, Reg, Reuse};
        let constraint = match (arg, role) {
            (Arg::In(_, fixed) | Arg::Out(_, fixed), _) => FixedReg(to_preg(fixed)),
            (Arg::Use(_), Some(Role::RegOrMem(_)) | None) => Any,
            _ => Reg,
        };
        let reuse = matches!(arg, Arg::Tied { .. }).then_some(Reuse(self.input.operands.len() - first));
        let mut add = |reg: crate::machine::Reg, constraint, kind, position| {
            if reg.physical().is_none() {
                let vreg = self.vreg(reg);
                self.input.operands.push(ra::Operand::new(vreg, constraint, kind, position));
            }
        };
        arg.for_each_input(|input| add(*input, constraint, ra::OperandKind::Use, ra::OperandPos::Early));
        if let Some(def) = arg.def() {
            add(def, reuse.unwrap_or(constraint), ra::OperandKind::Def, ra::OperandPos::Late);
        }
    }
}

impl ra::Function for Input {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn num_vregs(&self) -> usize {
        self.vars.len()
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = &self.blocks[Label::new(block.index())].insts;
        ra::InstRange::new(ra::Inst::new(insts.start), ra::Inst::new(insts.end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.successors[Label::new(block.index())]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.predecessors[Label::new(block.index())]
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        &self.passed[self.blocks[Label::new(block.index())].params.clone()]
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &self.passed[self.blocks[Label::new(block.index())].args.clone()]
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[Label::new(block.index())].is_cold
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Exit | Kind::Halt)
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        self.blocks[self.insts[inst.index()].block].insts.end == inst.index() + 1 && !self.is_ret(inst)
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        &self.operands[self.operand_span(inst.index())]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> ra::PRegSet {
        self.insts[inst.index()].clobbers.iter().map(to_preg).collect()
    }

    fn spillslot_size(&self, class: ra::RegClass) -> usize {
        if class == ra::RegClass::Int { 1 } else { 2 }
    }
}
