//! Gathers a foreign file's words, and checks and reports what every format can get wrong.

use anlam_io::Result;

use super::source::Source;
use crate::{Card, Subwords, Table, Vectors, Vocabulary, VocabularyBuilder};

/// The words of a file, one for each row.
#[derive(Default)]
pub struct Collector {
    words: VocabularyBuilder,
    counts: Vec<u64>,
    rows: usize,
    /// The row of each repeat, and the id that its word already had.
    repeats: Vec<(usize, usize)>,
}

impl Collector {
    pub fn push(&mut self, word: &[u8], count: Option<u64>) {
        match self.words.insert(word) {
            (_, true) => self.counts.extend(count),
            (id, false) => self.repeats.push((self.rows, id)),
        }
        self.rows += 1;
    }

    /// The number of words pushed, repeats included.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The distinct words. The rows of their repeats are taken out of `values`.
    pub fn finish(self, values: &mut Vec<f32>, dim: usize, source: &Source) -> Result<Vocabulary> {
        if self.rows == 0 {
            return Err(source.fault("the model holds no words"));
        }
        let (vocabulary, path) = (self.words.build(self.counts), source.path.display());
        let mut broken = (0..vocabulary.len()).filter(|&id| str::from_utf8(vocabulary.bytes(id)).is_err());
        if let Some(first) = broken.next() {
            source.run.note(format_args!(
                "warning: {path}: words that are not UTF-8: {}, such as '{}'; each keeps its bytes and its row. \
                 `anlam convert --encoding windows-1254` recodes a text file",
                1 + broken.count(),
                vocabulary.word(first),
            ));
        }
        if let Some(&(_, first)) = self.repeats.first() {
            source.run.note(format_args!(
                "warning: {path}: rows skipped because they repeat a word: {}, such as '{}'; the first is kept",
                self.repeats.len(),
                vocabulary.word(first),
            ));
        }
        for (index, &(row, _)) in self.repeats.iter().enumerate() {
            let next = self.repeats.get(index + 1).map_or(self.rows, |repeat| repeat.0);
            values.copy_within((row + 1) * dim..next * dim, (row - index) * dim);
        }
        values.truncate(vocabulary.len() * dim);
        Ok(vocabulary)
    }

    /// The model of a format that has only words and rows.
    pub fn into_vectors(self, mut values: Vec<f32>, dim: usize, source: &Source) -> Result<Vectors> {
        let vocabulary = self.finish(&mut values, dim, source)?;
        assemble(vocabulary, Table::new(values, dim), None, source)
    }
}

/// A model whose numbers are all finite, with a card that names its file.
pub fn assemble(
    vocabulary: Vocabulary,
    table: Table,
    subwords: Option<Subwords>,
    source: &Source,
) -> Result<Vectors> {
    let bad_word = table.first_non_finite_row().map(|id| format!("'{}'", vocabulary.word(id)));
    let bad_ngram = || subwords.as_ref()?.table().first_non_finite_row().map(|_| "an n-gram".to_owned());
    if let Some(owner) = bad_word.or_else(bad_ngram) {
        return Err(source.fault(format!(
            "the vector of {owner} holds NaN or infinity; the file is damaged, or its training diverged"
        )));
    }
    let card = Card { sources: vec![crate::source_name(source.path)], ..Card::default() };
    Ok(Vectors::new(vocabulary, table, subwords, card))
}
