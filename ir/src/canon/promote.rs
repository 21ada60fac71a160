//! Before: a stack object that is only loaded and stored, whole and with one type. After: SSA values and phis.
//!
//! `setjmp` changes nothing here: C leaves a local that is not volatile indeterminate if it changes before `longjmp`.

use super::Subject;
use crate::ssa::{Definition, Ssa};
use crate::{Constant, Function, InstId, Intrinsic, Op, Type, Value, side_table};

pub(super) fn run(subject: &mut Subject) {
    let func = &*subject.func;
    let mut variables: Vec<Variable> = func.insts(func.entry()).filter_map(|inst| Variable::new(func, inst)).collect();
    if variables.is_empty() {
        return;
    }
    let (func, cfg, dominators) = subject.with_dominators();
    let mut owners = side_table::<InstId, Option<u32>>(func.inst_bound());
    for (index, variable) in (0..).zip(&variables) {
        func.users(func.result(variable.alloca)).for_each(|user| owners[user] = Some(index));
    }
    for inst in func.all_insts() {
        if let Some(index) = owners[inst] {
            variables[index as usize].accesses.push(inst);
        }
    }
    let mut ssa = Ssa::new(cfg, dominators);
    variables.iter().for_each(|variable| variable.promote(func, &mut ssa));
}

pub(super) fn has_work(func: &Function) -> bool {
    let is_used = |variable: Variable| func.use_count(func.result(variable.alloca)) > 0;
    func.insts(func.entry()).filter_map(|inst| Variable::new(func, inst)).any(is_used)
}

struct Variable {
    alloca: InstId,
    ty: Type,
    /// Its loads, stores and lifetime markers. Those of one block are together and in order.
    accesses: Vec<InstId>,
}

impl Variable {
    fn new(func: &Function, alloca: InstId) -> Option<Self> {
        matches!(func.op(alloca), Op::Alloca { .. }).then_some(())?;
        let (address, mut only_type) = (func.result(alloca), None);
        for user in func.users(address) {
            let ty = match func.op(user) {
                Op::Load(access) if !access.volatile => func.ty(func.result(user)),
                Op::Store(access) if !access.volatile && func.args(user)[0] != address => func.ty(func.args(user)[0]),
                Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => continue,
                _ => return None,
            };
            (*only_type.get_or_insert(ty) == ty).then_some(())?;
        }
        Some(Self { alloca, ty: only_type.unwrap_or(Type::I8), accesses: Vec::new() })
    }

    fn promote(&self, func: &mut Function, ssa: &mut Ssa) {
        let undef = func.constant(self.ty, Constant::Undef);
        let definition = |func: &Function, inst| match func.op(inst) {
            Op::Store(_) => Some(Definition::Store(inst)),
            // This keeps a value from being carried around a loop. The end's marker would only add phis.
            Op::Intrinsic(Intrinsic::LifetimeStart) => Some(Definition::Value(undef)),
            _ => None,
        };
        ssa.start(self.ty);
        for &inst in &self.accesses {
            definition(func, inst).into_iter().for_each(|definition| ssa.define(func.block_of(inst), definition));
        }

        let mut current: Option<(_, Value)> = None;
        for &inst in &self.accesses {
            let block = func.block_of(inst);
            let value = match (definition(func, inst), func.op(inst)) {
                (Some(definition), _) => definition.value(func),
                (None, Op::Load(_)) => {
                    let known = current.filter(|&(home, _)| home == block).map(|(_, value)| value);
                    let value = known.unwrap_or_else(|| ssa.at_start(func, block));
                    func.replace_uses(func.result(inst), value);
                    value
                }
                (None, _) => continue,
            };
            current = Some((block, value));
        }
        self.accesses.iter().chain([&self.alloca]).for_each(|&inst| func.remove_inst(inst));
    }
}
