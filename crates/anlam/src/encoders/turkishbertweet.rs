//! What TurkishBERTweet's files leave unsaid: how its input was prepared, and what its adapters' outputs mean.

use std::path::Path;
use std::sync::Arc;

use anlam_nn::encoder::Feed;

use crate::Result;

/// Names both the model and its way of preparing texts.
pub(super) const NAME: &str = "TurkishBERTweet";
pub(crate) const SENTIMENT_ADAPTER: &str = "hf:VRLLab/TurkishBERTweet-Lora-SA";
const ADAPTERS: [(&str, &[&str]); 2] = [
    ("TurkishBERTweet-Lora-SA", &["negative", "neutral", "positive"]),
    ("TurkishBERTweet-Lora-HS", &["not-hate", "hate"]),
];

/// Whether a hub id or a folder is the model `name`, or a copy of it.
pub(super) fn is_named(model: &str, name: &str) -> bool {
    Path::new(model).file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

pub(super) fn feed() -> Result<Feed> {
    let preprocessor = crate::text::bertweet_preprocessor()?;
    Ok(Feed { name: NAME, rewrite: Arc::new(move |text| preprocessor.apply(text)) })
}

/// The labels of the `adapter`, if it is one of TurkishBERTweet's.
pub(super) fn labels(adapter: &str) -> Option<Vec<String>> {
    let (_, labels) = ADAPTERS.iter().find(|known| is_named(adapter, known.0))?;
    Some(labels.iter().map(|&label| label.to_owned()).collect())
}
