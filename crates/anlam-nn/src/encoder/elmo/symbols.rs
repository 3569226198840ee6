//! The characters and words that an ELMo has vectors for.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Shape;
use crate::{Error, Result};

/// The words around a sentence. Each is spelled as one character.
pub(super) const SENTENCE: [&str; 2] = ["<bos>", "<eos>"];
/// The characters around a word.
pub(super) const WORD: [&str; 2] = ["<bow>", "<eow>"];
const UNKNOWN: &str = "<oov>";
const MARKERS: [&str; 6] = ["<pad>", UNKNOWN, WORD[0], WORD[1], SENTENCE[0], SENTENCE[1]];

/// Each symbol's row in its table.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Lists {
    pub characters: BTreeMap<String, u32>,
    pub words: BTreeMap<String, u32>,
}

pub(super) struct Symbols {
    pub lists: Lists,
    characters: HashMap<char, u32>,
    /// In the order of [`MARKERS`].
    markers: [u32; 6],
    longest_word: usize,
}

impl Symbols {
    /// The markers and these characters, and no words.
    pub fn of(characters: impl Iterator<Item = char>, shape: &Shape) -> Result<Self> {
        let characters = MARKERS.map(str::to_owned).into_iter().chain(characters.map(String::from));
        Self::new(
            Lists { characters: characters.zip(0..).collect(), ..Lists::default() },
            shape,
            Path::new(""),
        )
    }

    /// `path` is where the lists are from.
    pub fn new(lists: Lists, shape: &Shape, path: &Path) -> Result<Self> {
        let lacks = |kind: &str, marker: &str| Error::content(path, format_args!("its {kind} lack {marker}"));
        let mut markers = [0; 6];
        for (id, marker) in markers.iter_mut().zip(MARKERS) {
            *id = *lists.characters.get(marker).ok_or_else(|| lacks("characters", marker))?;
        }
        if shape.word_dim > 0 && !lists.words.contains_key(UNKNOWN) {
            return Err(lacks("words", UNKNOWN));
        }
        let characters = lists.characters.iter().filter_map(|(text, &id)| Some((text.parse().ok()?, id)));
        Ok(Self { characters: characters.collect(), lists, markers, longest_word: shape.longest_word })
    }

    /// The rows of the two tables.
    pub fn sizes(&self) -> [usize; 2] {
        [&self.lists.characters, &self.lists.words]
            .map(|list| list.values().max().map_or(0, |&id| id as usize + 1))
    }

    pub fn padding(&self) -> u32 {
        self.markers[0]
    }

    fn shortened<'a>(&self, word: &'a str) -> &'a str {
        word.char_indices().nth(self.longest_word - 2).map_or(word, |(end, _)| &word[..end])
    }

    /// The rows of a word's characters, between its markers.
    pub fn spell(&self, word: &str) -> Vec<u32> {
        let [_, unknown, start, end, sentence @ ..] = self.markers;
        if let Some(side) = SENTENCE.iter().position(|&marker| marker == word) {
            return vec![start, sentence[side], end];
        }
        let known = |character| self.characters.get(&character).copied().unwrap_or(unknown);
        [start].into_iter().chain(self.shortened(word).chars().map(known)).chain([end]).collect()
    }

    /// A word's row in the table of words.
    pub fn word(&self, word: &str) -> usize {
        let listed = if SENTENCE.contains(&word) { word } else { self.shortened(word) };
        *self.lists.words.get(listed).unwrap_or(&self.lists.words[UNKNOWN]) as usize
    }
}
