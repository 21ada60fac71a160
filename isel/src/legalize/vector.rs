//! Vector operations that the target lacks: in register-sized pieces where it has them, else lane by lane.

use ir::{Access, Align, BinOp, IntPredicate, Layout, Op, Signedness, Type, UnOp, Value, ValueList};

use super::sweep::{Legalizer, Node, Rewrite, one};

/// Up to this many lanes, a variable index is compared with each. Above, the vector goes through memory.
const MAX_SELECTED_LANES: u32 = 4;

impl Legalizer<'_> {
    pub fn vector(&mut self, node: &Node) -> Rewrite {
        match (node.op, &node.args[..]) {
            (Op::ExtractElement, &[vector, index]) => self.extract(vector, index).and_then(one),
            (Op::InsertElement, &[vector, value, index]) => self.insert_into(vector, value, index).and_then(one),
            (Op::ShuffleVector, &[a, b, mask]) => one(self.shuffle(a, b, mask, node.ty)),
            (Op::Reduce(op), _) => one(self.reduce(op, node)),
            _ if self.works_on_pieces(node) => Some(self.by_parts(node)),
            _ => {
                let lanes_of = |&arg| if self.ty(arg).is_vector() { self.lanes(arg) } else { [arg][..].into() };
                let args: Vec<ValueList> = node.args.iter().map(lanes_of).collect();
                let types: Vec<Type> = node.results.iter().map(|ty| ty.element()).collect();
                Some(self.zip(node, &args, &types, Self::join_lanes))
            }
        }
    }

    fn works_on_pieces(&self, node: &Node) -> bool {
        let piece = self.part_of(node.ty);
        let matches_piece = |&ty: &Type| match ty.is_vector() {
            true => self.part_of(ty).lanes() == piece.lanes(),
            false => ty == Type::I1,
        };
        let operand = self.part_of(node.operand);
        piece.is_vector()
            && piece != node.ty
            && self.types_of(&node.args).iter().chain(&node.results).all(matches_piece)
            && (node.op == Op::Unary(UnOp::Freeze) || self.has(node.op, piece, operand))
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

    fn extract(&mut self, vector: Value, index: Value) -> Option<Value> {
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

    fn insert_into(&mut self, vector: Value, value: Value, index: Value) -> Option<Value> {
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

    fn shuffle(&mut self, a: Value, b: Value, mask: Value, ty: Type) -> Value {
        let sources: ValueList = [a, b].into_iter().flat_map(|source| self.lanes(source)).collect();
        let poison = self.poison(ty.element());
        let picks: ValueList = (0..ty.lanes()).map(|lane| self.extract_lane(mask, lane)).collect();
        let pick = |&index| self.as_u64(index).and_then(|index| sources.get(index as usize).copied()).unwrap_or(poison);
        let lanes: ValueList = picks.iter().map(pick).collect();
        self.join_lanes(&lanes, ty)
    }

    fn reduce(&mut self, op: BinOp, node: &Node) -> Value {
        let combine = |this: &mut Self, a, b| {
            let ty = this.ty(a);
            this.values(Op::Binary(op), node.flags, &[a, b], &[ty])[0]
        };
        if let [start, vector] = node.args[..] {
            return self.lanes(vector).into_iter().fold(start, |sum, lane| combine(self, sum, lane));
        }
        let piece = self.part_of(node.operand);
        if piece.is_vector() && piece != node.operand && self.has(Op::Binary(op), piece, piece) {
            let merged = self.parts(node.args[0]).into_iter().reduce(|a, b| combine(self, a, b));
            return self.values(node.op, node.flags, &[merged.expect("a vector has a part")], &[node.ty])[0];
        }
        // Pairwise, for a short chain of dependencies.
        let mut lanes = self.lanes(node.args[0]);
        while lanes.len() > 1 {
            lanes = lanes.chunks(2).map(|pair| pair.get(1).map_or(pair[0], |&b| combine(self, pair[0], b))).collect();
        }
        lanes[0]
    }
}
