//! Passes values through frame slots of their own.

use ir::{Access, Align, Builder, Function, InstId, Layout, Op, Type, Use, Value};

use super::returns_twice;

pub(super) fn is_frame_slot(func: &Function, inst: InstId) -> bool {
    matches!(func.op(inst), Op::Alloca { .. })
        && func.block_of(inst) == func.entry()
        && func.as_int(func.args(inst)[0]).is_some()
}

/// The instruction before which a use reads its value: for a phi, the end of the predecessor.
pub(super) fn place_of(func: &Function, at: Use) -> InstId {
    match func.use_site(at) {
        (phi, index) if func.op(phi) == Op::Phi => func.terminator(func.targets(phi)[index]),
        (user, _) => user,
    }
}

/// Makes each use load its value from a slot that is stored to at the definition. Uses of one value are adjacent.
pub(super) fn demote(func: &mut Function, uses: &[Use]) {
    let (mut slots, mut current) = (Vec::new(), None);
    for &at in uses {
        let (user, index) = func.use_site(at);
        let value = func.args(user)[index];
        if current.replace(value) != Some(value) {
            slots.push(Slot::holding(&mut Builder::after_definition(func, value), value));
        }
        let place = place_of(func, at);
        let loaded = slots[slots.len() - 1].load(&mut Builder::before(func, place));
        func.set_use(at, loaded);
    }
    returns_twice::preserve(func, &slots);
}

pub(super) struct Slot {
    pub address: Value,
    /// What first fills it.
    pub store: InstId,
    ty: Type,
    access: Access,
}

impl Slot {
    pub fn holding(build: &mut Builder, value: Value) -> Self {
        let ty = build.ty(value);
        let size = u64::from(ty.store_size());
        // Volatile, so that nothing forwards the store to the loads.
        let access = Access { volatile: true, ..Access::aligned(Align::at_least(size.min(8))) };
        let address = build.stack_slot(Layout { size, align: access.align });
        Self { address, store: build.store(value, address, access), ty, access }
    }

    pub fn load(&self, build: &mut Builder) -> Value {
        build.load(self.ty, self.address, self.access)
    }

    pub fn overwrite(&self, build: &mut Builder, value: Value) {
        build.store(value, self.address, self.access);
    }
}
