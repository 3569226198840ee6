//! Reads the text once: counts its words and leaves it on disk as ids.

use std::cmp::Reverse;
use std::path::Path;

use anlam_io::Run;
use anlam_io::input::{InputOptions, Inputs, TextBlock};
use anlam_text::{Preprocessing, is_damaged};
use hashbrown::HashMap;
use xxhash_rust::xxh3::Xxh3;

use super::spill::Spill;
use crate::{Error, Result, Vocabulary, VocabularyBuilder};

/// Stands between lines in the stream of ids. No window crosses it.
pub const LINE_END: u32 = u32::MAX;
/// With more distinct words than this the rarest are forgotten, which bounds memory at about 1 GB.
const MOST_DISTINCT_WORDS: usize = 20_000_000;
/// Damage costs at most this many words around it, since a whole corpus can be one line.
const DAMAGE_SPAN: usize = 200;

/// Distinct words with their counts.
#[derive(Default)]
struct Counts {
    words: VocabularyBuilder,
    counts: Vec<u64>,
}

impl Counts {
    #[inline]
    fn add(&mut self, word: &[u8], count: u64) -> (usize, bool) {
        let (id, new) = self.words.insert(word);
        if new {
            self.counts.push(0);
        }
        self.counts[id] += count;
        (id, new)
    }
}

/// One block of text as ids into its own small vocabulary, which stays in the cache.
#[derive(Default)]
struct Block {
    words: Counts,
    ids: Vec<u32>,
    damaged_lines: u64,
}

impl Block {
    fn new<'a>(lines: impl Iterator<Item = &'a str>, preprocessing: Preprocessing, normalizes: bool) -> Self {
        let mut block = Self::default();
        for line in lines {
            if !is_damaged(line) {
                block.add_line(line, preprocessing);
                continue;
            }
            block.damaged_lines += 1;
            let words: Vec<&str> = line.split_ascii_whitespace().collect();
            let spans = words.chunks(DAMAGE_SPAN).map(|span| span.join(" "));
            spans.filter(|span| !is_damaged(span)).for_each(|span| block.add_line(&span, preprocessing));
        }
        if normalizes && preprocessing != Preprocessing::Whitespace {
            block.normalize(preprocessing);
        }
        block
    }

    fn add_line(&mut self, line: &str, preprocessing: Preprocessing) {
        preprocessing
            .for_each_token(line, |token| self.ids.push(self.words.add(token.as_bytes(), 1).0 as u32));
        self.ids.push(LINE_END);
    }

    /// Turns spellings into words, once for each distinct spelling instead of once for each token.
    fn normalize(&mut self, preprocessing: Preprocessing) {
        let spellings = std::mem::take(&mut self.words);
        let mut word = String::new();
        let normalize = |(id, &count)| {
            word.clear();
            preprocessing.push_word(&String::from_utf8_lossy(spellings.words.word(id)), &mut word);
            self.words.add(word.as_bytes(), count).0 as u32
        };
        let new_ids: Vec<u32> = spellings.counts.iter().enumerate().map(normalize).collect();
        renumber(&mut self.ids, &new_ids);
    }
}

fn renumber(ids: &mut [u32], new_ids: &[u32]) {
    ids.iter_mut().for_each(|id| *id = new_ids.get(*id as usize).copied().unwrap_or(LINE_END));
}

/// The whole corpus's counts. A word's serial number stands for it on disk until ids are final.
#[derive(Default)]
struct Tally {
    words: Counts,
    serials: Vec<u32>,
    next_serial: u32,
    tokens: u64,
    damaged_lines: u64,
    forgotten_up_to: u64,
}

impl Tally {
    /// Counts `block` in, and returns its text as serial numbers.
    fn absorb(&mut self, mut block: Block) -> Result<Vec<u32>> {
        let mut serials = Vec::with_capacity(block.words.counts.len());
        for (local, &count) in block.words.counts.iter().enumerate() {
            let (id, new) = self.words.add(block.words.words.word(local), count);
            if new {
                self.serials.push(self.next_serial);
                self.next_serial = self.next_serial.checked_add(1).ok_or(Error::TooManyWords)?;
            }
            serials.push(self.serials[id]);
            self.tokens += count;
        }
        self.damaged_lines += block.damaged_lines;
        renumber(&mut block.ids, &serials);
        Ok(block.ids)
    }

    /// Counts `block` in and appends its text to `serials`, in bounded memory.
    fn spill(&mut self, block: Block, serials: &Spill<u32>) -> Result<()> {
        serials.append(&self.absorb(block)?)?;
        if self.serials.len() > MOST_DISTINCT_WORDS {
            self.forget_rarest(MOST_DISTINCT_WORDS / 2);
        }
        Ok(())
    }

    fn note_losses(&self, run: &Run) {
        if self.damaged_lines > 0 {
            let lines = self.damaged_lines;
            run.note(format!("skipped {lines} damaged line(s), with U+FFFD or wrongly decoded letters"));
        }
        if self.forgotten_up_to > 0 {
            let count = self.forgotten_up_to;
            run.note(format!(
                "to bound memory, words seen up to {count} times were forgotten while counting"
            ));
        }
    }

    fn forget_rarest(&mut self, keep: usize) {
        let threshold =
            *self.words.counts.clone().select_nth_unstable_by_key(keep, |&count| Reverse(count)).1;
        let (words, serials) = (std::mem::take(&mut self.words), std::mem::take(&mut self.serials));
        for (id, &count) in words.counts.iter().enumerate().filter(|&(_, &count)| count > threshold) {
            self.words.add(words.words.word(id), count);
            self.serials.push(serials[id]);
        }
        self.forgotten_up_to = self.forgotten_up_to.max(threshold);
    }
}

/// A text whose words are counted, but whose vocabulary is not yet chosen.
pub struct CountedText {
    tally: Tally,
    serials: Spill<u32>,
}

impl CountedText {
    /// Counts the words or, unless it `normalizes`, each spelling of them apart.
    pub fn read(
        inputs: &Inputs,
        options: &InputOptions,
        (preprocessing, normalizes): (Preprocessing, bool),
        scratch: &Path,
        run: &Run,
    ) -> Result<Self> {
        let (mut tally, serials) = (Tally::default(), Spill::new(scratch)?);
        let count = |text: &TextBlock| Block::new(text.records(), preprocessing, normalizes);
        inputs.map_blocks(options, run, "counting", count, |block| tally.spill(block, &serials))?;
        tally.note_losses(run);
        Ok(Self { tally, serials })
    }

    /// Joins `pieces` of text that are already ids, each into a counted vocabulary of its own.
    pub fn join<'a>(
        pieces: impl Iterator<Item = (&'a Vocabulary, &'a [u32])>,
        scratch: &Path,
        run: &Run,
    ) -> Result<Self> {
        let (mut tally, serials) = (Tally::default(), Spill::new(scratch)?);
        for (words, ids) in pieces {
            let mut block = Block { ids: ids.to_vec(), ..Block::default() };
            words.iter().zip(words.counts()).for_each(|(word, &count)| _ = block.words.add(word, count));
            tally.spill(block, &serials)?;
        }
        tally.note_losses(run);
        Ok(Self { tally, serials })
    }

    /// The number of running words.
    pub fn tokens(&self) -> u64 {
        self.tally.tokens
    }

    /// Each distinct word with its count.
    pub fn words(&self) -> impl Iterator<Item = (&[u8], u64)> {
        let Counts { words, counts } = &self.tally.words;
        counts.iter().enumerate().map(|(id, &count)| (words.word(id), count))
    }

    /// Keeps the words that `keep` accepts, given their spelling and count, the most frequent first.
    pub fn select(self, keep: impl Fn(&[u8], u64) -> bool, scratch: &Path) -> Result<Corpus> {
        let mut kept: Vec<_> =
            self.words().zip(&self.tally.serials).filter(|&((word, count), _)| keep(word, count)).collect();
        kept.sort_unstable_by_key(|&((word, count), _)| (Reverse(count), word));
        let id_of: HashMap<u32, u32> = kept.iter().map(|&(_, &serial)| serial).zip(0..).collect();
        let (words, counts): (Vec<_>, Vec<_>) = kept.into_iter().map(|(entry, _)| entry).unzip();
        let vocabulary = Vocabulary::new(words, counts);

        let mut fingerprint = Xxh3::new();
        vocabulary.iter().for_each(|word| fingerprint.update(word));
        let (ids, mut last, mut has_context) = (Spill::new(scratch)?, LINE_END, false);
        for block in self.serials.blocks() {
            let mut block = block?;
            block.retain_mut(|entry| {
                let id = if *entry == LINE_END {
                    (last != LINE_END).then_some(&LINE_END)
                } else {
                    id_of.get(entry)
                };
                has_context |= *entry != LINE_END && last != LINE_END && id.is_some();
                id.inspect(|&&id| (*entry, last) = (id, id)).is_some()
            });
            fingerprint.update(bytemuck::cast_slice(&block));
            ids.append(&block)?;
        }
        if vocabulary.len() > 1 && !has_context {
            return Err(Error::NoContext);
        }
        Ok(Corpus { vocabulary, ids, fingerprint: fingerprint.digest() })
    }
}

/// The text as ids into its vocabulary. Other words are gone, as in word2vec and GloVe.
pub struct Corpus {
    pub vocabulary: Vocabulary,
    pub ids: Spill<u32>,
    /// Changes with any change to what a trainer would see.
    pub fingerprint: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corpus(blocks: &[&str], most_distinct: usize) -> Corpus {
        let (mut tally, serials) = (Tally::default(), Spill::new(&std::env::temp_dir()).unwrap());
        for text in blocks {
            serials
                .append(&tally.absorb(Block::new(text.lines(), Preprocessing::Turkish, true)).unwrap())
                .unwrap();
            if tally.serials.len() > most_distinct {
                tally.forget_rarest(most_distinct / 2);
            }
        }
        CountedText { tally, serials }.select(|_, count| count >= 2, &std::env::temp_dir()).unwrap()
    }

    #[test]
    fn spellings_merge_and_rare_words_and_empty_lines_go() {
        let corpus = corpus(&["Işık ev tek\n\nev IŞIK", "yalnız\nev"], 100);
        assert_eq!(corpus.vocabulary.counts(), [3, 2]);
        assert_eq!(corpus.ids.read(0..99).unwrap(), [1, 0, LINE_END, 0, 1, LINE_END, 0, LINE_END]);
    }

    #[test]
    fn forgetting_rare_words_leaves_the_others_in_place() {
        let corpus = corpus(&["a ev b ev c d e", "f ev f"], 4);
        assert_eq!((corpus.vocabulary.word(0), corpus.vocabulary.word(1)), ("ev".into(), "f".into()));
        assert_eq!(corpus.ids.read(0..99).unwrap(), [0, 0, LINE_END, 1, 0, 1, LINE_END]);
    }

    #[test]
    fn damage_costs_only_part_of_a_long_line() {
        let corpus = corpus(&[&format!("ki\u{FFFD}tap ki\u{FFFD}tap {}", "ev ".repeat(998))], 100);
        assert_eq!(corpus.vocabulary.counts(), [800]);
    }
}
