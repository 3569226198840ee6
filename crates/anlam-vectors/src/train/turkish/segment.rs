//! Splits each word of a vocabulary into a stem and suffixes, with no dictionary.
//!
//! The grammar allows `kalem` to be `kale` + "my". What decides is how many *other* words each
//! candidate stem explains, how usual the suffixes are, and whether the word is too frequent to be
//! that form of that stem. All three are estimated together by expectation maximisation.

use anlam_text::fold_circumflex;
use rayon::prelude::*;

use super::suffixes::{Chain, SUFFIXES, State, chains, is_front, is_vowel};
use crate::Vocabulary;
use crate::table::distinct;

const ROUNDS: usize = 6;
const SHORTEST_STEM: usize = 2;
const LONGEST_WORD: usize = 40;
/// Shorter stems are favoured, or `kitaplar` would pass for a stem with a family of its own.
const FIT_PER_LETTER: f64 = 0.5;
/// A stem that no other word has counts as this many words, less for each of its letters.
const NEW_STEM: f64 = 3.0;
const NEW_STEM_PER_LETTER: f64 = 0.7;
/// How much it counts against a split that the word is too frequent for it.
const TRUST_IN_COUNTS: f64 = 0.25;

/// A word as a stem and the suffixes after it.
#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    /// The stem in its dictionary form, such as `kitap` for `kitabı`.
    pub stem: String,
    pub verb: bool,
    pub chain: Chain,
}

impl Split {
    /// What the suffixes mean, however they are spelled. A bare verb counts as a bare noun.
    pub fn suffix_names(&self) -> (bool, Vec<&'static str>) {
        let names = self.chain.iter().map(|&suffix| SUFFIXES[usize::from(suffix)].0);
        (self.verb && !self.chain.is_empty(), names.collect())
    }

    /// The steps of the chain, as indices into a table of (previous suffix, next suffix) pairs.
    fn steps(&self) -> impl Iterator<Item = (usize, usize)> {
        let suffixes = self.chain.iter().map(|&suffix| usize::from(suffix));
        let start = SUFFIXES.len() + usize::from(self.verb);
        std::iter::once(start).chain(suffixes.clone()).zip(suffixes.chain([SUFFIXES.len()]))
    }
}

/// The dictionary forms that a stem may have, given the ending that follows it.
fn dictionary_forms(stem: &[char], ending: &[char], verb: bool) -> Vec<String> {
    let stem: String = stem.iter().collect();
    let replaced = |pairs: &[(&str, &str)]| {
        pairs.iter().find_map(|(from, to)| Some(format!("{}{to}", stem.strip_suffix(from)?)))
    };
    let changed = match (verb, ending) {
        (true, ['y', ..]) if ["di", "yi"].contains(&stem.as_str()) => replaced(&[("i", "e")]),
        (true, ['y', 'o', 'r', ..]) => replaced(&[("ı", "a"), ("u", "a"), ("i", "e"), ("ü", "e")]),
        (true, [first, ..]) if is_vowel(*first) => {
            replaced(&[("ed", "et"), ("gid", "git"), ("tad", "tat"), ("güd", "güt")])
        }
        (false, [first, ..]) if is_vowel(*first) => {
            let hardened = replaced(&[("b", "p"), ("c", "ç"), ("d", "t"), ("ğ", "k"), ("ng", "nk")]);
            let mut letters = stem.chars().rev();
            hardened.or(match (letters.next(), letters.next()) {
                // `hakkı` doubles the end of `hak`.
                (Some(last), Some(before)) if last == before => stem.strip_suffix(last).map(str::to_owned),
                // `ağzı` has lost the vowel of `ağız`, and its suffix shows which.
                (Some(last), Some(before))
                    if !is_vowel(last) && !is_vowel(before) && "ıiuü".contains(*first) =>
                {
                    Some(format!("{}{first}{last}", &stem[..stem.len() - last.len_utf8()]))
                }
                _ => None,
            })
        }
        _ => None,
    };
    [stem].into_iter().chain(changed).collect()
}

/// One reading of a word.
struct Candidate {
    split: Split,
    /// Whether the first suffix keeps vowel harmony. Loans such as `saat` break it in every form, so
    /// only forms that break it too can vouch for a reading that does.
    harmonious: bool,
    /// The forms that vouch for each other share this index.
    family: usize,
    /// How well the spelling fits, whatever the corpus says.
    fit: f64,
    /// The support that the stem has with no other word behind it.
    prior: f64,
    /// The present belief that this is the right reading.
    share: f64,
}

impl Candidate {
    /// `unusual` counts the reasons to doubt a stem that no other word has.
    fn new(split: Split, harmonious: bool, unusual: usize) -> Self {
        let length = split.stem.chars().count().min(LONGEST_WORD) as i32;
        // "Your" is rare in writing, and mostly spelled like the far commoner "its" or genitive.
        let rare = split.chain.iter().any(|&suffix| SUFFIXES[usize::from(suffix)].0 == "your");
        let fit = FIT_PER_LETTER.powi(length) * if rare { 0.2 } else { 1.0 };
        let prior = NEW_STEM * NEW_STEM_PER_LETTER.powi(length) * 0.1f64.powi(unusual as i32);
        Self { split, harmonious, family: 0, fit, prior, share: 1.0 }
    }
}

fn candidates(word: &str) -> Vec<Candidate> {
    let letters: Vec<char> = word.chars().filter(|&letter| letter != '\'').collect();
    // An apostrophe marks the end of the stem.
    let marked = word.chars().position(|letter| letter == '\'').filter(|&at| at > 0);
    let ends = marked.map_or(SHORTEST_STEM..=letters.len(), |at| at..=at);
    let mut found = Vec::new();
    for end in ends.filter(|_| letters.len() <= LONGEST_WORD) {
        let (stem, ending) = letters.split_at(end);
        let last_vowel = stem.iter().rev().find(|&&letter| is_vowel(letter));
        let next_vowel = ending.iter().find(|&&letter| is_vowel(letter)).filter(|&&vowel| vowel != 'o');
        let harmonious =
            next_vowel.is_none_or(|&next| last_vowel.is_some_and(|&last| is_front(last) == is_front(next)));
        for verb in [false, true].into_iter().filter(|&verb| harmonious || !verb) {
            for chain in chains(&letters, end, if verb { State::Verb } else { State::Noun }) {
                for (changes, stem) in dictionary_forms(stem, ending, verb).into_iter().enumerate() {
                    let unusual = changes + usize::from(verb) + 2 * usize::from(!harmonious);
                    found.push(Candidate::new(
                        Split { stem, verb, chain: chain.clone() },
                        harmonious,
                        unusual,
                    ));
                }
            }
        }
    }
    if found.is_empty() {
        found.push(Candidate::new(
            Split { stem: word.to_owned(), verb: false, chain: Chain::new() },
            true,
            0,
        ));
    }
    let share = 1.0 / found.len() as f64;
    found.iter_mut().for_each(|candidate| candidate.share = share);
    found
}

/// What the present beliefs add up to.
struct Evidence {
    /// The distinct and the running words of each family.
    families: Vec<[f64; 2]>,
    /// The chance of each suffix, or of the end, after each suffix or kind of stem.
    follows: Vec<[f64; SUFFIXES.len() + 1]>,
}

impl Evidence {
    fn new(words: &[Vec<Candidate>], counts: &[u64], families: usize) -> Self {
        let (mut families, mut follows) = (vec![[0.0; 2]; families], vec![[0.01; _]; SUFFIXES.len() + 2]);
        for (word, &count) in words.iter().zip(counts) {
            for Candidate { split, family, share, .. } in word {
                families[*family][0] += share;
                families[*family][1] += share * count as f64;
                split.steps().for_each(|(from, to)| follows[from][to] += share);
            }
        }
        for row in &mut follows {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|count| *count /= total);
        }
        Self { families, follows }
    }

    /// Shares out the belief among the readings of a word seen `count` times.
    fn weigh(&self, word: &mut [Candidate], count: f64) {
        let likelihood = |Candidate { split, family, fit, prior, .. }: &Candidate| {
            let own: f64 = word.iter().filter(|other| other.family == *family).map(|other| other.share).sum();
            let [words, tokens] = self.families[*family];
            let chain: f64 = split.steps().map(|(from, to)| self.follows[from][to]).product();
            // `bursa` far outnumbers what the rest of `burs` would give its dative.
            let plausible = (chain.sqrt() * (tokens + (1.0 - own) * count) / count).min(1.0);
            let plausible = if split.chain.is_empty() && !split.verb { 1.0 } else { plausible };
            ((words - own).max(0.0) + prior) * chain * fit * plausible.powf(TRUST_IN_COUNTS * count.ln())
        };
        let likelihoods: Vec<f64> = word.iter().map(likelihood).collect();
        let total = likelihoods.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        word.iter_mut()
            .zip(likelihoods)
            .for_each(|(candidate, likelihood)| candidate.share = likelihood / total);
    }
}

/// The likeliest split of each word. Circumflexes are ignored.
pub fn segment(vocabulary: &Vocabulary) -> Vec<Split> {
    let readings = |id| candidates(&fold_circumflex(&vocabulary.word(id)));
    let mut words: Vec<_> = (0..vocabulary.len()).into_par_iter().map(readings).collect();
    let keys = words
        .iter()
        .flatten()
        .map(|candidate| (&candidate.split.stem, candidate.split.verb, candidate.harmonious));
    let (families, family_of) = distinct(keys);
    let families = families.len();
    words
        .iter_mut()
        .flatten()
        .zip(family_of)
        .for_each(|(candidate, family)| candidate.family = family as usize);
    for _ in 0..ROUNDS {
        let evidence = Evidence::new(&words, vocabulary.counts(), families);
        words
            .par_iter_mut()
            .zip(vocabulary.counts())
            .for_each(|(word, &count)| evidence.weigh(word, count as f64));
    }
    let best = |word: Vec<Candidate>| {
        word.into_iter().max_by(|a, b| a.share.total_cmp(&b.share)).map(|best| best.split)
    };
    words.into_iter().filter_map(best).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_find_their_stems_and_lookalikes_stay_whole() {
        let families = [
            ("kitap", "kitap kitabı kitaba kitapta kitaplar kitapları kitaplardan"),
            ("ağız", "ağız ağzı ağızda ağızdan ağızlar"),
            ("kalem", "kalem kalemi kaleme kalemde kalemler kalemleri kalemlerden"),
            ("kale", "kale kaleyi kaleye kalede kaleler"),
            ("oyna", "oynadı oynuyor oynayacak oynamak oynadık oynamış oynasa oynayıp oynayan"),
            ("gel", "geldi geliyor gelecek gelmek geldik gelmiş gelse gelip gelen"),
            ("git", "gitti gidiyor gidecek gitmek gittik gitmiş gitse gidip giden"),
            ("kağıt", "kâğıt kağıt kâğıdı kağıtları kâğıtları"),
            ("ankara", "ankara ankara'da ankara'nın"),
            ("hindistan", "hindistan"),
            ("12,5", "12,5"),
        ];
        let words =
            || families.iter().flat_map(|(stem, words)| words.split(' ').map(move |word| (word, *stem)));
        let splits = segment(&Vocabulary::new(
            words().map(|(word, _)| word),
            words().map(|(word, stem)| if word == stem { 500 } else { 20 }).collect(),
        ));
        for ((word, stem), split) in words().zip(splits) {
            assert_eq!(split.stem, stem, "{word}");
        }
    }
}
