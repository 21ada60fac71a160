//! What the manual says, checked against the compiler.

mod pages;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod supported;

use std::path::Path;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}
