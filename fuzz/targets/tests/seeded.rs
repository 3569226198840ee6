//! Each target's checks, on a fixed run of mutations of its seeds.

use anlam_fuzz_targets::{ENCODER_FILES, Random, Target, embed_with, open_and_ask, read_vectors};
use rand::{RngExt, SeedableRng};

/// Cuts a stretch out, repeats it, or changes a byte.
fn damage(input: &mut Vec<u8>, random: &mut Random) {
    let start = random.random_range(0..=input.len());
    let stretch = start..input.len().min(start + random.random_range(1..12));
    match random.random_range(0..3) {
        0 => drop(input.drain(stretch)),
        1 => drop(input.splice(start..start, input[stretch].to_vec())),
        _ => input[stretch].iter_mut().take(1).for_each(|byte| *byte = random.random()),
    }
}

fn mutate_and_check(name: &str, rounds: u64) {
    let target = Target::named(name);
    let seeds = (target.seeds)();
    seeds.iter().for_each(|seed| (target.check)(seed));
    for (round, seed) in (0..rounds).zip(seeds.iter().cycle()) {
        let (mut input, random) = (seed.clone(), &mut Random::seed_from_u64(round));
        for _ in 0..random.random_range(1..4) {
            match (target.reshape)(&input, random) {
                Some(reshaped) => input = reshaped,
                None => damage(&mut input, random),
            }
        }
        assert!(std::panic::catch_unwind(|| (target.check)(&input)).is_ok(), "{name}, round {round}");
    }
}

macro_rules! seeded {
    ($($name:ident: $rounds:literal),*) => {
        $(#[test]
        fn $name() {
            mutate_and_check(stringify!($name), $rounds);
        })*
    };
}

seeded!(model: 1000, word2vec: 1000, glove: 1000, fasttext: 1000, conllu: 3000, wikitext: 2000);
seeded!(tokenizer: 3000, tweets: 3000, encoder: 200, tables: 1000);

/// A seed that is refused would leave all that lies behind its refusal untried.
#[test]
fn the_seeds_of_models_and_vectors_are_sound() {
    let seeds = |name| (Target::named(name).seeds)();
    for (index, seed) in seeds("model").iter().enumerate() {
        open_and_ask(seed).unwrap_or_else(|error| panic!("model {index}: {error}"));
    }
    for seed in ["word2vec", "glove", "fasttext"].map(seeds).concat() {
        read_vectors(&seed, None).unwrap();
    }
    for (file, seed) in ENCODER_FILES.iter().zip(seeds("encoder")) {
        embed_with(file, &seed[1..]).unwrap();
    }
}
