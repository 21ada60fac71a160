//! Evaluates integer expressions in another width. The canonical forms use this, and so do the rules that undo them.
//!
//! A [`Tree`] has *members*, which are rebuilt in the new width, and *leaves*, the other values that members read. Each
//! new value agrees with the old one in the bits of the narrower type. Where the bits above those matter, to a division
//! or a shift or a user outside, their [`Fill`] must be known. A tree may share nodes, and have cycles through phis.
//!
//! 1. [`Tree::gather`] finds the members that can be reached from a root, within a budget.
//! 2. [`Tree::settle`] works out the fills, and drops the members that would compute something else.
//! 3. [`Tree::rebuild`] puts the new instructions beside the old ones; the caller commits to them or removes them.

mod fill;
mod rebuild;
mod settle;

use smallvec::SmallVec;

pub use fill::Fill;
pub use rebuild::Rebuilt;
pub use settle::sign_extended_in_place;

use crate::{BinOp, CastOp, Constant, Function, InstId, Op, Signedness, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The width of the new lanes.
    pub bits: u32,
    /// How a wider tree extends its leaves.
    pub signedness: Signedness,
    /// Whether it extends a cast too, where merging with it would give other upper bits.
    pub extends_casts: bool,
    pub reach: Reach,
    /// How many operands and uses the members may have in all. The work is polynomial in this alone.
    pub budget: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// What the root is computed from.
    Operands,
    /// Also what is computed from any member, comparisons included.
    Web,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Constant,
    /// An extension or truncate of this value, with which the change of width merges.
    Cast(Value),
    /// It needs a cast of its own.
    Opaque,
}

pub struct Tree {
    root: InstId,
    from: Type,
    to: Type,
    search: Search,
    members: SmallVec<[InstId; 8]>,
    /// For the results of members, and for leaves. Empty until the tree is settled.
    fills: SmallVec<[(Value, Fill); 16]>,
}

impl Tree {
    /// The members are the instructions that can change width and that `admit` takes. `None` if the root is not one.
    pub fn gather(func: &Function, root: InstId, search: Search, admit: impl Fn(InstId) -> bool) -> Option<Self> {
        let from = func.ty(*resized_args(func, root).first()?);
        let to = from.with_element(Type::int(search.bits));
        let mut tree = Self { root, from, to, search, members: SmallVec::new(), fills: SmallVec::new() };
        if from.element().is_int() && from != to {
            tree.grow(func, admit);
        }
        (!tree.members.is_empty()).then_some(tree)
    }

    pub fn members(&self) -> &[InstId] {
        &self.members
    }

    /// Each leaf once.
    pub fn leaves(&self, func: &Function) -> SmallVec<[(Value, Leaf); 8]> {
        let mut leaves = SmallVec::<[(Value, Leaf); 8]>::new();
        for &arg in self.members.iter().flat_map(|&member| resized_args(func, member)) {
            if !self.is_node(func, arg) && leaves.iter().all(|&(leaf, _)| leaf != arg) {
                let kind = Leaf::of(func, arg);
                let is_extended = self.search.extends_casts
                    && !self.leaf_fill(func, arg, kind).contains(self.search.signedness.into());
                leaves.push((arg, if is_extended { Leaf::Opaque } else { kind }));
            }
        }
        leaves
    }

    /// Whether the old value would have to stay, for a user that is no member.
    pub fn has_outside_user(&self, func: &Function, value: Value) -> bool {
        let inside: usize = self.members.iter().map(|&member| count(resized_args(func, member), value)).sum();
        func.use_count(value) as usize > inside
    }

    fn grow(&mut self, func: &Function, admit: impl Fn(InstId) -> bool) {
        let mut budget = self.search.budget;
        let mut candidates: SmallVec<[InstId; 16]> = smallvec::smallvec![self.root];
        let mut next = 0;
        self.members.clear();
        while let Some(&inst) = candidates.get(next) {
            next += 1;
            let args = resized_args(func, inst);
            if args.first().is_none_or(|&arg| func.ty(arg) != self.from) || self.members.contains(&inst) {
                continue;
            }
            let node = node_of(func, inst);
            let visits = args.len() + node.map_or(0, |node| func.use_count(node) as usize);
            let is_in_reach = node.is_some() || self.search.reach == Reach::Web;
            if visits <= budget && is_in_reach && admit(inst) {
                budget -= visits;
                self.members.push(inst);
                candidates.extend(args.iter().filter_map(|&arg| node_inst(func, arg)));
                if self.search.reach == Reach::Web {
                    candidates.extend(node.into_iter().flat_map(|node| func.users(node)));
                }
            }
        }
    }

    fn is_narrowing(&self) -> bool {
        self.to.element_bits() < self.from.element_bits()
    }

    fn narrow_bits(&self) -> u32 {
        self.to.element_bits().min(self.from.element_bits())
    }

    /// Whether the value is a member's result, and changes its width with it.
    fn is_node(&self, func: &Function, value: Value) -> bool {
        node_inst(func, value).is_some_and(|inst| self.members.contains(&inst))
    }

    fn nodes<'a>(&'a self, func: &'a Function) -> impl Iterator<Item = (InstId, Value)> + 'a {
        self.members.iter().filter_map(|&member| Some((member, node_of(func, member)?)))
    }
}

impl Leaf {
    fn of(func: &Function, value: Value) -> Self {
        let is_number = |&lane: &Value| !matches!(func.as_constant(lane), Some(Constant::Address(..)));
        match (func.as_constant(value), func.expr(value)) {
            (Some(Constant::Vector(lanes)), _) if lanes.iter().all(is_number) => Self::Constant,
            (Some(Constant::Int(_) | Constant::Undef | Constant::Poison), _) => Self::Constant,
            (_, Some((Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), &[source]))) => Self::Cast(source),
            _ => Self::Opaque,
        }
    }
}

/// The operands that change width with the instruction. One that cannot change has none.
fn resized_args(func: &Function, inst: InstId) -> &[Value] {
    use BinOp::*;
    match func.op(inst) {
        Op::Binary(Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv | URem | UMin | UMax | SMin | SMax)
        | Op::ICmp(_)
        | Op::Phi => func.args(inst),
        Op::Select => &func.args(inst)[1..],
        _ => &[],
    }
}

/// A member's result, unless it is a comparison's and keeps its type.
fn node_of(func: &Function, member: InstId) -> Option<Value> {
    (!matches!(func.op(member), Op::ICmp(_))).then(|| func.result(member))
}

fn node_inst(func: &Function, value: Value) -> Option<InstId> {
    func.def_inst(value).filter(|&inst| !matches!(func.op(inst), Op::ICmp(_)))
}

fn count(values: &[Value], wanted: Value) -> usize {
    values.iter().filter(|&&value| value == wanted).count()
}
