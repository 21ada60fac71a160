//! Scalar replacement of aggregates. Before: a stack object that is only accessed at constant offsets. After: one
//! object for each of its pieces, which `promote` then takes.
//!
//! The object is cut wherever an access starts or ends. An access that covers several pieces is taken apart, so
//! punning, partial overlap, `memcpy` and `memset` are all one case.

mod choices;
mod pieces;
mod rewrite;

use super::Subject;
use crate::{Function, InstId, Intrinsic, Op, Type};

/// How often the objects that a split has touched are looked at again. Each round follows one more `memcpy`.
const MAX_ROUNDS: usize = 8;

/// The bytes of the object that an instruction touches.
#[derive(Clone, Copy)]
struct Slice {
    inst: InstId,
    /// Which operand points into the object.
    operand: usize,
    start: u64,
    end: u64,
}

#[derive(Default)]
struct Uses {
    slices: Vec<Slice>,
    markers: Vec<InstId>,
    /// The `alloca`, and the instructions that add to its address.
    addresses: Vec<InstId>,
}

pub(super) fn run(subject: &mut Subject) {
    let func = &mut *subject.func;
    choices::load_before_choosing(func);
    for _ in 0..MAX_ROUNDS {
        let slots: Vec<InstId> = func.insts(func.entry()).filter(|&inst| func.slot_size(inst).is_some()).collect();
        let mut has_split_copy = false;
        for slot in slots {
            let Some(uses) = Uses::of(func, slot) else { continue };
            let Some(pieces) = pieces::cut(func, slot, &uses) else { continue };
            has_split_copy |=
                uses.slices.iter().any(|slice| matches!(func.op(slice.inst), Op::MemCopy(_) | Op::MemMove(_)));
            rewrite::split(func, slot, &uses, &pieces);
        }
        if !has_split_copy {
            break;
        }
    }
}

impl Uses {
    /// `None` if the address escapes, or an access is not plainly inside the object.
    fn of(func: &Function, slot: InstId) -> Option<Self> {
        let (size, mut uses) = (func.slot_size(slot)?, Self::default());
        let mut pending = smallvec::SmallVec::<[_; 8]>::from_elem((slot, 0i64), 1);
        while let Some((address, offset)) = pending.pop() {
            uses.addresses.push(address);
            for (inst, operand) in func.uses(func.result(address)).map(|at| func.use_site(at)) {
                let args = func.args(inst);
                let length = match (func.op(inst), operand) {
                    (Op::PtrAdd { stride }, 0) => {
                        pending.push((inst, offset.checked_add(func.as_i64(args[1])?.checked_mul(stride.into())?)?));
                        continue;
                    }
                    (Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => {
                        uses.markers.push(inst);
                        continue;
                    }
                    (Op::Load(access), _) if access.is_simple() => func.ty(func.result(inst)).store_size().into(),
                    (Op::Store(access), 1) if access.is_simple() => func.ty(args[0]).store_size().into(),
                    (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access), _) if access.is_simple() => {
                        func.as_u64(args[2])?
                    }
                    _ => return None,
                };
                let start = u64::try_from(offset).ok()?;
                let end = start.checked_add(length).filter(|&end| end <= size)?;
                uses.slices.push(Slice { inst, operand, start, end });
            }
        }
        uses.slices.sort_unstable_by_key(|slice| slice.inst);
        let copies_within = uses.slices.windows(2).any(|pair| pair[0].inst == pair[1].inst);
        (!copies_within).then_some(uses)
    }
}

impl Slice {
    /// The type that a load or store moves.
    fn ty(&self, func: &Function) -> Option<Type> {
        match func.op(self.inst) {
            Op::Load(_) => Some(func.ty(func.result(self.inst))),
            Op::Store(_) => Some(func.ty(func.args(self.inst)[0])),
            _ => None,
        }
    }

    fn reads(&self, func: &Function) -> bool {
        matches!((func.op(self.inst), self.operand), (Op::Load(_), _) | (Op::MemCopy(_) | Op::MemMove(_), 1))
    }
}
