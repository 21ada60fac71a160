//! How many integer registers each block needs, estimated from above by live intervals.
//!
//! Blocks are numbered in an order that keeps loops whole. A value lives from its definition to its last use, and to the
//! end of each loop that it is used in but comes from outside of.

use cranelift_entity::{EntityRef, SecondaryMap};
use ir::{BlockId, Function, InstId, Op, Type, Value};

use crate::cost::Flow;

/// A use in more loops than this is taken to keep its value to the end of the function.
const MAX_NESTING: usize = 16;

pub(super) struct Pressure(SecondaryMap<BlockId, u32>);

impl Pressure {
    /// Leaves out the instructions from the number `bound` on.
    pub fn new(func: &Function, flow: &Flow, word: Type, bound: usize) -> Self {
        let order = Order::new(func, flow, bound);
        let mut changes = vec![0i32; order.insts.len() + 1];
        let results = order.insts.iter().flat_map(|&inst| func.results(inst));
        for value in func.params().chain(results) {
            let registers = registers_for(func.ty(value), word) as i32;
            let born = func.def_inst(value).map_or(0, |def| order.places[def]);
            let uses = func.uses(value).map(|at| order.last_need(value, func.use_site(at)));
            changes[born] += registers;
            changes[uses.fold(born, usize::max)] -= registers;
        }

        let (mut peaks, mut live) = (SecondaryMap::<BlockId, u32>::new(), 0);
        for (&inst, change) in order.insts.iter().zip(changes) {
            live += change;
            peaks[func.block_of(inst)] = peaks[func.block_of(inst)].max(live as u32);
        }
        Self(peaks)
    }

    pub fn of(&self, block: BlockId) -> u32 {
        self.0[block]
    }

    pub fn raise(&mut self, block: BlockId, registers: u32) {
        self.0[block] += registers;
    }
}

/// Conditions mostly live in flags or predicates, and floats and vectors in registers of their own.
fn registers_for(ty: Type, word: Type) -> u32 {
    if ty.is_ptr() || ty.is_int() && ty != Type::I1 { ty.bits().div_ceil(word.bits()) } else { 0 }
}

struct Order<'a> {
    func: &'a Function,
    flow: &'a Flow,
    insts: Vec<InstId>,
    places: SecondaryMap<InstId, usize>,
}

impl<'a> Order<'a> {
    fn new(func: &'a Function, flow: &'a Flow, bound: usize) -> Self {
        let insts: Vec<_> = flow
            .loops
            .order()
            .iter()
            .flat_map(|&block| func.insts(block))
            .filter(|inst| inst.index() < bound)
            .collect();
        let places = insts.iter().enumerate().map(|(place, &inst)| (inst, place)).collect();
        Self { func, flow, insts, places }
    }

    /// The place up to which one use keeps a value.
    fn last_need(&self, value: Value, (user, index): (InstId, usize)) -> usize {
        let (func, loops) = (self.func, &self.flow.loops);
        let reader = if func.op(user) == Op::Phi { func.terminator(func.targets(user)[index]) } else { user };
        let home = func.def_inst(value).map_or(func.entry(), |def| func.block_of(def));
        let around = std::iter::successors(loops.header_of(func.block_of(reader)), |&header| loops.parent(header));
        match around.take_while(|&header| !loops.contains(header, home)).enumerate().take(MAX_NESTING + 1).last() {
            None => self.places[reader],
            Some((MAX_NESTING, _)) => self.insts.len(),
            Some((_, header)) => self.places[func.terminator(*loops.body(header).last().unwrap_or(&header))],
        }
    }
}
