//! What TurkishBERTweet's files leave unsaid: how its input was prepared, and what its adapters' outputs mean.

use std::path::Path;
use std::sync::Arc;

use anlam_nn::encoder::Feed;

use crate::Result;

pub(crate) const SENTIMENT_ADAPTER: &str = "hf:VRLLab/TurkishBERTweet-Lora-SA";
const ADAPTERS: [(&str, &[&str]); 2] = [
    ("TurkishBERTweet-Lora-SA", &["negative", "neutral", "positive"]),
    ("TurkishBERTweet-Lora-HS", &["not-hate", "hate"]),
];

/// Whether a hub id or a folder is the model `name`, or a copy of it.
fn is_named(model: &str, name: &str) -> bool {
    Path::new(model).file_name().is_some_and(|last| last.eq_ignore_ascii_case(name))
}

/// How to feed the `encoder`, if it is TurkishBERTweet.
pub(super) fn feed(encoder: &str) -> Result<Option<Feed>> {
    let preprocessor =
        is_named(encoder, "TurkishBERTweet").then(crate::text::bertweet_preprocessor).transpose()?;
    Ok(preprocessor.map(|preprocessor| Arc::new(move |text: &str| preprocessor.apply(text)) as Feed))
}

/// The labels of the `adapter`, if it is one of TurkishBERTweet's.
pub(super) fn labels(adapter: &str) -> Option<Vec<String>> {
    let (_, labels) = ADAPTERS.iter().find(|known| is_named(adapter, known.0))?;
    Some(labels.iter().map(|&label| label.to_owned()).collect())
}
