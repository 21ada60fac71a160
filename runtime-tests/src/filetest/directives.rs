//! Reads a file test's expectations from its comments.
//!
//! A directive is a whole-line comment of the form `; NAME: text`. An unknown name is an error, so that a typing
//! mistake cannot turn a check off.

use anyhow::{Context, Result, bail, ensure};

use super::patterns::Pattern;

#[derive(Debug, Default)]
pub struct Expectations {
    /// For every run of minicc.
    pub flags: Vec<String>,
    pub skips_interpreter: bool,
    pub calls: Vec<Call>,
    pub main: Option<Main>,
    pub compilations: Vec<Compilation>,
}

/// `EXPECT: function(arguments) == result`.
#[derive(Debug)]
pub struct Call {
    pub line: usize,
    pub function: String,
    pub arguments: Vec<Number>,
    pub result: Number,
}

#[derive(Clone, Copy, Debug, strum::Display)]
pub enum Number {
    #[strum(to_string = "{0}")]
    Integer(i128),
    #[strum(to_string = "{0:?}")]
    Float(f64),
}

/// What `STDOUT` and `STATUS` say of the whole program.
#[derive(Debug, Default)]
pub struct Main {
    pub stdout: String,
    pub status: u8,
}

/// A `RUN` line and the patterns or the error below it.
#[derive(Debug, Default)]
pub struct Compilation {
    pub flags: Vec<String>,
    /// Lines of TOML that amend the built-in cost table.
    pub costs: String,
    pub patterns: Vec<Pattern>,
    pub error: Option<ExpectedError>,
}

#[derive(Debug)]
pub struct ExpectedError {
    pub line: usize,
    pub column: usize,
    pub text: String,
}

impl Expectations {
    pub fn parse(source: &str) -> Result<Self> {
        let mut expected = Self::default();
        let mut code_line = 1;
        for (line, text) in (1..).zip(source.lines().map(str::trim)) {
            if let Some((name, text)) = split_directive(text) {
                expected.add(name, text, line, code_line).with_context(|| format!("line {line}"))?;
            } else if !text.is_empty() && !text.starts_with(';') {
                code_line = line;
            }
        }

        let Self { calls, main, compilations, .. } = &expected;
        ensure!(!calls.is_empty() || main.is_some() || !compilations.is_empty(), "the file expects nothing");
        ensure!(
            compilations.iter().all(|run| run.patterns.is_empty() == run.error.is_some()),
            "each RUN needs either CHECK lines or an ERROR below it"
        );
        Ok(expected)
    }

    /// `code_line` is the last line above the directive that is not a comment.
    fn add(&mut self, name: &str, text: &str, line: usize, code_line: usize) -> Result<()> {
        let words = text.split_whitespace().map(String::from);
        match name {
            "FLAGS" => self.flags.extend(words),
            "NO-INTERPRETER" => {
                ensure!(!text.is_empty(), "say why the interpreter cannot run this file");
                self.skips_interpreter = true;
            }
            "EXPECT" => self.calls.push(Call::parse(text, line)?),
            "STDOUT" => self.main.get_or_insert_default().stdout.extend([text, "\n"]),
            "STATUS" => self.main.get_or_insert_default().status = text.trim().parse()?,
            "RUN" => self.compilations.push(Compilation { flags: words.collect(), ..Compilation::default() }),
            "COSTS" => self.compilation().costs.extend([text, "\n"]),
            "ERROR" => {
                let error = ExpectedError::parse(text, code_line)?;
                ensure!(self.compilation().error.replace(error).is_none(), "minicc stops at its first error");
            }
            _ => match name.strip_prefix("CHECK") {
                Some(suffix) => self.compilation().patterns.push(Pattern::parse(suffix, text, line)?),
                None => bail!("unknown directive {name}"),
            },
        }
        Ok(())
    }

    /// The last `RUN`, or one without flags if there has been none.
    fn compilation(&mut self) -> &mut Compilation {
        if self.compilations.is_empty() {
            self.compilations.push(Compilation::default());
        }
        self.compilations.last_mut().expect("one was just added")
    }
}

fn split_directive(line: &str) -> Option<(&str, &str)> {
    let (name, text) = line.strip_prefix(';')?.trim_start().split_once(':')?;
    let is_name = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'-'));
    is_name.then(|| (name, text.strip_prefix(' ').unwrap_or(text)))
}

impl Call {
    fn parse(text: &str, line: usize) -> Result<Self> {
        const FORM: &str = "write `EXPECT: name(1, 2) == 3`";
        let (call, result) = text.split_once("==").context(FORM)?;
        let (function, arguments) =
            call.trim().strip_suffix(')').and_then(|call| call.split_once('(')).context(FORM)?;
        let arguments = arguments.split_terminator(',').map(Number::parse).collect::<Result<_>>()?;
        Ok(Self { line, function: function.into(), arguments, result: Number::parse(result)? })
    }
}

impl Number {
    /// A hexadecimal number gives the bits of an `i64`.
    fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let number = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| Self::Integer(bits.cast_signed().into())),
            None => text.parse().map(Self::Integer).ok().or_else(|| text.parse().map(Self::Float).ok()),
        };
        number.with_context(|| format!("`{text}` is not a number"))
    }

    /// Whether `printed` is this number. The two zeros differ, and all NaNs are alike.
    pub fn is(self, printed: &str) -> bool {
        match self {
            Self::Integer(expected) => printed.parse() == Ok(expected),
            Self::Float(expected) if expected.is_nan() => printed.parse().is_ok_and(f64::is_nan),
            Self::Float(expected) => printed.parse().map(f64::to_bits) == Ok(expected.to_bits()),
        }
    }
}

impl ExpectedError {
    fn parse(text: &str, line: usize) -> Result<Self> {
        let (column, text) = text.split_once(": ").context("write `ERROR: column: text`")?;
        Ok(Self { line, column: column.trim().parse()?, text: text.trim().into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_checks_less_than_it_seems_to_is_refused() {
        for (source, message) in [
            ("; Only a comment: no more.\n; FLAGS: -O1", "expects nothing"),
            ("; EXPCET: f() == 1", "line 1: unknown directive EXPCET"),
            ("; EXPECT: f() = 1", "write `EXPECT"),
            ("; EXPECT: f() == one", "not a number"),
            ("; RUN: -O2\n; RUN: -O0\n; CHECK: ret", "each RUN needs"),
            ("; CHECK: ret\n; ERROR: 1: bad", "each RUN needs"),
            ("; CHECK-NXET: ret", "unknown directive CHECK-NXET"),
        ] {
            let error = format!("{:#}", Expectations::parse(source).unwrap_err());
            assert!(error.contains(message), "{source}: {error}");
        }
    }

    #[test]
    fn an_error_belongs_to_the_code_above_it() {
        let expected = Expectations::parse("\nbad code\n; Why.\n; ERROR: 5: expected a type").unwrap();
        let error = expected.compilations[0].error.as_ref().unwrap();
        assert_eq!((error.line, error.column, error.text.as_str()), (2, 5, "expected a type"));
    }

    #[test]
    fn numbers_compare_exactly() {
        let is = |expected, printed| Number::parse(expected).unwrap().is(printed);
        assert!(is("0xffffffffffffffff", "-1") && is("2.0", "2") && is("nan", "NaN"));
        assert!(!is("9007199254740993", "9007199254740992") && !is("-0.0", "0") && !is("0", ""));
    }
}
