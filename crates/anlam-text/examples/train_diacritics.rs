//! Rebuilds the bundled model: `cargo run --release --example train_diacritics -- MODEL TEXT...`

use std::error::Error;
use std::path::PathBuf;

use anlam_io::input::{InputOptions, Inputs, TextBlock};
use anlam_io::{Destination, Run};
use anlam_text::{compose, diacritics};

/// With its header, the file stays under 3 MB.
const BYTES: u32 = 2_990_000;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (model, texts) = paths.split_first().ok_or("usage: train_diacritics MODEL TEXT...")?;
    let inputs = Inputs::resolve(texts)?;
    let destination = Destination::file(model, inputs.paths())?;
    let run = Run::verbose();
    let mut lines = Vec::new();
    let composed =
        |block: &TextBlock| block.records().map(|line| compose(line).into_owned()).collect::<Vec<_>>();
    inputs.map_blocks(&InputOptions::default(), &run, "reading", composed, |block| {
        lines.extend(block);
        Ok::<_, anlam_io::Error>(())
    })?;
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let restorer = diacritics::train(&lines, BYTES, &run)?;
    Ok(destination.write(|file| restorer.write(file))?)
}
