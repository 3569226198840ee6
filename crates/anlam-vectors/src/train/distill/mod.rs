//! Learning word vectors from a teacher: a model that gives words a vector in their context.

mod cache;
mod contexts;
mod lesson;
mod means;
mod sentences;
mod settings;
mod teacher;
mod x2static;

use std::path::Path;

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Checkpoint, Destination, Leftovers, Run};
use serde_json::{Map, Value};

use super::corpus::CountedText;
use super::session::Session;
use super::turkish;
use crate::{Card, Error, Result, Table, Vectors, Vocabulary, source_names};
use cache::Cache;
use contexts::{Contexts, Whitener};
use lesson::Lesson;
use settings::Recipe;
pub use settings::{DistillMethod, DistillingOptions, WordParts};
pub use teacher::Teacher;

/// What the teacher made of a stem's sentences, and of its words, counts this much in the `turkish` method, where
/// the input and the output rows count 1 each.
const SENTENCE_WEIGHT: f32 = 1.0;
const WORD_WEIGHT: f32 = 0.5;

/// One run of distilling, from a teacher and a text to a saved model.
pub struct Distilling<'a> {
    /// The text.
    pub inputs: &'a Inputs,
    /// How to read it.
    pub input_options: &'a InputOptions,
    /// How to learn from it.
    pub options: &'a DistillingOptions,
    /// What the model's card says about the teacher.
    pub teacher_settings: Map<String, Value>,
    /// The folder for the teacher's lessons.
    pub cache: &'a Path,
    /// Where the model goes. Its checkpoint and temporary files go beside it.
    pub output: &'a Destination,
    /// What to do about an existing checkpoint.
    pub leftovers: Leftovers,
}

impl Distilling<'_> {
    /// Makes the vectors, saves them and returns them.
    pub fn run<T: Teacher>(&self, teacher: &T, run: &Run) -> Result<Vectors, T::Error> {
        let (dim, preprocessing) = (teacher.dim(), self.options.training().preprocessing());
        // Wrong options should fail before the text is read.
        self.options.resolve(0, dim)?;
        if self.options.method == DistillMethod::Isolated {
            let scratch = self.output.scratch_folder();
            let text =
                CountedText::read(self.inputs, self.input_options, (preprocessing, false), &scratch, run)?;
            let recipe = self.options.resolve(text.tokens(), dim)?;
            let (vocabulary, spellings) =
                means::spelled_words(&text, preprocessing, recipe.training.min_count);
            refuse_too_few(&vocabulary, text.tokens(), recipe)?;
            let rows = means::isolated(&spellings, teacher, run)?;
            return Ok(self.save(means::vectors(vocabulary, rows, dim, recipe), text.tokens(), recipe)?);
        }
        let checkpoint =
            Checkpoint::beside(self.output, self.inputs.paths(), self.leftovers, run).map_err(Error::from)?;
        let mut cache = Cache::new(self.cache, teacher, preprocessing)?;
        cache.read(self.inputs, self.input_options, run)?;
        let fingerprint = cache.fingerprint();
        Ok(self.learn(&cache.complete(teacher, run)?, dim, (checkpoint, fingerprint), run)?)
    }

    fn learn(
        &self,
        lessons: &[Lesson],
        dim: usize,
        (mut checkpoint, fingerprint): (Checkpoint, u64),
        run: &Run,
    ) -> Result<Vectors> {
        let scratch = self.output.scratch_folder();
        let text =
            CountedText::join(lessons.iter().map(|lesson| (&lesson.words, &*lesson.ids)), &scratch, run)?;
        let tokens = text.tokens();
        let recipe @ Recipe { training: settings, whitening, .. } = self.options.resolve(tokens, dim)?;
        let corpus = text.select(|_, count| count >= settings.min_count, &scratch)?;
        let vocabulary = &corpus.vocabulary;
        refuse_too_few(vocabulary, tokens, recipe)?;
        if recipe.method == DistillMethod::Averaged {
            let rows = means::of_occurrences(lessons, vocabulary, dim);
            return self.save(means::vectors(vocabulary.clone(), rows, dim, recipe), tokens, recipe);
        }

        let card = self.card(recipe);
        checkpoint.identify(card.settings.clone(), fingerprint);
        let mut session =
            Session { settings, corpus: &corpus, tokens, scratch, checkpoint, losses: Vec::new(), run };
        let trained = if recipe.method == DistillMethod::X2static {
            let whitener = Whitener::new(lessons, dim, settings.dim, whitening);
            let contexts = Contexts::new(lessons, vocabulary, whitener, settings.dim, &session.scratch, run)?;
            x2static::train(&mut session, &contexts, recipe)
        } else {
            let sentences = Whitener::new(lessons, dim, dim, whitening)
                .apply(means::of_sentences(lessons, vocabulary, dim));
            let hints = [
                (SENTENCE_WEIGHT, sentences),
                (WORD_WEIGHT, means::of_occurrences(lessons, vocabulary, dim)),
            ];
            turkish::train(&mut session, &hints.map(|(weight, rows)| (weight, Table::new(rows, dim))))
        };
        session.finish(trained, card, self.output)
    }

    fn card(&self, recipe: Recipe) -> Card {
        Card {
            preprocessing: self.options.training().preprocessing(),
            settings: recipe.to_map().into_iter().chain(self.teacher_settings.clone()).collect(),
            sources: source_names(self.inputs.paths()),
            scores: Map::new(),
        }
    }

    /// Saves vectors that took no training.
    fn save(&self, mut vectors: Vectors, tokens: u64, recipe: Recipe) -> Result<Vectors> {
        vectors.card = self.card(recipe);
        vectors.card.scores.insert("tokens".into(), tokens.into());
        vectors.save(self.output)?;
        Ok(vectors)
    }
}

fn refuse_too_few(vocabulary: &Vocabulary, tokens: u64, recipe: Recipe) -> Result<()> {
    let min_count = recipe.training.min_count;
    if vocabulary.len() < 2 { Err(Error::TooLittleText { tokens, min_count }) } else { Ok(()) }
}
