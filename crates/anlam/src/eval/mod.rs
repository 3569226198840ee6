//! Scores models, and renders the results.

mod plot;
pub(crate) mod probe;
mod report;
mod result_file;
mod vectors;
mod word_groups;

pub use anlam_eval::{
    Comparison, Estimate, Projection, Report, ReportFormat, Results, Score, Standing, WordPlot, WordPoint,
};
pub use plot::{PlotWordsOptions, plot_words};
pub use report::{ReportOptions, report};
pub(crate) use result_file::ResultFile;
pub use vectors::{EvalVectorsOptions, eval_vectors};
