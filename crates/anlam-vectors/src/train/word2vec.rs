//! word2vec's skip-gram and CBOW, and fastText, which adds character n-grams to them.

use anlam_kernels::{SharedMatrix, add_scaled};

use super::composition::Composition;
use super::predict::{Classes, Predictor};
use super::session::Session;
use super::settings::Settings;
use super::weights::compose;
use crate::linear::center;
use crate::table::distinct;
use crate::{Card, Result, Subwords, Table, Vectors, Vocabulary};

pub fn train(session: &mut Session) -> Result<Vectors> {
    let (corpus, settings) = (session.corpus, session.settings);
    let vocabulary = &corpus.vocabulary;
    let composition = Composition::fasttext(vocabulary, settings.ngrams);
    let classes = Classes::words(vocabulary.counts());
    let mut predictor = Predictor::new(corpus, &composition, &classes, settings)?;
    session.fit(&mut predictor)?;
    Ok(vectors(predictor.into_weights().input, &composition, vocabulary, settings))
}

/// The words' vectors, and their n-grams', from the learned rows.
pub fn vectors(
    mut input: SharedMatrix,
    composition: &Composition,
    vocabulary: &Vocabulary,
    settings: Settings,
) -> Vectors {
    let dim = input.dim();
    let mut values = compose(&input, composition, vocabulary.len());
    if settings.center {
        // A word is a mean of rows, so moving the n-grams too keeps unseen words in step.
        let mean = center(&mut values, dim);
        input.rows_mut().for_each(|row| add_scaled(row, -1.0, &mean));
    }
    let subwords = settings.ngrams.map(|ngrams| {
        let (used, places) = distinct(composition.shared().iter().map(|&(_, row)| row));
        let rows: Vec<_> = input.rows_mut().collect();
        let table = Table::from_fn(used.len(), dim, |at, row| row.copy_from_slice(rows[used[at] as usize]));
        Subwords::new(
            ngrams,
            composition.shared().iter().map(|&(bucket, _)| bucket).zip(places).collect(),
            table,
        )
    });
    Vectors::new(vocabulary.clone(), Table::new(values, dim), subwords, Card::default())
}
