//! Finds the two words and the score among the columns of a similarity file.

use std::collections::BTreeMap;

use anlam_io::input::{Row, parse_number};
use anlam_text::lower;

/// Where a file keeps its pairs.
pub(super) struct PairColumns {
    words: [usize; 2],
    score: usize,
    width: usize,
    header_line: Option<u64>,
}

impl PairColumns {
    /// The layout that most of `rows` have. `asked` names the score's column, or numbers it from 1.
    pub fn find(rows: &[Row], asked: Option<&str>) -> Result<Self, String> {
        let has_number = |row: &Row| row.fields.iter().any(|field| parse_number(field).is_some());
        let mut by_width: BTreeMap<usize, Vec<&Row>> = BTreeMap::new();
        for row in rows.iter().filter(|row| row.fields.len() >= 3 && has_number(row)) {
            by_width.entry(row.fields.len()).or_default().push(row);
        }
        let Some((width, body)) = by_width.into_iter().rev().max_by_key(|(_, rows)| rows.len()) else {
            return Ok(Self { words: [0, 1], score: 2, width: 3, header_line: None });
        };
        let header = rows.iter().take_while(|row| row.line < body[0].line).last();
        let mostly = |column: usize, test: fn(&str) -> bool| {
            2 * body.iter().filter(|row| test(&row.fields[column])).count() > body.len()
        };
        let (mut numbers, mut texts): (Vec<_>, Vec<_>) =
            (0..width).partition(|&column| mostly(column, |field| parse_number(field).is_some()));
        if texts.len() > 2 && mostly(texts[0], |id| id.ends_with(|c: char| c.is_ascii_digit())) {
            texts.remove(0);
        }
        let &[first, second, ..] = texts.as_slice() else {
            return Err(format!("line {} does not hold two words and a score", body[0].line));
        };
        // Numbers before the words are ids, unless there are no others.
        if numbers.last() > Some(&second) {
            numbers.retain(|&column| column > second);
        }
        let name = |column: usize| header.and_then(|header| header.fields.get(column));
        let is_asked = |&column: &usize| {
            let spellings = [Some((column + 1).to_string()), name(column).map(|name| lower(name))];
            asked.is_some_and(|asked| spellings.contains(&Some(lower(asked))))
        };
        let only = numbers.first().copied().filter(|_| numbers.len() == 1);
        let score = numbers.iter().copied().find(is_asked).or(only).ok_or_else(|| {
            let label = |&column: &usize| name(column).cloned().unwrap_or_else(|| (column + 1).to_string());
            let choices = numbers.iter().map(label).collect::<Vec<_>>().join(", ");
            format!("several columns hold numbers; choose the score with --score-column, from {choices}")
        })?;
        Ok(Self { words: [first, second], score, width, header_line: header.map(|header| header.line) })
    }

    /// The pair in `row` and its score, if it has them.
    pub fn read<'a>(&self, row: &'a Row) -> Option<([&'a str; 2], f64)> {
        let gold = parse_number(row.fields.get(self.score)?).filter(|gold| gold.is_finite())?;
        let word = |column: usize| row.fields.get(column).map(String::as_str).filter(|word| !word.is_empty());
        // A number in one field more may be the rest of a score that a decimal comma split.
        let overflows = row.fields.get(self.width).is_some_and(|extra| parse_number(extra).is_some());
        (!overflows).then_some(([word(self.words[0])?, word(self.words[1])?], gold))
    }

    pub fn is_header(&self, row: &Row) -> bool {
        self.header_line == Some(row.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_pair(text: &str, asked: Option<&str>) -> Result<String, String> {
        let row = |(line, text): (u64, &str)| Row { line, fields: text.split(' ').map(Into::into).collect() };
        let rows: Vec<Row> = (1..).zip(text.lines()).map(row).collect();
        let ([first, second], gold) = PairColumns::find(&rows, asked)?.read(rows.last().unwrap()).unwrap();
        Ok(format!("{first} {second} {gold}"))
    }

    #[test]
    fn ids_and_notes_do_not_hide_the_pair() {
        for text in ["ev yol 7,5", "7.5 ev yol", "12 ev yol 7.5", "Q12 ev yol 7.5", "ev yol NOUN 7.5 sure"] {
            assert_eq!(last_pair(text, None).unwrap(), "ev yol 7.5", "{text}");
        }
    }

    #[test]
    fn several_scores_need_a_choice() {
        let text = "W1 W2 Sim Rel\nev yol 2 7.5";
        assert!(last_pair(text, None).unwrap_err().ends_with("--score-column, from Sim, Rel"));
        assert_eq!(last_pair(text, Some("rel")).unwrap(), "ev yol 7.5");
        assert_eq!(last_pair(text, Some("3")).unwrap(), "ev yol 2");
    }
}
