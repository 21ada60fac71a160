//! Loads from constant variables, and bulk operations that are no larger than a word.

use super::{Change, Site};
use crate::analysis::{Address, Root};
use crate::{
    AddrSpace, ApInt, Chunk, Constant, Flags, Function, GlobalKind, Module, Op, Symbol, Type, Value, ValueList, fold,
};

/// How many chunks of an initializer are searched.
const MAX_CHUNKS: usize = 1024;

/// The chunks of a constant variable from the one that `pointer` points into, and how far into that it points.
fn constant_chunks<'m>(module: &'m Module, func: &Function, pointer: Value) -> Option<(&'m [Chunk], u64)> {
    let Address { root: Root::Global(id), index: None, offset, .. } = Address::of(func, pointer) else { return None };
    let GlobalKind::Variable(variable) = &module.globals[id].kind else { return None };
    let chunks = variable.initializer.as_deref().filter(|_| variable.constant && module.has_known_contents(id))?;
    let mut offset = u64::try_from(offset).ok()?;
    for (index, chunk) in chunks.iter().enumerate().take(MAX_CHUNKS) {
        match offset.checked_sub(chunk.size()) {
            Some(rest) => offset = rest,
            None => return Some((&chunks[index..], offset)),
        }
    }
    None
}

/// The bytes from `pointer` on, as far as they are constants.
pub(super) fn constant_bytes<'m>(
    module: &'m Module,
    func: &Function,
    pointer: Value,
) -> Option<impl Iterator<Item = u8> + use<'m>> {
    let (chunks, offset) = constant_chunks(module, func, pointer)?;
    let plain = chunks.iter().take_while(|chunk| matches!(chunk, Chunk::Bytes(_) | Chunk::Zeros(_)));
    Some(plain.enumerate().flat_map(move |(index, chunk)| {
        let start = if index == 0 { offset } else { 0 };
        (start..chunk.size()).map(move |at| if let Chunk::Bytes(bytes) = chunk { bytes[at as usize] } else { 0 })
    }))
}

pub(super) fn load(site: &mut Site) -> Option<Value> {
    let (module, pointer, ty) = (site.module, site.args(site.inst)[0], site.ty(site.value()));
    if let (&[Chunk::Address { target, addend, space: AddrSpace(0) }, ..], 0) = constant_chunks(module, site, pointer)?
    {
        let is_generic = !matches!(&module.globals[target].kind, GlobalKind::Variable(to) if to.space != AddrSpace(0));
        return (ty == Type::PTR && is_generic)
            .then(|| site.constant(ty, Constant::Address(Symbol::Global(target), addend)));
    }
    let size = ty.store_size() as usize;
    let bytes: Vec<u8> = constant_bytes(module, site, pointer)?.take(size).collect();
    (bytes.len() == size && !ty.is_vector()).then(|| site.splat_bits(ty, ApInt::from_le_bytes(ty.bits(), &bytes)))
}

/// A copy of a word becomes a load and a store of an integer.
pub(super) fn write(site: &mut Site) -> Option<Change> {
    let removed = Some(Change::Replace(ValueList::new()));
    let op = site.op(site.inst);
    let (access, [to, source, length]) = match (op, site.args(site.inst)) {
        (Op::Store(access), &[value, _]) => {
            return removed.filter(|_| access.is_simple() && fold::is_poison(site, value));
        }
        (Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access), _) if access.is_simple() => {
            (access, site.args_array(site.inst))
        }
        _ => return None,
    };
    let ty = match site.as_u64(length) {
        _ if to == source => return removed,
        Some(0) => return removed,
        Some(length @ (1 | 2 | 4 | 8)) => Type::int(8 * length as u32),
        _ => return None,
    };
    let value = match op {
        Op::MemSet(_) => {
            let byte = site.as_u64(source)? as u8;
            site.number(ApInt::from_le_bytes(ty.bits(), &[byte; 8]))
        }
        _ => site.load_with(Flags::COPY, ty, source, access),
    };
    site.store(value, to, access);
    removed
}
