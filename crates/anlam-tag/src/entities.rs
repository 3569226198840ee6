//! Entity labels: reading spans from them, and choosing the best sequence that is valid.

use std::ops::Range;

use crate::Sentence;

pub(crate) const OUTSIDE: &str = "O";

/// A named span.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entity<'a> {
    /// Its type, such as `PERSON`.
    pub label: &'a str,
    /// Its tokens.
    pub tokens: Range<usize>,
}

/// The entities of a sentence. An `I-` that continues nothing starts one, as in the CoNLL scorer.
pub fn entities(sentence: &Sentence) -> Vec<Entity<'_>> {
    let mut found: Vec<Entity> = Vec::new();
    for (place, token) in sentence.tokens.iter().enumerate() {
        let Some((position, label)) = token.entity.as_deref().and_then(|label| label.split_once('-')) else {
            continue;
        };
        match found.last_mut() {
            Some(last) if position == "I" && last.label == label && last.tokens.end == place => {
                last.tokens.end += 1
            }
            _ => found.push(Entity { label, tokens: place..place + 1 }),
        }
    }
    found
}

/// The labels with the highest total of `scores`, among those where each `I-` follows a label of its own type.
pub(crate) fn best_valid<'a>(labels: &[String], scores: impl Iterator<Item = &'a [f32]>) -> Vec<usize> {
    let beginning = |label: &String| {
        label
            .strip_prefix("I-")
            .map(|kind| labels.iter().position(|other| other.strip_prefix("B-") == Some(kind)))
    };
    let beginnings: Vec<_> = labels.iter().map(beginning).collect();
    let (mut totals, mut sources) = (Vec::<f32>::new(), Vec::new());
    for row in scores {
        let (best, total) = (anlam_kernels::math::best(&totals), |label: usize| totals.get(label).copied());
        let step = |(label, score): (usize, &f32)| match beginnings[label] {
            None => (total(best).unwrap_or(0.0) + score, best),
            Some(beginning) => {
                let source = beginning.filter(|&beginning| total(beginning) > total(label)).unwrap_or(label);
                (total(source).unwrap_or(f32::NEG_INFINITY) + score, source)
            }
        };
        let (next, from): (Vec<f32>, Vec<usize>) = row.iter().enumerate().map(step).unzip();
        totals = next;
        sources.push(from);
    }
    let mut label = anlam_kernels::math::best(&totals);
    let mut path: Vec<_> = sources
        .iter()
        .rev()
        .map(|from| {
            let source = from[label];
            std::mem::replace(&mut label, source)
        })
        .collect();
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inside_label_never_starts_a_span_or_changes_its_type() {
        let labels = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"].map(String::from);
        let scores = [[0.0, 1.0, 5.0, 0.9, 0.0], [0.0, 0.0, 1.0, 0.0, 3.0], [2.0, 0.0, 4.5, 0.0, 0.0]];
        assert_eq!(best_valid(&labels, scores.iter().map(|row| &row[..])), [1, 2, 2]);
        assert_eq!(best_valid(&labels, scores[..2].iter().map(|row| &row[..])), [3, 4]);
    }
}
