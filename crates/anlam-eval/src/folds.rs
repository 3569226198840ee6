//! Folds for cross-validation.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

/// The fold of each item, which comes as its class and its group. Each class is spread evenly, and a group stays
/// together. Without a `seed`, each class is cut into consecutive parts, as scikit-learn's `StratifiedKFold` does.
pub fn stratified_folds(items: &[(usize, usize)], count: usize, seed: Option<u64>) -> Vec<usize> {
    let classes = items.iter().map(|item| item.0 + 1).max().unwrap_or(0);
    let (mut folds, mut sizes, mut ranks) = (vec![0; items.len()], vec![0; classes], Vec::new());
    for &(class, _) in items {
        ranks.push(sizes[class]);
        sizes[class] += 1;
    }
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&item| items[item].1);
    let mut groups: Vec<_> = order.chunk_by(|&a, &b| items[a].1 == items[b].1).collect();
    if let Some(seed) = seed {
        groups.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        // The large ones go first, so that the small ones can even the folds out.
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    }
    let (mut held, mut totals) = (vec![vec![0; count]; classes], vec![0; count]);
    for group in groups {
        let class = items[group[0]].0;
        let fold = match seed {
            Some(_) => (0..count).min_by_key(|&fold| (held[class][fold], totals[fold])).unwrap_or(0),
            None => ranks[group[0]] * count / sizes[class],
        };
        for &item in group {
            folds[item] = fold;
            held[items[item].0][fold] += 1;
        }
        totals[fold] += group.len();
    }
    folds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_are_spread_and_groups_stay_together() {
        let items: Vec<_> =
            (0..100).map(|item| (usize::from(item >= 80), if item < 6 { 0 } else { item })).collect();
        let folds = stratified_folds(&items, 10, Some(1));
        assert!(folds[..6].iter().all(|&fold| fold == folds[0]));
        for fold in 0..10 {
            let counts =
                [&folds[..80], &folds[80..]].map(|class| class.iter().filter(|&&own| own == fold).count());
            assert_eq!(counts, [8, 2]);
        }
        assert_eq!(
            stratified_folds(&[(0, 0), (0, 1), (1, 2), (0, 3), (1, 4), (0, 5)], 2, None),
            [0, 0, 0, 1, 1, 1]
        );
    }
}
