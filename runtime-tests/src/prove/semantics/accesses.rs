//! The instructions on memory, and what makes them undefined.
//!
//! The unknown object has no known bounds. Instead one unknown address in it is unmapped and one is read-only,
//! between two unknown calls. So a pass is caught that reads or writes a byte which the function did not at that time.

use anyhow::{Context, Result, bail, ensure};
use ir::{Access, Align, Flags, Function, InstId, Layout, Op, POINTER_BITS, Signedness, Type};

use super::lane::lanes_from;
use super::memory::{Content, Write};
use super::{Lane, Lanes, ObjectId, Run, integers};
use crate::prove::logic::{Question, Role, Term};

/// No pass turns a longer copy into loads and stores.
const MAX_EXPANDED_COPY: u64 = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Write,
}

impl Run<'_> {
    pub(super) fn access(&mut self, func: &Function, inst: InstId, args: &[Lanes]) -> Result<Vec<Lanes>> {
        let op = func.op(inst);
        if let Op::Load(access) | Op::Store(access) | Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) =
            op
        {
            ensure!(access.atomic.is_none(), "atomics");
            if access.tbaa.is_some() {
                self.doubts("type-based aliasing");
            }
            if access.volatile {
                let types = func.results(inst).chain(func.args(inst).iter().copied()).map(|value| func.ty(value));
                self.volatile_access(types.collect(), args);
            }
        }
        match op {
            Op::Alloca { size, align } => {
                let size = args[0][0].bits.as_u64().and_then(|count| count.checked_mul(size));
                let size = size.context("stack objects of a variable size")?;
                return Ok(vec![vec![self.memory.objects.allocate(func.id, inst, Layout { size, align })?]]);
            }
            Op::Load(access) => {
                let mut lanes = self.load(func.ty(func.result(inst)), args[0][0], access);
                self.apply_range(func.notes.ranges.get(&inst), &mut lanes);
                if func.flags(inst).contains(Flags::NOUNDEF) {
                    self.require_defined(&mut lanes);
                }
                return Ok(vec![lanes]);
            }
            Op::Store(access) => self.store(func.ty(func.args(inst)[0]), &args[0], args[1][0], access),
            Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => self.write_range(op, args),
            Op::InlineAsm(_) => bail!("inline assembly"),
            Op::VaArg => bail!("variadic functions"),
            Op::LandingPad { .. } => bail!("unwinding"),
            _ => bail!("atomics"),
        }
        Ok(Vec::new())
    }

    fn load(&mut self, ty: Type, pointer: Lane, access: Access) -> Lanes {
        let pointer = self.checked(pointer, word(ty.store_size().into()), access.align, Use::Read);
        let size = unit_size(ty);
        let unit = |at| {
            let stored = self.memory.load(self.path.memory, step(pointer, at), size);
            let other = access.volatile.then(|| Lane::ask(Question::Volatile(at), &[self.path.calls], 8 * size));
            other.map_or(stored, |other| Lane::choose(other.poison, stored, Lane::defined(other.bits)))
        };
        let units: Lanes = (0..ty.store_size()).step_by(size as usize).map(unit).collect();
        let lanes = self.using(&lanes_from(&units, 0, ty));
        self.leave_out_mixed_lanes(ty, &lanes);
        lanes
    }

    /// The bits that fill the last byte are zeros, as in the interpreter.
    fn store(&mut self, ty: Type, lanes: &[Lane], pointer: Lane, access: Access) {
        let pointer = self.checked(pointer, word(ty.store_size().into()), access.align, Use::Write);
        let (size, whole) = (unit_size(ty), Lane::join(lanes));
        let is_packed = !ty.element_bits().is_multiple_of(8);
        let padded = [whole.with_bits(whole.bits.zext(8 * ty.store_size()))];
        for (index, &unit) in (0..).zip(if is_packed { &padded } else { lanes }) {
            self.link(pointer, ObjectId::candidates(unit));
            self.write(step(pointer, index * size), word(size.into()), Content::Value(unit));
        }
    }

    /// `memcpy`, `memmove` or `memset`.
    pub(super) fn write_range(&mut self, op: Op, args: &[Lanes]) {
        let (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)) = op else { unreachable!("it is bulk") };
        let size = self.settled(&args[2]).bits;
        let to = self.checked(args[0][0], size, access.align, Use::Write);
        if let Op::MemSet(_) = op {
            return self.write(to, size, Content::Fill(args[1][0].slice(0, 8)));
        }
        let from = self.checked(args[1][0], size, access.align, Use::Read);
        if let Op::MemCopy(_) = op {
            let overlap = to.bits.distance_from(from.bits).below(size) | from.bits.distance_from(to.bits).below(size);
            self.undefined_if(overlap & !to.bits.equals(from.bits));
        }
        if let (true, Some(count @ ..=MAX_EXPANDED_COPY)) = (self.semantics.copies_no_poison, size.as_u64()) {
            let poison = (0..count as u32).map(|at| self.memory.load(self.path.memory, step(from, at), 1).poison);
            let poison = Term::any(poison.collect::<Vec<_>>());
            self.left_out = self.left_out | self.path.reached & poison;
        }
        let held = ObjectId::candidates(from).into_iter().flat_map(|id| self.memory.objects.linked_from(id));
        self.link(to, held.collect::<Vec<_>>());
        self.write(to, size, Content::Copy(from));
    }

    /// The start or the end of a lifetime.
    pub(super) fn forget_contents(&mut self, pointer: Lane) {
        for id in ObjectId::candidates(pointer) {
            if let Some(object) = self.memory.objects.get(id).filter(|_| self.memory.objects.is_stack(id)) {
                let size = id.is_that_of(pointer).choose(word(object.size), word(0));
                self.write(Lane { object: id.term(), ..Lane::defined(object.start) }, size, Content::Junk);
            }
        }
    }

    fn write(&mut self, pointer: Lane, size: Term, content: Content) {
        let write = Write { reached: self.path.reached, pointer, size, content };
        self.path.memory = self.memory.write(self.path.memory, write);
    }

    /// Lets the world know the pointer.
    pub(super) fn expose(&mut self, pointer: Lane) {
        self.link(Lane::defined(pointer.bits), ObjectId::candidates(pointer));
    }

    fn link(&mut self, holder: Lane, held: impl IntoIterator<Item = ObjectId>) {
        for inner in held {
            ObjectId::candidates(holder).into_iter().for_each(|outer| self.memory.objects.link(outer, inner));
        }
        if !self.memory.objects.exposed.is_empty() {
            self.doubts("stack objects that escape");
        }
    }

    /// The pointer as it is used. An access of no bytes is always defined.
    fn checked(&mut self, pointer: Lane, size: Term, align: Align, used: Use) -> Lane {
        let pointer = self.pick(&[pointer], Role::Choice)[0];
        let (pointer, address) = (self.memory.objects.resolve(pointer), pointer.bits);
        let is_write = Term::truth(used == Use::Write);
        let covers = |byte: Term| byte.distance_from(address).below(size);
        let [unmapped, read_only] =
            [Question::Unmapped, Question::ReadOnly].map(|it| Lane::ask(it, &[], POINTER_BITS).bits);
        let now = self.path.writing_calls;
        let is_protected = now.equals(Lane::ask(Question::WhenProtected, &[], now.width()).bits);
        let is_refused = |id: ObjectId| match self.memory.objects.get(id) {
            Some(object) => {
                // The model's address may happen to be aligned, where another that the object could have is not.
                let needs_luck = Term::truth(align > object.align && !self.reads_addresses);
                !object.holds(address, size) | is_write & Term::truth(object.is_constant) | needs_luck
            }
            None => covers(word(0)) | is_protected & (covers(unmapped) | is_write & covers(read_only)),
        };
        let is_refused =
            Term::any(ObjectId::candidates(pointer).into_iter().map(|id| id.is_that_of(pointer) & is_refused(id)));
        for fault in [pointer.poison, is_misaligned(address, align), is_refused] {
            self.undefined_if(fault & !size.is_zero());
        }
        pointer
    }

    /// `inbounds` is checked against the bounds of a known object. Of any other it says that the address is not null.
    pub(super) fn offset_pointer(&mut self, base: Lane, index: Lane, stride: u32, flags: Flags) -> Lane {
        let offset = index.bits * word(stride.into());
        let address = base.bits.offset_by(offset);
        let scaling_wraps = |signedness| {
            let width = POINTER_BITS + u32::BITS + 1;
            let exact = index.bits.resize(signedness, width) * Term::number(width, stride.into());
            !exact.equals(offset.resize(signedness, width))
        };
        let is_outside = |id: ObjectId| match self.memory.objects.get(id) {
            Some(object) => !object.holds(address, word(0)) | !object.holds(base.bits, word(0)),
            None => address.is_zero() | base.bits.is_zero(),
        };
        let leaves_object =
            || Term::any(ObjectId::candidates(base).into_iter().map(|id| id.is_that_of(base) & is_outside(id)));
        let goes_down = address.below(base.bits);
        let promises: [(Flags, &dyn Fn() -> Term); 3] = [
            (Flags::NUW, &|| scaling_wraps(Signedness::Unsigned) | goes_down),
            (Flags::NSW | Flags::INBOUNDS, &|| scaling_wraps(Signedness::Signed) | goes_down ^ offset.sign()),
            (Flags::INBOUNDS, &|| leaves_object() & !offset.is_zero()),
        ];
        Lane { object: base.object, ..integers::promising(address, flags, promises) }
            .poison_if(base.poison | index.poison)
    }
}

pub(super) fn is_misaligned(address: Term, align: Align) -> Term {
    !(address & word(align.bytes() - 1)).is_zero()
}

fn word(value: u64) -> Term {
    Term::number(POINTER_BITS, value)
}

fn step(pointer: Lane, bytes: u32) -> Lane {
    pointer.with_bits(pointer.bits + word(bytes.into()))
}

/// How many bytes are poison or not together: those of a lane, or of all lanes if they share bytes.
fn unit_size(ty: Type) -> u32 {
    if ty.element_bits().is_multiple_of(8) { ty.element().store_size() } else { ty.store_size() }
}
