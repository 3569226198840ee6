//! Commands made from a treebank's statements. Edited text has so few that a tagger would take every bare verb stem
//! that is also a noun, such as `gül`, `yaz` or `at`, for the noun.

use std::collections::{BTreeMap, HashSet};

use anlam_nn::train::mix;
use anlam_text::lower;

use crate::lemmas::upper;
use crate::{Sentence, Token, Word};

/// How many commands a verb gets, and how many if its stem is also another word.
const COMMANDS: [usize; 2] = [1, 10];
/// The most words that are kept before the verb.
const LEADING: usize = 3;

fn is(word: &Word, upos: &str) -> bool {
    word.upos.as_deref() == Some(upos)
}

/// Whether a command could hold this token: an adverb, or a noun phrase that is no subject.
fn is_complement(token: &Token) -> bool {
    let is_oblique =
        |feature| ["Case=Acc", "Case=Dat", "Case=Loc", "Case=Abl", "Case=Ins"].contains(&feature);
    matches!(&token.words[..], [word] if is(word, "ADV") && word.features().all(|feature| !feature.starts_with("VerbForm"))
        || (is(word, "NOUN") || is(word, "PRON")) && word.features().any(is_oblique))
}

/// The complements before a sentence's last verb, and the mark that ends it.
fn frame(sentence: &Sentence) -> Option<(&[Token], &Token)> {
    let [before @ .., verb, mark] = &sentence.tokens[..] else { return None };
    let kept = before.iter().rev().take(LEADING).take_while(|token| is_complement(token)).count();
    (kept > 0 && is(&verb.words[0], "VERB") && [".", "!"].contains(&&mark.form[..]))
        .then(|| (&before[before.len() - kept..], mark))
}

/// Commands with every verb of `treebank`, tagged as it tags its own. One that shows none gets none.
pub(super) fn commands(treebank: &[Sentence]) -> Vec<Sentence> {
    let (mut verbs, mut tags, mut others) =
        (BTreeMap::<_, usize>::new(), BTreeMap::<_, usize>::new(), HashSet::new());
    for word in treebank.iter().flat_map(Sentence::words) {
        match word.lemma.as_deref().map(lower) {
            Some(lemma) if is(word, "VERB") => {
                if lemma == lower(&word.form) && word.features().any(|feature| feature == "Mood=Imp") {
                    *tags.entry(&word.feats).or_default() += 1;
                }
                *verbs.entry(lemma).or_default() += 1;
            }
            _ => _ = others.insert(lower(&word.form)),
        }
    }
    let frames: Vec<_> = treebank.iter().filter_map(frame).collect();
    let Some((feats, _)) = tags.into_iter().max_by_key(|tag| tag.1).filter(|_| !frames.is_empty()) else {
        return Vec::new();
    };
    // A lemma that is a verb only once or twice is often a slip of the annotator's.
    let verbs =
        verbs.iter().filter(|verb| *verb.1 > 2 && !["y", "i", "değil", "var", "yok"].contains(&&verb.0[..]));
    let verbs =
        verbs.flat_map(|(verb, _)| std::iter::repeat_n(verb, COMMANDS[usize::from(others.contains(verb))]));
    let command = |(place, verb): (usize, &String)| {
        let luck = (mix(mix(1, place), 0) >> 20) as usize;
        let (complements, mark) = frames[luck % frames.len()];
        let word = Word {
            lemma: Some(verb.clone()),
            upos: Some("VERB".into()),
            feats: feats.clone(),
            ..Word::new(verb)
        };
        let mut tokens = complements.to_vec();
        tokens.push(Token { words: vec![word], ..Token::new(verb) });
        // In speech something often follows the verb.
        if (luck / frames.len()).is_multiple_of(2) {
            tokens.push(frames[luck / frames.len() / 2 % frames.len()].0[0].clone());
            tokens.drain(..usize::from(place % 4 == 0) * complements.len());
        }
        for (place, token) in tokens.iter_mut().enumerate() {
            let form = lower(&token.form);
            let (first, rest) =
                form.split_at(form.chars().next().filter(|_| place == 0).map_or(0, char::len_utf8));
            token.form = upper(first) + rest;
            token.words[0].form.clone_from(&token.form);
        }
        tokens.push(mark.clone());
        Sentence { tokens, starts_paragraph: false }
    };
    verbs.enumerate().map(command).collect()
}
