//! Checks the prover's own account of each operation against the interpreter, and its terms against their definitions.

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use ir::interp::Datum;
use ir::{ApInt, FloatPredicate, Module};
use runtime_tests::prove::logic::{Answer, Formula, Kind, Model, Node, Role, Term, answer_oracles};
use runtime_tests::prove::semantics::{Places, Run, Semantics};
use runtime_tests::prove::{arguments, corpus, interpret};
use strum::IntoEnumIterator;

use crate::SOLVER;

const SAMPLES: usize = 40;

/// Each is `parameters -> result | body`.
const OTHERS: &str = "\
i8, i8, i1 -> {i8, i1} | %r = call {i8, i1} @minicc.add.carry.i8(i8 %a, i8 %b, i1 %c)
i8, i8, i1 -> {i8, i1} | %r = call {i8, i1} @minicc.sub.borrow.i8(i8 %a, i8 %b, i1 %c)
i8, i8 -> {i8, i8} | %r = call {i8, i8} @minicc.umul.wide.i8(i8 %a, i8 %b)
i8, i8 -> {i8, i8} | %r = call {i8, i8} @minicc.smul.wide.i8(i8 %a, i8 %b)
i8, i8 -> i12 | %r = call i12 @minicc.pack.i12.i8.i8(i8 %a, i8 %b)
i16 -> {i8, i8} | %r = call {i8, i8} @minicc.unpack.i8.i8.i16(i16 %a)
<2 x i8> -> i8 | %x = call {i8, i8} @minicc.unpack.i8.i8.v2i8(<2 x i8> %a); %r = extractvalue {i8, i8} %x, 0
i8 -> i4 | %r = trunc nuw i8 %a to i4
i8 -> i4 | %r = trunc nsw i8 %a to i4
i8 -> i16 | %r = zext nneg i8 %a to i16
i8, i8 -> i1 | %r = icmp samesign ult i8 %a, %b
i8 -> i8 | %r = call i8 @llvm.abs.i8(i8 %a, i1 true)
<4 x i8>, i3, i8 -> <4 x i8> | %r = insertelement <4 x i8> %a, i8 %c, i3 %b
<4 x i8>, i3 -> i8 | %r = extractelement <4 x i8> %a, i3 %b
<2 x i8>, <2 x i8> -> <3 x i8> | %r = shufflevector <2 x i8> %a, <2 x i8> %b, <3 x i32> <i32 3, i32 0, i32 2>
<2 x i1>, <2 x i8>, <2 x i8> -> <2 x i8> | %r = select <2 x i1> %a, <2 x i8> %b, <2 x i8> %c
<3 x i4> -> <2 x i6> | %r = bitcast <3 x i4> %a to <2 x i6>
<4 x i8> -> i8 | %r = call i8 @llvm.vector.reduce.smax.v4i8(<4 x i8> %a)
float -> i1 | %r = call i1 @llvm.is.fpclass.f32(float %a, i32 341)
float -> i1 | %r = call i1 @llvm.is.fpclass.f32(float %a, i32 614)
float, float -> float | %x = fneg ninf float %a; %r = call nnan float @llvm.copysign.f32(float %x, float %b)
i32, i3 -> i16 | %p = alloca i32; store i32 %a, ptr %p; %q = getelementptr inbounds i8, ptr %p, i3 %b; %r = load i16, ptr %q, align 1
i32, i8, i2 -> i32 | %p = alloca i32; store i32 %a, ptr %p; %n = zext i2 %c to i64; call void @llvm.memset.p0.i64(ptr %p, i8 %b, i64 %n, i1 false); %r = load i32, ptr %p
i32, i2 -> i32 | %p = alloca i32; store i32 %a, ptr %p; %n = zext i2 %b to i64; %q = getelementptr i8, ptr %p, i64 1; call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 %n, i1 false); %r = load i32, ptr %p
i2, i8 -> i8 | entry:; switch i2 %a, label %j [i2 1, label %t i2 2, label %u]; t:; br label %j; u:; unreachable; j:; %r = phi i8 [%b, %t], [7, %entry]";

pub fn agrees_with_the_interpreter() -> Result<()> {
    let compares =
        FloatPredicate::iter().map(|it| corpus::function(&["float"; 2], "i1", &format!("%r = fcmp {it} float %a, %b")));
    let others = OTHERS.lines().map(|line| corpus::from_line(line).expect("it has the three parts"));
    let of_width = |width| corpus::every_operation(width, true).into_iter().map(|(_, text)| text);
    let small = of_width(5).chain(others).chain(compares);
    // A process for each function would be slow, so Z3 sees only those of a few bits.
    for (text, asks_z3) in
        small.map(|text| (text, true)).chain([1, 16, 65].into_iter().flat_map(of_width).map(|text| (text, false)))
    {
        check(&corpus::parse("operation", &text)?, asks_z3).map_err(|error| error.context(text))?;
    }
    Ok(())
}

fn check(module: &Module, asks_z3: bool) -> Result<()> {
    Term::forget_all();
    let func = &module.functions[0];
    let run = Run::of(module, func, Semantics::default(), Places::default())?;
    let lanes = run.results.concat();
    let fails = Term::any(run.undefined.iter().copied().chain(lanes.iter().map(|lane| lane.poison)));
    let bits = Term::join(lanes.iter().map(|lane| lane.bits));
    let (roots, readings) = answer_oracles(&[fails.above(fails.choose(bits.like(0), bits))], |_| true);
    let (outcome, answers) = (roots[0], readings.iter().map(|reading| reading.answer));
    let formula = Formula::new(&answers.chain([outcome]).collect::<Vec<_>>());
    let is_arbitrary = |node: &Node| matches!(node.kind, Kind::Variable(Role::Choice, _));
    let (choices, variables) = (formula.terms(is_arbitrary), formula.variables());

    let mut disagrees = Term::truth(false);
    for values in formula.samples().take(SAMPLES) {
        let args = arguments(func, &readings, &values);
        let expected = match interpret(module, func, &args) {
            Ok(_) if !choices.is_empty() && args.iter().any(Datum::has_poison) => continue,
            Ok(results) => ir::eval::int::pack(results.iter().flat_map(Datum::lanes).flatten(), outcome.width()),
            Err(_) => ApInt::signed_min(outcome.width()),
        };
        ensure!(values[&outcome] == expected, "on {args:?} the terms give {:?}, not {expected:?}", values[&outcome]);
        disagrees = disagrees | pinned(&variables, &values) & !outcome.equals(Term::constant(expected));
    }
    ensure!(!asks_z3 || matches!(SOLVER.solve_on_bits(disagrees, &[])?, Answer::Never), "Z3 reads the terms otherwise");
    Ok(())
}

fn pinned(variables: &[Term], values: &Model) -> Term {
    Term::all(variables.iter().map(|variable| variable.equals(Term::constant(values[variable].clone()))))
}

/// Builds random terms while it computes their values by the definitions. Neither the folds nor the spelling on
/// integers may rule those values out.
pub fn folding_keeps_values() -> Result<()> {
    for seed in 0..400 {
        Term::forget_all();
        let mut rng = Rng::with_seed(seed);
        let width = rng.choice([1, 4, 8, 40, 64]).unwrap_or(1);
        let number =
            |rng: &mut Rng| ApInt::signed(width, rng.choice([rng.clone().i64(..), 0, 1, -1, 3, 12, -4]).unwrap_or(0));
        let inputs: Model = (0..3).map(|_| (Term::variable(Role::Input, width), number(&mut rng))).collect();
        let mut known: Vec<(Term, ApInt)> = inputs.clone().into_iter().collect();
        known.extend((0..3).map(|_| number(&mut rng)).map(|bits| (Term::constant(bits.clone()), bits)));
        for _ in 0..40 {
            known.extend(random_node(&mut rng, &known));
        }
        let terms: Vec<Term> = known.iter().map(|(term, _)| *term).collect();
        let values = Formula::new(&terms).evaluate(inputs);
        if let Some((term, value)) = known.iter().find(|(term, value)| values[term] != *value) {
            bail!("with the seed {seed}, {term} folds to {:?}, not {value:?}", values[term]);
        }
        ensure!(
            seed >= 60 || !SOLVER.refutes_on_integers(pinned(&terms, &values))?,
            "the seed {seed} fails on integers"
        );
    }
    Ok(())
}

fn random_node(rng: &mut Rng, known: &[(Term, ApInt)]) -> Option<(Term, ApInt)> {
    use Kind::*;
    let first = rng.choice(known)?;
    let bits = first.1.width();
    let mut of_width = |bits| rng.choice(known.iter().filter(|(_, value)| value.width() == bits).collect::<Vec<_>>());
    let (second, condition, other) = (of_width(bits)?, of_width(1), rng.choice(known)?);
    let low = rng.u32(..bits);
    let kind = rng.choice([
        Not,
        And,
        Or,
        Xor,
        Add,
        Sub,
        Mul,
        UDiv,
        URem,
        Shl,
        LShr,
        AShr,
        Concat,
        Extract(low),
        Equal,
        Below,
        Choose,
    ])?;
    let (width, args) = match kind {
        Not => (bits, vec![first]),
        Extract(_) => (rng.u32(1..=bits - low), vec![first]),
        Concat => (bits + other.1.width(), vec![first, other]),
        Equal | Below => (1, vec![first, second]),
        Choose => (bits, vec![condition?, first, second]),
        _ => (bits, vec![first, second]),
    };
    let (terms, values): (Vec<Term>, Vec<&ApInt>) = args.into_iter().map(|(term, value)| (*term, value)).unzip();
    let value = Node { kind: kind.clone(), width, args: Vec::new() }.compute(&values)?;
    Some((Term::new(kind, width, &terms), value))
}
