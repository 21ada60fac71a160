//! Generates C++ functions that keep more values alive across throwing calls than there are registers.
//!
//! Each function changes its variables between calls, in handlers and in destructors, and hashes all of them at its end.
//! The calls overwrite every register that they may, and about one in three throws.

use fastrand::Rng;

const FUNCTIONS: usize = 6;
const MAX_DEPTH: u32 = 3;

const PRELUDE: &str = r#"
extern "C" int printf(const char *, ...);
using u64 = unsigned long;
using u32 = unsigned;
using u8 = unsigned char;
using u128 = unsigned __int128;
using f80 = long double;
typedef u32 Lanes __attribute__((vector_size(16)));
struct Pair { u64 whole; double fraction; };
struct Large { u64 words[4]; };

static u64 hash;
static u64 mix(u64 value) { return hash = (hash ^ value ^ hash >> 29) * 0x9e3779b97f4a7c15; }
template <class T> static u64 bits(T value) { return u64(value); }
static u64 bits(u128 value) { return u64(value) ^ u64(value >> 64); }
static u64 bits(Lanes value) { return value[0] + 3 * value[1] + 5 * value[2] + 7 * value[3]; }
static u64 bits(Pair value) { return value.whole + u64(value.fraction); }
static u64 bits(Large value) { return value.words[0] ^ value.words[3]; }
template <class T> static T make(u64 seed) { return T(seed >> 44); }
template <> bool make(u64 seed) { return seed >> 44 & 1; }
template <> u128 make(u64 seed) { return u128(seed) * seed; }
template <> Lanes make(u64 seed) { return Lanes{1, 3, 5, 7} * u32(seed >> 32); }
template <> Pair make(u64 seed) { return {seed, double(seed >> 44)}; }
template <> Large make(u64 seed) { return {{seed, 1, 2, seed >> 7}}; }

template <class Work> struct Finally { Work work; ~Finally() { work(); } };
template <class Work> Finally(Work) -> Finally<Work>;

[[gnu::noinline]] static void gamble(u64 seed) {
  switch (mix(seed) >> 60) {
  case 0: case 1: throw int(seed);
  case 2: case 3: throw long(seed);
  case 4: throw 'c';
  }
}

// It needs every preserved register for itself, so the unwinder must bring back those of its caller.
[[gnu::noinline]] static u64 crowd(u64 seed) {
  volatile u64 whole = seed;
  volatile double real = seed >> 50;
  u64 a = whole, b = whole, c = whole, d = whole, e = whole, f = whole, g = whole, h = whole, i = whole, j = whole;
  double p = real, q = real, r = real, s = real, t = real, u = real, v = real, w = real;
  gamble(seed);
  return mix(a + b * c + d * e + f * g + h * i + j + u64(p + q + r + s + t + u + v + w));
}

template <class T, class... Args> [[gnu::noinline]] T far(Args... args) { return make<T>(crowd((bits(args) + ... + 1))); }
template <class T, class... Args> inline T near(Args... args) {
  Finally note{[&] { mix((bits(args) + ... + 2)); }};
  try { return far<T>(args...); } catch (char) { return make<T>(crowd(hash)); }
}
"#;

const TYPES: &[&str] =
    &["u64", "u64", "u32", "u8", "bool", "double", "double", "float", "u128", "f80", "Lanes", "Pair", "Large"];

struct Generator {
    rng: Rng,
    /// Those of the current function's variables.
    types: Vec<&'static str>,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator { rng: Rng::with_seed(seed), types: Vec::new() };
    let functions: String = (0..FUNCTIONS).map(|index| generator.function(index)).collect();
    let call = |index| format!("    try {{ f{index}(round); }} catch (...) {{ mix({index}); }}\n");
    let calls: String = (0..FUNCTIONS).map(call).collect();
    let rounds = format!("  for (u64 round = 0; round < 20; ++round) {{\n{calls}    printf(\"%lx\\n\", hash);\n  }}");
    format!("{PRELUDE}\n{functions}int main() {{\n{rounds}\n}}\n")
}

impl Generator {
    fn function(&mut self, index: usize) -> String {
        // A wide vector takes the preserved float registers out of use on AArch64, so not every function has each type.
        let palette = &TYPES[..self.rng.usize(7..=TYPES.len())];
        self.types = (0..self.rng.usize(3..28)).map(|_| palette[self.rng.usize(..palette.len())]).collect();
        let declare = |(index, ty)| format!("  {ty} v{index} = make<{ty}>(mix(seed + {index}));\n");
        let variables: String = self.types.iter().enumerate().map(declare).collect();
        let results: String = (0..self.types.len()).map(|index| format!(" mix(bits(v{index}));")).collect();
        let body = self.block(0);
        format!(
            "[[gnu::noinline]] void f{index}(u64 seed) {{\n{variables}  \
             Finally results{{[&] {{{results} }}}};\n  try {body} catch (int) {{}}\n}}\n\n"
        )
    }

    fn block(&mut self, depth: u32) -> String {
        let statements: String =
            (0..self.rng.u32(1..5 - depth.min(2))).map(|_| self.statement(depth + 1) + "\n").collect();
        format!("{{\n{statements}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.rng.u32(..if depth < MAX_DEPTH { 10 } else { 5 }) {
            0 | 1 => self.assignment(),
            2..=4 => {
                let (target, ty) = self.variable();
                let args: Vec<_> =
                    (0..self.rng.choice([0, 1, 2, 3, 11]).unwrap_or(0)).map(|_| self.variable().0).collect();
                let callee = if self.rng.u32(..3) == 0 { "near" } else { "far" };
                format!("{target} = {callee}<{ty}>({});", args.join(", "))
            }
            5 => format!("if (bits({}) & 1) {} else {}", self.variable().0, self.block(depth), self.block(depth)),
            6 => format!("for (u64 left = seed % 4; left--;) {}", self.block(depth)),
            7 => format!("{{ Finally change{{[&] {{ {} }}}}; {} }}", self.assignment(), self.block(depth)),
            _ => {
                let (body, caught) = (self.block(depth), ["int", "long", "..."][self.rng.usize(..3)]);
                let rethrow = if self.rng.u32(..4) == 0 { "throw;" } else { "" };
                format!("try {body} catch ({caught}) {{ {} {rethrow} }}", self.block(depth))
            }
        }
    }

    /// Of a constant at times, since a pad's phi then needs an instruction on its edge.
    fn assignment(&mut self) -> String {
        let ((target, ty), factor) = (self.variable(), self.rng.u64(..) | 1);
        let source = if self.rng.bool() { format!("bits({}) + bits({target})", self.variable().0) } else { "1".into() };
        format!("{target} = make<{ty}>(({source}) * {factor}ul);")
    }

    fn variable(&mut self) -> (String, &'static str) {
        let index = self.rng.usize(..self.types.len());
        (format!("v{index}"), self.types[index])
    }
}
