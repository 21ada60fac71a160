//! Each unit's tree of entries and its line program, in gimli's terms.

use std::iter::successors;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use gimli::constants::*;
use gimli::write::{
    Address, AttributeValue as Value, Dwarf, FileId, LineProgram, LineString, Range, RangeList, StringTable, Unit,
    UnitEntryId as EntryId,
};
use ir::debug::{DebugInfo, FrameId, NamespaceId, PathId, Point, SubprogramId, UnitId};
use ir::{GlobalId, Module};
use isel::machine::{Lines, RowId};
use rustc_hash::FxHashMap;

const ENCODING: gimli::Encoding = gimli::Encoding { address_size: 8, format: gimli::Format::Dwarf32, version: 4 };

/// Who makes the line table, and so numbers the files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineTable {
    Ours,
    Assemblers,
}

/// Where a row of a function starts.
#[derive(Clone, Copy)]
pub struct CodeAddress {
    pub function: GlobalId,
    pub row: RowId,
    pub offset: u32,
}

pub struct Entries<'m> {
    pub dwarf: Dwarf,
    /// What gimli's numbers for symbols stand for.
    pub addresses: Vec<CodeAddress>,
    module: &'m Module,
    table: LineTable,
}

impl<'m> Entries<'m> {
    pub fn new(module: &'m Module, table: LineTable) -> Self {
        Self { dwarf: Dwarf::new(), addresses: Vec::new(), module, table }
    }

    pub fn add_unit(&mut self, id: UnitId, functions: &[(GlobalId, &Lines)]) {
        // DWARF 4 takes the directory and the main file from the unit's entry.
        let unused = || LineString::String(Vec::new());
        let program = LineProgram::new(ENCODING, Default::default(), unused(), None, unused(), None);
        let mut writer = UnitWriter {
            info: &self.module.debug,
            id,
            table: self.table,
            unit: Unit::new(ENCODING, program),
            strings: &mut self.dwarf.strings,
            addresses: &mut self.addresses,
            namespaces: FxHashMap::default(),
            inlined: FxHashMap::default(),
            files: FxHashMap::default(),
        };
        let is_external = |id| !self.module.globals[id].linkage.is_local();
        let extents = functions.iter().map(|&(id, lines)| writer.function(id, lines, is_external(id))).collect();
        writer.root(extents);
        self.dwarf.units.add(writer.unit);
    }
}

/// Relative to the unit's directory, if it lies there.
pub fn file_name(info: &DebugInfo, unit: UnitId, file: PathId) -> &[u8] {
    let path = info.path(file);
    let relative = info.units[unit].directory.as_deref().and_then(|home| path.strip_prefix(home)?.strip_prefix(b"/"));
    relative.filter(|name| !matches!(name, [] | [b'/', ..])).unwrap_or(path)
}

/// The start and the end of some instructions.
type Extent = [Address; 2];

struct UnitWriter<'a> {
    info: &'a DebugInfo,
    id: UnitId,
    table: LineTable,
    unit: Unit,
    strings: &'a mut StringTable,
    addresses: &'a mut Vec<CodeAddress>,
    namespaces: FxHashMap<NamespaceId, EntryId>,
    /// The entry that all inlined copies of a subprogram refer to.
    inlined: FxHashMap<SubprogramId, EntryId>,
    files: FxHashMap<PathId, FileId>,
}

impl UnitWriter<'_> {
    fn root(&mut self, extents: Vec<Extent>) {
        let (root, unit) = (self.unit.root(), &self.info.units[self.id]);
        self.set_name(root, DW_AT_producer, unit.producer.as_deref());
        self.set_name(root, DW_AT_name, Some(file_name(self.info, self.id, unit.file)));
        self.set_name(root, DW_AT_comp_dir, unit.directory.as_deref());
        if let Some(language) = unit.language.as_deref().and_then(language) {
            self.set(root, DW_AT_language, Value::Language(language));
        }
        // What the addresses in lists of ranges count from.
        self.set(root, DW_AT_low_pc, Value::Address(Address::Constant(0)));
        self.set_ranges(root, extents);
        if self.table == LineTable::Assemblers {
            // gimli points to a unit's line table only if there is something in it.
            self.unit.line_program.end_sequence(0);
        }
    }

    fn function(&mut self, function: GlobalId, lines: &Lines, is_external: bool) -> Extent {
        let extent = [RowId::new(0), lines.end()].map(|row| self.address(function, lines, row));
        let entry = self.subprogram(lines.subprogram);
        if is_external {
            self.set(entry, DW_AT_external, Value::FlagPresent);
        }
        self.set_extents(entry, vec![extent]);
        if self.table == LineTable::Ours {
            self.sequence(extent[0], lines);
        }

        let mut entries = PrimaryMap::<FrameId, EntryId>::new();
        let mut extents = self.frame_extents(function, lines);
        for (id, frame) in &lines.frames {
            let parent = frame.parent.map_or(entry, |parent| entries[parent]);
            let call = if extents[id].is_empty() { parent } else { self.unit.add(parent, DW_TAG_inlined_subroutine) };
            entries.push(call);
            if call != parent {
                let callee = self.inlined(frame.callee);
                self.set(call, DW_AT_abstract_origin, Value::UnitRef(callee));
                self.set_point(call, [DW_AT_call_file, DW_AT_call_line, DW_AT_call_column], frame.call);
                self.set_extents(call, std::mem::take(&mut extents[id]));
            }
        }
        extent
    }

    /// Each function has a sequence of its own, which stays right wherever the linker puts it.
    fn sequence(&mut self, start: Address, lines: &Lines) {
        self.unit.line_program.begin_sequence(Some(start));
        for row in lines.rows.values().take(lines.end().index()) {
            let (point, file) = (row.site.point, self.file(row.site.point.file));
            let next = self.unit.line_program.row();
            (next.address_offset, next.file) = (row.offset.into(), file);
            (next.line, next.column) = (point.line.into(), point.column.into());
            (next.is_statement, next.prologue_end) = (row.is_statement, row.ends_prologue);
            self.unit.line_program.generate_row();
        }
        self.unit.line_program.end_sequence(lines.rows[lines.end()].offset.into());
    }

    /// Those of a frame include those of the frames inside it.
    fn frame_extents(&mut self, function: GlobalId, lines: &Lines) -> SecondaryMap<FrameId, Vec<Extent>> {
        let mut extents = SecondaryMap::<FrameId, Vec<Extent>>::new();
        let mut open = None;
        for (id, row) in &lines.rows {
            if open.map(|(frame, _)| frame) == row.site.frame {
                continue;
            }
            let end = self.address(function, lines, id);
            if let Some((innermost, start)) = open {
                for frame in successors(Some(innermost), |&frame| lines.frames[frame].parent) {
                    match extents[frame].last_mut() {
                        Some([_, last]) if *last == start => *last = end,
                        _ => extents[frame].push([start, end]),
                    }
                }
            }
            open = row.site.frame.map(|frame| (frame, end));
        }
        extents
    }

    fn subprogram(&mut self, id: SubprogramId) -> EntryId {
        let subprogram = &self.info.subprograms[id];
        let parent = self.namespace(subprogram.namespace);
        let entry = self.unit.add(parent, DW_TAG_subprogram);
        self.set_name(entry, DW_AT_name, subprogram.name.as_deref());
        self.set_name(entry, DW_AT_linkage_name, subprogram.linkage_name.as_deref());
        self.set_point(entry, [DW_AT_decl_file, DW_AT_decl_line, DW_AT_decl_column], subprogram.declared_at);
        entry
    }

    fn inlined(&mut self, id: SubprogramId) -> EntryId {
        self.inlined.get(&id).copied().unwrap_or_else(|| {
            let entry = self.subprogram(id);
            self.set(entry, DW_AT_inline, Value::Inline(DW_INL_inlined));
            *self.inlined.entry(id).or_insert(entry)
        })
    }

    fn namespace(&mut self, id: Option<NamespaceId>) -> EntryId {
        let Some(id) = id else { return self.unit.root() };
        self.namespaces.get(&id).copied().unwrap_or_else(|| {
            let namespace = &self.info.namespaces[id];
            let parent = self.namespace(namespace.parent);
            let entry = self.unit.add(parent, DW_TAG_namespace);
            self.set_name(entry, DW_AT_name, namespace.name.as_deref());
            *self.namespaces.entry(id).or_insert(entry)
        })
    }

    fn file(&mut self, path: PathId) -> FileId {
        let (program, name) = (&mut self.unit.line_program, || file_name(self.info, self.id, path).to_vec());
        let add = || program.add_file(LineString::String(name()), program.default_directory(), None);
        *self.files.entry(path).or_insert_with(add)
    }

    fn address(&mut self, function: GlobalId, lines: &Lines, row: RowId) -> Address {
        self.addresses.push(CodeAddress { function, row, offset: lines.rows[row].offset });
        Address::Symbol { symbol: self.addresses.len() - 1, addend: 0 }
    }

    fn set(&mut self, entry: EntryId, attribute: DwAt, value: Value) {
        self.unit.get_mut(entry).set(attribute, value);
    }

    fn set_name(&mut self, entry: EntryId, attribute: DwAt, name: Option<&[u8]>) {
        if let Some(name) = name {
            let value = Value::StringRef(self.strings.add(name));
            self.set(entry, attribute, value);
        }
    }

    fn set_point(&mut self, entry: EntryId, [file, line, column]: [DwAt; 3], point: Point) {
        let number = match self.table {
            LineTable::Ours => Value::FileIndex(Some(self.file(point.file))),
            LineTable::Assemblers => Value::Udata(point.file.index() as u64 + 1),
        };
        self.set(entry, file, number);
        self.set(entry, line, Value::Udata(point.line.into()));
        if point.column != 0 {
            self.set(entry, column, Value::Udata(point.column.into()));
        }
    }

    fn set_extents(&mut self, entry: EntryId, extents: Vec<Extent>) {
        let [[start, end]] = extents[..] else { return self.set_ranges(entry, extents) };
        self.set(entry, DW_AT_low_pc, Value::Address(start));
        self.set(entry, DW_AT_high_pc, Value::Address(end));
    }

    fn set_ranges(&mut self, entry: EntryId, extents: Vec<Extent>) {
        let ranges = extents.into_iter().map(|[begin, end]| Range::StartEnd { begin, end });
        let list = self.unit.ranges.add(RangeList(ranges.collect()));
        self.set(entry, DW_AT_ranges, Value::RangeListRef(list));
    }
}

fn language(name: &[u8]) -> Option<DwLang> {
    (0..=u8::MAX.into()).map(DwLang).find(|language| language.static_string().map(str::as_bytes) == Some(name))
}
