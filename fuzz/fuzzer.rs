//! The libFuzzer program for the target that `FUZZ_TARGET` names. `fuzz/run` builds and starts it.

#![no_main]

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

use anlam_fuzz_targets::{Random, Target};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use rand::{RngExt, SeedableRng};

static TARGET: LazyLock<&Target> = LazyLock::new(|| Target::named(&env::var("FUZZ_TARGET").unwrap()));
static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

fn start() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(format!("corpus/seed-{index}"), seed).unwrap();
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| place.to_string().replace(['/', ':', '.'], "-"));
        *LAST_PANIC.lock().unwrap() = (place.unwrap_or_default(), panic.to_string());
    }));
}

/// Keeps the shortest input for each place that panics. The run goes on, so a shallow fault hides no deeper one.
fn record(input: &[u8]) {
    let (place, message) = &*LAST_PANIC.lock().unwrap();
    let path = PathBuf::from(format!("findings/panic-{place}"));
    if !path.metadata().is_ok_and(|known| known.len() <= input.len() as u64) {
        fs::write(&path, input).unwrap();
        fs::write(path.with_extension("txt"), message).unwrap();
    }
}

fuzz_target!(init: start(), |input: &[u8]| {
    if panic::catch_unwind(|| (TARGET.check)(input)).is_err() {
        record(input);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let random = &mut Random::seed_from_u64(seed.into());
    let reshaped = random.random_ratio(7, 8).then(|| (TARGET.reshape)(&data[..size], random)).flatten();
    match reshaped.filter(|bytes| bytes.len() <= max_size) {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
});
