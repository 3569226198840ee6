//! An ELMo's sizes, and the presets that a user chooses them by.

use serde::{Deserialize, Serialize};

use crate::encoder::pretrain::{Pace, Preset};
use crate::{Error, Result};

/// The published model's convolutions: each one's width, and its number of filters.
const FILTERS: [[usize; 2]; 7] = [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]];

/// An ELMo's sizes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The length of a character's vector.
    pub character_dim: usize,
    /// The most characters of a word that are read, its two markers included.
    pub longest_word: usize,
    /// Each convolution's width, and its number of filters.
    pub filters: Vec<[usize; 2]>,
    /// Whether tanh follows the convolutions, in place of ReLU.
    pub tanh: bool,
    /// The number of highway layers.
    pub highways: usize,
    /// The length of a listed word's own vector; 0 for none.
    pub word_dim: usize,
    /// The number of LSTM layers in each direction.
    pub layers: usize,
    /// The cells of each.
    pub cells: usize,
    /// The length of one direction's state.
    pub projection: usize,
    /// The bound of a cell; 0 for none.
    pub cell_clip: f32,
    /// The bound of a state; 0 for none.
    pub projection_clip: f32,
    /// The dropout around the LSTM layers.
    pub dropout: f32,
}

impl Shape {
    pub(super) fn of(preset: Preset) -> Self {
        let (widths, highways, cells, projection) = match preset {
            Preset::Tiny => (3, 1, 128, 64),
            Preset::Mini => (5, 1, 512, 128),
            Preset::Small => (6, 1, 2048, 256),
            Preset::Base => (7, 2, 4096, 512),
        };
        Self {
            character_dim: 16,
            longest_word: 50,
            filters: FILTERS[..widths].to_vec(),
            tanh: false,
            highways,
            word_dim: 0,
            layers: 2,
            cells,
            projection,
            cell_clip: 3.0,
            projection_clip: 3.0,
            dropout: 0.1,
        }
    }

    /// What is wrong with sizes that were read from a file. The limits keep products of them from overflowing.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let sizes = [self.character_dim, self.layers, self.cells, self.projection, self.filters.len()];
        let optional = [self.word_dim, self.highways].map(|size| size.max(1));
        if !sizes
            .iter()
            .chain(&optional)
            .chain(self.filters.as_flattened())
            .all(|size| (1..1 << 20).contains(size))
        {
            return Err("one of its sizes is 0, or far too large");
        }
        if !(3..=1000).contains(&self.longest_word)
            || self.filters.iter().any(|filter| filter[0] > self.longest_word)
        {
            return Err("its longest word must be from 3 to 1000 characters, and as long as every filter");
        }
        Ok(())
    }
}

/// The size of a new ELMo.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ElmoOptions {
    /// The size, in cells and projection: 128 and 64, 512 and 128, 2048 and 256, or the paper's 4096 and 512
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub preset: Preset,
    /// The cells of each LSTM [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=16384))]
    pub cells: Option<u16>,
    /// The length of one direction's state; a word's vector has twice as many numbers [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub projection: Option<u16>,
    /// The most words that it learns to predict; it reads any word [default: 10000, 50000, 200000 or 800000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(3..=10_000_000))]
    pub vocabulary: Option<u32>,
    /// The words drawn for the sampled softmax [default: 256, 1024, 4096 or 8192]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub samples: Option<u16>,
    /// The share of units dropped in training [default: 0.1]
    #[arg(long, value_name = "SHARE")]
    pub dropout: Option<f32>,
}

impl ElmoOptions {
    /// The model that they name.
    pub fn shape(&self) -> Result<Shape> {
        let usual = Shape::of(self.preset);
        let dropout = self.dropout.unwrap_or(usual.dropout);
        if !(0.0..1.0).contains(&dropout) {
            return Err(Error::Setting("--dropout must be at least 0 and below 1".into()));
        }
        let cells = self.cells.map_or(usual.cells, usize::from);
        Ok(Shape {
            cells,
            projection: self.projection.map_or(usual.projection, usize::from),
            dropout,
            ..usual
        })
    }

    /// The most words to predict, how many of them to draw, and the pace.
    pub(super) fn lessons(&self) -> (usize, usize, Pace) {
        let (vocabulary, samples, batch, rate) = match self.preset {
            Preset::Tiny => (10_000, 256, 512, 8e-3),
            Preset::Mini => (50_000, 1024, 1024, 4e-3),
            Preset::Small => (200_000, 4096, 4096, 2e-3),
            Preset::Base => (800_000, 8192, 8192, 1e-3),
        };
        let vocabulary = self.vocabulary.map_or(vocabulary, |size| size as usize);
        (vocabulary, self.samples.map_or(samples, usize::from), Pace { batch, rate })
    }
}
