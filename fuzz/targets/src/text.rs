//! Tokens, sentences, casing and tweets.

use std::sync::LazyLock;

use anlam_io::ModelFile;
use anlam_text::diacritics::Restorer;
use anlam_text::tweets::{self, BertweetPreprocessor, HashtagSplitter};
use anlam_text::{Preprocessing, compose, fold_to_ascii, for_each_sentence, lower, stem, tokens};

use crate::{Target, in_crates, reshape, seeds_of};

pub const TOKENIZER: Target = Target {
    name: "tokenizer",
    seeds: || seeds_of(&SEEDS),
    check: |input| check_tokens(&String::from_utf8_lossy(input)),
    reshape: |input, random| reshape::with_piece(input, PIECES, random),
};

pub const TWEETS: Target =
    Target { name: "tweets", check: |input| check_tweet(&String::from_utf8_lossy(input)), ..TOKENIZER };

const SEEDS: [&str; 7] = [
    "Doç. Dr. Kaya XII. bölümü 14.30'da okudu. IĞDIR’IN %12,5'i (bkz. s. 4)!",
    "\"Geliyor musun?\" diye sordu... Eyvah! T.C. A.Ş.'nin 1.250,75 TL'si\n-5 m² F-16",
    "https://tr.wikipedia.org/wiki/Van_(il)?a=1 ali.veli+is@ornek.com.tr'ye www.ornek.de:80/a",
    "RT @ali_1: #SeçimGünü'nde $BIST &amp;amp; &lt3 s@lak :-) 👩‍💻🇹🇷1️⃣❤️",
    "<http> t.co </http> <emoji> kalp </emoji> @user <hashtag> a </hashtag>",
    "I\u{307}NCİR s\u{327}eker ki\u{ad}tap ΟΔΟΣ kâğıt C++ AT&T",
    "Su kapi ACIK kalmis",
];
const PIECES: &str = "İ¦ı¦I¦ş¦Ğ¦â¦ß¦ŉ¦Σ¦K¦½¦²¦٣¦’¦´¦ʼ¦…¦‰¦−¦×¦“¦\u{a0}¦\u{85}¦\u{ad}¦\u{2011}¦\u{200b}¦\u{200d}¦\u{fe0f}¦\
    \u{20e3}¦\u{307}¦\u{327}¦\u{301}¦\u{345}¦\u{e0067}¦😀¦🇹¦🏽¦🏴¦ℹ¦.¦. ¦'¦-¦@¦#¦$¦1¦.com¦www.¦://¦&amp;¦&#32;¦&#x307;¦\
    <http> ¦ </http>¦<emoji> ¦ </emoji>¦\n¦ ";
/// The restorer is far slower than the tokenizer, and what it does to a word does not depend on far ones.
const LONGEST_RESTORED: usize = 100;

static RESTORER: LazyLock<Restorer> = LazyLock::new(|| {
    Restorer::from_file(&ModelFile::open(&in_crates("anlam/models/diacritics.anlam")).unwrap()).unwrap()
});
static SPLITTER: LazyLock<HashtagSplitter> =
    LazyLock::new(|| HashtagSplitter::new([("seçim", 5), ("günü", 3), ("ışık", 2), ("a", 9)]));
static BERTWEET: LazyLock<BertweetPreprocessor> = LazyLock::new(|| {
    let table = [("❤", ":kalp:"), ("👩", ":kadın:"), ("👩‍💻", ":İşçi:")];
    BertweetPreprocessor::new(table.map(|(emoji, name)| (emoji.to_owned(), name.to_owned())))
});

fn check_tokens(text: &str) {
    let (all, mut end): (Vec<_>, _) = (tokens(text).collect(), 0);
    let is_gap = |gap: &str| !gap.contains(char::is_alphanumeric) && tokens(gap).next().is_none();
    for token in &all {
        assert!(token.start < token.end && is_gap(&text[end..token.start]));
        assert!(!token.text(text).contains(char::is_whitespace));
        end = token.end;
    }
    assert!(is_gap(&text[end..]));

    let mut in_sentences = Vec::new();
    for_each_sentence(text, |sentence| {
        assert!(!text[sentence[0].start..sentence[sentence.len() - 1].end].contains('\n'));
        in_sentences.extend_from_slice(sentence);
    });
    assert_eq!(in_sentences, all);

    let (composed, lowered) = (compose(text), lower(text));
    assert_eq!(compose(&composed), composed);
    assert_eq!(lower(&lowered), lowered);
    assert_eq!(lower(&composed), lowered);
    check_words(Preprocessing::Turkish, text);
    if text.len() <= LONGEST_RESTORED {
        assert_eq!(stem(text).matches('\n').count(), text.matches('\n').count());
        restore(&RESTORER, text);
    }
}

pub fn restore(restorer: &Restorer, text: &str) {
    assert_eq!(fold_to_ascii(&restorer.restore(text)), fold_to_ascii(&compose(text)));
}

/// A word that holds a space would break a vocabulary's file.
fn check_words(preprocessing: Preprocessing, text: &str) {
    preprocessing.for_each_token(text, |token| {
        let mut word = String::new();
        preprocessing.push_word(token, &mut word);
        assert!(!word.contains(char::is_whitespace), "{token:?} gave {word:?}");
    });
}

fn is_single_spaced(text: &str) -> bool {
    text.split_whitespace().collect::<Vec<_>>().join(" ") == text
}

fn check_tweet(tweet: &str) {
    let normalized = tweets::normalize(tweet);
    assert!(is_single_spaced(&normalized), "{normalized:?}");
    if !tweet.contains(['<', '&']) {
        let count = |tag: &str| normalized.matches(tag).count();
        assert!(tweets::TAGS[2..].chunks(2).all(|pair| count(pair[0]) == count(pair[1])));
    }
    check_words(Preprocessing::Tweet, tweet);
    assert!(tweets::length(tweet) <= tweets::edit_words(tweet, str::to_owned).len());
    assert!(!tweets::is_retweet(tweet) || tweet.contains('@'));
    let hashtag = tweet.split(' ').next().unwrap_or_default();
    assert_eq!(SPLITTER.split(hashtag).concat(), hashtag.replace('_', ""));
    assert!(is_single_spaced(&BERTWEET.apply(tweet)));
}
