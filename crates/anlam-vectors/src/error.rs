//! What can go wrong with vectors.

/// The result of this crate's functions.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure to train, read or query vectors.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] anlam_io::Error),
    #[error("'{word}' is not in the model{}", did_you_mean(suggestions))]
    UnknownWord { word: String, suggestions: Vec<String> },
    #[error("the query's vector is all zeros, so nothing is near it")]
    ZeroQuery,
    #[error("the model is damaged: the vector of '{0}' holds NaN or infinity")]
    NotFinite(String),
    #[error("{0} and {1} share fewer than two words, so they cannot be aligned; try --method concatenate")]
    NothingShared(String, String),
    #[error("{0}")]
    Setting(String),
    #[error(
        "too little text: of {tokens} running words, fewer than two occur {min_count} times; \
         add text or lower --min-count"
    )]
    TooLittleText { tokens: u64, min_count: u64 },
    #[error(
        "no line holds two known words, so no word has a context; put a sentence or a paragraph on each line"
    )]
    NoContext,
    #[error("the text holds more than 4 billion distinct words")]
    TooManyWords,
    #[error("not enough memory for {rows} vectors of {dim} numbers; lower --dim or raise --min-count")]
    OutOfMemory { rows: usize, dim: usize },
    #[error("training diverged: the learning rate {rate} is too high for this text; lower --rate")]
    Diverged { rate: f64 },
}

fn did_you_mean(suggestions: &[String]) -> String {
    if suggestions.is_empty() { String::new() } else { format!("; did you mean {}?", suggestions.join(", ")) }
}
