//! Loop strength reduction. Before: `base + i * size` in each round. After: a pointer that steps by `size`.
//!
//! It also merges induction variables that count alike, and has one that only ends the loop count down to zero.

use ir::analysis::{Induction, SimpleLoop};
use ir::{BinOp, BlockId, Builder, CastOp, Flags, Function, InstId, Op, Position, Signedness, Type, Value};

use super::draft::Draft;
use super::{Action, Combiner, Rule, Stages, count_down};
use crate::cost::{Flow, Folds};

/// Visit budgets: how deep an expression is followed, how many blocks a loop may have, and how many phis, each of which
/// takes a register.
const MAX_DEPTH: u32 = 6;
const MAX_BLOCKS: usize = 64;
const MAX_PHIS: usize = 8;

pub(super) const RULE: Rule = Rule {
    name: "strength-reduce",
    summary: "step a loop's products and addresses by adding, and drop spare counters",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Phi),
    action: Action::All(apply),
};

fn apply(cx: &mut Combiner, phis: &[InstId]) {
    let func = &*cx.func;
    let steps_itself = |&&phi: &&InstId| {
        let is_step = |&arg: &Value| matches!(func.expr(arg), Some((Op::Binary(BinOp::Add) | Op::PtrAdd { .. }, args)) if args.contains(&func.result(phi)));
        func.args(phi).len() == 2 && func.args(phi).iter().any(is_step)
    };
    let mut headers: Vec<_> = phis.iter().filter(steps_itself).map(|&phi| func.block_of(phi)).collect();
    headers.dedup();
    for header in headers {
        reduce_loop(cx, header);
    }
}

fn reduce_loop(cx: &mut Combiner, header: BlockId) -> Option<()> {
    let (func, simple) = simple_loop(cx, header)?;
    if func.phis(header).nth(MAX_PHIS).is_none() {
        merge_twins(func, &simple);
    }
    // Users first, so that a whole address goes before its parts.
    let insts = simple.blocks().iter().rev().flat_map(|&block| func.insts_backwards(block));
    for root in
        insts.filter(|&inst| matches!(func.op(inst), Op::PtrAdd { .. } | Op::Binary(BinOp::Mul))).collect::<Vec<_>>()
    {
        if !cx.func.is_removed(root) && cx.func.phis(header).nth(MAX_PHIS - 1).is_none() {
            reduce(cx, header, root);
        }
    }

    let context = cx.context;
    let (func, simple) = simple_loop(cx, header)?;
    if func.phis(header).nth(2 * MAX_PHIS).is_none() {
        simple.inductions(func).into_iter().for_each(|induction| step_last(func, induction));
    }
    let only_counts = |induction: Induction| func.use_count(induction.value) + func.use_count(induction.next) == 3;
    if context.target.has_flags()
        && simple.exit_test(func).is_some_and(|test| only_counts(test.induction) && test.predicate.is_equality())
    {
        count_down::rewrite(func, context, &simple);
    }
    Some(())
}

fn simple_loop<'a>(cx: &'a mut Combiner, header: BlockId) -> Option<(&'a mut Function, SimpleLoop<'a>)> {
    let (func, Flow { cfg, loops, .. }, _) = cx.parts();
    (loops.body(header).len() <= MAX_BLOCKS).then_some(())?;
    let simple = SimpleLoop::new(func, cfg, loops, header)?;
    Some((func, simple))
}

/// Unrolling leaves a counter beside the index that it was made from.
fn merge_twins(func: &mut Function, simple: &SimpleLoop) {
    let mut inductions = simple.inductions(func);
    while let Some(twin) = inductions.pop() {
        let counts_alike =
            |other: &&mut Induction| (other.start, other.step, other.stride) == (twin.start, twin.step, twin.stride);
        let Some(kept) = inductions.iter_mut().find(counts_alike) else { continue };
        let (increment, spare) = (kept.increment(func), twin.increment(func));
        if func.block_of(increment) == func.block_of(spare) {
            kept.flags &= twin.flags;
            func.set_flags(increment, kept.flags);
            let top = func.first_after_phis(func.block_of(spare));
            if top != increment {
                func.move_inst(increment, Position::Before(top));
            }
            func.replace_inst(spare, &[kept.next]);
            func.replace_inst(twin.phi(func), &[kept.value]);
        }
    }
}

/// Moves the step down to its first user, so that the old value dies there and both can share a register.
fn step_last(func: &mut Function, induction: Induction) {
    let increment = induction.increment(func);
    let rest = std::iter::successors(func.next_inst(increment), |&inst| func.next_inst(inst));
    let mut rest = rest.filter(|&inst| func.op(inst).is_terminator() || func.args(inst).contains(&induction.next));
    if let Some(user) = rest.next() {
        func.move_inst(increment, Position::Before(user));
    }
}

fn reduce(cx: &mut Combiner, header: BlockId, root: InstId) -> Option<()> {
    let folds = cx.context.costs.folds;
    let (func, simple) = simple_loop(cx, header)?;
    let (value, ty) = (func.result(root), func.ty(func.result(root)));
    let shape = Affine { simple: &simple, ty: Type::int(ty.element_bits()) };
    let is_free = |op| match op {
        Op::PtrAdd { stride } => {
            func.as_constant(func.args(root)[1]).is_some()
                || folds.contains(Folds::ADDRESS_INDEX) && matches!(stride, 1 | 2 | 4 | 8)
        }
        _ => false,
    };
    let is_own_step = simple.inductions(func).iter().any(|induction| induction.next == value);
    (!ty.is_vector() && !is_own_step && !is_free(func.op(root)) && shape.varies(func, value, None, MAX_DEPTH)?)
        .then_some(())?;

    let mut draft = Draft::new(func, root);
    let (entry, top, end) = (func.terminator(simple.entering), func.first_inst(header)?, func.terminator(simple.latch));
    let (start, step) = shape.build(&mut Builder::before(func, entry).folding(), value, None);
    let phi = Builder::before(func, top).phi(ty, &[]);
    let build = &mut Builder::before(func, end);
    let current = build.result(phi);
    let next = if ty.is_ptr() {
        build.value(Op::PtrAdd { stride: 1 }, &[current, step], ty)
    } else {
        build.add(current, step)
    };
    func.set_incoming(phi, [(simple.entering, start), (simple.latch, next)]);
    draft.replace(value, current);
    cx.settle(draft)
}

/// Expressions that change by the same amount in each round.
struct Affine<'a> {
    simple: &'a SimpleLoop<'a>,
    /// The integer type in which the new variable steps.
    ty: Type,
}

impl Affine<'_> {
    /// Whether `value` changes at all, or `None` if it is not affine. Under an `extension` nothing may wrap.
    fn varies(&self, func: &Function, value: Value, extension: Option<Signedness>, depth: u32) -> Option<bool> {
        if self.simple.is_invariant(func, value) {
            return Some(false);
        }
        if let Some(induction) = self.simple.induction(func, value) {
            return extension.is_none_or(|signedness| induction.never_wraps(func, signedness)).then_some(true);
        }
        let (op, args) = func.expr(value).filter(|_| depth > 0)?;
        let inst = func.def_inst(value)?;
        let flags = func.flags(inst);
        let varies = |index: usize, extension| self.varies(func, args[index], extension, depth - 1);
        let no_wrap =
            |signedness| flags.contains(if signedness == Signedness::Signed { Flags::NSW } else { Flags::NUW });
        match op {
            Op::Cast(CastOp::SExt) if extension != Some(Signedness::Unsigned) => varies(0, Some(Signedness::Signed)),
            Op::Cast(CastOp::ZExt) => varies(0, Some(zero_extension(flags))),
            // It has no carries, and so wraps in neither reading.
            Op::Binary(BinOp::Or) if func.is_sum(inst) => Some(varies(0, extension)? | varies(1, extension)?),
            _ if !extension.is_none_or(no_wrap) => None,
            Op::Binary(BinOp::Add | BinOp::Sub) | Op::PtrAdd { .. } => {
                Some(varies(0, extension)? | varies(1, extension)?)
            }
            Op::Binary(BinOp::Mul) => {
                Some((varies(0, extension)?, varies(1, extension)?)).filter(|&(a, b)| !(a && b)).map(|(a, b)| a || b)
            }
            Op::Binary(BinOp::Shl) if func.as_constant(args[1]).is_some() => varies(0, extension),
            _ => None,
        }
    }

    /// The value in the first round, and its step. Extensions move down to the leaves, where nothing has wrapped yet.
    fn build(&self, build: &mut Builder, value: Value, extension: Option<Signedness>) -> (Value, Value) {
        let widen =
            |build: &mut Builder, value| extension.map_or(value, |signedness| build.resize(value, self.ty, signedness));
        if self.simple.is_invariant(build, value) {
            return (widen(build, value), build.zero(self.ty));
        }
        if let Some(Induction { start, step, stride, .. }) = self.simple.induction(build, value) {
            let step = widen(build, step);
            return (widen(build, start), self.scale(build, step, stride));
        }
        let inst = build.def_inst(value).expect("it varies");
        let (op, flags, first) = (build.op(inst), build.flags(inst), build.args(inst)[0]);
        if let Op::Cast(op) = op {
            return self.build(
                build,
                first,
                Some(if op == CastOp::SExt { Signedness::Signed } else { zero_extension(flags) }),
            );
        }
        let second = build.args(inst)[1];
        let ((a, a_step), (b, b_step)) = (self.build(build, first, extension), self.build(build, second, extension));
        match op {
            Op::PtrAdd { stride } => {
                let b_step = self.scale(build, b_step, stride);
                (build.value(op, &[a, b], build.ty(a)), build.add(a_step, b_step))
            }
            Op::Binary(BinOp::Mul) => {
                let parts = (build.mul(a_step, b), build.mul(a, b_step));
                (build.mul(a, b), build.add(parts.0, parts.1))
            }
            Op::Binary(BinOp::Shl) => (build.shl(a, b), build.shl(a_step, b)),
            Op::Binary(BinOp::Sub) => (build.sub(a, b), build.sub(a_step, b_step)),
            _ => (build.add(a, b), build.add(a_step, b_step)),
        }
    }

    fn scale(&self, build: &mut Builder, step: Value, stride: u32) -> Value {
        build.binary_imm(BinOp::Mul, step, stride)
    }
}

/// Of a number that is promised not to be negative, the two extensions agree, and C's arithmetic is signed.
fn zero_extension(flags: Flags) -> Signedness {
    if flags.contains(Flags::NNEG) { Signedness::Signed } else { Signedness::Unsigned }
}
