//! Does a thing twice with other statements in between, which may or may not change what it sees.

use ir::{InstId, Op, Value};
use rustc_hash::FxHashMap;

use crate::generate::body::Body;

impl Body<'_, '_> {
    /// The copy computes its guards and addresses anew, so it is as well defined as the original.
    pub(super) fn repeat(&mut self) {
        let (first_inst, first_value) = (self.build.inst_bound(), self.pool.len());
        let statement = self.choose::<fn(&mut Self)>(&[
            (4, Self::expression),
            (6, Self::early_load),
            (6, Self::store),
            (2, Self::read_modify_write),
            (2, Self::assign_object),
            (1, Self::bulk_memory),
            (4, Self::call_helper),
        ]);
        statement(self);
        let original: Vec<InstId> = self.build.insts_since(first_inst).collect();
        let results = self.pool[first_value..].to_vec();
        let roots: Vec<_> = self.objects.iter().map(|object| object.roots).collect();

        self.nested(|body| match body.rng.u8(..4) {
            0 => body.statements(2),
            1 => body.early_load(),
            _ => body.store(),
        });
        // An object that has escaped since can no longer be a `noalias` argument.
        let is_private_as_before = self.objects.iter().zip(roots).all(|(object, roots)| object.roots == roots);
        let is_copyable = |&inst: &InstId| !matches!(self.build.op(inst), Op::Alloca { .. } | Op::Phi);
        if is_private_as_before && original.iter().all(is_copyable) {
            let copies = self.copy(&original);
            let again = results.iter().filter_map(|result| copies.get(result));
            results.iter().chain(again).for_each(|&value| self.absorb(value));
        }
    }

    /// Gives the copy of each result.
    fn copy(&mut self, insts: &[InstId]) -> FxHashMap<Value, Value> {
        let mut copies = FxHashMap::default();
        for &inst in insts {
            let args: Vec<_> = self.build.args(inst).iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
            let types: Vec<_> = self.build.results(inst).map(|result| self.build.ty(result)).collect();
            let op = match self.build.op(inst) {
                Op::Call(call) => {
                    let site = self.build.calls[call].clone();
                    Op::Call(self.build.calls.push(site))
                }
                op => op,
            };
            let results = self.build.values(op, self.build.flags(inst), &args, &types);
            copies.extend(self.build.results(inst).zip(results));
        }
        copies
    }
}
