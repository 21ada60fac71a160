//! A pointer as a root, at most one scaled index, and a constant offset.

use crate::{Constant, Flags, Function, GlobalId, Op, Symbol, Value};

/// How many `PtrAdd`s are looked through.
const MAX_STEPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(GlobalId),
    Value(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub root: Root,
    /// With its stride.
    pub index: Option<(Value, u32)>,
    pub offset: i64,
    /// The index does not lead to a lower address.
    only_ascends: bool,
}

impl Address {
    pub fn of(func: &Function, mut pointer: Value) -> Self {
        let (mut index, mut offset, mut only_ascends) = (None, 0i64, true);
        for _ in 0..MAX_STEPS {
            let Some((Op::PtrAdd { stride }, &[base, step])) = func.expr(pointer) else { break };
            match func.as_i64(step) {
                Some(step) => offset = offset.wrapping_add(step.wrapping_mul(stride.into())),
                None if index.is_some() => break,
                None => {
                    let flags = func.def_inst(pointer).map_or(Flags::empty(), |inst| func.flags(inst));
                    (index, only_ascends) = (Some((step, stride)), flags.contains(Flags::NUW | Flags::INBOUNDS));
                }
            }
            pointer = base;
        }
        match func.as_constant(pointer) {
            Some(&Constant::Address(Symbol::Global(id), start)) => {
                Self { root: Root::Global(id), index, offset: offset.wrapping_add(start), only_ascends }
            }
            _ => Self { root: Root::Value(pointer), index, offset, only_ascends },
        }
    }

    /// How many bytes further `other` is, if that is a constant.
    pub fn distance_to(&self, other: &Self) -> Option<i64> {
        (self.root == other.root && self.index == other.index).then(|| other.offset.wrapping_sub(self.offset))
    }

    /// The SSA values that it is made of.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        let root = if let Root::Value(root) = self.root { Some(root) } else { None };
        root.into_iter().chain(self.index.map(|(index, _)| index))
    }

    /// Whether `size` bytes from here lie below `other` whatever its index is, as a field does below a later array.
    pub(super) fn ends_before(&self, size: u64, other: &Self) -> bool {
        let end = self.offset.checked_add_unsigned(size);
        self.root == other.root
            && self.index.is_none()
            && other.only_ascends
            && end.is_some_and(|end| end <= other.offset)
    }
}
