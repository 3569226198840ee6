//! Products with weights.

use std::ops::Range;

use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, add_product, add_scaled};
use candle_core::{Device, Tensor};

use super::anchors::Anchors;
use super::lora::Lora;
use crate::pass::Flow;
use crate::{Backend, Builder, Init, Matrix, Pass, Result, Spans, Weight};

/// `x × Wᵀ + b`.
#[derive(Debug, Clone)]
pub struct Projection {
    /// A row for each output.
    pub weight: Weight,
    /// A number for each output.
    pub bias: Option<Weight>,
    /// An update that is trained in the weight's place.
    pub lora: Option<Lora>,
}

impl Projection {
    /// The weights `name.weight` and, if it `has_bias`, `name.bias`.
    pub fn new(
        builder: &mut Builder,
        name: &str,
        [inputs, outputs]: [usize; 2],
        has_bias: bool,
    ) -> Result<Self> {
        let init = Init::Random((3.0 * inputs as f32).sqrt().recip());
        let weight = builder.weight(&format!("{name}.weight"), &[outputs, inputs], init)?;
        let bias = has_bias.then(|| builder.weight(&format!("{name}.bias"), &[outputs], Init::Constant(0.0)));
        Ok(Self { weight, bias: bias.transpose()?, lora: None })
    }

    /// Adds the update to the weight for good, after which it costs nothing.
    pub fn merge_lora(&mut self) -> Result<()> {
        let Some(lora) = self.lora.take() else { return Ok(()) };
        self.weight.update(|weight| Ok(lora.add_to(weight)))
    }

    fn weights(&self) -> impl Iterator<Item = &Weight> {
        [&self.weight]
            .into_iter()
            .chain(&self.bias)
            .chain(self.lora.iter().flat_map(|lora| [&lora.down, &lora.up]))
    }

    fn plain(&self, pass: &mut Pass, x: &Tensor, device: &Device) -> Result<Tensor> {
        let mut y = x.matmul(&pass.weight(&self.weight, device)?.t()?)?;
        if let Some(bias) = &self.bias {
            y = y.broadcast_add(&pass.weight(bias, device)?.reshape((1, ()))?)?;
        }
        let Some(lora) = &self.lora else { return Ok(y) };
        Ok((y + lora.plain(pass, x, device)?)?)
    }

    fn retrace_bias(&self, gradient: &[f32], width: usize, place: Range<usize>, flow: &mut Flow) {
        if let Some(sum) = self.bias.as_ref().and_then(|bias| flow.weights.dense(bias)) {
            add_rows(sum, gradient.chunks_exact(width).map(|row| &row[place.clone()]));
        }
    }
}

/// Projections of one input, side by side. The input is rounded once for all of them.
#[derive(Debug, Clone)]
pub struct Linear {
    parts: std::sync::Arc<[Projection]>,
    places: Spans,
    is_sensitive: bool,
}

impl Linear {
    /// One projection with a bias.
    pub fn new(builder: &mut Builder, name: &str, shape: [usize; 2]) -> Result<Self> {
        Ok(Self::joining(vec![Projection::new(builder, name, shape, true)?]))
    }

    /// The outputs of `parts`, in order.
    pub fn joining(parts: Vec<Projection>) -> Self {
        let places = Spans::from_lengths(parts.iter().map(|part| part.weight.shape()[0]));
        Self { parts: parts.into(), places, is_sensitive: false }
    }

    /// Keeps it out of int8 in mixed precision.
    pub fn sensitive(self) -> Self {
        Self { is_sensitive: true, ..self }
    }

    /// The numbers in a row of its output.
    pub fn outputs(&self) -> usize {
        self.places.rows()
    }

    fn format(&self, backend: &Backend) -> Format {
        backend.format(self.is_sensitive, self.parts[0].weight.learns())
    }

    /// The format of the rows that anchor each sequence, if they are kept out of int8.
    fn anchor_format(&self, backend: &Backend) -> Option<Format> {
        Some(backend.format(true, false))
            .filter(|&wide| self.format(backend) == Format::Int8 && wide != Format::Int8)
    }

    /// Packs its weights now, rather than in the first pass.
    pub fn prepare(&self, backend: &Backend) {
        let formats = [self.format(backend)].into_iter().chain(self.anchor_format(backend));
        for format in formats.filter(|_| matches!(backend, Backend::Fused(_))) {
            self.parts.iter().for_each(|part| _ = part.weight.packed(format, false));
        }
    }

    /// Projects the rows of `x`.
    pub fn forward(&self, pass: &mut Pass, x: &Matrix) -> Result<Matrix> {
        self.project(pass, x, None)
    }

    /// As [`Self::forward`], for an encoder's sequences, whose ends and mean mixed precision keeps out of int8.
    pub fn forward_sequences(&self, pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        self.project(pass, x, Some(spans))
    }

    /// `start + x × Wᵀ`, with the rows of `x` going to `places` if there are any.
    fn add_products(
        &self,
        x: MatrixView,
        format: Format,
        mut start: Vec<f32>,
        places: Option<&[usize]>,
    ) -> Vec<f32> {
        let encoded = Encoded::new(x, format);
        for (part, place) in self.parts.iter().zip(self.places.iter()) {
            let out = MatrixMut::new(&mut start, self.outputs()).columns(place);
            let packed = part.weight.packed(format, false);
            match places {
                Some(places) => packed.add_product_at(&encoded, out, places),
                None => packed.add_product(&encoded, out),
            }
        }
        start
    }

    fn project(&self, pass: &mut Pass, x: &Matrix, spans: Option<&Spans>) -> Result<Matrix> {
        if let Some(device) = pass.plain() {
            let x = x.to_tensor(device)?;
            let parts: Result<Vec<_>> = self.parts.iter().map(|part| part.plain(pass, &x, device)).collect();
            return Matrix::from_tensor(Tensor::cat(&parts?, 1)?.contiguous()?);
        }
        let (format, width) = (self.format(pass.backend), self.outputs());
        let mut values = match spans.zip(self.anchor_format(pass.backend)) {
            None => self.add_products(x.view(), format, self.biases().repeat(x.rows()), None),
            Some((spans, wide)) => {
                let anchors = Anchors::new(x, spans);
                let projected = self.add_products(
                    anchors.rows.view(),
                    wide,
                    self.biases().repeat(anchors.rows.rows()),
                    None,
                );
                self.add_products(
                    anchors.rest.view(),
                    format,
                    anchors.spread(&projected, width),
                    Some(&anchors.places),
                )
            }
        };
        let mut traces = Vec::new();
        for (part, place) in self.parts.iter().zip(self.places.iter()) {
            let out = MatrixMut::new(&mut values, width).columns(place);
            traces.push(part.lora.as_ref().map(|lora| lora.forward(pass, x, out)));
        }
        let is_tracked = pass.tracks(&[x.node], self.parts.iter().flat_map(Projection::weights));
        let (linear, node, shape) = (self.clone(), x.node, [x.rows(), x.columns()]);
        // A frozen weight's input need not outlive this call.
        let input = (is_tracked && self.parts.iter().any(|part| part.weight.learns())).then(|| x.clone());
        Ok(pass.record(Matrix::new(values, width), is_tracked, move |gradient, flow| {
            for ((part, place), trace) in linear.parts.iter().zip(linear.places.iter()).zip(traces) {
                let share = MatrixView::new(&gradient, width).columns(place.clone());
                if let Some(sum) = flow.of(node, shape[0] * shape[1]) {
                    let (share, sum) = (Encoded::new(share, format), MatrixMut::new(sum, shape[1]));
                    part.weight.packed(format, true).add_product(&share, sum);
                }
                if let Some((input, sum)) = input.as_ref().zip(flow.weights.dense(&part.weight)) {
                    add_product(share.t(), input.view(), format, MatrixMut::new(sum, shape[1]));
                }
                part.retrace_bias(&gradient, width, place, flow);
                if let Some((lora, trace)) = part.lora.as_ref().zip(trace) {
                    lora.retrace(trace, share, flow);
                }
            }
        }))
    }

    fn biases(&self) -> Vec<f32> {
        let mut biases = vec![0.0; self.outputs()];
        for (part, place) in self.parts.iter().zip(self.places.iter()) {
            if let Some(bias) = &part.bias {
                biases[place].copy_from_slice(bias.matrix().values());
            }
        }
        biases
    }
}

pub(super) fn add_rows<'a>(sum: &mut [f32], rows: impl Iterator<Item = &'a [f32]>) {
    rows.for_each(|row| add_scaled(sum, 1.0, row));
}
