//! RoBERTa's masked-language training (Liu and others, 2019): documents packed end to end, with new masks at
//! every showing. Only the masked places go through the last feed-forward block and the head.

use anlam_io::{Checkpoint, Run, Tensor};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use super::{Corpus, Lessons, Outcome, Plan, PretrainingOptions, Spool};
use crate::encoder::{Batch, Encoder};
use crate::ops::{self, Choice};
use crate::train::mix;
use crate::{Backend, Error, Matrix, Pass, Result, Spans, Weight, map_chunks};

/// The share of tokens to predict. Of them, a tenth is shown as another token, and a tenth as it is.
const MASKED: f32 = 0.15;
/// The length of a sequence for a model that was trained elsewhere, and may take thousands.
const USUAL_LENGTH: usize = 128;
const PART_BYTES: usize = 1 << 16;

/// One training run.
pub struct MaskedTraining<'a> {
    /// An encoder with a head for masked tokens, whose weights learn.
    pub encoder: &'a Encoder,
    /// What to learn from.
    pub corpus: Corpus<'a>,
    /// The tokens in a sequence, special ones included.
    pub length: Option<usize>,
    /// How long and how fast.
    pub options: &'a PretrainingOptions,
    /// Where to run.
    pub backend: &'a Backend,
}

impl MaskedTraining<'_> {
    /// Trains the encoder. The corpus waits on disk beside the checkpoint, as ids.
    pub fn run(self, checkpoint: &mut Checkpoint, run: &Run) -> Result<Outcome> {
        let Self { encoder, backend, .. } = self;
        let (config, tokenizer) = (&encoder.config, &encoder.tokenizer);
        let (_, mask) = tokenizer
            .mask()
            .ok_or_else(|| Error::content(&encoder.folder, "its tokenizer has no mask token"))?;
        let length = self.length.unwrap_or(USUAL_LENGTH.min(config.longest));
        let room = length.saturating_sub(tokenizer.frame.concat().len());
        if length > config.longest || room == 0 {
            return Err(Error::Setting(format!(
                "--length must be at most {} for this model",
                config.longest
            )));
        }
        let (mut spool, mut counts) = (Spool::new(checkpoint.folder())?, vec![1u64; config.vocabulary]);
        let encode = |block: &anlam_io::input::TextBlock| {
            let mut ids = Vec::new();
            for document in block.records() {
                let before = ids.len();
                for part in parts(document) {
                    ids.extend(tokenizer.fed_ids(part)?);
                }
                if ids.len() > before {
                    ids.extend(&tokenizer.frame[1]);
                }
            }
            Ok(ids)
        };
        self.corpus.read("tokenizing", run, encode, |ids| {
            encoder.check_ids(&ids)?;
            ids.iter().filter(|id| !tokenizer.frame[1].contains(id)).for_each(|&id| counts[id as usize] += 1);
            Ok(spool.extend(&ids)?)
        })?;
        let ((ids, hash), total) = (spool.finish()?, counts.iter().sum::<u64>() as f64);
        let log_shares: Vec<_> = counts.iter().map(|&count| (count as f64 / total).ln() as f32).collect();
        let sequences = ids.len().div_ceil(room);
        if sequences < 2 {
            return Err(Error::TooLittleText { tokens: ids.len() });
        }
        let plan = Plan::new(self.options, encoder.pace(), sequences, sequences * length)?;
        encoder.start_from(&log_shares)?;

        let (layers, hidden, dropout) = (config.layers, config.hidden, config.dropout("")?);
        let settings = json!({"layers": layers, "hidden": hidden, "length": length, "dropout": dropout});
        let fingerprint = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(encoder.sample()), hash);
        let lessons = Masking { encoder, backend, ids, length, room, mask, log_shares };
        let outcome = plan.run(&lessons, (settings, fingerprint), backend, checkpoint, run)?;
        Ok(Outcome { corpus_tokens: lessons.ids.len() as u64, ..outcome })
    }
}

/// A document cut before spaces, since the tokenizer takes a hundred times the memory of its text.
fn parts(mut document: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let space = document.bytes().skip(PART_BYTES).position(|byte| byte == b' ');
        let part;
        (part, document) = document.split_at(space.map_or(document.len(), |space| PART_BYTES + space));
        Some(part).filter(|part| !part.is_empty())
    })
}

struct Masking<'a> {
    encoder: &'a Encoder,
    backend: &'a Backend,
    ids: Tensor<u32>,
    length: usize,
    /// The tokens of a sequence that come from the corpus.
    room: usize,
    mask: u32,
    log_shares: Vec<f32>,
}

impl Masking<'_> {
    /// The sequences as the model sees them, and the row and the token of each place to predict.
    fn masked(&self, sequences: &[usize], seed: u64) -> (Batch, Vec<(usize, usize)>) {
        let ([before, after], mut batch, mut answers) =
            (&self.encoder.tokenizer.frame, Batch::default(), Vec::new());
        for &sequence in sequences {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(mix(seed, sequence));
            let own = &self.ids[sequence * self.room..self.ids.len().min((sequence + 1) * self.room)];
            // So that even the shortest sequence has something to predict.
            let certain = (own.len() as f32 * MASKED < 4.0).then(|| random.random_range(0..own.len()));
            batch.ids.extend(before);
            for (place, &id) in own.iter().enumerate() {
                let is_asked =
                    random.random::<f32>() < MASKED && !after.contains(&id) || certain == Some(place);
                answers.extend(is_asked.then_some((batch.ids.len(), id as usize)));
                batch.ids.push(match is_asked.then(|| random.random_range(0..10)) {
                    None | Some(0) => id,
                    Some(1) => random.random_range(0..self.log_shares.len() as u32),
                    Some(_) => self.mask,
                });
            }
            batch.ids.extend(after);
            batch.spans.push(batch.ids.len() - batch.spans.rows());
        }
        (batch, answers)
    }
}

impl Lessons for Masking<'_> {
    fn weights(&self) -> Vec<Weight> {
        self.encoder.weights().to_vec()
    }

    fn rate_share(&self, weight: &Weight) -> f32 {
        if self.encoder.scratch.is_some() { super::neighbours::rate_share(weight) } else { 1.0 }
    }

    fn rows(&self, _sequence: usize) -> usize {
        self.length
    }

    fn loss(&self, pass: &mut Pass, sequences: &[usize]) -> Result<(Matrix, usize)> {
        let (batch, answers) = self.masked(sequences, pass.draw().unwrap_or(0).into());
        if answers.is_empty() {
            return Ok((Matrix::new(vec![0.0], 1), 0));
        }
        let rows: Vec<_> = answers.iter().map(|answer| answer.0).collect();
        let states = self.encoder.last_rows(pass, &batch, &rows)?;
        let scores = self.encoder.scores(pass, states, &Spans::default())?;
        let choices: Vec<_> =
            answers.iter().enumerate().map(|(row, answer)| Choice::row(&scores, row, answer.1)).collect();
        Ok((ops::cross_entropy(pass, &scores, &choices, 0.0)?, choices.len()))
    }

    fn held_out_loss(&self, sequences: &[usize]) -> Result<f64> {
        let sums = map_chunks(self.backend, sequences.iter().map(|_| self.length), |pass, chunk| {
            let (loss, count) = self.loss(pass, &sequences[chunk])?;
            Ok((f64::from(loss.to_floats()?[0]), count))
        })?;
        Ok(sums.iter().map(|sum| sum.0).sum::<f64>()
            / sums.iter().map(|sum| sum.1).sum::<usize>().max(1) as f64)
    }

    fn unigram_loss(&self, sequences: &[usize]) -> f64 {
        let (_, answers) = self.masked(sequences, 0);
        -answers.iter().map(|answer| f64::from(self.log_shares[answer.1])).sum::<f64>()
            / answers.len().max(1) as f64
    }
}
