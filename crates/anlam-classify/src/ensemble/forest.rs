//! A random forest (Breiman, 2001) whose leaves hold each class's share, so that it gives probabilities.

use anlam_io::{ModelFile, ModelWriter, Tensor};
use anlam_nn::train::mix;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::Result;

const TREES: usize = 200;
/// The feature of a node that is a leaf.
const LEAF: u32 = u32::MAX;

/// One thing to learn from.
pub(super) struct Sample {
    pub features: Vec<f32>,
    pub class: usize,
    pub weight: f32,
    /// The samples of a group are drawn together.
    pub group: usize,
}

/// Trees end to end. A node is a feature and the node that a larger value goes to; a smaller one goes to the next
/// node. A leaf is [`LEAF`] and its row of `shares`.
pub(super) struct Forest {
    roots: Tensor<u32>,
    nodes: Tensor<u32>,
    thresholds: Tensor<f32>,
    shares: Tensor<f32>,
    classes: usize,
}

#[derive(Default)]
struct Tree {
    nodes: Vec<[u32; 2]>,
    thresholds: Vec<f32>,
    shares: Vec<f32>,
}

struct Grower<'a> {
    samples: &'a [Sample],
    /// How much each sample counts in this tree.
    weights: Vec<f32>,
    classes: usize,
    smallest_leaf: usize,
    random: Xoshiro256PlusPlus,
}

/// How pure a node with these class totals is: larger as its Gini impurity, times its weight, is smaller.
fn purity(totals: &[f32]) -> f32 {
    totals.iter().map(|total| total * total).sum::<f32>() / totals.iter().sum::<f32>().max(f32::MIN_POSITIVE)
}

impl Grower<'_> {
    fn totals(&self, members: &[usize]) -> Vec<f32> {
        let mut totals = vec![0.0; self.classes];
        members.iter().for_each(|&member| totals[self.samples[member].class] += self.weights[member]);
        totals
    }

    /// The feature and threshold that part `members` best, among a random few features.
    fn best_split(&mut self, members: &[usize], totals: &[f32]) -> Option<(usize, f32)> {
        let mut features: Vec<_> = (0..self.samples[0].features.len()).collect();
        features.shuffle(&mut self.random);
        let (tried, mut best, mut purest) = (features.len().isqrt(), None, purity(totals) * (1.0 + 1e-5));
        for (number, feature) in features.into_iter().enumerate() {
            if number >= tried && best.is_some() {
                break;
            }
            let mut sorted: Vec<_> =
                members.iter().map(|&member| (self.samples[member].features[feature], member)).collect();
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let (mut below, mut above) = (vec![0.0; self.classes], totals.to_vec());
            for (count, pair) in (1..=members.len() - self.smallest_leaf).zip(sorted.windows(2)) {
                let (class, weight) = (self.samples[pair[0].1].class, self.weights[pair[0].1]);
                (below[class], above[class]) = (below[class] + weight, above[class] - weight);
                let parted = purity(&below) + purity(&above);
                if count >= self.smallest_leaf && pair[0].0 < pair[1].0 && parted > purest {
                    let middle = pair[0].0.midpoint(pair[1].0).min(pair[1].0.next_down());
                    (best, purest) = (Some((feature, middle)), parted);
                }
            }
        }
        best
    }

    fn grow(&mut self) -> Tree {
        let drawn: Vec<_> = (0..self.samples.len()).filter(|&sample| self.weights[sample] > 0.0).collect();
        let (mut tree, mut waiting) = (Tree::default(), vec![(drawn, None::<usize>)]);
        while let Some((members, parent)) = waiting.pop() {
            let (node, totals) = (tree.nodes.len(), self.totals(&members));
            parent.into_iter().for_each(|parent| tree.nodes[parent][1] = node as u32);
            let can_split = members.len() >= 2 * self.smallest_leaf;
            let split = can_split.then(|| self.best_split(&members, &totals)).flatten();
            tree.thresholds.push(split.map_or(0.0, |split| split.1));
            if let Some((feature, threshold)) = split {
                let (below, above) =
                    members.iter().partition(|&&member| self.samples[member].features[feature] <= threshold);
                tree.nodes.push([feature as u32, 0]);
                waiting.extend([(above, Some(node)), (below, None)]);
            } else {
                let sum = totals.iter().sum::<f32>().max(f32::MIN_POSITIVE);
                tree.nodes.push([LEAF, (tree.shares.len() / self.classes) as u32]);
                tree.shares.extend(totals.iter().map(|total| total / sum));
            }
        }
        tree
    }
}

impl Forest {
    /// The forest, and each sample's probabilities from the trees that did not draw it.
    pub fn train(samples: &[Sample], classes: usize, seed: u64) -> (Self, Vec<Vec<f32>>) {
        let groups = samples.iter().map(|sample| sample.group + 1).max().unwrap_or(0);
        let grow = |index| {
            let (mut random, mut draws) =
                (Xoshiro256PlusPlus::seed_from_u64(mix(seed, index)), vec![0.0; groups]);
            (0..groups).for_each(|_| draws[random.random_range(0..groups)] += 1.0);
            let weights: Vec<f32> =
                samples.iter().map(|sample| draws[sample.group] * sample.weight).collect();
            // The features are scores with little left to find in them, and small leaves would fit their noise.
            let smallest_leaf = (samples.len().isqrt() / 2).max(1);
            let is_left_out: Vec<_> = weights.iter().map(|&weight| weight == 0.0).collect();
            (Grower { samples, weights, classes, smallest_leaf, random }.grow(), is_left_out)
        };
        let (trees, left_out): (Vec<_>, Vec<_>) = (0..TREES).into_par_iter().map(grow).unzip();
        let (mut all, mut roots) = (Tree::default(), Vec::new());
        for tree in trees {
            let (first_node, first_leaf) = (all.nodes.len() as u32, (all.shares.len() / classes) as u32);
            let moved = |&[feature, to]: &[u32; 2]| {
                [feature, to + if feature == LEAF { first_leaf } else { first_node }]
            };
            roots.push(first_node);
            all.nodes.extend(tree.nodes.iter().map(moved));
            all.thresholds.extend(tree.thresholds);
            all.shares.extend(tree.shares);
        }
        let forest = Self {
            roots: roots.into(),
            nodes: all.nodes.into_flattened().into(),
            thresholds: all.thresholds.into(),
            shares: all.shares.into(),
            classes,
        };
        let unseen =
            |(index, sample): (usize, &Sample)| forest.vote(&sample.features, |tree| left_out[tree][index]);
        let unseen = samples.par_iter().enumerate().map(unseen).collect();
        (forest, unseen)
    }

    /// Each class's probability.
    pub fn probabilities(&self, features: &[f32]) -> Vec<f32> {
        self.vote(features, |_| true)
    }

    fn vote(&self, features: &[f32], has_a_say: impl Fn(usize) -> bool) -> Vec<f32> {
        // One imagined tree that knows nothing keeps every probability above 0.
        let (mut sums, mut voters) = (vec![(self.classes as f32).recip(); self.classes], 1.0);
        let nodes = self.nodes.as_chunks::<2>().0;
        for (_, &root) in self.roots.iter().enumerate().filter(|tree| has_a_say(tree.0)) {
            let mut node = root as usize;
            while let [feature, above] = nodes[node]
                && feature != LEAF
            {
                node = if features[feature as usize] <= self.thresholds[node] {
                    node + 1
                } else {
                    above as usize
                };
            }
            let shares = &self.shares[nodes[node][1] as usize * self.classes..];
            sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            voters += 1.0;
        }
        sums.into_iter().map(|sum| sum / voters).collect()
    }

    pub fn read(file: &ModelFile, features: usize, classes: usize) -> Result<Self> {
        let forest = Self {
            roots: file.tensor("forest.roots")?,
            nodes: file.tensor("forest.nodes")?,
            thresholds: file.tensor("forest.thresholds")?,
            shares: file.tensor("forest.shares")?,
            classes,
        };
        let (nodes, leaves) = (forest.nodes.as_chunks::<2>().0, forest.shares.len() / classes);
        let leads_on = |(node, &[feature, to]): (usize, &[u32; 2])| match feature {
            LEAF => (to as usize) < leaves,
            _ => (feature as usize) < features && (node + 1..nodes.len()).contains(&(to as usize)),
        };
        let is_whole = forest.thresholds.len() == nodes.len()
            && forest.roots.iter().all(|&root| (root as usize) < nodes.len())
            && nodes.iter().enumerate().all(leads_on);
        if is_whole {
            Ok(forest)
        } else {
            Err(file.damaged("its forest has a branch that leads nowhere").into())
        }
    }

    pub fn write<'a>(&'a self, writer: &mut ModelWriter<'a>) {
        writer.array("forest.roots", &self.roots);
        writer.matrix("forest.nodes", &self.nodes, 2);
        writer.array("forest.thresholds", &self.thresholds);
        writer.matrix("forest.shares", &self.shares, self.classes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(class: impl Fn(&[f32], &mut Xoshiro256PlusPlus) -> bool) -> Vec<Sample> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let sample = |group| {
            let features: Vec<f32> = (0..3).map(|_| random.random()).collect();
            Sample { class: class(&features, &mut random).into(), features, weight: 1.0, group }
        };
        (0..600).map(sample).collect()
    }

    fn accuracy(samples: &[Sample], probabilities: &[Vec<f32>]) -> f32 {
        let right = samples.iter().zip(probabilities).filter(|(sample, own)| own[sample.class] > 0.5);
        right.count() as f32 / samples.len() as f32
    }

    #[test]
    fn it_finds_what_no_single_feature_shows() {
        let samples = samples(|features, _| (features[0] > 0.5) != (features[1] > 0.5));
        let (forest, unseen) = Forest::train(&samples, 2, 1);
        assert!(accuracy(&samples, &unseen) > 0.9);
        assert!(forest.probabilities(&[0.9, 0.1, 0.5])[1] > 0.6);
    }

    #[test]
    fn a_sample_and_its_repeats_have_no_say_in_their_own_probabilities() {
        let twice = |sample: Sample| [Sample { features: sample.features.clone(), ..sample }, sample];
        let noise: Vec<_> = samples(|_, random| random.random()).into_iter().flat_map(twice).collect();
        let (forest, unseen) = Forest::train(&noise, 2, 1);
        let seen: Vec<_> = noise.iter().map(|sample| forest.probabilities(&sample.features)).collect();
        assert!(accuracy(&noise, &unseen) < 0.56 && accuracy(&noise, &seen) > 0.62);
    }
}
