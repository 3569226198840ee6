//! Turns a tagger that was trained with the bundled vectors into one to bundle, which holds no copies of them.
//!
//! `cargo run --release -p anlam --example bundle_tagger TRAINED crates/anlam/models/tagger.anlam`

use std::path::Path;

use anlam::io::Destination;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, trained, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bundle_tagger TRAINED OUT".into());
    };
    let tagger = anlam::tagging::open_tagger(Path::new(trained), Default::default(), &Default::default())?;
    Ok(Destination::file(Path::new(output), [trained])?.write(|file| tagger.write(true, file))?)
}
