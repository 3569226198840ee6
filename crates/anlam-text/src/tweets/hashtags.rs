//! Splits a hashtag into words, by its capitals or else by the likeliest words of a list.

use hashbrown::HashMap;

use crate::casing::{ascii_letter, lower_letter};

const LONGEST_WORD: usize = 24;
const SHORTEST_STEM: usize = 4;
/// An ending must join this many stems of the list to words of the list.
const RAREST_ENDING: u32 = 20;
// Costs are negative log probabilities. These were chosen on hashtags whose capitals show their words.
const UNKNOWN_WORD: f32 = 10.0;
const UNKNOWN_LETTER: f32 = 2.5;
const UNSEEN_FORM: f32 = 2.0;

/// Words and endings with their costs, as typed without Turkish letters.
pub struct HashtagSplitter {
    words: HashMap<Vec<u8>, f32>,
    endings: HashMap<Vec<u8>, f32>,
}

/// One byte for each letter, so that places in it are places in the word.
fn folded(word: &str) -> Vec<u8> {
    let fold = |letter| u8::try_from(ascii_letter(lower_letter(letter))).unwrap_or(0);
    word.chars().map(fold).collect()
}

impl HashtagSplitter {
    /// Takes words with their counts in some text.
    pub fn new(counted: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> Self {
        let (mut words, mut total) = (HashMap::<_, f32>::new(), 0);
        for (word, count) in counted {
            *words.entry(folded(&word.as_ref().replace('\'', ""))).or_default() += count as f32;
            total += count;
        }
        words.values_mut().for_each(|count| *count = (total as f32 / *count).ln());
        let mut stems = HashMap::<&[u8], u32>::new();
        for word in words.keys() {
            for cut in (SHORTEST_STEM..word.len()).filter(|&cut| words.contains_key(&word[..cut])) {
                *stems.entry(&word[cut..]).or_default() += 1;
            }
        }
        let cost = |stems: u32| UNSEEN_FORM + (words.len() as f32 / stems as f32).ln();
        let common = stems.into_iter().filter(|&(_, stems)| stems >= RAREST_ENDING);
        let endings = common.map(|(ending, stems)| (ending.to_vec(), cost(stems))).collect();
        Self { words, endings }
    }

    /// The words of a hashtag that is given without its `#`, spelled as they are there.
    pub fn split<'a>(&self, hashtag: &'a str) -> Vec<&'a str> {
        let pieces: Vec<_> = hashtag.split('_').flat_map(marked_pieces).collect();
        let is_letters = |piece: &str| !piece.starts_with(char::is_numeric);
        // A writer who marked some words has marked them all.
        if pieces.iter().filter(|piece| is_letters(piece)).count() > 1 {
            return pieces;
        }
        let words = |piece| if is_letters(piece) { self.likeliest_words(piece) } else { vec![piece] };
        pieces.into_iter().flat_map(words).collect()
    }

    fn likeliest_words<'a>(&self, letters: &'a str) -> Vec<&'a str> {
        let key = folded(letters);
        let offsets: Vec<_> = letters.char_indices().map(|(at, _)| at).chain([letters.len()]).collect();
        // For each end, the cost of the best split up to there and where its last word starts.
        let mut best = vec![(f32::INFINITY, 0); key.len() + 1];
        best[0].0 = 0.0;
        for start in 0..key.len() {
            let mut stems = Vec::new();
            for end in start + 1..=key.len().min(start + LONGEST_WORD) {
                let known = self.words.get(&key[start..end]).copied();
                let inflected = |&(cut, stem): &(usize, f32)| Some(stem + self.endings.get(&key[cut..end])?);
                let unknown = UNKNOWN_WORD + UNKNOWN_LETTER * (end - start) as f32;
                let cost =
                    known.unwrap_or_else(|| stems.iter().filter_map(inflected).fold(unknown, f32::min));
                stems.extend(known.filter(|_| end - start >= SHORTEST_STEM).map(|cost| (end, cost)));
                let total = best[start].0 + cost;
                if total < best[end].0 {
                    best[end] = (total, start);
                }
            }
        }
        let (mut words, mut end) = (Vec::new(), key.len());
        while end > 0 {
            words.push(&letters[offsets[best[end].1]..offsets[end]]);
            end = best[end].1;
        }
        words.reverse();
        words
    }
}

/// Cuts between digits and letters, and before the capital that starts a word: `TBMMAçıldı2023`.
fn marked_pieces(text: &str) -> Vec<&str> {
    let letters: Vec<_> = text.char_indices().collect();
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (index, &[(_, last), (at, letter)]) in letters.array_windows().enumerate() {
        let starts_word = letters.get(index + 2).is_some_and(|(_, next)| next.is_lowercase());
        if last.is_numeric() != letter.is_numeric()
            || (letter.is_uppercase() && (last.is_lowercase() || starts_word))
        {
            pieces.push(&text[start..at]);
            start = at;
        }
    }
    pieces.extend(Some(&text[start..]).filter(|last| !last.is_empty()));
    pieces
}
