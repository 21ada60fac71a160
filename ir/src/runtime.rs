//! The functions of libc, libm and libgcc that generated code may call without the module declaring them.
//!
//! The list is fixed, so that functions compile in parallel without adding to their module.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuntimeFn(u16);

const NAMES: &[&str] = &["memcpy", "memmove", "memset"];

impl RuntimeFn {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|&known| known == name).map(|index| Self(index as u16))
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}
