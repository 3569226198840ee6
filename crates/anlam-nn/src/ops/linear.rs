//! Products with weights, and low-rank updates of them.

use std::ops::Range;

use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, add_product, add_scaled};
use candle_core::{Device, Tensor};

use super::anchors::Anchors;
use super::dropout::Mask;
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

/// The update `scale × up × down` of a frozen weight (Hu and others, 2021).
#[derive(Debug, Clone)]
pub struct Lora {
    /// PEFT's `lora_A`: a row for each rank.
    pub down: Weight,
    /// PEFT's `lora_B`: a column for each rank.
    pub up: Weight,
    /// What the update is multiplied by.
    pub scale: f32,
    /// The dropout on the update's input.
    pub dropout: f32,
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
        let Some(Lora { down, up, scale, .. }) = self.lora.take() else { return Ok(()) };
        let (down, up) = (down.matrix(), scaled(up.matrix().into_values(), scale));
        self.weight.update(|weight| {
            let (mut values, inputs) = (weight.into_values(), down.columns());
            add_product(
                MatrixView::new(&up, down.rows()),
                down.view(),
                Format::F32,
                MatrixMut::new(&mut values, inputs),
            );
            Ok(Matrix::new(values, inputs))
        })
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
        let x = match Mask::draw(pass, lora.dropout) {
            Some(mask) => x.mul(&mask.tensor(x.shape(), device)?)?,
            None => x.clone(),
        };
        let narrow = x.matmul(&pass.weight(&lora.down, device)?.t()?)?;
        Ok((y + (narrow.matmul(&pass.weight(&lora.up, device)?.t()?)? * f64::from(lora.scale))?)?)
    }
}

/// Projections of one input, side by side. The input is rounded once for all of them.
#[derive(Debug, Clone)]
pub struct Linear {
    parts: std::sync::Arc<[Projection]>,
    places: Spans,
    is_sensitive: bool,
}

/// What a low-rank update needs on the way back.
struct LoraTrace {
    input: Matrix,
    mask: Option<Mask>,
    /// The input times `down`, already scaled.
    narrow: Vec<f32>,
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

impl Projection {
    fn retrace_bias(&self, gradient: &[f32], width: usize, place: Range<usize>, flow: &mut Flow) {
        if let Some(sum) = self.bias.as_ref().and_then(|bias| flow.weights.dense(bias)) {
            add_rows(sum, gradient.chunks_exact(width).map(|row| &row[place.clone()]));
        }
    }
}

impl Lora {
    fn rank(&self) -> usize {
        self.down.shape()[0]
    }

    fn forward(&self, pass: &mut Pass, x: &Matrix, out: MatrixMut) -> LoraTrace {
        let (mask, mut input) = (Mask::draw(pass, self.dropout), x.clone());
        if let Some(mask) = mask {
            let mut values = input.into_values();
            mask.apply(&mut values);
            input = Matrix::new(values, x.columns());
            input.node = x.node;
        }
        let mut narrow = vec![0.0; x.rows() * self.rank()];
        add_exactly(input.view(), &self.down, false, MatrixMut::new(&mut narrow, self.rank()));
        let narrow = scaled(narrow, self.scale);
        add_exactly(MatrixView::new(&narrow, self.rank()), &self.up, false, out);
        LoraTrace { input, mask, narrow }
    }

    fn retrace(&self, LoraTrace { input, mask, narrow }: LoraTrace, gradient: MatrixView, flow: &mut Flow) {
        let (rank, inputs, size) = (self.rank(), input.columns(), input.values().len());
        if let Some(sum) = flow.weights.dense(&self.up) {
            add_product(gradient.t(), MatrixView::new(&narrow, rank), Format::F32, MatrixMut::new(sum, rank));
        }
        let mut share = vec![0.0; narrow.len()];
        add_exactly(gradient, &self.up, true, MatrixMut::new(&mut share, rank));
        let share = scaled(share, self.scale);
        let share = MatrixView::new(&share, rank);
        if let Some(sum) = flow.weights.dense(&self.down) {
            add_product(share.t(), input.view(), Format::F32, MatrixMut::new(sum, inputs));
        }
        match (flow.of(input.node, size), mask) {
            (None, _) => {}
            (Some(sum), None) => add_exactly(share, &self.down, true, MatrixMut::new(sum, inputs)),
            (Some(sum), Some(mask)) => {
                let mut wide = vec![0.0; size];
                add_exactly(share, &self.down, true, MatrixMut::new(&mut wide, inputs));
                mask.apply(&mut wide);
                add_scaled(sum, 1.0, &wide);
            }
        }
    }
}

fn add_exactly(x: MatrixView, weight: &Weight, transposed: bool, out: MatrixMut) {
    weight.packed(Format::F32, transposed).add_product(&Encoded::new(x, Format::F32), out);
}

fn scaled(mut values: Vec<f32>, scale: f32) -> Vec<f32> {
    values.iter_mut().for_each(|value| *value *= scale);
    values
}

pub(super) fn add_rows<'a>(sum: &mut [f32], rows: impl Iterator<Item = &'a [f32]>) {
    rows.for_each(|row| add_scaled(sum, 1.0, row));
}
