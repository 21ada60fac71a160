//! What lies in memory. A state is a history of writes, and a read looks back through it. Poison is kept by the byte.

use ir::POINTER_BITS;
use rustc_hash::FxHashMap;

use super::objects::Objects;
use super::{Lane, ObjectId, Places};
use crate::prove::logic::{Question, Term};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MemoryId(usize);

impl MemoryId {
    pub const START: Self = Self(0);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// As many bytes as it has.
    Value(Lane),
    Fill(Lane),
    /// From this pointer.
    Copy(Lane),
    Junk,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Write {
    pub reached: Term,
    pub pointer: Lane,
    pub size: Term,
    pub content: Content,
}

#[derive(Clone)]
enum State {
    Start,
    Write(MemoryId, Write),
    /// After the call that makes the count this, with the stack objects that it may have written.
    Called(MemoryId, Term, Vec<ObjectId>),
    Choice(Term, MemoryId, MemoryId),
}

/// Some bytes of an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    object: ObjectId,
    address: Term,
    size: u32,
}

pub struct Memory {
    pub objects: Objects,
    states: Vec<State>,
    reads: FxHashMap<(MemoryId, Span), Lane>,
}

impl Memory {
    pub(super) fn new(places: Places) -> Self {
        Self { objects: Objects::new(places), states: vec![State::Start], reads: FxHashMap::default() }
    }

    fn add(&mut self, state: State) -> MemoryId {
        self.states.push(state);
        MemoryId(self.states.len() - 1)
    }

    pub(super) fn write(&mut self, before: MemoryId, write: Write) -> MemoryId {
        self.add(State::Write(before, write))
    }

    pub(super) fn clobber(&mut self, before: MemoryId, calls: Term) -> MemoryId {
        self.add(State::Called(before, calls, self.objects.exposed.iter().copied().collect()))
    }

    pub(super) fn choose(&mut self, condition: Term, then: MemoryId, otherwise: MemoryId) -> MemoryId {
        if then == otherwise { then } else { self.add(State::Choice(condition, then, otherwise)) }
    }

    /// All that may have come before this state.
    pub fn writes(&self, state: MemoryId) -> impl Iterator<Item = Write> {
        self.states[..=state.0]
            .iter()
            .filter_map(|state| if let State::Write(_, write) = state { Some(*write) } else { None })
    }

    pub(super) fn load(&mut self, state: MemoryId, pointer: Lane, size: u32) -> Lane {
        let read = |object: ObjectId| (object, self.read(state, Span { object, address: pointer.bits, size }));
        let cases = ObjectId::candidates(pointer).into_iter().map(read);
        let merged = cases.reduce(|(_, rest), (id, lane)| (id, Lane::choose(id.is_that_of(pointer), lane, rest)));
        merged.expect("a pointer points somewhere").1
    }

    pub fn byte(&mut self, state: MemoryId, object: ObjectId, address: Term) -> Lane {
        self.read(state, Span { object, address, size: 1 })
    }

    fn read(&mut self, state: MemoryId, span: Span) -> Lane {
        if let Some(&known) = self.reads.get(&(state, span)) {
            return known;
        }
        let (is_stack, object) = (self.objects.is_stack(span.object), self.objects.get(span.object));
        let is_constant = object.is_some_and(|object| object.is_constant);
        let lane = match self.states[if is_constant { 0 } else { state.0 }].clone() {
            State::Choice(condition, then, otherwise) => {
                Lane::choose(condition, self.read(then, span), self.read(otherwise, span))
            }
            State::Write(before, write) => self.read_after(state, before, write, span),
            State::Called(before, _, exposed) if is_stack && !exposed.contains(&span.object) => self.read(before, span),
            _ if span.size > 1 => self.read_bytes(state, span),
            State::Called(_, calls, _) => Lane::ask(Question::Byte, &[calls.zext(POINTER_BITS), span.address], 8),
            State::Start if is_stack => junk(span.address),
            State::Start => match object.and_then(|object| Some((object.start, object.contents.as_ref()?))) {
                Some((start, bytes)) => byte_at(bytes, span.address.distance_from(start)),
                None => Lane::ask(Question::Byte, &[span.address.like(0), span.address], 8),
            },
        };
        self.reads.insert((state, span), lane);
        lane
    }

    fn read_bytes(&mut self, state: MemoryId, Span { object, address, size }: Span) -> Lane {
        Lane::join(&(0..size).map(|at| self.byte(state, object, address + address.like(at.into()))).collect::<Vec<_>>())
    }

    fn read_after(&mut self, state: MemoryId, before: MemoryId, write: Write, span: Span) -> Lane {
        let objects = ObjectId::candidates(write.pointer).into_iter();
        let (near, far): (Vec<_>, Vec<_>) = objects.partition(|&id| self.objects.may_overlap(id, span.object));
        if near.is_empty() {
            return self.read(before, span);
        }
        let (offset, size) = (span.address.distance_from(write.pointer.bits), span.address.like(span.size.into()));
        let is_near = !Term::any(far.iter().map(|id| id.is_that_of(write.pointer)));
        let starts_inside = is_near & offset.below(write.size);
        if (starts_inside | (size.like(0) - offset).below(size)).is_never() {
            return self.read(before, span);
        }
        let written = match (write.content, offset.as_u64()) {
            (Content::Value(lane), Some(at))
                if at.saturating_add(span.size.into()) <= (lane.bits.width() / 8).into() =>
            {
                lane.slice(8 * at as u32, 8 * span.size)
            }
            _ if span.size > 1 => return self.read_bytes(state, span),
            (Content::Value(lane), _) => byte_at(&lane.bytes(), offset),
            (Content::Fill(byte), _) => byte,
            (Content::Copy(from), _) => self.load(before, from.with_bits(from.bits.offset_by(offset)), 1),
            (Content::Junk, _) => junk(span.address),
        };
        if (!starts_inside).is_never() {
            written
        } else {
            Lane::choose(starts_inside, written, self.read(before, span))
        }
    }
}

fn junk(address: Term) -> Lane {
    Lane::defined(Lane::ask(Question::Junk, &[address], 8).bits)
}

/// The offset is in range.
fn byte_at(bytes: &[Lane], offset: Term) -> Lane {
    if bytes.len() == 1 {
        return bytes[0];
    }
    let bit = (bytes.len() - 1).ilog2();
    let (low, high) = bytes.split_at(1 << bit);
    match offset.slice(bit, 1) {
        is_high if is_high.as_constant().is_some() => byte_at(if is_high.is_never() { low } else { high }, offset),
        is_high => Lane::choose(is_high, byte_at(high, offset), byte_at(low, offset)),
    }
}
