//! Removes what no side effect depends on, and the unused second results of what remains.

use ir::{BinOp, InstId, Op};

use super::sweep::Legalizer;

impl Legalizer<'_> {
    pub fn remove_dead_code(&mut self) {
        ir::Function::remove_dead_code(self);
        let is_pair = |&inst: &InstId| matches!(self.op(inst), Op::Overflow(_) | Op::MulWide(_));
        let pairs: Vec<InstId> = self.all_insts().filter(is_pair).collect();
        self.explain_pairs();
        pairs.into_iter().for_each(|inst| self.drop_second_result(inst));
    }

    fn drop_second_result(&mut self, inst: InstId) {
        let op = Op::Binary(if let Op::Overflow(op) = self.op(inst) { op.parts().0 } else { BinOp::Mul });
        let (first, args) = (self.result(inst), self.args_array::<2>(inst));
        let ty = self.ty(first);
        if self.use_count(self.results(inst).at(1)) == 0 && self.has(op, ty, ty) {
            self.stand_before(inst);
            let plain = self.inst(op, &args, &[ty], &[]);
            let plain = self.result(plain);
            self.pass_name(first, plain);
            self.replace_uses(first, plain);
            self.remove_inst(inst);
        }
    }
}
