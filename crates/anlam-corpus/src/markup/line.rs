//! The markup that is told by its place on a line, and the punctuation that removed markup leaves behind.

use std::borrow::Cow;

use super::Syntax;

/// A line of [`strip`](super::strip)'s result without heading and list marks; empty for a table's row.
pub fn strip_line(line: &str, syntax: Syntax) -> Cow<'_, str> {
    let line = line.trim_ascii();
    let is_wiki = syntax == Syntax::Wiki;
    let text = match line.as_bytes() {
        _ if syntax == Syntax::Html => line,
        [b'=', b'=', .., b'='] => line.trim_matches('='),
        [b'=', .., b'='] if is_wiki => line.trim_matches('='),
        [b'{', b'|', ..] | [b'|', b'-' | b'}' | b'+', ..] | [b'}', b'}'] => "",
        [b'|' | b'!', ..] | [b'{', b'{', ..] if is_wiki => "",
        [b'|', ..] if line.contains('=') || line.contains("||") => "",
        [b'*' | b'#' | b':' | b';', ..] => {
            let item = line.trim_start_matches(['*', '#', ':', ';']);
            // In prose, `#deneme` is a hashtag.
            if is_wiki || item.starts_with(' ') { item } else { line }
        }
        [b'-', b'-', b'-', b'-', ..] if is_wiki => line.trim_start_matches('-'),
        _ => line,
    };
    if is_wiki { Cow::Owned(close_gaps(text)) } else { Cow::Borrowed(text) }
}

/// Mends `Ankara (; ) , başkent` after its templates have gone, and drops brackets that never matched.
fn close_gaps(line: &str) -> String {
    let is_gap = |character| matches!(character, ' ' | '\u{a0}' | ',' | ';' | ':' | '-' | '–');
    let mut out = String::with_capacity(line.len());
    let mut rest = line;
    while let Some(at) = rest.bytes().position(|byte| b"(),.;[]{}".contains(&byte)) {
        out.push_str(&rest[..at]);
        let (mark, after) = rest[at..].split_at(1);
        rest = after;
        match mark {
            "[" | "]" | "{" | "}" if after.starts_with(mark) => rest = &after[1..],
            "(" => {
                rest = after.trim_start_matches([' ', ',', ';', ':']);
                out.push('(');
            }
            ")" => {
                out.truncate(out.trim_end_matches([' ', ',', ';']).len());
                match out.trim_end_matches(is_gap).strip_suffix('(') {
                    Some(before) => out.truncate(before.trim_end().len()),
                    None => out.push(')'),
                }
            }
            "," | "." | ";" if after.is_empty() || after.starts_with(' ') => {
                out.truncate(out.trim_end_matches([' ', ',']).len());
                out.push_str(mark);
            }
            _ => out.push_str(mark),
        }
    }
    out + rest
}
