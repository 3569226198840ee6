use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::spacing::{is_blank, tidy};

fn clean(source: &str, syntax: Syntax) -> String {
    let stripped = strip(source, syntax);
    let lines = stripped.lines().map(|line| strip_line(line, syntax)).filter(|line| !is_blank(line));
    lines.map(|line| tidy(&line).into_owned()).collect::<Vec<_>>().join("\n")
}

fn check(syntax: Syntax, cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(clean(source, syntax), *expected, "{source}");
    }
}

#[test]
fn links_and_emphasis_keep_their_suffixes() {
    check(
        Syntax::Wiki,
        &[
            ("[[Türkiye]]'nin [[başkent]]idir", "Türkiye'nin başkentidir"),
            ("[[Ordu (il)|Ordu]]'da ve [[Ordu (il)|]]", "Ordu'da ve Ordu"),
            ("'''Ankara''''nın ''Nutuk'''ta '''''Ev''''''de", "Ankara'nın Nutuk'ta Ev'de"),
            ("''[[Nutuk]]''<nowiki>'</nowiki>ta ''Ev''{{'}}de '''kitap'''lar", "Nutuk'ta Ev'de kitaplar"),
            ("[https://ornek.com/a?b=1 Resmî site] [http://ornek.com] [1]", "Resmî site [1]"),
            ("[[:Kategori:İller|iller]] [[Dune: Çöl]] [[en:Ankara]][[zh-yue:安卡拉]]", "iller Dune: Çöl"),
        ],
    );
}

#[test]
fn what_is_not_prose_goes_with_its_content() {
    check(
        Syntax::Wiki,
        &[
            ("{{Kutu\n| ad = {{dil|tr|[[a]]}}\n| b = {{{1|}}}\n|}}\nMetin", "Metin"),
            ("Önce\n:{| class=\"x\"\n|-\n| a\n{|\n| iç\n|}\nhücre\n|}\nSonra", "Önce\nSonra"),
            (
                "[[Dosya:a.jpg|küçükresim|[[Kale]] ve\n[http://a.b c]]]Metin[[KATEGORİ:İller]][[Image:b.png]]",
                "Metin",
            ),
            (
                "Bir<ref name=\"a/b\" /> iki<ref name=c>{{Kaynak|x}}\nKitap</ref>.<!-- gizli\n}} -->",
                "Bir iki.",
            ),
            ("<math>\\frac{{a}{b}}</math>__NOTOC__<gallery>\na.jpg|b\n</gallery>Son", "Son"),
            (
                "Ankara ({{IPA|x}}; {{ses|y}}), {{a}}, başkent ({{b}}; eski adı Engürü) {{c}}.",
                "Ankara, başkent (eski adı Engürü).",
            ),
            (
                "== Tarih ==\n* bir\n#: iki\n; üç\n----\n5&nbsp;km &ndash; &#305;",
                "Tarih\nbir\niki\nüç\n5 km – ı",
            ),
        ],
    );
}

#[test]
fn markup_that_never_closes_costs_no_text() {
    check(
        Syntax::Wiki,
        &[
            ("Bir {{yarım\nİki [[üç\nDört]] {{tam}}", "Bir yarım\nİki üç\nDört"),
            ("Bir<ref>not\nİki<ref>kaynak</ref>", "Birnot\nİki"),
            ("{|\n| hücre\n{{son}}\nMetin", "Metin"),
        ],
    );
    check(
        Syntax::Text,
        &[
            (
                "Önce <script> yazılır.\nArada metin var.\nSonra </script> gelir.",
                "Önce yazılır.\nArada metin var.\nSonra gelir.",
            ),
            ("a {{ b\nmetin\nc }} d", "a {{ b\nmetin\nc }} d"),
        ],
    );
}

#[test]
fn prose_loses_leftover_markup_only() {
    check(
        Syntax::Text,
        &[
            ("<p>Bir <b>ki</b>tap<br/>iki</p> <a href=\"x>y\">üç</a>", "Bir kitap iki üç"),
            ("\u{1b}[1;32mYeşil\u{1b}[0m", "Yeşil"),
            ("&lt;p&gt;Ali&amp;#39;nin&#146;&lt;/p&gt;", "Ali'nin’"),
            ("<doc id=\"1\" title=\"A\">\n<baslik>Metin</baslik>\n</doc>", "Metin"),
            ("<script>\nvar a = 1;\n</script>\n{{Kutu\n| a = b\n}}\n== Ad ==\n* [[ev|Ev]]de", "Ad\nEvde"),
            ("''Geldi'' dedi Ankara''da <![CDATA[<i>veri</i>]]>", "Geldi dedi Ankara'da veri"),
        ],
    );
    let prose = [
        "3 < 5 ve 7 > 2, a<b ve c>d, List<int>, <3",
        "<ali@ornek.com> <http://ornek.com> AT&T, Ar&Ge; [1] {a} a|b __init__",
        "#deneme *yıldız* Ali'nin :)",
    ];
    check(Syntax::Text, &prose.map(|line| (line, line)));
}

#[test]
fn a_web_page_gives_its_paragraphs() {
    let page = "<!DOCTYPE html><html><head><title>Ad</title><style>p>a{}</style>\
        <script>if (a<b) x('</p>')</script></head><body><nav><a>Menü</a></nav>\
        <p hidden>Bir\nparagraf [[1]] &lt;b&gt;<P>İki<table><tr><td>a<td>b</table></body></html>";
    check(Syntax::Html, &[(page, "Ad\nBir paragraf [[1]] <b>\nİki\na b")]);
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The summary's count of markup lines rests on this.
    #[test]
    fn no_mix_of_marks_panics_or_adds_a_line(
        source in r#"(\{\{|\}\}|\{\||\|\}|\[\[|\]\]|\[//|<ref>|</ref>|<nowiki>|</nowiki>|<!--|-->|<!\[CDATA\[|\]\]>|<a b="|&#10;|&lt;|&amp;|__|''|[ğa\n\n <>"'&;:|=(){}\]]){0,40}"#,
    ) {
        clean(&source, Syntax::Html);
        for syntax in [Syntax::Text, Syntax::Wiki] {
            let filled = |text: &str| text.lines().filter(|line| !is_blank(line)).count();
            prop_assert!(filled(&clean(&source, syntax)) <= filled(&source));
        }
    }
}
