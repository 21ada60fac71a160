//! Clears away what an edit has made useless.

use std::collections::BTreeSet;

use ir::analysis::Cfg;
use ir::{BlockId, Constant, Function, GlobalId, GlobalKind, InstId, Module, Op, Position, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) fn tidy(func: &mut Function) {
    remove_unreachable_blocks(func);
    remove_trivial_phis(func);
    merge_blocks(func);
    remove_dead_code(func);
}

fn remove_unreachable_blocks(func: &mut Function) {
    let cfg = Cfg::new(func);
    let unreachable: Vec<BlockId> = func.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    for &block in &unreachable {
        func.successors(block)
            .to_vec()
            .into_iter()
            .for_each(|successor| func.replace_predecessor(successor, block, &[]));
    }
    unreachable.into_iter().for_each(|block| func.remove_block(block));
}

fn remove_trivial_phis(func: &mut Function) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        if let (Op::Phi, &[only]) = (func.op(inst), func.args(inst)) {
            func.replace_inst(inst, &[only]);
        }
    }
}

/// Moves each block that is only jumped to into its predecessor.
fn merge_blocks(func: &mut Function) {
    let cfg = Cfg::new(func);
    for &block in cfg.reverse_postorder().iter().rev() {
        let &[predecessor] = cfg.predecessors(block) else { continue };
        if func.op(func.terminator(predecessor)) != Op::Jump {
            continue;
        }
        func.remove_inst(func.terminator(predecessor));
        func.successors(block)
            .to_vec()
            .into_iter()
            .for_each(|next| func.replace_predecessor(next, block, &[predecessor]));
        while let Some(inst) = func.first_inst(block) {
            func.move_inst(inst, Position::End(predecessor));
        }
        func.remove_block(block);
    }
}

/// By marking, so that cycles of phis go too.
fn remove_dead_code(func: &mut Function) {
    let mut pending: Vec<InstId> = func.all_insts().filter(|&inst| func.op(inst).has_side_effects()).collect();
    let mut live: FxHashSet<InstId> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        pending.extend(func.args(inst).iter().filter_map(|&arg| func.def_inst(arg)).filter(|&def| live.insert(def)));
    }
    let dead: Vec<InstId> = func.all_insts().filter(|inst| !live.contains(inst)).collect();
    dead.into_iter().for_each(|inst| func.remove_inst(inst));
}

/// What `main` refers to, directly or not. No generated initializer holds an address.
pub(super) fn live_globals(module: &Module) -> BTreeSet<GlobalId> {
    let mut pending = Vec::from_iter(module.find(b"main"));
    let mut live = BTreeSet::from_iter(pending.clone());
    while let Some(id) = pending.pop() {
        let Some(func) = module.functions.iter().find(|func| func.id == id) else { continue };
        for &arg in func.all_insts().flat_map(|inst| func.args(inst)) {
            if let Some(&Constant::Address(Symbol::Global(id), _)) = func.as_constant(arg) {
                pending.extend(live.insert(id).then_some(id));
            }
        }
    }
    live
}

/// `None` if the address of a removed block is still in use.
pub(super) fn without_dead_globals(module: &Module) -> Option<Module> {
    let mut pruned = Module { tbaa: module.tbaa.clone(), ..Module::default() };
    let keep = |id| (id, pruned.globals.push(module.globals[id].clone()));
    let renamed: FxHashMap<GlobalId, GlobalId> = live_globals(module).into_iter().map(keep).collect();
    // A function also holds constants that it no longer uses, and those may name anything.
    let any = pruned.globals.keys().next()?;
    let rename = |id| renamed.get(&id).copied().unwrap_or(any);

    for global in pruned.globals.values_mut() {
        if let GlobalKind::Label { function } = &mut global.kind {
            *function = rename(*function);
        }
    }
    for mut func in module.functions.iter().filter(|func| renamed.contains_key(&func.id)).cloned() {
        func.labels.retain(|(label, _)| renamed.contains_key(label));
        func.labels.iter().all(|&(_, block)| func.has_block(block)).then_some(())?;
        func.remap_globals(rename);
        pruned.functions.push(func);
    }
    Some(pruned)
}
