//! CoNLL-U, BIO columns and bracketed names.

use std::path::Path;

use anlam_io::conllu::{self, Id};
use anlam_tag::read::{LabelMap, from_conllu, read};

use crate::{Target, file_of, reshape, seeds_of};

pub const TARGET: Target = Target {
    name: "conllu",
    seeds: || seeds_of(&SEEDS),
    check,
    reshape: |input, random| reshape::with_piece(input, PIECES, random),
};

const SEEDS: [&str; 5] = [
    "# newdoc\n# text = Ali evdeydi.\n1\tAli\tAli\tPROPN\t_\tCase=Nom|Number=Sing\t0\t_\t_\tNER=B-PER\n\
     2-3\tevdeydi\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n2\tevde\tev\tNOUN\t_\t_\t_\t_\t_\t_\n\
     3\tydi\ti\tAUX\t_\tV;PST\t_\t_\t_\t_\n3.1\t_\t_\t_\t_\t_\t_\t_\t_\t_\n\n",
    "1\tev\t_\t_\t_\t_\t_\t_\t_\t_\t\r\n\r\n# sent_id = 2\r\n1\tsu\t_\tX\t_\t_\t_\t_\t_\tNER=i-kişi",
    "-DOCSTART- O\n\nAli NOUN B-PER\nKaya\tE-PER\n\nVan'dan S-LOC\n",
    "kelime,etiket\nAli,b-per\n\",\",o\n1,5;I_KİŞİ;\n,\n",
    "[PER Ali Kaya ] , [LOC Van]'dan\nGeldi ’de\n",
];
const PIECES: &str = "\t¦\n¦\n\n¦\r¦ ¦#¦1¦4294967295¦-¦.¦|¦=¦;¦,¦\"¦[¦]¦[AB ¦B-¦I-¦\tO\n¦İ¦ı¦’¦\u{a0}¦\u{85}¦NER=¦\
    \n1-2\ta\t_\t_\t_\t_\t_\t_\t_\t_¦\n2\ta\t_\t_\t_\t_\t_\t_\t_\t_";

fn written(sentences: &[conllu::Sentence]) -> String {
    let mut text = String::new();
    for sentence in sentences {
        text.extend(sentence.comments.iter().flat_map(|comment| [comment, "\n"]));
        text.extend(sentence.lines.iter().map(|line| line.fields.join("\t") + "\n"));
        text.push('\n');
    }
    text
}

fn check_conllu(text: &str) {
    let Ok(parsed) = conllu::parse(text, Path::new("fuzzed"), 1) else { return };
    let again = written(&parsed);
    assert!(again.split_whitespace().eq(text.split_whitespace()), "nothing is lost");
    assert_eq!(written(&conllu::parse(&again, Path::new("fuzzed"), 1).unwrap()), again);
    for (sentence, lines) in from_conllu(&parsed).iter().zip(&parsed) {
        let words = lines.lines.iter().filter(|line| matches!(line.id, Id::Word(_)));
        assert!(sentence.words().map(|word| &word.form).eq(words.map(|line| line.fields[conllu::FORM])));
    }
}

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    check_conllu(&text);
    let Ok(sentences) = read(&file_of(text.as_bytes(), ""), None, &mut LabelMap::default()) else { return };
    for sentence in &sentences {
        assert!(sentence.tokens.iter().all(|token| !token.form.is_empty() && !token.words.is_empty()));
        let mut end = 0;
        for entity in anlam_tag::entities(sentence) {
            assert!(end <= entity.tokens.start && !entity.tokens.is_empty() && !entity.label.is_empty());
            end = entity.tokens.end;
        }
        assert!(end <= sentence.tokens.len());
    }
}
