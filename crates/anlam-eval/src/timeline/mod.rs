//! A daily mean, its distance from the overall mean, and the days that stand out.

mod axes;
mod picture;

use std::io::{self, Write};

use anlam_io::input::Date;
use serde::Serialize;

/// A day with this many texts is never too small, however large the others are.
const ENOUGH_TEXTS: u64 = 30;

/// The values of texts, day by day.
#[derive(Debug, Clone, Serialize)]
pub struct Timeline {
    /// What the picture shows.
    pub title: String,
    /// Whether the values are shares, from 0 to 1.
    pub is_share: bool,
    /// The zone whose midnight ends a day.
    pub time_zone: String,
    /// The texts of all days.
    pub texts: u64,
    /// The rows that were left out for a blank date.
    pub without_date: u64,
    /// The rows that were left out for a blank label.
    pub without_label: u64,
    /// The mean over all texts.
    pub mean: f64,
    /// A day with fewer texts is never extreme.
    pub min_texts: u64,
    /// The days that have texts, in order.
    pub days: Vec<Day>,
}

/// One day of a [`Timeline`].
#[derive(Debug, Clone, Serialize)]
pub struct Day {
    /// Which day it is.
    pub date: Date,
    /// How many texts it has.
    pub texts: u64,
    /// Their mean value.
    pub value: f64,
    /// That value less the overall mean.
    pub deviation: f64,
    /// Whether it is among the days furthest from the mean.
    pub extreme: Option<Extreme>,
}

/// The side of the mean on which a day stands out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Extreme {
    High,
    Low,
}

impl Timeline {
    /// Takes the days in order, each with its count of texts and the sum of their values. `None` if there is none.
    pub fn new(sums: &[(Date, u64, f64)]) -> Option<Self> {
        let mut sizes: Vec<u64> = sums.iter().map(|&(_, texts, _)| texts).collect();
        sizes.sort_unstable();
        let (texts, median) = (sizes.iter().sum::<u64>(), sizes.get(sizes.len() / 2)?);
        let mean = sums.iter().map(|&(.., sum)| sum).sum::<f64>() / texts as f64;
        let day = |&(date, texts, sum): &(Date, u64, f64)| {
            let value = sum / texts as f64;
            Day { date, texts, value, deviation: value - mean, extreme: None }
        };
        Some(Self {
            title: String::new(),
            is_share: false,
            time_zone: String::new(),
            texts,
            without_date: 0,
            without_label: 0,
            mean,
            // The mean of a handful of texts is extreme by chance.
            min_texts: (median / 2).clamp(1, ENOUGH_TEXTS),
            days: sums.iter().map(day).collect(),
        })
    }

    /// Marks the `count` days furthest above the mean and those furthest below it. Of equals, larger days go first.
    pub fn mark_extremes(&mut self, count: usize) {
        // Sums of fractions leave a constant series this far from its mean.
        let rounding = 1e-9 * self.mean.abs();
        for (side, sign) in [(Extreme::High, 1.0), (Extreme::Low, -1.0)] {
            let qualifies = |day: &&mut Day| day.texts >= self.min_texts && sign * day.deviation > rounding;
            let mut days: Vec<_> = self.days.iter_mut().filter(qualifies).collect();
            days.sort_by(|a, b| b.deviation.abs().total_cmp(&a.deviation.abs()).then(b.texts.cmp(&a.texts)));
            days.into_iter().take(count).for_each(|day| day.extreme = Some(side));
        }
    }

    /// Writes the picture as SVG.
    pub fn write_svg(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(picture::draw(self).svg(&self.title).as_bytes())
    }

    /// Writes the picture as PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        crate::plot::png::write(&picture::draw(self), out)
    }
}
