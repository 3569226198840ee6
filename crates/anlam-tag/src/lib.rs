//! Parts of speech, morphology, lemmas and entities in context.
//!
//! Every method is one design: what a word's spelling and vector say, a layer that adds the context, and heads.
//! A [`Tagger`] fills in [`Sentence`]s. [`read`] brings annotated ones, for [`train`] and [`eval`].

mod annotate;
mod choose;
mod decoder;
mod entities;
mod error;
pub mod eval;
mod file;
mod inventory;
mod lemmas;
mod lexicon;
mod meaning;
mod network;
pub mod read;
mod search;
mod sentence;
mod spelling;
mod tagger;
mod tagset;
pub mod train;
mod writer;

pub use annotate::Words;
pub use entities::{Entity, entities};
pub use error::{Error, Result};
pub use file::{Companions, KIND, Surroundings};
pub use meaning::{EncoderPin, TaggerEncoder};
pub use network::Method;
pub use search::{STOP_WORDS, search_lemma};
pub use sentence::{Sentence, Token, Word};
pub use tagger::{Outputs, Tagger};
pub use writer::Form;
