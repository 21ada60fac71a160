//! Random types and operands, and runs of instructions made of them from the patterns in `snippets.txt`.

use std::sync::LazyLock;

use fastrand::Rng;

use super::text::{Line, Text, Token, is_float_type, is_int_type, is_type, tokens, vector_parts};

static SNIPPETS: LazyLock<Text> = LazyLock::new(|| Text::new(include_str!("snippets.txt")));
static FAMILIES: LazyLock<Text> = LazyLock::new(|| Text::new(include_str!("families.txt")));

/// What snippets load from, store to and call.
pub const SINK: &str = "@sink = external global i8";

const FLOATS: [(&str, u32); 6] =
    [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64), ("x86_fp80", 80), ("fp128", 128)];

pub fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// A word that may stand where `word` does. An intrinsic loses the types in its name.
pub fn sibling(rng: &mut Rng, word: &str) -> Option<Token> {
    let is_same = |member: &Token| {
        word.strip_prefix(&**member).is_some_and(|rest| matches!(rest.as_bytes(), [] | [b'.', _, b'0'..=b'9', ..]))
    };
    FAMILIES.0.iter().find(|family| family.iter().any(is_same)).map(|family| pick(rng, family).clone())
}

/// Small, or next to a power of two.
pub fn number(rng: &mut Rng) -> String {
    let magnitude = match rng.u8(..8) {
        0..4 => rng.i128(0..10),
        4 | 5 => (1 << rng.u32(..14)) + rng.i128(-1..2),
        _ => (1 << pick(rng, &[15, 16, 20, 24, 30, 31, 32, 33, 47, 61, 62, 63, 64, 126])) + rng.i128(-1..2),
    };
    (if rng.u8(..8) == 0 { -magnitude } else { magnitude }).to_string()
}

pub fn int_bits(rng: &mut Rng) -> u32 {
    match rng.u8(..16) {
        0..9 => *pick(rng, &[1, 8, 16, 32, 32, 64, 64, 128]),
        9..15 => *pick(rng, &[2, 3, 4, 7, 9, 24, 31, 33, 48, 63, 65, 80, 96, 127, 129, 192, 256]),
        _ => rng.u32(1..600),
    }
}

/// The formats that every target takes come most often.
pub fn float(rng: &mut Rng) -> (&'static str, u32) {
    FLOATS[*pick(rng, &[0, 0, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5])]
}

pub fn lanes(rng: &mut Rng) -> u32 {
    *pick(rng, &[1, 2, 2, 2, 3, 4, 4, 4, 5, 7, 8, 8, 16, 17, 32])
}

pub fn constant(rng: &mut Rng, ty: &str) -> String {
    match rng.u8(..10) {
        0 => "undef".into(),
        1 => "poison".into(),
        2 => "zeroinitializer".into(),
        3..6 if let Some((lanes, element)) = vector_parts(ty) => {
            let lanes =
                (0..lanes.parse().unwrap_or(1).min(64)).map(|_| format!("{element} {}", constant(rng, element)));
            format!("<{}>", lanes.collect::<Vec<_>>().join(", "))
        }
        _ if let Some((_, element)) = vector_parts(ty) => format!("splat ({element} {})", constant(rng, element)),
        3 if is_int_type(ty) => format!("ptrtoint (ptr @sink to {ty})"),
        _ if is_int_type(ty) => number(rng),
        _ if ty == "x86_fp80" => "0xK3FFF8000000000000000".into(),
        _ if ty == "fp128" => "0xL00000000000000003FFF000000000000".into(),
        _ if is_float_type(ty) => pick(rng, &["1.0", "-0.0", "0x7FF0000000000000", "0x7FF8000000000000"]).to_string(),
        3..7 if ty == "ptr" => format!("getelementptr (i8, ptr @sink, i64 {})", number(rng)),
        _ if ty.starts_with("ptr") => format!("inttoptr (i64 {} to {ty})", number(rng)),
        _ => "zeroinitializer".into(),
    }
}

/// A few snippets that share their types and use each other's results.
pub struct Graft<'r> {
    rng: &'r mut Rng,
    /// What the letters in a snippet stand for.
    letters: Vec<(&'static str, String)>,
    /// The types and names of the values that may be used.
    values: Vec<(String, String)>,
    lines: Vec<Line>,
}

impl<'r> Graft<'r> {
    /// `values` are defined where the lines will stand.
    pub fn lines(rng: &'r mut Rng, values: Vec<(String, String)>) -> Vec<Line> {
        let mut graft = Self { letters: letters(rng), rng, values, lines: Vec::new() };
        let results: Vec<_> = (0..graft.rng.u8(1..4)).filter_map(|_| graft.add_snippet()).collect();
        // Only a value with one user is folded into it.
        for (ty, name) in results {
            if graft.lines.iter().flatten().filter(|token| ***token == name).count() < 2 || graft.rng.u8(..4) == 0 {
                graft.lines.push(tokens(&format!("store volatile {ty} {name}, ptr @sink")));
            }
        }
        graft.lines
    }

    /// Gives the type and the name of the result.
    fn add_snippet(&mut self) -> Option<(String, String)> {
        let (snippet, suffix) = (pick(self.rng, &SNIPPETS.0), self.rng.u32(..));
        let mut words = Vec::new();
        for (index, token) in snippet.iter().enumerate().skip(1) {
            words.push(match &**token {
                "_" => {
                    let ty = self.last_type(&snippet[1..index]);
                    self.operand(&ty)
                }
                "N" => number(self.rng).replace('-', ""),
                "L" => (1u64 << pick(self.rng, &[0, 1, 2, 3, 3, 4, 4, 5, 12, 16, 31, 32])).to_string(),
                name if name.starts_with('%') => format!("{name}.{suffix}"),
                label if label.ends_with(':') => label.replace(':', &format!(".{suffix}:")),
                word => sibling(self.rng, word).map_or_else(|| self.meaning(word), |word| word.to_string()),
            });
        }
        self.lines.push(tokens(&words.join(" ")));
        let result = (*snippet[0] != *"void").then(|| (self.meaning(&snippet[0]), format!("%r.{suffix}")))?;
        self.values.push(result.clone());
        Some(result)
    }

    fn meaning(&self, word: &str) -> String {
        self.letters.iter().find(|letter| letter.0 == word).map_or(word, |letter| &letter.1).to_owned()
    }

    /// Attributes, with their parentheses, are passed over.
    fn last_type(&self, before: &[Token]) -> String {
        if let [.., open, a, _, b, close] = before
            && (&**open, &**close) == ("{", "}")
        {
            return format!("{{{}, {}}}", self.meaning(a), self.meaning(b));
        }
        let mut depth = 0;
        let ty = before.iter().rfind(|&token| {
            depth += i32::from(**token == *")") - i32::from(**token == *"(");
            depth <= 0 && (is_type(token) || self.meaning(token) != **token)
        });
        self.meaning(ty.expect("an operand comes after a type"))
    }

    fn operand(&mut self, ty: &str) -> String {
        let known = self.values.iter().rfind(|value| value.0 == ty);
        match (self.rng.u8(..8), known) {
            (0..2, _) => constant(self.rng, ty),
            (2..7, Some((_, name))) => name.clone(),
            _ => {
                let name = format!("%x.{}", self.rng.u32(..));
                self.lines.push(tokens(&format!("{name} = load volatile {ty}, ptr @sink")));
                name
            }
        }
    }
}

/// As the head of `snippets.txt` explains them.
fn letters(rng: &mut Rng) -> Vec<(&'static str, String)> {
    let (count, picks) = (lanes(rng), lanes(rng));
    let shared = (rng.u8(..5) < 2).then_some(count);
    let spread = |element: &str| shared.map_or(element.to_owned(), |count| format!("<{count} x {element}>"));
    let (mut ints, mut floats) = ([int_bits(rng), int_bits(rng)], [float(rng), float(rng)]);
    ints.sort_unstable();
    floats.sort_by_key(|float| float.1);
    let [narrow, wide] = ints.map(|bits| (format!("i{bits}"), bits));
    let elements = [narrow.clone(), wide.clone(), (floats[0].0.to_owned(), floats[0].1), ("ptr".to_owned(), 64)];
    let (element, bits) = pick(rng, &elements);
    let any = spread(element);
    let shapes = [any.clone(), any.clone(), "{}".into(), format!("{{{any}, {}, float}}", narrow.0)];
    let arrays = [format!("[{} x {any}]", rng.u8(..6)), format!("<{{i8, [2 x {{{any}}}]}}>")];
    let mask: Vec<_> = (0..picks).map(|_| format!("i32 {}", rng.u32(..2 * count))).collect();
    vec![
        ("I", spread(&narrow.0)),
        ("J", spread(&wide.0)),
        ("F", spread(floats[0].0)),
        ("G", spread(floats[1].0)),
        ("P", spread("ptr")),
        ("B", spread("i1")),
        ("K", if rng.bool() { narrow.0 } else { wide.0 }),
        ("V", format!("<{count} x {element}>")),
        ("E", element.clone()),
        ("W", format!("i{}", bits * shared.unwrap_or(1))),
        ("A", pick(rng, &[&shapes[..], &arrays].concat()).clone()),
        ("T", any),
        ("Q", if rng.u8(..4) > 0 { "ptr".into() } else { format!("ptr addrspace({})", pick(rng, &[1, 3, 4, 5, 7])) }),
        ("M", format!("<{picks} x i32> <{}>", mask.join(", "))),
        ("S", format!("<{picks} x {element}>")),
    ]
}
