//! Which section each definition goes to, and which symbol each name means.
//!
//! Whatever ELF cannot express is refused here, so that all sinks refuse alike.

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use indexmap::IndexMap;
use ir::{Align, Chunk, Diagnostic, GlobalId, GlobalKind, Linkage, Module, Result, Structor, Symbol};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::architecture::Architecture;
use super::error_at;
use super::section::{Section, SectionFlags, SectionKind, Unique, is_zero};

ir::entity!(SectionId, "section");

pub struct Plan<'m> {
    pub module: &'m Module,
    /// In the order of their first use.
    pub sections: PrimaryMap<SectionId, (Section<'m>, Vec<Item<'m>>)>,
    pub aliases: IndexMap<GlobalId, Alias, FxBuildHasher>,
    homes: SecondaryMap<GlobalId, Option<SectionId>>,
    by_name: FxHashMap<&'m [u8], GlobalId>,
}

/// A function, a variable, or an entry in the list of constructors or destructors.
pub struct Item<'m> {
    /// What the item defines or, for an entry, lists.
    pub global: GlobalId,
    pub align: Align,
    pub contents: Contents<'m>,
}

pub enum Contents<'m> {
    Function,
    Variable(&'m [Chunk]),
    Entry,
}

/// `base` is a function or a variable that the module defines.
#[derive(Clone, Copy)]
pub struct Alias {
    pub global: GlobalId,
    pub base: GlobalId,
    pub offset: i64,
}

impl<'m> Item<'m> {
    pub fn defines(&self) -> Option<GlobalId> {
        (!matches!(self.contents, Contents::Entry)).then_some(self.global)
    }

    /// `None` for a function.
    pub fn data(&self) -> Option<Cow<'m, [Chunk]>> {
        match self.contents {
            Contents::Function => None,
            Contents::Variable(chunks) => Some(chunks.into()),
            Contents::Entry => {
                Some(vec![Chunk::Address { target: self.global, addend: 0, space: Default::default() }].into())
            }
        }
    }
}

impl<'m> Plan<'m> {
    pub fn new(module: &'m Module, arch: &Architecture) -> Result<Self> {
        let by_name = module.globals.iter().map(|(id, global)| (&*global.name, id)).collect();
        let mut plan = Self {
            module,
            sections: PrimaryMap::new(),
            aliases: IndexMap::default(),
            homes: SecondaryMap::new(),
            by_name,
        };
        plan.place_items()?;
        plan.place_aliases_and_labels()?;
        plan.check_differences(arch)?;
        Ok(plan)
    }

    /// A runtime function is the module's global of that name, unless that is local and so shares only the name.
    pub fn bind(&self, symbol: Symbol) -> Symbol {
        match symbol {
            Symbol::Global(_) => symbol,
            Symbol::Runtime(_) => {
                let namesake = self.find(self.name(symbol));
                namesake.filter(|&id| !self.module.globals[id].linkage.is_local()).map_or(symbol, Symbol::Global)
            }
        }
    }

    pub fn find(&self, name: &[u8]) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, symbol: Symbol) -> &'m [u8] {
        self.module.symbol_name(symbol)
    }

    /// `None` if the module does not define the global.
    pub fn section_of(&self, global: GlobalId) -> Option<&Section<'m>> {
        self.homes[global].map(|home| &self.sections[home].0)
    }

    /// What an alias lies in; any other global itself.
    pub fn base_of(&self, global: GlobalId) -> GlobalId {
        self.aliases.get(&global).map_or(global, |alias| alias.base)
    }

    /// Whether the symbol has ELF's weak binding. A common symbol that had to be given a section has.
    pub fn is_weak(&self, global: GlobalId) -> bool {
        let linkage = self.module.globals[global].linkage;
        match self.section_of(global) {
            Some(section) => linkage.is_weak() && section.kind != SectionKind::Common,
            None => linkage == Linkage::ExternWeak,
        }
    }

    /// Whether the linker keeps the distance between the two.
    pub fn move_together(&self, a: GlobalId, b: GlobalId) -> bool {
        let is_rigid = |home: &Section| home.kind != SectionKind::Common && !home.flags.contains(SectionFlags::STRINGS);
        self.homes[a] == self.homes[b] && self.section_of(a).is_some_and(is_rigid)
    }

    fn place_items(&mut self) -> Result<()> {
        let module = self.module;
        let retained: FxHashSet<_> = module.retained.iter().copied().collect();
        let definitions = module.globals.iter().filter(|(_, global)| global.is_defined()).filter_map(|(id, global)| {
            let contents = match &global.kind {
                GlobalKind::Function(_) => Contents::Function,
                GlobalKind::Variable(variable) => Contents::Variable(variable.initializer.as_ref()?),
                GlobalKind::Alias { .. } | GlobalKind::Label { .. } => return None,
            };
            let section = Section::of(global, module.own_sections);
            let section = if retained.contains(&id) { section.retained() } else { section };
            Some((section, Item { global: id, align: global.align, contents }))
        });
        let arrays = [(".init_array", &module.constructors), (".fini_array", &module.destructors)];
        let entries = arrays.into_iter().flat_map(|(array, structors)| entries(module, array, structors));

        let mut known = FxHashMap::default();
        for (wanted, item) in definitions.chain(entries) {
            let key = (wanted.name.clone(), wanted.comdat, wanted.unique);
            let id = *known.entry(key).or_insert_with(|| self.sections.push((wanted.clone(), Vec::new())));
            let (section, items) = &mut self.sections[id];
            if let Err(reason) = admit(section, &wanted, &item, module) {
                let name = section.name.escape_ascii();
                return Err(error_at(&module.globals[item.global], format!("cannot go in section '{name}': {reason}")));
            }
            if let Some(global) = item.defines() {
                self.homes[global] = Some(id);
            }
            items.push(item);
        }
        Ok(())
    }

    fn place_aliases_and_labels(&mut self) -> Result<()> {
        let mut resolved = FxHashMap::default();
        for (id, global) in &self.module.globals {
            match global.kind {
                GlobalKind::Label { function } => self.homes[id] = self.homes[function],
                GlobalKind::Alias { .. } if global.is_defined() => {
                    let alias = resolve_alias(self.module, id, &mut resolved)
                        .filter(|alias| {
                            self.section_of(alias.base).is_some_and(|home| home.kind != SectionKind::Common)
                        })
                        .ok_or_else(|| error_at(global, "must be an alias of a definition in this module"))?;
                    self.homes[id] = self.homes[alias.base];
                    self.aliases.insert(id, alias);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A relocation can subtract only its own address, so the base must move with the target or with the data.
    fn check_differences(&self, arch: &Architecture) -> Result<()> {
        for item in self.sections.values().flat_map(|(_, items)| items) {
            let Contents::Variable(chunks) = item.contents else { continue };
            let is_expressible = |chunk: &Chunk| match *chunk {
                Chunk::Difference { target, base, size, .. } => {
                    matches!(size, 1 | 2 | 4 | 8)
                        && (self.move_together(base, target)
                            || size >= arch.least_distance_size && self.move_together(base, item.global))
                }
                _ => true,
            };
            if !chunks.iter().all(is_expressible) {
                let loc = self.module.globals[item.global].loc;
                return Err(Diagnostic::unsupported(loc, "a difference of addresses in other sections"));
            }
        }
        Ok(())
    }
}

/// The linker orders entries only by their sections, so each change of comdat starts a new one.
fn entries<'m>(
    module: &'m Module,
    array: &str,
    structors: &[Structor],
) -> impl Iterator<Item = (Section<'m>, Item<'m>)> {
    // The initializer of an inline variable goes with that variable's comdat, and so must its entry.
    let comdat = |structor: &Structor| {
        let local = Some(structor.function).filter(|&id| module.globals[id].linkage.is_local());
        structor.key.into_iter().chain(local).find_map(|id| module.globals[id].comdat.as_deref())
    };
    structors.chunk_by(move |a, b| comdat(a) == comdat(b)).enumerate().flat_map(move |(number, run)| {
        let unique = (number > 0).then_some(Unique(number));
        run.iter().map(move |structor| {
            let section =
                Section { comdat: comdat(structor), unique, ..Section::of_structors(array, structor.priority) };
            (section, Item { global: structor.function, align: Align::at_least(8), contents: Contents::Entry })
        })
    })
}

/// Gives `section` the flags that `item` wants, or says why the two do not go together.
fn admit(section: &mut Section, wanted: &Section, item: &Item, module: &Module) -> Result<(), &'static str> {
    let kind = &module.globals[item.global].kind;
    let is_thread_local = matches!(kind, GlobalKind::Variable(variable) if variable.thread_local.is_some());
    if section.flags.contains(SectionFlags::THREAD_LOCAL) != is_thread_local {
        return Err("thread-local and other data cannot be mixed");
    }
    if (section.flags ^ wanted.flags).contains(SectionFlags::STRINGS) {
        return Err("mergeable strings and other data cannot be mixed");
    }
    if section.holds_only_zeros() && !item.data().is_some_and(|chunks| is_zero(&chunks)) {
        return Err("it holds only zeros");
    }
    section.flags |= wanted.flags;
    if section.flags.contains(SectionFlags::WRITE | SectionFlags::EXECUTE) {
        return Err("it would be both writable and executable");
    }
    Ok(())
}

/// Follows a chain of aliases, noting each in `resolved` so that no link is followed twice. `None` for a cycle.
fn resolve_alias(module: &Module, global: GlobalId, resolved: &mut FxHashMap<GlobalId, Alias>) -> Option<Alias> {
    let mut chain = Vec::new();
    let mut end = global;
    while let (None, &GlobalKind::Alias { target, offset }) = (resolved.get(&end), &module.globals[end].kind) {
        if chain.len() == module.globals.len() {
            return None;
        }
        chain.push((end, offset));
        end = target;
    }
    let mut alias = resolved.get(&end).copied().unwrap_or(Alias { global: end, base: end, offset: 0 });
    for (global, offset) in chain.into_iter().rev() {
        alias = Alias { global, base: alias.base, offset: alias.offset.wrapping_add(offset) };
        resolved.insert(global, alias);
    }
    Some(alias)
}
