//! A report as one HTML page.

use super::chart;
use super::tables::{Cell, LEGEND, Section, TITLE, Table};
use crate::Listing;
use crate::drawing::escape_markup;

const STYLE: &str = "
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: #fff; margin: 2rem 3vw }
p, nav { max-width: 60rem }
h2 { margin-top: 2.5rem; overflow-wrap: anywhere }
nav a { display: inline-block; margin-right: 1rem; color: #0072b2; overflow-wrap: anywhere }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .6rem; text-align: right; border-bottom: 1px solid #dedede }
td { white-space: nowrap }
td.text { white-space: normal; text-align: left }
thead th { border-bottom: 2px solid #222; vertical-align: bottom }
th:first-child { text-align: left; min-width: 12rem }
tbody th { font-weight: normal }
tbody tr:hover { background: #f3f6f9 }
summary { cursor: pointer; color: #0072b2; margin: .4rem 0 }
";

pub(super) fn render(sections: &[Section], listings: &[Listing]) -> String {
    let (mut links, mut body) = (String::new(), String::new());
    for (number, section) in sections.iter().enumerate() {
        let title = escape_markup(&section.title);
        links += &format!("<a href=\"#task-{number}\">{title}</a>\n");
        body += &format!("<h2 id=\"task-{number}\">{title}</h2>\n{}", figure(&section.tables[0]));
        for table in &section.tables[1..] {
            let heading = escape_markup(&table.heading);
            body += &format!("<details><summary>{heading}</summary>\n{}</details>\n", figure(table));
        }
    }
    for listing in listings {
        let table = grid(&Cell::of_listing(listing), |column| listing.is_text(column));
        body += &format!("<h2>{}</h2>\n{table}", escape_markup(&listing.heading()));
    }
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{TITLE}</title>\n\
         <style>{STYLE}</style>\n</head>\n<body>\n<h1>{TITLE}</h1>\n<p>{LEGEND}</p>\n<nav>\n{links}</nav>\n\
         {body}</body>\n</html>\n"
    )
}

/// A table under its chart.
fn figure(table: &Table) -> String {
    let (chart, cells) = (chart::draw(table).svg(&table.heading), table.cells(0..table.models.len()));
    format!("<div class=\"scroll\">{chart}</div>\n{}", grid(&cells, |_| false))
}

fn grid(cells: &[Vec<Cell>], is_text: impl Fn(usize) -> bool) -> String {
    let cell = |(column, cell): (usize, &Cell)| match escape_markup(&cell.text) {
        text if column == 0 => format!("<th scope=\"row\">{text}</th>"),
        text if is_text(column) => format!("<td class=\"text\">{text}</td>"),
        text if cell.is_bold => format!("<td><b>{text}</b></td>"),
        text => format!("<td>{text}</td>"),
    };
    let row =
        |row: &Vec<Cell>| format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>());
    let header: String =
        cells[0].iter().map(|it| format!("<th scope=\"col\">{}</th>", escape_markup(&it.text))).collect();
    format!(
        "<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n<tbody>\n{}</tbody></table></div>\n",
        cells[1..].iter().map(row).collect::<String>()
    )
}
