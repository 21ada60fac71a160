//! A parsed PTX module, with its names resolved.

use std::collections::HashMap;

use strum::EnumString;

#[derive(Default)]
pub struct Module {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Space {
    Global,
    Const,
    Shared,
    Local,
    Param,
}

#[derive(Clone)]
pub struct Variable {
    pub space: Space,
    pub element: Type,
    /// In bytes. Dynamic shared memory has none.
    pub size: Option<u64>,
    pub align: u64,
    pub initializer: Vec<Initial>,
}

/// One element of an initializer: the bits of `value + offset` under `mask`.
#[derive(Clone)]
pub struct Initial {
    pub value: Operand,
    pub is_generic: bool,
    pub offset: i128,
    pub mask: u128,
}

#[derive(Default)]
pub struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub is_defined: bool,
    /// Each is a register or a frame variable.
    pub params: Vec<Operand>,
    pub results: Vec<Operand>,
    /// The name and the width of each.
    pub registers: Vec<(String, u32)>,
    /// What each call has a copy of: local variables, parameters and arguments.
    pub frame: Vec<Variable>,
    pub code: Vec<Instruction>,
    /// The index in `code` of each label that an operand names.
    pub labels: Vec<usize>,
    /// The labels of each `.branchtargets`.
    pub tables: HashMap<String, Vec<Operand>>,
}

pub struct Instruction {
    pub line: usize,
    pub follows_label: bool,
    pub guard: Option<Operand>,
    pub opcode: Opcode,
    pub modifiers: Vec<Modifier>,
    pub space: Option<Space>,
    pub types: Vec<Type>,
    pub operands: Vec<Operand>,
}

impl Instruction {
    pub fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.contains(&modifier)
    }

    /// The type of the result. An instruction that names none works on 32 bits.
    pub fn ty(&self) -> Type {
        self.types.first().copied().unwrap_or(Type::U32)
    }

    pub fn source_type(&self) -> Type {
        self.types.last().copied().unwrap_or(Type::U32)
    }

    pub fn operand(&self, index: usize) -> anyhow::Result<&Operand> {
        self.operands.get(index).ok_or_else(|| anyhow::anyhow!("too few operands"))
    }
}

#[derive(Clone, Debug)]
pub enum Operand {
    Register(usize),
    Special(Special),
    Bits(u128),
    Double(f64),
    Variable(usize),
    Frame(usize),
    Function(usize),
    Label(usize),
    Table(String),
    /// `_`
    Sink,
    /// `!p`
    Not(Box<Operand>),
    /// `base+offset`, in brackets or not.
    Offset(Box<Operand>, i128),
    /// `{a, b}`, `(a, b)` or `a|b`.
    List(Vec<Operand>),
}

impl Operand {
    /// The members of a list, or else the operand itself.
    pub fn members(&self) -> &[Self] {
        if let Self::List(members) = self { members } else { std::slice::from_ref(self) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// With the index of an axis.
    Thread(usize),
    Threads(usize),
    Block(usize),
    Blocks(usize),
    Lane,
    Warp,
    /// The lanes below, at and above the thread's own, each if asked for.
    LaneMask([bool; 3]),
    Clock,
    DynamicSharedSize,
}

impl Special {
    pub fn parse(name: &str) -> Option<Self> {
        let (name, axis) = name.split_once('.').unwrap_or((name, ""));
        let axis = ["x", "y", "z"].iter().position(|&known| known == axis);
        Some(match name {
            "%tid" => Self::Thread(axis?),
            "%ntid" => Self::Threads(axis?),
            "%ctaid" => Self::Block(axis?),
            "%nctaid" => Self::Blocks(axis?),
            "%laneid" => Self::Lane,
            "%warpid" => Self::Warp,
            "%lanemask_lt" => Self::LaneMask([true, false, false]),
            "%lanemask_le" => Self::LaneMask([true, true, false]),
            "%lanemask_eq" => Self::LaneMask([false, true, false]),
            "%lanemask_ge" => Self::LaneMask([false, true, true]),
            "%lanemask_gt" => Self::LaneMask([false, false, true]),
            "%clock" | "%clock64" | "%globaltimer" => Self::Clock,
            "%dynamic_smem_size" => Self::DynamicSharedSize,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Also untyped bits and predicates.
    Unsigned,
    Signed,
    Float,
    /// Two `f16` in 32 bits.
    HalfPair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self::unsigned(1);
    pub const U32: Self = Self::unsigned(32);
    pub const U64: Self = Self::unsigned(64);

    pub const fn unsigned(bits: u32) -> Self {
        Self { kind: Kind::Unsigned, bits }
    }

    pub const fn float(bits: u32) -> Self {
        Self { kind: Kind::Float, bits }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (kind, bits) = match name.split_at_checked(1)? {
            ("p", "red") => return Some(Self::PREDICATE),
            ("f", "16x2") => (Kind::HalfPair, "32"),
            ("b" | "u", bits) => (Kind::Unsigned, bits),
            ("s", bits) => (Kind::Signed, bits),
            ("f", bits) => (Kind::Float, bits),
            _ => return None,
        };
        Some(Self { kind, bits: bits.parse().ok().filter(|bits| [8, 16, 32, 64, 128].contains(bits))? })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::HalfPair)
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.bits / 8)
    }

    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits)
    }

    /// The number that the low bits stand for.
    pub fn extend(self, bits: u128) -> i128 {
        let spare = 128 - self.bits;
        if self.kind == Kind::Signed { (bits << spare) as i128 >> spare } else { (bits & self.mask()) as i128 }
    }

    /// The nearest number that the type holds.
    pub fn saturate(self, number: i128) -> i128 {
        let most = (self.mask() >> u32::from(self.kind == Kind::Signed)) as i128;
        number.clamp(if self.kind == Kind::Signed { !most } else { 0 }, most)
    }
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Opcode {
    Add, Addc, Sub, Subc, Mul, Mul24, Mad, Madc, Div, Rem, Abs, Neg, Min, Max, Sad,
    And, Or, Xor, Not, Lop3, Shl, Shr, Shf, Popc, Clz, Bfind, Brev, Bfe, Bfi, Prmt,
    Fma, Rcp, Sqrt, Rsqrt, Sin, Cos, Ex2, Lg2, Tanh, Copysign,
    Setp, Selp, Mov, Cvt, Cvta, Isspacep,
    #[strum(serialize = "ld", serialize = "ldu")] Ld,
    St, Atom, Red, Alloca, Stacksave, Stackrestore,
    #[strum(serialize = "fence", serialize = "membar", serialize = "prefetch", serialize = "nanosleep")] Nothing,
    Bra, Brx, Call, Ret, Exit, Trap,
    #[strum(serialize = "bar", serialize = "barrier")] Bar,
    Shfl, Vote, Match, Redux, Activemask,
}

#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Modifier {
    Eq, Ne, Lt, Le, Gt, Ge, Lo, Ls, Hi, Hs, Equ, Neu, Ltu, Leu, Gtu, Geu, Num, Nan,
    Rn, Rz, Rm, Rp, Rni, Rzi, Rmi, Rpi, Approx, Full, Ftz, Sat,
    Wide, Cc, L, R, Wrap, Clamp, Shiftamt, To, V2, V4, Nc,
    Add, And, Or, Xor, Min, Max, Inc, Dec, Exch, Cas, Popc,
    Warp, Red, Up, Down, Bfly, Idx, All, Any, Uni, Ballot,
    /// Orderings, scopes and cache hints mean nothing where one thread runs at a time.
    #[strum(
        serialize = "volatile", serialize = "weak", serialize = "relaxed", serialize = "acquire",
        serialize = "release", serialize = "acq_rel", serialize = "sc", serialize = "cta", serialize = "gl",
        serialize = "gpu", serialize = "sys", serialize = "ca", serialize = "cg", serialize = "cs", serialize = "l1",
        serialize = "l2", serialize = "sync", serialize = "aligned", serialize = "noftz"
    )]
    Hint,
}
