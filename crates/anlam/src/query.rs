//! Asks word vectors about typed words.

mod completion;
mod frequency;
mod sift;
mod substitutes;

use std::path::Path;

use anlam_io::Run;
use anlam_vectors::{AnalogyRule, NearQuery, Neighbor, Origin, UNIVERSAL_TAGS, Vectors, WordVector};

use crate::Result;
use crate::tagging::{BUNDLED_TAGGER, open_tagger};
pub use completion::Completions;
pub use frequency::{Tier, Tiers};
pub use sift::{Reading, Sieve, Sifted, readings, sift};
pub use substitutes::{Replaceable, Substitute, Substituter};

/// How many words a list has, unless it is asked for another number.
pub const DEFAULT_COUNT: usize = 10;

/// A question for the words near some others.
#[derive(Debug, Clone, clap::Args)]
pub struct NearOptions {
    /// The word, or several to add up; for paragraph vectors, a text
    #[arg(value_name = "WORD", required = true)]
    pub words: Vec<String>,
    /// A word to subtract; may be repeated
    #[arg(long, value_name = "WORD")]
    pub minus: Vec<String>,
    /// List only words that usually have this part of speech, such as NOUN or VERB; may be repeated
    #[arg(long, value_name = "UPOS", value_delimiter = ',', ignore_case = true, value_parser = UNIVERSAL_TAGS)]
    pub pos: Vec<String>,
    /// How many words to list
    #[arg(short = 'k', long, value_name = "N", default_value_t = DEFAULT_COUNT)]
    pub count: usize,
}

/// The question "A is to B as C is to what?".
#[derive(Debug, Clone, clap::Args)]
pub struct AnalogyOptions {
    /// The first word of the example
    pub a: String,
    /// The second word of the example
    pub b: String,
    /// The word to do the same to
    pub c: String,
    /// How to score the candidates
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub rule: AnalogyRule,
    /// How many words to list
    #[arg(short = 'k', long, value_name = "N", default_value_t = DEFAULT_COUNT)]
    pub count: usize,
}

/// The nearest words, best first.
pub fn near(vectors: &Vectors, options: &NearOptions, run: &Run) -> Result<Vec<Neighbor>> {
    let all = |typed: &[String]| {
        let words = typed.iter().flat_map(|typed| words_of(vectors, typed));
        words.map(|word| look_up(vectors, word, run)).collect::<Result<Vec<_>>>()
    };
    let (plus, minus) = (all(&options.words)?, all(&options.minus)?);
    if options.pos.is_empty() {
        return Ok(vectors.near(&plus, &minus, options.count)?);
    }
    let tagger = open_tagger(Path::new(BUNDLED_TAGGER), Default::default(), run)?;
    let query = NearQuery { plus: &plus, minus: &minus, count: options.count };
    let sieve = Sieve { pos: &options.pos, fold: false, depth: usize::MAX };
    Ok(sift(vectors, query, sieve, &tagger)?.into_iter().map(|sifted| sifted.neighbor).collect())
}

/// The best answers to an analogy, best first.
pub fn analogy(vectors: &Vectors, options: &AnalogyOptions, run: &Run) -> Result<Vec<Neighbor>> {
    let [a, b, c] = [&options.a, &options.b, &options.c].map(|word| look_up(vectors, word, run));
    Ok(vectors.analogy([&a?, &b?, &c?], options.rule, options.count)?)
}

/// The cosine between two words.
pub fn similarity(vectors: &Vectors, a: &str, b: &str, run: &Run) -> Result<f32> {
    Ok(look_up(vectors, a, run)?.similarity(&look_up(vectors, b, run)?))
}

/// The words of a phrase, unless the model knows it whole.
fn words_of<'a>(vectors: &Vectors, typed: &'a str) -> Vec<&'a str> {
    let words: Vec<_> = typed.split_whitespace().collect();
    let is_known = || vectors.vector(typed.trim()).is_ok_and(|vector| vector.origin != Origin::Subwords);
    if words.len() < 2 || is_known() { vec![typed] } else { words }
}

/// A word's vector, with a note if its subwords stood in for it.
fn look_up(vectors: &Vectors, word: &str, run: &Run) -> Result<WordVector> {
    let word = word.trim();
    let vector = vectors.vector(word)?;
    if vector.origin == Origin::Subwords {
        run.note(format!("{} (using its subword vector)", vectors.unknown(word)));
    }
    Ok(vector)
}
