//! Builds a settled tree in its new width. Each new instruction goes where the value that it stands for was defined, so
//! it dominates all that the old one did.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Fill, Leaf, Tree, node_of, resized_args};
use crate::{ApInt, BinOp, Builder, CastOp, Constant, Flags, Function, InstId, Op, Signedness, Type, Value, ValueList};

/// New instructions that nothing uses yet, beside the old ones that they would replace.
#[must_use = "the new instructions must be committed or removed"]
pub struct Rebuilt {
    /// What the remaining users of each old value are to read.
    pub replacements: Vec<(Value, Value)>,
    /// How many values would be held in both widths.
    pub doubled: u32,
    old: Vec<InstId>,
    new: Vec<InstId>,
    /// Each old node or leaf, and its value in the new width.
    resized: Vec<(Value, Value)>,
}

impl Rebuilt {
    pub fn commit(mut self, func: &mut Function) {
        for index in 0..self.replacements.len() {
            let (old, new) = self.replacements[index];
            func.replace_uses(old, new);
            // A leaf may have been computed from the tree, and be replaced itself.
            self.replacements.iter_mut().filter(|pair| pair.1 == old).for_each(|pair| pair.1 = new);
        }
        self.old.iter().for_each(|&inst| func.remove_inst(inst));
        for &(old, new) in self.resized.iter().chain(&self.replacements) {
            let is_gone = func.def_inst(old).is_some_and(|inst| func.is_removed(inst));
            if is_gone && func.def_inst(new).is_some_and(|inst| self.new.contains(&inst)) {
                func.pass_name(old, new);
            }
        }
        self.new.iter().for_each(|&inst| func.remove_if_dead(inst));
    }

    fn resized(&self, old: Value) -> Value {
        self.resized.iter().find(|pair| pair.0 == old).expect("an operand is a node or a leaf").1
    }
}

impl Tree {
    pub fn rebuild(&self, func: &mut Function) -> Rebuilt {
        let first_new = func.inst_bound();
        let (old, new, replacements, resized) = (self.members.to_vec(), Vec::new(), Vec::new(), Vec::new());
        let mut rebuilt = Rebuilt { old, new, replacements, doubled: 0, resized };
        // Before any new instruction is among the users.
        let exits = self.exits(func);
        for (leaf, kind) in self.leaves(func) {
            self.resize_leaf(func, leaf, kind, &mut rebuilt);
        }
        self.copy_members(func, &mut rebuilt);
        for (node, users) in exits {
            self.serve_users(func, node, &users, &mut rebuilt);
        }
        rebuilt.new = (first_new..func.inst_bound()).map(InstId::new).filter(|&inst| !func.is_removed(inst)).collect();
        rebuilt
    }

    /// Each node with its users outside the tree.
    fn exits(&self, func: &Function) -> Vec<(Value, SmallVec<[InstId; 2]>)> {
        // In a tree of `i1`, a member may also read a node as its condition.
        let is_outside = |&(user, index): &(InstId, usize)| {
            !self.members.contains(&user) || (func.op(user), index) == (Op::Select, 0)
        };
        let users = |node| func.uses(node).map(|at| func.use_site(at)).filter(is_outside).map(|(user, _)| user);
        self.nodes(func).map(|(_, node)| (node, users(node).collect())).collect()
    }

    fn resize_leaf(&self, func: &mut Function, leaf: Value, kind: Leaf, rebuilt: &mut Rebuilt) {
        let (stays, signedness) = (self.has_outside_user(func, leaf), self.search.signedness);
        let (source, new) = match (kind, func.def_inst(leaf)) {
            (Leaf::Constant, _) => return rebuilt.resized.push((leaf, self.resize_constant(func, leaf))),
            (Leaf::Cast(source), Some(cast)) => {
                let signedness = match func.op(cast) {
                    Op::Cast(CastOp::ZExt) => Signedness::Unsigned,
                    Op::Cast(CastOp::SExt) => Signedness::Signed,
                    _ => signedness,
                };
                rebuilt.old.extend(Some(cast).filter(|_| !stays));
                (source, Builder::before(func, cast).resize(source, self.to, signedness))
            }
            _ => return self.cast_leaf(func, leaf, rebuilt),
        };
        rebuilt.doubled += u32::from(stays && (new != source || func.use_count(source) == 1));
        rebuilt.resized.push((leaf, new));
    }

    /// The cast dominates any that do the same, and so takes their place.
    fn cast_leaf(&self, func: &mut Function, leaf: Value, rebuilt: &mut Rebuilt) {
        let op = if self.is_narrowing() { CastOp::Trunc } else { self.search.signedness.extension() };
        let is_twin = |&user: &InstId| {
            let is_within_budget = |twin| func.use_count(twin) as usize <= self.search.budget;
            func.op(user) == Op::Cast(op)
                && func.ty(func.result(user)) == self.to
                && is_within_budget(func.result(user))
        };
        let twins: SmallVec<[InstId; 2]> = func.users(leaf).take(self.search.budget).filter(is_twin).collect();
        rebuilt.doubled += u32::from(twins.is_empty() && self.has_outside_user(func, leaf));

        let new = Builder::after_definition(func, leaf).cast(op, leaf, self.to);
        rebuilt.resized.push((leaf, new));
        rebuilt.replacements.extend(twins.iter().map(|&twin| (func.result(twin), new)));
        rebuilt.old.extend(twins);
    }

    fn resize_constant(&self, func: &mut Function, value: Value) -> Value {
        let (bits, signedness) = (self.to.element_bits(), self.search.signedness);
        let resize = |func: &mut Function, lane: Value, to: Type| match func.as_constant(lane) {
            Some(Constant::Int(int)) if signedness == Signedness::Signed => func.splat_bits(to, int.sext(bits)),
            Some(Constant::Int(int)) => func.splat_bits(to, int.zext(bits)),
            Some(Constant::Poison) => func.poison(to),
            // A wider `undef` would not have the fill of an extended one.
            _ => func.zero(to),
        };
        let Some(Constant::Vector(lanes)) = func.as_constant(value).cloned() else {
            return resize(func, value, self.to);
        };
        let lanes = lanes.iter().map(|&lane| resize(func, lane, self.to.element())).collect();
        func.constant(self.to, Constant::Vector(lanes))
    }

    /// The copies are made before their operands are set, since they may form a cycle.
    fn copy_members(&self, func: &mut Function, rebuilt: &mut Rebuilt) {
        let copies: SmallVec<[InstId; 8]> = self.members.iter().map(|&member| self.copy(func, member)).collect();
        for (&member, &copy) in self.members.iter().zip(&copies) {
            let list = if node_of(func, member).is_some() { &mut rebuilt.resized } else { &mut rebuilt.replacements };
            list.push((func.result(member), func.result(copy)));
        }
        for (&member, &copy) in self.members.iter().zip(&copies) {
            let (all, resized) = (func.args(member), resized_args(func, member));
            let kept = all[..all.len() - resized.len()].iter().copied();
            let mut args: ValueList = kept.chain(resized.iter().map(|&arg| rebuilt.resized(arg))).collect();
            if let Some(signedness) = self.repair_for(func, member) {
                args[0] = self.repair(&mut Builder::before(func, copy), args[0], signedness);
            }
            func.set_args(copy, &args);
        }
        for copy in copies {
            if let Some(same) = identity_operand(func, copy) {
                let result = func.result(copy);
                rebuilt.resized.iter_mut().filter(|pair| pair.1 == result).for_each(|pair| pair.1 = same);
                func.replace_inst(copy, &[same]);
            }
        }
    }

    fn copy(&self, func: &mut Function, member: InstId) -> InstId {
        let (op, ty) = match func.op(member) {
            // Numbers that are zero-filled are not negative, whatever their narrow sign bit says.
            Op::ICmp(predicate) if !self.common_fill(func, member).contains(Fill::SIGN) => {
                (Op::ICmp(predicate.unsigned()), self.to.with_element(Type::I1))
            }
            op @ Op::ICmp(_) => (op, self.to.with_element(Type::I1)),
            op => (op, self.to),
        };
        let targets = SmallVec::<[_; 4]>::from_slice(func.targets(member));
        let copy = Builder::before(func, member).inst(op, &[], &[ty], &targets);
        if op == Op::Select {
            func.notes.copy_odds(member, copy);
        }
        // Arithmetic on extended operands that stayed within the narrow type does not wrap in the wide one. No other
        // promise is sure to outlive the change.
        if !self.is_narrowing() && matches!(op, Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)) {
            func.set_flags(copy, self.fill(func.result(member)).no_wrap_flags());
        }
        copy
    }

    /// Casts among the users merge with the change of width. All others share one cast back.
    fn serve_users(&self, func: &mut Function, node: Value, users: &[InstId], rebuilt: &mut Rebuilt) {
        let (new, fill) = (rebuilt.resized(node), self.fill(node));
        let mut is_cast_back = false;
        for &user in users {
            if let Some(merged) = self.merge_cast(func, user, new, fill) {
                rebuilt.replacements.push((func.result(user), merged));
                rebuilt.old.push(user);
            } else if let Some(ashr) = self.extends_again(func, user).filter(|_| self.is_narrowing()) {
                let extended = Builder::before(func, ashr).resize(new, self.from, Signedness::Signed);
                rebuilt.replacements.push((func.result(ashr), extended));
                rebuilt.old.extend([user, ashr]);
            } else {
                is_cast_back = true;
            }
        }
        if is_cast_back {
            let (op, flags) = match self.is_narrowing() {
                true => (fill.signedness().extension(), Flags::empty()),
                false => (CastOp::Trunc, fill.no_wrap_flags()),
            };
            let restored = Builder::after_definition(func, node).values(Op::Cast(op), flags, &[new], &[self.from])[0];
            rebuilt.replacements.push((node, restored));
            rebuilt.doubled += u32::from(func.use_count(new) > 1);
        }
    }

    /// What `cast` gives, made from the new value of its operand.
    fn merge_cast(&self, func: &mut Function, cast: InstId, new: Value, fill: Fill) -> Option<Value> {
        let signedness = match (func.op(cast), self.is_narrowing()) {
            (Op::Cast(CastOp::ZExt), true) if !fill.contains(Fill::ZERO) => return None,
            (Op::Cast(CastOp::Trunc), _) | (Op::Cast(CastOp::SExt), true) => fill.signedness(),
            (Op::Cast(CastOp::ZExt), _) => Signedness::Unsigned,
            (Op::Cast(CastOp::SExt), false) => Signedness::Signed,
            _ => return None,
        };
        let (to, repair) = (func.ty(func.result(cast)), self.repair_for(func, cast));
        let mut build = Builder::before(func, cast);
        let new = repair.map_or(new, |signedness| self.repair(&mut build, new, signedness));
        Some(build.resize(new, to, signedness))
    }

    /// Gives a wide value the fill of an extension.
    fn repair(&self, build: &mut Builder, value: Value, signedness: Signedness) -> Value {
        let (wide, narrow) = (self.to.element_bits(), self.narrow_bits());
        match signedness {
            Signedness::Unsigned => build.binary_bits(BinOp::And, value, ApInt::low_ones(wide, narrow)),
            Signedness::Signed => {
                let shifted = build.binary_imm(BinOp::Shl, value, wide - narrow);
                build.binary_imm(BinOp::AShr, shifted, wide - narrow)
            }
        }
    }
}

/// The other operand of an operation whose constant has no bits left that do anything, such as a mask of all ones.
fn identity_operand(func: &Function, inst: InstId) -> Option<Value> {
    let (Op::Binary(op), &[a, b]) = (func.op(inst), func.args(inst)) else { return None };
    let constant = func.as_splat(b)?;
    match op {
        BinOp::And => constant.is_all_ones().then_some(a),
        BinOp::Add | BinOp::Sub | BinOp::Or | BinOp::Xor => constant.is_zero().then_some(a),
        _ => None,
    }
}
