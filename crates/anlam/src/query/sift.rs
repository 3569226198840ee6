//! Neighbours sorted out by their parts of speech and lemmas.

use std::collections::HashMap;

use anlam_tag::{Sentence, Tagger, Token, Word, Words, search_lemma};
use anlam_vectors::{NearQuery, Neighbor, UNIVERSAL_TAGS, Vectors};

use crate::Result;

/// Which neighbours to keep.
#[derive(Debug, Clone, Copy)]
pub struct Sieve<'a> {
    /// The parts of speech to keep, or none to keep all.
    pub pos: &'a [String],
    /// Whether the forms of one lemma count as one neighbour.
    pub fold: bool,
    /// The most neighbours to look through.
    pub depth: usize,
}

/// How a word is usually read when it stands alone.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// Its universal part of speech.
    pub upos: Option<String>,
    /// Its lemma, in lower case.
    pub lemma: String,
}

/// A neighbour that a [`Sieve`] kept.
#[derive(Debug, Clone, PartialEq)]
pub struct Sifted {
    /// The word; if forms are folded, its lemma's closest one.
    pub neighbor: Neighbor,
    /// Its part of speech and lemma.
    pub reading: Reading,
    /// The lemma's other forms that come before the last neighbour listed.
    pub forms: Vec<Neighbor>,
}

/// How `tagger` reads each of `words` alone.
pub fn readings<'a>(tagger: &Tagger, words: impl IntoIterator<Item = &'a str>) -> Result<Vec<Reading>> {
    // A vocabulary such as `ev_NOUN` has tags of its own.
    let own_tag = |word: &'a str| match word.rsplit_once('_') {
        Some((form, tag)) if UNIVERSAL_TAGS.contains(&tag) => (form, Some(tag)),
        _ => (word, None),
    };
    let words: Vec<_> = words.into_iter().map(own_tag).collect();
    let alone = |&(form, _): &(&str, _)| Sentence { tokens: vec![Token::new(form)], ..Sentence::default() };
    let mut sentences: Vec<_> = words.iter().map(alone).collect();
    tagger.annotate(&mut sentences, Words::Given)?;
    let reading = |(word, (_, own)): (&Word, (_, Option<&str>))| Reading {
        upos: own.map(str::to_owned).or_else(|| word.upos.clone()),
        lemma: search_lemma(word),
    };
    Ok(sentences.iter().flat_map(Sentence::words).zip(words).map(reading).collect())
}

/// The nearest words that pass `sieve`, best first.
pub fn sift(vectors: &Vectors, query: NearQuery, sieve: Sieve, tagger: &Tagger) -> Result<Vec<Sifted>> {
    let is_wanted = |upos: &str| sieve.pos.iter().any(|wanted| wanted.eq_ignore_ascii_case(upos));
    let growth = if sieve.fold || !sieve.pos.is_empty() { 8 } else { 1 };
    let (mut found, mut places, mut seen) = (Vec::<Sifted>::new(), HashMap::new(), 0);
    while found.len() < query.count {
        let depth = query.count.max(seen).saturating_mul(growth).min(sieve.depth);
        let further: Vec<_> = vectors.near(query.plus, query.minus, depth)?.into_iter().skip(seen).collect();
        if further.is_empty() {
            break;
        }
        seen += further.len();
        let readings = readings(tagger, further.iter().map(|neighbor| &neighbor.word[..]))?;
        for (neighbor, reading) in further.into_iter().zip(readings) {
            if found.len() == query.count {
                break;
            } else if !sieve.pos.is_empty() && !reading.upos.as_deref().is_some_and(is_wanted) {
                continue;
            }
            let place = *places.entry(reading.lemma.clone()).or_insert(found.len());
            match found.get_mut(place).filter(|_| sieve.fold) {
                Some(first) => first.forms.push(neighbor),
                None => found.push(Sifted { neighbor, reading, forms: Vec::new() }),
            }
        }
    }
    Ok(found)
}
