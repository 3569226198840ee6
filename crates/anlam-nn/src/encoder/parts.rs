//! Makes an encoder's projections and norms from its checkpoint and its adapter.

use std::path::Path;

use super::family::{Family, is_in_body};
use super::tensors::Tensors;
use super::{Adapter, Config, Purpose, Setup, Tuning};
use crate::ops::{LayerNorm, Linear, Lora, Projection};
use crate::{Builder, Init, Result, Source, Stored};

const SAMPLED: usize = 64;

/// An adapter's tensors over a checkpoint's.
pub(super) struct Layered<'a> {
    pub base: &'a Tensors,
    pub adapter: Option<&'a Adapter>,
    /// A saved classifier that was trained for other labels.
    pub hidden: Option<&'static str>,
}

impl Layered<'_> {
    /// The adapter, if it must supply `name`: a base model's own classifier never stands in for a lost one.
    fn owner(&self, name: &str) -> Option<&Adapter> {
        let is_its_head =
            |adapter: &Adapter| adapter.purpose != Purpose::States && name.starts_with("classifier");
        self.adapter
            .filter(|adapter| name.contains(".lora_") || adapter.holds_tensor(name) || is_its_head(adapter))
    }
}

impl Source for Layered<'_> {
    fn path(&self, name: &str) -> &Path {
        self.owner(name).map_or(self.base.path(name), |adapter| adapter.tensors.path(name))
    }

    fn tensor(&self, name: &str) -> Result<Option<Stored>> {
        match self.owner(name) {
            _ if self
                .hidden
                .is_some_and(|module| name.rsplit_once('.').is_some_and(|split| split.0 == module)) =>
            {
                Ok(None)
            }
            Some(adapter) => adapter.tensors.tensor(name),
            None => self.base.tensor(name),
        }
    }
}

pub(super) struct Parts<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub config: &'a Config,
    pub setup: &'a Setup<'a>,
    /// The first numbers of each projection, before an adapter changes them.
    pub sample: &'a mut Vec<f32>,
}

impl Parts<'_, '_> {
    /// The projection `name`, with the adapter's update beside it or merged into it.
    pub fn projection(&mut self, name: &str, shape: [usize; 2], has_bias: bool) -> Result<Projection> {
        let mut projection = Projection::new(self.builder, name, shape, has_bias)?;
        let weight = projection.weight.matrix();
        self.sample.extend(&*weight.part(0..SAMPLED.min(weight.rows() * weight.columns())));
        let (family, [down, up]) =
            (self.config.family, ["A", "B"].map(|side| format!("{name}.lora_{side}.weight")));
        let (settings, seed) = match self.setup {
            Setup { adapter: Some(adapter), .. } => (&adapter.settings, None),
            Setup { tuning: Tuning::Lora(settings), seed, .. } => (settings, Some(*seed)),
            _ => return Ok(projection),
        };
        let is_saved = self.setup.adapter.is_some_and(|adapter| adapter.holds_tensor(&down));
        if is_saved || is_in_body(name) && settings.adapts(name, family) {
            let ((rank, scale), [inputs, outputs]) = (settings.rank_and_scale(name, family), shape);
            projection.lora = Some(self.builder.allowing_new(seed, |builder| -> Result<_> {
                let down = builder.weight(
                    &down,
                    &[rank, inputs],
                    Init::Random((3.0 * inputs as f32).sqrt().recip()),
                )?;
                let up = builder.weight(&up, &[outputs, rank], Init::Constant(0.0))?;
                Ok(Lora { down, up, scale, dropout: settings.lora_dropout })
            })?);
        }
        if !matches!(self.setup.tuning, Tuning::Lora(_)) {
            projection.merge_lora()?;
        }
        Ok(projection)
    }

    pub fn linear(&mut self, name: &str, shape: [usize; 2], has_bias: bool) -> Result<Linear> {
        Ok(Linear::joining(vec![self.projection(name, shape, has_bias)?]))
    }

    pub fn norm(&mut self, name: &str, width: usize) -> Result<LayerNorm> {
        LayerNorm::new(self.builder, name, width, self.config.epsilon, self.config.has_bias("norm_bias")?)
    }

    pub fn is(&self, family: Family) -> bool {
        self.config.family == family
    }
}
