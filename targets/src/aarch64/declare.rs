//! How forms are declared: by a sample in dynasm's syntax, which gives the mnemonic and the opcode, and by its operands.
//!
//! In a sample, `r` stands for a register of each width that the family has.

use ir::Type;
use isel::machine::Role;

use super::Form;
use super::encoding::{Encoding, Pseudo};
use super::operand::Operand;
use crate::forms::Group;

/// One instruction in several widths, the narrowest first.
pub struct Family(pub &'static [Form]);

impl Family {
    /// The narrowest form that is wide enough.
    pub fn of(&self, ty: Type) -> &'static Form {
        self.holding(ty).expect("the operation is legal")
    }

    /// The form for exactly the lanes of `ty`, if there is one.
    pub fn with_lanes(&self, ty: Type) -> Option<&'static Form> {
        self.holding(ty).filter(|form| u32::from(form.encoding.unit) == ty.element_bits())
    }

    fn holding(&self, ty: Type) -> Option<&'static Form> {
        let (unit, bits) = (ty.element_bits(), ty.bits());
        self.0.iter().find(|form| u32::from(form.encoding.unit) >= unit && u32::from(form.encoding.bits) >= bits)
    }

    pub fn contains(&self, form: &Form) -> bool {
        self.0.as_ptr_range().contains(&std::ptr::from_ref(form))
    }
}

/// The shapes of an addition or a subtraction, which differ in the last operand.
pub struct Arithmetic {
    pub reg: Family,
    pub shifted: Family,
    pub extended: Family,
    pub imm: Family,
}

impl Arithmetic {
    pub fn shapes(&self) -> [&Family; 4] {
        [&self.reg, &self.shifted, &self.extended, &self.imm]
    }
}

pub struct Logic {
    pub reg: Family,
    pub shifted: Family,
}

/// What the members of a family share.
pub const fn takes(operands: &'static [Operand]) -> Form {
    let (mut roles, mut count, mut index) = ([Role::Imm; 8], 0, 0);
    while index < operands.len() {
        if let Some(role) = operands[index].role() {
            roles[count] = role;
            count += 1;
        }
        index += 1;
    }
    Form::new(
        Encoding { mnemonic: "", sample: |_| {}, operands, bits: 64, unit: 64, pseudo: None },
        roles.split_at(count).0,
    )
}

pub const fn pseudo(pseudo: Pseudo, roles: &[Role]) -> Form {
    Form::new(Encoding { pseudo: Some(pseudo), ..takes(&[]).encoding }, roles)
}

/// For an alias that dynasm lacks, or would assemble otherwise.
pub const fn spelled(mnemonic: &'static str, shared: Form) -> Form {
    shared.encoded(Encoding { mnemonic, ..shared.encoding })
}

pub const fn member(shared: Form, mnemonic: &'static str, sample: fn(&mut Vec<u8>), bits: u8, unit: u8) -> Form {
    let mnemonic = if shared.encoding.mnemonic.is_empty() { mnemonic } else { shared.encoding.mnemonic };
    shared.with_width(bits).encoded(Encoding { mnemonic, sample, bits, unit, ..shared.encoding })
}

macro_rules! form {
    ($sample:tt, $shared:expr) => { form!(x0, 64, 64, $sample, $shared) };
    ($r:ident, $bits:expr, $unit:expr, ($mnemonic:ident $($operands:tt)*), $shared:expr) => {
        member(
            $shared,
            stringify!($mnemonic),
            |bytes| { dynasmrt::dynasm!(bytes; .arch aarch64; .alias r, $r; $mnemonic $($operands)*); },
            $bits,
            $unit,
        )
    };
}

/// For 32 and 64 bits.
macro_rules! ints {
    ($sample:tt, $shared:expr) => {
        Family(&[form!(w0, 32, 32, $sample, $shared), form!($sample, $shared)])
    };
}

macro_rules! floats {
    ($sample:tt, $shared:expr) => {
        Family(&[form!(s0, 32, 32, $sample, $shared), form!(d0, 64, 64, $sample, $shared)])
    };
}

/// For accesses of 8 to 64 bits.
macro_rules! sized {
    (($op:ident $($operands:tt)*), $shared:expr) => {
        pastey::paste!(Family(&[
            form!(w0, 32, 8, ([<$op b>] $($operands)*), $shared),
            form!(w0, 32, 16, ([<$op h>] $($operands)*), $shared),
            form!(w0, 32, 32, ($op $($operands)*), $shared),
            form!(($op $($operands)*), $shared),
        ]))
    };
}

/// A family from rows of a register, a width, a unit, and a sample if they do not share one.
macro_rules! family {
    ([$($r:ident $bits:literal $unit:literal $sample:tt),* $(,)?], $shared:expr) => {
        Family(&[$(form!($r, $bits, $unit, $sample, $shared)),*])
    };
    ([$($r:ident $bits:literal),*] $sample:tt, $shared:expr) => { family!([$($r $bits $bits $sample),*], $shared) };
}

/// `$flags` are those that it writes. Without a result it is a compare.
macro_rules! arithmetic {
    ($op:ident, $flags:expr) => { arithmetic!($op [r,] [RD,] Kind::Pure, $flags) };
    ($op:ident) => { arithmetic!($op [] [] Kind::Compare, FlagSet::ALL) };
    ($op:ident [$($result:tt)*] [$($rd:tt)*] $kind:expr, $flags:expr) => {
        Arithmetic {
            reg: ints!(($op $($result)* r, r), takes(&[$($rd)* RN, RM]).writes($flags).kind($kind)),
            shifted: ints!(($op $($result)* r, r), takes(&[$($rd)* RN, RM, Shifted]).writes($flags).kind($kind)),
            extended: ints!(($op $($result)* r, w0, uxtb 0), takes(&[$($rd)* RN_OR_SP, WM, Extended]).writes($flags).kind($kind)),
            imm: ints!(($op $($result)* r, 1), takes(&[$($rd)* RN_OR_SP, Addend]).writes($flags).kind($kind)),
        }
    };
}

macro_rules! logic {
    ($op:ident) => {
        Logic { reg: ints!(($op r, r, r), takes(&[RD, RN, RM])), shifted: ints!(($op r, r, r), takes(&[RD, RN, RM, Shifted])) }
    };
}

impl Group<Encoding> for Family {
    fn forms(&self) -> Vec<&Form> {
        self.0.iter().collect()
    }
}

impl Group<Encoding> for Arithmetic {
    fn forms(&self) -> Vec<&Form> {
        self.shapes().into_iter().flat_map(Group::forms).collect()
    }
}

impl Group<Encoding> for Logic {
    fn forms(&self) -> Vec<&Form> {
        [self.reg.forms(), self.shifted.forms()].concat()
    }
}
