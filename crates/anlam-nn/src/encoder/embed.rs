//! Vectors for texts, and for words in their context.

use std::ops::Range;

use rayon::prelude::*;

use super::pooling::{Pool, Recipe};
use super::{Batch, Encoder, Pieces, Pooling, Window};
use crate::{Backend, Error, Matrix, Pass, Result, Spans, map_chunks};

/// Pools one layer of a transformer.
pub(super) struct TransformerEmbedder<'a> {
    encoder: &'a Encoder,
    backend: &'a Backend,
    layer: usize,
    pooling: Option<Pooling>,
    /// The model's own way, unless a layer or a pooling was chosen.
    recipe: Option<&'a Recipe>,
}

impl Encoder {
    fn recipe(&self) -> Result<&Recipe> {
        if let Some(recipe) = self.recipe.get() {
            return Ok(recipe);
        }
        let recipe = Recipe::read(&self.folder, self.config.hidden)?;
        Ok(self.recipe.get_or_init(|| recipe))
    }

    /// Runs the windows of some texts, and returns what `read` makes of each window's states at `layers`. Those
    /// come with a row for each token, and the layers side by side.
    pub fn read_windows<T: Send>(
        &self,
        backend: &Backend,
        windows: &[Window],
        layers: &[usize],
        read: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let chunks = map_chunks(backend, windows.iter().map(|window| window.ids.len()), |pass, chunk| {
            let batch: Batch = windows[chunk.clone()].iter().collect();
            let states = self.states(pass, &batch, layers)?;
            let (states, width) =
                (crate::ops::join(pass, &states)?.to_floats()?, layers.len() * self.config.hidden);
            if !anlam_kernels::dot(&states, &states).is_finite() {
                return Err(Error::NotFinite);
            }
            Ok(chunk
                .zip(batch.spans.iter())
                .map(|(index, rows)| read(index, &states[rows.start * width..rows.end * width]))
                .collect::<Vec<_>>())
        })?;
        Ok(chunks.into_iter().flatten().collect())
    }
}

impl<'a> TransformerEmbedder<'a> {
    pub fn new(
        encoder: &'a Encoder,
        backend: &'a Backend,
        layer: usize,
        pooling: Option<Pooling>,
    ) -> Result<Self> {
        let is_own_way = layer == encoder.config.layers && pooling.is_none();
        let recipe = is_own_way.then(|| encoder.recipe()).transpose()?;
        Ok(Self { encoder, backend, layer, pooling, recipe })
    }

    pub fn text_dim(&self) -> usize {
        self.recipe.and_then(Recipe::dim).unwrap_or(self.encoder.config.hidden)
    }

    /// All the windows of texts with these ids, and which of them belong to each text.
    fn cut<'i>(&self, texts: impl Iterator<Item = &'i Vec<u32>>) -> (Vec<Window>, Spans) {
        let windows: Vec<_> = texts.map(|ids| self.encoder.tokenizer.windows(ids)).collect();
        let owners = Spans::from_lengths(windows.iter().map(Vec::len));
        (windows.into_iter().flatten().collect(), owners)
    }

    pub fn texts(&self, texts: &[&str]) -> Result<Vec<f32>> {
        let ids: Vec<_> =
            texts.par_iter().map(|text| self.encoder.tokenizer.fed_ids(text)).collect::<Result<_>>()?;
        let ((windows, owners), hidden) = (self.cut(ids.iter()), self.encoder.config.hidden);
        let pooling = self.pooling.or(self.recipe.map(|recipe| recipe.pooling)).unwrap_or_default();
        let ends: Vec<_> = owners
            .iter()
            .flat_map(|own| own.clone().map(move |index| [index == own.start, index + 1 == own.end]))
            .collect();
        let pools = self.encoder.read_windows(self.backend, &windows, &[self.layer], |index, states| {
            let (Window { ids, kept }, [is_first, is_last]) = (&windows[index], ends[index]);
            let (mut pool, state) =
                (Pool::new(pooling, hidden), |place: usize| &states[place * hidden..][..hidden]);
            if pooling == Pooling::Cls && !ids.is_empty() {
                pool.add(state(0), if is_first && is_last { 1.0 } else { kept.len() as f32 });
            } else {
                // The special tokens count once, as they would in a sequence that held the whole text.
                let places =
                    if is_first { 0 } else { kept.start }..if is_last { ids.len() } else { kept.end };
                places.for_each(|place| pool.add(state(place), 1.0));
            }
            pool
        })?;
        let (mut pools, mut pooled) = (pools.into_iter(), Vec::with_capacity(texts.len() * hidden));
        for own in owners.iter() {
            let mut pool = Pool::new(pooling, hidden);
            pools.by_ref().take(own.len()).for_each(|part| pool.merge(part));
            pooled.extend(pool.finish());
        }
        let Some(recipe) = self.recipe else { return Ok(pooled) };
        recipe.finish(&mut Pass::inference(self.backend), Matrix::new(pooled, hidden))
    }

    pub fn words(&self, texts: &[&str], words: &[Vec<Range<usize>>]) -> Result<Vec<f32>> {
        let cut = |(text, words): (&&str, &Vec<_>)| self.encoder.tokenizer.pieces(text, words);
        let pieces: Vec<Pieces> = texts.par_iter().zip(words).map(cut).collect::<Result<_>>()?;
        let ((windows, owners), hidden) =
            (self.cut(pieces.iter().map(|pieces| &pieces.ids)), self.encoder.config.hidden);
        let keep = |index: usize, states: &[f32]| {
            states[windows[index].kept.start * hidden..windows[index].kept.end * hidden].to_vec()
        };
        let kept = self.encoder.read_windows(self.backend, &windows, &[self.layer], keep)?;
        let (pooling, mut vectors) = (self.pooling.unwrap_or_default(), Vec::new());
        for (pieces, own) in pieces.iter().zip(owners.iter()) {
            let states: Vec<&[f32]> =
                kept[own].iter().flat_map(|states| states.chunks_exact(hidden)).collect();
            vectors
                .extend(pieces.words.iter().flat_map(|word| pooling.of_word(&states[word.clone()], hidden)));
        }
        Ok(vectors)
    }
}
