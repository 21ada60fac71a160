//! The program's memory: objects at addresses that are never reused, with every access checked.

use std::collections::BTreeMap;
use std::ops::Range;

use super::datum::Datum;
use super::halt::{Halt, Step, undefined};
use crate::{Align, Layout, Type};

/// The most that live objects may take together.
const MAX_BYTES: u64 = 1 << 30;

/// Unused addresses between objects. It is small enough for globals to reach each other with 32-bit offsets.
const GAP: u64 = 1 << 12;

const FIRST_ADDRESS: u64 = 1 << 36;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Variable,
    Constant,
    Stack,
    /// A stack slot outside its lifetime markers.
    Expired,
    Heap,
    /// A function or a label.
    Code,
    /// A variable that nothing defines, with its name.
    Missing(Box<str>),
}

struct Object {
    kind: Kind,
    bytes: Vec<u8>,
    /// Has ones where `bytes` is poison.
    poison: Vec<u8>,
}

pub(super) struct Memory {
    objects: BTreeMap<u64, Object>,
    next_address: u64,
    live_bytes: u64,
    junk: u8,
}

/// Objects.
impl Memory {
    pub fn new(junk: u8) -> Self {
        Self { objects: BTreeMap::new(), next_address: FIRST_ADDRESS + u64::from(junk) * 0x1_0110, live_bytes: 0, junk }
    }

    /// An object full of junk, and no more aligned than was asked.
    pub fn allocate(&mut self, Layout { size, align }: Layout, kind: Kind) -> Step<u64> {
        if size > MAX_BYTES - self.live_bytes || align.bytes() > MAX_BYTES {
            return Err(Halt::Error(format!("the program needs more than the interpreter's {MAX_BYTES} bytes")));
        }
        let address = align.round_up(self.next_address) | align.bytes();
        self.next_address = address + size + GAP;
        self.live_bytes += size;
        let size = size as usize;
        self.objects.insert(address, Object { kind, bytes: vec![self.junk; size], poison: vec![0; size] });
        Ok(address)
    }

    pub fn allocate_with(&mut self, bytes: &[u8], kind: Kind) -> Step<u64> {
        let address = self.allocate(Layout { size: bytes.len() as u64, align: Align::at_least(16) }, kind)?;
        self.write(address, bytes)?;
        Ok(address)
    }

    pub fn release(&mut self, address: u64) {
        let object = self.objects.remove(&address).expect("only a live object is released");
        self.live_bytes -= object.bytes.len() as u64;
    }

    /// The kind and size of the object that starts at `address`.
    pub fn describe(&self, address: u64) -> Option<(&Kind, u64)> {
        self.objects.get(&address).map(|object| (&object.kind, object.bytes.len() as u64))
    }

    pub fn set_kind(&mut self, address: u64, kind: Kind) {
        self.objects.get_mut(&address).expect("only a live object changes").kind = kind;
    }

    /// Starts or ends the lifetime of a stack slot, whose contents are then arbitrary.
    pub fn mark_lifetime(&mut self, address: u64, kind: Kind) {
        let slot = self.objects.get_mut(&address).filter(|object| matches!(object.kind, Kind::Stack | Kind::Expired));
        if let Some(slot) = slot {
            slot.kind = kind;
            slot.bytes.fill(self.junk);
            slot.poison.fill(0);
        }
    }

    /// Whether `to` lies outside the object that `from` points into, or just past. False if there is none.
    pub fn leaves_object(&self, from: u64, to: u64) -> bool {
        self.objects.range(..=from).next_back().is_some_and(|(&start, object)| {
            let bounds = start..=start + object.bytes.len() as u64;
            !matches!(object.kind, Kind::Code | Kind::Missing(_)) && bounds.contains(&from) && !bounds.contains(&to)
        })
    }
}

/// Accesses.
impl Memory {
    pub fn load(&self, ty: Type, address: u64, align: Align) -> Step<Datum> {
        check_alignment(address, align)?;
        let (bytes, poison) = self.readable(address, ty.store_size().into())?;
        Ok(Datum::decode(ty, bytes, poison))
    }

    pub fn store(&mut self, ty: Type, datum: &Datum, address: u64, align: Align) -> Step {
        check_alignment(address, align)?;
        let (bytes, poison) = self.writable(address, ty.store_size().into())?;
        datum.encode(ty, bytes, poison);
        Ok(())
    }

    pub fn load_word(&self, address: u64) -> Step<u64> {
        self.load(Type::I64, address, Align::ONE)?.word("memory that the library reads")
    }

    pub fn store_word(&mut self, address: u64, word: u64) -> Step {
        self.write(address, &word.to_le_bytes())
    }

    /// Bytes whose values matter, so none may be poison.
    pub fn read(&self, address: u64, length: u64) -> Step<&[u8]> {
        let (bytes, poison) = self.readable(address, length)?;
        if poison.iter().any(|&mask| mask != 0) {
            return Err(undefined("memory that the library reads is poison"));
        }
        Ok(bytes)
    }

    /// The bytes before the first `end`, or the first `limit` of them.
    pub fn read_until(&self, address: u64, end: u8, limit: u64) -> Step<&[u8]> {
        let rest = match self.objects.range(..=address).next_back() {
            Some((start, object)) => object.bytes.get((address - start) as usize..).unwrap_or_default(),
            None => &[],
        };
        let length = memchr::memchr(end, rest).unwrap_or(rest.len()) as u64;
        Ok(&self.read(address, limit.min(length + 1))?[..limit.min(length) as usize])
    }

    pub fn read_string(&self, address: u64) -> Step<&[u8]> {
        self.read_until(address, 0, u64::MAX)
    }

    pub fn write(&mut self, address: u64, source: &[u8]) -> Step {
        let (bytes, poison) = self.writable(address, source.len() as u64)?;
        bytes.copy_from_slice(source);
        poison.fill(0);
        Ok(())
    }

    /// `None` fills with poison.
    pub fn fill(&mut self, address: u64, byte: Option<u8>, length: u64) -> Step {
        let (bytes, poison) = self.writable(address, length)?;
        bytes.fill(byte.unwrap_or(0));
        poison.fill(if byte.is_some() { 0 } else { u8::MAX });
        Ok(())
    }

    /// The ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Step {
        let (bytes, poison) = self.readable(from, length)?;
        let source = (bytes.to_vec(), poison.to_vec());
        let (bytes, poison) = self.writable(to, length)?;
        bytes.copy_from_slice(&source.0);
        poison.copy_from_slice(&source.1);
        Ok(())
    }

    /// The ranges must be equal or apart.
    pub fn copy_disjoint(&mut self, to: u64, from: u64, length: u64) -> Step {
        if (1..length).contains(&to.abs_diff(from)) {
            return Err(undefined("the ranges of memcpy overlap"));
        }
        self.copy(to, from, length)
    }

    fn readable(&self, address: u64, length: u64) -> Step<(&[u8], &[u8])> {
        if length == 0 {
            return Ok((&[], &[]));
        }
        let (&start, object) = self.objects.range(..=nearby(address)).next_back().ok_or_else(|| unmapped(address))?;
        let range = object.range(start, address, length)?;
        Ok((&object.bytes[range.clone()], &object.poison[range]))
    }

    fn writable(&mut self, address: u64, length: u64) -> Step<(&mut [u8], &mut [u8])> {
        if length == 0 {
            return Ok((&mut [], &mut []));
        }
        let (&start, object) =
            self.objects.range_mut(..=nearby(address)).next_back().ok_or_else(|| unmapped(address))?;
        let range = object.range(start, address, length)?;
        if object.kind == Kind::Constant {
            return Err(undefined("write to a constant"));
        }
        Ok((&mut object.bytes[range.clone()], &mut object.poison[range]))
    }
}

impl Object {
    fn range(&self, start: u64, address: u64, length: u64) -> Step<Range<usize>> {
        let (offset, size) = (address.wrapping_sub(start), self.bytes.len() as u64);
        match &self.kind {
            _ if address >= nearby(start + size) => Err(unmapped(address)),
            Kind::Missing(name) => Err(Halt::Error(format!("the interpreter has no variable '{name}'"))),
            Kind::Code => Err(undefined("access to a function's code")),
            Kind::Expired => Err(undefined("access to a stack slot outside its lifetime")),
            _ if offset > size || length > size - offset => Err(undefined(format_args!(
                "access out of bounds: {length} bytes at offset {} of an object of {size}",
                offset as i64
            ))),
            _ => Ok(offset as usize..(offset + length) as usize),
        }
    }
}

/// An access into a gap is blamed on the nearer object.
fn nearby(address: u64) -> u64 {
    address.saturating_add(GAP / 2)
}

fn unmapped(address: u64) -> Halt {
    undefined(match address {
        ..GAP => "access through a null pointer",
        _ => "access to memory that is freed or was never allocated",
    })
}

pub(super) fn check_alignment(address: u64, align: Align) -> Step {
    match address.is_multiple_of(align.bytes()) {
        true => Ok(()),
        false => Err(undefined(format_args!("the address is not aligned to {} bytes", align.bytes()))),
    }
}
