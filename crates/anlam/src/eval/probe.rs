//! Compares word vectors by a small network that is trained over them.

use std::path::PathBuf;

use anlam_eval::{Estimate, Score};
use anlam_io::Run;
use anlam_io::table::TableKind;
use anlam_vectors::Vectors;

use crate::Result;
use crate::classify::TextProbe;
use crate::tagging::WordProbe;

/// Without a test file, a probe is tested on one item in this many.
pub(crate) const HELD_OUT: usize = 10;

/// The share of `tokens` with a letter that `vectors` know.
pub(crate) fn coverage<'a>(vectors: &Vectors, tokens: impl Iterator<Item = &'a str>) -> f64 {
    let known: Vec<_> = tokens
        .filter(|token| token.contains(char::is_alphabetic))
        .map(|word| vectors.find(word).is_some())
        .collect();
    known.iter().filter(|&&is_known| is_known).count() as f64 / known.len().max(1) as f64
}

pub(super) enum Probe {
    Words(WordProbe),
    Texts(TextProbe),
}

impl Probe {
    /// Reads labelled texts or annotated sentences, whichever `file` holds.
    pub fn read(file: &PathBuf, test: Option<&PathBuf>, encoding: Option<&str>, run: &Run) -> Result<Self> {
        match (TextProbe::read(file, test, encoding, run), WordProbe::read(file, test, encoding)) {
            (Ok(texts), words) if words.is_err() || texts.has_phrases() => Ok(Self::Texts(texts)),
            (Err(error), Err(_)) if TableKind::of_path(file).is_some() => Err(error),
            (_, words) => words.map(Self::Words),
        }
    }

    /// The mean scores of networks that were trained from `seeds` seeds.
    pub fn score(
        &self,
        model: &str,
        vectors: &Vectors,
        first_seed: u64,
        seeds: u8,
        run: &Run,
    ) -> Result<Vec<Score>> {
        let once = |seed| match self {
            Self::Words(probe) => probe.score(vectors, seed, run),
            Self::Texts(probe) => probe.score(vectors, seed, run),
        };
        let runs =
            (0..seeds).map(|run| once(first_seed.wrapping_add(run.into()))).collect::<Result<Vec<_>>>()?;
        let combine = |(index, first): (usize, &Score)| Score {
            model: model.to_owned(),
            conditions: vec![format!("{} probe, {seeds} seeds", first.conditions.concat())],
            estimate: Estimate::over_runs(
                &runs.iter().filter_map(|scores| scores[index].estimate.value).collect::<Vec<_>>(),
            ),
            ..first.clone()
        };
        Ok(runs.iter().take(1).flatten().enumerate().map(combine).collect())
    }
}
