//! An encoder's embeddings and layers.

use super::Batch;
use super::family::Family;
use super::layer::{Layer, Picked};
use super::parts::Parts;
use crate::ops::{self, Bags, LayerNorm, Linear};
use crate::{Init, Matrix, Pass, Result, Weight};

pub(super) struct Body {
    embeddings: Embeddings,
    layers: Vec<Layer>,
    /// The number of layers that run. ALBERT runs each of its own several times.
    depth: usize,
    final_norm: Option<LayerNorm>,
}

struct Embeddings {
    tokens: Weight,
    positions: Option<Weight>,
    first_position: usize,
    types: Option<Weight>,
    norm: LayerNorm,
    dropout: f32,
    /// From a smaller embedding to the size of a state.
    projection: Option<Linear>,
}

impl Body {
    pub fn new(parts: &mut Parts) -> Result<Self> {
        let config = parts.config;
        let distinct = if parts.is(Family::Albert) {
            config.settings.or(&["num_hidden_groups"], 1)?.max(1)
        } else {
            config.layers
        };
        Ok(Self {
            embeddings: Embeddings::new(parts)?,
            layers: (0..distinct).map(|index| Layer::new(parts, index)).collect::<Result<_>>()?,
            depth: config.layers,
            final_norm: parts
                .is(Family::ModernBert)
                .then(|| parts.norm("final_norm", config.hidden))
                .transpose()?,
        })
    }

    pub fn linears(&self) -> impl Iterator<Item = &Linear> {
        self.layers.iter().flat_map(Layer::linears)
    }

    /// Of the last layer, only the `picked` rows are worked out, if some are.
    pub fn states(
        &self,
        pass: &mut Pass,
        batch: &Batch,
        wanted: &[usize],
        picked: Option<&Picked>,
    ) -> Result<Vec<Matrix>> {
        let (mut x, mut done) = (self.embeddings.forward(pass, batch)?, 0);
        let mut state = |&depth: &usize| {
            for index in std::mem::replace(&mut done, depth)..depth {
                x = self.layers[index * self.layers.len() / self.depth].forward(
                    pass,
                    x.clone(),
                    &batch.spans,
                    picked.filter(|_| index + 1 == self.depth),
                )?;
            }
            match &self.final_norm {
                Some(norm) if depth == self.depth => norm.forward(pass, x.clone()),
                _ => Ok(x.clone()),
            }
        };
        wanted.iter().map(&mut state).collect()
    }
}

impl Embeddings {
    fn new(parts: &mut Parts) -> Result<Self> {
        let (config, [tokens, norm]) = (parts.config, parts.config.family.embedding_names());
        let mut table =
            |name: &str, rows| parts.builder.table(name, [rows, config.embedding], Init::Random(0.02));
        let tokens = table(tokens, config.vocabulary)?;
        let positions = (config.family != Family::ModernBert)
            .then(|| table("embeddings.position_embeddings.weight", config.first_position + config.longest));
        let has_types = !matches!(config.family, Family::ModernBert | Family::DistilBert);
        let types = has_types.then(|| {
            table("embeddings.token_type_embeddings.weight", config.settings.or(&["type_vocab_size"], 2)?)
        });
        let projection = match config.family {
            Family::Albert => Some("encoder.embedding_hidden_mapping_in"),
            _ => (config.embedding != config.hidden).then_some("embeddings_project"),
        };
        let projection = projection
            .map(|name| parts.linear(name, [config.embedding, config.hidden], true).map(Linear::sensitive));
        Ok(Self {
            tokens,
            positions: positions.transpose()?,
            first_position: config.first_position,
            types: types.transpose()?,
            norm: parts.norm(norm, config.embedding)?,
            dropout: config.dropout("embedding_dropout")?,
            projection: projection.transpose()?,
        })
    }

    fn forward(&self, pass: &mut Pass, batch: &Batch) -> Result<Matrix> {
        let mut x = ops::look_up(pass, &self.tokens, Bags::picking(batch.ids.iter().map(|&id| id as usize)))?;
        let types = self.types.iter().map(|table| (table, Bags::picking(batch.ids.iter().map(|_| 0))));
        let places = || Bags::picking(batch.spans.positions().map(|place| self.first_position + place));
        for (table, rows) in types.chain(self.positions.iter().map(|table| (table, places()))) {
            let rows = ops::look_up(pass, table, rows)?;
            x = ops::add(pass, x, &rows)?;
        }
        let x = self.norm.forward(pass, x)?;
        let x = ops::dropout(pass, x, self.dropout)?;
        match &self.projection {
            Some(projection) => projection.forward(pass, &x),
            None => Ok(x),
        }
    }
}
