//! Tells a table from lines of text where no name does: in a pipe, or in the `.txt` file of a spreadsheet.

use std::io::Cursor;
use std::path::Path;

use super::columns::is_text_name;
use super::lines::Lines;
use super::rows::{Row, parse_number};
use super::text::HEAD_BYTES;
use super::{InputOptions, header, sniff};

const LONGEST_NAME: usize = 60;

/// What the start of a file looks like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    Text,
    /// Its first line could start a table, but that is not sure enough to leave anything out.
    Doubtful,
    Table,
    JsonLines,
}

pub(super) fn look(head: &[u8]) -> Look {
    let is_cut = head.len() == HEAD_BYTES;
    let text = String::from_utf8_lossy(head);
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    if first.starts_with("{\"") {
        let keys = first.split("\":").filter_map(|before| before.rsplit('"').next());
        let is_whole = first.ends_with('}') || is_cut && !text.trim_start().contains('\n');
        return if is_whole && keys.into_iter().any(is_text_name) { Look::JsonLines } else { Look::Doubtful };
    }
    let whole_lines = if is_cut { text.rsplit_once('\n').map_or("", |split| split.0) } else { &text };
    let names: Vec<_> = first.split([',', ';', '\t', '|']).collect();
    if is_table(whole_lines, is_cut) == Some(true) {
        Look::Table
    } else if names.len() > 1 && names.into_iter().any(is_text_name) {
        Look::Doubtful
    } else {
        Look::Text
    }
}

/// Whether a header names the text column among others, and the rows under it have as many cells.
fn is_table(text: &str, is_cut: bool) -> Option<bool> {
    let mut lines = Lines::new(Box::new(Cursor::new(text.to_owned())), Path::new(""), true).ok()?;
    let samples = sniff::samples(&mut lines).ok()?;
    let (sample, titles) = header::find_named_header(&samples, &InputOptions::default())?;
    let (Row { fields: names, .. }, rows) = samples[sample].rows[titles..].split_first()?;
    // In prose, a space follows the comma of "Haber, dün yayıldı".
    let is_name =
        |name: &String| name.len() <= LONGEST_NAME && !name.starts_with(' ') && parse_number(name).is_none();
    // A label such as `haber` comes again in its column, as a name does not.
    let recurs = |row: &Row| {
        row.fields != *names
            && names.iter().zip(&row.fields).any(|(name, cell)| name == cell && is_text_name(name))
    };
    let regular = rows.iter().filter(|row| row.fields.len() == names.len()).count();
    Some(
        names.iter().filter(|name| !name.is_empty()).count() > usize::from(!names[0].is_empty())
            && names.iter().all(is_name)
            && !rows.iter().any(recurs)
            && (is_cut && titles == 0 || regular > titles)
            && 10 * regular >= 9 * rows.len(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sure_table_is_taken_for_one() {
        let long_row = format!("id,text\n1,{}", "uzun ".repeat(1000));
        let cases = [
            ("ad;Metin\nAli;merhaba\n", Look::Table),
            (",text\n0,merhaba\n", Look::Table),
            ("Mart\t\n\nno\tYorum\n1\tiyi\n2\tkötü\n", Look::Table),
            (&long_row[..HEAD_BYTES], Look::Table),
            ("{\"id\": 1, \"text\": \"a\"}\n", Look::JsonLines),
            ("{\"ad\": \"text\"}\n", Look::Doubtful),
            ("Haber, dün yayıldı\nBir, iki\n", Look::Doubtful),
            ("haber,spor\n", Look::Doubtful),
            ("haber\t12\nev\t7\n", Look::Doubtful),
            ("haber\tmaç bitti\nspor\tgol\nhaber\tseçim\n", Look::Doubtful),
            ("ad,metin\nAli,bir,iki\n", Look::Doubtful),
            ("Yorum\nbir, iki\n", Look::Text),
            ("yorum,\nbir,\n", Look::Doubtful),
            ("bir,iki\nüç,dört\n", Look::Text),
            ("", Look::Text),
        ];
        for (head, expected) in cases {
            assert_eq!(look(head.as_bytes()), expected, "{head:.40}");
        }
    }
}
