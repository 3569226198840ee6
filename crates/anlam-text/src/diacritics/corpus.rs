//! Chooses the lines worth learning from. Much real text is itself typed without some Turkish letters.

use hashbrown::HashMap;

use super::sentence::{Sentence, Word, is_turkish};
use crate::{for_each_sentence, is_damaged};

/// A line with more than one slip in this many words is left out.
const WORDS_PER_SLIP: usize = 30;
/// A plainer spelling is a slip when the usual one is this many times as common.
const SLIP_RATIO: u32 = 12;
/// Shorter lines can be right with no Turkish letter.
const LONGEST_PLAIN_LINE: usize = 40;
/// Past this many occurrences, a word's examples grow with the square root of its count.
const ENOUGH_EXAMPLES: f32 = 20.0;
const EXAMPLES_PER_EXCEPTION: f32 = 30.0;

/// Calls `visit` with each word of `line` that has a letter to decide.
pub(super) fn for_each_word(line: &str, sentence: &mut Sentence, mut visit: impl FnMut(&Sentence, usize)) {
    for_each_sentence(line, |tokens| {
        sentence.read(line, tokens);
        (0..tokens.len())
            .filter(|&index| sentence.words[index].open != 0)
            .for_each(|index| visit(sentence, index));
    });
}

/// How one folded word is spelled by writers who have a Turkish keyboard.
#[derive(Default)]
struct Usage {
    total: u32,
    /// How often it has its commonest spelling.
    usual: u32,
    usual_twins: u64,
}

pub(super) struct Spellings {
    counts: HashMap<(u64, u64), u32>,
    usages: HashMap<u64, Usage>,
}

impl Spellings {
    pub fn count(lines: &[&str]) -> Self {
        let mut counts = HashMap::new();
        let mut sentence = Sentence::default();
        for line in lines.iter().filter(|line| line.contains('ı') && line.contains(['ş', 'ğ'])) {
            for_each_word(line, &mut sentence, |sentence, index| {
                let word = &sentence.words[index];
                *counts.entry((word.key, word.twins)).or_default() += 1;
            });
        }
        let mut usages = HashMap::<u64, Usage>::new();
        for (&(key, twins), &count) in &counts {
            let usage = usages.entry(key).or_default();
            usage.total += count;
            (usage.usual, usage.usual_twins) = (usage.usual, usage.usual_twins).max((count, twins));
        }
        Self { counts, usages }
    }

    /// The share of the occurrences of `word` to learn from. A common word with one spelling is soon learned,
    /// but one with two needs all its contexts.
    pub fn share_to_learn(&self, word: &Word) -> f32 {
        self.usages.get(&word.key).map_or(1.0, |usage| {
            let (total, others) = (usage.total as f32, (usage.total - usage.usual) as f32);
            ((ENOUGH_EXAMPLES * total).sqrt() + EXAMPLES_PER_EXCEPTION * others) / total
        })
    }

    /// Whether `word` lacks Turkish letters that it nearly always has.
    fn is_slip(&self, word: &Word) -> bool {
        self.usages.get(&word.key).is_some_and(|usage| {
            let count = || self.counts.get(&(word.key, word.twins)).copied().unwrap_or(0).max(1);
            (usage.usual_twins ^ word.twins) & !word.locked != 0 && usage.usual >= SLIP_RATIO * count()
        })
    }

    /// How many words `line` has to learn from, if it is spelled with care.
    pub fn careful_words(&self, line: &str, sentence: &mut Sentence) -> Option<usize> {
        if is_damaged(line) || (line.len() > LONGEST_PLAIN_LINE && !line.contains(is_turkish)) {
            return None;
        }
        let (mut words, mut slips) = (0, 0);
        for_each_word(line, sentence, |sentence, index| {
            words += 1;
            slips += usize::from(self.is_slip(&sentence.words[index]));
        });
        (words > 0 && slips * WORDS_PER_SLIP <= words).then_some(words)
    }
}
