//! Single lanes of vectors, and operations that go lane by lane.

use ir::{Access, Align, BinOp, IntPredicate, Layout, Op, Signedness, Type, Value, ValueList};

use crate::legalize::sweep::{Legalizer, Node, Rewrite, one};

/// Up to this many lanes, a variable index is compared with each. Above, the vector goes through memory.
const MAX_SELECTED_LANES: u32 = 4;

impl Legalizer<'_> {
    pub(super) fn by_lanes(&mut self, node: &Node) -> Rewrite {
        match (node.op, &node.args[..]) {
            (Op::ShuffleVector, &[a, b, picks]) => one(self.shuffle([a, b], picks, node.ty)),
            (Op::Reduce(op), _) => one(self.reduce(op, node)),
            (Op::Mask(_), _) => None,
            _ => {
                let lanes_of = |&arg| if self.ty(arg).is_vector() { self.lanes(arg) } else { [arg][..].into() };
                let args: Vec<ValueList> = node.args.iter().map(lanes_of).collect();
                let types: Vec<Type> = node.results.iter().map(|ty| ty.element()).collect();
                Some(self.zip(node, &args, &types, Self::join_lanes))
            }
        }
    }

    /// Repeats the operation for each position in `args`, where a list of one serves all, and joins each result.
    pub fn zip(
        &mut self,
        node: &Node,
        args: &[ValueList],
        types: &[Type],
        join: fn(&mut Self, &[Value], Type) -> Value,
    ) -> ValueList {
        let count = args.iter().map(ValueList::len).max().unwrap_or(0);
        let mut results = vec![ValueList::new(); types.len()];
        for index in 0..count {
            let args: ValueList = args.iter().map(|list| *list.get(index).unwrap_or(&list[0])).collect();
            let values = self.values(node.op, node.flags, &args, types);
            results.iter_mut().zip(values).for_each(|(list, value)| list.push(value));
        }
        results.iter().zip(&node.results).map(|(list, &ty)| join(self, list, ty)).collect()
    }

    /// The part that a constant index falls in, and the lane within that. Folding has dealt with those out of range.
    fn locate(&self, vector: Value, index: Value) -> Option<(usize, u32)> {
        let (lane, per_part) = (self.as_u64(index)? as u32, self.part_of(self.ty(vector)).lanes());
        Some(((lane / per_part) as usize, lane % per_part))
    }

    /// Whether the access is to a lane of a register already, which no rewrite improves.
    fn is_plain_lane(&self, vector: Value, index: Value) -> bool {
        self.is_register(self.ty(vector)) && self.is_register(self.ty(index)) && self.as_int(index).is_some()
    }

    pub(super) fn extract(&mut self, vector: Value, index: Value) -> Option<Value> {
        let ty = self.ty(vector);
        if self.is_plain_lane(vector, index) {
            return None;
        }
        if let Some((part, lane)) = self.locate(vector, index) {
            let part = self.parts(vector)[part];
            return Some(if self.ty(part).is_vector() { self.extract_lane(part, lane) } else { part });
        }
        if let Some((_, lane)) = self.spill(vector, index) {
            return Some(self.load(ty.element(), lane, Access::aligned(Align::ONE)));
        }
        let lanes = self.lanes(vector);
        Some((1..).zip(&lanes[1..]).fold(lanes[0], |found, (number, &lane)| self.select_at(index, number, lane, found)))
    }

    pub(super) fn insert_into(&mut self, vector: Value, value: Value, index: Value) -> Option<Value> {
        let ty = self.ty(vector);
        if self.is_plain_lane(vector, index) {
            return None;
        }
        if let Some((part, lane)) = self.locate(vector, index) {
            let mut parts = self.parts(vector);
            parts[part] = if self.part_of(ty).is_vector() { self.insert_lane(parts[part], value, lane) } else { value };
            return Some(self.join(&parts, ty));
        }
        if let Some((slot, lane)) = self.spill(vector, index) {
            self.store(value, lane, Access::aligned(Align::ONE));
            return Some(self.load(ty, slot, Access::aligned(Align::ONE)));
        }
        let lanes: ValueList =
            (0..).zip(self.lanes(vector)).map(|(number, lane)| self.select_at(index, number, value, lane)).collect();
        Some(self.join_lanes(&lanes, ty))
    }

    fn select_at(&mut self, index: Value, number: u32, then: Value, otherwise: Value) -> Value {
        let index = self.resize(index, Type::I32, Signedness::Unsigned);
        let is_there = self.icmp_imm(IntPredicate::Eq, index, number);
        self.select(is_there, then, otherwise)
    }

    /// Stores a long vector in a slot, and gives the addresses of the slot and of a lane. An index that is poison or
    /// out of range makes only the result poison, so it must still stay inside the slot.
    fn spill(&mut self, vector: Value, index: Value) -> Option<(Value, Value)> {
        let ty = self.ty(vector);
        if ty.lanes() <= MAX_SELECTED_LANES || !ty.element_bits().is_multiple_of(8) {
            return None;
        }
        let (room, stride, align) =
            (ty.lanes().next_power_of_two(), ty.element().store_size(), self.target.stack_align());
        let slot = self.stack_slot(Layout { size: u64::from(room) * u64::from(stride), align });
        self.store(vector, slot, Access::aligned(align));
        let index = self.resize(index, Type::I64, Signedness::Unsigned);
        let index = self.freeze(index);
        let index = self.binary_imm(BinOp::And, index, room - 1);
        Some((slot, self.value(Op::PtrAdd { stride }, &[slot, index], Type::PTR)))
    }

    fn shuffle(&mut self, sources: [Value; 2], picks: Value, ty: Type) -> Value {
        let sources: ValueList = sources.into_iter().flat_map(|source| self.lanes(source)).collect();
        let poison = self.poison(ty.element());
        let pick = |at: Option<u32>| at.map_or(poison, |at| sources[at as usize]);
        let lanes: ValueList = self.shuffle_picks(picks).into_iter().map(pick).collect();
        self.join_lanes(&lanes, ty)
    }

    fn reduce(&mut self, op: BinOp, node: &Node) -> Value {
        if let [start, vector] = node.args[..] {
            return self.lanes(vector).into_iter().fold(start, |sum, lane| self.merge(node, op, sum, lane));
        }
        let lanes = self.lanes(node.args[0]);
        self.merge_pairwise(node, op, lanes)
    }
}
