//! Machine instructions and their arguments.

use std::hash::{Hash, Hasher};

use ir::{Loc, Signedness};
use smallvec::SmallVec;

use super::{Area, DataId, FlagSet, Form, Kind, Label, PhysReg, Reg, RegSet, TextId};
use crate::Target;
use crate::code::{Reference, Via};

pub struct Inst<E: 'static> {
    pub form: &'static Form<E>,
    pub args: SmallVec<[Arg; 3]>,
    pub loc: Loc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Def(Reg),
    Use(Reg),
    Tied { def: Reg, input: Reg },
    In(Reg, PhysReg),
    Out(Reg, PhysReg),
    Imm(i64),
    Mem(Address),
    Cond(Cond),
    Block(Label),
    Symbol(Reference),
    Text(TextId),
}

/// A target's condition code. Each is numbered beside its inverse, as both x86 and Arm have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cond(pub u8);

impl Cond {
    pub const fn inverse(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// `base + index * scale + offset`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<Reg>,
    pub scale: u8,
    pub offset: i32,
    pub mode: AddressMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressMode {
    Plain,
    /// The index is the low 32 bits of its register, extended.
    Extended(Signedness),
    /// The base register gets the address. This and the next occur only in a listing.
    PreIndexed,
    /// The address is the base register, to which the offset is added afterwards.
    PostIndexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    None,
    Reg(Reg),
    Frame(Area),
    Data(DataId),
    /// Memory that the function declares in its own text.
    Named(TextId),
    Symbol(Reference),
}

impl Address {
    pub const fn new(base: Base, offset: i32) -> Self {
        Self { base, index: None, scale: 1, offset, mode: AddressMode::Plain }
    }

    pub fn at(base: impl Into<Reg>) -> Self {
        Self::new(Base::Reg(base.into()), 0)
    }

    pub fn indexed(self, index: Reg, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl Arg {
    pub fn def(&self) -> Option<Reg> {
        match *self {
            Self::Def(def) | Self::Tied { def, .. } | Self::Out(def, _) => Some(def),
            _ => None,
        }
    }

    /// Visits each register that is read.
    pub fn for_each_input(&mut self, mut visit: impl FnMut(&mut Reg)) {
        match self {
            Self::Use(input) | Self::Tied { input, .. } | Self::In(input, _) => visit(input),
            Self::Mem(Address { base, index, .. }) => {
                if let Base::Reg(base) = base {
                    visit(base);
                }
                index.iter_mut().for_each(visit);
            }
            _ => {}
        }
    }
}

impl<E> Inst<E> {
    /// An instruction with no place in the source, and with an argument given for every role.
    pub fn new(form: &'static Form<E>, args: impl Inputs) -> Self {
        Self { form, args: args.into_args().into_iter().collect(), loc: Loc::UNKNOWN }
    }

    pub fn defs(&self) -> impl Iterator<Item = Reg> {
        self.args.iter().filter_map(Arg::def)
    }

    pub fn for_each_input(&mut self, mut visit: impl FnMut(&mut Reg)) {
        self.args.iter_mut().for_each(|arg| arg.for_each_input(&mut visit));
    }

    pub fn has_address(&self) -> bool {
        self.args.iter().any(|arg| matches!(arg, Arg::Mem(_)))
    }

    /// Whether it does nothing but compute its results and flags from its operands.
    pub fn is_pure(&self) -> bool {
        use Kind::{Compare, Pure, RestoreFlag, SaveFlag, ZeroExtend};
        let is_read_only = |arg: &Arg| match arg {
            Arg::Mem(Address { base: Base::Symbol(reference), .. }) => reference.via != Via::Direct,
            Arg::Mem(address) => matches!(address.base, Base::Data(_)),
            _ => true,
        };
        match self.form.kind {
            Kind::Address => true,
            Pure | ZeroExtend(_) | Compare | SaveFlag | RestoreFlag => self.args.iter().all(is_read_only),
            _ => false,
        }
    }

    /// Whether it is pure, and gives the same wherever its registers and the flags hold the same.
    pub fn is_movable(&self) -> bool {
        let moves_with_stack =
            |arg: &Arg| matches!(arg, Arg::Mem(Address { base: Base::Frame(Area::Dynamic | Area::Outgoing), .. }));
        self.is_pure() && self.form.clobbers.is_empty() && !self.args.iter().any(moves_with_stack)
    }

    /// Whether it gives the same one result anywhere in its function, and changes nothing else.
    pub fn is_constant(&self) -> bool {
        let is_fixed = |arg: &Arg| match arg {
            Arg::Mem(address) => address.index.is_none() && !matches!(address.base, Base::Reg(_)),
            _ => matches!(arg, Arg::Imm(_) | Arg::Symbol(_)),
        };
        matches!(&self.args[..], [Arg::Def(def), rest @ ..] if def.physical().is_none() && rest.iter().all(is_fixed))
            && (self.form.reads | self.form.writes).is_empty()
            && self.is_movable()
    }

    /// Whether it only fills a register, from nothing, an immediate or one other register.
    pub fn is_copy_or_constant<T: Target>(&self) -> bool {
        matches!(self.args[..], [Arg::Def(_)] | [Arg::Def(_), Arg::Use(_) | Arg::Imm(_)])
            && self.flags_read::<T>().is_empty()
            && self.is_movable()
    }

    /// Whether it only says what has arrived in some registers. Nothing that writes a register may go before it.
    pub fn is_arrival<T: Target<Encoding = E>>(&self) -> bool {
        self.form.is(T::MARKER) && self.args.iter().all(|arg| matches!(arg, Arg::Out(..)))
    }

    /// The same instruction with another first argument.
    pub fn with_result(&self, result: Arg) -> Self {
        let mut inst = self.clone();
        inst.args[0] = result;
        inst
    }

    pub fn physical_inputs(&self) -> RegSet {
        let mut regs = RegSet::EMPTY;
        for mut arg in self.args.iter().copied() {
            arg.for_each_input(|input| regs = regs.union(input.physical().into()));
        }
        regs
    }

    pub fn physical_results(&self) -> RegSet {
        self.defs().filter_map(Reg::physical).collect()
    }

    /// Its results' registers, and those that it destroys on the way.
    pub fn overwritten(&self) -> RegSet {
        self.physical_results().union(self.form.clobbers)
    }

    pub fn cond(&self) -> Option<Cond> {
        self.args.iter().find_map(|arg| if let Arg::Cond(cond) = arg { Some(*cond) } else { None })
    }

    pub fn map_cond(&mut self, map: impl Fn(Cond) -> Cond) {
        for arg in &mut self.args {
            if let Arg::Cond(cond) = arg {
                *cond = map(*cond);
            }
        }
    }

    /// The block that a jump or branch goes to.
    pub fn target(&self) -> Option<Label> {
        if let Some(Arg::Block(label)) = self.args.last() { Some(*label) } else { None }
    }

    pub fn flags_read<T: Target>(&self) -> FlagSet {
        let tested = self.cond().filter(|_| self.form.kind != Kind::RestoreFlag);
        self.form.reads | tested.map_or(FlagSet::empty(), T::flags_tested)
    }
}

impl<E> Clone for Inst<E> {
    fn clone(&self) -> Self {
        Self { form: self.form, args: SmallVec::from_slice(&self.args), loc: self.loc }
    }
}

/// Instructions are equal wherever in the source they come from.
impl<E> PartialEq for Inst<E> {
    fn eq(&self, other: &Self) -> bool {
        self.form.is(other.form) && self.args == other.args
    }
}

impl<E> Eq for Inst<E> {}

impl<E> Hash for Inst<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.form), &self.args).hash(state);
    }
}

macro_rules! arg_from {
    ($($from:ty => $make:expr;)*) => {$(
        impl From<$from> for Arg {
            fn from(from: $from) -> Self {
                $make(from)
            }
        }
    )*};
}

arg_from! {
    Reg => Arg::Use;
    PhysReg => |reg: PhysReg| Arg::Use(reg.into());
    i64 => Arg::Imm;
    Address => Arg::Mem;
    Cond => Arg::Cond;
    Label => Arg::Block;
    Reference => Arg::Symbol;
    TextId => Arg::Text;
}

/// An instruction's arguments, written as a tuple of registers, immediates, addresses and so on.
pub trait Inputs {
    fn into_args(self) -> impl IntoIterator<Item = Arg>;
}

macro_rules! tuple_inputs {
    ($(($($name:ident: $ty:ident),*))*) => {$(
        impl<$($ty: Into<Arg>),*> Inputs for ($($ty,)*) {
            fn into_args(self) -> impl IntoIterator<Item = Arg> {
                let ($($name,)*) = self;
                [$($name.into()),*]
            }
        }
    )*};
}

tuple_inputs! { () (a: A) (a: A, b: B) (a: A, b: B, c: C) (a: A, b: B, c: C, d: D) }

impl Inputs for &[Arg] {
    fn into_args(self) -> impl IntoIterator<Item = Arg> {
        self.iter().copied()
    }
}
