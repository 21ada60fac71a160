//! Instructions in the GNU assembler's syntax.

use std::fmt::{Display, Formatter, Result, Write};

use ir::Signedness;
use isel::code::{Reference, SymbolNames, Via};
use isel::machine::{Address, AddressMode, Arg, Bank, Base, Listing, Reg, RegType};

use super::encoding::{self, Encoding, number};
use super::operand::{self, Extension, Operand, Shift, Syntax};
use super::regs::{SP, cc};
use super::{AArch64, Inst};

/// Displays as the instruction's line.
pub struct Line<'a> {
    pub listing: &'a Listing<AArch64>,
    pub names: &'a dyn SymbolNames,
    pub inst: &'a Inst,
}

/// The letter of a scalar register, or of a lane.
pub fn prefix(ty: RegType) -> char {
    match ty.bank {
        Bank::Int => ['w', 'x'][usize::from(ty.bits > 32)],
        Bank::Float => ['b', 'h', 's', 'd', 'q'][(ty.bits / 8).ilog2() as usize],
    }
}

pub fn arrangement(bits: u8, unit: u8) -> impl Display {
    std::fmt::from_fn(move |out| write!(out, "{}{}", bits / unit, prefix(RegType::float(unit))))
}

fn scalar(reg: Option<Reg>, ty: RegType) -> impl Display {
    std::fmt::from_fn(move |out| match reg {
        Some(reg) if reg == SP.into() => out.write_str("sp"),
        Some(reg) => write!(out, "{}{}", prefix(ty), number(reg)),
        None => write!(out, "{}zr", prefix(ty)),
    })
}

fn pointer(reg: Reg) -> impl Display {
    scalar(Some(reg), RegType::int(64))
}

impl Display for Line<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        if let Some((Operand::Descriptor, Some(Arg::Symbol(reference)))) = encoding::operands(self.inst).last() {
            writeln!(out, "\t.tlsdesccall {}", self.names.spelling(reference.symbol))?;
        }
        // Features differ between functions, and the assembler starts with none.
        if matches!(self.inst.form.encoding.operands.last(), Some(Operand::Ordering { .. })) {
            out.write_str("\t.arch_extension lse\n")?;
        }
        out.write_char('\t')?;
        self.mnemonic(out)?;
        let mut separator = " ";
        for (operand, arg) in encoding::operands(self.inst) {
            use Operand::*;
            match (operand, arg) {
                (Implicit(_) | BranchCond | ZeroCond | Ordering { .. } | Descriptor, _) => continue,
                (HalfShift, Some(Arg::Imm(0))) => continue,
                (Lane | SourceLane, _) => {}
                _ => out.write_str(std::mem::replace(&mut separator, ", "))?,
            }
            self.operand(out, operand, arg)?;
        }
        out.write_char('\n')
    }
}

impl Line<'_> {
    fn mnemonic(&self, out: &mut Formatter) -> Result {
        let encoding = &self.inst.form.encoding;
        let stem = encoding.mnemonic;
        let mut insert = |at: usize, letters: &str| write!(out, "{}{letters}{}", &stem[..at], &stem[at..]);
        for (operand, arg) in encoding::operands(self.inst) {
            match (operand, arg) {
                (Operand::BranchCond, Some(Arg::Cond(cond))) => {
                    return write!(out, "b.{}", cc::NAMES[usize::from(cond.0)]);
                }
                (Operand::ZeroCond, Some(Arg::Cond(cond))) if cond != cc::IS_ZERO => return insert(2, "n"),
                (Operand::Memory, Some(Arg::Mem(at))) if operand::is_unscaled(at, encoding.unit_bytes()) => {
                    return insert(2, "u");
                }
                (Operand::Ordering { .. }, Some(Arg::Imm(bits))) => {
                    return insert(stem.len() - usize::from(encoding.unit < 32), ["", "a", "l", "al"][bits as usize]);
                }
                _ => {}
            }
        }
        out.write_str(stem)
    }

    fn operand(&self, out: &mut Formatter, operand: Operand, arg: Option<Arg>) -> Result {
        let Encoding { bits, unit, .. } = self.inst.form.encoding;
        match (operand, arg) {
            (Operand::Literal(text), _) => out.write_str(text),
            (Operand::Register { role, syntax, .. }, Some(arg)) => {
                let (reg, ty) = (encoding::register(arg), operand::register_type(role, bits));
                match (syntax, reg.map(number)) {
                    (Syntax::Vector, Some(number)) => write!(out, "v{number}.{}", arrangement(ty.bits, unit)),
                    (Syntax::Widened, Some(number)) => write!(out, "v{number}.{}", arrangement(ty.bits, 2 * unit)),
                    (Syntax::OneLane, _) => scalar(reg, RegType::float(unit)).fmt(out),
                    (Syntax::Element, Some(number)) => write!(out, "v{number}.{}", prefix(RegType::float(unit))),
                    (Syntax::Table, Some(number)) => write!(out, "{{v{number}.16b}}"),
                    _ => scalar(reg, ty).fmt(out),
                }
            }
            (_, Some(Arg::Imm(value))) => immediate(out, operand, value),
            (_, Some(Arg::Mem(address))) => self.address(out, operand, address),
            (_, Some(Arg::Cond(cond))) => out.write_str(cc::NAMES[usize::from(cond.0)]),
            (_, Some(Arg::Block(label))) => self.listing.label_name(label).fmt(out),
            (_, Some(Arg::Symbol(reference))) => out.write_str(self.names.spelling(reference.symbol)),
            _ => unreachable!("{arg:?} does not fit {operand:?}"),
        }
    }

    fn address(&self, out: &mut Formatter, operand: Operand, address: Address) -> Result {
        let Address { base, index, scale, offset, mode } = address;
        let Base::Reg(base) = base else {
            return match index {
                Some(page) => write!(out, "[{}, {}]", pointer(page), self.symbol(operand, address)),
                None => self.symbol(operand, address).fmt(out),
            };
        };
        write!(out, "[{}", pointer(base))?;
        match (index, mode) {
            (Some(index), AddressMode::Extended(signedness)) => {
                write!(out, ", w{}, {}xtw", number(index), if signedness == Signedness::Signed { 's' } else { 'u' })?;
            }
            (Some(index), _) => write!(out, ", {}{}", pointer(index), if scale > 1 { ", lsl" } else { "" })?,
            (_, AddressMode::PreIndexed) => return write!(out, ", #{offset}]!"),
            (_, AddressMode::PostIndexed) => return write!(out, "], #{offset}"),
            _ if offset != 0 => write!(out, ", #{offset}")?,
            _ => {}
        }
        if scale > 1 { write!(out, " #{}]", scale.ilog2()) } else { out.write_char(']') }
    }

    /// The part of an address that `operand` asks for.
    fn symbol(&self, operand: Operand, Address { base, offset, .. }: Address) -> impl Display {
        std::fmt::from_fn(move |out| {
            let [page, low] = match if let Base::Symbol(Reference { via, .. }) = base { via } else { Via::Direct } {
                Via::Direct | Via::Plt => ["", ":lo12:"],
                Via::Got => [":got:", ":got_lo12:"],
                Via::TlsGot => [":gottprel:", ":gottprel_lo12:"],
                Via::TlsOffset => [":tprel_hi12:", ":tprel_lo12_nc:"],
                Via::TlsDynamic => [":tlsdesc:", ":tlsdesc_lo12:"],
            };
            out.write_str(if matches!(operand, Operand::Page | Operand::HighBits) { page } else { low })?;
            match base {
                Base::Symbol(reference) => out.write_str(self.names.spelling(reference.symbol))?,
                Base::Data(id) => self.listing.data_name(id).fmt(out)?,
                _ => unreachable!("{base:?} is no machine address"),
            }
            if offset == 0 { Ok(()) } else { write!(out, "{offset:+}") }
        })
    }
}

fn immediate(out: &mut Formatter, operand: Operand, value: i64) -> Result {
    match operand {
        Operand::Addend if value >> 12 != 0 => write!(out, "#{}, lsl #12", value >> 12),
        Operand::Mask => write!(out, "#{value:#x}"),
        Operand::Prefetch => {
            let (access, policy) = (["pld", "pst"][value as usize >> 4], ["keep", "strm"][value as usize & 1]);
            write!(out, "{access}l{}{policy}", (value >> 1 & 3) + 1)
        }
        Operand::HalfShift => write!(out, "lsl #{value}"),
        Operand::SmallFloat => write!(out, "#{:?}", f64::from_bits(value as u64)),
        Operand::Shifted => write!(out, "{} #{}", Shift::NAMES[value as usize >> 6], value & 63),
        Operand::Extended if value & 7 == 0 => out.write_str(Extension::NAMES[value as usize >> 3]),
        Operand::Extended => write!(out, "{} #{}", Extension::NAMES[value as usize >> 3], value & 7),
        Operand::Lane | Operand::SourceLane => write!(out, "[{value}]"),
        _ => write!(out, "#{value}"),
    }
}
