//! Trains an ELMo: each direction predicts a sentence's next word.

use anlam_io::input::TextBlock;
use anlam_io::{Checkpoint, Run, Tensor};
use serde_json::json;

use super::embed::for_each_part;
use super::softmax::{self, BOUNDARY, Softmax};
use super::{Elmo, ElmoOptions, Symbols};
use crate::encoder::pretrain::{
    Corpus, Lessons, Outcome, Plan, PretrainingOptions, Spool, Tally, commonest_characters,
};
use crate::ops::{self, Bags};
use crate::{Backend, Builder, Matrix, Pass, Result, Weight, map_chunks};

/// A longer sentence is learned in parts.
const LONGEST_SENTENCE: usize = 64;
/// Rarer characters share one vector, which thereby learns to stand for unseen ones.
const CHARACTERS: usize = 250;
/// What follows each word on disk.
const WORD_END: char = '\n';
/// The rows that are scored against the whole vocabulary at once.
const SCORED_ROWS: usize = 64;

/// One training run.
pub struct ElmoTraining<'a> {
    /// What to learn from.
    pub corpus: Corpus<'a>,
    /// The model's size.
    pub size: &'a ElmoOptions,
    /// How long and how fast.
    pub options: &'a PretrainingOptions,
    /// Where to run.
    pub backend: &'a Backend,
}

impl ElmoTraining<'_> {
    /// Trains a new ELMo. The corpus waits on disk beside the checkpoint, as sentences of tokens.
    pub fn run(self, checkpoint: &mut Checkpoint, run: &Run) -> Result<(Elmo, Outcome)> {
        let (shape, (vocabulary, samples, pace)) = (self.size.shape()?, self.size.lessons());
        let (mut text, mut bounds) = (Spool::new(checkpoint.folder())?, Spool::new(checkpoint.folder())?);
        let (mut words, mut tokens, mut written) = (Tally::default(), 0, 0);
        bounds.extend(&[0u64])?;
        self.corpus.read("tokenizing", run, sentences, |(own, ends, counts)| {
            bounds.extend(&ends.iter().map(|end| written + end).collect::<Vec<_>>())?;
            (written, tokens) =
                (written + own.len() as u64, tokens + counts.counts.values().sum::<u64>() as usize);
            words.merge(counts);
            Ok(text.extend(own.as_bytes())?)
        })?;
        let ((text, hash), (bounds, more)) = (text.finish()?, bounds.finish()?);
        let sentences = bounds.len() - 1;
        let plan = Plan::new(self.options, pace, sentences, tokens)?;

        let mut builder = Builder::fresh(self.options.seed);
        let symbols = Symbols::of(commonest_characters(&words.counts, CHARACTERS).into_iter(), &shape)?;
        let elmo = Elmo::new(&mut builder, shape, symbols)?;
        open_gates(&elmo)?;
        let sizes = [vocabulary, samples, elmo.shape.projection];
        let softmax = Softmax::new(&mut builder, words, [tokens, sentences], sizes)?;
        let settings = json!({
            "preset": self.size.preset,
            "cells": elmo.shape.cells,
            "projection": elmo.shape.projection,
            "vocabulary": softmax.shares.len(),
            "samples": samples,
            "dropout": elmo.shape.dropout,
        });
        let weights = builder.weights().to_vec();
        let lessons = NextWords { elmo: &elmo, softmax, weights, text, bounds, backend: self.backend };
        let outcome = plan.run(&lessons, (settings, hash ^ more), self.backend, checkpoint, run)?;
        Ok((elmo, outcome))
    }
}

/// A block's words, the byte at which each of its sentences ends, and the words' counts.
fn sentences(block: &TextBlock) -> Result<(String, Vec<u64>, Tally)> {
    let (mut text, mut ends) = (String::new(), Vec::new());
    for document in block.records() {
        for_each_part(document, LONGEST_SENTENCE, |_, words| {
            for word in words {
                text.push_str(&word);
                text.push(WORD_END);
            }
            ends.push(text.len() as u64);
        });
    }
    let counts = Tally::of(text.split_terminator(WORD_END));
    Ok((text, ends, counts))
}

/// A new LSTM starts by remembering, and a new highway by carrying. Each gate is its bias's second part.
fn open_gates(elmo: &Elmo) -> Result<()> {
    for bias in elmo.weights.iter().filter(|weight| weight.name().ends_with(".bias")) {
        let (size, name) = (bias.shape()[0], bias.name());
        let gate = match (name.contains(".input."), name.starts_with("highways.")) {
            (true, _) => size / 4,
            (_, true) => size / 2,
            _ => continue,
        };
        bias.set((0..size).map(|place| f32::from(place / gate == 1)).collect())?;
    }
    Ok(())
}

struct NextWords<'a> {
    elmo: &'a Elmo,
    softmax: Softmax,
    weights: Vec<Weight>,
    text: Tensor<u8>,
    bounds: Tensor<u64>,
    backend: &'a Backend,
}

impl NextWords<'_> {
    fn words(&self, sentence: usize) -> impl Iterator<Item = &str> {
        let bytes = &self.text[self.bounds[sentence] as usize..self.bounds[sentence + 1] as usize];
        str::from_utf8(bytes).unwrap_or_default().split_terminator(WORD_END)
    }

    /// The last layer's states in both directions, and the class that each must predict.
    fn predictions(&self, pass: &mut Pass, sentences: &[usize]) -> Result<(Matrix, Vec<usize>)> {
        let sentences: Vec<Vec<_>> =
            sentences.iter().map(|&sentence| self.words(sentence).collect()).collect();
        let (layers, spans) = self.elmo.directions(pass, &sentences)?;
        // A place's forward state is now the row twice its own, and its backward state the one after.
        let both = ops::join(pass, &layers[layers.len() - 1])?.reshaped(self.elmo.shape.projection)?;
        let (mut rows, mut answers) = (Vec::new(), Vec::new());
        for (words, span) in sentences.iter().zip(spans.iter()) {
            let classes = words.iter().map(|word| self.softmax.class(word));
            let classes: Vec<_> = [BOUNDARY].into_iter().chain(classes).chain([BOUNDARY]).collect();
            for (place, pair) in span.zip(classes.windows(2)) {
                rows.extend([2 * place, 2 * (place + 1) + 1]);
                answers.extend([pair[1], pair[0]]);
            }
        }
        let states = ops::combine(pass, &both, Bags::picking(rows))?;
        Ok((ops::dropout(pass, states, self.elmo.shape.dropout)?, answers))
    }
}

impl Lessons for NextWords<'_> {
    fn weights(&self) -> Vec<Weight> {
        self.weights.clone()
    }

    fn rows(&self, sentence: usize) -> usize {
        self.words(sentence).count()
    }

    fn loss(&self, pass: &mut Pass, sentences: &[usize]) -> Result<(Matrix, usize)> {
        let (states, answers) = self.predictions(pass, sentences)?;
        Ok((self.softmax.sampled_loss(pass, &states, &answers)?, answers.len()))
    }

    fn held_out_loss(&self, sentences: &[usize]) -> Result<f64> {
        let (whole, lengths) =
            (self.softmax.whole()?, || sentences.iter().map(|&sentence| self.rows(sentence) + 1));
        let sums = map_chunks(self.backend, lengths(), |pass, chunk| {
            let ((states, answers), mut sum) = (self.predictions(pass, &sentences[chunk])?, 0.0);
            for (first, own) in (0..).step_by(SCORED_ROWS).zip(answers.chunks(SCORED_ROWS)) {
                let states = ops::combine(pass, &states, Bags::picking(first..first + own.len()))?;
                let scores = whole.forward(pass, &states)?;
                sum += f64::from(softmax::loss(pass, &scores, own.iter().copied())?.to_floats()?[0]);
            }
            Ok(sum)
        })?;
        Ok(sums.iter().sum::<f64>() / (2 * lengths().sum::<usize>()) as f64)
    }

    fn unigram_loss(&self, sentences: &[usize]) -> f64 {
        let classes =
            |&sentence: &usize| self.words(sentence).map(|word| self.softmax.class(word)).chain([BOUNDARY]);
        let losses: Vec<_> =
            sentences.iter().flat_map(classes).map(|class| -self.softmax.shares[class].ln()).collect();
        losses.iter().sum::<f64>() / losses.len() as f64
    }
}
