//! The ways to simplify one instruction. None can be repeated for ever.

use ir::interp::Datum;
use ir::{ApInt, Builder, Constant, Flags, Function, GlobalId, InstId, Op, Value};
use rustc_hash::FxHashMap;

/// What each value first was when the program ran.
pub(super) type Samples = FxHashMap<(GlobalId, Value), Datum>;

#[derive(Clone, Copy)]
pub(super) enum Edit {
    /// Removes it, and gives its users the values that it had.
    Evaluate,
    /// Turns a branch into a jump to one of its targets.
    Jump(usize),
    /// Gives its users one of its operands instead.
    Bypass(usize),
    DropFlags,
}

pub(super) const EDITS: [Edit; 9] = {
    use Edit::*;
    [Evaluate, Jump(0), Jump(1), Jump(2), Jump(3), Bypass(0), Bypass(1), Bypass(2), DropFlags]
};

impl Edit {
    /// Returns whether the edit suits the instruction.
    pub fn apply(self, func: &mut Function, inst: InstId, samples: &Samples) -> bool {
        match self {
            Self::Evaluate => evaluate(func, inst, samples),
            Self::Jump(index) => jump(func, inst, index),
            Self::Bypass(index) => bypass(func, inst, index),
            Self::DropFlags => (!func.flags(inst).is_empty()).then(|| func.set_flags(inst, Flags::empty())),
        }
        .is_some()
    }
}

fn evaluate(func: &mut Function, inst: InstId, samples: &Samples) -> Option<()> {
    // An address means nothing in another run.
    if func.op(inst).is_terminator() || func.results(inst).any(|result| func.ty(result).element().is_ptr()) {
        return None;
    }
    let constants: Vec<Value> = func.results(inst).map(|result| sampled(func, result, samples)).collect();
    func.replace_inst(inst, &constants);
    Some(())
}

/// Zero where the value is poison, or was never computed.
fn sampled(func: &mut Function, value: Value, samples: &Samples) -> Value {
    let (ty, sample) = (func.ty(value), samples.get(&(func.id, value)));
    let bits = |index| {
        sample.and_then(|sample| Option::clone(&sample.lanes()[index])).unwrap_or(ApInt::zero(ty.element_bits()))
    };
    let lanes: Box<[Value]> =
        (0..ty.lanes() as usize).map(|index| func.splat_bits(ty.element(), bits(index))).collect();
    if ty.is_vector() { func.constant(ty, Constant::Vector(lanes)) } else { lanes[0] }
}

fn jump(func: &mut Function, inst: InstId, index: usize) -> Option<()> {
    if !matches!(func.op(inst), Op::Branch | Op::Switch | Op::IndirectBr) {
        return None;
    }
    let (block, targets) = (func.block_of(inst), func.targets(inst).to_vec());
    let kept = *targets.get(index)?;
    targets
        .into_iter()
        .filter(|&target| target != kept)
        .for_each(|target| func.replace_predecessor(target, block, &[]));
    Builder::before(func, inst).jump(kept);
    func.remove_inst(inst);
    Some(())
}

fn bypass(func: &mut Function, inst: InstId, index: usize) -> Option<()> {
    let (result, operand) = (func.results(inst).next()?, *func.args(inst).get(index)?);
    let suits = func.ty(result) == func.ty(operand) && result != operand && func.use_count(result) > 0;
    suits.then(|| func.replace_uses(result, operand))
}
