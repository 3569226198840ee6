//! The candidates that a scan keeps.

/// The rows that are ruled out together.
const LANES: usize = 16;

/// The rows that may still be among the `wanted` best, given bounds on each one's score.
pub(super) struct Shortlist {
    wanted: usize,
    pub entries: Vec<(usize, [f32; 2])>,
    /// At least `wanted` rows are sure to score this much.
    floor: f32,
    prune_at: usize,
    pub not_finite: Option<usize>,
}

impl Shortlist {
    pub fn new(wanted: usize) -> Self {
        Self {
            wanted,
            entries: Vec::new(),
            floor: f32::NEG_INFINITY,
            prune_at: wanted.saturating_mul(2),
            not_finite: None,
        }
    }

    #[inline]
    pub fn offer(&mut self, id: usize, [low, high]: [f32; 2]) {
        if !high.is_finite() {
            self.not_finite.get_or_insert(id);
        } else if high >= self.floor {
            self.entries.push((id, [low, high]));
            if self.entries.len() > self.prune_at {
                self.prune();
            }
        }
    }

    /// Offers the rows from `first` on. Their `highs` are finite, and `low` is asked only about the few with a chance.
    #[inline(always)]
    pub fn offer_each(&mut self, first: usize, highs: &[f32], low: impl Fn(usize) -> f32) {
        let (groups, rest) = highs.as_chunks::<LANES>();
        let offer = |this: &mut Self, start: usize, group: &[f32]| {
            for (at, &high) in (start..).zip(group) {
                if high >= this.floor {
                    this.offer(first + at, [low(at), high]);
                }
            }
        };
        for (place, group) in groups.iter().enumerate() {
            if group.iter().fold(false, |has_chance, &high| has_chance | (high >= self.floor)) {
                offer(self, place * LANES, group);
            }
        }
        offer(self, highs.len() - rest.len(), rest);
    }

    fn prune(&mut self) {
        if self.entries.len() > self.wanted {
            let by_low = |a: &(usize, [f32; 2]), b: &(usize, [f32; 2])| b.1[0].total_cmp(&a.1[0]);
            self.floor = self.entries.select_nth_unstable_by(self.wanted, by_low).1.1[0];
            self.entries.retain(|(_, [_, high])| *high >= self.floor);
            self.prune_at = 2 * self.entries.len();
        }
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.not_finite = self.not_finite.or(other.not_finite);
        self.prune();
        self
    }
}
