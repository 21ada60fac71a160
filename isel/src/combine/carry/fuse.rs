//! Two additions that make one limb, or two subtractions.
//!
//! Before: `p, c1 = uadd a, b` and `s, c2 = uadd p, zext c`, with `c1 | c2` or `c1 + c2`. After: `s, c3 = add.carry a, b, c`.
//!
//! The number of carries does not depend on the order of the additions, and with a bit among the three addends it is at
//! most one. So if `c1` and `c2` are only ever counted together, `c1` can become false and `c2` the new carry.

use ir::{BinOp, CastOp, Flags, Function, InstId, Op, OverflowOp, Position, Signedness, Type, Value};
use smallvec::SmallVec;

use super::sums::{Term, terms_of};
use super::{Bit, MAX_DEPTH, MAX_SPAN, Rewriter, Sign, Stages, flag_of, is_step};

/// The instructions through which a flag goes into a sum.
type Path = SmallVec<[InstId; 8]>;

impl Rewriter<'_> {
    /// `step` is a `uadd` or `usub` with overflow, whose first or second half another may be.
    pub(super) fn fuse_around(&mut self, step: InstId) {
        let next = self.func.sole_user(self.func.result(step)).filter(|&next| self.func.op(next) == self.func.op(step));
        if !(self.fuse(step) || next.is_some_and(|next| self.fuse(next))) {
            self.absorb_bit(step);
        }
    }

    fn fuse(&mut self, second: InstId) -> bool {
        let (func, op) = (&*self.func, self.func.op(second));
        let [p, q] = func.args_array(second);
        let is_sum = op == Op::Overflow(OverflowOp::UAdd);
        let half = |partial: Value, z| {
            let first = func.def_inst(partial).filter(|&first| func.op(first) == op && func.use_count(partial) == 1)?;
            let path = counted_together(func, flag_of(func, first), flag_of(func, second))?;
            (func.block_of(first) == func.block_of(second)).then_some((first, z, path))
        };
        let Some((first, z, path)) = half(p, q).or_else(|| half(q, p).filter(|_| is_sum)) else { return false };
        let [x, y] = func.args_array(first);

        let mut orders: SmallVec<[_; 3]> = [[x, y, z], [x, z, y], [y, z, x]][..if is_sum { 3 } else { 2 }].into();
        orders.sort_by_key(|&[.., last]| (Bit::of(func, last).is_none(), func.as_constant(last).is_some()));
        let with_bit = orders.into_iter().find_map(|[a, b, last]| Some((a, b, self.bit_at(second, last, Sign::Plus)?)));
        match with_bit {
            Some((a, b, bit)) => self.join_halves([first, second], [a, b, bit], &path),
            None if is_sum && self.stage == Stages::LATE => return self.put_carry_word_last(first, second, z, &path),
            None => return false,
        }
        true
    }

    fn join_halves(&mut self, [first, second]: [InstId; 2], mut args: [Value; 3], path: &Path) {
        let op = if self.func.op(second) == Op::Overflow(OverflowOp::UAdd) { Op::AddCarry } else { Op::SubBorrow };
        let (first_flag, is_lazy) =
            (flag_of(self.func, first), path.iter().any(|&inst| self.func.op(inst) == Op::Select));
        let build = &mut self.before(second);
        // `select c1, true, c2` is true even where `c2` is poison.
        if is_lazy {
            args = args.map(|arg| build.freeze(arg));
        }
        let (result, flag) = build.pair(op, &args, [build.ty(args[0]), Type::I1]);
        let never = build.zero(Type::I1);
        path.iter().for_each(|&inst| self.func.set_flags(inst, Flags::empty()));
        self.replace_results(second, result, flag);
        self.replace(first_flag, never);
    }

    /// Three whole words need two steps. The word that comes from the previous limb goes in last, so that the first step
    /// need not wait for it. The steps end up side by side, after the product that they add to.
    fn put_carry_word_last(&mut self, first: InstId, second: InstId, z: Value, path: &Path) -> bool {
        let func = &*self.func;
        let between: Vec<_> = std::iter::successors(func.next_inst(first), |&inst| func.next_inst(inst))
            .take(MAX_SPAN)
            .take_while(|&inst| inst != second)
            .collect();
        let [x, y] = func.args_array(first);
        let late = [x, y].iter().position(|&word| is_carry_word(func, word)).filter(|_| !is_carry_word(func, z));
        let joins_by_sum =
            path.iter().all(|&inst| !matches!(func.op(inst), Op::Select | Op::Binary(BinOp::Or | BinOp::Xor)));
        if between.len() == MAX_SPAN
            || !joins_by_sum
            || late.is_none() && between.iter().all(|inst| path.contains(inst))
        {
            return false;
        }

        self.before(second);
        for inst in std::iter::once(first).chain(between.into_iter().filter(|inst| path.contains(inst))) {
            self.func.move_inst(inst, Position::Before(second));
        }
        if let Some(late) = late {
            self.func.set_arg(first, late, z);
            self.func.set_args(second, &[self.func.result(first), [x, y][late]]);
            path.iter().for_each(|&inst| self.func.set_flags(inst, Flags::empty()));
        }
        true
    }

    /// Before: `uadd (add x, zext c), y`, where the inner add cannot wrap. After: `add.carry x, y, c`. Likewise for `usub`.
    fn absorb_bit(&mut self, step: InstId) {
        let [p, q] = self.func.args_array(step);
        let (op, other, (x, bit)) = match (self.func.op(step), self.increment(p), self.increment(q)) {
            // The later flag is the one that is still in the register.
            (Op::Overflow(OverflowOp::UAdd), Some(first), Some(second)) if self.is_later(first.1, second.1) => {
                (Op::AddCarry, q, first)
            }
            (Op::Overflow(OverflowOp::UAdd), _, Some(increment)) => (Op::AddCarry, p, increment),
            (Op::Overflow(OverflowOp::UAdd), Some(increment), _) => (Op::AddCarry, q, increment),
            (_, _, Some(increment)) => (Op::SubBorrow, p, increment),
            _ => return self.take_flag_directly(step),
        };
        let ty = self.func.ty(x);
        let (result, flag) = self.before(step).pair(op, &[other, x, bit], [ty, Type::I1]);
        self.two_word_sums.insert(result);
        self.replace_results(step, result, flag);
    }

    /// Before: `uadd x, zext c`. After: `add.carry x, 0, c`. That is no half of a limb any more, so it waits until late.
    fn take_flag_directly(&mut self, step: InstId) {
        let (func, [p, q]) = (&*self.func, self.func.args_array(step));
        let sign = if func.op(step) == Op::Overflow(OverflowOp::UAdd) { Sign::Plus } else { Sign::Minus };
        let carry = |value| {
            let bit = Bit::of(func, value).filter(|bit| bit.sign == Sign::Plus && func.use_count(value) == 1)?;
            func.def_inst(bit.flag).is_some_and(|def| is_step(func.op(def))).then_some(bit.flag)
        };
        let operands = carry(q).map(|flag| (p, flag)).or(carry(p).filter(|_| sign == Sign::Plus).map(|flag| (q, flag)));
        if let Some((word, flag)) = operands.filter(|_| self.stage == Stages::LATE) {
            let build = &mut self.before(step);
            let ty = build.ty(word);
            let zero = build.zero(ty);
            let (result, flag) = build.pair(sign.step(), &[word, zero, flag], [ty, Type::I1]);
            self.replace_results(step, result, flag);
        }
    }

    fn is_later(&self, flag: Value, other: Value) -> bool {
        let defs = self.func.def_inst(flag).zip(self.func.def_inst(other));
        defs.is_some_and(|(def, other)| self.earlier(def, other) == Some(other))
    }

    /// A word and a flag, if `value` is their sum, that cannot wrap, and nothing else needs it.
    fn increment(&self, value: Value) -> Option<(Value, Value)> {
        let func = &*self.func;
        let [a, b] = func.match_op(value, Op::Binary(BinOp::Add)).filter(|_| func.use_count(value) == 1)?;
        let is_promised = func.flags(func.def_inst(value)?).contains(Flags::NUW);
        let split = |word: Value, bit| {
            let flag = Bit::of(func, bit).filter(|bit| bit.sign == Sign::Plus)?.flag;
            (is_promised || self.has_room_for(word, flag)).then_some((word, flag))
        };
        split(a, b).or_else(|| split(b, a))
    }

    /// The top half of a product is below the maximum, and so is a sum of two words that has carried.
    fn has_room_for(&self, word: Value, flag: Value) -> bool {
        let func = &*self.func;
        func.def_inst(word).is_some_and(|def| match func.op(def) {
            Op::MulWide(Signedness::Unsigned) => word != func.result(def),
            Op::Overflow(OverflowOp::UAdd) => flag == flag_of(func, def),
            Op::AddCarry => flag == flag_of(func, def) && self.two_word_sums.contains(&word),
            _ => false,
        })
    }
}

/// Whether a word is the top half of an earlier sum or product, or may be one from the last round of a loop.
pub(super) fn is_carry_word(func: &Function, word: Value) -> bool {
    func.def_inst(word).is_some_and(|def| match func.op(def) {
        Op::Phi => true,
        Op::MulWide(_) => word != func.result(def),
        Op::AddCarry => func.use_count(flag_of(func, def)) == 0,
        _ => false,
    })
}

/// The way of two flags into one `or`, `xor` or sum, if they go nowhere else and count alike.
fn counted_together(func: &Function, first: Value, second: Value) -> Option<Path> {
    let (mut path, other) = (path_of(func, first), path_of(func, second));
    let (here, there) = path
        .iter()
        .enumerate()
        .find_map(|(here, step)| Some((here, other.iter().position(|other| other.0 == step.0)?)))?;
    let are_alike = path[here].1 == other[there].1;
    // An `or` adds only if its operands are the bare flags.
    let is_bare = |steps: &[(InstId, Sign)]| steps.iter().all(|&(inst, _)| func.op(inst) == Op::Cast(CastOp::ZExt));
    let is_sum = |steps: &[(InstId, Sign)]| steps.iter().all(|&(inst, _)| !is_logic(func, inst));
    let joins = match is_logic(func, path[here].0) {
        true => is_bare(&path[..here]) && is_bare(&other[..there]),
        false => is_sum(&path[..here]) && is_sum(&other[..there]),
    };
    path.truncate(here + 1);
    (are_alike && joins).then(|| path.iter().chain(&other[..there]).map(|step| step.0).collect())
}

fn is_logic(func: &Function, inst: InstId) -> bool {
    matches!(func.op(inst), Op::Binary(BinOp::Or | BinOp::Xor) | Op::Select)
}

/// The sole users of a flag, one after another, each with the sign that the flag has in its result.
fn path_of(func: &Function, flag: Value) -> SmallVec<[(InstId, Sign); 8]> {
    let mut path = SmallVec::new();
    let (mut value, mut sign) = (flag, Sign::Plus);
    while let Some(user) = func.sole_user(value).filter(|_| path.len() < 4 * MAX_DEPTH as usize) {
        let is_flag = value == flag;
        sign = match func.op(user) {
            Op::Cast(CastOp::ZExt) if is_flag => Sign::Plus,
            Op::Cast(CastOp::SExt) if is_flag => Sign::Minus,
            Op::Binary(BinOp::Or | BinOp::Xor) => sign,
            Op::Select
                if is_flag
                    && func.args(user)[1] != flag
                    && func.as_int(func.args(user)[1]).is_some_and(|one| one.width() == 1 && one.is_one()) =>
            {
                sign
            }
            _ => {
                let is_value = |term: &&Term| term.value == value;
                let Some(term) = terms_of(func, user).and_then(|terms| terms.iter().find(is_value).copied()) else {
                    break;
                };
                sign * term.sign
            }
        };
        path.push((user, sign));
        value = func.result(user);
    }
    path
}
