//! An input on which a pass goes wrong, and what the interpreter makes of it.

use std::collections::BTreeSet;
use std::fmt;
use std::io::sink;

use ir::eval::float;
use ir::interp::{Datum, Interpreter, Lane, Options};
use ir::{ApInt, Function, Module, Type};

use super::Pair;
use super::differences::Difference;
use super::logic::{Model, Question, Reading};

const STEP_LIMIT: u64 = 100_000;

type Outcome = Result<Vec<Datum>, String>;

#[derive(Debug)]
pub struct Counterexample {
    difference: Difference,
    args: Vec<Datum>,
    /// What the function finds in memory, and what its calls give.
    world: BTreeSet<String>,
    result_types: Vec<Type>,
    /// Of the old function, and of the new.
    replays: [Outcome; 2],
}

impl Counterexample {
    pub(super) fn new(pair: Pair, difference: Difference, readings: &[Reading], values: &Model) -> Self {
        let fact = |reading: &Reading| {
            let (value, number) =
                (spell(&answer(reading, values)), |index: usize| values[&reading.args[index]].to_big());
            match reading.question {
                Question::Byte => Some(format!("after {} calls, the byte at {:#x} is {value}", number(0), number(1))),
                Question::CallResult { .. } if reading.args.len() == 1 => {
                    Some(format!("call {} gives {value}", number(0)))
                }
                _ => None,
            }
        };
        let args = arguments(pair.old, readings, values);
        let replays = [pair.old, pair.new].map(|func| interpret(pair.module, func, &args));
        let result_types = pair.old.signature.result.types().collect();
        Self { difference, args, world: readings.iter().filter_map(fact).collect(), result_types, replays }
    }

    /// The interpreter gets the arguments, but has its own memory, callees and undef. So it may see no difference.
    pub fn is_confirmed(&self) -> bool {
        let same = |(ty, (old, new)): (&Type, (&Datum, &Datum))| {
            let is_nan = |lane: &Lane| Some(float::compare(ty.float_kind()?, lane.as_ref()?.to_u128()?, 0).is_none());
            old.lanes().iter().zip(new.lanes()).all(|(a, b)| a == b || [a, b].map(is_nan) == [Some(true); 2])
        };
        match &self.replays {
            [Ok(old), Ok(new)] => !self.result_types.iter().zip(old.iter().zip(new)).all(same),
            [Ok(_), Err(error)] => !error.starts_with("the interpreter"),
            [Err(_), _] => false,
        }
    }
}

/// The function's arguments in a model. One that nothing reads is zero.
pub fn arguments(func: &Function, readings: &[Reading], values: &Model) -> Vec<Datum> {
    let argument = |(index, ty): (usize, Type)| {
        Datum::from_fn(ty, |lane| {
            let question = Question::Argument { index, lane: lane as u32 };
            let reading = readings.iter().find(|reading| reading.question == question);
            reading.map_or(Some(ApInt::zero(ty.element_bits())), |reading| answer(reading, values))
        })
    };
    func.signature.param_types().enumerate().map(argument).collect()
}

fn answer(reading: &Reading, values: &Model) -> Lane {
    let bits = &values[&reading.answer];
    (!bits.is_negative()).then(|| bits.trunc(bits.width() - 1))
}

/// Calls `func` in the place of the module's own body. A poison result is an error.
pub fn interpret(module: &Module, func: &Function, args: &[Datum]) -> Outcome {
    let (mut module, mut stdout, mut stderr) = (module.clone(), sink(), sink());
    module.functions.iter_mut().filter(|body| body.id == func.id).for_each(|body| *body = func.clone());
    let options = Options { step_limit: Some(STEP_LIMIT), ..Options::default() };
    let interpreter = Interpreter::with_options(&module, options, &mut stdout, &mut stderr);
    interpreter.and_then(|mut interpreter| interpreter.call(func.id, args)).map_err(|error| error.message)
}

fn spell(lane: &Lane) -> String {
    lane.as_ref().map_or("poison".into(), |bits| format!("{bits:?}"))
}

fn spell_all(data: &[Datum]) -> String {
    let one = |datum: &Datum| match datum {
        Datum::Scalar(lane) => spell(lane),
        Datum::Vector(lanes) => format!("<{}>", lanes.iter().map(spell).collect::<Vec<_>>().join(", ")),
    };
    format!("({})", data.iter().map(one).collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "On the arguments {}, {}.", spell_all(&self.args), self.difference)?;
        self.world.iter().try_for_each(|fact| writeln!(out, "    {fact}"))?;
        let [old, new] = self.replays.each_ref().map(|replay| replay.as_deref().map_or_else(String::clone, spell_all));
        let remark = if self.is_confirmed() {
            "confirms it"
        } else {
            "does not show it: it has its own memory and undef, and refuses a poison lane"
        };
        write!(out, "The interpreter {remark}.\n    before: {old}\n    after:  {new}")
    }
}
