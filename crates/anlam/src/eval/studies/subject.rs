//! A model as the studies see it: something that gives an item a direction.

use std::path::Path;

use anlam_io::Run;
use anlam_kernels::{add_scaled, normalize};
use anlam_nn::BackendOptions;
use anlam_vectors::Vectors;

use crate::Result;
use crate::encoders::{EmbedOptions, Level, TextEmbedder};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Static { vectors: &'a Vectors, use_subwords: bool },
    Encoder { model: &'a Path, layer: Option<isize>, backend: BackendOptions },
}

impl Subject<'_> {
    /// The unit vector of each item that the model knows. An encoder reads each as a text of its own.
    pub fn directions(self, items: &[String], run: &Run) -> Result<Vec<Option<Vec<f32>>>> {
        match self {
            Self::Static { vectors, use_subwords } => {
                Ok(items.iter().map(|item| unit(look_up(vectors, item, use_subwords)?)).collect())
            }
            Self::Encoder { model, layer, backend } => {
                let (rows, model, level) = (Default::default(), model.to_owned(), Level::Text);
                let options = EmbedOptions { rows, model, level, pooling: None, layer, backend };
                let embedder = TextEmbedder::open(&options, run)?;
                let rows = embedder.apply(&items.iter().map(String::as_str).collect::<Vec<_>>())?;
                Ok(rows.chunks_exact(embedder.dim()).map(|row| unit(row.to_vec())).collect())
            }
        }
    }
}

fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    (normalize(&mut vector) > 0.0).then_some(vector)
}

/// The item's own vector, or else the mean direction of the known words that the model makes of it.
fn look_up(vectors: &Vectors, item: &str, use_subwords: bool) -> Option<Vec<f32>> {
    if let Some(id) = vectors.find(item) {
        return Some(vectors.table().row(id));
    }
    let mut sum = vec![0.0; vectors.dim()];
    vectors.card.preprocessing.for_each_token(item, |token| {
        let counts =
            !anlam_text::tweets::TAGS.contains(&token) && (use_subwords || vectors.find(token).is_some());
        if let Some(vector) = vectors.any_vector(token).filter(|_| counts).and_then(unit) {
            add_scaled(&mut sum, 1.0, &vector);
        }
    });
    Some(sum)
}
