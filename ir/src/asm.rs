//! Inline assembly, and what its constraints and its template mean on every target.

use crate::Signature;

/// An `asm goto` is no terminator here. It has one more result, an `i32` that is the number of the label that it went to,
/// from one, or else zero. A `switch` on that follows it.
///
/// A value is tied only to a result, and an indirect input only to an indirect output, whose memory it then names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub signature: Signature,
    pub template: String,
    pub constraints: String,
    pub side_effects: bool,
    pub is_convergent: bool,
    /// `alignstack`: it may call functions.
    pub aligns_stack: bool,
    pub dialect: Dialect,
}

/// In the order of a template's variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The assembler's default, which on x86 is AT&T's.
    Plain,
    Intel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Output,
    Input,
    Label,
    Clobber,
}

/// One of the items between commas, such as `=&r` or `*m`. Outputs come first, and clobbers last.
#[derive(Clone, Copy)]
pub struct Constraint<'a> {
    pub text: &'a str,
    pub purpose: Purpose,
    /// The argument points to the operand.
    pub is_indirect: bool,
    /// An output that is written before all inputs are read.
    pub is_early: bool,
    /// What follows the signs, with `|` between alternatives.
    codes: &'a str,
}

impl InlineAsm {
    /// Whether it runs no instruction, and only hides values or memory from the optimizer.
    pub fn is_empty(&self) -> bool {
        self.template.trim().is_empty()
    }

    pub fn constraints(&self) -> impl Iterator<Item = Constraint<'_>> + Clone {
        self.constraints.split(',').filter(|text| !text.is_empty()).map(Constraint::new)
    }

    /// The constraints that the template can name, by their numbers.
    pub fn operands(&self) -> impl Iterator<Item = Constraint<'_>> + Clone {
        self.constraints().filter(|constraint| constraint.purpose != Purpose::Clobber)
    }
}

impl<'a> Constraint<'a> {
    fn new(text: &'a str) -> Self {
        let codes = text.trim_start_matches(['=', '~', '!', '*', '&', '%']);
        let signs = &text[..text.len() - codes.len()];
        let purpose = match signs.chars().next() {
            Some('=') => Purpose::Output,
            Some('~') => Purpose::Clobber,
            Some('!') => Purpose::Label,
            _ => Purpose::Input,
        };
        Self { text, purpose, is_indirect: signs.contains('*'), is_early: signs.contains('&'), codes }
    }

    pub fn has_argument(&self) -> bool {
        self.purpose == Purpose::Input || self.is_indirect
    }

    pub fn is_result(&self) -> bool {
        self.purpose == Purpose::Output && !self.is_indirect
    }

    pub fn alternatives(&self) -> usize {
        self.codes.split('|').count()
    }

    /// Each is a letter, a number, a name in braces, or several letters after `^` or `@`. A constraint with too few
    /// alternatives repeats its first.
    pub fn codes(&self, alternative: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut rest = self.codes.split('|').nth(alternative).or(self.codes.split('|').next()).unwrap_or_default();
        std::iter::from_fn(move || {
            let length = match rest.as_bytes() {
                [] => return None,
                [b'{', ..] => rest.find('}').map_or(rest.len(), |end| end + 1),
                [b'0'..=b'9', ..] => rest.bytes().take_while(u8::is_ascii_digit).count(),
                [b'^', ..] => 3,
                [b'@', count @ b'0'..=b'9', ..] => 2 + usize::from(count - b'0'),
                _ => 1,
            };
            let code;
            (code, rest) = rest.split_at_checked(length).unwrap_or((rest, ""));
            Some(code)
        })
    }

    /// The number of the output whose place this input shares.
    pub fn tie(&self, alternative: usize) -> Option<usize> {
        self.codes(alternative).find_map(|code| code.parse().ok())
    }

    /// The tie, if all alternatives have the same.
    pub fn fixed_tie(&self) -> Option<usize> {
        let mut ties = self.codes.split('|').map(|codes| Self { codes, ..*self }.tie(0));
        let first = ties.next()?;
        first.filter(|_| ties.all(|tie| tie == first))
    }
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `$0`, `${0}`, or with a modifier `${0:k}`.
    Operand(usize, Option<char>),
    /// `${:uid}`: a number that no other statement has.
    Unique,
    /// The `{`, `|` or `}` around a text for each dialect, which are written `$(`, `$|` and `$)`.
    Variants(char),
    Malformed,
}

pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match rest.find('$') {
            _ if rest.is_empty() => return None,
            Some(0) => {
                placeholder(&rest[1..]).map_or((Piece::Malformed, rest.len()), |(piece, length)| (piece, length + 1))
            }
            found => {
                let length = found.unwrap_or(rest.len());
                (Piece::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// What follows a `$`, and its length.
fn placeholder(text: &str) -> Option<(Piece<'_>, usize)> {
    let length = match text.as_bytes().first()? {
        b'$' => return Some((Piece::Text("$"), 1)),
        b'(' => return Some((Piece::Variants('{'), 1)),
        b'|' => return Some((Piece::Variants('|'), 1)),
        b')' => return Some((Piece::Variants('}'), 1)),
        b'{' => text.find('}')? + 1,
        _ => text.bytes().take_while(u8::is_ascii_digit).count(),
    };
    let inside = text[..length].trim_matches(['{', '}']);
    let piece = match inside.split_once(':') {
        Some(("", "uid")) => Piece::Unique,
        Some((number, modifier)) => Piece::Operand(number.parse().ok()?, Some(modifier.parse().ok()?)),
        None => Piece::Operand(inside.parse().ok()?, None),
    };
    Some((piece, length))
}
