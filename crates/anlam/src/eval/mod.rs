//! Scores models, and renders the results.

mod vectors;

pub use anlam_eval::{Estimate, Results, Score};
pub use vectors::{EvalVectorsOptions, eval_vectors};
