//! The objects that a function knows: its stack objects and the module's variables.
//!
//! Each lies at one fixed address, far from the others and no more aligned than was asked. A pointer remembers the
//! object that it was derived from. All other memory is one unknown object, which overlaps the variables.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use ir::{Align, Chunk, GlobalId, GlobalKind, InstId, Layout, Linkage, Module, POINTER_BITS, Symbol};

use super::Lane;
use crate::prove::logic::{Kind, Question, Term};

const ID_BITS: u32 = 16;

/// An object has `2^ROOM_BITS` addresses to itself, in the area of its kind.
const ROOM_BITS: u32 = 32;
const AREA_BITS: u32 = ROOM_BITS + ID_BITS;
const GLOBAL_AREA: u64 = 0x55;
const STACK_AREA: u64 = 0x7f;

/// A larger constant is read like any other memory.
const MAX_CONSTANT_BYTES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u64);

impl ObjectId {
    pub const UNKNOWN: Self = Self(0);

    pub fn term(self) -> Term {
        Term::number(ID_BITS, self.0)
    }

    /// Those that a pointer may point into.
    pub fn candidates(pointer: Lane) -> BTreeSet<Self> {
        let (mut pending, mut seen) = (vec![pointer.object], BTreeSet::new());
        while let Some(term) = pending.pop() {
            if let (true, Some([_, then, otherwise])) = (seen.insert(term), term.operands(Kind::Choose)) {
                pending.extend([then, otherwise]);
            }
        }
        seen.into_iter().filter_map(|term| term.as_u64().map(Self)).collect()
    }

    pub fn is_that_of(self, pointer: Lane) -> Term {
        pointer.object.equals(self.term())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Symbol(Symbol),
    /// An `alloca`, and how often it has run before.
    Stack(GlobalId, InstId, usize),
}

/// Numbers the objects, so that each has one address before and after a pass.
#[derive(Clone, Default)]
pub struct Places(Vec<Origin>);

impl Places {
    pub fn is_on_stack(address: Term) -> Term {
        (address >> address.like(AREA_BITS.into())).equals(address.like(STACK_AREA as i64))
    }

    fn id(&mut self, origin: Origin) -> ObjectId {
        let index = self.0.iter().position(|&known| known == origin).unwrap_or_else(|| {
            self.0.push(origin);
            self.0.len() - 1
        });
        ObjectId(index as u64 + 1)
    }
}

pub struct Object {
    pub start: Term,
    pub size: u64,
    pub align: Align,
    pub is_constant: bool,
    /// The bytes of a constant, if they are known.
    pub contents: Option<Vec<Lane>>,
}

impl Object {
    /// Whether `size` bytes from `address` lie inside.
    pub fn holds(&self, address: Term, size: Term) -> Term {
        let (offset, own) = (address.distance_from(self.start), Term::number(POINTER_BITS, self.size));
        !own.below(size) & !(own - size).below(offset)
    }
}

pub struct Objects {
    pub places: Places,
    known: BTreeMap<ObjectId, Object>,
    /// The stack objects that a callee, or a pointer made of a number, can get at.
    pub exposed: BTreeSet<ObjectId>,
    /// Pairs of a stack object, and one whose address has been stored in it.
    links: BTreeSet<(ObjectId, ObjectId)>,
}

impl Objects {
    pub fn new(places: Places) -> Self {
        Self { places, known: BTreeMap::new(), exposed: BTreeSet::new(), links: BTreeSet::new() }
    }

    pub fn get(&self, id: ObjectId) -> Option<&Object> {
        self.known.get(&id)
    }

    pub fn is_stack(&self, id: ObjectId) -> bool {
        id != ObjectId::UNKNOWN && matches!(self.places.0.get(id.0 as usize - 1), None | Some(Origin::Stack(..)))
    }

    pub fn may_overlap(&self, a: ObjectId, b: ObjectId) -> bool {
        a == b || a.min(b) == ObjectId::UNKNOWN && !self.is_stack(a.max(b))
    }

    pub fn allocate(&mut self, func: GlobalId, inst: InstId, Layout { size, align }: Layout) -> Result<Lane> {
        let mut ids = (0..).map(|count| self.places.id(Origin::Stack(func, inst, count)));
        let id = ids.find(|id| !self.known.contains_key(id)).expect("some count is new");
        let start = place(STACK_AREA, id, size, align)?;
        self.known.insert(id, Object { start, size, align, is_constant: false, contents: None });
        Ok(Lane { object: id.term(), ..Lane::defined(start) })
    }

    pub fn address_of(&mut self, module: &Module, symbol: Symbol, offset: i64) -> Result<Lane> {
        let id = self.places.id(Origin::Symbol(symbol));
        let at = |start: Term| Lane::defined(start + start.like(offset));
        let Symbol::Global(global) = symbol else { return Ok(at(place(GLOBAL_AREA, id, 0, Align::ONE)?)) };
        let global = &module.globals[global];
        let start = place(GLOBAL_AREA, id, 0, global.align)?;
        match &global.kind {
            _ if global.linkage == Linkage::ExternWeak => {
                Ok(at(Lane::ask(Question::Absent, &[start], 1).bits.choose(start.like(0), start)))
            }
            GlobalKind::Variable(variable) if variable.size > 0 => {
                if !self.known.contains_key(&id) {
                    let (size, align, is_constant) = (variable.size, global.align, variable.constant);
                    let start = place(GLOBAL_AREA, id, size, align)?;
                    self.known.insert(id, Object { start, size, align, is_constant, contents: None });
                    let may_be_replaced = matches!(global.linkage, Linkage::Weak | Linkage::Linkonce | Linkage::Common);
                    let is_known = is_constant && !may_be_replaced && size <= MAX_CONSTANT_BYTES;
                    let chunks = variable.initializer.as_ref().filter(|_| is_known);
                    let contents = chunks.map(|chunks| self.bytes_of(module, chunks)).transpose()?;
                    self.known.insert(id, Object { start, size, align, is_constant, contents });
                }
                Ok(Lane { object: id.term(), ..at(start) })
            }
            GlobalKind::Alias { .. } => bail!("aliases"),
            _ => Ok(at(start)),
        }
    }

    fn bytes_of(&mut self, module: &Module, chunks: &[Chunk]) -> Result<Vec<Lane>> {
        let (mut bytes, byte) = (Vec::new(), |value: u8| Lane::defined(Term::number(8, value.into())));
        for chunk in chunks {
            match *chunk {
                Chunk::Bytes(ref values) => bytes.extend(values.iter().copied().map(byte)),
                Chunk::Zeros(count) => bytes.extend((0..count).map(|_| byte(0))),
                Chunk::Address { target, addend, .. } => {
                    bytes.extend(self.address_of(module, Symbol::Global(target), addend)?.bytes());
                }
                Chunk::Difference { .. } => bail!("differences of symbols"),
            }
        }
        Ok(bytes)
    }

    /// A pointer of unknown origin points into the exposed stack object that lies at its address.
    pub fn resolve(&self, pointer: Lane) -> Lane {
        let by_address = self.exposed.iter().fold(ObjectId::UNKNOWN.term(), |rest, id| {
            self.known[id].holds(pointer.bits, pointer.bits.like(0)).choose(id.term(), rest)
        });
        match self.exposed.is_empty() {
            true => pointer,
            false => {
                Lane { object: ObjectId::UNKNOWN.is_that_of(pointer).choose(by_address, pointer.object), ..pointer }
            }
        }
    }

    /// Notes that the address of `inner` may now be read from `outer`.
    pub fn link(&mut self, outer: ObjectId, inner: ObjectId) {
        if !self.is_stack(inner) {
            return;
        }
        if self.is_stack(outer) && !self.exposed.contains(&outer) {
            self.links.insert((outer, inner));
        } else if self.exposed.insert(inner) {
            self.linked_from(inner).into_iter().for_each(|next| self.link(inner, next));
        }
    }

    pub fn linked_from(&self, outer: ObjectId) -> Vec<ObjectId> {
        self.links.iter().filter(|link| link.0 == outer).map(|link| link.1).collect()
    }
}

fn place(area: u64, id: ObjectId, size: u64, align: Align) -> Result<Term> {
    ensure!(
        size.saturating_add(align.bytes()) < 1 << ROOM_BITS && id.0 < 1 << ID_BITS,
        "objects of this size or number"
    );
    Ok(Term::number(POINTER_BITS, area << AREA_BITS | id.0 << ROOM_BITS | align.bytes()))
}
