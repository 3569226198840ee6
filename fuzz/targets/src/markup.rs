//! Wikitext, HTML and MediaWiki dumps, as `anlam corpus` cleans them.

use anlam_corpus::{Dropped, Recipe, clean_block};
use anlam_io::Run;
use anlam_io::input::{InputOptions, Inputs, TextBlock};

use crate::{Target, file_of, reshape, seeds_of};

pub const TARGET: Target = Target {
    name: "wikitext",
    seeds: || seeds_of(&SEEDS),
    check,
    reshape: |input, random| reshape::with_piece(input, PIECES, random),
};

const SEEDS: [&str; 5] = [
    "'''Ankara''''nın ({{IPA|x}}; ) [[Ordu (il)|]]'da [http://a.b c]<ref name=\"a\">{{{1|}}}</ref>.\n== Ad ==\n* bir",
    "{|\n| a\n|}\n[[Dosya:a.jpg|[[Kale]]\nx]] __NOTOC__ <nowiki>&#10;''</nowiki> [[en:A]] {{'}}",
    "<!DOCTYPE html><p a='>'>Bir<br/>iki <![CDATA[<i>üç</i>]]><!-- x --><table><td>a</table><script>b</script>",
    "&lt;b&gt;Ali&amp;#39;nin&#146;&nbsp \u{1b}[1;32mYeşil List<int> 1984'te",
    "<mediawiki><page><ns>0</ns><text a=\"b\">[[ev]]de &lt;ref&gt;</text></page>\
     <page><text>#YÖNLENDİRME [[a]]</text></page><page><ns>4</ns><text/></page></mediawiki>",
];
const PIECES: &str = "{{¦}}¦{{{¦}}}¦\n{|¦\n|}¦[[¦]]¦[//¦]¦|¦''¦'''¦__¦<ref>¦</ref>¦<nowiki>¦</nowiki>¦<table>¦</table>¦<!--¦\
    -->¦<![CDATA[¦]]>¦<a b=\"¦<p>¦&#10;¦&#13;¦&#0;¦&lt;¦&amp;¦(¦)¦\n¦\n==¦\r¦ğ¦–¦\u{a0}¦\u{ad}¦\u{307}¦\u{2028}¦</page>¦</html>";
const RECIPE: Recipe = Recipe {
    any_language: true,
    tweet_tokens: None,
    fold_numbers: true,
    phrases: None,
    memory_bytes: 0,
    seed: 0,
};

/// The same source is read as a file of its own, as a web page, or as the article of a dump.
fn check(input: &[u8]) {
    let source = String::from_utf8_lossy(input);
    let escaped = source.replace('&', "&amp;").replace('<', "&lt;");
    let file = match input.len() % 4 {
        0 => file_of(source.as_bytes(), ".txt"),
        1 => file_of(source.as_bytes(), ".html"),
        _ => {
            file_of(format!("<mediawiki><page><text>{escaped}</text></page></mediawiki>").as_bytes(), ".xml")
        }
    };
    let inputs = Inputs::resolve(&[file.to_path_buf()]).unwrap().with_documents();
    _ = inputs.map_blocks(
        &InputOptions::default(),
        &Run::default(),
        "",
        check_block,
        Ok::<_, anlam_io::Error>,
    );
}

fn check_block(block: &TextBlock) {
    let (kept, counts) = clean_block(block, &RECIPE);
    let Dropped { blank, markup, damaged, no_words, .. } = counts.dropped;
    assert_eq!(counts.lines_in, counts.lines_out + blank + markup + damaged + no_words);
    assert_eq!(kept.lines().count() as u64, counts.lines_out);
    for line in kept.lines() {
        assert!(line.split(' ').all(|word| !word.is_empty()), "{line:?}");
        assert!(
            !line.contains(|odd: char| odd.is_control() || odd.is_whitespace() && odd != ' '),
            "{line:?}"
        );
    }
}
