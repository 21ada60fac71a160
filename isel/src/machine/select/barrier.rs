//! Inline assembly with an empty template, which programs use to hide values and memory from the optimizer.
//!
//! It runs no instruction. Its inputs are computed, and each output is the input that it is tied to, or else arbitrary.

use ir::asm::Purpose;
use ir::{InlineAsm, InstId, Type, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::Native;
use crate::machine::{Arg, RegType};

struct Output<'a> {
    code: &'a str,
    /// An indirect output has none, and its memory stays as it is.
    result: Option<Value>,
    tied: Option<Value>,
}

impl<T: Native> Selector<'_, T> {
    /// Says whether that was enough. It needs no particular registers, and takes values of any size.
    pub(super) fn try_barrier(&mut self, inst: InstId, asm: &InlineAsm) -> bool {
        let outputs = self.read_constraints(inst, asm).filter(|outputs| outputs.iter().all(|it| self.can_give(it)));
        let Some(outputs) = outputs else { return false };
        for &input in self.func.args(inst).iter().filter(|&&input| self.func.as_constant(input).is_none()) {
            for part in self.parts(input) {
                self.effect(T::MARKER, (Arg::Use(part),));
            }
        }
        outputs.into_iter().for_each(|output| self.give(output));
        true
    }

    fn read_constraints<'c>(&self, inst: InstId, asm: &'c InlineAsm) -> Option<SmallVec<[Output<'c>; 2]>> {
        let (mut args, mut results) = (self.func.args(inst).iter().copied(), self.func.results(inst));
        let mut outputs = SmallVec::<[Output; 2]>::new();
        for constraint in asm.operands() {
            let code = constraint.codes(0).next()?;
            if constraint.purpose == Purpose::Output {
                let value = if constraint.is_indirect { args.next() } else { results.next() }?;
                outputs.push(Output { code, result: constraint.is_result().then_some(value), tied: None });
                continue;
            }
            let input = args.next()?;
            let same_register = || outputs.iter().position(|output| code.starts_with('{') && output.code == code);
            if let Some(index) = constraint.tie(0).or_else(same_register) {
                outputs.get_mut(index).filter(|output| output.result.is_none() == constraint.is_indirect)?.tied =
                    Some(input);
            }
        }
        (args.next().is_none() && results.next().is_none()).then_some(outputs)
    }

    fn can_give(&self, output: &Output) -> bool {
        let in_register = |ty| self.target.is_register_type(ty) && ty != Type::I1;
        match (output.result, output.tied.map(|input| self.func.ty(input))) {
            (None, _) => true,
            // A named register or a flag holds something that the program means to read.
            (Some(result), None) => in_register(self.func.ty(result)) && !output.code.starts_with('{'),
            (Some(result), Some(input)) => {
                let result = self.func.ty(result);
                result == input
                    || in_register(result) && in_register(input) && RegType::of(result).bank == RegType::of(input).bank
            }
        }
    }

    fn give(&mut self, output: Output) {
        match (output.result, output.tied) {
            (Some(result), Some(input)) => {
                let (known_as, parts) = (self.parts(result), self.parts(input));
                known_as.into_iter().zip(parts).for_each(|(known_as, part)| self.alias(known_as, part));
            }
            (Some(result), None) => {
                // Each use of an undefined register may see other bits, but all uses of this result see the same.
                let ty = RegType::of(self.func.ty(result));
                let (input, def) = (self.undefined(ty), self.new_reg(ty));
                self.effect(T::MARKER, (Arg::Tied { def, input },));
                self.define(result, def);
            }
            (None, _) => {}
        }
    }
}
