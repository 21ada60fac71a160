//! Stores an image as a relocatable ELF file.

use std::mem::take;

use cranelift_entity::PrimaryMap;
use indexmap::IndexMap;
use ir::{Diagnostic, Global, GlobalId, GlobalKind, Linkage, Loc, Result, Symbol, Visibility};
use isel::code::Via;
use object::write::{self, Object, SymbolId, SymbolSection};
use object::{BinaryFormat, ComdatKind, Endianness, RelocationFlags, SymbolFlags, SymbolKind, SymbolScope, elf};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::architecture::Architecture;
use super::error_at;
use super::image::{Contents, Fixup, Image, Place, Target};
use super::plan::{Plan, SectionId};
use super::section::{Section, SectionFlags, SectionKind};
use super::sparse::SparseFile;

pub fn write(plan: &Plan, image: Image, arch: &Architecture) -> Result<Vec<u8>> {
    let object = Object::new(BinaryFormat::Elf, arch.machine, Endianness::Little);
    let mut writer = Writer { plan, image, arch, object, sections: PrimaryMap::new(), symbols: FxHashMap::default() };
    if let Some(name) = &plan.module.source_filename {
        writer.object.add_file_symbol(name.replace('\0', "").into_bytes());
    }
    if !plan.module.retained.is_empty() || plan.aliases.keys().any(|&id| plan.module.globals[id].is_ifunc) {
        // Only under this ABI does the linker heed a request to retain a section, and know of resolvers.
        let (os_abi, e_flags) = (elf::ELFOSABI_GNU, Default::default());
        writer.object.flags = object::FileFlags::Elf { os_abi, abi_version: 0, e_flags };
    }
    writer.add_sections();
    for (id, global) in &plan.module.globals {
        if global.is_defined() && global.linkage != Linkage::Private {
            writer.symbol(Symbol::Global(id))?;
        }
    }
    for section in writer.image.sections.keys() {
        writer.fill_section(section)?;
    }
    writer.add_groups();
    // Without this section, the linker makes the stack executable.
    writer.object.add_section(Vec::new(), b".note.GNU-stack".to_vec(), object::SectionKind::Other);
    let mut file = SparseFile::default();
    writer.object.emit(&mut file).map(|()| file.bytes).map_err(failure)
}

fn failure(error: write::Error) -> Diagnostic {
    Diagnostic::new(Loc::UNKNOWN, format!("cannot write the object file: {error}"))
}

struct Writer<'a, 'm> {
    plan: &'a Plan<'m>,
    image: Image<'a>,
    arch: &'a Architecture,
    object: Object<'static>,
    /// `None` for the common symbols.
    sections: PrimaryMap<SectionId, Option<write::SectionId>>,
    /// Declarations and private symbols enter only when a relocation needs them.
    symbols: FxHashMap<Symbol, SymbolId>,
}

impl Writer<'_, '_> {
    fn add_sections(&mut self) {
        for Contents { section, .. } in self.image.sections.values() {
            self.sections.push((section.kind != SectionKind::Common).then(|| {
                let id = self.object.add_section(Vec::new(), section.name.clone(), generic_kind(section));
                self.object.section_mut(id).flags = header_flags(section, self.arch);
                id
            }));
        }
    }

    fn fill_section(&mut self, id: SectionId) -> Result<()> {
        let Some(section) = self.sections[id] else { return Ok(()) };
        let mut bytes = take(&mut self.image.sections[id].bytes);
        for fixup in take(&mut self.image.sections[id].fixups) {
            if self.resolve_in_place(id, &mut bytes, fixup).is_none() {
                let (symbol, offset) = self.relocation_base(fixup)?;
                let flags = RelocationFlags::Elf { r_type: (self.arch.relocation_type)(fixup.encoding, fixup.via) };
                let addend = fixup.addend.wrapping_add(offset as i64);
                let relocation = write::Relocation { offset: fixup.offset, symbol, addend, flags };
                self.object.add_relocation(section, relocation).map_err(failure)?;
            }
        }
        let contents = &self.image.sections[id];
        for (stretch, names) in
            contents.instructions.iter().filter_map(|stretch| Some((stretch, self.arch.mapping_symbols?)))
        {
            for (value, name) in
                [stretch.start, stretch.end].into_iter().zip(names).filter(|&(at, _)| at < contents.size)
            {
                let (kind, scope, section) =
                    (SymbolKind::Label, SymbolScope::Compilation, SymbolSection::Section(section));
                self.object.add_symbol(write::Symbol { value, kind, scope, section, ..undefined(name.as_bytes()) });
            }
        }
        if contents.section.holds_only_zeros() {
            self.object.append_section_bss(section, contents.size, contents.align.bytes());
        } else {
            self.object.set_section_data(section, bytes, contents.align.bytes());
        }
        Ok(())
    }

    /// Where a fixup leads, if the linker has no say in that.
    fn fixed_place(&self, fixup: Fixup) -> Option<Place> {
        let global = match fixup.target {
            Target::Section(section) => return Some(Place { section, offset: 0, size: 0 }),
            Target::Symbol(Symbol::Global(global)) => global,
            Target::Symbol(Symbol::Runtime(_)) => return None,
        };
        let place = self.image.places[global].filter(|_| !self.plan.module.is_resolved_by_loader(global))?;
        let may_move = self.image.sections[place.section].section.flags.contains(SectionFlags::STRINGS);
        let is_local = self.plan.module.globals[global].linkage.is_local();
        (is_local && !may_move && matches!(fixup.via, Via::Direct | Via::Plt)).then_some(place)
    }

    /// Code that refers to its own section, as a call to a local function does, needs no relocation.
    fn resolve_in_place(&self, section: SectionId, bytes: &mut [u8], fixup: Fixup) -> Option<()> {
        let place = self.fixed_place(fixup).filter(|place| place.section == section && fixup.encoding.is_relative())?;
        let target = place.offset.wrapping_add_signed(fixup.addend);
        fixup.encoding.patch(&mut bytes[fixup.offset as usize..], fixup.offset, target)
    }

    /// A symbol, and the target's offset from it.
    fn relocation_base(&mut self, fixup: Fixup) -> Result<(SymbolId, u64)> {
        match (self.fixed_place(fixup), fixup.target) {
            (Some(place), _) => {
                let section = self.sections[place.section].expect("no common symbol is local");
                Ok((self.object.section_symbol(section), place.offset))
            }
            (None, Target::Symbol(symbol)) => Ok((self.symbol(symbol)?, 0)),
            (None, Target::Section(_)) => unreachable!("a section is a fixed place"),
        }
    }

    fn symbol(&mut self, symbol: Symbol) -> Result<SymbolId> {
        if let Some(&id) = self.symbols.get(&symbol) {
            return Ok(id);
        }
        let entry = match symbol {
            Symbol::Global(id) => self.entry(id)?,
            Symbol::Runtime(_) => undefined(self.plan.name(symbol)),
        };
        let id = self.object.add_symbol(entry);
        self.symbols.insert(symbol, id);
        Ok(id)
    }

    fn entry(&self, id: GlobalId) -> Result<write::Symbol> {
        let global = &self.plan.module.globals[id];
        let mut entry = undefined(self.plan.name(Symbol::Global(id)));
        if let Some(place) = self.image.places[id] {
            entry.size = place.size;
            (entry.section, entry.value) = match self.sections[place.section] {
                Some(section) => (SymbolSection::Section(section), place.offset),
                None => (SymbolSection::Common, global.align.bytes()),
            };
        } else if global.linkage.is_local() {
            return Err(error_at(global, "has no address"));
        }
        if global.linkage == Linkage::Private {
            // The linker drops local symbols that start so.
            entry.name.splice(..0, *b".L");
        }
        let binding = if global.linkage.is_local() {
            entry.scope = SymbolScope::Compilation;
            elf::STB_LOCAL
        } else if self.plan.is_weak(id) {
            elf::STB_WEAK
        } else {
            elf::STB_GLOBAL
        };
        entry.flags = SymbolFlags::Elf { st_info: binding | self.symbol_type(id), st_other: visibility(global).into() };
        Ok(entry)
    }

    fn symbol_type(&self, id: GlobalId) -> elf::SymbolType {
        let global = &self.plan.module.globals[self.plan.base_of(id)];
        match &global.kind {
            _ if self.plan.module.is_resolved_by_loader(id) => elf::STT_GNU_IFUNC,
            GlobalKind::Variable(variable) if variable.thread_local.is_some() => elf::STT_TLS,
            GlobalKind::Variable(_) if global.is_defined() => elf::STT_OBJECT,
            GlobalKind::Function(_) if global.is_defined() => elf::STT_FUNC,
            _ => elf::STT_NOTYPE,
        }
    }

    fn add_groups(&mut self) {
        let mut groups = IndexMap::<_, Vec<_>, FxBuildHasher>::default();
        for (id, contents) in &self.image.sections {
            if let Some((name, section)) = contents.section.comdat.zip(self.sections[id]) {
                groups.entry(name).or_default().push(section);
            }
        }
        for (name, sections) in groups {
            // A group is known by the name of a symbol, whatever that is.
            let namesake = self.plan.find(name).filter(|&id| self.plan.module.globals[id].linkage != Linkage::Private);
            let symbol = namesake.and_then(|id| self.symbols.get(&Symbol::Global(id)).copied()).unwrap_or_else(|| {
                let (scope, section) = (SymbolScope::Compilation, SymbolSection::Section(sections[0]));
                self.object.add_symbol(write::Symbol { kind: SymbolKind::Label, scope, section, ..undefined(name) })
            });
            self.object.add_comdat(write::Comdat { kind: ComdatKind::Any, symbol, sections });
        }
    }
}

fn undefined(name: &[u8]) -> write::Symbol {
    write::Symbol {
        name: name.to_vec(),
        value: 0,
        size: 0,
        kind: SymbolKind::Unknown,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::None,
    }
}

fn visibility(global: &Global) -> elf::SymbolVisibility {
    match global.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    }
}

/// From this, `object` learns whether a section has bytes, and the size of its entries.
fn generic_kind(section: &Section) -> object::SectionKind {
    if section.holds_only_zeros() {
        object::SectionKind::UninitializedData
    } else if section.flags.contains(SectionFlags::STRINGS) {
        object::SectionKind::ReadOnlyString
    } else {
        object::SectionKind::Data
    }
}

fn header_flags(section: &Section, arch: &Architecture) -> object::SectionFlags {
    let sh_type = match section.kind {
        SectionKind::Bytes | SectionKind::Debug => elf::SHT_PROGBITS,
        SectionKind::Zeros | SectionKind::Common => elf::SHT_NOBITS,
        SectionKind::Note => elf::SHT_NOTE,
        SectionKind::Preconstructors => elf::SHT_PREINIT_ARRAY,
        SectionKind::Constructors => elf::SHT_INIT_ARRAY,
        SectionKind::Destructors => elf::SHT_FINI_ARRAY,
        SectionKind::Unwind => arch.frames.section_type,
    };
    let flags = [
        (section.kind != SectionKind::Debug, elf::SHF_ALLOC),
        (section.flags.contains(SectionFlags::WRITE), elf::SHF_WRITE),
        (section.flags.contains(SectionFlags::EXECUTE), elf::SHF_EXECINSTR),
        (section.flags.contains(SectionFlags::THREAD_LOCAL), elf::SHF_TLS),
        (section.flags.contains(SectionFlags::STRINGS), elf::SHF_MERGE | elf::SHF_STRINGS),
        (section.flags.contains(SectionFlags::RETAIN), elf::SHF_GNU_RETAIN),
        (section.comdat.is_some(), elf::SHF_GROUP),
    ];
    let sh_flags = flags.iter().filter(|(is_set, _)| *is_set).fold(elf::SectionFlags(0), |all, &(_, flag)| all | flag);
    object::SectionFlags::Elf { sh_type, sh_flags }
}
