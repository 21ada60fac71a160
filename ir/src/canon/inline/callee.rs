//! The functions that are through the heavy passes, and what decides whether one can be inlined.

use std::sync::OnceLock;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{MAX_INSTS_PER_SIZE, size_of};
use crate::canon::copy::Outline;
use crate::unwinding::Clause;
use crate::{
    CallSite, Constant, FnAttrs, Function, GlobalId, InstId, Intrinsic, Module, Op, Param, Symbol, Tail, TargetAttrs,
};

#[derive(Default)]
pub struct Callees {
    bodies: FxHashMap<GlobalId, Callee>,
    references: SecondaryMap<GlobalId, References>,
}

#[derive(Clone, Copy, Default)]
enum References {
    #[default]
    None,
    /// One use in this function's body, and none in any other place or module.
    One(GlobalId),
    Many,
}

impl Callees {
    /// Starts with no function finished.
    pub fn new(module: &Module) -> Self {
        let mut references = SecondaryMap::new();
        for func in &module.functions {
            for (value, constant) in func.constants_in_use() {
                if let Constant::Address(Symbol::Global(id), _) = *constant {
                    let is_first = matches!(references[id], References::None) && func.use_count(value) == 1;
                    references[id] = if is_first { References::One(func.id) } else { References::Many };
                }
            }
        }
        let exported = module.globals.iter().filter(|(_, global)| !global.linkage.is_local()).map(|(id, _)| id);
        exported.chain(module.references_outside_bodies()).for_each(|id| references[id] = References::Many);
        let mut callees = Self { bodies: FxHashMap::default(), references };
        callees.cut_chains(module);
        callees
    }

    /// Each link in a chain of sole calls copies all that lies below it, so a long chain counts as several.
    fn cut_chains(&mut self, module: &Module) {
        const MAX_LINKS: u32 = 16;
        let (mut depths, mut path) = (SecondaryMap::<GlobalId, Option<u32>>::new(), Vec::new());
        for mut id in module.functions.iter().map(|func| func.id) {
            while depths[id].is_none() {
                depths[id] = Some(0);
                path.push(id);
                id = self.sole_caller(id).unwrap_or(id);
            }
            for (depth, id) in (depths[id].unwrap_or(0) + 1..).zip(path.drain(..).rev()) {
                depths[id] = Some(depth);
                if depth.is_multiple_of(MAX_LINKS) {
                    self.references[id] = References::Many;
                }
            }
        }
    }

    pub fn add(&mut self, func: Function) {
        self.bodies.insert(func.id, Callee { func, facts: OnceLock::new() });
    }

    pub fn get(&self, id: GlobalId) -> Option<&Callee> {
        self.bodies.get(&id)
    }

    pub fn take(&mut self, id: GlobalId) -> Option<Function> {
        self.bodies.remove(&id).map(|callee| callee.func)
    }

    /// Whether the function's callers may gain by its being finished first. Waiting for all would close large cycles,
    /// which might then be cut at a small function.
    pub fn is_worth_waiting_for(&self, module: &Module, func: &Function) -> bool {
        const MAX_RAW_SIZE: usize = 800;
        func.inst_bound() <= MAX_RAW_SIZE
            || self.sole_caller(func.id).is_some()
            || module.declaration(func.id).attrs.intersects(FnAttrs::ALWAYSINLINE | FnAttrs::INLINEHINT)
    }

    pub fn sole_caller(&self, id: GlobalId) -> Option<GlobalId> {
        if let References::One(caller) = self.references[id] { Some(caller) } else { None }
    }
}

pub struct Callee {
    pub func: Function,
    facts: OnceLock<Facts>,
}

pub(super) struct Facts {
    pub outline: Outline,
    pub size: usize,
    pub is_one_block: bool,
    pub has_loop: bool,
    pub frame_bytes: u64,
    /// It grows its frame, or asks where that is. Only `alwaysinline` overrides this.
    pub needs_own_frame: bool,
    /// It recurses, has labels, reads variadic arguments, or makes a call that depends on which function makes it.
    is_bound_to_place: bool,
    /// It makes a `noduplicate` call, so it can only be moved into its one caller.
    pub is_unique: bool,
    /// What its landing pads need, if it has any.
    personality: Option<GlobalId>,
    /// One of its pads has a filter that lets some exceptions by.
    has_partial_filter: bool,
}

impl Callee {
    pub(super) fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| Facts::new(&self.func))
    }

    /// What a caller takes over with the body.
    pub(super) fn personality(&self, module: &Module) -> Option<GlobalId> {
        self.facts().personality.or(self.func.unknown_personality(module))
    }

    /// Whether the body does in the caller what the call would.
    pub(super) fn fits(&self, module: &Module, caller: &Function, site: &CallSite) -> bool {
        let (ours, theirs) = (module.declaration(self.func.id), module.declaration(caller.id));
        let (declared, given) = (&*self.func.signature, &site.signature);
        let passes_alike = |(a, b): (&Param, &Param)| a.shape == b.shape && a.byval.is_some() == b.byval.is_some();
        let spare_args = given.params.len().checked_sub(declared.params.len());
        // The front end has seen to it that a forced callee's CPU has nothing that the caller's lacks.
        let is_for_same_cpu = ours.target.cpu.is_none() || ours.target.cpu == theirs.target.cpu;
        module.has_known_contents(self.func.id)
            && spare_args.is_some_and(|spare| spare == 0 || declared.fixed_params.is_some())
            && declared.params.iter().zip(&given.params).chain([(&declared.result, &given.result)]).all(passes_alike)
            && ours.kernel.is_none()
            && !ours.attrs.contains(FnAttrs::RETURNS_TWICE)
            && self.personality(module).zip(caller.personality).is_none_or(|(ours, theirs)| ours == theirs)
            && (is_for_same_cpu || ours.attrs.contains(FnAttrs::ALWAYSINLINE))
            && has_features_of(&theirs.target, &ours.target)
            && !self.facts().is_bound_to_place
    }

    /// Every filter gives a negative selector, so the body would take a breach of the caller's for one of its own.
    pub(super) fn confuses_filters(&self, caller: &Function, call: InstId) -> bool {
        let has_filter = |&block| caller.clauses(caller.landing_pad(block)).any(|it| matches!(it, Clause::Filter(_)));
        caller.targets(call).get(1).is_some_and(has_filter) && self.facts().has_partial_filter
    }

    /// Whether the caller's code is made with all the care that the callee asks for. `alwaysinline` overrides this.
    pub(super) fn is_safe_in(&self, module: &Module, caller: GlobalId) -> bool {
        let (ours, theirs) = (module.declaration(self.func.id).attrs, module.declaration(caller).attrs);
        let protection = |attrs: FnAttrs| (attrs & (FnAttrs::SSP | FnAttrs::SSPSTRONG | FnAttrs::SSPREQ)).bits();
        (protection(ours) <= protection(theirs) || self.facts().frame_bytes == 0)
            && !(ours - theirs).intersects(FnAttrs::NOBUILTIN | FnAttrs::NULL_POINTER_IS_VALID)
    }
}

impl Facts {
    fn new(func: &Function) -> Self {
        let outline = Outline::new(func);
        let size: usize = func.all_insts().map(|inst| size_of(func, inst)).sum();
        let mut facts = Self {
            has_loop: outline.cfg.has_cycle(),
            outline,
            size: size.max(func.all_insts().count() / MAX_INSTS_PER_SIZE),
            is_one_block: func.blocks().count() == 1,
            frame_bytes: 0,
            needs_own_frame: false,
            is_unique: false,
            personality: None,
            has_partial_filter: false,
            is_bound_to_place: !func.labels.is_empty() || func.referenced_globals().any(|(id, _)| id == func.id),
        };
        for inst in func.all_insts() {
            match func.op(inst) {
                Op::Alloca { .. } => match func.slot_size(inst) {
                    Some(size) => facts.frame_bytes = facts.frame_bytes.saturating_add(size),
                    None => facts.needs_own_frame = true,
                },
                Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress) => facts.needs_own_frame = true,
                Op::Intrinsic(Intrinsic::VaStart) => facts.is_bound_to_place = true,
                Op::LandingPad { .. } => {
                    facts.personality = func.personality;
                    facts.has_partial_filter |= func.clauses(inst).any(|it| matches!(it, Clause::Filter([_, ..])));
                }
                Op::Resume => facts.personality = func.personality,
                Op::Call(call) | Op::Invoke(call) => {
                    let site = &func.calls[call];
                    facts.is_unique |= site.attrs.contains(FnAttrs::NODUPLICATE);
                    facts.is_bound_to_place |= site.tail == Tail::Must || site.attrs.contains(FnAttrs::RETURNS_TWICE);
                }
                _ => {}
            }
        }
        facts
    }
}

fn has_features_of(caller: &TargetAttrs, callee: &TargetAttrs) -> bool {
    fn features(attrs: &TargetAttrs) -> impl Iterator<Item = &str> {
        attrs.features.iter().flat_map(|list| list.split(',')).filter(|feature| feature.starts_with('+'))
    }
    callee == caller || features(callee).all(|needed| features(caller).any(|feature| feature == needed))
}
