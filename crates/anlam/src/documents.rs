//! Jobs for paragraph vectors: training them, and finding the stored documents that resemble a text.

use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs, TextBlock};
use anlam_io::{Checkpoint, Destination, Leftovers, Run};
use anlam_vectors::documents::{
    Architecture, Document, DocumentOptions, Documents, KIND, Match, TermKind, Terms, excerpt,
};
use anlam_vectors::source_names;
use serde::Serialize;

use crate::open::{model_file, model_kind};
use crate::query::NearOptions;
use crate::tagging::{BUNDLED_TAGGER, Lemmatizer, StopWordOptions};
use crate::{Error, Result};

/// What to train paragraph vectors on, how, and where to put them.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainDocumentsOptions {
    /// A document on each line, or in each row of a table [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// How to learn
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub method: Architecture,
    /// What stands for a word
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub terms: TermKind,
    /// Which words to leave out.
    #[command(flatten)]
    pub stop_words: StopWordOptions,
    /// How long and how fast to learn.
    #[command(flatten)]
    pub training: DocumentOptions,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
    /// Seeds every random choice.
    #[arg(skip)]
    pub seed: u64,
}

/// The way to this `kind` of terms.
pub(crate) fn terms(
    kind: TermKind,
    stop_words: &StopWordOptions,
    encoding: Option<&str>,
    run: &Run,
) -> Result<Terms> {
    let lemmatizer = (kind == TermKind::Lemmas)
        .then(|| Lemmatizer::new(Path::new(BUNDLED_TAGGER), None, Default::default(), run));
    let lemmatizer = lemmatizer.transpose()?.map(Lemmatizer::shared);
    Ok(Terms { kind, stop_words: stop_words.read(encoding)?.unwrap_or_default(), lemmatizer })
}

/// Trains paragraph vectors, saves them and returns them.
pub fn train_documents(options: &TrainDocumentsOptions, run: &Run) -> Result<Documents> {
    options.training.resolve(options.method, options.seed, 0)?;
    let (inputs, settings) =
        (Inputs::resolve(&options.files)?, (&options.training, options.method, options.seed));
    let paths: Vec<_> = inputs.paths().iter().chain(&options.stop_words.stop_words).cloned().collect();
    let output = Destination::model(&options.output, &paths, options.leftovers.force)?;
    let mut checkpoint = Checkpoint::beside(&output, &paths, options.leftovers, run)?;
    let terms = terms(options.terms, &options.stop_words, options.input.encoding.as_deref(), run)?;
    let read = |block: &TextBlock| -> Result<Vec<_>> {
        let texts: Vec<_> = block.records().collect();
        Ok(texts.iter().map(|text| excerpt(text)).zip(terms.apply(&texts)?).collect())
    };
    let mut texts = Vec::new();
    inputs
        .map_blocks(&options.input, run, "reading", read, |block| block.map(|block| texts.extend(block)))?;
    let documents: Vec<_> =
        texts.iter().zip(1..).map(|((text, terms), row)| Document { row, text, terms }).collect();
    let mut model = Documents::train(&documents, terms, settings, Some(&mut checkpoint), run)?;
    model.card.sources = source_names(inputs.paths());
    output.write(|file| model.write(file))?;
    checkpoint.remove();
    Ok(model)
}

/// Whether `model` names paragraph vectors.
pub fn is_documents(model: &Path) -> bool {
    model_kind(model).is_some_and(|kind| kind == KIND)
}

/// Opens paragraph vectors.
pub fn open_documents(model: &Path) -> Result<Documents> {
    Ok(Documents::from_file(&model_file(model, KIND)?, Lemmatizer::open_copy)?)
}

/// A stored document that resembles a text.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SimilarDocument {
    /// Its number in the training files, from 1.
    pub row: u64,
    /// The cosine between the two.
    pub score: f32,
    /// How it starts.
    pub text: String,
}

/// The stored documents most like the text that `options.words` make, best first.
pub fn near_documents(documents: &Documents, options: &NearOptions) -> Result<Vec<SimilarDocument>> {
    if !options.minus.is_empty() || !options.pos.is_empty() {
        return Err(Error::Usage("--minus and --pos are for word vectors, not for documents".into()));
    }
    let vector = documents.embed(&[&options.words.join(" ")])?;
    if vector.iter().all(|&value| value == 0.0) {
        return Err(Error::UnknownText);
    }
    let similar = |Match { index, score }| SimilarDocument {
        row: documents.rows()[index],
        score,
        text: documents.excerpts()[index].clone(),
    };
    Ok(documents.nearest(&vector, options.count).into_iter().flatten().map(similar).collect())
}
