//! The `tag` job.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anlam_io::input::{Layout, TextBlock};
use anlam_io::table::{Cell, NewColumn, TableKind};
use anlam_io::{Run, conllu};
use anlam_tag::{Sentence, Tagger, Words};

use super::json::write_given_json;
use super::output::{self, Row, TABLE_COLUMNS};
use super::{BUNDLED_ENTITIES, BUNDLED_TAGGER, open_for, open_tagger};
use crate::text::{Added, RowOptions};
use crate::{Error, Result};

/// Enough sentences to sort into batches of like length, and few enough to stay in the cache.
pub(super) const BLOCK_BYTES: usize = 256 << 10;

/// How tagged sentences are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TagFormat {
    /// CoNLL-U
    Conllu,
    /// A JSON object for each input row, or for each sentence of CoNLL-U
    Jsonl,
}

/// What to tag, and with what.
#[derive(Debug, Clone, clap::Args)]
pub struct TagOptions {
    /// The input, which may be CoNLL-U, and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// A tagger that `anlam train tagger` made, or the bundled one
    #[arg(short, long, default_value = BUNDLED_TAGGER)]
    pub model: PathBuf,
    /// Also find names, places, dates and the like, with the bundled model or with this one
    #[arg(long, value_name = "MODEL", num_args = 0..=1, require_equals = true, default_missing_value = BUNDLED_ENTITIES)]
    pub entities: Option<PathBuf>,
    /// The output format [default: jsonl or a table if OUT ends so, else conllu]
    #[arg(long, value_enum)]
    pub format: Option<TagFormat>,
    /// How to run the network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// Asks for [`TagFormat::Jsonl`].
    #[arg(skip)]
    pub json: bool,
}

impl TagOptions {
    /// The format of the output, unless it is a table.
    fn chosen_format(&self) -> Result<Option<TagFormat>> {
        match (self.format, self.json, self.rows.table_kind()?) {
            (Some(TagFormat::Conllu), true, _) => {
                Err(Error::Usage("--json means --format jsonl; pass only one of them".into()))
            }
            (Some(format), ..) => Ok(Some(format)),
            (_, true, _) | (.., Some(TableKind::JsonLines)) => Ok(Some(TagFormat::Jsonl)),
            (.., table) => Ok(table.is_none().then_some(TagFormat::Conllu)),
        }
    }
}

/// Writes each sentence with its tags to the output file, or to `out` if there is none.
pub fn tag(options: &TagOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let (format, inputs) = (
        options.chosen_format()?,
        options.rows.inputs([&options.model].into_iter().chain(&options.entities))?,
    );
    let (taggers, blank) = (Taggers::open(options, run)?, AtomicUsize::new(0));
    let inputs = inputs.with_block_bytes(BLOCK_BYTES).with_sentences();
    let Some(format) = format else {
        let columns = &taggers.columns().iter().copied().map(NewColumn::text).collect::<Vec<_>>();
        let added = Added { columns, prefix: "", json: false };
        return options.rows.add_columns(inputs, added, run, out, |texts| taggers.cells(texts));
    };
    options.rows.render_blocks(&inputs, run, "tagging", out, |block| {
        if block.layout() == Layout::Sentences {
            taggers.retag(block, format)
        } else {
            taggers.tag(block, format, &blank)
        }
    })?;
    if let blank @ 1.. = blank.into_inner() {
        run.note(format_args!(
            "blank rows, which CoNLL-U cannot hold: {blank}; each sent_id starts with its row's number"
        ));
    }
    Ok(())
}

/// A tagger, and perhaps another that finds entities.
pub struct Taggers {
    /// Says all that it can of each word.
    pub tagger: Arc<Tagger>,
    /// Overrules what the other says of entities.
    pub entities: Option<Arc<Tagger>>,
}

impl Taggers {
    /// Opens the models that `options` name.
    pub fn open(options: &TagOptions, run: &Run) -> Result<Self> {
        let open_entities = || {
            options
                .entities
                .as_deref()
                .map(|model| open_for(model, options.backend, run, "entities", |outputs| outputs.entities))
                .transpose()
        };
        let (tagger, entities) =
            rayon::join(|| open_tagger(&options.model, options.backend, run), open_entities);
        let tagger = tagger?;
        // A tagger that finds entities itself is not overruled by the bundled one.
        let entities = entities?
            .filter(|_| !tagger.outputs().entities || options.entities != Some(BUNDLED_ENTITIES.into()));
        Ok(Self { tagger: tagger.into(), entities: entities.map(Arc::new) })
    }

    /// Fills in what the models predict.
    pub fn annotate(&self, sentences: &mut [Sentence], words: Words) -> Result<()> {
        if let Some(entities) = &self.entities {
            // Entities are found among tokens, before any is split.
            let mut whole: Vec<_> = sentences.iter().map(Sentence::unsplit).collect();
            entities.annotate(&mut whole, Words::Given)?;
            let found = whole.into_iter().flat_map(|sentence| sentence.tokens);
            self.tagger.annotate(sentences, words)?;
            sentences
                .iter_mut()
                .flat_map(|sentence| &mut sentence.tokens)
                .zip(found)
                .for_each(|(token, found)| token.entity = found.entity);
            return Ok(());
        }
        Ok(self.tagger.annotate(sentences, words)?)
    }

    /// Tags `texts`, whose first has this number, and shows each to `visit`.
    pub fn each_row<'a>(
        &self,
        texts: impl Iterator<Item = &'a str>,
        first: u64,
        mut visit: impl FnMut(Row),
    ) -> Result<()> {
        let (mut sentences, mut spans, mut rows) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            let first = sentences.len();
            anlam_text::for_each_sentence(text, |tokens| {
                sentences.push(Sentence::from_text(text, tokens));
                spans.push(tokens.to_vec());
            });
            rows.push((text, first..sentences.len()));
        }
        self.annotate(&mut sentences, Words::Split)?;
        for ((text, own), number) in rows.into_iter().zip(first..) {
            visit(Row { number, text, sentences: &sentences[own.clone()], spans: &spans[own] });
        }
        Ok(())
    }

    fn tag(&self, block: &TextBlock, format: TagFormat, blank: &AtomicUsize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.each_row(block.records(), block.first_record() + 1, |row| match format {
            TagFormat::Conllu if row.sentences.is_empty() => _ = blank.fetch_add(1, Relaxed),
            TagFormat::Conllu => row.write_conllu(&mut bytes),
            TagFormat::Jsonl => row.write_json(&mut bytes),
        })?;
        Ok(bytes)
    }

    /// For each text, the object that `tag --json` writes. The first has the number `first`.
    pub fn json_rows(&self, texts: &[&str], first: u64) -> Result<Vec<String>> {
        let mut rows = Vec::with_capacity(texts.len());
        self.each_row(texts.iter().copied(), first, |row| {
            let mut line = Vec::new();
            row.write_json(&mut line);
            line.pop();
            rows.push(String::from_utf8(line).expect("JSON is UTF-8"));
        })?;
        Ok(rows)
    }

    /// The names of the columns that it adds to a table.
    pub fn columns(&self) -> &'static [&'static str] {
        let lacks_entities = self.entities.is_none() && !self.tagger.outputs().entities;
        &TABLE_COLUMNS[..TABLE_COLUMNS.len() - usize::from(lacks_entities)]
    }

    /// The cells of [`Self::columns`], text after text.
    pub fn cells(&self, texts: &[&str]) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        self.each_row(texts.iter().copied(), 1, |row| {
            cells.extend(row.cells().into_iter().take(self.columns().len()))
        })?;
        Ok(cells)
    }

    fn retag(&self, block: &TextBlock, format: TagFormat) -> Result<Vec<u8>> {
        let parsed = conllu::parse(block.as_str(), block.path(), block.first_line())?;
        let mut sentences: Vec<_> =
            anlam_tag::read::from_conllu(&parsed).iter().map(Sentence::bare).collect();
        self.annotate(&mut sentences, Words::Given)?;
        let mut bytes = Vec::new();
        for (given, sentence) in parsed.iter().zip(&sentences) {
            if format == TagFormat::Conllu {
                output::rewrite(given, sentence, &mut bytes)
            } else {
                write_given_json(given, sentence, &mut bytes)
            }
        }
        Ok(bytes)
    }
}
