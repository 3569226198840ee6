//! Where days and values lie in a picture, and which of them get a label.

use anlam_io::input::Date;

const MOST_DATE_TICKS: i64 = 10;

/// Days from left to right, each in the middle of a slot of its own.
pub(super) struct DateAxis {
    first: Date,
    last: Date,
    pub left: f32,
    pub right: f32,
}

pub(super) fn days_between(first: Date, last: Date) -> i64 {
    last.duration_since(first).as_hours() / 24
}

impl DateAxis {
    pub fn new([first, last]: [Date; 2], [left, right]: [f32; 2]) -> Self {
        Self { first, last, left, right }
    }

    /// The width of a day.
    pub fn slot(&self) -> f32 {
        (self.right - self.left) / (days_between(self.first, self.last) + 1) as f32
    }

    pub fn x(&self, date: Date) -> f32 {
        self.left + (days_between(self.first, date) as f32 + 0.5) * self.slot()
    }

    /// Every few days, months or years, whichever are few enough.
    pub fn ticks(&self) -> Vec<(Date, String)> {
        let span = days_between(self.first, self.last) + 1;
        let step = |steps: &[i64], days: i64| {
            steps.iter().copied().find(|step| span <= MOST_DATE_TICKS * step * days)
        };
        let days = std::iter::successors(Some(self.first), |day| day.tomorrow().ok()).take(span as usize);
        let (ticks, format): (Vec<_>, _) = if let Some(step) = step(&[1, 2, 4, 7, 14], 1) {
            (days.step_by(step as usize).collect(), "%-d %b")
        } else if let Some(step) = step(&[1, 2, 3, 6], 31) {
            (days.filter(|day| day.day() == 1 && i64::from(day.month() - 1) % step == 0).collect(), "%b %Y")
        } else {
            let step = step(&[1, 2, 5, 10, 20, 50], 366).unwrap_or(200);
            (days.filter(|day| day.day_of_year() == 1 && i64::from(day.year()) % step == 0).collect(), "%Y")
        };
        ticks.into_iter().map(|day| (day, day.strftime(format).to_string())).collect()
    }
}

/// Values from bottom to top, between two round numbers.
pub(super) struct ValueAxis {
    /// The lowest and highest tick, in steps.
    ends: [i64; 2],
    step: f64,
    pub top: f32,
    pub bottom: f32,
}

impl ValueAxis {
    /// Covers `values` with about `steps` steps, none below `least_step`.
    pub fn new(
        values: impl Iterator<Item = f64>,
        steps: f64,
        least_step: f64,
        [top, bottom]: [f32; 2],
    ) -> Self {
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let rough = ((high - low) / steps).max(least_step).max(high.abs() * 1e-9);
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * unit >= rough).unwrap_or(10.0);
        let ends = [(low / step).floor() as i64, (high / step).ceil() as i64];
        let ends = if ends[0] == ends[1] { [ends[0] - 1, ends[1] + 1] } else { ends };
        Self { ends, step, top, bottom }
    }

    pub fn y(&self, value: f64) -> f32 {
        let share = (value / self.step - self.ends[0] as f64) / (self.ends[1] - self.ends[0]) as f64;
        self.bottom + (self.top - self.bottom) * share as f32
    }

    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.ends[0]..=self.ends[1]).map(|tick| tick as f64 * self.step)
    }

    /// The decimals that tell its ticks apart.
    pub fn decimals(&self) -> usize {
        (-self.step.log10() - 1e-9).ceil().max(0.0) as usize
    }
}
