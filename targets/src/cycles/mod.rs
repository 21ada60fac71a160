//! Counts the cycles that generated code takes on this processor: of single operations, to [`calibrate`] a cost table,
//! and of whole functions, beside their [`Prediction`].

mod calibrate;
mod catalog;
mod clock;
mod gpu;
mod mixtures;
mod prediction;
mod probe;

pub use calibrate::calibrate;
pub use clock::Clock;
pub use gpu::calibrate_gpu;
pub use prediction::{LoopPrediction, Prediction, Profile};
