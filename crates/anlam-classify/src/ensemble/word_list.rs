//! How close a text's words and hashtags come to a user's list. These features are part of the model format.

use anlam_text::{TokenKind, fold_circumflex, fold_to_ascii, lower, tokens};
use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

/// The matches and the nearness of the words, and then of the hashtags.
pub(super) const FEATURES: usize = 4;
const MOST_EDITS: usize = 2;
/// A shorter entry lies inside too many hashtags by chance.
const SHORTEST_INSIDE: usize = 5;

/// Words and phrases that say something of a text's label, such as insults.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct WordList {
    entries: Vec<String>,
    exact: HashSet<String>,
    /// The most words in an entry.
    longest: usize,
    /// The entries as they might be typed, by their number of letters.
    typed: HashMap<usize, Vec<Typed>>,
}

/// A spelling with no spaces and no Turkish letters.
#[derive(Debug, Clone)]
struct Typed {
    text: String,
    /// A bit for each kind of letter in it.
    letters: u64,
}

impl Typed {
    fn new(word: &str) -> Self {
        let text: String = fold_to_ascii(word).chars().filter(|letter| letter.is_alphanumeric()).collect();
        Self { letters: text.chars().fold(0, |bits, letter| bits | 1 << (letter as u32 % 64)), text }
    }
}

/// The words of `text` without their case and what follows an apostrophe, and likewise its hashtags.
fn words_and_hashtags(text: &str) -> [Vec<String>; 2] {
    let mut found = [Vec::new(), Vec::new()];
    for token in tokens(text).filter(|token| matches!(token.kind, TokenKind::Word | TokenKind::Hashtag)) {
        let word = token.text(text).trim_start_matches('#').split(['\'', '’']).next().unwrap_or_default();
        found[usize::from(token.kind == TokenKind::Hashtag)].push(fold_circumflex(&lower(word)));
    }
    found
}

impl From<Vec<String>> for WordList {
    fn from(entries: Vec<String>) -> Self {
        let mut list = Self::default();
        for words in entries.iter().map(|entry| words_and_hashtags(entry).concat()) {
            let entry = words.join(" ");
            if !words.is_empty() && list.exact.insert(entry.clone()) {
                let typed = Typed::new(&entry);
                list.typed.entry(typed.text.chars().count()).or_default().push(typed);
                list.longest = list.longest.max(words.len());
                list.entries.push(entry);
            }
        }
        list
    }
}

impl From<WordList> for Vec<String> {
    fn from(list: WordList) -> Self {
        list.entries
    }
}

impl WordList {
    /// The number of its different entries.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// From 0 to 1: one less the edits to the nearest entry, as a share of the longer one's letters.
    fn nearness(&self, word: &Typed) -> f32 {
        let (length, mut nearest) = (word.text.chars().count(), 0f32);
        for other in length.saturating_sub(MOST_EDITS)..=length + MOST_EDITS {
            for entry in self.typed.get(&other).into_iter().flatten() {
                // An edit brings at most one new letter, which rules out most entries unread.
                let strangers = [word.letters & !entry.letters, entry.letters & !word.letters];
                if strangers.iter().all(|bits| bits.count_ones() as usize <= MOST_EDITS)
                    && let edits @ ..=MOST_EDITS = strsim::levenshtein(&word.text, &entry.text)
                {
                    nearest = nearest.max(1.0 - edits as f32 / length.max(other).max(1) as f32);
                }
            }
        }
        nearest
    }

    pub(super) fn features(&self, text: &str) -> [f32; FEATURES] {
        let [words, hashtags] = words_and_hashtags(text);
        let phrases = (1..=self.longest).flat_map(|length| words.windows(length));
        let matches = phrases.filter(|phrase| self.exact.contains(&phrase.join(" "))).count();
        let is_listed = |hashtag: &&String| {
            let joined = Typed::new(hashtag).text;
            let mut long =
                self.typed.iter().filter(|entry| *entry.0 >= SHORTEST_INSIDE).flat_map(|entry| entry.1);
            self.exact.contains(*hashtag) || long.any(|entry| joined.contains(&entry.text))
        };
        let nearest =
            |words: &[String]| words.iter().map(|word| self.nearness(&Typed::new(word))).fold(0.0, f32::max);
        [
            matches as f32,
            nearest(&words),
            hashtags.iter().filter(is_listed).count() as f32,
            nearest(&hashtags),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_phrases_and_hashtags_match_exactly_or_nearly() {
        let list = WordList::from(["Kılıbık", "beş para etmez", "kır"].map(String::from).to_vec());
        assert_eq!(list.features("KILIBIK'ın teki, beş para etmez"), [2.0, 1.0, 0.0, 0.0]);
        assert_eq!(list.features("kir"), [0.0, 1.0, 0.0, 0.0]);
        assert_eq!(
            list.features("kilibbik #BuAdamBesParaEtmez #kılıbıq"),
            [0.0, 0.875, 1.0, 1.0 - 1.0 / 7.0]
        );
        assert_eq!(list.features("Bugün hava güzel #kırmızı"), [0.0; 4]);
    }
}
