//! A small, fast compiler back end: from LLVM IR text or a builder, to assembly, object files, PTX or this process's
//! memory. It needs no LLVM.
//!
//! | To | Use |
//! |---|---|
//! | get a [`Module`] | [`Module::parse`], or a [`builder::ModuleBuilder`] |
//! | choose a target, a CPU and costs | [`Options`] |
//! | get bytes or text | [`compile_to_object`], [`compile_to_assembly`] |
//! | run it here | [`Jit`] |
//!
//! ```
//! use minicc::{Jit, Module, Options};
//!
//! let module = Module::parse("twice.ll", "
//!     define i32 @twice(i32 %x) {
//!       %sum = add i32 %x, %x
//!       ret i32 %sum
//!     }")?;
//! let options = Options::default();
//! assert!(minicc::compile_to_assembly(module.clone(), &options)?.contains("twice:"));
//!
//! let mut jit = Jit::new(&options)?;
//! // SAFETY: The module has no constructors or destructors.
//! unsafe { jit.add(module) }?;
//! let twice = jit.function::<extern "C" fn(i32) -> i32>("twice")?;
//! // SAFETY: The function is defined for every argument.
//! assert_eq!(unsafe { twice.call(21) }, 42);
//! # Ok::<(), minicc::Error>(())
//! ```
//!
//! Bad input, and misuse of the builder, give an [`Error`]. Functions compile in parallel on the current
//! [rayon](https://docs.rs/rayon) pool, and the output does not depend on its size.
//!
//! The default feature `cli` is the `minicc` command, with its argument parser and its allocator. A library's user
//! leaves it out with `default-features = false`, and keeps its own allocator either way.

#![deny(missing_docs)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the command line uses more of the driver"))]

pub mod builder;

/// For the `minicc` binary alone; no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod driver;
mod error;
mod jit;
mod module;
mod options;
mod triple;
mod typed;

pub use error::Error;
pub use jit::{Jit, ModuleHandle};
pub use module::Module;
pub use options::{OptLevel, Options, Target};
pub use typed::{Function, FunctionType, NativeType};

use targets::Compiler;

/// Compiles a module to a position-independent ELF object file. PTX has none, and inline assembly that is not empty
/// needs [`compile_to_assembly`] and an assembler.
///
/// ```
/// let module = minicc::Module::parse("nothing.ll", "define void @nothing() { ret void }")?;
/// assert!(minicc::compile_to_object(module, &Default::default())?.starts_with(b"\x7fELF"));
/// # Ok::<(), minicc::Error>(())
/// ```
pub fn compile_to_object(module: Module, options: &Options) -> Result<Vec<u8>, Error> {
    let mut driver = options.driver()?;
    let mut module = driver.adopt(module)?;
    driver.generate(&mut module, Compiler::object)
}

/// Compiles a module to position-independent assembly for GNU as, or to PTX.
pub fn compile_to_assembly(module: Module, options: &Options) -> Result<String, Error> {
    let mut driver = options.driver()?;
    let mut module = driver.adopt(module)?;
    driver.generate(&mut module, Compiler::assembly)
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
