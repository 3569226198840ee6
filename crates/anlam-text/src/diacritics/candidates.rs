//! The weights while they are learned, with room for six times as many features as the model has.

use super::features::Features;
use super::weights::{Address, SLOTS, Weights};

/// How many candidates fill a cache line.
const WAYS: usize = 6;
const LINES_PER_BUCKET: usize = 4;
const VACANT: u16 = u16::MAX;
const RATE: f32 = 0.15;
/// Keeps a feature's first small error from taking a full step.
const DAMPING: f32 = 0.1;
const NEW_FEATURE_ERROR: f32 = 0.05;
/// Smaller errors change nothing worth the time.
const SMALLEST_ERROR: f32 = 0.003;

#[derive(Default, Clone, Copy)]
struct Parameter {
    weight: f32,
    squared_errors: f32,
}

impl Parameter {
    /// Roughly what the model would lose without it.
    fn worth(&self) -> f32 {
        self.weight.powi(2) * self.squared_errors.sqrt()
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line {
    fingerprints: [u16; WAYS],
    parameters: [Parameter; WAYS],
}

impl Line {
    const EMPTY: Self = Self {
        fingerprints: [VACANT; WAYS],
        parameters: [Parameter { weight: 0.0, squared_errors: 0.0 }; WAYS],
    };

    /// Has no branch, so that the cache misses of one decision's features overlap.
    fn weight(&self, fingerprint: u16) -> f32 {
        let masked = |way: usize| {
            self.parameters[way].weight.to_bits() * u32::from(self.fingerprints[way] == fingerprint)
        };
        f32::from_bits((0..WAYS).fold(0, |bits, way| bits | masked(way)))
    }

    /// A new feature takes the place of the one that is worth least.
    fn parameter(&mut self, fingerprint: u16, may_add: bool) -> Option<&mut Parameter> {
        let way = self.fingerprints.iter().position(|&other| other == fingerprint).or_else(|| {
            let way =
                (0..WAYS).filter(|_| may_add).min_by_key(|&way| self.parameters[way].worth().to_bits())?;
            (self.fingerprints[way], self.parameters[way]) = (fingerprint, Parameter::default());
            Some(way)
        })?;
        Some(&mut self.parameters[way])
    }
}

type Bucket = [Line; LINES_PER_BUCKET];

fn line_of(fingerprint: u16) -> usize {
    usize::from(fingerprint) % LINES_PER_BUCKET
}

/// The features of `bucket` that the model has room for.
fn best_of(bucket: &Bucket) -> impl Iterator<Item = (u16, Parameter)> + use<> {
    let mut all: Vec<_> =
        bucket.iter().flat_map(|line| line.fingerprints.into_iter().zip(line.parameters)).collect();
    all.sort_by(|one, other| other.1.worth().total_cmp(&one.1.worth()));
    all.into_iter().take(SLOTS)
}

pub(super) struct Candidates {
    buckets: Vec<Bucket>,
    is_pruned: bool,
}

impl Candidates {
    pub fn new(buckets: usize) -> Self {
        Self { buckets: vec![[Line::EMPTY; _]; buckets], is_pruned: false }
    }

    /// One AdaGrad step of logistic regression. Only a clear mistake makes room for new features.
    pub fn learn(&mut self, features: &Features, is_twin: bool) {
        let buckets = self.buckets.len();
        let places =
            || Address::all(features, buckets).map(|address| (address.bucket(), address.fingerprint()));
        let odds: f32 = places()
            .map(|(bucket, fingerprint)| self.buckets[bucket][line_of(fingerprint)].weight(fingerprint))
            .sum();
        let error = f32::from(is_twin) - 1.0 / (1.0 + (-odds).exp());
        if error.abs() < SMALLEST_ERROR {
            return;
        }
        let may_add = !self.is_pruned && error.abs() > NEW_FEATURE_ERROR;
        for (bucket, fingerprint) in places() {
            if let Some(parameter) =
                self.buckets[bucket][line_of(fingerprint)].parameter(fingerprint, may_add)
            {
                parameter.squared_errors += error * error;
                parameter.weight += RATE * error / (DAMPING + parameter.squared_errors).sqrt();
            }
        }
    }

    /// Keeps the features that the model has room for, and takes no new ones from now on.
    pub fn prune(&mut self) {
        for bucket in &mut self.buckets {
            let best = best_of(&std::mem::replace(bucket, [Line::EMPTY; _]));
            for (way, (fingerprint, parameter)) in best.enumerate() {
                let line = &mut bucket[line_of(fingerprint)];
                (line.fingerprints[way], line.parameters[way]) = (fingerprint, parameter);
            }
        }
        self.is_pruned = true;
    }

    pub fn into_weights(self) -> Weights {
        let slots = self.buckets.iter().flat_map(best_of);
        Weights::pack(slots.map(|(fingerprint, parameter)| (fingerprint, parameter.weight)))
    }
}
