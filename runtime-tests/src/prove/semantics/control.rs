//! Follows all branches at once, and unrolls loops.
//!
//! A block runs after those before it, on the union of the runs that come to it. A round of a loop in which no run
//! can leave is free, so a loop with a constant count runs to its end.

use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use ir::analysis::{Cfg, Loops};
use ir::{BlockId, Function, InstId, Op, Value};
use rustc_hash::FxHashMap;

use super::run::Path;
use super::{Lane, Lanes, Run};
use crate::prove::logic::Term;

/// Free rounds included.
const MAX_ROUNDS: u32 = 130;

pub(super) type Values = FxHashMap<Value, Rc<[Lane]>>;

struct Frame<'f> {
    func: &'f Function,
    loops: Loops,
    /// The runs that wait at each block, with its phis set.
    waiting: FxHashMap<BlockId, (Path, Values)>,
    returned: Option<(Path, Vec<Lanes>)>,
}

impl Run<'_> {
    /// Leaves the path at the runs that return, and gives their results.
    pub(super) fn body(&mut self, func: &Function, mut args: Vec<Lanes>) -> Result<Vec<Lanes>> {
        self.apply_attributes(&func.signature.params, &mut args)?;
        let values = func.params().zip(args).map(|(param, lanes)| (param, lanes.into())).collect();
        let waiting = [(func.entry(), (self.path, values))].into_iter().collect();
        let mut frame = Frame { func, loops: Loops::new(&Cfg::new(func)), waiting, returned: None };
        let order = frame.loops.order().to_vec();
        self.blocks(&mut frame, &order)?;
        ensure!(frame.waiting.is_empty(), "an irreducible loop");

        let (path, results) = frame.returned.unwrap_or_else(|| self.no_return(func));
        self.path = path;
        Ok(results)
    }

    pub(super) fn no_return(&self, func: &Function) -> (Path, Vec<Lanes>) {
        let results =
            func.signature.result.types().map(|ty| vec![Lane::poison(ty.element_bits()); ty.lanes() as usize]);
        (Path { reached: Term::truth(false), ..self.path }, results.collect())
    }

    fn blocks(&mut self, frame: &mut Frame, mut blocks: &[BlockId]) -> Result<()> {
        while let Some(&first) = blocks.first() {
            let is_loop = frame.loops.is_header(first);
            let (these, rest) = blocks.split_at(if is_loop { frame.loops.body(first).len() } else { 1 });
            if is_loop {
                self.unroll(frame, these)?
            } else {
                self.block(frame, first)?
            }
            blocks = rest;
        }
        Ok(())
    }

    fn unroll(&mut self, frame: &mut Frame, body: &[BlockId]) -> Result<()> {
        let outside = |frame: &Frame| -> FxHashMap<BlockId, Term> {
            let waiting = frame.waiting.iter().filter(|(block, _)| !body.contains(block));
            waiting.map(|(&block, (path, _))| (block, path.reached)).collect()
        };
        let mut tests = 0;
        for _ in 0..MAX_ROUNDS {
            let before = outside(frame);
            self.block(frame, body[0])?;
            self.blocks(frame, &body[1..])?;
            let Some((again, _)) = frame.waiting.get(&body[0]) else { return Ok(()) };
            self.goes_round = self.goes_round | again.reached;
            tests += u32::from(outside(frame) != before);
            if tests > self.semantics.rounds {
                break;
            }
        }
        let cut = frame.waiting.remove(&body[0]).map(|(path, _)| path.reached);
        self.unfinished = self.unfinished | Term::any(cut);
        Ok(())
    }

    fn block(&mut self, frame: &mut Frame, block: BlockId) -> Result<()> {
        let (func, Some((path, mut values))) = (frame.func, frame.waiting.remove(&block)) else { return Ok(()) };
        self.path = path;
        for inst in func.insts(block).filter(|&inst| func.op(inst) != Op::Phi) {
            self.spend()?;
            self.inst = Some(inst);
            let args = func.args(inst).iter().map(|&arg| self.operand(func, &values, arg)).collect::<Result<_>>()?;
            if func.op(inst).is_terminator() {
                return self.terminator(frame, inst, args, &values);
            }
            let results = self.instruction(func, inst, args)?;
            values.extend(func.results(inst).zip(results).map(|(result, lanes)| (result, lanes.into())));
        }
        Ok(())
    }

    fn instruction(&mut self, func: &Function, inst: InstId, args: Vec<Lanes>) -> Result<Vec<Lanes>> {
        match func.op(inst) {
            Op::Call(site) => self.call(func, inst, &func.calls[site], args),
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, &args).map(|()| Vec::new()),
            op if op.has_side_effects() || matches!(op, Op::Load(_) | Op::Alloca { .. }) => {
                self.access(func, inst, &args)
            }
            _ => self.compute(func, inst, &args),
        }
    }

    fn terminator(&mut self, frame: &mut Frame, inst: InstId, args: Vec<Lanes>, values: &Values) -> Result<()> {
        let func = frame.func;
        let conditions = match func.op(inst) {
            Op::Jump => vec![Term::truth(true)],
            Op::Branch => {
                let condition = self.settled(&args[0]).bits;
                vec![condition, !condition]
            }
            Op::Switch => {
                let key = self.settled(&args[0]).bits;
                let cases = args[1..].iter().map(|case| key.equals(case[0].bits));
                [!Term::any(cases.clone())].into_iter().chain(cases).collect()
            }
            Op::Return => return self.leave(frame, args),
            Op::Unreachable => {
                self.undefined_if(Term::truth(true));
                Vec::new()
            }
            Op::IndirectBr => bail!("indirectbr"),
            _ => bail!("unwinding"),
        };
        for (&target, condition) in func.targets(inst).iter().zip(conditions) {
            let path = Path { reached: self.path.reached & condition, ..self.path };
            if !path.reached.is_never() {
                self.take_edge(frame, func.block_of(inst), target, path, values)?;
            }
        }
        Ok(())
    }

    fn take_edge(&mut self, frame: &mut Frame, from: BlockId, to: BlockId, mut path: Path, old: &Values) -> Result<()> {
        let (func, mut values) = (frame.func, old.clone());
        for phi in func.phis(to) {
            self.inst = Some(phi);
            let incoming = self.operand(func, old, func.on_edge(func.result(phi), from, to))?;
            values.insert(func.result(phi), incoming.into());
        }
        if let Some((other_path, others)) = frame.waiting.remove(&to) {
            let mut shared: Vec<_> = values.into_iter().filter(|(value, _)| others.contains_key(value)).collect();
            shared.sort_unstable_by_key(|&(value, _)| value);
            let merge = |(value, lanes): (Value, Rc<[Lane]>)| match &others[&value] {
                same if *same == lanes => (value, lanes),
                other => (value, Lane::choose_each(path.reached, &lanes, other).into()),
            };
            values = shared.into_iter().map(merge).collect();
            path = self.merge(path, other_path);
        }
        frame.waiting.insert(to, (path, values));
        Ok(())
    }

    fn leave(&mut self, frame: &mut Frame, mut results: Vec<Lanes>) -> Result<()> {
        self.apply_attributes(std::slice::from_ref(&frame.func.signature.result), &mut results)?;
        let path = self.path;
        frame.returned = Some(match frame.returned.take() {
            None => (path, results),
            Some((other_path, others)) => {
                let results =
                    results.iter().zip(others).map(|(own, other)| Lane::choose_each(path.reached, own, &other));
                (self.merge(path, other_path), results.collect())
            }
        });
        Ok(())
    }

    fn merge(&mut self, path: Path, other: Path) -> Path {
        Path {
            reached: path.reached | other.reached,
            memory: self.memory.choose(path.reached, path.memory, other.memory),
            calls: path.reached.choose(path.calls, other.calls),
            writing_calls: path.reached.choose(path.writing_calls, other.writing_calls),
        }
    }
}
