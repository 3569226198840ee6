//! First weights with which each head looks at one neighbour.
//!
//! From plain random weights, a masked model predicts no better than the tokens' frequencies for millions of
//! tokens, until its heads find out what is near. Here positions start as waves, which a turn of each wave moves
//! by some places, and a head's keys start as its queries after such a turn. Only the start is unusual: all these
//! weights learn, and the model is a plain RoBERTa.

use std::f32::consts::PI;

use crate::encoder::Config;
use crate::{Result, Weight};

/// As loud as the tokens' own vectors will soon be.
const WAVE_HEIGHT: f32 = 0.05 * std::f32::consts::SQRT_2;
/// Queries and keys start this many times larger than other projections, so that the neighbour stands out.
const SHARPNESS: f32 = 2.0;
/// The places that the heads look at, in turn.
const OFFSETS: [f32; 8] = [-1.0, 1.0, -2.0, 2.0, -3.0, 3.0, -4.0, 4.0];

/// Each token is seen seldom, and needs a rate whose noise would wipe this start out before it is of any use.
pub(super) fn rate_share(weight: &Weight) -> f32 {
    match weight.name() {
        name if name.contains(".position_") || name.contains(".token_type_") => 0.02,
        name if name.contains(".query.") || name.contains(".key.") => 0.05,
        name if name.starts_with("encoder.") => 0.25,
        _ => 1.0,
    }
}

pub(super) fn attend_to_neighbours(weights: &[Weight], config: &Config) -> Result<()> {
    let hidden = config.hidden;
    // Two columns make a wave. Evenly spread frequencies make a place unlike all others.
    let frequency = |wave: usize| PI * (2 * wave + 1) as f32 / hidden as f32;
    let named = |ending: &'static str| weights.iter().filter(move |weight| weight.name().ends_with(ending));
    for types in named("token_type_embeddings.weight") {
        types.set(vec![0.0; hidden])?;
    }
    for positions in named("position_embeddings.weight") {
        let height = |place: usize| {
            let (angle, is_sine) =
                ((place / hidden) as f32 * frequency(place % hidden / 2), (place % hidden).is_multiple_of(2));
            WAVE_HEIGHT * if is_sine { angle.sin() } else { angle.cos() }
        };
        positions.set((0..positions.shape()[0] * hidden).map(height).collect())?;
    }
    for (query, key) in named("query.weight").zip(named("key.weight")) {
        let queries: Vec<f32> = query.matrix().to_floats()?.iter().map(|value| value * SHARPNESS).collect();
        let mut keys = queries.clone();
        for (row, values) in keys.chunks_exact_mut(hidden).enumerate() {
            let offset = OFFSETS[row / config.attention.head_dim % OFFSETS.len()];
            for (wave, [a, b]) in values.as_chunks_mut().0.iter_mut().enumerate() {
                let (sine, cosine) = (offset * frequency(wave)).sin_cos();
                (*a, *b) = (*a * cosine + *b * sine, *b * cosine - *a * sine);
            }
        }
        query.set(queries)?;
        key.set(keys)?;
    }
    Ok(())
}
