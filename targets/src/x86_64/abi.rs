//! The System V calling convention, as it applies to LLVM's types. The front end has classified C's aggregates already.
//!
//! The other conventions are changes to its plan, and are LLVM's.

use ir::{
    Access, Align, BinOp, Builder, CastOp, Constant, Convention, Diagnostic, IntPredicate, Layout, Op, Param, Result,
    Signature, Signedness, Symbol, Type, Value,
};
use isel::legality::Legality;
use isel::machine::{Bank, CallPlan, Part, PhysReg, Place, RegType};
use smallvec::SmallVec;

use super::regs::*;
use super::{Features, Selector, X86_64};

const INT_ARGS: &[PhysReg] = &[RDI, RSI, RDX, RCX, R8, R9];
const XMM_ARGS: &[PhysReg] = &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)];
/// LLVM goes on with `r11` and `rax`, which prologues and tail calls need here.
const PRESERVE_NONE_ARGS: &[PhysReg] = &[gpr(12), gpr(13), gpr(14), gpr(15), RDI, RSI, RDX, RCX, R8, R9];
const WINDOWS_ARGS: &[PhysReg] = &[RCX, RDX, R8, R9];
const INT_RESULTS: &[PhysReg] = &[RAX, RDX, RCX];
const XMM_RESULTS: &[PhysReg] = &[xmm(0), xmm(1), xmm(2), xmm(3)];
const X87_RESULTS: usize = 2;

/// The fields of a `va_list`, and where each bank ends in the register save area.
pub mod va_list {
    pub const INT_OFFSET: i32 = 0;
    pub const XMM_OFFSET: i32 = 4;
    pub const OVERFLOW_AREA: i32 = 8;
    pub const SAVE_AREA: i32 = 16;
    pub const SIZE: u64 = 24;

    pub const INTS_END: u32 = 8 * super::INT_ARGS.len() as u32;
    pub const XMMS_END: u32 = INTS_END + 16 * super::XMM_ARGS.len() as u32;
}

pub fn plan(target: &X86_64, signature: &Signature) -> CallPlan {
    let mut plan = CallPlan { returned_pointer: Some(RAX), ..CallPlan::default() };
    let mut free = Registers { ints: INT_ARGS, xmms: XMM_ARGS };
    match results_in_registers(target, &signature.result) {
        Some(parts) => plan.results = parts,
        None => plan.return_in_memory(target, &signature.result, free.take(Type::PTR).expect("all are free")),
    }
    for param in &signature.params {
        match param.byval {
            Some(layout) => plan.pass_copy(layout),
            // An `i128` by itself is never divided between a register and the stack.
            None if param.shape == Type::I128.into() && free.ints.len() < 2 => {
                let start = plan.reserve(stack_layout(Type::I128));
                plan.args.extend([0, 8].map(|half| Part { ty: Type::I64, place: Place::Memory(start + half) }));
            }
            None => {
                for ty in param.types().flat_map(|ty| target.abi_parts(ty)) {
                    let place = free.take(ty).map_or_else(|| Place::Memory(plan.reserve(stack_layout(ty))), Place::Reg);
                    plan.args.push(Part { ty, place });
                }
            }
        }
    }
    plan.spare = signature.fixed_params.map(|_| free.with_save_offsets());
    adapt(target, signature, &mut plan);
    plan
}

fn adapt(target: &X86_64, signature: &Signature, plan: &mut CallPlan) {
    let all_but = |reg: PhysReg| CALLER_SAVED.without(reg.into());
    match signature.convention {
        Convention::C | Convention::Fast | Convention::SystemV => {}
        Convention::Cold => plan.keep(all_but(RAX)),
        Convention::PreserveMost => plan.keep(all_but(R11).in_bank(Bank::Int)),
        // With AVX it would have to keep the upper halves too.
        Convention::PreserveAll if !target.has(Features::AVX) => plan.keep(all_but(R11)),
        Convention::PreserveNone => {
            plan.destroyed = CALLEE_SAVED.without(RBP.into());
            let choices = |ty| match RegType::of(ty) {
                _ if ty == Type::F80 => &[],
                RegType { bank: Bank::Float, .. } => XMM_ARGS,
                RegType { bits: 32.., .. } => PRESERVE_NONE_ARGS,
                _ => INT_ARGS,
            };
            plan.rearrange_in_registers(|ty| choices(ty).iter().copied());
        }
        Convention::Win64 => adapt_to_windows(signature, plan),
        Convention::PreserveAll | Convention::Vector => plan.is_refused = true,
    }
    plan.returned_pointer.take_if(|&mut reg| plan.kept.contains(reg));
}

/// Each argument has a word on the stack, and the first four come in a register instead. The front end passes a pointer
/// to whatever is larger.
fn adapt_to_windows(signature: &Signature, plan: &mut CallPlan) {
    let word = stack_layout(Type::I64);
    plan.is_refused = signature.param_types().any(|ty| ty.bits() > 64 || ty.is_vector())
        || plan.results.iter().any(|part| part.place == Place::Stacked);
    plan.stack_bytes = 0;
    plan.rearrange(|plan, ty| {
        let offset = plan.reserve(word);
        let regs = if ty.is_float() { &XMM_ARGS[..WINDOWS_ARGS.len()] } else { WINDOWS_ARGS };
        Some(regs.get((offset / word.size) as usize).map_or(Place::Memory(offset), |&reg| Place::Reg(reg)))
    });
    plan.stack_bytes = plan.stack_bytes.max(word.size * WINDOWS_ARGS.len() as u64);
    plan.keep((6..16).map(xmm).chain([RSI, RDI]).collect());
}

/// With AVX, other compilers pass a vector of more than 128 bits in one register. Here it takes several, which is right
/// only where both sides are minicc's.
pub fn refuse_ymm_arguments(sel: &Selector) -> Result<()> {
    if !sel.target.has(Features::AVX) {
        return Ok(());
    }
    let func = sel.func;
    let check = |signature: &Signature, function: Option<_>, loc| {
        let is_local = function.is_some_and(|id| sel.cx.module.globals[id].linkage.is_local());
        match signature.param_types().chain(signature.result.types()).find(|ty| ty.is_vector() && ty.bits() > 128) {
            Some(ty) if signature.convention != Convention::Fast && !is_local => {
                Err(Diagnostic::unsupported(loc, format_args!("passing `{ty}` between modules with AVX")))
            }
            _ => Ok(()),
        }
    };
    check(&func.signature, Some(func.id), sel.machine.loc)?;
    func.all_insts().try_for_each(|inst| match (func.op(inst), func.args(inst)) {
        (Op::Call(site) | Op::Invoke(site), &[callee, ..]) => {
            let named = match func.as_constant(callee) {
                Some(&Constant::Address(Symbol::Global(id), 0)) => Some(id),
                _ => None,
            };
            check(&func.calls[site].signature, named, func.loc(inst))
        }
        _ => Ok(()),
    })
}

struct Registers {
    ints: &'static [PhysReg],
    xmms: &'static [PhysReg],
}

impl Registers {
    fn take(&mut self, ty: Type) -> Option<PhysReg> {
        match RegType::of(ty).bank {
            _ if ty == Type::F80 => None,
            Bank::Int => self.ints.split_off_first().copied(),
            Bank::Float => self.xmms.split_off_first().copied(),
        }
    }

    fn with_save_offsets(&self) -> SmallVec<[(PhysReg, u32); 8]> {
        let ints = self.ints.iter().copied().zip((va_list::INTS_END - 8 * self.ints.len() as u32..).step_by(8));
        let xmms = self.xmms.iter().copied().zip((va_list::XMMS_END - 16 * self.xmms.len() as u32..).step_by(16));
        ints.chain(xmms).collect()
    }
}

/// LLVM widens a short vector to a whole register, on the stack too.
fn stack_layout(ty: Type) -> Layout {
    let size = if ty.bits() > 64 || ty.is_vector() { 16 } else { 8 };
    Layout { size, align: Align::at_least(size) }
}

fn results_in_registers(target: &X86_64, result: &Param) -> Option<SmallVec<[Part; 2]>> {
    let mut free = Registers { ints: INT_RESULTS, xmms: XMM_RESULTS };
    let mut x87_stack = std::iter::repeat_n(Place::Stacked, X87_RESULTS);
    let mut place = |ty: Type| {
        let xmms_taken = XMM_RESULTS.len() - free.xmms.len();
        // Only vectors get all four XMM registers.
        match ty {
            Type::F80 => x87_stack.next(),
            Type::F32 | Type::F64 if xmms_taken >= 2 => x87_stack.next(),
            Type::F128 if xmms_taken >= 2 => None,
            _ if ty.is_float() && xmms_taken >= 3 => None,
            _ => free.take(ty).map(Place::Reg),
        }
    };
    result.types().flat_map(|ty| target.abi_parts(ty)).map(|ty| Some(Part { ty, place: place(ty)? })).collect()
}

/// Builds the address of the next variadic argument, and advances the list. It needs no branch.
pub fn next_va_arg(build: &mut Builder, list: Value, ty: Type) -> Value {
    let access = Access::aligned(Align::at_least(4));
    let Layout { size, align } = stack_layout(ty);
    let overflow_field = build.offset(list, va_list::OVERFLOW_AREA.into());
    let overflow = build.load(Type::I64, overflow_field, access);
    let padded = build.binary_imm(BinOp::Add, overflow, align.bytes() as i64 - 1);
    let on_stack = build.binary_imm(BinOp::And, padded, -(align.bytes() as i64));
    let past = build.binary_imm(BinOp::Add, on_stack, size as i64);
    if ty == Type::F80 {
        build.store(past, overflow_field, access);
        return build.cast(CastOp::IntToPtr, on_stack, Type::PTR);
    }

    let (field, end, step) = match ty.is_int() || ty.is_ptr() {
        true => (va_list::INT_OFFSET, va_list::INTS_END, size as u32),
        false => (va_list::XMM_OFFSET, va_list::XMMS_END, 16),
    };
    let offset_field = build.offset(list, field.into());
    let offset = build.load(Type::I32, offset_field, access);
    let in_register = build.icmp_imm(IntPredicate::Ule, offset, end - step);
    let save_field = build.offset(list, va_list::SAVE_AREA.into());
    let save_area = build.load(Type::I64, save_field, access);
    let wide_offset = build.resize(offset, Type::I64, Signedness::Unsigned);
    let saved = build.add(save_area, wide_offset);

    let next_offset = build.binary_imm(BinOp::Add, offset, step);
    let next_offset = build.select(in_register, next_offset, offset);
    build.store(next_offset, offset_field, access);
    let next_overflow = build.select(in_register, overflow, past);
    build.store(next_overflow, overflow_field, access);
    let address = build.select(in_register, saved, on_stack);
    build.cast(CastOp::IntToPtr, address, Type::PTR)
}
