//! A random forest over what other classifiers say of a text, and over its matches with a word list.

mod folds;
mod forest;
mod word_list;

use std::io;
use std::sync::Arc;

use anlam_io::{Checkpoint, ModelFile, ModelWriter, Unit};
use anlam_kernels::math::softmax;
use anlam_vectors::Card;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::calibration::HeldOut;
use crate::encoders::BALANCE;
use crate::trainer::Lesson;
use crate::{Classifier, Result, Surroundings, Trainer};
use folds::{FOLDS, out_of_fold};
use forest::{Forest, Sample};
pub use word_list::WordList;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    members: usize,
    bases: usize,
    words: Option<WordList>,
}

pub(crate) struct Ensemble {
    /// Trained with it, on its labels.
    members: Vec<Classifier>,
    /// Trained before it, on any labels.
    bases: Vec<Arc<Classifier>>,
    words: Option<WordList>,
    forest: Forest,
}

/// For each text, each label's probability.
type Opinions = Vec<Vec<f32>>;

/// What the forest sees of each text: every opinion, the members' consensus, and the word list's features.
fn features(
    texts: &[&str],
    members: &[Opinions],
    bases: &[Arc<Classifier>],
    words: Option<&WordList>,
) -> Result<Opinions> {
    let bases: Vec<_> = bases.iter().map(|base| base.opinions(texts)).collect::<Result<_>>()?;
    let row = |(index, text): (usize, &&str)| {
        // A tree compares one feature at a time, so it could not add opinions up by itself.
        let mut consensus = vec![0.0; members[0][index].len()];
        for opinion in members.iter().map(|member| &member[index]) {
            let shares = opinion.iter().map(|probability| probability.max(1e-6).ln() / members.len() as f32);
            consensus.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
        }
        softmax(&mut consensus);
        let opinions = members.iter().chain(&bases).flat_map(|opinions| &opinions[index]).copied();
        opinions.chain(consensus).chain(words.into_iter().flat_map(|words| words.features(text))).collect()
    };
    Ok(texts.par_iter().enumerate().map(row).collect())
}

fn logarithms(probabilities: Vec<f32>) -> Vec<f32> {
    probabilities.into_iter().map(f32::ln).collect()
}

impl Ensemble {
    pub fn train(
        lesson: &Lesson,
        trainer: &Trainer,
        card: &mut Card,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let Lesson { examples, labels, options, seed, run, .. } = *lesson;
        let (settings, bases, words) =
            (options.member_options(), trainer.bases.clone(), trainer.words.clone());
        card.settings.insert("members".into(), settings.iter().map(|member| json!(member.method)).collect());
        let progress =
            run.progress("training", Some((settings.len() * (FOLDS + 1)) as u64), Unit::Items("members"));
        let opinions = out_of_fold(lesson, trainer, &settings, checkpoint, &progress)?;
        let train = |options| {
            trainer.train(examples, labels, options, None, &run.quiet()).inspect(|_| progress.advance(1))
        };
        let members = settings.iter().map(train).collect::<Result<_>>()?;
        let sample = |(features, example): (_, &&crate::Example)| Sample {
            features,
            class: example.class,
            weight: lesson.weights[example.class].powf(BALANCE),
            group: example.group,
        };
        let rows = features(&lesson.texts(), &opinions, &bases, words.as_ref())?;
        let samples: Vec<_> = rows.into_iter().zip(examples).map(sample).collect();
        let (forest, unseen) = Forest::train(&samples, labels.len(), seed);
        let held_out = unseen.into_iter().map(logarithms).zip(examples.iter().map(|example| example.class));
        Ok((Self { members, bases, words, forest }, held_out.collect()))
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        let members: Vec<_> =
            self.members.iter().map(|member| member.opinions(texts)).collect::<Result<_>>()?;
        let score = |(features, text): (&Vec<f32>, &&str)| {
            (!text.trim().is_empty()).then(|| logarithms(self.forest.probabilities(features)))
        };
        let rows = features(texts, &members, &self.bases, self.words.as_ref())?;
        Ok(rows.par_iter().zip(texts).map(score).collect())
    }

    /// Every classifier within it.
    pub fn parts(&self) -> impl Iterator<Item = &Classifier> {
        self.members.iter().chain(self.bases.iter().map(Arc::as_ref))
    }

    pub fn read(file: &ModelFile, classes: usize, around: &Surroundings) -> Result<Self> {
        let Header { members, bases, words } = file.header(crate::KIND)?;
        let open = |index| Classifier::from_file(file.nested(&format!("parts.{index}"))?, around);
        let bases = (members..members.saturating_add(bases)).map(|index| open(index).map(Arc::new));
        let (members, bases): (Vec<_>, Vec<_>) =
            ((0..members).map(open).collect::<Result<_>>()?, bases.collect::<Result<_>>()?);
        if members.is_empty() || members.iter().any(|member| member.labels().len() != classes) {
            return Err(file.damaged("its members have other labels").into());
        }
        let features = (members.len() + 1) * classes
            + bases.iter().map(|base| base.labels().len()).sum::<usize>()
            + words.as_ref().map_or(0, |_| word_list::FEATURES);
        Ok(Self { forest: Forest::read(file, features, classes)?, members, bases, words })
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter, Header) -> io::Result<()>) -> io::Result<()> {
        let bytes = |part: &Classifier| {
            let mut file = Vec::new();
            part.write(&mut file).map(|()| file)
        };
        let files: Vec<_> = self.parts().map(bytes).collect::<io::Result<_>>()?;
        let mut writer = ModelWriter::default();
        files.iter().enumerate().for_each(|(index, file)| writer.array(&format!("parts.{index}"), file));
        self.forest.write(&mut writer);
        save(
            writer,
            Header { members: self.members.len(), bases: self.bases.len(), words: self.words.clone() },
        )
    }
}
