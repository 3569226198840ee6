//! The `lemmatize` job.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_io::{ModelFile, Run};
use anlam_tag::{Sentence, Tagger, Word, Words, search_lemma};
use anlam_vectors::documents::Lemmatize;

use super::tag::BLOCK_BYTES;
use super::{Around, BUNDLED_TAGGER, StopWordOptions, open_for};
use crate::Result;
use crate::text::RowOptions;

/// What to lemmatize, and how.
#[derive(Debug, Clone, clap::Args)]
pub struct LemmatizeOptions {
    /// The input and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// A tagger that `anlam train tagger` made, or the bundled one
    #[arg(short, long, default_value = BUNDLED_TAGGER)]
    pub model: PathBuf,
    /// Which words to leave out.
    #[command(flatten)]
    pub stop_words: StopWordOptions,
    /// How to run the network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Write JSON Lines.
    #[arg(skip)]
    pub json: bool,
}

/// Turns texts into lemmas for search and features.
pub struct Lemmatizer {
    tagger: Arc<Tagger>,
    stop_words: Option<BTreeSet<String>>,
}

impl From<Arc<Tagger>> for Lemmatizer {
    fn from(tagger: Arc<Tagger>) -> Self {
        Self { tagger, stop_words: None }
    }
}

impl Lemmatizer {
    /// Opens a tagger. With `stop_words`, those and punctuation are left out.
    pub fn new(
        model: &Path,
        stop_words: Option<BTreeSet<String>>,
        backend: anlam_nn::BackendOptions,
        run: &Run,
    ) -> Result<Self> {
        Ok(Self {
            tagger: open_for(model, backend, run, "lemmas", |outputs| outputs.lemmas)?.into(),
            stop_words,
        })
    }

    pub(crate) fn shared(self) -> Arc<dyn Lemmatize> {
        Arc::new(self)
    }

    /// Opens the copy of a tagger that another model holds.
    pub(crate) fn open_copy(file: ModelFile) -> anlam_io::Result<Arc<dyn Lemmatize>> {
        let path = file.path().to_owned();
        let open = || {
            Tagger::from_file(
                file,
                anlam_nn::BackendOptions::default().open()?,
                &Around(&path, &Run::default()),
            )
        };
        let tagger = open().map_err(|why| anlam_io::Error::content(&path, why))?;
        Ok(Self::from(Arc::new(tagger)).shared())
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
                let is_dropped = |stop: &BTreeSet<String>| {
                    word.upos.as_deref() == Some("PUNCT")
                        || word.form.starts_with(['\'', '’'])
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

impl Lemmatize for Lemmatizer {
    fn lemmas(&self, texts: &[&str]) -> anlam_io::Result<Vec<String>> {
        self.apply(texts).map_err(|why| anlam_io::Error::content(Path::new(BUNDLED_TAGGER), why))
    }

    fn file(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.tagger.write(false, &mut bytes).map(|()| bytes)
    }
}

/// Writes each row's lemmas to the output file, or to `out` if there is none. A table gets the column `lemmas`.
pub fn lemmatize(options: &LemmatizeOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let inputs = options.rows.inputs([&options.model].into_iter().chain(&options.stop_words.stop_words))?;
    let inputs = inputs.with_block_bytes(BLOCK_BYTES).with_sentences();
    let stop_words = options.stop_words.read(options.rows.input.encoding.as_deref())?;
    let lemmatizer = Lemmatizer::new(&options.model, stop_words, options.backend, run)?;
    options.rows.add_column(inputs, ("lemmas", options.json), run, out, |texts| lemmatizer.apply(texts))
}
