//! Both sides of calls and returns. The target plans where each part of each value goes; this carries the plan out.

use ir::{
    CallSite, Diagnostic, FnAttrs, InstId, Intrinsic, Layout, Loc, Op, Param, ParamAttrs, Result, Signedness, Tail,
    Type, Value,
};
use smallvec::SmallVec;

use super::inherited::whole_register;
use super::{CallPlan, Part, Place, Selector};
use crate::Native;
use crate::machine::{Address, Area, Arg, Base, PhysReg, Reg, RegType};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    Returning,
    Tail,
}

pub(super) type Fixed = SmallVec<[Arg; 8]>;
/// Each leaf of some parameters, with its attributes.
type Leaves = SmallVec<[(Value, ParamAttrs); 8]>;

fn leaves<'p>(params: impl IntoIterator<Item = &'p Param>, values: impl IntoIterator<Item = Value>) -> Leaves {
    let attrs =
        params.into_iter().flat_map(|param| std::iter::repeat_n(param.attrs, param.shape.leaf_count() as usize));
    values.into_iter().zip(attrs).collect()
}

fn area(area: Area) -> Address {
    Address::new(Base::Frame(area), 0)
}

/// The callee's side.
impl<T: Native> Selector<'_, T> {
    pub fn receive_params(&mut self) -> Result<()> {
        let (func, plan) = (self.func, T::plan_call(self, &self.func.signature));
        plan.check(&func.signature, self.machine.loc)?;
        (self.machine.frame.unsaved, self.machine.frame.kept) = (plan.destroyed, plan.kept);
        self.settle_frame_for_assembly()?;
        let params = leaves(&func.signature.params, func.params());
        let mut fixed = Fixed::new();
        if let Some(known_as) = self.result_pointer {
            fixed.extend(plan.result_memory.map(|(_, pointer)| Arg::Out(known_as, pointer)));
            if let (None, Some(param)) = (plan.result_memory, sret(&func.signature.params, func.params())) {
                let pointer = self.reg(param);
                self.alias(known_as, pointer);
            }
        }
        let spare = plan.spare.iter().flatten().filter(|_| self.register_save_area.is_some());
        let saved: SmallVec<[_; 8]> = spare.map(|&(reg, offset)| (reg, offset, whole_register(reg))).collect();
        let saved: SmallVec<[_; 8]> =
            saved.iter().map(|&(reg, at, ty)| (self.arriving(ty, reg, &mut fixed), at, ty)).collect();

        self.receive(&params, &plan.args, area(Area::Incoming), fixed, Self::mark_entry);
        for (reg, offset, ty) in saved {
            let to = self.register_save_area().plus(offset as i32);
            T::store(self, ty, reg, to);
        }
        if let Some((pointer, slot)) = self.result_pointer.zip(self.result_pointer_slot) {
            T::store(self, Type::PTR, pointer, slot);
        }
        Ok(())
    }

    /// Where a variadic function keeps the argument registers for `va_arg`. Asking makes it save them.
    pub fn register_save_area(&mut self) -> Address {
        let save_area = self.register_save_area.unwrap_or_else(|| {
            let spare = T::plan_call(self, &self.func.signature).spare.unwrap_or_default();
            let size = spare.iter().map(|&(reg, offset)| offset + whole_register(reg).store_size()).max();
            self.small_slot(Layout { size: size.unwrap_or(0).into(), align: self.target.stack_align() })
        });
        *self.register_save_area.insert(save_area)
    }

    pub fn select_return(&mut self, ret: InstId) -> Result<()> {
        let (func, plan) = (self.func, T::plan_call(self, &self.func.signature));
        plan.check(&func.signature, self.machine.loc)?;
        if self.try_tail_call(ret, &plan)? {
            return Ok(());
        }
        let has_pointer = plan.result_memory.is_some() || sret(&func.signature.params, func.params()).is_some();
        let pointer = has_pointer.then(|| self.result_pointer());
        let results = leaves([&func.signature.result], func.args(ret).iter().copied());
        let mut fixed = self.pass(&results, &plan.results, pointer.map_or(area(Area::Outgoing), Address::at));
        fixed.extend(pointer.zip(plan.returned_pointer).map(|(pointer, reg)| Arg::In(pointer, reg)));
        self.hand_on(plan.kept, &mut fixed)?;
        T::ret(self, &fixed);
        Ok(())
    }

    /// No IR instruction shows this use, so the legalizer cannot keep the pointer safe from a `longjmp`.
    fn result_pointer(&mut self) -> Reg {
        let pointer = self.result_pointer.unwrap_or_else(|| self.new_reg(RegType::of(Type::PTR)));
        self.result_pointer = Some(pointer);
        if !self.machine.frame.calls_returns_twice {
            return pointer;
        }
        let layout = self.cx.module.data_layout.layout_of(Type::PTR);
        let slot = self.result_pointer_slot.unwrap_or_else(|| self.small_slot(layout));
        self.result_pointer_slot = Some(slot);
        T::load(self, Type::PTR, slot)
    }
}

fn sret(params: &[Param], values: impl IntoIterator<Item = Value>) -> Option<Value> {
    leaves(params, values).into_iter().find(|(_, attrs)| attrs.contains(ParamAttrs::SRET)).map(|(value, _)| value)
}

/// The caller's side.
impl<T: Native> Selector<'_, T> {
    pub fn select_call(&mut self, call: InstId, site: &CallSite) -> Result<()> {
        let (func, plan) = (self.func, T::plan_call(self, &site.signature));
        plan.check(&site.signature, func.loc(call))?;
        if site.tail == Tail::Must {
            let what = format_args!("this `musttail` call in the calling convention '{}'", site.signature.convention);
            return Err(Diagnostic::unsupported(func.loc(call), what));
        }
        let frame = &mut self.machine.frame;
        frame.outgoing_bytes = frame.outgoing_bytes.max(plan.stack_bytes as u32);
        frame.outgoing_align = frame.outgoing_align.max(plan.stack_align);

        let args = leaves(&site.signature.params, func.args(call)[1..].iter().copied());
        let mut fixed = self.pass(&args, &plan.args, area(Area::Outgoing));
        let mut memory = area(Area::Outgoing);
        if let Some((layout, pointer)) = plan.result_memory {
            memory = self.new_slot(Layout { align: self.target.stack_align(), ..layout }, func.loc(call))?;
            fixed.push(Arg::In(T::address_of(self, memory), pointer));
        }
        let results = leaves([&site.signature.result], func.results(call));
        let (inputs, mut after_invoke) = (fixed.len(), None);
        self.receive(&results, &plan.results, memory, fixed, |sel, fixed| {
            let is_invoke = func.op(call).is_terminator();
            let (own, arrivals) = fixed.split_at(if is_invoke { inputs } else { fixed.len() });
            let mut own = Fixed::from_slice(own);
            sel.destroy(plan.destroyed, &mut own);
            T::call(sel, func.args(call)[0], CallKind::Returning, &plan, &own);
            after_invoke = is_invoke.then_some(sel.code.len());
            sel.mark_arrivals(arrivals);
        });
        after_invoke.into_iter().for_each(|rest| self.finish_invoke(call, rest));
        Ok(())
    }

    /// Selects a return and the call before it as one jump, if they allow it.
    fn try_tail_call(&mut self, ret: InstId, own: &CallPlan) -> Result<bool> {
        let func = self.func;
        let Some((call, Op::Call(site))) = func.prev_inst(ret).map(|call| (call, func.op(call))) else {
            return Ok(false);
        };
        let site = &func.calls[site];
        let is_forbidden = self.cx.module.declaration(func.id).attrs.contains(FnAttrs::NO_TAIL_CALLS);
        if !site.tail.is_allowed() || site.tail == Tail::May && (is_forbidden || !self.cx.options.enables("tail-calls"))
        {
            return Ok(false);
        }
        if self.cpu_intrinsic(call).is_some() {
            return Ok(false);
        }
        let mut plan = T::plan_call(self, &site.signature);
        let mut args = leaves(&site.signature.params, func.args(call)[1..].iter().copied());
        self.drop_forwarded_copies(&mut args, &mut plan, own);
        let keeps_enough = !plan.is_refused && own.kept.is_empty() && plan.destroyed.without(own.destroyed).is_empty();
        // The verifier has seen that a `musttail` call has our own signature.
        let fits = || site.tail == Tail::Must || self.fits_own_arguments(&plan, own);
        if !keeps_enough || !self.returns_alike(call, site, ret, &plan, own) || !fits() {
            return Ok(false);
        }

        let mut fixed = self.pass_in_own_place(&args, &plan, func.loc(call))?;
        if site.forwards_variadic() {
            let spare = plan.spare.iter().flatten().map(|&(reg, _)| reg);
            self.hand_on(spare.chain(plan.unused_result_pointer).collect(), &mut fixed)?;
        }
        if let Some((_, pointer)) = plan.result_memory {
            fixed.push(Arg::In(self.result_pointer(), pointer));
        }
        T::call(self, func.args(call)[0], CallKind::Tail, &plan, &fixed);
        self.absorbed = Some(call);
        Ok(true)
    }

    /// Overwrites the function's own arguments. A `byval` object may lie among those, so all go by way of a slot then.
    fn pass_in_own_place(&mut self, args: &Leaves, plan: &CallPlan, loc: Loc) -> Result<Fixed> {
        if !plan.args.iter().any(|part| matches!(part.place, Place::Copy { .. })) {
            return Ok(self.pass(args, &plan.args, area(Area::Incoming)));
        }
        let staged = self.new_slot(Layout { size: plan.stack_bytes, align: self.target.stack_align() }, loc)?;
        let fixed = self.pass(args, &plan.args, staged);
        for part in &plan.args {
            let (offset, size) = match part.place {
                Place::Copy { offset, size } => (offset as i32, size as u32),
                Place::Memory(offset) if part.ty.is_int() => (offset as i32, 8),
                Place::Memory(offset) => (offset as i32, part.ty.store_size()),
                Place::Reg(_) | Place::Stacked => continue,
            };
            self.copy_memory(area(Area::Incoming).plus(offset), staged.plus(offset), size);
        }
        Ok(fixed)
    }

    /// A `byval` parameter that is passed on in the same place is there already.
    fn drop_forwarded_copies(&self, args: &mut Leaves, plan: &mut CallPlan, own: &CallPlan) {
        let own_copies =
            self.with_parts(self.func.params(), &own.args).filter_map(|(param, parts)| match parts[0].place {
                copy @ Place::Copy { .. } => Some((param, copy)),
                _ => None,
            });
        for (param, copy) in own_copies {
            let forwards = |(arg, parts): (Value, &[Part])| arg == param && parts[0].place == copy;
            let position = self.with_parts(args.iter().map(|leaf| leaf.0), &plan.args).position(forwards);
            if let Some(index) = position {
                args.remove(index);
                plan.args.retain(|part| part.place != copy);
            }
        }
    }

    /// Whether the callee leaves just what our caller expects.
    fn returns_alike(&self, call: InstId, site: &CallSite, ret: InstId, plan: &CallPlan, own: &CallPlan) -> bool {
        let (func, ours, theirs) = (self.func, &self.func.signature.result, &site.signature.result);
        let same_result = match func.args(ret) {
            [] => plan.results.iter().all(|part| matches!(part.place, Place::Reg(_))),
            returned => ours.shape == theirs.shape && func.results(call).eq(returned.iter().copied()),
        };
        // A `musttail` call hands back whichever pointer it passes, which after a `setjmp` is a reload of ours.
        let must_be_ours = own.returned_pointer.is_some() && site.tail != Tail::Must;
        let own_sret = sret(&func.signature.params, func.params()).filter(|_| must_be_ours);
        let owes_pointer = own.result_memory.is_some() || own_sret.is_some();
        same_result
            && (!owes_pointer || plan.returned_pointer == own.returned_pointer)
            && theirs.attrs.contains(ours.attrs & (ParamAttrs::ZEROEXT | ParamAttrs::SIGNEXT))
            && (own_sret.is_none() || own_sret == sret(&site.signature.params, func.args(call)[1..].iter().copied()))
    }

    /// Whether the arguments can take the place of ours, and nothing needs our frame any more.
    fn fits_own_arguments(&self, plan: &CallPlan, own: &CallPlan) -> bool {
        let needs_frame = || {
            self.machine.frame.calls_returns_twice
                || own.spare.is_some()
                    && self.func.all_insts().any(|inst| self.func.op(inst) == Op::Intrinsic(Intrinsic::VaStart))
        };
        plan.stack_bytes <= own.stack_bytes
            && plan.stack_align <= own.stack_align
            && plan.args.iter().all(|part| !matches!(part.place, Place::Copy { .. }))
            && !needs_frame()
    }
}

/// What both sides do.
impl<T: Native> Selector<'_, T> {
    /// Pairs each value with its share of `parts`.
    fn with_parts<'p, V: Iterator<Item = Value>>(
        &self,
        values: V,
        mut parts: &'p [Part],
    ) -> impl Iterator<Item = (Value, &'p [Part])> + use<'p, '_, V, T> {
        let (func, target) = (self.func, self.target);
        values.map(move |value| {
            let ty = func.ty(value);
            let count = if target.is_register_type(ty) { 1 } else { target.abi_parts(ty).len() };
            (value, parts.split_off(..count).expect("the plan covers every value"))
        })
    }

    /// Stores the parts that go in `memory`, and gives the others as fixed operands.
    fn pass(&mut self, values: &Leaves, parts: &[Part], memory: Address) -> Fixed {
        let mut fixed = Fixed::new();
        let mut stacked = SmallVec::<[(Type, Reg); 2]>::new();
        let mut parts = parts.iter().peekable();
        for &(value, attrs) in values {
            if let Some(Place::Copy { offset, size }) = parts.peek().map(|part| part.place) {
                let from = self.slot(value).unwrap_or_else(|| Address::at(self.reg(value)));
                self.copy_memory(memory.plus(offset as i32), from, size as u32);
                parts.next();
                continue;
            }
            let extension = self.extension(value, attrs);
            let regs = match extension {
                Some((narrow, signedness)) => smallvec::smallvec![T::extend(self, narrow, signedness)],
                None => self.parts(value),
            };
            for (reg, part) in regs.into_iter().zip(&mut parts) {
                match part.place {
                    Place::Reg(to) => fixed.push(Arg::In(reg, to)),
                    Place::Memory(offset) => {
                        let ty = if extension.is_some() { Type::I32 } else { part.ty };
                        T::store(self, ty, reg, memory.plus(offset as i32));
                    }
                    Place::Stacked => stacked.push((part.ty, reg)),
                    Place::Copy { .. } => unreachable!("a pointer is one part"),
                }
            }
        }
        stacked.into_iter().rev().for_each(|(ty, reg)| T::push_stacked(self, ty, reg));
        fixed
    }

    /// What is extended to 32 bits, and how. The legalizer has extended an integer of an odd width to its one part.
    fn extension(&self, value: Value, attrs: ParamAttrs) -> Option<(Value, Signedness)> {
        let signedness = match attrs {
            _ if attrs.contains(ParamAttrs::SIGNEXT) => Signedness::Signed,
            _ if attrs.contains(ParamAttrs::ZEROEXT) => Signedness::Unsigned,
            _ => return None,
        };
        let narrow = self.func.match_op(value, Op::Pack).map_or(value, |[part]| part);
        matches!(self.func.ty(narrow), Type::I1 | Type::I8 | Type::I16).then_some((narrow, signedness))
    }

    /// Has `emit` make the instruction after which the parts are in place, and defines the values that are wanted.
    /// Only an `i1` is trusted to be extended, and only within its byte: gcc extends no narrow result.
    fn receive(
        &mut self,
        values: &Leaves,
        parts: &[Part],
        memory: Address,
        mut fixed: Fixed,
        emit: impl FnOnce(&mut Self, &[Arg]),
    ) {
        let shares: SmallVec<[_; 8]> = self.with_parts(values.iter().map(|leaf| leaf.0), parts).collect();
        let mut arrivals = SmallVec::<[_; 8]>::new();
        for ((value, parts), &(_, attrs)) in shares.into_iter().zip(values) {
            if self.is_wanted(value) || parts.iter().any(|part| part.place == Place::Stacked) {
                for (known_as, &part) in self.parts(value).into_iter().zip(parts) {
                    let reg = if let Place::Reg(from) = part.place {
                        self.arriving(part.ty, from, &mut fixed)
                    } else {
                        known_as
                    };
                    arrivals.push((known_as, reg, part, attrs));
                }
            }
        }
        emit(self, &fixed);

        for (known_as, reg, part, attrs) in arrivals {
            let reg = match part.place {
                Place::Reg(_) if part.ty == Type::I1 && !attrs.contains(ParamAttrs::ZEROEXT) => {
                    T::to_boolean(self, reg)
                }
                Place::Reg(_) => reg,
                Place::Memory(offset) => T::load(self, part.ty, memory.plus(offset as i32)),
                Place::Copy { offset, .. } => T::address_of(self, memory.plus(offset as i32)),
                Place::Stacked => T::pop_stacked(self, part.ty),
            };
            self.alias(known_as, reg);
        }
    }

    pub(super) fn arriving(&mut self, ty: Type, from: PhysReg, fixed: &mut Fixed) -> Reg {
        let reg = self.new_reg(RegType::of(ty));
        fixed.push(Arg::Out(reg, from));
        reg
    }
}
