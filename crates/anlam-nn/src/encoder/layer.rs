//! One transformer layer, in the forms that the architectures give it.

use super::family::Family;
use super::parts::Parts;
use crate::ops::{self, Activation, Attention, Bags, LayerNorm, Linear, Projection};
use crate::{Init, Matrix, Pass, Result, Spans, Weight};

pub(super) struct Layer {
    query_key_value: Linear,
    attention: Attention,
    /// The base of the rotary positions, if positions are not in the embeddings.
    rotary: Option<f32>,
    convolution: Option<SpanConvolution>,
    attention_output: Linear,
    widen: Linear,
    activation: Activation,
    /// The dropout after a gate, if half of `widen`'s output gates the other.
    gate_dropout: Option<f32>,
    narrow: Linear,
    /// Around the attention, and around the feed-forward block.
    residuals: [Residual; 2],
}

/// The only rows of a layer's output that are wanted, and which belong to each sequence.
pub(super) struct Picked {
    pub rows: Bags,
    pub spans: Spans,
}

fn pick(pass: &mut Pass, x: Matrix, picked: Option<&Picked>) -> Result<Matrix> {
    match picked {
        Some(picked) => ops::combine(pass, &x, picked.rows.clone()),
        None => Ok(x),
    }
}

/// How a block's output joins its input.
struct Residual {
    norm: Option<LayerNorm>,
    /// Whether the norm is on the block's input rather than on the sum.
    norms_first: bool,
    dropout: f32,
}

impl Residual {
    fn around(
        &self,
        pass: &mut Pass,
        x: Matrix,
        picked: Option<&Picked>,
        block: impl FnOnce(&mut Pass, &Matrix) -> Result<Matrix>,
    ) -> Result<Matrix> {
        let normed = |pass: &mut Pass, x: Matrix, is_due: bool| match &self.norm {
            Some(norm) if is_due => norm.forward(pass, x),
            _ => Ok(x),
        };
        let input = normed(pass, x.clone(), self.norms_first)?;
        let change = block(pass, &input)?;
        let change = ops::dropout(pass, change, self.dropout)?;
        let x = pick(pass, x, picked)?;
        let sum = ops::add(pass, change, &x)?;
        normed(pass, sum, !self.norms_first)
    }
}

impl Layer {
    pub fn new(parts: &mut Parts, index: usize) -> Result<Self> {
        let (config, is_modern) = (parts.config, parts.is(Family::ModernBert));
        let (names, layer) = (config.family.layer_names(), config.family.layer(index));
        let (name, hidden) = (|part: &str| format!("{layer}.{part}"), config.hidden);
        let [attention_bias, feed_forward_bias] =
            [config.has_bias("attention_bias")?, config.has_bias("mlp_bias")?];
        let outputs = 3 * config.attention.heads * config.attention.head_dim / names.query_key_value.len();
        let projection = |part: &&str| parts.projection(&name(part), [hidden, outputs], attention_bias);
        let query_key_value =
            Linear::joining(names.query_key_value.iter().map(projection).collect::<Result<_>>()?);
        let (reach, rotary) = is_modern.then(|| config.locality(index)).transpose()?.unzip();

        let mut residual = |norm: &str, has_norm: bool, dropout: Option<&str>| -> Result<_> {
            let norm = has_norm.then(|| parts.norm(&name(norm), hidden)).transpose()?;
            Ok(Residual {
                norm,
                norms_first: is_modern,
                dropout: dropout.map_or(Ok(0.0), |name| config.dropout(name))?,
            })
        };
        let residuals = [
            residual(
                names.attention_norm,
                !is_modern || index > 0,
                (config.family != Family::DistilBert).then_some("attention_dropout"),
            )?,
            residual(
                names.feed_forward_norm,
                true,
                (!is_modern && config.family != Family::Albert).then_some(""),
            )?,
        ];
        let widened = if is_modern { 2 * config.intermediate } else { config.intermediate };
        Ok(Self {
            query_key_value,
            attention: Attention { reach: reach.flatten(), ..config.attention },
            rotary,
            convolution: parts
                .is(Family::ConvBert)
                .then(|| SpanConvolution::new(parts, &name("attention.self")))
                .transpose()?,
            attention_output: parts.linear(
                &name(names.attention_output),
                [hidden, hidden],
                attention_bias,
            )?,
            widen: parts.linear(&name(names.widen), [hidden, widened], feed_forward_bias)?,
            activation: config.activation,
            gate_dropout: is_modern.then(|| config.dropout("mlp_dropout")).transpose()?,
            narrow: parts.linear(&name(names.narrow), [config.intermediate, hidden], feed_forward_bias)?,
            residuals,
        })
    }

    pub fn linears(&self) -> impl Iterator<Item = &Linear> {
        [&self.query_key_value, &self.attention_output, &self.widen, &self.narrow].into_iter()
    }

    /// After the attention, only the `picked` rows go on, if some are.
    pub fn forward(
        &self,
        pass: &mut Pass,
        x: Matrix,
        spans: &Spans,
        picked: Option<&Picked>,
    ) -> Result<Matrix> {
        let left = picked.map_or(spans, |picked| &picked.spans);
        let x = self.residuals[0].around(pass, x, picked, |pass, x| {
            let mixed = self.attend(pass, x, spans)?;
            let mixed = pick(pass, mixed, picked)?;
            self.attention_output.forward_sequences(pass, &mixed, left)
        })?;
        self.residuals[1].around(pass, x, None, |pass, x| self.feed_forward(pass, x, left))
    }

    fn attend(&self, pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        let mut joined = self.query_key_value.forward_sequences(pass, x, spans)?;
        if let Some(base) = self.rotary {
            joined = ops::rotate(pass, joined, spans, self.attention, base)?;
        }
        let mut mixed = self.attention.forward(pass, (&joined, spans), (&joined, spans))?;
        if let Some(convolution) = &self.convolution {
            let queries = ops::columns(pass, &joined, 0..mixed.columns())?;
            let convolved = convolution.forward(pass, x, &queries, spans)?;
            mixed = ops::join(pass, &[mixed, convolved])?;
        }
        Ok(mixed)
    }

    fn feed_forward(&self, pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        let wide = self.widen.forward_sequences(pass, x, spans)?;
        let wide = match self.gate_dropout {
            None => self.activation.apply(pass, wide)?,
            Some(dropout) => {
                let half = wide.columns() / 2;
                let (first, second) =
                    (ops::columns(pass, &wide, 0..half)?, ops::columns(pass, &wide, half..2 * half)?);
                let gate = self.activation.apply(pass, first)?;
                let gated = ops::multiply(pass, gate, &second)?;
                ops::dropout(pass, gated, dropout)?
            }
        };
        self.narrow.forward_sequences(pass, &wide, spans)
    }
}

/// ConvBERT's convolution, whose kernel at each token comes from its query and the span around it.
struct SpanConvolution {
    depthwise: Weight,
    pointwise: Linear,
    kernels: Linear,
    values: Linear,
    size: usize,
}

impl SpanConvolution {
    fn new(parts: &mut Parts, name: &str) -> Result<Self> {
        let (config, size) = (parts.config, parts.config.settings.size(&["conv_kernel_size"])?);
        if size.is_multiple_of(2) || !config.hidden.is_multiple_of(2) {
            return Err(config.settings.unsupported("conv_kernel_size", size));
        }
        let (hidden, half) = (config.hidden, config.hidden / 2);
        let mut weight = |part: &str, shape: &[usize]| {
            parts.builder.weight(&format!("{name}.key_conv_attn_layer.{part}"), shape, Init::Constant(0.0))
        };
        let depthwise = weight("depthwise.weight", &[hidden, 1, size])?;
        let pointwise = Projection {
            weight: weight("pointwise.weight", &[half, hidden, 1])?,
            bias: Some(weight("bias", &[half, 1])?),
            lora: None,
        };
        Ok(Self {
            depthwise,
            pointwise: Linear::joining(vec![pointwise]),
            kernels: parts.linear(
                &format!("{name}.conv_kernel_layer"),
                [half, config.attention.heads * size],
                true,
            )?,
            values: parts.linear(&format!("{name}.conv_out_layer"), [hidden, half], true)?,
            size,
        })
    }

    fn forward(&self, pass: &mut Pass, x: &Matrix, queries: &Matrix, spans: &Spans) -> Result<Matrix> {
        let near = ops::convolve_channels(pass, x, spans, &self.depthwise)?;
        let keys = self.pointwise.forward(pass, &near)?;
        let matched = ops::multiply(pass, keys, queries)?;
        let (kernels, values) = (self.kernels.forward(pass, &matched)?, self.values.forward(pass, x)?);
        ops::convolve_heads(pass, &values, spans, kernels, self.size)
    }
}
