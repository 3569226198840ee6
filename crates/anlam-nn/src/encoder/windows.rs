//! Long texts as overlapping sequences, so that nothing is cut and every token has context on both sides.

use std::ops::Range;

use super::Tokenizer;
use crate::Spans;

/// Sequences of token ids, end to end.
#[derive(Debug, Clone, Default)]
pub struct Batch {
    /// The ids, special ones included.
    pub ids: Vec<u32>,
    /// Which of them make each sequence.
    pub spans: Spans,
}

impl<'a> FromIterator<&'a Window> for Batch {
    fn from_iter<I: IntoIterator<Item = &'a Window>>(windows: I) -> Self {
        let mut batch = Self::default();
        for window in windows {
            batch.ids.extend(&window.ids);
            batch.spans.push(window.ids.len());
        }
        batch
    }
}

/// One sequence of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    /// Its ids, special ones included.
    pub ids: Vec<u32>,
    /// The places whose states count. Over a text's windows, they hold each piece once and in order.
    pub kept: Range<usize>,
}

impl Tokenizer {
    /// The windows of a text with these piece ids; one if it fits.
    pub fn windows(&self, pieces: &[u32]) -> Vec<Window> {
        let [before, after] = &self.frame;
        let room = self.longest - before.len() - after.len();
        let (mut windows, mut done) = (Vec::new(), 0);
        while done < pieces.len() || windows.is_empty() {
            let start = done.saturating_sub(room / 8).min(pieces.len().saturating_sub(room));
            let end = pieces.len().min(start + room);
            let kept_end = if end == pieces.len() { end } else { end - room / 8 };
            let kept = before.len() + done - start..before.len() + kept_end - start;
            windows.push(Window { ids: [before, &pieces[start..end], after].concat(), kept });
            done = kept_end;
        }
        windows
    }
}
