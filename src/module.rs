//! A checked module, as the library offers it.

use std::fmt;

use crate::builder::Callers;
use crate::{Error, Options};

/// Functions and data that have passed the verifier. They come from [text](Self::parse) or from a
/// [builder](crate::builder::ModuleBuilder).
///
/// Compiling a module uses it up, so clone one that is to be compiled twice. It displays as LLVM IR text.
#[derive(Clone)]
pub struct Module {
    pub(crate) ir: ir::Module,
    /// What the places of a parsed module refer to.
    pub(crate) sources: ir::Sources,
    /// Likewise for a built one.
    pub(crate) callers: Option<Callers>,
}

impl Module {
    /// Reads the IR text of LLVM 14 to 22. `name` is what errors call the text.
    ///
    /// ```
    /// let error = minicc::Module::parse("f.ll", "define i32 @f() { ret i32 %x }").unwrap_err();
    /// assert!(error.to_string().starts_with("f.ll:1:27: error: use of undefined value '%x'"));
    /// ```
    pub fn parse(name: &str, text: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let mut driver = Options::default().driver()?;
        let ir = driver.parse(name.to_owned(), text.into())?;
        Ok(Self { ir, sources: driver.into_sources(), callers: None })
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&ir::text::print(&self.ir))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Module").field("functions", &self.ir.functions.len()).finish_non_exhaustive()
    }
}
