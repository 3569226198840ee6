//! Teaches a network to label texts, and holds some back to stop by and to calibrate on.

use std::hash::Hash;

use anlam_eval::{ClassScorer, Decision};
use anlam_io::Checkpoint;
use anlam_kernels::math::best;
use anlam_nn::ops::{Choice, cross_entropy};
use anlam_nn::train::{Example, Schedule, Task, train};
use anlam_nn::{Backend, Matrix, Pass, Weight, map_chunks};
use anlam_vectors::Card;
use xxhash_rust::xxh3::Xxh3;

use crate::Result;
use crate::calibration::HeldOut;
use crate::trainer::Lesson;

/// One text in this many chooses the best epoch and calibrates it.
const DEV_PARTS: usize = 10;
/// With fewer texts than this, none can be spared.
const FEWEST_FOR_DEV: usize = 200;

/// Texts as one network reads them, each by its number.
pub(crate) trait Reading: Sync {
    /// The work that a text takes, in rows; 0 if the network sees nothing in it.
    fn length(&self, text: usize) -> usize;

    /// A row of scores for each of `texts`, none of which has the length 0.
    fn forward(&self, pass: &mut Pass, texts: &[usize]) -> anlam_nn::Result<Matrix>;

    /// The scores of each of `texts` that the network sees something in.
    fn scores(&self, backend: &Backend, texts: &[usize]) -> anlam_nn::Result<Vec<Option<Vec<f32>>>> {
        let filled: Vec<_> = texts.iter().copied().filter(|&text| self.length(text) > 0).collect();
        let chunks = map_chunks(backend, filled.iter().map(|&text| self.length(text)), |pass, range| {
            let scores = self.forward(pass, &filled[range])?;
            Ok(scores.to_floats()?.chunks_exact(scores.columns()).map(<[f32]>::to_vec).collect::<Vec<_>>())
        })?;
        let mut rows = chunks.into_iter().flatten();
        Ok(texts.iter().map(|&text| if self.length(text) > 0 { rows.next() } else { None }).collect())
    }
}

/// How one network learns a lesson.
pub(crate) struct Course<'a, R> {
    pub lesson: &'a Lesson<'a>,
    pub backend: &'a Backend,
    /// The lesson's texts.
    pub reading: R,
    pub weights: &'a [Weight],
    /// The power that the classes' weights are raised to.
    pub balance: f32,
    /// Its `batch` counts texts. The lesson's options replace its epochs, rate and batch.
    pub schedule: Schedule,
    /// The most texts to hold back.
    pub most_held_out: usize,
}

impl<R: Reading> Course<'_, R> {
    /// Trains the weights, notes the schedule on the `card`, and returns the scores of the texts held back.
    /// A checkpoint is resumed only if its card, its examples and the `inputs` besides them are the same.
    pub fn run(
        &self,
        card: &mut Card,
        mut checkpoint: Option<&mut Checkpoint>,
        inputs: impl Hash,
    ) -> Result<Vec<HeldOut>> {
        let Lesson { examples, options, seed, run, .. } = *self.lesson;
        let parts = self.lesson.parts(DEV_PARTS.max(examples.len().div_ceil(self.most_held_out)));
        let (dev, texts): (Vec<_>, Vec<_>) = (0..examples.len())
            .filter(|&text| self.reading.length(text) > 0)
            .partition(|&text| parts[text] == 0 && examples.len() >= FEWEST_FOR_DEV);
        if texts.is_empty() {
            return Err(crate::Error::NothingKnown);
        }
        let rows: usize = texts.iter().map(|&text| self.reading.length(text)).sum();
        let batch = options.batch.unwrap_or(self.schedule.batch);
        let schedule = Schedule {
            epochs: options.documents.epochs.unwrap_or(self.schedule.epochs),
            rate: options.documents.rate.map_or(self.schedule.rate, |rate| rate as f32),
            batch: rows.div_ceil(texts.len()).saturating_mul(batch),
            seed,
            ..self.schedule
        };
        card.settings.extend([
            ("epochs".into(), schedule.epochs.into()),
            ("rate".into(), schedule.rate.to_string().parse::<f64>().ok().into()),
            ("batch".into(), batch.into()),
            ("seed".into(), seed.into()),
        ]);
        if let Some(checkpoint) = &mut checkpoint {
            let mut fingerprint = Xxh3::new();
            (examples, inputs).hash(&mut fingerprint);
            checkpoint.identify(card.settings.clone(), fingerprint.digest());
        }
        let task = Learning { course: self, texts, dev };
        let epochs = train(&task, self.backend, &schedule, checkpoint, run)?;
        let dev_scores: Vec<_> = epochs.iter().filter_map(|epoch| epoch.dev_score).collect();
        card.scores.insert("loss".into(), epochs.iter().map(|epoch| epoch.loss).collect());
        card.scores.extend((!dev_scores.is_empty()).then(|| ("dev macro f1".into(), dev_scores.into())));
        let held_out = task.held_out()?;
        if held_out.len() > 1 && held_out.iter().all(|text| best(&text.0) == best(&held_out[0].0)) {
            run.note("every held-out text gets the same label, so little was learned; try another --rate");
        }
        Ok(held_out)
    }
}

struct Learning<'a, R> {
    course: &'a Course<'a, R>,
    texts: Vec<usize>,
    dev: Vec<usize>,
}

impl<R: Reading> Learning<'_, R> {
    fn held_out(&self) -> anlam_nn::Result<Vec<HeldOut>> {
        let Course { lesson, backend, reading, .. } = self.course;
        let classes = self.dev.iter().map(|&text| lesson.examples[text].class);
        Ok(reading.scores(backend, &self.dev)?.into_iter().flatten().zip(classes).collect())
    }
}

impl<R: Reading> Task for Learning<'_, R> {
    fn weights(&self) -> Vec<Weight> {
        self.course.weights.to_vec()
    }

    fn examples(&self, _epoch: usize) -> Vec<Example> {
        self.texts.iter().map(|&index| Example { index, rows: self.course.reading.length(index) }).collect()
    }

    fn loss(&self, pass: &mut Pass, examples: &[Example]) -> anlam_nn::Result<(Matrix, usize)> {
        let Course { lesson, reading, balance, .. } = self.course;
        let texts: Vec<_> = examples.iter().map(|example| example.index).collect();
        let scores = reading.forward(pass, &texts)?;
        let choice = |(row, &text): (usize, &usize)| {
            let class = lesson.examples[text].class;
            Choice { weight: lesson.weights[class].powf(*balance), ..Choice::row(&scores, row, class) }
        };
        let choices: Vec<_> = texts.iter().enumerate().map(choice).collect();
        Ok((cross_entropy(pass, &scores, &choices, 0.0)?, texts.len()))
    }

    fn dev_score(&self) -> anlam_nn::Result<Option<f64>> {
        let decision =
            |(scores, gold): HeldOut| Decision { gold, predicted: best(&scores), confidence: 1.0, group: 0 };
        let decisions: Vec<_> = self.held_out()?.into_iter().map(decision).collect();
        let classes = self.course.lesson.weights.len();
        Ok((!decisions.is_empty()).then(|| ClassScorer::plain(&decisions, classes)[0]))
    }
}
