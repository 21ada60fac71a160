//! Builds a [`Module`](crate::Module) for a language's front end, without text.
//!
//! The operations are LLVM's, with LLVM's meaning, and have no flags: integers wrap, and floats follow IEEE 754.
//! [`Variable`]s take the place of phis. The optimizer turns them into SSA values.
//!
//! No call here fails or panics. The first misuse is kept, and [`ModuleBuilder::finish`] returns it as an error that
//! names the line of the front end that made the call.
//!
//! ```
//! use minicc::builder::{BinaryOp, Comparison, ModuleBuilder, Signature, Type};
//!
//! let mut module = ModuleBuilder::new();
//! let factorial = module.declare_function("factorial", &Signature::new(&[Type::I64], Some(Type::I64)));
//! let mut body = module.define_function(factorial);
//! let (n, one) = (body.param(0), body.int(Type::I64, 1));
//! let [recurse, done] = [body.block(), body.block()];
//! let is_more = body.compare(Comparison::Sgt, n, one);
//! body.branch(is_more, recurse, done);
//!
//! body.switch_to(recurse);
//! let smaller = body.binary(BinaryOp::Sub, n, one);
//! let rest = body.call(factorial, &[smaller]);
//! let product = body.binary(BinaryOp::Mul, n, rest);
//! body.ret(Some(product));
//!
//! body.switch_to(done);
//! body.ret(Some(one));
//!
//! let mut jit = minicc::Jit::new(&Default::default())?;
//! // SAFETY: The module only does arithmetic.
//! unsafe {
//!     jit.add(module.finish()?)?;
//!     assert_eq!(jit.function::<extern "C" fn(i64) -> i64>("factorial")?.call(10), 3_628_800);
//! }
//! # Ok::<(), minicc::Error>(())
//! ```

mod callers;
mod function;
mod instructions;
mod module;
mod operations;
mod types;

pub(crate) use callers::Callers;
pub use function::{Block, FunctionBuilder, Value, Variable};
pub use module::{Datum, ModuleBuilder, Symbol};
pub use operations::{BinaryOp, Cast, CheckedOp, Comparison, UnaryOp};
pub use types::{Signature, Type};

use std::sync::atomic::{AtomicU64, Ordering};

/// The module or the body that a handle belongs to. No two in a process are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u64);

impl Owner {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Says what is wrong with a call.
type Misuse = String;

fn require(holds: bool, rule: &str) -> Result<(), Misuse> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn alignment(bytes: u32) -> Result<ir::Align, Misuse> {
    ir::Align::new(bytes.into()).ok_or_else(|| format!("the alignment {bytes} is no power of two"))
}
