//! A report as a LaTeX document that needs only the base packages.

use anlam_text::compose;

use super::tables::{Cell, LEGEND, Section, TITLE, Table};
use crate::Listing;
use crate::drawing::printable;

const PREAMBLE: &str = r"\documentclass[a4paper]{article}
\usepackage[utf8]{inputenc}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=15mm,includefoot]{geometry}
\usepackage{array,longtable}
\setlength{\tabcolsep}{3pt}
\setlength{\LTleft}{0pt}
\begin{document}
\raggedright
";
/// The longest run of letters that a narrow column holds.
const LONGEST_RUN: usize = 14;
/// The columns of a listing that fit across a page, after its first.
const LISTED_ACROSS: usize = 7;

pub(super) fn render(sections: &[Section], listings: &[Listing]) -> String {
    let section = |section: &Section| {
        let tables: String = section.tables.iter().map(tables).collect();
        format!("\n\\subsection*{{{}}}\n{tables}", escape(&section.title))
    };
    let (legend, sections) = (
        escape(LEGEND),
        sections.iter().map(section).chain(listings.iter().map(listing)).collect::<String>(),
    );
    format!("{PREAMBLE}\\section*{{{TITLE}}}\n{legend}\n\n\\footnotesize\n{sections}\\end{{document}}\n")
}

/// One table for as many models as fit across a page, and more for the others.
fn tables(table: &Table) -> String {
    let (across, third) = if table.has_references() { (2, "r") } else { (3, "") };
    let part = |first: usize| {
        let models = first..table.models.len().min(first + across);
        let columns = format!("|>{{\\raggedleft}}p{{25mm}}{third}r").repeat(models.len());
        grid(&format!(">{{\\raggedright}}p{{42mm}}{third}r{columns}"), &table.cells(models))
    };
    (0..table.models.len()).step_by(across).map(part).collect()
}

/// A wide listing is cut into several tables, which all start with its first column.
fn listing(listing: &Listing) -> String {
    let (cells, others) = (Cell::of_listing(listing), (1..listing.columns.len()).collect::<Vec<_>>());
    let layout = |&column: &usize| match listing.is_text(column) {
        true if column == others.len() => ">{\\raggedright}p{75mm}",
        true => ">{\\raggedright}p{24mm}",
        false => ">{\\raggedleft}p{18mm}",
    };
    let part = |others: &[usize]| {
        let columns = [&[0], others].concat();
        let pick = |row: &Vec<Cell>| columns.iter().map(|&column| row[column].clone()).collect();
        grid(&columns.iter().map(layout).collect::<String>(), &cells.iter().map(pick).collect::<Vec<_>>())
    };
    format!(
        "\n\\subsection*{{{}}}\n{}",
        escape(&listing.heading()),
        others.chunks(LISTED_ACROSS).map(part).collect::<String>()
    )
}

fn grid(layout: &str, cells: &[Vec<Cell>]) -> String {
    let cell = |cell: &Cell| {
        if cell.is_bold { format!("\\textbf{{{}}}", escape(&cell.text)) } else { escape(&cell.text) }
    };
    let row = |row: &Vec<Cell>| {
        format!("{} \\tabularnewline\n", row.iter().map(cell).collect::<Vec<_>>().join(" & "))
    };
    let (header, rows) = (row(&cells[0]), cells[1..].iter().map(row).collect::<String>());
    format!(
        "\\begin{{longtable}}{{{layout}}}\n\\hline\n{header}\\hline\n\\endhead\n{rows}\\hline\n\\end{{longtable}}\n"
    )
}

fn escape(text: &str) -> String {
    let (mut escaped, mut run) = (String::new(), 0);
    for c in printable(&compose(text)) {
        run = if c == ' ' { 0 } else { run + 1 };
        if run > LONGEST_RUN {
            escaped.push_str("\\allowbreak{}");
            run = 1;
        }
        match c {
            '\\' => escaped.push_str("\\textbackslash{}"),
            '~' => escaped.push_str("\\textasciitilde{}"),
            '^' => escaped.push_str("\\textasciicircum{}"),
            '±' => escaped.push_str("$\\pm$"),
            '×' => escaped.push_str("$\\times$"),
            '≈' => escaped.push_str("$\\approx$"),
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            // Bare, these would be read as part of the command before them, or join into ligatures.
            '[' | '*' | '<' | '>' | '`' => escaped.extend(['{', c, '}']),
            '-' | ',' | '\'' if escaped.ends_with(c) => escaped.extend(['{', '}', c]),
            _ if is_in_t1(c) => escaped.push(c),
            _ => escaped.push_str(&format!("{{[}}U+{:04X}]\\allowbreak{{}}", u32::from(c))),
        }
    }
    escaped
}

/// Whether pdflatex's standard fonts have the character.
fn is_in_t1(c: char) -> bool {
    matches!(c, ' '..='~' | 'À'..='ž' | '–' | '—' | '‘' | '’' | '“' | '”' | '…') && !"÷ĦħĸĿŀŉŦŧ".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_become_text_and_turkish_letters_stay() {
        assert_eq!(
            escape(r"\input{x} %_ ^^5c"),
            r"\textbackslash{}input\{x\} \%\_ \textasciicircum{}\textasciicircum{}5c"
        );
        assert_eq!(escape("[İs\u{327}ığ--]\n😀"), "{[}İşığ-{}-] {[}U+1F600]\\allowbreak{}");
    }
}
