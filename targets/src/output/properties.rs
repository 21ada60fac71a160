//! The note that tells the linker which checks of control flow an object's code passes. A program gets those that all of
//! its objects do.

use ir::{Align, Chunk, Global, GlobalKind, Linkage, Module, Protection, Variable};

use super::architecture::Architecture;

/// `NT_GNU_PROPERTY_TYPE_0`
const PROPERTY_NOTE: u32 = 5;

/// To the sinks it is a variable like any other.
pub fn add_note(module: &mut Module, arch: &Architecture) {
    if module.protection.is_empty() {
        return;
    }
    let (property, bits): (_, &[Protection]) = arch.protection_property;
    let features = (0..).zip(bits).map(|(place, &bit)| u32::from(module.protection.contains(bit)) << place).sum();
    // The sizes of the owner's name and of the contents, the kind and the owner; then one property, with its size.
    let words = [4, 16, PROPERTY_NOTE, u32::from_le_bytes(*b"GNU\0"), property, 4, features, 0];
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    let (size, initializer) = (bytes.len() as u64, Some(vec![Chunk::Bytes(bytes)]));
    let note = Variable {
        size,
        constant: true,
        host_writes: false,
        thread_local: None,
        space: Default::default(),
        initializer,
    };
    module.globals.push(Global {
        linkage: Linkage::Private,
        section: Some(b".note.gnu.property"[..].into()),
        align: Align::at_least(8),
        ..Global::new("llvm.properties", GlobalKind::Variable(note))
    });
}
