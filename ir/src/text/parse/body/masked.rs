//! `llvm.masked.*`, lane by lane and without branches: a lane that is off accesses a spare stack slot instead.

use super::Body;
use super::locals::Operand;
use crate::{Access, Align, CastOp, Layout, Op, Shape, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transfer {
    Load,
    Store,
}

/// Where the lanes lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// As in a whole vector.
    Even,
    /// Those that are on follow each other.
    Packed,
    /// Each has a pointer of its own.
    Scattered,
}

impl Body<'_, '_> {
    /// `None` if the call does not have the intrinsic's form.
    pub fn masked(&mut self, transfer: Transfer, spacing: Spacing, args: &[Value], result: &Shape) -> Option<Operand> {
        // Up to LLVM 21 an alignment comes before the mask.
        let (mut data, mut pointers, mask) = match (transfer, args) {
            (Transfer::Load, &[pointers, .., mask, unloaded]) => (unloaded, pointers, mask),
            (Transfer::Store, &[data, pointers, .., mask]) => (data, pointers, mask),
            _ => return None,
        };
        let (ty, build) = (self.build.ty(data), &mut self.build);
        let fits = ty.is_vector()
            && ty.element_bits().is_multiple_of(8)
            && build.ty(mask) == ty.with_element(Type::I1)
            && build.ty(pointers) == if spacing == Spacing::Scattered { ty.with_element(Type::PTR) } else { Type::PTR }
            && *result == if transfer == Transfer::Load { ty.into() } else { Shape::Void };
        fits.then_some(())?;

        let (stride, access) = (ty.element().store_size(), Access::aligned(Align::ONE));
        let spare = build.stack_slot(Layout { size: stride.into(), align: Align::at_least(8) });
        for lane in 0..ty.lanes() {
            let is_on = build.extract_lane(mask, lane);
            let pointer = match spacing {
                Spacing::Even => build.offset(pointers, i64::from(lane) * i64::from(stride)),
                Spacing::Scattered => build.extract_lane(pointers, lane),
                Spacing::Packed => {
                    let step = build.cast(CastOp::ZExt, is_on, Type::I64);
                    let next = build.value(Op::PtrAdd { stride }, &[pointers, step], Type::PTR);
                    std::mem::replace(&mut pointers, next)
                }
            };
            let (pointer, given) = (build.select(is_on, pointer, spare), build.extract_lane(data, lane));
            if transfer == Transfer::Store {
                build.store(given, pointer, access);
            } else {
                let loaded = build.load(ty.element(), pointer, access);
                let chosen = build.select(is_on, loaded, given);
                data = build.insert_lane(data, chosen, lane);
            }
        }
        Some(if transfer == Transfer::Load { Operand::Value(data) } else { Operand::Void })
    }
}
