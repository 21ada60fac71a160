//! Load elimination. From a load, a search goes backwards along every path to a store, a `memset` or another load that
//! has its bytes, and gives up at whatever may write them. Several sources are joined with phis.
//!
//! If all predecessors but one have the value, the load moves into that one: out of a loop, or behind a rare call.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::{Aliases, Cfg, Dominators, Location, Reach, Root};
use crate::ssa::{Definition, Ssa};
use crate::{ApInt, BinOp, BlockId, Builder, CastOp, Flags, Function, InstId, Intrinsic, Module, Op, Type, Value};

/// How many blocks and accesses the searches for one load pass.
const BUDGET: u32 = 300;
/// The most predecessors of a block out of which a load moves.
const MAX_PREDECESSORS: usize = 4;

pub(super) struct Memory<'a> {
    aliases: Aliases<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    ssa: Option<Ssa<'a>>,
    /// For a block that the walk has not left yet, these are listed when a search first comes there.
    events: SecondaryMap<BlockId, Option<Vec<Event>>>,
    /// Those of the current block, so far.
    recent: Vec<Event>,
    /// Whether the current block is sure to run from its start to here.
    always_gets_here: bool,
    /// The roots of the addresses that have been accessed.
    seen: FxHashSet<Root>,
    /// The number of the last search that came to each block.
    visits: SecondaryMap<BlockId, u32>,
    searches: u32,
}

#[derive(Clone, Copy)]
struct Event {
    reach: Reach,
    /// What the location then holds, if that is known.
    content: Option<Content>,
}

#[derive(Clone, Copy)]
enum Content {
    /// It has been visited, and so stays.
    Loaded(Value),
    /// A load that is still to be visited, and may go.
    Pending(InstId),
    /// By a store or a `memset`, whose operands may still change.
    Written(InstId),
}

/// Where the bytes of a load are at the end of a block: in `content`, from `offset` on.
#[derive(Clone, Copy)]
struct Source {
    block: BlockId,
    content: Content,
    offset: u32,
}

struct Query {
    load: InstId,
    ty: Type,
    location: Location,
    budget: u32,
    sources: SmallVec<[Source; 4]>,
}

impl<'a> Memory<'a> {
    pub fn new(module: &'a Module, func: &Function, cfg: &'a Cfg, dominators: &'a Dominators) -> Self {
        let (ssa, events, recent, seen, visits) = Default::default();
        let aliases = Aliases::new(module, func);
        Self { aliases, cfg, dominators, ssa, events, recent, always_gets_here: true, seen, visits, searches: 0 }
    }

    /// Takes note of the instruction. Gives what stands for it, if it is a load that is not needed.
    pub fn visit(&mut self, func: &mut Function, inst: InstId) -> Option<Value> {
        self.always_gets_here &= match func.op(inst) {
            Op::Load(access) | Op::Store(access) => access.is_simple(),
            Op::Call(_) | Op::InlineAsm(_) | Op::Intrinsic(Intrinsic::Trap) => !func.must_run(inst),
            _ => true,
        };
        let mut event = self.event(func, inst)?;
        let mut known = None;
        if let Event { reach: Reach::At(location), content: Some(content) } = event {
            let is_new = self.seen.insert(location.address.root);
            if let Content::Pending(load) = content {
                let (ty, sources) = (func.ty(func.result(load)), SmallVec::new());
                let block = func.block_of(load);
                let heads_loop =
                    self.cfg.predecessors(block).last().is_some_and(|&from| self.dominators.dominates(block, from));
                if !is_new || heads_loop {
                    known = self.find(func, &mut Query { load, ty, location, budget: BUDGET, sources });
                }
                event.content = Some(Content::Loaded(known.unwrap_or(func.result(load))));
            }
        }
        self.recent.push(event);
        known
    }

    pub fn leave(&mut self, block: BlockId) {
        self.events[block] = Some(std::mem::take(&mut self.recent));
        self.always_gets_here = true;
    }

    fn event(&self, func: &Function, inst: InstId) -> Option<Event> {
        let (reach, content) = match func.op(inst) {
            Op::Load(access) if access.is_simple() => (self.aliases.reads(func, inst), Some(Content::Pending(inst))),
            Op::Store(access) | Op::MemSet(access) if access.is_simple() => {
                (self.aliases.writes(func, inst), Some(Content::Written(inst)))
            }
            _ => (self.aliases.writes(func, inst), None),
        };
        (!matches!(reach, Reach::Nothing)).then_some(Event { reach, content })
    }

    fn find(&mut self, func: &mut Function, query: &mut Query) -> Option<Value> {
        let block = func.block_of(query.load);
        if let Some(source) = self.scan(func, query, block, &self.recent)? {
            return Some(extract(func, query, source, query.load));
        }
        let predecessors = self.cfg.predecessors(block);
        (!predecessors.is_empty() && !defines_address(func, query, block)).then_some(())?;
        if predecessors.len() == 1 || predecessors.len() > MAX_PREDECESSORS || !self.always_gets_here {
            self.search(func, query, predecessors)?;
            return Some(self.join(func, query));
        }
        let mut lacking = None;
        for from in predecessors {
            let found = query.sources.len();
            if self.search(func, query, std::slice::from_ref(from)).is_none() {
                query.sources.truncate(found);
                lacking.replace(*from).is_none().then_some(())?;
            }
        }
        if let Some(from) = lacking {
            self.load_at_end(func, query, from)?;
        }
        Some(self.join(func, query))
    }

    /// Adds the sources on all paths to the ends of `blocks`, or fails.
    fn search(&mut self, func: &Function, query: &mut Query, blocks: &[BlockId]) -> Option<()> {
        self.searches += 1;
        query.budget = query.budget.checked_sub(blocks.len() as u32)?;
        let mut pending: SmallVec<[BlockId; 16]> = blocks.into();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.visits[block], self.searches) == self.searches {
                continue;
            }
            if self.events[block].is_none() {
                self.events[block] = Some(func.insts(block).filter_map(|inst| self.event(func, inst)).collect());
            }
            match self.scan(func, query, block, self.events[block].as_deref()?)? {
                Some(source) => query.sources.push(source),
                None if block == func.entry() || defines_address(func, query, block) => return None,
                None => {
                    query.budget = query.budget.checked_sub(self.cfg.predecessors(block).len() as u32)?;
                    pending.extend_from_slice(self.cfg.predecessors(block));
                }
            }
        }
        Some(())
    }

    /// Goes backwards through some events. Fails if one may change the location, and finds nothing if none does.
    fn scan(&self, func: &Function, query: &mut Query, block: BlockId, events: &[Event]) -> Option<Option<Source>> {
        for event in events.iter().rev() {
            query.budget = query.budget.checked_sub(1)?;
            if let Event { reach: Reach::At(location), content: Some(content) } = event
                && let Some(offset) = offset_in(func, query, location, *content)
            {
                return Some(Some(Source { block, content: *content, offset }));
            }
            let writes = !matches!(event.content, Some(Content::Loaded(_) | Content::Pending(_)));
            if writes && self.aliases.clobbers(&event.reach, &query.location) {
                return None;
            }
        }
        Some(None)
    }

    /// Makes a copy of the load the source in a block that always goes on to it.
    fn load_at_end(&mut self, func: &mut Function, query: &mut Query, block: BlockId) -> Option<()> {
        let (load, jump, home) = (query.load, func.terminator(block), func.block_of(query.load));
        // On a back edge it would run as often as before.
        let is_behind = self.dominators.subtree(block).start < self.dominators.subtree(home).start;
        (func.op(jump) == Op::Jump && is_behind).then_some(())?;
        let (op, flags, pointer) = (func.op(load), func.flags(load), func.args(load)[0]);
        let build = &mut Builder::before(func, jump);
        let pointer = match build.def_inst(pointer).filter(|&def| build.block_of(def) == home) {
            Some(def) => {
                let (op, args) = (build.op(def), build.args_array::<2>(def));
                let is_outside = |&arg: &Value| build.def_inst(arg).is_none_or(|def| build.block_of(def) != home);
                args.iter().all(is_outside).then(|| build.ty(pointer)).map(|ty| build.value(op, &args, ty))?
            }
            None => pointer,
        };
        let content = Content::Loaded(build.values(op, flags, &[pointer], &[query.ty])[0]);
        self.events[block]
            .iter_mut()
            .for_each(|events| events.push(Event { reach: Reach::At(query.location), content: Some(content) }));
        query.sources.push(Source { block, content, offset: 0 });
        Some(())
    }

    fn join(&mut self, func: &mut Function, query: &mut Query) -> Value {
        query.sources.sort_by_key(|source| source.block);
        query.sources.dedup_by_key(|source| source.block);
        let mut others = query.sources.iter().filter(|source| !matches!(source.content, Content::Pending(_)));
        if let (Some(&source), None) = (others.next(), others.next()) {
            return extract(func, query, source, query.load);
        }
        let ssa = self.ssa.get_or_insert_with(|| Ssa::new(self.cfg, self.dominators));
        ssa.start(query.ty);
        for &source in &query.sources {
            let end = func.terminator(source.block);
            ssa.define(source.block, Definition::Value(extract(func, query, source, end)));
        }
        ssa.only_at_start(func, func.block_of(query.load))
    }
}

/// Above such a block the address would be that of an earlier round of a loop.
fn defines_address(func: &Function, query: &Query, block: BlockId) -> bool {
    query.location.address.values().any(|value| func.def_inst(value).is_some_and(|def| func.block_of(def) == block))
}

/// Where the query's bytes start in an access, if it has them all in a form that can be taken out.
fn offset_in(func: &Function, query: &Query, access: &Location, content: Content) -> Option<u32> {
    let offset = u32::try_from(access.address.distance_to(&query.location.address)?).ok()?;
    (u64::from(offset) + query.location.size? <= access.size?).then_some(())?;
    let is_word = |ty: Type| (ty.is_int() || ty.is_float() || ty == Type::PTR) && matches!(ty.bits(), 8 | 16 | 32 | 64);
    let converts = |ty| ty == query.ty || is_word(ty) && is_word(query.ty);
    let fits = match content {
        Content::Pending(load) => load == query.load,
        // A wider load is poison if any of its bytes is.
        Content::Loaded(value) => {
            let can_be_copy = || func.expr(value).is_some_and(|(op, _)| matches!(op, Op::Load(_)));
            let meets_demands = !func.flags(query.load).contains(Flags::COPY) || can_be_copy();
            access.size == query.location.size && converts(func.ty(value)) && meets_demands
        }
        Content::Written(write) => match *func.args(write) {
            [value, _] => converts(func.ty(value)),
            [_, byte, _] => is_word(query.ty) && func.as_int(byte).is_some(),
            _ => false,
        },
    };
    fits.then_some(offset)
}

/// The value of the query's load, built before `place`.
fn extract(func: &mut Function, query: &Query, source: Source, place: InstId) -> Value {
    let value = match source.content {
        Content::Pending(load) => func.result(load),
        Content::Loaded(value) => {
            // With `noundef`, a value outside the range was undefined behaviour and not just poison.
            if let Some(load) = func.def_inst(value).filter(|&def| matches!(func.op(def), Op::Load(_)))
                && !func.flags(load).contains(Flags::NOUNDEF)
            {
                // Behind a phi or a cast it may come to serve loads that no one compares it with.
                func.notes.ranges.remove(&load);
                super::weaken(func, load, query.load);
            }
            value
        }
        Content::Written(write) => match *func.args(write) {
            [_, byte, _] => {
                let byte = func.as_u64(byte).expect("the byte is a constant") as u8;
                return func.splat_bits(query.ty, ApInt::from_le_bytes(query.ty.bits(), &[byte; 8]));
            }
            _ => func.args(write)[0],
        },
    };
    let (from, to) = (func.ty(value), query.ty);
    if from == to {
        return value;
    }
    let build = &mut Builder::before(func, place).folding();
    let bits =
        build.cast(if from.is_ptr() { CastOp::PtrToInt } else { CastOp::Bitcast }, value, Type::int(from.bits()));
    let bits = build.binary_imm(BinOp::LShr, bits, 8 * source.offset);
    let bits = build.cast(CastOp::Trunc, bits, Type::int(to.bits()));
    build.cast(if to.is_ptr() { CastOp::IntToPtr } else { CastOp::Bitcast }, bits, to)
}
