//! AAPCS64, as it applies to LLVM's types. The front end has made an array of each aggregate that goes in registers.
//!
//! Variadic arguments go where named ones would. The other conventions are changes to its plan, and are LLVM's.

use ir::{
    Access, Align, BinOp, Builder, CastOp, Convention, IntPredicate, Layout, Param, ParamAttrs, Shape, Signature,
    Signedness, Type, Value,
};
use isel::legality::Legality;
use isel::machine::{Bank, CallPlan, Part, PhysReg, Place, RegType};
use smallvec::SmallVec;

use super::AArch64;
use super::frame::STACK_ALIGN;
use super::regs::{CALLEE_SAVED, FP, range, x};

/// In each bank, for arguments and for results.
const REGISTERS: u8 = 8;
const RESULT_POINTER: PhysReg = x(8);
const PRESERVE_NONE_WORDS: &[u8] =
    &[20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15];
const SLOT: Align = Align::at_least(8);

/// The fields of a `va_list`, and the register save area that it points into.
pub mod va_list {
    use isel::machine::Bank;

    pub const STACK: i32 = 0;
    pub const SIZE: u64 = 32;

    pub struct Registers {
        pub bank: Bank,
        /// The field that points past the bank's saved registers.
        pub top: i32,
        /// The field with the next one's offset from there, which is negative while any is left.
        pub next: i32,
        pub bytes_each: u32,
        /// Where they end in the save area.
        pub end: u32,
    }

    pub const BANKS: [Registers; 2] = [
        Registers { bank: Bank::Int, top: 8, next: 24, bytes_each: 8, end: 64 },
        Registers { bank: Bank::Float, top: 16, next: 28, bytes_each: 16, end: 192 },
    ];
}

pub fn plan(target: &AArch64, signature: &Signature) -> CallPlan {
    let mut plan = CallPlan::default();
    match results_in_registers(target, &signature.result) {
        Some(parts) => plan.results = parts,
        None => plan.return_in_memory(target, &signature.result, RESULT_POINTER),
    }
    let mut used = Used::default();
    let mut has_result_pointer = plan.result_memory.is_some();
    for param in &signature.params {
        if let Some(layout) = param.byval {
            plan.pass_copy(layout);
        } else if param.attrs.contains(ParamAttrs::SRET)
            && param.shape == Shape::Value(Type::PTR)
            && !has_result_pointer
        {
            has_result_pointer = true;
            plan.args.push(Part { ty: Type::PTR, place: Place::Reg(RESULT_POINTER) });
        } else if let Some(members) = homogeneous_members(target, param) {
            place_together(&mut plan, &mut used, &members, param.stack_align);
        } else {
            param.types().for_each(|ty| place_value(&mut plan, &mut used, ty, &target.abi_parts(ty)));
        }
    }
    plan.spare = signature.fixed_params.map(|_| used.spare_with_save_offsets());
    plan.unused_result_pointer = (!has_result_pointer).then_some(RESULT_POINTER);
    adapt(signature, &mut plan);
    plan
}

fn adapt(signature: &Signature, plan: &mut CallPlan) {
    let temporaries = range(Bank::Int, 9, 15);
    match signature.convention {
        Convention::C | Convention::Fast | Convention::Cold => {}
        Convention::PreserveMost => plan.keep(temporaries),
        Convention::PreserveAll => plan.keep(temporaries.union(range(Bank::Float, 8, 31))),
        Convention::Vector => plan.keep(range(Bank::Float, 8, 23)),
        Convention::PreserveNone => {
            plan.destroyed = CALLEE_SAVED.without(FP.into());
            // LLVM counts a narrow field as a word, unlike a narrow argument.
            let mut aggregates = signature.params.iter().filter(|param| param.shape.as_value().is_none());
            plan.is_refused = aggregates.any(|param| param.types().any(|ty| ty.is_int() && ty.bits() <= 16));
            plan.rearrange_in_registers(|ty| {
                let RegType { bank, bits } = RegType::of(ty);
                let numbers =
                    if bank == Bank::Int && bits >= 32 { PRESERVE_NONE_WORDS } else { &[0, 1, 2, 3, 4, 5, 6, 7] };
                numbers.iter().map(move |&number| PhysReg::new(bank, number))
            });
        }
        Convention::SystemV | Convention::Win64 => plan.is_refused = true,
    }
}

/// How many registers of each bank are taken.
#[derive(Default)]
struct Used([u8; 2]);

impl Used {
    /// Takes `count` registers in a row. If there are not that many, no later argument gets the rest.
    fn take(&mut self, ty: Type, count: usize) -> Option<impl Iterator<Item = PhysReg> + use<>> {
        let bank = RegType::of(ty).bank;
        let (first, end) = (self.0[bank as usize], usize::from(self.0[bank as usize]) + count);
        self.0[bank as usize] = end.min(REGISTERS.into()) as u8;
        (end <= REGISTERS.into()).then(|| (first..end as u8).map(move |number| PhysReg::new(bank, number)))
    }

    fn spare_with_save_offsets(&self) -> SmallVec<[(PhysReg, u32); 8]> {
        let spare = va_list::BANKS.iter().flat_map(|saved| {
            let offset = |number: u8| saved.end - u32::from(REGISTERS - number) * saved.bytes_each;
            (self.0[saved.bank as usize]..REGISTERS)
                .map(move |number| (PhysReg::new(saved.bank, number), offset(number)))
        });
        spare.collect()
    }
}

/// The parts of an array of words, or of floats or short vectors of one type.
fn homogeneous_members(target: &AArch64, param: &Param) -> Option<SmallVec<[Type; 4]>> {
    let Shape::Array(_) = param.shape else { return None };
    let members: SmallVec<[Type; 4]> = param.types().flat_map(|ty| target.abi_parts(ty)).collect();
    let first = *members.first()?;
    let as_word = |ty: Type| if ty.is_ptr() { Type::I64 } else { ty };
    let is_member = first.is_float() || first.bits() >= 64;
    (is_member && members.iter().all(|&ty| as_word(ty) == as_word(first))).then_some(members)
}

/// An integer of several words starts at an even register, and an `i128` is never divided.
fn place_value(plan: &mut CallPlan, used: &mut Used, ty: Type, parts: &[Type]) {
    if ty.is_int() && parts.len() > 1 {
        used.0[Bank::Int as usize] = used.0[Bank::Int as usize].next_multiple_of(2);
        parts.chunks(2).for_each(|pair| place_together(plan, used, pair, Some(STACK_ALIGN)));
    } else {
        parts.chunks(1).for_each(|part| place_together(plan, used, part, None));
    }
}

/// All in registers, or all on the stack, where they are packed.
fn place_together(plan: &mut CallPlan, used: &mut Used, members: &[Type], align: Option<Align>) {
    let (ty, size) = (members[0], u64::from(members[0].store_size()));
    if let Some(regs) = used.take(ty, members.len()) {
        return plan.args.extend(regs.zip(members).map(|(reg, &ty)| Part { ty, place: Place::Reg(reg) }));
    }
    let align = align.unwrap_or(Align::at_least(size)).clamp(SLOT, STACK_ALIGN);
    let start = plan.reserve(Layout { size: size * members.len() as u64, align });
    plan.args.extend((0..).zip(members).map(|(index, &ty)| Part { ty, place: Place::Memory(start + index * size) }));
}

fn results_in_registers(target: &AArch64, result: &Param) -> Option<SmallVec<[Part; 2]>> {
    let mut used = Used::default();
    let parts = result.types().flat_map(|ty| target.abi_parts(ty));
    parts.map(|ty| Some(Part { ty, place: Place::Reg(used.take(ty, 1)?.next()?) })).collect()
}

/// Builds the address of the next variadic argument, and advances the list. It needs no branch.
pub fn next_va_arg(build: &mut Builder, list: Value, ty: Type) -> Value {
    let access = Access::aligned(Align::at_least(4));
    let saved = &va_list::BANKS[usize::from(!ty.is_int() && !ty.is_ptr())];
    let size = i64::from(ty.store_size().max(8));
    let [stack_field, top_field, next_field] =
        [va_list::STACK, saved.top, saved.next].map(|field| build.offset(list, field.into()));
    let mut aligned = |ty, field| {
        let loaded = build.load(ty, field, access);
        let padded = build.binary_imm(BinOp::Add, loaded, if size > 8 { size - 1 } else { 0 });
        (loaded, build.binary_imm(BinOp::And, padded, if size > 8 { -size } else { -1 }))
    };
    let ((stack, on_stack), (_, offset)) = (aligned(Type::I64, stack_field), aligned(Type::I32, next_field));

    let in_register = build.icmp_imm(IntPredicate::Slt, offset, 0);
    let (top, wide_offset) =
        (build.load(Type::I64, top_field, access), build.resize(offset, Type::I64, Signedness::Signed));
    let in_save_area = build.add(top, wide_offset);

    let next_offset = build.binary_imm(BinOp::Add, offset, size.max(saved.bytes_each.into()));
    let next_offset = build.select(in_register, next_offset, offset);
    build.store(next_offset, next_field, access);
    let past = build.binary_imm(BinOp::Add, on_stack, size);
    let next_stack = build.select(in_register, stack, past);
    build.store(next_stack, stack_field, access);
    let address = build.select(in_register, in_save_area, on_stack);
    build.cast(CastOp::IntToPtr, address, Type::PTR)
}
