//! Box plots of cosines, drawn under a plot of words.

use std::io::{self, Write};

use super::{WordPlot, png};
use crate::drawing::{Color, Drawing, MARGIN};
use crate::font;

const ROW: f32 = 22.0;
const TICKS_IN_ONE: f32 = 10.0;

/// How some cosines are spread.
#[derive(Debug, Clone)]
pub struct Spread {
    label: String,
    group: Option<usize>,
    /// At 5, 25, 50, 75 and 95 percent.
    quantiles: [f32; 5],
}

impl Spread {
    /// In the colour of `group`. None if there are no `cosines`.
    pub fn new(label: String, group: Option<usize>, mut cosines: Vec<f32>) -> Option<Self> {
        cosines.sort_unstable_by(f32::total_cmp);
        let last = cosines.len().checked_sub(1)?;
        let quantiles = [5, 25, 50, 75, 95].map(|percent| cosines[(last * percent + 50) / 100]);
        Some(Self { label: font::shorten(&label), group, quantiles })
    }
}

impl WordPlot {
    /// Writes the plot with a box for each of `spreads` under it, as PNG or else as SVG.
    pub fn write_with_spreads(
        &self,
        spreads: &[Spread],
        is_png: bool,
        mut out: impl Write,
    ) -> io::Result<()> {
        let mut drawing = self.draw();
        if !spreads.is_empty() {
            draw_boxes(spreads, &mut drawing);
        }
        if is_png { png::write(&drawing, out) } else { out.write_all(drawing.svg(&self.title).as_bytes()) }
    }
}

fn draw_boxes(spreads: &[Spread], drawing: &mut Drawing) {
    let widest = spreads.iter().map(|spread| font::width(&spread.label)).fold(0.0, f32::max);
    let (left, right) = (widest + 2.5 * MARGIN, drawing.size[0] - 2.0 * MARGIN);
    let (top, bottom) = (drawing.size[1], drawing.size[1] + ROW * spreads.len() as f32);
    let lowest = spreads.iter().map(|spread| spread.quantiles[0]).fold(0.9, f32::min);
    let first_tick = (lowest * TICKS_IN_ONE).floor();
    let x = |cosine: f32| {
        left + (right - left) * (cosine * TICKS_IN_ONE - first_tick) / (TICKS_IN_ONE - first_tick)
    };
    for tick in (first_tick as i32..=TICKS_IN_ONE as i32).map(|tick| tick as f32 / TICKS_IN_ONE) {
        let label = format!("{tick:.1}");
        drawing.line(Color::FAINT, [x(tick), top], [x(tick), bottom], 1.0);
        drawing.text(Color::MUTED, [x(tick) - font::width(&label) / 2.0, bottom + font::LINE], &label);
    }
    for (row, Spread { label, group, quantiles }) in spreads.iter().enumerate() {
        let (y, color) = (top + ROW * (row as f32 + 0.5), group.map_or(Color::MUTED, Color::of_series));
        let [low, first, median, third, high] = quantiles.map(|cosine| [x(cosine), y]);
        drawing.text(color, [MARGIN, y + 4.5], label);
        drawing.line(color, low, high, 1.5);
        drawing.line(color, first, third, 9.0);
        drawing.dot(Color::PAPER, median, 2.5);
    }
    let caption = "Cosines: the median, the middle half and the middle 90%.".split(' ');
    drawing.size[1] =
        drawing.flow(bottom + font::LINE + 6.0, caption.map(|word| (None, word.into()))) + MARGIN / 2.0;
}
