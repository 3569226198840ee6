//! One direction of an LSTM over some sequences, in its fused form.

use anlam_kernels::{Encoded, Format, MatrixMut, MatrixView, add_product};

use super::{Direction, cell};
use crate::{Gradients, Matrix, Spans};

/// The rows that each step of time takes, with the longest sequence first, so that those still running lead.
pub(super) struct Schedule {
    pub rows: Vec<usize>,
    pub steps: Spans,
}

impl Schedule {
    pub fn new(spans: &Spans, is_backward: bool) -> Self {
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
pub(super) struct Run {
    pub schedule: Schedule,
    direction: Direction,
    format: Format,
    /// After their sigmoid or tanh; and after the way back, the gradient of what they were made from.
    pub gates: Vec<f32>,
    cells: Vec<f32>,
    /// What the cells gave to the projection; empty without one.
    outputs: Vec<f32>,
    pub states: Vec<f32>,
}

impl Run {
    /// Runs over `inputs`, whose share of the gates starts at the column `first`.
    pub fn new(
        direction: &Direction,
        format: Format,
        (inputs, first): (&Matrix, usize),
        spans: &Spans,
        is_training: bool,
    ) -> Self {
        let (schedule, [hidden, width]) = (Schedule::new(spans, direction.is_backward), direction.sizes());
        let (packed, rows) = (direction.recurrent.packed(format, false), inputs.rows());
        let projection = direction.projection.as_ref().map(|weight| weight.packed(format, false));
        let (mut gates, mut cells, mut states) =
            (Vec::new(), vec![0.0; rows * hidden], vec![0.0; rows * width]);
        let mut outputs = vec![0.0; if projection.is_some() { rows * hidden } else { 0 }];
        gates.reserve(if is_training { 4 * rows * hidden } else { 0 });
        let (mut before, [cell_clip, state_clip]) = (None, direction.clips);
        for step in schedule.steps.iter() {
            // Only the way back needs the gates of earlier steps.
            gates.truncate(if is_training { gates.len() } else { 0 });
            let (start, own) = (gates.len(), |size: usize| step.start * size..step.end * size);
            for &row in &schedule.rows[step.clone()] {
                gates.extend_from_slice(&inputs.row(row)[first..][..4 * hidden]);
            }
            if let Some(before) = before.replace(step.start) {
                let earlier = |size: usize| before * size..(before + step.len()) * size;
                let left = Encoded::new(MatrixView::new(&states[earlier(width)], width), format);
                packed.add_product(&left, MatrixMut::new(&mut gates[start..], 4 * hidden));
                cells.copy_within(earlier(hidden), step.start * hidden);
            }
            let given = if projection.is_some() { &mut outputs } else { &mut states };
            cell::advance(
                &mut gates[start..],
                &mut cells[own(hidden)],
                &mut given[own(hidden)],
                hidden,
                cell_clip,
            );
            if let Some(projection) = &projection {
                let (left, states) =
                    (MatrixView::new(&outputs[own(hidden)], hidden), &mut states[own(width)]);
                projection.add_product(&Encoded::new(left, format), MatrixMut::new(states, width));
                states.iter_mut().for_each(|state| *state = cell::clipped(*state, state_clip));
            }
        }
        Self { schedule, direction: direction.clone(), format, gates, cells, outputs, states }
    }

    /// Goes back from the gradient of the states, and adds that of the weights to `gradients`.
    pub fn retrace(&mut self, mut slopes: Vec<f32>, gradients: &mut Gradients) {
        let (Direction { recurrent, projection, clips, .. }, format) = (&self.direction, self.format);
        let (steps, [hidden, width]) = (&self.schedule.steps, self.direction.sizes());
        let (packed, zeros) = (recurrent.packed(format, true), vec![0.0; steps.longest() * hidden]);
        let widening = projection.as_ref().map(|weight| weight.packed(format, true));
        let mut carried = zeros.clone();
        for index in (0..steps.count()).rev() {
            let (step, before) =
                (steps.get(index), index.checked_sub(1).map(|before| steps.get(before).start));
            let from = |start: usize, size: usize| start * size..(start + step.len()) * size;
            let own = &mut slopes[from(step.start, width)];
            let widened = widening.as_ref().map(|widening| {
                for (slope, state) in own.iter_mut().zip(&self.states[from(step.start, width)]) {
                    *slope = if state.abs() >= clips[1] { 0.0 } else { *slope };
                }
                let (left, mut wide) = (MatrixView::new(own, width), vec![0.0; step.len() * hidden]);
                widening.add_product(&Encoded::new(left, format), MatrixMut::new(&mut wide, hidden));
                wide
            });
            let earlier = before.map_or(&zeros[..], |before| &self.cells[from(before, hidden)]);
            let rows = [&self.cells[from(step.start, hidden)], earlier, widened.as_deref().unwrap_or(own)];
            let gates = &mut self.gates[from(step.start, 4 * hidden)];
            cell::retrace(gates, rows, &mut carried, hidden, clips[0]);
            if let Some(before) = before {
                let left = Encoded::new(MatrixView::new(gates, 4 * hidden), format);
                packed.add_product(&left, MatrixMut::new(&mut slopes[from(before, width)], width));
            }
        }
        if let Some(sum) = projection.as_ref().and_then(|weight| gradients.dense(weight)) {
            let (slopes, outputs) = (MatrixView::new(&slopes, width), MatrixView::new(&self.outputs, hidden));
            add_product(slopes.t(), outputs, format, MatrixMut::new(sum, hidden));
        }
        if let Some(sum) = gradients.dense(recurrent) {
            let mut earlier = Vec::with_capacity(self.states.len());
            for (before, step) in steps.iter().zip(steps.iter().skip(1)) {
                earlier.extend_from_slice(&self.states[before.start * width..][..step.len() * width]);
            }
            let later = &self.gates[self.gates.len() - earlier.len() / width * 4 * hidden..];
            let (later, earlier) = (MatrixView::new(later, 4 * hidden), MatrixView::new(&earlier, width));
            add_product(later.t(), earlier, format, MatrixMut::new(sum, width));
        }
    }
}
