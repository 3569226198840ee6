//! Skip-gram and CBOW: learning vectors by predicting words from their neighbours.

mod hot_rows;
mod huffman;
mod worker;

use anlam_kernels::SharedMatrix;

use super::composition::Composition;
use super::corpus::{Corpus, LINE_END};
use super::sampling::{AliasTable, Random, keep_thresholds};
use super::schedule::{Learner, Loss, Task};
use super::settings::{Method, Objective, Settings};
use super::spill::Spill;
use super::weights::{Weights, randomize, zeros};
use crate::Result;
pub use hot_rows::HotRows;
use huffman::HuffmanTree;
use worker::{Text, Worker};

/// Ids in a task. Tasks ignore line ends, so short and long lines spread over threads alike.
const TASK_IDS: u64 = 16_384;
pub const NOISE_EXPONENT: f64 = 0.75;
pub const FINAL_RATE_SHARE: f32 = 1e-4;

/// What each word counts as when it is predicted.
pub struct Classes {
    of_word: Vec<u32>,
    counts: Vec<u64>,
}

impl Classes {
    /// Words with these `counts`, each in the class that `of_word` gives it.
    pub fn new(of_word: Vec<u32>, counts: &[u64]) -> Self {
        let mut sums = vec![0; of_word.iter().max().map_or(0, |&last| last as usize + 1)];
        of_word.iter().zip(counts).for_each(|(&class, count)| sums[class as usize] += count);
        Self { of_word, counts: sums }
    }

    /// Each word is a class of its own.
    pub fn words(counts: &[u64]) -> Self {
        Self::new((0..counts.len() as u32).collect(), counts)
    }

    /// For each word, what `of_classes` has for its class.
    pub fn by_word(&self, of_classes: &[u32]) -> Vec<u32> {
        self.of_word.iter().map(|&class| of_classes[class as usize]).collect()
    }

    /// How often each class occurs.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }
}

/// What a predicted class is told apart from.
enum Contrast {
    /// A step draws no negatives of its own. It scores against a pool of `size` recent draws,
    /// weighted to count as many as it is due, and replaces the `fresh` oldest. The expected
    /// gradient is word2vec's, but the pool stays in the cache.
    Pool {
        noise: AliasTable,
        size: usize,
        fresh: usize,
    },
    Tree(HuffmanTree),
}

impl Contrast {
    fn new(counts: &[u64], settings: &Settings) -> Self {
        if settings.loss == Objective::Hierarchical {
            return Self::Tree(HuffmanTree::new(counts));
        }
        let noise = AliasTable::new(counts.iter().map(|&count| (count as f64).powf(NOISE_EXPONENT)));
        let (size, fresh) = if settings.method == Method::Cbow {
            (settings.negative, settings.negative)
        } else {
            // A smaller pool is faster, but the weights then make steps noisy enough to cost quality.
            let size = (settings.negative * (settings.window + 1) * 3).div_ceil(5);
            (size, size.div_ceil(9))
        };
        Self::Pool { noise, size, fresh }
    }
}

pub struct Predictor<'a> {
    pub weights: Weights,
    settings: Settings,
    ids: &'a Spill<u32>,
    composition: &'a Composition,
    class_of: &'a [u32],
    keep: Vec<u32>,
    contrast: Contrast,
    /// The weight of each place in a window, from the farthest before to the farthest after: the
    /// chance that word2vec's random window reaches it. Weights are less noisy than draws.
    closeness: Vec<f32>,
    hot_inputs: HotRows,
    hot_outputs: HotRows,
}

impl<'a> Predictor<'a> {
    pub fn new(
        corpus: &'a Corpus,
        composition: &'a Composition,
        classes: &'a Classes,
        settings: Settings,
    ) -> Result<Self> {
        let contrast = Contrast::new(&classes.counts, &settings);
        let keep = classes.by_word(&keep_thresholds(&classes.counts, settings.sample));

        let (mut input_uses, mut output_uses) =
            (vec![0.0; composition.row_count()], vec![0.0; classes.counts.len()]);
        let per_task = (TASK_IDS as f64 / corpus.ids.len() as f64).min(1.0) / f64::from(u32::MAX);
        for (word, &count) in corpus.vocabulary.counts().iter().enumerate() {
            let (uses, class) = (count as f64 * f64::from(keep[word]) * per_task, classes.of_word[word]);
            composition.of(word as u32).0.iter().for_each(|&row| input_uses[row as usize] += uses);
            match &contrast {
                Contrast::Pool { .. } => output_uses[class as usize] += uses,
                Contrast::Tree(tree) => {
                    tree.path(class).for_each(|(node, _)| output_uses[node as usize] += uses)
                }
            }
        }
        let (hot_inputs, hot_outputs) = (HotRows::new(&input_uses), HotRows::new(&output_uses));
        let mut weights = Weights {
            input: zeros(input_uses.len(), hot_inputs.spare_rows(), settings.dim)?,
            output: zeros(output_uses.len(), hot_outputs.spare_rows(), settings.dim)?,
        };
        randomize(&mut weights.input, &mut Random::new(&[settings.seed]));

        let rising = (1..=settings.window).map(|step| step as f32 / settings.window as f32);
        let closeness = rising.clone().chain(rising.rev()).collect();
        let (ids, class_of) = (&corpus.ids, classes.of_word.as_slice());
        Ok(Self {
            weights,
            settings,
            ids,
            composition,
            class_of,
            keep,
            contrast,
            closeness,
            hot_inputs,
            hot_outputs,
        })
    }

    pub fn into_weights(self) -> Weights {
        self.weights
    }
}

impl Learner for Predictor<'_> {
    fn tasks(&self) -> u64 {
        self.ids.len().div_ceil(TASK_IDS)
    }

    fn learn(&self, Task { index, thread, progress, mut random }: Task) -> Result<Loss> {
        let mut words = self.ids.read(index * TASK_IDS..(index + 1) * TASK_IDS)?;
        let mut kept = 0;
        for at in 0..words.len() {
            // Without a branch: whether a word is kept is a coin toss that no CPU predicts.
            words[kept] = words[at];
            kept +=
                usize::from(random.bits() <= self.keep.get(words[at] as usize).copied().unwrap_or(u32::MAX));
        }
        words.truncate(kept);

        let inputs = self.hot_inputs.borrow(&self.weights.input, thread);
        let outputs = self.hot_outputs.borrow(&self.weights.output, thread);
        let text = Text::new(self, &words, &inputs, &outputs);
        let mut worker = Worker::new(self, &text, &outputs, random);
        let progress_per_word = (progress.end - progress.start) / words.len() as f32;
        let mut start = 0;
        for length in words.split(|&word| word == LINE_END).map(<[u32]>::len) {
            let line = start..start + length;
            for at in line.clone() {
                let done = progress.start + progress_per_word * at as f32;
                worker.visit(
                    at,
                    line.clone(),
                    self.settings.rate as f32 * (1.0 - done).max(FINAL_RATE_SHARE),
                );
            }
            start = line.end + 1;
        }
        Ok(worker.loss)
    }

    fn matrices(&mut self) -> Vec<&mut SharedMatrix> {
        vec![&mut self.weights.input, &mut self.weights.output]
    }
}
