//! A sentence as the model sees it: lower-case ASCII, with the Turkish letters and capitals as bit masks.

use super::features::mix;
use crate::casing::{ascii_letter, lower_letter, upper_letter};
use crate::characters::{is_apostrophe, is_invisible};
use crate::{Token, TokenKind};

/// A word's letters are bits of a `u64`. Longer words are left alone.
const LONGEST_WORD: usize = u64::BITS as usize;
/// Zeros after each word, so that eight bytes can be read from any of its letters.
const PADDING: [u8; 8] = [0; 8];

/// Whether only a Turkish keyboard has `letter`.
pub(super) fn is_turkish(letter: char) -> bool {
    matches!(letter, 'ç' | 'ğ' | 'ı' | 'ö' | 'ş' | 'ü' | 'Ç' | 'Ğ' | 'İ' | 'Ö' | 'Ş' | 'Ü')
}

fn twin_of(letter: u8) -> Option<char> {
    Some(match letter {
        b'c' => 'ç',
        b'g' => 'ğ',
        b'i' => 'ı',
        b'o' => 'ö',
        b's' => 'ş',
        b'u' => 'ü',
        _ => return None,
    })
}

/// One token. Bit `n` of each mask is about its letter `n`.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    start: usize,
    pub length: usize,
    /// A hash of the folded letters.
    pub key: u64,
    /// The letters that have a Turkish twin, in a token that may be respelled.
    pub open: u64,
    /// The letters that are the twin. The twin of `i` is `ı`, so a capital `I` is one and `İ` is not.
    pub twins: u64,
    /// The letters that were typed outside ASCII, and so on purpose.
    pub locked: u64,
    pub capitals: u64,
}

impl Word {
    pub fn open_letters(&self) -> impl Iterator<Item = usize> + use<> {
        let lowest_dropped = |&mask: &u64| Some(mask & mask.wrapping_sub(1));
        let masks = std::iter::successors(Some(self.open), lowest_dropped).take_while(|&mask| mask != 0);
        masks.map(|mask| mask.trailing_zeros() as usize)
    }

    pub fn has_twin(&self, at: usize) -> bool {
        self.twins >> at & 1 == 1
    }

    /// Appends the word's `spelling` with other `twins`.
    pub fn respell(&self, spelling: &str, twins: u64, out: &mut String) {
        let mut changes = self.twins ^ twins;
        for letter in spelling.chars() {
            if is_invisible(letter) {
                out.push(letter);
                continue;
            }
            out.push(match twin_of(letter.to_ascii_lowercase() as u8).filter(|_| changes & 1 == 1) {
                Some(_) if letter == 'I' => 'İ',
                Some(twin) if letter.is_uppercase() => upper_letter(twin),
                Some(twin) => twin,
                None => letter,
            });
            changes >>= 1;
        }
    }
}

#[derive(Default)]
pub(super) struct Sentence {
    letters: Vec<u8>,
    pub words: Vec<Word>,
}

impl Sentence {
    /// Replaces the content by these `tokens` of `text`, which is in NFC.
    pub fn read(&mut self, text: &str, tokens: &[Token]) {
        self.letters.clear();
        self.words.clear();
        for token in tokens {
            let spelling = token.text(text);
            let mut word = Word { start: self.letters.len(), ..Word::default() };
            let mut letters = spelling.chars().filter(|&letter| !is_invisible(letter));
            for (at, letter) in letters.by_ref().take(LONGEST_WORD).enumerate() {
                let small = lower_letter(letter);
                let folded = fold(small);
                word.open |= u64::from(twin_of(folded).is_some()) << at;
                word.twins |= u64::from(is_turkish(small)) << at;
                word.locked |= u64::from(!letter.is_ascii()) << at;
                word.capitals |= u64::from(small != letter) << at;
                word.key = mix(word.key, folded.into());
                word.length += 1;
                self.letters.push(folded);
            }
            self.letters.extend(PADDING);
            match token.kind {
                _ if letters.next().is_some() => word.open = 0,
                TokenKind::Word | TokenKind::Suffix => {}
                // The `I` of a Roman numeral is no letter, but its suffix has some.
                TokenKind::Number => word.open &= !word.capitals | !self.before_apostrophe(&word),
                _ => word.open = 0,
            }
            self.words.push(word);
        }
    }

    fn before_apostrophe(&self, word: &Word) -> u64 {
        let apostrophe = self.letters(word).iter().position(|&letter| letter == b'\'');
        apostrophe.map_or(u64::MAX, |at| (1 << at) - 1)
    }

    /// The folded letters of `word`, and eight zeros.
    pub fn letters(&self, word: &Word) -> &[u8] {
        &self.letters[word.start..word.start + word.length + PADDING.len()]
    }
}

fn fold(small: char) -> u8 {
    match ascii_letter(small) {
        letter if is_apostrophe(letter) => b'\'',
        letter if letter.is_ascii() => letter as u8,
        letter => letter as u8 | 0x80,
    }
}
