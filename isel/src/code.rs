//! A compiled function, as the object writer, the JIT and the assembly writer receive it.

use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use ir::{Align, GlobalId, Symbol, entity};
use rustc_hash::FxBuildHasher;

use crate::machine::Lines;

/// Encoded instructions, followed by the constants and jump tables that they read.
#[derive(Clone, Debug, Default)]
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// Where the instructions end.
    pub data_start: u32,
    pub align: Align,
    pub relocations: Vec<Relocation>,
    /// Each rule holds from its offset on.
    pub unwind: Vec<(u32, Unwind)>,
    pub handlers: Option<Box<Handlers<u32>>>,
    /// The offset of each `blockaddress` of the function.
    pub labels: Vec<(GlobalId, u32)>,
    /// Only a function with debug information has them.
    pub lines: Option<Box<Lines>>,
}

/// A field that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub field: Field,
    /// `None` for the start of this code, whichever definition of the function the linker prefers.
    pub reference: Option<Reference>,
    /// As in ELF, where a relative field counts from its own address.
    pub addend: i64,
}

/// How a relocated value is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// 32 bits, relative to the field.
    Relative32,
    Absolute32,
    /// The distance in words, in the low 26 bits of a call or a jump.
    Call26,
    Jump26,
    /// How many pages of 4 KiB the target's lies from the instruction's.
    Page21,
    /// Bits 0 to 11, and 12 to 23, as an addition's immediate.
    AddLow12,
    AddHigh12,
    /// Bits 0 to 11 as the offset of an access, in units of its size.
    AccessLow12 {
        size: u8,
    },
    /// No bits: it tells the linker what the instruction is for.
    Annotation,
}

impl Field {
    /// Whether the value stays the same wherever the field and its target are moved together.
    pub fn is_relative(self) -> bool {
        matches!(self, Self::Relative32 | Self::Call26 | Self::Jump26)
    }
}

/// A way in which code refers to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub symbol: Symbol,
    pub via: Via,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Via {
    /// The symbol's own address.
    Direct,
    /// The function, or a stub that jumps to it.
    Plt,
    /// A slot that holds the symbol's address.
    Got,
    /// A slot that holds a thread-local's offset from the thread pointer.
    TlsGot,
    /// That offset itself, which the linker knows for an executable's own variables.
    TlsOffset,
    /// The slots from which the dynamic loader finds a thread-local, wherever it has put it.
    TlsDynamic,
}

/// A register's number in DWARF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DwarfReg(pub u16);

/// A rule for finding the caller's frame. The canonical frame address (CFA) is the stack pointer before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// The CFA is this register plus an offset.
    Cfa(DwarfReg, i32),
    /// The CFA is this far from the register that it was based on.
    CfaOffset(i32),
    /// The caller's value of the register is saved at this offset from the CFA.
    Saved(DwarfReg, i32),
    /// The register holds the caller's value again.
    Restored(DwarfReg),
    /// The return address has been signed, or its signature has been taken off again.
    ToggleSignature,
    RememberState,
    RestoreState,
}

/// Where a function's exceptions land. `At` is a place in its code.
#[derive(Clone, Debug)]
pub struct Handlers<At> {
    pub personality: GlobalId,
    /// In order. Each call is in one.
    pub regions: Vec<Region<At>>,
    pub catalog: Catalog,
}

#[derive(Clone, Copy, Debug)]
pub struct Region<At> {
    pub start: At,
    pub end: At,
    /// `None` if the exceptions of its calls leave the function.
    pub landing: Option<(At, PadId)>,
}

entity!(PadId, "pad");

/// What the pads of a function catch.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// In the order of their numbers. `None` is the type of any exception.
    pub types: IndexSet<Option<GlobalId>, FxBuildHasher>,
    pads: IndexSet<Vec<Test>, FxBuildHasher>,
}

/// It counts from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeNumber(pub u32);

/// A reason to land. A pad has them in the order in which they are tried, or none if it only cleans up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Catch(TypeNumber),
    /// The exception has none of these types.
    Filter(Vec<TypeNumber>),
    Cleanup,
}

impl Catalog {
    pub fn add_pad(&mut self, tests: Vec<Test>) -> PadId {
        PadId::new(self.pads.insert_full(tests).0)
    }

    pub fn pads(&self) -> impl Iterator<Item = (PadId, &[Test])> {
        self.pads.iter().enumerate().map(|(index, tests)| (PadId::new(index), &tests[..]))
    }
}

impl<At: Copy> Handlers<At> {
    pub fn map<To>(&self, place: impl Fn(At) -> To) -> Handlers<To> {
        let region = |&Region { start, end, landing }: &Region<At>| Region {
            start: place(start),
            end: place(end),
            landing: landing.map(|(at, pad)| (place(at), pad)),
        };
        let regions = self.regions.iter().map(region).collect();
        Handlers { personality: self.personality, regions, catalog: self.catalog.clone() }
    }
}

/// How assembly text spells symbols.
pub trait SymbolNames {
    /// Quoted if need be. No name starts with `.LBB`, which is kept for the labels inside functions.
    fn spelling(&self, symbol: Symbol) -> &str;
}
