//! Draws groups of words in a plane.

use std::path::{Path, PathBuf};

use anlam_eval::{Projection, WordPlot, WordPoint};
use anlam_io::{Destination, Run};
use anlam_kernels::normalize;
use anlam_vectors::Vectors;

use super::word_groups::read_groups;
use crate::{Error, Result, open_vectors};

/// Beyond this, labels cannot be read at any useful size.
const MOST_WORDS: usize = 1000;

/// What [`plot_words`] draws.
#[derive(Debug, Clone, clap::Args)]
pub struct PlotWordsOptions {
    /// Words that share a colour, with or without a name: "elma armut" or "meyve: elma armut"
    #[arg(value_name = "GROUP", required_unless_present = "file")]
    pub groups: Vec<String>,
    /// A file with a group on each line, or a table with the columns word and group
    #[arg(long, short, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// The word vectors
    #[arg(long, short, default_value = crate::BUNDLED_VECTORS)]
    pub model: PathBuf,
    /// How the vectors are laid out
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: Projection,
    /// Draw unknown words too, as hollow dots, where subwords give them a vector
    #[arg(long)]
    pub subwords: bool,
    /// The picture to write
    #[arg(long, short, value_name = "OUT.svg|png")]
    pub output: PathBuf,
    /// Seeds t-SNE.
    #[arg(skip)]
    pub seed: u64,
    /// The encoding of a file of groups with no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

/// Projects the words and writes the picture.
pub fn plot_words(options: &PlotWordsOptions, run: &Run) -> Result<WordPlot> {
    let is_png = is_png(&options.output)?;
    let destination = Destination::file(&options.output, options.file.iter().chain([&options.model]))?;
    let groups = read_groups(&options.groups, options.file.as_deref(), options.encoding.as_deref())?;
    let count: usize = groups.iter().map(|group| group.words.len()).sum();
    if !(1..=MOST_WORDS).contains(&count) {
        return Err(Error::Usage(format!("a plot takes 1 to {MOST_WORDS} words, but {count} were given")));
    }
    let vectors = open_vectors(&options.model, run)?;
    let fault = |problem: String| Error::from(anlam_io::Error::content(&options.model, problem));

    let (mut points, mut rows, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for (group, word) in
        groups.iter().enumerate().flat_map(|(at, it)| it.words.iter().map(move |word| (at, word)))
    {
        let Some((mut row, from_subwords)) = vector_of(&vectors, word, options.subwords) else {
            unknown.push(word.clone());
            continue;
        };
        if !normalize(&mut row).is_finite() {
            return Err(fault(format!("the vector of '{word}' holds NaN or infinity; leave the word out")));
        }
        rows.push(row);
        points.push(WordPoint { word: word.clone(), group, position: [0.0; 2], from_subwords });
    }
    if points.is_empty() {
        return Err(fault(format!("the model knows none of the words: {}", unknown.join(", "))));
    } else if !unknown.is_empty() {
        run.note(format!("unknown, so not drawn: {}", unknown.join(", ")));
    }
    for (point, position) in points.iter_mut().zip(options.method.project(&rows, options.seed)) {
        point.position = position;
    }

    let method = if options.method == Projection::Pca { "PCA" } else { "t-SNE" };
    let title = format!("{method} of {}", options.model.file_name().unwrap_or_default().to_string_lossy());
    let plot =
        WordPlot { title, groups: groups.into_iter().map(|group| group.name).collect(), points, unknown };
    destination.write(|file| if is_png { plot.write_png(file) } else { plot.write_svg(file) })?;
    Ok(plot)
}

/// The vector of `word`, and whether subwords gave it.
fn vector_of(vectors: &Vectors, word: &str, use_subwords: bool) -> Option<(Vec<f32>, bool)> {
    match vectors.find(word) {
        Some(id) => Some((vectors.table().row(id), false)),
        None if use_subwords => Some((vectors.unseen_vector(word)?, true)),
        None => None,
    }
}

pub(super) fn is_png(output: &Path) -> Result<bool> {
    match output.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" || extension == "svg" => Ok(extension == "png"),
        _ => Err(Error::Usage(format!("{} must end in .svg or .png", output.display()))),
    }
}
