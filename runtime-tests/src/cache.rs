//! Keeps what outside tools make, under the target folder.

use std::fs::{self, File};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxBuildHasher;

use crate::target_dir;

/// The folder that `fill` fills, which it does once for each `name` and `inputs`.
pub fn cached(name: &str, inputs: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = target_dir().join(format!("{name}-{:016x}", FxBuildHasher.hash_one(inputs)));
    let parent = folder.parent().expect("it lies in the target folder");

    // The lock makes other threads and processes wait for this work instead of repeating it.
    fs::create_dir_all(parent)?;
    let lock = File::create(folder.with_added_extension("lock"))?;
    lock.lock()?;
    if !folder.exists() {
        let unfinished = tempfile::tempdir_in(parent)?;
        fill(unfinished.path())?;
        fs::rename(unfinished.keep(), &folder)?;
    }
    Ok(folder)
}
