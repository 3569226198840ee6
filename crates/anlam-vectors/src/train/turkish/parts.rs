//! A vocabulary as stems and chains of suffixes: the rows that learn, and the vectors that are made of them.

use anlam_kernels::{SharedMatrix, add_scaled, normalize};
use rayon::prelude::*;

use super::segment::{Split, segment};
use crate::linear::{Projection, center};
use crate::table::{Half, distinct};
use crate::train::composition::{Composition, Feature};
use crate::train::predict::Classes;
use crate::train::sampling::Random;
use crate::train::settings::Settings;
use crate::train::weights::sums;
use crate::{Affixes, Card, Table, Vectors, Vocabulary};

/// The weights of a word's rows in training.
const STEM_WEIGHT: f32 = 0.6;
const OWN_WEIGHT: f32 = 0.2;
const CHAIN_WEIGHT: f32 = 0.2;
/// A word has a row of its own, for what its stem and suffixes do not explain, from this many times
/// the minimum count. Rarer forms of a stem share one meaning, which keeps the model small.
const OWN_ROW_FROM: u64 = 15;
/// What such a word counts for in its pooled row, beside its stem's words.
const OWN_SHARE: f32 = 0.3;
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

pub struct Parts<'a> {
    vocabulary: &'a Vocabulary,
    pub composition: Composition,
    /// Each word's stem.
    pub stems: Classes,
    chain_of: Vec<u32>,
    meanings: Vec<Meaning>,
    meaning_of: Vec<u32>,
    pub meaning_dim: usize,
    form_dim: usize,
}

impl<'a> Parts<'a> {
    pub fn new(vocabulary: &'a Vocabulary, settings: Settings) -> Self {
        let (counts, splits) = (vocabulary.counts(), segment(vocabulary));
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
        let own_row = |word| has_own_row(word).then(|| composition.of(word as u32).0[0]);
        let (meanings, meaning_of) = distinct(
            (0..vocabulary.len()).map(|word| Meaning { stem: stem_of[word], own_row: own_row(word) }),
        );
        let form_dim = (settings.dim / 4).clamp(1, MOST_FORM_DIMENSIONS);
        let (stems, meaning_dim) = (Classes::new(stem_of, counts), settings.dim - form_dim);
        Self { vocabulary, composition, stems, chain_of, meanings, meaning_of, meaning_dim, form_dim }
    }

    /// Each meaning's sum of its rows in `input`.
    pub fn meanings(&self, input: &SharedMatrix) -> Vec<f32> {
        sums(input, self.meanings.len(), |at| {
            // An own row has also soaked up noise, so it counts half of what it did in training.
            let Meaning { stem, own_row } = self.meanings[at];
            let stem_row = self.composition.shared()[stem as usize].1;
            own_row.map(|row| (row, OWN_WEIGHT / 2.0)).into_iter().chain([(stem_row, STEM_WEIGHT)])
        })
    }

    /// Each meaning's row in a `matrix` of stems.
    pub fn of_stems(&self, matrix: &SharedMatrix) -> Vec<f32> {
        sums(matrix, self.meanings.len(), |at| [(self.meanings[at].stem, 1.0)])
    }

    /// For each meaning, the mean row of its stem's words in `table`, drawn towards its own word if it has one.
    pub fn pool(&self, table: &Table) -> Vec<f32> {
        let (dim, counts) = (table.dim(), self.vocabulary.counts());
        let stem_of = |word: usize| self.meanings[self.meaning_of[word] as usize].stem as usize;
        let (mut stems, mut totals) =
            (vec![0.0; self.stems.counts().len() * dim], vec![0.0; self.stems.counts().len()]);
        for (word, &count) in counts.iter().enumerate() {
            // The root keeps one frequent form from speaking for the whole stem.
            let weight = (count as f32).sqrt();
            table.add_row(word, weight, &mut stems[stem_of(word) * dim..][..dim]);
            totals[stem_of(word)] += weight;
        }
        let mut pooled = vec![0.0; self.meanings.len() * dim];
        for (row, &Meaning { stem, .. }) in pooled.chunks_mut(dim).zip(&self.meanings) {
            add_scaled(row, 1.0 / totals[stem as usize], &stems[stem as usize * dim..][..dim]);
        }
        for (word, &meaning) in self.meaning_of.iter().enumerate() {
            if self.meanings[meaning as usize].own_row.is_some() {
                let row = &mut pooled[meaning as usize * dim..][..dim];
                row.iter_mut().for_each(|value| *value *= 1.0 - OWN_SHARE);
                table.add_row(word, OWN_SHARE, row);
            }
        }
        pooled
    }

    /// The finished vectors, from a row of `width` numbers for each meaning and from the chains' rows in `input`.
    pub fn vectors(self, meanings: Vec<f32>, width: usize, input: &SharedMatrix) -> Vectors {
        let meanings = self.meaning_table(meanings, width);
        let chain_rows = &self.composition.shared()[self.stems.counts().len()..];
        let chains = sums(input, chain_rows.len(), |chain| [(chain_rows[chain].1, 1.0)]);
        let forms = form_table(chains, &self.chain_of, input.dim(), self.form_dim);
        let table = Table::joined([
            Half { table: meanings, row_of: self.meaning_of.into() },
            Half { table: forms, row_of: self.chain_of.into() },
        ]);
        Vectors::new(self.vocabulary.clone(), table, None, Card::default())
            .with_affixes(Some(Affixes { meaning_dim: self.meaning_dim }))
    }

    /// The `rows` as unit vectors in their main directions.
    fn meaning_table(&self, mut rows: Vec<f32>, width: usize) -> Table {
        let (dim, stem_counts) = (self.meaning_dim, self.stems.counts());
        center(&mut rows, width);
        let mut rows = Projection::principal(&rows, width, dim, MEANING_WHITENING).apply(&rows);
        rows.par_chunks_mut(dim).zip(&self.meanings).for_each(|(row, Meaning { stem, .. })| {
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
