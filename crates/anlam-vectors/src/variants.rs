//! The known words that answer for another spelling: `kâğıt` for `kağıt`, and `ev_NOUN` for `ev`.

use anlam_text::fold_circumflex;
use hashbrown::HashMap;

use crate::{UNIVERSAL_TAGS, Vocabulary};

#[derive(Debug, Clone)]
pub(crate) struct Variants {
    /// The first word with a circumflex, by its spelling without one.
    marked: HashMap<String, usize>,
    /// The parts of speech that any word ends in. Most models have none.
    tags: Vec<&'static str>,
}

impl Variants {
    pub fn new(vocabulary: &Vocabulary) -> Self {
        let mut marked = HashMap::new();
        for id in ["â", "î", "û"].into_iter().flat_map(|letter| vocabulary.containing(letter)) {
            let first = marked.entry(fold_circumflex(&vocabulary.word(id))).or_insert(id);
            *first = id.min(*first);
        }
        let is_used = |tag: &&str| vocabulary.containing(&format!("_{tag}")).next().is_some();
        let has_underscores = vocabulary.containing("_").next().is_some();
        Self {
            marked,
            tags: UNIVERSAL_TAGS.into_iter().filter(|tag| has_underscores && is_used(tag)).collect(),
        }
    }

    /// The most frequent word that differs from `word` only in circumflexes.
    pub fn by_circumflex(&self, word: &str, vocabulary: &Vocabulary) -> Option<usize> {
        let bare = fold_circumflex(word);
        vocabulary.id(&bare).into_iter().chain(self.marked.get(&bare).copied()).min()
    }

    /// The most frequent word that is one of `words` with a tag.
    pub fn by_tag(&self, words: [&str; 2], vocabulary: &Vocabulary) -> Option<usize> {
        let tagged = self.tags.iter().flat_map(|tag| words.map(|word| format!("{word}_{tag}")));
        tagged.filter_map(|word| vocabulary.id(word)).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_frequent_variant_answers() {
        let words = ["millî", "hâlâ", "halâ", "kar", "kâr", "ev_VERB", "ev_NOUN", "a_b"];
        let vocabulary = Vocabulary::new(words, Vec::new());
        let variants = Variants::new(&vocabulary);
        let found = ["milli", "hala", "kâr", "kır"].map(|word| variants.by_circumflex(word, &vocabulary));
        assert_eq!(found, [Some(0), Some(1), Some(3), None]);
        assert_eq!(
            [["Ev", "ev"], ["a"; 2]].map(|words| variants.by_tag(words, &vocabulary)),
            [Some(5), None]
        );
    }
}
