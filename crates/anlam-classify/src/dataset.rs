//! Labelled texts, with their classes numbered and their repeats found.

use std::collections::HashMap;

use anlam_eval::{number_repeats, without_extension};
use anlam_io::Run;
use anlam_io::input::LabelledText;
use anlam_text::lower;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::labels::{is_blank, number_labels};
use crate::{LabelMap, Result};

/// One labelled text.
#[derive(Debug, Clone, Hash)]
pub struct Example {
    /// The text.
    pub text: String,
    /// Its label's place among the dataset's.
    pub class: usize,
    /// Shared by the texts that have the same letters.
    pub group: usize,
    /// Which of the files it is from.
    pub file: usize,
    /// Its number there, from 1.
    pub row: u64,
    /// Its cell in the column of folds.
    pub fold: String,
}

/// The labelled texts of some files.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The names of the files.
    pub files: Vec<String>,
    /// The names of the classes.
    pub labels: Vec<String>,
    /// The texts that have a label, in order.
    pub examples: Vec<Example>,
}

/// How often texts occur again.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Repeats<'a> {
    /// The texts with the same letters as an earlier one.
    pub count: usize,
    /// For each text that has several labels: the text, and each occurrence's row and class.
    pub conflicts: Vec<(&'a str, Vec<(u64, usize)>)>,
}

impl<'a> Repeats<'a> {
    /// Finds them among `examples`.
    pub fn among(examples: impl IntoIterator<Item = &'a Example>) -> Self {
        let mut examples: Vec<_> = examples.into_iter().collect();
        examples.sort_by_key(|example| example.group);
        let groups = || examples.chunk_by(|a, b| a.group == b.group);
        let conflicts = groups().filter(|group| group.iter().any(|example| example.class != group[0].class));
        let listed = |group: &[&'a Example]| {
            (&group[0].text[..], group.iter().map(|example| (example.row, example.class)).collect())
        };
        Self { count: examples.len() - groups().count(), conflicts: conflicts.map(listed).collect() }
    }
}

fn letters(text: &str) -> u64 {
    let mut letters = lower(text);
    letters.retain(char::is_alphabetic);
    xxh3_64(if letters.is_empty() { text.trim() } else { &letters }.as_bytes())
}

/// What a model keeps of a training text: enough to know it again, and too little to read it.
pub(crate) fn signature(text: &str) -> u32 {
    letters(text) as u32
}

impl Dataset {
    /// What results call each file.
    pub fn task_names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.files.iter().map(|name| without_extension(name).to_owned()).collect();
        number_repeats(&mut names);
        names
    }

    /// The texts of these named files. The `known` labels keep their places.
    pub fn new(
        files: Vec<(String, Vec<LabelledText>)>,
        known: &[String],
        map: &LabelMap,
        run: &Run,
    ) -> Result<Self> {
        let (mut names, mut labels, mut examples) = (Vec::new(), Vec::new(), Vec::new());
        let mut met = Vec::new();
        for (file, (name, texts)) in files.into_iter().enumerate() {
            let (mut renamed, mut blank, mut dropped) = (HashMap::new(), Vec::new(), 0);
            for (LabelledText { text, label, fold }, row) in texts.into_iter().zip(1..) {
                if is_blank(&label) {
                    blank.push(row);
                } else if let Some(label) = renamed
                    .entry(label)
                    .or_insert_with_key(|label| map.rename(&name, label).map(str::to_owned))
                {
                    labels.push(label.clone());
                    examples.push(Example { text, class: 0, group: 0, file, row, fold });
                } else {
                    dropped += 1;
                }
            }
            if let Some(first) = blank.first() {
                run.note(format_args!(
                    "{name}: texts with no label, left out: {}, such as row {first}",
                    blank.len()
                ));
            }
            if dropped > 0 {
                run.note(format_args!("{name}: texts that the label map drops: {dropped}"));
            }
            met.extend(renamed.into_keys().map(|label| (name.clone(), label)));
            names.push(name);
        }
        map.check(&met, run)?;
        let (labels, classes) = number_labels(known, &labels.iter().map(String::as_str).collect::<Vec<_>>());
        let keys: Vec<_> = examples.par_iter().map(|example| letters(&example.text)).collect();
        let mut groups = HashMap::new();
        for ((example, class), key) in examples.iter_mut().zip(classes).zip(keys) {
            let next = groups.len();
            (example.class, example.group) = (class, *groups.entry(key).or_insert(next));
        }
        Ok(Self { files: names, labels, examples })
    }
}
