//! `string.h`, and reading integers from text.

use super::Args;
use crate::Signedness;
use crate::interp::halt::{Step, undefined};
use crate::interp::machine::Interpreter;
use crate::interp::memory::Kind;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(in crate::interp) enum StringFn {
    Memcpy,
    Memmove,
    Memset,
    #[strum(serialize = "memcmp", serialize = "bcmp")]
    Memcmp,
    Memchr,
    Strlen,
    Strnlen,
    Strcmp,
    Strncmp,
    Strcpy,
    Stpcpy,
    Strncpy,
    Strcat,
    Strncat,
    Strdup,
    Strchr,
    Strrchr,
    Strstr,
    Strspn,
    Strcspn,
    #[strum(serialize = "atoi", serialize = "atol", serialize = "atoll")]
    Atoi,
    #[strum(serialize = "strtol", serialize = "strtoll", serialize = "__isoc23_strtol", serialize = "__isoc23_strtoll")]
    Strtol,
    #[strum(serialize = "strtoul", serialize = "strtoull")]
    #[strum(serialize = "__isoc23_strtoul", serialize = "__isoc23_strtoull")]
    Strtoul,
}

const ERANGE: u32 = 34;

impl Interpreter<'_> {
    pub(super) fn call_string(&mut self, function: StringFn, args: Args) -> Step<u64> {
        use StringFn::*;
        let (arg, first) = (|index| args.word(index), args.word(0)?);
        let string = |index| self.memory.read_string(arg(index)?);
        let bounded = |index| self.memory.read_until(arg(index)?, 0, arg(2)?);
        let terminated = |text: &[u8]| [text, &[0]].concat();
        let found = |offset: Option<usize>| Ok(offset.map_or(0, |offset| first + offset as u64));
        match function {
            Memcpy => self.memory.copy_disjoint(first, arg(1)?, arg(2)?).and(Ok(first)),
            Memmove => self.memory.copy(first, arg(1)?, arg(2)?).and(Ok(first)),
            Memset => self.memory.fill(first, Some(arg(1)? as u8), arg(2)?).and(Ok(first)),
            Memcmp => Ok(self.memory.read(first, arg(2)?)?.cmp(self.memory.read(arg(1)?, arg(2)?)?) as u64),
            Memchr => {
                let offset = self.memory.read_until(first, arg(1)? as u8, arg(2)?)?.len();
                found((offset as u64 != arg(2)?).then_some(offset))
            }
            Strlen => Ok(string(0)?.len() as u64),
            Strnlen => Ok(self.memory.read_until(first, 0, arg(1)?)?.len() as u64),
            Strcmp => Ok(string(0)?.cmp(string(1)?) as u64),
            Strncmp => Ok(bounded(0)?.cmp(bounded(1)?) as u64),
            Strcpy | Stpcpy => {
                let text = string(1)?.to_vec();
                let length = self.write_string(first, &text, u64::MAX)?;
                Ok(if function == Stpcpy { first + length } else { first })
            }
            Strncpy => {
                let text = bounded(1)?.to_vec();
                self.memory.fill(first, Some(0), arg(2)?)?;
                self.memory.write(first, &text).and(Ok(first))
            }
            Strcat | Strncat => {
                let (end, text) =
                    (string(0)?.len(), terminated(if function == Strcat { string(1)? } else { bounded(1)? }));
                self.memory.write(first + end as u64, &text).and(Ok(first))
            }
            Strdup => {
                let text = terminated(string(0)?);
                self.memory.allocate_with(&text, Kind::Heap)
            }
            Strchr => found(memchr::memchr(arg(1)? as u8, &terminated(string(0)?))),
            Strrchr => found(memchr::memrchr(arg(1)? as u8, &terminated(string(0)?))),
            Strstr => found(memchr::memmem::find(string(0)?, string(1)?)),
            Strspn | Strcspn => {
                let set = string(1)?;
                Ok(string(0)?.iter().take_while(|byte| set.contains(byte) == (function == Strspn)).count() as u64)
            }
            Atoi => self.read_integer(first, 0, 10, Signedness::Signed),
            Strtol => self.read_integer(first, arg(1)?, arg(2)? as u32, Signedness::Signed),
            Strtoul => self.read_integer(first, arg(1)?, arg(2)? as u32, Signedness::Unsigned),
        }
    }

    /// `strtol` or `strtoul`.
    fn read_integer(&mut self, start: u64, end_pointer: u64, base: u32, signedness: Signedness) -> Step<u64> {
        if base == 1 || base > 36 {
            return Err(undefined(format_args!("{base} is no base of a number")));
        }
        let (value, length) = scan_integer(self.memory.read_string(start)?, base);
        if end_pointer != 0 {
            self.memory.store_word(end_pointer, start + length as u64)?;
        }
        let clamped = match signedness {
            Signedness::Signed => value.clamp(i64::MIN.into(), i64::MAX.into()),
            Signedness::Unsigned if value.unsigned_abs() > u64::MAX.into() => u64::MAX.into(),
            Signedness::Unsigned => value,
        };
        if clamped != value {
            let errno = self.errno_address()?;
            self.memory.write(errno, &ERANGE.to_le_bytes())?;
        }
        Ok(clamped as u64)
    }
}

/// The number that `text` starts with, and where it ends. A base of zero follows the prefix.
fn scan_integer(text: &[u8], base: u32) -> (i128, usize) {
    let spaces = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    let (sign, rest) = match &text[spaces..] {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, rest) = match (base, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &rest[2..]),
        (0, [b'0', ..]) => (8, rest),
        (0, _) => (10, rest),
        _ => (base, rest),
    };
    let digits: Vec<u32> = rest.iter().map_while(|&byte| char::from(byte).to_digit(base)).collect();
    let value =
        digits.iter().fold(0i128, |value, &digit| value.saturating_mul(base.into()).saturating_add(digit.into()));
    (sign * value, if digits.is_empty() { 0 } else { text.len() - rest.len() + digits.len() })
}
