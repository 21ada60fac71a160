//! Shows a mapped module to gdb, by the interface in its manual's chapter "JIT Compilation Interface".
//!
//! The process keeps a list of object files under a known name, and after each change calls a function on which gdb
//! has a breakpoint.

use std::ptr::null_mut;
use std::sync::Mutex;

use cranelift_entity::SecondaryMap;
use ir::{GlobalId, Result};
use isel::code::MachineCode;
use object::elf::SHF_ALLOC;

use super::mapping::Mapping;
use crate::output::architecture::Architecture;
use crate::output::image::{Image, Place};
use crate::output::plan::Plan;
use crate::output::section::SectionKind;
use crate::output::{dwarf, elf};

// In Rust, link-time optimization could make the list a local symbol, which gdb overlooks, and merge the empty function
// with another. Both are weak so that a program may hold other JITs too. The list starts with its version.
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code,\"ax\",@progbits",
    ".p2align 2",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code,@function",
    "__jit_debug_register_code: ret",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor,\"aw\",@progbits",
    ".p2align 3",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor,@object",
    ".size __jit_debug_descriptor,24",
    "__jit_debug_descriptor: .quad 1, 0, 0",
    ".popsection",
);

unsafe extern "C" {
    static mut __jit_debug_descriptor: Descriptor;
    fn __jit_debug_register_code();
}

/// Guards the descriptor and the links of all entries.
static LIST: Mutex<()> = Mutex::new(());

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    changed: *mut Entry,
    first: *mut Entry,
}

#[repr(u32)]
enum Action {
    Added = 1,
    Removed = 2,
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

/// gdb knows the module for as long as this lives.
pub struct Registration {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: The entry is only used under the lock, on whichever thread.
unsafe impl Send for Registration {}
// SAFETY: A shared reference gives access to nothing.
unsafe impl Sync for Registration {}

impl Registration {
    pub fn new(
        plan: &Plan,
        image: &Image,
        code: &SecondaryMap<GlobalId, MachineCode>,
        arch: &Architecture,
        mapping: &Mapping,
    ) -> Result<Self> {
        let mut described = image.clone();
        dwarf::add_to_image(&mut described, plan.module, code)?;
        let mut file = elf::write(plan, described, arch)?;
        let sections = image.sections.iter().filter(|(_, contents)| contents.section.kind != SectionKind::Common);
        set_addresses(
            &mut file,
            sections.map(|(section, _)| mapping.address_of(Place { section, offset: 0, size: 0 })),
        );

        let entry = Entry { next: null_mut(), previous: null_mut(), file: file.as_ptr(), size: file.len() as u64 };
        let (entry, _guard) = (Box::into_raw(Box::new(entry)), LIST.lock());
        // SAFETY: The lock is held, and each entry of the list lives until it is taken out.
        unsafe {
            (*entry).next = __jit_debug_descriptor.first;
            if let Some(next) = (*entry).next.as_mut() {
                next.previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            announce(Action::Added, entry);
        }
        Ok(Self { entry, _file: file })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _guard = LIST.lock();
        // SAFETY: The lock is held. The entry came from a box, and nothing points to it once it is out of the list.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => __jit_debug_descriptor.first = next,
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            announce(Action::Removed, self.entry);
            drop(Box::from_raw(self.entry));
        }
    }
}

/// The caller holds the lock.
unsafe fn announce(action: Action, entry: *mut Entry) {
    // SAFETY: No other thread uses the descriptor, and the function only returns.
    unsafe {
        (__jit_debug_descriptor.action, __jit_debug_descriptor.changed) = (action as u32, entry);
        __jit_debug_register_code();
    }
}

/// Gives the sections that take memory their addresses, in order. gdb applies the file's relocations by those.
fn set_addresses(file: &mut [u8], addresses: impl Iterator<Item = u64>) {
    // In words of eight bytes: `e_shoff` in the file's header, and `sh_flags` and `sh_addr` in a section's eight.
    const TABLE: usize = 5;
    const FLAGS: usize = 1;
    const ADDRESS: usize = 2;
    let words = file.as_chunks_mut::<8>().0;
    let table = u64::from_le_bytes(words[TABLE]) as usize / 8;
    let headers = words[table..].as_chunks_mut::<8>().0.iter_mut();
    let mapped = headers.filter(|header| u64::from_le_bytes(header[FLAGS]) & SHF_ALLOC.0 != 0);
    mapped.zip(addresses).for_each(|(header, address)| header[ADDRESS] = address.to_le_bytes());
}
