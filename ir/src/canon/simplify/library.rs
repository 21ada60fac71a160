//! Calls of the C library that are operations or constants, and intrinsics whose answer is known.

use smallvec::smallvec;

use super::{Change, Site, memory};
use crate::{Access, Align, Builder, CastOp, Flags, FnAttrs, Intrinsic, Op, Type, UnOp, Value, ValueList};

/// The longest constant string that is measured.
const MAX_STRING: usize = 4096;

pub(super) fn call(site: &mut Site) -> Option<Change> {
    let (module, inst) = (site.module, site.inst);
    let name = module.library_callee(site, inst).filter(|_| site.results(inst).len() == 1)?;
    let (args, ty) = (ValueList::from_slice(&site.args(inst)[1..]), site.ty(site.value()));
    let sets_no_errno = matches!(site.op(inst), Op::Call(call) if site.calls[call].attrs.contains(FnAttrs::READNONE));
    let value = match (name, &args[..]) {
        (_, &[to, source, length]) if ty == Type::PTR => bulk_operation(site, name, [to, source, length])?,
        (b"strlen", &[string]) if ty == Type::I64 => {
            let length = memory::constant_bytes(module, site, string)?.take(MAX_STRING).position(|byte| byte == 0)?;
            site.int(ty, length as i64)
        }
        (_, &[operand]) if site.ty(operand) == ty => {
            let op = match (name, ty) {
                (b"abs", Type::I32) | (b"labs" | b"llabs", Type::I64) => UnOp::Abs,
                (b"fabs", Type::F64) | (b"fabsf", Type::F32) => UnOp::FAbs,
                (b"sqrt", Type::F64) | (b"sqrtf", Type::F32) if sets_no_errno => UnOp::Sqrt,
                _ => return None,
            };
            site.unary(op, operand)
        }
        _ => return None,
    };
    Some(Change::Replace(smallvec![value]))
}

/// Does what a call of `memcpy`, `memmove` or `memset` does, if `name` is one of those, and gives its result.
pub(in crate::canon) fn bulk_operation(
    build: &mut Builder,
    name: &[u8],
    [to, source, length]: [Value; 3],
) -> Option<Value> {
    let access = Access::aligned(Align::ONE);
    let (op, source) = match (name, build.ty(source)) {
        _ if (build.ty(to), build.ty(length)) != (Type::PTR, Type::I64) => return None,
        (b"memcpy", Type::PTR) => (Op::MemCopy(access), source),
        (b"memmove", Type::PTR) => (Op::MemMove(access), source),
        (b"memset", Type::I32) => (Op::MemSet(access), build.cast(CastOp::Trunc, source, Type::I8)),
        _ => return None,
    };
    build.values(op, Flags::empty(), &[to, source, length], &[]);
    Some(to)
}

pub(super) fn intrinsic(site: &mut Site, intrinsic: Intrinsic) -> Option<Change> {
    let operand = *site.args(site.inst).first()?;
    match intrinsic {
        Intrinsic::Assume if site.as_u64(operand) == Some(1) => Some(Change::Replace(ValueList::new())),
        Intrinsic::IsConstant => site.fold().map(Change::Replace),
        _ => None,
    }
}
