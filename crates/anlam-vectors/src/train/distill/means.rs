//! Word vectors that need no training: what the teacher made of a word alone, or of it on average.

use std::cmp::Reverse;

use anlam_io::{Run, Unit};
use anlam_text::Preprocessing;
use hashbrown::HashMap;

use super::lesson::Lesson;
use super::settings::Recipe;
use super::teacher::Teacher;
use crate::linear::{Projection, center};
use crate::train::corpus::CountedText;
use crate::{Card, Error, Table, Vectors, Vocabulary};

/// The words that the teacher reads at a time.
const BATCH: usize = 2048;

/// The words that occur `min_count` times in a text of counted spellings, and the commonest spelling of each.
pub fn spelled_words(
    text: &CountedText,
    preprocessing: Preprocessing,
    min_count: u64,
) -> (Vocabulary, Vec<String>) {
    let mut words: HashMap<String, (u64, (u64, &[u8]))> = HashMap::new();
    for (spelling, count) in text.words() {
        let mut word = String::new();
        preprocessing.push_word(&String::from_utf8_lossy(spelling), &mut word);
        let (total, commonest) = words.entry(word).or_default();
        (*total, *commonest) = (*total + count, (count, spelling).max(*commonest));
    }
    let mut words: Vec<_> = words.into_iter().filter(|(_, (total, _))| *total >= min_count).collect();
    words.sort_unstable_by(|(a, (a_total, _)), (b, (b_total, _))| {
        (Reverse(a_total), a).cmp(&(Reverse(b_total), b))
    });
    let spellings =
        words.iter().map(|(_, (_, (_, spelling)))| String::from_utf8_lossy(spelling).into_owned());
    let counts = words.iter().map(|(_, (total, _))| *total).collect();
    (Vocabulary::new(words.iter().map(|(word, _)| word), counts), spellings.collect())
}

/// The teacher's vector for each of `spellings`, as a text of its own.
pub fn isolated<T: Teacher>(spellings: &[String], teacher: &T, run: &Run) -> Result<Vec<f32>, T::Error> {
    let bar = run.progress("teaching", Some(spellings.len() as u64), Unit::Items("words"));
    let mut rows = Vec::with_capacity(spellings.len() * teacher.dim());
    for batch in spellings.chunks(BATCH) {
        run.check().map_err(Error::from)?;
        let spans: Vec<_> = batch.iter().map(|word| Vec::from_iter(Some(0..word.len()))).collect();
        rows.extend(teacher.words(&batch.iter().map(String::as_str).collect::<Vec<_>>(), &spans)?);
        bar.advance(batch.len() as u64);
    }
    Ok(rows)
}

/// Each word's mean state over all its occurrences.
pub fn of_occurrences(lessons: &[Lesson], vocabulary: &Vocabulary, dim: usize) -> Vec<f32> {
    let mut rows = vec![0.0; vocabulary.len() * dim];
    for lesson in lessons {
        for (own, (id, &count)) in
            lesson.ids_in(vocabulary).into_iter().zip(lesson.words.counts()).enumerate()
        {
            let Some(id) = id.map(|id| id as usize) else { continue };
            let share = count as f32 / vocabulary.counts()[id] as f32;
            lesson.word_states.add_row(own, share, &mut rows[id * dim..][..dim]);
        }
    }
    rows
}

/// Each word's mean over the vectors of the sentences that it occurs in.
pub fn of_sentences(lessons: &[Lesson], vocabulary: &Vocabulary, dim: usize) -> Vec<f32> {
    let mut rows = vec![0.0; vocabulary.len() * dim];
    for lesson in lessons {
        let ids = lesson.ids_in(vocabulary);
        for sentence in 0..lesson.sentence_count() {
            for id in lesson.sentence(sentence).filter_map(|own| ids[own as usize]).map(|id| id as usize) {
                let share = 1.0 / vocabulary.counts()[id] as f32;
                lesson.sentence_states.add_row(sentence, share, &mut rows[id * dim..][..dim]);
            }
        }
    }
    rows
}

/// The teacher's `rows` of `dim` numbers, centred, whitened and cut as `recipe` asks.
pub fn vectors(vocabulary: Vocabulary, mut rows: Vec<f32>, dim: usize, recipe: Recipe) -> Vectors {
    if recipe.training.center {
        center(&mut rows, dim);
    }
    if recipe.whitening > 0.0 || recipe.training.dim < dim {
        rows = Projection::principal(&rows, dim, recipe.training.dim, recipe.whitening).apply(&rows);
    }
    Vectors::new(vocabulary, Table::new(rows, recipe.training.dim), None, Card::default())
}
