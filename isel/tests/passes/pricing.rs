//! The price of small regions, under a table of round numbers.

use ir::{BinOp, Function, InstId, Loc, Op, Type, Value};
use minicc_isel::cost::{self, CostTable, Flow, Price, Region};
use minicc_isel::{Context, Options};

use crate::harness::parse;
use crate::mock::Mock;

const TABLE: &str = r#"
    version = 1
    modelled-by = "a test"
    issue-width = 4
    mispredict = 20
    free.registers = ["trunc"]
    free.loads = ["sext"]
    free.folds = ["address-offset", "address-index", "compare-branch", "load-operand", "shift-add"]
    units.multiplier.members = ["mul", "umul.wide"]
    add.i32 = { latency = 1, throughput = 0.25 }
    add.i64 = { latency = 1, throughput = 0.25 }
    add.carry.i32 = { latency = 2, throughput = 1 }
    add.carry.i64 = { latency = 1, throughput = 1 }
    mul.i32 = { latency = 3, throughput = 1 }
    mul.i64 = { latency = 3, throughput = 2 }
    load.i64 = { latency = 4, throughput = 0.5 }
"#;

/// Gives `test` the function with these parameters and this body.
fn with<R>(mock: Mock, body: &str, test: impl FnOnce(&Function, &Context) -> R) -> R {
    let text = format!(
        "define i64 @f(i64 %a, i64 %b, ptr %p) {{\nentry:\n{body}\n}}\n!0 = !{{}}\n!1 = !{{!\"branch_weights\", i32 1, i32 9}}"
    );
    let module = parse(&text);
    let costs = CostTable::parse(TABLE, Loc(0), &CostTable::UNIFORM).unwrap();
    test(&module.functions[0], &Context { module: &module, target: &mock, costs: &costs, options: &Options::default() })
}

fn price_of(body: &str) -> Price {
    with(Mock::Rich, body, |func, cx| cost::price(func, cx, &Region::of_function(func, &Flow::new(func))))
}

/// The price of an iteration that takes `%x` and `%y` to `%next.x` and `%next.y`.
fn price_of_loop(step: &str) -> Price {
    let body = format!(
        "br label %loop\nloop:\n%x = phi i64 [0, %entry], [%next.x, %loop]\n%y = phi i64 [0, %entry], [%next.y, %loop]
         {step}\n%done = icmp eq i64 %next.x, %a\nbr i1 %done, label %exit, label %loop\nexit:\nret i64 %next.y"
    );
    with(Mock::Rich, &body, |func, cx| {
        cost::price(func, cx, &Region::around(func, &Flow::new(func), inst(func, "done")))
    })
}

fn value(func: &Function, name: &str) -> Value {
    *func.notes.value_names.iter().find(|(_, own)| ***own == *name).unwrap().0
}

fn inst(func: &Function, name: &str) -> InstId {
    func.def_inst(value(func, name)).unwrap()
}

#[test]
fn the_worst_bound_is_the_price() {
    let chain = price_of("%m = mul i64 %a, %b\n%s = add i64 %m, %a\nret i64 %s");
    assert_eq!((chain.chain, chain.issue, chain.busiest_unit, chain.cycles()), (4.0, 0.5, 2.0, 4.0));
    let unit =
        price_of_loop("%next.x = add i64 %x, 1\n%m = mul i64 %x, %x\n%n = mul i64 %m, %x\n%next.y = add i64 %y, %n");
    assert_eq!((unit.chain, unit.cycles()), (1.0, 4.0));
}

#[test]
fn a_recurrence_may_span_two_iterations() {
    assert_eq!(price_of_loop("%next.x = mul i64 %y, %b\n%next.y = add i64 %x, %b").chain, 2.0);
    assert_eq!(price_of_loop("%next.x = mul i64 %x, %b\n%next.y = add i64 %x, %b").chain, 3.0);
}

#[test]
fn what_selection_folds_takes_no_slot() {
    let slots = |body: &str| price_of(&format!("{body}\nret i64 %r")).issue * 4.0;
    let load = "%q = getelementptr i64, ptr %p, i64 %a\n%v = load i64, ptr %q";
    assert_eq!(slots(&format!("{load}\n%r = add i64 %v, %b")), 1.0);
    assert_eq!(slots(&format!("{load}\n%r = add i64 %v, %v")), 2.0);
    assert_eq!(slots(&format!("{load}\n%n = ptrtoint ptr %q to i64\n%r = add i64 %v, %n")), 2.0);
    assert_eq!(slots("%s = shl i64 %a, 3\n%r = add i64 %s, %b"), 1.0);
    assert_eq!(slots("%s = shl i64 %a, 4\n%r = add i64 %s, %b"), 2.0);
    assert_eq!(slots("%v = load i8, ptr %p\n%r = sext i8 %v to i64"), 1.0);
    assert_eq!(slots("%v = load i8, ptr %p\n%r = zext i8 %v to i64"), 2.0);
}

#[test]
fn a_branch_costs_its_expected_misses() {
    let misses = |note: &str| {
        let body =
            format!("%c = icmp ult i64 %a, %b\nbr i1 %c, label %t, label %e{note}\nt:\nret i64 %a\ne:\nret i64 %b");
        (price_of(&body).mispredictions / 21.0 * 100.0).round()
    };
    assert_eq!([misses(""), misses(", !unpredictable !0"), misses(", !prof !1")], [25.0, 50.0, 10.0]);
}

#[test]
fn a_substitution_drops_only_what_has_no_other_user() {
    let prices = |result: &str| {
        let body = format!(
            "%m = mul i64 %a, %b\n%old = add i64 %m, %a\n%new = add i64 %a, %b\n%r = add i64 %old, {result}\nret i64 %r"
        );
        with(Mock::Rich, &body, |func, cx| {
            let mut region = Region::window(func, inst(func, "old"));
            let before = cost::price(func, cx, &region);
            region.substitute(value(func, "old"), value(func, "new"));
            [before, cost::price(func, cx, &region)].map(Price::cycles)
        })
    };
    assert_eq!(prices("%b"), [5.0, 2.0]);
    assert_eq!(prices("%m"), [5.0, 4.0]);
}

#[test]
fn less_work_breaks_a_tie() {
    let lean = price_of("%m = mul i64 %a, %b\n%r = add i64 %m, %a\nret i64 %r");
    let busy = price_of("%m = mul i64 %a, %b\n%s = add i64 %a, %b\n%r = add i64 %m, %s\nret i64 %r");
    assert!(lean.cycles() == busy.cycles() && lean < busy);
}

#[test]
fn a_missing_type_is_priced_as_it_is_legalized() {
    let timing = |mock, op, ty| {
        let timing = with(mock, "ret i64 0", |_, cx| cost::of_operation(cx, Op::Binary(op), ty).timing);
        [timing.latency, timing.throughput]
    };
    assert_eq!(timing(Mock::Rich, BinOp::Mul, Type::int(20)), [3.0, 1.0]);
    assert_eq!(timing(Mock::Rich, BinOp::Add, Type::I128), [2.0, 2.0]);
    assert_eq!(timing(Mock::Bare, BinOp::Add, Type::I128), [8.0, 4.0]);
    assert_eq!(timing(Mock::Rich, BinOp::Mul, Type::I32.vector(4)), [3.0, 4.0]);
}

#[test]
fn every_operation_has_a_cost_on_every_type() {
    let scalars = [1, 7, 32, 64, 65, 4096].map(Type::int).into_iter().chain([Type::F16, Type::F80, Type::PTR]);
    for mock in Mock::ALL {
        with(mock, "ret i64 0", |_, cx| {
            for ty in scalars.clone().flat_map(|ty| [ty, ty.vector(1), ty.vector(4), ty.vector(5)]) {
                for opcode in cost::Opcode::all() {
                    assert!(cost::of_operation(cx, opcode.op(), ty).timing.latency.is_finite(), "{opcode}.{ty}");
                }
            }
        });
    }
}
