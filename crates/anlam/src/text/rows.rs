//! The plumbing of a job that turns each row of its input into some output.

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs, TextBlock};
use anlam_io::{Destination, Error, Run};

use crate::Result;

/// Where the rows come from and where the result goes.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct RowOptions {
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// How to find the texts in the files.
    #[command(flatten)]
    pub input: InputOptions,
}

impl RowOptions {
    /// Calls `render` in parallel with each row's number, from 1, and its text. What it writes goes in order
    /// to the output file, or to `out` if there is none.
    pub(super) fn render(
        &self,
        run: &Run,
        stage: &'static str,
        out: &mut (impl Write + Send),
        render: impl Fn(u64, &str, &mut Vec<u8>) -> std::io::Result<()> + Sync,
    ) -> Result<()> {
        let inputs = Inputs::resolve(&self.files)?;
        let render_block = |block: &TextBlock| {
            let mut bytes = Vec::new();
            let mut rows = (block.first_record() + 1..).zip(block.records());
            rows.try_for_each(|(number, row)| render(number, row, &mut bytes)).map(|()| bytes)
        };
        let write_to = |out: &mut (dyn Write + Send), name: &Path| {
            inputs.map_blocks(&self.input, run, stage, render_block, |bytes| {
                bytes
                    .and_then(|bytes| out.write_all(&bytes))
                    .and_then(|()| out.flush())
                    .map_err(Error::writing(name))
            })
        };
        let Some(path) = self.output.as_deref().filter(|&path| path != "-") else {
            return Ok(write_to(out, Path::new("standard output"))?);
        };
        let destination = Destination::file(path, inputs.paths())?;
        run.guarded(|| {
            let mut file = destination.create()?;
            write_to(&mut file, path)?;
            Ok(file.commit()?)
        })
    }
}
