//! AdamW (Loshchilov and Hutter, 2019). Of a table, only the rows that a step used move.

use candle_core::Tensor;
use rayon::prelude::*;

use super::Schedule;
use crate::gradients::Gradient;
use crate::{Gradients, Matrix, Result, Weight};

const BETAS: [f32; 2] = [0.9, 0.98];
const EPSILON: f32 = 1e-8;

/// A weight that learns, and the running means of its gradient and of that gradient's square.
pub(super) struct Learner {
    pub weight: Weight,
    pub rate_share: f32,
    pub moments: [Matrix; 2],
}

pub(super) struct AdamW {
    pub learners: Vec<Learner>,
    pub steps: u32,
}

/// The numbers of one step for one weight.
#[derive(Clone, Copy)]
struct Update {
    gradient_scale: f32,
    rate: f32,
    kept: f32,
    /// What undoes the moments' start from zero.
    corrections: [f32; 2],
}

impl Learner {
    pub fn new(weight: Weight, rate_share: f32) -> Self {
        let matrix = weight.matrix();
        let zeros = || Matrix::new(vec![0.0; matrix.rows() * matrix.columns()], matrix.columns());
        Self { weight, rate_share, moments: [zeros(), zeros()] }
    }

    fn apply(&mut self, gradient: Gradient, update: Update) -> Result<()> {
        let moments = &mut self.moments;
        self.weight.update(|values| {
            let columns = values.columns();
            if let Gradient::Device(gradient) = &gradient {
                return update.plain(&values, moments, gradient);
            }
            let taken =
                |moment: &mut Matrix| std::mem::replace(moment, Matrix::new(Vec::new(), 1)).into_values();
            let (mut values, [mut first, mut second]) = (values.into_values(), moments.each_mut().map(taken));
            match gradient {
                Gradient::Rows(rows) => rows.iter().for_each(|(id, row)| {
                    let start = id as usize * columns;
                    update.fused(&mut values[start..], &mut first[start..], &mut second[start..], row);
                }),
                Gradient::Dense(gradient) => update.fused(&mut values, &mut first, &mut second, &gradient),
                Gradient::Device(_) => {}
            }
            *moments = [first, second].map(|moment| Matrix::new(moment, columns));
            Ok(Matrix::new(values, columns))
        })
    }
}

impl Update {
    fn fused(self, values: &mut [f32], first: &mut [f32], second: &mut [f32], gradient: &[f32]) {
        simd!({
            for (((value, first), second), slope) in values.iter_mut().zip(first).zip(second).zip(gradient) {
                let slope = slope * self.gradient_scale;
                *first += (1.0 - BETAS[0]) * (slope - *first);
                *second += (1.0 - BETAS[1]) * (slope * slope - *second);
                let direction =
                    *first * self.corrections[0] / ((*second * self.corrections[1]).sqrt() + EPSILON);
                *value = *value * self.kept - self.rate * direction;
            }
        });
    }

    fn plain(self, values: &Matrix, moments: &mut [Matrix; 2], gradient: &Tensor) -> Result<Matrix> {
        let device = gradient.device();
        let times = |tensor: &Tensor, factor: f32| tensor * f64::from(factor);
        let slope = times(gradient, self.gradient_scale)?;
        let mean = |index: usize, new: &Tensor| -> Result<Tensor> {
            Ok((times(&moments[index].to_tensor(device)?, BETAS[index])? + times(new, 1.0 - BETAS[index])?)?)
        };
        let (first, second) = (mean(0, &slope)?, mean(1, &slope.sqr()?)?);
        let deviation = (times(&second, self.corrections[1])?.sqrt()? + f64::from(EPSILON))?;
        let change = times(&first.div(&deviation)?, self.rate * self.corrections[0])?;
        *moments = [Matrix::from_tensor(first)?, Matrix::from_tensor(second)?];
        Matrix::from_tensor((times(&values.to_tensor(device)?, self.kept)? - change)?)
    }
}

impl AdamW {
    /// Moves the weights along the workers' gradients, which are sums over `count` things. If they are not
    /// finite, it moves nothing and returns false.
    pub fn step(
        &mut self,
        mut parts: Vec<Gradients>,
        count: usize,
        schedule: &Schedule,
        rate: f32,
    ) -> Result<bool> {
        let shares =
            |learner: &Learner| parts.iter_mut().filter_map(|part| part.take(&learner.weight)).collect();
        let shares: Vec<Vec<Gradient>> = self.learners.iter().map(shares).collect();
        let total = |shares: Vec<Gradient>| -> Result<Option<(f64, Gradient)>> {
            let mut shares = shares.into_iter();
            let sum = shares.next().map(|first| shares.try_fold(first, Gradient::plus)).transpose()?;
            sum.map(|sum| Ok((sum.squared_norm()?, sum))).transpose()
        };
        let totals: Vec<_> = shares.into_par_iter().with_max_len(1).map(total).collect::<Result<_>>()?;
        let length = totals.iter().flatten().map(|(square, _)| square).sum::<f64>().sqrt() as f32;
        if !length.is_finite() {
            return Ok(false);
        }
        self.steps += 1;
        let gradient_scale = (count.max(1) as f32).recip().min(schedule.clip / length);
        let corrections = BETAS.map(|beta| (1.0 - beta.powf(self.steps as f32)).recip());
        self.learners.par_iter_mut().zip(totals).with_max_len(1).try_for_each(|(learner, total)| {
            let rate = rate * learner.rate_share;
            let kept =
                if learner.weight.shape().len() > 1 { 1.0 - rate * schedule.weight_decay } else { 1.0 };
            let update = Update { gradient_scale, rate, kept, corrections };
            total.map_or(Ok(()), |(_, gradient)| learner.apply(gradient, update))
        })?;
        Ok(true)
    }
}
