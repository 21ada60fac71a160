//! Random C types, and the scalars that make up a value of each.

use fastrand::Rng;

#[derive(Clone, Debug)]
pub enum Type {
    Scalar(Scalar),
    Complex(Scalar),
    Vector(Scalar, usize),
    /// Only ever a field.
    Array(Box<Type>, usize),
    Record(Record),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    /// An integer of up to 64 bits, a pointer or a float: anything that a `long` can be cast to.
    Cast(&'static str),
    Int128,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub fields: Vec<Type>,
    /// For a union, the field that holds the value.
    pub active: Option<usize>,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Natural,
    Packed,
    Aligned(usize),
}

const FLOAT: Scalar = Scalar::Cast("float");
const DOUBLE: Scalar = Scalar::Cast("double");
const LONG_DOUBLE: Scalar = Scalar::Cast("long double");
const FLOAT128: Scalar = Scalar::Cast("__float128");

const NARROW: [&str; 4] = ["signed char", "unsigned char", "short", "unsigned short"];
const WIDE: [&str; 4] = ["int", "unsigned", "long", "void *"];

const VECTORS: [(&str, usize); 12] = [
    ("signed char", 4),
    ("signed char", 8),
    ("signed char", 16),
    ("short", 2),
    ("short", 4),
    ("short", 8),
    ("int", 2),
    ("int", 4),
    ("long", 2),
    ("float", 2),
    ("float", 4),
    ("double", 2),
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Scalar {
    fn random(rng: &mut Rng) -> Self {
        match rng.u8(..20) {
            0 => Self::Bool,
            1..5 => Self::Cast(pick(rng, &NARROW)),
            5..9 => Self::Cast(pick(rng, &WIDE)),
            9..13 => FLOAT,
            13..17 => DOUBLE,
            17 => LONG_DOUBLE,
            18 => FLOAT128,
            _ => Self::Int128,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Cast(name) => name,
            Self::Int128 => "__int128",
        }
    }

    /// A value of this type, made from an expression for an arbitrary `unsigned long`.
    pub fn value(self, word: &str) -> String {
        match self {
            Self::Bool => format!("(_Bool)({word} >> 40 & 1)"),
            Self::Cast(name) => format!("({name})(long){word}"),
            Self::Int128 => format!("(__int128)((unsigned __int128)~{word} << 64 | {word})"),
        }
    }
}

impl Type {
    /// The type of an argument or a result.
    pub fn random(rng: &mut Rng) -> Self {
        Self::nested(rng, 2)
    }

    /// The type of an argument that `...` stands for.
    pub fn random_variadic(rng: &mut Rng) -> Self {
        std::iter::repeat_with(|| Self::random(rng)).find(|ty| !ty.is_promoted()).expect("the supply is endless")
    }

    fn nested(rng: &mut Rng, depth: u32) -> Self {
        match rng.u8(..20) {
            0 => Self::Complex(pick(rng, &[FLOAT, DOUBLE, LONG_DOUBLE])),
            1..3 => {
                let (element, lanes) = pick(rng, &VECTORS);
                Self::Vector(Scalar::Cast(element), lanes)
            }
            19 if depth > 0 => Self::Record(Record::homogeneous(rng)),
            choice if u32::from(choice) < 3 + 4 * depth => Self::Record(Record::random(rng, depth - 1)),
            _ => Self::Scalar(Scalar::random(rng)),
        }
    }

    /// Whether C would widen a variadic argument of this type.
    fn is_promoted(&self) -> bool {
        matches!(*self, Self::Scalar(scalar) if [Scalar::Bool, FLOAT].contains(&scalar) || NARROW.contains(&scalar.name()))
    }

    fn contains(&self, wanted: Scalar) -> bool {
        match self {
            Self::Scalar(scalar) | Self::Complex(scalar) | Self::Vector(scalar, _) => *scalar == wanted,
            Self::Array(element, _) => element.contains(wanted),
            Self::Record(record) => record.fields.iter().any(|field| field.contains(wanted)),
        }
    }

    /// Every scalar in a value of this type, with the expression that reaches it from `place`.
    pub fn leaves(&self, place: &str) -> Vec<(String, Scalar)> {
        match self {
            Self::Scalar(scalar) => vec![(place.into(), *scalar)],
            Self::Complex(part) => ["__real__", "__imag__"].map(|half| (format!("{half} {place}"), *part)).into(),
            Self::Vector(element, lanes) => (0..*lanes).map(|lane| (format!("{place}[{lane}]"), *element)).collect(),
            Self::Array(element, length) => {
                (0..*length).flat_map(|i| element.leaves(&format!("{place}[{i}]"))).collect()
            }
            Self::Record(Record { fields, active, .. }) => {
                let held = fields.iter().enumerate().filter(|(i, _)| active.is_none_or(|active| active == *i));
                held.flat_map(|(i, field)| field.leaves(&format!("{place}.f{i}"))).collect()
            }
        }
    }

    /// The C declaration of `name` with this type.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Scalar(scalar) => format!("{} {name}", scalar.name()),
            Self::Complex(part) => format!("_Complex {} {name}", part.name()),
            Self::Vector(element, lanes) => {
                format!("{0} VECTOR({lanes} * sizeof({0})) {name}", element.name())
            }
            Self::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Self::Record(record) => format!("{} {name}", record.specifier()),
        }
    }
}

impl Record {
    /// Mostly small, since anything over 16 bytes simply goes to memory.
    fn random(rng: &mut Rng, depth: u32) -> Self {
        let count = pick(rng, &[1, 1, 2, 2, 2, 3, 3, 5]);
        let field = |_| {
            let ty = Type::nested(rng, depth);
            if rng.u8(..6) == 0 { Type::Array(Box::new(ty), rng.usize(1..=3)) } else { ty }
        };
        let fields: Vec<_> = (0..count).map(field).collect();
        let layout = match rng.u8(..10) {
            0 => Layout::Packed,
            1 => Layout::Aligned(pick(rng, &[16, 32, 64])),
            _ => Layout::Natural,
        };
        let active = (rng.u8(..5) == 0).then(|| rng.usize(..count));

        // The one shape left out: clang and gcc pass a union of a `__float128` and other floats differently, so it
        // fails through llc too.
        let is_disputed = count > 1 && fields.iter().any(|field| field.contains(FLOAT128));
        Self { fields, active: active.filter(|_| !is_disputed), layout }
    }

    /// Floats or vectors of one type, of which AArch64 passes up to four in registers.
    fn homogeneous(rng: &mut Rng) -> Self {
        let element = match rng.u8(..4) {
            0 => Type::Vector(FLOAT, pick(rng, &[2, 4])),
            _ => Type::Scalar(pick(rng, &[FLOAT, FLOAT, DOUBLE, DOUBLE, LONG_DOUBLE])),
        };
        let count = rng.usize(1..=5);
        let fields = if rng.bool() { vec![element; count] } else { vec![Type::Array(Box::new(element), count)] };
        Self { fields, active: None, layout: Layout::Natural }
    }

    fn specifier(&self) -> String {
        let keyword = if self.active.is_some() { "union" } else { "struct" };
        let attribute = match self.layout {
            Layout::Natural => String::new(),
            Layout::Packed => "__attribute__((packed)) ".into(),
            Layout::Aligned(bytes) => format!("__attribute__((aligned({bytes}))) "),
        };
        let fields: String =
            self.fields.iter().enumerate().map(|(i, ty)| ty.declare(&format!("f{i}")) + "; ").collect();
        format!("{keyword} {attribute}{{ {fields}}}")
    }
}
