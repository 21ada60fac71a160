//! A statement of inline assembly whose operands have their places, and its text.

use std::fmt::Write;

use ir::asm::{Dialect, Piece, pieces};
use ir::{Loc, Symbol, Value};

use super::{Address, Cond, Form, PhysReg, Reg, RegSet, Selector};
use crate::Target;
use crate::code::SymbolNames;

/// What inline assembly looks like on a target.
pub trait Syntax: Target {
    /// Takes the statement's number and a guess at how many instructions it has, and then any registers.
    const STATEMENT: &'static Form<Self::Encoding>;

    /// What a constraint's code allows. The selector itself knows `i`, `n`, `s`, `m`, `o`, `p`, `g` and `X`.
    fn choice(code: &str) -> Option<Choice>;

    /// The address in `pointer`, if an operand can name it without a register.
    fn fixed_address(sel: &Selector<Self>, pointer: Value) -> Option<Address>;

    /// Gives a word that is 1 if the condition holds, and else 0.
    fn read_flag(sel: &mut Selector<Self>, cond: Cond) -> Reg;

    /// `None` if the modifier does not apply to the operand.
    fn spell(operand: Operand, modifier: Option<char>, dialect: Dialect, names: &dyn SymbolNames) -> Option<String>;

    /// Lines that put `number` in `reg`, without a change to the flags, and jump to `label`.
    fn leave_with(reg: PhysReg, number: usize, label: &str) -> String;
}

#[derive(Clone, Copy)]
pub enum Choice {
    Registers(RegSet),
    /// A part of a register that may be clobbered, but holds no operand.
    Fragment(PhysReg),
    /// This place on a register stack, or else any.
    Stacked(Option<usize>),
    Flag(Cond),
    Memory,
    /// The operand is the address of memory.
    Pointer,
    /// A constant that passes this test.
    Number(fn(i64) -> bool),
    Symbol,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// With the bits of its value.
    Register(PhysReg, u32),
    Stacked(usize),
    Memory(Address),
    Number(i64),
    Symbol(Symbol, i64),
    /// Of an `asm goto`, from one.
    Label(usize),
    /// What no template can name, such as a flag.
    Unspoken,
}

pub struct Statement {
    pub template: String,
    pub dialect: Dialect,
    pub operands: Vec<Operand>,
    /// For an `asm goto`, the register that says where it went.
    pub exit: Option<PhysReg>,
    /// All that it reads or writes.
    pub registers: RegSet,
    pub loc: Loc,
}

impl Statement {
    /// `unique` differs for each copy of each statement. The error says what is wrong with the template.
    pub(super) fn write<T: Syntax>(
        &self,
        unique: u64,
        names: &dyn SymbolNames,
        text: &mut String,
    ) -> Result<(), String> {
        let label = |number: usize| format!(".LBBgoto{unique}_{number}");
        let is_intel = self.dialect == Dialect::Intel;
        text.push_str(if is_intel { "#APP\n\t.intel_syntax noprefix\n\t" } else { "#APP\n\t" });
        let mut variant = None;
        for piece in pieces(&self.template) {
            match piece {
                Piece::Variants('{') => variant = Some(0),
                Piece::Variants('|') if let Some(number) = &mut variant => *number += 1,
                Piece::Variants('}') if variant.is_some() => variant = None,
                _ if variant.is_some_and(|number| number != self.dialect as usize) => {}
                Piece::Variants(mark) => text.push(mark),
                Piece::Text(plain) => text.push_str(plain),
                Piece::Unique => _ = write!(text, "{unique}"),
                Piece::Operand(index, modifier) if let Some(&operand) = self.operands.get(index) => {
                    let spelled = match operand {
                        Operand::Label(number) => Some(label(number)),
                        _ => T::spell(operand, modifier, self.dialect, names),
                    };
                    let modifier = modifier.map(|letter| format!(" with the modifier '{letter}'")).unwrap_or_default();
                    *text += &spelled.ok_or_else(|| format!("the template cannot name operand {index}{modifier}"))?;
                }
                Piece::Operand(..) | Piece::Malformed => {
                    return Err("the template has a `$` that names no operand".into());
                }
            }
        }
        text.push_str(if is_intel { "\n\t.att_syntax prefix\n#NO_APP\n" } else { "\n#NO_APP\n" });

        if let Some(reg) = self.exit {
            let count = self.operands.iter().filter(|operand| matches!(operand, Operand::Label(_))).count();
            for number in 0..=count {
                _ = write!(text, "{}:\n{}", label(number), T::leave_with(reg, number, &label(count + 1)));
            }
            _ = writeln!(text, "{}:", label(count + 1));
        }
        Ok(())
    }
}
