//! A linear support vector machine on words, word pairs, letter n-grams and word vectors.

mod counts;
mod design;
mod features;
mod meanings;
mod reader;
mod solver;
mod sparse;
mod weights;

use std::io;
use std::sync::{Mutex, PoisonError};

use anlam_io::{ModelFile, ModelWriter};
use anlam_vectors::Card;
use rayon::prelude::*;

use crate::Result;
use crate::calibration::HeldOut;
use crate::trainer::Lesson;
use counts::Counts;
use design::Design;
pub(crate) use features::BLOCKS;
pub(crate) use meanings::Meanings;
use reader::Reader;
use solver::Solver;
use weights::Weights;

const DEFAULT_COST: f64 = 0.3;
/// One part in this many is held out to calibrate on, and further ones until there are [`ENOUGH_HELD_OUT`] texts.
const PARTS: usize = 5;
const ENOUGH_HELD_OUT: usize = 500;
/// A bound, far from tight, on how close to the best the weights come: for calibration, and in the end.
const TOLERANCES: [f32; 2] = [0.8, 0.3];
const TEXTS_IN_A_TASK: usize = 1024;

pub(crate) struct Linear {
    weights: Weights,
    /// Those that no thread is using.
    readers: Mutex<Vec<Reader>>,
}

impl Linear {
    pub fn train(lesson: &Lesson, meanings: &Meanings, card: &mut Card) -> Result<(Self, Vec<HeldOut>)> {
        let (texts, answers): (Vec<_>, Vec<_>) =
            lesson.examples.iter().map(|example| (&example.text[..], example.class)).unzip();
        let (counts, classes, cost) = (
            Counts::new(&texts, meanings),
            lesson.weights.len(),
            lesson.options.cost.unwrap_or(DEFAULT_COST),
        );
        card.settings.insert("cost".into(), cost.into());
        card.settings.extend(lesson.options.features.map(|most| ("features".into(), most.into())));
        let most_columns = lesson.options.features.map_or(usize::MAX, |most| most / BLOCKS);
        let parts = lesson.parts(PARTS);
        let fit = |left_out: Option<usize>, start: Vec<f32>| -> Result<_> {
            let weight = |(&class, &part): (&usize, _)| {
                if Some(part) == left_out { 0.0 } else { lesson.weights[class] }
            };
            let weights: Vec<_> = answers.iter().zip(&parts).map(weight).collect();
            let design = Design::new(&counts, &answers, &weights, classes, most_columns);
            let mut solver = Solver::new(&design, &answers, start);
            let costs: Vec<_> = weights.iter().map(|weight| cost as f32 * weight).collect();
            solver.solve(&costs, TOLERANCES[usize::from(left_out.is_none())], lesson.run)?;
            let Solver { shares, scores, .. } = solver;
            Ok((design, shares, scores))
        };
        let (mut held_out, mut shares) = (Vec::new(), Vec::new());
        for part in 0..PARTS {
            if held_out.len() < ENOUGH_HELD_OUT {
                // From nothing, since the last part's weights have learned this part's answers.
                let scores;
                (_, shares, scores) = fit(Some(part), vec![0.0; answers.len() * classes])?;
                let texts =
                    scores.chunks_exact(classes).zip(&answers).zip(&parts).filter(|text| *text.1 == part);
                held_out.extend(texts.map(|((scores, &class), _)| (scores.to_vec(), class)));
            }
        }
        let (design, shares, _) = fit(None, shares)?;
        Ok((Self { weights: design.weights(&shares).build(), readers: Mutex::default() }, held_out))
    }

    fn with_reader<T>(&self, work: impl FnOnce(&mut Reader) -> T) -> T {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut reader = idle().pop().unwrap_or_default();
        let result = work(&mut reader);
        idle().push(reader);
        result
    }

    pub fn scores(&self, texts: &[&str]) -> Vec<Option<Vec<f32>>> {
        let score = |texts: &[&str]| {
            self.with_reader(|reader| {
                texts.iter().map(|text| reader.scores(&self.weights, text)).collect::<Vec<_>>()
            })
        };
        texts.par_chunks(TEXTS_IN_A_TASK).flat_map_iter(score).collect()
    }

    pub fn word_scores<'a>(&self, text: &'a str) -> Vec<(&'a str, Vec<f32>)> {
        self.with_reader(|reader| reader.word_scores(&self.weights, text))
    }

    pub fn read(file: &ModelFile, classes: usize) -> Result<Self> {
        Ok(Self { weights: Weights::read(file, classes)?, readers: Mutex::default() })
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter) -> io::Result<()>) -> io::Result<()> {
        save(self.weights.writer())
    }
}

#[cfg(test)]
mod tests {
    use anlam_vectors::{Table, Vectors, Vocabulary};

    use super::*;

    #[test]
    fn the_saved_weights_score_a_text_as_training_did() {
        let table = Table::new(vec![1.0, 0.5, -0.3, 0.8, 0.2, -1.0], 2);
        let meanings = Meanings::new(
            &Vectors::new(
                Vocabulary::new(["güzel", "kötü", "film"], vec![3, 2, 1]),
                table,
                None,
                Card::default(),
            ),
            usize::MAX,
        );
        let texts = [
            "Çok güzel film, çok GÜZEL!",
            "kotu bir film",
            "çooook güzeldi www.a.com",
            "çok kötü bir filmdi",
            "bir film",
        ];
        for classes in [2, 11] {
            let (counts, answers) = (Counts::new(&texts, &meanings), [0, 1, 0, 1, classes - 1]);
            let design = Design::new(&counts, &answers, &[1.0; 5], classes, usize::MAX);
            let mut solver = Solver::new(&design, &answers, vec![0.0; 5 * classes]);
            solver.solve(&[10.0; 5], 0.01, &Default::default()).unwrap();
            let weights = design.weights(&solver.shares).build();
            for ((text, expected), answer) in texts.iter().zip(solver.scores.chunks(classes)).zip(answers) {
                let scores = Reader::default().scores(&weights, text).unwrap();
                assert!(
                    scores.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02),
                    "{text}: {scores:?} {expected:?}"
                );
                assert_eq!(anlam_kernels::math::best(&scores), answer);
            }
        }
    }
}
