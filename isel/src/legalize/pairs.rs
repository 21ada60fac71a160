//! Register pairs: on a target that takes integers of two words whole, which operations are split all the same.
//!
//! Splitting shows which halves are known or dead, and shows the carries to the rules. So a tie splits. What goes into
//! an address stays whole, since the access needs it in one piece and the assembler folds it best that way.

use cranelift_entity::EntitySet;
use ir::analysis::KnownBits;
use ir::{ApInt, BinOp, CastOp, Function, InstId, IntPredicate, Op, OverflowOp, Signedness, TernOp, Type, UnOp, Value};
use smallvec::SmallVec;

use super::sweep::{Legalizer, Node, Rewrite};
use crate::combine::Decision;
use crate::cost::{self, Price};
use crate::{Context, Pairing};

/// How many of a phi's users are asked whether they split.
const MAX_USERS: usize = 8;

pub(super) struct Pairs {
    /// The integer type of two words.
    ty: Type,
    in_addresses: EntitySet<InstId>,
    choices: Vec<Choice>,
}

struct Choice {
    inst: InstId,
    is_split: bool,
    slots: Slots,
    /// Of a result that has become a pair.
    halves: Option<[Value; 2]>,
}

/// The issue slots that an operation takes.
#[derive(Clone, Copy, Default)]
struct Slots {
    whole: f32,
    split: f32,
}

impl Pairs {
    /// `None` if there is nothing to choose.
    pub fn new(func: &Function, cx: &Context) -> Option<Self> {
        let ty = Type::int(2 * cx.target.word().bits());
        let in_addresses = match cx.options.pairing {
            _ if !cx.target.is_register_type(ty) => return None,
            Pairing::All => EntitySet::new(),
            Pairing::Auto if cx.options.optimizes() => address_arithmetic(func, ty),
            Pairing::Auto | Pairing::None => return None,
        };
        Some(Self { ty, in_addresses, choices: Vec::new() })
    }
}

/// The sums and products of type `ty` that lead to an index or a pointer.
fn address_arithmetic(func: &Function, ty: Type) -> EntitySet<InstId> {
    use BinOp::*;
    let makes_pointer = |&inst: &InstId| matches!(func.op(inst), Op::PtrAdd { .. } | Op::Cast(CastOp::IntToPtr));
    let is_linear = |&inst: &InstId| {
        func.is_sum(inst) || matches!(func.op(inst), Op::Binary(Sub | Mul | Shl) | Op::Phi | Op::Unary(UnOp::Freeze))
    };
    let (mut found, mut pending): (EntitySet<_>, Vec<_>) =
        (EntitySet::new(), func.all_insts().filter(makes_pointer).collect());
    while let Some(inst) = pending.pop() {
        let operands = func.args(inst).iter().filter(|&&arg| func.ty(arg) == ty).filter_map(|&arg| func.def_inst(arg));
        pending.extend(operands.filter(is_linear).filter(|&operand| found.insert(operand)));
    }
    found
}

impl Legalizer<'_> {
    /// Splits a legal instruction if that is the better way to write it.
    pub fn split_by_choice(&mut self, inst: InstId) -> Rewrite {
        let slots = self.slots(inst)?;
        let is_split = self.prefers_split(inst, slots);
        let values = is_split.then(|| self.split_now(inst)).flatten();
        let halves = values.as_ref().and_then(|values| self.match_op(values[0], Op::Pack));
        let choices = &mut self.pairs.as_mut()?.choices;
        choices.push(Choice { inst, is_split, slots, halves });
        let number = choices.len();
        if halves.is_some() {
            self.christen(inst, number);
        }
        values
    }

    fn split_now(&mut self, inst: InstId) -> Rewrite {
        let mut node = Node::of(self, inst);
        self.stand_before(inst);
        if node.op == Op::Phi {
            return self.split_phi(&node);
        }
        self.define_operands(&mut node);
        self.split(&node).or_else(|| self.expand(&node))
    }

    fn prefers_split(&self, inst: InstId, slots: Slots) -> bool {
        match self.op(inst) {
            _ if self.cx.options.pairing == Pairing::All => true,
            _ if self.pairs.as_ref().is_some_and(|pairs| pairs.in_addresses.contains(inst)) => false,
            // These cost nothing either way, and follow their neighbours so that no value is joined only to pass them.
            Op::Phi | Op::Unary(UnOp::Freeze) => {
                let operands = self.args(inst).iter().filter_map(|&arg| self.def_inst(arg));
                let mut neighbours = operands.chain(self.users(self.result(inst)).take(MAX_USERS));
                neighbours.any(|other| match self.op(other) {
                    Op::Pack | Op::Unpack | Op::Cast(CastOp::Trunc) => true,
                    Op::Phi | Op::Unary(UnOp::Freeze) => false,
                    _ => self.slots(other).is_some_and(|slots| self.prefers_split(other, slots)),
                })
            }
            _ => slots.split <= slots.whole,
        }
    }

    /// `None` for an instruction that has no form on pairs. The table lists the whole form; without an entry, it ties.
    fn slots(&self, inst: InstId) -> Option<Slots> {
        let (ty, op) = (self.pairs.as_ref()?.ty, self.op(inst));
        let operands = self.args(inst).get(usize::from(op == Op::Select)..)?;
        (self.ty(*operands.first()?) == ty).then_some(())?;
        let split = self
            .steps(op, operands)?
            .into_iter()
            .map(|op| cost::of_operation(self.cx, op, self.word).timing.slots)
            .fold(0.0, |sum, slots| sum + slots); // The `sum` of nothing would print as -0.
        let plain = match op {
            Op::Overflow(op) => Op::Binary(op.parts().0),
            op => op,
        };
        let whole = self.cx.costs.get(op, ty).or(self.cx.costs.get(plain, ty));
        Some(Slots { whole: whole.map_or(split, |cost| cost.timing.slots), split })
    }

    /// The operations on words that are left once known halves have folded.
    fn steps(&self, op: Op, operands: &[Value]) -> Option<SmallVec<[Op; 6]>> {
        use BinOp::*;
        let (add, funnel, compare) = (Op::Binary(Add), Op::Ternary(TernOp::Fshl), Op::ICmp(IntPredicate::Eq));
        let amount = || self.as_u64(*operands.last()?);
        let unknown = |half| operands.iter().take(2).filter(|&&operand| !self.is_zero_half(operand, half)).count();
        let on_full_halves = |op| (0..2).filter(|&half| unknown(half) == 2).map(|_| op).collect();
        Some(match op {
            Op::Phi | Op::Unary(UnOp::Freeze) => SmallVec::new(),
            Op::Binary(And | Or | Xor) => on_full_halves(op),
            // A lone carry goes along with the next addition.
            Op::Binary(Add | Sub) | Op::Overflow(OverflowOp::UAdd | OverflowOp::USub) => on_full_halves(add),
            Op::AddCarry | Op::SubBorrow => [add; 2][..].into(),
            Op::Select => (0..2).filter(|&half| unknown(half) > 0).map(|_| op).collect(),
            Op::Binary(Mul) => [Op::MulWide(Signedness::Unsigned), op, op][..=unknown(1)].into(),
            Op::Binary(Shl | LShr | AShr) => match amount() {
                Some(amount) if amount >= self.word.bits().into() || self.is_zero_half(operands[0], 1) => {
                    [op][..].into()
                }
                Some(_) => [op, op][..].into(),
                None => [op, funnel, compare, Op::Select, Op::Select][..].into(),
            },
            Op::Ternary(TernOp::Fshl | TernOp::Fshr) if amount().is_some() => [op; 2][..].into(),
            Op::ICmp(predicate) if unknown(1) == 0 || self.ignores_low_half(predicate, operands[1]) => [op][..].into(),
            Op::ICmp(_) => [add, add, op][..].into(),
            Op::Binary(SMin | SMax | UMin | UMax) => [add, add, compare, Op::Select, Op::Select][..].into(),
            _ => return None,
        })
    }

    fn is_zero_half(&self, value: Value, half: u32) -> bool {
        let bits = self.word.bits();
        match self.match_op::<2>(value, Op::Pack) {
            Some(halves) => ir::fold::is_zero(self, halves[half as usize]),
            None => KnownBits::of(self, value).max().extract(half * bits, bits).is_zero(),
        }
    }

    /// Nothing is below a low half of zeros, or above one of ones.
    fn ignores_low_half(&self, predicate: IntPredicate, limit: Value) -> bool {
        let asks_below = matches!(predicate.unsigned(), IntPredicate::Ult | IntPredicate::Uge);
        let is_extreme = if asks_below { ApInt::is_zero } else { ApInt::is_all_ones };
        !predicate.is_equality() && self.as_int(limit).is_some_and(|limit| is_extreme(&limit.trunc(self.word.bits())))
    }

    /// The text says which value a pair holds, so one without a name is called after its operation.
    fn christen(&mut self, inst: InstId, number: usize) {
        let (result, opcode) = (self.result(inst), cost::Opcode::from(self.op(inst)));
        self.notes.value_names.entry(result).or_insert_with(|| format!("{opcode}{number}").into());
    }

    /// Records each choice, and their sum. Needs true use counts.
    pub fn explain_pairs(&self) {
        let Some(pairs) = self.pairs.as_ref().filter(|pairs| !pairs.choices.is_empty()) else { return };
        let global = &self.cx.module.globals[self.id];
        let price = |slots| Price { issue: slots / self.cx.costs.issue_width, work: slots, ..Price::default() };
        let record = |loc, taken, slots: Slots, remark: &dyn Fn() -> String| {
            let (before, after) = (price(slots.whole), price(slots.split));
            let decision =
                |function| Decision { rule: "pairs", function, loc, before, after, taken, remark: Some(remark()) };
            self.cx.options.decisions.record(global, decision);
        };
        let is_saved = |half: &Value| self.as_constant(*half).is_some() || self.use_count(*half) == 0;
        let (mut total, mut split, mut saved) = (Slots::default(), 0, 0);
        for &Choice { inst, is_split, slots, halves } in &pairs.choices {
            let unneeded = halves.iter().flatten().filter(|half| is_saved(half)).count();
            record(self.text_loc(inst), is_split, slots, &|| match (is_split, pairs.in_addresses.contains(inst)) {
                (true, _) => format!("`{}` in halves, registers saved: {unneeded}", self.op(inst)),
                (false, true) => format!("`{}` stays whole for an address", self.op(inst)),
                (false, false) => format!("`{}` stays whole", self.op(inst)),
            });
            total.whole += slots.whole;
            total.split += if is_split { slots.split } else { slots.whole };
            (split, saved) = (split + usize::from(is_split), saved + unneeded);
        }
        let whole = pairs.choices.len() - split;
        record(global.loc, split > 0, total, &|| {
            format!("in all, pairs: {split}, whole: {whole}, registers saved: {saved}")
        });
    }

    /// Takes each whole value apart once, and writes a pair that is only an extension as one. Leaves no dead code.
    pub fn tidy_pairs(&mut self) {
        let Some(ty) = self.pairs.as_ref().map(|pairs| pairs.ty) else { return };
        let mut first_unpacks = rustc_hash::FxHashMap::default();
        for inst in self.all_insts().collect::<Vec<_>>() {
            match (self.op(inst), self.args(inst)) {
                _ if self.is_removed(inst) => {}
                (Op::Pack, &[low, high]) if self.ty(self.result(inst)) == ty && ir::fold::is_zero(self, high) => {
                    self.extend_instead(inst, CastOp::ZExt, low)
                }
                (Op::Pack, &[low, high])
                    if self.ty(self.result(inst)) == ty && ir::fold::is_sign_of(self, high, low) =>
                {
                    self.extend_instead(inst, CastOp::SExt, low)
                }
                (Op::Unpack, &[whole]) if self.ty(whole) == ty => {
                    match *first_unpacks.entry((whole, self.block_of(inst))).or_insert(inst) {
                        first if first == inst || self.is_removed(first) => {}
                        first => {
                            let halves: ir::ValueList = self.results(first).collect();
                            self.replace_inst(inst, &halves);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn extend_instead(&mut self, pack: InstId, op: CastOp, low: Value) {
        let high = self.def_inst(self.args(pack)[1]);
        self.set_op(pack, Op::Cast(op));
        self.set_args(pack, &[low]);
        high.into_iter().for_each(|high| self.remove_if_dead(high));
    }
}
