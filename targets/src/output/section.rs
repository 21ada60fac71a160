//! Sections: what the usual names mean, and where a global goes that names none.

use ir::{Chunk, Global, GlobalKind, Linkage, OwnSections, Variable};

/// The priority of a constructor or destructor that asks for none.
const DEFAULT_PRIORITY: u16 = u16::MAX;

/// From this size on, constant zeros give up their protection, so as to take no room in the file.
const HUGE_CONSTANT: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Section<'m> {
    pub name: Vec<u8>,
    pub kind: SectionKind,
    pub flags: SectionFlags,
    pub comdat: Option<&'m [u8]>,
    /// Keeps it apart from the sections of the same name and comdat.
    pub unique: Option<Unique>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unique(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    Bytes,
    /// Takes no room in a file.
    Zeros,
    /// No section of an object file: zeros that the linker merges by name and allocates.
    Common,
    Note,
    Preconstructors,
    Constructors,
    Destructors,
    Unwind,
    /// For debuggers, and not loaded.
    Debug,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SectionFlags: u8 {
        const WRITE = 1 << 0;
        const EXECUTE = 1 << 1;
        const THREAD_LOCAL = 1 << 2;
        /// C strings, which the linker may merge and move one by one.
        const STRINGS = 1 << 3;
        /// The linker keeps it, though nothing refers to it.
        const RETAIN = 1 << 4;
    }
}

const THREAD_DATA: SectionFlags = SectionFlags::WRITE.union(SectionFlags::THREAD_LOCAL);

/// Names that mean something to assemblers and linkers, alone or followed by a dot and anything.
const WELL_KNOWN: &[(&str, SectionKind, SectionFlags)] = &[
    (".text", SectionKind::Bytes, SectionFlags::EXECUTE),
    (".data", SectionKind::Bytes, SectionFlags::WRITE),
    (".bss", SectionKind::Zeros, SectionFlags::WRITE),
    (".noinit", SectionKind::Zeros, SectionFlags::WRITE),
    (".tdata", SectionKind::Bytes, THREAD_DATA),
    (".tbss", SectionKind::Zeros, THREAD_DATA),
    (".note", SectionKind::Note, SectionFlags::empty()),
    (".preinit_array", SectionKind::Preconstructors, SectionFlags::WRITE),
    (".init_array", SectionKind::Constructors, SectionFlags::WRITE),
    (".fini_array", SectionKind::Destructors, SectionFlags::WRITE),
];

impl<'m> Section<'m> {
    pub fn named(name: impl Into<Vec<u8>>) -> Self {
        let name = name.into();
        let matches = |stem: &str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
        let known = WELL_KNOWN.iter().find(|known| matches(known.0));
        let (kind, flags) = known.map_or((SectionKind::Bytes, SectionFlags::empty()), |known| (known.1, known.2));
        Self { name, kind, flags, comdat: None, unique: None }
    }

    /// `array` is `.init_array` or `.fini_array`. The linker sorts its parts by the numbers in their names.
    pub fn of_structors(array: &str, priority: u16) -> Self {
        if priority == DEFAULT_PRIORITY { Self::named(array) } else { Self::named(format!("{array}.{priority}")) }
    }

    /// Where the linker puts this part of an array of constructors or destructors: the lowest first.
    pub fn priority(&self) -> u16 {
        let suffix = self.name.rsplit(|&byte| byte == b'.').next().and_then(|suffix| str::from_utf8(suffix).ok());
        suffix.and_then(|suffix| suffix.parse().ok()).unwrap_or(DEFAULT_PRIORITY)
    }

    /// The section of a defined function or variable, with the flags that it needs.
    pub fn of(global: &'m Global, own_sections: OwnSections) -> Self {
        let (mut usual, needs) = match &global.kind {
            GlobalKind::Variable(variable) => Self::usual_for(global, variable),
            _ => (Self::named(".text"), SectionFlags::EXECUTE),
        };
        let kind = if needs == SectionFlags::EXECUTE { OwnSections::FUNCTIONS } else { OwnSections::DATA };
        let is_merged = usual.kind == SectionKind::Common || usual.flags.contains(SectionFlags::STRINGS);
        if own_sections.contains(kind) && !is_merged {
            usual.name = [&usual.name[..], b".", &global.name].concat();
        }
        let section = global.section.as_deref().map_or(usual, Self::named);
        Self { flags: section.flags | needs, comdat: global.comdat.as_deref(), ..section }
    }

    /// The namesake for what the linker must keep, so that it may still drop the rest.
    pub fn retained(self) -> Self {
        Self { flags: self.flags | SectionFlags::RETAIN, unique: Some(Unique(0)), ..self }
    }

    fn usual_for(global: &Global, variable: &Variable) -> (Self, SectionFlags) {
        let chunks = variable.initializer.as_deref().unwrap_or_default();
        let section = if variable.thread_local.is_some() {
            Self::named(if is_zero(chunks) { ".tbss" } else { ".tdata" })
        } else if global.linkage == Linkage::Common && is_zero(chunks) {
            Self { kind: SectionKind::Common, flags: SectionFlags::WRITE, ..Self::named("") }
        } else if !variable.constant || variable.size >= HUGE_CONSTANT && global.section.is_none() && is_zero(chunks) {
            Self::named(if is_zero(chunks) { ".bss" } else { ".data" })
        } else if chunks.iter().any(|chunk| matches!(chunk, Chunk::Address { .. })) {
            // The loader writes the addresses, and then protects the section.
            Self::named(".data.rel.ro")
        } else if is_mergeable_string(global, chunks) {
            Self { flags: SectionFlags::STRINGS, ..Self::named(".rodata.str1.1") }
        } else {
            Self::named(".rodata")
        };
        let needs = section.flags & THREAD_DATA;
        (section, needs)
    }

    pub fn holds_only_zeros(&self) -> bool {
        matches!(self.kind, SectionKind::Zeros | SectionKind::Common)
    }
}

pub fn is_zero(chunks: &[Chunk]) -> bool {
    chunks.iter().all(|chunk| match chunk {
        Chunk::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        Chunk::Zeros(_) => true,
        Chunk::Address { .. } | Chunk::Difference { .. } => false,
    })
}

fn is_mergeable_string(global: &Global, chunks: &[Chunk]) -> bool {
    let is_string = match chunks {
        [Chunk::Bytes(bytes)] => matches!(&bytes[..], [text @ .., 0] if !text.contains(&0)),
        _ => false,
    };
    is_string && global.unnamed_addr && global.linkage == Linkage::Private && global.align.bytes() == 1
}
