//! Counts words in bounded memory.

use hashbrown::HashMap;

/// The rarest words are forgotten when there are more than this many.
const MOST_WORDS: usize = 20_000_000;

#[derive(Default)]
pub(in crate::encoder) struct Tally {
    pub counts: HashMap<String, u64>,
}

impl Tally {
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::<String, u64>::new();
        words.for_each(|word| *counts.entry_ref(word).or_default() += 1);
        Self { counts }
    }

    pub fn merge(&mut self, other: Self) {
        other.counts.into_iter().for_each(|(word, count)| *self.counts.entry(word).or_default() += count);
        if self.counts.len() > MOST_WORDS {
            for rare in 1.. {
                self.counts.retain(|_, count| *count > rare);
                if self.counts.len() <= MOST_WORDS / 2 {
                    break;
                }
            }
        }
    }
}

/// The `most` commonest characters of some counted words.
pub(in crate::encoder) fn commonest_characters(words: &HashMap<String, u64>, most: usize) -> Vec<char> {
    let mut counts = HashMap::<char, u64>::new();
    for (word, count) in words {
        word.chars().for_each(|character| *counts.entry(character).or_default() += count);
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(character, count)| (std::cmp::Reverse(count), character));
    counts.into_iter().take(most).map(|(character, _)| character).collect()
}
