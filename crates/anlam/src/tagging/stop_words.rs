//! The option that leaves out stop words.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anlam_io::input::read_list;
use anlam_tag::{STOP_WORDS, Word, search_lemma};

use crate::Result;

const BUNDLED: &str = "turkish";

/// Which words to leave out.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct StopWordOptions {
    /// Leave out punctuation and stop words: the bundled ones, or the words of this file
    #[arg(long, alias = "drop-stop-words", value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = BUNDLED)]
    pub stop_words: Option<PathBuf>,
}

impl StopWordOptions {
    /// The words, which white space or commas separate, in lower case and without circumflexes.
    pub fn read(&self, encoding: Option<&str>) -> Result<Option<BTreeSet<String>>> {
        let Some(path) = &self.stop_words else { return Ok(None) };
        let entries = if path.as_os_str() == BUNDLED {
            STOP_WORDS.lines().filter(|line| !line.starts_with("# ")).map(str::to_owned).collect()
        } else {
            read_list(path, encoding)?
        };
        let words = entries
            .iter()
            .flat_map(|entry| entry.split(|letter: char| letter.is_whitespace() || letter == '"'));
        Ok(Some(words.filter(|word| !word.is_empty()).map(|word| search_lemma(&Word::new(word))).collect()))
    }
}
