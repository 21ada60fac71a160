//! A small, fast compiler back end for LLVM IR text: to assembly, to object files, or into this process's memory.
//!
//! ```
//! let text = "
//!     define i32 @twice(i32 %x) {
//!       %sum = add i32 %x, %x
//!       ret i32 %sum
//!     }";
//! let options = minicc::Options::default();
//! assert!(minicc::compile_to_assembly("twice.ll", text, &options)?.contains("twice:"));
//!
//! let mut jit = minicc::Jit::new(options);
//! // SAFETY: The module has no constructors or destructors, and `twice` has this signature.
//! let twice: extern "C" fn(i32) -> i32 = unsafe {
//!     jit.add("twice.ll", text)?;
//!     std::mem::transmute(jit.lookup("twice").unwrap())
//! };
//! assert_eq!(twice(21), 42);
//! # Ok::<(), minicc::Error>(())
//! ```
//!
//! The target is the module's, or else the host. Functions compile in parallel on the current
//! [rayon](https://docs.rs/rayon) pool, and the output does not depend on its size.

#![warn(missing_docs)]

/// For the `minicc` binary alone; no part of the library's interface.
#[doc(hidden)]
pub mod cli;

mod driver;
mod error;
mod jit;
mod options;
mod triple;

pub use error::Error;
pub use jit::{Jit, ModuleHandle};
pub use options::{OptLevel, Options};

use targets::Compiler;

/// Compiles a module to a position-independent ELF object file. `name` is what errors call the text.
pub fn compile_to_object(name: &str, text: impl Into<Vec<u8>>, options: &Options) -> Result<Vec<u8>, Error> {
    let mut driver = options.driver()?;
    let mut module = driver.parse(name.to_owned(), text.into())?;
    driver.generate(&mut module, Compiler::object)
}

/// Compiles a module to position-independent assembly for GNU as. `name` is what errors call the text.
pub fn compile_to_assembly(name: &str, text: impl Into<Vec<u8>>, options: &Options) -> Result<String, Error> {
    let mut driver = options.driver()?;
    let mut module = driver.parse(name.to_owned(), text.into())?;
    driver.generate(&mut module, Compiler::assembly)
}
