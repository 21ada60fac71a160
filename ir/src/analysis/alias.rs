//! Which memory an instruction reads and writes, and whether two pieces of memory may overlap.
//!
//! An answer is about one value of each SSA name: whoever compares accesses from different rounds of a loop must see
//! to it that one of the two addresses is the same in both rounds.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::address::{Address, Root};
use crate::{
    Access, AtomicOrdering, CastOp, Constant, Def, FnAttrs, Function, GlobalId, GlobalKind, InstId, Intrinsic, Module,
    Op, ParamAttrs, Symbol, TbaaTag, Value,
};

/// How many values the search for a pointer's object visits.
const MAX_ORIGINS: usize = 24;

/// Stays true while a pass moves, merges and removes instructions.
pub struct Aliases<'m> {
    module: &'m Module,
    /// The pointers that code elsewhere, or a load, may get hold of.
    escaped: EntitySet<Value>,
    /// The parameters that are `noalias` or `byval`.
    exclusive: EntitySet<Value>,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub address: Address,
    /// `None` if it is not known how far they reach.
    pub size: Option<u64>,
    pub tbaa: Option<TbaaTag>,
    pub object: Object,
}

/// What a pointer is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// An `alloca`.
    Stack(Value),
    /// A `noalias` or `byval` parameter, or the `noalias` result of a call.
    Exclusive(Value),
    Global(GlobalId),
    /// Any other parameter, so nothing that the function has made.
    Argument,
    /// Anything that has escaped.
    Foreign,
    Unknown,
}

/// The memory that an instruction may read, or that it may write.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    Nothing,
    At(Location),
    /// All that a callee can get at.
    Escaped,
    /// All that another thread can get at, which is all but the stack objects that have not escaped.
    Shared,
    Everything,
}

impl<'m> Aliases<'m> {
    pub fn new(module: &'m Module, func: &Function) -> Self {
        let (mut exclusive, mut values) = (EntitySet::new(), func.params());
        for param in &func.signature.params {
            for value in values.by_ref().take(param.types().count()) {
                if param.attrs.contains(ParamAttrs::NOALIAS) || param.byval.is_some() {
                    exclusive.insert(value);
                }
            }
        }
        Self { module, escaped: escaped_pointers(func), exclusive }
    }

    pub fn location(&self, func: &Function, pointer: Value, size: Option<u64>, tbaa: Option<TbaaTag>) -> Location {
        let address = Address::of(func, pointer);
        let object = match address.root {
            Root::Global(id) => self.global(id),
            Root::Value(root) => self.object(func, root),
        };
        Location { address, size, tbaa, object }
    }

    /// The bytes that a load reads, or that a store or a bulk operation writes, whether or not it is atomic.
    pub fn accessed(&self, func: &Function, inst: InstId) -> Option<Location> {
        let size_of = |value| Some(func.ty(value).store_size().into());
        let (pointer, size, access) = match (func.op(inst), func.args(inst)) {
            (Op::Load(access), &[pointer]) => (pointer, size_of(func.result(inst)), access),
            (Op::Store(access), &[value, pointer]) => (pointer, size_of(value), access),
            (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access), &[to, _, length]) => {
                (to, func.as_u64(length), access)
            }
            _ => return None,
        };
        Some(self.location(func, pointer, size, access.tbaa))
    }

    /// An instruction that synchronizes counts as writing what other threads have written.
    pub fn writes(&self, func: &Function, inst: InstId) -> Reach {
        match func.op(inst) {
            Op::Load(access) if !synchronizes(access) => Reach::Nothing,
            Op::Store(access) | Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)
                if !synchronizes(access) =>
            {
                self.accessed(func, inst).map_or(Reach::Nothing, Reach::At)
            }
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                Reach::At(self.location(func, func.args(inst)[0], None, None))
            }
            _ => opaque_reach(func, inst, FnAttrs::READONLY),
        }
    }

    /// An instruction that synchronizes counts as reading what other threads may then read. What the caller reads
    /// after a return or an unwind is left out.
    pub fn reads(&self, func: &Function, inst: InstId) -> Reach {
        match (func.op(inst), func.args(inst)) {
            (Op::Store(access) | Op::MemSet(access), _) if !synchronizes(access) => Reach::Nothing,
            (Op::Load(access), _) if !synchronizes(access) => {
                self.accessed(func, inst).map_or(Reach::Nothing, Reach::At)
            }
            (Op::MemCopy(_) | Op::MemMove(_), &[_, from, length]) => {
                Reach::At(self.location(func, from, func.as_u64(length), None))
            }
            (Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => Reach::Nothing,
            _ => opaque_reach(func, inst, FnAttrs::READNONE),
        }
    }

    /// Whether an instruction that [writes](Self::writes) this much may change the location.
    pub fn clobbers(&self, written: &Reach, location: &Location) -> bool {
        self.touches(written, location) && !self.is_constant(location)
    }

    pub fn touches(&self, reach: &Reach, location: &Location) -> bool {
        match reach {
            Reach::Nothing => false,
            Reach::At(other) => self.may_overlap(other, location),
            Reach::Escaped => !self.is_private(location.object),
            Reach::Shared => !(matches!(location.object, Object::Stack(_)) && self.is_private(location.object)),
            Reach::Everything => true,
        }
    }

    pub fn may_overlap(&self, a: &Location, b: &Location) -> bool {
        // Addresses come before types, so that punning through one pointer does what it says.
        if let Some(distance) = a.address.distance_to(&b.address) {
            let lower = if distance >= 0 { a } else { b };
            return lower.size.is_none_or(|size| size > distance.unsigned_abs());
        }
        let ends_before =
            |a: &Location, b: &Location| a.size.is_some_and(|size| a.address.ends_before(size, &b.address));
        !(self.are_distinct(a.object, b.object) || ends_before(a, b) || ends_before(b, a))
            && a.tbaa.zip(b.tbaa).is_none_or(|(a, b)| self.module.tbaa.may_alias(a, b))
    }

    /// Whether nothing ever writes the location.
    pub fn is_constant(&self, location: &Location) -> bool {
        let Object::Global(id) = location.object else { return false };
        matches!(&self.module.globals[id].kind, GlobalKind::Variable(variable) if variable.constant)
    }

    /// Whether only pointers that are visibly based on the object can reach it.
    pub fn is_private(&self, object: Object) -> bool {
        matches!(object, Object::Stack(value) | Object::Exclusive(value) if !self.escaped.contains(value))
    }

    fn are_distinct(&self, a: Object, b: Object) -> bool {
        use Object::*;
        match (a, b) {
            (Unknown, _) | (_, Unknown) | (Argument, Argument | Global(_)) | (Global(_), Argument) => false,
            (Foreign, other) | (other, Foreign) => self.is_private(other),
            _ => a != b,
        }
    }

    /// Looks through offsets, phis and selects.
    fn object(&self, func: &Function, pointer: Value) -> Object {
        let mut origins: SmallVec<[Value; 8]> = smallvec::smallvec![pointer];
        let (mut found, mut next) = (None, 0);
        while let Some(&value) = origins.get(next) {
            next += 1;
            let sources = pointer_sources(func, value);
            if origins.len() + sources.len() > MAX_ORIGINS {
                return Object::Unknown;
            }
            for source in sources {
                if !origins.contains(source) {
                    origins.push(*source);
                }
            }
            if sources.is_empty() {
                let object = self.origin(func, value);
                found = Some(match found {
                    Some(other) if other == object => object,
                    Some(Object::Unknown) => return Object::Unknown,
                    Some(other) if object == Object::Unknown || self.is_private(other) || self.is_private(object) => {
                        return Object::Unknown;
                    }
                    Some(_) => Object::Foreign,
                    None => object,
                });
            }
        }
        found.unwrap_or(Object::Unknown)
    }

    /// For a pointer that is made from no other.
    fn origin(&self, func: &Function, pointer: Value) -> Object {
        match func.def(pointer) {
            Def::Param if self.exclusive.contains(pointer) => Object::Exclusive(pointer),
            Def::Param => Object::Argument,
            Def::Inst(inst) => match func.op(inst) {
                Op::Alloca { .. } => Object::Stack(pointer),
                Op::Call(call) | Op::Invoke(call)
                    if func.calls[call].signature.result.attrs.contains(ParamAttrs::NOALIAS) =>
                {
                    Object::Exclusive(pointer)
                }
                _ => Object::Foreign,
            },
            Def::Constant(_) => match func.as_constant(pointer) {
                Some(&Constant::Address(Symbol::Global(id), _)) => self.global(id),
                _ => Object::Foreign,
            },
            Def::Placeholder => Object::Unknown,
        }
    }

    /// An alias is another name for some variable, and so is each of a kernel's shared arrays without a size.
    fn global(&self, id: GlobalId) -> Object {
        match &self.module.globals[id].kind {
            GlobalKind::Variable(variable) if variable.size > 0 => Object::Global(id),
            _ => Object::Foreign,
        }
    }
}

fn synchronizes(access: Access) -> bool {
    access.atomic.is_some_and(|ordering| ordering != AtomicOrdering::Unordered)
}

/// For an instruction that is no plain access. A call with the attribute `harmless` reaches nothing.
fn opaque_reach(func: &Function, inst: InstId, harmless: FnAttrs) -> Reach {
    use Intrinsic::*;
    match func.op(inst) {
        Op::Call(call) | Op::Invoke(call) => match func.calls[call].attrs {
            attrs if attrs.contains(FnAttrs::RETURNS_TWICE) => Reach::Everything,
            // Even a callee that touches no memory is handed a copy of what is passed `byval`.
            _ if harmless == FnAttrs::READNONE && func.calls[call].copies_memory() => Reach::Escaped,
            attrs if attrs.contains(harmless) => Reach::Nothing,
            attrs if attrs.contains(FnAttrs::CONVERGENT) => Reach::Shared,
            _ => Reach::Escaped,
        },
        Op::InlineAsm(asm) => {
            let asm = &func.asms[asm];
            let names_memory = asm.constraints.contains('*') || asm.constraints.contains("memory");
            if asm.side_effects || names_memory { Reach::Shared } else { Reach::Nothing }
        }
        Op::Fence { .. } | Op::AtomicRmw(..) | Op::CmpXchg(_) | Op::Load(_) | Op::Store(_) => Reach::Shared,
        Op::Intrinsic(StackRestore) => Reach::Everything,
        Op::VaArg | Op::Intrinsic(VaStart | VaEnd | VaCopy | Trap | DebugTrap) => Reach::Escaped,
        _ => Reach::Nothing,
    }
}

/// The pointers that this one may be based on, one step back.
fn pointer_sources(func: &Function, pointer: Value) -> &[Value] {
    match func.expr(pointer) {
        Some((Op::PtrAdd { .. } | Op::Cast(CastOp::AddrSpaceCast), args)) => &args[..1],
        Some((Op::Select, args)) => &args[1..],
        Some((Op::Phi, args)) => args,
        _ => &[],
    }
}

fn escaped_pointers(func: &Function) -> EntitySet<Value> {
    let mut pending = Vec::new();
    for inst in func.all_insts() {
        let args = func.args(inst);
        let leaked = match func.op(inst) {
            // An atomic or volatile access is for others to see.
            Op::Load(access) | Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) if access.is_simple() => {
                continue;
            }
            Op::Store(access) if access.is_simple() => &args[..1],
            Op::PtrAdd { .. } | Op::Cast(CastOp::AddrSpaceCast) | Op::Select | Op::Phi | Op::ICmp(_) => continue,
            Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Prefetch) => continue,
            _ => args,
        };
        pending.extend(leaked.iter().filter(|&&arg| func.ty(arg).is_ptr()));
    }
    let mut escaped = EntitySet::with_capacity(func.value_bound());
    while let Some(pointer) = pending.pop() {
        if escaped.insert(pointer) {
            pending.extend(pointer_sources(func, pointer));
        }
    }
    escaped
}
