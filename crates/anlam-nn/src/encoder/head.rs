//! The heads that `transformers` puts on each architecture.

use super::config::activation;
use super::family::Family;
use super::parts::Parts;
use crate::ops::{self, Activation, Bags, LayerNorm, Linear, Projection};
use crate::{Error, Init, Matrix, Pass, Result, Source, Spans};

/// What a head is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    /// There is no head: the states are the result.
    #[default]
    States,
    /// Scoring every token of the vocabulary for a place.
    MaskedTokens,
    /// Labelling a sequence.
    Texts,
    /// Labelling each token.
    Tokens,
}

impl Purpose {
    /// How the names of `transformers`' classes with this head end.
    pub(super) fn class_ending(self) -> &'static str {
        match self {
            Self::States => "Model",
            Self::MaskedTokens => "ForMaskedLM",
            Self::Texts => "ForSequenceClassification",
            Self::Tokens => "ForTokenClassification",
        }
    }

    /// The projection that has an output for each label.
    pub(super) fn classifier(self, family: Family) -> Option<&'static str> {
        match (self, family) {
            (Self::States | Self::MaskedTokens, _) => None,
            (Self::Texts, Family::Roberta | Family::Electra | Family::ConvBert) => {
                Some("classifier.out_proj")
            }
            _ => Some("classifier"),
        }
    }
}

/// Pooling, a hidden layer, dropout and an output layer; only the last is always there.
pub(super) struct Head {
    pub purpose: Purpose,
    averages: bool,
    hidden: Option<(Linear, Activation, Option<LayerNorm>)>,
    /// Before the hidden layer, and before the output layer.
    dropouts: [f32; 2],
    output: Linear,
}

impl Head {
    pub fn new(parts: &mut Parts, source: &dyn Source, labels: usize) -> Result<Option<Self>> {
        use {Activation::*, Family::*, Purpose::*};
        let (config, purpose, settings) = (parts.config, parts.setup.purpose, &parts.config.settings);
        let hidden = match (purpose, config.family) {
            (States, _) => return Ok(None),
            (_, ModernBert) => {
                Some(("head.dense", activation(settings, &["classifier_activation"])?, Some("head.norm")))
            }
            (Tokens, _) => None,
            (Texts, Bert) => Some(("pooler.dense", Tanh, None)),
            (Texts, Albert) => Some(("pooler", Tanh, None)),
            (Texts, DistilBert) => Some(("pre_classifier", Relu, None)),
            (Texts, Roberta) => Some(("classifier.dense", Tanh, None)),
            (Texts, Electra) => Some(("classifier.dense", Gelu, None)),
            (Texts, ConvBert) => Some(("classifier.dense", config.activation, None)),
            (MaskedTokens, Bert) => Some((
                "cls.predictions.transform.dense",
                config.activation,
                Some("cls.predictions.transform.LayerNorm"),
            )),
            (MaskedTokens, Albert) => {
                Some(("predictions.dense", config.activation, Some("predictions.LayerNorm")))
            }
            (MaskedTokens, DistilBert) => {
                Some(("vocab_transform", config.activation, Some("vocab_layer_norm")))
            }
            (MaskedTokens, Roberta) => Some(("lm_head.dense", Gelu, Some("lm_head.layer_norm"))),
            (MaskedTokens, Electra | ConvBert) => {
                Some(("generator_predictions.dense", Gelu, Some("generator_predictions.LayerNorm")))
            }
        };
        let width = if purpose == MaskedTokens { config.embedding } else { config.hidden };
        let build = |(dense, activation, norm): (&str, _, Option<&str>)| -> Result<_> {
            let dense = parts
                .linear(dense, [config.hidden, width], config.has_bias("classifier_bias")?)
                .map_err(|error| explained(error, purpose))?;
            Ok((dense.sensitive(), activation, norm.map(|norm| parts.norm(norm, width)).transpose()?))
        };
        let hidden = hidden.map(build).transpose()?;
        let (output, dropout) = match purpose.classifier(config.family) {
            Some(name) => {
                let own: &[_] = if purpose == Texts {
                    &["seq_classif_dropout", "classifier_dropout_prob", "classifier_dropout"]
                } else {
                    &["classifier_dropout_prob", "classifier_dropout"]
                };
                (
                    parts.projection(name, [width, labels], true)?,
                    settings.rate(own, config.dropout("classifier_dropout")?)?,
                )
            }
            None => (decoder(parts, source)?, 0.0),
        };
        let drops_twice = purpose.classifier(config.family) == Some("classifier.out_proj");
        Ok(Some(Self {
            purpose,
            averages: config.family == ModernBert
                && settings.or(&["classifier_pooling"], String::new())? == "mean",
            hidden,
            dropouts: [if drops_twice { dropout } else { 0.0 }, dropout],
            output: Linear::joining(vec![output]).sensitive(),
        }))
    }

    pub fn linears(&self) -> impl Iterator<Item = &Linear> {
        self.hidden.iter().map(|hidden| &hidden.0).chain([&self.output])
    }

    pub fn forward(&self, pass: &mut Pass, mut x: Matrix, spans: &Spans) -> Result<Matrix> {
        if self.purpose == Purpose::Texts {
            let mut bags = Bags::default();
            spans.iter().for_each(|span| {
                bags.push_mean(span.start..if self.averages { span.end } else { span.start + 1 })
            });
            x = ops::combine(pass, &x, bags)?;
        }
        if let Some((dense, activation, norm)) = &self.hidden {
            x = ops::dropout(pass, x, self.dropouts[0])?;
            x = dense.forward(pass, &x)?;
            x = activation.apply(pass, x)?;
            if let Some(norm) = norm {
                x = norm.forward(pass, x)?;
            }
        }
        let x = ops::dropout(pass, x, self.dropouts[1])?;
        self.output.forward(pass, &x)
    }
}

fn explained(error: Error, purpose: Purpose) -> Error {
    match error {
        Error::Tensor { path, name, problem } if purpose == Purpose::MaskedTokens => Error::Tensor {
            path,
            name,
            problem: format!("{problem}; only a masked language model can fill masks"),
        },
        other => other,
    }
}

/// The output layer of a masked language model, which is the token table unless the two were untied.
fn decoder(parts: &mut Parts, source: &dyn Source) -> Result<Projection> {
    let config = parts.config;
    let (module, bias_owner) = match config.family {
        Family::Bert => ("cls.predictions.decoder", "cls.predictions"),
        Family::Albert => ("predictions.decoder", "predictions"),
        Family::Roberta => ("lm_head.decoder", "lm_head"),
        Family::DistilBert => ("vocab_projector", "vocab_projector"),
        Family::Electra | Family::ConvBert => ("generator_lm_head", "generator_lm_head"),
        Family::ModernBert => ("decoder", "decoder"),
    };
    let is_tied = config.settings.or(&["tie_word_embeddings"], true)?;
    let weight =
        if is_tied { config.family.embedding_names()[0].to_owned() } else { format!("{module}.weight") };
    let weight = parts.builder.weight(&weight, &[config.vocabulary, config.embedding], Init::Random(0.02))?;
    let owner = if source.tensor(&format!("{module}.bias"))?.is_some() { module } else { bias_owner };
    let bias = config
        .has_bias("decoder_bias")?
        .then(|| parts.builder.weight(&format!("{owner}.bias"), &[config.vocabulary], Init::Constant(0.0)));
    Ok(Projection { weight, bias: bias.transpose()?, lora: None })
}
