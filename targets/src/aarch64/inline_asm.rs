//! The constraints and modifiers of inline assembly.

use ir::Value;
use ir::asm::Dialect;
use isel::code::SymbolNames;
use isel::machine::{Address, Bank, Base, Choice, Cond, Operand, PhysReg, Reg, Syntax};

use super::immediates::{Recipe, is_addend, mask_fields};
use super::regs::{FP, LR, SP, cc, range};
use super::{AArch64, Form, Selector, forms};

impl Syntax for AArch64 {
    const STATEMENT: &'static Form = &forms::STATEMENT;

    fn choice(code: &str) -> Option<Choice> {
        Some(match code {
            // A register that holds zero does for the zero register.
            "r" | "z" | "Z" => Choice::Registers(range(Bank::Int, 0, 29)),
            "w" => Choice::Registers(range(Bank::Float, 0, 31)),
            "x" => Choice::Registers(range(Bank::Float, 0, 15)),
            "y" => Choice::Registers(range(Bank::Float, 0, 7)),
            "Q" => Choice::Memory,
            "I" => Choice::Number(|number| is_addend(number as u64)),
            "J" => Choice::Number(|number| is_addend(number.wrapping_neg() as u64)),
            "K" => Choice::Number(|number| u32::try_from(number).is_ok() && mask_fields(number as u64, 32).is_some()),
            "L" => Choice::Number(|number| mask_fields(number as u64, 64).is_some()),
            "M" => {
                Choice::Number(|number| u32::try_from(number).is_ok() && Recipe::of(number as u64).patches.is_empty())
            }
            "N" => Choice::Number(|number| Recipe::of(number as u64).patches.is_empty()),
            "S" => Choice::Symbol,
            _ => return named(code.strip_prefix('{')?.strip_suffix('}')?),
        })
    }

    /// The exclusive and ordered accesses take no offset.
    fn fixed_address(_: &Selector, _: Value) -> Option<Address> {
        None
    }

    fn read_flag(sel: &mut Selector, cond: Cond) -> Reg {
        sel.emit(&forms::CSET, (cond,))
    }

    fn spell(operand: Operand, modifier: Option<char>, dialect: Dialect, names: &dyn SymbolNames) -> Option<String> {
        Some(match (operand, modifier) {
            _ if dialect == Dialect::Intel => return None,
            (Operand::Register(reg, _), _) => match (reg.bank(), modifier, reg.number()) {
                (Bank::Int, None, number) => format!("x{number}"),
                (Bank::Int, Some('a'), number) => format!("[x{number}]"),
                (Bank::Float, None, number) => format!("v{number}"),
                (Bank::Int, Some(size @ ('w' | 'x')), number)
                | (Bank::Float, Some(size @ ('b' | 'h' | 's' | 'd' | 'q' | 'z')), number) => format!("{size}{number}"),
                _ => return None,
            },
            (Operand::Memory(Address { base: Base::Reg(base), .. }), None | Some('a')) => {
                format!("[x{}]", base.physical()?.number())
            }
            (Operand::Number(0), Some(size @ ('w' | 'x'))) => format!("{size}zr"),
            (Operand::Number(number), None | Some('c' | 'w' | 'x')) => number.to_string(),
            (Operand::Number(number), Some('n')) => number.wrapping_neg().to_string(),
            (Operand::Symbol(symbol, offset), None | Some('c')) => format!("{}{offset:+}", names.spelling(symbol)),
            _ => return None,
        })
    }

    fn leave_with(reg: PhysReg, number: usize, label: &str) -> String {
        format!("\tmov w{}, #{number}\n\tb {label}\n", reg.number())
    }
}

/// What stands between braces.
fn named(name: &str) -> Option<Choice> {
    let reg = match name {
        "@cccs" => return Some(Choice::Flag(cc::CARRY)),
        "@cccc" => return Some(Choice::Flag(cc::BORROW)),
        _ if let Some(condition) = name.strip_prefix("@cc") => {
            return cc::NAMES.iter().position(|&known| known == condition).map(|code| Choice::Flag(Cond(code as u8)));
        }
        "fp" => FP,
        "lr" => LR,
        "sp" => SP,
        _ => {
            let (size, number) = name.split_at_checked(1)?;
            let bank =
                if "xwr".contains(size) { Bank::Int } else { "vqdshbz".contains(size).then_some(Bank::Float)? };
            PhysReg::new(bank, number.parse().ok().filter(|&number| number < 32)?)
        }
    };
    Some(Choice::Registers(reg.into()))
}
