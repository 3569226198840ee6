//! Finds the four words among the columns of an analogy file.

use anlam_io::input::Row;
use anlam_text::lower;

const MOST_TITLE_ROWS: usize = 10;

/// Where a file keeps its questions: in the columns that its header names, or else in rows of four.
pub(super) struct QuestionColumns<'a> {
    /// The header, and the columns of a, b, c and the answer.
    header: Option<(&'a Row, [usize; 4])>,
}

impl<'a> QuestionColumns<'a> {
    pub fn find(rows: &'a [Row]) -> Self {
        let header_at = |(at, row): (usize, &'a Row)| {
            let column = |role| row.fields.iter().position(|heading| role_of(heading) == Some(role));
            let columns = [column(0)?, column(1)?, column(2)?, column(3)?];
            // Names that come again are words that only look like headings.
            let recurs = |&column: &usize| {
                rows[at + 1..]
                    .iter()
                    .any(|later| later.fields != row.fields && later.fields.contains(&row.fields[column]))
            };
            let is_alone = rows.len() == 1 && row.fields[0].len() == 1;
            (!is_alone && !columns.iter().any(recurs)).then_some((row, columns))
        };
        Self { header: rows.iter().take(MOST_TITLE_ROWS).enumerate().find_map(header_at) }
    }

    /// The words of the question in `row`, if it is one.
    pub fn read(&self, row: &'a Row) -> Option<[&'a str; 4]> {
        let words: Vec<&str> = match self.header {
            Some((header, _)) if row.line < header.line || self.is_header(row) => return None,
            Some((_, columns)) => {
                columns.iter().filter_map(|&at| Some(row.fields.get(at)?.as_str())).collect()
            }
            None if row.fields.len() == 4 => row.fields.iter().map(String::as_str).collect(),
            // A stray tab or no-break space among the separators.
            None => row.fields.iter().flat_map(|field| field.split_whitespace()).collect(),
        };
        words.try_into().ok().filter(|words: &[&str; 4]| !words.contains(&""))
    }

    /// Files that were joined have it more than once.
    pub fn is_header(&self, row: &Row) -> bool {
        self.header.is_some_and(|(header, _)| header.fields == row.fields)
    }
}

/// Which of the four words a heading such as `word2`, `Kelime 2` or `b` stands for.
fn role_of(heading: &str) -> Option<usize> {
    let heading = lower(heading).replace('ı', "i").replace([' ', '_'], "");
    match ["word", "kelime", "sözcük"].iter().find_map(|noun| heading.strip_prefix(noun)) {
        Some("1") => Some(0),
        Some("2") => Some(1),
        Some("3") => Some(2),
        Some("4") => Some(3),
        _ if ["answer", "expected", "cevap"].contains(&heading.as_str()) => Some(3),
        letter => ["a", "b", "c", "d"].iter().position(|name| *name == letter.unwrap_or(&heading)),
    }
}
