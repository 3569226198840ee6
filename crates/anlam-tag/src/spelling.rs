//! All that can be known of a word without its sentence: its features, its vector, and its options.

use anlam_text::first_letters as first;
use anlam_vectors::Vectors;

use crate::inventory::{CLASSES, Inventory, frequency};
use crate::lemmas::{Change, Edit, edits, is_front, is_vowel};
use crate::lexicon::{Lexicon, hash};
use crate::network::Method;

/// The features of a word are summed in this many groups: its start, its end, and its inside.
pub(crate) const BAGS: usize = 3;
/// Letters further than this from a word's end give no features of its inside.
const INSIDE_LETTERS: usize = 24;
/// The most features that a lemma has.
const LEMMA_FEATURES: usize = 13;
const VERB_ENDINGS: &[[&str; 2]] = &[["mek", "mak"], ["miş", "mış"]];
const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// A word's place in its token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Whole,
    First,
    Later,
}

impl Role {
    pub fn of(place: usize, words: usize) -> Self {
        match (place, words) {
            (_, 1) => Self::Whole,
            (0, _) => Self::First,
            _ => Self::Later,
        }
    }

    fn name(self) -> &'static str {
        DIGITS[self as usize]
    }
}

/// Features are hashes until [`Spelling::place`] makes them rows.
#[derive(Debug, Default)]
pub(crate) struct Spelling {
    pub bags: [Vec<u32>; BAGS],
    pub vector: Vec<f32>,
    pub lemmas: Vec<String>,
    /// Which of the inventory's endings it could be split before.
    pub endings: Vec<usize>,
    /// The features of each lemma and then, if there are endings, of staying whole and of each ending.
    pub options: Vec<Vec<u32>>,
}

impl Spelling {
    pub fn place(&mut self, word_features: &Lexicon, option_features: &Lexicon) {
        self.bags.iter_mut().for_each(|bag| word_features.place(bag));
        self.options.iter_mut().for_each(|option| option_features.place(option));
    }
}

/// What a spelling is read with.
#[derive(Clone, Copy)]
pub(crate) struct Speller<'a> {
    pub method: Method,
    pub vectors: &'a Vectors,
    pub inventory: &'a Inventory,
    pub facts: &'a Lexicon,
}

/// A training word's own lemma and class. They are taken out of the counts, as a new word's would be missing.
pub(crate) type OwnAnalysis<'a> = Option<(&'a str, &'a str)>;

fn last(text: &str, letters: usize) -> &str {
    &text[text.char_indices().rev().take(letters).last().map_or(text.len(), |(place, _)| place)..]
}

/// A suffix without what vowel harmony and voicing vary in it.
fn unharmonised(suffix: &str) -> String {
    let plain = |letter| match letter {
        'e' => 'a',
        'ı' | 'u' | 'ü' => 'i',
        't' => 'd',
        'ç' => 'c',
        'ğ' => 'k',
        other => other,
    };
    let mut letters = String::with_capacity(suffix.len());
    letters.extend(suffix.chars().map(plain));
    letters
}

/// A count on a scale of powers of four.
fn magnitude(count: u64) -> &'static str {
    DIGITS[count.checked_ilog2().map_or(0, |log| 1 + log as usize / 2).min(9)]
}

/// The feature of a word's capitals and digits: `Sivas'ta` has the shape `Xx'x`.
pub(crate) fn shape(form: &str) -> u32 {
    let class = |letter: char| match letter {
        _ if letter.is_uppercase() => 'X',
        _ if letter.is_alphabetic() => 'x',
        _ if letter.is_numeric() => '0',
        '’' => '\'',
        _ => letter,
    };
    let mut classes: Vec<char> = form.chars().take(64).map(class).collect();
    let is_capitals = classes.starts_with(&['X', 'X']);
    classes.dedup();
    hash(if is_capitals { "capitals" } else { "shape" }, &[&classes.into_iter().take(6).collect::<String>()])
}

impl Speller<'_> {
    /// `treebank` is 0 for the conventions that the model follows.
    pub fn spell(&self, key: &str, role: Role, treebank: usize, own: OwnAnalysis) -> Spelling {
        let (vector, origin) = self.vector(key);
        let mut spelling = Spelling { vector, ..Spelling::default() };
        let [start, end, inside] = &mut spelling.bags;
        match self.method {
            Method::Bilstm => return spelling,
            Method::Window => end.extend([hash("end", &[last(key, 2)]), hash("role", &[role.name()])]),
            Method::Fast | Method::Context => {
                let (stem, suffix) = key.split_once('\'').unwrap_or((key, ""));
                let (length, plain) = (key.chars().count(), unharmonised(last(key, INSIDE_LETTERS)));
                start.extend([
                    hash("word", &[key]),
                    hash("origin", &[origin]),
                    hash("length", &[DIGITS[(length / 2).min(9)]]),
                ]);
                start.push(hash("as verb", &[magnitude(self.inflected(key, VERB_ENDINGS))]));
                start.extend((2..=6.min(length)).map(|letters| hash("start", &[first(key, letters)])));
                end.extend((1..=4.min(length)).map(|letters| hash("end", &[last(key, letters)])));
                end.extend((2..=8.min(length)).map(|letters| hash("plain end", &[last(&plain, letters)])));
                end.extend([
                    hash("role", &[role.name()]),
                    hash("role and end", &[role.name(), last(&plain, 3)]),
                ]);
                if !suffix.is_empty() {
                    start.push(hash("word", &[stem]));
                    end.push(hash("suffix", &[&unharmonised(suffix)]));
                }
                let grams = plain.char_indices().skip(1).map(|(place, _)| &plain[place..]);
                inside.extend(
                    grams
                        .flat_map(|rest| {
                            [3, 4]
                                .map(|letters| first(rest, letters))
                                .into_iter()
                                .filter(|gram| gram.len() < rest.len())
                        })
                        .map(|gram| hash("inside", &[gram])),
                );
            }
        }
        inside.push(hash("treebank", &[&treebank.to_string()]));
        if self.inventory.has_lemmas {
            self.add_lemmas(&mut spelling, key, role, own);
        }
        if role == Role::Whole {
            self.add_endings(&mut spelling, key);
        }
        spelling
    }

    /// The word's vector at the scale of one for each number, and a name for where it came from.
    fn vector(&self, key: &str) -> (Vec<f32>, &'static str) {
        let (vectors, count) = (self.vectors, |word| frequency(self.vectors, word));
        let known = |word: &str| vectors.vocabulary().id(word).map(|id| vectors.table().row(id));
        let beginning = || {
            let cuts =
                first(key, INSIDE_LETTERS).char_indices().skip(3).map(|(place, _)| place).collect::<Vec<_>>();
            let mut vector = cuts.into_iter().rev().find_map(|cut| known(&key[..cut]))?;
            // The grammar of a beginning is not the word's.
            vector[vectors.affixes().map_or(vectors.dim(), |affixes| affixes.meaning_dim)..].fill(0.0);
            Some(vector)
        };
        let (vector, origin) = match known(key) {
            Some(vector) => (Some(vector), magnitude(count(key))),
            None if self.method == Method::Bilstm || vectors.subwords().is_some() => {
                (vectors.any_vector(key), "subwords")
            }
            None => (beginning(), "beginning"),
        };
        let Some(mut vector) = vector else { return (vec![0.0; vectors.dim()], "none") };
        anlam_kernels::normalize(&mut vector);
        vector.iter_mut().for_each(|value| *value *= (vectors.dim() as f32).sqrt());
        (vector, origin)
    }

    /// How often the vectors' text had `stem` with one of these `endings`, each in its front and its back form.
    fn inflected(&self, stem: &str, endings: &[[&str; 2]]) -> u64 {
        let is_back =
            stem.chars().rev().find(|&letter| is_vowel(letter)).is_some_and(|vowel| !is_front(vowel));
        endings
            .iter()
            .map(|ending| frequency(self.vectors, &[stem, ending[usize::from(is_back)]].concat()))
            .sum()
    }

    fn add_lemmas(&self, spelling: &mut Spelling, key: &str, role: Role, own: OwnAnalysis) {
        let mut edits = edits(key);
        // Where a treebank does not mark multiword tokens, any short word may be a suffix that was split off.
        let may_be_suffix =
            role == Role::Later || self.inventory.endings.is_empty() && key.chars().count() <= 7;
        let free = self.inventory.free_lemmas.iter().filter(|&lemma| may_be_suffix || lemma == "_");
        for lemma in self.inventory.irregular.get(key).into_iter().flatten().chain(free) {
            if edits.iter().all(|edit| edit.lemma != *lemma) {
                edits.push(Edit { lemma: lemma.clone(), cut: 0, change: Change::Irregular });
            }
        }
        let word = (key, magnitude(frequency(self.vectors, key)));
        for edit in edits {
            spelling.options.push(self.lemma_features(&edit, word, role, own, &spelling.vector));
            spelling.lemmas.push(edit.lemma);
        }
    }

    fn lemma_features(
        &self,
        Edit { lemma, cut, change }: &Edit,
        (key, key_frequency): (&str, &str),
        role: Role,
        own: OwnAnalysis,
        vector: &[f32],
    ) -> Vec<u32> {
        let (suffix, change) = (first(&key[*cut..], INSIDE_LETTERS), DIGITS[*change as usize]);
        let plain = unharmonised(if *cut == 0 { last(key, 4) } else { suffix });
        let own_class = own.filter(|own| own.0 == lemma).map(|own| own.1);
        let pairs = self.facts.count(hash("pair", &[key, lemma])).saturating_sub(own_class.is_some().into());
        let forms = CLASSES.map(|class| {
            let forms = self
                .facts
                .count(hash(class, &[lemma]))
                .saturating_sub((pairs == 0 && own_class == Some(class)).into());
            magnitude(u64::from(forms) * 2)
        });
        let [alone, as_verb, as_noun] = [
            frequency(self.vectors, lemma),
            self.inflected(lemma, VERB_ENDINGS),
            self.inflected(lemma, &[["ler", "lar"]]),
        ]
        .map(magnitude);
        let harmony: String = [
            lemma.chars().rev().find(|&letter| is_vowel(letter)),
            suffix.chars().find(|&letter| is_vowel(letter)),
        ]
        .iter()
        .flatten()
        .collect();
        let mut features = Vec::with_capacity(LEMMA_FEATURES);
        features.extend([
            hash("lemma", &[lemma]),
            hash("suffix", &[change, &plain]),
            hash("suffix start", &[change, first(&plain, 3)]),
            hash("joint", &[change, last(lemma, 2), first(suffix, 2)]),
            hash("harmony", &[if *cut == 0 { "" } else { &harmony }]),
            hash("lemma end", &[&unharmonised(last(lemma, 3))]),
            hash("lemma length", &[DIGITS[lemma.chars().count().min(9)], change, role.name()]),
            hash("pairs", &[magnitude(u64::from(pairs) * 2), change]),
            hash("forms", &forms),
            hash("alone", &[alone, key_frequency]),
            hash("inflected", &[as_verb, as_noun]),
        ]);
        if pairs > 0 {
            features.push(hash("pair", &[key, lemma]));
        }
        if let Some(id) = self.vectors.vocabulary().id(lemma) {
            let meaning = self.vectors.affixes().map_or(vector.len(), |affixes| affixes.meaning_dim);
            let (own, other) = (&vector[..meaning], &self.vectors.table().row(id)[..meaning]);
            let cosine =
                anlam_kernels::dot(own, other) / (anlam_kernels::norm(own) * anlam_kernels::norm(other));
            features.push(hash("likeness", &[DIGITS[((cosine * 10.0) as usize).min(9)]]));
        }
        features
    }

    fn add_endings(&self, spelling: &mut Spelling, key: &str) {
        for (index, ending) in self.inventory.endings.iter().enumerate() {
            let stem = ending.iter().rev().try_fold(key, |rest, part| rest.strip_suffix(part.as_str()));
            let Some(stem) = stem.filter(|stem| !stem.is_empty()) else { continue };
            if spelling.endings.is_empty() {
                spelling.options.push(vec![hash("whole", &[]), hash("whole", &[key])]);
            }
            let (ending, plain) = (unharmonised(&ending.join(" ")), unharmonised(last(stem, 4)));
            let mut features = vec![
                hash("stem", &[magnitude(frequency(self.vectors, stem))]),
                hash("stem", &[stem, ""]),
                hash("stem end", &[last(&plain, 3)]),
            ];
            features.extend((0..=3).map(|letters| hash("ending", &[&ending, last(&plain, letters)])));
            spelling.options.push(features);
            spelling.endings.push(index);
        }
    }
}
