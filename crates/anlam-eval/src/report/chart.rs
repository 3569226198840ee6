//! A table as a chart: a dot for each score, on a line as long as its interval.

use super::tables::Table;
use crate::drawing::{Color, Drawing, MARGIN};
use crate::font;

const AXIS_LENGTH: f32 = 560.0;
/// Between the scores of two models.
const PITCH: f32 = 9.0;

pub(super) fn draw(table: &Table) -> Drawing {
    let labels: Vec<String> = table.lines.iter().map(|line| font::shorten(&line.label)).collect();
    let left = labels.iter().map(|label| font::width(label)).fold(0.0, f32::max) + 2.5 * MARGIN;
    let mut drawing = Drawing { size: [left + AXIS_LENGTH + 2.0 * MARGIN, 0.0], ..Drawing::default() };
    let legend = table.models.iter().map(|&(number, name)| (Some(Color::of_series(number)), name.to_owned()));
    let reference = table.has_references().then(|| (None, "| reference".to_owned()));
    let top = drawing
        .flow(0.0, [(None, format!("{}:", table.heading))].into_iter().chain(legend).chain(reference))
        + 6.0;
    let line_height = PITCH * table.models.len() as f32 + 14.0;
    let bottom = top + line_height * table.lines.len() as f32;

    let (ticks, decimals) = ticks(table);
    let x =
        |value: f64| left + AXIS_LENGTH * ((value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0])) as f32;
    for &tick in &ticks {
        let label = format!("{tick:.decimals$}");
        drawing.line(Color::FAINT, [x(tick), top], [x(tick), bottom], 1.0);
        drawing.text(Color::MUTED, [x(tick) - font::width(&label) / 2.0, bottom + font::LINE], &label);
    }
    for (at, (line, label)) in table.lines.iter().zip(&labels).enumerate() {
        let (above, below) = (top + line_height * at as f32, top + line_height * (at + 1) as f32);
        drawing.text(Color::INK, [MARGIN, (above + below) / 2.0 + 4.5], label);
        drawing.line(Color::FAINT, [MARGIN, below], [left + AXIS_LENGTH, below], 1.0);
        if let Some(reference) = line.reference() {
            drawing.line(Color::INK, [x(reference), above + 4.0], [x(reference), below - 4.0], 1.5);
        }
        for (place, (score, &(number, _))) in line.scores.iter().zip(&table.models).enumerate() {
            let Some(estimate) = score.map(|it| &it.score.estimate) else { continue };
            let (color, y) = (Color::of_series(number), above + 7.0 + PITCH * (place as f32 + 0.5));
            if let Some([low, high]) = estimate.interval {
                drawing.line(color, [x(low), y], [x(high), y], 1.5);
            }
            if let Some(value) = estimate.value {
                drawing.dot(color, [x(value), y], 3.5);
            }
        }
    }
    drawing.size[1] = bottom + font::LINE + 8.0;
    drawing
}

/// Round values that span zero and all that is drawn, and the decimals they need.
fn ticks(table: &Table) -> (Vec<f64>, usize) {
    let scores = table.lines.iter().flat_map(|line| line.scores.iter().flatten());
    let values = scores.flat_map(|it| {
        let estimate = &it.score.estimate;
        estimate.interval.into_iter().flatten().chain(estimate.value).chain(it.reference)
    });
    let (low, high) = values.fold((0.0, 0.01), |(low, high), value: f64| (value.min(low), value.max(high)));
    let rough = high / 8.0 - low / 8.0;
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
    let ticks = ((low / step).floor() as i32..=(high / step).ceil() as i32).map(|at| f64::from(at) * step);
    (ticks.collect(), (-step.log10() - 1e-9).ceil().max(0.0) as usize)
}
