//! The `normalize` job.

use std::borrow::Cow;
use std::io::Write;

use anlam_io::Run;
use anlam_text::diacritics::Restorer;
use anlam_text::tweets::{self, HashtagSplitter};
use anlam_text::{compose, lower, stem};

use super::RowOptions;
use crate::bundled::bundled;
use crate::{BUNDLED_VECTORS, Result, open_vectors};

/// What to do to a text after putting it in NFC, in the order that it is done.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct NormalizeSteps {
    /// Put back the Turkish letters of text typed without them: ogretmen becomes öğretmen
    #[arg(long)]
    pub restore_diacritics: bool,
    /// Cut each word to its Snowball stem; a name loses the suffix after its apostrophe
    #[arg(long)]
    pub stem: bool,
    /// Put mentions, e-mail addresses, links, hashtags, cashtags and emoji in tags: @user, <hashtag> x </hashtag>
    #[arg(long, alias = "tweets")]
    pub tweet: bool,
    /// Split each hashtag into its words: #herşeyçokgüzel, #SeçimGünü
    #[arg(long, requires = "tweet")]
    pub split_hashtags: bool,
    /// Lower-case the Turkish way: I becomes ı, and İ becomes i
    #[arg(long)]
    pub lower: bool,
}

pub(crate) fn bundled_restorer() -> anlam_io::Result<Restorer> {
    Restorer::from_file(&bundled!("diacritics.anlam")?)
}

fn bundled_splitter() -> Result<HashtagSplitter> {
    let vectors = open_vectors(BUNDLED_VECTORS.as_ref(), &Run::default())?;
    let vocabulary = vectors.vocabulary();
    Ok(HashtagSplitter::new(
        vocabulary.counts().iter().enumerate().map(|(id, &count)| (vocabulary.word(id), count)),
    ))
}

/// Normalises texts one at a time.
pub struct Normalizer {
    steps: NormalizeSteps,
    restorer: Option<Restorer>,
    splitter: Option<HashtagSplitter>,
}

impl Normalizer {
    /// Opens the bundled models that `steps` need.
    pub fn new(steps: NormalizeSteps) -> Result<Self> {
        let restorer = steps.restore_diacritics.then(bundled_restorer).transpose()?;
        Ok(Self { steps, restorer, splitter: steps.split_hashtags.then(bundled_splitter).transpose()? })
    }

    /// `text` after every step.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = if self.steps.tweet { self.tag(text).into() } else { self.respell(text) };
        if self.steps.lower { lower(&text).into() } else { text }
    }

    fn tag(&self, tweet: &str) -> String {
        let push_hashtag = |hashtag: &str, out: &mut String| match &self.splitter {
            Some(splitter) => out.push_str(&self.respell(&splitter.split(hashtag).join(" "))),
            None => out.push_str(hashtag),
        };
        if self.steps.restore_diacritics || self.steps.stem {
            tweets::normalize_with(
                &tweets::edit_words(tweet, |words| self.respell(words).into()),
                push_hashtag,
            )
        } else {
            tweets::normalize_with(tweet, push_hashtag)
        }
    }

    fn respell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = compose(text);
        if let Some(restorer) = &self.restorer {
            text = restorer.restore(&text).into();
        }
        if self.steps.stem {
            text = stem(&text).into();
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
    options.rows.add_column(options.rows.inputs([])?, ("normalized", options.json), run, out, convert)
}
