//! Two studies of what a model's vectors hold: emotions in emoji, and named groups of words.

mod groups;
mod subject;

use std::path::{Path, PathBuf};

use anlam_eval::{Listing, Results, Score};
use anlam_io::Run;
use anlam_text::tweets;
use anlam_vectors::eval::{BenchmarkReader, Emotions};

use crate::{Result, data};
use groups::GroupStudy;
pub(super) use subject::Subject;

const EMOTAG: &str = "emotag1200";
const EMOTAG_FILE: &str = "EmoTag1200-scores.csv";

/// The studies to run. They take encoders as well as word vectors.
#[derive(Debug, Clone, clap::Args)]
pub struct StudyOptions {
    /// Correlate emoji with eight emotions: 'emotag1200' after `anlam data get`, or a table of ratings like it
    #[arg(long, value_name = "FILE")]
    pub emotions: Option<PathBuf>,
    /// Give the models each emoji's Turkish name instead of the emoji
    #[arg(long, requires = "emotions")]
    pub emoji_names: bool,
    /// Compare groups of words with each other and with random words: a file with 'name: words' on each line
    #[arg(long, value_name = "FILE")]
    pub groups: Option<PathBuf>,
    /// How many random words the groups are compared with
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    pub random_words: u32,
    /// Draw the groups and their cosines; with several models, OUT-1, OUT-2 and so on
    #[arg(long, value_name = "OUT.svg|png", requires = "groups")]
    pub plot: Option<PathBuf>,
}

impl StudyOptions {
    pub(super) fn asks_for_any(&self) -> bool {
        self.emotions.is_some() || self.groups.is_some()
    }
}

pub(super) struct Studies<'a> {
    options: &'a StudyOptions,
    emotions: Option<Emotions>,
    groups: Option<GroupStudy>,
    seed: u64,
}

impl<'a> Studies<'a> {
    /// Reads the studies' files, and checks that a plot for each of `models` can be written.
    pub fn read(
        options: &'a StudyOptions,
        models: &[PathBuf],
        reader: BenchmarkReader,
        seed: u64,
    ) -> Result<Self> {
        let emotions =
            options.emotions.as_deref().map(|path| Ok::<_, crate::Error>(reader.emotions(&ratings(path)?)?));
        let groups =
            options.groups.as_deref().map(|file| GroupStudy::read(file, options, models, reader.encoding));
        Ok(Self { options, emotions: emotions.transpose()?, groups: groups.transpose()?, seed })
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.emotions.iter().map(|emotions| &emotions.file).chain(&self.options.groups)
    }

    /// What the studies show whatever the model.
    pub fn listings(&self) -> impl Iterator<Item = Listing> {
        self.emotions.iter().map(Emotions::opposites)
    }

    /// Adds the findings on one model, which is the one at `index` among all, to `results`.
    pub fn run(
        &self,
        index: usize,
        name: &str,
        subject: Subject,
        results: &mut Results,
        run: &Run,
    ) -> Result<()> {
        let mut scores = Vec::new();
        if let Some(emotions) = &self.emotions {
            scores.extend(self.score_emotions(emotions, name, subject, run)?);
        }
        if let Some(groups) = &self.groups {
            let (found, listing) = groups.run(index, name, subject, self.seed, run)?;
            scores.extend(found);
            results.listings.push(listing);
        }
        let condition = match subject {
            Subject::Static { use_subwords, .. } => use_subwords.then(|| "with subwords".to_owned()),
            Subject::Encoder { layer, .. } => layer.map(|layer| format!("layer {layer}")),
        };
        scores.iter_mut().for_each(|score| score.conditions.extend(condition.clone()));
        results.scores.extend(scores.into_iter().map(|score| Score { model: name.into(), ..score }));
        Ok(())
    }

    fn score_emotions(
        &self,
        emotions: &Emotions,
        name: &str,
        subject: Subject,
        run: &Run,
    ) -> Result<Vec<Score>> {
        let (words, by_name) = (Emotions::words(), self.options.emoji_names);
        let spell = |emoji| if by_name { name_of(emoji) } else { emoji.to_owned() };
        let items: Vec<_> =
            words.map(String::from).into_iter().chain(emotions.emoji().into_iter().map(spell)).collect();
        let directions = subject.directions(&items, run)?;
        let (of_words, of_emoji) = directions.split_at(words.len());
        let unknown: Vec<_> =
            words.iter().zip(of_words).filter(|it| it.1.is_none()).map(|it| *it.0).collect();
        if !unknown.is_empty() {
            let unknown = unknown.join(", ");
            run.note(format_args!("{name} lacks the emotion word(s) {unknown}; --subwords may stand in"));
        }
        if !by_name && 2 * of_emoji.iter().flatten().count() < of_emoji.len() {
            run.note(format_args!(
                "{name} knows few of the emoji; --emoji-names gives it their Turkish names"
            ));
        }
        let conditions = Vec::from_iter(by_name.then(|| "by name".to_owned()));
        let scores = emotions.score(of_words, of_emoji, self.seed).into_iter();
        Ok(scores.map(|score| Score { conditions: conditions.clone(), ..score }).collect())
    }
}

/// The table that `path` stands for: itself, or the one in EmoTag1200's folder.
fn ratings(path: &Path) -> Result<PathBuf> {
    let path =
        if path.as_os_str() == EMOTAG && !path.exists() { data::cached(EMOTAG)? } else { path.to_owned() };
    Ok(if path.is_dir() { path.join(EMOTAG_FILE) } else { path })
}

/// An emoji's Turkish name, as plain words.
fn name_of(emoji: &str) -> String {
    let normalized = tweets::normalize(emoji);
    let words = normalized.split([' ', '_']).filter(|word| !tweets::TAGS.contains(word));
    words.collect::<Vec<_>>().join(" ")
}
