//! An LSTM over whole unpadded sequences.

mod cell;
mod run;

use anlam_kernels::{Encoded, Format, MatrixMut};
use candle_core::{DType, Device, Tensor};

use super::{Linear, plain_rows, plain_sigmoid};
use crate::{Builder, Init, Matrix, Pass, Result, Spans, Weight};
use run::{Run, Schedule};

/// One layer, in one direction or in both. The gates are in PyTorch's order: input, forget, cell, output.
#[derive(Debug, Clone)]
pub struct Lstm {
    /// The inputs' share of the gates. It does not depend on the context, so its output may be cached.
    pub input: Linear,
    directions: Vec<Direction>,
}

#[derive(Debug, Clone)]
struct Direction {
    recurrent: Weight,
    /// From the cells' outputs to a shorter state.
    projection: Option<Weight>,
    /// The bounds of a cell and of a projected state.
    clips: [f32; 2],
    is_backward: bool,
}

/// What a forward LSTM remembers of each sequence, so that it can go on with it.
#[derive(Debug, Clone)]
pub struct LstmState {
    /// A row for each sequence.
    pub hidden: Matrix,
    /// A row for each sequence.
    pub cells: Matrix,
}

fn matrix(builder: &mut Builder, name: String, [inputs, outputs]: [usize; 2]) -> Result<Weight> {
    builder.weight(&name, &[outputs, inputs], Init::Random((3.0 * inputs as f32).sqrt().recip()))
}

impl Lstm {
    /// The weights `name.input` and `name.recurrent.N`, for `directions` of 1 or 2.
    pub fn new(
        builder: &mut Builder,
        name: &str,
        [inputs, hidden]: [usize; 2],
        directions: usize,
    ) -> Result<Self> {
        let input = Linear::new(builder, &format!("{name}.input"), [inputs, directions * 4 * hidden])?;
        let direction = |index| {
            let recurrent = matrix(builder, format!("{name}.recurrent.{index}"), [hidden, 4 * hidden])?;
            Ok(Direction { recurrent, projection: None, clips: [f32::INFINITY; 2], is_backward: index == 1 })
        };
        Ok(Self { input, directions: (0..directions).map(direction).collect::<Result<_>>()? })
    }

    /// ELMo's layer, in one direction: its `hidden` cells are projected to a state as `wide` as its input, and
    /// cells and states stay within `clips`. The weights are `name.input`, `name.recurrent` and `name.projection`.
    pub fn projected(
        builder: &mut Builder,
        name: &str,
        [wide, hidden]: [usize; 2],
        clips: [f32; 2],
        is_backward: bool,
    ) -> Result<Self> {
        let input = Linear::new(builder, &format!("{name}.input"), [wide, 4 * hidden])?.sensitive();
        let recurrent = matrix(builder, format!("{name}.recurrent"), [wide, 4 * hidden])?;
        let projection = Some(matrix(builder, format!("{name}.projection"), [hidden, wide])?);
        Ok(Self { input, directions: vec![Direction { recurrent, projection, clips, is_backward }] })
    }

    /// The numbers in a row of its output.
    pub fn outputs(&self) -> usize {
        self.directions[0].sizes()[1] * self.directions.len()
    }

    /// The state of each direction at each row of `x`.
    pub fn forward(&self, pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        let inputs = self.input.forward(pass, x)?;
        self.recur(pass, &inputs, spans)
    }

    /// As [`Self::forward`], from the output of [`Self::input`].
    pub fn recur(&self, pass: &mut Pass, inputs: &Matrix, spans: &Spans) -> Result<Matrix> {
        let ([hidden, own], width, node) = (self.directions[0].sizes(), self.outputs(), inputs.node);
        let (gates, columns, rows) = (4 * hidden, inputs.columns(), inputs.rows());
        if let Some(device) = pass.plain() {
            let inputs = inputs.to_tensor(device)?;
            let run = |(index, direction): (usize, &Direction)| {
                direction.plain(pass, &inputs.narrow(1, index * gates, gates)?, spans, device)
            };
            let directions: Result<Vec<_>> = self.directions.iter().enumerate().map(run).collect();
            return Matrix::from_tensor(Tensor::cat(&directions?, 1)?.contiguous()?);
        }
        let (mut states, mut runs) = (vec![0.0; rows * width], Vec::new());
        for (index, direction) in self.directions.iter().enumerate() {
            let run = Run::new(
                direction,
                direction.format(pass),
                (inputs, index * gates),
                spans,
                pass.is_training(),
            );
            for (&row, state) in run.schedule.rows.iter().zip(run.states.chunks_exact(own)) {
                states[row * width + index * own..][..own].copy_from_slice(state);
            }
            runs.extend(pass.is_training().then_some(run));
        }
        let is_tracked = pass.tracks(&[node], self.directions.iter().map(|direction| &direction.recurrent));
        Ok(pass.record(Matrix::new(states, width), is_tracked, move |gradient, flow| {
            let mut slopes = vec![0.0; rows * columns];
            for (index, mut run) in runs.into_iter().enumerate() {
                let mut states = Vec::with_capacity(run.states.len());
                for &row in &run.schedule.rows {
                    states.extend_from_slice(&gradient[row * width + index * own..][..own]);
                }
                run.retrace(states, flow.weights);
                for (&row, found) in run.schedule.rows.iter().zip(run.gates.chunks_exact(gates)) {
                    slopes[row * columns + index * gates..][..gates].copy_from_slice(found);
                }
            }
            flow.add(node, slopes);
        }))
    }

    /// One step of the forward direction of a layer with no projection, for inference: `x` has a row for each sequence.
    pub fn step(&self, pass: &mut Pass, x: &Matrix, before: Option<LstmState>) -> Result<LstmState> {
        let (inputs, direction) = (self.input.forward(pass, x)?, &self.directions[0]);
        let [hidden, _] = direction.sizes();
        assert!(direction.projection.is_none());
        let zeros = || Matrix::new(vec![0.0; x.rows() * hidden], hidden);
        let before = before.unwrap_or_else(|| LstmState { hidden: zeros(), cells: zeros() });
        if let Some(device) = pass.plain() {
            let before = [before.hidden.to_tensor(device)?, before.cells.to_tensor(device)?];
            let recurrent = pass.weight(&direction.recurrent, device)?;
            let [hidden, cells] =
                direction.plain_step(&inputs.to_tensor(device)?, before, &recurrent, None)?;
            return Ok(LstmState {
                hidden: Matrix::from_tensor(hidden)?,
                cells: Matrix::from_tensor(cells)?,
            });
        }
        let (format, mut gates) = (direction.format(pass), inputs.into_values());
        let packed = direction.recurrent.packed(format, false);
        packed
            .add_product(&Encoded::new(before.hidden.view(), format), MatrixMut::new(&mut gates, 4 * hidden));
        let (mut cells, mut states) = (before.cells.into_values(), before.hidden.into_values());
        cell::advance(&mut gates, &mut cells, &mut states, hidden, direction.clips[0]);
        Ok(LstmState { hidden: Matrix::new(states, hidden), cells: Matrix::new(cells, hidden) })
    }
}

impl Direction {
    /// The number of cells, and the length of a state.
    fn sizes(&self) -> [usize; 2] {
        [self.recurrent.shape()[0] / 4, self.recurrent.shape()[1]]
    }

    fn format(&self, pass: &Pass) -> Format {
        pass.backend.format(self.projection.is_some(), self.recurrent.learns())
    }

    fn plain(&self, pass: &mut Pass, inputs: &Tensor, spans: &Spans, device: &Device) -> Result<Tensor> {
        let (schedule, [hidden, width]) = (Schedule::new(spans, self.is_backward), self.sizes());
        let inputs = plain_rows(inputs, schedule.rows.iter().copied().map(Some))?;
        let recurrent = pass.weight(&self.recurrent, device)?;
        let projection = self.projection.as_ref().map(|weight| pass.weight(weight, device)).transpose()?;
        let zeros = |columns: usize| Tensor::zeros((spans.count(), columns), DType::F32, device);
        let (mut state, mut states) = ([zeros(width)?, zeros(hidden)?], Vec::new());
        for step in schedule.steps.iter() {
            let running = [state[0].narrow(0, 0, step.len())?, state[1].narrow(0, 0, step.len())?];
            let inputs = inputs.narrow(0, step.start, step.len())?;
            state = self.plain_step(&inputs, running, &recurrent, projection.as_ref())?;
            states.push(state[0].clone());
        }
        let mut places = vec![None; schedule.rows.len()];
        schedule.rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
        plain_rows(&Tensor::cat(&states, 0)?, places)
    }

    fn plain_step(
        &self,
        inputs: &Tensor,
        [states, cells]: [Tensor; 2],
        recurrent: &Tensor,
        projection: Option<&Tensor>,
    ) -> Result<[Tensor; 2]> {
        let clipped = |x: Tensor, clip: f32| if clip.is_finite() { x.clamp(-clip, clip) } else { Ok(x) };
        let gates = inputs.add(&states.matmul(&recurrent.t()?)?)?.chunk(4, 1)?;
        let gate = |index: usize| plain_sigmoid(&gates[index]);
        let cells = clipped((gate(1)?.mul(&cells)? + gate(0)?.mul(&gates[2].tanh()?)?)?, self.clips[0])?;
        let outputs = gate(3)?.mul(&cells.tanh()?)?;
        let Some(projection) = projection else { return Ok([outputs, cells]) };
        Ok([clipped(outputs.matmul(&projection.t()?)?, self.clips[1])?, cells])
    }
}
