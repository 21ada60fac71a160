//! What is known of a processor's speed.

use std::borrow::Cow;

use ir::{CastOp, Op, Type};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Opcode;

/// How many units a table may have, counting one for each opcode that shares none.
pub(super) const MAX_UNITS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct CostTable {
    pub origin: Origin,
    /// The instructions that can start in one cycle.
    pub issue_width: f32,
    /// The cycles from a mispredicted branch's condition to the first instruction on the right path.
    pub mispredict: f32,
    /// How often a branch with even odds is taken to be mispredicted when the IR says nothing of it.
    pub unknown_miss_rate: f32,
    /// The same for a condition of a kind that mostly follows a pattern.
    pub regular_miss_rate: f32,
    pub free_on_registers: Vec<FreeCast>,
    /// The casts that a load does for nothing.
    pub free_on_loads: Vec<FreeCast>,
    pub folds: Folds,
    units: Vec<Unit>,
    /// The opcodes that share no unit, each on scalars or on vectors. They are numbered after `units`.
    private_units: Vec<(Opcode, bool)>,
    entries: FxHashMap<(Opcode, Type), Cost>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Names the processor.
    MeasuredOn(Cow<'static, str>),
    /// Names the tool.
    ModelledBy(Cow<'static, str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The cycles from the last operand to the result.
    pub latency: f32,
    /// The cycles between the starts of independent copies.
    pub throughput: f32,
    /// How much of the issue width it takes.
    pub slots: f32,
}

/// A timing, and where in the processor the time is spent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub timing: Timing,
    /// Is busy for `timing.throughput`.
    pub(super) unit: u8,
    /// Has a port taken by each slot.
    pub(super) ports: Option<u8>,
}

/// Hardware that several operations compete for.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub name: String,
    /// With ports, each slot of a member takes one for a cycle. Without, a member takes the unit for its throughput.
    pub ports: Option<f32>,
    pub members: Vec<Member>,
}

/// An opcode on one type, or on every scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub opcode: Opcode,
    pub ty: Option<Type>,
}

/// A cast from one type to another, or between any scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FreeCast {
    pub op: CastOp,
    pub types: Option<(Type, Type)>,
}

bitflags::bitflags! {
    /// What selection merges into a neighbouring instruction.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Folds: u8 {
        /// A constant offset, into a load or store.
        const ADDRESS_OFFSET = 1 << 0;
        /// An index times 1, 2, 4 or 8, into a load or store.
        const ADDRESS_INDEX = 1 << 1;
        /// A compare, into its branch.
        const COMPARE_BRANCH = 1 << 2;
        /// A load with one user, into that user's issue slot.
        const LOAD_OPERAND = 1 << 3;
        /// A left shift by up to three, into an add.
        const SHIFT_ADD = 1 << 4;
        /// A product and the additions to its halves, carries included, into one instruction.
        const MULTIPLY_ADD = 1 << 5;
        /// An add takes a condition from the flags as its 0 or 1.
        const CONDITION_ADD = 1 << 6;
    }
}

impl Folds {
    /// Each fold with its name in a table.
    pub(super) fn named(self) -> impl Iterator<Item = (String, Self)> {
        self.iter_names().map(|(name, fold)| (name.to_lowercase().replace('_', "-"), fold))
    }
}

impl CostTable {
    /// Knows nothing, and so gives every instruction one cycle.
    pub const UNIFORM: Self = Self {
        origin: Origin::ModelledBy(Cow::Borrowed("counting instructions")),
        issue_width: 1.0,
        mispredict: 0.0,
        unknown_miss_rate: 0.25,
        regular_miss_rate: 0.02,
        free_on_registers: Vec::new(),
        free_on_loads: Vec::new(),
        folds: Folds::empty(),
        units: Vec::new(),
        private_units: Vec::new(),
        entries: FxHashMap::with_hasher(FxBuildHasher),
    };

    /// The most units that [`Self::set_timings`] takes.
    pub const MAX_SHARED_UNITS: usize = 32;

    /// The entry for exactly this type. [`of_operation`](super::of_operation) has an answer for every type.
    pub fn get(&self, op: Op, ty: Type) -> Option<Cost> {
        self.entries.get(&(op.into(), ty)).copied()
    }

    /// In no particular order.
    pub fn timings(&self) -> impl Iterator<Item = ((Opcode, Type), Timing)> {
        self.entries.iter().map(|(&key, cost)| (key, cost.timing))
    }

    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// Replaces all entries and units. Of two timings for one operation, the later counts.
    pub fn set_timings(&mut self, timings: impl IntoIterator<Item = ((Opcode, Type), Timing)>, units: Vec<Unit>) {
        assert!(units.len() <= Self::MAX_SHARED_UNITS);
        (self.units, self.private_units) = (units, Vec::new());
        let mut timings: Vec<_> = timings.into_iter().collect();
        // The last unit's number is shared if there are too many, and which entries get it must not be left to chance.
        timings.sort_by_key(|&((_, ty), _)| ty);
        self.entries = timings.into_iter().map(|(key, timing)| (key, self.place(key, timing))).collect();
    }

    pub fn is_free_on_register(&self, op: CastOp, from: Type, to: Type) -> bool {
        self.free_on_registers.iter().any(|cast| cast.covers(op, from, to))
    }

    pub fn is_free_on_load(&self, op: CastOp, from: Type, to: Type) -> bool {
        self.free_on_loads.iter().any(|cast| cast.covers(op, from, to))
    }

    fn place(&mut self, (opcode, ty): (Opcode, Type), timing: Timing) -> Cost {
        let find =
            |has_ports| self.units.iter().position(|unit| unit.ports.is_some() == has_ports && unit.has(opcode, ty));
        let (shared, ports) = (find(false), find(true));
        let unit = shared.unwrap_or_else(|| {
            let key = (opcode, ty.is_vector());
            let known = self.private_units.iter().position(|&other| other == key);
            self.units.len()
                + known.unwrap_or_else(|| {
                    self.private_units.push(key);
                    self.private_units.len() - 1
                })
        });
        Cost { timing, unit: unit.min(MAX_UNITS - 1) as u8, ports: ports.map(|index| index as u8) }
    }
}

impl Unit {
    fn has(&self, opcode: Opcode, ty: Type) -> bool {
        self.members.iter().any(|member| member.opcode == opcode && member.ty.map_or(!ty.is_vector(), |own| own == ty))
    }
}

impl FreeCast {
    fn covers(self, op: CastOp, from: Type, to: Type) -> bool {
        self.op == op && self.types.map_or(!from.is_vector(), |types| types == (from, to))
    }
}

impl Cost {
    pub const FREE: Self = Self::unplaced(Timing { latency: 0.0, throughput: 0.0, slots: 0.0 });

    pub(super) const fn unplaced(timing: Timing) -> Self {
        Self { timing, unit: (MAX_UNITS - 1) as u8, ports: None }
    }

    /// Independent copies side by side.
    pub(super) fn times(mut self, count: u32) -> Self {
        self.timing.throughput *= count as f32;
        self.timing.slots *= count as f32;
        self
    }

    /// Copies that each wait for the one before.
    pub(super) fn chained(mut self, count: u32) -> Self {
        self.timing.latency *= count as f32;
        self.times(count)
    }

    /// This, and then something that needs its result. Of two units, only the busier is remembered.
    pub(super) fn then(self, next: Self) -> Self {
        let (a, b) = (self.timing, next.timing);
        let throughput =
            if self.unit == next.unit { a.throughput + b.throughput } else { a.throughput.max(b.throughput) };
        let timing = Timing { latency: a.latency + b.latency, throughput, slots: a.slots + b.slots };
        Self { timing, ..if a.throughput >= b.throughput { self } else { next } }
    }

    /// Takes as long, but as part of another instruction.
    pub(super) fn only_latency(self) -> Self {
        Self::unplaced(Timing { latency: self.timing.latency, ..Self::FREE.timing })
    }
}
