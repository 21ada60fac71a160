//! The constraints and modifiers of inline assembly, in AT&T's syntax and in Intel's.

use ir::Value;
use ir::asm::Dialect;
use isel::code::SymbolNames;
use isel::machine::{Address, Bank, Base, Choice, Cond, Operand, PhysReg, Reg, RegSet, Syntax};

use super::regs::*;
use super::select::address;
use super::{Form, Selector, X86_64, forms};

/// An `n` before a name gives the inverse.
const CONDITIONS: [(&str, Cond); 14] = [
    ("o", cc::OVERFLOW),
    ("b", cc::BELOW),
    ("c", cc::CARRY),
    ("ae", cc::ABOVE_OR_EQUAL),
    ("e", cc::EQUAL),
    ("z", cc::EQUAL),
    ("be", cc::BELOW_OR_EQUAL),
    ("a", cc::ABOVE),
    ("s", cc::SIGN),
    ("p", cc::PARITY),
    ("l", cc::LESS),
    ("ge", cc::LESS.inverse()),
    ("le", cc::GREATER.inverse()),
    ("g", cc::GREATER),
];

/// Those whose second byte has a name.
const FIRST_FOUR: RegSet = RegSet::first(Bank::Int, 4);

impl Syntax for X86_64 {
    const STATEMENT: &'static Form = &forms::STATEMENT;

    fn choice(code: &str) -> Option<Choice> {
        let only = |reg: PhysReg| Choice::Registers(reg.into());
        Some(match code {
            "r" | "q" | "l" => Choice::Registers(ALL.in_bank(Bank::Int)),
            "R" => Choice::Registers(RegSet::first(Bank::Int, 8)),
            "Q" => Choice::Registers(FIRST_FOUR),
            "x" | "v" => Choice::Registers(ALL.in_bank(Bank::Float)),
            "a" => only(RAX),
            "b" => only(RBX),
            "c" => only(RCX),
            "d" => only(RDX),
            "S" => only(RSI),
            "D" => only(RDI),
            "^Yz" => only(XMM0),
            "f" => Choice::Stacked(None),
            "t" | "{st}" => Choice::Stacked(Some(0)),
            "u" => Choice::Stacked(Some(1)),
            "I" => Choice::Number(|number| (0..32).contains(&number)),
            "J" => Choice::Number(|number| (0..64).contains(&number)),
            "K" => Choice::Number(|number| i8::try_from(number).is_ok()),
            "L" => Choice::Number(|number| matches!(number, 0xff | 0xffff | 0xffff_ffff)),
            "M" => Choice::Number(|number| (0..4).contains(&number)),
            "N" => Choice::Number(|number| u8::try_from(number).is_ok()),
            "O" => Choice::Number(|number| (0..128).contains(&number)),
            "e" => Choice::Number(|number| i32::try_from(number).is_ok()),
            "Z" => Choice::Number(|number| u32::try_from(number).is_ok()),
            "^Ws" => Choice::Symbol,
            _ => return named(code.strip_prefix('{')?.strip_suffix('}')?),
        })
    }

    fn fixed_address(sel: &Selector, pointer: Value) -> Option<Address> {
        sel.slot(pointer).or_else(|| address::symbol(sel, pointer))
    }

    fn read_flag(sel: &mut Selector, cond: Cond) -> Reg {
        let bit = sel.emit(&forms::SETCC, (cond,));
        sel.emit(&forms::MOVZX8, (bit,))
    }

    fn spell(operand: Operand, modifier: Option<char>, dialect: Dialect, names: &dyn SymbolNames) -> Option<String> {
        let (sigil, number_sigil, address_sigil) =
            if dialect == Dialect::Intel { ("", "", "offset ") } else { ("%", "$", "$") };
        let symbol = |symbol, offset: i64| match offset {
            0 => names.spelling(symbol).to_owned(),
            _ => format!("{}{offset:+}", names.spelling(symbol)),
        };
        let memory = |displacement: &str, base: &str| match dialect {
            // A template may put a number of its own in front.
            Dialect::Plain if displacement == "0" => format!("(%{base})"),
            Dialect::Plain => format!("{displacement}(%{base})"),
            Dialect::Intel => format!("[{base} + {displacement}]"),
        };
        let is_size = matches!(modifier, None | Some('b' | 'h' | 'w' | 'k' | 'q'));
        Some(match (operand, modifier) {
            (Operand::Register(reg, _), Some('a')) => memory("0", &register_name(reg, 64)?),
            (Operand::Register(reg, _), Some('A')) => format!("*{sigil}{}", register_name(reg, 64)?),
            (Operand::Register(reg, _), Some('V')) => register_name(reg, 64)?,
            (Operand::Register(reg, _), Some('h')) => format!("{sigil}{}", high_byte_name(reg)?),
            (Operand::Register(reg, bits), _) => {
                let sizes = [('b', 8), ('w', 16), ('k', 32), ('q', 64), ('x', 128), ('t', 256), ('g', 512)];
                let asked = |letter| sizes.iter().find(|size| size.0 == letter).map(|size| size.1);
                format!("{sigil}{}", register_name(reg, modifier.map_or(Some(bits), asked)?)?)
            }
            (Operand::Stacked(index), None) => format!("{sigil}st({index})"),
            (Operand::Number(number), _) if is_size => format!("{number_sigil}{number}"),
            (Operand::Number(number), Some('c' | 'p' | 'P' | 'a')) => number.to_string(),
            (Operand::Number(number), Some('n')) => number.wrapping_neg().to_string(),
            (Operand::Symbol(name, offset), _) if is_size => format!("{address_sigil}{}", symbol(name, offset)),
            (Operand::Symbol(name, offset), Some('c' | 'p' | 'P' | 'l')) => symbol(name, offset),
            (Operand::Symbol(name, offset), Some('a')) => memory(&symbol(name, offset), "rip"),
            (Operand::Memory(address), _) if is_size || matches!(modifier, Some('a' | 'H' | 'P')) => {
                let offset = i64::from(address.offset) + if modifier == Some('H') { 8 } else { 0 };
                match address.base {
                    Base::Symbol(reference) if modifier == Some('P') => symbol(reference.symbol, offset),
                    Base::Symbol(reference) => memory(&symbol(reference.symbol, offset), "rip"),
                    Base::Reg(base) => memory(&offset.to_string(), &register_name(base.physical()?, 64)?),
                    // The frame is not laid out yet, so the template is only being tried.
                    _ => String::new(),
                }
            }
            _ => return None,
        })
    }

    fn leave_with(reg: PhysReg, number: usize, label: &str) -> String {
        format!("\tmovl ${number}, %{}\n\tjmp {label}\n", register_name(reg, 32).unwrap_or_default())
    }
}

/// What stands between braces.
fn named(name: &str) -> Option<Choice> {
    if let Some(condition) = name.strip_prefix("@cc") {
        let find = |name| CONDITIONS.iter().find(|known| known.0 == name).map(|known| known.1);
        return find(condition).or_else(|| Some(find(condition.strip_prefix('n')?)?.inverse())).map(Choice::Flag);
    }
    if let Some(index) = name.strip_prefix("st(") {
        return Some(Choice::Stacked(Some(index.strip_suffix(')')?.parse().ok().filter(|&index| index < 8)?)));
    }
    let has_name = |&reg: &PhysReg| {
        [8, 16, 32, 64, 256, 512].iter().any(|&bits| register_name(reg, bits).as_deref() == Some(name))
    };
    let high_byte = || FIRST_FOUR.iter().find(|&reg| high_byte_name(reg).as_deref() == Some(name));
    ALL.iter().find(has_name).map(|reg| Choice::Registers(reg.into())).or_else(|| high_byte().map(Choice::Fragment))
}

fn register_name(reg: PhysReg, bits: u32) -> Option<String> {
    let number = reg.number();
    let word = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(usize::from(number));
    Some(match (reg.bank(), word, bits) {
        (Bank::Float, _, ..=128) => format!("xmm{number}"),
        (Bank::Float, _, 256) => format!("ymm{number}"),
        (Bank::Float, ..) => format!("zmm{number}"),
        (_, _, 65..) => return None,
        (_, Some(word), ..=8) => format!("{}l", word.trim_end_matches('x')),
        (_, Some(word), 16) => word.to_string(),
        (_, Some(word), 32) => format!("e{word}"),
        (_, Some(word), _) => format!("r{word}"),
        (_, None, ..=8) => format!("r{number}b"),
        (_, None, 16) => format!("r{number}w"),
        (_, None, 32) => format!("r{number}d"),
        (_, None, _) => format!("r{number}"),
    })
}

fn high_byte_name(reg: PhysReg) -> Option<String> {
    register_name(reg, 8).filter(|_| FIRST_FOUR.contains(reg)).map(|low| low.replace('l', "h"))
}
