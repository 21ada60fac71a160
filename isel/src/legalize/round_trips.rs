//! Keeps lanes out of vector registers when they only pass through on the way from or to memory.

use ir::{Access, InstId, Op, Value, fold};

use super::sweep::Legalizer;

impl Legalizer<'_> {
    /// Needs true use counts, and leaves no dead code.
    pub fn avoid_round_trips(&mut self) {
        let accesses = std::mem::take(&mut self.vector_accesses);
        // Stores first: each that goes may leave a load with only extractions.
        for &inst in &accesses {
            if let (false, Op::Store(access)) = (self.is_removed(inst), self.op(inst)) {
                self.store_lanes(inst, access);
            }
        }
        for &inst in &accesses {
            if let (false, Op::Load(access)) = (self.is_removed(inst), self.op(inst)) {
                self.load_lanes(inst, access);
            }
        }
    }

    /// Before: a load that is only taken apart. After: a load for each lane that is used.
    fn load_lanes(&mut self, load: InstId, access: Access) {
        let (vector, pointer) = (self.result(load), self.args(load)[0]);
        let element = self.ty(vector).element();
        if !element.bits().is_multiple_of(8) || self.users(vector).any(|user| self.op(user) != Op::ExtractElement) {
            return;
        }
        let mut extractions = vec![Vec::new(); self.ty(vector).lanes() as usize];
        for user in self.users(vector) {
            extractions[self.as_u64(self.args(user)[1]).expect("lane indices are constants") as usize].push(user);
        }
        self.stand_before(load);
        for (lane, users) in (0..).zip(extractions).filter(|(_, users)| !users.is_empty()) {
            let value = self.load_at(element, pointer, lane * element.store_size(), access);
            users.into_iter().for_each(|user| self.replace_inst(user, &[value]));
        }
        self.remove_inst(load);
    }

    /// Before: a store of a vector that was put together just for it. After: a store for each lane.
    fn store_lanes(&mut self, store: InstId, access: Access) {
        let [vector, pointer] = self.args_array(store);
        let (lanes, element) = (self.ty(vector).lanes(), self.ty(vector).element());
        let (insertions, base) = self.private_insertions(vector);
        // An insertion costs about as much as two stores.
        let is_cheaper = insertions >= lanes || (2 * insertions >= lanes && self.as_constant(base).is_some());
        if !is_cheaper || !element.bits().is_multiple_of(8) {
            return;
        }
        self.stand_before(store);
        for lane in 0..lanes {
            let value = self.extract_lane(vector, lane);
            if !fold::is_undefined(self, value) {
                self.store_at(value, pointer, lane * element.store_size(), access);
            }
        }
        self.remove_inst(store);
        for operand in [vector, pointer] {
            self.def_inst(operand).into_iter().for_each(|inst| self.remove_if_dead(inst));
        }
    }

    /// How many insertions with one use lead up to `vector`, and what they start from.
    fn private_insertions(&self, mut vector: Value) -> (u32, Value) {
        let mut count = 0;
        while let Some([below, _, _]) = self.match_op(vector, Op::InsertElement).filter(|_| self.use_count(vector) == 1)
        {
            (count, vector) = (count + 1, below);
        }
        (count, vector)
    }
}
