//! Places in the frame, for static allocas and for the selector's own use.

use ir::{Align, Diagnostic, Flags, Layout, Loc, Op, Result, Value};

use super::Selector;
use crate::Target;
use crate::machine::{Address, Area, Base, FrameNeeds};

impl<T: Target> Selector<'_, T> {
    /// The small ones come first, so that the most offsets are short, and buffers lie next to the stack guard.
    pub(super) fn place_allocas(&mut self) -> Result<()> {
        let func = self.func;
        let static_layout = |inst| match func.op(inst) {
            Op::Alloca { size, align } => {
                Some((Layout { size: size.saturating_mul(func.as_u64(func.args(inst)[0])?), align }, inst))
            }
            _ => None,
        };
        let mut allocas: Vec<_> = func.insts(func.entry()).filter_map(static_layout).collect();
        allocas.sort_by_key(|&(layout, inst)| (func.flags(inst).contains(Flags::STACK_GUARD), layout.size));
        for (layout, inst) in allocas {
            self.slots[func.result(inst)] = Some(self.new_slot(layout, func.loc(inst))?.offset as u32);
        }
        Ok(())
    }

    /// The address of `value`, if it is a static alloca or a constant offset into one.
    pub fn slot(&self, value: Value) -> Option<Address> {
        let (alloca, offset) = match self.func.expr(value)? {
            (Op::PtrAdd { stride }, &[base, index]) => (base, self.func.as_u64(index)?.checked_mul(stride.into())?),
            _ => (value, 0),
        };
        let offset = offset
            .checked_add(self.slots[alloca]?.into())
            .filter(|&end| end <= self.machine.frame.slot_bytes.into())?;
        Some(Address::new(Base::Frame(Area::Slots), offset as i32))
    }

    /// Sixteen aligned bytes, for a value to pass through within one selected instruction.
    pub fn scratch(&mut self) -> Address {
        let scratch = self.scratch.unwrap_or_else(|| self.small_slot(Layout { size: 16, align: Align::at_least(16) }));
        *self.scratch.insert(scratch)
    }

    pub(super) fn new_slot(&mut self, layout: Layout, loc: Loc) -> Result<Address> {
        FrameNeeds::check(layout.size.saturating_add(self.machine.frame.slot_bytes.into()), loc)?;
        Ok(self.small_slot(layout))
    }

    pub(super) fn small_slot(&mut self, Layout { size, align }: Layout) -> Address {
        let offset = align.round_up(self.machine.frame.slot_bytes.into());
        // Even an empty object has an address of its own.
        self.machine.frame.slot_bytes = (offset + size.max(1)) as u32;
        Address::new(Base::Frame(Area::Slots), offset as i32)
    }
}

impl FrameNeeds {
    pub(crate) fn check(bytes: u64, loc: Loc) -> Result<()> {
        if bytes > Self::MAX_BYTES.into() {
            return Err(Diagnostic::unsupported(
                loc,
                format_args!("a stack frame of more than {} bytes", Self::MAX_BYTES),
            ));
        }
        Ok(())
    }
}
