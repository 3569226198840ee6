//! Converts vectors from one format to another.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anlam_io::{Destination, Run};
use anlam_vectors::formats::{self, Format, Loaded, ReadOptions};
use serde::Serialize;

use crate::open::{load_vectors, refuse_non_finite};
use crate::{Error, Result};

const PROJECTOR_FILES: [&str; 3] = ["vectors.tsv", "metadata.tsv", "projector_config.pbtxt"];

/// What to convert, and to what.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ConvertOptions {
    /// Vectors in anlam's, word2vec's, GloVe's or fastText's format, compressed or not; or an encoder or adapter
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The file to write; for the projector, a folder or a .tsv file; for an encoder, a folder
    #[arg(value_name = "OUT")]
    pub output: PathBuf,
    /// The format to write [default: anlam for .anlam, word2vec-bin for .bin, word2vec-text for .vec and .txt]
    #[arg(long, value_name = "FORMAT")]
    pub to: Option<Format>,
    /// Store an anlam model as int8, a quarter of the size
    #[arg(long)]
    pub quantize: bool,
    /// Keep only the first N words, which as a rule are the most frequent
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// Replace OUT if it exists
    #[arg(long)]
    pub force: bool,
    /// The encoding of a text format that has no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

impl ConvertOptions {
    /// Fails if an option for word vectors was given for these other `models`.
    pub(crate) fn refuse_for(&self, models: &str) -> Result<()> {
        if self.to.is_some() || self.quantize || self.limit.is_some() {
            return Err(Error::Usage(format!(
                "--to, --quantize and --limit are for word vectors, not for {models}"
            )));
        }
        Ok(())
    }
}

/// What a conversion did.
#[derive(Debug, Clone, Serialize)]
pub struct Conversion {
    /// The input's format.
    pub from: Format,
    /// The output's format.
    pub to: Format,
    /// The number of words written.
    pub words: usize,
    /// The length of a vector.
    pub dim: usize,
    /// The files written.
    pub files: Vec<String>,
}

/// Writes the input's vectors in another format.
pub fn convert(options: &ConvertOptions, run: &Run) -> Result<Conversion> {
    let to = target_format(options)?;
    if to != Format::Projector {
        return convert_to(to, std::slice::from_ref(&options.output), options, run);
    }
    let output = &options.output;
    if extension(output) == "tsv" {
        return convert_to(to, &[output.clone(), output.with_extension("metadata.tsv")], options, run);
    }
    let is_new = !output.is_dir();
    if is_new {
        std::fs::create_dir(output).map_err(anlam_io::Error::writing(output))?;
    }
    let conversion = convert_to(to, &PROJECTOR_FILES.map(|name| output.join(name)), options, run);
    if is_new && conversion.is_err() {
        // This removes only an empty folder, and the first error is the one to report.
        let _ = std::fs::remove_dir(output);
    }
    conversion
}

/// `paths` are for the vectors, then the projector's labels, then TensorBoard's configuration.
fn convert_to(to: Format, paths: &[PathBuf], options: &ConvertOptions, run: &Run) -> Result<Conversion> {
    let destination = |path: &PathBuf| Destination::model(path, [&options.input], options.force);
    let destinations = paths.iter().map(destination).collect::<Result<Vec<_>, _>>()?;
    let reading = ReadOptions { limit: options.limit.map(usize::from), encoding: options.encoding.clone() };
    let Loaded { mut vectors, format: from } = load_vectors(&options.input, &reading, run)?;
    refuse_non_finite(&vectors, &options.input)?;
    if options.quantize {
        vectors = vectors.quantized();
    }
    match destinations.get(1) {
        Some(labels) => {
            formats::write_projector(&vectors, [&destinations[0], labels], destinations.get(2), run)?
        }
        None => formats::write(&vectors, to, &destinations[0], run)?,
    }
    let files = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(Conversion { from, to, words: vectors.vocabulary().len(), dim: vectors.dim(), files })
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn named_format(path: &Path) -> Option<Format> {
    match extension(path).as_str() {
        "anlam" => Some(Format::Anlam),
        "bin" => Some(Format::Word2vecBin),
        "vec" | "txt" => Some(Format::Word2vecText),
        _ => None,
    }
}

/// Fails if new vectors, which are always saved in anlam's format, would get a name that promises another.
pub(crate) fn refuse_foreign_name(output: &Path) -> Result<()> {
    let Some(format) = named_format(output).filter(|format| *format != Format::Anlam) else { return Ok(()) };
    let own = output.with_extension("anlam");
    let (output, own) = (output.display(), own.display());
    Err(Error::Usage(format!(
        "{output} would hold anlam's format, not {format}; pass -o {own}, and then run `anlam convert {own} {output}`"
    )))
}

fn target_format(options: &ConvertOptions) -> Result<Format> {
    let output = options.output.display();
    let usage = |problem: String| Err(Error::Usage(problem));
    let format = match (options.to.or(named_format(&options.output)), extension(&options.output).as_str()) {
        _ if options.output == Path::new("-") => {
            return usage("OUT must be a file; a pipe's path will do".into());
        }
        (_, "gz" | "zst" | "xz" | "bz2" | "zip" | "ftz") => {
            return usage(format!("{output} would not be compressed; write a plain file, then compress it"));
        }
        (Some(format), _) => format,
        (None, _) => {
            return usage(format!(
                "the name {output} does not say which format to write; \
                 pass --to anlam, word2vec-bin, word2vec-text, glove, fasttext or projector"
            ));
        }
    };
    if options.quantize && format != Format::Anlam {
        return usage(format!("{format} holds only floats; --quantize needs --to anlam"));
    }
    Ok(format)
}
