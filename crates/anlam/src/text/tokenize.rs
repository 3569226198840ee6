//! The `tokenize` job.

use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};

use anlam_io::Run;
use anlam_io::table::TableKind;

use super::{RowOptions, token_formats};
use crate::{Error, Result};

/// How tokens are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TokenFormat {
    /// A sentence a line, with spaces between its tokens
    Text,
    /// CoNLL-U, with each token's offsets as TokenRange
    Conllu,
    /// A JSON object for each input row, with its sentences, tokens and offsets
    Jsonl,
}

/// The options of [`tokenize`].
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TokenizeOptions {
    /// The input and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// The output format. Offsets count characters from the start of the row [default: conllu or jsonl if
    /// OUT ends so, else text]
    #[arg(long, value_enum)]
    pub format: Option<TokenFormat>,
    /// Asks for [`TokenFormat::Jsonl`].
    #[arg(skip)]
    pub json: bool,
}

impl TokenizeOptions {
    fn chosen_format(&self) -> Result<TokenFormat> {
        let by_name =
            || clap::ValueEnum::from_str(self.rows.output.as_ref()?.extension()?.to_str()?, true).ok();
        match (self.format, self.json) {
            (None | Some(TokenFormat::Jsonl), true) => Ok(TokenFormat::Jsonl),
            (Some(_), true) => Err(Error::Usage("--json means --format jsonl; pass only one of them".into())),
            (format, false) => Ok(format.or_else(by_name).unwrap_or(TokenFormat::Text)),
        }
    }
}

/// Writes the sentences and tokens of each row to the output file, or to `out` if there is none.
pub fn tokenize(options: &TokenizeOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let inputs = options.rows.inputs([])?;
    let is_table = options.rows.table_kind()?.is_some_and(|kind| kind != TableKind::JsonLines);
    if is_table && options.chosen_format()? == TokenFormat::Text {
        let spaced = |text: &&str| {
            anlam_text::tokens(text).map(|token| token.text(text)).collect::<Vec<_>>().join(" ")
        };
        return options
            .rows
            .add_column(inputs, ("tokens", false), run, out, |texts| Ok(texts.iter().map(spaced).collect()));
    }
    let write_row = match options.chosen_format()? {
        TokenFormat::Text => token_formats::text,
        TokenFormat::Conllu => token_formats::conllu,
        TokenFormat::Jsonl => token_formats::jsonl,
    };
    let unwritten = AtomicU64::new(0);
    options.rows.render_blocks(&inputs, run, "tokenizing", out, |block| {
        let mut bytes = Vec::new();
        for (row, number) in block.records().zip(block.first_record() + 1..) {
            let length = bytes.len();
            write_row(number, row, &mut bytes).map_err(anlam_io::Error::reading(block.path()))?;
            if bytes.len() == length {
                unwritten.fetch_add(1, Ordering::Relaxed);
            }
        }
        Ok(bytes)
    })?;
    if let blank @ 1.. = unwritten.into_inner() {
        run.note(format!(
            "blank rows, which CoNLL-U cannot hold: {blank}; each sent_id starts with its row's number"
        ));
    }
    Ok(())
}
