//! The groups of words that a user types or lists in a file.

use std::collections::HashSet;
use std::path::Path;

use anlam_io::input::{Row, WORD_HEADINGS, read_rows};
use anlam_text::{compose, lower};

use crate::Result;

const GROUP_HEADINGS: &[&str] =
    &["group", "grup", "category", "kategori", "label", "etiket", "class", "sinif"];

/// Words that share a colour.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Group {
    /// Empty if the user gave none.
    pub name: String,
    pub words: Vec<String>,
}

impl Group {
    fn new(name: &str, words: &str) -> Self {
        let words =
            words.split(|c: char| c.is_whitespace() || ",;|\"".contains(c)).filter(|word| !word.is_empty());
        let name = compose(name.trim().trim_matches('"')).into_owned();
        Self { name, words: words.map(|word| compose(word).into_owned()).collect() }
    }

    /// `elma armut`, `meyve: elma armut` or `meyve=elma,armut`.
    fn parse(text: &str) -> Self {
        let (name, words) = text.split_once([':', '=']).unwrap_or(("", text));
        Self::new(name, words)
    }
}

/// The groups in `typed` and in `file`.
pub(super) fn read_groups(
    typed: &[String],
    file: Option<&Path>,
    encoding: Option<&str>,
) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = typed.iter().map(|text| Group::parse(text)).collect();
    if let Some(file) = file {
        let mut rows = read_rows(file, encoding)?;
        rows.retain(|row| !row.is_comment());
        let lines = || rows.iter().map(|row| Group::parse(&row.fields.join(" "))).collect();
        groups.extend(match from_table(&rows) {
            Some(groups) => groups,
            None if is_table(&rows) => {
                let problem =
                    "this looks like a table of words and their groups; head its columns `word` and `group`";
                return Err(anlam_io::Error::content(file, problem).into());
            }
            None => lines(),
        });
    }
    Ok(merged(groups))
}

/// Whether `rows` are pairs with a few names that come again and again on one side. Groups of two words seldom are.
fn is_table(rows: &[Row]) -> bool {
    let repeats = |column: usize| {
        2 * rows.iter().map(|row| &row.fields[column]).collect::<HashSet<_>>().len() <= rows.len() + 1
    };
    rows.len() > 3
        && rows.iter().all(|row| row.fields.len() == 2 && !row.fields[0].contains([':', '=']))
        && (repeats(0) || repeats(1))
}

/// The columns of the word and of its group, if `row` is a header. Files that were joined have several.
fn columns_of(row: &Row) -> Option<(usize, usize)> {
    row.column_named(WORD_HEADINGS).zip(row.column_named(GROUP_HEADINGS))
}

fn from_table(rows: &[Row]) -> Option<Vec<Group>> {
    let mut rows = rows.iter();
    let (word, group) = rows.find_map(columns_of)?;
    let field = |row: &Row, column: usize| row.fields.get(column).cloned().unwrap_or_default();
    Some(
        rows.filter(|row| columns_of(row).is_none())
            .map(|row| Group::new(&field(row, group), &field(row, word)))
            .collect(),
    )
}

/// Joins groups of one name, and gives lone words to the group before them, so that
/// `meyve: elma armut` means the same with and without quotes.
fn merged(groups: Vec<Group>) -> Vec<Group> {
    let (mut merged, mut open): (Vec<Group>, Option<usize>) = (Vec::new(), None);
    for Group { name, words } in groups {
        let is_lone = name.is_empty() && words.len() <= 1;
        let namesake = merged.iter().position(|group| !name.is_empty() && lower(&group.name) == lower(&name));
        let at = namesake.or(open.filter(|_| is_lone)).unwrap_or_else(|| {
            merged.push(Group { name, words: Vec::new() });
            merged.len() - 1
        });
        open = (is_lone || words.is_empty()).then_some(at);
        merged[at].words.extend(words);
    }
    for group in &mut merged {
        let mut seen = HashSet::new();
        group.words.retain(|word| seen.insert(word.clone()));
    }
    merged.retain(|group| !group.words.is_empty());
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(typed: &[&str]) -> Vec<String> {
        let groups = merged(typed.iter().map(|text| Group::parse(text)).collect());
        groups.iter().map(|group| format!("{}={}", group.name, group.words.join("+"))).collect()
    }

    #[test]
    fn groups_are_read_however_they_are_typed() {
        assert_eq!(read(&["elma armut", "at,inek"]), ["=elma+armut", "=at+inek"]);
        assert_eq!(read(&["elma", "armut", "elma"]), ["=elma+armut"]);
        assert_eq!(read(&["elma armut", "at"]), ["=elma+armut", "=at"]);
        assert_eq!(read(&["meyve:", "elma", "armut", "hayvan:", "at"]), ["meyve=elma+armut", "hayvan=at"]);
        assert_eq!(
            read(&["yaz meyvesi: kiraz", "x=at", "yaz meyvesi=dut"]),
            ["yaz meyvesi=kiraz+dut", "x=at"]
        );
    }
}
