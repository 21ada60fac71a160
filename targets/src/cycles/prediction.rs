//! What a call of a function should cost, given how often its branches went each way in a real call.

use std::sync::atomic::{AtomicU64, Ordering};

use cranelift_entity::EntityRef;
use ir::{Access, Align, BlockId, Builder, Function, GlobalId, Loc, Module, Op, Signedness, Type, Value};
use isel::Context;
use isel::cost::{self, Flow, Price, Region};

/// Counts, for each block of a function, how often it runs and how often its branch goes to the first target.
pub struct Profile {
    function: GlobalId,
    counters: Box<[[AtomicU64; 2]]>,
}

pub struct Prediction {
    /// Of the whole call. A callee counts only as a call.
    pub cycles: f64,
    /// The loop that is predicted to take the most time.
    pub hottest_loop: Option<LoopPrediction>,
}

pub struct LoopPrediction {
    pub loc: Loc,
    pub iterations: u64,
    /// Of one iteration.
    pub price: Price,
}

impl Profile {
    /// Makes the function count into the profile, which must outlive every run of the module.
    pub fn instrument(module: &mut Module, function: GlobalId) -> Self {
        let func = module.functions.iter_mut().find(|func| func.id == function).expect("the function has a body");
        let counters: Box<[[AtomicU64; 2]]> = (0..func.block_bound()).map(|_| Default::default()).collect();
        for block in func.blocks().collect::<Vec<_>>() {
            let ([runs, taken], terminator) = (&counters[block.index()], func.terminator(block));
            // Nothing may stand between a tail call and its return, and no weight is needed there.
            if func.targets(terminator).is_empty() {
                continue;
            }
            let mut build = Builder::before(func, terminator);
            let one = build.int(Type::I64, 1);
            add_to(&mut build, runs, one);
            if build.op(terminator) == Op::Branch {
                let condition = build.args(terminator)[0];
                let outcome = build.resize(condition, Type::I64, Signedness::Unsigned);
                add_to(&mut build, taken, outcome);
            }
        }
        Self { function, counters }
    }

    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// `func` is the function as it was before it was instrumented. It gets the counts as its branch weights.
    pub fn predict(&self, func: &mut Function, cx: &Context) -> Prediction {
        func.blocks().collect::<Vec<_>>().into_iter().for_each(|block| self.note_weights(func, block));
        let flow = Flow::new(func);
        // Each region counts the loops inside it as running once, so a loop adds only its repeats.
        let mut cycles = f64::from(cost::price(func, cx, &Region::of_function(func, &flow)).cycles());
        let mut hottest: Option<(f64, LoopPrediction)> = None;
        for &header in flow.loops.order().iter().filter(|&&block| flow.loops.is_header(block)) {
            let latches = flow.cfg.predecessors(header).iter().filter(|&&from| flow.loops.contains(header, from));
            let repeats: u64 = latches.map(|&latch| self.traversals(func, latch, header)).sum();
            let price = cost::price(func, cx, &Region::of_loop(func, &flow, header));
            let time = repeats as f64 * f64::from(price.cycles());
            cycles += time;
            if time > hottest.as_ref().map_or(0.0, |(time, _)| *time) {
                let loc = func.insts(header).map(|inst| func.text_loc(inst)).min().unwrap_or(Loc::UNKNOWN);
                hottest = Some((time, LoopPrediction { loc, iterations: self.counts(header)[0], price }));
            }
        }
        Prediction { cycles, hottest_loop: hottest.map(|(_, hottest)| hottest) }
    }

    fn note_weights(&self, func: &mut Function, block: BlockId) {
        let (runs, targets) = (self.counts(block)[0], func.successors(block));
        if runs > 0 && targets.len() > 1 {
            let scale = runs / u64::from(u32::MAX) + 1;
            let weights = targets.iter().map(|&to| (self.traversals(func, block, to) / scale) as u32).collect();
            func.notes.branch_weights.insert(func.terminator(block), weights);
        }
    }

    /// Exact, but that a switch is taken to account for all runs of its targets.
    fn traversals(&self, func: &Function, from: BlockId, to: BlockId) -> u64 {
        let [runs, taken] = self.counts(from);
        match (func.op(func.terminator(from)), func.successors(from)) {
            (Op::Branch, &[first, second]) if first != second => {
                if to == first {
                    taken
                } else {
                    runs.saturating_sub(taken)
                }
            }
            (_, [_]) => runs,
            _ => self.counts(to)[0].min(runs),
        }
    }

    fn counts(&self, block: BlockId) -> [u64; 2] {
        self.counters[block.index()].each_ref().map(|counter| counter.load(Ordering::Relaxed))
    }
}

fn add_to(build: &mut Builder, counter: &AtomicU64, amount: Value) {
    let (address, access) = (build.int(Type::PTR, counter.as_ptr() as i64), Access::aligned(Align::at_least(8)));
    let count = build.load(Type::I64, address, access);
    let count = build.add(count, amount);
    build.store(count, address, access);
}
