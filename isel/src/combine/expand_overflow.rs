//! Before: `uadd.with.overflow a, b`. After: `add (zext a), (zext b)` and a shift, or `add a, b` and a compare.
//!
//! This reverses a canonical form, for all six operations. It pays where the type has no flag, and the cheaper of the
//! two spellings is the one that is offered.

use ir::{
    ApInt, BinOp, Builder, CastOp, Function, InstId, IntPredicate, Op, OverflowOp, Signedness, Type, Value, fold,
};
use smallvec::SmallVec;

use super::draft::Draft;
use super::{Action, Combiner, Rule, Stages};
use crate::legalize::overflow_by_comparison;

/// How many users of the flag are searched for an extension.
const MAX_USERS: usize = 8;

pub(super) const RULE: Rule = Rule {
    name: "expand-overflow",
    summary: "find an overflow by wider arithmetic or a compare, where a flag is missing or dearer",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Overflow(_)),
    action: Action::Each(apply),
};

#[derive(Clone, Copy)]
enum Spelling {
    Compared,
    /// In a type that holds the exact result.
    Widened(Type),
}

fn apply(cx: &mut Combiner, inst: InstId) -> Option<()> {
    // A compare uses an operand twice, and `undef` may differ between the uses.
    (!cx.func.args(inst).iter().any(|&arg| fold::is_undefined(cx.func, arg))).then_some(())?;
    let Op::Overflow(op) = cx.func.op(inst) else { return None };
    let widened = exact_type(cx, op, cx.func.ty(cx.func.result(inst))).map(Spelling::Widened);
    let priced = [Some(Spelling::Compared), widened].into_iter().flatten().filter_map(|spelling| {
        let mut draft = Draft::new(cx.func, inst);
        spell(cx.func, inst, op, spelling).into_iter().for_each(|(old, new)| draft.replace(old, new));
        let prices = draft.prices(cx);
        draft.discard(cx.func);
        Some((spelling, prices?.after))
    });
    let (cheapest, _) = priced.min_by_key(|&(_, price)| price)?;
    cx.if_cheaper(inst, |build| Some(spell(build, inst, op, cheapest)))
}

/// Scalars are no narrower than `i32`, which every target computes in.
fn exact_type(cx: &Combiner, op: OverflowOp, ty: Type) -> Option<Type> {
    let needed = if op.parts().0 == BinOp::Mul { 2 * ty.element_bits() } else { ty.element_bits() + 1 };
    let least = if ty.is_vector() { Type::I8 } else { Type::I32 };
    let elements = [Type::I8, Type::I16, Type::I32, Type::I64].into_iter();
    let mut fitting = elements.filter(|element| element.bits() >= needed.max(least.bits()));
    fitting.find(|&element| cx.context.target.is_register_type(element)).map(|element| ty.with_element(element))
}

/// Each old value, with the new one for it.
type Replacements = SmallVec<[(Value, Value); 4]>;

fn spell(func: &mut Function, inst: InstId, op: OverflowOp, spelling: Spelling) -> Replacements {
    let mut replacements = Replacements::new();
    let ([a, b], results) = (func.args_array(inst), func.results(inst));
    let build = &mut Builder::before(func, inst).folding();
    let (wrapped, overflows) = match spelling {
        Spelling::Compared => overflow_by_comparison(build, op, a, b),
        Spelling::Widened(wide) => {
            let (arithmetic, signedness) = op.parts();
            let [wide_a, wide_b] = [a, b].map(|operand| build.resize(operand, wide, signedness));
            let exact = build.binary(arithmetic, wide_a, wide_b);
            if op == OverflowOp::UAdd {
                replacements = shift_out_carry(build, inst, exact);
            }
            let wrapped = build.cast(CastOp::Trunc, exact, build.ty(a));
            (wrapped, differs(build, exact, wrapped, signedness))
        }
    };
    replacements.extend(results.zip([wrapped, overflows]));
    replacements
}

/// Where the carry is wanted as a number, it is all that stands above the sum.
fn shift_out_carry(build: &mut Builder, add: InstId, exact: Value) -> Replacements {
    let (sum, carry) = (build.result(add), build.results(add).at(1));
    let extensions = build.users(carry).take(MAX_USERS).filter(|&user| build.op(user) == Op::Cast(CastOp::ZExt));
    let numbers: SmallVec<[Value; 2]> = extensions.map(|user| build.result(user)).collect();
    let shifted = build.binary_imm(BinOp::LShr, exact, build.ty(sum).element_bits());
    numbers.into_iter().map(|number| (number, build.resize(shifted, build.ty(number), Signedness::Unsigned))).collect()
}

/// Whether wrapping changed the result.
fn differs(build: &mut Builder, exact: Value, wrapped: Value, signedness: Signedness) -> Value {
    let wide = build.ty(exact);
    let (predicate, other) = match signedness {
        Signedness::Signed => (IntPredicate::Ne, build.cast(CastOp::SExt, wrapped, wide)),
        Signedness::Unsigned => {
            let largest = ApInt::all_ones(build.ty(wrapped).element_bits()).zext(wide.element_bits());
            (IntPredicate::Ugt, build.splat_bits(wide, largest))
        }
    };
    build.icmp(predicate, exact, other)
}
