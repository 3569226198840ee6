//! Sequences laid end to end, with no padding.

use std::ops::Range;

/// Which consecutive rows of a matrix belong to each sequence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Spans {
    ends: Vec<usize>,
}

impl Spans {
    /// Sequences of these lengths.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut spans = Self::default();
        lengths.into_iter().for_each(|length| spans.push(length));
        spans
    }

    /// Consecutive items in groups whose `lengths` sum to about `target`; a longer item is a group by itself.
    pub fn grouping(lengths: impl IntoIterator<Item = usize>, target: usize) -> Self {
        let (mut groups, mut items, mut total) = (Self::default(), 0, 0);
        for length in lengths {
            if items > 0 && total + length / 2 >= target {
                groups.push(std::mem::take(&mut items));
                total = 0;
            }
            (items, total) = (items + 1, total + length);
        }
        if items > 0 {
            groups.push(items);
        }
        groups
    }

    /// Adds a sequence.
    pub fn push(&mut self, length: usize) {
        self.ends.push(self.rows() + length);
    }

    /// The number of sequences.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The rows of all sequences together.
    pub fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The rows of one sequence.
    pub fn get(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    /// The rows of each sequence.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.count()).map(|index| self.get(index))
    }

    /// The length of the longest sequence.
    pub fn longest(&self) -> usize {
        self.iter().map(|span| span.len()).max().unwrap_or(0)
    }

    /// Each row's place in its sequence.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.iter().flat_map(|span| 0..span.len())
    }
}
