//! How often each block runs in one call, estimated as by Wu and Larus ("Static Branch Frequency and Program Profile
//! Analysis", 1994).

use cranelift_entity::SecondaryMap;

use super::{Cfg, Loops, Probabilities};
use crate::{BlockId, side_table};

/// No loop is taken to repeat more often.
const MAX_TRIPS: f32 = 256.0;
/// Deeper loops count as running once, which bounds both the work and the figures.
const MAX_DEPTH: u32 = 10;

pub struct Frequencies(SecondaryMap<BlockId, f32>);

impl Frequencies {
    pub fn new(cfg: &Cfg, loops: &Loops, probabilities: &Probabilities) -> Self {
        let mut flow = Flow {
            cfg,
            loops,
            probabilities,
            trips: SecondaryMap::with_default(1.0),
            runs: side_table(cfg.block_bound()),
        };
        for &header in loops.order().iter().rev() {
            if loops.is_header(header) && loops.depth(header) <= MAX_DEPTH {
                let returning = flow.spread(loops.body(header));
                flow.trips[header] = 1.0 / (1.0 - returning).max(1.0 / MAX_TRIPS);
            }
        }
        flow.spread(loops.order());
        Self(flow.runs)
    }

    /// The entry's is 1.
    pub fn of(&self, block: BlockId) -> f32 {
        self.0[block]
    }
}

struct Flow<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    probabilities: &'a Probabilities,
    /// How often a loop's header runs each time that the loop is entered.
    trips: SecondaryMap<BlockId, f32>,
    runs: SecondaryMap<BlockId, f32>,
}

impl Flow<'_> {
    /// Sends one run through a region from its first block, and gives the share that comes back to that block.
    fn spread(&mut self, region: &[BlockId]) -> f32 {
        region.iter().for_each(|&block| self.runs[block] = 0.0);
        self.runs[region[0]] = 1.0;
        let mut returning = 0.0;
        for &block in region {
            self.runs[block] *= self.trips[block];
            for (next, probability) in self.probabilities.edges(self.cfg, block) {
                let share = self.runs[block] * probability;
                if next == region[0] {
                    returning += share;
                } else if !self.loops.is_back_edge(block, next) {
                    self.runs[next] += share;
                }
            }
        }
        returning
    }
}
