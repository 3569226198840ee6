use proptest::prelude::*;

use super::TokenKind::*;
use super::*;

fn spaced(text: &str) -> String {
    tokens(text).map(|token| token.text(text)).collect::<Vec<_>>().join(" ")
}

/// Each of the space-separated `examples` is one token of this `kind`, alone and inside a sentence.
fn assert_single(kind: TokenKind, examples: &str) {
    for example in examples.split(' ') {
        for (text, place) in [(format!("{example} ve"), 0), (format!("bir {example}, ve"), 1)] {
            let token = tokens(&text).nth(place).unwrap();
            assert_eq!((token.text(&text), token.kind), (example, kind));
        }
    }
}

#[test]
fn words_keep_their_suffixes_and_marks() {
    assert_single(
        Word,
        "GB'lık GB’lık SİVAS'TAN Kur'an'ı kâğıtları I\u{307}NCİR s\u{327}eker 3G 1,5lt m² Москва",
    );
    assert_single(
        Word,
        "e-posta Covid-19'un F-16 sosyo-ekonomik Kanun-ı AT&T C++ C#'ta dosya_adı ki\u{fffd}tap",
    );
    assert_single(Word, "ki\u{ad}tap ki\u{200b}tap ki\u{200d}tap");
    assert_single(Word, "Dr. DOÇ. vb. T.C. A.Ş.'nin a.g.e. M.");
}

#[test]
fn a_number_is_one_token() {
    assert_single(
        Number,
        "%12,5 %5'i 1.250,75 14.30'da 01.02.2021 14:30 3/4 2021-02-01 -5 4. XII. 4.'sü 2'nci",
    );
}

#[test]
fn addresses_and_tags_are_single_tokens() {
    assert_single(
        Url,
        "ornek.com örnek.com.tr ORNEK.COM www.ornek.de t.co/aB1 bit.ly/x a-b.net ornek.com:80/a?b=1",
    );
    assert_single(Url, "https://tr.wikipedia.org/wiki/Van_(il) http://localhost:8080/ ornek.com?a=1");
    assert_single(Email, "ali.veli+is@ornek.com.tr a_b@c-d.de 123@ornek.org");
    assert_single(Mention, "@ornek_hesap @_a_ @123");
    assert_single(Hashtag, "#deneme #İyiGeceler #23Nisan");
}

#[test]
fn an_emoji_sequence_is_one_token() {
    assert_single(Emoji, "😀 👍🏽 👨‍👩‍👧‍👦 🇹🇷 ❤️ 1️⃣ #️⃣ 🏳️‍🌈 🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}");
    assert_single(Emoticon, ":) :-( ;))) :D");
    assert_single(Symbol, "€ © + %");
}

#[test]
fn an_entity_keeps_its_suffix_apart() {
    let text = "@ornek_hesap'a #deneme’de ornek.com'dan https://a.io/b'YE";
    assert_eq!(spaced(text), "@ornek_hesap 'a #deneme ’de ornek.com 'dan https://a.io/b 'YE");
    let kinds: Vec<_> = tokens(text).map(|token| token.kind).collect();
    assert_eq!(kinds, [Mention, Suffix, Hashtag, Suffix, Url, Suffix, Url, Suffix]);
}

#[test]
fn neighbours_come_apart() {
    let cases = [
        ("izledim.ve doğrusu.film güzel.net", "izledim . ve doğrusu . film güzel . net"),
        ("geldi.ve/veya ornek.com.Sonra", "geldi . ve / veya ornek.com . Sonra"),
        ("(bkz. https://a.io/b).", "( bkz. https://a.io/b ) ."),
        ("'Evet,' dedi... Ne?!", "' Evet , ' dedi ... Ne ?!"),
        ("Ankara-İzmir 3-5 1.sınıf 3×4 a×b", "Ankara - İzmir 3 - 5 1. sınıf 3 × 4 a × b"),
        ("🇹🇷🇦🇿güzel😀😀#ab#cd", "🇹🇷 🇦🇿 güzel 😀 😀 #ab #cd"),
        ("\u{feff}a\u{a0}b\u{200b} \0c\r", "a b c"),
        ("Not:Dün 5 TL.", "Not : Dün 5 TL ."),
    ];
    for (text, expected) in cases {
        assert_eq!(spaced(text), expected);
    }
}

/// Quadratic time would take minutes on any of these.
#[test]
fn long_repeats_lose_nothing() {
    for unit in [
        "a",
        "ab.",
        "a.",
        "ab-",
        "1-",
        "1.",
        "a@",
        "a'",
        "_",
        "#_",
        ":D",
        "(",
        "ab+",
        "😀\u{200d}",
        "1. ",
        "! ",
    ] {
        let text = unit.repeat(50_000);
        let mut end = 0;
        crate::for_each_sentence(&text, |sentence| end = sentence[sentence.len() - 1].end);
        assert_eq!(end, text.trim_end_matches(is_gap).len(), "{unit}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn tokens_cover_everything_visible_in_order(
        text in "([a-cIİş0-2 .,:'’\"@#%/_()&×·\u{ad}\u{307}\u{200d}\u{fe0f}\u{20e3}😀🇹-]|www|com|://|Dr|kitaplık|\\PC){0,24}"
    ) {
        let mut end = 0;
        let mut by_rules = Tokens { text: &text, at: 0, entity_end: None };
        for token in tokens(&text) {
            prop_assert_eq!(Some(token), by_rules.next_by_rules());
            prop_assert!(text[end..token.start].chars().all(is_gap));
            prop_assert!(token.start < token.end && !token.text(&text).contains(char::is_whitespace));
            end = token.end;
        }
        prop_assert!(text[end..].chars().all(is_gap));
    }
}
