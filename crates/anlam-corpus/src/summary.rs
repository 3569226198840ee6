//! What became of the input.

use serde::Serialize;

/// The counts of one run. `lines_in` is `lines_out` plus every count in `dropped`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// The files that were read.
    pub files: u64,
    /// The files in folders that were not text.
    pub files_skipped: u64,
    /// The articles of wiki dumps.
    pub articles: u64,
    /// The redirects, and the pages of wiki dumps that are not articles.
    pub pages_skipped: u64,
    /// The lines of plain text, table cells and articles, and the paragraphs of web pages. A tweet is one line.
    pub lines_in: u64,
    /// The lines that were left out, by reason.
    pub dropped: Dropped,
    /// The lines that were written.
    pub lines_out: u64,
    /// Their words, as spaces divide them.
    pub words_out: u64,
    /// Their size before any compression.
    pub bytes_out: u64,
    /// The pairs of words that were joined.
    pub phrases_joined: u64,
}

/// Lines left out, each under the first of these reasons that fits it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Dropped {
    /// Empty, or only white space.
    pub blank: u64,
    /// Nothing of its own was left without the markup.
    pub markup: u64,
    /// Decoded wrongly somewhere on its way.
    pub damaged: u64,
    /// A tweet that passes on another.
    pub retweet: u64,
    /// A tweet with too few tokens.
    pub short: u64,
    /// No letters outside addresses, mentions and hashtags.
    pub no_words: u64,
    /// In another language.
    pub not_turkish: u64,
    /// The same, once cleaned, as a line that was kept.
    pub duplicate: u64,
}

impl Summary {
    /// Adds what cleaning counted in one block.
    pub(crate) fn add_block(&mut self, block: &Self) {
        self.articles += block.articles;
        self.pages_skipped += block.pages_skipped;
        self.lines_in += block.lines_in;
        self.dropped.blank += block.dropped.blank;
        self.dropped.markup += block.dropped.markup;
        self.dropped.damaged += block.dropped.damaged;
        self.dropped.retweet += block.dropped.retweet;
        self.dropped.short += block.dropped.short;
        self.dropped.no_words += block.dropped.no_words;
        self.dropped.not_turkish += block.dropped.not_turkish;
    }
}
