//! Makes one model of several.

use std::path::PathBuf;

use anlam_io::{Destination, Run};
use anlam_vectors::{MergeMethod, Vectors, source_name};

use crate::Result;
use crate::convert::refuse_foreign_name;
use crate::open::open_finite;

/// Which vectors to merge, and how.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct MergeOptions {
    /// Two or more models, in any format
    #[arg(value_name = "MODEL", num_args = 2.., required = true)]
    pub models: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// How the vectors of one word become one
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub method: MergeMethod,
    /// Replace OUT if it exists
    #[arg(long)]
    pub force: bool,
}

/// Merges the models, saves the result and returns it.
pub fn merge(options: &MergeOptions, run: &Run) -> Result<Vectors> {
    let destination = Destination::model(&options.output, &options.models, options.force)?;
    refuse_foreign_name(&options.output)?;
    let models = options.models.iter().map(|model| Ok((source_name(model), open_finite(model, run)?)));
    let merged = anlam_vectors::merge(&models.collect::<Result<Vec<_>>>()?, options.method, run)?;
    merged.save(&destination)?;
    Ok(merged)
}
