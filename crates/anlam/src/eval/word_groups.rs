//! The groups of words that a user types or lists in a file.

use std::path::Path;

use anlam_io::input::{Row, read_rows};
use anlam_text::{compose, fold_to_ascii, lower};

use crate::Result;

const WORD_HEADINGS: [&str; 6] = ["word", "words", "kelime", "kelimeler", "sozcuk", "sozcukler"];
const GROUP_HEADINGS: [&str; 6] = ["group", "grup", "category", "kategori", "label", "etiket"];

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
        rows.retain(|row| !row.fields[0].starts_with("# ") && row.fields[0] != "#");
        let lines = || rows.iter().map(|row| Group::parse(&row.fields.join(" "))).collect();
        groups.extend(from_table(&rows).unwrap_or_else(lines));
    }
    Ok(merged(groups))
}

/// The columns of the word and of its group, if `headings` name them.
fn columns_of(headings: &[String]) -> Option<(usize, usize)> {
    let find =
        |names: [&str; 6]| headings.iter().position(|it| names.contains(&fold_to_ascii(&lower(it)).as_str()));
    find(WORD_HEADINGS).zip(find(GROUP_HEADINGS))
}

fn from_table(rows: &[Row]) -> Option<Vec<Group>> {
    let mut rows = rows.iter();
    let (word, group) = rows.find_map(|row| columns_of(&row.fields))?;
    let field = |row: &Row, column: usize| row.fields.get(column).cloned().unwrap_or_default();
    Some(rows.map(|row| Group::new(&field(row, group), &field(row, word))).collect())
}

/// Joins groups of one name, and gives lone words to the group before them, so that
/// `meyve: elma armut` means the same with and without quotes.
fn merged(groups: Vec<Group>) -> Vec<Group> {
    let (mut merged, mut open): (Vec<Group>, Option<usize>) = (Vec::new(), None);
    for Group { name, words } in groups {
        let is_lone = name.is_empty() && words.len() <= 1;
        let namesake = merged.iter().position(|group| !name.is_empty() && group.name == name);
        let at = namesake.or(open.filter(|_| is_lone)).unwrap_or_else(|| {
            merged.push(Group { name, words: Vec::new() });
            merged.len() - 1
        });
        open = (is_lone || words.is_empty()).then_some(at);
        merged[at].words.extend(words);
    }
    for group in &mut merged {
        let mut seen = std::collections::HashSet::new();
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
