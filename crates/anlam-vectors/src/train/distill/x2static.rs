//! X2Static (Gupta and Jaggi): a word's vector learns to tell the sentences that hold it from the others.
//!
//! They draw negative words for a sentence. Drawing negative sentences for a word is the same in expectation, with
//! noise that follows the words' own frequency. It suits this engine: the word's rows are the step's input and are
//! summed once, however many they are, and the sentences are its targets, which never move and so stay in the cache.

use anlam_kernels::{LANES, Row, SharedMatrix, logistic_gradients};

use super::contexts::{BLOCK, Contexts, decode};
use super::settings::{Recipe, WordParts};
use crate::linear::center_and_normalize;
use crate::train::composition::Composition;
use crate::train::corpus::LINE_END;
use crate::train::predict::{Classes, FINAL_RATE_SHARE, HotRows};
use crate::train::sampling::keep_thresholds;
use crate::train::schedule::{Learner, Loss, Task};
use crate::train::session::Session;
use crate::train::settings::Settings;
use crate::train::turkish::Parts;
use crate::train::weights::zeros;
use crate::train::word2vec;
use crate::{Result, Vectors};

/// The negative sentences of one task.
const POOL: usize = 128;
/// The length of a sentence's vector. Its square scales the learning rate.
const SENTENCE_LENGTH: f32 = 4.0;
/// The loss needs logarithms, so it is measured on one step in this many.
const LOSS_INTERVAL: usize = 61;

pub fn train(session: &mut Session, contexts: &Contexts, recipe: Recipe) -> Result<Vectors> {
    let (vocabulary, settings) = (&session.corpus.vocabulary, recipe.training);
    if recipe.parts == WordParts::Affixes {
        let parts = Parts::new(vocabulary, settings);
        let rows = fit(session, contexts, &parts.composition, &parts.stems)?;
        let mut meanings = parts.meanings(&rows);
        center_and_normalize(&mut meanings, settings.dim);
        return Ok(parts.vectors(meanings, settings.dim, &rows));
    }
    let composition = Composition::fasttext(vocabulary, settings.ngrams);
    let rows = fit(session, contexts, &composition, &Classes::words(vocabulary.counts()))?;
    Ok(word2vec::vectors(rows, &composition, vocabulary, settings))
}

/// The rows of `composition`, learned. Words are thinned out by the frequency of their `classes`.
fn fit(
    session: &mut Session,
    contexts: &Contexts,
    composition: &Composition,
    classes: &Classes,
) -> Result<SharedMatrix> {
    let settings = session.settings;
    let keep = classes.by_word(&keep_thresholds(classes.counts(), settings.sample));
    let mut uses = vec![0.0; composition.row_count()];
    for (word, &count) in session.corpus.vocabulary.counts().iter().enumerate() {
        let kept = count as f64 * f64::from(keep[word]) / f64::from(u32::MAX) / contexts.block_count() as f64;
        composition.of(word as u32).0.iter().for_each(|&row| uses[row as usize] += kept);
    }
    let hot = HotRows::new(&uses);
    let rows = zeros(uses.len(), hot.spare_rows(), settings.dim)?;
    let sentences = zeros((BLOCK + POOL) * rayon::current_num_threads(), 0, settings.dim)?;
    let mut learner = WordLearner { settings, contexts, composition, keep, hot, rows, sentences };
    session.fit(&mut learner)?;
    Ok(learner.rows)
}

struct WordLearner<'a> {
    settings: Settings,
    contexts: &'a Contexts,
    composition: &'a Composition,
    keep: Vec<u32>,
    hot: HotRows,
    rows: SharedMatrix,
    /// For each thread, its task's pool and then its block.
    sentences: SharedMatrix,
}

impl Learner for WordLearner<'_> {
    fn tasks(&self) -> u64 {
        self.contexts.block_count()
    }

    fn learn(&self, Task { index, thread, progress, mut random }: Task) -> Result<Loss> {
        let Settings { dim, negative, rate, .. } = self.settings;
        let ((words, codes), sample) = (self.contexts.block(index)?, &self.contexts.sample);
        let (first, mut hidden, mut gradient) =
            ((thread * (BLOCK + POOL)) as u32, Row::new(dim), Row::new(dim));
        let pool = (0..POOL).map(|_| &sample[random.below(sample.len() / dim) * dim..][..dim]);
        for (row, codes) in (first..).zip(pool.chain(codes.chunks(dim))) {
            decode(codes, SENTENCE_LENGTH, &mut hidden);
            self.sentences.store(&[row], &hidden);
        }

        let (rate, borrowed) =
            (rate as f32 * (1.0 - progress.start).max(FINAL_RATE_SHARE), self.hot.borrow(&self.rows, thread));
        let [mut scores, mut labels, shares, mut pulls] =
            [0.0, 0.0, 1.0, 0.0].map(|start| vec![start; (1 + negative).next_multiple_of(LANES)]);
        labels[0] = 1.0;
        // With this, vectors of zeros give the true odds of a sentence being the word's own.
        let bias = -(negative as f32).ln();
        let (mut targets, mut inputs, mut loss) =
            (vec![first + POOL as u32; 1 + negative], Vec::new(), Loss::default());
        for (step, word) in words.into_iter().enumerate() {
            if word == LINE_END {
                targets[0] += 1;
                continue;
            } else if random.bits() > self.keep[word as usize] {
                continue;
            }
            let (rows, weights) = self.composition.of(word);
            inputs.clear();
            inputs.extend(rows.iter().map(|&row| borrowed.row(row)));
            targets[1..].fill_with(|| first + random.below(POOL) as u32);
            self.rows.gather(&inputs, weights, &mut hidden);
            self.sentences.dots(&targets, &hidden, &mut scores);
            scores[..targets.len()].iter_mut().for_each(|score| *score += bias);
            logistic_gradients(targets.len(), [&scores, &labels, &shares], rate, &mut pulls);
            self.sentences.gather(&targets, &pulls[..targets.len()], &mut gradient);
            self.rows.scatter(&inputs, &gradient);
            if step.is_multiple_of(LOSS_INTERVAL) {
                loss.predictions += 1.0;
                (0..targets.len()).for_each(|at| loss.add_logistic(scores[at], labels[at], 1.0));
            }
        }
        Ok(loss)
    }

    fn matrices(&mut self) -> Vec<&mut SharedMatrix> {
        vec![&mut self.rows]
    }
}
