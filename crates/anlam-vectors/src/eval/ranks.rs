//! The rank of each question's answer among all candidates.
//!
//! Thousands of questions are made of a few hundred words. So a block of candidates is multiplied
//! with those words once, and each question then counts the candidates that beat its answer.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use anlam_io::{Run, Unit};
use anlam_kernels::{MatrixView, dot, matmul, vectorized};
use rayon::prelude::*;

use super::lexicon::{Entry, Lexicon};
use crate::{AnalogyRule, Result};

/// Candidates in a block: few enough for their cosines to stay in the cache.
const BLOCK: usize = 192;

/// "a is to b as c is to the answer", as indices into the entries.
pub(super) type Words = [usize; 4];

/// The rank of each answer, counted from 1, or none if it is not within `top`. Ties count against
/// the answer, and a, b and c do not compete. The questions use only words that have an entry.
pub(super) fn ranks(
    lexicon: &Lexicon,
    entries: &[Option<Entry>],
    questions: &[Words],
    rule: AnalogyRule,
    top: u32,
    run: &Run,
) -> Result<Vec<Option<u32>>> {
    let race = Race::new(lexicon.vectors.dim(), entries, questions, rule, top);
    if !race.asked.is_empty() {
        let progress = run.progress("ranking", Some(lexicon.size() as u64), Unit::Items("words"));
        lexicon.candidates.par_chunks(BLOCK).try_for_each_init(Scratch::default, |scratch, ids| {
            race.run_block(lexicon, ids, scratch);
            progress.advance(ids.len() as u64);
            run.check()
        })?;
    }
    let rank = |contest: Contest| Some(contest.beaten_by.into_inner() + 1).filter(|&rank| rank <= top);
    Ok(race.contests.into_iter().map(rank).collect())
}

/// Whether a candidate outscores the answer, rearranged to need no division:
/// `(product × b + 1) × c + b − slope × a − level` has the sign of the difference in score.
#[derive(Clone, Copy)]
struct Hurdle {
    product: f32,
    slope: f32,
    level: f32,
    /// A lead smaller than this may be due to rounding in the matrix product.
    doubt: f32,
}

impl Hurdle {
    fn new(rule: AnalogyRule, score: f32, dim: usize) -> Self {
        let (product, slope, level) = match rule {
            AnalogyRule::CosMul => (1.0, 2.0 * score, 2.0 * score * (1.0 + 2e-6) - 1.0),
            AnalogyRule::CosAdd => (0.0, 1.0, score),
        };
        Self { product, slope, level, doubt: (4.0 + slope) * (dim + 8) as f32 * f32::EPSILON }
    }

    /// Writes each candidate's lead over the answer, and returns whether any may be ahead.
    #[inline(always)]
    fn leads(self, [a, b, c]: [&[f32]; 3], leads: &mut [f32]) -> bool {
        let mut any = false;
        for (((lead, a), b), c) in leads.iter_mut().zip(a).zip(b).zip(c) {
            *lead = (self.product * b + 1.0) * c + b - (self.slope * a + self.level);
            any |= *lead >= -self.doubt;
        }
        any
    }
}

/// One question while the candidates go by.
struct Contest {
    /// Of a, b and c in [`Race::asked`].
    rows: [usize; 3],
    /// The ids of a, b, c and the answer.
    excluded: [Option<u32>; 4],
    score: f32,
    hurdle: Hurdle,
    /// Exact below `top`, whatever the order of the blocks.
    beaten_by: AtomicU32,
}

struct Race {
    dim: usize,
    rule: AnalogyRule,
    top: u32,
    /// The unit vectors of the distinct words that stand as a, b or c.
    asked: Vec<f32>,
    contests: Vec<Contest>,
}

#[derive(Default)]
struct Scratch {
    units: Vec<f32>,
    cosines: Vec<f32>,
    leads: Vec<f32>,
}

impl Race {
    fn new(dim: usize, entries: &[Option<Entry>], questions: &[Words], rule: AnalogyRule, top: u32) -> Self {
        let mut race = Self { dim, rule, top, asked: Vec::new(), contests: Vec::new() };
        let entry = |word: usize| entries[word].as_ref().expect("questions use only words with an entry");
        let mut row_of = vec![None; entries.len()];
        for &words @ [a, b, c, answer] in questions {
            let rows = [a, b, c].map(|word| {
                *row_of[word].get_or_insert_with(|| {
                    race.asked.extend_from_slice(&entry(word).unit);
                    race.asked.len() / dim - 1
                })
            });
            let (excluded, answer) = (words.map(|word| entry(word).id), entry(answer));
            let score = race.score(rows, &answer.unit);
            let hopeless =
                excluded[..3].contains(&answer.id) || answer.unit.iter().all(|&value| value == 0.0);
            let (hurdle, beaten_by) = (Hurdle::new(rule, score, dim), if hopeless { top } else { 0 });
            race.contests.push(Contest { rows, excluded, score, hurdle, beaten_by: beaten_by.into() });
        }
        race
    }

    /// The score that decides. It depends on the vectors alone, so equal vectors tie exactly.
    fn score(&self, rows: [usize; 3], unit: &[f32]) -> f32 {
        let [a, b, c] = rows.map(|row| dot(&self.asked[row * self.dim..][..self.dim], unit));
        self.rule.score(a, b, c)
    }

    fn run_block(&self, lexicon: &Lexicon, ids: &[u32], Scratch { units, cosines, leads }: &mut Scratch) {
        let (dim, width) = (self.dim, ids.len());
        units.resize(width * dim, 0.0);
        cosines.resize(self.asked.len() / dim * width, 0.0);
        leads.resize(width, 0.0);
        for (&id, unit) in ids.iter().zip(units.chunks_exact_mut(dim)) {
            lexicon.vectors.table().copy_unit_row(id as usize, unit);
        }
        matmul(MatrixView::new(&self.asked, dim), MatrixView::new(units, dim).t(), cosines);
        vectorized(
            #[inline(always)]
            || {
                for contest in &self.contests {
                    let ([a, b, c], row) = (contest.rows, |row: usize| &cosines[row * width..][..width]);
                    let undecided = contest.beaten_by.load(Relaxed) < self.top;
                    if undecided && contest.hurdle.leads([row(a), row(b), row(c)], leads) {
                        self.count_winners(contest, ids, units, leads);
                    }
                }
            },
        );
    }

    fn count_winners(&self, contest: &Contest, ids: &[u32], units: &[f32], leads: &[f32]) {
        let doubt = contest.hurdle.doubt;
        let wins = |&(at, &lead): &(usize, &f32)| {
            lead >= -doubt
                && !contest.excluded.contains(&Some(ids[at]))
                && (lead > doubt
                    || self.score(contest.rows, &units[at * self.dim..][..self.dim]) >= contest.score)
        };
        let winners = leads.iter().enumerate().filter(wins).take(self.top as usize).count();
        contest.beaten_by.fetch_add(winners as u32, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::{Card, Table, Vectors, Vocabulary};

    #[test]
    fn ranks_equal_those_of_scoring_every_candidate() {
        let (size, dim, top) = (2 * BLOCK + 1, 19, 200);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut values: Vec<f32> = (0..size * dim).map(|_| random.random_range(-1.0..1.0)).collect();
        // The first words have twins in the last two blocks, which must tie with them.
        values.copy_within(..20 * dim, (size - 20) * dim);
        let words: Vec<String> = (0..size).map(|id| format!("w{id}")).collect();
        let vocabulary = Vocabulary::new(&words, Vec::new());
        let vectors = Vectors::new(vocabulary, Table::new(values, dim), None, Card::default());
        let lexicon = Lexicon::whole(&vectors, false);
        let entries = lexicon.entries(&words);
        let unit = |word: usize| &entries[word].as_ref().unwrap().unit;
        let questions: Vec<Words> = (0..300).map(|_| [0; 4].map(|_| random.random_range(0..40))).collect();
        for rule in [AnalogyRule::CosMul, AnalogyRule::CosAdd] {
            let plain_rank = |&[a, b, c, answer]: &Words| {
                let score = |word| {
                    let [a, b, c] = [a, b, c].map(|asked| dot(unit(asked), unit(word)));
                    rule.score(a, b, c)
                };
                let competes = |word: &usize| ![a, b, c].contains(word);
                let rank = (0..size).filter(competes).filter(|&word| score(word) >= score(answer)).count();
                Some(rank as u32).filter(|&rank| rank <= top && competes(&answer))
            };
            let expected: Vec<_> = questions.iter().map(plain_rank).collect();
            assert!(expected.iter().flatten().count() > 100);
            assert_eq!(ranks(&lexicon, &entries, &questions, rule, top, &Run::default()).unwrap(), expected);
        }
    }
}
