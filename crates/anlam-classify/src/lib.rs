//! What is this text? Classifiers behind one interface, and their scores.

mod bilstm;
mod calibration;
mod classifier;
mod dataset;
mod error;
pub mod eval;
mod file;
mod labels;
mod linear;
mod neighbors;
mod settings;
mod trainer;

pub use classifier::{Classifier, Prediction, Reason};
pub use dataset::{Dataset, Example, Repeats};
pub use error::{Error, Result};
pub use file::KIND;
pub use labels::LabelMap;
pub use settings::{ClassifierOptions, Method};
pub use trainer::Trainer;
