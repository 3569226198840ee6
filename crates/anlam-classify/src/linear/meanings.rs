//! Word vectors as the linear model looks them up.

use anlam_kernels::dot;
use anlam_vectors::{Table, Vectors};
use hashbrown::HashMap;
use rayon::prelude::*;

use super::features::Word;

/// Only the commonest words' vectors are used, since each becomes a row of the model.
const MOST_WORDS: usize = 200_000;
/// The rank of the word that counts half. Commoner ones say little.
const HALF_RANK: f32 = 3000.0;

pub struct Meanings {
    table: Table,
    words: usize,
    ids: HashMap<u64, u32>,
}

impl Meanings {
    /// The commonest words of `vectors`, under at most `most_keys` keys.
    pub fn new(vectors: &Vectors, most_keys: usize) -> Self {
        let words = vectors.vocabulary().len().min(MOST_WORDS).min((most_keys / 2).max(1));
        let keys: Vec<_> =
            (0..words).map(|id| Word::new(&vectors.vocabulary().word(id)).own_meanings()).collect();
        let mut ids = HashMap::with_capacity(2 * words);
        for spelling in 0..2 {
            keys.iter().zip(0..).for_each(|(keys, id)| _ = ids.entry(keys[spelling]).or_insert(id));
        }
        Self { table: vectors.table().clone(), words, ids }
    }

    pub fn dim(&self) -> usize {
        self.table.dim()
    }

    fn weight(id: usize) -> f32 {
        (id + 1) as f32 / (id as f32 + HALF_RANK)
    }

    /// How much `word` counts, and its vector at unit length. One that has none does not count.
    pub fn of(&self, word: &Word, vector: &mut [f32]) -> f32 {
        word.meanings().find_map(|key| self.ids.get(&key)).map_or(0.0, |&id| {
            self.table.copy_unit_row(id as usize, vector);
            Self::weight(id as usize)
        })
    }

    /// Calls `visit` with each key, how much its word counts, and its vector's product with each of `directions`.
    pub fn project(&self, directions: &[f32], mut visit: impl FnMut(u64, f32, &[f32])) {
        let count = directions.len() / self.dim();
        let mut products = vec![0.0; self.words * count];
        products.par_chunks_mut(count).enumerate().for_each_init(
            || vec![0.0; self.dim()],
            |vector, (id, products)| {
                self.table.copy_unit_row(id, vector);
                products
                    .iter_mut()
                    .zip(directions.chunks_exact(self.dim()))
                    .for_each(|(product, direction)| *product = dot(vector, direction));
            },
        );
        let mut keys: Vec<_> = self.ids.iter().map(|(&key, &id)| (id as usize, key)).collect();
        keys.sort_unstable();
        keys.into_iter().for_each(|(id, key)| visit(key, Self::weight(id), &products[id * count..][..count]));
    }
}
