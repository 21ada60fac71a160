//! The limits on types in the input, which `docs/ir.md` states. They bound the work that one instruction can cause.
//!
//! Passes may make wider types than these, up to what a [`Type`](crate::Type) can hold.

pub const INT_BITS: u32 = 1 << 14;
pub const VECTOR_LANES: u32 = 1 << 11;
pub const VECTOR_BITS: u32 = 1 << 15;

/// How deep types, constants and TBAA nodes may nest. It bounds every recursion over them.
pub const NESTING: u32 = 128;

/// The fields of a structure, with those of the structures in it. Named types could double them with each line.
pub const FIELDS: u64 = 1 << 22;

/// Of an aggregate that is an operand or a result, and so dissolves into SSA values.
pub const VALUE_LEAVES: u64 = 1 << 12;
pub const VALUE_BYTES: u64 = 1 << 16;
