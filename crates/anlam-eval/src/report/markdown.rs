//! A report as Markdown.

use super::tables::{Cell, LEGEND, Section, TITLE, Table};
use crate::Listing;
use crate::drawing::printable;

pub(super) fn render(sections: &[Section], listings: &[Listing]) -> String {
    let section = |section: &Section| {
        format!("\n## {}\n{}", escape(&section.title), section.tables.iter().map(table).collect::<String>())
    };
    let listing = |listing: &Listing| {
        format!(
            "\n## {}\n{}",
            escape(&listing.heading()),
            grid(&Cell::of_listing(listing), |column| listing.is_text(column))
        )
    };
    format!(
        "# {TITLE}\n\n{LEGEND}\n{}",
        sections.iter().map(section).chain(listings.iter().map(listing)).collect::<String>()
    )
}

fn table(table: &Table) -> String {
    grid(&table.cells(0..table.models.len()), |column| column == 0)
}

fn grid(cells: &[Vec<Cell>], is_text: impl Fn(usize) -> bool) -> String {
    let cell =
        |cell: &Cell| format!(" {1}{0}{1} |", escape(&cell.text), if cell.is_bold { "**" } else { "" });
    let mut rows: Vec<_> =
        cells.iter().map(|row| format!("|{}\n", row.iter().map(cell).collect::<String>())).collect();
    let rules: String =
        (0..cells[0].len()).map(|column| if is_text(column) { "---|" } else { "--:|" }).collect();
    rows.insert(1, format!("|{rules}\n"));
    format!("\n{}", rows.concat())
}

fn escape(text: &str) -> String {
    printable(text)
        .flat_map(|c| r"\`*_[]<>|#~&$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
