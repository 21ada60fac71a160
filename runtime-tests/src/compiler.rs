//! Finds the compiler under test, building it if need be.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::Run;

/// A cargo profile.
#[derive(Clone, Copy, Debug, strum::AsRefStr)]
#[strum(serialize_all = "lowercase")]
pub enum Profile {
    /// Runs the verifier and the register checker on every function.
    Dev,
    Release,
}

/// The compiler under test: `$MINICC`, or else the workspace's binary in the profile of the running test.
///
/// # Panics
/// If the compiler does not build.
pub fn minicc() -> &'static Path {
    static MINICC: LazyLock<Result<PathBuf>> = LazyLock::new(|| match env::var_os("MINICC") {
        Some(path) => Ok(path::absolute(path)?),
        None => build_minicc(if cfg!(debug_assertions) { Profile::Dev } else { Profile::Release }),
    });
    MINICC.as_ref().unwrap_or_else(|error| panic!("cannot build minicc: {error:#}"))
}

/// Brings the workspace's `minicc` binary up to date and returns its path.
pub fn build_minicc(profile: Profile) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    // `--workspace` resolves features as a plain `cargo test` does, so the two share their builds.
    let messages = cargo()
        .args(["build", "--quiet", "--workspace", "--bin=minicc", "--message-format=json-render-diagnostics"])
        .args(["--profile", profile.as_ref()])
        .finish_within(Duration::from_secs(3600))?
        .expect_status(0)?
        .stdout;
    let messages: Vec<Message> = messages.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    messages.into_iter().find_map(|message| message.executable).context("cargo built no executable")
}

/// The cargo that built this crate, to be run in the workspace.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace_root());
    cargo
}

pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate lies in the workspace")
}

/// Where files that outlive a test go: caches, and the inputs of failures.
pub fn target_dir() -> PathBuf {
    workspace_root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
