//! Makes tests of each `.ll` file under `filetests/`. `docs/testing.md` lists the directives.

use std::path::Path;

use anyhow::Result;
use runtime_tests::{filetest, matching, run_trials};

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests");
    let mut trials = Vec::new();
    for path in matching(&root, "**/*.ll")? {
        let name = path.strip_prefix(&root)?.with_extension("").display().to_string();
        trials.extend(filetest::trials(&name, &path)?);
    }
    run_trials(trials)
}
