//! Register allocation, by regalloc2. Nothing else in minicc knows its types.
//!
//! Optimized code gets its backtracking allocator, and `-O0` its single-pass one. Debug builds check the input's SSA form
//! and the allocation.

use cranelift_entity::{EntityRef, SecondaryMap};
use regalloc2 as ra;

use super::{Address, Area, Arg, Bank, Base, Inst, Kind, MachineFunction, PhysReg, Reg, RegSet, RegType, Role};
use crate::{Native, Options};

/// The unit of regalloc2's spill slots. A float register takes two.
const SLOT_BYTES: usize = 8;

pub(super) fn run<T: Native>(machine: &mut MachineFunction<T::Encoding>, options: &Options) {
    let input = Input::new(machine);
    let output = allocate(&input, T::allocatable(&machine.frame), T::CALLEE_SAVED, options);
    machine.frame.spill_bytes = (output.num_spillslots * SLOT_BYTES) as u32;

    let mut edits = output.edits.iter().peekable();
    let mut index = ra::Inst::new(0);
    let mut written = RegSet::EMPTY;
    let mut allocated = Vec::new();
    for block in machine.blocks.values_mut() {
        for mut inst in block.insts.drain(..) {
            let loc = inst.loc;
            let mut insert_moves = |at, allocated: &mut Vec<_>| {
                while let Some((_, ra::Edit::Move { from, to })) = edits.next_if(|(point, _)| *point == at) {
                    allocated.push(Inst { loc, ..T::copy(place(*to, Arg::Def), place(*from, Arg::Use)) });
                }
            };
            insert_moves(ra::ProgPoint::before(index), &mut allocated);
            assign(&mut inst, output.inst_allocs(index));
            if !inst.form.is(T::MARKER) {
                allocated.push(inst);
            }
            insert_moves(ra::ProgPoint::after(index), &mut allocated);
            index = index.next();
        }
        written = allocated.iter().flat_map(Inst::defs).filter_map(Reg::physical).fold(written, RegSet::with);
        block.insts.append(&mut allocated);
    }
    machine.written = written;
}

fn allocate(input: &Input, allocatable: RegSet, callee_saved: RegSet, options: &Options) -> ra::Output {
    let by_class = |regs: RegSet| {
        let of_bank = |bank| regs.iter().filter(|reg| reg.bank() == bank).map(to_preg).collect();
        [of_bank(Bank::Int), of_bank(Bank::Float), ra::PRegSet::empty()]
    };
    let env = ra::MachineEnv {
        preferred_regs_by_class: by_class(allocatable.without(callee_saved)),
        non_preferred_regs_by_class: by_class(allocatable.intersection(callee_saved)),
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    };
    let algorithm = if options.optimizes() { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
    let settings = ra::RegallocOptions { verbose_log: false, validate_ssa: cfg!(debug_assertions), algorithm };
    let output = ra::run(input, &env, &settings).expect("the selector's constraints can be met");
    if cfg!(debug_assertions) {
        let mut checker = ra::checker::Checker::new(input, &env);
        checker.prepare(&output);
        checker.run().expect("the allocation is right");
    }
    output
}

/// Puts the allocations into the instruction, in the order in which [`Input::add_operands`] listed them.
fn assign<E>(inst: &mut Inst<E>, allocations: &[ra::Allocation]) {
    let mut allocations = allocations.iter().copied();
    let mut next = || allocations.next().expect("one for each operand");
    let register =
        |allocation: ra::Allocation| Reg::from(from_preg(allocation.as_reg().expect("a register was asked for")));
    for arg in &mut inst.args {
        match arg {
            Arg::Use(input) if input.physical().is_none() => *arg = place(next(), Arg::Use),
            _ => arg.for_each_input(|input| *input = input.physical().map_or_else(|| register(next()), Reg::from)),
        }
        if let Arg::Def(def) | Arg::Tied { def, .. } | Arg::Out(def, _) = arg
            && def.physical().is_none()
        {
            *def = register(next());
        }
    }
}

fn place(allocation: ra::Allocation, in_register: fn(Reg) -> Arg) -> Arg {
    match allocation.as_reg() {
        Some(reg) => in_register(from_preg(reg).into()),
        None => Arg::Mem(Address::new(Base::Frame(Area::Spills), (allocation.index() * SLOT_BYTES) as i32)),
    }
}

fn class(bank: Bank) -> ra::RegClass {
    if bank == Bank::Int { ra::RegClass::Int } else { ra::RegClass::Float }
}

fn to_preg(reg: PhysReg) -> ra::PReg {
    ra::PReg::new(reg.number().into(), class(reg.bank()))
}

fn from_preg(reg: ra::PReg) -> PhysReg {
    PhysReg::new(if reg.class() == ra::RegClass::Int { Bank::Int } else { Bank::Float }, reg.hw_enc() as u8)
}

/// The function as regalloc2 reads it. It is not generic, so that one copy of regalloc2 serves all targets.
#[derive(Default)]
struct Input {
    blocks: Vec<InputBlock>,
    insts: Vec<InputInst>,
    operands: Vec<ra::Operand>,
    /// Successors and predecessors.
    edges: Vec<ra::Block>,
    /// Block parameters and arguments.
    passed: Vec<ra::VReg>,
    /// Aliases leave many registers unused, so they are numbered anew.
    vregs: SecondaryMap<Reg, Option<ra::VReg>>,
    vreg_count: usize,
}

type Span = std::ops::Range<usize>;

struct InputBlock {
    insts: Span,
    successors: Span,
    predecessors: Span,
    params: Span,
    args: Span,
    is_cold: bool,
}

struct InputInst {
    operands: std::ops::Range<u32>,
    clobbers: RegSet,
    kind: Kind,
}

fn extend<I>(list: &mut Vec<I>, items: impl IntoIterator<Item = I>) -> Span {
    let start = list.len();
    list.extend(items);
    start..list.len()
}

impl Input {
    fn new<E>(machine: &MachineFunction<E>) -> Self {
        let mut input = Self { vregs: SecondaryMap::with_capacity(machine.regs.len()), ..Self::default() };
        let types = machine.regs.as_values_slice();
        for block in machine.blocks.values() {
            let params = input.add_passed(&block.params, types);
            let first_inst = input.insts.len();
            block.insts.iter().for_each(|inst| input.add_inst(inst, types));
            let args = input.add_passed(&block.args, types);
            let successors = extend(&mut input.edges, block.successors.iter().map(|next| ra::Block::new(next.index())));
            let insts = first_inst..input.insts.len();
            input.blocks.push(InputBlock {
                insts,
                successors,
                predecessors: 0..0,
                params,
                args,
                is_cold: block.is_cold,
            });
        }
        input.list_predecessors();
        input
    }

    fn list_predecessors(&mut self) {
        let mut next = self.edges.len();
        self.edges.iter().for_each(|target| self.blocks[target.index()].predecessors.end += 1);
        self.edges.extend_from_within(..);
        for block in &mut self.blocks {
            next += std::mem::replace(&mut block.predecessors, next..next).end;
        }
        for source in 0..self.blocks.len() {
            for edge in self.blocks[source].successors.clone() {
                let filled = &mut self.blocks[self.edges[edge].index()].predecessors.end;
                self.edges[*filled] = ra::Block::new(source);
                *filled += 1;
            }
        }
    }

    fn vreg(&mut self, reg: Reg, types: &[RegType]) -> ra::VReg {
        *self.vregs[reg].get_or_insert_with(|| {
            self.vreg_count += 1;
            ra::VReg::new(self.vreg_count - 1, class(types[reg.index()].bank))
        })
    }

    fn add_passed(&mut self, regs: &[Reg], types: &[RegType]) -> Span {
        let start = self.passed.len();
        for &reg in regs {
            let vreg = self.vreg(reg, types);
            self.passed.push(vreg);
        }
        start..self.passed.len()
    }

    fn add_inst<E>(&mut self, inst: &Inst<E>, types: &[RegType]) {
        let first = self.operands.len();
        let mut clobbers = inst.form.clobbers;
        for (index, &arg) in inst.args.iter().enumerate() {
            self.add_operands(arg, inst.form.roles().get(index), first, types);
            if let Arg::Out(_, fixed) = arg {
                clobbers = clobbers.without(RegSet::of(&[fixed]));
            }
        }
        self.insts.push(InputInst {
            operands: first as u32..self.operands.len() as u32,
            clobbers,
            kind: inst.form.kind,
        });
    }

    /// An argument's inputs, and then its result. `first` is the index of the instruction's first operand.
    fn add_operands(&mut self, mut arg: Arg, role: Option<&Role>, first: usize, types: &[RegType]) {
        use ra::OperandConstraint::{Any, FixedReg, Reg, Reuse};
        let constraint = match (arg, role) {
            (Arg::In(_, fixed) | Arg::Out(_, fixed), _) => FixedReg(to_preg(fixed)),
            (Arg::Use(_), Some(Role::RegOrMem(_)) | None) => Any,
            _ => Reg,
        };
        let reuse = matches!(arg, Arg::Tied { .. }).then_some(Reuse(self.operands.len() - first));
        let mut add = |reg: super::Reg, constraint, kind, position| {
            if reg.physical().is_none() {
                let vreg = self.vreg(reg, types);
                self.operands.push(ra::Operand::new(vreg, constraint, kind, position));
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
        self.vreg_count
    }

    fn entry_block(&self) -> ra::Block {
        ra::Block::new(0)
    }

    fn block_insns(&self, block: ra::Block) -> ra::InstRange {
        let insts = &self.blocks[block.index()].insts;
        ra::InstRange::new(ra::Inst::new(insts.start), ra::Inst::new(insts.end))
    }

    fn block_succs(&self, block: ra::Block) -> &[ra::Block] {
        &self.edges[self.blocks[block.index()].successors.clone()]
    }

    fn block_preds(&self, block: ra::Block) -> &[ra::Block] {
        &self.edges[self.blocks[block.index()].predecessors.clone()]
    }

    fn block_params(&self, block: ra::Block) -> &[ra::VReg] {
        &self.passed[self.blocks[block.index()].params.clone()]
    }

    fn branch_blockparams(&self, block: ra::Block, _: ra::Inst, _: usize) -> &[ra::VReg] {
        &self.passed[self.blocks[block.index()].args.clone()]
    }

    fn is_block_cold(&self, block: ra::Block) -> bool {
        self.blocks[block.index()].is_cold
    }

    fn is_ret(&self, inst: ra::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Exit | Kind::Halt)
    }

    fn is_branch(&self, inst: ra::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Jump | Kind::Branch | Kind::IndirectJump)
    }

    fn inst_operands(&self, inst: ra::Inst) -> &[ra::Operand] {
        let operands = &self.insts[inst.index()].operands;
        &self.operands[operands.start as usize..operands.end as usize]
    }

    fn inst_clobbers(&self, inst: ra::Inst) -> ra::PRegSet {
        self.insts[inst.index()].clobbers.iter().map(to_preg).collect()
    }

    fn spillslot_size(&self, class: ra::RegClass) -> usize {
        if class == ra::RegClass::Int { 1 } else { 2 }
    }
}
