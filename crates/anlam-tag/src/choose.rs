//! From words to the network's scores, and from those to choices.

use std::borrow::Cow;
use std::sync::Arc;

use anlam_kernels::math::best;
use anlam_nn::ops::{self, Bags};
use anlam_nn::{Floats, Matrix, Pass, Result, Spans};
use anlam_text::TokenKind;

use crate::entities::best_valid;
use crate::lemmas::Case;
use crate::network::Head;
use crate::spelling::Role;
use crate::tagger::Reading;
use crate::{Tagger, Word};

/// A longer sentence is read in parts of this many words.
pub(crate) const LONGEST: usize = 200;
/// Words in one pass: enough sentences that each step of an LSTM is a real matrix product.
pub(crate) const CHUNK_WORDS: usize = 400;
/// Few enough words that their scores for every tag stay in the cache.
const TAGGED_AT_ONCE: usize = 48;

/// A sentence's words, as they were typed and, if that differs, as the network reads them.
pub(crate) struct Input<'a> {
    pub typed: Vec<Cow<'a, str>>,
    pub restored: Option<Vec<String>>,
    pub roles: Vec<Role>,
    pub is_capitals: bool,
}

impl Input<'_> {
    fn read(&self, place: usize) -> (&str, Role) {
        (self.restored.as_ref().map_or(&*self.typed[place], |restored| &restored[place]), self.roles[place])
    }
}

/// What was chosen for one word.
pub(crate) struct Choices {
    pub word: Word,
    pub ending: Option<usize>,
    pub entity: Option<usize>,
}

/// The network's output for some words.
struct Scores {
    heads: Floats,
    width: usize,
    /// Each word's lemmas, and then its ways to split if those were asked for.
    options: Floats,
    owners: Spans,
    tags: Vec<usize>,
    /// Empty unless a decoder wrote them.
    lemmas: Vec<usize>,
}

impl Tagger {
    /// The choices for every word of `inputs`, in order.
    pub(crate) fn choose(&self, inputs: &[Input], splits: bool) -> Result<Vec<Choices>> {
        let places: Vec<_> =
            inputs.iter().flat_map(|input| (0..input.typed.len()).map(move |place| (input, place))).collect();
        let parts =
            Spans::from_lengths(inputs.iter().flat_map(|input| input.typed.chunks(LONGEST).map(<[_]>::len)));
        let (mut choices, labels) = (Vec::with_capacity(places.len()), &self.knowledge.inventory.entities);
        for group in Spans::grouping(parts.iter().map(|part| part.len()), 2 * CHUNK_WORDS).iter() {
            let places = &places[parts.get(group.start).start..parts.get(group.end - 1).end];
            let (pass, spans) = (
                &mut Pass::inference(&self.backend),
                Spans::from_lengths(group.map(|index| parts.get(index).len())),
            );
            let forms: Vec<_> = places.iter().map(|&(input, place)| input.read(place)).collect();
            let readings = self.readings(pass, &forms)?;
            let scores = self.score(pass, &forms, &readings, &spans, splits)?;
            let head = |row: usize, head| &scores.heads[row * scores.width..][self.network.place(head)];
            let spans = spans.iter().filter(|_| !labels.is_empty());
            let starts_token = |row: &usize| forms[*row].1 != Role::Later;
            let mut entities = spans.flat_map(|span| {
                best_valid(labels, span.filter(starts_token).map(|row| head(row, Head::Entity)))
            });
            for (row, (reading, &(input, place))) in readings.iter().zip(places).enumerate() {
                let (lemmas, ways) = scores.options[scores.owners.get(row)].split_at(reading.lemmas.len());
                let lemma = reading
                    .lemmas
                    .get(scores.lemmas.get(row).copied().unwrap_or_else(|| best(lemmas)))
                    .map(|lemma| (lemma, head(row, Head::Case)));
                let word = self.word(
                    scores.tags.get(row).copied(),
                    lemma,
                    &input.typed[place],
                    &reading.key,
                    input.is_capitals,
                );
                choices.push(Choices {
                    word,
                    ending: best(ways).checked_sub(1).map(|way| reading.endings[way]),
                    entity: starts_token(&row).then(|| entities.next()).flatten(),
                });
            }
        }
        Ok(choices)
    }

    fn score(
        &self,
        pass: &mut Pass,
        forms: &[(&str, Role)],
        readings: &[Arc<Reading>],
        spans: &Spans,
        splits: bool,
    ) -> Result<Scores> {
        let (dim, width) = (self.shape.option_dim.max(1), readings[0].word.len());
        let owners = Spans::from_lengths(
            readings
                .iter()
                .map(|reading| if splits { reading.options.len() / dim } else { reading.lemmas.len() }),
        );
        let (mut states, mut options) =
            (Vec::with_capacity(readings.len() * width), Vec::with_capacity(owners.rows() * dim));
        let mut queries = Vec::with_capacity(owners.rows());
        for (row, (reading, own)) in readings.iter().zip(owners.iter()).enumerate() {
            states.extend_from_slice(&reading.word);
            options.extend_from_slice(&reading.options[..own.len() * dim]);
            queries.extend((0..own.len()).map(|option| {
                (row, if option < reading.lemmas.len() { Head::LemmaQuery } else { Head::SplitQuery })
            }));
        }
        let sentences = || spans.iter().map(|span| forms[span].to_vec()).collect::<Vec<_>>();
        let meanings = self
            .meanings
            .as_ref()
            .map(|meanings| meanings.of(pass, &self.backend, &sentences()))
            .transpose()?;
        let words = self.network.with_meanings(pass, Matrix::new(states, width), meanings)?;
        let heads = self.network.heads(pass, words.clone(), spans)?;
        let options =
            self.network.option_scores(pass, &heads, &Matrix::new(options, dim), &queries)?.to_floats()?;
        let [mut tags, mut lemmas] = [Vec::new(), Vec::new()];
        if let Some(writer) = &self.network.writer {
            let subjects: Vec<_> =
                readings.iter().map(|reading| (reading.key.as_str(), &reading.lemmas[..])).collect();
            [tags, lemmas] = writer.write(pass, &words, &subjects)?;
        } else if let count @ 1.. = self.knowledge.inventory.tags.len() {
            for first in (0..heads.rows()).step_by(TAGGED_AT_ONCE) {
                let rows = Bags::picking(first..heads.rows().min(first + TAGGED_AT_ONCE));
                let heads = ops::combine(pass, &heads, rows)?;
                let scores = self.network.tag_scores(pass, &heads)?.to_floats()?;
                tags.extend(scores.into_vec().chunks_exact_mut(count).map(|scores| self.tagset.best(scores)));
            }
        }
        Ok(Scores { heads: heads.to_floats()?, width: heads.columns(), options, owners, tags, lemmas })
    }

    /// The annotations of a word, from its tag and from its lemma with the scores of that lemma's cases.
    fn word(
        &self,
        tag: Option<usize>,
        lemma: Option<(&String, &[f32])>,
        typed: &str,
        key: &str,
        is_among_capitals: bool,
    ) -> Word {
        let (inventory, outputs) = (&self.knowledge.inventory, self.outputs());
        let fixed = fixed_tag(typed).filter(|_| outputs.upos);
        let tag = tag.map(|tag| &inventory.tags[tag]).map(|(upos, feats)| (upos.as_str(), feats.as_str()));
        let (upos, feats) = fixed.map(|upos| (upos, "")).or(tag).unwrap_or_default();
        let spell = |(lemma, cases): (&String, &[f32])| {
            let is_name = upos == "PROPN" || feats.contains("PROPN");
            let case = match Case::ALL[if is_name { 1 + best(&cases[1..]) } else { best(cases) }] {
                _ if fixed.is_some() => return typed.to_owned(),
                case if case == Case::Lower || !typed.contains(char::is_uppercase) => Case::Lower,
                case if is_among_capitals || inventory.titles_capitals => case,
                _ => Case::AsWritten,
            };
            case.spell(inventory.spellings.get(lemma).unwrap_or(lemma), typed, key)
        };
        Word {
            form: String::new(),
            lemma: lemma.map(spell),
            upos: outputs.upos.then(|| upos.to_owned()),
            feats: outputs.feats.then(|| feats.to_owned()),
        }
    }
}

/// The part of speech of what treebanks of edited text do not show, by Universal Dependencies' rules.
fn fixed_tag(form: &str) -> Option<&'static str> {
    if form.chars().all(char::is_alphabetic) {
        return None;
    }
    match anlam_text::tokens(form).next().filter(|token| token.end == form.len())?.kind {
        TokenKind::Emoji | TokenKind::Emoticon | TokenKind::Url | TokenKind::Email => Some("SYM"),
        TokenKind::Mention | TokenKind::Hashtag => Some("PROPN"),
        // Dates and decimal shares. Simpler numbers are common enough to learn.
        TokenKind::Number
            if !form.contains(char::is_alphabetic) && form.matches(['.', ',', ':', '/', '%']).count() > 1 =>
        {
            Some("NUM")
        }
        _ => None,
    }
}
