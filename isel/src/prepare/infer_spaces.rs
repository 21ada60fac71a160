//! Finds the address space that a generic pointer surely points into, and accesses memory through that space.
//!
//! Before: `load (ptradd (addrspacecast p), i)`. After: `load (ptradd p, i)`. Each pointer that is computed from known
//! ones gets a twin in their space. A use that needs a generic pointer casts a global twin back, so no sum is done twice.
//! The other spaces are narrow windows, and a pointer that has strayed out of one would lose its upper bits in the cast.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::analysis::Cfg;
use ir::{
    AddrSpace, Builder, CastOp, Flags, Function, InstId, Op, ParamAttrs, Result, Type, UnOp, Value, ValueList, fold,
};

use crate::Context;
use crate::legality::Spaces;

const CAST: Op = Op::Cast(CastOp::AddrSpaceCast);
/// How many offsets are followed from a load to the parameter that it reads.
const MAX_OFFSETS: usize = 8;

pub fn run(func: &mut Function, cx: &Context) -> Result<()> {
    let Some(spaces) = cx.target.spaces() else { return Ok(()) };
    let cfg = Cfg::new(func);
    let insts: Vec<_> = cfg.reverse_postorder().iter().flat_map(|&block| func.insts(block)).collect();
    let mut inference = Inference { func, spaces, homes: SecondaryMap::new(), twins: SecondaryMap::new() };
    inference.seed(&insts, cx.module.globals[inference.func.id].kernel().is_some());
    inference.spread(&insts);
    inference.build_twins(&insts);
    insts.iter().for_each(|&inst| inference.use_twins(inst));
    inference.retire_originals(&insts);
    Ok(())
}

/// Where a generic pointer points.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Home {
    /// Nothing defined has reached the value so far.
    Nowhere,
    In {
        space: AddrSpace,
        is_invariant: bool,
    },
    #[default]
    Anywhere,
}

impl Home {
    fn plain(space: AddrSpace) -> Self {
        Self::In { space, is_invariant: false }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nowhere, home) | (home, Self::Nowhere) => home,
            _ if self == other => self,
            (Self::In { space, .. }, Self::In { space: other, .. }) if space == other => Self::plain(space),
            _ => Self::Anywhere,
        }
    }
}

struct Inference<'a> {
    func: &'a mut Function,
    spaces: Spaces,
    homes: SecondaryMap<Value, Home>,
    twins: SecondaryMap<Value, Option<Value>>,
}

/// Whether the result is a generic pointer into the same memory as the operands that are pointers.
fn is_derived(func: &Function, inst: InstId) -> bool {
    matches!(func.op(inst), Op::PtrAdd { .. } | Op::Phi | Op::Select | Op::Unary(UnOp::Freeze))
        && func.ty(func.result(inst)) == Type::PTR
}

impl Inference<'_> {
    fn seed(&mut self, insts: &[InstId], is_kernel: bool) {
        let (func, space) = (&*self.func, self.spaces.kernel_arguments);
        let params = func.signature.params.iter().flat_map(|param| param.types().map(move |_| param));
        let mut unchanged_structs = Vec::new();
        for (value, param) in func.params().zip(params).filter(|&(value, _)| is_kernel && func.ty(value) == Type::PTR) {
            if param.byval.is_none() {
                let is_invariant = param.attrs.contains(ParamAttrs::NOALIAS | ParamAttrs::READONLY);
                self.homes[value] = Home::In { space, is_invariant };
            } else if param.attrs.contains(ParamAttrs::READONLY) {
                unchanged_structs.push(value);
            }
        }
        let is_argument = |pointer| bases(func, pointer).any(|base| unchanged_structs.binary_search(&base).is_ok());
        for &inst in insts {
            let Some(result) = func.results(inst).next().filter(|&result| func.ty(result) == Type::PTR) else {
                continue;
            };
            self.homes[result] = match (func.op(inst), func.args(inst)) {
                (CAST, &[source]) if let ir::Scalar::Ptr(space) = func.ty(source).scalar() => Home::plain(space),
                (Op::Alloca { .. }, _) => Home::plain(self.spaces.stack),
                (Op::Load(_), &[pointer]) if is_argument(pointer) => Home::plain(space),
                _ if is_derived(func, inst) => Home::Nowhere,
                _ => Home::Anywhere,
            };
        }
    }

    /// A home only ever widens, three times at most.
    fn spread(&mut self, insts: &[InstId]) {
        let func = &*self.func;
        let operands = insts.iter().filter(|&&inst| is_derived(func, inst)).flat_map(|&inst| {
            let is_pointer = |arg: &&Value| func.ty(**arg) == Type::PTR && !fold::is_undefined(func, **arg);
            func.args(inst).iter().filter(is_pointer).map(move |&arg| (arg, inst))
        });
        let mut pending: Vec<_> = operands.collect();
        while let Some((operand, inst)) = pending.pop() {
            let result = func.result(inst);
            let home = self.homes[result].or(self.homes[operand]);
            if std::mem::replace(&mut self.homes[result], home) != home {
                pending.extend(func.users(result).filter(|&user| is_derived(func, user)).map(|user| (result, user)));
            }
        }
    }

    fn space_of(&self, pointer: Value) -> Option<AddrSpace> {
        if let Home::In { space, .. } = self.homes[pointer] { Some(space) } else { None }
    }

    fn build_twins(&mut self, insts: &[InstId]) {
        let start = self.func.first_after_phis(self.func.entry());
        self.func.params().for_each(|param| self.cast_to_home(param, start));
        let mut copies = Vec::new();
        for &inst in insts {
            let Some(result) = self.func.results(inst).next() else { continue };
            let Some(space) = self.space_of(result) else { continue };
            if self.func.op(inst) == CAST {
                self.twins[result] = Some(self.func.args(inst)[0]);
            } else if is_derived(self.func, inst) {
                let (op, flags, targets) =
                    (self.func.op(inst), self.func.flags(inst), self.func.targets(inst).to_vec());
                let copy = Builder::before(self.func, inst).inst(op, &[], &[Type::ptr(space)], &targets);
                self.func.set_flags(copy, flags);
                self.func.notes.copy_odds(inst, copy);
                self.twins[result] = Some(self.func.result(copy));
                copies.push((inst, copy, Type::ptr(space)));
            } else {
                self.cast_to_home(result, self.func.next_inst(inst).expect("a terminator's result has no home"));
            }
        }
        for (inst, copy, ty) in copies {
            let mut args = ValueList::from(self.func.args(inst));
            for arg in &mut args {
                if self.func.ty(*arg) == Type::PTR {
                    *arg = self.twins[*arg].unwrap_or_else(|| self.func.constant(ty, ir::Constant::Undef));
                }
            }
            self.func.set_args(copy, &args);
        }
    }

    fn cast_to_home(&mut self, pointer: Value, before: InstId) {
        let ty = self.space_of(pointer).map(Type::ptr);
        self.twins[pointer] = ty.map(|ty| Builder::before(self.func, before).value(CAST, &[pointer], ty));
    }

    fn use_twins(&mut self, inst: InstId) {
        let (access, operands) = match (self.func.op(inst), self.func.args(inst)) {
            (Op::Load(access) | Op::AtomicRmw(_, access) | Op::CmpXchg(access) | Op::MemSet(access), _) => {
                (access, 0..1)
            }
            (Op::Store(access), _) => (access, 1..2),
            (Op::MemCopy(access) | Op::MemMove(access), _) => (access, 0..2),
            (Op::ICmp(_), &[a, b]) => {
                if let Some((a, b)) = self.twins[a].zip(self.twins[b]).filter(|_| self.space_of(a) == self.space_of(b))
                {
                    self.func.set_args(inst, &[a, b]);
                }
                return;
            }
            (CAST, &[source]) => {
                let result = self.func.result(inst);
                if let Some(twin) = self.twins[source].filter(|&twin| self.func.ty(twin) == self.func.ty(result)) {
                    self.func.replace_uses(result, twin);
                }
                return;
            }
            _ => return,
        };
        // An update has no generic form that would work in another space, so the target must see which it is.
        let is_update = matches!(self.func.op(inst), Op::AtomicRmw(..) | Op::CmpXchg(_));
        for index in operands {
            let pointer = self.func.args(inst)[index];
            if let (Home::In { space, is_invariant }, Some(twin)) = (self.homes[pointer], self.twins[pointer])
                && (access.is_simple() || is_update || self.spaces.shared_by_threads.contains(&space))
            {
                self.func.set_arg(inst, index, twin);
                if is_invariant && access.is_simple() && matches!(self.func.op(inst), Op::Load(_)) {
                    self.func.set_flags(inst, self.func.flags(inst) | Flags::INVARIANT);
                }
            }
        }
    }

    fn twin_of_derived(&self, inst: InstId) -> Option<Value> {
        self.twins[self.func.results(inst).next()?].filter(|_| is_derived(self.func, inst))
    }

    /// The originals outside global memory from which a remaining generic use is computed.
    fn needed_in_windows(&self, originals: &[(InstId, Value)]) -> EntitySet<InstId> {
        let (func, mut needed) = (&*self.func, EntitySet::new());
        let is_needed = |&result: &Value| {
            self.space_of(result) != Some(self.spaces.kernel_arguments)
                && func.users(result).any(|user| self.twin_of_derived(user).is_none())
        };
        let mut pending: Vec<_> = originals.iter().map(|&(inst, _)| func.result(inst)).filter(is_needed).collect();
        while let Some(pointer) = pending.pop() {
            if let Some(inst) = func.def_inst(pointer).filter(|&inst| self.twin_of_derived(inst).is_some())
                && needed.insert(inst)
            {
                pending.extend(func.args(inst));
            }
        }
        needed
    }

    fn retire_originals(&mut self, insts: &[InstId]) {
        let mut originals: Vec<_> =
            insts.iter().filter_map(|&inst| Some((inst, self.twin_of_derived(inst)?))).collect();
        let needed = self.needed_in_windows(&originals);
        originals.retain(|&(inst, _)| !needed.contains(inst));
        let func = &mut *self.func;
        originals.iter().for_each(|&(inst, _)| func.set_args(inst, &[]));
        for (inst, twin) in originals {
            let result = func.result(inst);
            func.pass_name(result, twin);
            if func.use_count(result) > 0 {
                let place = if func.op(inst) == Op::Phi { func.first_after_phis(func.block_of(inst)) } else { inst };
                let generic = Builder::before(func, place).value(CAST, &[twin], Type::PTR);
                func.replace_uses(result, generic);
            }
            func.remove_inst(inst);
        }
    }
}

/// The pointer, and those that it is an offset from.
fn bases(func: &Function, pointer: Value) -> impl Iterator<Item = Value> {
    let base = |&pointer: &Value| {
        func.expr(pointer).filter(|(op, _)| matches!(*op, Op::PtrAdd { .. } | CAST)).map(|(_, args)| args[0])
    };
    std::iter::successors(Some(pointer), base).take(MAX_OFFSETS)
}
