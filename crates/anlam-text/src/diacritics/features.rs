//! What the model looks at to decide one letter. Saved weights depend on every detail here.

use super::sentence::{Sentence, Word};

/// Letters to the left, as already decided, and to the right, in ASCII.
const WINDOWS: [(u32, u32); 18] = [
    (0, 0),
    (1, 0),
    (0, 1),
    (1, 1),
    (2, 0),
    (0, 2),
    (2, 1),
    (1, 2),
    (2, 2),
    (0, 3),
    (3, 1),
    (1, 3),
    (0, 5),
    (3, 3),
    (4, 0),
    (4, 2),
    (2, 4),
    (5, 1),
];
/// Letters to the right, together with the whole word so far. These learn stems.
const PREFIX_REACHES: [u32; 7] = [0, 1, 2, 3, 4, 5, 7];
/// Smaller windows, together with the vowel before. These learn the harmony of suffixes.
const HARMONY_WINDOWS: [(u32, u32); 5] = [(0, 0), (1, 1), (0, 3), (2, 1), (1, 7)];
/// How many tokens on each side hint at the topic.
const TOPIC_REACH: usize = 4;
const OTHERS: usize = 17;
const FEATURES: usize = WINDOWS.len() + PREFIX_REACHES.len() + HARMONY_WINDOWS.len() + OTHERS;

/// The hashes of one decision's features; 0 where a neighbour is missing.
pub(super) type Features = [u64; FEATURES + 2 * TOPIC_REACH];

/// Adds `value` to a hash.
#[inline]
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ 0x2d35_8dcc_aa6c_78a5) * u128::from(value ^ 0x8bb8_4b93_962e_acc9);
    (product >> 64) as u64 ^ product as u64
}

/// The first `count` of the letters packed in `letters`, up to 7.
fn first(count: u32, letters: u64) -> u64 {
    letters & ((1 << (8 * count)) - 1)
}

fn packed(letters: &[u8]) -> u64 {
    letters.first_chunk().map_or(0, |&eight| u64::from_le_bytes(eight))
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u')
}

/// A folded letter as it was decided: a twin is written as the capital.
fn decided(letter: u8, twins: u64, at: usize) -> u8 {
    if twins >> at & 1 == 1 { letter.to_ascii_uppercase() } else { letter }
}

/// The choices made for the first letters of a word.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    pub twins: u64,
    at: usize,
    /// The last eight letters, the nearest in the lowest byte.
    left: u64,
    prefix: u64,
    /// The last vowels, likewise.
    vowels: u64,
}

impl Path {
    /// Decides the letter that the path has reached.
    pub fn choose(self, is_twin: bool) -> Self {
        Self { twins: self.twins | u64::from(is_twin) << self.at, ..self }
    }
}

/// A neighbouring token.
#[derive(Default)]
struct Neighbour {
    key: u64,
    /// Its first four letters, which stand in for its stem.
    stem: u64,
    ending: u64,
}

impl Neighbour {
    fn new(sentence: &Sentence, word: &Word) -> Self {
        let letters = sentence.letters(word);
        let ending = packed(&letters[word.length.saturating_sub(2)..]);
        Self { key: word.key, stem: first(4, packed(letters)), ending }
    }
}

/// A word in its sentence, whose earlier words are decided.
pub(super) struct Context<'a> {
    letters: &'a [u8],
    key: u64,
    previous: Neighbour,
    next: Neighbour,
    /// The question particle `mi` and a detached suffix agree with this.
    earlier_vowel: u8,
    topic: [u64; 2 * TOPIC_REACH],
    is_first: bool,
    capitals: u64,
}

impl<'a> Context<'a> {
    pub fn new(sentence: &'a Sentence, index: usize) -> Self {
        let (before, word, after) =
            (&sentence.words[..index], &sentence.words[index], &sentence.words[index + 1..]);
        let neighbour =
            |word: Option<&Word>| word.map(|word| Neighbour::new(sentence, word)).unwrap_or_default();
        let nearby = || before.iter().rev().take(TOPIC_REACH);
        let earlier_vowel = nearby().find_map(|word| {
            let letters = sentence.letters(word);
            let at = letters.iter().rposition(|&letter| is_vowel(letter))?;
            Some(decided(letters[at], word.twins, at))
        });
        let mut topic = [0; 2 * TOPIC_REACH];
        let topical = nearby().chain(after.iter().take(TOPIC_REACH)).filter(|word| word.length > 2);
        topic
            .iter_mut()
            .zip(topical)
            .for_each(|(stem, word)| *stem = first(5, packed(sentence.letters(word))));
        Self {
            letters: sentence.letters(word),
            key: word.key,
            previous: neighbour(before.last()),
            next: neighbour(after.first()),
            earlier_vowel: earlier_vowel.unwrap_or(0),
            topic,
            is_first: index == 0,
            capitals: word.capitals,
        }
    }

    /// The same word, as if it had been written in capitals.
    pub fn in_capitals(self) -> Self {
        Self { capitals: u64::MAX, ..self }
    }

    /// Moves `path` on to the letter `to`.
    pub fn advance(&self, mut path: Path, to: usize) -> Path {
        for at in path.at..to {
            let letter = u64::from(decided(self.letters[at], path.twins, at));
            path.left = path.left << 8 | letter;
            path.prefix = mix(path.prefix, letter);
            if is_vowel(self.letters[at]) {
                path.vowels = path.vowels << 8 | letter;
            }
        }
        Path { at: to, ..path }
    }

    /// The features of the letter that `path` has reached.
    pub fn features(&self, path: &Path) -> Features {
        let rest = &self.letters[path.at + 1..];
        let right = packed(rest);
        let window = |(left, reach)| mix(first(left, path.left), first(reach, right));
        let prefix = |reach| mix(path.prefix, first(reach, right));
        let vowel = first(1, path.vowels);
        let later_vowels = rest.iter().filter(|&&letter| is_vowel(letter)).take(3);
        let later_vowels: u64 =
            later_vowels.enumerate().map(|(place, &vowel)| u64::from(vowel) << (8 * place)).sum();
        let whole = mix(path.prefix, self.key);
        let stem = prefix(3u32.saturating_sub(path.at as u32).max(1));
        let shape = match self.capitals {
            0 => 0,
            1 if self.is_first => 1,
            1 => 2,
            _ => 3,
        };
        let shape = shape << 1 | self.capitals >> path.at & 1;
        let others: [u64; OTHERS] = [
            whole,
            mix(first(2, path.vowels), first(1, later_vowels)),
            mix(vowel, later_vowels),
            mix(mix(vowel, later_vowels), window((1, 1))),
            mix(shape, whole),
            mix(shape, prefix(3)),
            mix(shape, window((1, 1))),
            mix(shape, vowel),
            mix(self.earlier_vowel.into(), prefix(1)),
            mix(self.earlier_vowel.into(), prefix(3)),
            mix(whole, self.previous.key),
            mix(whole, self.next.key),
            mix(whole, self.previous.ending),
            mix(whole, self.next.ending),
            mix(whole, self.next.stem),
            mix(stem, self.previous.stem),
            mix(stem, self.next.stem),
        ];
        let values = (WINDOWS.map(window).into_iter())
            .chain(PREFIX_REACHES.map(prefix))
            .chain(HARMONY_WINDOWS.map(|size| mix(vowel, window(size))))
            .chain(others);
        let letter = u64::from(self.letters[path.at]);
        let mut features = [0; _];
        values.enumerate().for_each(|(kind, value)| features[kind] = mix(value, (kind as u64) << 8 | letter));
        for (feature, &topic) in features[FEATURES..].iter_mut().zip(&self.topic) {
            *feature = if topic == 0 { 0 } else { mix(stem, topic << 8 | letter) };
        }
        features
    }
}
