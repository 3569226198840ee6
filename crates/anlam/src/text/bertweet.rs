//! TurkishBERTweet's preprocessing, with its emoji table from the cache.

use anlam_text::tweets::BertweetPreprocessor;

use crate::{Result, data};

/// Prepares tweets as TurkishBERTweet expects them. It needs `anlam data get turkishbertweet-emoji`.
pub fn bertweet_preprocessor() -> Result<BertweetPreprocessor> {
    Ok(BertweetPreprocessor::open(&data::cached("turkishbertweet-emoji")?.join("emojis_tr_twitter.json"))?)
}
