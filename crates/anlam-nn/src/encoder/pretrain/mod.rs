//! Training language models on plain text: tokenizers, masked encoders, and what ELMo shares with them.

mod bpe;
mod fresh;
mod masked;
mod neighbours;
mod plan;
mod spool;
mod tally;

use anlam_io::Run;
use anlam_io::input::{InputOptions, Inputs, TextBlock};

use crate::Result;
pub use bpe::{Bpe, BpeOptions};
pub use fresh::{Blueprint, Preset};
pub use masked::MaskedTraining;
pub(super) use plan::{Lessons, Pace, Plan};
pub use plan::{Outcome, PretrainingOptions};
pub(super) use spool::Spool;
pub(super) use tally::{Tally, commonest_characters};

/// Where a model's `config.json` tells how anlam trained it.
pub(super) const CARD: &str = "anlam_pretraining";

/// The text to learn from. Each line, or each row of a table, is a document.
#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    /// Its files.
    pub inputs: &'a Inputs,
    /// How to read them.
    pub options: &'a InputOptions,
}

impl Corpus<'_> {
    /// Maps its blocks in parallel, and consumes the results in order.
    pub(super) fn read<T: Send>(
        self,
        stage: &'static str,
        run: &Run,
        map: impl Fn(&TextBlock) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        self.inputs.map_blocks(self.options, run, stage, map, |mapped| {
            run.check()?;
            consume(mapped?)
        })
    }
}

#[cfg(test)]
mod tests;
