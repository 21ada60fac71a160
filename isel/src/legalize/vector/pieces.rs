//! Vectors of several registers: their operations go piece by piece, and their reductions by halves.

use ir::{BinOp, Constant, Flags, Op, Picks, Type, Value, ValueList};
use smallvec::smallvec;

use crate::legalize::sweep::{Legalizer, Node, Rewrite};

impl Legalizer<'_> {
    /// A shuffle of one source or two.
    pub(super) fn pick(&mut self, sources: &[Value], picks: impl IntoIterator<Item = Option<u32>>) -> Value {
        let (ty, picks) = (self.ty(sources[0]), Picks::from_iter(picks));
        if picks.len() == ty.lanes() as usize && (0..).zip(&picks).all(|(lane, pick)| pick.is_none_or(|at| at == lane))
        {
            return sources[0];
        }
        let (result, poison) = (ty.vector(picks.len() as u32), self.poison(Type::I32));
        let lanes = picks.iter().map(|pick| pick.map_or(poison, |at| self.int(Type::I32, at.into()))).collect();
        let picks = self.constant(result.with_element(Type::I32), Constant::Vector(lanes));
        let second = sources.get(1).copied().unwrap_or_else(|| self.poison(ty));
        self.value(Op::ShuffleVector, &[sources[0], second, picks], result)
    }

    /// A native vector in runs of `lanes`, which are no longer than its parts.
    pub(super) fn slices(&mut self, vector: Value, lanes: u32) -> ValueList {
        let mut slices = ValueList::new();
        for part in self.parts(vector) {
            for start in (0..self.ty(part).lanes()).step_by(lanes as usize) {
                slices.push(self.pick(&[part], (start..start + lanes).map(Some)));
            }
        }
        slices
    }

    /// The reverse of [`Self::slices`].
    fn join_slices(&mut self, slices: &[Value], ty: Type) -> Value {
        let mut slices = ValueList::from(slices);
        while self.ty(slices[0]) != self.part_of(ty) {
            let lanes = 2 * self.ty(slices[0]).lanes();
            slices = slices.chunks(2).map(|pair| self.pick(pair, (0..lanes).map(Some))).collect();
        }
        self.join(&slices, ty)
    }

    /// Repeats a lane-wise operation on as many lanes as fit a register in each of its types.
    pub(super) fn in_pieces(&mut self, node: &Node) -> Rewrite {
        let types = self.types_of(&node.args);
        let vectors = || types.iter().chain(&node.results).filter(|ty| ty.is_vector());
        let lanes = vectors().map(|&ty| self.part_of(ty).lanes()).min().filter(|&lanes| lanes < node.ty.lanes())?;
        if !vectors().all(|&ty| self.is_native(ty) && self.is_register(ty.vector(lanes))) {
            return None;
        }
        let sliced = |(&arg, ty): (_, &Type)| if ty.is_vector() { self.slices(arg, lanes) } else { smallvec![arg] };
        let args: Vec<ValueList> = node.args.iter().zip(&types).map(sliced).collect();
        let results: Vec<Type> = node.results.iter().map(|ty| ty.vector(lanes)).collect();
        Some(self.zip(node, &args, &results, Self::join_slices))
    }

    pub(super) fn shuffle_pieces(&mut self, sources: [Value; 2], picks: Value, ty: Type) -> Option<Value> {
        let from = self.ty(sources[0]);
        if !self.is_native(ty) || !self.is_native(from) || self.is_register(ty) && self.is_register(from) {
            return None;
        }
        let (picks, piece) = (self.shuffle_picks(picks), self.part_of(ty));
        let sources: ValueList = sources.into_iter().flat_map(|source| self.parts(source)).collect();
        let mut parts = ValueList::new();
        // The parts of a splat are all one.
        for run in picks.chunks(piece.lanes() as usize).collect::<Vec<_>>().chunk_by(PartialEq::eq) {
            let part = self.gather(&sources, run[0], piece);
            parts.extend(run.iter().map(|_| part));
        }
        Some(self.join(&parts, ty))
    }

    /// One register of lanes from any number of others: each two of those are shuffled, and the results merged.
    fn gather(&mut self, sources: &[Value], picks: &[Option<u32>], ty: Type) -> Value {
        let (length, lanes) = (self.ty(sources[0]).lanes(), ty.lanes());
        let source_of = |at: u32| sources[(at / length) as usize];
        let mut used = ValueList::new();
        for source in picks.iter().flatten().map(|&at| source_of(at)) {
            if !used.contains(&source) {
                used.push(source);
            }
        }
        let mut merged = None;
        for pair in used.chunks(2) {
            let within =
                |at| Some(pair.iter().position(|&source| source == source_of(at))? as u32 * length + at % length);
            let own: Picks = picks.iter().map(|pick| pick.and_then(within)).collect();
            let part = self.pick(pair, own.clone());
            let in_place = (0..).zip(own).map(|(lane, pick)| Some(if pick.is_some() { lanes + lane } else { lane }));
            merged = Some(merged.map_or(part, |earlier| self.pick(&[earlier, part], in_place)));
        }
        merged.unwrap_or_else(|| self.poison(ty))
    }

    /// Merges the registers, and then folds the upper half of the last onto its lower half until one lane is left.
    pub(super) fn reduce_in_halves(&mut self, node: &Node, op: BinOp) -> Option<Value> {
        let (&vector, start) = node.args.split_last()?;
        let (ty, piece) = (self.ty(vector), self.part_of(self.ty(vector)));
        let is_cheap = piece.lanes() > 2 || op != BinOp::Mul && self.has(Op::Binary(op), piece, piece);
        if !is_cheap || !start.is_empty() && !node.flags.contains(Flags::REASSOC) {
            return None;
        }
        let parts = self.parts(vector);
        let mut merged = self.merge_pairwise(node, op, parts);
        if piece != ty {
            return Some(self.values(node.op, node.flags, &[start, &[merged]].concat(), &[node.ty])[0]);
        }
        for half in (0..ty.lanes().ilog2()).rev().map(|log2| 1 << log2) {
            let upper = self.pick(&[merged], (0..ty.lanes()).map(|lane| (lane < half).then_some(half + lane)));
            merged = self.merge(node, op, merged, upper);
        }
        let total = self.extract_lane(merged, 0);
        Some(start.iter().fold(total, |total, &start| self.merge(node, op, start, total)))
    }

    /// One step of the reduction `node`.
    pub(super) fn merge(&mut self, node: &Node, op: BinOp, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        self.values(Op::Binary(op), node.flags, &[a, b], &[ty])[0]
    }

    /// As a tree, for a short chain of dependencies.
    pub(super) fn merge_pairwise(&mut self, node: &Node, op: BinOp, mut values: ValueList) -> Value {
        while values.len() > 1 {
            let merged = |pair: &[Value]| pair.get(1).map_or(pair[0], |&b| self.merge(node, op, pair[0], b));
            values = values.chunks(2).map(merged).collect();
        }
        values[0]
    }
}
