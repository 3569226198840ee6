//! Results as aligned text for a terminal.

use std::fmt;

use crate::drawing::printable;
use crate::{Results, Score};

impl fmt::Display for Results {
    /// One table for each run of scores with the same model and task.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let same_table = |a: &Score, b: &Score| a.model == b.model && a.title() == b.title();
        for (at, scores) in self.scores.chunk_by(same_table).enumerate() {
            writeln!(out, "{}{}: {}", if at > 0 { "\n" } else { "" }, scores[0].model, scores[0].title())?;
            let mut lines: Vec<&[Score]> = scores.chunk_by(|a, b| a.category == b.category).collect();
            lines.sort_by_key(|line| line[0].category.is_none());
            let row = |line: &&[Score]| cells(line).into_iter().map(|(_, cell)| cell).collect();
            let header = cells(lines[0]).into_iter().map(|(heading, _)| heading.to_owned()).collect();
            write_aligned(
                &[vec![header], lines.iter().map(row).collect()].concat(),
                |column| column == 0,
                out,
            )?;
        }
        for listing in &self.listings {
            writeln!(out, "\n{}", listing.heading())?;
            write_aligned(&listing.cells(), |column| listing.is_text(column), out)?;
        }
        Ok(())
    }
}

/// The headings and cells of one category's metrics.
fn cells(line: &[Score]) -> Vec<(&str, String)> {
    let main = &line[0];
    let mut cells = vec![
        ("", main.category.clone().unwrap_or_else(|| "overall".into())),
        ("items", main.items.to_string()),
        ("coverage", format!("{:.1}%", 100.0 * main.coverage)),
    ];
    for (at, Score { metric, estimate, p_value, .. }) in line.iter().enumerate() {
        cells.push((
            metric,
            estimate
                .value
                .map_or("n/a".into(), |value| format!("{value:.*}", if value < 100.0 { 4 } else { 0 })),
        ));
        if at == 0 {
            let interval = estimate.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
            cells.push(("95% interval", interval.unwrap_or_else(|| "n/a".into())));
        }
        cells.extend(p_value.map(|p| ("p", if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") })));
    }
    cells
}

fn write_aligned(
    rows: &[Vec<String>],
    is_text: impl Fn(usize) -> bool,
    out: &mut fmt::Formatter,
) -> fmt::Result {
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in rows {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            let cell: String = printable(cell).collect();
            if is_text(column) { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
        };
        writeln!(out, "{}", row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end())?;
    }
    Ok(())
}
