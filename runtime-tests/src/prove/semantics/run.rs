//! The record of all runs of a function at once.

use anyhow::{Result, bail, ensure};
use ir::{Constant, Function, InstId, Module, Type, Value};
use rustc_hash::FxHashMap;

use super::control::Values;
use super::memory::{Memory, MemoryId};
use super::{Lane, Lanes, ObjectId, Places};
use crate::prove::logic::{Question, Role, Term, substitute};

/// A function is too large if it takes more terms or more steps than these.
const MAX_TERMS: usize = 6_000;
const MAX_STEPS: usize = 10_000;

/// The bits that count calls.
const COUNTER_BITS: u32 = 16;

/// The points on which a pass's reading of the IR may differ.
#[derive(Clone, Copy, Debug)]
pub struct Semantics {
    /// How often a loop may go round after a test that is not constant, and how deep followed calls may nest.
    pub rounds: u32,
    /// A call of one of the module's functions runs its body, instead of being an event.
    pub follows_calls: bool,
    /// As in LLVM, what is computed from `undef` may differ at each use. Otherwise only the constant may.
    pub undef_spreads: bool,
    /// The runs in which a `memcpy` or `memmove` of a constant length moves poison are left out.
    pub copies_no_poison: bool,
    /// So are those in which an argument or a load has lanes of less than 32 bits, and only some are poison.
    pub packs_lanes: bool,
}

impl Default for Semantics {
    fn default() -> Self {
        Self { rounds: 3, follows_calls: false, undef_spreads: true, copies_no_poison: false, packs_lanes: false }
    }
}

/// The state of the runs that have come to one point.
#[derive(Clone, Copy)]
pub struct Path {
    pub reached: Term,
    pub memory: MemoryId,
    pub calls: Term,
    /// Those of them that may write memory, and so may free it.
    pub writing_calls: Term,
}

/// What the world sees before the function returns: a call, a volatile access or a trap.
pub struct Call {
    pub path: Path,
    /// The first is the callee.
    pub args: Vec<(Type, Lanes)>,
    /// The stack objects that the callee can get at. `None` if it reads no memory.
    pub exposed: Option<Vec<ObjectId>>,
}

/// Names a choice so that its twin after a pass can be found: by instruction, width, and number among those.
pub type ChoiceKey = (Option<InstId>, u32, u32);

pub struct Run<'a> {
    pub(super) module: &'a Module,
    pub(super) func: &'a Function,
    pub(super) semantics: Semantics,
    pub memory: Memory,
    /// After the run, of those that return.
    pub path: Path,
    pub results: Vec<Lanes>,
    /// Each is a way to meet undefined behaviour.
    pub undefined: Vec<Term>,
    /// The inputs that no proof speaks of.
    pub left_out: Term,
    /// The runs that meet the bound on rounds, and those that go round at all.
    pub unfinished: Term,
    pub goes_round: Term,
    pub calls: Vec<Call>,
    pub choices: FxHashMap<ChoiceKey, Term>,
    /// Why a difference may be none: what the function uses that is modelled only roughly.
    pub doubt: Option<&'static str>,
    /// It has float arithmetic, which may give any NaN.
    pub makes_nans: bool,
    /// It has made a number of an address, and so may have aligned one.
    pub(super) reads_addresses: bool,
    pub(super) inst: Option<InstId>,
    pub(super) depth: u32,
    steps: usize,
}

impl<'a> Run<'a> {
    /// `places` is shared with the runs that this one is compared with.
    pub fn of(module: &'a Module, func: &'a Function, semantics: Semantics, places: Places) -> Result<Self> {
        let (never, none) = (Term::truth(false), Term::number(COUNTER_BITS, 0));
        let mut run = Self {
            module,
            func,
            semantics,
            memory: Memory::new(places),
            path: Path { reached: !never, memory: MemoryId::START, calls: none, writing_calls: none },
            results: Vec::new(),
            undefined: Vec::new(),
            left_out: never,
            unfinished: never,
            goes_round: never,
            calls: Vec::new(),
            choices: FxHashMap::default(),
            doubt: None,
            makes_nans: false,
            reads_addresses: false,
            inst: None,
            depth: 0,
            steps: 0,
        };
        let args = func.signature.param_types().enumerate().map(|(index, ty)| run.argument(index, ty)).collect();
        run.results = run.body(func, args)?;
        Ok(run)
    }

    fn argument(&mut self, index: usize, ty: Type) -> Lanes {
        let lane = |lane| Lane::ask(Question::Argument { index, lane }, &[], ty.element_bits());
        let lanes: Lanes = (0..ty.lanes()).map(lane).collect();
        if ty.element().is_ptr() {
            self.left_out = self.left_out | Term::any(lanes.iter().map(|lane| Places::is_on_stack(lane.bits)));
        }
        self.leave_out_mixed_lanes(ty, &lanes);
        lanes
    }

    pub(super) fn leave_out_mixed_lanes(&mut self, ty: Type, lanes: &[Lane]) {
        if self.semantics.packs_lanes && ty.element_bits() < u32::BITS {
            let is_mixed = Term::any(lanes.iter().map(|lane| lane.poison ^ lanes[0].poison));
            self.left_out = self.left_out | self.path.reached & is_mixed;
        }
    }

    /// Counts a step of work.
    pub fn spend(&mut self) -> Result<()> {
        self.steps += 1;
        ensure!(Term::count() < MAX_TERMS && self.steps < MAX_STEPS, "a function of this size");
        Ok(())
    }

    pub(super) fn undefined_if(&mut self, condition: Term) {
        self.undefined.push(self.path.reached & condition);
    }

    pub(super) fn doubts(&mut self, reason: &'static str) {
        self.doubt.get_or_insert(reason);
    }

    pub(super) fn choice(&mut self, role: Role, width: u32) -> Term {
        let mut keys = (0..).map(|number| (self.inst, width, number));
        let key = keys.find(|key| !self.choices.contains_key(key)).expect("some number is free");
        *self.choices.entry(key).or_insert(Term::variable(role, width))
    }

    /// Picks each undef in the lanes anew.
    pub(super) fn pick(&mut self, lanes: &[Lane], role: Role) -> Lanes {
        let terms: Vec<Term> = lanes.iter().flat_map(|lane| [lane.bits, lane.poison, lane.object]).collect();
        let terms =
            substitute(&terms, Term::has_undef, |term| term.node().is_undef().then(|| self.choice(role, term.width())));
        terms.chunks(3).map(|terms| Lane { bits: terms[0], poison: terms[1], object: terms[2] }).collect()
    }

    /// One use of the lanes.
    pub(super) fn using(&mut self, lanes: &[Lane]) -> Lanes {
        self.pick(lanes, if self.semantics.undef_spreads { Role::Undef } else { Role::Choice })
    }

    /// A further use of a lane that has left the function.
    pub fn use_again(&mut self, lane: Lane) -> Lane {
        self.inst = None;
        self.pick(&[lane], Role::Choice)[0]
    }

    /// A scalar that is used where poison is undefined behaviour.
    pub(super) fn settled(&mut self, lanes: &[Lane]) -> Lane {
        let lane = self.pick(lanes, Role::Choice)[0];
        self.undefined_if(lane.poison);
        lane
    }

    pub(super) fn operand(&mut self, func: &Function, values: &Values, value: Value) -> Result<Lanes> {
        let lanes = match values.get(&value) {
            Some(lanes) => lanes.to_vec(),
            None => self.constant(func, value)?,
        };
        Ok(self.using(&lanes))
    }

    fn constant(&mut self, func: &Function, value: Value) -> Result<Lanes> {
        let ty = func.ty(value);
        let (width, count) = (ty.element_bits(), ty.lanes() as usize);
        Ok(match func.as_constant(value) {
            None => bail!("a value that is not defined on every path"),
            Some(Constant::Int(bits)) => vec![Lane::defined(Term::constant(bits.clone()))],
            Some(&Constant::Float(bits)) => vec![Lane::defined(Term::constant(ir::ApInt::new(width, bits)))],
            Some(&Constant::Address(symbol, offset)) => {
                vec![self.memory.objects.address_of(self.module, symbol, offset)?]
            }
            Some(Constant::Vector(lanes)) => {
                lanes.iter().map(|&lane| Ok(self.constant(func, lane)?[0])).collect::<Result<_>>()?
            }
            Some(Constant::Undef) => (0..count).map(|_| Lane::defined(Term::variable(Role::Undef, width))).collect(),
            Some(Constant::Poison) => vec![Lane::poison(width); count],
        })
    }
}
