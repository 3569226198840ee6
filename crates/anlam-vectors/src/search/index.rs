//! A table's unit rows as int8: a quarter of the bytes to scan, with a bound on each cosine's error.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anlam_kernels::{dot_codes, round_row, vectorized};

use super::shortlist::Shortlist;
use crate::Table;
use crate::codes::Codes;

/// Below this many numbers a float scan takes about ten milliseconds, and an index is not worth its file space.
const STORED_FROM: usize = 1 << 26;

/// The index of a model: read from its file, or built once the model proves to be searched more than once.
#[derive(Debug, Default)]
pub(crate) struct Index {
    codes: OnceLock<Codes>,
    searches: AtomicUsize,
}

impl Clone for Index {
    fn clone(&self) -> Self {
        Self { codes: self.codes.clone(), ..Self::default() }
    }
}

impl Index {
    pub fn of(codes: Codes) -> Self {
        Self { codes: codes.into(), ..Self::default() }
    }

    /// The index, if the table's file should hold it.
    pub fn to_store(&self, table: &Table) -> Option<Codes> {
        let worth_it = !table.is_quantized() && table.rows() * table.dim() >= STORED_FROM;
        worth_it.then(|| self.codes.get().cloned().unwrap_or_else(|| unit_codes(table)))
    }

    pub(super) fn build(&self, table: &Table) {
        // Not `get_or_init`: while it waited for the pool, its thread could take up a search and wait for itself.
        if self.codes.get().is_none() {
            _ = self.codes.set(unit_codes(table));
        }
    }

    /// The index for `count` more searches. Building it costs about two float scans, so the second search does.
    pub(super) fn for_searches(&self, table: &Table, count: usize) -> Option<&Codes> {
        let before = self.searches.fetch_add(count, Relaxed);
        if (before..before + count).contains(&1) {
            self.build(table);
        }
        self.codes.get()
    }
}

fn unit_codes(table: &Table) -> Codes {
    Codes::new(table.rows(), table.dim(), |id, row| table.copy_unit_row(id, row))
}

/// How a product of codes becomes a cosine, and how far off that can be.
#[derive(Clone, Copy)]
struct Rounding {
    step: f32,
    /// The most that a row's rounding adds, in steps of the row's scale.
    of_row: f32,
    /// The most that the probe's own rounding adds.
    of_probe: f32,
}

impl Rounding {
    fn new(probe: &[f32], codes: &mut [i8]) -> Self {
        let step = round_row(probe, codes);
        let rounded = || codes.iter().map(|&code| f32::from(code) * step);
        // Each of a row's numbers is off by half a step at most. What the probe lost meets a row of length 1, so
        // it adds no more than its own length. The constants cover float rounding.
        let lost: f32 = rounded().zip(probe).map(|(rounded, value)| (value - rounded).powi(2)).sum();
        Self { step, of_row: rounded().map(f32::abs).sum::<f32>() / 2.0 + 0.05, of_probe: lost.sqrt() + 1e-5 }
    }

    /// The least (`side` −1) or the most (`side` 1) that the true cosine can be.
    #[inline(always)]
    fn bound(self, product: i32, scale: f32, side: f32) -> f32 {
        (product as f32 * self.step + side * self.of_row) * scale + side * self.of_probe
    }
}

/// Unit probes as int8, end to end.
#[derive(Default)]
pub(super) struct RoundedProbes {
    codes: Vec<i8>,
    roundings: Vec<Rounding>,
}

impl RoundedProbes {
    pub fn new<'a>(probes: impl Iterator<Item = &'a Vec<f32>>) -> Self {
        let mut rounded = Self::default();
        for probe in probes {
            let start = rounded.codes.len();
            rounded.codes.resize(start + probe.len(), 0);
            rounded.roundings.push(Rounding::new(probe, &mut rounded.codes[start..]));
        }
        rounded
    }

    /// Offers the rows `ids` to the shortlist of each `N` probes. `products` is room to work in.
    pub fn scan<const N: usize>(
        &self,
        index: &Codes,
        ids: Range<usize>,
        score: impl Fn([f32; N]) -> f32,
        products: &mut Vec<i32>,
        shortlists: &mut [Shortlist],
    ) {
        let (dim, scales) = (self.codes.len() / self.roundings.len(), &index.scales[ids.clone()]);
        products.resize(self.roundings.len() * ids.len(), 0);
        dot_codes(&self.codes, &index.values[ids.start * dim..ids.end * dim], dim, products);
        if scales.iter().fold(false, |is_damaged, scale| is_damaged | !scale.is_finite()) {
            let id = ids.start + scales.iter().take_while(|scale| scale.is_finite()).count();
            return shortlists.iter_mut().for_each(|shortlist| shortlist.offer(id, [f32::NAN; 2]));
        }
        let mut highs = vec![0.0; ids.len()];
        let searches = self.roundings.as_chunks::<N>().0.iter().zip(products.chunks_exact(N * ids.len()));
        for ((&roundings, products), shortlist) in searches.zip(shortlists) {
            let products = std::array::from_fn(|probe| &products[probe * ids.len()..]);
            let low = |at: usize| {
                score(std::array::from_fn(|p| roundings[p].bound(products[p][at], scales[at], -1.0)))
            };
            vectorized(
                #[inline(always)]
                || {
                    fill_highs(&mut highs, scales, products, roundings, &score);
                    shortlist.offer_each(ids.start, &highs, low);
                },
            );
        }
    }
}

/// The most that each row can score.
#[inline(always)]
fn fill_highs<const N: usize>(
    highs: &mut [f32],
    scales: &[f32],
    products: [&[i32]; N],
    roundings: [Rounding; N],
    score: impl Fn([f32; N]) -> f32,
) {
    let (scales, products) = (&scales[..highs.len()], products.map(|products| &products[..highs.len()]));
    for (at, high) in highs.iter_mut().enumerate() {
        *high = score(std::array::from_fn(|p| roundings[p].bound(products[p][at], scales[at], 1.0)));
    }
}
