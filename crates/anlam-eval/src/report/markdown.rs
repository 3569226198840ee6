//! A report as Markdown.

use super::tables::{Cell, LEGEND, Section, TITLE, Table};
use crate::drawing::printable;

pub(super) fn render(sections: &[Section]) -> String {
    let section = |section: &Section| {
        format!("\n## {}\n{}", escape(&section.title), section.tables.iter().map(table).collect::<String>())
    };
    format!("# {TITLE}\n\n{LEGEND}\n{}", sections.iter().map(section).collect::<String>())
}

fn table(table: &Table) -> String {
    let cell =
        |cell: &Cell| format!(" {1}{0}{1} |", escape(&cell.text), if cell.is_bold { "**" } else { "" });
    let cells = table.cells(0..table.models.len());
    let mut rows: Vec<_> =
        cells.iter().map(|row| format!("|{}\n", row.iter().map(cell).collect::<String>())).collect();
    rows.insert(1, format!("|---|{}\n", "--:|".repeat(cells[0].len() - 1)));
    format!("\n{}", rows.concat())
}

fn escape(text: &str) -> String {
    printable(text)
        .flat_map(|c| r"\`*_[]<>|#~&$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
