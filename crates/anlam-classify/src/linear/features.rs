//! What the linear model sees of a text. The hashes and formulas here are part of the model format.
//!
//! A text has three blocks: its words and word pairs, its words' letter n-grams, and its words' vectors. Each is a
//! sum over words, divided by a length that is also summed over words, so all of a word's share can be cached.

use anlam_text::{Preprocessing, Token, TokenKind, first_letters, fold_to_ascii};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub const BLOCKS: usize = 3;
const GRAM_LETTERS: [usize; 4] = [2, 3, 4, 5];
const PREFIX_LETTERS: usize = 5;
/// A word with no vector takes that of its longest beginning, down to this many letters.
const SHORTEST_BEGINNING: usize = 4;
const LONGEST_WORD: usize = 64;
/// The usual cosine between the vectors of two words in one text.
const COHERENCE: f32 = 0.05;

/// Keeps the kinds of feature apart in one table.
enum Seed {
    Word,
    Pair,
    Gram,
    Meaning,
}

fn key(seed: Seed, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), seed as u64)
}

/// How a token is spelled for [`Word::new`]. All addresses are alike.
pub fn spelling(token: Token, text: &str) -> &str {
    match token.kind {
        TokenKind::Url => "<url>",
        TokenKind::Email => "<email>",
        _ => token.text(text),
    }
}

/// A token in lower case, with no letter more than twice in a row.
pub struct Word {
    pub lower: String,
    ascii: String,
}

impl Word {
    pub fn new(spelling: &str) -> Self {
        let (mut lower, mut last, mut run, mut kept) = (String::new(), ' ', 0, 0);
        Preprocessing::Turkish.push_word(spelling, &mut lower);
        lower.retain(|letter| {
            run = if letter == last && !letter.is_ascii_digit() { run + 1 } else { 0 };
            (last, kept) = (letter, kept + usize::from(run < 2));
            run < 2 && kept <= LONGEST_WORD
        });
        Self { ascii: fold_to_ascii(&lower), lower }
    }

    pub fn key(&self) -> u64 {
        key(Seed::Word, &self.lower)
    }

    /// What stands for it in a pair.
    pub fn prefix(&self) -> u64 {
        key(Seed::Pair, first_letters(&self.ascii, PREFIX_LETTERS))
    }

    /// Its different letter n-grams, as typed without Turkish letters.
    pub fn grams(&self) -> Vec<u64> {
        let padded = format!(" {} ", self.ascii);
        let bounds: Vec<_> = padded.char_indices().map(|start| start.0).chain([padded.len()]).collect();
        let mut keys = Vec::with_capacity(GRAM_LETTERS.len() * bounds.len());
        for letters in GRAM_LETTERS {
            keys.extend(
                bounds.windows(letters + 1).map(|gram| key(Seed::Gram, &padded[gram[0]..gram[letters]])),
            );
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The keys that its own vector is stored under: as it is, and as typed without Turkish letters.
    pub fn own_meanings(&self) -> [u64; 2] {
        [key(Seed::Meaning, &self.lower), key(Seed::Meaning, &self.ascii)]
    }

    /// The keys of the vectors that may stand for it, the best first.
    pub fn meanings(&self) -> impl Iterator<Item = u64> {
        let shorter = self.lower.chars().count().saturating_sub(SHORTEST_BEGINNING);
        let beginnings =
            self.lower.char_indices().rev().take(shorter).map(|end| key(Seed::Meaning, &self.lower[..end.0]));
        self.own_meanings().into_iter().chain(beginnings)
    }
}

/// The pairs of neighbours among words with these prefixes.
pub fn pairs(prefixes: impl Iterator<Item = u64> + Clone) -> impl Iterator<Item = u64> {
    prefixes
        .clone()
        .zip(prefixes.skip(1))
        .map(|(first, second)| first.rotate_left(21).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ second)
}

/// Each different one of `items`, and how much it counts: more if it is repeated, but far from in proportion.
pub fn counted<T>(items: &mut [(u64, T)]) -> impl Iterator<Item = (&(u64, T), f32)> {
    items.sort_unstable_by_key(|item| item.0);
    items
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (&same[0], if same.len() == 1 { 1.0 } else { 1.0 + (same.len() as f32).ln() }))
}

/// The lengths of a text's blocks, as if its words shared no n-gram.
#[derive(Default)]
pub struct Lengths {
    squares: [f32; BLOCKS],
    meanings: f32,
}

impl Lengths {
    /// Adds something that counts `times` and has these `lengths` in each block.
    pub fn add(&mut self, times: f32, lengths: [f32; BLOCKS]) {
        self.squares.iter_mut().zip(lengths).for_each(|(sum, length)| *sum += (times * length).powi(2));
        self.meanings += times * lengths[2];
    }

    /// What brings each block to unit length.
    pub fn scales(&self) -> [f32; BLOCKS] {
        let [words, grams, meanings] = self.squares;
        let squares = [words, grams, meanings + COHERENCE * (self.meanings.powi(2) - meanings)];
        squares.map(|square| if square > 0.0 { square.sqrt().recip() } else { 0.0 })
    }
}
