//! The two plain formats for entities.

use std::path::Path;

use anlam_io::{Error, Result};

use crate::entities::OUTSIDE;
use crate::lemmas::upper;
use crate::{Sentence, Token};

/// A label of any of the usual schemes as BIO. The ends and singles of BIOES and BILOU lose nothing by it.
pub(super) fn bio_label(label: &str) -> Option<String> {
    if label.eq_ignore_ascii_case(OUTSIDE) {
        return Some(OUTSIDE.to_owned());
    }
    let (position, kind) = label.split_once(['-', '_']).filter(|(_, kind)| !kind.is_empty())?;
    let position = match position {
        "B" | "S" | "U" | "b" | "s" | "u" => 'B',
        "I" | "E" | "L" | "i" | "ı" | "İ" | "e" | "l" => 'I',
        _ => return None,
    };
    Some(format!("{position}-{}", type_name(kind)))
}

/// One spelling for an entity type in any letter case. An `i` keeps its dot only beside other Turkish letters, since
/// `MISC` may have been lower-cased either way.
pub(super) fn type_name(kind: &str) -> String {
    if kind.contains(['ç', 'ğ', 'ö', 'ş', 'ü', 'Ç', 'Ğ', 'Ö', 'Ş', 'Ü']) {
        upper(kind)
    } else {
        kind.replace(['ı', 'İ'], "I").to_uppercase()
    }
}

/// A line's first and last columns, if the last is a label.
fn token_and_label(line: &str) -> Option<(&str, String)> {
    let line = line.trim().trim_end_matches([';', ',']);
    let (token, label) = line.rsplit_once(['\t', ' ', ';', ','])?;
    let token = match line.as_bytes()[token.len()] {
        b' ' => token.split_whitespace().next()?,
        b'\t' => token.split('\t').next()?.trim(),
        // The token may be the separator itself, or a number with a decimal comma.
        separator => {
            let is_end = |&(place, _): &(usize, &str)| {
                let (first, rest) = token.split_at(place);
                let is_quoted = first.starts_with('"') && (first.len() == 1 || !first.ends_with('"'));
                place > 0 && !is_quoted && !rest[1..].starts_with(|next: char| next.is_ascii_digit())
            };
            &token[..token.match_indices(char::from(separator)).find(is_end).map_or(token.len(), |end| end.0)]
        }
    };
    // A spreadsheet quotes a cell that holds its separator or a quotation mark.
    let token = match token
        .strip_prefix('"')
        .and_then(|token| token.strip_suffix('"'))
        .filter(|inner| !inner.is_empty())
    {
        Some("\"\"") => "\"",
        inner => inner.unwrap_or(token),
    };
    Some((token, bio_label(label.trim_matches('"'))?)).filter(|_| !token.is_empty())
}

pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Sentence>> {
    let sample: Vec<_> = text.lines().filter(|line| !is_blank(line)).take(50).collect();
    let tokens: Vec<_> = sample.iter().filter_map(|line| Some(token_and_label(line)?.0)).collect();
    if 2 * tokens.len() >= sample.len() {
        let all = |test: &dyn Fn(&str) -> bool| tokens.len() > 3 && tokens.iter().all(|token| test(token));
        if all(&|token| token.starts_with(|first: char| first.is_ascii_digit())) {
            let problem = "its first column holds numbers, not tokens; remove it, or add a header such as `id word label` \
                           or `sentence word label`";
            return Err(Error::content(path, problem));
        }
        // In `Ali, B-PER` the comma is the separator.
        let padded = [",", ";"].into_iter().find(|separator| all(&|token| token.ends_with(separator)));
        return match padded {
            Some(separator) => columns(&text.replace(&format!("{separator} "), separator), path),
            None => columns(text, path),
        };
    }
    let sentences = text.lines().zip(1..).filter(|(line, _)| !is_blank(line));
    let sentences: Vec<_> = sentences
        .map(|(line, number)| bracketed(line).map_err(|why| Error::line(path, number, why)))
        .collect::<Result<_>>()?;
    if sentences.iter().all(|sentence| crate::entities(sentence).is_empty()) {
        return Err(Error::content(
            path,
            "this is not CoNLL-U, a token and its BIO label on each line, or text with [TYPE bracketed names ]",
        ));
    }
    Ok(sentences)
}

fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ";,".contains(letter))
}

fn columns(text: &str, path: &Path) -> Result<Vec<Sentence>> {
    let (mut sentences, mut tokens) = (Vec::new(), Vec::new());
    for (line, number) in text.lines().chain([""]).zip(1..) {
        match token_and_label(line) {
            Some((form, label)) if form != "-DOCSTART-" => {
                tokens.push(Token { entity: Some(label), ..Token::new(form) })
            }
            // A comment, or a title or header above the first token.
            None if line.starts_with("# ") || sentences.is_empty() && tokens.is_empty() => {}
            None if !is_blank(line) => {
                return Err(Error::line(
                    path,
                    number,
                    "a line must hold a token, and last a label such as B-PER, I-PER or O",
                ));
            }
            _ => sentences.extend(
                (!tokens.is_empty())
                    .then(|| Sentence { tokens: std::mem::take(&mut tokens), ..Sentence::default() }),
            ),
        }
    }
    Ok(sentences)
}

/// Such files set a name's suffix apart, as in `[LOC Sivas ] 'tan`. It is joined again, as it is in real text.
fn bracketed(line: &str) -> Result<Sentence, &'static str> {
    let (mut tokens, mut open) = (Vec::<Token>::new(), None);
    for piece in line.split_whitespace() {
        let is_type =
            |kind: &&str| kind.len() > 1 && kind.chars().all(|letter| letter.is_uppercase() || letter == '_');
        if let Some(kind) = piece.strip_prefix('[').filter(is_type) {
            if open.replace((kind, 'B')).is_some() {
                return Err("a name opens inside another one");
            }
            continue;
        }
        let (inside, after) = piece
            .split_once(']')
            .filter(|_| open.is_some())
            .map_or((piece, None), |(inside, after)| (inside, Some(after)));
        let mut push = |form: &str, open: &mut Option<(&str, char)>| {
            let is_suffix =
                form.strip_prefix(['\'', '’']).is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            match tokens.last_mut() {
                _ if form.is_empty() => {}
                Some(last) if is_suffix && !matches!(open, Some((_, 'B'))) => {
                    *last = Token { entity: last.entity.take(), ..Token::new(&[&last.form, form].concat()) }
                }
                _ => {
                    let label = open
                        .as_mut()
                        .map(|(kind, position)| format!("{}-{kind}", std::mem::replace(position, 'I')));
                    tokens.push(Token {
                        entity: label.or_else(|| Some(OUTSIDE.to_owned())),
                        ..Token::new(form)
                    });
                }
            }
        };
        push(inside, &mut open);
        if let Some(after) = after {
            open = None;
            push(after, &mut open);
        }
    }
    open.map_or(Ok(Sentence { tokens, ..Sentence::default() }), |_| Err("a name's bracket is never closed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &str) -> Vec<String> {
        let sentences = crate::read::parse(text, Path::new("f")).unwrap();
        let pair = |token: &Token| format!("{}/{}", token.form, token.entity.as_ref().unwrap());
        sentences
            .iter()
            .map(|sentence| sentence.tokens.iter().map(pair).collect::<Vec<_>>().join(" "))
            .collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_sentences() {
        for text in [
            "Ali\tB-PER\nKaya\tI-PER\n,\tO\nVan'dan\tB-LOC\n\nGeldi\tO\n",
            "-DOCSTART- O\n\nAli NOUN B-PER\r\nKaya NOUN E-PER\r\n, PUNCT O\r\nVan'dan NOUN S-LOC\r\n\r\n\r\nGeldi VERB O",
            "kelime,etiket\nAli,b-per\nKaya,ı-per\n\",\",o\nVan'dan,b-loc\n,\nGeldi,o\n",
            "Ali,NOUN,B-PER\nKaya,NOUN,I-PER\n\",\",PUNCT,O\nVan'dan,NOUN,B-LOC\n\nGeldi,VERB,O\n",
            "Ali, B-PER\nKaya, I-PER\n\",\", O\nVan'dan, B-LOC\n\nGeldi, O\n",
            "ETİKET;Sözcük;Not\nB-PER;Ali;\nI-PER;Kaya;x\nO;,;\nB-LOC;Van'dan;\n;;\nO;Geldi;\n",
            "Sentence #,Word,POS,Tag\nS 1,Ali,N,B-PER\n,Kaya,N,I-PER\n,\",\",P,O\n,Van'dan,N,B-LOC\nS 2,Geldi,V,O\n",
            "\tsentence_id\twords\tlabels\n0\t7\tAli\tB-PER\n1\t7\tKaya\tI-PER\n2\t7\t,\tO\n3\t7\tVan'dan\tB-LOC\n4\t8\tGeldi\tO\n",
            "[PER Ali Kaya ] , [LOC Van ] 'dan \nGeldi",
            "[PER Ali Kaya], [LOC Van]'dan\n\nGeldi\n",
        ] {
            assert_eq!(pairs(text), ["Ali/B-PER Kaya/I-PER ,/O Van'dan/B-LOC", "Geldi/O"], "{text}");
        }
    }

    #[test]
    fn turkish_types_and_tokens_with_spaces_stay_whole() {
        for text in ["Ali\tB-KİŞİ\n", "Ali\tb-kişi\n", "[KİŞİ Ali ]\n"] {
            assert_eq!(pairs(text), ["Ali/B-KİŞİ"]);
        }
        assert_eq!(pairs("New York\tB-LOC\n"), ["New York/B-LOC"]);
    }

    #[test]
    fn a_column_of_ids_is_not_taken_for_the_tokens() {
        let error = parse("1 Ali B-PER\n2 Kaya I-PER\n3 geldi O\n4 . O\n", Path::new("f")).unwrap_err();
        assert!(error.to_string().contains("holds numbers"));
    }

    #[test]
    fn a_broken_line_is_named() {
        for text in ["Ali B-PER\nKaya I-PER\ngeldi\n", "[PER Ali ]\ngeldi\n[LOC Van\n"] {
            assert!(parse(text, Path::new("f")).unwrap_err().to_string().contains("line 3"));
        }
    }
}
