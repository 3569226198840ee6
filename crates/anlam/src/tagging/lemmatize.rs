//! The `lemmatize` job.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::Run;
use anlam_io::input::{Inputs, read_text};
use anlam_tag::{STOP_WORDS, Sentence, Tagger, Word, Words, search_lemma};

use super::tag::BLOCK_BYTES;
use super::{BUNDLED_TAGGER, open_for};
use crate::Result;
use crate::text::RowOptions;

const BUNDLED_STOP_WORDS: &str = "turkish";

/// What to lemmatize, and how.
#[derive(Debug, Clone, clap::Args)]
pub struct LemmatizeOptions {
    /// The input and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// A tagger that `anlam train tagger` made, or the bundled one
    #[arg(short, long, default_value = BUNDLED_TAGGER)]
    pub model: PathBuf,
    /// Leave out punctuation and stop words: the bundled ones, or the words of this file
    #[arg(long, alias = "drop-stop-words", value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = BUNDLED_STOP_WORDS)]
    pub stop_words: Option<PathBuf>,
    /// How to run the network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Write JSON Lines.
    #[arg(skip)]
    pub json: bool,
}

/// Turns texts into lemmas for search and features.
pub struct Lemmatizer {
    tagger: Tagger,
    stop_words: Option<HashSet<String>>,
}

impl Lemmatizer {
    /// Opens a tagger. With `stop_words`, which white space or commas separate, those and punctuation are left out.
    pub fn new(
        model: &Path,
        stop_words: Option<&str>,
        backend: anlam_nn::BackendOptions,
        run: &Run,
    ) -> Result<Self> {
        let set = |words: &str| {
            words
                .split(|letter: char| letter.is_whitespace() || ",;\"".contains(letter))
                .map(|word| search_lemma(&Word::new(word)))
                .collect()
        };
        Ok(Self {
            tagger: open_for(model, backend, run, "lemmas", |outputs| outputs.lemmas)?,
            stop_words: stop_words.map(set),
        })
    }

    /// For each text, the lemma of each of its tokens, with a space between them.
    pub fn apply(&self, texts: &[&str]) -> Result<Vec<String>> {
        let (mut sentences, mut owners) = (Vec::new(), Vec::new());
        for (index, text) in texts.iter().enumerate() {
            anlam_text::for_each_sentence(text, |tokens| {
                sentences.push(Sentence::from_text(text, tokens));
                owners.push(index);
            });
        }
        self.tagger.annotate(&mut sentences, Words::Whole)?;
        let mut lines = vec![String::new(); texts.len()];
        for (sentence, owner) in sentences.iter().zip(owners) {
            for (word, lemma) in sentence.words().map(|word| (word, search_lemma(word))) {
                // The verb in `dedi` only looks like the particle `de`.
                let is_content = matches!(word.upos.as_deref(), Some("VERB" | "PROPN"));
                let is_dropped = |stop: &HashSet<String>| {
                    word.upos.as_deref() == Some("PUNCT")
                        || stop.contains(&lemma) && !is_content
                        || stop.contains(&search_lemma(&Word::new(&word.form)))
                };
                if !self.stop_words.as_ref().is_some_and(is_dropped) {
                    let line = &mut lines[owner];
                    line.extend([if line.is_empty() { "" } else { " " }, &lemma]);
                }
            }
        }
        Ok(lines)
    }
}

/// Writes each row's lemmas to the output file, or to `out` if there is none. A table gets the column `lemmas`.
pub fn lemmatize(options: &LemmatizeOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let inputs = Inputs::resolve(&options.rows.files)?.with_block_bytes(BLOCK_BYTES);
    let read = |path: &PathBuf| {
        if path.as_os_str() == BUNDLED_STOP_WORDS {
            Ok(STOP_WORDS.to_owned())
        } else {
            read_text(path, options.rows.input.encoding.as_deref())
        }
    };
    let lemmatizer = Lemmatizer::new(
        &options.model,
        options.stop_words.as_ref().map(read).transpose()?.as_deref(),
        options.backend,
        run,
    )?;
    options.rows.refuse_overwriting([&options.model].into_iter().chain(&options.stop_words))?;
    options.rows.add_column(inputs, ("lemmas", options.json), run, out, |texts| lemmatizer.apply(texts))
}
