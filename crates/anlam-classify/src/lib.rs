//! What is this text? Classifiers behind one interface, and their scores.
//!
//! A [`Trainer`] makes a [`Classifier`] of any [`Method`] from a [`Dataset`]. Every method gives calibrated
//! probabilities and can explain a decision. [`eval`] cross-validates and compares them.

mod bilstm;
mod calibration;
mod classifier;
mod course;
mod dataset;
mod encoders;
mod ensemble;
mod error;
pub mod eval;
mod explain;
mod file;
mod labels;
mod linear;
mod neighbors;
mod settings;
mod trainer;

pub use classifier::{Classifier, Prediction};
pub use dataset::{Dataset, Example, Repeats};
pub use encoders::BaseEncoder;
pub use ensemble::WordList;
pub use error::{Error, Result};
pub use explain::Reason;
pub use file::{KIND, Surroundings};
pub use labels::LabelMap;
pub use settings::{ClassifierOptions, Method, Targets};
pub use trainer::Trainer;
