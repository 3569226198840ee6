//! What is written about a model: its card, and the scores of the bundled ones.

use std::path::Path;

use anlam_eval::{Results, Score};

use crate::{BUNDLED_MODELS, Result};

/// In the order of [`BUNDLED_MODELS`].
const BUNDLED_CARDS: [&str; BUNDLED_MODELS.len()] = [
    include_str!("../models/turkish.md"),
    include_str!("../models/tagger.md"),
    include_str!("../models/entities.md"),
    include_str!("../models/offensive.md"),
];

/// A model's card in Markdown: a bundled model's own, a folder's `README.md`, or the `.md` file beside a model file.
pub fn card_text(model: &Path) -> Result<Option<String>> {
    if let Some(place) = BUNDLED_MODELS.iter().position(|name| model.as_os_str() == *name) {
        return Ok(Some(BUNDLED_CARDS[place].to_owned()));
    }
    let path = if model.is_dir() { model.join("README.md") } else { model.with_extension("md") };
    Ok(path.is_file().then(|| anlam_io::input::read_text(&path, None)).transpose()?)
}

/// What `anlam eval` gave the bundled models on their public test sets, under each one's bundled name.
pub fn bundled_scores() -> Vec<Score> {
    let results = serde_json::from_str::<Results>(include_str!("../models/scores.json"));
    results.expect("the bundled scores are a result file").scores
}
