//! Loop-invariant code motion. Before: a computation or a load that gives the same in each round. After: the same, in
//! the preheader.
//!
//! A location that the loop also stores to is read once too, and then kept in a variable. The stores stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Loop, natural_loops};
use crate::analysis::{Aliases, Cfg, Frequencies, Location, Loops, Probabilities, Reach, Root};
use crate::canon::diamond::is_safe_to_speculate;
use crate::canon::inline::size_of;
use crate::canon::{Subject, promote};
use crate::{
    Access, BinOp, BlockId, Builder, CastOp, Flags, FnAttrs, Function, GlobalKind, InstId, Intrinsic, Module, Op,
    Position, Value,
};

/// No load leaves a loop with more instructions that write memory.
const MAX_WRITES: usize = 128;
/// What is hoisted takes a register throughout the loop, so it must have run this often for each entry.
const MIN_RUNS: f32 = 1.0;

pub(in crate::canon) fn run(subject: &mut Subject) {
    let Some((loops, all)) = natural_loops(subject) else { return };
    let module = subject.module;
    let (func, cfg) = subject.with_cfg();
    let frequencies = Frequencies::new(cfg, &loops, &Probabilities::new(func, cfg, &loops));
    let aliases = Aliases::new(module, func);
    let mut has_variables = false;
    for of in all {
        let mut hoister = Hoister {
            module,
            aliases: &aliases,
            loops: &loops,
            of,
            writes: Vec::new(),
            invariant: FxHashSet::default(),
        };
        has_variables |= hoister.run(func, cfg, &frequencies);
    }
    if has_variables {
        promote::run(subject);
    }
}

struct Hoister<'a> {
    module: &'a Module,
    aliases: &'a Aliases<'a>,
    loops: &'a Loops,
    of: Loop,
    writes: Vec<(InstId, Reach)>,
    invariant: FxHashSet<InstId>,
}

impl Hoister<'_> {
    /// Says whether it has made a variable.
    fn run(&mut self, func: &mut Function, cfg: &Cfg, frequencies: &Frequencies) -> bool {
        let insts = self.loops.body(self.of.header).iter().flat_map(|&block| func.insts(block));
        insts.collect::<Vec<_>>().into_iter().for_each(|inst| _ = self.split_address(func, inst));
        let insts = self.instructions(func, cfg);
        let writes = insts.iter().map(|&(inst, _)| (inst, self.aliases.writes(func, inst)));
        self.writes = writes.filter(|(_, reach)| !matches!(reach, Reach::Nothing)).take(MAX_WRITES + 1).collect();

        let (mut wanted, mut stored) = (Vec::new(), Vec::new());
        let least = MIN_RUNS * frequencies.of(self.of.preheader);
        for &(inst, is_sure) in &insts {
            if !func.args(inst).iter().all(|&arg| self.is_invariant(func, arg)) {
                continue;
            }
            let is_frequent = frequencies.of(func.block_of(inst)) >= least;
            let is_invariant = match func.op(inst) {
                Op::Load(access) if access.is_simple() => match self.stores_to(func, inst, is_sure) {
                    Some(stores) if !stores.is_empty() => {
                        if is_frequent && !is_sure {
                            forget_promises(func, inst);
                        }
                        stored.extend(is_frequent.then_some((inst, stores)));
                        false
                    }
                    stores => stores.is_some(),
                },
                Op::Binary(op) if op.is_division() && is_sure => true,
                Op::Call(call) => is_sure && self.is_pure(func, inst, func.calls[call].attrs),
                _ => is_safe_to_speculate(func, inst),
            };
            if is_invariant {
                self.invariant.insert(inst);
                wanted.extend((is_frequent && is_work(func, inst)).then_some(inst));
            }
        }
        wanted.extend(stored.iter().filter_map(|&(load, _)| func.def_inst(func.args(load)[0])));
        self.hoist(func, &insts, wanted);
        self.keep_in_variables(func, &stored);
        !stored.is_empty()
    }

    /// Before: `&base[fixed + varying]`. After: `&(&base[fixed])[varying]`, half of which is invariant.
    fn split_address(&self, func: &mut Function, inst: InstId) -> Option<()> {
        let (op @ Op::PtrAdd { .. }, &[base, index]) = (func.op(inst), func.args(inst)) else { return None };
        let sum = func.match_op(index, Op::Cast(CastOp::SExt)).map_or(index, |[narrow]| narrow);
        let [a, b] = func.match_op(sum, Op::Binary(BinOp::Add))?;
        let (fixed, varying) = if self.is_invariant(func, a) { (a, b) } else { (b, a) };
        // Where the sum has other users, a register would be taken for nothing.
        let is_exact = sum == index || func.flags(func.def_inst(sum)?).contains(Flags::NSW);
        let is_alone = func.use_count(sum) == 1 && func.use_count(index) == 1 && func.as_constant(fixed).is_none();
        let are_invariant = [base, fixed, varying].map(|value| self.is_invariant(func, value));
        (is_exact && is_alone && are_invariant == [true, true, false]).then_some(())?;

        let (old, mut build) = (func.result(inst), Builder::before(func, inst));
        let address = [fixed, varying].into_iter().fold(base, |address, step| {
            let step = build.cast(CastOp::SExt, step, build.ty(index));
            build.value(op, &[address, step], build.ty(address))
        });
        func.supersede(old, address);
        Some(())
    }

    /// In order, each with whether it runs whenever the loop is entered.
    fn instructions(&self, func: &Function, cfg: &Cfg) -> Vec<(InstId, bool)> {
        let (mut insts, mut may_have_left) = (Vec::new(), false);
        let mut ahead = FxHashSet::default();
        for &block in self.loops.body(self.of.header) {
            ahead.remove(&block);
            for inst in func.insts(block) {
                insts.push((inst, !may_have_left && ahead.is_empty()));
                may_have_left |= may_not_return(func, inst);
            }
            let successors = cfg.successors(block);
            may_have_left |= successors.iter().any(|&next| self.loops.is_back_edge(block, next));
            // An exit stays ahead for good.
            ahead.extend(successors.iter().copied().filter(|_| !may_have_left));
        }
        insts
    }

    fn is_invariant(&self, func: &Function, value: Value) -> bool {
        let is_outside = |block: BlockId| !self.loops.contains(self.of.header, block);
        func.def_inst(value).is_none_or(|def| is_outside(func.block_of(def)) || self.invariant.contains(&def))
    }

    fn is_pure(&self, func: &Function, call: InstId, attrs: FnAttrs) -> bool {
        let reads_nothing_new = self.writes.is_empty() || matches!(self.aliases.reads(func, call), Reach::Nothing);
        !func.must_run(call) && reads_nothing_new && !attrs.contains(FnAttrs::CONVERGENT)
    }

    /// The stores that write just what the load reads. `None` if anything else may, or the load cannot be done early.
    fn stores_to(&self, func: &Function, load: InstId, is_sure: bool) -> Option<Vec<InstId>> {
        let location = self.aliases.accessed(func, load)?;
        (self.writes.len() <= MAX_WRITES && (is_sure || self.is_always_readable(func, load, &location)))
            .then_some(())?;
        let is_same = |store| {
            matches!(func.op(store), Op::Store(access) if access.is_simple())
                && func.args(store)[1] == func.args(load)[0]
                && func.ty(func.args(store)[0]) == func.ty(func.result(load))
        };
        let clobbers = self.writes.iter().filter(|(_, reach)| self.aliases.clobbers(reach, &location));
        clobbers.map(|&(inst, _)| is_same(inst).then_some(inst)).collect()
    }

    fn is_always_readable(&self, func: &Function, load: InstId, location: &Location) -> bool {
        let (Root::Global(id), None, Op::Load(access)) = (location.address.root, location.address.index, func.op(load))
        else {
            return false;
        };
        let (global, Ok(offset)) = (&self.module.globals[id], u64::try_from(location.address.offset)) else {
            return false;
        };
        let GlobalKind::Variable(variable) = &global.kind else { return false };
        !global.linkage.is_weak()
            && location.size.is_some_and(|size| offset + size <= variable.size)
            && access.align <= global.align.at_offset(offset)
    }

    /// Moves the instructions, and those that they need.
    fn hoist(&mut self, func: &mut Function, insts: &[(InstId, bool)], mut wanted: Vec<InstId>) {
        let mut moving = FxHashSet::default();
        while let Some(inst) = wanted.pop() {
            if self.invariant.contains(&inst) && moving.insert(inst) {
                wanted.extend(func.args(inst).iter().filter_map(|&arg| func.def_inst(arg)));
            }
        }
        let end = Position::Before(func.terminator(self.of.preheader));
        for &(inst, is_sure) in insts.iter().filter(|(inst, _)| moving.contains(inst)) {
            if !is_sure {
                forget_promises(func, inst);
            }
            func.move_inst(inst, end);
            func.note_hoisted(inst);
        }
    }

    /// Has each load read a new stack object, which its stores write too.
    fn keep_in_variables(&self, func: &mut Function, stored: &[(InstId, Vec<InstId>)]) {
        let mut variables = FxHashMap::default();
        for (load, stores) in stored {
            let (op, pointer, ty) = (func.op(*load), func.args(*load)[0], func.ty(func.result(*load)));
            let layout = self.module.data_layout.layout_of(ty);
            let access = Access::aligned(layout.align);
            let variable = *variables.entry(pointer).or_insert_with(|| {
                let mut build = Builder::before(func, func.terminator(self.of.preheader));
                let (variable, first) = (build.stack_slot(layout), build.value(op, &[pointer], ty));
                build.store(first, variable, access);
                for &store in stores {
                    let value = func.args(store)[0];
                    Builder::before(func, store).store(value, variable, access);
                }
                variable
            });
            func.set_op(*load, Op::Load(access));
            func.set_arg(*load, 0, variable);
        }
    }
}

/// For an instruction that is to run where it might not have. Memory may then hold anything, of any type.
fn forget_promises(func: &mut Function, inst: InstId) {
    func.set_flags(inst, func.flags(inst) - Flags::NOUNDEF - Flags::INVARIANT);
    func.notes.ranges.remove(&inst);
    if let Op::Load(access) = func.op(inst) {
        func.set_op(inst, Op::Load(Access { tbaa: None, ..access }));
    }
}

fn may_not_return(func: &Function, inst: InstId) -> bool {
    match func.op(inst) {
        Op::Call(call) => !func.calls[call].attrs.contains(FnAttrs::WILLRETURN | FnAttrs::NOUNWIND),
        Op::Load(access) | Op::Store(access) => access.volatile,
        Op::Intrinsic(intrinsic) => matches!(intrinsic, Intrinsic::Trap | Intrinsic::DebugTrap),
        op => matches!(op, Op::InlineAsm(_) | Op::Invoke(_)),
    }
}

/// A comparison is as cheap to repeat as its result is to test.
fn is_work(func: &Function, inst: InstId) -> bool {
    !matches!(func.op(inst), Op::ICmp(_)) && size_of(func, inst) > 0
}
