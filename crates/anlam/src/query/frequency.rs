//! How common a word is, in three tiers.

use anlam_vectors::Vocabulary;

/// How common a word is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Over ten in a million running words.
    High,
    /// In between.
    Mid,
    /// Under one in two million.
    Low,
}

/// Sorts a vocabulary's words into WebVectors' tiers.
#[derive(Debug, Clone, Copy)]
pub struct Tiers {
    tokens: f64,
}

impl Tiers {
    /// Adds up the counts of `vocabulary`.
    pub fn new(vocabulary: &Vocabulary) -> Self {
        Self { tokens: vocabulary.counts().iter().map(|&count| count as f64).sum() }
    }

    /// The tier of a word of the same `vocabulary`. Without counts, its rank stands in by Zipf's law.
    pub fn of(self, vocabulary: &Vocabulary, id: usize) -> Tier {
        let share =
            vocabulary.counts().get(id).map_or(0.1 / (id + 1) as f64, |&count| count as f64 / self.tokens);
        match share {
            ..5e-7 => Tier::Low,
            ..=1e-5 => Tier::Mid,
            _ => Tier::High,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiers_follow_counts_or_else_ranks() {
        let tiers = |vocabulary: Vocabulary, ids: [usize; 3]| {
            ids.map(|id| Tiers::new(&vocabulary).of(&vocabulary, id))
        };
        let expected = [Tier::High, Tier::Mid, Tier::Low];
        assert_eq!(
            tiers(Vocabulary::new(["ve", "kedi", "tekir"], vec![10_000_000, 50, 2]), [0, 1, 2]),
            expected
        );
        let uncounted = Vocabulary::new((0..210_000).map(|id| id.to_string()), Vec::new());
        assert_eq!(tiers(uncounted, [9000, 11_000, 205_000]), expected);
    }
}
