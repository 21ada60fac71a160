//! Runs the passes on a module's text, and compares its function `@f` before and after.

use std::io::sink;

use fastrand::Rng;
use ir::eval::float;
use ir::interp::{Datum, Interpreter};
use ir::{ApInt, Function, Module, Op, Signedness, Sources, Type};
use minicc_isel::cost::CostTable;
use minicc_isel::{Context, Options, legalize, prepare};

use crate::mock::Mock;

const RANDOM_ROUNDS: usize = 60;
/// Arguments of no more bits than this are tried in every combination.
const EXHAUSTIVE_BITS: u32 = 12;

pub fn parse(text: &str) -> Module {
    let mut sources = Sources::new();
    let file = sources.add("test.ll", format!("target triple = \"x86_64-linux-gnu\"\n{text}")).unwrap();
    let module = ir::text::parse(&sources, file).unwrap_or_else(|error| panic!("{}", sources.render(&error)));
    for func in &module.functions {
        ir::verify::function(&module, func).unwrap_or_else(|error| panic!("{}", sources.render(&error)));
    }
    module
}

/// Runs each pass and the verifier on each function, and then checks the contract.
pub fn compile(mut module: Module, target: Mock) -> ir::Result<Module> {
    let mut functions = std::mem::take(&mut module.functions);
    let cx = Context { module: &module, target: &target, costs: &CostTable::UNIFORM, options: &Options::default() };
    for func in &mut functions {
        for pass in [
            prepare::duplicate_returns::run,
            prepare::split_branches::run,
            prepare::divide_by_constant::run,
            legalize::run,
        ] {
            pass(func, &cx)?;
            ir::verify::function(&module, func)?;
        }
        legalize::check(func, &cx)?;
    }
    module.functions = functions;
    Ok(module)
}

/// `@f` for the rich target.
pub fn compiled(text: &str) -> Function {
    subject(&compile(parse(text), Mock::Rich).unwrap()).clone()
}

pub fn count(func: &Function, is_counted: impl Fn(Op) -> bool) -> usize {
    func.all_insts().filter(|&inst| is_counted(func.op(inst))).count()
}

pub fn subject(module: &Module) -> &Function {
    module.functions.iter().find(|func| Some(func.id) == module.find(b"f")).expect("the test defines @f")
}

/// A function `@f` of `%a`, `%b` and so on, which returns the `%r` that `body` defines.
pub fn function(result: &str, params: &[&str], body: &str) -> String {
    let params: Vec<_> = params.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
    format!("define {result} @f({}) {{\n{body}\nret {result} %r\n}}\n", params.join(", "))
}

/// A function that returns what an intrinsic gives for its parameters, and then for `constants`.
pub fn intrinsic(name: &str, result: &str, params: &[&str], constants: &str) -> String {
    let args: Vec<_> = params.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
    // The parser reads an intrinsic's types from the call, not from the suffix.
    function(result, params, &format!("%r = call {result} @{name}.i1({}{constants})", args.join(", ")))
}

/// Compares on seeded arguments, most of them at boundaries.
pub fn agrees(text: &str) {
    agrees_on(text, sampled_arguments(subject(&parse(text))));
}

/// All arguments if there are few, and else seeded ones; then some of those again with one poison.
pub fn thorough_arguments(func: &Function) -> Vec<Vec<Datum>> {
    let types: Vec<Type> = func.signature.param_types().collect();
    let bits: u32 = types.iter().map(|ty| ty.bits()).sum();
    let from_number = |mut number: u32| {
        let mut lane = |width: u32| {
            let lane = ApInt::new(width, number % (1 << width));
            number >>= width;
            Some(lane)
        };
        types.iter().map(|&ty| Datum::from_fn(ty, |_| lane(ty.element_bits()))).collect()
    };
    let mut rounds =
        if bits <= EXHAUSTIVE_BITS { (0..1 << bits).map(from_number).collect() } else { sampled_arguments(func) };
    for (mut args, index) in sampled_arguments(func).into_iter().zip((0..types.len()).cycle()) {
        args[index] = Datum::poison(types[index]);
        rounds.push(args);
    }
    rounds
}

fn sampled_arguments(func: &Function) -> Vec<Vec<Datum>> {
    let types: Vec<Type> = func.signature.param_types().collect();
    let mut rng = Rng::with_seed(1);
    let rounds = (0..RANDOM_ROUNDS).map(|round| {
        let mut args: Vec<Datum> = Vec::new();
        for (index, &ty) in types.iter().enumerate() {
            let repeats = round % 8 == 7 && index == 1 && ty == types[0];
            let is_small = round % 2 == 0 && index > 0;
            args.push(if repeats {
                args[0].clone()
            } else {
                Datum::from_fn(ty, |_| Some(sample(&mut rng, ty.element(), is_small)))
            });
        }
        args
    });
    rounds.collect()
}

/// Compares a function of one integer on these arguments.
pub fn agrees_for(text: &str, values: impl IntoIterator<Item = i64>) {
    let width = subject(&parse(text)).signature.param_types().next().unwrap().bits();
    agrees_on(text, values.into_iter().map(|value| vec![ApInt::signed(width, value).into()]).collect());
}

fn agrees_on(text: &str, rounds: Vec<Vec<Datum>>) {
    let before = parse(text);
    let expected = Expected::of(&before, rounds, text);
    for target in Mock::ALL {
        let after =
            compile(before.clone(), target).unwrap_or_else(|error| panic!("{target:?}: {}\n{text}", error.message));
        expected.check(&after, &format!("{target:?}"));
    }
}

/// The arguments on which `@f` is defined, and its results. Whatever refines it gives the same.
pub struct Expected<'a> {
    rounds: Vec<Vec<Datum>>,
    results: Vec<Result<Vec<ApInt>, String>>,
    text: &'a str,
}

impl<'a> Expected<'a> {
    pub fn of(module: &Module, rounds: Vec<Vec<Datum>>, text: &'a str) -> Self {
        Self::if_defined(module, rounds, text).unwrap_or_else(|why| panic!("no result is defined: {why}\n{text}"))
    }

    /// Fails, with the reason for the first, if no round has a defined result.
    pub fn if_defined(module: &Module, rounds: Vec<Vec<Datum>>, text: &'a str) -> Result<Self, String> {
        let all = results(module, &rounds);
        all.iter().find(|result| result.is_ok()).unwrap_or(&all[0]).clone()?;
        let (rounds, results) = rounds.into_iter().zip(all).filter(|(_, result)| result.is_ok()).unzip();
        Ok(Self { rounds, results, text })
    }

    /// `stage` says where the module came from.
    pub fn check(&self, module: &Module, stage: &str) {
        for ((args, expected), actual) in self.rounds.iter().zip(&self.results).zip(results(module, &self.rounds)) {
            assert_eq!(*expected, actual, "{stage} on {args:?}\n{}\n{}", self.text, ir::text::print(module));
        }
    }
}

/// The lanes of each call's results, with one pattern for all NaNs. Poison and undefined behaviour are errors.
fn results(module: &Module, rounds: &[Vec<Datum>]) -> Vec<Result<Vec<ApInt>, String>> {
    let (func, mut stdout, mut stderr) = (subject(module), sink(), sink());
    let run = |args: &Vec<Datum>| {
        let mut interpreter = Interpreter::new(module, &mut stdout, &mut stderr).unwrap();
        let results = interpreter.call(func.id, args).map_err(|error| error.message)?;
        let mut lanes = Vec::new();
        for (result, ty) in results.iter().zip(func.signature.result.types()) {
            for bits in result.lanes().iter().flatten() {
                let is_nan = |kind| float::compare(kind, bits.to_u128().unwrap(), 0).is_none();
                lanes.push(if ty.float_kind().is_some_and(is_nan) {
                    ApInt::all_ones(bits.width())
                } else {
                    bits.clone()
                });
            }
        }
        Ok(lanes)
    };
    rounds.iter().map(run).collect()
}

/// Small integers are valid amounts for shifts.
fn sample(rng: &mut Rng, ty: Type, is_small: bool) -> ApInt {
    let width = ty.bits();
    match ty.float_kind() {
        Some(kind) => {
            let special =
                [0.0, -0.0, 0.5, -0.5, -1.0, 2.5, 1e-7, -1e-42, 1e-310, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            let bits = match rng.u8(..3) {
                0 => float::from_f64(kind, rng.choice(special).unwrap()),
                _ => {
                    let width = rng.choice([4, 8, 17, 33, 65, 130, 200]).unwrap();
                    float::from_int(kind, Signedness::Signed, &sample(rng, Type::int(width), false))
                }
            };
            ApInt::new(width, bits)
        }
        None if is_small => ApInt::new(width, rng.u32(..width)),
        None => {
            let bytes: Vec<u8> = (0..ty.store_size()).map(|_| rng.u8(..)).collect();
            let (random, place) = (ApInt::from_le_bytes(width, &bytes), rng.u32(..width));
            let edge = rng.choice([place, place / 32 * 32, width - 1]).unwrap();
            let value = match rng.u8(..6) {
                0 => ApInt::new(width, rng.u8(..3)),
                1 => ApInt::one(width).shl(edge),
                2 => &ApInt::one(width).shl(edge) | &ApInt::one(width).shl(rng.u32(..width)),
                3 => random.lshr(edge),
                _ => random,
            };
            if rng.bool() { !&value } else { value }
        }
    }
}
