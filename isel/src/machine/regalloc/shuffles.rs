//! The moves that the walk asks for, and their way into a sequence of instructions.

use cranelift_entity::SecondaryMap;
use ir::side_table;
use regalloc2::{self as ra, Allocation};
use smallvec::SmallVec;

use super::Supply;
use super::input::{Input, Point, Span, Var, to_preg};
use super::slots::{Reserve, Slots};
use super::walk::Location;
use crate::machine::parallel::in_sequence;
use crate::machine::{Bank, PhysReg, RegSet};

/// The stores on the ways out of a value's register must be this much rarer than its definition to be worth their size.
const STORE_BYTES: f32 = 1.0 / 32.0;

/// A place to copy to, and one to copy from.
pub(super) type Move = (Location, Location);

pub(super) struct Placement {
    pub operands: Vec<Location>,
    /// The first point at which each value is in a register, if it starts in one.
    pub births: SecondaryMap<Var, Option<(Point, PhysReg)>>,
    shuffles: Vec<Shuffle>,
    moves: Vec<Move>,
}

/// Moves that happen at once.
struct Shuffle {
    point: Point,
    phase: Phase,
    moves: Span,
    /// Registers that it may overwrite.
    spare: RegSet,
    /// It stores a value that is leaving its register. A store at the value's birth makes that needless.
    spilled: Option<Var>,
}

/// The order of the shuffles at one point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Entering,
    Birth,
    Instruction,
    Leaving,
}

impl Placement {
    pub fn new(input: &Input) -> Self {
        let operands = vec![Location::Reg(PhysReg::new(Bank::Int, 0)); input.operands.len()];
        let (shuffles, moves) = (Vec::with_capacity(input.insts.len() / 2), Vec::with_capacity(input.insts.len() / 2));
        Self { operands, births: side_table(input.vars.len()), shuffles, moves }
    }

    pub fn shuffle(&mut self, point: Point, moves: impl IntoIterator<Item = Move>, spare: RegSet) {
        self.add(point, Phase::Instruction, moves, spare);
    }

    pub fn spill(&mut self, var: Var, from: PhysReg, point: Point) {
        self.store(var, from, point, Phase::Instruction).spilled = Some(var);
    }

    /// Spills the `unsaved` values, and then makes the `moves`: before a jump, or else after a branch.
    pub fn edge(
        &mut self,
        point: Point,
        is_jump: bool,
        unsaved: &[(Var, PhysReg)],
        moves: impl IntoIterator<Item = Move>,
        spare: RegSet,
    ) {
        let phase = if is_jump { Phase::Leaving } else { Phase::Entering };
        unsaved.iter().for_each(|&(var, from)| self.store(var, from, point, phase).spilled = Some(var));
        self.add(point, phase, moves, spare);
    }

    fn store(&mut self, var: Var, from: PhysReg, point: Point, phase: Phase) -> &mut Shuffle {
        self.add(point, phase, [(Location::Memory(var), Location::Reg(from))], RegSet::EMPTY)
    }

    fn add(
        &mut self,
        point: Point,
        phase: Phase,
        moves: impl IntoIterator<Item = Move>,
        spare: RegSet,
    ) -> &mut Shuffle {
        let start = self.moves.len();
        self.moves.extend(moves);
        self.shuffles.push_mut(Shuffle { point, phase, moves: start..self.moves.len(), spare, spilled: None })
    }

    /// Stores each spilled value once at its birth, or else wherever it leaves its register, whichever is cheaper.
    pub fn place_stores(&mut self, input: &Input) {
        let cost = |point| input.frequency_at(point) + STORE_BYTES;
        let spills = self.shuffles.iter().filter_map(|shuffle| Some((shuffle.spilled?, cost(shuffle.point))));
        let mut spills: Vec<_> = spills.collect();
        spills.sort_by_key(|&(var, _)| var);
        let mut stored_early = Vec::new();
        for of_var in spills.chunk_by(|a, b| a.0 == b.0) {
            let var = of_var[0].0;
            if let Some((point, reg)) = self.births[var]
                && !input.frameless.contains(input.insts[point].block)
                && cost(point) <= of_var.iter().map(|&(_, cost)| cost).sum()
            {
                self.store(var, reg, point, Phase::Birth);
                stored_early.push(var);
            }
        }
        let is_needless =
            |shuffle: &Shuffle| shuffle.spilled.is_some_and(|var| stored_early.binary_search(&var).is_ok());
        self.shuffles.retain(|shuffle| !shuffle.moves.is_empty() && !is_needless(shuffle));
        self.shuffles.sort_by_key(|shuffle| (shuffle.point, shuffle.phase));
    }

    /// A value for each access to memory.
    pub fn in_memory(&self) -> impl Iterator<Item = Var> {
        let moved = self.shuffles.iter().flat_map(|shuffle| &self.moves[shuffle.moves.clone()]);
        let all = moved.flat_map(|&(to, from)| [to, from]).chain(self.operands.iter().copied());
        all.filter_map(|location| if let Location::Memory(var) = location { Some(var) } else { None })
    }

    pub fn finish(self, input: &Input, slots: Slots, supply: Supply) -> ra::Output {
        let allocs = self.operands.iter().map(|&location| slots.resolve(location)).collect();
        let mut writer = Writer { slots, supply, edits: Vec::with_capacity(self.moves.len()), point: 0 };
        let bank_of = |location| match location {
            Location::Reg(reg) => reg.bank(),
            Location::Memory(var) => input.vars[var].bank,
        };
        let mut by_bank = [Vec::new(), Vec::new()];
        for shuffle in &self.shuffles {
            writer.point = shuffle.point;
            for &(to, from) in &self.moves[shuffle.moves.clone()] {
                let resolved = (writer.slots.resolve(to), writer.slots.resolve(from));
                if resolved.0 != resolved.1 {
                    by_bank[bank_of(to) as usize].push(resolved);
                }
            }
            for (bank, moves) in
                [Bank::Int, Bank::Float].into_iter().zip(&mut by_bank).filter(|(_, moves)| !moves.is_empty())
            {
                writer.parallel(bank, moves, shuffle.spare.in_bank(bank));
                moves.clear();
            }
        }
        let inst_alloc_offsets = (0..input.insts.len()).map(|inst| input.operand_span(inst).start as u32).collect();
        let (num_spillslots, edits) = (writer.slots.count, writer.edits);
        ra::Output { num_spillslots, edits, allocs, inst_alloc_offsets, ..Default::default() }
    }
}

struct Writer<'a> {
    slots: Slots<'a>,
    supply: Supply,
    edits: Vec<(ra::ProgPoint, ra::Edit)>,
    point: Point,
}

impl Writer<'_> {
    fn parallel(&mut self, bank: Bank, moves: &[(Allocation, Allocation)], spare: RegSet) {
        let register = |reg| Allocation::reg(to_preg(reg));
        let mut spare = spare.preferring(self.supply.scratch()).iter().map(register);
        let (relay, second) = (spare.next(), spare.next());
        let needs_relay = moves.iter().any(|(to, from)| to.is_stack() && from.is_stack());
        let ordered: SmallVec<[_; 2]> = match moves {
            [] | [_] => moves.into(),
            _ => in_sequence(moves, |_| {
                if needs_relay { second } else { relay }.unwrap_or_else(|| self.slots.reserved(Reserve::Cycle))
            })
            .into(),
        };
        for (to, from) in ordered {
            match relay {
                _ if to.is_reg() || from.is_reg() => self.emit(&[(to, from)]),
                Some(relay) => self.emit(&[(relay, from), (to, relay)]),
                None => {
                    let borrowed = register(self.supply.of(bank).lowest().expect("a bank has registers"));
                    let keep = self.slots.reserved(Reserve::Borrowed);
                    self.emit(&[(keep, borrowed), (borrowed, from), (to, borrowed), (borrowed, keep)]);
                }
            }
        }
    }

    fn emit(&mut self, moves: &[(Allocation, Allocation)]) {
        let point = ra::ProgPoint::before(ra::Inst::new(self.point));
        self.edits.extend(moves.iter().map(|&(to, from)| (point, ra::Edit::Move { from, to })));
    }
}
