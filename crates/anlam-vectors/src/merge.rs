//! Makes one model of several.

use anlam_io::Run;
use anlam_kernels::{add_scaled, normalize};
use anlam_text::Preprocessing;
use rayon::prelude::*;
use serde::Serialize;

use crate::linear::Projection;
use crate::table::fill_rows;
use crate::{Affixes, Card, Error, Result, Table, Vectors, Vocabulary};

/// An alignment is learned from this many shared words at most: the most frequent, and so the surest.
const ANCHORS: usize = 50_000;

/// How the vectors of one word in several models become one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum MergeMethod {
    /// Rotate each model onto the first, then average; the dimension is the first model's
    #[default]
    Average,
    /// Put the vectors end to end; the dimensions add up
    #[value(alias = "concat")]
    Concatenate,
}

/// One model with every word of `models`, each given with its name. All count alike, since their
/// vectors are scaled to unit length first.
pub fn merge(models: &[(String, Vectors)], method: MergeMethod, run: &Run) -> Result<Vectors> {
    let vectors = || models.iter().map(|(_, model)| model);
    let vocabulary = Vocabulary::new(vectors().flat_map(|model| model.vocabulary().iter()), Vec::new());
    let table = match method {
        MergeMethod::Average => average(models, &vocabulary, run)?,
        MergeMethod::Concatenate => concatenate(models, &vocabulary, run),
    };
    let preprocessings = || vectors().map(|model| model.card.preprocessing);
    let shared = preprocessings().next().filter(|&first| preprocessings().all(|other| other == first));
    let card = Card {
        preprocessing: shared.unwrap_or(Preprocessing::Whitespace),
        settings: [("merge".to_owned(), serde_json::json!(method))].into_iter().collect(),
        sources: models.iter().map(|(name, _)| name.clone()).collect(),
        ..Card::default()
    };
    // The models' n-grams do not survive, but words that begin alike can stand in for them.
    let first_split = vectors().next().and_then(Vectors::affixes).filter(|_| method == MergeMethod::Average);
    let affixes = vectors()
        .any(Vectors::covers_unseen)
        .then(|| first_split.unwrap_or(Affixes { meaning_dim: table.dim() }));
    Ok(Vectors::new(vocabulary, table, None, card).with_affixes(affixes))
}

fn unit_rows(model: &Vectors, ids: &[usize]) -> Vec<f32> {
    fill_rows(ids.len(), model.dim(), |at, row| model.table().copy_unit_row(ids[at], row))
}

fn average(models: &[(String, Vectors)], vocabulary: &Vocabulary, run: &Run) -> Result<Table> {
    const BLOCK: usize = 1 << 14;
    let Some((first_name, first)) = models.first() else {
        return Err(Error::Setting("name the models to merge".into()));
    };
    let dim = first.dim();
    let (mut sums, mut counts) = (vec![0.0; vocabulary.len() * dim], vec![0f32; vocabulary.len()]);
    for (index, (name, model)) in models.iter().enumerate() {
        let shared = first
            .vocabulary()
            .iter()
            .enumerate()
            .filter_map(|(id, word)| Some((model.vocabulary().id(word)?, id)));
        let (own, firsts): (Vec<_>, Vec<_>) = shared.take(ANCHORS).unzip();
        if index > 0 && own.len() < 2 {
            return Err(Error::NothingShared(first_name.clone(), name.clone()));
        } else if index > 0 && own.len() < dim {
            run.note(format!(
                "{name} shares only {} words with {first_name}, so its other words are placed roughly",
                own.len()
            ));
        }
        let rotation = (index > 0).then(|| {
            Projection::aligning(&unit_rows(model, &own), model.dim(), &unit_rows(first, &firsts), dim)
        });
        for ids in (0..model.vocabulary().len()).collect::<Vec<_>>().chunks(BLOCK) {
            let rows = unit_rows(model, ids);
            let rows = rotation.as_ref().map(|rotation| rotation.apply(&rows)).unwrap_or(rows);
            let places: Vec<_> =
                ids.par_iter().filter_map(|&id| vocabulary.id(model.vocabulary().bytes(id))).collect();
            for (place, row) in places.into_iter().zip(rows.chunks_exact(dim)) {
                add_scaled(&mut sums[place * dim..][..dim], 1.0, row);
                counts[place] += 1.0;
            }
        }
    }
    sums.par_chunks_exact_mut(dim)
        .zip(counts)
        .for_each(|(sum, count)| sum.iter_mut().for_each(|value| *value /= count));
    Ok(Table::new(sums, dim))
}

fn concatenate(models: &[(String, Vectors)], vocabulary: &Vocabulary, run: &Run) -> Table {
    for (name, model) in models.iter().filter(|(_, model)| model.vocabulary().len() < vocabulary.len()) {
        let lacking = vocabulary.len() - model.vocabulary().len();
        let filling = if model.subwords().is_some() { "n-gram vectors" } else { "zeros" };
        run.note(format!("{name} lacks {lacking} of the words; its part of their vectors holds {filling}"));
    }
    Table::from_fn(vocabulary.len(), models.iter().map(|(_, model)| model.dim()).sum(), |id, mut row| {
        let word = vocabulary.bytes(id);
        for (_, model) in models {
            let part;
            (part, row) = row.split_at_mut(model.dim());
            if let Some(id) = model.vocabulary().id(word) {
                model.table().copy_row(id, part);
            } else if let Some(guess) = model.subwords().and_then(|subwords| subwords.vector(word)) {
                part.copy_from_slice(&guess);
            }
            normalize(part);
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(words: &[&str], values: &[f32]) -> (String, Vectors) {
        let (vocabulary, table) = (Vocabulary::new(words, Vec::new()), Table::new(values.to_vec(), 2));
        (words.concat(), Vectors::new(vocabulary, table, None, Card::default()))
    }

    fn assert_rows(merged: &Vectors, expected: &[f32]) {
        let got: Vec<f32> = (0..merged.table().rows()).flat_map(|id| merged.table().row(id)).collect();
        assert!(
            got.len() == expected.len() && got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
            "{got:?}"
        );
    }

    #[test]
    fn averaging_undoes_a_rotation_and_places_new_words() {
        let first = model(&["a", "b"], &[1.0, 0.0, 0.0, 1.0]);
        let turned = model(&["b", "c", "a"], &[-2.0, 0.0, -8.0, 6.0, 0.0, 2.0]);
        let merged = merge(&[first, turned], MergeMethod::Average, &Run::default()).unwrap();
        assert_rows(&merged, &[1.0, 0.0, 0.0, 1.0, 0.6, 0.8]);
    }

    #[test]
    fn concatenating_keeps_every_word_but_averaging_needs_shared_ones() {
        let models = [model(&["a"], &[3.0, 4.0]), model(&["b", "a"], &[0.0, 2.0, 5.0, 0.0])];
        assert_rows(
            &merge(&models, MergeMethod::Concatenate, &Run::default()).unwrap(),
            &[0.6, 0.8, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        );
        assert!(matches!(
            merge(&models, MergeMethod::Average, &Run::default()),
            Err(Error::NothingShared(..))
        ));
    }
}
