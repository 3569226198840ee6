//! The default method: a word is a meaning, learned by stem, followed by a form, learned by suffixes.
//!
//! Turkish spreads one meaning over hundreds of forms, so each form is rare. Here all forms of a
//! stem train one row and are predicted as one class, and each chain of suffixes has a row that
//! takes up the grammar. In the finished vector the two lie in separate dimensions, so that changing
//! a suffix is the same step for every stem, and words that are only spelled alike stay apart.

mod parts;
mod segment;
mod suffixes;

use anlam_kernels::add_scaled;

use super::predict::Predictor;
use super::session::Session;
use super::settings::Settings;
use crate::linear::center_and_normalize;
use crate::{Result, Table, Vectors};
pub use parts::Parts;

/// Learns the vectors. Each of `hints` is a weight and a table with a row for each word, which joins the meanings.
pub fn train(session: &mut Session, hints: &[(f32, Table)]) -> Result<Vectors> {
    let (corpus, settings) = (session.corpus, session.settings);
    let parts = Parts::new(&corpus.vocabulary, settings);
    let dim = parts.meaning_dim;
    let mut predictor =
        Predictor::new(corpus, &parts.composition, &parts.stems, Settings { dim, ..settings })?;
    session.fit(&mut predictor)?;
    let weights = predictor.into_weights();

    // A meaning is its input rows and its stem's output row, in equal parts.
    let (mut meanings, mut outputs) = (parts.meanings(&weights.input), parts.of_stems(&weights.output));
    center_and_normalize(&mut meanings, dim);
    center_and_normalize(&mut outputs, dim);
    add_scaled(&mut meanings, 1.0, &outputs);
    drop(outputs);
    let mut width = dim;
    for (weight, table) in hints {
        let mut pooled = parts.pool(table);
        center_and_normalize(&mut pooled, table.dim());
        let sides = meanings.chunks(width).zip(pooled.chunks(table.dim()));
        meanings = sides
            .flat_map(|(old, new)| old.iter().copied().chain(new.iter().map(|it| weight * it)))
            .collect();
        width += table.dim();
    }
    Ok(parts.vectors(meanings, width, &weights.input))
}
