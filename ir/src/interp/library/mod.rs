//! The outside functions that a program may call. They work on the interpreter's memory, and call no host code.
//!
//! [`LibcFn`], [`StringFn`] and [`Routine`] list them. Calling any other is an error that names it.

mod arithmetic;
mod libc;
mod numerals;
mod printf;
mod strings;

use arithmetic::Routine;
use libc::LibcFn;
pub(super) use libc::Stream;
use strings::StringFn;

use super::calls::Data;
use super::datum::Datum;
use super::halt::{Step, signature_mismatch, undefined};
use super::machine::Interpreter;
use super::varargs::Abi;
use crate::{ApInt, Shape, Signature};

#[derive(Clone)]
pub(super) enum LibraryFn {
    Libc(LibcFn),
    String(StringFn),
    Arithmetic(Routine),
}

impl LibraryFn {
    pub fn named(name: &str, abi: Abi) -> Option<Self> {
        let libc = name.parse().map(Self::Libc).or_else(|_| name.parse().map(Self::String));
        libc.ok().or_else(|| Routine::named(name, abi).map(Self::Arithmetic))
    }
}

/// The arguments of a function that takes only integers and pointers before any `...`.
#[derive(Clone, Copy)]
struct Args<'a> {
    site: &'a Signature,
    data: &'a [Datum],
}

impl Args<'_> {
    fn word(self, index: usize) -> Step<u64> {
        let is_scalar = |index: usize| self.site.params[index].shape.as_value().is_some_and(|ty| !ty.is_vector());
        if index >= self.site.params.len() || !(0..=index).all(is_scalar) {
            return Err(signature_mismatch());
        }
        self.data[index].word("an argument")
    }
}

impl Interpreter<'_> {
    pub(super) fn call_library(&mut self, function: LibraryFn, site: &Signature, data: &[Datum]) -> Step<Data> {
        let word = match function {
            // These stand for instructions after legalization, so poison passes through them.
            LibraryFn::Arithmetic(routine) => return self.call_routine(&routine, site, data),
            _ if data.iter().any(Datum::has_poison) => return Err(undefined("an argument of libc is poison")),
            LibraryFn::Libc(function) => self.call_libc(function, Args { site, data })?,
            LibraryFn::String(function) => self.call_string(function, Args { site, data })?,
        };
        // After `longjmp`, the call that gets the result is another.
        let Some(frame) = self.frames.last() else { return Ok(Data::new()) };
        let mut types = frame.func.results(frame.inst).map(|result| frame.func.ty(result));
        match (types.next(), types.next(), &site.result.shape) {
            (None, ..) => Ok(Data::new()),
            (Some(ty), None, Shape::Void | Shape::Value(_)) if ty.is_int() || ty.is_ptr() => {
                Ok([ApInt::new(ty.bits(), word).into()].into_iter().collect())
            }
            _ => Err(signature_mismatch()),
        }
    }
}
