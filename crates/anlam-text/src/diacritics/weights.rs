//! The weights, two bytes each.
//!
//! A feature's hash picks a bucket of four slots. A slot holds a 10-bit fingerprint and a 6-bit weight, so
//! the many features that training found useless read as zero instead of as another feature's weight.

use anlam_io::Tensor;

use super::features::Features;

pub(super) const SLOTS: usize = 4;
const WEIGHT_BITS: u32 = 6;
const FINGERPRINT_BITS: u32 = u16::BITS - WEIGHT_BITS;
const LARGEST_STEPS: f32 = ((1 << (WEIGHT_BITS - 1)) - 1) as f32;
const STEP: f32 = 0.1;

/// Where a feature lives: its bucket in the high bits and its fingerprint in the low ones.
#[derive(Clone, Copy)]
pub(super) struct Address(u32);

impl Address {
    /// The addresses of the `features` that are present, in a table of `buckets`.
    pub fn all(features: &Features, buckets: usize) -> impl Iterator<Item = Self> {
        let addresses = (buckets as u64) << FINGERPRINT_BITS;
        features
            .iter()
            .filter(|&&hash| hash != 0)
            .map(move |hash| Self((((hash >> 32) * addresses) >> 32) as u32))
    }

    pub fn bucket(self) -> usize {
        (self.0 >> FINGERPRINT_BITS) as usize
    }

    pub fn fingerprint(self) -> u16 {
        self.0 as u16 & ((1 << FINGERPRINT_BITS) - 1)
    }
}

pub(super) struct Weights(Tensor<u16>);

impl Weights {
    pub fn new(slots: Tensor<u16>) -> Option<Self> {
        (slots.len() >= SLOTS).then_some(Self(slots))
    }

    /// Rounds the fingerprint and weight of each slot in turn to its two bytes.
    pub fn pack(slots: impl Iterator<Item = (u16, f32)>) -> Self {
        let pack = |(fingerprint, weight): (u16, f32)| {
            let steps = (weight / STEP).round().clamp(-LARGEST_STEPS, LARGEST_STEPS) as i16;
            (steps << FINGERPRINT_BITS) as u16 | Address(fingerprint.into()).fingerprint()
        };
        Self(slots.map(pack).collect::<Vec<_>>().into())
    }

    pub fn slots(&self) -> &[u16] {
        &self.0
    }

    /// The log odds that `features` give.
    pub fn sum(&self, features: &Features) -> f32 {
        let (buckets, _) = self.0.as_chunks::<SLOTS>();
        let steps = Address::all(features, buckets.len()).map(|address| {
            let matching = |slot: u16| i16::from(Address(slot.into()).fingerprint() == address.fingerprint());
            buckets[address.bucket()]
                .iter()
                .map(|&slot| matching(slot) * (slot as i16 >> FINGERPRINT_BITS))
                .sum::<i16>()
        });
        f32::from(steps.sum::<i16>()) * STEP
    }
}
