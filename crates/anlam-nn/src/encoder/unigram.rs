//! SentencePiece's unigram model: a word is cut into the tokens whose scores have the highest sum.

use hashbrown::HashTable;
use tokenizers::Token;
use xxhash_rust::xxh3::xxh3_64;

/// How far below the rarest token an unknown letter scores.
const UNKNOWN_PENALTY: f64 = 10.0;

pub(super) struct Unigram {
    tokens: Vec<(String, f64)>,
    ids: HashTable<u32>,
    /// The bytes of the longest token.
    longest: usize,
    unknown: u32,
    unknown_score: f64,
}

/// The last token of the best way to cut some first bytes of a word.
#[derive(Clone, Copy)]
struct Step {
    start: usize,
    id: u32,
    total: f64,
}

impl Unigram {
    /// The model of `tokens` and their scores, if `unknown` is the id of one.
    pub fn new(tokens: Vec<(String, f64)>, unknown: u32) -> Option<Self> {
        tokens.get(unknown as usize)?;
        let (mut ids, text) = (HashTable::with_capacity(tokens.len()), |&id: &u32| &tokens[id as usize].0);
        let hash = |id: &u32| xxh3_64(text(id).as_bytes());
        for id in 0..tokens.len() as u32 {
            ids.entry(hash(&id), |other| text(other) == text(&id), hash).insert(id);
        }
        let longest = tokens.iter().map(|token| token.0.len()).max()?;
        let unknown_score = tokens.iter().map(|token| token.1).reduce(f64::min)? - UNKNOWN_PENALTY;
        Some(Self { tokens, ids, longest, unknown, unknown_score })
    }

    pub fn tokens(&self) -> &[(String, f64)] {
        &self.tokens
    }

    pub fn id(&self, token: &str) -> Option<u32> {
        self.ids.find(xxh3_64(token.as_bytes()), |&id| self.tokens[id as usize].0 == token).copied()
    }

    /// The tokens of `word`. A run of unknown letters is one.
    pub fn cut(&self, word: &str) -> Vec<Token> {
        let mut best: Vec<Option<Step>> = vec![None; word.len() + 1];
        for (start, first) in word.char_indices() {
            let before = best[start].map_or(0.0, |step| step.total);
            let last = word.len().min(start + self.longest.max(first.len_utf8()));
            for end in (start + 1..=last).filter(|&end| word.is_char_boundary(end)) {
                let (id, total) = match self.id(&word[start..end]) {
                    Some(id) => (id, before + self.tokens[id as usize].1),
                    None if end == start + first.len_utf8() => (self.unknown, before + self.unknown_score),
                    None => continue,
                };
                if best[end].is_none_or(|step| total > step.total) {
                    best[end] = Some(Step { start, id, total });
                }
            }
        }
        let (mut cuts, mut end) = (Vec::<(u32, usize, usize)>::new(), word.len());
        while let Some(Step { start, id, .. }) = best[end] {
            match cuts.last_mut() {
                Some(later) if later.0 == id && id == self.unknown => later.1 = start,
                _ => cuts.push((id, start, end)),
            }
            end = start;
        }
        cuts.into_iter()
            .rev()
            .map(|(id, start, end)| Token::new(id, word[start..end].into(), (start, end)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use tokenizers::Model;

    use super::*;

    #[test]
    fn it_cuts_as_the_library_does() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let word = |random: &mut Xoshiro256PlusPlus, letters: usize, longest: usize| -> String {
            let length = random.random_range(1..=longest);
            (0..length).map(|_| ['a', 'ş', '▁', 'k', '😀', 'x'][random.random_range(0..letters)]).collect()
        };
        for _ in 0..100 {
            // Whole scores make ties, and the tokens repeat and leave letters out.
            let mut tokens = vec![("<unk>".to_owned(), 0.0)];
            tokens.extend((0..20).map(|_| (word(&mut random, 5, 3), -f64::from(random.random_range(1..5)))));
            let library = tokenizers::models::unigram::Unigram::from(tokens.clone(), Some(0), false).unwrap();
            let own = Unigram::new(tokens, 0).unwrap();
            for text in (0..50).map(|_| word(&mut random, 6, 12)).chain(["", "x<unk>a"].map(String::from)) {
                assert_eq!(own.cut(&text), library.tokenize(&text).unwrap(), "{text}");
            }
        }
        assert!(Unigram::new(vec![("a".into(), 0.0)], 1).is_none());
    }
}
