//! What a user can ask of the trainer, and each method's defaults.

use anlam_nn::encoder::LoraSettings;
use anlam_nn::train::{Restart, Schedule};

use crate::network::{Method, Shape};
use crate::{Error, Form, Result};

/// The choices for training. What is left out takes the method's default.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct TrainingOptions {
    /// The kind of tagger
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub method: Method,
    /// Passes over the sentences; for context, with the encoder frozen [default: by their number]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub epochs: Option<u16>,
    /// The peak learning rate [default: 0.004; 0.002 for window, 0.01 for bilstm]
    #[arg(long)]
    pub rate: Option<f32>,
    /// Units of the context layer, in each direction [default: 128; 300 for window, 16 for bilstm]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub hidden: Option<u16>,
    /// The share of units dropped in training [default: 0.35; 0.2 for window, 0 for bilstm]
    #[arg(long, value_name = "SHARE")]
    pub dropout: Option<f32>,
    /// For window: the words in a window, an odd number [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=21))]
    pub window: Option<u8>,
    /// For window: pool the windows of the whole sentence
    #[arg(long)]
    pub whole_sentence: bool,
    /// For context: further passes that tune the encoder with LoRA; 0 leaves it frozen [default: by size]
    #[arg(long, value_name = "N")]
    pub tuned_epochs: Option<u16>,
    /// For context: write tags and lemmas with attention decoders, in place of choosing them with heads
    #[arg(long, value_enum, value_name = "FORM", ignore_case = true)]
    pub decoder: Option<Form>,
    /// Decides the first weights, the order of the sentences and dropout.
    #[arg(skip)]
    pub seed: u64,
}

/// Tuning an encoder starts again at this share of the learning rate.
const TUNING_RATE: f32 = 0.25;

/// The adapter that tunes an encoder: every projection of every layer.
pub(super) fn lora() -> LoraSettings {
    LoraSettings {
        r: 16,
        lora_alpha: 16.0,
        lora_dropout: 0.0,
        target_modules: ".*".into(),
        ..LoraSettings::default()
    }
}

impl TrainingOptions {
    /// Fails if options contradict each other or are out of range.
    pub fn check(&self) -> Result<()> {
        let problems = [
            (
                self.method != Method::Window && (self.window.is_some() || self.whole_sentence),
                "--window and --whole-sentence need --method window",
            ),
            (
                self.method != Method::Context && (self.tuned_epochs.is_some() || self.decoder.is_some()),
                "--tuned-epochs and --decoder need --method context",
            ),
            (
                self.window.is_some_and(|window| window.is_multiple_of(2)),
                "--window must be odd, so that its word is in the middle",
            ),
            (
                self.dropout.is_some_and(|dropout| !(0.0..1.0).contains(&dropout)),
                "--dropout must be at least 0 and below 1",
            ),
            (self.rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())), "--rate must be above 0"),
        ];
        problems
            .into_iter()
            .find(|problem| problem.0)
            .map_or(Ok(()), |problem| Err(Error::Setting(problem.1.to_owned())))
    }

    /// The network and the schedule for a training set of this many words, and an encoder that `is_tunable`.
    pub(crate) fn resolve(&self, words: usize, is_tunable: bool) -> (Shape, Schedule) {
        // The epochs that 100,000 words get. Fewer words get more, though not in proportion.
        let by_size = |epochs: f32, most: f32| {
            (epochs * (1e5 / words.max(1) as f32).powf(0.4)).clamp(epochs / 2.0, most).round() as usize
        };
        let (epochs, rate, hidden, dropout) = match (self.method, self.decoder) {
            (Method::Fast, _) => (by_size(18.0, 100.0), 0.004, 128, 0.35),
            (Method::Context, None) => (by_size(8.0, 60.0), 0.004, 128, 0.35),
            (Method::Context, Some(_)) => (by_size(8.0, 60.0), 0.004, 64, 0.2),
            (Method::Window, _) => (10, 0.002, 300, 0.2),
            (Method::Bilstm, _) => (10, 0.01, 16, 0.0),
        };
        let if_rich = |size: usize| if self.method.is_rich() { size } else { 0 };
        let shape = Shape {
            method: self.method,
            feature_dim: if self.method.is_rich() { 48 } else { 16 },
            word_dim: if_rich(256),
            hidden: self.hidden.map_or(hidden, usize::from),
            layers: if self.decoder.is_some() { 0 } else { 1 + if_rich(1) },
            window: self.window.map_or(3, usize::from),
            whole_sentence: self.whole_sentence,
            tag_dim: if self.decoder.is_some() { 0 } else { if_rich(64) },
            option_dim: if_rich(48),
            dropout: self.dropout.unwrap_or(dropout),
            decoder: self.decoder,
        };
        let epochs = self.epochs.map_or(epochs, usize::from);
        let tuned = self.tuned_epochs.map_or(
            if self.method == Method::Context && is_tunable { by_size(3.5, 10.0) } else { 0 },
            usize::from,
        );
        let schedule = Schedule {
            epochs: epochs + tuned,
            batch: (words / 60).clamp(32, if self.method == Method::Context { 400 } else { 800 }),
            rate: self.rate.unwrap_or(rate),
            weight_decay: 0.05,
            patience: if tuned > 0 { 3 } else { (2 * epochs / 3).max(5) },
            restart: (tuned > 0).then_some(Restart { epoch: epochs, rate_share: TUNING_RATE }),
            seed: self.seed,
            ..Schedule::default()
        };
        (shape, schedule)
    }
}
