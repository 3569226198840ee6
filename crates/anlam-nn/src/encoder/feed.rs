//! What a model's makers did to a text before its tokenizer saw it.

use std::ops::Range;
use std::sync::Arc;

use super::tokenizer::covering;
use super::{Config, Encoder};

/// The setting in `config.json` by which a model made from a fed one is fed too.
const SETTING: &str = "anlam_preprocessing";

/// A model's own preprocessing.
#[derive(Clone)]
pub struct Feed {
    /// What a saved encoder calls it.
    pub name: &'static str,
    /// Rewrites a text, and leaves one space between its words.
    pub rewrite: Arc<dyn Fn(&str) -> String + Send + Sync>,
}

impl Config {
    /// What [`Encoder::name_feed`] recorded.
    pub fn feed_name(&self) -> Option<&str> {
        self.settings.values.get(SETTING)?.as_str()
    }
}

impl Encoder {
    /// Records which feed it needs, to be saved with it. One that was opened with a feed has done so.
    pub fn name_feed(&mut self, name: &str) {
        self.config.settings.values.insert(SETTING.into(), name.into());
    }
}

/// `text` as it is fed, and where each of `words` lies in that. Words that are rewritten together, as are those
/// of `#Ev!`, all lie on the whole of what they become.
pub(super) fn follow(feed: &Feed, text: &str, words: &[Range<usize>]) -> (String, Vec<Range<usize>>) {
    let rewrite = &feed.rewrite;
    let mut cuts: Vec<_> = words.iter().flat_map(|word| [word.start, word.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    // Each stretch of the text, and what it has become.
    let (mut given, mut made) = (Vec::new(), Vec::new());
    let (mut fed, mut start, mut cuts) = (String::new(), 0, cuts.into_iter().peekable());
    for run in text.split_inclusive(char::is_whitespace) {
        let (end, own) = (start + run.len(), rewrite(run));
        fed.extend((!fed.is_empty() && !own.is_empty()).then_some(' '));
        fed.push_str(&own);
        let mut rest = own.as_str();
        while cuts.next_if(|&cut| cut <= start).is_some() {}
        while let Some(cut) = cuts.next_if(|&cut| cut < end) {
            let Some(after) = rest.strip_prefix(&rewrite(&text[start..cut])) else { break };
            given.push((start, cut));
            made.push(fed.len() - rest.len()..fed.len() - after.len());
            (start, rest) = (cut, after.trim_start());
        }
        given.push((start, end));
        made.push(fed.len() - rest.len()..fed.len());
        start = end;
    }
    let place = |word: &Range<usize>| match &made[covering(&given, word.clone())] {
        [] => 0..0,
        own => own[0].start..own[own.len() - 1].end,
    };
    (fed, words.iter().map(place).collect())
}

#[cfg(test)]
mod tests {
    use anlam_text::tweets::BertweetPreprocessor;

    use super::*;

    #[test]
    fn each_word_is_followed_to_what_it_becomes() {
        let names = [("😂", ":gülme:"), ("👍", ":onay:")].map(|(emoji, name)| (emoji.into(), name.into()));
        let preprocessor = BertweetPreprocessor::new(names);
        let feed = Feed { name: "", rewrite: Arc::new(move |text| preprocessor.apply(text)) };
        let text = " İyi,  KITAP😂👍\t@ali #Ev! son";
        let words: Vec<_> = anlam_text::tokens(text).map(|token| token.start..token.end).collect();
        let (fed, places) = follow(&feed, text, &words);
        assert_eq!(fed, (feed.rewrite)(text));
        let became: Vec<_> = places.into_iter().map(|place| &fed[place]).collect();
        let (laugh, thumb, tag) =
            ("<emoji> gülme </emoji>", "<emoji> onay </emoji>", "<hashtag> ev! </hashtag>");
        assert_eq!(became, ["i\u{307}yi", ",", "kitap", laugh, thumb, "@user", tag, tag, "son"]);
    }
}
