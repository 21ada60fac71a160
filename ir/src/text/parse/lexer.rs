//! Cuts bytes into tokens, one token ahead of the parser. A token is a slice of the input; nothing is allocated.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use memchr::{memchr, memchr2, memchr3, memmem, memrchr3};

use crate::text::spelling::is_name_byte;
use crate::{Align, Diagnostic, Loc, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, a type such as `i32`, or `...`.
    Word,
    Number,
    String,
    /// `name:`, without the colon.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name`, `!0`, `!"text"`, or the `!` of `!{`.
    Metadata,
    /// `#0` or `#dbg_value`
    Hash,
    /// `^0`
    Summary,
    /// Any other byte.
    Punctuation,
    /// A string or a comment, with the rest of the file.
    Unclosed,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a [u8],
    pub loc: Loc,
}

/// `%"x"` and `%x` are one name, but `%"0"` and `%0` are two.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Token<'a> {
    /// What a label, or a token with a sigil, names.
    #[inline]
    pub fn name(self) -> Name<'a> {
        let text = if self.kind == Kind::Label { self.text } else { &self.text[1..] };
        match text {
            [b'"', quoted @ .., b'"'] => Name::Text(unescape(quoted)),
            _ => decimal(text).and_then(|number| number.try_into().ok()).map_or(Name::Text(text.into()), Name::Number),
        }
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.loc, message)
    }

    /// Refuses the token as a `what`.
    pub fn unsupported(self, what: &str) -> Diagnostic {
        Diagnostic::unsupported(self.loc, format_args!("{what} {self}"))
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 120;
        match self.kind {
            Kind::End => write!(out, "the end of the file"),
            Kind::Unclosed if self.text.starts_with(b"/*") => write!(out, "a comment that is never closed"),
            Kind::Unclosed => write!(out, "a string that is never closed"),
            _ => {
                let shown = self.text[..self.text.len().min(LONGEST)].escape_ascii().to_string();
                let shown = shown.replace("\\\"", "\"").replace("\\\\", "\\");
                write!(out, "'{shown}{}'", if self.text.len() > LONGEST { "..." } else { "" })
            }
        }
    }
}

impl Name<'_> {
    pub fn to_bytes(&self) -> Box<[u8]> {
        match self {
            Self::Number(number) => number.to_string().as_bytes().into(),
            Self::Text(text) => text.as_ref().into(),
        }
    }
}

/// The value of a run of digits, if it fits.
#[inline]
pub fn decimal(digits: &[u8]) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |value, &digit| {
        let digit = Some(digit.wrapping_sub(b'0')).filter(|&digit| digit < 10)?;
        value.checked_mul(10)?.checked_add(digit.into())
    })
}

/// Resolves `\\` and `\41`. Any other backslash stands for itself.
fn unescape(mut text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match text {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => {
                hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| ((high << 4 | low) as u8, 3))
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    pub token: Token<'a>,
    text: &'a [u8],
    start: Loc,
    /// Where the token after this one begins.
    next: usize,
}

/// Moving through the text.
impl<'a> Lexer<'a> {
    /// `start` is the place of the text's first byte.
    pub fn new(text: &'a [u8], start: Loc) -> Self {
        Self { token: Token { kind: Kind::End, text: &[], loc: start }, text, start, next: 0 }.at(start)
    }

    /// A lexer of the same text, whose token is the one at `loc`.
    pub fn at(&self, loc: Loc) -> Self {
        let mut lexer = self.clone();
        lexer.resume(self.offset(loc));
        lexer
    }

    /// Moves on by a token, and gives the one that was current.
    #[inline]
    pub fn take(&mut self) -> Token<'a> {
        let token = self.token;
        self.advance();
        token
    }

    pub fn advance(&mut self) {
        let start = self.next;
        let (mut kind, end) = match self.text.get(start) {
            None => (Kind::End, start),
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.') => (Kind::Word, self.name_end(start + 1)),
            Some(b'0'..=b'9' | b'-' | b'+') => (Kind::Number, self.number_end(start + 1)),
            Some(b'%') => self.name(Kind::Local, start + 1),
            Some(b'@') => self.name(Kind::Global, start + 1),
            Some(b'$') => self.name(Kind::Comdat, start + 1),
            Some(b'!') => self.name(Kind::Metadata, start + 1),
            Some(b'#') => self.name(Kind::Hash, start + 1),
            Some(b'^') => self.name(Kind::Summary, start + 1),
            Some(b'"') => self.name(Kind::String, start),
            Some(b'/') if self.byte(start + 1) == b'*' => (Kind::Unclosed, self.text.len()),
            Some(_) => (Kind::Punctuation, start + 1),
        };
        let mut next = end;
        if self.byte(end) == b':' && matches!(kind, Kind::Word | Kind::Number | Kind::String | Kind::Comdat) {
            (kind, next) = (Kind::Label, end + 1);
        }
        self.token = Token { kind, text: &self.text[start..end], loc: Loc(self.start.0 + start as u32) };
        self.next = self.blank_end(next);
    }

    /// The first byte of the token after this one.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.next)
    }

    /// Moves past the bracket that closes the current one, without cutting up what lies between.
    pub fn skip_group(&mut self) -> Result<()> {
        let (open, close) = match self.token.text {
            b"(" => (b'(', b')'),
            b"[" => (b'[', b']'),
            b"{" => (b'{', b'}'),
            _ => return Err(self.expected("an opening bracket")),
        };
        let unclosed = || self.token.error(format!("this {} is never closed", self.token));
        let (mut at, mut candidate, mut depth) = (self.next, 0, 1usize);
        while depth > 0 {
            if candidate < at {
                candidate = at + memchr3(open, close, b'"', &self.text[at..]).ok_or_else(unclosed)?;
            }
            let hit = memchr(b'/', &self.text[at..candidate]).map_or(candidate, |slash| at + slash);
            let comment = memrchr3(b';', b'\n', b'\r', &self.text[at..hit]).map(|found| at + found);
            at = match (comment.filter(|&found| self.text[found] == b';'), self.text[hit]) {
                (Some(comment), _) => self.blank_end(comment),
                (None, b'/') if self.byte(hit + 1) != b'*' => hit + 1,
                (None, b'/') => hit + self.comment_length(hit).ok_or_else(|| self.unclosed_comment(hit))?,
                (None, b'"') => self.name(Kind::String, hit).1,
                (None, bracket) => {
                    depth = if bracket == open { depth + 1 } else { depth - 1 };
                    hit + 1
                }
            };
        }
        self.resume(at);
        Ok(())
    }

    fn unclosed_comment(&self, offset: usize) -> Diagnostic {
        self.at(Loc(self.start.0 + offset as u32)).expected("a closing bracket")
    }

    /// The text between two places.
    pub fn slice(&self, from: Loc, to: Loc) -> &'a [u8] {
        &self.text[self.offset(from)..self.offset(to)]
    }

    fn offset(&self, loc: Loc) -> usize {
        (loc.0 - self.start.0) as usize
    }

    fn resume(&mut self, offset: usize) {
        self.next = self.blank_end(offset);
        self.advance();
    }

    /// Zero past the end.
    #[inline]
    fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    fn name(&self, kind: Kind, start: usize) -> (Kind, usize) {
        if self.byte(start) != b'"' {
            return (kind, self.name_end(start));
        }
        match memchr(b'"', &self.text[start + 1..]) {
            Some(length) => (kind, start + length + 2),
            None => (Kind::Unclosed, self.text.len()),
        }
    }

    #[inline]
    fn name_end(&self, mut at: usize) -> usize {
        while is_name_byte(self.byte(at)) {
            at += 1;
        }
        at
    }

    #[inline]
    fn number_end(&self, at: usize) -> usize {
        let end = self.name_end(at);
        if self.byte(end) == b'+' && matches!(self.byte(end - 1), b'e' | b'E') { self.name_end(end + 1) } else { end }
    }

    /// Where the white space and comments from `at` end.
    #[inline]
    fn blank_end(&self, mut at: usize) -> usize {
        loop {
            match self.byte(at) {
                b' ' | b'\n' | b'\t' | b'\r' => at += 1,
                b';' | b'/' => match self.comment_length(at) {
                    Some(length) => at += length,
                    None => return at,
                },
                _ => return at,
            }
        }
    }

    #[inline(never)]
    fn comment_length(&self, at: usize) -> Option<usize> {
        match &self.text[at..] {
            line @ [b';', ..] => Some(memchr2(b'\n', b'\r', line).unwrap_or(line.len())),
            [b'/', b'*', rest @ ..] => memmem::find(rest, b"*/").map(|length| length + "/**/".len()),
            _ => None,
        }
    }
}

/// Asking for tokens. `text` is a keyword or punctuation.
impl<'a> Lexer<'a> {
    #[inline(always)]
    pub fn is(&self, text: &str) -> bool {
        self.token.text == text.as_bytes() && self.token.kind != Kind::Label
    }

    /// The current keyword, or nothing.
    #[inline]
    pub fn word(&self) -> &'a [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { &[] }
    }

    #[inline(always)]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        if found {
            self.advance();
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(format_args!("'{text}'"))) }
    }

    #[inline]
    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.token.kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    #[cold]
    pub fn expected(&self, what: impl fmt::Display) -> Diagnostic {
        self.token.error(format!("expected {what}, found {}", self.token))
    }

    /// Takes a comma, unless it introduces a metadata attachment.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        self.peek() != b'!' && self.eat(",")
    }

    /// Whether a list that ends in `close` has an item after the `count` that were read. Takes the comma or `close`.
    #[inline(always)]
    pub fn list_continues(&mut self, count: usize, close: &str) -> Result<bool> {
        match self.eat(close) {
            true => Ok(false),
            false if count == 0 || self.eat(",") => Ok(true),
            false => Err(self.expected(format_args!("',' or '{close}'"))),
        }
    }

    /// Takes the current keyword if it spells a `T`.
    #[inline]
    pub fn eat_keyword<T: FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.word()).ok()?.parse().ok().inspect(|_| self.advance())
    }

    pub fn keyword<T: FromStr>(&mut self, what: &str) -> Result<T> {
        self.eat_keyword().ok_or_else(|| self.expected(what))
    }

    #[inline]
    pub fn unsigned(&mut self) -> Result<u64> {
        let number = decimal(self.token.text).filter(|_| self.token.kind == Kind::Number);
        number.inspect(|_| self.advance()).ok_or_else(|| self.expected("a number from 0 to 2^64 - 1"))
    }

    /// The number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Result<Align> {
        let loc = self.token.loc;
        let align = Align::new(self.unsigned()?).filter(|align| align.log2() <= 32);
        align.ok_or_else(|| Diagnostic::new(loc, "an alignment must be a power of two, up to 2^32"))
    }

    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let text = self.expect_kind(Kind::String, "a string")?.text;
        Ok(unescape(&text[1..text.len() - 1]))
    }

    pub fn utf8_string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }
}
