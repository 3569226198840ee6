//! From many dimensions to two.

use nalgebra::DMatrix;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

type Position = [f64; 2];

/// A way to lay vectors out in a plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Projection {
    /// The two directions of most variance; keeps large distances and parallel offsets
    #[default]
    Pca,
    /// t-SNE; keeps neighbours together, but distances between clusters mean little
    #[value(alias = "t-sne")]
    Tsne,
}

impl Projection {
    /// The position of each of `rows`, which are finite, of one length and at least one in number.
    pub fn project(self, rows: &[Vec<f32>], seed: u64) -> Vec<Position> {
        let rows = DMatrix::from_fn(rows.len(), rows[0].len(), |row, column| f64::from(rows[row][column]));
        let positions = pca(&rows);
        if self == Self::Tsne && positions.len() > 2 { tsne(&rows, positions, seed) } else { positions }
    }
}

fn pca(rows: &DMatrix<f64>) -> Vec<Position> {
    let mean = rows.row_mean();
    let svd = rows.map_with_location(|_, column, value| value - mean[column]).svd(true, false);
    let directions = svd.u.expect("it was asked for");
    let mut positions = vec![[0.0; 2]; rows.nrows()];
    for (axis, (direction, length)) in directions.column_iter().zip(&svd.singular_values).take(2).enumerate()
    {
        // Either sign is right; this one puts the first row at the left and bottom.
        let scale = -length.copysign(direction[0]);
        positions.iter_mut().zip(&direction).for_each(|(position, value)| position[axis] = scale * value);
    }
    positions
}

/// Exact t-SNE (van der Maaten and Hinton, 2008), which is quick for as many words as a plot can
/// label. Each sum has a fixed order, so the picture does not depend on the number of threads.
fn tsne(rows: &DMatrix<f64>, mut positions: Vec<Position>, seed: u64) -> Vec<Position> {
    const STEPS: usize = 750;
    const EARLY_STEPS: usize = 250;
    const EXAGGERATION: f64 = 4.0;
    let (count, affinities) = (rows.nrows(), affinities(rows));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    positions.as_flattened_mut().iter_mut().for_each(|value| *value *= 1e-3);
    let rate = count as f64 / EXAGGERATION;
    let mut velocities = vec![[0.0; 2]; count];
    for step in 0..STEPS {
        // Exaggeration can pull a few words onto one point, which only a second shake leaves.
        if step == 0 || step == EARLY_STEPS {
            positions
                .as_flattened_mut()
                .iter_mut()
                .for_each(|value| *value += random.random_range(-1e-4..1e-4));
        }
        let (exaggeration, momentum) = if step < EARLY_STEPS { (EXAGGERATION, 0.5) } else { (1.0, 0.9) };
        let forces: Vec<_> =
            (0..count).into_par_iter().map(|at| forces(at, &positions, &affinities)).collect();
        let closeness: f64 = forces.iter().map(|forces| forces.closeness).sum();
        for ((position, velocity), forces) in positions.iter_mut().zip(&mut velocities).zip(forces) {
            for axis in 0..2 {
                let force = exaggeration * forces.pull[axis] - forces.push[axis] / closeness;
                velocity[axis] = momentum * velocity[axis] + rate * force;
                position[axis] += velocity[axis];
            }
        }
    }
    positions
}

#[derive(Default)]
struct Forces {
    pull: Position,
    push: Position,
    closeness: f64,
}

fn forces(at: usize, positions: &[Position], affinities: &DMatrix<f64>) -> Forces {
    // The point's closeness to itself is 1, and does not count.
    let mut forces = Forces { closeness: -1.0, ..Forces::default() };
    for (other, affinity) in positions.iter().zip(affinities.column(at).as_slice()) {
        let offset = [other[0] - positions[at][0], other[1] - positions[at][1]];
        let closeness = 1.0 / (1.0 + offset[0] * offset[0] + offset[1] * offset[1]);
        forces.closeness += closeness;
        for (axis, offset) in offset.into_iter().enumerate() {
            forces.pull[axis] += affinity * closeness * offset;
            forces.push[axis] += closeness * closeness * offset;
        }
    }
    forces
}

/// How likely each two rows are to pick one another as neighbours.
fn affinities(rows: &DMatrix<f64>) -> DMatrix<f64> {
    let (count, products) = (rows.nrows(), rows * rows.transpose());
    let perplexity = (count as f64 / 3.0).clamp(1.5, 30.0);
    let choices_of = |at: usize| {
        let distance = |other| products[(at, at)] + products[(other, other)] - 2.0 * products[(other, at)];
        let mut distances: Vec<f64> = (0..count).map(distance).collect();
        distances[at] = f64::INFINITY;
        neighbour_chances(&distances, perplexity)
    };
    let choices =
        DMatrix::from_vec(count, count, (0..count).into_par_iter().flat_map_iter(choices_of).collect());
    (choices.transpose() + choices) / (2 * count) as f64
}

/// Chances that fall with squared distance, just so steeply that they have this perplexity.
fn neighbour_chances(distances: &[f64], perplexity: f64) -> Vec<f64> {
    let nearest = distances.iter().copied().fold(f64::INFINITY, f64::min);
    let (mut low, mut high, mut chances) = (-20.0f64, 20.0, Vec::new());
    for _ in 0..24 {
        let middle = (low + high) / 2.0;
        let steepness = middle.exp();
        chances = distances.iter().map(|distance| (steepness * (nearest - distance)).exp()).collect();
        let total: f64 = chances.iter().sum();
        chances.iter_mut().for_each(|chance| *chance /= total);
        let entropy: f64 = chances.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum();
        if entropy > perplexity.ln() { low = middle } else { high = middle }
    }
    chances
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(a: Position, b: Position) -> f64 {
        (a[0] - b[0]).hypot(a[1] - b[1])
    }

    #[test]
    fn pca_keeps_the_distances_within_a_plane() {
        let rows = [vec![1.0, 7.0, 1.0], vec![4.0, 7.0, 1.0], vec![1.0, 7.0, 5.0]];
        let at = Projection::Pca.project(&rows, 1);
        for (a, b, expected) in [(0, 1, 3.0), (0, 2, 4.0), (1, 2, 5.0)] {
            assert!((distance(at[a], at[b]) - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn tsne_keeps_clusters_apart_and_follows_its_seed() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut value = |on: bool| f32::from(on) + random.random_range(-0.15..0.15);
        let rows: Vec<Vec<f32>> =
            (0..40).map(|at| (0..8).map(|axis| value(axis == at % 5)).collect()).collect();
        let at = Projection::Tsne.project(&rows, 1);
        for point in 0..40 {
            let by_distance =
                |&a: &usize, &b: &usize| distance(at[point], at[a]).total_cmp(&distance(at[point], at[b]));
            assert_eq!((0..40).filter(|&other| other != point).min_by(by_distance).unwrap() % 5, point % 5);
        }
        assert_eq!(Projection::Tsne.project(&rows, 1), at);
        assert_ne!(Projection::Tsne.project(&rows, 2), at);
    }

    #[test]
    fn degenerate_rows_have_finite_positions() {
        for rows in [vec![vec![1.0]], vec![vec![0.0; 3]; 4], vec![vec![1.0], vec![-1.0], vec![1.0]]] {
            for projection in [Projection::Pca, Projection::Tsne] {
                assert!(projection.project(&rows, 1).as_flattened().iter().all(|value| value.is_finite()));
            }
        }
    }
}
