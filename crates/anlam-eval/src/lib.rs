//! Metrics, result files, reports and plots.

mod bootstrap;
mod correlation;
mod drawing;
mod font;
mod plot;
mod report;
mod results;
mod summary;

pub use bootstrap::{Bootstrap, Estimate, Tally};
pub use correlation::{Correlations, Observation, correlation_p_value};
pub use plot::{Projection, WordPlot, WordPoint};
pub use report::{Comparison, Report, ReportFormat, Standing, metric_family};
pub use results::{Resamples, Results, Score, number_repeats, without_extension};
