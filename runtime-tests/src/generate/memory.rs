//! Addresses, and all that reads or writes memory.

use ir::{
    Access, Align, AtomicOrdering, BinOp, CastOp, Flags, Intrinsic, Layout, Op, RmwOp, Signedness, Type, UnOp, Value,
};
use strum::IntoEnumIterator;

use super::body::Body;
use super::floats::ARITHMETIC_OPS;
use super::integers::PLAIN_OPS;
use super::palette::machine_int;

/// Every variable of the program has at least this many bytes.
pub(super) const MAX_ACCESS_BYTES: u64 = 64;

/// Defined bytes, which any access may overlap with any other.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub start: Value,
    pub size: u64,
    pub align: Align,
    /// It dies with the scope, so its contents are absorbed then.
    pub is_local: bool,
}

impl Region {
    pub fn shared(start: Value, size: u64, align: Align) -> Self {
        Self { start, size, align, is_local: false }
    }
}

/// Memory that is accessed as one type only, so it may hold padding bits and any NaN.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub address: Value,
    pub ty: Type,
    pub align: Align,
}

/// Where a load or store goes.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: Value,
    pub access: Access,
    pub is_cell: bool,
}

/// Whether any bytes make a value of the type, and a store of it defines all of its bytes.
pub(super) fn suits_any_memory(ty: Type) -> bool {
    ty.element_bits().is_multiple_of(8) && ty != Type::F80 && u64::from(ty.store_size()) <= MAX_ACCESS_BYTES
}

/// Addresses.
impl Body<'_, '_> {
    /// `size` bytes somewhere in a region, aligned to `unit` at least.
    pub fn window(&mut self, size: u64, unit: Align) -> Region {
        let fits = |region: &&Region| region.size >= size && region.align >= unit;
        let region = *self.rng.choice(self.regions.iter().filter(fits).collect::<Vec<_>>()).expect("a variable fits");
        self.window_in(region, size, unit)
    }

    pub fn window_in(&mut self, mut region: Region, size: u64, unit: Align) -> Region {
        for _ in 0..self.pick(&[0, 1, 1, 1, 1, 1, 2, 3]) {
            let slack = region.size - size;
            let (start, step, most) = match self.rng.u8(..20) {
                _ if slack < unit.bytes() => break,
                0..14 => {
                    let offset = self.rng.u64(..=slack / unit.bytes()) * unit.bytes();
                    (self.displaced(region.start, offset as i64), offset, offset)
                }
                14..19 => self.indexed(region.start, unit, slack),
                _ => {
                    let (other, condition) = (self.displaced(region.start, unit.bytes() as i64), self.value(Type::I1));
                    (self.build.select(condition, region.start, other), unit.bytes(), unit.bytes())
                }
            };
            region = Region::shared(start, region.size - most, region.align.at_offset(step));
        }
        Region::shared(region.start, size, region.align)
    }

    fn displaced(&mut self, pointer: Value, bytes: i64) -> Value {
        match self.rng.u8(..20) {
            0 => {
                let address = self.build.cast(CastOp::PtrToInt, pointer, Type::I64);
                let address = self.build.binary_imm(BinOp::Add, address, bytes);
                self.build.cast(CastOp::IntToPtr, address, Type::PTR)
            }
            1 => {
                // Out of bounds and back, past the edges of displacements.
                let detour = self.pick(&[-128, 127, 1 << 31, -(1 << 31), 1 << 40]);
                let outside = self.build.offset(pointer, detour);
                self.build.offset(outside, bytes - detour)
            }
            _ => {
                let index = self.build.int(Type::I64, bytes);
                self.element_address(pointer, index, 1)
            }
        }
    }

    /// Adds a variable index. Also returns the stride, and the most bytes that it may add.
    fn indexed(&mut self, pointer: Value, unit: Align, slack: u64) -> (Value, u64, u64) {
        let stride = Some(unit.bytes() * self.pick(&[1, 1, 1, 2, 3, 4, 8])).filter(|&stride| stride <= slack);
        let stride = stride.unwrap_or(unit.bytes());
        let count = 1 << (slack / stride + 1).min(64).ilog2();
        let ty = machine_int(&mut self.rng);
        let index = self.below(ty, count);
        let most = u64::from(count - 1) * stride;
        let (base, index) = if self.chance(15) {
            let negative = self.build.neg(index);
            (self.build.offset(pointer, most as i64), self.build.resize(negative, Type::I64, Signedness::Signed))
        } else if self.chance(25) {
            // An addend that selection moves into the displacement. The base may lie outside the object.
            let (addend, index) = (self.pick(&[1, -3, 100]), self.convert_integer(index, Type::I64));
            let (base, index) =
                (self.build.offset(pointer, -addend * stride as i64), self.build.binary_imm(BinOp::Add, index, addend));
            return (self.build.value(Op::PtrAdd { stride: stride as u32 }, &[base, index], Type::PTR), stride, most);
        } else {
            (pointer, self.convert_integer(index, Type::I64))
        };
        (self.element_address(base, index, stride as u32), stride, most)
    }

    /// The result must stay in the object.
    pub fn element_address(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        let inst = self.build.inst(Op::PtrAdd { stride }, &[pointer, index], &[Type::PTR], &[]);
        if self.rng.bool() {
            self.build.set_flags(inst, Flags::INBOUNDS | Flags::NSW);
        }
        self.build.result(inst)
    }

    /// Two pointers into one region, which makes their order and distance known.
    fn related_pointers(&mut self) -> [Value; 2] {
        let region = self.window(16, Align::ONE);
        [(); 2].map(|()| self.window_in(region, 1, Align::ONE).start)
    }

    pub fn pointer_compare(&mut self, ty: Type) -> Option<Value> {
        let [a, b] = (ty == Type::I1).then(|| self.related_pointers())?;
        let predicate = self.int_predicate().unsigned();
        Some(self.build.icmp(predicate, a, b))
    }

    pub fn pointer_difference(&mut self, ty: Type) -> Option<Value> {
        let pointers = ty.is_int().then(|| self.related_pointers())?;
        let [a, b] = pointers.map(|pointer| self.build.cast(CastOp::PtrToInt, pointer, Type::I64));
        let difference = self.build.sub(a, b);
        Some(self.convert_integer(difference, ty))
    }
}

/// Loads and stores.
impl Body<'_, '_> {
    fn place(&mut self, ty: Type) -> Option<Place> {
        if self.is_naive()
            && self.chance(65)
            && let Some(place) = self.typed_place(ty)
        {
            return Some(place);
        }
        let (size, suits_regions) = (u64::from(ty.store_size()), suits_any_memory(ty));
        let cell = self.rng.choice(self.cells.iter().copied().filter(|cell| cell.ty == ty).collect::<Vec<_>>());
        let (address, align, is_cell) = match cell.filter(|_| !suits_regions || self.chance(60)) {
            Some(cell) => (cell.address, cell.align, true),
            None => {
                let unit = if self.chance(75) { Align::at_least(size.min(16)) } else { Align::ONE };
                let window = suits_regions.then(|| self.window(size, unit))?;
                (window.start, window.align, false)
            }
        };
        Some(Place { address, access: Access { volatile: self.volatile(), ..Access::aligned(align) }, is_cell })
    }

    /// A volatile access keeps an object in memory, so a naive program has fewer.
    fn volatile(&mut self) -> bool {
        self.chance(if self.is_naive() { 1 } else { 6 })
    }

    pub fn store_at(&mut self, value: Value, place: Place) {
        let value = if place.is_cell { value } else { self.hide_nan_bits(value) };
        self.build.store(value, place.address, place.access);
    }

    pub fn load(&mut self, ty: Type) -> Option<Value> {
        let place = self.place(ty)?;
        Some(self.build.load(ty, place.address, place.access))
    }

    /// A load whose user comes later, maybe after a store or a call.
    pub fn early_load(&mut self) {
        let ty = self.any_type();
        let value = self.load(ty);
        self.pool.extend(value);
    }

    pub fn store(&mut self) {
        let ty = self.any_type();
        let Some(place) = self.place(ty) else { return self.new_cell_of(ty) };
        let value = self.operand(ty);
        self.store_at(value, place);
    }

    pub fn read_modify_write(&mut self) {
        let ty = self.any_type();
        let Some(place) = self.place(ty) else { return self.new_cell_of(ty) };
        let shifts = ty.element().is_int() && self.chance(15);
        let operand = if shifts { self.shift_amount(ty) } else { self.operand(ty) };
        let old = self.build.load(ty, place.address, place.access);
        self.maybe_interfere(ty, place);
        let new = match self.rng.u8(..10) {
            _ if shifts => self.build.binary(
                super::palette::pick(&mut self.rng, &[BinOp::Shl, BinOp::LShr, BinOp::AShr]),
                old,
                operand,
            ),
            order => {
                let op = if ty.element().is_int() { self.pick(&PLAIN_OPS) } else { self.pick(&ARITHMETIC_OPS) };
                match order {
                    0 if ty.element().is_int() => self.complement(old, operand),
                    0..3 => self.build.binary(op, operand, old),
                    _ => self.build.binary(op, old, operand),
                }
            }
        };
        self.maybe_interfere(ty, place);
        self.store_at(new, place);
        for value in [old, new] {
            if self.chance(12) {
                self.pool.push(value);
            }
        }
    }

    /// A unary operation in place of a binary one, which leaves `spare` over.
    fn complement(&mut self, value: Value, spare: Value) -> Value {
        self.pool.push(spare);
        match self.rng.u8(..5) {
            0 => self.build.unary(UnOp::Abs, value),
            1 | 2 => self.build.not(value),
            _ => self.build.neg(value),
        }
    }

    /// An access that makes it wrong to fuse those around it.
    fn maybe_interfere(&mut self, ty: Type, place: Place) {
        match self.rng.u8(..20) {
            0 => self.store(),
            1 => {
                let value = self.operand(ty);
                self.store_at(value, place);
            }
            2 => self.pool.push(self.build.load(ty, place.address, place.access)),
            _ => {}
        }
    }

    /// `memcpy`, `memmove` or `memset`, of a constant or a variable length.
    pub fn bulk_memory(&mut self) {
        let largest = self.regions.iter().map(|region| region.size).max().unwrap_or(0);
        let most = if self.chance(70) { self.rng.u64(..=32) } else { self.rng.u64(..=largest / 2) };
        let length = match self.chance(25) {
            true => self.below(Type::I64, most as u32 + 1),
            false => self.build.int(Type::I64, most as i64),
        };
        let volatile = self.volatile();
        let access = |align| Access { volatile, ..Access::aligned(align) };
        let (op, to, source) = match self.rng.u8(..3) {
            0 => {
                let to = self.window(most, Align::ONE);
                (Op::MemSet(access(to.align)), to.start, self.operand(Type::I8))
            }
            1 => {
                let [to, from] = [(); 2].map(|()| self.window(most, Align::ONE));
                (Op::MemMove(access(to.align.min(from.align))), to.start, from.start)
            }
            _ => {
                let both = self.window(2 * most, Align::ONE);
                let mut halves = [both.start, self.build.offset(both.start, most as i64)];
                self.rng.shuffle(&mut halves);
                (Op::MemCopy(access(both.align.at_offset(most))), halves[0], halves[1])
            }
        };
        self.build.inst(op, &[to, source, length], &[], &[]);
    }

    pub fn atomic(&mut self) {
        use AtomicOrdering::*;
        let ty = machine_int(&mut self.rng);
        let align = Align::at_least(ty.store_size().into());
        let address = match self.program.dialect.is_for_cpu() {
            true => self.window(align.bytes(), align).start,
            false => self.window_in(self.regions[0], align.bytes(), align).start,
        };
        let access = |ordering| Access { atomic: Some(ordering), ..Access::aligned(align) };
        let any = access(self.pick(&[Monotonic, Acquire, Release, AcqRel, SeqCst]));
        match self.rng.u8(..8) {
            0 | 1 => {
                let ordering = self.pick(&[Unordered, Monotonic, Acquire, SeqCst]);
                self.pool.push(self.build.load(ty, address, access(ordering)));
            }
            2 | 3 => {
                let (value, ordering) = (self.operand(ty), self.pick(&[Unordered, Monotonic, Release, SeqCst]));
                self.build.store(value, address, access(ordering));
            }
            4 | 5 => {
                let op = self.rng.choice(RmwOp::iter().filter(|op| !op.is_float()).collect::<Vec<_>>());
                let args = [address, self.operand(ty)];
                let old = self.build.value(Op::AtomicRmw(op.expect("there are some"), any), &args, ty);
                if self.chance(70) {
                    self.pool.push(old);
                }
            }
            6 => {
                let expected = if self.rng.bool() {
                    self.build.load(ty, address, Access::aligned(align))
                } else {
                    self.operand(ty)
                };
                let args = [address, expected, self.operand(ty)];
                let (old, succeeded) = self.build.pair(Op::CmpXchg(any), &args, [ty, Type::I1]);
                self.pool.extend([old, succeeded]);
            }
            _ => {
                let fence = Op::Fence {
                    ordering: self.pick(&[Acquire, Release, AcqRel, SeqCst]),
                    scope: if self.chance(20) { ir::SyncScope::SingleThread } else { ir::SyncScope::System },
                };
                self.build.inst(fence, &[], &[], &[]);
            }
        }
    }

    /// An intrinsic that must change nothing.
    pub fn hint(&mut self) {
        if self.rng.bool() {
            let address = self.window(1, Align::ONE).start;
            let [writes, locality, is_data] =
                [self.rng.i64(0..2), self.rng.i64(0..4), 1].map(|arg| self.build.int(Type::I32, arg));
            self.intrinsic(Intrinsic::Prefetch, &[address, writes, locality, is_data]);
        } else {
            let small = self.below(Type::I32, 16);
            let is_small = self.build.icmp_imm(ir::IntPredicate::Ult, small, 16);
            self.intrinsic(Intrinsic::Assume, &[is_small]);
            self.pool.push(small);
        }
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Value]) {
        self.build.inst(Op::Intrinsic(intrinsic), args, &[], &[]);
    }
}

/// Objects on the stack.
impl Body<'_, '_> {
    pub fn new_cell(&mut self) {
        let ty = self.any_type();
        self.new_cell_of(ty);
    }

    fn new_cell_of(&mut self, ty: Type) {
        let value = self.value(ty);
        self.new_cell_holding(value);
    }

    pub fn new_cell_holding(&mut self, value: Value) {
        let ty = self.build.ty(value);
        let layout = self.program.module.data_layout.layout_of(ty);
        let address = self.build.stack_slot(layout);
        self.build.store(value, address, Access::aligned(layout.align));
        self.cells.push(Cell { address, ty, align: layout.align });
    }

    fn stack_alignment(&mut self) -> Align {
        Align::at_least(self.pick(&[1, 4, 8, 8, 16, 16, 16, 32, 64, 256]))
    }

    pub fn new_stack_region(&mut self) {
        let (size, align) = (self.rng.u64(1..=MAX_ACCESS_BYTES), self.stack_alignment());
        // Unused bytes make for long displacements, and for frames of several pages.
        let padding = self.pick(&[0, 0, 0, 0, 0, 0, 256, 8192]);
        let slot = self.build.stack_slot(Layout { size: padding + size, align });
        let has_lifetime = self.chance(30);
        let scope = self.scope();
        if has_lifetime {
            self.intrinsic(Intrinsic::LifetimeStart, &[slot]);
        }
        let start = self.build.offset(slot, self.rng.i64(0..2) * padding as i64);
        self.adopt(start, size, align);
        if has_lifetime {
            self.store();
            self.read_modify_write();
            self.leave(scope);
            self.intrinsic(Intrinsic::LifetimeEnd, &[slot]);
        }
    }

    pub fn dynamic_stack_region(&mut self) {
        let saved = self.chance(70).then(|| self.build.value(Op::Intrinsic(Intrinsic::StackSave), &[], Type::PTR));
        let (size, least, align) = (self.pick(&[1, 4, 12]), self.rng.u64(1..=5), self.stack_alignment());
        let bound = self.pick(&[4, 16, 1024]);
        let extra = self.below(Type::I64, bound);
        let count = self.build.binary_imm(BinOp::Add, extra, least as i64);
        let start = self.build.value(Op::Alloca { size, align }, &[count], Type::PTR);

        let scope = self.scope();
        self.adopt(start, size * least, align);
        self.nested(|body| body.statements(3));
        self.leave(scope);
        if let Some(saved) = saved {
            self.intrinsic(Intrinsic::StackRestore, &[saved]);
        }
    }

    /// Fills new memory, and makes a region of it. Its alignment goes into the checksum too.
    fn adopt(&mut self, start: Value, size: u64, align: Align) {
        let (from, length) = (self.window(size, Align::ONE), self.build.int(Type::I64, size as i64));
        self.build.inst(Op::MemCopy(Access::aligned(align.min(from.align))), &[start, from.start, length], &[], &[]);
        if align.bytes() > 8 && !self.is_naive() {
            let address = self.build.cast(CastOp::PtrToInt, start, Type::I64);
            let misalignment = self.build.binary_imm(BinOp::And, address, align.bytes() as i64 - 1);
            self.absorb(misalignment);
        }
        self.regions.push(Region { start, size, align, is_local: true });
    }
}
