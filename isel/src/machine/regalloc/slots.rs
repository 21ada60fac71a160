//! Spill slots. Webs that are never live at once share one, and the most used get the lowest offsets, which are the
//! shortest to encode.

use cranelift_entity::{EntityRef, SecondaryMap};
use regalloc2::{Allocation, SpillSlot};

use super::input::{Input, Var, to_preg};
use super::liveness::Liveness;
use super::shuffles::Placement;
use super::walk::Location;
use super::webs::Webs;
use crate::machine::Bank;

/// Slots are shared out 64 at a time. After this many rounds each web gets its own, which keeps the time linear.
const MAX_ROUNDS: usize = 8;
/// A round looks at each point at most this often on average. The webs that it has no time for wait for the next.
const MAX_VISITS: usize = 256;
/// The slots from here on stand for recipes.
pub(super) const FIRST_RECIPE: usize = 1 << 23;

/// What a shuffle that is short of registers keeps in memory.
#[derive(Clone, Copy)]
pub(super) enum Reserve {
    /// The value that breaks a cycle.
    Cycle,
    /// The value of a register that it borrows.
    Borrowed,
}

pub(super) struct Slots<'a> {
    input: &'a Input,
    webs: &'a Webs,
    indices: SecondaryMap<Var, u32>,
    pub count: usize,
    /// Two slots that fit any register, if some shuffle is short of registers.
    reserve: Option<usize>,
}

impl<'a> Slots<'a> {
    pub fn new(input: &'a Input, liveness: &Liveness, webs: &'a Webs, placement: &Placement) -> Self {
        let mut accessed: Vec<_> =
            placement.in_memory().filter(|&var| !input.is_remade(var)).map(|var| webs.of(var)).collect();
        accessed.sort_unstable();
        let mut ranked: Vec<_> = accessed.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0])).collect();
        ranked.sort_unstable_by_key(|&(accesses, web)| (std::cmp::Reverse(accesses), web));

        let mut slots = Self { input, webs, indices: SecondaryMap::new(), count: 0, reserve: None };
        for bank in [Bank::Int, Bank::Float] {
            let of_bank = ranked.iter().map(|&(_, web)| web).filter(|&web| input.vars[web].bank == bank);
            slots.share_out(bank, of_bank.collect(), liveness);
        }
        slots
    }

    fn share_out(&mut self, bank: Bank, mut waiting: Vec<Var>, liveness: &Liveness) {
        for _ in 0..MAX_ROUNDS {
            if waiting.len() < 2 {
                break;
            }
            let (mut taken, mut used) = (vec![0_u64; self.input.insts.len() + 1], 0);
            let first = self.count.next_multiple_of(width(bank));
            let mut visits_left = MAX_VISITS * taken.len();
            waiting.retain(|&web| {
                let spans = self.webs.ranges[web].iter().map(|&range| liveness.ranges[range].points.clone());
                let length: usize = spans.clone().map(|points| points.len()).sum();
                if length > visits_left {
                    return true;
                }
                visits_left -= length;
                let slot =
                    spans.clone().flat_map(|points| &taken[points]).fold(0, |all, set| all | set).trailing_ones();
                if slot < u64::BITS {
                    spans.for_each(|points| taken[points].iter_mut().for_each(|set| *set |= 1 << slot));
                    self.indices[web] = (first + slot as usize * width(bank)) as u32;
                    used = used.max(slot as usize + 1);
                }
                slot == u64::BITS
            });
            self.count = first + used * width(bank);
        }
        waiting.into_iter().for_each(|web| self.indices[web] = self.fresh(width(bank)) as u32);
    }

    fn fresh(&mut self, size: usize) -> usize {
        self.count = self.count.next_multiple_of(size.min(2)) + size;
        self.count - size
    }

    /// A slot for a shuffle's own use.
    pub fn reserved(&mut self, purpose: Reserve) -> Allocation {
        let size = width(Bank::Float);
        let first = self.reserve.unwrap_or_else(|| self.fresh(2 * size));
        Allocation::stack(SpillSlot::new(*self.reserve.insert(first) + purpose as usize * size))
    }

    pub fn resolve(&self, location: Location) -> Allocation {
        match location {
            Location::Reg(reg) => Allocation::reg(to_preg(reg)),
            Location::Memory(var) => Allocation::stack(SpillSlot::new(match self.input.vars[var].recipe.expand() {
                Some(recipe) => FIRST_RECIPE + recipe.index(),
                None => self.indices[self.webs.of(var)] as usize,
            })),
        }
    }
}

fn width(bank: Bank) -> usize {
    if bank == Bank::Int { 1 } else { 2 }
}
