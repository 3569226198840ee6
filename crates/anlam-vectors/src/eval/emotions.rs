//! How well emoji's vectors follow the emotions that people read in them.

use std::path::{Path, PathBuf};

use anlam_eval::{Bootstrap, Correlations, Estimate, Listing, Observation, Score, correlation_p_value};
use anlam_io::input::{Row, parse_number};
use anlam_io::{Error, Result};
use anlam_kernels::{add_scaled, dot, normalize};
use anlam_text::{fold_to_ascii, lower};
use xxhash_rust::xxh3::xxh3_64;

use super::BenchmarkReader;
use super::files::name_of;

/// Plutchik's emotions in English and Turkish. Opposites are neighbours, so that `index ^ 1` finds one.
const EMOTIONS: [[&str; 2]; 8] = [
    ["anger", "kızgınlık"],
    ["fear", "korku"],
    ["anticipation", "beklenti"],
    ["surprise", "sürpriz"],
    ["joy", "sevinç"],
    ["sadness", "üzüntü"],
    ["trust", "güven"],
    ["disgust", "iğrenme"],
];
const ITEM_HEADINGS: [&str; 3] = ["emoji", "word", "kelime"];

/// Emoji, each rated for eight emotions.
#[derive(Debug)]
pub struct Emotions {
    /// The task's name in results.
    pub name: String,
    /// The file it was read from.
    pub file: PathBuf,
    /// Each emoji and its ratings, sorted so that the order of the lines does not change an interval.
    items: Vec<(String, [f64; 8])>,
}

impl BenchmarkReader<'_> {
    /// A table with a column of emoji and a column for each emotion.
    pub fn emotions(&self, file: &Path) -> Result<Emotions> {
        let rows = self.rows(file)?;
        let header = rows.iter().enumerate().find_map(|(at, row)| Some((at, columns(row)?)));
        let Some((header, (emoji, ratings))) = header else {
            let names = EMOTIONS.map(|[english, _]| english).join(", ");
            return Err(Error::content(file, format!("expected a header with the columns emoji, {names}")));
        };
        let read = |Row { fields, .. }: &Row| {
            let mut numbers = [0.0; 8];
            for (number, column) in numbers.iter_mut().zip(ratings) {
                *number = parse_number(fields.get(column)?)?;
            }
            // A number beyond the header may be the rest of one that a decimal comma split.
            let overflows = fields.iter().skip(rows[header].fields.len()).any(|extra| !extra.is_empty());
            let emoji = fields.get(emoji)?.trim();
            (!overflows && !emoji.is_empty()).then(|| (emoji.to_owned(), numbers))
        };
        let (mut items, mut skipped) = (Vec::new(), Vec::new());
        for row in rows[header + 1..].iter().filter(|row| row.fields != rows[header].fields) {
            match read(row) {
                Some(item) => items.push(item),
                None => skipped.push(row.line),
            }
        }
        self.account(file, items.len(), &skipped, "an emoji and a number for each of the eight emotions")?;
        items.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Emotions { name: name_of(file), file: file.to_owned(), items })
    }
}

/// The columns of the emoji and of each emotion, if `row` names them.
fn columns(row: &Row) -> Option<(usize, [usize; 8])> {
    let key = |name: &str| fold_to_ascii(&lower(name.trim()));
    let find =
        |names: &[&str]| row.fields.iter().position(|it| names.iter().any(|name| key(name) == key(it)));
    let ratings: Vec<_> = EMOTIONS.iter().map_while(|names| find(names)).collect();
    Some((ITEM_HEADINGS.iter().find_map(|name| find(&[name]))?, ratings.try_into().ok()?))
}

impl Emotions {
    /// The Turkish words that stand for the emotions.
    pub fn words() -> [&'static str; 8] {
        EMOTIONS.map(|[_, turkish]| turkish)
    }

    /// The rated emoji.
    pub fn emoji(&self) -> Vec<&str> {
        self.items.iter().map(|(emoji, _)| emoji.as_str()).collect()
    }

    fn bootstrap(&self, seed: u64) -> Bootstrap {
        Bootstrap::new(self.items.len(), xxh3_64(self.emoji().concat().as_bytes()), seed)
    }

    /// M1 and M2, from the unit vectors of [`Self::words`] and [`Self::emoji`]: how an emoji's rating correlates with
    /// its cosine to the emotion's word, and to that word minus its opposite.
    pub fn score(&self, words: &[Option<Vec<f32>>], emoji: &[Option<Vec<f32>>], seed: u64) -> Vec<Score> {
        let bootstrap = self.bootstrap(seed);
        let away_from_opposite = |emotion: usize| {
            let mut axis = words[emotion].clone()?;
            add_scaled(&mut axis, -1.0, words[emotion ^ 1].as_ref()?);
            normalize(&mut axis);
            Some(axis)
        };
        let measures = [("M1", words.to_vec()), ("M2", (0..8).map(away_from_opposite).collect())];
        let mut scores = Vec::new();
        for (measure, axes) in measures {
            let score = |(emotion, axis): (usize, &Option<Vec<f32>>)| {
                let observe = |(cluster, vector): (usize, &Option<Vec<f32>>)| {
                    let cosine = dot(vector.as_ref()?, axis.as_ref()?);
                    Some(Observation { values: [cosine.into(), self.items[cluster].1[emotion]], cluster })
                };
                let observations: Vec<_> = emoji.iter().enumerate().filter_map(observe).collect();
                let estimate = Correlations::new(&observations, &bootstrap).spearman;
                Score {
                    task: format!("{} {measure}", self.name),
                    category: Some(EMOTIONS[emotion][0].into()),
                    metric: "spearman".into(),
                    items: self.items.len(),
                    coverage: observations.len() as f64 / self.items.len() as f64,
                    p_value: estimate.value.map(|value| correlation_p_value(value, observations.len())),
                    estimate,
                    ..Score::default()
                }
            };
            let parts: Vec<_> = axes.iter().enumerate().map(score).collect();
            scores.push(mean_of(&parts));
            scores.extend(parts);
        }
        scores
    }

    /// M3: how the ratings of opposite emotions correlate. No model has a part in it.
    pub fn opposites(&self) -> Listing {
        let bootstrap = self.bootstrap(0);
        let row = |first: usize| {
            let observe = |(cluster, (_, ratings)): (usize, &(String, [f64; 8]))| Observation {
                values: [ratings[first], ratings[first + 1]],
                cluster,
            };
            let observations: Vec<_> = self.items.iter().enumerate().map(observe).collect();
            let spearman = Correlations::new(&observations, &bootstrap).spearman.value;
            vec![EMOTIONS[first][0].into(), EMOTIONS[first + 1][0].into(), spearman.into()]
        };
        Listing {
            model: "ratings".into(),
            task: format!("{} M3", self.name),
            title: "opposite emotions".into(),
            columns: ["emotion", "opposite", "spearman"].map(String::from).into(),
            rows: (0..8).step_by(2).map(row).collect(),
        }
    }
}

/// The mean over the emotions, which is undefined if any of them is.
fn mean_of(parts: &[Score]) -> Score {
    let sum: Option<f64> = parts.iter().map(|part| part.estimate.value).sum();
    Score {
        category: None,
        coverage: parts.iter().map(|part| part.coverage).sum::<f64>() / parts.len() as f64,
        p_value: None,
        estimate: Estimate { value: sum.map(|sum| sum / parts.len() as f64), ..Estimate::default() },
        ..parts[0].clone()
    }
}
