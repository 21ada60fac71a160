//! IR or TOML as lines of tokens, which is all that the mutations know of either.

use std::fmt;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

pub type Token = Arc<str>;
pub type Line = Vec<Token>;

#[derive(Clone, Default)]
pub struct Text(pub Vec<Line>);

impl Text {
    /// Drops comments and blank lines.
    pub fn new(text: &str) -> Self {
        Self(text.lines().map(tokens).filter(|line| !line.is_empty()).collect())
    }

    pub fn token_count(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// The line and the index of each token that passes the test.
    pub fn places(&self, test: impl Fn(&[Token], usize) -> bool) -> Vec<(usize, usize)> {
        let all = self.0.iter().enumerate().flat_map(|(row, line)| (0..line.len()).map(move |index| (row, index)));
        all.filter(|&(row, index)| test(&self.0[row], index)).collect()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for line in &self.0 {
            for (index, token) in line.iter().enumerate() {
                let clings = index == 0 || ",()]".contains(&**token) || "([!".contains(&*line[index - 1]);
                out.write_str(if clings { "" } else { " " })?;
                out.write_str(token)?;
            }
            out.write_str("\n")?;
        }
        Ok(())
    }
}

/// A vector type is one token, and so is a name with its sigil, its quotes and a label's colon.
pub fn tokens(mut line: &str) -> Line {
    static VECTOR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^<\d+ x \w+>").expect("the pattern is valid"));
    let mut tokens = Line::new();
    loop {
        line = line.trim_start();
        let Some(first) = line.chars().next().filter(|&first| first != ';' && !line.starts_with("# ")) else {
            return tokens;
        };
        let vector = (first == '<').then(|| VECTOR.find(line)).flatten();
        let (token, rest) = line.split_at(vector.map_or(word_length(line).max(first.len_utf8()), |found| found.end()));
        tokens.push(token.into());
        line = rest;
    }
}

fn word_length(text: &str) -> usize {
    let mut is_quoted = false;
    let is_end = |letter: char| {
        is_quoted ^= letter == '"';
        !(is_quoted || letter.is_alphanumeric() || "\"%@!#$._-+:".contains(letter))
    };
    text.find(is_end).unwrap_or(text.len())
}

pub fn is_int_type(token: &str) -> bool {
    token.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok())
}

pub fn is_float_type(token: &str) -> bool {
    ["half", "bfloat", "float", "double", "x86_fp80", "fp128"].contains(&token)
}

/// The lane count and the element of a vector type.
pub fn vector_parts(token: &str) -> Option<(&str, &str)> {
    token.strip_prefix('<')?.strip_suffix('>')?.split_once(" x ")
}

pub fn is_type(token: &str) -> bool {
    token == "ptr" || is_int_type(token) || is_float_type(token) || vector_parts(token).is_some()
}

pub fn is_number(token: &str) -> bool {
    token.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) && !token.ends_with(':')
}

/// The type of the token at `index`, if that looks like an operand of an instruction.
pub fn operand_type(line: &[Token], index: usize) -> Option<&Token> {
    let is_value = line[index].starts_with('%') || is_number(&line[index]);
    let is_listed = |before: &Token| is_type(before) || [",", "[", "noundef"].contains(&&**before);
    let follows_well = line[..index].last().is_some_and(is_listed);
    let is_in_body = !line[0].starts_with(['@', '!']) && !["define", "declare"].contains(&&*line[0]);
    let is_length_or_block = line.get(index + 1).is_some_and(|next| ["x", "]"].contains(&&**next));
    line[..index]
        .iter()
        .rfind(|token| is_type(token))
        .filter(|_| is_value && follows_well && is_in_body && !is_length_or_block)
}
