//! Maps an image into memory, as a linker and a loader together would.
//!
//! One mapping holds code, read-only data and writable data, each on pages of its own, so that all of it is within
//! reach of the code. Whatever lies outside is reached through slots and stubs inside. No page is ever both writable
//! and executable.

use std::io;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use dynasmrt::mmap::MutableBuffer;
use indexmap::IndexSet;
use ir::{Align, Diagnostic, Linkage, Loc, Result, Symbol};
use isel::code::Via;
use rustc_hash::FxBuildHasher;

use super::{host, prepare, thread_local};
use crate::output::architecture::Architecture;
use crate::output::image::{Encoding, Fixup, Image, Place, Target};
use crate::output::plan::{Plan, SectionId};
use crate::output::section::{Section, SectionFlags, SectionKind};
use crate::output::sparse::copy_over_zeros;

const SLOT_SIZE: u64 = 8;

/// The unwind table ends in a zero word.
const TERMINATOR_SIZE: u64 = 4;

pub struct Mapping {
    /// It is withdrawn before the memory that it names is unmapped.
    _thread_locals: Option<thread_local::Registration>,
    buffer: MutableBuffer,
    /// The address that the layout's offsets count from.
    base: u64,
    layout: Layout,
    registered_table: Option<u64>,
}

#[derive(Default)]
struct Layout {
    sections: SecondaryMap<SectionId, u64>,
    stubs: u64,
    slots: u64,
    code: Range<u64>,
    constants: Range<u64>,
    thread_locals: Option<thread_local::Shape>,
    size: u64,
    align: Align,
}

/// The symbols that get a slot and a stub, in the order of their first use.
type Indirect = IndexSet<Symbol, FxBuildHasher>;

impl Layout {
    fn new(image: &Image, arch: &Architecture, indirect: u64) -> Self {
        // SAFETY: The call only reads a setting.
        let page = Align::at_least(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64);
        let word = Align::at_least(SLOT_SIZE);
        let access = |section: &Section| {
            section.flags & (SectionFlags::WRITE | SectionFlags::EXECUTE | SectionFlags::THREAD_LOCAL)
        };
        let mut layout = Self::default();

        layout.add_sections(image, |section| access(section) == SectionFlags::EXECUTE);
        layout.stubs = layout.allocate(indirect * arch.stub.code.len() as u64, word);
        layout.code = 0..layout.allocate(0, page);

        layout.slots = layout.allocate(indirect * SLOT_SIZE, word);
        layout.add_sections(image, |section| access(section).is_empty());
        layout.constants = layout.code.end..layout.allocate(0, page);

        // Zeros come last, where a huge array puts nothing else out of reach.
        layout.add_sections(image, |section| access(section) == SectionFlags::WRITE && !section.holds_only_zeros());
        layout.thread_locals = layout.add_thread_locals(image);
        layout.add_sections(image, |section| section.holds_only_zeros() && !is_thread_local(section));
        layout
    }

    /// Lays out what each thread gets a copy of, if there is any.
    fn add_thread_locals(&mut self, image: &Image) -> Option<thread_local::Shape> {
        let sections = image.sections.values().filter(|contents| is_thread_local(&contents.section));
        let align = sections.map(|contents| contents.align).max()?;
        let start = self.allocate(0, align);
        self.add_sections(image, |section| is_thread_local(section) && !section.holds_only_zeros());
        let initialized = self.size - start;
        self.add_sections(image, |section| is_thread_local(section) && section.holds_only_zeros());
        // An empty variable at the end has an address inside too.
        self.allocate(1, Align::ONE);
        Some(thread_local::Shape { start, initialized, size: self.size - start, align })
    }

    fn add_sections(&mut self, image: &Image, is_wanted: impl Fn(&Section) -> bool) {
        for (id, contents) in image.sections.iter().filter(|(_, contents)| is_wanted(&contents.section)) {
            let terminator = if contents.section.kind == SectionKind::Unwind { TERMINATOR_SIZE } else { 0 };
            self.sections[id] = self.allocate(contents.size + terminator, contents.align);
        }
    }

    fn allocate(&mut self, size: u64, align: Align) -> u64 {
        let offset = align.round_up(self.size);
        (self.size, self.align) = (offset + size, self.align.max(align));
        offset
    }
}

impl Mapping {
    /// `import` gives the address of a symbol that the module does not define.
    pub fn new(
        plan: &Plan,
        image: &Image,
        arch: &Architecture,
        import: impl FnMut(&[u8]) -> Option<u64>,
    ) -> Result<Self> {
        let indirect = indirect_symbols(image);
        let layout = Layout::new(image, arch, indirect.len() as u64);
        let size = (layout.size + layout.align.bytes()) as usize;
        let mut buffer = MutableBuffer::new(size).map_err(system_failure)?;
        buffer.set_len(size);
        let base = layout.align.round_up(buffer.as_mut_ptr() as u64);
        let mut mapping = Self { _thread_locals: None, buffer, base, layout, registered_table: None };

        let addresses = mapping.resolve(plan, image, &indirect, import)?;
        mapping.write_slots_and_stubs(arch, &addresses)?;
        for (id, contents) in &image.sections {
            let start = base + mapping.layout.sections[id];
            mapping.write(start, &contents.bytes);
            for &fixup in &contents.fixups {
                let target = mapping.target_of(fixup, image, arch, &indirect, &addresses);
                mapping.patch(start + fixup.offset, fixup.encoding, target).ok_or_else(|| too_far(plan, fixup))?;
            }
        }
        mapping.protect().map_err(system_failure)?;
        mapping.register_unwind_table(image);
        // SAFETY: The variables are complete, no code writes them here, and the registration is dropped first.
        let register = |shape| unsafe { thread_local::Registration::of_module(base, shape) };
        mapping._thread_locals = mapping.layout.thread_locals.map(register);
        Ok(mapping)
    }

    pub fn address_of(&self, place: Place) -> u64 {
        (self.base + self.layout.sections[place.section]).wrapping_add(place.offset)
    }

    /// What the module's `__dso_handle` points to.
    pub fn handle(&self) -> *const u8 {
        self.base as *const u8
    }

    /// The pointers in all sections of a kind, in the linker's order.
    pub fn entries(&self, image: &Image, kind: SectionKind) -> Vec<*const u8> {
        let mut arrays: Vec<_> = image.sections.iter().filter(|(_, contents)| contents.section.kind == kind).collect();
        arrays.sort_by_key(|(_, contents)| contents.section.priority());
        let words = arrays.into_iter().flat_map(|(id, contents)| {
            self.buffer[self.index(self.base + self.layout.sections[id])..][..contents.size as usize].as_chunks().0
        });
        words.map(|&word| u64::from_le_bytes(word) as *const u8).collect()
    }

    /// The address of each of `symbols`. The error names all that have none.
    fn resolve(
        &self,
        plan: &Plan,
        image: &Image,
        symbols: &Indirect,
        mut import: impl FnMut(&[u8]) -> Option<u64>,
    ) -> Result<Vec<u64>> {
        let mut missing = Vec::new();
        let mut resolve = |symbol| {
            let is_optional =
                matches!(symbol, Symbol::Global(id) if plan.module.globals[id].linkage == Linkage::ExternWeak);
            let name = plan.name(symbol);
            let own = place_of(image, symbol).map(|place| self.address_of(place));
            let address = own.or_else(|| self.linker_symbol(image, name)).or_else(|| import(name));
            if address.is_none() && !is_optional {
                missing.push((loc_of(plan, symbol), name));
            }
            address.unwrap_or(0)
        };
        let addresses = symbols.iter().map(|&symbol| resolve(symbol)).collect();
        if missing.is_empty() { Ok(addresses) } else { Err(unresolved(missing)) }
    }

    /// A symbol that the linker would define: the handle, or an end of a section.
    fn linker_symbol(&self, image: &Image, name: &[u8]) -> Option<u64> {
        let bounds = |prefix: &[u8]| {
            let name = name.strip_prefix(prefix)?;
            let (id, contents) = image.sections.iter().find(|(_, contents)| contents.section.name == name)?;
            let start = self.base + self.layout.sections[id];
            Some(start..start + contents.size)
        };
        let handle = (name == prepare::HANDLE.as_bytes()).then_some(self.base);
        handle.or_else(|| Some(bounds(b"__start_")?.start)).or_else(|| Some(bounds(b"__stop_")?.end))
    }

    fn slot(&self, index: usize) -> u64 {
        self.base + self.layout.slots + index as u64 * SLOT_SIZE
    }

    fn stub(&self, arch: &Architecture, index: usize) -> u64 {
        self.base + self.layout.stubs + (index * arch.stub.code.len()) as u64
    }

    fn write_slots_and_stubs(&mut self, arch: &Architecture, addresses: &[u64]) -> Result<()> {
        for (index, address) in addresses.iter().enumerate() {
            let (slot, stub) = (self.slot(index), self.stub(arch, index));
            self.write(slot, &address.to_le_bytes());
            self.write(stub, arch.stub.code);
            for &(offset, field, addend) in arch.stub.fields {
                let patched = self.patch(stub + offset, Encoding::Code(field), slot.wrapping_add_signed(addend));
                patched.ok_or_else(|| Diagnostic::new(Loc::UNKNOWN, "the module has too many symbols"))?;
            }
        }
        Ok(())
    }

    fn target_of(
        &self,
        fixup: Fixup,
        image: &Image,
        arch: &Architecture,
        indirect: &Indirect,
        addresses: &[u64],
    ) -> u64 {
        let address = match fixup.target {
            Target::Section(section) => self.base + self.layout.sections[section],
            Target::Symbol(symbol) => {
                let index = || indirect.get_index_of(&symbol).expect("the symbol was given a slot");
                match (fixup.via, place_of(image, symbol)) {
                    (Via::Direct | Via::Plt, Some(place)) => self.address_of(place),
                    (Via::Direct, None) => addresses[index()],
                    (Via::Plt, None) => self.stub(arch, index()),
                    (Via::Got, _) => self.slot(index()),
                    (Via::TlsGot | Via::TlsOffset | Via::TlsDynamic, _) => unreachable!("thread-locals are emulated"),
                }
            }
        };
        address.wrapping_add_signed(fixup.addend)
    }

    fn index(&self, address: u64) -> usize {
        address as usize - self.buffer.as_ptr() as usize
    }

    /// Each byte is written once.
    fn write(&mut self, address: u64, bytes: &[u8]) {
        let index = self.index(address);
        copy_over_zeros(&mut self.buffer[index..][..bytes.len()], bytes);
    }

    fn patch(&mut self, address: u64, encoding: Encoding, target: u64) -> Option<()> {
        let index = self.index(address);
        encoding.patch(&mut self.buffer[index..], address, target)
    }

    fn protect(&self) -> io::Result<()> {
        let Layout { code, constants, .. } = &self.layout;
        let instructions = &self.buffer[self.index(self.base)..][..code.end as usize];
        dynasmrt::cache_control::synchronize_icache(instructions);
        dynasmrt::cache_control::prepare_for_execution(instructions);
        for (pages, access) in [(code, libc::PROT_READ | libc::PROT_EXEC), (constants, libc::PROT_READ)] {
            let (start, size) = ((self.base + pages.start) as *mut libc::c_void, (pages.end - pages.start) as usize);
            // SAFETY: These are whole pages of the buffer, which is not written from here on.
            if unsafe { libc::mprotect(start, size, access) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }

    fn register_unwind_table(&mut self, image: &Image) {
        if let Some((id, _)) = image.sections.iter().find(|(_, contents)| contents.section.kind == SectionKind::Unwind)
        {
            let table = *self.registered_table.insert(self.base + self.layout.sections[id]);
            // SAFETY: The table is complete and terminated, and `drop` withdraws it before it is unmapped.
            unsafe { host::__register_frame(table as *const u8) };
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if let Some(table) = self.registered_table {
            // SAFETY: The table was registered once, and is still mapped.
            unsafe { host::__deregister_frame(table as *const u8) };
        }
    }
}

fn is_thread_local(section: &Section) -> bool {
    section.flags.contains(SectionFlags::THREAD_LOCAL)
}

fn place_of(image: &Image, symbol: Symbol) -> Option<Place> {
    match symbol {
        Symbol::Global(id) => image.places[id],
        Symbol::Runtime(_) => None,
    }
}

fn loc_of(plan: &Plan, symbol: Symbol) -> Loc {
    match symbol {
        Symbol::Global(id) => plan.module.globals[id].loc,
        Symbol::Runtime(_) => Loc::UNKNOWN,
    }
}

fn indirect_symbols(image: &Image) -> Indirect {
    let fixups = image.sections.values().flat_map(|contents| &contents.fixups);
    let needs_slot = |fixup: &Fixup| match fixup.target {
        Target::Symbol(symbol) if fixup.via == Via::Got || place_of(image, symbol).is_none() => Some(symbol),
        _ => None,
    };
    fixups.filter_map(needs_slot).collect()
}

/// Points at the first declaration, and names a few more.
fn unresolved(mut missing: Vec<(Loc, &[u8])>) -> Diagnostic {
    const MAX_NAMED: usize = 8;
    missing.sort();
    let names: Vec<_> = missing.iter().take(MAX_NAMED).map(|(_, name)| format!("'{}'", name.escape_ascii())).collect();
    let message = match missing.len() {
        1 => format!("unresolved symbol {}", names[0]),
        ..=MAX_NAMED => format!("unresolved symbols {}", names.join(", ")),
        count => format!("unresolved symbols {} and {} more", names.join(", "), count - MAX_NAMED),
    };
    Diagnostic::new(missing[0].0, message)
}

fn too_far(plan: &Plan, fixup: Fixup) -> Diagnostic {
    match fixup.target {
        Target::Symbol(symbol) => {
            let name = plan.name(symbol).escape_ascii();
            Diagnostic::new(loc_of(plan, symbol), format!("'{name}' is out of the reach of a reference to it"))
        }
        Target::Section(_) => Diagnostic::new(Loc::UNKNOWN, "the module is too large to map"),
    }
}

fn system_failure(error: io::Error) -> Diagnostic {
    Diagnostic::new(Loc::UNKNOWN, format!("cannot map the module into memory: {error}"))
}
