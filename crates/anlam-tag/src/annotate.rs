//! Runs a tagger over sentences and writes its choices into them.

use std::borrow::Cow;

use anlam_nn::{Result, Spans};
use anlam_text::{fold_circumflex, visible_spelling};
use rayon::prelude::*;

use crate::choose::{CHUNK_WORDS, Choices, Input};
use crate::spelling::Role;
use crate::{Sentence, Tagger, Token, Word};

/// What becomes of a sentence's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    /// They stay as they are.
    Given,
    /// Each token is split into words as the treebank would split it.
    Split,
    /// Each token stays one word, with the lemma of the first that it would be split into. Its form is
    /// the one that was read, with any Turkish letters restored.
    Whole,
}

impl Tagger {
    /// Fills in what the model predicts, and leaves the rest as it is.
    pub fn annotate(&self, sentences: &mut [Sentence], words: Words) -> Result<()> {
        let mut all: Vec<_> = sentences.iter_mut().collect();
        let split = self.annotate_each(&mut all, words)?;
        // The parts of a token are tagged as words of their own, so those sentences are read again.
        let mut changed: Vec<_> = all
            .into_iter()
            .zip(split)
            .filter_map(|(sentence, is_split)| is_split.then_some(sentence))
            .collect();
        self.annotate_each(&mut changed, Words::Given).map(drop)
    }

    /// Returns for each sentence, in the order that it leaves them in, whether a token of it was split.
    fn annotate_each(&self, sentences: &mut [&mut Sentence], words: Words) -> Result<Vec<bool>> {
        sentences.sort_by_key(|sentence| sentence.tokens.len());
        let (groups, mut rest) =
            (Spans::grouping(sentences.iter().map(|sentence| sentence.tokens.len()), CHUNK_WORDS), sentences);
        let chunks: Vec<_> = groups.iter().filter_map(|group| rest.split_off_mut(..group.len())).collect();
        let annotate = |chunk: &mut [&mut Sentence]| -> Result<Vec<bool>> {
            let inputs: Vec<_> = chunk.iter().map(|sentence| self.input(sentence, words)).collect();
            let mut choices = self.choose(&inputs, words == Words::Split)?;
            if words == Words::Whole {
                let forms = inputs.into_iter().flat_map(|input| input.typed);
                for (choice, form) in choices.iter_mut().zip(forms) {
                    if let Cow::Owned(form) = form {
                        choice.word.form = form;
                    }
                }
            }
            let mut choices = choices.into_iter();
            Ok(chunk.iter_mut().map(|sentence| self.apply(sentence, &mut choices, words)).collect())
        };
        Ok(chunks.into_par_iter().map(annotate).collect::<Result<Vec<_>>>()?.concat())
    }

    fn input<'a>(&self, sentence: &'a Sentence, words: Words) -> Input<'a> {
        let typed: Vec<_> = sentence.words().map(|word| visible_spelling(&word.form)).collect();
        let roles = sentence
            .tokens
            .iter()
            .flat_map(|token| (0..token.words.len()).map(|place| Role::of(place, token.words.len())))
            .collect::<Vec<_>>();
        let letters = || typed.iter().flat_map(|form| form.chars()).filter(|letter| letter.is_alphabetic());
        // A sentence with no Turkish letter was probably typed without them.
        let restorer = self
            .companions
            .restorer
            .as_ref()
            .filter(|_| letters().all(|letter| letter.is_ascii() || "âîûÂÎÛ".contains(letter)));
        let restored = restorer.and_then(|restorer| {
            let spaced = typed
                .iter()
                .zip(&roles)
                .flat_map(|(form, &role)| [if role == Role::Later { "" } else { " " }, form]);
            let restored = restorer.restore(&fold_circumflex(&spaced.collect::<String>()));
            let mut letters = restored.chars();
            let word = |(form, &role): (&Cow<str>, &Role)| {
                letters
                    .by_ref()
                    .skip(usize::from(role != Role::Later))
                    .take(form.chars().count())
                    .collect::<String>()
            };
            Some(typed.iter().zip(&roles).map(word).collect::<Vec<_>>())
                .filter(|words| words.iter().all(|word| !word.is_empty()))
        });
        let is_capitals = typed.len() > 1 && letters().all(char::is_uppercase);
        match restored {
            Some(restored) if words == Words::Whole => Input {
                is_capitals,
                typed: restored.into_iter().map(Cow::Owned).collect(),
                restored: None,
                roles,
            },
            restored => Input { is_capitals, typed, restored, roles },
        }
    }

    /// Returns whether a token was split.
    fn apply(
        &self,
        sentence: &mut Sentence,
        choices: &mut impl Iterator<Item = Choices>,
        words: Words,
    ) -> bool {
        let (inventory, mut is_split) = (&self.knowledge.inventory, false);
        for token in &mut sentence.tokens {
            let mut ending = None;
            for (word, choice) in token.words.iter_mut().zip(&mut *choices) {
                if !choice.word.form.is_empty() {
                    word.form = choice.word.form;
                }
                for (field, chosen) in [
                    (&mut word.lemma, choice.word.lemma),
                    (&mut word.upos, choice.word.upos),
                    (&mut word.feats, choice.word.feats),
                ] {
                    *field = chosen.or(field.take());
                }
                if let Some(label) = choice.entity {
                    token.entity = Some(inventory.entities[label].clone());
                }
                ending = choice.ending;
            }
            if let Some(ending) = ending.filter(|_| words == Words::Split) {
                split(token, &inventory.endings[ending]);
                is_split = true;
            }
        }
        is_split
    }
}

fn split(token: &mut Token, ending: &[String]) {
    let form = visible_spelling(&token.form).into_owned();
    let (mut rest, mut words) = (form.as_str(), Vec::new());
    for part in ending.iter().rev() {
        let cut = rest.char_indices().rev().take(part.chars().count()).last().map_or(0, |(place, _)| place);
        words.push(Word::new(&rest[cut..]));
        rest = &rest[..cut];
    }
    if !rest.is_empty() {
        token.words = [Word::new(rest)].into_iter().chain(words.into_iter().rev()).collect();
    }
}
