//! minicc's SSA form, and all that can be done with it without knowing a target.
//!
//! A [`Module`] holds [`Global`]s and [`Function`]s. A function's instructions are [`Op`]s over [`Value`]s, which have
//! scalar or vector [`Type`]s: aggregates are dissolved, and an instruction may have several results.

pub mod analysis;
pub mod asm;
pub mod canon;
pub mod debug;
pub mod edges;
pub mod eval;
pub mod fold;
pub mod interp;
pub mod limits;
pub mod reflect;
pub mod ssa;
pub mod text;
pub mod unwinding;
pub mod verify;

mod access;
mod apint;
mod bug;
mod builder;
mod constant;
mod diagnostic;
mod function;
mod kernel;
mod layout;
mod link;
mod module;
mod op;
mod predicate;
mod prune;
mod runtime;
mod shape;
mod signature;
mod sources;
mod types;

pub use access::*;
pub use apint::*;
pub use asm::InlineAsm;
pub use bug::*;
pub use builder::*;
pub use constant::*;
pub use diagnostic::*;
pub use function::*;
pub use kernel::*;
pub use layout::*;
pub use link::*;
pub use module::*;
pub use op::*;
pub use predicate::*;
pub use prune::*;
pub use runtime::*;
pub use shape::*;
pub use signature::*;
pub use sources::*;
pub use types::*;

/// A table with default entries for the first `count` entities. It is much faster than one that grows as it is written.
pub fn side_table<K: cranelift_entity::EntityRef, V: Clone + Default>(
    count: usize,
) -> cranelift_entity::SecondaryMap<K, V> {
    let mut table = cranelift_entity::SecondaryMap::new();
    table.resize(count);
    table
}

/// Declares a `Copy` index into an arena that prints with a prefix, as in `bb3`.
#[macro_export]
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    };
}
