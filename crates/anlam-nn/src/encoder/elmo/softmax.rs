//! The output layer that ELMo learns through, and then has no more use for.

use hashbrown::HashMap;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::symbols::SENTENCE;
use crate::encoder::pretrain::Tally;
use crate::ops::{self, Bags, Choice, Linear, Projection};
use crate::{Builder, Init, Matrix, Pass, Result, Weight};

/// The class of a sentence's two ends.
pub(super) const BOUNDARY: usize = 0;
/// The class of every word that has none of its own.
const RARE: usize = 1;
/// Rivals are drawn by this power of their counts, as in word2vec.
const DRAWING_POWER: f64 = 0.75;

/// A softmax over words. Scores are added to the logarithms of the words' shares, so it starts as a unigram model.
pub(super) struct Softmax {
    classes: HashMap<String, usize>,
    /// Each class's share of the corpus.
    pub shares: Vec<f64>,
    /// The chance of drawing each class or one before it.
    chances: Vec<f64>,
    samples: usize,
    vectors: Weight,
    biases: Weight,
}

impl Softmax {
    /// Over the commonest `words` that occur twice or more, in a corpus of so many `tokens` and `sentences`.
    pub fn new(
        builder: &mut Builder,
        words: Tally,
        [tokens, sentences]: [usize; 2],
        [vocabulary, samples, dim]: [usize; 3],
    ) -> Result<Self> {
        let is_class = |(word, count): &(String, u64)| *count > 1 && !SENTENCE.contains(&word.as_str());
        let mut words: Vec<_> = words.counts.into_iter().filter(is_class).collect();
        words.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        words.truncate(vocabulary - 2);
        let rare = tokens as u64 - words.iter().map(|word| word.1).sum::<u64>();
        let counts = [sentences as u64, rare.max(1)].into_iter().chain(words.iter().map(|word| word.1));
        let shares: Vec<_> = counts.map(|count| count as f64 / (tokens + sentences) as f64).collect();
        let (total, mut below) = (shares.iter().map(|share| share.powf(DRAWING_POWER)).sum::<f64>(), 0.0);
        let chances =
            shares.iter().map(|share| (below += share.powf(DRAWING_POWER) / total, below).1).collect();
        Ok(Self {
            classes: words.into_iter().map(|word| word.0).zip(RARE + 1..).collect(),
            vectors: builder.table("softmax.vectors", [shares.len(), dim], Init::Random(0.05))?,
            biases: builder.table("softmax.biases", [shares.len(), 1], Init::Constant(0.0))?,
            shares,
            chances,
            samples,
        })
    }

    pub fn class(&self, word: &str) -> usize {
        self.classes.get(word).copied().unwrap_or(RARE)
    }

    /// The summed loss of `states` for their `answers`, against one another's answers and some drawn classes
    /// (Jean and others, 2015). Both directions predict the same words, so half of the answers are independent.
    pub fn sampled_loss(&self, pass: &mut Pass, states: &Matrix, answers: &[usize]) -> Result<Matrix> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(pass.draw().unwrap_or(0).into());
        let draw = |_| {
            let luck: f64 = random.random();
            self.chances.partition_point(|&chance| chance < luck).min(self.chances.len() - 1)
        };
        let mut candidates: Vec<_> = (0..self.samples).map(draw).chain(answers.iter().copied()).collect();
        candidates.sort_unstable();
        candidates.dedup();
        // A candidate stands for all the classes like it that were left out.
        let offset = |&class: &usize| {
            let chance =
                self.chances[class] - class.checked_sub(1).map_or(0.0, |before| self.chances[before]);
            let log_absent = self.samples as f64 * (-chance).ln_1p()
                + answers.len() as f64 / 2.0 * (-self.shares[class]).ln_1p();
            (self.shares[class] / -log_absent.exp_m1()).ln() as f32
        };
        let offsets = Matrix::new(candidates.iter().map(offset).collect::<Vec<_>>(), 1);
        let rows = Bags::picking(candidates.iter().copied());
        let vectors = ops::look_up(pass, &self.vectors, rows.clone())?;
        let biases = ops::look_up(pass, &self.biases, rows)?;
        let biases = ops::add(pass, biases, &offsets)?;
        let scores = ops::score_candidates(pass, states, &vectors, &biases)?;
        loss(pass, &scores, answers.iter().map(|answer| candidates.partition_point(|class| class < answer)))
    }

    /// The layer that scores every class, as it is now.
    pub fn whole(&self) -> Result<Linear> {
        let (vectors, learned) = (self.vectors.matrix(), self.biases.matrix().to_floats()?);
        let biases = learned.iter().zip(&self.shares).map(|(bias, share)| bias + share.ln() as f32).collect();
        let weight = Weight::constant(vectors.to_floats()?.into_vec(), vectors.columns());
        let bias = Some(Weight::constant(biases, self.shares.len()));
        Ok(Linear::joining(vec![Projection { weight, bias, lora: None }]).sensitive())
    }
}

/// The summed cross-entropy of each row of `scores`.
pub(super) fn loss(pass: &mut Pass, scores: &Matrix, answers: impl Iterator<Item = usize>) -> Result<Matrix> {
    let choices: Vec<_> = answers.enumerate().map(|(row, answer)| Choice::row(scores, row, answer)).collect();
    ops::cross_entropy(pass, scores, &choices, 0.0)
}
