//! Counts what the tested programs contain, and what they miss.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use ir::{BinOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, MathFn, Module, Op, OverflowOp, TernOp, Type, UnOp};
use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

#[derive(Default)]
pub struct Coverage {
    /// Without the two that every module has.
    pub functions: usize,
    ops: FxHashMap<Op, u64>,
    types: FxHashMap<Type, u64>,
    forms: BTreeMap<String, u64>,
}

impl Coverage {
    pub fn count_instructions(&mut self, module: &Module) {
        self.functions += module.functions.len() - 2;
        for func in &module.functions {
            for inst in func.all_insts() {
                *self.ops.entry(func.op(inst)).or_default() += 1;
                func.results(inst).for_each(|result| *self.types.entry(func.ty(result)).or_default() += 1);
            }
        }
    }

    /// An instruction of `--emit=mir` is an indented line that starts with the name of its form.
    pub fn count_forms(&mut self, machine_ir: &str) {
        let instructions = machine_ir.lines().filter(|line| line.starts_with(char::is_whitespace));
        for form in instructions.filter_map(|line| line.split_whitespace().next()) {
            *self.forms.entry(form.into()).or_default() += 1;
        }
    }

    pub fn instruction_count(&self) -> u64 {
        self.ops.values().sum()
    }

    /// The operations, among those that come in families, that no program has.
    pub fn missing_ops(&self) -> Vec<String> {
        let families = (UnOp::iter().map(Op::Unary))
            .chain(BinOp::iter().map(Op::Binary))
            .chain(TernOp::iter().map(Op::Ternary))
            .chain(MathFn::iter().map(Op::Math))
            .chain(CastOp::iter().map(Op::Cast))
            .chain(IntPredicate::iter().map(Op::ICmp))
            .chain(FloatPredicate::iter().map(Op::FCmp))
            .chain(OverflowOp::iter().map(Op::Overflow))
            .chain(Intrinsic::iter().map(Op::Intrinsic));
        families.filter(|op| !self.ops.contains_key(op)).map(op_name).collect()
    }

    /// The tables for a person to read. `all_forms` are the target's.
    pub fn describe(&self, all_forms: impl Iterator<Item = String>) -> String {
        let types = |accepts: fn(Type) -> bool| self.types.iter().filter(move |&(&ty, _)| accepts(ty));
        let widths = types(Type::is_int).map(|(ty, &count)| (ty.bits(), count));
        let others = types(|ty| !ty.is_int() && !ty.is_vector()).map(|(&ty, &count)| (ty, count));
        let vectors = types(Type::is_vector).map(|(ty, &count)| (ty.lanes(), count));
        let mut sections = vec![
            section("operations", totals(self.ops.iter().map(|(&op, &count)| (op_name(op), count)))),
            section("operations missed", self.missing_ops()),
            section("integer widths", totals(widths)),
            section("other scalars", totals(others)),
            section("vector lengths", totals(vectors)),
        ];
        if !self.forms.is_empty() {
            let (seen, missed): (Vec<String>, _) = all_forms.partition(|form| self.forms.contains_key(form));
            sections.push(section("instruction forms", totals(seen.iter().map(|form| (form, self.forms[form])))));
            sections.push(section("instruction forms missed", missed));
        }
        sections.join("\n")
    }
}

fn op_name(op: Op) -> String {
    match op {
        Op::Unary(UnOp::Trunc) => "ftrunc".into(),
        Op::Unary(op) => op.to_string(),
        Op::Binary(op) => op.to_string(),
        Op::Ternary(op) => op.to_string(),
        Op::Math(function) => function.to_string(),
        Op::Cast(op) => op.to_string(),
        Op::Intrinsic(intrinsic) => intrinsic.to_string(),
        Op::ICmp(predicate) => format!("icmp.{predicate}"),
        Op::FCmp(predicate) => format!("fcmp.{predicate}"),
        Op::Overflow(op) => format!("{op}.with.overflow"),
        Op::Reduce(op) => format!("reduce.{op}"),
        Op::AtomicRmw(op, _) => format!("atomicrmw.{op}"),
        _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase(),
    }
}

/// `key:count` for each distinct key, in order.
fn totals<K: Ord + Display>(counts: impl Iterator<Item = (K, u64)>) -> Vec<String> {
    let mut totals = BTreeMap::<K, u64>::new();
    counts.for_each(|(key, count)| *totals.entry(key).or_default() += count);
    totals.into_iter().map(|(key, count)| format!("{key}:{count}")).collect()
}

fn section(title: &str, items: Vec<impl Display>) -> String {
    let rows = fmt::from_fn(|out| {
        let mut cells = items.iter().enumerate();
        cells.try_for_each(|(index, item)| write!(out, "{} {item}", if index % 8 == 0 { "\n " } else { "" }))
    });
    format!("{} {title}{rows}", items.len())
}
