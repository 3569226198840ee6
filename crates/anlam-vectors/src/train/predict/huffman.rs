//! The tree of hierarchical softmax.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A Huffman tree over the words. Its inner nodes are the output rows, numbered from the root down.
pub struct HuffmanTree {
    words: usize,
    /// For each word and then each inner node: its parent, and which child it is.
    parents: Vec<Option<(u32, bool)>>,
}

impl HuffmanTree {
    pub fn new(counts: &[u64]) -> Self {
        let words = counts.len();
        let mut heap: BinaryHeap<_> =
            counts.iter().zip(0..).map(|(&count, node)| Reverse((count, node))).collect();
        let mut parents = vec![None; 2 * words];
        let mut inner = words.saturating_sub(1) as u32;
        while let (Some(Reverse(left)), Some(Reverse(right))) = (heap.pop(), heap.pop()) {
            inner -= 1;
            (parents[left.1], parents[right.1]) = (Some((inner, false)), Some((inner, true)));
            heap.push(Reverse((left.0 + right.0, words + inner as usize)));
        }
        Self { words, parents }
    }

    /// The inner nodes above `word`, each with the turn that leads to it.
    #[inline]
    pub fn path(&self, word: u32) -> impl Iterator<Item = (u32, bool)> {
        std::iter::successors(self.parents[word as usize], |&(inner, _)| {
            self.parents[self.words + inner as usize]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequent_words_have_short_paths() {
        let tree = HuffmanTree::new(&[8, 4, 2, 1]);
        assert_eq!([0, 1, 2, 3].map(|word| tree.path(word).count()), [1, 2, 3, 3]);
        assert_eq!(tree.path(3).collect::<Vec<_>>(), [(2, false), (1, false), (0, false)]);
    }
}
