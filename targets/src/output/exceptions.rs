//! `.gcc_except_table`: for each function with landing pads, the table that its personality routine reads.
//!
//! ```text
//! header → a record for each region of code → chains of actions → types, the last first → filters
//! ```
//!
//! A function's table joins its comdat, so the linker drops both together. Types and personalities may lie in another
//! library, so they are reached through slots, which all of a module's tables share.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use gimli::leb128::write::Leb128;
use gimli::{DW_EH_PE_indirect, DW_EH_PE_omit, DW_EH_PE_pcrel, DW_EH_PE_sdata4, DW_EH_PE_uleb128, DwEhPe};
use indexmap::IndexSet;
use ir::{Align, GlobalId, Symbol};
use isel::code::{Catalog, Handlers, PadId, Region, SymbolNames, Test, Via};
use isel::machine::Label;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::image::{Contents, Encoding, Fixup, Image, Place, Target};
use super::plan::SectionId;
use super::section::Section;

/// How an unwind entry points to code or to a table, and how anything points to a slot.
pub const NEAR: DwEhPe = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);
pub const THROUGH_SLOT: DwEhPe = DwEhPe(DW_EH_PE_indirect.0 | NEAR.0);
const TYPE_SIZE: usize = 4;
const SLOT_SIZE: u64 = 8;

const TABLES: &str = ".gcc_except_table";
const SLOTS: &str = ".data.rel.ro.exceptions";

/// The parts of a table that do not depend on where the code lies.
#[derive(Default)]
struct Actions {
    records: Vec<u8>,
    filters: Vec<u8>,
    /// One more than the offset of each pad's first record. Zero stands for a plain cleanup.
    firsts: SecondaryMap<PadId, u64>,
}

impl Actions {
    /// Pads that end in the same tests share those records.
    fn new(catalog: &Catalog) -> Self {
        let (mut actions, mut known) = (Self::default(), FxHashMap::default());
        for (pad, tests) in catalog.pads() {
            let link = |next, test| *known.entry((test, next)).or_insert_with(|| actions.add(test, next));
            actions.firsts[pad] = tests.iter().rfold(0, link);
        }
        actions
    }

    fn add(&mut self, test: &Test, next: u64) -> u64 {
        let selector = match test {
            Test::Cleanup => 0,
            Test::Catch(number) => number.0.into(),
            Test::Filter(numbers) => {
                let offset = self.filters.len() as i64;
                numbers.iter().map(|number| number.0).chain([0]).for_each(|number| push(&mut self.filters, number));
                -1 - offset
            }
        };
        let first = self.records.len() as u64 + 1;
        self.records.extend(Leb128::signed(selector).bytes());
        let distance = if next == 0 { 0 } else { next as i64 - 1 - self.records.len() as i64 };
        self.records.extend(Leb128::signed(distance).bytes());
        first
    }
}

fn push(bytes: &mut Vec<u8>, number: impl Into<u64>) {
    bytes.extend(Leb128::unsigned(number.into()).bytes());
}

/// What a function's unwind entry points to.
#[derive(Clone, Copy)]
pub struct Links {
    pub personality_slot: Place,
    pub table: Place,
}

/// Adds tables to an image.
#[derive(Default)]
pub struct Tables<'m> {
    by_comdat: FxHashMap<Option<&'m [u8]>, SectionId>,
    slot_section: Option<SectionId>,
    slots: IndexSet<GlobalId, FxBuildHasher>,
}

impl<'m> Tables<'m> {
    pub fn add(&mut self, image: &mut Image<'m>, function: Place, handlers: &Handlers<u32>) -> Links {
        let comdat = image.sections[function.section].section.comdat;
        let add_section = || image.sections.push(Contents::new(Section { comdat, ..Section::named(TABLES) }));
        let section = *self.by_comdat.entry(comdat).or_insert_with(add_section);

        let (actions, types) = (Actions::new(&handlers.catalog), &handlers.catalog.types);
        let table = image.sections[section].append(&up_to_types(handlers, &actions));
        for ty in types.iter().rev() {
            let offset = image.sections[section].append(&[0; TYPE_SIZE]);
            let fixup = ty.map(|ty| Fixup::distance(offset, TYPE_SIZE as u8, self.slot(image, ty)));
            image.sections[section].fixups.extend(fixup);
        }
        image.sections[section].append(&actions.filters);
        let table = Place { section, offset: table, size: image.sections[section].size - table };
        Links { personality_slot: self.slot(image, handlers.personality), table }
    }

    fn slot(&mut self, image: &mut Image, global: GlobalId) -> Place {
        let empty = || Contents { align: Align::at_least(SLOT_SIZE), ..Contents::new(Section::named(SLOTS)) };
        let section = *self.slot_section.get_or_insert_with(|| image.sections.push(empty()));
        let (index, is_new) = self.slots.insert_full(global);
        if is_new {
            let (contents, target) = (&mut image.sections[section], Target::Symbol(Symbol::Global(global)));
            let offset = contents.append(&[0; SLOT_SIZE as usize]);
            contents.fixups.push(Fixup { offset, encoding: Encoding::Address, target, via: Via::Direct, addend: 0 });
        }
        Place { section, offset: index as u64 * SLOT_SIZE, size: SLOT_SIZE }
    }
}

fn up_to_types(handlers: &Handlers<u32>, actions: &Actions) -> Vec<u8> {
    let mut regions = Vec::new();
    for &Region { start, end, landing } in &handlers.regions {
        let (pad, action) = landing.map_or((0, 0), |(at, pad)| (at, actions.firsts[pad]));
        [start.into(), (end - start).into(), pad.into(), action]
            .into_iter()
            .for_each(|field| push(&mut regions, field));
    }
    let mut body = vec![DW_EH_PE_uleb128.0];
    push(&mut body, regions.len() as u64);
    body.extend(regions.iter().chain(&actions.records));

    // Pads count from the function's start, so the header names no other base.
    let mut bytes = vec![DW_EH_PE_omit.0, THROUGH_SLOT.0];
    push(&mut bytes, (body.len() + TYPE_SIZE * handlers.catalog.types.len()) as u64);
    bytes.extend(body);
    bytes
}

/// The same table for GNU as. It must stand before the first instruction of the function.
pub fn write_text(
    function: GlobalId,
    handlers: &Handlers<Label>,
    label: impl Fn(Label) -> String,
    names: &dyn SymbolNames,
    text: &mut String,
) {
    let (actions, types) = (Actions::new(&handlers.catalog), &handlers.catalog.types);
    let [code, table, header_end, regions, regions_end, types_end] =
        ["code", "table", "header_end", "regions", "regions_end", "types_end"]
            .map(|part| format!(".LBB{}_{part}", function.as_u32()));
    let slot = |global: GlobalId| format!(".LBB{}_slot", global.as_u32());
    let write_bytes =
        |bytes: &[u8], text: &mut String| bytes.iter().for_each(|byte| _ = writeln!(text, "\t.byte {byte}"));

    for global in types.iter().flatten().copied().chain([handlers.personality]) {
        let (slot, name) = (slot(global), names.spelling(Symbol::Global(global)));
        _ = writeln!(text, "\t.ifndef {slot}\n\t.pushsection {SLOTS},\"aw\",@progbits\n\t.balign {SLOT_SIZE}");
        _ = writeln!(text, "{slot}:\n\t.quad {name}\n\t.popsection\n\t.endif");
    }
    // The question mark stands for the comdat of the current section.
    _ = writeln!(text, "\t.pushsection {TABLES},\"a?\",@progbits\n{table}:");
    write_bytes(&[DW_EH_PE_omit.0, THROUGH_SLOT.0], text);
    _ = writeln!(text, "\t.uleb128 {types_end}-{header_end}\n{header_end}:\n\t.byte {}", DW_EH_PE_uleb128.0);
    _ = writeln!(text, "\t.uleb128 {regions_end}-{regions}\n{regions}:");
    for region in &handlers.regions {
        let (start, end) = (label(region.start), label(region.end));
        let (pad, action) = region.landing.map_or((code.clone(), 0), |(at, pad)| (label(at), actions.firsts[pad]));
        _ = writeln!(text, "\t.uleb128 {start}-{code}, {end}-{start}, {pad}-{code}, {action}");
    }
    _ = writeln!(text, "{regions_end}:");
    write_bytes(&actions.records, text);
    for ty in types.iter().rev() {
        _ = writeln!(text, "\t.long {}", ty.map_or("0".to_owned(), |ty| format!("{}-.", slot(ty))));
    }
    _ = writeln!(text, "{types_end}:");
    write_bytes(&actions.filters, text);
    _ = writeln!(text, "\t.popsection\n\t.cfi_personality {}, {}", THROUGH_SLOT.0, slot(handlers.personality));
    _ = writeln!(text, "\t.cfi_lsda {}, {table}\n{code}:", NEAR.0);
}
