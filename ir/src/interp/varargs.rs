//! Variadic arguments.
//!
//! clang expands `va_arg` into code that reads the target's `va_list`. So the interpreter fills in a real one, which
//! says that the registers are used up: every argument then comes from one area, laid out like the caller's stack.

use super::datum::Datum;
use super::halt::{Step, undefined};
use super::machine::Interpreter;
use super::memory::Kind;
use crate::{Align, FloatKind, Layout, Module, Param, Type};

/// What differs between the C libraries of the targets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Abi {
    X86_64,
    AArch64,
    /// A `va_list` is a pointer to naturally aligned arguments.
    Ptx,
}

impl Abi {
    pub fn of(module: &Module) -> Self {
        let triple = module.triple.as_ref().map_or(std::env::consts::ARCH, |(triple, _)| triple);
        match triple.split('-').next() {
            Some("aarch64" | "arm64") => Self::AArch64,
            Some("nvptx64") => Self::Ptx,
            _ => Self::X86_64,
        }
    }

    pub fn long_double(self) -> FloatKind {
        match self {
            Self::X86_64 => FloatKind::Fp80,
            Self::AArch64 => FloatKind::Fp128,
            Self::Ptx => FloatKind::Double,
        }
    }

    /// The words of a `va_list` whose next argument is at `area`.
    fn list(self, area: u64) -> Vec<u64> {
        const GP_OFFSET_END: u64 = 48;
        const FP_OFFSET_END: u64 = 176;
        match self {
            Self::X86_64 => vec![GP_OFFSET_END | FP_OFFSET_END << 32, area, 0],
            Self::AArch64 => vec![area, 0, 0, 0],
            Self::Ptx => vec![area],
        }
    }

    /// Where `list` keeps the address of the next argument.
    pub fn cursor_in(self, list: u64) -> u64 {
        if self == Self::X86_64 { list.wrapping_add(8) } else { list }
    }

    /// Steps over an argument, and returns where it starts.
    fn take_slot(self, cursor: &mut u64, Layout { size, align }: Layout) -> u64 {
        let unit = if self == Self::Ptx { Align::ONE } else { Align::at_least(8) };
        let start = cursor.checked_next_multiple_of(align.max(unit).bytes()).unwrap_or(0);
        *cursor = start.saturating_add(unit.round_up(size));
        start
    }
}

impl Interpreter<'_> {
    /// Copies the arguments into a new object.
    pub(super) fn lay_out_variadic(&mut self, params: &[Param], leaves: &[Datum]) -> Step<u64> {
        let data_layout = &self.module.data_layout;
        let layout_of = |param: &Param| param.byval.unwrap_or_else(|| param.shape.layout(data_layout));
        let mut size = 0;
        let offsets: Vec<u64> = params.iter().map(|param| self.abi.take_slot(&mut size, layout_of(param))).collect();
        let align = params.iter().map(|param| layout_of(param).align).fold(Align::at_least(16), Align::max);
        let area = self.memory.allocate(Layout { size, align }, Kind::Stack)?;

        let mut leaves = leaves.iter();
        for (param, offset) in params.iter().zip(offsets) {
            for (leaf, datum) in param.shape.leaves().into_iter().zip(&mut leaves) {
                let at = area + offset + leaf.offset;
                match param.byval {
                    Some(object) => self.memory.copy(at, datum.word("a byval argument")?, object.size)?,
                    None => self.memory.store(leaf.ty, datum, at, Align::ONE)?,
                }
            }
        }
        Ok(area)
    }

    pub(super) fn va_start(&mut self, list: u64) -> Step {
        let area = self.frame().variadic.ok_or_else(|| undefined("va_start in a function that is not variadic"))?;
        let bytes: Vec<u8> = self.abi.list(area).into_iter().flat_map(u64::to_le_bytes).collect();
        self.memory.write(list, &bytes)
    }

    pub(super) fn va_copy(&mut self, to: u64, from: u64) -> Step {
        self.memory.copy(to, from, 8 * self.abi.list(0).len() as u64)
    }

    pub(super) fn va_arg(&mut self, list: u64, ty: Type) -> Step<Datum> {
        let mut cursor = self.memory.load_word(self.abi.cursor_in(list))?;
        let argument = self.next_variadic(&mut cursor, ty)?;
        self.memory.store_word(self.abi.cursor_in(list), cursor)?;
        Ok(argument)
    }

    pub(super) fn next_variadic(&self, cursor: &mut u64, ty: Type) -> Step<Datum> {
        self.memory.load(ty, self.abi.take_slot(cursor, self.module.data_layout.layout_of(ty)), Align::ONE)
    }
}
