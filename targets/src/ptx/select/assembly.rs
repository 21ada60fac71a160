//! Inline PTX. Its template is copied out with a register or a number in place of each `$n`.

use ir::asm::{Piece, pieces};
use ir::{Diagnostic, InlineAsm, InstId, Result, Type, Value};
use isel::legality::Legality;
use isel::machine::{Arg, Reg, RegType};

use super::{casts, operand, statement};
use crate::ptx::Selector;
use crate::ptx::forms::{MOV, OPAQUE};

/// An output, and the register that the template writes it to.
struct Output {
    value: Value,
    class: Type,
    reg: Reg,
}

pub fn inline(sel: &mut Selector, inst: InstId, asm: &InlineAsm) -> Result<()> {
    let func = sel.func;
    let refuse = |what: String| Diagnostic::unsupported(func.loc(inst), what);
    let (mut inputs, mut results) = (func.args(inst).iter().copied(), func.results(inst));
    let (mut args, mut outputs, mut setup) = (Vec::new(), Vec::<Output>::new(), String::new());
    for constraint in asm.operands().map(|constraint| constraint.text) {
        let bad = || refuse(format!("the constraint `{constraint}` on this operand"));
        // An empty template only hides values from the optimizer, and portable code says `r` for any of them.
        let widened = |codes: &str| if asm.is_empty() { format!("{codes}brfldh") } else { codes.to_owned() };
        if let Some(codes) = constraint.strip_prefix('=') {
            let value = results.next().filter(|_| !codes.contains('*')).ok_or_else(bad)?;
            let class = class_for(sel, &widened(codes), value).ok_or_else(bad)?;
            let reg = sel.new_reg(RegType::of(class));
            outputs.push(Output { value, class, reg });
            args.push(Arg::Def(reg));
        } else if let Ok(index) = constraint.parse::<usize>() {
            let (value, output) = inputs.next().zip(outputs.get(index)).ok_or_else(bad)?;
            let class = Some(output.class).filter(|_| func.ty(value) == func.ty(output.value)).ok_or_else(bad)?;
            // The template reads and writes one register, so that starts as a copy of the input.
            setup += &format!("{} ${index}, ${};\n", MOV.of(class).encoding, args.len());
            args.push(pass(sel, value, class).into());
        } else {
            let value = inputs.next().ok_or_else(bad)?;
            args.push(input(sel, &widened(constraint), value).ok_or_else(bad)?);
        }
    }
    if inputs.next().is_some() || results.next().is_some() {
        return Err(refuse(format!("the constraint string {:?} on these operands", asm.constraints)));
    }
    let is_valid = |piece| match piece {
        Piece::Text(_) | Piece::Unique | Piece::Variants(_) => true,
        Piece::Operand(index, modifier) => index < args.len() && modifier.is_none(),
        Piece::Malformed => false,
    };
    if !pieces(&asm.template).all(is_valid) {
        return Err(Diagnostic::new(func.loc(inst), "the template has a `$` that names no operand"));
    }

    statement(sel, &OPAQUE, &(setup + &asm.template), &args);
    for Output { value, class, reg } in outputs {
        let part = sel.target.abi_parts(func.ty(value))[0];
        let (known_as, reg) = (sel.parts(value)[0], casts::reinterpret(sel, reg, class, part));
        sel.alias(known_as, reg);
    }
    Ok(())
}

fn input(sel: &mut Selector, codes: &str, value: Value) -> Option<Arg> {
    if codes.contains(['n', 'i']) && sel.func.as_int(value).is_some() {
        return Some(operand::of(sel, value)).filter(|arg| matches!(arg, Arg::Imm(_)));
    }
    class_for(sel, codes, value).map(|class| pass(sel, value, class).into())
}

/// A type of the class that one of the codes names, and that the value fits.
fn class_for(sel: &Selector, codes: &str, value: Value) -> Option<Type> {
    let [part] = sel.target.abi_parts(sel.func.ty(value))[..] else { return None };
    let class = |code| match (code, part.bits()) {
        ('b', 1) => Some(Type::I1),
        ('c' | 'h', 8 | 16) => Some(Type::F16),
        ('r', 8..=32) if part.is_int() || part == Type::F32 => Some(Type::I32),
        ('f', 32) => Some(Type::F32),
        ('l' | 'N', 64) => Some(Type::I64),
        ('d', 64) => Some(Type::F64),
        _ => None,
    };
    codes.chars().find_map(class)
}

fn pass(sel: &mut Selector, value: Value, class: Type) -> Reg {
    let (reg, part) = (sel.parts(value)[0], sel.target.abi_parts(sel.func.ty(value))[0]);
    casts::reinterpret(sel, reg, part, class)
}
