//! Variables and their initializers.

use std::collections::BTreeMap;
use std::fmt::Write;

use cranelift_entity::EntitySet;
use ir::{AddrSpace, Chunk, Global, GlobalId, GlobalKind, Module, Result, Variable};

use super::{inexpressible, names};
use crate::ptx::space::Space;

const NUMBERS_PER_LINE: usize = 24;
/// Zeros before other data must be written out, one by one.
const MAX_WRITTEN_ZEROS: u64 = 1 << 24;

fn chunks(global: &Global) -> &[Chunk] {
    match &global.kind {
        GlobalKind::Variable(Variable { initializer: Some(chunks), .. }) if global.is_defined() => chunks,
        _ => &[],
    }
}

/// The symbols in a variable's initializer.
pub fn references(global: &Global) -> impl Iterator<Item = GlobalId> {
    chunks(global)
        .iter()
        .filter_map(|chunk| if let Chunk::Address { target, .. } = chunk { Some(*target) } else { None })
}

/// Writes each variable after those that its initializer names.
pub fn write(module: &Module, variables: &[GlobalId], text: &mut String) -> Result<()> {
    let (mut started, mut written) = (EntitySet::new(), EntitySet::new());
    let visit = |id| (id, references(&module.globals[id]));
    for &root in variables {
        let mut path = Vec::from_iter(started.insert(root).then(|| visit(root)));
        while let Some((id, targets)) = path.last_mut() {
            let id = *id;
            match targets.next() {
                Some(target) if written.contains(target) => {}
                Some(target) if !matches!(module.globals[target].kind, GlobalKind::Variable(_)) => {}
                Some(target) if started.insert(target) => path.push(visit(target)),
                Some(_) => return Err(inexpressible(module.globals[id].loc, "initializers that refer to each other")),
                None => {
                    _ = writeln!(text, "\n{};", declaration(module, &module.globals[id])?);
                    written.insert(id);
                    path.pop();
                }
            }
        }
    }
    Ok(())
}

fn declaration(module: &Module, global: &Global) -> Result<String> {
    let GlobalKind::Variable(variable) = &global.kind else { unreachable!("the global is a variable") };
    let refuse = |what: &str| Err(inexpressible(global.loc, what));
    let space = match Space::of_variable(variable.space) {
        _ if variable.thread_local.is_some() => return refuse("a thread-local variable"),
        Some(space @ (Space::Global | Space::Shared | Space::Const)) => space,
        _ => return refuse(&format!("a variable in address space {}", variable.space.0)),
    };
    let start = format!("{}{space} .align {}", names::linkage(global)?, global.align.bytes());
    let (name, chunks) = (names::symbol(global), chunks(global));
    let is_zero = |chunk: &Chunk| match chunk {
        Chunk::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        chunk => matches!(chunk, Chunk::Zeros(_)),
    };
    let data = &chunks[..chunks.iter().rposition(|chunk| !is_zero(chunk)).map_or(0, |last| last + 1)];
    match data {
        [] if variable.size == 0 && !global.is_defined() => Ok(format!("{start} .b8 {name}[]")),
        [] => Ok(format!("{start} .b8 {name}[{}]", variable.size.max(1))),
        _ if space == Space::Shared => refuse("an initializer for shared memory"),
        _ if data.iter().filter(|chunk| is_zero(chunk)).map(Chunk::size).sum::<u64>() > MAX_WRITTEN_ZEROS => {
            refuse(&format!("an initializer with more than {MAX_WRITTEN_ZEROS} zeros before other data"))
        }
        _ => {
            let (bits, elements) = elements(module, global, variable.size, data)?;
            Ok(format!("{start} .u{bits} {name}[{}] = {{{elements}\n}}", variable.size / (bits / 8)))
        }
    }
}

/// The width and the list of the elements: whole pointers if there are some and all are aligned, and else bytes.
fn elements(module: &Module, global: &Global, size: u64, data: &[Chunk]) -> Result<(u64, String)> {
    let (mut bytes, mut addresses) = (Vec::new(), BTreeMap::new());
    for chunk in data {
        match *chunk {
            Chunk::Bytes(ref more) => bytes.extend(more),
            Chunk::Zeros(count) => bytes.resize(bytes.len() + count as usize, 0),
            Chunk::Address { target, addend, space } => {
                addresses.insert(bytes.len(), address(&module.globals[target], addend, space, global)?);
                bytes.extend([0; 8]);
            }
            Chunk::Difference { .. } => {
                return Err(inexpressible(global.loc, "a difference of addresses in an initializer"));
            }
        }
    }
    let is_words = !addresses.is_empty() && size.is_multiple_of(8) && addresses.keys().all(|offset| offset % 8 == 0);
    let (width, mut list) = (if is_words { 8 } else { 1 }, String::new());
    for (index, element) in bytes.chunks(width).enumerate() {
        list += if index == 0 { "" } else { "," };
        list += if index % NUMBERS_PER_LINE == 0 { "\n    " } else { " " };
        let offset = index * width;
        _ = match addresses.range(offset.saturating_sub(7)..=offset).next() {
            Some((_, address)) if is_words => write!(list, "{address}"),
            Some((start, address)) => write!(list, "{:#X}({address})", 0xff_u64 << (8 * (offset - start))),
            None => write!(list, "{}", element.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))),
        };
    }
    Ok((8 * width as u64, list))
}

fn address(target: &Global, addend: i64, space: AddrSpace, user: &Global) -> Result<String> {
    let name = names::symbol(target);
    let start = match &target.kind {
        GlobalKind::Variable(variable) if Space::of_variable(variable.space) == Some(Space::Shared) => {
            return Err(inexpressible(user.loc, "the address of shared memory in an initializer"));
        }
        GlobalKind::Variable(_) if space == Space::Generic.number() => format!("generic({name})"),
        _ => name.into_owned(),
    };
    Ok(if addend == 0 { start } else { format!("{start}+{addend}") })
}
