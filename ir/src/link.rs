//! Joins modules into one, by the rules of an ELF linker.

use cranelift_entity::{EntitySet, PrimaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Access, AddrSpace, Chunk, Diagnostic, Function, Global, GlobalId, GlobalKind, Linkage, Module, Op, Result,
    RuntimeFn, Structor, Tbaa, TbaaInterner, TbaaTag, TbaaTagNode, TbaaType, Variable, Visibility,
};

/// Takes verified modules. Of equally weak definitions, and of comdats of one name, the first is kept.
pub fn link(mut modules: Vec<Module>) -> Result<Module> {
    if modules.len() == 1 {
        return Ok(modules.remove(0));
    }
    let mut linker = Linker::default();
    let mut placements = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        linker.adopt_target(module)?;
        placements.push(linker.declare(ModuleIndex(index), module)?);
    }
    for (index, (module, placement)) in modules.into_iter().zip(placements).enumerate() {
        linker.define(ModuleIndex(index), module, &placement);
    }
    linker.finish()
}

/// Takes the place of a label whose function lost to another definition. Only dead data can still name it.
const DEAD_LABEL: Variable = Variable {
    size: 0,
    constant: true,
    host_writes: false,
    thread_local: None,
    space: AddrSpace(0),
    initializer: Some(Vec::new()),
};

#[derive(Clone, Copy, PartialEq, Eq)]
struct ModuleIndex(usize);

/// What a module has for a name. The strongest claim wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    WeakReference,
    Reference,
    Copy,
    /// A member of a comdat that an earlier module also has.
    Discarded,
    Linkonce,
    Weak,
    Common {
        size: u64,
    },
    Strong,
}

impl Claim {
    fn of(global: &Global) -> Self {
        match (global.linkage, &global.kind) {
            (Linkage::ExternWeak, _) => Self::WeakReference,
            (Linkage::AvailableExternally, _) => Self::Copy,
            (Linkage::Linkonce | Linkage::LinkonceOdr, _) => Self::Linkonce,
            (Linkage::Weak | Linkage::WeakOdr, _) => Self::Weak,
            (Linkage::Common, GlobalKind::Variable(variable)) => Self::Common { size: variable.size },
            _ if global.is_defined() => Self::Strong,
            _ => Self::Reference,
        }
    }
}

/// Where the globals of one module go.
#[derive(Default)]
struct Placement {
    ids: PrimaryMap<GlobalId, GlobalId>,
    discarded: EntitySet<GlobalId>,
}

#[derive(Default)]
struct Linker {
    /// Until its owner is [defined](Self::define), a global refers to the owner's numbers.
    output: Module,
    owners: PrimaryMap<GlobalId, (ModuleIndex, Claim)>,
    public: FxHashMap<Box<[u8]>, GlobalId>,
    comdats: FxHashSet<Box<[u8]>>,
    /// The locals that must keep their names.
    pinned: Vec<GlobalId>,
    tbaa: TbaaInterner,
}

impl Linker {
    fn adopt_target(&mut self, module: &Module) -> Result<()> {
        let output = &mut self.output;
        if let Some(((first, _), (triple, loc))) = output.triple.as_ref().zip(module.triple.as_ref())
            && first.split('-').next() != triple.split('-').next()
        {
            return Err(Diagnostic::new(
                *loc,
                format!("a module for '{triple}' cannot be linked with one for '{first}'"),
            ));
        }
        output.triple = output.triple.take().or_else(|| module.triple.clone());
        if let Some((lines, loc)) = &module.assembly {
            // Each module's assembly expects to start in the section of code.
            output.add_assembly(if output.assembly.is_some() { "\t.text" } else { "" }, *loc);
            output.add_assembly(lines, *loc);
        }
        // The parts end up in one file, so what one of them knows of it holds for all.
        output.avoids_plt |= module.avoids_plt;
        output.protection |= module.protection;
        output.is_for_executable |= module.is_for_executable;
        output.is_position_independent |= module.is_position_independent;
        output.source_filename = output.source_filename.take().or_else(|| module.source_filename.clone());
        output.reflect_flags = module.reflect_flags.clone().into_iter().chain(output.reflect_flags.clone()).collect();
        if output.data_layout.spelling.is_none() {
            output.data_layout = module.data_layout.clone();
        }
        Ok(())
    }

    fn add(&mut self, global: Global, owner: ModuleIndex, claim: Claim) -> GlobalId {
        self.owners.push((owner, claim));
        self.output.globals.push(global)
    }

    /// Enters the module's claims.
    fn declare(&mut self, index: ModuleIndex, module: &Module) -> Result<Placement> {
        let mut placement = Placement::default();
        for (name, members) in module.comdats() {
            if !self.comdats.insert(name.into()) {
                placement.discarded.extend(members);
            }
        }
        for (id, global) in &module.globals {
            let claim = if placement.discarded.contains(id) { Claim::Discarded } else { Claim::of(global) };
            let placed = match self.public.get(&global.name).filter(|_| !global.linkage.is_local()) {
                Some(&rival) => self.contest(rival, global, index, claim)?,
                // Only dead code can name it, and it must not show up in a table that a section collects.
                None if claim == Claim::Discarded && global.linkage.is_local() => {
                    self.add(Global { section: None, comdat: None, ..global.clone() }, index, claim)
                }
                None => self.add(global.clone(), index, claim),
            };
            if !global.linkage.is_local() {
                self.public.insert(global.name.clone(), placed);
            }
            placement.ids.push(placed);
        }
        self.pinned.extend(module.locals_in_assembly().into_iter().map(|id| placement.ids[id]));
        Ok(placement)
    }

    fn contest(&mut self, id: GlobalId, global: &Global, index: ModuleIndex, claim: Claim) -> Result<GlobalId> {
        let (held, held_claim) = (&mut self.output.globals[id], self.owners[id].1);
        let error = |what| Err(Diagnostic::new(global.loc, format!("'@{}' {what}", global.name.escape_ascii())));
        if (held_claim, claim) == (Claim::Strong, Claim::Strong) {
            return error("is already defined in an earlier module");
        }
        if let (GlobalKind::Variable(a), GlobalKind::Variable(b)) = (&held.kind, &global.kind)
            && (a.thread_local.is_some(), a.space) != (b.thread_local.is_some(), b.space)
        {
            return error("differs from an earlier module's in being thread-local, or in its address space");
        }

        let either_is = |visibility: &Visibility| [held.visibility, global.visibility].contains(visibility);
        let visibility =
            [Visibility::Hidden, Visibility::Protected].into_iter().find(either_is).unwrap_or(Visibility::Default);
        let (unnamed_addr, align) = (held.unnamed_addr && global.unnamed_addr, held.align.max(global.align));
        let must_stay = [held.linkage, global.linkage].iter().any(|it| matches!(it, Linkage::Weak | Linkage::WeakOdr));
        if claim > held_claim {
            *held = global.clone();
            self.owners[id] = (index, claim);
        }
        // Objects that are linked later may count on the loser, as on a template's explicit instance.
        held.linkage = match held.linkage {
            Linkage::Linkonce if must_stay => Linkage::Weak,
            Linkage::LinkonceOdr if must_stay => Linkage::WeakOdr,
            linkage => linkage,
        };
        (held.visibility, held.unnamed_addr, held.align) = (visibility, unnamed_addr, align);
        Ok(id)
    }

    /// Moves in what the module won.
    fn define(&mut self, index: ModuleIndex, module: Module, placement: &Placement) {
        let homes = self.homes(index, &module, placement);
        let reference = |id: GlobalId| placement.ids[id];
        let home = |id: GlobalId| homes[id].unwrap_or(placement.ids[id]);
        for (id, global) in &module.globals {
            let Some(home_id) = homes[id] else { continue };
            let placed = &mut self.output.globals[home_id];
            remap_global(placed, reference, home);
            if matches!(global.kind, GlobalKind::Label { function } if homes[function].is_none()) {
                placed.kind = GlobalKind::Variable(DEAD_LABEL);
            }
        }

        self.output.debug.append(module.debug);
        let tags = self.merge_tbaa(module.tbaa);
        for mut func in module.functions {
            if let Some(id) = homes[func.id] {
                func.remap_globals(reference);
                func.id = id;
                remap_tags(&mut func, &tags);
                self.output.functions.push(func);
            }
        }
        let keep = |structor: Structor| {
            let is_kept = !placement.discarded.contains(structor.key.unwrap_or(structor.function))
                && structor.key.is_none_or(|key| homes[key].is_some());
            is_kept.then(|| structor.remap(reference))
        };
        self.output.constructors.extend(module.constructors.into_iter().filter_map(keep));
        self.output.destructors.extend(module.destructors.into_iter().filter_map(keep));
        let is_kept = |id: &GlobalId| !placement.discarded.contains(*id);
        self.output.used.extend(module.used.into_iter().filter(is_kept).map(reference));
        self.output.retained.extend(module.retained.into_iter().filter(is_kept).map(reference));
    }

    /// Where the contents of each global go, if anywhere. An alias stays with the definition beside it, so a
    /// definition that lost its name lives on, in private, if an alias that won leads to it.
    fn homes(
        &mut self,
        index: ModuleIndex,
        module: &Module,
        placement: &Placement,
    ) -> PrimaryMap<GlobalId, Option<GlobalId>> {
        let mut homes: PrimaryMap<GlobalId, _> =
            placement.ids.values().map(|&id| (self.owners[id].0 == index).then_some(id)).collect();
        for mut id in module.globals.keys() {
            while let GlobalKind::Alias { target, .. } = module.globals[id].kind
                && homes[id].is_some()
                && homes[target].is_none()
            {
                let copy = module.globals[target].clone();
                let copy = Global { linkage: Linkage::Private, visibility: Visibility::Default, comdat: None, ..copy };
                homes[target] = Some(self.add(copy, index, Claim::Strong));
                id = target;
            }
        }
        homes
    }

    fn merge_tbaa(&mut self, tbaa: Tbaa) -> PrimaryMap<TbaaTag, TbaaTag> {
        let mut types = PrimaryMap::<TbaaType, TbaaType>::new();
        for (_, mut node) in tbaa.types {
            node.fields.iter_mut().for_each(|(field, _)| *field = types[*field]);
            types.push(self.tbaa.ty(node));
        }
        let remap = |tag: &TbaaTagNode| TbaaTagNode { base: types[tag.base], access: types[tag.access], ..*tag };
        tbaa.tags.values().map(|tag| self.tbaa.tag(remap(tag))).collect()
    }

    fn finish(self) -> Result<Module> {
        let mut output = Module { tbaa: self.tbaa.finish(), ..self.output };
        rename_other_locals(&mut output, &self.pinned).map(|()| output)
    }
}

/// Gives each local symbol a name of its own. Any code may call a runtime function without declaring it, so those names
/// are taken too.
pub fn rename_clashing_locals(module: &mut Module) -> Result<()> {
    rename_other_locals(module, &module.locals_in_assembly())
}

fn rename_other_locals(module: &mut Module, pinned: &[GlobalId]) -> Result<()> {
    let runtime = RuntimeFn::all().map(|function| function.name().as_bytes().into());
    let public = module.globals.values().filter(|global| !global.linkage.is_local());
    let mut taken: FxHashSet<_> = public.map(|global| global.name.clone()).chain(runtime).collect();
    let mut settled = EntitySet::new();
    for &id in pinned {
        let Global { name, loc, .. } = &module.globals[id];
        if settled.insert(id) && !taken.insert(name.clone()) {
            let message =
                format!("assembly names the local '@{}', but another symbol has that name too", name.escape_ascii());
            return Err(Diagnostic::new(*loc, message));
        }
    }
    for (id, global) in module.globals.iter_mut().filter(|(id, it)| it.linkage.is_local() && !settled.contains(*id)) {
        while !taken.insert(global.name.clone()) {
            global.name = [&global.name, format!(".{}", id.as_u32()).as_bytes()].concat().into();
        }
    }
    Ok(())
}

/// `reference` follows a name to whichever definition won it, and `home` stays with the module's own.
pub(crate) fn remap_global(
    global: &mut Global,
    reference: impl Fn(GlobalId) -> GlobalId,
    home: impl Fn(GlobalId) -> GlobalId,
) {
    match &mut global.kind {
        GlobalKind::Function(_) => {}
        GlobalKind::Alias { target, .. } | GlobalKind::Label { function: target } => *target = home(*target),
        GlobalKind::Variable(variable) => {
            for chunk in variable.initializer.iter_mut().flatten() {
                match chunk {
                    Chunk::Address { target, .. } => *target = reference(*target),
                    Chunk::Difference { target, base, .. } => (*target, *base) = (reference(*target), reference(*base)),
                    Chunk::Bytes(_) | Chunk::Zeros(_) => {}
                }
            }
        }
    }
}

fn remap_tags(func: &mut Function, tags: &PrimaryMap<TbaaTag, TbaaTag>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let mut op = func.op(inst);
        if let Op::Load(access)
        | Op::Store(access)
        | Op::AtomicRmw(_, access)
        | Op::CmpXchg(access)
        | Op::MemCopy(access)
        | Op::MemMove(access)
        | Op::MemSet(access) = &mut op
        {
            *access = Access { tbaa: access.tbaa.map(|tag| tags[tag]), ..*access };
            func.set_op(inst, op);
        }
    }
}
