//! Routes all of a function's `indirectbr`s through one, since an edge that leaves one cannot be split.

use indexmap::IndexSet;
use ir::analysis::{Cfg, Dominators};
use ir::edges::{EdgeEdits, remove_terminator};
use ir::{BlockId, Builder, Constant, Function, InstId, Op, Type, Use};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::demote::{demote, place_of};

pub(super) fn merge_branches(func: &mut Function) {
    if indirect_blocks(func).nth(1).is_none() {
        return;
    }
    EdgeEdits::default().finish(func);
    let sources: Vec<BlockId> = indirect_blocks(func).collect();
    if sources.len() < 2 {
        return;
    }
    let targets: IndexSet<BlockId, FxBuildHasher> =
        sources.iter().flat_map(|&source| func.successors(source)).copied().collect();
    let targets = Vec::from_iter(targets);
    let (dispatch, loc) = (func.add_block(), func.loc(func.terminator(sources[0])));
    let mut build = Builder::at_end(func, dispatch, loc);
    for phi in targets.iter().flat_map(|&target| build.phis(target)).collect::<Vec<_>>() {
        route_phi(&mut build, phi, &sources);
    }
    let addresses: Vec<_> = sources.iter().map(|&source| (source, build.args(build.terminator(source))[0])).collect();
    let address = build.phi(Type::PTR, &addresses);
    build.inst(Op::IndirectBr, &[build.result(address)], &[], &targets);
    for source in sources {
        let branch = func.terminator(source);
        Builder::before(func, branch).jump(dispatch);
        remove_terminator(func, branch);
    }
    restore_dominance(func);
}

fn indirect_blocks(func: &Function) -> impl Iterator<Item = BlockId> {
    func.blocks().filter(|&block| func.op(func.terminator(block)) == Op::IndirectBr)
}

/// Moves the operands that come from `sources`, which are sorted, into a phi of the builder's block.
fn route_phi(build: &mut Builder, phi: InstId, sources: &[BlockId]) {
    let (routed, mut direct): (Vec<_>, Vec<_>) =
        build.incoming(phi).partition(|(from, _)| sources.binary_search(from).is_ok());
    let routed = FxHashMap::from_iter(routed);
    let ty = build.ty(build.result(phi));
    let undef = build.constant(ty, Constant::Undef);
    let incoming: Vec<_> = sources.iter().map(|&source| (source, *routed.get(&source).unwrap_or(&undef))).collect();
    let merged = build.phi(ty, &incoming);
    direct.push((build.block(), build.result(merged)));
    build.set_incoming(phi, direct);
}

/// Each target now seems to follow every source. Those paths are never taken, but they may bypass a definition.
fn restore_dominance(func: &mut Function) {
    let dominators = Dominators::new(&Cfg::new(func));
    let mut stranded: Vec<Use> = Vec::new();
    for inst in func.all_insts() {
        let home = func.home_of_results(inst);
        let is_stranded = |&at: &Use| !dominators.dominates(home, func.block_of(place_of(func, at)));
        stranded.extend(func.results(inst).flat_map(|result| func.uses(result)).filter(is_stranded));
    }
    demote(func, &stranded);
}
