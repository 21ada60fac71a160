//! Before: loads or stores of neighbouring scalars. After: one `.v2` or `.v4` access, if the first is aligned for it.
//!
//! Loads are joined at the first of them and stores at the last, so neither may cross what could touch their memory.

use isel::machine::{Address, Arg, Kind, TextId};

use super::forms::{LOAD, LOAD2, LOAD4, STORE, STORE2, STORE4};
use super::{Inst, MachineFunction};

const MAX_VECTOR_BYTES: i32 = 16;
/// How many accesses are searched for neighbours at a time.
const WINDOW: usize = 64;

/// A plain load or store.
#[derive(Clone, Copy)]
struct Access {
    index: usize,
    is_store: bool,
    qualifiers: TextId,
    ty: TextId,
    address: Address,
    value: Arg,
    size: i32,
    align: i64,
}

impl Access {
    fn of(index: usize, inst: &Inst) -> Option<Self> {
        use Arg::*;
        let (is_store, qualifiers, ty, address, value, bits, align) = match inst.args[..] {
            [def, Text(q), Text(ty), Mem(at), Imm(bits), Imm(align)] if LOAD.has(inst.form) => {
                (false, q, ty, at, def, bits, align)
            }
            [Text(q), Text(ty), Mem(at), value, Imm(bits), Imm(align)] if STORE.has(inst.form) => {
                (true, q, ty, at, value, bits, align)
            }
            _ => return None,
        };
        (align > 0).then_some(Self { index, is_store, qualifiers, ty, address, value, size: bits as i32 / 8, align })
    }

    /// Whether the two may change places.
    fn commutes_with(&self, other: &Self) -> bool {
        let (start, other_start) = (self.address.offset, other.address.offset);
        let are_apart = start + self.size <= other_start || other_start + other.size <= start;
        self.is_store == other.is_store && (!self.is_store || self.address.base == other.address.base && are_apart)
    }
}

pub(super) fn run(machine: &mut MachineFunction) {
    for block in machine.blocks.values_mut() {
        let mut insts: Vec<_> = block.insts.drain(..).map(Some).collect();
        let mut run = Vec::<Access>::new();
        for index in 0..insts.len() {
            let inst = insts[index].as_ref().expect("only earlier instructions are taken");
            let access = Access::of(index, inst);
            let goes_on = match access {
                Some(access) => run.len() < WINDOW && run.iter().all(|earlier| earlier.commutes_with(&access)),
                None => inst.form.kind != Kind::Effect && !LOAD.has(inst.form) && index + 1 < insts.len(),
            };
            if !goes_on {
                join_run(&mut run, &mut insts);
            }
            run.extend(access);
        }
        block.insts.extend(insts.into_iter().flatten());
    }
}

/// Empties a list of accesses that may run in any order.
fn join_run(run: &mut Vec<Access>, insts: &mut [Option<Inst>]) {
    run.sort_by_key(|access| std::cmp::Reverse(access.address.offset));
    while let Some(first) = run.pop() {
        let neighbour = |lane: i32| {
            let wanted = (first.qualifiers, first.ty, first.address.plus(lane * first.size));
            run.iter().find(|other| (other.qualifiers, other.ty, other.address) == wanted).copied()
        };
        let with_lanes = |count: i32| {
            let fits = count * first.size <= MAX_VECTOR_BYTES && i64::from(count * first.size) <= first.align;
            fits.then(|| std::iter::once(Some(first)).chain((1..count).map(neighbour)).collect::<Option<Vec<_>>>())?
        };
        if let Some(lanes) = with_lanes(4).or_else(|| with_lanes(2)) {
            run.retain(|other| lanes.iter().all(|lane| lane.index != other.index));
            join(&lanes, insts);
        }
    }
}

fn join(lanes: &[Access], insts: &mut [Option<Inst>]) {
    let (first, places) = (lanes[0], lanes.iter().map(|lane| lane.index));
    let (form, place) = match (first.is_store, lanes.len()) {
        (false, count) => (if count == 2 { &LOAD2 } else { &LOAD4 }, places.min()),
        (true, count) => (if count == 2 { &STORE2 } else { &STORE4 }, places.max()),
    };
    let mut joined = Inst::new(form, (first.qualifiers, first.ty, first.address));
    joined.args.extend(lanes.iter().map(|lane| lane.value));
    lanes.iter().for_each(|lane| insts[lane.index] = None);
    insts[place.expect("a vector has lanes")] = Some(joined);
}
