//! Paints a drawing as a PNG.

use std::io::{self, Write};

use ab_glyph::{ScaleFont, point};

use crate::drawing::{Color, Drawing, Point, Shape, printable};
use crate::font;

/// Pixels for each unit of the drawing: sharp in print and on dense screens.
const ZOOM: f32 = 2.0;

struct Canvas {
    size: [usize; 2],
    pixels: Vec<[u8; 3]>,
}

pub(crate) fn write(drawing: &Drawing, out: impl Write) -> io::Result<()> {
    let size = drawing.size.map(|length| (length.ceil() * ZOOM) as usize);
    let mut canvas = Canvas { size, pixels: vec![Color::PAPER.0; size[0] * size[1]] };
    let zoomed = |point: &Point| point.map(|at| at * ZOOM);
    for (color, shape) in &drawing.shapes {
        match shape {
            Shape::Line { from, to, width } => {
                canvas.stroke(*color, zoomed(from), zoomed(to), width * ZOOM / 2.0)
            }
            Shape::Dot { center, radius } => {
                canvas.stroke(*color, zoomed(center), zoomed(center), radius * ZOOM)
            }
            Shape::Rectangle { min, max } => canvas.fill(*color, zoomed(min), zoomed(max)),
            Shape::Text { at, text } => canvas.text(*color, zoomed(at), text),
        }
    }
    let mut encoder = png::Encoder::new(out, size[0] as u32, size[1] as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(canvas.pixels.as_flattened())?;
    Ok(writer.finish()?)
}

impl Canvas {
    fn blend(&mut self, color: Color, [x, y]: [i32; 2], coverage: f32) {
        let [x, y] = [x as usize, y as usize];
        if coverage > 0.0 && x < self.size[0] && y < self.size[1] {
            for (old, new) in self.pixels[y * self.size[0] + x].iter_mut().zip(color.0) {
                let change = (f32::from(new) - f32::from(*old)) * coverage.min(1.0);
                *old = (f32::from(*old) + change).round() as u8;
            }
        }
    }

    /// Paints everything within `radius` of a segment, which makes a dot if its ends meet.
    fn stroke(&mut self, color: Color, from: Point, to: Point, radius: f32) {
        let span = |axis: usize| {
            (from[axis].min(to[axis]) - radius - 1.0) as i32
                ..=(from[axis].max(to[axis]) + radius + 1.0) as i32
        };
        let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
        for y in span(1) {
            for x in span(0) {
                let (px, py) = (x as f32 + 0.5 - from[0], y as f32 + 0.5 - from[1]);
                let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-6)).clamp(0.0, 1.0);
                self.blend(color, [x, y], radius + 0.5 - (px - along * dx).hypot(py - along * dy));
            }
        }
    }

    fn fill(&mut self, color: Color, min: Point, max: Point) {
        let covered = |axis: usize, at: i32| max[axis].min(at as f32 + 1.0) - min[axis].max(at as f32);
        for y in min[1] as i32..=max[1] as i32 {
            for x in min[0] as i32..=max[0] as i32 {
                self.blend(color, [x, y], covered(0, x) * covered(1, y));
            }
        }
    }

    fn text(&mut self, color: Color, [mut x, y]: Point, text: &str) {
        let font = font::scaled(ZOOM);
        for letter in printable(text) {
            let mut glyph = font.scaled_glyph(letter);
            glyph.position = point(x, y.round());
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|x, y, coverage| {
                    self.blend(color, [corner.x as i32 + x as i32, corner.y as i32 + y as i32], coverage);
                });
            }
        }
    }
}
