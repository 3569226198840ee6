//! A scatter plot of labelled words.

mod labels;
pub(crate) mod png;
mod projection;
mod spreads;

use std::io::{self, Write};

use serde::Serialize;

use crate::drawing::{Color, Drawing, MARGIN, Point};
use crate::font;
use labels::{GAP, Rectangle};
pub use projection::Projection;
pub use spreads::Spread;

const DOT_RADIUS: f32 = 4.0;
/// Keeps the outermost dots far enough from the frame to be labelled on any side.
const PADDING: Point = [70.0, 36.0];

/// Words in a plane, in groups.
#[derive(Debug, Clone, Serialize)]
pub struct WordPlot {
    /// What the plot shows.
    pub title: String,
    /// The groups' names. A group with an empty name stays out of the legend.
    pub groups: Vec<String>,
    /// The words that are drawn.
    pub points: Vec<WordPoint>,
    /// The words that have no vector. They are listed under the plot.
    pub unknown: Vec<String>,
}

/// One word of a [`WordPlot`].
#[derive(Debug, Clone, Serialize)]
pub struct WordPoint {
    /// Its label.
    pub word: String,
    /// The index of its group, which gives its colour.
    pub group: usize,
    /// Where the projection put it.
    pub position: [f64; 2],
    /// Whether its vector comes from subwords. Its dot is hollow then.
    pub from_subwords: bool,
}

impl WordPlot {
    /// Writes the plot as SVG.
    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(self.draw().svg(&self.title).as_bytes())
    }

    /// Writes the plot as PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        png::write(&self.draw(), out)
    }

    /// The drawing grows until every label has a place.
    fn draw(&self) -> Drawing {
        let labels: Vec<String> = self.points.iter().map(|point| font::shorten(&point.word)).collect();
        let sizes: Vec<Point> = labels.iter().map(|label| [font::width(label) + 4.0, font::LINE]).collect();
        let ink: f32 = sizes.iter().map(|size| size[0] * size[1]).sum();
        let mut width = (16.0 * ink).sqrt().max(900.0);
        loop {
            if let Some(drawing) = self.draw_at(width, &labels, &sizes) {
                return drawing;
            }
            width *= 1.25;
        }
    }

    fn draw_at(&self, width: f32, labels: &[String], sizes: &[Point]) -> Option<Drawing> {
        let mut drawing = Drawing { size: [width, 0.0], ..Drawing::default() };
        let named = self.groups.iter().enumerate().filter(|(_, name)| !name.is_empty());
        let top =
            drawing.flow(MARGIN / 2.0, named.map(|(at, name)| (Some(Color::of_series(at)), name.clone())));
        let frame = Rectangle { min: [MARGIN, top + 8.0], max: [width - MARGIN, top + 0.72 * width] };
        let dots = self.dots_in(frame);
        let places = labels::place(&dots, sizes, frame)?;

        let corners = [frame.min, [frame.max[0], frame.min[1]], frame.max, [frame.min[0], frame.max[1]]];
        (0..4).for_each(|side| drawing.line(Color::FAINT, corners[side], corners[(side + 1) % 4], 1.0));
        for (&dot, place) in dots.iter().zip(&places) {
            if place.distance(dot) > GAP + 1.0 {
                drawing.line(Color([170; 3]), dot, place.nearest(dot), 0.7);
            }
        }
        for (((point, dot), place), label) in self.points.iter().zip(dots).zip(places).zip(labels) {
            let color = Color::of_series(point.group);
            drawing.dot(color, dot, DOT_RADIUS);
            if point.from_subwords {
                drawing.dot(Color::PAPER, dot, DOT_RADIUS - 1.5);
            }
            drawing.text(color, [place.min[0] + 2.0, place.min[1] + font::ASCENT], label);
        }
        drawing.size[1] =
            drawing.flow(frame.max[1] + 4.0, self.caption().map(|text| (None, text))) + MARGIN / 2.0;
        Some(drawing)
    }

    /// The positions in pixels, centred, on one scale for both axes so that distances stay true.
    fn dots_in(&self, frame: Rectangle) -> Vec<Point> {
        let axes = [0, 1].map(|axis| {
            let values = self.points.iter().map(|point| point.position[axis]);
            let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
            let room = frame.max[axis] - frame.min[axis] - 2.0 * PADDING[axis];
            ((low + high) / 2.0, f64::from(room) / (high - low).max(1e-6))
        });
        let scale = axes[0].1.min(axes[1].1);
        let pixel = |point: &WordPoint, axis: usize, sign: f64| {
            let offset = sign * scale * (point.position[axis] - axes[axis].0);
            (frame.min[axis] + frame.max[axis]) / 2.0 + offset as f32
        };
        self.points.iter().map(|point| [pixel(point, 0, 1.0), pixel(point, 1, -1.0)]).collect()
    }

    /// The pieces of the text under the plot, between which it may wrap.
    fn caption(&self) -> impl Iterator<Item = String> {
        let has_hollow = self.points.iter().any(|point| point.from_subwords);
        let hollow = has_hollow.then(|| "Hollow: unknown, placed by its subwords.".to_owned());
        let heading = (!self.unknown.is_empty()).then(|| "Unknown:".to_owned());
        [Some(format!("{}.", self.title)), hollow, heading].into_iter().flatten().chain(self.unknown.clone())
    }
}
