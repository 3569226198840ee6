//! Which words of a model count in a benchmark.

use anlam_kernels::normalize;
use anlam_text::{fold_circumflex, lower};
use rayon::prelude::*;

use crate::Vectors;

/// A model as a benchmark sees it: the words it knows and those that compete for an answer.
#[derive(Debug)]
pub struct Lexicon<'a> {
    pub(super) vectors: &'a Vectors,
    /// The ids of the words that compete.
    pub(super) candidates: Vec<u32>,
    /// A word counts only if all of these know it too.
    others: &'a [Vectors],
    use_subwords: bool,
}

/// A benchmark word that has a vector.
pub(super) struct Entry {
    /// None if subwords stand in for it.
    pub id: Option<u32>,
    pub unit: Vec<f32>,
}

impl<'a> Lexicon<'a> {
    /// All the words of `vectors`. With `use_subwords`, n-grams stand in for the others.
    pub fn whole(vectors: &'a Vectors, use_subwords: bool) -> Self {
        let candidates = (0..vectors.vocabulary().len() as u32).collect();
        Self { vectors, candidates, others: &[], use_subwords }
    }

    /// Each of `models` cut down to the words that all of them know.
    pub fn shared(models: &'a [Vectors]) -> Vec<Self> {
        let Some(smallest) = models.iter().map(Vectors::vocabulary).min_by_key(|words| words.len()) else {
            return Vec::new();
        };
        let ids_everywhere = |id: usize| -> Option<Vec<usize>> {
            let exact = |model: &Vectors| model.vocabulary().id(smallest.bytes(id));
            let find = |model| exact(model).or_else(|| known_id(model, without_tag(&smallest.word(id))));
            models.iter().map(find).collect()
        };
        let shared: Vec<_> = (0..smallest.len()).into_par_iter().filter_map(ids_everywhere).collect();
        let lexicon = |(at, vectors): (usize, &'a Vectors)| {
            let mut candidates: Vec<u32> = shared.iter().map(|ids| ids[at] as u32).collect();
            candidates.sort_unstable();
            candidates.dedup();
            Self { vectors, candidates, others: models, use_subwords: false }
        };
        models.iter().enumerate().map(lexicon).collect()
    }

    /// The number of words that compete.
    pub fn size(&self) -> usize {
        self.candidates.len()
    }

    pub(super) fn entries(&self, words: &[String]) -> Vec<Option<Entry>> {
        words.par_iter().map(|word| self.entry(word)).collect()
    }

    fn entry(&self, word: &str) -> Option<Entry> {
        if self.others.iter().any(|other| known_id(other, word).is_none()) {
            return None;
        }
        let id = known_id(self.vectors, word);
        let mut unit = match id {
            Some(id) => self.vectors.table().row(id),
            None if self.use_subwords => self.vectors.unseen_vector(word)?,
            None => return None,
        };
        normalize(&mut unit);
        Some(Entry { id: id.map(|id| id as u32), unit })
    }
}

/// As [`Vectors::find`], but `kar` is not `kâr`: a benchmark means the word that it spells.
fn known_id(vectors: &Vectors, word: &str) -> Option<usize> {
    vectors.find(word).filter(|&id| {
        let (asked, found) = (lower(word), lower(&vectors.vocabulary().word(id)));
        asked == found || fold_circumflex(&asked) != fold_circumflex(&found)
    })
}

/// `ev` for `ev_NOUN`.
fn without_tag(word: &str) -> &str {
    let is_tag = |tag: &str| !tag.is_empty() && tag.bytes().all(|byte| byte.is_ascii_uppercase());
    word.rsplit_once('_').filter(|(_, tag)| is_tag(tag)).map_or(word, |(word, _)| word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Card, Table, Vocabulary};

    fn model(words: &[&str]) -> Vectors {
        let table = Table::new(vec![1.0; words.len()], 1);
        Vectors::new(Vocabulary::new(words, Vec::new()), table, None, Card::default())
    }

    #[test]
    fn only_case_and_tags_are_overlooked() {
        let model = model(&["kir", "kâr", "ev_NOUN", "ığdır"]);
        let found = ["KİR", "KIR", "kır", "kar", "KÂR", "ev", "IĞDIR"].map(|word| known_id(&model, word));
        assert_eq!(found, [Some(0), None, None, None, Some(1), Some(2), Some(3)]);
    }

    #[test]
    fn a_tagged_model_shares_words_with_a_plain_one() {
        let models = [model(&["su", "at", "ev", "göl"]), model(&["ev_NOUN", "dağ_NOUN", "at_VERB"])];
        let shared = Lexicon::shared(&models);
        assert_eq!([&shared[0].candidates, &shared[1].candidates], [&[1, 2], &[0, 2]]);
        assert!(shared[0].entry("su").is_none() && shared[1].entry("ev").is_some());
    }
}
