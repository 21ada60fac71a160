//! A listing's bytes, with each branch as short as its distance allows.
//!
//! Every other instruction is encoded once. The gaps between those bytes, for branches and alignment, grow until all
//! branches reach, and are then filled in.

use cranelift_entity::SecondaryMap;
use ir::{Align, side_table};

use super::{Data, DataId, Inst, Item, Label, Listing};
use crate::Native;
use crate::code::{Field, MachineCode, Reference, Relocation};

/// After this many rounds of growth all branches become long, which keeps the time linear.
const MAX_ROUNDS: usize = 12;

pub trait Encoder<E>: Default {
    /// Appends any instruction that names no block.
    fn instruction(&mut self, inst: &Inst<E>, bytes: &mut Vec<u8>) -> Option<Fixup>;

    /// The size of a branch whose target is `distance` bytes from its start. It grows with the distance.
    fn branch_size(inst: &Inst<E>, distance: i64) -> u32;

    fn branch(&mut self, inst: &Inst<E>, size: u32, distance: i64, bytes: &mut Vec<u8>);

    /// Appends `size` bytes of instructions that do nothing.
    fn padding(size: u32, bytes: &mut Vec<u8>);

    /// Fills in a field at the start of `bytes`.
    fn patch(field: Field, value: i64, bytes: &mut [u8]);
}

/// A field of the instruction just appended, whose value is not known yet.
#[derive(Clone, Copy)]
pub struct Fixup {
    /// From the start of the instruction.
    pub offset: u32,
    pub field: Field,
    pub target: FixupTarget,
    pub addend: i64,
}

#[derive(Clone, Copy)]
pub enum FixupTarget {
    Data(DataId),
    Symbol(Reference),
}

/// A place in the code: `fixed` bytes of plain instructions and `gaps` gaps come before it.
#[derive(Clone, Copy, Default)]
struct Mark {
    fixed: u32,
    gaps: u32,
}

struct Gap<'a, E: 'static> {
    /// How many bytes of plain instructions come before it.
    fixed: u32,
    filler: Filler<'a, E>,
    size: u32,
    /// The size of this gap and all before it.
    growth: u32,
}

enum Filler<'a, E: 'static> {
    Branch(&'a Inst<E>, Label),
    Padding(Align),
}

struct Draft<'a, T: Native> {
    encoder: T::Encoder,
    fixed: Vec<u8>,
    gaps: Vec<Gap<'a, T::Encoding>>,
    labels: SecondaryMap<Label, Mark>,
}

impl<T: Native> Listing<T> {
    pub fn encode(&self) -> MachineCode {
        let mut draft = Draft::<T> {
            encoder: T::Encoder::default(),
            fixed: Vec::with_capacity(4 * self.items.len()),
            gaps: Vec::new(),
            labels: side_table(self.items.len() / 2),
        };
        let (mut fixups, mut unwind, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for item in &self.items {
            let here = Mark { fixed: draft.fixed.len() as u32, gaps: draft.gaps.len() as u32 };
            match item {
                // Only a statement without a template comes here.
                Item::Inst(inst) if inst.form.is(T::STATEMENT) => {}
                Item::Inst(inst) => match inst.target() {
                    Some(target) => draft.add_gap(Filler::Branch(inst, target), T::Encoder::branch_size(inst, 0)),
                    None => fixups.extend(draft.encoder.instruction(inst, &mut draft.fixed).map(|fixup| (here, fixup))),
                },
                Item::Label(label) => draft.labels[*label] = here,
                Item::Align(align) => draft.add_gap(Filler::Padding(*align), 0),
                Item::Unwind(rule) => unwind.push((here, *rule)),
                Item::Row(row) => rows.push((here, *row)),
            }
        }
        draft.relax();

        let mut code = MachineCode { bytes: draft.fill_gaps(), align: self.align, ..MachineCode::default() };
        code.data_start = code.bytes.len() as u32;
        let data_offsets = self.append_data(&draft, &mut code.bytes);
        for (mark, Fixup { offset, field, target, addend }) in fixups {
            let offset = draft.offset(mark) + offset;
            let (reference, addend) = match target {
                FixupTarget::Symbol(reference) => (Some(reference), addend),
                FixupTarget::Data(id) => (None, addend + i64::from(data_offsets[id])),
            };
            if reference.is_none() && field.is_relative() {
                T::Encoder::patch(field, addend - i64::from(offset), &mut code.bytes[offset as usize..]);
            } else {
                code.relocations.push(Relocation { offset, field, reference, addend });
            }
        }
        code.unwind = unwind.into_iter().map(|(mark, rule)| (draft.offset(mark), rule)).collect();
        code.handlers = self.handlers.as_ref().map(|all| Box::new(all.map(|label| draft.offset(draft.labels[label]))));
        code.labels = self.block_addresses.iter().map(|&(id, label)| (id, draft.offset(draft.labels[label]))).collect();
        code.lines = self.lines.clone().map(|mut lines| {
            rows.into_iter().for_each(|(mark, row)| lines.rows[row].offset = draft.offset(mark));
            Box::new(lines)
        });
        code
    }

    fn append_data(&self, draft: &Draft<T>, bytes: &mut Vec<u8>) -> SecondaryMap<DataId, u32> {
        let mut offsets = SecondaryMap::new();
        for (id, data) in &self.data {
            offsets[id] = data.align().round_up(bytes.len() as u64) as u32;
            bytes.resize(offsets[id] as usize, 0);
            match data {
                Data::Constant(constant) => bytes.extend(constant),
                Data::JumpTable(labels) => {
                    let distances =
                        labels.iter().map(|&label| draft.offset(draft.labels[label]).wrapping_sub(offsets[id]));
                    bytes.extend(distances.flat_map(u32::to_le_bytes));
                }
            }
        }
        offsets
    }
}

impl<'a, T: Native> Draft<'a, T> {
    fn add_gap(&mut self, filler: Filler<'a, T::Encoding>, size: u32) {
        self.gaps.push(Gap { fixed: self.fixed.len() as u32, filler, size, growth: 0 });
    }

    fn offset(&self, mark: Mark) -> u32 {
        mark.fixed + mark.gaps.checked_sub(1).map_or(0, |last| self.gaps[last as usize].growth)
    }

    fn distance(&self, gap: &Gap<T::Encoding>, target: Label) -> i64 {
        i64::from(self.offset(self.labels[target])) - i64::from(gap.fixed + gap.growth - gap.size)
    }

    fn relax(&mut self) {
        for round in 0.. {
            self.place_gaps();
            let needed = |gap: &Gap<_>| match gap.filler {
                Filler::Branch(inst, _) if round >= MAX_ROUNDS => T::Encoder::branch_size(inst, i32::MAX.into()),
                Filler::Branch(inst, target) => T::Encoder::branch_size(inst, self.distance(gap, target)),
                Filler::Padding(_) => 0,
            };
            let sizes = self.gaps.iter().map(needed).enumerate();
            let grown: Vec<_> = sizes.filter(|&(index, size)| size > self.gaps[index].size).collect();
            if grown.is_empty() {
                return;
            }
            grown.into_iter().for_each(|(index, size)| self.gaps[index].size = size);
        }
    }

    fn place_gaps(&mut self) {
        let mut growth = 0;
        for gap in &mut self.gaps {
            if let Filler::Padding(align) = gap.filler {
                let start = gap.fixed + growth;
                gap.size = align.round_up(start.into()) as u32 - start;
            }
            growth += gap.size;
            gap.growth = growth;
        }
    }

    fn fill_gaps(&mut self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.fixed.len() + self.gaps.last().map_or(0, |gap| gap.growth as usize));
        let mut copied = 0;
        for gap in &self.gaps {
            bytes.extend(&self.fixed[copied..gap.fixed as usize]);
            copied = gap.fixed as usize;
            match gap.filler {
                Filler::Branch(inst, target) => {
                    let distance = self.distance(gap, target);
                    self.encoder.branch(inst, gap.size, distance, &mut bytes);
                }
                Filler::Padding(_) => T::Encoder::padding(gap.size, &mut bytes),
            }
        }
        bytes.extend(&self.fixed[copied..]);
        bytes
    }
}
