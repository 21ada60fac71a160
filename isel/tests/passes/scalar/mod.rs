//! The scalar passes of the optimizer, against the interpreter.

mod branches;
mod expressions;
mod memory;
mod programs;
mod rules;

use ir::{Module, canon};

use crate::harness::{Expected, parse, subject, thorough_arguments};

struct Only<'a>(&'a [&'a str]);

impl canon::Driver for Only<'_> {
    fn enables(&self, pass: &str) -> bool {
        self.0.contains(&pass)
    }
}

fn optimized(mut module: Module, passes: &[&str]) -> Module {
    canon::optimize(&mut module, canon::Effort::Everywhere, &Only(passes));
    module
}

/// Runs the passes, and checks that the result refines `@f`. `None` if `@f` is defined for no arguments.
fn checked(text: &str, passes: &[&str]) -> Option<Module> {
    let module = parse(text);
    let expected = Expected::if_defined(&module, thorough_arguments(subject(&module)), text).ok()?;
    let module = optimized(module, passes);
    expected.check(&module, &passes.join(", "));
    Some(module)
}

fn size(module: &Module) -> usize {
    subject(module).all_insts().count()
}
