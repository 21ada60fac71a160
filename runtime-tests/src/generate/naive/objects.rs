//! Objects of C types, the pointers to them, and the paths to their scalars.

use ir::{Access, Align, Intrinsic, Layout, Op, Signedness, TbaaType, Type, Value};

use super::types::{CType, CTypeId, Kind};
use crate::generate::body::Body;
use crate::generate::memory::{Place, Region};
use crate::generate::palette::{machine_int, random_bytes};

const POINTER: Layout = Layout { size: 8, align: Align::at_least(8) };

/// A way to an object. Its scalars are all defined, and its padding may not be.
#[derive(Clone, Copy)]
pub struct Object {
    pub(super) ty: CTypeId,
    pub(super) handle: Handle,
    pub(super) roots: Roots,
}

#[derive(Clone, Copy)]
pub(super) enum Handle {
    /// The address of an object that dies with the scope.
    Owned {
        start: Value,
        has_lifetime: bool,
    },
    Address(Value),
    /// A variable that holds the address, and is loaded at each use.
    Variable(Value),
}

/// The objects that a pointer may lead into: a bit for each that only this function can reach, and one for all others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Roots(u64);

impl Roots {
    pub const SHARED: Self = Self(1);

    /// Those of a new object. Two objects may get the same bit, which only makes them seem to overlap.
    pub fn of(start: Value) -> Self {
        Self(2 << (start.as_u32() % 63))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A part of an object, with the TBAA path to it. A path starts anew at an array's element.
#[derive(Clone, Copy)]
struct Part {
    ty: CTypeId,
    address: Value,
    base: TbaaType,
    offset: u64,
}

/// Paths.
impl Body<'_, '_> {
    pub(super) fn c_type(&self, id: CTypeId) -> &CType {
        &self.unit().types[id.0]
    }

    pub(super) fn any_c_type(&mut self) -> CTypeId {
        let count = self.unit().types.len();
        CTypeId(self.rng.usize(..count))
    }

    pub(super) fn address_of(&mut self, object: Object) -> Value {
        match object.handle {
            Handle::Owned { start, .. } | Handle::Address(start) => start,
            Handle::Variable(variable) => {
                let access = self.pointer_access();
                self.build.load(Type::PTR, variable, access)
            }
        }
    }

    fn pointer_access(&mut self) -> Access {
        let node = self.program.aliasing.scalar(Type::PTR);
        Access { tbaa: Some(self.program.aliasing.tag(node, 0, node)), ..Access::aligned(POINTER.align) }
    }

    fn whole(&self, ty: CTypeId, address: Value) -> Part {
        Part { ty, address, base: self.c_type(ty).node, offset: 0 }
    }

    /// Whether the type is or holds one that `is_wanted` takes.
    fn holds(&self, ty: CTypeId, is_wanted: &impl Fn(CTypeId, &Kind) -> bool) -> bool {
        let kind = &self.c_type(ty).kind;
        is_wanted(ty, kind)
            || match kind {
                Kind::Scalar(_) => false,
                Kind::Struct(fields) => fields.iter().any(|&(field, _)| self.holds(field, is_wanted)),
                &Kind::Array(element, _) => self.holds(element, is_wanted),
            }
    }

    /// A part of some object that `suits`, and that object. The newest objects are the likeliest.
    fn find_part(
        &mut self,
        suits: impl Fn(&Object) -> bool,
        is_wanted: impl Fn(CTypeId, &Kind) -> bool,
    ) -> Option<(Part, Object)> {
        let fitting: Vec<_> =
            self.objects.iter().copied().filter(|it| suits(it) && self.holds(it.ty, &is_wanted)).collect();
        let last = fitting.len().checked_sub(1)?;
        let object = fitting[self.rng.usize(..=last).max(self.rng.usize(..=last))];
        let address = self.address_of(object);
        let mut part = self.whole(object.ty, address);
        while !is_wanted(part.ty, &self.c_type(part.ty).kind) {
            part = match self.c_type(part.ty).kind.clone() {
                Kind::Struct(mut fields) => {
                    fields.retain(|&(field, _)| self.holds(field, &is_wanted));
                    let field = self.pick(&fields);
                    self.field(part, field)
                }
                Kind::Array(element, length) => {
                    let index = self.index_below(length);
                    self.element(part, element, index)
                }
                Kind::Scalar(_) => unreachable!("the part holds what is wanted"),
            };
        }
        Some((part, object))
    }

    fn field(&mut self, part: Part, (ty, offset): (CTypeId, u64)) -> Part {
        let index = self.build.int(Type::I64, offset as i64);
        Part { ty, address: self.element_address(part.address, index, 1), offset: part.offset + offset, ..part }
    }

    fn element(&mut self, array: Part, element: CTypeId, index: Value) -> Part {
        let address = self.element_address(array.address, index, self.c_type(element).layout.size as u32);
        self.whole(element, address)
    }

    fn index_below(&mut self, length: u64) -> Value {
        let counter = self.counters.iter().rfind(|&&(_, bound)| bound <= length).map(|&(counter, _)| counter);
        let index = match counter.filter(|_| self.chance(80)) {
            Some(counter) => counter,
            None if self.height > 0 && self.chance(15) => {
                let ty = machine_int(&mut self.rng);
                self.lower(|body| body.below(ty, length as u32))
            }
            None => self.build.int(Type::I64, self.rng.u64(..length) as i64),
        };
        self.build.resize(index, Type::I64, Signedness::Signed)
    }

    fn place_of(&mut self, scalar: Part) -> Place {
        let CType { node, layout, .. } = *self.c_type(scalar.ty);
        let char = self.program.aliasing.char();
        let tbaa = match self.rng.u8(..12) {
            0 => None,
            1 => Some(self.program.aliasing.tag(char, 0, char)),
            2 => Some(self.program.aliasing.tag(node, 0, node)),
            _ => Some(self.program.aliasing.tag(scalar.base, scalar.offset, node)),
        };
        let access = Access { tbaa, volatile: self.chance(1), ..Access::aligned(layout.align) };
        Place { address: scalar.address, access, is_cell: false }
    }

    /// A scalar of this type in some object.
    pub fn typed_place(&mut self, ty: Type) -> Option<Place> {
        let (scalar, _) = self.find_part(|_| true, |_, kind| matches!(*kind, Kind::Scalar(own) if own == ty))?;
        Some(self.place_of(scalar))
    }

    /// The address of an object or a member of this type, in an object that `suits`.
    pub(super) fn pointer_to(&mut self, ty: CTypeId, suits: impl Fn(&Object) -> bool) -> (Value, Roots) {
        let (part, object) = self.find_part(suits, |found, _| found == ty).unwrap_or_else(|| {
            let start = self.new_object(ty, Self::initialize);
            (self.whole(ty, start), *self.objects.last().expect("one was just declared"))
        });
        (part.address, object.roots)
    }

    fn for_each_scalar(&mut self, part: Part, visit: fn(&mut Self, Type, Place)) {
        match self.c_type(part.ty).kind.clone() {
            Kind::Scalar(ty) => {
                let place = self.place_of(part);
                visit(self, ty, place);
            }
            Kind::Struct(fields) => fields.into_iter().for_each(|field| {
                let field = self.field(part, field);
                self.for_each_scalar(field, visit);
            }),
            Kind::Array(element, length) => (0..length).for_each(|index| {
                let index = self.build.int(Type::I64, index as i64);
                let element = self.element(part, element, index);
                self.for_each_scalar(element, visit);
            }),
        }
    }
}

/// The lives of objects.
impl Body<'_, '_> {
    pub fn bring_variables_into_scope(&mut self) {
        for (global, ty) in self.unit().variables.clone() {
            let handle = Handle::Address(self.global(global));
            self.objects.push(Object { ty, handle, roots: Roots::SHARED });
        }
    }

    /// The program's first statement.
    pub fn publish_variable(&mut self) {
        let address = self.address_of(self.objects[0]);
        self.set_published(address);
    }

    pub(super) fn declare_object(&mut self) {
        let ty = self.any_c_type();
        self.new_object(ty, Self::initialize);
    }

    /// `fill` must define each scalar.
    pub(super) fn new_object(&mut self, ty: CTypeId, fill: impl FnOnce(&mut Self, CTypeId, Value)) -> Value {
        let layout = self.c_type(ty).layout;
        let (start, has_lifetime) = (self.build.stack_slot(layout), self.chance(70));
        if has_lifetime {
            self.intrinsic(Intrinsic::LifetimeStart, &[start]);
        }
        fill(self, ty, start);
        self.objects.push(Object { ty, handle: Handle::Owned { start, has_lifetime }, roots: Roots::of(start) });
        start
    }

    /// Gives a value to each scalar of an object, whether it had one or not.
    pub(super) fn initialize(&mut self, ty: CTypeId, start: Value) {
        let CType { layout, ref kind, .. } = *self.c_type(ty);
        let way = if matches!(kind, Kind::Scalar(_)) && self.chance(80) { u8::MAX } else { self.rng.u8(..6) };
        let (access, size) = (Access::aligned(layout.align), self.build.int(Type::I64, layout.size as i64));
        let (op, source) = match way {
            0 => (Op::MemSet(access), if self.rng.bool() { self.build.zero(Type::I8) } else { self.operand(Type::I8) }),
            1 => (Op::MemCopy(access), self.constant_data(layout).start),
            // Two objects of one type are the same or apart.
            2 | 3 if let Some((other, _)) = self.find_part(|_| true, |found, _| found == ty) => {
                (self.pick(&[Op::MemCopy(access), Op::MemCopy(access), Op::MemMove(access)]), other.address)
            }
            _ => {
                return self.for_each_scalar(self.whole(ty, start), |body, ty, place| {
                    let value = body.lower(|body| body.operand(ty));
                    body.store_at(value, place);
                });
            }
        };
        self.build.inst(op, &[start, source, size], &[], &[]);
    }

    pub(super) fn assign_object(&mut self) {
        let ty = self.any_c_type();
        let (start, _) = self.pointer_to(ty, |_| true);
        self.initialize(ty, start);
    }

    /// Some objects are never read again, which leaves their last stores dead.
    pub fn end_object(&mut self, object: Object) {
        if let Handle::Owned { start, has_lifetime } = object.handle {
            if self.chance(80) {
                self.absorb_object(object);
            }
            if has_lifetime {
                self.intrinsic(Intrinsic::LifetimeEnd, &[start]);
            }
        }
    }

    pub fn absorb_object(&mut self, object: Object) {
        let start = self.address_of(object);
        self.for_each_scalar(self.whole(object.ty, start), |body, ty, place| {
            let value = body.build.load(ty, place.address, place.access);
            body.absorb(value);
        });
    }

    /// Lets accesses of any type reach the bytes of a scalar, as through a union.
    pub(super) fn pun_object(&mut self) {
        if let Some((scalar, _)) = self.find_part(|_| true, |_, kind| matches!(kind, Kind::Scalar(_)))
            && let CType { kind: Kind::Scalar(ty), layout, .. } = *self.c_type(scalar.ty)
        {
            self.regions.push(Region::shared(scalar.address, ty.store_size().into(), layout.align));
        }
    }

    fn constant_data(&mut self, Layout { size, align }: Layout) -> Region {
        let global = self.program.add_constant(random_bytes(&mut self.rng, size), align);
        Region::shared(self.global(global), size, align)
    }

    pub(super) fn look_up_constant(&mut self) {
        let (table, ty) = (self.constant_data(Layout { size: 32, ..POINTER }), machine_int(&mut self.rng));
        let entry = self.window_in(table, ty.store_size().into(), Align::ONE);
        self.pool.push(self.build.load(ty, entry.start, Access::aligned(entry.align)));
    }
}

/// Pointers.
impl Body<'_, '_> {
    /// One that may point to either of two objects.
    pub(super) fn declare_pointer(&mut self) {
        let ty = self.any_c_type();
        let (mut address, mut roots) = self.pointer_to(ty, |_| true);
        if self.chance(70) {
            let ((other, other_roots), condition) = (self.pointer_to(ty, |_| true), self.condition(Type::I1));
            roots = roots.and(other_roots);
            address = match self.rng.bool() {
                true => self.build.select(condition, address, other),
                false => self.if_else(condition, &[address], |_, holds| vec![if holds { address } else { other }])[0],
            };
        }
        self.keep_pointer(ty, address, roots);
    }

    pub(super) fn keep_pointer(&mut self, ty: CTypeId, address: Value, roots: Roots) {
        let mut handle = Handle::Address(address);
        if self.chance(70) {
            let (variable, access) = (self.build.stack_slot(POINTER), self.pointer_access());
            self.build.store(address, variable, access);
            handle = Handle::Variable(variable);
        }
        self.objects.push(Object { ty, handle, roots });
    }

    /// Points a variable at an object that is older, and so outlives it, and that it may have pointed to anyway.
    pub(super) fn redirect_pointer(&mut self) {
        let is_variable = |object: &Object| matches!(object.handle, Handle::Variable(_));
        let Some(index) = self.objects.iter().rposition(is_variable) else { return self.declare_pointer() };
        let newer = self.objects.split_off(index);
        let Object { ty, handle: Handle::Variable(variable), roots } = newer[0] else {
            unreachable!("it was found so")
        };
        // It may have become shared only since an earlier use in the same loop, which must not see a shared object.
        let allowed = if roots == Roots::SHARED { roots } else { Roots(roots.0 & !Roots::SHARED.0) };
        if let Some((part, _)) = self.find_part(|object| object.roots.and(allowed) == allowed, |found, _| found == ty) {
            let access = self.pointer_access();
            self.build.store(part.address, variable, access);
        }
        self.objects.extend(newer);
    }

    fn published(&mut self) -> Object {
        let (global, ty) = self.unit().published;
        Object { ty, handle: Handle::Variable(self.global(global)), roots: Roots::SHARED }
    }

    fn set_published(&mut self, address: Value) {
        let (variable, access) = (self.global(self.unit().published.0), self.pointer_access());
        self.build.store(address, variable, access);
    }

    pub(super) fn follow_published(&mut self) {
        let published = self.published();
        let handle = Handle::Address(self.address_of(published));
        self.objects.push(Object { handle, ..published });
        self.read_modify_write();
    }

    /// Lets an object escape for a while, so that callees reach it without being given it.
    pub(super) fn publish(&mut self) {
        let published = self.published();
        let (before, (address, roots)) = (self.address_of(published), self.pointer_to(published.ty, |_| true));
        let escaping = self.objects.iter_mut().filter(|object| object.roots.overlaps(roots));
        escaping.for_each(|object| object.roots = object.roots.and(Roots::SHARED));
        self.set_published(address);

        let (scope, exit) = (self.scope(), self.exit.take());
        self.nested(|body| {
            body.statements(1);
            if body.rng.bool() { body.call_helper() } else { body.follow_published() }
        });
        self.exit = exit;
        self.leave(scope);
        self.set_published(before);
    }
}
