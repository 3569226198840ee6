//! Goes on training finished vectors on new text, and adds its new words.
//!
//! It needs nothing but the vectors, so it works on any model, foreign and quantised ones too.
//! Skip-gram runs in the model's own space, with output rows learned afresh. A known word moves by
//! the new text's share of all its occurrences, so a little text cannot undo what much text taught.

use anlam_kernels::{add_scaled, norm};

use super::composition::{Composition, Feature};
use super::predict::{Classes, Predictor};
use super::sampling::Random;
use super::session::Session;
use super::weights::compose;
use crate::table::fill_rows;
use crate::{Card, Result, Table, Vectors, Vocabulary};

/// The mean length of skip-gram's own vectors, which its learning rate suits.
const TRAINING_LENGTH: f32 = 3.0;
/// A model without counts is taken to have seen each word this often.
const ASSUMED_COUNT: u64 = 1000;
const LEAST_MOBILITY: f32 = 0.01;
/// A new word starts from this much of the vector that its spelling suggests.
const TRUST_IN_SPELLING: f32 = 0.5;
/// Skip-gram needs a direction that all words share. It gets a row that is thrown away, of this
/// weight, so that the words it sees do not drift together away from those it does not.
const COMMON_WEIGHT: f32 = 0.2;

pub fn train(session: &mut Session, base: &Vectors) -> Result<Vectors> {
    let (corpus, settings) = (session.corpus, session.settings);
    let (seen, known, dim) = (&corpus.vocabulary, base.vocabulary(), settings.dim);
    let old_count = |old: usize| known.counts().get(old).copied();
    let mobility = |word: usize| {
        let (new, old) = (
            seen.counts()[word],
            known.id(seen.bytes(word)).map_or(0, |old| old_count(old).unwrap_or(ASSUMED_COUNT)),
        );
        (new as f32 / new.saturating_add(old) as f32).max(LEAST_MOBILITY)
    };
    let composition = Composition::new(seen.len(), |word, add| {
        add(Feature::Own(word as u32), mobility(word));
        add(Feature::Shared(0), COMMON_WEIGHT);
    });
    let starts = fill_rows(seen.len(), base.dim(), |word, row| match known.id(seen.bytes(word)) {
        Some(old) => base.table().copy_row(old, row),
        None => base
            .unseen_vector(&seen.word(word))
            .into_iter()
            .for_each(|guess| add_scaled(row, TRUST_IN_SPELLING, &guess)),
    });
    let start = |word: usize| &starts[word * base.dim()..][..base.dim()];
    let sample = known.len().min(10_000);
    let length = (0..sample).map(|old| norm(&base.table().row(old)[..dim])).sum::<f32>() / sample as f32;
    let scale = if length > 0.0 { TRAINING_LENGTH / length } else { 1.0 };

    let classes = Classes::words(seen.counts());
    let mut predictor = Predictor::new(corpus, &composition, &classes, settings)?;
    let common = composition.shared()[0].1 as usize;
    let mut rows: Vec<_> = predictor.weights.input.rows_mut().collect();
    for word in 0..seen.len() {
        add_scaled(
            rows[composition.of(word as u32).0[0] as usize],
            scale / mobility(word),
            &start(word)[..dim],
        );
    }
    let mut random = Random::new(&[settings.seed, 0, 0, 0]);
    rows[common].fill_with(|| random.signed() * TRAINING_LENGTH / COMMON_WEIGHT / (dim as f32).sqrt());
    session.fit(&mut predictor)?;
    let mut input = predictor.into_weights().input;
    input.rows_mut().nth(common).into_iter().for_each(|row| row.fill(0.0));
    let trained = compose(&input, &composition, seen.len());

    let words = || known.iter().chain(seen.iter().filter(|word| known.id(word).is_none()));
    let count = |word| {
        known
            .id(word)
            .map_or(Some(0), old_count)?
            .checked_add(seen.id(word).map_or(0, |id| seen.counts()[id]))
    };
    let vocabulary = Vocabulary::new(words(), words().map(count).collect::<Option<_>>().unwrap_or_default());
    let table = Table::from_fn(vocabulary.len(), base.dim(), |id, row| match seen.id(vocabulary.bytes(id)) {
        None => base.table().copy_row(id, row),
        Some(word) => {
            // Any numbers past `dim` hold suffixes, which the text does not change.
            add_scaled(&mut row[..dim], 1.0 / scale, &trained[word * dim..][..dim]);
            add_scaled(
                &mut row[dim..],
                if id < known.len() { 1.0 } else { 1.0 / TRUST_IN_SPELLING },
                &start(word)[dim..],
            );
        }
    });
    session.run.note(format!("added {} new words", vocabulary.len() - known.len()));
    Ok(Vectors::new(vocabulary, table, base.subwords().cloned(), Card::default())
        .with_affixes(base.affixes()))
}
