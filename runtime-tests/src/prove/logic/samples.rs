//! Boundary values for a formula's variables.

use fastrand::Rng;
use ir::ApInt;

use super::formula::{Formula, Model};
use super::term::{Kind, Role};

impl Formula {
    /// The values of all terms, for one seeded input after another.
    pub fn samples(&self) -> impl Iterator<Item = Model> {
        let constants: Vec<ApInt> = self.nodes.iter().filter_map(|(term, _)| term.as_constant()).collect();
        let (variables, mut rng) = (self.variables(), Rng::with_seed(0));
        (0..).map(move |round| {
            let (mut model, mut known) = (Model::default(), constants.clone());
            for &variable in &variables {
                let node = variable.node();
                let value = match node.kind {
                    Kind::Variable(Role::Poison, _) => ApInt::new(1, round % 8 == 7 && rng.u8(..4) == 0),
                    // Small numbers keep the promises of flags, and are the trip counts of bounded loops.
                    _ if round % 4 == 0 => ApInt::new(node.width, rng.u8(..4)),
                    _ => boundary(&mut rng, node.width, &known),
                };
                known.push(value.clone());
                model.insert(variable, value);
            }
            self.evaluate(model)
        })
    }
}

/// Within one of zero, a power of two, a known number, or a large multiple of one; or else random.
fn boundary(rng: &mut Rng, width: u32, known: &[ApInt]) -> ApInt {
    let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| rng.u8(..)).collect();
    let (random, one, place) = (ApInt::from_le_bytes(width, &bytes), ApInt::one(width), rng.u32(..width));
    let known = rng.choice(known).map_or(one.clone(), |known| known.zext(width));
    let multiple_below = |top: ApInt| &top - &top.urem(&known).unwrap_or(ApInt::zero(width));
    let centre = match rng.u8(..9) {
        0 => ApInt::zero(width),
        1 => ApInt::signed_min(width),
        2 => one.shl(place),
        3 => one.shl(place / 8 * 8),
        4 => known.clone(),
        5 => multiple_below(ApInt::all_ones(width).lshr(rng.u32(..2))),
        6 => multiple_below(random),
        7 => random.lshr(place),
        _ => random,
    };
    let near = &centre + &ApInt::signed(width, rng.i8(-1..=1));
    if rng.u8(..4) == 0 { -&near } else { near }
}
