//! Scores texts, and remembers what each word adds.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::features::{BLOCKS, Lengths, Word, counted, pairs, spelling};
use super::weights::Weights;

/// The memory starts afresh when it holds this many scores.
const MOST_SCORES: usize = 1 << 22;

#[derive(Clone, Copy)]
struct Known {
    key: u64,
    prefix: u64,
    lengths: [f32; BLOCKS],
    /// Where its scores for each block start.
    start: u32,
}

/// One thread's memory of words, and its buffers.
#[derive(Default)]
pub struct Reader {
    known: HashMap<u64, Known>,
    scores: Vec<f32>,
    words: Vec<(u64, Known)>,
    pairs: Vec<(u64, ())>,
    sums: Vec<f32>,
}

fn learn(weights: &Weights, spelling: &str, scores: &mut Vec<f32>) -> Known {
    let (word, start, classes) = (Word::new(spelling), scores.len(), weights.biases.len());
    scores.resize(start + BLOCKS * classes, 0.0);
    let (own, rest) = scores[start..].split_at_mut(classes);
    let (grams, meaning) = rest.split_at_mut(classes);
    let lengths = [
        weights.add(word.key(), 1.0, own).unwrap_or(0.0),
        word.grams()
            .into_iter()
            .filter_map(|key| weights.add(key, 1.0, grams))
            .map(|length| length * length)
            .sum::<f32>()
            .sqrt(),
        word.meanings().find_map(|key| weights.add(key, 1.0, meaning)).unwrap_or(0.0),
    ];
    Known { key: word.key(), prefix: word.prefix(), lengths, start: start as u32 }
}

/// `start`, plus each block's `sums` times its scale.
fn mixed(mut start: Vec<f32>, sums: &[f32], scales: [f32; BLOCKS]) -> Vec<f32> {
    for (sums, scale) in sums.chunks_exact(start.len()).zip(scales) {
        start.iter_mut().zip(sums).for_each(|(score, sum)| *score += scale * sum);
    }
    start
}

impl Reader {
    /// Sums each block of `text`, and returns what brings each to unit length.
    fn read(&mut self, weights: &Weights, text: &str) -> [f32; BLOCKS] {
        if self.scores.len() > MOST_SCORES {
            self.known.clear();
            self.scores.clear();
        }
        self.words.clear();
        for spelling in anlam_text::tokens(text).map(|token| spelling(token, text)) {
            let known = *self
                .known
                .entry(xxh3_64(spelling.as_bytes()))
                .or_insert_with(|| learn(weights, spelling, &mut self.scores));
            self.words.push((known.key, known));
        }
        let (mut lengths, classes) = (Lengths::default(), weights.biases.len());
        self.sums.clear();
        self.sums.resize(BLOCKS * classes, 0.0);
        self.pairs.clear();
        self.pairs.extend(pairs(self.words.iter().map(|word| word.1.prefix)).map(|pair| (pair, ())));
        for (pair, times) in counted(&mut self.pairs) {
            lengths
                .add(times, [weights.add(pair.0, times, &mut self.sums[..classes]).unwrap_or(0.0), 0.0, 0.0]);
        }
        for ((_, word), times) in counted(&mut self.words) {
            lengths.add(times, word.lengths);
            self.sums
                .iter_mut()
                .zip(&self.scores[word.start as usize..])
                .for_each(|(sum, score)| *sum += times * score);
        }
        lengths.scales()
    }

    /// The score of each class, unless nothing in `text` is known.
    pub fn scores(&mut self, weights: &Weights, text: &str) -> Option<Vec<f32>> {
        let scales = self.read(weights, text);
        (scales != [0.0; BLOCKS]).then(|| mixed(weights.biases.to_vec(), &self.sums, scales))
    }

    /// What each different word of `text` adds to each class's score, apart from its pairs.
    pub fn word_scores<'a>(&mut self, weights: &Weights, text: &'a str) -> Vec<(&'a str, Vec<f32>)> {
        let (scales, mut spellings) = (self.read(weights, text), HashMap::new());
        for token in anlam_text::tokens(text) {
            spellings
                .entry(self.known[&xxh3_64(spelling(token, text).as_bytes())].key)
                .or_insert(token.text(text));
        }
        let share = |((key, word), times): (&(u64, Known), f32)| {
            (
                spellings[key],
                mixed(
                    vec![0.0; weights.biases.len()],
                    &self.scores[word.start as usize..],
                    scales.map(|scale| times * scale),
                ),
            )
        };
        counted(&mut self.words).map(share).collect()
    }
}
