//! The option that leaves out stop words.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anlam_io::input::read_list;
use anlam_tag::{STOP_WORDS, Word, search_lemma};
use anlam_vectors::source_name;

use crate::{Error, Result};

const BUNDLED: &str = "turkish";

/// Which words to leave out.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct StopWordOptions {
    /// Leave out punctuation and stop words: the bundled ones, or the words of this file
    #[arg(long, alias = "drop-stop-words", value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = BUNDLED)]
    pub stop_words: Option<PathBuf>,
}

impl StopWordOptions {
    /// Fails if the list seems to be among the input `files`, as it is when a space stands for the `=`.
    pub(crate) fn refuse_among(&self, files: &[PathBuf]) -> Result<()> {
        let is_list = |file: &&PathBuf| {
            ["stop", "durak", "dolgu"].iter().any(|word| source_name(file).to_lowercase().contains(word))
        };
        match files.iter().skip(1).find(is_list).filter(|_| self.stop_words == Some(BUNDLED.into())) {
            Some(list) => Err(Error::Usage(format!(
                "write --stop-words={}, with the =; if that file is a text, name it first",
                list.display()
            ))),
            None => Ok(()),
        }
    }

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
