//! The exact nearest words to a query.

mod index;
mod shortlist;

use anlam_kernels::{add_scaled, dot, norm, normalize};
use rayon::prelude::*;
use serde::Serialize;

use crate::{AnalogyRule, Error, Origin, Result, Table, Vectors, WordVector};
pub(crate) use index::Index;
use index::RoundedProbes;
use shortlist::Shortlist;

/// Few enough rows that they, and their products with every query, stay in the cache.
const BLOCK_ROWS: usize = 1024;

/// A word that answers a query.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Neighbor {
    /// Its place in the vocabulary.
    #[serde(skip)]
    pub id: usize,
    /// The word.
    pub word: String,
    /// Its cosine with the query, or its analogy score.
    pub score: f32,
}

/// The arguments of [`Vectors::near`].
#[derive(Debug, Clone, Copy)]
pub struct NearQuery<'a> {
    /// The words to add.
    pub plus: &'a [WordVector],
    /// The words to subtract.
    pub minus: &'a [WordVector],
    /// How many words to list.
    pub count: usize,
}

/// A search for the `count` words that score best by their cosines with some unit `probes`.
struct Search<const N: usize> {
    probes: [Vec<f32>; N],
    left_out: Vec<Origin>,
    count: usize,
}

impl<const N: usize> Search<N> {
    /// The score of a row, for which `row` is room.
    fn exact(&self, table: &Table, id: usize, row: &mut [f32], score: impl Fn([f32; N]) -> f32) -> f32 {
        table.copy_row(id, row);
        let length = norm(row).max(f32::MIN_POSITIVE);
        let cosines = self.probes.each_ref().map(|probe| dot(probe, row) / length);
        if cosines[0].is_finite() { score(cosines) } else { f32::NAN }
    }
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
        self.near_each(&[NearQuery { plus, minus, count }]).remove(0)
    }

    /// [`Self::near`] for each query, in one pass over the words.
    pub fn near_each(&self, queries: &[NearQuery]) -> Vec<Result<Vec<Neighbor>>> {
        let search = |&NearQuery { plus, minus, count }: &NearQuery| {
            let mut sum = vec![0.0; self.dim()];
            plus.iter().for_each(|word| add_scaled(&mut sum, 1.0, &word.unit()));
            minus.iter().for_each(|word| add_scaled(&mut sum, -1.0, &word.unit()));
            let left_out = plus.iter().chain(minus).map(|word| word.origin).collect();
            (normalize(&mut sum) != 0.0).then_some(Search { probes: [sum], left_out, count })
        };
        let searches: Vec<_> = queries.iter().map(search).collect();
        let possible: Vec<_> = searches.iter().flatten().collect();
        let mut answers = self.best(&possible, |[cosine]| cosine.min(1.0)).into_iter();
        let answer = |search: &Option<_>| search.as_ref().and_then(|_| answers.next());
        searches.iter().map(answer).map(|answer| answer.unwrap_or(Err(Error::ZeroQuery))).collect()
    }

    /// The `count` best answers to "a is to b as c is to ?", those three left out.
    pub fn analogy(&self, words: [&WordVector; 3], rule: AnalogyRule, count: usize) -> Result<Vec<Neighbor>> {
        let [a, b, c] = words.map(WordVector::unit);
        let away_from_a = a.iter().map(|value| -value).collect();
        let left_out = words.map(|word| word.origin).into();
        let search = Search { probes: [away_from_a, b, c], left_out, count };
        self.best(&[&search], |[away, b, c]| rule.score(-away, b, c)).remove(0)
    }

    /// Builds now the index that the second search would.
    pub fn prepare_search(&self) {
        self.index.build(self.table());
    }

    /// Each search's best words by `score`, which must rise with each cosine.
    fn best<const N: usize>(
        &self,
        searches: &[&Search<N>],
        score: impl Fn([f32; N]) -> f32 + Sync + Copy,
    ) -> Vec<Result<Vec<Neighbor>>> {
        if searches.is_empty() {
            return Vec::new();
        }
        let (table, index) = (self.table(), self.index.for_searches(self.table(), searches.len()));
        let rounded = RoundedProbes::new(searches.iter().flat_map(|search| &search.probes));
        let start = || {
            let wanted = searches.iter().map(|search| search.count.saturating_add(search.left_out.len()));
            (wanted.map(Shortlist::new).collect::<Vec<_>>(), Vec::new())
        };
        let scan = |(mut shortlists, mut products): (Vec<Shortlist>, Vec<i32>), block: usize| {
            let ids = block * BLOCK_ROWS..table.rows().min((block + 1) * BLOCK_ROWS);
            if let Some(index) = index {
                rounded.scan(index, ids, score, &mut products, &mut shortlists);
                return (shortlists, products);
            }
            let mut row = vec![0.0; table.dim()];
            for (search, shortlist) in searches.iter().zip(&mut shortlists) {
                ids.clone().for_each(|id| shortlist.offer(id, [search.exact(table, id, &mut row, score); 2]));
            }
            (shortlists, products)
        };
        // Every piece has to find its own floor, so there are only enough of them to even out the threads.
        let blocks = table.rows().div_ceil(BLOCK_ROWS);
        let piece = blocks.div_ceil(rayon::current_num_threads()).max(1);
        let pieces = (0..blocks).into_par_iter().fold_chunks(piece, start, scan).map(|piece| piece.0);
        let merged = pieces.reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| a.merge(b)).collect());
        let shortlists = merged.unwrap_or_else(|| start().0);
        searches.iter().zip(shortlists).map(|(search, found)| self.rank(search, found, score)).collect()
    }

    fn rank<const N: usize>(
        &self,
        search: &Search<N>,
        shortlist: Shortlist,
        score: impl Fn([f32; N]) -> f32 + Copy,
    ) -> Result<Vec<Neighbor>> {
        let word = |id| self.vocabulary().word(id).into_owned();
        if let Some(id) = shortlist.not_finite {
            return Err(Error::NotFinite(word(id)));
        }
        let mut row = vec![0.0; self.dim()];
        let ids = shortlist.entries.iter().map(|&(id, _)| id);
        let mut scored: Vec<(f32, usize)> = ids
            .filter(|&id| !search.left_out.contains(&Origin::Known(id)))
            .map(|id| (search.exact(self.table(), id, &mut row, score), id))
            .collect();
        // The index holds unit rows, and so passes one whose length overflows.
        if let Some(&(_, id)) = scored.iter().find(|(score, _)| score.is_nan()) {
            return Err(Error::NotFinite(word(id)));
        }
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        Ok(scored
            .iter()
            .take(search.count)
            .map(|&(score, id)| Neighbor { id, word: word(id), score })
            .collect())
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
        let indexed = model.clone();
        indexed.prepare_search();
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
            // A copy has not been searched yet, and so scans the floats.
            let near = plain.clone().near(&[word(id)], &[], 7).unwrap();
            let as_close = (0..5000)
                .filter(|&other| other != id && word(id).similarity(&word(other)) >= near[6].score - 1e-6);
            assert_eq!(as_close.count(), 7);
            assert_eq!(indexed.near(&[word(id)], &[], 7).unwrap(), near);
            for rule in [AnalogyRule::CosMul, AnalogyRule::CosAdd] {
                let question = [&word(id), &word(id + 1), &word(id + 2)];
                assert_eq!(
                    indexed.analogy(question, rule, 7).unwrap(),
                    plain.clone().analogy(question, rule, 7).unwrap()
                );
            }
        }
    }

    #[test]
    fn a_query_gets_the_same_answer_alone_and_among_others() {
        let plain = model(Table::from_fn(2100, 70, |id, row| {
            row.iter_mut().enumerate().for_each(|(at, value)| *value = ((id * 70 + at) as f32).powi(2).sin())
        }));
        let words: Vec<_> = (0..11).map(|id| [plain.vector(&id.to_string()).unwrap()]).collect();
        let query = |id: usize| NearQuery { plus: &words[id], minus: &words[3], count: id };
        let queries: Vec<_> = (0..11).map(query).collect();
        for (query, together) in queries.iter().zip(plain.clone().near_each(&queries)) {
            let alone = plain.clone().near(query.plus, query.minus, query.count);
            assert_eq!(together.is_err(), query.count == 3, "only a word less itself is all zeros");
            assert_eq!(together.ok(), alone.ok());
        }
    }

    #[test]
    fn searching_does_not_change_the_file() {
        let plain = model(Table::new(vec![1.0, 0.0, 0.0, 1.0], 2));
        let [before, after] = [&plain, &indexed(&plain)].map(|model| {
            let mut bytes = Vec::new();
            model.write(&mut bytes).map(|()| bytes).unwrap()
        });
        assert_eq!(before, after);
    }

    #[test]
    fn a_row_of_nan_is_an_error_with_or_without_the_index() {
        let plain = model(Table::new(vec![1.0, 0.0, f32::NAN, 1.0, 0.0, 1.0], 2));
        for model in [&plain, &indexed(&plain)] {
            let [a, c] = ["0", "2"].map(|word| model.vector(word).unwrap());
            assert!(matches!(
                model.clone().analogy([&a, &c, &a], AnalogyRule::CosMul, 1),
                Err(Error::NotFinite(_))
            ));
            assert!(matches!(model.near(&[a], &[], 1), Err(Error::NotFinite(word)) if word == "1"));
        }
    }
}
