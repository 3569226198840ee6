//! Paragraph vectors: one for each stored document, and a way to give one to any new text.

mod file;
mod settings;
mod terms;

use std::hash::Hash;
use std::sync::OnceLock;

use anlam_io::{Checkpoint, Run, Tensor};
use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, Packed, add_scaled, normalize};
use anlam_text::Preprocessing;
use hashbrown::HashMap;
use rayon::prelude::*;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::linear::center;
use crate::train::paragraphs::Paragraphs;
use crate::{Card, Error, Result, Vocabulary};
pub use file::{KIND, OpenLemmatizer};
pub use settings::{Architecture, DocumentOptions, DocumentSettings};
pub use terms::{Lemmatize, TermKind, Terms};

const EXCERPT_LETTERS: usize = 160;
/// The most cosines that one thread holds at once.
const MOST_SCORES: usize = 1 << 18;

/// A text to learn from.
#[derive(Debug, Clone, Copy, Hash)]
pub struct Document<'a> {
    /// Its number in the user's files, from 1.
    pub row: u64,
    /// The text, or its [`excerpt`].
    pub text: &'a str,
    /// What [`Terms::apply`] made of it.
    pub terms: &'a str,
}

/// As much of a text as a model keeps, on one line.
pub fn excerpt(text: &str) -> String {
    let spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    spaced.skip(1).take(EXCERPT_LETTERS).collect()
}

/// A stored document that resembles a text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// Its place among the stored ones.
    pub index: usize,
    /// Their cosine.
    pub score: f32,
}

/// A model of paragraph vectors.
pub struct Documents {
    /// What the model says about itself.
    pub card: Card,
    settings: DocumentSettings,
    terms: Terms,
    vocabulary: Vocabulary,
    paragraphs: Paragraphs,
    /// Of the raw vectors. All share a large part, which would swamp their cosines.
    mean: Vec<f32>,
    vectors: Tensor<f32>,
    packed: OnceLock<Packed>,
    rows: Vec<u64>,
    excerpts: Vec<String>,
}

fn count_terms(documents: &[Document], min_count: u64) -> Result<Vocabulary> {
    let mut counts = HashMap::<&str, u64>::new();
    let terms = documents.iter().flat_map(|document| document.terms.split_ascii_whitespace());
    terms.for_each(|term| *counts.entry(term).or_default() += 1);
    let tokens = counts.values().sum();
    let mut kept: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= min_count).collect();
    kept.sort_unstable_by_key(|&(term, count)| (std::cmp::Reverse(count), term));
    let (terms, counts): (Vec<_>, Vec<_>) = kept.into_iter().unzip();
    if terms.len() < 2 {
        Err(Error::TooLittleText { tokens, min_count })
    } else {
        Ok(Vocabulary::new(terms, counts))
    }
}

fn ids(vocabulary: &Vocabulary, terms: &str) -> Vec<u32> {
    terms.split_ascii_whitespace().filter_map(|term| vocabulary.id(term)).map(|id| id as u32).collect()
}

/// Brings a centred vector to unit length, with its halves counting the same.
fn finish(vector: &mut [f32], dim: usize) {
    vector.chunks_exact_mut(dim).for_each(|half| _ = normalize(half));
    normalize(vector);
}

impl Documents {
    /// Learns a vector for each of `documents`, whose terms came from `terms`.
    pub fn train(
        documents: &[Document],
        terms: Terms,
        (options, method, seed): (&DocumentOptions, Architecture, u64),
        mut checkpoint: Option<&mut Checkpoint>,
        run: &Run,
    ) -> Result<Self> {
        let length = documents.iter().map(|document| document.terms.split_ascii_whitespace().count()).sum();
        let settings = options.resolve(method, seed, length)?;
        let vocabulary = count_terms(documents, settings.min_count)?;
        let words: Vec<_> = documents.par_iter().map(|document| ids(&vocabulary, document.terms)).collect();
        let mut card = Card { preprocessing: Preprocessing::Turkish, ..Card::default() };
        card.settings.extend(json!(settings).as_object().cloned().unwrap_or_default());
        card.settings.extend([
            ("terms".into(), json!(terms.kind)),
            ("stop_words".into(), terms.stop_words.len().into()),
        ]);
        if let Some(checkpoint) = &mut checkpoint {
            let mut fingerprint = Xxh3::new();
            documents.hash(&mut fingerprint);
            checkpoint.identify(card.settings.clone(), fingerprint.digest());
        }
        let mut paragraphs = Paragraphs::new(settings, vocabulary.counts())?;
        let fitted = paragraphs.fit(&words, checkpoint.as_deref_mut(), run).and_then(|fitted| {
            let is_finite = fitted.0.iter().all(|value| value.is_finite());
            if is_finite { Ok(fitted) } else { Err(Error::Diverged { rate: settings.rate }) }
        });
        if let (Err(Error::Diverged { .. }), Some(checkpoint)) = (&fitted, checkpoint) {
            checkpoint.remove();
        }
        let (mut vectors, losses) = fitted?;
        card.scores.insert("loss".into(), losses.into());
        let mean = center(&mut vectors, settings.width());
        for (vector, words) in vectors.chunks_exact_mut(settings.width()).zip(&words) {
            if words.is_empty() { vector.fill(0.0) } else { finish(vector, settings.dim) }
        }
        let (rows, excerpts) =
            documents.iter().map(|document| (document.row, excerpt(document.text))).unzip();
        let (vectors, packed) = (vectors.into(), OnceLock::new());
        Ok(Self { card, settings, terms, vocabulary, paragraphs, mean, vectors, packed, rows, excerpts })
    }

    /// The length of a vector.
    pub fn dim(&self) -> usize {
        self.settings.width()
    }

    /// The number of terms that it knows.
    pub fn known_terms(&self) -> usize {
        self.vocabulary.len()
    }

    /// The stored documents' vectors, end to end.
    pub fn vectors(&self) -> &[f32] {
        &self.vectors
    }

    /// Each stored document's number in the training files.
    pub fn rows(&self) -> &[u64] {
        &self.rows
    }

    /// How each stored document starts.
    pub fn excerpts(&self) -> &[String] {
        &self.excerpts
    }

    /// A vector of unit length for each text, end to end; zeros for one with no known term.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<f32>> {
        let mut vectors = vec![0.0; texts.len() * self.dim()];
        vectors.par_chunks_mut(self.dim()).zip(self.terms.apply(texts)?).for_each(|(vector, terms)| {
            let words = ids(&self.vocabulary, &terms);
            if !words.is_empty() {
                self.paragraphs.infer(&words, vector);
                add_scaled(vector, -1.0, &self.mean);
                finish(vector, self.settings.dim);
            }
        });
        match vectors.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(Error::NotFinite(excerpt(texts[at / self.dim()]))),
            None => Ok(vectors),
        }
    }

    /// For each of `vectors`, up to `count` stored documents with the highest cosine, best first. Zeros match none.
    pub fn nearest(&self, vectors: &[f32], count: usize) -> Vec<Vec<Match>> {
        let (dim, stored) = (self.dim(), self.rows.len());
        let packed =
            self.packed.get_or_init(|| Packed::new(MatrixView::new(&self.vectors, dim), Format::F32));
        let search = |queries: &[f32]| {
            let mut scores = vec![0.0; queries.len() / dim * stored];
            packed.add_product(
                &Encoded::new(MatrixView::new(queries, dim), Format::F32),
                MatrixMut::new(&mut scores, stored),
            );
            scores.chunks_exact(stored).map(|scores| highest(scores, count)).collect::<Vec<_>>()
        };
        vectors.par_chunks(dim * (MOST_SCORES / stored).max(1)).flat_map_iter(search).collect()
    }
}

fn highest(scores: &[f32], count: usize) -> Vec<Match> {
    let scores = scores.iter().enumerate().filter(|&(_, &score)| score != 0.0);
    let mut matches: Vec<_> = scores.map(|(index, &score)| Match { index, score }).collect();
    let order = |a: &Match, b: &Match| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index));
    if count < matches.len() {
        matches.select_nth_unstable_by(count, order);
        matches = matches[..count].to_vec();
    }
    matches.sort_unstable_by(order);
    matches
}
