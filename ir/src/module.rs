//! A module: its global symbols, their data, and the bodies of its functions.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::debug::DebugInfo;
use crate::{
    AddrSpace, Align, DataLayout, FnAttrs, Function, InlineAsm, InstId, Kernel, Loc, Op, Signature, Symbol, Tail,
    TargetAttrs, entity,
};

entity!(GlobalId, "global");
entity!(TbaaTag, "tag");
entity!(TbaaType, "tbaa");

#[derive(Clone, Default)]
pub struct Module {
    pub source_filename: Option<String>,
    /// With the place that names it.
    pub triple: Option<(String, Loc)>,
    pub data_layout: DataLayout,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The bodies, in the order of the text. A pass may take them out, and read the rest while it changes them.
    pub functions: Vec<Function>,
    pub constructors: Vec<Structor>,
    pub destructors: Vec<Structor>,
    /// `llvm.compiler.used`: globals that stay though nothing refers to them.
    pub used: Vec<GlobalId>,
    /// `llvm.used`: those that the linker must keep too.
    pub retained: Vec<GlobalId>,
    pub tbaa: Tbaa,
    pub debug: DebugInfo,
    /// The code will not go into a shared library, as the module flag `PIE Level` says.
    pub is_for_executable: bool,
    /// The module flag `RtLibUseGOT`: calls read their callee's slot, and need no stub.
    pub avoids_plt: bool,
    pub protection: Protection,
    /// No loader knows its thread-locals. Their symbols are ordinary data, from which a call finds each thread's copy.
    pub emulates_thread_locals: bool,
    /// `module asm`, with the place of its first line.
    pub assembly: Option<(String, Loc)>,
    pub own_sections: OwnSections,
    /// The module flag `PIC Level` is set. Unless it is for an executable, the code may go into a shared library.
    pub is_position_independent: bool,
    /// The module flags `nvvm-reflect-NAME`, by name.
    pub reflect_flags: BTreeMap<String, u32>,
}

bitflags::bitflags! {
    /// The definitions that each get a section to themselves, so that the linker can drop those that are unused.
    #[derive(Clone, Copy, Default)]
    pub struct OwnSections: u8 {
        const FUNCTIONS = 1 << 0;
        const DATA = 1 << 1;
    }

    /// How the processor may check control flow. It holds for all of a module's functions.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Protection: u8 {
        /// Whatever is reached indirectly starts with a mark.
        const BRANCH_TARGETS = 1 << 0;
        /// Each return matches a call.
        const SHADOW_STACK = 1 << 1;
        /// A return address is signed while it lies in memory.
        const SIGNED_RETURNS = 1 << 2;
    }
}

impl Protection {
    /// The module flags for x86-64 and then for AArch64, where they are attributes of functions too.
    pub const NAMES: [(&str, Self); 5] = [
        ("cf-protection-branch", Self::BRANCH_TARGETS),
        ("cf-protection-return", Self::SHADOW_STACK),
        ("branch-target-enforcement", Self::BRANCH_TARGETS),
        ("guarded-control-stack", Self::SHADOW_STACK),
        ("sign-return-address", Self::SIGNED_RETURNS),
    ];

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.0.as_bytes() == name).map(|known| known.1)
    }
}

impl Module {
    pub fn find(&self, name: &[u8]) -> Option<GlobalId> {
        self.globals.iter().find(|(_, global)| *global.name == *name).map(|(id, _)| id)
    }

    /// What is declared of a global that is a function.
    pub fn declaration(&self, function: GlobalId) -> &Declaration {
        let GlobalKind::Function(declaration) = &self.globals[function].kind else { unreachable!("it is a function") };
        declaration
    }

    /// Whether neither the linker nor the loader can put another definition in the place of this module's.
    pub fn has_final_definition(&self, id: GlobalId) -> bool {
        let (global, is_for_library) = (&self.globals[id], self.is_position_independent && !self.is_for_executable);
        global.is_defined() && !global.linkage.is_weak() && (global.is_dso_local() || !is_for_library)
    }

    /// Whether the definition that the program ends up with means the same as the one here.
    pub fn has_known_contents(&self, id: GlobalId) -> bool {
        use Linkage::{AvailableExternally, LinkonceOdr, WeakOdr};
        matches!(self.globals[id].linkage, LinkonceOdr | WeakOdr | AvailableExternally) || self.has_final_definition(id)
    }

    /// The global, and then whatever each alias names.
    fn alias_chain(&self, id: GlobalId) -> impl Iterator<Item = &Global> {
        let aliased = |global: &&Global| match global.kind {
            GlobalKind::Alias { target, .. } => Some(&self.globals[target]),
            _ => None,
        };
        std::iter::successors(Some(&self.globals[id]), aliased).take(self.globals.len())
    }

    /// The members of each comdat. An alias is one if it leads to one.
    pub fn comdats(&self) -> FxHashMap<&[u8], Vec<GlobalId>> {
        let (mut comdats, mut aliases) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (id, global) in &self.globals {
            match (&global.comdat, &global.kind) {
                (Some(name), _) => comdats.entry(&**name).or_default().push(id),
                (None, &GlobalKind::Alias { target, .. }) => aliases.entry(target).or_default().push(id),
                _ => {}
            }
        }
        for members in comdats.values_mut() {
            let mut next = 0;
            while let Some(member) = members.get(next) {
                members.extend(aliases.remove(member).unwrap_or_default());
                next += 1;
            }
        }
        comdats
    }

    /// That of a thread-local variable, or of an alias into one.
    pub fn thread_local_model(&self, id: GlobalId) -> Option<TlsModel> {
        if let GlobalKind::Variable(variable) = &self.alias_chain(id).last()?.kind {
            variable.thread_local
        } else {
            None
        }
    }

    /// Whether it is an `ifunc`, or an alias of one.
    pub fn is_resolved_by_loader(&self, id: GlobalId) -> bool {
        self.alias_chain(id).any(|global| global.is_ifunc)
    }

    /// Fails at the first `ifunc`, for a `place` that has no loader.
    pub fn refuse_ifuncs(&self, place: &str) -> crate::Result<()> {
        let first = self.globals.values().find(|global| global.is_ifunc);
        first.map_or(Ok(()), |global| {
            Err(crate::Diagnostic::unsupported(global.loc, format_args!("in {place}, 'ifunc'")))
        })
    }

    /// Adds lines to the `module asm`.
    pub fn add_assembly(&mut self, lines: &str, loc: Loc) {
        if !lines.trim().is_empty() {
            self.assembly.get_or_insert((String::new(), loc)).0.extend([lines.trim_end(), "\n"]);
        }
    }

    /// Whether the user wrote instructions or directives, which only an assembler can read.
    pub fn needs_assembler(&self) -> bool {
        self.assembly.is_some() || self.statements().any(|asm| !asm.is_empty())
    }

    fn statements(&self) -> impl Iterator<Item = &InlineAsm> {
        self.functions.iter().flat_map(|func| func.asms.values())
    }

    /// The locals that cannot take another name, since the user's assembly seems to know them by this one.
    pub fn locals_in_assembly(&self) -> Vec<GlobalId> {
        let texts = self.assembly.iter().map(|(text, _)| text).chain(self.statements().map(|asm| &asm.template));
        let ends_name = |letter: char| !letter.is_alphanumeric() && !"_.".contains(letter);
        let words: FxHashSet<_> = texts.flat_map(|text| text.split(ends_name)).map(str::as_bytes).collect();
        let is_named = |global: &Global| global.linkage.is_local() && words.contains(&*global.name);
        self.used.iter().chain(&self.retained).copied().filter(|&id| is_named(&self.globals[id])).collect()
    }

    /// The callee's name, if the call may be taken for one of the C library and be replaced.
    pub fn library_callee(&self, func: &Function, call: InstId) -> Option<&[u8]> {
        let Op::Call(site) = func.op(call) else { return None };
        let (callee, site) = (&self.globals[func.as_global(func.args(call)[0])?], &func.calls[site]);
        let is_builtin = !callee.is_defined() && !site.attrs.contains(FnAttrs::NOBUILTIN);
        (is_builtin && site.tail != Tail::Must).then_some(&*callee.name)
    }

    /// The module that defines a key runs its constructor or destructor.
    pub fn drop_foreign_structors(&mut self) {
        for structors in [&mut self.constructors, &mut self.destructors] {
            structors.retain(|structor| structor.key.is_none_or(|key| self.globals[key].is_defined()));
        }
    }

    /// Those in the special lists.
    pub fn listed_globals(&self) -> impl Iterator<Item = GlobalId> {
        let structors = self.constructors.iter().chain(&self.destructors);
        self.used
            .iter()
            .chain(&self.retained)
            .copied()
            .chain(structors.flat_map(|it| [it.function].into_iter().chain(it.key)))
    }

    pub fn references_outside_bodies(&self) -> impl Iterator<Item = GlobalId> {
        self.listed_globals().chain(self.globals.values().flat_map(Global::references))
    }

    pub fn symbol_name(&self, symbol: Symbol) -> &[u8] {
        match symbol {
            Symbol::Global(id) => &self.globals[id].name,
            Symbol::Runtime(function) => function.name().as_bytes(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    /// Unique in the module. Any bytes but NUL; an unnamed global has its number as a name.
    pub name: Box<[u8]>,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// `dso_local` was written. See [`Self::is_dso_local`].
    pub dso_local: bool,
    pub unnamed_addr: bool,
    /// It is an alias of a resolver, which the loader calls for the symbol's real address.
    pub is_ifunc: bool,
    pub section: Option<Box<[u8]>>,
    pub comdat: Option<Box<[u8]>>,
    /// For a variable, the `align` written or else its type's.
    pub align: Align,
    pub loc: Loc,
}

impl Global {
    /// An external symbol with no attributes.
    pub fn new(name: impl AsRef<[u8]>, kind: GlobalKind) -> Self {
        Self {
            name: name.as_ref().into(),
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: false,
            is_ifunc: false,
            section: None,
            comdat: None,
            align: Align::ONE,
            loc: Loc::UNKNOWN,
        }
    }

    /// Whether the module's object file defines the symbol.
    pub fn is_defined(&self) -> bool {
        self.linkage != Linkage::AvailableExternally
            && match &self.kind {
                GlobalKind::Function(function) => function.has_body,
                GlobalKind::Variable(variable) => variable.initializer.is_some(),
                GlobalKind::Alias { .. } | GlobalKind::Label { .. } => true,
            }
    }

    /// Whether it defines one of the C library's functions that copies and fills turn into.
    pub fn is_bulk_routine(&self) -> bool {
        matches!(&*self.name, b"memset" | b"memcpy" | b"memmove") && self.is_defined()
    }

    /// The globals that its initializer names, or that it lies in.
    pub fn references(&self) -> impl Iterator<Item = GlobalId> {
        let (named, chunks) = match &self.kind {
            GlobalKind::Function(_) => (None, None),
            GlobalKind::Alias { target, .. } | GlobalKind::Label { function: target } => (Some(*target), None),
            GlobalKind::Variable(variable) => (None, variable.initializer.as_ref()),
        };
        let in_chunks = chunks.into_iter().flatten().flat_map(|chunk| match *chunk {
            Chunk::Address { target, .. } => [Some(target), None],
            Chunk::Difference { target, base, .. } => [Some(target), Some(base)],
            Chunk::Bytes(_) | Chunk::Zeros(_) => [None, None],
        });
        in_chunks.chain([named]).flatten()
    }

    /// Whether the symbol surely ends up in the same executable or library as this module.
    pub fn is_dso_local(&self) -> bool {
        self.linkage != Linkage::ExternWeak
            && (self.dso_local || self.linkage.is_local() || self.visibility != Visibility::Default)
    }
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(Declaration),
    Variable(Variable),
    Alias {
        target: GlobalId,
        offset: i64,
    },
    /// A `blockaddress`. It is private, and [`Function::labels`] says which block it names.
    Label {
        function: GlobalId,
    },
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub signature: Arc<Signature>,
    pub attrs: FnAttrs,
    pub target: TargetAttrs,
    pub has_body: bool,
    pub kernel: Option<Kernel>,
}

impl Declaration {
    /// Without attributes or a body.
    pub fn new(signature: Arc<Signature>) -> Self {
        let (attrs, target) = Default::default();
        Self { signature, attrs, target, has_body: false, kernel: None }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub size: u64,
    /// Holds its initializer for ever.
    pub constant: bool,
    /// `externally_initialized`: the host may write it before the program starts, so it is never `constant`.
    pub host_writes: bool,
    pub thread_local: Option<TlsModel>,
    pub space: AddrSpace,
    /// `size` bytes in all; `None` for a declaration.
    pub initializer: Option<Vec<Chunk>>,
}

/// A piece of an initializer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chunk {
    Bytes(Vec<u8>),
    Zeros(u64),
    /// Eight bytes: `target + addend`, as a pointer into `space`, which need not be the target's own.
    Address {
        target: GlobalId,
        addend: i64,
        space: AddrSpace,
    },
    /// `target - base + addend` in `size` bytes, as in a relative lookup table or a difference of labels.
    Difference {
        target: GlobalId,
        base: GlobalId,
        addend: i64,
        size: u8,
    },
}

impl Chunk {
    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Zeros(size) => *size,
            Self::Address { .. } => 8,
            Self::Difference { size, .. } => (*size).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    ExternWeak,
}

impl Linkage {
    /// Invisible to other modules.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Gives way to another module's definition.
    pub fn is_weak(self) -> bool {
        !self.is_local() && self != Self::External
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A constructor or destructor. A lower priority constructs earlier and destructs later.
#[derive(Clone, Copy, Debug)]
pub struct Structor {
    pub priority: u16,
    pub function: GlobalId,
    /// It runs only if the linker takes this global from this module.
    pub key: Option<GlobalId>,
}

impl Structor {
    pub(crate) fn remap(self, map: impl Fn(GlobalId) -> GlobalId) -> Self {
        Self { function: map(self.function), key: self.key.map(map), ..self }
    }
}

/// The module's type-based aliasing metadata.
#[derive(Clone, Debug, Default)]
pub struct Tbaa {
    pub types: PrimaryMap<TbaaType, TbaaTypeNode>,
    pub tags: PrimaryMap<TbaaTag, TbaaTagNode>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TbaaTypeNode {
    pub name: Box<[u8]>,
    /// A struct's fields with their offsets, a scalar's parent at offset zero, or nothing for a root.
    pub fields: Vec<(TbaaType, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TbaaTagNode {
    pub base: TbaaType,
    pub access: TbaaType,
    pub offset: u64,
}

/// Builds a [`Tbaa`] in which equal nodes are one, and a type comes after its fields.
#[derive(Default)]
pub struct TbaaInterner {
    types: IndexSet<TbaaTypeNode, FxBuildHasher>,
    tags: IndexSet<TbaaTagNode, FxBuildHasher>,
}

impl TbaaInterner {
    pub fn ty(&mut self, node: TbaaTypeNode) -> TbaaType {
        TbaaType::new(self.types.insert_full(node).0)
    }

    pub fn tag(&mut self, node: TbaaTagNode) -> TbaaTag {
        TbaaTag::new(self.tags.insert_full(node).0)
    }

    pub fn finish(self) -> Tbaa {
        Tbaa { types: self.types.into_iter().collect(), tags: self.tags.into_iter().collect() }
    }
}
