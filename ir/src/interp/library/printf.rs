//! `printf`'s formats, with glibc's choices where C leaves any.

use super::numerals;
use crate::eval::float;
use crate::interp::datum::low_word;
use crate::interp::halt::{Step, undefined, unsupported};
use crate::interp::machine::Interpreter;
use crate::{ApInt, FloatKind, Type};

/// The widest field, and the highest precision of a number.
const MAX_DIGITS: usize = 1 << 16;

/// One conversion, from its `%` to its letter.
pub(super) struct Spec<'a> {
    flags: Vec<u8>,
    width: usize,
    pub precision: Option<usize>,
    length: &'a [u8],
    pub conversion: u8,
}

impl Spec<'_> {
    pub fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    fn pad_text(&self, text: &[u8]) -> Vec<u8> {
        let spaces = vec![b' '; self.width.saturating_sub(text.len())];
        if self.has(b'-') { [text, &spaces].concat() } else { [&spaces, text].concat() }
    }

    /// Zeros, if the number takes them, go between its prefix and its digits.
    fn pad_number(&self, prefix: &str, digits: &str, takes_zeros: bool) -> Vec<u8> {
        let fills = takes_zeros && self.has(b'0') && !self.has(b'-');
        let zeros = if fills { self.width.saturating_sub(prefix.len() + digits.len()) } else { 0 };
        let text = [prefix, &"0".repeat(zeros), digits].concat();
        self.pad_text(if self.conversion.is_ascii_uppercase() { text.to_uppercase() } else { text }.as_bytes())
    }

    fn integer(&self, value: &ApInt) -> Vec<u8> {
        let is_signed = matches!(self.conversion, b'd' | b'i');
        let magnitude = low_word(&if is_signed { value.abs() } else { value.clone() });
        let (prefix, digits) = match self.conversion {
            b'o' => ("", format!("{magnitude:o}")),
            b'x' | b'X' | b'p' => {
                let is_marked = (self.has(b'#') || self.conversion == b'p') && magnitude != 0;
                (if is_marked { "0x" } else { "" }, format!("{magnitude:x}"))
            }
            _ => (if is_signed { self.sign(value.is_negative()) } else { "" }, magnitude.to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let octal_mark = usize::from(self.conversion == b'o' && self.has(b'#'));
        let zeros = self.precision.unwrap_or(1).saturating_sub(digits.len()).max(octal_mark);
        self.pad_number(prefix, &("0".repeat(zeros) + digits), self.precision.is_none())
    }

    fn float(&self, kind: FloatKind, value: &ApInt) -> Step<Vec<u8>> {
        let (sign, bits) = (self.sign(value.is_negative()), value.to_u128().expect("a float fits"));
        Ok(match float::class(kind, bits) {
            class if class & float::CLASS_NAN != 0 => self.pad_number(sign, "nan", false),
            class if class & float::CLASS_INFINITE != 0 => self.pad_number(sign, "inf", false),
            _ if !self.conversion.eq_ignore_ascii_case(&b'a') => {
                self.pad_number(sign, &numerals::decimal(self, kind, bits), true)
            }
            _ if kind == FloatKind::Double && self.precision.is_none() => {
                self.pad_number(&format!("{sign}0x"), &numerals::hexadecimal(bits as u64), true)
            }
            _ => return Err(unsupported("printf's '%a' with a precision or a long double")),
        })
    }
}

/// Removes and returns the leading bytes that are in `set`.
fn take<'a>(text: &mut &'a [u8], set: &[u8]) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| set.contains(byte)).count());
    taken
}

impl Interpreter<'_> {
    /// `cursor` is the address of the first variadic argument.
    pub(super) fn format(&self, format: u64, mut cursor: u64) -> Step<Vec<u8>> {
        let mut format = self.memory.read_string(format)?;
        let mut text = Vec::new();
        while let Some(&byte) = format.split_off_first() {
            if byte == b'%' {
                let spec = self.parse_spec(&mut format, &mut cursor)?;
                text.extend(self.convert(&spec, &mut cursor)?);
            } else {
                text.push(byte);
            }
        }
        Ok(text)
    }

    fn parse_spec<'f>(&self, format: &mut &'f [u8], cursor: &mut u64) -> Step<Spec<'f>> {
        let mut number = |format: &mut &[u8]| match take(format, b"*") {
            [] => Ok(take(format, b"0123456789")
                .iter()
                .fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))),
            _ => Ok(low_word(&self.format_argument(cursor, Type::I32)?) as i32),
        };
        let mut flags = take(format, b"-+ #0'").to_vec();
        let width: i32 = number(format)?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = if take(format, b".").is_empty() { None } else { usize::try_from(number(format)?).ok() };
        let length = take(format, b"hlLzjt");
        let conversion = *format.split_off_first().ok_or_else(|| undefined("the format ends inside a conversion"))?;

        let width = width.unsigned_abs() as usize;
        if width > MAX_DIGITS || conversion != b's' && precision > Some(MAX_DIGITS) {
            return Err(unsupported(format_args!("a width or precision above {MAX_DIGITS}")));
        }
        Ok(Spec { flags, width, precision, length, conversion })
    }

    fn format_argument(&self, cursor: &mut u64, ty: Type) -> Step<ApInt> {
        self.next_variadic(cursor, ty)?.defined("an argument of printf").cloned()
    }

    fn convert(&self, spec: &Spec, cursor: &mut u64) -> Step<Vec<u8>> {
        let mut next = |ty| self.format_argument(cursor, ty);
        Ok(match (spec.conversion, spec.length) {
            (b'%', _) => b"%".to_vec(),
            (b'c', []) => spec.pad_text(&[low_word(&next(Type::I32)?) as u8]),
            (b's', []) => {
                let limit = spec.precision.map_or(u64::MAX, |limit| limit as u64);
                spec.pad_text(self.memory.read_until(low_word(&next(Type::PTR)?), 0, limit)?)
            }
            (b'p', []) => match next(Type::PTR)? {
                null if null.is_zero() => spec.pad_text(b"(nil)"),
                pointer => spec.integer(&pointer),
            },
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X', length) => spec.integer(&match length {
                b"hh" => next(Type::I32)?.trunc(8),
                b"h" => next(Type::I32)?.trunc(16),
                b"" => next(Type::I32)?,
                _ => next(Type::I64)?,
            }),
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', length) => {
                let kind = if length == b"L" { self.abi.long_double() } else { FloatKind::Double };
                spec.float(kind, &next(Type::float(kind))?)?
            }
            (conversion, length) => {
                return Err(unsupported(format_args!(
                    "printf's '%{}{}'",
                    length.escape_ascii(),
                    conversion.escape_ascii()
                )));
            }
        })
    }
}
