//! Metrics, result files, reports and plots.

mod bootstrap;
mod correlation;
mod results;
mod summary;

pub use bootstrap::{Bootstrap, Estimate, Tally};
pub use correlation::{Correlations, Observation, correlation_p_value};
pub use results::{Resamples, Results, Score, number_repeats, without_extension};
