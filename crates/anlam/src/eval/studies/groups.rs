//! The study of named groups of words, with its picture.

use std::path::{Path, PathBuf};

use anlam_eval::{Listing, Projection, Score, WordPlot, WordPoint, number_repeats, without_extension};
use anlam_io::{Destination, Run};
use anlam_vectors::eval::{GroupCosines, random_words};
use anlam_vectors::source_name;

use super::{StudyOptions, Subject};
use crate::eval::plot::{MOST_WORDS, is_png};
use crate::eval::word_groups::read_groups;
use crate::{BUNDLED_VECTORS, Result, open_vectors};

pub struct GroupStudy {
    task: String,
    names: Vec<String>,
    words: Vec<String>,
    /// The group of each word.
    groups: Vec<usize>,
    random_words: usize,
    /// Where each model's picture goes, if they are drawn.
    pictures: Vec<Destination>,
}

impl GroupStudy {
    pub fn read(
        file: &Path,
        options: &StudyOptions,
        models: &[PathBuf],
        encoding: Option<&str>,
    ) -> Result<Self> {
        let (mut names, mut words, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for (at, group) in read_groups(&[], Some(file), encoding)?.into_iter().enumerate() {
            names.push(if group.name.is_empty() { format!("group {}", at + 1) } else { group.name });
            groups.extend(group.words.iter().map(|_| at));
            words.extend(group.words);
        }
        number_repeats(&mut names);
        if words.len() <= names.len() || words.len() > MOST_WORDS {
            let problem = format!(
                "expected groups of several words, as in 'para: lira dolar avro', and at most {MOST_WORDS} words"
            );
            return Err(anlam_io::Error::content(file, problem).into());
        }
        let mut pictures = Vec::new();
        if let Some(path) = &options.plot {
            is_png(path)?;
            for number in 1..=models.len() {
                let path = if models.len() > 1 { numbered(path, number) } else { path.clone() };
                pictures.push(Destination::file(
                    &path,
                    models.iter().chain(&options.groups).chain(&options.emotions),
                )?);
            }
        }
        let (task, random_words) =
            (without_extension(&source_name(file)).to_owned(), options.random_words as usize);
        Ok(Self { task, names, words, groups, random_words, pictures })
    }

    pub fn run(
        &self,
        index: usize,
        name: &str,
        subject: Subject,
        seed: u64,
        run: &Run,
    ) -> Result<(Vec<Score>, Listing)> {
        let vectors = match subject {
            Subject::Static { vectors, .. } => vectors,
            // An encoder has pieces, not words.
            Subject::Encoder { .. } => &open_vectors(BUNDLED_VECTORS.as_ref(), run)?,
        };
        let own: Vec<_> = self.words.iter().filter_map(|word| vectors.find(word)).collect();
        let random = random_words(vectors.vocabulary(), self.random_words, &own, seed);
        let random = random.into_iter().map(|id| vectors.vocabulary().word(id).into_owned());
        let mut words =
            subject.directions(&self.words.iter().cloned().chain(random).collect::<Vec<_>>(), run)?;
        let random: Vec<_> = words.drain(self.words.len()..).flatten().collect();

        let unknown = self.words.iter().zip(&words).filter(|(_, vector)| vector.is_none());
        let unknown: Vec<_> = unknown.map(|(word, _)| word.clone()).collect();
        if !unknown.is_empty() {
            run.note(format_args!("{name} does not know: {}", unknown.join(", ")));
        }
        let cosines = GroupCosines::new(&self.names, &self.groups, &words, &random);
        if let Some(picture) = self.pictures.get(index) {
            let (title, points) = (format!("PCA of {name}"), self.points(&words, subject));
            let plot = WordPlot { title, groups: self.names.clone(), points, unknown };
            let is_png = is_png(picture.path())?;
            picture.write(|file| plot.write_with_spreads(&cosines.spreads(), is_png, file))?;
        }
        Ok((cosines.scores(&self.task, &self.words.join(" "), seed), cosines.listing(name, &self.task)))
    }

    fn points(&self, vectors: &[Option<Vec<f32>>], subject: Subject) -> Vec<WordPoint> {
        let rows: Vec<_> = vectors.iter().flatten().cloned().collect();
        if rows.is_empty() {
            return Vec::new();
        }
        let point = |(at, position): (usize, _)| {
            let word = self.words[at].clone();
            let from_subwords = matches!(subject, Subject::Static { vectors, use_subwords: true } if vectors.find(&word).is_none());
            WordPoint { word, group: self.groups[at], position, from_subwords }
        };
        let known = (0..vectors.len()).filter(|&at| vectors[at].is_some());
        known.zip(Projection::Pca.project(&rows, 0)).map(point).collect()
    }
}

/// `groups-2.svg` for `groups.svg`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
