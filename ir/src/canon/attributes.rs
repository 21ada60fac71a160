//! Infers what a function may do, and tells the calls of it.

use super::Subject;
use crate::analysis::{Aliases, Object, Reach};
use crate::{FnAttrs, Function, GlobalKind, InstId, Intrinsic, Op};

/// Gives each call what is declared of its callee by now, which may have been finished or become known.
pub(super) fn inherit(subject: &mut Subject) {
    let module = subject.module;
    subject.for_each(
        |op| matches!(op, Op::Call(_) | Op::Invoke(_)),
        |func, inst| {
            if let Op::Call(call) | Op::Invoke(call) = func.op(inst)
                && let Some(callee) = func.as_global(func.args(inst)[0])
                && let GlobalKind::Function(declaration) = &module.globals[callee].kind
            {
                func.calls[call].attrs |= declaration.attrs;
            }
        },
    );
}

/// Another definition, even of the same source, may do what was optimized out of this one.
pub(super) fn infer(subject: &mut Subject) {
    let module = subject.module;
    if !module.has_final_definition(subject.func.id) {
        return;
    }
    let (func, cfg) = subject.with_cfg();
    let mut attrs = FnAttrs::READNONE | FnAttrs::READONLY | FnAttrs::NOUNWIND | FnAttrs::WILLRETURN | FnAttrs::NORETURN;
    if cfg.has_cycle() {
        attrs -= FnAttrs::WILLRETURN;
    }
    let aliases = Aliases::new(module, func);
    func.all_insts().for_each(|inst| attrs -= ruled_out_by(func, &aliases, inst));
    subject.inferred = attrs;
}

fn ruled_out_by(func: &Function, aliases: &Aliases, inst: InstId) -> FnAttrs {
    let (reads, writes) = (FnAttrs::READNONE, FnAttrs::READNONE | FnAttrs::READONLY);
    let is_visible = |reach| match reach {
        Reach::Nothing => false,
        Reach::At(location) => !matches!(location.object, Object::Stack(_)) && !aliases.is_constant(&location),
        _ => true,
    };
    let memory = match () {
        _ if is_visible(aliases.writes(func, inst)) => writes,
        _ if is_visible(aliases.reads(func, inst)) => reads,
        _ => FnAttrs::empty(),
    };
    memory
        | match func.op(inst) {
            Op::Return => FnAttrs::NORETURN,
            Op::Resume => FnAttrs::NOUNWIND,
            Op::Call(call) | Op::Invoke(call) => (FnAttrs::NOUNWIND | FnAttrs::WILLRETURN) - func.calls[call].attrs,
            Op::Load(access) | Op::Store(access) | Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access)
                if !access.is_simple() =>
            {
                writes | FnAttrs::WILLRETURN
            }
            Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::ReturnAddress | Intrinsic::StackSave) => writes,
            Op::Intrinsic(Intrinsic::Prefetch) => writes,
            // Assembly may do anything, even return in the function's place.
            Op::InlineAsm(_) => writes | FnAttrs::WILLRETURN | FnAttrs::NORETURN,
            Op::Intrinsic(Intrinsic::Trap | Intrinsic::DebugTrap) => FnAttrs::WILLRETURN,
            _ => FnAttrs::empty(),
        }
}
