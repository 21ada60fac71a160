//! Interprets a program after each of the optimizer's passes, so that a wrong result names the pass.

use std::panic::{self, AssertUnwindSafe};

use ir::Module;
use ir::canon::{self, Effort};
use ir::interp::Options;

use super::subject::{Finding, Symptom, output, step_limit};

/// The first pass after which the module does not print `expected`.
pub(super) fn check(mut module: Module, expected: &str) -> Option<Finding> {
    let options = Options { step_limit: Some(step_limit(&module)), ..Options::default() };
    let mut finding = None;
    let interpret = |pass, stage: &Module| {
        if finding.is_none() {
            let printed = output(stage, options, &mut |_, _, _| ()).unwrap_or_else(|error| error.to_string());
            finding = (printed != expected).then_some((Symptom::WrongAfter(pass), printed));
        }
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| canon::stages(&mut module, Effort::Everywhere, interpret)));
    finding.or_else(|| {
        let message = outcome.err()?.downcast::<String>().map_or("a panic".into(), |message| *message);
        Some((Symptom::Failure(message.replace(char::is_numeric, "")), message))
    })
}
