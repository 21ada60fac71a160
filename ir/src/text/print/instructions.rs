//! One instruction, with its flags and metadata.

use super::body::BodyPrinter;
use super::{list, put, when};
use crate::text::spelling;
use crate::unwinding::Clause;
use crate::{Access, AddrSpace, AtomicOrdering, Flags, InstId, Op, Scalar, Shape, SyncScope, Tail, Type};

impl BodyPrinter<'_, '_> {
    pub fn instruction(&mut self, inst: InstId) {
        let (func, op) = (self.func, self.func.op(inst));
        let shape = self.result_shape(inst);
        let text = match op {
            Op::Call(call) | Op::Invoke(call) => self.call(inst, &func.calls[call]),
            Op::InlineAsm(asm) => self.inline_asm(inst, &func.asms[asm]),
            _ => match spelling::intrinsic_name(op) {
                Some(name) => self.intrinsic(inst, name, &shape),
                None => format!("{op}{} {}", self.flags(inst), self.operands(inst, &shape)),
            },
        };
        let line = format!("{}{}\n", text.trim_end(), self.attachments(inst));

        match shape {
            Shape::Void => put!(self.printer.out, "  {line}"),
            Shape::Value(_) => put!(self.printer.out, "  {} = {line}", self.value(func.result(inst))),
            _ if matches!(op, Op::Invoke(_)) => put!(self.printer.out, "  {} = {line}", self.whole_results[&inst]),
            _ => {
                let whole = self.temporary();
                put!(self.printer.out, "  {whole} = {line}");
                if matches!(op, Op::Call(call) if func.calls[call].tail == Tail::Must) {
                    self.whole_results.insert(inst, whole);
                } else {
                    self.take_apart(&shape, &whole, &mut func.results(inst));
                }
            }
        }
    }

    fn result_shape(&self, inst: InstId) -> Shape {
        let func = self.func;
        match (func.op(inst), func.results(inst).len()) {
            (Op::Call(call) | Op::Invoke(call), _) => func.calls[call].signature.result.shape.clone(),
            (Op::InlineAsm(asm), _) => func.asms[asm].signature.result.shape.clone(),
            (_, 0) => Shape::Void,
            (_, 1) => func.ty(func.result(inst)).into(),
            _ => self.tuple(func.results(inst).map(|result| func.ty(result))),
        }
    }

    fn clause(&mut self, clause: Clause) -> String {
        match clause {
            Clause::Catch(ty) => format!(" catch {}", self.typed(ty)),
            // LLVM reads `[]` as poison.
            Clause::Filter([]) => " filter [0 x ptr] zeroinitializer".into(),
            Clause::Filter(types) => format!(" filter [{} x ptr] [{}]", types.len(), self.typed_list(types)),
        }
    }

    fn tuple(&self, types: impl IntoIterator<Item = Type>) -> Shape {
        let shape = Shape::structure(types.into_iter().map(Shape::from), false, &self.printer.module.data_layout);
        shape.expect("an instruction's values are far from the largest size")
    }

    /// Each starts with a space.
    pub fn flags(&self, inst: InstId) -> String {
        let (func, op) = (self.func, self.func.op(inst));
        let mut flags = func.flags(inst) & spelling::written_flags(op);
        let gives_floats = func.results(inst).len() == 1 && func.ty(func.result(inst)).element().is_float();
        if !gives_floats && !matches!(op, Op::FCmp(_)) {
            flags -= spelling::FAST_MATH;
        }
        let is_address = matches!(op, Op::PtrAdd { .. });
        if is_address && flags.contains(Flags::INBOUNDS) {
            flags |= Flags::NSW;
        }

        let mut text = String::new();
        for &(word, meaning) in spelling::FLAGS.iter().filter(|(word, _)| !(is_address && *word == b"nsw")) {
            if flags.contains(meaning) {
                flags -= meaning;
                put!(text, " {}", word.escape_ascii());
            }
        }
        text
    }

    /// What follows the keyword and the flags.
    fn operands(&mut self, inst: InstId, result: &Shape) -> String {
        let func = self.func;
        let (args, targets) = (func.args(inst), func.targets(inst));
        match (func.op(inst), args) {
            (Op::Binary(_), &[a, b]) => format!("{}, {}", self.typed(a), self.value(b)),
            (Op::ICmp(predicate), &[a, b]) => format!("{predicate} {}, {}", self.typed(a), self.value(b)),
            (Op::FCmp(predicate), &[a, b]) => format!("{predicate} {}, {}", self.typed(a), self.value(b)),
            (Op::Cast(_), _) => format!("{} to {result}", self.typed_list(args)),
            (Op::Alloca { size, align }, &[count]) => {
                let count =
                    if func.as_u64(count) == Some(1) { String::new() } else { format!(", {}", self.typed(count)) };
                let space = match result.as_value().map(Type::scalar) {
                    Some(Scalar::Ptr(AddrSpace(space @ 1..))) => format!(", addrspace({space})"),
                    _ => String::new(),
                };
                format!("{}{count}, align {}{space}", bytes(size), align.bytes())
            }
            (Op::PtrAdd { stride }, _) => format!("{}, {}", bytes(stride.into()), self.typed_list(args)),
            (op @ Op::Load(access), _) => accessing(op, access, format!("{result}, {}", self.typed_list(args))),
            (op @ Op::AtomicRmw(rmw, access), _) => accessing(op, access, format!("{rmw} {}", self.typed_list(args))),
            (op @ (Op::Store(access) | Op::CmpXchg(access)), _) => accessing(op, access, self.typed_list(args)),
            (Op::Fence { ordering, scope }, _) => scoped(scope, ordering),
            (Op::VaArg, _) => format!("{}, {result}", self.typed_list(args)),
            (Op::Phi, _) => format!("{result} {}", self.incoming(inst)),
            (Op::LandingPad { cleanup }, _) => {
                let clauses: String = func.clauses(inst).map(|clause| self.clause(clause)).collect();
                format!("{result}{}{clauses}", when(cleanup, " cleanup"))
            }
            (Op::Switch, &[value, ref cases @ ..]) if !targets.is_empty() => {
                let case = |(&case, &target)| format!("    {}, {}\n", self.typed(case), self.label(target));
                let cases: String = cases.iter().zip(&targets[1..]).map(case).collect();
                format!("{}, {} [\n{cases}  ]", self.typed(value), self.label(targets[0]))
            }
            (Op::IndirectBr, _) => {
                format!("{}, [{}]", self.typed_list(args), list(targets.iter().map(|&target| self.label(target))))
            }
            (Op::Resume, _) => {
                let shape = self.tuple([Type::PTR, Type::I32]);
                format!("{shape} {}", self.put_together(&shape, &mut args.iter().copied()))
            }
            (Op::Return, _) => self.returned(inst),
            _ => {
                let labels: Vec<_> = targets.iter().map(|&target| self.label(target)).collect();
                list(args.iter().map(|&arg| self.typed(arg)).chain(labels))
            }
        }
    }

    fn incoming(&mut self, phi: InstId) -> String {
        let (func, mut entries) = (self.func, Vec::new());
        let block = func.block_of(phi);
        for (from, value) in func.incoming(phi) {
            let value = self.value(value);
            let entry = format!("[ {value}, %{} ]", self.names.blocks[from]);
            entries.extend(std::iter::repeat_n(entry, self.edge_counts.get(&(from, block)).copied().unwrap_or(1)));
        }
        list(entries)
    }

    fn returned(&mut self, ret: InstId) -> String {
        let func = self.func;
        let shape = &func.signature.result.shape;
        match func.prev_inst(ret).and_then(|call| self.whole_results.get(&call)) {
            _ if *shape == Shape::Void => shape.to_string(),
            Some(whole) => format!("{shape} {whole}"),
            None => format!("{shape} {}", self.put_together(shape, &mut func.args(ret).iter().copied())),
        }
    }

    fn attachments(&mut self, inst: InstId) -> String {
        let (func, op) = (self.func, self.func.op(inst));
        let (tbaa, nodes) = (&self.printer.module.tbaa, &mut self.printer.metadata);
        let mut text = String::new();
        if let Op::Load(Access { tbaa: Some(tag), .. }) | Op::Store(Access { tbaa: Some(tag), .. }) = op {
            put!(text, ", !tbaa {}", nodes.tbaa_tag(tbaa, tag));
        }
        if let Some(range) = func.notes.ranges.get(&inst) {
            let bounds = [&range.start, &range.end].map(|bound| format!("{bound:?}"));
            put!(text, ", !range {}", nodes.node(list(bounds)));
        }
        for (flag, kind) in [(Flags::NOUNDEF, "noundef"), (Flags::INVARIANT, "invariant.load")] {
            if matches!(op, Op::Load(_)) && func.flags(inst).contains(flag) {
                put!(text, ", !{kind} {}", nodes.node(String::new()));
            }
        }
        let ways = if op == Op::Select { 2 } else { func.targets(inst).len() };
        if let Some(weights) = func.notes.branch_weights.get(&inst).filter(|weights| weights.len() == ways) {
            let weights = list(weights.iter().map(|&weight| format!("i32 {}", weight as i32)));
            put!(text, ", !prof {}", nodes.node(format!("!\"branch_weights\", {weights}")));
        }
        if ways > 1 && func.notes.unpredictable.contains(&inst) {
            put!(text, ", !unpredictable {}", nodes.node(String::new()));
        }
        text
    }
}

/// A type of this size.
fn bytes(size: u64) -> String {
    if size == 1 { "i8".into() } else { format!("[{size} x i8]") }
}

/// Puts the words of an access around its operands.
fn accessing(op: Op, access: Access, operands: String) -> String {
    let says_atomic = matches!(op, Op::Load(_) | Op::Store(_));
    let second_ordering = when(matches!(op, Op::CmpXchg(_)), failure_ordering(access));
    let (atomic, volatile) =
        (when(says_atomic && access.atomic.is_some(), "atomic "), when(access.volatile, "volatile "));
    let ordering = access
        .atomic
        .map(|ordering| format!(" {}{second_ordering}", scoped(access.scope, ordering)))
        .unwrap_or_default();
    format!("{atomic}{volatile}{operands}{ordering}, align {}", access.align.bytes())
}

fn scoped(scope: SyncScope, ordering: AtomicOrdering) -> String {
    if scope == SyncScope::System { ordering.to_string() } else { format!("syncscope(\"{scope}\") {ordering}") }
}

/// A `cmpxchg` that fails stores nothing, so it cannot release.
fn failure_ordering(access: Access) -> &'static str {
    match access.atomic {
        Some(AtomicOrdering::SeqCst) => " seq_cst",
        Some(AtomicOrdering::Acquire | AtomicOrdering::AcqRel) => " acquire",
        _ => " monotonic",
    }
}
