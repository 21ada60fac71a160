//! Writes the C for a batch of random signatures: callers that fill in every scalar of every argument, callees that
//! check them, and the same for results in the other direction.

use fastrand::Rng;

use crate::types::Type;

pub struct Batch {
    /// `signatures.h`, which the other two include.
    pub header: String,
    pub callers: String,
    pub callees: String,
    /// How many checks a whole run makes.
    pub checks: usize,
}

struct Signature {
    name: String,
    fixed: Vec<Variable>,
    /// What is passed for `...`. It is empty if the function is not variadic.
    variadic: Vec<Variable>,
    result: Variable,
}

/// An argument or a result, which has the same name and value on both sides.
struct Variable {
    name: String,
    ty: Type,
    type_name: String,
    /// The number of the word that its first scalar is made from.
    first_word: usize,
}

impl Batch {
    pub fn generate(seed: u64, count: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let include = "#include \"signatures.h\"\n";
        let mut batch = Self {
            header: "#include \"support.h\"\n".into(),
            callers: include.into(),
            callees: include.into(),
            checks: 0,
        };
        let mut calls = String::new();
        for index in 0..count {
            let signature = Signature::random(&mut rng, format!("f{index}"));
            let mut source_of_words = || ["CONSTANT", "COMPUTED", "CALLED"][rng.usize(..3)];
            batch.header += &signature.declarations();
            batch.callers += &signature.caller(source_of_words());
            batch.callees += &signature.callee(source_of_words());
            batch.checks += signature.variables().map(|variable| variable.ty.leaves("").len()).sum::<usize>();
            calls += &format!("  call_{}();\n", signature.name);
        }
        batch.callers += &format!("\nvoid call_all(void) {{\n{calls}}}\n");
        batch
    }
}

impl Signature {
    fn random(rng: &mut Rng, function: String) -> Self {
        let variable = |rng: &mut Rng, name: String, random_type: fn(&mut Rng) -> Type| Variable {
            type_name: format!("{function}_{name}"),
            name,
            ty: random_type(rng),
            first_word: rng.usize(..1 << 20),
        };
        let most = if rng.bool() { 6 } else { 24 };
        let count = rng.usize(..=most);
        let fixed_count = if count > 0 && rng.u8(..3) == 0 { rng.usize(1..=count) } else { count };
        let fixed = (0..fixed_count).map(|i| variable(rng, format!("a{i}"), Type::random)).collect();
        let variadic = (fixed_count..count).map(|i| variable(rng, format!("a{i}"), Type::random_variadic)).collect();
        let result = variable(rng, "result".into(), Type::random);
        Self { name: function, fixed, variadic, result }
    }

    fn arguments(&self) -> impl Iterator<Item = &Variable> {
        self.fixed.iter().chain(&self.variadic)
    }

    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.arguments().chain([&self.result])
    }

    fn prototype(&self) -> String {
        let mut parameters: Vec<_> = self.fixed.iter().map(Variable::declaration).collect();
        parameters.extend(self.variadic.first().map(|_| "...".into()));
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        format!("{} {}({parameters})", self.result.type_name, self.name)
    }

    fn declarations(&self) -> String {
        let typedef = |variable: &Variable| format!("typedef {};\n", variable.ty.declare(&variable.type_name));
        format!("\n{}{};\n", self.variables().map(typedef).collect::<String>(), self.prototype())
    }

    fn caller(&self, words: &str) -> String {
        let Self { name, result, .. } = self;
        let definitions: String = self.arguments().map(|argument| argument.definition(words)).collect();
        let arguments: Vec<_> = self.arguments().map(|argument| argument.name.as_str()).collect();
        let call = format!("  {} = {name}({});\n", result.declaration(), arguments.join(", "));
        format!("\nvoid call_{name}(void) {{\n{definitions}{call}{}}}\n", result.checks(words))
    }

    fn callee(&self, words: &str) -> String {
        let mut body = String::new();
        if let Some(last) = self.fixed.last().filter(|_| !self.variadic.is_empty()) {
            body += &format!("  va_list rest;\n  va_start(rest, {});\n", last.name);
            body.extend(
                self.variadic.iter().map(|it| format!("  {} = va_arg(rest, {});\n", it.declaration(), it.type_name)),
            );
            body += "  va_end(rest);\n";
        }
        body.extend(self.arguments().map(|argument| argument.checks(words)));
        format!("\n{} {{\n{body}{}  return result;\n}}\n", self.prototype(), self.result.definition(words))
    }
}

impl Variable {
    fn declaration(&self) -> String {
        format!("{} {}", self.type_name, self.name)
    }

    /// Each scalar's place and value. `words` names one of the macros in `support.h`.
    fn scalars(&self, words: &str) -> impl Iterator<Item = (String, String)> {
        let leaves = self.ty.leaves(&self.name).into_iter().zip(self.first_word..);
        leaves.map(move |((place, scalar), word)| (place, scalar.value(&format!("{words}({word})"))))
    }

    fn definition(&self, words: &str) -> String {
        let assignments = self.scalars(words).map(|(place, value)| format!("  {place} = {value};\n"));
        format!("  {};\n{}", self.declaration(), assignments.collect::<String>())
    }

    fn checks(&self, words: &str) -> String {
        self.scalars(words).map(|(place, value)| format!("  CHECK({place} == {value});\n")).collect()
    }
}
