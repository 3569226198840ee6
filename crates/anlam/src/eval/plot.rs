//! Draws groups of words in a plane.

use std::path::{Path, PathBuf};

use anlam_eval::{Projection, WordPlot, WordPoint};
use anlam_io::{Destination, Run};
use anlam_kernels::normalize;
use anlam_vectors::Error::NotFinite;
use anlam_vectors::{Vectors, source_name};

use super::word_groups::{Group, read_groups};
use crate::{Error, Result, open_vectors};

/// Beyond this, labels cannot be read at any useful size.
pub(super) const MOST_WORDS: usize = 1000;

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
    let groups =
        WordGroups(read_groups(&options.groups, options.file.as_deref(), options.encoding.as_deref())?);
    let count = groups.words().count();
    if !(1..=MOST_WORDS).contains(&count) {
        return Err(Error::Usage(format!("a plot takes 1 to {MOST_WORDS} words, but {count} were given")));
    }
    let vectors = open_vectors(&options.model, run)?;
    let fault = |problem: String| Error::from(anlam_io::Error::content(&options.model, problem));
    let method = if options.method == Projection::Pca { "PCA" } else { "t-SNE" };
    let title = format!("{method} of {}", source_name(&options.model));
    let plot = match groups.lay_out(&vectors, title, options.method, options.subwords, options.seed) {
        Err(Error::Vectors(NotFinite(word))) => {
            return Err(fault(format!("the vector of '{word}' holds NaN or infinity; leave the word out")));
        }
        plot => plot?,
    };
    if plot.points.is_empty() {
        return Err(fault(format!("the model knows none of the words: {}", plot.unknown.join(", "))));
    } else if !plot.unknown.is_empty() {
        run.note(format!("unknown, so not drawn: {}", plot.unknown.join(", ")));
    }
    destination.write(|file| if is_png { plot.write_png(file) } else { plot.write_svg(file) })?;
    Ok(plot)
}

/// Words in groups, each of which gets a colour.
#[derive(Debug, Clone)]
pub struct WordGroups(Vec<Group>);

impl WordGroups {
    /// The groups that are typed as in [`PlotWordsOptions::groups`].
    pub fn parse(typed: &[String]) -> Result<Self> {
        read_groups(typed, None, None).map(Self)
    }

    /// The words of all the groups.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|group| &group.words)
    }

    /// Places the words that `vectors` know, and with `subwords` those that they can make a vector for.
    pub fn lay_out(
        self,
        vectors: &Vectors,
        title: String,
        method: Projection,
        subwords: bool,
        seed: u64,
    ) -> Result<WordPlot> {
        let (mut points, mut rows, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for (group, word) in
            self.0.iter().enumerate().flat_map(|(at, it)| it.words.iter().map(move |word| (at, word)))
        {
            let Some((mut row, from_subwords)) = vector_of(vectors, word, subwords) else {
                unknown.push(word.clone());
                continue;
            };
            if !normalize(&mut row).is_finite() {
                return Err(NotFinite(word.clone()).into());
            }
            rows.push(row);
            points.push(WordPoint { word: word.clone(), group, position: [0.0; 2], from_subwords });
        }
        if !rows.is_empty() {
            let positions = method.project(&rows, seed);
            points.iter_mut().zip(positions).for_each(|(point, position)| point.position = position);
        }
        Ok(WordPlot { title, groups: self.0.into_iter().map(|group| group.name).collect(), points, unknown })
    }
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
