//! The exact nearest words to a query.

use anlam_kernels::{add_scaled, dot, dot_codes, norm, normalize};
use rayon::prelude::*;
use serde::Serialize;

use crate::codes::Codes;
use crate::{AnalogyRule, Error, Origin, Result, Table, Vectors, WordVector};

const BLOCK_ROWS: usize = 1024;
/// Below this many numbers a float scan takes about ten milliseconds, and an index is not worth its space.
const INDEX_FROM: usize = 1 << 26;

/// A word that answers a query.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Neighbor {
    /// The word.
    pub word: String,
    /// Its cosine with the query, or its analogy score.
    pub score: f32,
}

/// The unit rows of a large float table as int8: a quarter of the bytes to scan.
pub(crate) fn build_index(table: &Table) -> Option<Codes> {
    let worth_it = !table.is_quantized() && table.rows() * table.dim() >= INDEX_FROM;
    worth_it.then(|| unit_codes(table))
}

fn unit_codes(table: &Table) -> Codes {
    Codes::new(table.rows(), table.dim(), |id, row| table.copy_unit_row(id, row))
}

impl WordVector {
    fn unit(&self) -> Vec<f32> {
        let mut unit = self.values.clone();
        normalize(&mut unit);
        unit
    }

    /// The cosine between two vectors of one model; 0 if either is all zeros.
    pub fn similarity(&self, other: &Self) -> f32 {
        dot(&self.unit(), &other.unit()).clamp(-1.0, 1.0)
    }
}

impl Vectors {
    /// The `count` words closest to the sum of `plus` less `minus`, those words left out.
    pub fn near(&self, plus: &[WordVector], minus: &[WordVector], count: usize) -> Result<Vec<Neighbor>> {
        let mut query = vec![0.0; self.dim()];
        plus.iter().for_each(|word| add_scaled(&mut query, 1.0, &word.unit()));
        minus.iter().for_each(|word| add_scaled(&mut query, -1.0, &word.unit()));
        if normalize(&mut query) == 0.0 {
            return Err(Error::ZeroQuery);
        }
        self.best([query], |[cosine]| cosine.min(1.0), plus.iter().chain(minus), count)
    }

    /// The `count` best answers to "a is to b as c is to ?", those three left out.
    pub fn analogy(&self, words: [&WordVector; 3], rule: AnalogyRule, count: usize) -> Result<Vec<Neighbor>> {
        let [a, b, c] = words.map(WordVector::unit);
        let away_from_a = a.iter().map(|value| -value).collect();
        self.best([away_from_a, b, c], |[away, b, c]| rule.score(-away, b, c), words, count)
    }

    /// The best words by `score`, which must rise with the cosine to each of the unit `probes`.
    fn best<'a, const N: usize>(
        &self,
        probes: [Vec<f32>; N],
        score: impl Fn([f32; N]) -> f32 + Sync,
        left_out: impl IntoIterator<Item = &'a WordVector>,
        count: usize,
    ) -> Result<Vec<Neighbor>> {
        let left_out: Vec<Origin> = left_out.into_iter().map(|word| word.origin).collect();
        let (table, wanted) = (self.table(), count.saturating_add(left_out.len()));
        let exact = |id: usize, row: &mut [f32]| {
            table.copy_row(id, row);
            let length = norm(row).max(f32::MIN_POSITIVE);
            let cosines = probes.each_ref().map(|probe| dot(probe, row) / length);
            if cosines[0].is_finite() { score(cosines) } else { f32::NAN }
        };
        let rounded = probes.each_ref().map(|probe| RoundedProbe::new(probe));
        let scan = |mut shortlist: Shortlist, block: usize| {
            let ids = block * BLOCK_ROWS..table.rows().min((block + 1) * BLOCK_ROWS);
            let Some(index) = &self.index else {
                let mut row = vec![0.0; table.dim()];
                ids.for_each(|id| shortlist.offer(id, [exact(id, &mut row); 2]));
                return shortlist;
            };
            let codes = &index.values[ids.start * table.dim()..ids.end * table.dim()];
            let products = rounded.each_ref().map(|probe| probe.products(codes));
            for (at, &scale) in index.scales[ids.clone()].iter().enumerate() {
                let bound = |side: f32| {
                    score(std::array::from_fn(|p| rounded[p].bound(products[p][at], scale, side)))
                };
                shortlist.offer(
                    ids.start + at,
                    if scale.is_finite() { [bound(-1.0), bound(1.0)] } else { [scale; 2] },
                );
            }
            shortlist
        };
        let blocks = (0..table.rows().div_ceil(BLOCK_ROWS)).into_par_iter();
        let shortlist =
            blocks.fold(|| Shortlist::new(wanted), scan).reduce(|| Shortlist::new(wanted), Shortlist::merge);
        if let Some(id) = shortlist.not_finite {
            return Err(Error::NotFinite(self.vocabulary().word(id).into_owned()));
        }

        let mut row = vec![0.0; table.dim()];
        let ids =
            shortlist.entries.iter().map(|&(id, _)| id).filter(|&id| !left_out.contains(&Origin::Known(id)));
        let mut scored: Vec<(f32, usize)> = ids.map(|id| (exact(id, &mut row), id)).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let neighbor =
            |&(score, id): &(f32, usize)| Neighbor { word: self.vocabulary().word(id).into_owned(), score };
        Ok(scored.iter().take(count).map(neighbor).collect())
    }
}

/// A unit probe as integers, for products with int8 rows.
struct RoundedProbe {
    values: Vec<i16>,
    /// The most by which a product can be off, in steps of the row's scale.
    error: f32,
}

impl RoundedProbe {
    const ONE: f32 = 32_767.0;

    fn new(probe: &[f32]) -> Self {
        // Each of a row's numbers is off by half a step at most, and each of the probe's by half of
        // its own step against a code of at most 127. The last term covers float rounding.
        let of_row: f32 = probe.iter().map(|value| value.abs() / 2.0).sum();
        let of_probe = probe.len() as f32 * 127.0 / (2.0 * Self::ONE);
        let values = probe.iter().map(|value| (value * Self::ONE).round() as i16).collect();
        Self { values, error: of_row + of_probe + 0.05 }
    }

    fn products(&self, codes: &[i8]) -> Vec<i32> {
        let mut products = vec![0; codes.len() / self.values.len()];
        dot_codes(&self.values, codes, &mut products);
        products
    }

    /// The least (`side` −1) or the most (`side` 1) that the true cosine can be.
    #[inline]
    fn bound(&self, product: i32, scale: f32, side: f32) -> f32 {
        (product as f32 * (1.0 / Self::ONE) + side * self.error) * scale
    }
}

/// The rows that may still be among the `wanted` best, given bounds on each one's score.
struct Shortlist {
    wanted: usize,
    entries: Vec<(usize, [f32; 2])>,
    /// At least `wanted` rows are sure to score this much.
    floor: f32,
    prune_at: usize,
    not_finite: Option<usize>,
}

impl Shortlist {
    fn new(wanted: usize) -> Self {
        Self {
            wanted,
            entries: Vec::new(),
            floor: f32::NEG_INFINITY,
            prune_at: wanted.saturating_mul(2),
            not_finite: None,
        }
    }

    #[inline]
    fn offer(&mut self, id: usize, [low, high]: [f32; 2]) {
        if !high.is_finite() {
            self.not_finite.get_or_insert(id);
        } else if high >= self.floor {
            self.entries.push((id, [low, high]));
            if self.entries.len() > self.prune_at {
                self.prune();
            }
        }
    }

    fn prune(&mut self) {
        if self.entries.len() > self.wanted {
            let by_low = |a: &(usize, [f32; 2]), b: &(usize, [f32; 2])| b.1[0].total_cmp(&a.1[0]);
            self.floor = self.entries.select_nth_unstable_by(self.wanted, by_low).1.1[0];
            self.entries.retain(|(_, [_, high])| *high >= self.floor);
            self.prune_at = 2 * self.entries.len();
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        self.not_finite = self.not_finite.or(other.not_finite);
        self.prune();
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Card, Vocabulary};

    fn model(table: Table) -> Vectors {
        Vectors::new(
            Vocabulary::new((0..table.rows()).map(|id| id.to_string()), Vec::new()),
            table,
            None,
            Card::default(),
        )
    }

    fn indexed(model: &Vectors) -> Vectors {
        let mut indexed = model.clone();
        indexed.index = Some(unit_codes(model.table()));
        indexed
    }

    #[test]
    fn the_index_and_the_float_scan_both_give_the_exact_top() {
        // Rows crowd around one direction, so that int8 alone would misorder them.
        let noise = |id: usize, at: usize| {
            xxhash_rust::xxh3::xxh3_64(format!("{id} {at}").as_bytes()) as f32 / u64::MAX as f32
        };
        let plain = model(Table::from_fn(5000, 40, |id, row| {
            row.iter_mut().enumerate().for_each(|(at, value)| *value = 1.0 + noise(id, at))
        }));
        let (indexed, word) = (indexed(&plain), |id: usize| plain.vector(&id.to_string()).unwrap());
        for id in 0..10 {
            let near = plain.near(&[word(id)], &[], 7).unwrap();
            let as_close = (0..5000)
                .filter(|&other| other != id && word(id).similarity(&word(other)) >= near[6].score - 1e-6);
            assert_eq!(as_close.count(), 7);
            assert_eq!(indexed.near(&[word(id)], &[], 7).unwrap(), near);
            for rule in [AnalogyRule::CosMul, AnalogyRule::CosAdd] {
                let question = [&word(id), &word(id + 1), &word(id + 2)];
                assert_eq!(
                    indexed.analogy(question, rule, 7).unwrap(),
                    plain.analogy(question, rule, 7).unwrap()
                );
            }
        }
    }

    #[test]
    fn a_row_of_nan_is_an_error_with_or_without_the_index() {
        let plain = model(Table::new(vec![1.0, 0.0, f32::NAN, 1.0, 0.0, 1.0], 2));
        for model in [&plain, &indexed(&plain)] {
            let [a, c] = ["0", "2"].map(|word| model.vector(word).unwrap());
            assert!(matches!(model.analogy([&a, &c, &a], AnalogyRule::CosMul, 1), Err(Error::NotFinite(_))));
            assert!(matches!(model.near(&[a], &[], 1), Err(Error::NotFinite(word)) if word == "1"));
        }
    }
}
