//! `vprintf`, whose values lie in one buffer, each aligned to its size.

use anyhow::{Result, bail};
use regex_lite::Regex;
use sprintf::sprintf;

use super::machine::Machine;
use super::memory::{Address, decode};
use super::thread::Thread;

impl Thread<'_> {
    /// Takes generic addresses, and returns how many values it has read.
    pub fn printf(&mut self, format: u64, mut values: u64, machine: &mut Machine) -> Result<u32> {
        let (format, mut count) = (self.string(format, machine)?, 0);
        for piece in Regex::new(r"([^%]+)|%(%)|(%[-+ #0-9.]*)(l*)(.?)")?.captures_iter(&format) {
            if let Some(text) = piece.get(1).or(piece.get(2)) {
                machine.printed += text.as_str();
                continue;
            }
            let (conversion, specifier) = (&piece[5], format!("{}{}", &piece[3], &piece[5]));
            let size = if piece[4].is_empty() && "diuxXoc".contains(conversion) { 4 } else { 8 };
            values = values.next_multiple_of(size);
            let bits = decode(self.bytes(machine, Address::from_generic(values), size, size)?) as u64;
            (values, count) = (values + size, count + 1);
            let text = match conversion {
                "d" | "i" => sprintf!(&specifier, if size == 4 { (bits as i32).into() } else { bits as i64 }),
                "u" | "x" | "X" | "o" => sprintf!(&specifier, bits),
                "c" => sprintf!(&specifier, char::from(bits as u8)),
                "e" | "f" | "g" => sprintf!(&specifier, f64::from_bits(bits)),
                "s" => sprintf!(&specifier, self.string(bits, machine)?),
                _ => bail!("`{}` is not emulated", &piece[0]),
            };
            machine.printed += &text?;
        }
        Ok(count)
    }

    fn string(&mut self, start: u64, machine: &mut Machine) -> Result<String> {
        let mut bytes = Vec::new();
        loop {
            match self.bytes(machine, Address::from_generic(start + bytes.len() as u64), 1, 1)?[0] {
                0 => return Ok(String::from_utf8(bytes)?),
                byte => bytes.push(byte),
            }
        }
    }
}
