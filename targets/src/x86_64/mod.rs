//! x86-64 under the System V ABI.

mod features;

pub use features::{FeatureRequest, Features};
