//! The tokens that a masked language model would put in a text's gaps.

use serde::Serialize;

use super::Encoder;
use crate::{Backend, Error, Matrix, Pass, Result, Spans};

/// Every model's way of writing a gap is taken for the model's own.
const GAPS: [&str; 2] = ["[MASK]", "<mask>"];

/// A token for a gap.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Filler {
    /// Its text.
    pub token: String,
    /// Its probability.
    pub score: f32,
}

impl Encoder {
    /// The `count` likeliest tokens for each gap of `text`. The encoder must have been opened for masked tokens.
    pub fn fill_masks(&self, backend: &Backend, text: &str, count: usize) -> Result<Vec<Vec<Filler>>> {
        let (mask, mask_id) = self
            .tokenizer
            .mask()
            .ok_or_else(|| Error::content(&self.folder, "its tokenizer has no mask token"))?;
        let text = GAPS.iter().fold(text.to_owned(), |text, gap| text.replace(gap, mask));
        let ids = self.tokenizer.fed_ids(&text)?;
        if ids.iter().filter(|&&id| id == mask_id).count() < text.matches(mask).count() {
            let problem = "this model never sees inside a mention or an address; put a space before the gap";
            return Err(Error::Setting(problem.into()));
        }
        let mut windows = self.tokenizer.windows(&ids);
        windows.retain(|window| window.ids[window.kept.clone()].contains(&mask_id));
        if windows.is_empty() {
            return Err(Error::Setting(format!("the text has no gap to fill; write one as {}", GAPS[0])));
        }
        let hidden = self.config.hidden;
        let gaps = self.read_windows(backend, &windows, &[self.config.layers], |index, states| {
            let places = windows[index].kept.clone().filter(|&place| windows[index].ids[place] == mask_id);
            places.flat_map(|place| &states[place * hidden..][..hidden]).copied().collect::<Vec<_>>()
        })?;
        let scores = self.scores(
            &mut Pass::inference(backend),
            Matrix::new(gaps.concat(), hidden),
            &Spans::default(),
        )?;
        let best = |scores: &mut [f32]| {
            if !anlam_kernels::math::softmax(scores).is_finite() {
                return Err(Error::NotFinite);
            }
            let mut ids: Vec<usize> = (0..scores.len()).collect();
            ids.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            Ok(ids
                .into_iter()
                .take(count)
                .map(|id| Filler { token: self.tokenizer.text(id as u32), score: scores[id] })
                .collect())
        };
        scores.to_floats()?.into_vec().chunks_exact_mut(scores.columns()).map(best).collect()
    }
}
