//! Calls, intrinsics and attributes.
//!
//! A call is an event. Its results and the memory after it depend only on how many came before, which is sound once the
//! events so far are shown to agree. Any one call may never return.

use anyhow::{Result, bail, ensure};
use ir::{
    Access, Align, BinOp, CallSite, Constant, Flags, FnAttrs, Function, InstId, Intrinsic, Linkage, Op, POINTER_BITS,
    Param, ParamAttrs, Symbol, Type, UnOp, ValueRange,
};

use super::accesses::is_misaligned;
use super::{Call, Lane, Lanes, Run};
use crate::prove::logic::{Question, Role, Term};

impl<'a> Run<'a> {
    pub(super) fn call(
        &mut self,
        func: &Function,
        inst: InstId,
        site: &CallSite,
        mut args: Vec<Lanes>,
    ) -> Result<Vec<Lanes>> {
        ensure!(!site.attrs.contains(FnAttrs::RETURNS_TWICE), "setjmp");
        self.apply_attributes(&site.signature.params, &mut args[1..])?;
        let (module, callee) = (self.module, func.args(inst)[0]);
        let types: Vec<Type> = func.args(inst).iter().map(|&arg| func.ty(arg)).collect();
        let library_name = match func.as_constant(callee) {
            Some(Constant::Address(Symbol::Runtime(function), _)) => Some(function.name().as_bytes()),
            _ => module.library_callee(func, inst),
        };
        let body = self.body_at(args[0][0]).filter(|body| body.signature.param_types().eq(types[1..].iter().copied()));

        let mut results = if let Some(body) = body {
            self.follow(body, args.split_off(1))?
        } else if let Some(results) = self.library_call(library_name.unwrap_or_default(), &types[1..], &args[1..])? {
            results
        } else {
            self.unknown_call(site, types.into_iter().zip(args).collect())
        };
        results.truncate(func.results(inst).len());
        self.undefined_if(Term::truth(site.attrs.contains(FnAttrs::NORETURN)));
        results.iter_mut().for_each(|lanes| self.apply_range(func.notes.ranges.get(&inst), lanes));
        self.apply_attributes(std::slice::from_ref(&site.signature.result), &mut results)?;
        Ok(results)
    }

    /// If calls are followed, and no other definition may differ. A function that calls itself gets the body that is
    /// being run.
    fn body_at(&mut self, callee: Lane) -> Option<&'a Function> {
        let is_certain = |body: &&Function| {
            let linkage = self.module.globals[body.id].linkage;
            matches!(linkage, Linkage::LinkonceOdr | Linkage::WeakOdr | Linkage::AvailableExternally)
                || self.module.has_final_definition(body.id)
        };
        let others = self.module.functions.iter().filter(is_certain);
        let mut bodies = [self.func].into_iter().chain(others).filter(|_| self.semantics.follows_calls);
        let objects = &mut self.memory.objects;
        bodies.find(|body| objects.address_of(self.module, Symbol::Global(body.id), 0).is_ok_and(|at| at == callee))
    }

    fn follow(&mut self, callee: &Function, args: Vec<Lanes>) -> Result<Vec<Lanes>> {
        self.goes_round = self.goes_round | self.path.reached;
        if self.depth == self.semantics.rounds {
            self.unfinished = self.unfinished | self.path.reached;
            let (path, results) = self.no_return(callee);
            self.path = path;
            return Ok(results);
        }
        self.depth += 1;
        let results = self.body(callee, args)?;
        self.depth -= 1;
        Ok(results)
    }

    /// The functions that passes turn into instructions, or the other way round.
    fn library_call(&mut self, name: &[u8], types: &[Type], args: &[Lanes]) -> Result<Option<Vec<Lanes>>> {
        let access = Access::aligned(Align::ONE);
        let op = match (name, types) {
            (b"memcpy", [Type::PTR, Type::PTR, Type::I64]) => Op::MemCopy(access),
            (b"memmove", [Type::PTR, Type::PTR, Type::I64]) => Op::MemMove(access),
            (b"memset", [Type::PTR, Type::I32, Type::I64]) => Op::MemSet(access),
            (b"abs", [Type::I32]) | (b"labs" | b"llabs", [Type::I64]) => Op::Unary(UnOp::Abs),
            (b"fabs", [Type::F64]) | (b"fabsf", [Type::F32]) => Op::Unary(UnOp::FAbs),
            (b"__udivti3", [Type::I128, Type::I128]) => Op::Binary(BinOp::UDiv),
            (b"__divti3", [Type::I128, Type::I128]) => Op::Binary(BinOp::SDiv),
            (b"__umodti3", [Type::I128, Type::I128]) => Op::Binary(BinOp::URem),
            (b"__modti3", [Type::I128, Type::I128]) => Op::Binary(BinOp::SRem),
            _ => {
                let is_runtime = str::from_utf8(name).is_ok_and(|name| ir::RuntimeFn::named(name).is_some());
                if is_runtime || name.starts_with(b"llvm.") || matches!(name, b"strlen" | b"memcmp" | b"bcmp") {
                    self.doubts("library functions");
                }
                return Ok(None);
            }
        };
        if op.has_side_effects() {
            self.write_range(op, args);
            return Ok(Some(vec![args[0].clone()]));
        }
        self.lanewise(op, Flags::empty(), args, types[0], types[0]).map(Some)
    }

    fn unknown_call(&mut self, site: &CallSite, args: Vec<(Type, Lanes)>) -> Vec<Lanes> {
        let is_harmless = site.attrs.contains(FnAttrs::NOUNWIND | FnAttrs::WILLRETURN);
        let inputs = if is_harmless && site.attrs.contains(FnAttrs::READNONE) {
            self.doubts("pure functions");
            let lanes = args.iter().flat_map(|(_, lanes)| lanes);
            let inputs: Vec<Term> =
                lanes.map(|lane| lane.poison.above(lane.poison.choose(lane.bits.like(0), lane.bits))).collect();
            self.undefined_if(Lane::ask(Question::CallFails, &inputs, 1).bits);
            inputs
        } else {
            if site.attrs.intersects(FnAttrs::WILLRETURN | FnAttrs::READONLY) {
                self.doubts("calls that may be moved");
            }
            args.iter().flat_map(|(_, lanes)| lanes).for_each(|&lane| self.expose(lane));
            self.event(args, true);
            if !site.attrs.contains(FnAttrs::READONLY) {
                self.path.memory = self.memory.clobber(self.path.memory, self.path.calls);
                self.path.writing_calls = self.path.writing_calls + self.path.calls.like(1);
            }
            vec![self.path.calls]
        };
        let result = |(index, ty): (usize, Type)| {
            let lane = |lane| Lane::ask(Question::CallResult { index, lane }, &inputs, ty.element_bits());
            (0..ty.lanes()).map(lane).collect()
        };
        site.signature.result.types().enumerate().map(result).collect()
    }

    fn event(&mut self, args: Vec<(Type, Lanes)>, reads_memory: bool) {
        let exposed = reads_memory.then(|| self.memory.objects.exposed.iter().copied().collect());
        self.calls.push(Call { path: self.path, args, exposed });
        let count = self.path.calls;
        self.path.reached = self.path.reached & !count.equals(Lane::ask(Question::LastCall, &[], count.width()).bits);
        self.path.calls = count + count.like(1);
    }

    /// An event whose callee is the size of the access. `types` starts with that of the value.
    pub(super) fn volatile_access(&mut self, types: Vec<Type>, args: &[Lanes]) {
        self.doubts("volatile accesses");
        let callee = vec![Lane::defined(Term::number(POINTER_BITS, types[0].store_size().into()))];
        let operands = types[types.len() - args.len()..].iter().map(|ty| ty.as_ints()).zip(args.to_vec());
        self.event([(Type::PTR, callee)].into_iter().chain(operands).collect(), false);
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Lanes]) -> Result<()> {
        match intrinsic {
            Intrinsic::Assume => {
                let condition = self.settled(&args[0]).bits;
                self.undefined_if(!condition);
            }
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => self.forget_contents(args[0][0]),
            Intrinsic::Prefetch => {}
            Intrinsic::Trap => {
                self.event(Vec::new(), false);
                self.path.reached = Term::truth(false);
            }
            _ => bail!("llvm.{intrinsic}"),
        }
        Ok(())
    }

    pub(super) fn apply_attributes(&mut self, params: &[Param], leaves: &mut [Lanes]) -> Result<()> {
        let of_each_leaf = params.iter().flat_map(|param| param.types().map(move |ty| (param, ty)));
        for ((param, ty), lanes) in of_each_leaf.zip(leaves) {
            ensure!(param.byval.is_none(), "byval");
            if param.attrs.intersects(ParamAttrs::NOALIAS | ParamAttrs::READONLY) {
                self.doubts("noalias and readonly pointers");
            }
            self.apply_range(param.range.as_deref(), lanes);
            for lane in lanes.iter_mut().filter(|_| ty.element().is_ptr()) {
                let is_null = lane.bits.is_zero() & Term::truth(param.attrs.contains(ParamAttrs::NONNULL));
                *lane = lane.poison_if(is_null | is_misaligned(lane.bits, param.align));
            }
            if param.attrs.contains(ParamAttrs::NOUNDEF) {
                self.require_defined(lanes);
            }
        }
        Ok(())
    }

    pub(super) fn apply_range(&self, range: Option<&ValueRange>, lanes: &mut [Lane]) {
        let Some(ValueRange { start, end }) = range else { return };
        let (size, start) = (Term::constant(end - start), Term::constant(start.clone()));
        lanes.iter_mut().for_each(|lane| *lane = lane.poison_if(!(lane.bits - start).below(size)));
    }

    /// `noundef`: two uses give the same bits, and no poison.
    pub(super) fn require_defined(&mut self, lanes: &mut Lanes) {
        let (first, second) = (self.pick(lanes, Role::Choice), self.pick(lanes, Role::Choice));
        self.undefined_if(Term::any(first.iter().zip(second).map(|(a, b)| a.poison | !a.bits.equals(b.bits))));
        *lanes = first.into_iter().map(|lane| Lane { poison: Term::truth(false), ..lane }).collect();
    }
}
