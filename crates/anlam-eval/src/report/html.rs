//! A report as one HTML page.

use super::chart;
use super::tables::{Cell, LEGEND, Section, TITLE, Table};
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
thead th { border-bottom: 2px solid #222; vertical-align: bottom }
th:first-child { text-align: left; min-width: 12rem }
tbody th { font-weight: normal }
tbody tr:hover { background: #f3f6f9 }
summary { cursor: pointer; color: #0072b2; margin: .4rem 0 }
";

pub(super) fn render(sections: &[Section]) -> String {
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
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{TITLE}</title>\n\
         <style>{STYLE}</style>\n</head>\n<body>\n<h1>{TITLE}</h1>\n<p>{LEGEND}</p>\n<nav>\n{links}</nav>\n\
         {body}</body>\n</html>\n"
    )
}

/// A table under its chart.
fn figure(table: &Table) -> String {
    let cell = |cell: &Cell, scope: Option<&str>| {
        let text = escape_markup(&cell.text);
        match scope {
            Some(scope) => format!("<th scope=\"{scope}\">{text}</th>"),
            None if cell.is_bold => format!("<td><b>{text}</b></td>"),
            None => format!("<td>{text}</td>"),
        }
    };
    let row = |row: &Vec<Cell>| {
        let cells = row.iter().enumerate().map(|(column, it)| cell(it, (column == 0).then_some("row")));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let cells = table.cells(0..table.models.len());
    let header: String = cells[0].iter().map(|it| cell(it, Some("col"))).collect();
    format!(
        "<div class=\"scroll\">{}</div>\n<div class=\"scroll\"><table>\n<thead><tr>{header}</tr></thead>\n\
         <tbody>\n{}</tbody></table></div>\n",
        chart::draw(table).svg(&table.heading),
        cells[1..].iter().map(row).collect::<String>()
    )
}
