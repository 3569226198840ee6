//! The `normalize` job.

use std::borrow::Cow;
use std::io::Write;

use anlam_io::Run;
use anlam_io::input::Inputs;
use anlam_text::diacritics::Restorer;
use anlam_text::{compose, lower, stem};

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

pub(crate) fn bundled_restorer() -> anlam_io::Result<Restorer> {
    Restorer::from_file(&bundled!("diacritics.anlam")?)
}

/// Normalises texts one at a time.
pub struct Normalizer {
    steps: NormalizeSteps,
    restorer: Option<Restorer>,
}

impl Normalizer {
    /// Opens the bundled models that `steps` need.
    pub fn new(steps: NormalizeSteps) -> Result<Self> {
        Ok(Self { steps, restorer: steps.restore_diacritics.then(bundled_restorer).transpose()? })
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
    /// Write JSON Lines.
    #[arg(skip)]
    pub json: bool,
}

/// Writes a line for each row to the output file, or to `out` if there is none. A table gets the column
/// `normalized`.
pub fn normalize(options: &NormalizeOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<()> {
    let normalizer = Normalizer::new(options.steps)?;
    let convert = |texts: &[&str]| Ok(texts.iter().map(|text| normalizer.apply(text).into_owned()).collect());
    options.rows.add_column(
        Inputs::resolve(&options.rows.files)?,
        ("normalized", options.json),
        run,
        out,
        convert,
    )
}
