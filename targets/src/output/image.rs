//! A module laid out in bytes: its sections, where each symbol lies, and the fields that wait for addresses.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use ir::{Align, Chunk, GlobalId, Result, Symbol};
use isel::code::{Field, MachineCode, Reference, Via};

use super::architecture::Architecture;
use super::plan::{Item, Plan, SectionId};
use super::section::Section;
use super::sparse::copy_over_zeros;
use super::{error_at, exceptions, unwind};

/// Of all sections with bytes together, and their alignments. Code reaches no further.
const MAX_STORED_SIZE: u64 = 1 << 31;

/// The same for the others: the size of a process's address space.
const MAX_ZEROS_SIZE: u64 = 1 << 47;

/// Of the gap before a function, only so much is filled with instructions that trap.
const MAX_PADDING: u64 = 4096;

#[derive(Clone)]
pub struct Image<'m> {
    /// Those of the plan, then the tables for exceptions and unwinding.
    pub sections: PrimaryMap<SectionId, Contents<'m>>,
    /// `None` for what the module does not define.
    pub places: SecondaryMap<GlobalId, Option<Place>>,
}

pub struct Contents<'m> {
    pub section: Section<'m>,
    /// Empty if the section holds only zeros.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: Align,
    pub fixups: Vec<Fixup>,
    /// The stretches that are instructions, in order.
    pub instructions: Vec<Range<u64>>,
}

impl Clone for Contents<'_> {
    fn clone(&self) -> Self {
        let mut bytes = vec![0; self.bytes.len()];
        copy_over_zeros(&mut bytes, &self.bytes);
        let (section, fixups, instructions) = (self.section.clone(), self.fixups.clone(), self.instructions.clone());
        Self { section, bytes, fixups, instructions, ..*self }
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub section: SectionId,
    pub offset: u64,
    pub size: u64,
}

/// A field that gets the address of `target`, or of its slot or stub, plus `addend`.
#[derive(Clone, Copy)]
pub struct Fixup {
    pub offset: u64,
    pub encoding: Encoding,
    pub target: Target,
    pub via: Via,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// Already [bound](Plan::bind). The linker may still choose another module's definition.
    Symbol(Symbol),
    Section(SectionId),
}

#[derive(Clone, Copy)]
pub enum Encoding {
    /// Eight bytes of data.
    Address,
    /// Four bytes of data that count from the start of a section that is not loaded.
    Offset,
    /// Data that counts from its own address.
    Distance {
        size: u8,
    },
    Code(Field),
}

impl Fixup {
    /// `size` bytes of data that give the distance to a place, whichever symbol the linker prefers for what lies there.
    pub fn distance(offset: u64, size: u8, to: Place) -> Self {
        let (encoding, target) = (Encoding::Distance { size }, Target::Section(to.section));
        Self { offset, encoding, target, via: Via::Direct, addend: to.offset as i64 }
    }
}

impl Encoding {
    pub fn is_relative(self) -> bool {
        matches!(self, Self::Distance { .. }) || matches!(self, Self::Code(field) if field.is_relative())
    }

    /// Makes the field that starts `bytes` and lies at `address` refer to `target`. `None` if that is out of reach.
    pub fn patch(self, bytes: &mut [u8], address: u64, target: u64) -> Option<()> {
        let distance = target.wrapping_sub(address) as i64;
        let (value, size) = match self {
            Self::Address => (target as i64, 8),
            Self::Distance { size } => (distance, usize::from(size)),
            Self::Code(Field::Relative32) => (distance, 4),
            Self::Offset | Self::Code(Field::Absolute32) => (target as i64, 4),
            Self::Code(field) => return crate::aarch64::patch(field, bytes, address, target),
        };
        let fits = matches!(value >> (8 * size - 1), 0 | -1);
        fits.then(|| bytes[..size].copy_from_slice(&value.to_le_bytes()[..size]))
    }
}

impl<'m> Contents<'m> {
    pub fn new(section: Section<'m>) -> Self {
        Self { section, bytes: Vec::new(), size: 0, align: Align::ONE, fixups: Vec::new(), instructions: Vec::new() }
    }

    /// Adds room for `size` bytes, and gives its offset. `None` if the section would take `limit` bytes or more.
    fn allocate(&mut self, size: u64, align: Align, limit: u64) -> Option<u64> {
        let offset = align.round_up(self.size);
        (self.size, self.align) = (offset + size, self.align.max(align));
        (self.extent() < limit).then_some(offset)
    }

    /// With the most padding that it may need.
    fn extent(&self) -> u64 {
        self.size + self.align.bytes() - 1
    }

    /// Gives the offset of the bytes.
    pub fn append(&mut self, bytes: &[u8]) -> u64 {
        self.bytes.extend(bytes);
        std::mem::replace(&mut self.size, self.bytes.len() as u64)
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) {
        self.bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

impl<'m> Image<'m> {
    pub fn new(plan: &Plan<'m>, code: &SecondaryMap<GlobalId, MachineCode>, arch: &Architecture) -> Result<Self> {
        let mut image = Self { sections: PrimaryMap::new(), places: SecondaryMap::new() };
        let placed = image.lay_out(plan, code, arch)?;

        let (mut functions, mut tables) = (Vec::new(), exceptions::Tables::default());
        for (item, place) in placed {
            match item.data() {
                Some(chunks) => image.write_data(plan, place, &chunks)?,
                None => {
                    let code = &code[item.global];
                    image.write_code(plan, place, code);
                    let links = code.handlers.as_ref().map(|handlers| tables.add(&mut image, place, handlers));
                    functions.push(unwind::Entry { place, rules: &code.unwind, links });
                }
            }
        }
        if !functions.is_empty() {
            image.sections.push(unwind::table(&arch.frames, &functions));
        }
        Ok(image)
    }

    /// Gives every definition its place, which differences of addresses need before any data is written.
    fn lay_out<'p>(
        &mut self,
        plan: &'p Plan<'m>,
        code: &SecondaryMap<GlobalId, MachineCode>,
        arch: &Architecture,
    ) -> Result<Vec<(&'p Item<'m>, Place)>> {
        let (mut placed, mut stored_room, mut zeros_room) = (Vec::new(), MAX_STORED_SIZE, MAX_ZEROS_SIZE);
        for (id, (section, items)) in &plan.sections {
            let (mut contents, mut paddings) = (Contents::new(section.clone()), Vec::new());
            let room = if section.holds_only_zeros() { &mut zeros_room } else { &mut stored_room };
            for item in items {
                let code = &code[item.global];
                let (size, align) = match item.data() {
                    Some(chunks) => (chunks.iter().map(Chunk::size).sum(), item.align),
                    None => (code.bytes.len() as u64, item.align.max(code.align).max(arch.function_align)),
                };
                let too_large = || error_at(&plan.module.globals[item.global], "makes the sections too large");
                let gap = contents.size;
                let offset = contents.allocate(size, align, *room).ok_or_else(too_large)?;
                paddings.extend(item.data().is_none().then(|| gap as usize..offset.min(gap + MAX_PADDING) as usize));
                let place = Place { section: id, offset, size };
                placed.push((item, place));
                if let Some(global) = item.defines() {
                    self.places[global] = Some(place);
                    for &(label, at) in &code.labels {
                        self.places[label] = Some(Place { offset: offset + u64::from(at), size: 0, ..place });
                    }
                }
            }
            *room -= contents.extent();
            if !section.holds_only_zeros() {
                // Fresh zeros take no memory until they are written.
                contents.bytes = vec![0; contents.size as usize];
                paddings.into_iter().for_each(|padding| contents.bytes[padding].fill(arch.padding));
            }
            self.sections.push(contents);
        }
        for alias in plan.aliases.values() {
            self.places[alias.global] = self.places[alias.base].map(|base| Place {
                offset: base.offset.wrapping_add_signed(alias.offset),
                size: base.size.saturating_sub(alias.offset as u64),
                ..base
            });
        }
        Ok(placed)
    }

    fn write_code(&mut self, plan: &Plan, place: Place, code: &MachineCode) {
        let contents = &mut self.sections[place.section];
        contents.write(place.offset, &code.bytes);
        let end = place.offset + u64::from(code.data_start);
        match contents.instructions.last_mut() {
            Some(last) if last.end == place.offset => last.end = end,
            _ => contents.instructions.push(place.offset..end),
        }
        contents.fixups.extend(code.relocations.iter().map(|relocation| {
            let (target, via, start) = match relocation.reference {
                Some(Reference { symbol, via }) => (Target::Symbol(plan.bind(symbol)), via, 0),
                None => (Target::Section(place.section), Via::Direct, place.offset as i64),
            };
            let offset = place.offset + u64::from(relocation.offset);
            Fixup { offset, encoding: Encoding::Code(relocation.field), target, via, addend: start + relocation.addend }
        }));
    }

    fn write_data(&mut self, plan: &Plan, place: Place, chunks: &[Chunk]) -> Result<()> {
        let contents = &mut self.sections[place.section];
        if contents.section.holds_only_zeros() {
            return Ok(());
        }
        let offset_of = |global| match self.places[global] {
            Some(place) => Ok(place.offset as i64),
            None => Err(error_at(&plan.module.globals[global], "has no address")),
        };
        let mut offset = place.offset;
        for chunk in chunks {
            let fixup = |encoding, target, addend| {
                let target = Target::Symbol(Symbol::Global(target));
                Fixup { offset, encoding, target, via: Via::Direct, addend }
            };
            match *chunk {
                Chunk::Bytes(ref bytes) => contents.write(offset, bytes),
                Chunk::Zeros(_) => {}
                Chunk::Address { target, addend, .. } => contents.fixups.push(fixup(Encoding::Address, target, addend)),
                Chunk::Difference { target, base, addend, size } if plan.move_together(target, base) => {
                    let value = offset_of(target)?.wrapping_sub(offset_of(base)?).wrapping_add(addend);
                    contents.write(offset, &value.to_le_bytes()[..size.into()]);
                }
                Chunk::Difference { target, base, addend, size } => {
                    let addend = (offset as i64).wrapping_sub(offset_of(base)?).wrapping_add(addend);
                    contents.fixups.push(fixup(Encoding::Distance { size }, target, addend));
                }
            }
            offset += chunk.size();
        }
        Ok(())
    }
}
