//! Spellings for words that would break a file.

use std::collections::{BTreeMap, HashSet};

use anlam_io::Run;

use super::Format;
use crate::Vocabulary;

/// Each word as a format can hold it, still distinct from the others.
pub struct Spellings<'a> {
    vocabulary: &'a Vocabulary,
    changed: BTreeMap<usize, Vec<u8>>,
}

impl<'a> Spellings<'a> {
    /// Puts `_` for each byte that ends a word in `format`, and says so.
    pub fn new(vocabulary: &'a Vocabulary, format: Format, run: &Run) -> Self {
        let forbidden: &[u8] = match format {
            Format::Fasttext => b"\0",
            Format::Projector => b"\t\n\r",
            _ => b" \t\n\r\x0C",
        };
        let (mut changed, mut taken) = (BTreeMap::new(), HashSet::new());
        for (id, word) in vocabulary.iter().enumerate() {
            // The projector skips a label that is only white space, which shifts all later ones.
            let blank =
                word.is_empty() || (format == Format::Projector && vocabulary.word(id).trim().is_empty());
            if !blank && !word.iter().any(|byte| forbidden.contains(byte)) {
                continue;
            }
            let mut spelling: Vec<u8> =
                word.iter().map(|byte| if forbidden.contains(byte) { b'_' } else { *byte }).collect();
            while vocabulary.id(&spelling).is_some() || !taken.insert(spelling.clone()) {
                spelling.push(b'_');
            }
            changed.insert(id, spelling);
        }
        if let Some((&id, spelling)) = changed.first_key_value() {
            run.note(format_args!(
                "warning: words respelled because {format} cannot hold them: {}, such as '{}', now '{}'",
                changed.len(),
                vocabulary.word(id).escape_debug(),
                String::from_utf8_lossy(spelling),
            ));
        }
        Self { vocabulary, changed }
    }

    pub fn get(&self, id: usize) -> &[u8] {
        self.changed.get(&id).map_or_else(|| self.vocabulary.bytes(id), Vec::as_slice)
    }
}
