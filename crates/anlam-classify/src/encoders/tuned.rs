//! An encoder with the head that `transformers` gives it, tuned through a LoRA adapter or in full.

use std::io;

use anlam_io::{Checkpoint, ModelFile, ModelWriter, NewFolder};
use anlam_nn::encoder::{
    Batch, Encoder, Learned, LearnedHeader, LoraSettings, Pin, Purpose, Setup, Tuning, Window,
};
use anlam_nn::ops::{Bags, combine};
use anlam_nn::train::Schedule;
use anlam_nn::{Backend, Matrix, Pass};
use anlam_vectors::Card;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{BALANCE, BaseEncoder};
use crate::calibration::HeldOut;
use crate::course::{Course, Reading};
use crate::trainer::Lesson;
use crate::{ClassifierOptions, Method, Result, Surroundings, Targets};

const BATCH_TEXTS: usize = 16;
/// A small lesson gets more epochs, up to the second number, until it makes this many steps.
const FEWEST_STEPS: [usize; 2] = [600, 30];
/// Each held-out text is run after every epoch.
const MOST_HELD_OUT: usize = 1500;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    encoder: Pin,
    learned: LearnedHeader,
}

pub(crate) struct Tuned {
    /// With all that was learned merged in.
    pub encoder: Encoder,
    pub base: BaseEncoder,
    learned: Learned,
    backend: Backend,
}

/// Each text's windows; none if it has no tokens.
struct Windows<'a> {
    encoder: &'a Encoder,
    texts: Vec<Vec<Window>>,
}

impl<'a> Windows<'a> {
    fn new(encoder: &'a Encoder, texts: &[&str]) -> Result<Self> {
        let cut = |text: &&str| -> Result<_> {
            let ids = if text.trim().is_empty() { Vec::new() } else { encoder.tokenizer.fed_ids(text)? };
            Ok(if ids.is_empty() { Vec::new() } else { encoder.tokenizer.windows(&ids) })
        };
        Ok(Self { encoder, texts: texts.par_iter().map(cut).collect::<Result<_>>()? })
    }
}

impl Reading for Windows<'_> {
    fn length(&self, text: usize) -> usize {
        self.texts[text].iter().map(|window| window.ids.len()).sum()
    }

    /// A long text's scores are the mean of its windows'.
    fn forward(&self, pass: &mut Pass, texts: &[usize]) -> anlam_nn::Result<Matrix> {
        let batch: Batch = texts.iter().flat_map(|&text| &self.texts[text]).collect();
        let states = self.encoder.last_states(pass, &batch)?;
        let scores = self.encoder.scores(pass, states, &batch.spans)?;
        let (mut means, mut start) = (Bags::default(), 0);
        for windows in texts.iter().map(|&text| self.texts[text].len()) {
            means.push_mean(start..start + windows);
            start += windows;
        }
        combine(pass, &scores, means)
    }
}

fn lora_settings(options: &ClassifierOptions, base: &BaseEncoder) -> Result<LoraSettings> {
    // Alpha does not grow with the rank: twice the alpha acts as twice the rate, at which XLM-R can collapse.
    let usual = LoraSettings::default();
    let settings = LoraSettings {
        r: options.rank.unwrap_or(usual.r),
        lora_alpha: options.alpha.unwrap_or(usual.lora_alpha),
        ..usual
    };
    Ok(match options.targets.unwrap_or_default() {
        Targets::QueryValue => settings,
        Targets::All => settings.on_every_projection(&base.folder)?,
    })
}

impl Tuned {
    /// The encoder `base` with what was `learned` over it. With no `labels`, it has those that were saved.
    pub fn open(base: BaseEncoder, learned: Learned, labels: &[String], backend: &Backend) -> Result<Self> {
        let adapter = learned.adapter(labels);
        let setup = Setup {
            purpose: Purpose::Texts,
            labels: labels.to_vec(),
            adapter: adapter.as_ref(),
            ..Setup::default()
        };
        let (encoder, pin) = base.open(setup, backend)?;
        Ok(Self { encoder, base: BaseEncoder { pin, ..base }, learned, backend: backend.clone() })
    }

    pub fn train(
        lesson: &Lesson,
        base: &BaseEncoder,
        backend: &Backend,
        card: &mut Card,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<(Self, Vec<HeldOut>)> {
        let Lesson { examples, labels, options, seed, .. } = *lesson;
        let (tuning, rate) = if options.method == Method::Lora {
            let settings = lora_settings(options, base)?;
            card.settings.extend([
                ("rank".into(), json!(settings.r)),
                ("alpha".into(), json!(settings.lora_alpha)),
                ("targets".into(), json!(options.targets.unwrap_or_default())),
            ]);
            (Tuning::Lora(settings), 5e-4)
        } else {
            (Tuning::Full, 3e-5)
        };
        let setup =
            Setup { purpose: Purpose::Texts, labels: labels.to_vec(), tuning, seed, ..Setup::default() };
        let (encoder, pin) = base.open(setup, backend)?;
        let [steps, most_epochs] = FEWEST_STEPS;
        let schedule = Schedule {
            epochs: (steps * BATCH_TEXTS).div_ceil(examples.len()).clamp(3, most_epochs),
            batch: BATCH_TEXTS,
            rate,
            warmup: 0.06,
            patience: usize::MAX,
            ..Schedule::default()
        };
        let course = Course {
            lesson,
            backend,
            reading: Windows::new(&encoder, &lesson.texts())?,
            weights: encoder.weights(),
            balance: BALANCE,
            schedule,
            most_held_out: MOST_HELD_OUT,
        };
        let held_out = course.run(card, checkpoint, pin.fingerprint)?;
        let learned = Learned::of_encoder(&encoder)?;
        drop(encoder);
        Ok((Self::open(base.clone(), learned, labels, backend)?, held_out))
    }

    pub fn method(&self) -> Method {
        if self.learned.lora.is_some() { Method::Lora } else { Method::Full }
    }

    pub fn scores(&self, texts: &[&str]) -> Result<Vec<Option<Vec<f32>>>> {
        let all: Vec<_> = (0..texts.len()).collect();
        let scores = Windows::new(&self.encoder, texts)?.scores(&self.backend, &all)?;
        if !scores.iter().flatten().flatten().all(|score| score.is_finite()) {
            return Err(anlam_nn::Error::NotFinite.into());
        }
        Ok(scores)
    }

    /// Writes it as PEFT saves an adapter, or as `transformers` saves a whole model.
    pub fn export(&self, folder: &NewFolder) -> Result<()> {
        let Some(settings) = self.learned.lora.clone() else { return Ok(self.encoder.save(folder)?) };
        let adapter = self.learned.adapter(self.encoder.labels());
        let setup = Setup {
            purpose: Purpose::Texts,
            tuning: Tuning::Lora(settings),
            adapter: adapter.as_ref(),
            ..Setup::default()
        };
        let (unmerged, pin) = self.base.open(setup, &Backend::plain_cpu())?;
        Ok(unmerged.save_adapter(folder, &pin.name, pin.commit.as_deref())?)
    }

    pub fn read(file: &ModelFile, labels: &[String], around: &Surroundings) -> Result<Self> {
        let Header { encoder, learned } = file.header(crate::KIND)?;
        Self::open((around.encoder)(&encoder)?, Learned::read(file, learned)?, labels, &around.backend)
    }

    pub fn write(&self, save: impl FnOnce(ModelWriter, Header) -> io::Result<()>) -> io::Result<()> {
        let mut writer = ModelWriter::default();
        let learned = self.learned.write(&mut writer);
        save(writer, Header { encoder: self.base.pin.clone(), learned })
    }
}
