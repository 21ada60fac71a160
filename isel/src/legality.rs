//! What the legalizer asks of a target, and what the selector may count on afterwards.
//!
//! In a legal function:
//!
//! - Every block is reachable, there is at most one `indirectbr`, and no instruction is dead.
//! - Every value has a register type, but for parameters and the operands and results of calls, inline assembly and
//!   `ret`. Such a value is made by a `Pack`, or is used only by `Unpack`s and as such an operand, and the parts are
//!   those of [`Legality::abi_parts`]. No other `Pack` or `Unpack` remains, but between words and an integer
//!   register type that is wider than a word, where the target must support them.
//! - The target [supports](Legality::supports) every instruction but phis, calls, inline assembly, terminators,
//!   `freeze`, `alloca` and scalar `PtrAdd`, which it always takes.
//! - A `PtrAdd` has any stride. Lane indices are constants in range. A constant vector has no addresses in it.
//! - A `switch` is a jump table: its operand is an `i64`, its cases count up from zero, and its default is never taken.
//! - The pad of an `invoke` has no other predecessor and no phi, and no `resume` is left. A target takes exceptions if
//!   it [has libraries](Legality::has_libraries).
//! - No `alloca` asks for more than [`Legality::stack_align`].
//! - No value lives across a `returns_twice` call, but for the addresses of frame slots.

use ir::{AddrSpace, Align, Builder, Function, InstId, Layout, Op, Type, Value};
use smallvec::SmallVec;

/// An instruction, as far as its legality depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub op: Op,
    /// The first result's type; without results, the same as `operand`.
    pub result: Type,
    /// The first operand's type; without operands, the same as `result`. With neither, `i1`.
    /// A target is asked about a shift of all lanes by [one amount](Function::is_uniform) with the element here.
    pub operand: Type,
}

impl Operation {
    /// An operation whose operands and result have one type.
    pub fn on(op: Op, ty: Type) -> Self {
        Self { op, result: ty, operand: ty }
    }

    pub fn of(func: &Function, inst: InstId) -> Self {
        let operand = func.args(inst).first().map(|&arg| func.ty(arg));
        let result = func.results(inst).next().map(|result| func.ty(result)).or(operand).unwrap_or(Type::I1);
        Self { op: func.op(inst), result, operand: operand.unwrap_or(result) }
    }
}

/// What is known of the address spaces that a generic pointer may point into.
#[derive(Clone, Copy, Debug)]
pub struct Spaces {
    /// Where the pointers that a kernel is given point.
    pub kernel_arguments: AddrSpace,
    /// Where an `alloca` lies.
    pub stack: AddrSpace,
    /// Those that have atomic and volatile accesses.
    pub shared_by_threads: &'static [AddrSpace],
}

/// On `i32` and on words, every target supports `add`, `sub`, `mul`, the divisions, logic, shifts, `icmp`, `select`,
/// `AddCarry`, `SubBorrow`, `uadd` and `usub` with overflow, and `MulWide`. It supports logic and `select` on `i1`,
/// casts between its integer and pointer register types, and aligned loads and stores of every register type.
///
/// On its vector registers it supports logic, `add`, `sub`, every shuffle, extensions, logical shifts by one amount,
/// blends, and masks for `eq`, `sgt`, `oeq` and for `ogt` and `oge` or their mirror images.
pub trait Legality {
    /// The integer type that wider ones are split into.
    fn word(&self) -> Type;

    /// How many words can be held in registers at once, without spilling.
    fn integer_registers(&self) -> u32;

    /// Whether one register holds a value of this type.
    fn is_register_type(&self, ty: Type) -> bool;

    /// The register types in which a value that has none crosses a call, lowest first.
    fn abi_parts(&self, ty: Type) -> SmallVec<[Type; 2]>;

    /// Whether the selector takes this operation. It is asked only about register types.
    fn supports(&self, operation: Operation) -> bool;

    /// Whether arithmetic sets flags that a branch can test, and that last from one block into the next.
    fn has_flags(&self) -> bool {
        true
    }

    /// The widest type that one load or store moves at any alignment.
    fn widest_access(&self) -> Type;

    /// Whether generated code may call libc, libm and libgcc. If not, it gets a loop or an error.
    fn has_libraries(&self) -> bool {
        true
    }

    /// Whether threads run in lockstep, so that a branch may cost both of its sides.
    fn branches_diverge(&self) -> bool {
        false
    }

    fn stack_align(&self) -> Align;

    fn va_list(&self) -> Layout;

    /// `None` if memory is one flat space.
    fn spaces(&self) -> Option<Spaces> {
        None
    }

    /// Builds the address of the next variadic argument, which has the type `ty`, and advances the list.
    fn next_va_arg(&self, build: &mut Builder, list: Value, ty: Type) -> Value;
}
