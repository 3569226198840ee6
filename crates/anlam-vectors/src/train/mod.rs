//! Learning word vectors from text.

mod checkpoint;
mod composition;
mod continuation;
mod cooccurrence;
mod corpus;
pub mod distill;
mod glove;
pub(crate) mod paragraphs;
mod predict;
mod sampling;
mod schedule;
mod session;
mod settings;
mod spill;
mod turkish;
mod weights;
mod word2vec;

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Checkpoint, Destination, Leftovers, Run};

use crate::{Card, Error, Result, Vectors, source_names};
use corpus::CountedText;
use session::Session;
pub use settings::{Method, Objective, Side, TrainingOptions};

/// One training run, from text to a saved model.
pub struct Training<'a> {
    /// The text.
    pub inputs: &'a Inputs,
    /// How to read it.
    pub input_options: &'a InputOptions,
    /// How to learn from it.
    pub options: &'a TrainingOptions,
    /// Vectors to go on training, with their name, in place of a fresh start.
    pub base: Option<(&'a str, &'a Vectors)>,
    /// Where the model goes. Its checkpoint and temporary files go beside it.
    pub output: &'a Destination,
    /// What to do about an existing checkpoint.
    pub leftovers: Leftovers,
}

impl Training<'_> {
    /// Trains the vectors, saves them and returns them.
    pub fn run(&self, run: &Run) -> Result<Vectors> {
        let base = self.base.map(|(_, base)| base);
        // Wrong options should fail before the text is read.
        self.options.resolve(0, base)?;
        let mut checkpoint = Checkpoint::beside(self.output, self.inputs.paths(), self.leftovers, run)?;

        let preprocessing = base.map_or(self.options.preprocessing(), |base| base.card.preprocessing);
        let scratch = self.output.scratch_folder();
        let text = CountedText::read(self.inputs, self.input_options, (preprocessing, true), &scratch, run)?;
        let tokens = text.tokens();
        let settings = self.options.resolve(tokens, base)?;
        let is_known = |word: &[u8]| base.is_some_and(|base| base.vocabulary().id(word).is_some());
        let corpus = text.select(|word, count| count >= settings.min_count || is_known(word), &scratch)?;
        if corpus.vocabulary.len() < 2 {
            return Err(Error::TooLittleText { tokens, min_count: settings.min_count });
        }

        let mut card = Card { preprocessing, settings: settings.to_map(), ..Card::default() };
        if let Some((name, base)) = self.base {
            card.settings.extend([("dim".to_owned(), base.dim().into()), ("from".to_owned(), name.into())]);
            card.sources.clone_from(&base.card.sources);
        }
        card.sources.extend(source_names(self.inputs.paths()));
        checkpoint.identify(card.settings.clone(), corpus.fingerprint);
        let mut session =
            Session { settings, corpus: &corpus, tokens, scratch, checkpoint, losses: Vec::new(), run };
        let trained = match (base, settings.method) {
            (Some(base), _) => continuation::train(&mut session, base),
            (None, Method::Turkish) => turkish::train(&mut session, &[]),
            (None, Method::Glove) => glove::train(&mut session),
            (None, Method::Skipgram | Method::Cbow | Method::Fasttext) => word2vec::train(&mut session),
        };
        session.finish(trained, card, self.output)
    }
}
