//! Rows as lines of a delimited file or of JSON Lines.

use super::{Cell, CellKind};
use crate::input::parse_number;

/// Whether a spreadsheet would run `text`, after any marks that already guard it.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.trim_start().starts_with(['=', '+', '-', '@']) && text.len() > 1 && parse_number(text).is_none()
}

/// Undoes what [`write_delimited`] does to a formula.
pub(crate) fn unescape(cell: &mut String) {
    if cell.starts_with('\'') && is_formula(cell) {
        cell.remove(0);
    }
}

pub(super) fn write_delimited<'a>(cells: impl Iterator<Item = &'a str>, separator: u8, out: &mut Vec<u8>) {
    let (start, mut is_blank) = (out.len(), true);
    for cell in cells {
        // A spreadsheet in another language would split at the other separator.
        let is_special = |byte: u8| {
            matches!(byte, b'"' | b'\n' | b'\r' | b'\t')
                | (byte == separator)
                | (separator == b',' && byte == b';')
        };
        let guard = if is_formula(cell) { "'" } else { "" };
        if cell.bytes().fold(false, |found, byte| found | is_special(byte)) {
            out.extend(format!("\"{guard}{}\"", cell.replace('"', "\"\"")).as_bytes());
        } else {
            out.extend(guard.as_bytes());
            out.extend(cell.as_bytes());
        }
        is_blank &= cell.is_empty();
        out.push(separator);
    }
    out.pop();
    if is_blank {
        // Without this it would be a blank row, which is no record.
        out.splice(start..start, *b"\"\"");
    }
    out.push(b'\n');
}

/// Appends an object: what `own` holds, as it was written, and then `entries`.
pub(super) fn write_object<'a>(
    own: &str,
    entries: impl Iterator<Item = (&'a str, &'a Cell)>,
    out: &mut Vec<u8>,
) {
    let own = own.trim().strip_prefix('{').and_then(|own| own.strip_suffix('}')).unwrap_or_default().trim();
    let quote =
        |text: &str, out: &mut Vec<u8>| serde_json::to_writer(out, text).expect("memory takes any text");
    out.push(b'{');
    out.extend(own.as_bytes());
    for (place, (key, cell)) in entries.enumerate() {
        out.extend((place > 0 || !own.is_empty()).then_some(b','));
        quote(key, out);
        out.push(b':');
        match cell.kind {
            CellKind::Missing => out.extend(b"null"),
            CellKind::Number | CellKind::Truth | CellKind::Json => out.extend(cell.text.as_bytes()),
            CellKind::Untyped | CellKind::Text | CellKind::Date => quote(&cell.text, out),
        }
    }
    out.extend(b"}\n");
}
