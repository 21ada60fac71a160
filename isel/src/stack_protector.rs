//! Puts a secret word above a function's buffers, and calls `__stack_chk_fail` if it has changed when the function leaves.
//!
//! | Attribute | Protects a function that has |
//! |---|---|
//! | `sspreq` | anything |
//! | `sspstrong` | a stack object that is not only loaded and stored at constant offsets inside it |
//! | `ssp` | such an object of at least eight bytes, or of a size known only at run time |
//!
//! LLVM's `ssp` also asks that the object hold an array of characters, but an `alloca` has no type here.

use ir::{
    Access, Align, BlockId, Builder, CallSite, Diagnostic, Flags, FnAttrs, Function, GlobalKind, InstId, IntPredicate,
    Intrinsic, Loc, Op, Result, RuntimeFn, Shape, Signature, Symbol, Type, Value,
};

use crate::Context;

/// The smallest buffer that `ssp` protects.
const BUFFER_BYTES: u64 = 8;
/// No pass may take the slot's contents for known.
pub(crate) const GUARD_ACCESS: Access = Access { volatile: true, ..Access::aligned(Align::at_least(8)) };

pub fn run(func: &mut Function, cx: &Context) -> Result<()> {
    let global = &cx.module.globals[func.id];
    let GlobalKind::Function(declaration) = &global.kind else { unreachable!("a body belongs to a function") };
    if !needs_guard(func, declaration.attrs) {
        return Ok(());
    }
    if !cx.target.has_libraries() {
        return Err(Diagnostic::unsupported(global.loc, "on this target, the stack protector"));
    }
    let exits: Vec<_> = func.blocks().filter_map(|block| exit(func, block)).collect();
    if !exits.is_empty() {
        let (slot, failure) = (store_guard(func, cx), add_failure(func, global.loc));
        exits.into_iter().for_each(|exit| check_before(func, exit, slot, failure));
    }
    Ok(())
}

fn needs_guard(func: &Function, attrs: FnAttrs) -> bool {
    let smallest = match () {
        _ if attrs.contains(FnAttrs::SSPREQ) => return true,
        _ if attrs.contains(FnAttrs::SSPSTRONG) => 0,
        _ if attrs.contains(FnAttrs::SSP) => BUFFER_BYTES,
        _ => return false,
    };
    func.all_insts().any(|inst| {
        let Op::Alloca { size, .. } = func.op(inst) else { return false };
        let size = func.as_u64(func.args(inst)[0]).map(|count| count.saturating_mul(size));
        size.is_none_or(|size| size >= smallest && may_be_overrun(func, func.result(inst), size))
    })
}

fn may_be_overrun(func: &Function, object: Value, size: u64) -> bool {
    let mut pointers = vec![(object, size)];
    while let Some((pointer, room)) = pointers.pop() {
        for user in func.users(pointer) {
            let extent = match (func.op(user), func.args(user)) {
                (Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => Some(0),
                (Op::Load(_), _) => Some(func.ty(func.result(user)).store_size().into()),
                (Op::Store(_), &[value, _]) if value != pointer => Some(func.ty(value).store_size().into()),
                (Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_), &[.., length]) => func.as_u64(length),
                (Op::PtrAdd { stride }, &[_, index]) => {
                    let offset = func.as_u64(index).and_then(|index| index.checked_mul(stride.into()));
                    pointers.extend(offset.map(|offset| (func.result(user), room.saturating_sub(offset))));
                    offset
                }
                _ => None,
            };
            if extent.is_none_or(|extent| extent > room) {
                return true;
            }
        }
    }
    false
}

/// The block's return, or the call before it if that may become a jump. Such a callee leaves our frame alone.
fn exit(func: &Function, block: BlockId) -> Option<InstId> {
    let ret = Some(func.terminator(block)).filter(|&inst| func.op(inst) == Op::Return)?;
    let is_tail_call = |&inst: &InstId| matches!(func.op(inst), Op::Call(site) if func.calls[site].tail.is_allowed());
    Some(crate::prepare::duplicate_returns::last_work(func, block).filter(is_tail_call).unwrap_or(ret))
}

fn guard(build: &mut Builder) -> Value {
    build.value(Op::Intrinsic(Intrinsic::StackGuard), &[], Type::PTR)
}

/// Gives the slot. The entry block's allocas all move above the store, since a check may split that block.
fn store_guard(func: &mut Function, cx: &Context) -> Value {
    let is_slot =
        |&inst: &InstId| matches!(func.op(inst), Op::Alloca { .. }) && func.as_int(func.args(inst)[0]).is_some();
    let (slots, others): (Vec<_>, Vec<_>) = func.insts(func.entry()).partition(is_slot);
    slots.into_iter().for_each(|slot| func.move_inst(slot, ir::Position::Before(others[0])));

    let mut build = Builder::before(func, others[0]);
    let slot = build.stack_slot(cx.module.data_layout.layout_of(Type::PTR));
    let secret = guard(&mut build);
    build.store(secret, slot, GUARD_ACCESS);
    func.set_flags(func.def_inst(slot).expect("an alloca is an instruction"), Flags::STACK_GUARD);
    slot
}

fn add_failure(func: &mut Function, loc: Loc) -> BlockId {
    let block = func.add_block();
    let mut build = Builder::at_end(func, block, loc);
    let handler = build.address_of(Symbol::Runtime(RuntimeFn::STACK_CHECK_FAIL));
    let attrs = FnAttrs::NORETURN | FnAttrs::NOUNWIND | FnAttrs::COLD;
    build.call(CallSite { attrs, ..CallSite::new(Signature::new([], Shape::Void)) }, handler, &[]);
    build.inst(Op::Unreachable, &[], &[], &[]);
    block
}

fn check_before(func: &mut Function, exit: InstId, slot: Value, failure: BlockId) {
    let (block, loc) = (func.block_of(exit), func.loc(exit));
    let rest = func.split_block(exit);
    let mut build = Builder::at_end(func, block, loc);
    let (secret, stored) = (guard(&mut build), build.load(Type::PTR, slot, GUARD_ACCESS));
    let is_intact = build.icmp(IntPredicate::Eq, secret, stored);
    build.branch(is_intact, rest, failure);
}
