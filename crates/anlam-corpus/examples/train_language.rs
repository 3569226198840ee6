//! Trains the weights that tell Turkish lines from others.
//!
//! `cargo run --release --example train_language -- TURKISH.txt OTHER.txt crates/anlam-corpus/models/language.bin`

use std::error::Error;
use std::path::Path;

use anlam_corpus::language::{FEATURES, WEIGHT_SCALE, for_each_feature, is_capitalised};
use anlam_io::input::read_text;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const STEPS: usize = 12_000_000;
const FIRST_RATE: f32 = 0.5;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [turkish, other, output] = arguments.as_slice() else {
        return Err("usage: train_language TURKISH.txt OTHER.txt WEIGHTS.bin".into());
    };
    let (turkish, other) = (read_text(Path::new(turkish), None)?, read_text(Path::new(other), None)?);
    let classes = [&other, &turkish].map(|text| text.lines().collect::<Vec<_>>());
    // Any language takes Turkish names, while Turkish takes foreign terms as well.
    let inner_words = |class: usize| classes[class].iter().flat_map(|line| line.split(' ').skip(1));
    let loans: [Vec<_>; 2] = [
        inner_words(1).filter(|word| is_capitalised(word)).collect(),
        inner_words(0)
            .enumerate()
            .filter(|(at, word)| at % 8 == 0 || is_capitalised(word))
            .map(|pair| pair.1)
            .collect(),
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut weights = vec![0.0_f32; FEATURES];
    let mut features = Vec::new();
    for step in 0..STEPS {
        let label = step % 2;
        let line = classes[label].choose(&mut random).ok_or("a file is empty")?;
        let text = excerpt(line, &loans[label], &mut random);
        features.clear();
        let value = for_each_feature(&text, |feature| features.push(feature)).feature_value();
        let log_odds = value * features.iter().map(|&feature| weights[feature]).sum::<f32>();
        let error = label as f32 - 1.0 / (1.0 + (-log_odds).exp());
        let rate = FIRST_RATE * (1.0 - step as f32 / STEPS as f32);
        features.iter().for_each(|&feature| weights[feature] += rate * error * value);
    }
    let stored = weights.iter().map(|weight| ((weight * WEIGHT_SCALE).round() as i8).cast_unsigned());
    Ok(std::fs::write(output, stored.collect::<Vec<_>>())?)
}

/// A few consecutive words, since short lines are the hard ones. Some get words from the other language, and
/// some are written in capitals or without Turkish letters.
fn excerpt(line: &str, loans: &[&str], random: &mut Xoshiro256PlusPlus) -> String {
    let words: Vec<_> = line.split(' ').collect();
    let length = random.random_range(1..=8).min(words.len());
    let mut words = words[random.random_range(0..=words.len() - length)..][..length].to_vec();
    if random.random_bool(0.3) {
        for loan in loans.sample(random, length / 2) {
            words.insert(random.random_range(0..=words.len()), loan);
        }
    }
    let text = words.join(" ");
    match random.random_range(0..10) {
        0..3 => anlam_text::fold_to_ascii(&text),
        3 => text.to_uppercase(),
        4 => words.into_iter().map(capitalise).collect::<Vec<_>>().join(" "),
        _ => text,
    }
}

fn capitalise(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + rest
}
