//! Draws a timeline as three panels over the same days: the values, their distance from the mean, and the texts.

use super::axes::{DateAxis, ValueAxis, days_between};
use super::{Day, Extreme, Timeline};
use crate::drawing::{Color, Drawing, MARGIN};
use crate::font::{self, ASCENT, LINE};

const WIDTH: f32 = 1000.0;
/// The panels' edges, with room for the labels of ticks.
const SIDES: [f32; 2] = [80.0, WIDTH - 2.0 * MARGIN];
const GREY: Color = Color([165; 3]);
const GRID: Color = Color([236; 3]);
const WIDEST_BAR: f32 = 36.0;
/// Days narrower than this get no dot on the line, and an extreme one needs a dot on its bar.
const DOTTED_SLOT: f32 = 8.0;

pub(super) fn draw(timeline: &Timeline) -> Drawing {
    let mut drawing = Drawing { size: [WIDTH, 0.0], ..Drawing::default() };
    let (Some(first), Some(last)) = (timeline.days.first(), timeline.days.last()) else { return drawing };
    let dates = DateAxis::new([first.date, last.date], SIDES);
    let mut picture = Picture { timeline, drawing: &mut drawing, dates };
    let mut bottom = picture.values(MARGIN);
    bottom = picture.deviations(bottom + MARGIN);
    bottom = picture.texts(bottom + MARGIN);

    let [from, to] = [first, last].map(written);
    let Timeline { texts, time_zone, min_texts, .. } = timeline;
    let period = format!("Texts: {texts}, from {from} to {to} in the time zone {time_zone}.");
    let has_small = timeline.days.iter().any(|day| day.texts < *min_texts);
    let small = has_small.then(|| format!("Grey: fewer than {min_texts} texts, so never marked."));
    let caption: Vec<_> = [period].into_iter().chain(small).collect();
    let words = caption.iter().flat_map(|sentence| sentence.split(' ')).map(|word| (None, word.to_owned()));
    drawing.size[1] = drawing.flow(bottom + 4.0, words) + MARGIN / 2.0;
    drawing
}

fn written(day: &Day) -> String {
    day.date.strftime("%-d %b %Y").to_string()
}

fn side_color(deviation: f64) -> Color {
    Color::of_series(usize::from(deviation < 0.0))
}

/// The date of an extreme day, beyond the end of its bar.
struct Label<'a> {
    day: &'a Day,
    text: String,
    sides: [f32; 2],
    /// From the line of the mean to the label's near edge.
    distance: f32,
}

/// Each panel is drawn from `top` down, and returns where it ends.
struct Picture<'a> {
    timeline: &'a Timeline,
    drawing: &'a mut Drawing,
    dates: DateAxis,
}

impl<'a> Picture<'a> {
    fn values(&mut self, top: f32) -> f32 {
        let Timeline { days, mean, title, .. } = self.timeline;
        let top = self.heading(top, title);
        let axis = ValueAxis::new(days.iter().map(|day| day.value), 7.0, 0.01, [top, top + 220.0]);
        self.grid(&axis, self.timeline.is_share);
        self.dashes(SIDES, axis.y(*mean));
        let legend = format!("overall mean {}", number(*mean, 3, self.timeline.is_share));
        let left = self.dates.right - font::width(&legend);
        self.dashes([left - 30.0, left - 6.0], top - 18.0);
        self.drawing.text(Color::MUTED, [left, top - 14.0], &legend);

        let points: Vec<_> = days.iter().map(|day| [self.dates.x(day.date), axis.y(day.value)]).collect();
        let joins =
            |at: usize| days.get(at + 1).is_some_and(|next| days_between(days[at].date, next.date) == 1);
        for at in (0..days.len()).filter(|&at| joins(at)) {
            let is_faint = self.is_small(&days[at]) || self.is_small(&days[at + 1]);
            self.drawing.line(if is_faint { GREY } else { Color::INK }, points[at], points[at + 1], 1.3);
        }
        for (at, (day, &point)) in days.iter().zip(&points).enumerate() {
            let is_joined = joins(at) || (at > 0 && joins(at - 1));
            if day.extreme.is_some() {
                self.drawing.dot(side_color(day.deviation), point, 4.5);
            } else if !is_joined || self.dates.slot() >= DOTTED_SLOT {
                self.drawing.dot(if self.is_small(day) { GREY } else { Color::INK }, point, 2.5);
            }
        }
        self.date_labels(axis.bottom)
    }

    fn deviations(&mut self, top: f32) -> f32 {
        let days = &self.timeline.days;
        let top = self.heading(top, "Distance from the overall mean");
        let deviations = days.iter().map(|day| day.deviation).chain([0.0]);
        let mut axis = ValueAxis::new(deviations, 7.0, 0.01, [top, top + 200.0]);
        let [highs, lows] = [Extreme::High, Extreme::Low].map(|side| self.place_labels(side, &axis));
        let reach = |labels: &[Label]| labels.iter().map(|label| label.distance + LINE).fold(0.0, f32::max);
        let headroom = (reach(&highs) - (axis.y(0.0) - top)).max(0.0);
        (axis.top, axis.bottom) = (axis.top + headroom, axis.bottom + headroom);
        self.grid(&axis, self.timeline.is_share);

        let zero = axis.y(0.0);
        for day in days {
            let color = if self.is_small(day) { GREY } else { side_color(day.deviation) };
            self.bar(color, day, zero, axis.y(day.deviation));
        }
        self.drawing.line(Color::MUTED, [self.dates.left, zero], [self.dates.right, zero], 1.0);
        for Label { day, text, sides, distance } in highs.iter().chain(&lows) {
            let beside = if day.deviation > 0.0 { &highs } else { &lows };
            let (color, tip) = (side_color(day.deviation), [self.dates.x(day.date), axis.y(day.deviation)]);
            let near = zero - distance * day.deviation.signum() as f32;
            // The line to a label stops short of any other label.
            let in_the_way =
                beside.iter().filter(|other| (other.sides[0]..=other.sides[1]).contains(&tip[0]));
            let free = in_the_way.map(|other| other.distance).fold(*distance, f32::min);
            self.drawing.line(color, tip, [tip[0], zero - free * day.deviation.signum() as f32], 0.6);
            if self.dates.slot() < DOTTED_SLOT {
                self.drawing.dot(color, tip, 4.5);
            }
            let top = if day.deviation > 0.0 { near - LINE } else { near };
            self.drawing.text(color, [sides[0], top + ASCENT], text);
        }
        self.date_labels(axis.bottom.max(zero + reach(&lows)))
    }

    /// Puts each label beyond the bars and the earlier labels that it would cover.
    fn place_labels(&self, side: Extreme, axis: &ValueAxis) -> Vec<Label<'a>> {
        let sign = if side == Extreme::High { 1.0 } else { -1.0 };
        let length = |day: &Day| sign * (axis.y(0.0) - axis.y(day.deviation));
        let mut marked: Vec<_> = self.timeline.days.iter().filter(|day| day.extreme == Some(side)).collect();
        marked.sort_by(|a, b| length(a).total_cmp(&length(b)));
        let mut labels: Vec<Label> = Vec::new();
        for day in marked {
            let (text, x) = (written(day), self.dates.x(day.date));
            let width = font::width(&text);
            let place = |left: f32| {
                let left = left.clamp(self.dates.left, WIDTH - MARGIN - width);
                let covers = |[from, to]: [f32; 2]| from < left + width + 6.0 && to > left - 6.0;
                let below = self.timeline.days.iter().filter(|other| covers([self.dates.x(other.date); 2]));
                let earlier =
                    labels.iter().filter(|label| covers(label.sides)).map(|label| label.distance + LINE);
                let distance = below.map(|day| length(day) + 6.0).chain(earlier).fold(0.0, f32::max);
                Label { day, text: text.clone(), sides: [left, left + width], distance }
            };
            let places = [x - width / 2.0, x - width, x].map(place);
            labels.extend(places.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance)));
        }
        labels
    }

    fn texts(&mut self, top: f32) -> f32 {
        let days = &self.timeline.days;
        let top = self.heading(top, "Texts a day");
        let axis =
            ValueAxis::new(days.iter().map(|day| day.texts as f64).chain([0.0]), 2.5, 1.0, [top, top + 66.0]);
        self.grid(&axis, false);
        for day in days {
            let color = if self.is_small(day) { GREY } else { Color::MUTED };
            self.bar(color, day, axis.bottom, axis.y(day.texts as f64));
        }
        self.date_labels(axis.bottom)
    }

    fn dashes(&mut self, [left, right]: [f32; 2], y: f32) {
        for dash in (left as u32..right as u32 - 4).step_by(9) {
            self.drawing.line(Color::MUTED, [dash as f32, y], [dash as f32 + 4.0, y], 1.0);
        }
    }

    fn is_small(&self, day: &Day) -> bool {
        day.texts < self.timeline.min_texts
    }

    fn heading(&mut self, top: f32, text: &str) -> f32 {
        self.drawing.text(Color::INK, [MARGIN, top + ASCENT], &font::shorten(text));
        top + ASCENT + 14.0
    }

    fn bar(&mut self, color: Color, day: &Day, from: f32, to: f32) {
        let (x, half) = (self.dates.x(day.date), (0.7 * self.dates.slot()).clamp(0.6, WIDEST_BAR) / 2.0);
        self.drawing.rectangle(color, [x - half, from.min(to)], [x + half, from.max(to)]);
    }

    fn grid(&mut self, axis: &ValueAxis, is_share: bool) {
        for (date, _) in self.dates.ticks() {
            let x = self.dates.x(date);
            self.drawing.line(GRID, [x, axis.top], [x, axis.bottom], 1.0);
        }
        for tick in axis.ticks() {
            let (y, label) = (axis.y(tick), number(tick, axis.decimals(), is_share));
            self.drawing.line(GRID, [self.dates.left, y], [self.dates.right, y], 1.0);
            self.drawing.text(Color::MUTED, [self.dates.left - 8.0 - font::width(&label), y + 4.5], &label);
        }
    }

    fn date_labels(&mut self, top: f32) -> f32 {
        for (date, label) in self.dates.ticks() {
            let left = self.dates.x(date) - font::width(&label) / 2.0;
            self.drawing.text(Color::MUTED, [left, top + 6.0 + ASCENT], &label);
        }
        top + 6.0 + LINE
    }
}

fn number(value: f64, decimals: usize, is_share: bool) -> String {
    let text = if is_share {
        format!("{:.*}%", decimals.saturating_sub(2), 100.0 * value)
    } else {
        format!("{value:.decimals$}")
    };
    text.replace('-', "−")
}
