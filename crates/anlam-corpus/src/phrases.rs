//! Finds pairs of words that mostly occur together, such as `Kuzey Kıbrıs`, by normalised pointwise mutual
//! information (Bouma 2009). Words are counted as hashes of their lower-case stems before any apostrophe.

use anlam_text::{Preprocessing, TokenKind, tokens};
use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

/// Stands between words that cannot be joined.
const BREAK: u64 = 0;
/// A table's entry with its spare room, and the old table while the new one grows.
const BYTES_AN_ENTRY: usize = 64;
/// They keep company with many words without forming a name or a term with them.
const FUNCTION_WORDS: &str = "ve veya ya ile ama de da ki mi mı mu mü bir bu şu o her hiç en çok daha ne için gibi \
                              kadar göre ise diye olan olarak";

/// Which pairs are phrases.
#[derive(Debug, Clone, Copy)]
pub struct PhraseRule {
    /// The least score: 0 for words that meet by chance, 1 for words that never occur apart.
    pub threshold: f64,
    /// The fewest occurrences.
    pub min_count: u32,
}

/// Calls `visit` with each word's hash, and with the place of the space before it if it could be joined there.
fn for_each_word(text: &str, mut visit: impl FnMut(u64, Option<usize>)) {
    let (mut word, mut line_start) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let mut open_end = None;
        for token in tokens(line).filter(|token| token.kind == TokenKind::Word) {
            word.clear();
            Preprocessing::Turkish.push_word(token.text(line), &mut word);
            let stem = word.split('\'').next().unwrap_or_default();
            // Anything else, such as `Dr.`, might not stay one token beside an underscore.
            let is_plain = stem.chars().all(|letter| letter.is_alphabetic() || letter == '_');
            let space = open_end.filter(|&end| is_plain && &line[end..token.start] == " ");
            visit(xxh3_64(stem.as_bytes()), space.map(|space| line_start + space));
            open_end = (is_plain && stem.len() == word.len()).then_some(token.end);
        }
        line_start += line.len();
    }
}

/// The words of `text`, for [`Counts::add`].
pub fn word_hashes(text: &str) -> Vec<u64> {
    let mut hashes = Vec::new();
    for_each_word(text, |word, space| {
        hashes.extend(space.is_none().then_some(BREAK));
        hashes.push(word);
    });
    hashes
}

/// Counts of words and of pairs. When they outgrow their memory, the rarest are forgotten.
pub struct Counts {
    words: HashMap<u64, u64>,
    pairs: HashMap<[u64; 2], u32>,
    total: u64,
    capacity: usize,
}

impl Counts {
    pub fn new(memory_bytes: usize) -> Self {
        Self {
            words: HashMap::new(),
            pairs: HashMap::new(),
            total: 0,
            capacity: memory_bytes / BYTES_AN_ENTRY,
        }
    }

    pub fn add(&mut self, words: &[u64]) {
        for run in words.split(|&word| word == BREAK) {
            self.total += run.len() as u64;
            run.iter().for_each(|&word| *self.words.entry(word).or_default() += 1);
            for &pair in run.array_windows() {
                let count = self.pairs.entry(pair).or_default();
                *count = count.saturating_add(1);
            }
        }
        if self.words.len() + self.pairs.len() > self.capacity {
            self.forget_rarest();
        }
    }

    /// Frees half of the room, so that the next time is far off.
    fn forget_rarest(&mut self) {
        let mut floor = 1;
        while self.words.len() + self.pairs.len() > self.capacity / 2 {
            self.words.retain(|_, count| *count > floor);
            self.pairs.retain(|_, count| u64::from(*count) > floor);
            floor += 1 + floor / 2;
        }
    }

    pub fn into_phrases(self, rule: &PhraseRule) -> Phrases {
        let excluded: HashSet<_> = FUNCTION_WORDS.split(' ').map(|word| xxh3_64(word.as_bytes())).collect();
        let surprise = |count: u64| (self.total as f64 / count as f64).ln();
        let frequent = self.pairs.iter().filter(|&(_, &count)| count >= rule.min_count);
        let allowed = frequent.filter(|(pair, _)| !pair.iter().any(|word| excluded.contains(word)));
        let scored = allowed.map(|(&pair, &count)| {
            // A word is counted wherever its pair is, so it is never forgotten before it.
            let apart: f64 = pair.iter().map(|word| surprise(self.words[word])).sum();
            (pair, apart / surprise(count.into()) - 1.0)
        });
        Phrases(scored.filter(|&(_, score)| score >= rule.threshold).collect())
    }
}

/// The pairs to join, with their scores.
pub struct Phrases(HashMap<[u64; 2], f64>);

impl Phrases {
    /// The spaces of `text` that lie inside a phrase. Of two phrases that share a word, the stronger wins.
    pub fn spaces_to_join(&self, text: &str) -> Vec<usize> {
        let mut spaces = Vec::new();
        let (mut previous, mut previous_score) = (BREAK, None);
        for_each_word(text, |word, space| {
            let phrase = space.and_then(|space| Some((space, *self.0.get(&[previous, word])?)));
            let phrase = phrase.filter(|&(_, score)| previous_score.is_none_or(|rival| score > rival));
            if let Some((space, _)) = phrase {
                spaces.truncate(spaces.len() - usize::from(previous_score.is_some()));
                spaces.push(space);
            }
            (previous, previous_score) = (word, phrase.map(|(_, score)| score));
        });
        spaces
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn learn(memory_bytes: usize) -> Phrases {
        let mut counts = Counts::new(memory_bytes);
        for number in 0..200_u8 {
            let filler: String = [number / 26, number % 26].iter().map(|&n| char::from(b'a' + n)).collect();
            counts.add(&word_hashes(&format!("x{filler} New York y{filler} ya da z{filler}\n")));
            counts.add(&word_hashes(if number < 50 { "York kenti\n" } else { "kenti\n" }));
        }
        counts.into_phrases(&PhraseRule { threshold: 0.1, min_count: 5 })
    }

    #[test]
    fn a_phrase_keeps_its_suffix_and_stays_one_word_for_the_trainer() {
        let mut text = "NEW YORK'ta ya da New York kenti\nnew, york New'in York New\nYork kenti\n".to_owned();
        for space in learn(1 << 20).spaces_to_join(&text) {
            text.replace_range(space..=space, "_");
        }
        assert_eq!(text, "NEW_YORK'ta ya da New_York kenti\nnew, york New'in York New\nYork_kenti\n");
        let mut words = Vec::new();
        Preprocessing::Turkish.for_each_token(&text, |token| words.push(token));
        assert_eq!(words[..4], ["NEW_YORK'ta", "ya", "da", "New_York"]);
    }

    #[test]
    fn frequent_phrases_survive_a_small_budget() {
        assert_eq!(learn(100 * BYTES_AN_ENTRY).spaces_to_join("New York"), [3]);
    }
}
