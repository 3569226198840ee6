//! Metrics, result files, reports and plots.
//!
//! Nothing here runs a model. Other crates hand over their decisions, and get [`Score`]s with [`Bootstrap`]
//! intervals. A [`Report`] compares files of [`Results`]; [`WordPlot`] and [`Timeline`] draw pictures.

mod bootstrap;
mod classes;
mod correlation;
mod drawing;
mod folds;
mod font;
mod plot;
mod report;
mod results;
mod summary;
mod timeline;

pub use bootstrap::{Bootstrap, Estimate, Tally};
pub use classes::{ClassScorer, Decision};
pub use correlation::{Correlations, Observation, correlation_p_value};
pub use folds::stratified_folds;
pub use plot::{Projection, Spread, WordPlot, WordPoint};
pub use report::{Comparison, Report, ReportFormat, Standing, inert, metric_family};
pub use results::{Listing, Resamples, Results, Score, number_repeats, without_extension};
pub use timeline::{Day, Extreme, Timeline};
