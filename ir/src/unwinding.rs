//! Landing pads, and the changes to the edges of an `invoke` that several passes make.
//!
//! The normal target of an `invoke` has no other predecessor and no phi, so its top is where the results first exist.
//! The parser adds a block where the text does not have that form.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{BlockId, Builder, Function, GlobalId, InstId, Module, Op, Type, Value, ValueList, side_table};

/// A type is the address of a global, or null for any exception.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Clause<'f> {
    Catch(Value),
    /// Stops an exception that has none of these types.
    Filter(&'f [Value]),
}

/// A block that goes on to a pad's code, with the exception and the selector that it brings.
pub(crate) type Arrival = (BlockId, [Value; 2]);

/// For each block that starts with a `landingpad`, all the `invoke`s that unwind to it.
pub type Unwinders = IndexMap<BlockId, Vec<InstId>, FxBuildHasher>;

impl Function {
    /// Those of a `landingpad`, in the order in which they are tried.
    pub fn clauses(&self, pad: InstId) -> impl Iterator<Item = Clause<'_>> {
        let mut args = self.args(pad);
        std::iter::from_fn(move || {
            let first = *args.split_off_first()?;
            Some(match self.as_u64(first).filter(|_| self.ty(first) == Type::I32) {
                Some(count) => Clause::Filter(args.split_off(..count as usize)?),
                None => Clause::Catch(first),
            })
        })
    }

    /// The routine that the unwinder must call for this frame.
    pub fn needed_personality(&self, module: &Module) -> Option<GlobalId> {
        self.unknown_personality(module).or_else(|| self.invokes().next().and(self.personality))
    }

    /// The well-known ones do nothing where nothing can land. Any other may.
    pub fn unknown_personality(&self, module: &Module) -> Option<GlobalId> {
        const KNOWN: [&[u8]; 3] = [b"__gxx_personality_v0", b"__gcc_personality_v0", b"rust_eh_personality"];
        self.personality.filter(|&id| !KNOWN.contains(&&*module.globals[id].name))
    }

    /// The `landingpad` of a block that is unwound to.
    pub fn landing_pad(&self, block: BlockId) -> InstId {
        self.insts(block).find(|&inst| self.op(inst) != Op::Phi).expect("a block ends in a terminator")
    }

    pub fn invokes(&self) -> impl Iterator<Item = InstId> {
        let blocks = self.personality.iter().flat_map(|_| self.blocks());
        blocks.map(|block| self.terminator(block)).filter(|&inst| matches!(self.op(inst), Op::Invoke(_)))
    }
}

/// Gives an `invoke` a normal target of its own, where it lacks one.
pub(crate) fn split_normal_edges(func: &mut Function) {
    let invokes: Vec<InstId> = func.invokes().collect();
    if invokes.is_empty() {
        return;
    }
    let mut entries = side_table::<BlockId, u32>(func.block_bound());
    func.blocks().flat_map(|block| func.successors(block)).for_each(|&target| entries[target] += 1);

    let mut detours = IndexMap::<BlockId, FxHashMap<BlockId, BlockId>, FxBuildHasher>::default();
    for invoke in invokes {
        let normal = func.targets(invoke)[0];
        if entries[normal] > 1 || func.phis(normal).next().is_some() {
            let (edge, loc) = (func.add_block(), func.loc(invoke));
            Builder::at_end(func, edge, loc).jump(normal);
            func.targets_mut(invoke)[0] = edge;
            detours.entry(normal).or_default().insert(func.block_of(invoke), edge);
        }
    }
    detours.iter().for_each(|(&block, detours)| rename_predecessors(func, block, detours));
}

pub fn unwinders(func: &Function) -> Unwinders {
    let mut unwinders = Unwinders::default();
    func.invokes().for_each(|invoke| unwinders.entry(func.targets(invoke)[1]).or_default().push(invoke));
    unwinders
}

/// Gives each of the `invokes`, which are all that unwind to `block`, a pad with no other predecessor and no phi.
pub fn separate_pads(func: &mut Function, block: BlockId, invokes: &[InstId]) {
    let pad = func.landing_pad(block);
    if invokes.len() == 1 && func.first_inst(block) == Some(pad) {
        return;
    }
    let (mut arrivals, mut detours) = (Vec::new(), FxHashMap::default());
    for &invoke in invokes {
        let arrival @ (own, _) = copy_pad(func, pad);
        func.targets_mut(invoke)[1] = own;
        detours.insert(func.block_of(invoke), own);
        arrivals.push(arrival);
    }
    rename_predecessors(func, block, &detours);
    replace_by_phis(func, pad, &arrivals);
}

/// Adds a block that lands as `pad` does, and then jumps to the block of `pad`.
pub(crate) fn copy_pad(func: &mut Function, pad: InstId) -> Arrival {
    let (op, args, loc, next) = (func.op(pad), ValueList::from(func.args(pad)), func.loc(pad), func.block_of(pad));
    let block = func.add_block();
    let mut build = Builder::at_end(func, block, loc);
    let results = build.pair(op, &args, [Type::PTR, Type::I32]);
    build.jump(next);
    (block, results.into())
}

/// Makes an ordinary block of that of `pad`, to which control now comes only by the `arrivals`.
pub(crate) fn replace_by_phis(func: &mut Function, pad: InstId, arrivals: &[Arrival]) {
    let results = [(0, Type::PTR), (1, Type::I32)].map(|(index, ty)| {
        let incoming: Vec<_> = arrivals.iter().map(|&(from, values)| (from, values[index])).collect();
        let phi = Builder::before(func, pad).phi(ty, &incoming);
        func.result(phi)
    });
    func.replace_inst(pad, &results);
}

/// Turns an `invoke` into a call and a jump. Gives the block that it unwound to, whose phis are the caller's to mend.
pub(crate) fn drop_unwind_edge(func: &mut Function, invoke: InstId) -> BlockId {
    let (Op::Invoke(site), &[normal, unwind]) = (func.op(invoke), func.targets(invoke)) else {
        unreachable!("only an `invoke` has an unwind edge")
    };
    func.set_op(invoke, Op::Call(site));
    func.set_targets(invoke, &[]);
    let (block, loc) = (func.block_of(invoke), func.loc(invoke));
    Builder::at_end(func, block, loc).jump(normal);
    unwind
}

fn rename_predecessors(func: &mut Function, block: BlockId, names: &FxHashMap<BlockId, BlockId>) {
    for phi in func.phis(block).collect::<Vec<_>>() {
        func.targets_mut(phi).iter_mut().for_each(|from| *from = *names.get(from).unwrap_or(from));
    }
}
