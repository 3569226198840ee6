//! Finds each dot's label a place where it covers no dot and no other label.

use std::f32::consts::TAU;

use crate::drawing::Point;

/// From a dot's centre to a label right beside it.
pub(super) const GAP: f32 = 5.0;
/// A label keeps further from other dots than from its own, or it would seem to be theirs.
const FOREIGN_GAP: f32 = 9.0;
const TIDY_RINGS: usize = 10;
const RING_STEP: f32 = 9.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rectangle {
    pub min: Point,
    pub max: Point,
}

impl Rectangle {
    fn around(center: Point, size: Point) -> Self {
        let corner = |sign: f32| [0, 1].map(|axis| center[axis] + sign * size[axis] / 2.0);
        Self { min: corner(-1.0), max: corner(1.0) }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    fn holds(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.min[axis] && other.max[axis] <= self.max[axis])
    }

    fn covers(&self, point: Point) -> bool {
        self.nearest(point) == point
    }

    pub fn distance(&self, point: Point) -> f32 {
        let [x, y] = self.nearest(point);
        ((x - point[0]).powi(2) + (y - point[1]).powi(2)).sqrt()
    }

    /// The rectangle's point that is closest to `point`.
    pub fn nearest(&self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis].clamp(self.min[axis], self.max[axis]))
    }
}

/// A place inside `frame` for a label of each size, or none if they do not all fit.
pub(super) fn place(dots: &[Point], sizes: &[Point], frame: Rectangle) -> Option<Vec<Rectangle>> {
    let (mut labels, mut leaders) = (Vec::<Rectangle>::new(), Vec::new());
    let mut places = vec![None; dots.len()];
    let rings = ((frame.max[0] - frame.min[0]) / 2.0 / RING_STEP) as usize;
    // Every label gets its chance next to its dot before any moves further out. Only labels that
    // find no tidy place nearby may have lines run through words.
    let passes = (0..TIDY_RINGS).map(|ring| (ring, true)).chain((1..rings).map(|ring| (ring, false)));
    for (ring, is_tidy) in passes {
        for (at, place) in places.iter_mut().enumerate().filter(|(_, place)| place.is_none()) {
            let is_free = |spot: &Rectangle| {
                let is_near =
                    |(other, &dot): (usize, &Point)| other != at && spot.distance(dot) < FOREIGN_GAP;
                frame.holds(spot)
                    && !labels.iter().any(|label| label.overlaps(spot))
                    && !dots.iter().enumerate().any(is_near)
            };
            let crosses = |spot: &Rectangle| {
                leaders.iter().any(|&point| spot.covers(point))
                    || leader(dots[at], *spot).any(|point| labels.iter().any(|label| label.covers(point)))
            };
            *place =
                spots(dots[at], sizes[at], ring).find(|spot| is_free(spot) && !(is_tidy && crosses(spot)));
            labels.extend(*place);
            leaders.extend(place.iter().filter(|_| is_tidy).flat_map(|&spot| leader(dots[at], spot)));
        }
    }
    places.into_iter().collect()
}

/// Points along the line from a dot to its label.
fn leader(dot: Point, label: Rectangle) -> impl Iterator<Item = Point> {
    let (end, steps) = (label.nearest(dot), (label.distance(dot) / 4.0) as usize);
    (1..steps)
        .map(move |step| [0, 1].map(|axis| dot[axis] + (end[axis] - dot[axis]) * step as f32 / steps as f32))
}

/// Places for a label at one distance from its dot: right, left, above, below, then in between.
fn spots(dot: Point, size: Point, ring: usize) -> impl Iterator<Item = Rectangle> {
    let (gap, steps) = (GAP + RING_STEP * ring as f32, (2 + ring).min(12));
    let turn = move |step: usize| [0.0, 0.5, 0.75, 0.25].map(|side| side + step as f32 / (4 * steps) as f32);
    (0..steps).flat_map(turn).map(move |turn| {
        let direction = [(turn * TAU).cos(), (turn * TAU).sin()];
        let longer = direction[0].abs().max(direction[1].abs());
        let center = [0, 1].map(|axis| dot[axis] + direction[axis] / longer * (gap + size[axis] / 2.0));
        Rectangle::around(center, size)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_one_spot_do_not_overlap_or_else_do_not_fit() {
        let frame = Rectangle { min: [0.0; 2], max: [600.0; 2] };
        let places = place(&[[300.0; 2]; 60], &[[70.0, 17.0]; 60], frame).unwrap();
        for (at, label) in places.iter().enumerate() {
            assert!(frame.holds(label) && !label.covers([300.0; 2]));
            assert!(!places[..at].iter().any(|other| other.overlaps(label)));
        }
        assert!(place(&[[300.0; 2]; 5], &[[280.0, 280.0]; 5], frame).is_none());
    }
}
