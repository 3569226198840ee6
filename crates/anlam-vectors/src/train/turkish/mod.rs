//! The default method: a word is a meaning, learned by stem, followed by a form, learned by suffixes.
//!
//! Turkish spreads one meaning over hundreds of forms, so each form is rare. Here all forms of a
//! stem train one row and are predicted as one class, and each chain of suffixes has a row that
//! takes up the grammar. In the finished vector the two lie in separate dimensions, so that changing
//! a suffix is the same step for every stem, and words that are only spelled alike stay apart.

mod segment;
mod suffixes;

use anlam_kernels::{add_scaled, normalize};
use rayon::prelude::*;

use super::composition::{Composition, Feature};
use super::predict::{Classes, Predictor};
use super::sampling::Random;
use super::session::Session;
use super::settings::Settings;
use super::weights::{Weights, sums};
use crate::linear::{Projection, center};
use crate::table::{Half, distinct};
use crate::{Affixes, Card, Result, Table, Vectors};
use segment::{Split, segment};

/// The weights of a word's rows in training.
const STEM_WEIGHT: f32 = 0.6;
const OWN_WEIGHT: f32 = 0.2;
const CHAIN_WEIGHT: f32 = 0.2;
/// A word has a row of its own, for what its stem and suffixes do not explain, from this many times
/// the minimum count. Rarer forms of a stem share one meaning, which keeps the model small.
const OWN_ROW_FROM: u64 = 15;
const MEANING_WHITENING: f64 = 0.25;
/// A stem seen this often is half blur.
const BLUR_COUNT: f32 = 5.0;
const MOST_FORM_DIMENSIONS: usize = 44;
const FORM_WHITENING: f64 = 0.6;
/// The length of the form, beside a meaning of length 1.
const FORM_LENGTH: f32 = 0.8;

/// The rows behind one distinct meaning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Meaning {
    stem: u32,
    own_row: Option<u32>,
}

pub fn train(session: &mut Session) -> Result<Vectors> {
    let (corpus, settings) = (session.corpus, session.settings);
    let (vocabulary, counts) = (&corpus.vocabulary, corpus.vocabulary.counts());
    let form_dim = (settings.dim / 4).clamp(1, MOST_FORM_DIMENSIONS);
    let dim = settings.dim - form_dim;

    let splits = segment(vocabulary);
    let (stems, stem_of) = distinct(splits.iter().map(|split| (&split.stem, split.verb)));
    let (_, chain_of) = distinct(splits.iter().map(Split::suffix_names));
    let has_own_row = |word: usize| counts[word] / OWN_ROW_FROM >= settings.min_count;
    let composition = Composition::new(vocabulary.len(), |word, add| {
        if has_own_row(word) {
            add(Feature::Own(word as u32), OWN_WEIGHT);
        }
        add(Feature::Shared(stem_of[word]), STEM_WEIGHT);
        add(Feature::Shared(stems.len() as u32 + chain_of[word]), CHAIN_WEIGHT);
    });
    let classes = Classes::new(stem_of.clone(), counts);
    let mut predictor = Predictor::new(corpus, &composition, &classes, Settings { dim, ..settings })?;
    session.fit(&mut predictor)?;
    let weights = predictor.into_weights();

    let (stem_rows, chain_rows) = composition.shared().split_at(stems.len());
    let own_row = |word| has_own_row(word).then(|| composition.of(word as u32).0[0]);
    let (meanings, meaning_of) =
        distinct((0..vocabulary.len()).map(|word| Meaning { stem: stem_of[word], own_row: own_row(word) }));
    let meanings = meaning_table(&weights, &meanings, stem_rows, classes.counts());
    let chains = sums(&weights.input, chain_rows.len(), |chain| [(chain_rows[chain].1, 1.0)]);
    let forms = form_table(chains, &chain_of, dim, form_dim);
    let table = Table::joined([
        Half { table: meanings, row_of: meaning_of.into() },
        Half { table: forms, row_of: chain_of.into() },
    ]);
    Ok(Vectors::new(vocabulary.clone(), table, None, Card::default())
        .with_affixes(Some(Affixes { meaning_dim: dim })))
}

/// Unit vectors from each meaning's input rows and its stem's output row, in equal parts.
fn meaning_table(
    weights: &Weights,
    meanings: &[Meaning],
    stem_rows: &[(u32, u32)],
    stem_counts: &[u64],
) -> Table {
    let dim = weights.input.dim();
    let mut sum = sums(&weights.input, meanings.len(), |at| {
        // An own row has also soaked up noise, so it counts half of what it did in training.
        let Meaning { stem, own_row } = meanings[at];
        own_row
            .map(|row| (row, OWN_WEIGHT / 2.0))
            .into_iter()
            .chain([(stem_rows[stem as usize].1, STEM_WEIGHT)])
    });
    let mut outputs = sums(&weights.output, meanings.len(), |at| [(meanings[at].stem, 1.0)]);
    for rows in [&mut sum, &mut outputs] {
        center(rows, dim);
        rows.par_chunks_mut(dim).for_each(|row| _ = normalize(row));
    }
    add_scaled(&mut sum, 1.0, &outputs);
    drop(outputs);
    center(&mut sum, dim);
    let mut rows = Projection::principal(&sum, dim, dim, MEANING_WHITENING).apply(&sum);
    rows.par_chunks_mut(dim).zip(meanings).for_each(|(row, Meaning { stem, .. })| {
        // A stem seen a few times lands in the very middle of its topic, and would crowd out every
        // true neighbour there. A random step, as long as our doubt, takes it out of the middle.
        let mut random = Random::new(&[u64::from(*stem)]);
        let step = (3.0 * BLUR_COUNT / stem_counts[*stem as usize] as f32 / dim as f32).sqrt();
        normalize(row);
        row.iter_mut().for_each(|value| *value += step * random.signed());
        normalize(row);
    });
    Table::new(rows, dim)
}

/// The suffix chains' rows, cut down to their `form_dim` main directions and set to one length.
fn form_table(mut rows: Vec<f32>, chain_of: &[u32], dim: usize, form_dim: usize) -> Table {
    // A chain counts once for each word that has it, or the many rare chains would set the directions.
    let mut words = vec![0f32; rows.len() / dim];
    chain_of.iter().for_each(|&chain| words[chain as usize] += 1.0);
    let mut mean = vec![0.0; dim];
    rows.chunks(dim)
        .zip(&words)
        .for_each(|(row, words)| add_scaled(&mut mean, words / chain_of.len() as f32, row));
    for (row, words) in rows.chunks_mut(dim).zip(&words) {
        add_scaled(row, -1.0, &mean);
        row.iter_mut().for_each(|value| *value *= words.sqrt());
    }
    let mut forms = Projection::principal(&rows, dim, form_dim, FORM_WHITENING).apply(&rows);
    for form in forms.chunks_mut(form_dim) {
        normalize(form);
        form.iter_mut().for_each(|value| *value *= FORM_LENGTH);
    }
    Table::new(forms, form_dim)
}
