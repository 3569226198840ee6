//! What mixed precision keeps out of int8.
//!
//! An encoder's first and last tokens carry huge values and draw every other token's attention, so their rounding
//! errors reach the whole sequence. The other tokens share most of their length, which says nothing about any one
//! of them and would still set the step that they are rounded to. So the two ends and the others' mean are
//! multiplied in a wider format, and only what is left goes through int8.

use anlam_kernels::add_scaled;

use crate::{Matrix, Spans};

pub(super) struct Anchors {
    /// The ends of each sequence, and the mean of what lies between them.
    pub rows: Matrix,
    /// The rows between the ends, less their mean.
    pub rest: Matrix,
    /// The row of the input that each of those is.
    pub places: Vec<usize>,
    /// Each input row's anchor.
    owners: Vec<usize>,
}

impl Anchors {
    pub fn new(x: &Matrix, spans: &Spans) -> Self {
        let (width, mut rows, mut owners) = (x.columns(), Vec::new(), Vec::with_capacity(x.rows()));
        let (mut rest, mut places) = (Vec::with_capacity(x.values().len()), Vec::new());
        for span in spans.iter() {
            let (second, last) = (span.end.min(span.start + 1), span.end.saturating_sub(1));
            for part in [span.start..second, second..last, last.max(second)..span.end] {
                if part.is_empty() {
                    continue;
                }
                let (start, share) = (rows.len(), 1.0 / part.len() as f32);
                rows.resize(start + width, 0.0);
                part.clone().for_each(|row| add_scaled(&mut rows[start..], share, x.row(row)));
                owners.resize(part.end, start / width);
                for row in part.filter(|_| share < 1.0) {
                    simd!(
                        rest.extend(x.row(row).iter().zip(&rows[start..]).map(|(value, mean)| value - mean))
                    );
                    places.push(row);
                }
            }
        }
        Self { rows: Matrix::new(rows, width), rest: Matrix::new(rest, width), places, owners }
    }

    /// For each row of the input, its anchor's row of `projected`.
    pub fn spread(&self, projected: &[f32], width: usize) -> Vec<f32> {
        let mut spread = Vec::with_capacity(self.owners.len() * width);
        self.owners.iter().for_each(|owner| spread.extend_from_slice(&projected[owner * width..][..width]));
        spread
    }
}
