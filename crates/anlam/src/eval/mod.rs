//! Scores models, and renders the results.

mod plot;
pub(crate) mod probe;
mod report;
mod result_file;
mod studies;
mod timeline;
mod vectors;
mod word_groups;

pub use anlam_eval::{
    Comparison, Day, Estimate, Extreme, Projection, Report, ReportFormat, Results, Score, Standing, Timeline,
    WordPlot, WordPoint, inert,
};
pub use plot::{PlotWordsOptions, WordGroups, plot_words};
pub use report::{ReportOptions, report};
pub(crate) use result_file::ResultFile;
pub use studies::StudyOptions;
pub use timeline::{PlotTimelineOptions, plot_timeline, timeline_table};
pub use vectors::{EvalVectorsOptions, eval_vectors};
