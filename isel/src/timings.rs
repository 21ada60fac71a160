//! Where the compile time goes, summed over all threads.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

/// The default records nothing.
#[derive(Debug, Default)]
pub struct Timings(Option<Mutex<IndexMap<&'static str, Duration>>>);

impl Timings {
    pub fn recording() -> Self {
        Self(Some(Mutex::default()))
    }

    pub fn time<R>(&self, stage: &'static str, work: impl FnOnce() -> R) -> R {
        let Some(totals) = &self.0 else { return work() };
        let start = Instant::now();
        let result = work();
        *totals.lock().expect("no holder panics").entry(stage).or_default() += start.elapsed();
        result
    }

    /// In the order in which the stages first ended.
    pub fn totals(&self) -> Vec<(&'static str, Duration)> {
        self.0.iter().flat_map(|totals| totals.lock().expect("no holder panics").clone()).collect()
    }
}
