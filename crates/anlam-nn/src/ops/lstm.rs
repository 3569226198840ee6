//! An LSTM over whole unpadded sequences.

use anlam_kernels::math::{sigmoid, tanh};
use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, add_product};
use candle_core::{DType, Device, Tensor};

use super::{Linear, plain_rows};
use crate::{Builder, Init, Matrix, Pass, Result, Spans, Weight};

/// One layer, forward or in both directions. The gates are in PyTorch's order: input, forget, cell, output.
#[derive(Debug, Clone)]
pub struct Lstm {
    /// The inputs' share of the gates. It does not depend on the context, so its output may be cached.
    pub input: Linear,
    /// One for each direction.
    recurrent: Vec<Weight>,
    hidden: usize,
}

/// What a forward LSTM remembers of each sequence, so that it can go on with it.
#[derive(Debug, Clone)]
pub struct LstmState {
    /// A row for each sequence.
    pub hidden: Matrix,
    /// A row for each sequence.
    pub cells: Matrix,
}

/// The rows that each step of time takes, with the longest sequence first, so that those still running lead.
struct Schedule {
    rows: Vec<usize>,
    steps: Spans,
}

impl Schedule {
    fn new(spans: &Spans, is_backward: bool) -> Self {
        let mut spans: Vec<_> = spans.iter().collect();
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        let (mut rows, mut steps) = (Vec::new(), Spans::default());
        for step in 0..spans.first().map_or(0, |span| span.len()) {
            let running = spans.iter().take_while(|span| span.len() > step);
            rows.extend(
                running.map(|span| if is_backward { span.end - 1 - step } else { span.start + step }),
            );
            steps.push(rows.len() - steps.rows());
        }
        Self { rows, steps }
    }
}

/// One direction's run, in the order of its schedule.
struct Run {
    schedule: Schedule,
    recurrent: Weight,
    format: Format,
    /// After their sigmoid or tanh.
    gates: Vec<f32>,
    cells: Vec<f32>,
    states: Vec<f32>,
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
        let init = Init::Random((3.0 * hidden as f32).sqrt().recip());
        let weight =
            |direction| builder.weight(&format!("{name}.recurrent.{direction}"), &[4 * hidden, hidden], init);
        Ok(Self { input, recurrent: (0..directions).map(weight).collect::<Result<_>>()?, hidden })
    }

    /// The numbers in a row of its output.
    pub fn outputs(&self) -> usize {
        self.hidden * self.recurrent.len()
    }

    /// The state of each direction at each row of `x`.
    pub fn forward(&self, pass: &mut Pass, x: &Matrix, spans: &Spans) -> Result<Matrix> {
        let inputs = self.input.forward(pass, x)?;
        self.recur(pass, &inputs, spans)
    }

    /// As [`Self::forward`], from the output of [`Self::input`].
    pub fn recur(&self, pass: &mut Pass, inputs: &Matrix, spans: &Spans) -> Result<Matrix> {
        if let Some(device) = pass.plain() {
            let inputs = inputs.to_tensor(device)?;
            let run = |direction| self.plain(pass, &inputs, spans, direction, device);
            let directions: Result<Vec<_>> = (0..self.recurrent.len()).map(run).collect();
            return Matrix::from_tensor(Tensor::cat(&directions?, 1)?.contiguous()?);
        }
        let (hidden, width, node) = (self.hidden, self.outputs(), inputs.node);
        let (mut states, mut runs) = (vec![0.0; inputs.rows() * width], Vec::new());
        for direction in 0..self.recurrent.len() {
            let run = self.run(pass, inputs, spans, direction);
            for (&row, state) in run.schedule.rows.iter().zip(run.states.chunks_exact(hidden)) {
                states[row * width + direction * hidden..][..hidden].copy_from_slice(state);
            }
            runs.extend(pass.is_training().then_some(run));
        }
        let is_tracked = pass.tracks(&[node], &self.recurrent);
        Ok(pass.record(Matrix::new(states, width), is_tracked, move |gradient, flow| {
            let mut slopes = vec![0.0; 4 * gradient.len()];
            for (direction, mut run) in runs.into_iter().enumerate() {
                let own = |row: usize| row * width + direction * hidden;
                let mut states = Vec::with_capacity(run.states.len());
                run.schedule
                    .rows
                    .iter()
                    .for_each(|&row| states.extend_from_slice(&gradient[own(row)..][..hidden]));
                run.retrace(states, hidden);
                for (&row, gates) in run.schedule.rows.iter().zip(run.gates.chunks_exact(4 * hidden)) {
                    slopes[4 * own(row)..][..4 * hidden].copy_from_slice(gates);
                }
                if let Some(sum) = flow.weights.dense(&run.recurrent) {
                    run.add_weight_gradient(hidden, sum);
                }
            }
            flow.add(node, slopes);
        }))
    }

    /// One step of the forward direction, for inference: `x` has a row for each sequence.
    pub fn step(&self, pass: &mut Pass, x: &Matrix, before: Option<LstmState>) -> Result<LstmState> {
        let (inputs, hidden) = (self.input.forward(pass, x)?, self.hidden);
        let zeros = || Matrix::new(vec![0.0; x.rows() * hidden], hidden);
        let before = before.unwrap_or_else(|| LstmState { hidden: zeros(), cells: zeros() });
        if let Some(device) = pass.plain() {
            let before = [before.hidden.to_tensor(device)?, before.cells.to_tensor(device)?];
            let [hidden, cells] =
                plain_step(&inputs.to_tensor(device)?, before, &pass.weight(&self.recurrent[0], device)?)?;
            return Ok(LstmState {
                hidden: Matrix::from_tensor(hidden)?,
                cells: Matrix::from_tensor(cells)?,
            });
        }
        let (format, mut gates) = (self.format(pass), inputs.into_values());
        let packed = self.recurrent[0].packed(format, false);
        packed
            .add_product(&Encoded::new(before.hidden.view(), format), MatrixMut::new(&mut gates, 4 * hidden));
        let (mut cells, mut states) = (before.cells.into_values(), before.hidden.into_values());
        advance(&mut gates, &mut cells, &mut states, hidden);
        Ok(LstmState { hidden: Matrix::new(states, hidden), cells: Matrix::new(cells, hidden) })
    }

    fn format(&self, pass: &Pass) -> Format {
        pass.backend.format(false, self.recurrent[0].learns())
    }

    fn run(&self, pass: &Pass, inputs: &Matrix, spans: &Spans, direction: usize) -> Run {
        let (schedule, hidden) = (Schedule::new(spans, direction == 1), self.hidden);
        let (recurrent, format) = (self.recurrent[direction].clone(), self.format(pass));
        let (packed, size) = (recurrent.packed(format, false), inputs.rows() * hidden);
        let (mut gates, mut cells, mut states) = (Vec::new(), vec![0.0; size], vec![0.0; size]);
        gates.reserve(if pass.is_training() { 4 * size } else { 0 });
        let mut before = None;
        for step in schedule.steps.iter() {
            // Only the way back needs the gates of earlier steps.
            gates.truncate(if pass.is_training() { gates.len() } else { 0 });
            let (first, own) = (gates.len(), step.start * hidden..step.end * hidden);
            for &row in &schedule.rows[step] {
                gates.extend_from_slice(&inputs.row(row)[direction * 4 * hidden..][..4 * hidden]);
            }
            if let Some(start) = before.replace(own.start) {
                let earlier = start..start + own.len();
                let left = Encoded::new(MatrixView::new(&states[earlier.clone()], hidden), format);
                packed.add_product(&left, MatrixMut::new(&mut gates[first..], 4 * hidden));
                cells.copy_within(earlier, own.start);
            }
            advance(&mut gates[first..], &mut cells[own.clone()], &mut states[own], hidden);
        }
        Run { schedule, recurrent, format, gates, cells, states }
    }

    fn plain(
        &self,
        pass: &mut Pass,
        inputs: &Tensor,
        spans: &Spans,
        direction: usize,
        device: &Device,
    ) -> Result<Tensor> {
        let (schedule, gates) = (Schedule::new(spans, direction == 1), 4 * self.hidden);
        let inputs = plain_rows(
            &inputs.narrow(1, direction * gates, gates)?,
            schedule.rows.iter().copied().map(Some),
        )?;
        let recurrent = pass.weight(&self.recurrent[direction], device)?;
        let zeros = Tensor::zeros((spans.count(), self.hidden), DType::F32, device)?;
        let (mut state, mut states) = ([zeros.clone(), zeros], Vec::new());
        for step in schedule.steps.iter() {
            let running = [state[0].narrow(0, 0, step.len())?, state[1].narrow(0, 0, step.len())?];
            state = plain_step(&inputs.narrow(0, step.start, step.len())?, running, &recurrent)?;
            states.push(state[0].clone());
        }
        let mut places = vec![None; schedule.rows.len()];
        schedule.rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
        plain_rows(&Tensor::cat(&states, 0)?, places)
    }
}

fn plain_step(inputs: &Tensor, [states, cells]: [Tensor; 2], recurrent: &Tensor) -> Result<[Tensor; 2]> {
    let gates = inputs.add(&states.matmul(&recurrent.t()?)?)?.chunk(4, 1)?;
    let sigmoid = |gate: usize| (&gates[gate] * 0.5)?.tanh()?.affine(0.5, 0.5);
    let cells = (sigmoid(1)?.mul(&cells)? + sigmoid(0)?.mul(&gates[2].tanh()?)?)?;
    Ok([sigmoid(3)?.mul(&cells.tanh()?)?, cells])
}

#[inline(always)]
fn quarters(gates: &mut [f32], hidden: usize) -> [&mut [f32]; 4] {
    let (input, rest) = gates.split_at_mut(hidden);
    let (forget, rest) = rest.split_at_mut(hidden);
    let (fresh, output) = rest.split_at_mut(hidden);
    [input, forget, fresh, &mut output[..hidden]]
}

/// Squashes the gates, and moves the cells and states on by one step.
fn advance(gates: &mut [f32], cells: &mut [f32], states: &mut [f32], hidden: usize) {
    let rows = gates
        .chunks_exact_mut(4 * hidden)
        .zip(cells.chunks_exact_mut(hidden))
        .zip(states.chunks_exact_mut(hidden));
    simd!({
        for ((gates, cells), states) in rows {
            let [input, forget, fresh, output] = quarters(gates, hidden);
            for unit in 0..hidden {
                (input[unit], forget[unit]) = (sigmoid(input[unit]), sigmoid(forget[unit]));
                (fresh[unit], output[unit]) = (tanh(fresh[unit]), sigmoid(output[unit]));
            }
            for unit in 0..hidden {
                cells[unit] = forget[unit] * cells[unit] + input[unit] * fresh[unit];
                states[unit] = output[unit] * tanh(cells[unit]);
            }
        }
    });
}

impl Run {
    /// Replaces the gates by the gradient of what they were made from, given that of the states.
    fn retrace(&mut self, mut state_slopes: Vec<f32>, hidden: usize) {
        let (steps, packed) = (&self.schedule.steps, self.recurrent.packed(self.format, true));
        let zeros = vec![0.0; steps.longest() * hidden];
        let mut cell_slopes = zeros.clone();
        for index in (0..steps.count()).rev() {
            let own = steps.get(index).start * hidden..steps.get(index).end * hidden;
            let earlier = index
                .checked_sub(1)
                .map(|before| steps.get(before).start * hidden)
                .map(|start| start..start + own.len());
            let earlier_cells = earlier.clone().map_or(&zeros[..], |earlier| &self.cells[earlier]);
            let gates = &mut self.gates[4 * own.start..4 * own.end];
            let (cells, slopes) = (&self.cells[own.clone()], &state_slopes[own]);
            simd!({
                for (row, gates) in gates.chunks_exact_mut(4 * hidden).enumerate() {
                    let [input, forget, fresh, output] = quarters(gates, hidden);
                    let [cells, slopes, before] =
                        [cells, slopes, earlier_cells].map(|all| &all[row * hidden..][..hidden]);
                    let (cells, slopes, before) = (&cells[..hidden], &slopes[..hidden], &before[..hidden]);
                    let carried = &mut cell_slopes[row * hidden..][..hidden];
                    for unit in 0..hidden {
                        let (i, f, g, o, squashed) =
                            (input[unit], forget[unit], fresh[unit], output[unit], tanh(cells[unit]));
                        let cell = carried[unit] + slopes[unit] * o * (1.0 - squashed * squashed);
                        (input[unit], forget[unit]) =
                            (cell * g * i * (1.0 - i), cell * before[unit] * f * (1.0 - f));
                        (fresh[unit], output[unit]) =
                            (cell * i * (1.0 - g * g), slopes[unit] * squashed * o * (1.0 - o));
                        carried[unit] = cell * f;
                    }
                }
            });
            if let Some(earlier) = earlier {
                let left = Encoded::new(MatrixView::new(gates, 4 * hidden), self.format);
                packed.add_product(&left, MatrixMut::new(&mut state_slopes[earlier], hidden));
            }
        }
    }

    fn add_weight_gradient(&self, hidden: usize, sum: &mut [f32]) {
        let (steps, mut earlier) = (&self.schedule.steps, Vec::with_capacity(self.states.len()));
        for (before, step) in steps.iter().zip(steps.iter().skip(1)) {
            earlier.extend_from_slice(&self.states[before.start * hidden..][..step.len() * hidden]);
        }
        let slopes = MatrixView::new(&self.gates[self.gates.len() - 4 * earlier.len()..], 4 * hidden);
        add_product(slopes.t(), MatrixView::new(&earlier, hidden), self.format, MatrixMut::new(sum, hidden));
    }
}
