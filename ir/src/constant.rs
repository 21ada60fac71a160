//! Values that are known before the program runs.

use crate::{ApInt, GlobalId, RuntimeFn, Value};

/// A function interns its constants, so equal ones of one type are the same [`Value`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, or a pointer with this address (`null` is zero).
    Int(ApInt),
    /// A float's bits.
    Float(u128),
    /// The address of a symbol, plus an offset.
    Address(Symbol, i64),
    /// A scalar constant for each lane.
    Vector(Box<[Value]>),
    Undef,
    Poison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// A function that a pass called for. It binds to the module's global of that name, if there is one.
    Runtime(RuntimeFn),
}
