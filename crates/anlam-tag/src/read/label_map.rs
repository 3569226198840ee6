//! New names for types of entity.

use std::collections::HashSet;
use std::path::Path;

use anlam_io::Run;
use anlam_io::input::{Renaming, Renamings};
use anlam_text::lower;
use anlam_vectors::source_name;

use super::labelled::type_name;
use crate::entities::OUTSIDE;
use crate::{Result, Sentence};

/// New names for types of entity. One that becomes `O` or `-` is dropped.
#[derive(Debug, Clone, Default)]
pub struct LabelMap {
    map: Renamings,
    /// The lines of the rules that have renamed something.
    used: HashSet<u64>,
}

impl LabelMap {
    /// Reads the table at `path`, if there is one. Its rows are an old type and its new name.
    pub fn read(path: Option<&Path>, encoding: Option<&str>) -> Result<Self> {
        let mut map = path.map(|path| Renamings::read(path, encoding)).transpose()?.unwrap_or_default();
        for rule in &mut map.rules {
            rule.old = type_name(&rule.old);
            if rule.drops() || rule.new == "o" {
                rule.new = OUTSIDE.to_owned();
            }
        }
        Ok(Self { map, used: HashSet::new() })
    }

    /// Fails if no row has applied to the files that were read, and notes the rows that have not.
    pub fn check(&self, run: &Run) -> Result<()> {
        Ok(self.map.check(|rule| self.used.contains(&rule.line), run)?)
    }

    /// Renames the entities of `sentences`, which come from `path`, and leaves their labels as well-formed BIO.
    pub(super) fn apply(&mut self, path: &Path, sentences: &mut [Sentence]) {
        let file = source_name(path);
        let is_for_file = |rule: &&Renaming| rule.is_for(&file, |a, b| lower(a) == lower(b));
        let rules: Vec<_> = self.map.rules.iter().filter(is_for_file).collect();
        for sentence in sentences {
            let mut labels = vec![OUTSIDE.to_owned(); sentence.tokens.len()];
            for entity in crate::entities(sentence) {
                let old = type_name(entity.label);
                let rule = rules.iter().filter(|rule| rule.old == old).max_by_key(|rule| rule.file.is_some());
                self.used.extend(rule.map(|rule| rule.line));
                let kind = rule.map_or(entity.label, |rule| &rule.new);
                for place in entity.tokens.clone().filter(|_| kind != OUTSIDE) {
                    labels[place] =
                        format!("{}-{kind}", if place == entity.tokens.start { 'B' } else { 'I' });
                }
            }
            sentence.tokens.iter_mut().zip(labels).for_each(|(token, label)| token.entity = Some(label));
        }
    }
}
