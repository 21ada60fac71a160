//! Jump threading. Where the edge into a small block decides how that block branches, the edge gets a copy of the block
//! that jumps straight on. Phis of constants decide it, as `&&`, inlined returns and clang's cleanups leave them, and so
//! do the branches just before.
//!
//! A loop's header is never copied, so no loop gains a second entry. Threads that part at a branch would no longer meet
//! in the copied block, so a function with a `convergent` call is left alone.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::copy::Copier;
use super::{Subject, simplify, simplify_cfg};
use crate::analysis::{Cfg, Claim, Dominators, Fact, Interval, Junction, decide, facts_on_edge, narrow_by};
use crate::edges::EdgeEdits;
use crate::ssa::Ssa;
use crate::{
    ApInt, BlockId, Builder, CastOp, Flags, FnAttrs, Function, InstId, Intrinsic, Op, Position, Type, Value, eval,
};

const MAX_ROUNDS: usize = 6;
/// The most instructions that a copy repeats, and the most that are passed while counting them.
const MAX_COPIED: usize = 6;
const MAX_LENGTH: usize = 64;
const MAX_EDGES: usize = 512;
/// How many branches back the facts of an edge come from, and how deep a condition is evaluated.
const MAX_DEPTH: usize = 4;

/// Some edges into a block that are to share a copy of it.
struct Thread {
    block: BlockId,
    entries: SmallVec<[BlockId; 2]>,
    /// `None` if the copy still branches.
    destination: Option<BlockId>,
}

type Copies = IndexMap<Value, SmallVec<[(BlockId, Value); 2]>, FxBuildHasher>;

pub(super) fn run(subject: &mut Subject) {
    if subject.func.has_call_with(FnAttrs::CONVERGENT) {
        return;
    }
    for _ in 0..MAX_ROUNDS {
        let (mut changed, bound) = (false, subject.func.inst_bound());
        subject.edit_control_flow(|func, cfg| {
            // All is decided first: a copy behaves as its original did, so each decision stays true.
            let threads: Vec<Thread> =
                cfg.reverse_postorder().iter().flat_map(|&block| plan(func, cfg, block)).collect();
            changed = !threads.is_empty();
            changed && apply(func, &threads)
        });
        if !changed {
            break;
        }
        let func = &*subject.func;
        let phis = func.blocks().flat_map(|block| func.phis(block));
        let copies = func.insts_since(bound).filter(|&inst| func.op(inst) != Op::Phi);
        simplify::revisit(subject, phis.chain(copies).collect());
        simplify_cfg::run(subject);
    }
}

fn plan(func: &Function, cfg: &Cfg, block: BlockId) -> SmallVec<[Thread; 2]> {
    let (mut threads, entries) = (SmallVec::<[Thread; 2]>::new(), cfg.predecessors(block));
    let is_candidate = (2..=MAX_EDGES).contains(&entries.len())
        && matches!(func.op(func.terminator(block)), Op::Branch | Op::Switch)
        && func.successors(block).len() <= MAX_EDGES
        && !cfg.closes_cycle(block);
    let Some(size) = is_candidate.then(|| copied_size(func, block)).flatten() else { return threads };
    for &from in
        entries.iter().filter(|&&from| matches!(func.op(func.terminator(from)), Op::Jump | Op::Branch | Op::Switch))
    {
        let edge = Edge::new(func, cfg, from, block);
        let destination = edge.destination();
        match threads.iter_mut().find(|thread| destination.is_some() && thread.destination == destination) {
            Some(thread) => thread.entries.push(from),
            None if destination.is_some() || size == 0 && edge.brings_a_test() => {
                threads.push(Thread { block, entries: smallvec::smallvec![from], destination });
            }
            None => {}
        }
    }
    threads
}

/// How many instructions would leave code in a copy. `None` if they are too many, or one may not be copied.
fn copied_size(func: &Function, block: BlockId) -> Option<usize> {
    let mut size = 0;
    for (inst, count) in func.insts(block).zip(0..) {
        size += match func.op(inst) {
            Op::Alloca { .. } | Op::LandingPad { .. } | Op::InlineAsm(_) => return None,
            _ if func.call_attrs(inst).intersects(FnAttrs::RETURNS_TWICE | FnAttrs::NODUPLICATE) => return None,
            Op::Call(_) | Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => 4,
            Op::Phi | Op::Branch | Op::Switch | Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => 0,
            Op::ICmp(_) if func.sole_user(func.result(inst)) == func.last_inst(block) => 0,
            Op::PtrAdd { .. } if func.as_int(func.args(inst)[1]).is_some() => 0,
            _ => 1,
        };
        (size <= MAX_COPIED && count < MAX_LENGTH).then_some(())?;
    }
    Some(size)
}

/// Evaluates the values of a block as they are after one edge into it.
struct Edge<'f> {
    func: &'f Function,
    from: BlockId,
    block: BlockId,
    facts: SmallVec<[Fact; 8]>,
}

impl<'f> Edge<'f> {
    fn new(func: &'f Function, cfg: &Cfg, from: BlockId, block: BlockId) -> Self {
        let before = |&(from, _): &(BlockId, BlockId)| match *cfg.predecessors(from) {
            [earlier] => Some((earlier, from)),
            _ => None,
        };
        let edges = std::iter::successors(Some((from, block)), before).take(MAX_DEPTH);
        Self { func, from, block, facts: edges.flat_map(|(from, to)| facts_on_edge(func, from, to)).collect() }
    }

    fn destination(&self) -> Option<BlockId> {
        let (func, terminator) = (self.func, self.func.terminator(self.block));
        let (args, targets) = (func.args(terminator), func.targets(terminator));
        let known = self.interval(args[0], MAX_DEPTH)?;
        if func.op(terminator) == Op::Branch {
            return Some(targets[usize::from(known.as_single()?.is_zero())]);
        }
        let is_possible =
            |&case: &usize| func.as_int(args[case]).and_then(Interval::single).is_some_and(|one| known.contains(one));
        match (1..args.len()).find(is_possible) {
            Some(case) => known.as_single().map(|_| targets[case]),
            None => Some(targets[0]),
        }
    }

    /// Whether the block branches on a comparison that the edge hands it in a phi. A copy can branch on it directly.
    fn brings_a_test(&self) -> bool {
        let (func, condition) = (self.func, self.func.args(self.func.terminator(self.block))[0]);
        let tested = match func.expr(condition) {
            Some((Op::ICmp(_), &[value, bound])) if func.as_int(bound).is_some() => value,
            _ => condition,
        };
        let passed = self.translate(tested);
        let bit = func.match_op(passed, Op::Cast(CastOp::ZExt)).map_or(passed, |[bit]| bit);
        let is_test =
            matches!(func.expr(bit), Some((Op::ICmp(_) | Op::FCmp(_) | Op::Select, _))) && func.ty(bit) == Type::I1;
        passed != tested && is_test && func.op(func.terminator(self.from)) == Op::Jump
    }

    fn translate(&self, value: Value) -> Value {
        self.func.on_edge(value, self.from, self.block)
    }

    fn claims(&self, value: Value) -> impl Iterator<Item = Claim> {
        self.facts.iter().filter(move |fact| fact.subject == value).map(|fact| fact.claim)
    }

    fn interval(&self, value: Value, depth: usize) -> Option<Interval> {
        let value = self.translate(value);
        match depth.checked_sub(1).and_then(|depth| self.compute(value, depth)) {
            Some(number) => Interval::single(&number),
            None => Some(narrow_by(Interval::of(self.func, value)?, self.claims(value))),
        }
    }

    /// The block heads no loop, so only its own instructions use its phis.
    fn compute(&self, value: Value, depth: usize) -> Option<ApInt> {
        let (func, (op, args)) = (self.func, self.func.expr(value)?);
        let number = |value| self.interval(value, depth)?.as_single();
        match (op, args) {
            _ if func.ty(value).is_vector() => None,
            (Op::ICmp(predicate), &[a, b]) => {
                let [a, b] = [a, b].map(|operand| self.translate(operand));
                let holds = match func.as_int(b) {
                    Some(bound) => self.interval(a, depth)?.decides(predicate, bound),
                    None => decide(func, predicate, [a, b], self.claims(a)),
                };
                Some(ApInt::new(1, holds?))
            }
            _ if let Some(junction) = Junction::of(func, value).filter(|_| func.ty(value) == Type::I1) => {
                let parts = [junction.first, junction.second].map(|part| Some(number(part)?.is_one()));
                let decides = parts.contains(&Some(junction.decisive));
                (decides || !parts.contains(&None)).then(|| ApInt::new(1, decides == junction.decisive))
            }
            (Op::Binary(_) | Op::Cast(_), _) if func.ty(args[0]).is_int() && func.ty(value).is_int() => {
                let numbers: SmallVec<[ApInt; 2]> = args.iter().map(|&arg| number(arg)).collect::<Option<_>>()?;
                let numbers: SmallVec<[&ApInt; 2]> = numbers.iter().collect();
                Some(eval::lane(op, Flags::empty(), &numbers, func.ty(args[0]), func.ty(value))?.ok()?.0)
            }
            _ => None,
        }
    }
}

fn apply(func: &mut Function, threads: &[Thread]) -> bool {
    let (mut edits, mut copies) = (EdgeEdits::default(), Copies::default());
    let mut detours = FxHashMap::default();
    let old_blocks: Vec<BlockId> = func.blocks().collect();
    for thread in threads {
        let copy = edits.add_block(func, thread.block);
        copy_block(func, thread, copy, &mut copies);
        detours.extend(thread.entries.iter().map(|&from| ((from, thread.block), copy)));
    }
    for block in old_blocks {
        let terminator = func.terminator(block);
        func.targets_mut(terminator)
            .iter_mut()
            .for_each(|target| *target = *detours.get(&(block, *target)).unwrap_or(target));
    }

    let cfg = edits.finish(func);
    let dominators = Dominators::new(&cfg);
    let mut ssa = Ssa::new(&cfg, &dominators);
    // A copy may have folded to a value of an earlier block, whose own repair must see the new uses.
    for (original, mut copies) in copies.into_iter().rev() {
        copies.retain(|(block, _)| cfg.is_reachable(*block));
        ssa.repair(func, original, &copies);
    }
    true
}

fn copy_block(func: &mut Function, thread: &Thread, copy: BlockId, copies: &mut Copies) {
    let mut copier = Copier::new(None);
    for inst in func.insts(thread.block).collect::<Vec<InstId>>() {
        let (op, loc) = (func.op(inst), func.loc(inst));
        match thread.destination {
            _ if op == Op::Phi => {
                let (value, ty) = (func.result(inst), func.ty(func.result(inst)));
                let incoming: Vec<_> =
                    thread.entries.iter().map(|&from| (from, func.on_edge(value, from, thread.block))).collect();
                let phi = Builder::at_end(func, copy, loc).phi(ty, &incoming);
                copier.values.insert(value, func.result(phi));
            }
            Some(destination) if op.is_terminator() => _ = Builder::at_end(func, copy, loc).jump(destination),
            _ => _ = copier.inst(func, inst, Position::End(copy)),
        }
        func.results(inst).for_each(|old| copies.entry(old).or_default().push((copy, copier.values[&old])));
    }
}
