//! Cuts PTX text into words and punctuation.

use anyhow::{Context, Result, bail, ensure};

use super::syntax::Operand;

pub struct Tokens<'t> {
    /// With their line numbers, the next one last.
    rest: Vec<(&'t str, usize)>,
    /// The line of the token that was taken last.
    pub line: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(mut text: &'t str) -> Self {
        let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_$%.".contains(letter);
        let (mut rest, mut line) = (Vec::new(), 1);
        while let Some(first) = text.chars().next() {
            let through = |end: &str| text[1..].find(end).map_or(text.len(), |at| 1 + at + end.len());
            let (length, is_token) = match first {
                '/' if text.starts_with("//") => (through("\n"), false),
                '/' if text.starts_with("/*") => (through("*/"), false),
                '"' => (through("\""), true),
                _ if is_in_word(first) => (text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()), true),
                _ => (first.len_utf8(), !first.is_whitespace()),
            };
            let piece;
            (piece, text) = text.split_at(length);
            rest.extend(is_token.then_some((piece, line)));
            line += piece.matches('\n').count();
        }
        rest.reverse();
        Self { rest, line: 1 }
    }

    /// Empty at the end.
    pub fn peek(&self) -> &'t str {
        self.rest.last().map_or("", |&(token, _)| token)
    }

    pub fn take(&mut self) -> Result<&'t str> {
        let token;
        (token, self.line) = self.rest.pop().context("the text ends too early")?;
        Ok(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.take().is_ok()
    }

    pub fn expect(&mut self, expected: &str) -> Result<()> {
        let found = self.take()?;
        ensure!(found == expected, "expected `{expected}`, found `{found}`");
        Ok(())
    }

    pub fn skip_past(&mut self, token: &str) -> Result<()> {
        while self.take()? != token {}
        Ok(())
    }

    pub fn skip_line(&mut self) {
        while self.rest.pop_if(|(_, line)| *line == self.line).is_some() {}
    }

    pub fn is_at_number(&self) -> bool {
        self.peek().starts_with(|letter: char| letter.is_ascii_digit() || letter == '-')
    }

    pub fn number(&mut self) -> Result<Operand> {
        let is_negative = self.eat("-");
        let text = self.take()?;
        let magnitude = match text.split_at_checked(2) {
            Some(("0d" | "0D", digits)) => Operand::Double(f64::from_bits(u64::from_str_radix(digits, 16)?)),
            Some(("0x" | "0X" | "0f" | "0F", digits)) => {
                Operand::Bits(u64::from_str_radix(digits.trim_end_matches('U'), 16)?.into())
            }
            _ if text.contains('.') => Operand::Double(text.parse()?),
            _ => Operand::Bits(text.trim_end_matches('U').parse::<u64>()?.into()),
        };
        Ok(match magnitude {
            Operand::Bits(bits) if is_negative => Operand::Bits(bits.wrapping_neg()),
            Operand::Double(value) if is_negative => Operand::Double(-value),
            _ => magnitude,
        })
    }

    pub fn integer(&mut self) -> Result<i128> {
        let Operand::Bits(bits) = self.number()? else { bail!("expected an integer") };
        Ok(bits as i128)
    }

    /// `+4`, `+-4`, `-4`, or nothing for zero.
    pub fn offset(&mut self) -> Result<i128> {
        if self.eat("+") || self.peek() == "-" { self.integer() } else { Ok(0) }
    }
}
