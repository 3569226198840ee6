//! The `normalize` job.

use std::borrow::Cow;
use std::io::Write;

use anlam_io::Run;
use anlam_text::diacritics::Restorer;
use anlam_text::{compose, lower, stem};
use serde_json::json;

use super::RowOptions;
use crate::Result;
use crate::bundled::bundled;

/// What to do to a text after putting it in NFC, in the order that it is done.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct NormalizeSteps {
    /// Put back the Turkish letters of text typed without them: ogretmen becomes öğretmen
    #[arg(long)]
    pub restore_diacritics: bool,
    /// Cut each word to its Snowball stem; a name loses the suffix after its apostrophe
    #[arg(long)]
    pub stem: bool,
    /// Lower-case the Turkish way: I becomes ı, and İ becomes i
    #[arg(long)]
    pub lower: bool,
}

/// Normalises texts one at a time.
pub struct Normalizer {
    steps: NormalizeSteps,
    restorer: Option<Restorer>,
}

impl Normalizer {
    /// Opens the bundled models that `steps` need.
    pub fn new(steps: NormalizeSteps) -> Result<Self> {
        let open = || Restorer::from_file(&bundled!("diacritics.anlam")?);
        Ok(Self { steps, restorer: steps.restore_diacritics.then(open).transpose()? })
    }

    /// `text` after every step.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = compose(text);
        if let Some(restorer) = &self.restorer {
            text = restorer.restore(&text).into();
        }
        if self.steps.stem {
            text = stem(&text).into();
        }
        if self.steps.lower {
            text = lower(&text).into();
        }
        text
    }
}

/// The options of [`normalize`].
#[derive(Debug, Clone, Default, clap::Args)]
pub struct NormalizeOptions {
    /// What to do to each row.
    #[command(flatten)]
    pub steps: NormalizeSteps,
    /// The input and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// Write each row as `{"row", "text"}`.
    #[arg(skip)]
    pub json: bool,
}

/// Writes a line for each row to the output file, or to `out` if there is none.
pub fn normalize(options: &NormalizeOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let normalizer = Normalizer::new(options.steps)?;
    options.rows.render(run, "normalizing", out, |number, row, bytes| {
        let text = normalizer.apply(row);
        if options.json {
            writeln!(bytes, "{}", json!({"row": number, "text": text}))
        } else if text.contains('\n') {
            // A table's cell can hold line breaks, but lines out must equal rows in.
            writeln!(bytes, "{}", text.lines().collect::<Vec<_>>().join(" "))
        } else {
            writeln!(bytes, "{text}")
        }
    })
}
