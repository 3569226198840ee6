//! Hands a model its weights by name: from a file, or new.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Error, Floats, Result, Weight};

/// A tensor as a file holds it.
#[derive(Debug, Clone)]
pub struct Stored {
    /// Its dimensions.
    pub shape: Vec<usize>,
    /// Its numbers, with the last dimension changing fastest.
    pub values: Floats,
}

/// Saved tensors.
pub trait Source {
    /// The file that messages name for the tensor `name`.
    fn path(&self, name: &str) -> &Path;

    /// The tensor `name`, if there is one.
    fn tensor(&self, name: &str) -> Result<Option<Stored>>;
}

/// How a new weight starts.
#[derive(Debug, Clone, Copy)]
pub enum Init {
    /// Every number is this one.
    Constant(f32),
    /// Uniform around zero, with this standard deviation.
    Random(f32),
}

/// Makes a model's weights and remembers them in order.
pub struct Builder<'a> {
    source: Option<&'a dyn Source>,
    /// Present while weights that the source lacks are made anew.
    random: Option<Xoshiro256PlusPlus>,
    weights: Vec<Weight>,
}

impl<'a> Builder<'a> {
    /// Reads every weight from `source`.
    pub fn reading(source: &'a dyn Source) -> Self {
        Self { source: Some(source), random: None, weights: Vec::new() }
    }

    /// Makes every weight anew. New weights learn.
    pub fn fresh(seed: u64) -> Self {
        Self { source: None, random: Some(SeedableRng::seed_from_u64(seed)), weights: Vec::new() }
    }

    /// Within `build`, a weight that the source lacks is made anew if there is a seed.
    pub fn allowing_new<T>(&mut self, seed: Option<u64>, build: impl FnOnce(&mut Self) -> T) -> T {
        let seed = seed.map(|seed| seed.wrapping_add(self.weights.len() as u64));
        let before = std::mem::replace(&mut self.random, seed.map(SeedableRng::seed_from_u64));
        let built = build(self);
        self.random = before;
        built
    }

    /// The weight `name`. Asking twice gives the same one.
    pub fn weight(&mut self, name: &str, shape: &[usize], init: Init) -> Result<Weight> {
        if let Some(known) = self.weights.iter().find(|weight| weight.name() == name) {
            // A table that is tied to a projection is read whole.
            known.set_table(false);
            return Ok(known.clone());
        }
        let path = self.source.map_or(Path::new("the new model"), |source| source.path(name));
        let fault = |problem: String| Err(Error::tensor(path, name, problem));
        let stored = self.source.map(|source| source.tensor(name)).transpose()?.flatten();
        let is_new = stored.is_none();
        let values = match (stored, &mut self.random, init) {
            _ if shape.contains(&0) => return fault(format!("would have the empty shape {shape:?}")),
            (Some(stored), ..) if stored.shape == shape => stored.values,
            (Some(Stored { shape: found, .. }), ..) => {
                return fault(format!("has the shape {found:?}, but the model's settings need {shape:?}"));
            }
            (None, None, _) => return fault("is missing".into()),
            (None, Some(_), Init::Constant(value)) => vec![value; shape.iter().product()].into(),
            (None, Some(random), Init::Random(deviation)) => {
                let draw = |_| (random.random::<f32>() - 0.5) * 12f32.sqrt() * deviation;
                (0..shape.iter().product()).map(draw).collect::<Vec<_>>().into()
            }
        };
        let weight = Weight::new(name.to_owned(), shape.to_vec(), values);
        weight.set_learns(is_new);
        self.weights.push(weight.clone());
        Ok(weight)
    }

    /// A weight for [`crate::ops::look_up`].
    pub fn table(&mut self, name: &str, shape: [usize; 2], init: Init) -> Result<Weight> {
        self.weight(name, &shape, init).inspect(|table| table.set_table(true))
    }

    /// Every weight so far, in the order they were first asked for.
    pub fn weights(&self) -> &[Weight] {
        &self.weights
    }
}
