//! A picture as a list of simple shapes, and its SVG form.

use std::fmt;

/// A position in pixels, with y downwards.
pub(crate) type Point = [f32; 2];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Color(pub [u8; 3]);

impl Color {
    pub const INK: Self = Self([34, 34, 34]);
    pub const MUTED: Self = Self([100, 100, 100]);
    pub const FAINT: Self = Self([222, 222, 222]);
    pub const PAPER: Self = Self([255; 3]);

    /// The colour of a series, dark enough for text. The first few suit colour-blind readers.
    pub fn of_series(series: usize) -> Self {
        const FIRST: [u32; 7] = [0x0072b2, 0xd55e00, 0x00875f, 0xb04a8f, 0x9a7300, 0x4b3a9e, 0x4d4d4d];
        if let Some(rgb) = FIRST.get(series) {
            let [_, red, green, blue] = rgb.to_be_bytes();
            return Self([red, green, blue]);
        }
        // Steps of the golden angle keep any number of hues apart.
        let hue = series as f32 * 2.399_963;
        Self([0.0, 2.094, 4.189].map(|phase| (100.0 + 85.0 * (hue + phase).cos()) as u8))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Shape {
    Line {
        from: Point,
        to: Point,
        width: f32,
    },
    Dot {
        center: Point,
        radius: f32,
    },
    Rectangle {
        min: Point,
        max: Point,
    },
    /// `at` is the left end of the baseline.
    Text {
        at: Point,
        text: String,
    },
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Drawing {
    pub size: Point,
    /// From back to front.
    pub shapes: Vec<(Color, Shape)>,
}

impl Drawing {
    pub fn line(&mut self, color: Color, from: Point, to: Point, width: f32) {
        self.shapes.push((color, Shape::Line { from, to, width }));
    }

    pub fn dot(&mut self, color: Color, center: Point, radius: f32) {
        self.shapes.push((color, Shape::Dot { center, radius }));
    }

    pub fn rectangle(&mut self, color: Color, min: Point, max: Point) {
        self.shapes.push((color, Shape::Rectangle { min, max }));
    }

    pub fn text(&mut self, color: Color, at: Point, text: &str) {
        self.shapes.push((color, Shape::Text { at, text: text.to_owned() }));
    }

    /// Writes a legend or a paragraph from `top` down, wrapped to the drawing's width, and returns
    /// where it ends. An item with a colour gets a dot of that colour.
    pub fn flow(&mut self, top: f32, items: impl IntoIterator<Item = (Option<Color>, String)>) -> f32 {
        use crate::font::{LINE, shorten, width};
        let (mut x, mut bottom) = (f32::INFINITY, top);
        for (color, text) in items {
            let (text, (indent, gap)) =
                (shorten(&text), if color.is_some() { (14.0, 18.0) } else { (0.0, 4.5) });
            if x + indent + width(&text) > self.size[0] - MARGIN {
                (x, bottom) = (MARGIN, bottom + LINE + 4.0);
            }
            if let Some(color) = color {
                self.dot(color, [x + 4.5, bottom - 9.5], 4.5);
            }
            self.text(color.unwrap_or(Color::MUTED), [x + indent, bottom - 5.0], &text);
            x += indent + width(&text) + gap;
        }
        bottom
    }

    /// An `svg` element, which stands as a file or inside a page.
    pub fn svg(&self, title: &str) -> String {
        let ([width, height], size) = (self.size.map(f32::ceil), crate::font::SIZE);
        let element = |(color, shape): &(Color, Shape)| match shape {
            Shape::Line { from: [x1, y1], to: [x2, y2], width } => format!(
                "<path d=\"M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}\" stroke=\"{color}\" stroke-width=\"{width}\"/>\n"
            ),
            Shape::Dot { center: [x, y], radius } => {
                format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{color}\"/>\n")
            }
            Shape::Rectangle { min: [left, top], max: [right, bottom] } => {
                format!(
                    "<path d=\"M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z\" fill=\"{color}\"/>\n"
                )
            }
            Shape::Text { at: [x, y], text } => {
                format!("<text x=\"{x:.1}\" y=\"{y:.1}\" fill=\"{color}\">{}</text>\n", escape_markup(text))
            }
        };
        let (title, elements) = (escape_markup(title), self.shapes.iter().map(element).collect::<String>());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"DejaVu Sans, Arial, sans-serif\" \
             font-size=\"{size}\" stroke-linecap=\"round\" role=\"img\">\n<title>{title}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{elements}</svg>\n"
        )
    }
}

/// The empty border of a drawing.
pub(crate) const MARGIN: f32 = 16.0;

/// `text` on one line, without the characters that no document can hold.
pub(crate) fn printable(text: &str) -> impl Iterator<Item = char> {
    let is_unprintable =
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}');
    text.chars().map(move |c| if is_unprintable(c) { ' ' } else { c })
}

/// `text` as the content of an HTML or SVG element.
pub(crate) fn escape_markup(text: &str) -> String {
    printable(text).collect::<String>().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
