//! The call stack. It is a vector, so a deep recursion in the program is none in the interpreter.

use cranelift_entity::{EntityRef, PrimaryMap};
use smallvec::SmallVec;

use super::datum::{Datum, junk_datum};
use super::globals::Callee;
use super::halt::{Halt, Step, signature_mismatch, undefined, unsupported};
use super::machine::Interpreter;
use super::memory::Kind;
use crate::asm::Constraint;
use crate::{
    ApInt, CallSite, Function, InlineAsm, InstId, Layout, Op, Param, ParamAttrs, Shape, Signature, Tail, Value,
    ValueRange,
};

pub const MAX_CALL_DEPTH: usize = 100_000;

/// Bounds the memory of a deep recursion through large functions.
const MAX_SLOTS: usize = 1 << 24;

/// The arguments or results of an instruction.
pub(super) type Data = SmallVec<[Datum; 2]>;

/// A datum for each of a function's values.
pub type Slots = PrimaryMap<Value, Datum>;

pub(super) struct Frame<'a> {
    pub func: &'a Function,
    /// The instruction to run next, or the call in progress.
    pub inst: InstId,
    pub slots: Slots,
    /// The objects that die with the frame, oldest first.
    pub objects: Vec<u64>,
    /// Where the variadic arguments lie.
    pub variadic: Option<u64>,
    /// No other frame has had this number.
    serial: u64,
    jump_points: Vec<JumpPoint>,
}

/// A `setjmp`, with the frame's state when it last ran.
#[derive(Clone)]
struct JumpPoint {
    call: InstId,
    object_count: usize,
    slots: Slots,
}

impl<'a> Interpreter<'a> {
    pub(super) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a function is running")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is running")
    }

    /// `operands` are the callee and the arguments.
    pub(super) fn execute_call(&mut self, site: &CallSite, operands: &[Value]) -> Step {
        let address = self.get(operands[0]).word("the callee")?;
        let depth = self.frames.len();
        if site.forwards_variadic() && matches!(self.callees.get(&address), Some(Callee::Library(_))) {
            return Err(unsupported("forwarding '...' to the C library"));
        }
        self.begin_call(address, &site.signature, self.get_all(&operands[1..]))?;
        if site.tail == Tail::Must && self.frames.len() > depth {
            self.frames.swap(depth - 1, depth);
            if let [.., callee, caller] = &mut self.frames[..]
                && site.forwards_variadic()
            {
                // The caller's arguments outlive it, in the place of the callee's empty area.
                let places = [&*callee, &*caller].map(|it| it.objects.iter().position(|&at| Some(at) == it.variadic));
                if let [Some(empty), Some(given)] = places {
                    std::mem::swap(&mut callee.objects[empty], &mut caller.objects[given]);
                    callee.variadic = caller.variadic;
                }
            }
            self.pop_frame();
        }
        Ok(())
    }

    /// `site` is the signature that the caller believes in.
    pub(super) fn begin_call(&mut self, address: u64, site: &Signature, mut args: Data) -> Step {
        apply_attributes(&site.params, &mut args, "an argument")?;
        match self.callees.get(&address).cloned() {
            Some(Callee::Body(index)) => self.push_frame(index, site, args),
            Some(Callee::Library(function)) => {
                let results = self.call_library(function, site, &args)?;
                self.finish_call(results)
            }
            Some(Callee::Missing(name)) => Err(Halt::Error(format!("the interpreter has no function '{name}'"))),
            None => Err(undefined("the callee is not a function")),
        }
    }

    fn push_frame(&mut self, index: usize, site: &Signature, mut args: Data) -> Step {
        let func = &self.module.functions[index];
        let params = &func.signature.params;
        check_agreement(site, &func.signature)?;
        self.slot_count += func.value_bound();
        if self.frames.len() == MAX_CALL_DEPTH || self.slot_count > MAX_SLOTS {
            return Err(Halt::Error(format!("the stack overflows its {MAX_CALL_DEPTH} calls or {MAX_SLOTS} values")));
        }

        let (named, rest) = args.split_at_mut(func.params().len());
        apply_attributes(params, named, "an argument")?;
        let mut objects = self.copy_byval_arguments(params, named)?;
        let variadic = func.signature.fixed_params.map(|_| self.lay_out_variadic(&site.params[params.len()..], rest));
        let variadic = variadic.transpose()?;
        objects.extend(variadic);

        let mut slots = self.fresh_slots(index)?;
        func.params().zip(args).for_each(|(param, arg)| slots[param] = arg);
        let inst = func.first_after_phis(func.entry());
        self.frames.push(Frame { func, inst, slots, objects, variadic, serial: self.steps, jump_points: Vec::new() });
        Ok(())
    }

    fn fresh_slots(&mut self, index: usize) -> Step<Slots> {
        if let Some(slots) = &self.initial_slots[index] {
            return Ok(slots.clone());
        }
        let func = &self.module.functions[index];
        let slots = (0..func.value_bound()).map(|value| self.initial_datum(func, Value::new(value)));
        let slots: Slots = slots.collect::<Step<_>>()?;
        Ok(self.initial_slots[index].insert(slots).clone())
    }

    /// Points the arguments at their copies, and returns those.
    fn copy_byval_arguments(&mut self, params: &[Param], args: &mut [Datum]) -> Step<Vec<u64>> {
        let mut copies = Vec::new();
        for (param, arg) in param_of_each_leaf(params).zip(args) {
            if let Some(layout @ Layout { size, .. }) = param.byval {
                let copy = self.memory.allocate(layout, Kind::Stack)?;
                self.memory.copy(copy, arg.word("a byval argument")?, size)?;
                *arg = Datum::pointer(copy);
                copies.push(copy);
            }
        }
        Ok(copies)
    }

    pub(super) fn execute_return(&mut self, mut results: Data) -> Step {
        apply_attributes(std::slice::from_ref(&self.frame().func.signature.result), &mut results, "the result")?;
        self.pop_frame();
        self.finish_call(results)
    }

    fn pop_frame(&mut self) {
        self.release_objects_after(0);
        self.slot_count -= self.frame().slots.len();
        self.frames.pop();
    }

    /// Frees all but the frame's first `count` objects.
    pub(super) fn release_objects_after(&mut self, count: usize) {
        let objects = &mut self.frames.last_mut().expect("a function is running").objects;
        objects.drain(count.min(objects.len())..).for_each(|address| self.memory.release(address));
    }

    /// Hands `results` to the call in progress, and goes on after it.
    fn finish_call(&mut self, mut results: Data) -> Step {
        let Some(&Frame { func, inst, .. }) = self.frames.last() else {
            self.returned = results;
            return Ok(());
        };
        let (Op::Call(call) | Op::Invoke(call)) = func.op(inst) else { unreachable!("a caller waits at its call") };
        self.loc = func.loc(inst);
        if let (Some(range), [result]) = (func.notes.ranges.get(&inst), &mut results[..]) {
            result.require(|bits| is_within(range, bits));
        }
        apply_attributes(std::slice::from_ref(&func.calls[call].signature.result), &mut results, "the result")?;
        self.set_results(results);
        match func.targets(inst).first() {
            Some(&normal) => self.take_edge(normal),
            None => self.advance(),
        }
        Ok(())
    }

    pub(super) fn set_jump(&mut self, buffer: u64) -> Step {
        let frame = self.frames.last_mut().ok_or_else(|| undefined("setjmp has no caller"))?;
        let point = JumpPoint { call: frame.inst, object_count: frame.objects.len(), slots: frame.slots.clone() };
        let is_same = |known: &JumpPoint| (known.call, known.object_count) == (point.call, point.object_count);
        let index = frame.jump_points.iter().position(is_same).unwrap_or(frame.jump_points.len());
        match frame.jump_points.get_mut(index) {
            Some(known) => *known = point,
            None => frame.jump_points.push(point),
        }
        self.memory.store_word(buffer, frame.serial)?;
        self.memory.store_word(buffer + 8, index as u64)
    }

    /// Makes the `setjmp` that filled `buffer` the call in progress.
    pub(super) fn long_jump(&mut self, buffer: u64) -> Step {
        let (serial, index) = (self.memory.load_word(buffer)?, self.memory.load_word(buffer + 8)?);
        let frame = self.frames.iter().rfind(|frame| frame.serial == serial);
        let point = frame.and_then(|frame| frame.jump_points.get(index as usize).cloned());
        let point = point.ok_or_else(|| undefined("longjmp to a function that is not running"))?;
        while self.frame().serial != serial {
            self.pop_frame();
        }
        self.release_objects_after(point.object_count);
        let frame = self.frame_mut();
        (frame.inst, frame.slots) = (point.call, point.slots);
        Ok(())
    }

    /// An output of empty assembly is the input that is tied to it, or else arbitrary.
    pub(super) fn inline_asm_results(&self, asm: &InlineAsm, args: &[Value]) -> Step<Data> {
        if !asm.is_empty() {
            return Err(unsupported("inline assembly that is not empty"));
        }
        let inputs = || asm.operands().filter(Constraint::has_argument).zip(args);
        let outputs = asm.operands().enumerate().filter(|(_, constraint)| constraint.is_result());
        let results = outputs.zip(asm.signature.result.types()).map(|((index, _), ty)| {
            match inputs().find(|(constraint, _)| constraint.tie(0) == Some(index)).map(|(_, &arg)| self.get(arg)) {
                Some(input) if input.has_type(ty) => Ok(input.clone()),
                Some(Datum::Scalar(Some(bits))) if ty.is_int() && ty.bits() < bits.width() => {
                    Ok(bits.trunc(ty.bits()).into())
                }
                Some(_) => Err(unsupported("tied assembly operands of different sizes")),
                None => Ok(junk_datum(ty, self.options.junk)),
            }
        });
        results.collect()
    }
}

/// As in C without prototypes, a caller may pass more than the callee takes, and ignore its result.
fn check_agreement(site: &Signature, callee: &Signature) -> Step {
    let same = |(a, b): (&Param, &Param)| a.shape == b.shape && a.byval.is_some() == b.byval.is_some();
    let agree = site.params.len() >= callee.params.len()
        && site.params.iter().zip(&callee.params).all(same)
        && (site.result.shape == Shape::Void || site.result.shape == callee.result.shape)
        && site.convention == callee.convention;
    if agree { Ok(()) } else { Err(signature_mismatch()) }
}

fn param_of_each_leaf(params: &[Param]) -> impl Iterator<Item = &Param> {
    params.iter().flat_map(|param| std::iter::repeat_n(param, param.shape.leaf_count() as usize))
}

fn apply_attributes(params: &[Param], leaves: &mut [Datum], role: &str) -> Step {
    for (param, leaf) in param_of_each_leaf(params).zip(leaves) {
        if let Some(range) = &param.range {
            leaf.require(|bits| is_within(range, bits));
        }
        if param.attrs.contains(ParamAttrs::NONNULL) {
            leaf.require(|bits| !bits.is_zero());
        }
        if param.attrs.contains(ParamAttrs::NOUNDEF) && leaf.has_poison() {
            return Err(undefined(format_args!("{role} is poison, but noundef")));
        }
    }
    Ok(())
}

pub(super) fn is_within(ValueRange { start, end }: &ValueRange, bits: &ApInt) -> bool {
    (bits - start).ucmp(&(end - start)).is_lt()
}
