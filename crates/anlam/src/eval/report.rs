//! Compares saved results.

use std::io::Write;
use std::path::PathBuf;

use anlam_eval::{Report, ReportFormat, metric_family};
use anlam_io::{Destination, Run};

use crate::{Error, Result};

/// What [`report`] reads and writes.
#[derive(Debug, Clone, clap::Args)]
pub struct ReportOptions {
    /// Files that 'anlam eval' wrote with -o or --json [default: standard input]
    #[arg(default_value = "-", hide_default_value = true, value_name = "RESULT")]
    pub results: Vec<PathBuf>,
    /// The kind of document [default: what the output's extension names, else markdown]
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    pub to: Option<ReportFormat>,
    /// A table of scores to compare with, such as rows of 'category,mrr'
    #[arg(long, value_name = "FILE")]
    pub reference: Vec<PathBuf>,
    /// Show only these metrics, such as mrr,spearman
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub metric: Vec<String>,
    /// Write the document here instead of printing it
    #[arg(long, short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The encoding of reference files with no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

impl ReportOptions {
    /// The kind of document that was asked for.
    pub fn format(&self) -> Result<ReportFormat> {
        let named = self.output.as_deref().filter(|path| path.extension().is_some_and(|it| it != "txt"));
        match (self.to, named) {
            (Some(format), _) => Ok(format),
            (None, None) => Ok(ReportFormat::Markdown),
            (None, Some(path)) => ReportFormat::of_path(path).ok_or_else(|| {
                Error::Usage(format!(
                    "{} is no .md, .tex, .csv or .html file; rename it or pass --to",
                    path.display()
                ))
            }),
        }
    }
}

/// Compares the results, and writes the document if there is an output.
pub fn report(options: &ReportOptions, run: &Run) -> Result<Report> {
    let (format, inputs) = (options.format()?, options.results.iter().chain(&options.reference));
    let destination = options.output.as_ref().map(|path| Destination::file(path, inputs)).transpose()?;
    let mut report = Report::read(&options.results, &options.reference, options.encoding.as_deref(), run)?;
    keep_metrics(&mut report, &options.metric)?;
    if let Some(destination) = destination {
        // Without a byte-order mark, Excel misreads Turkish letters.
        let mark = if format == ReportFormat::Csv { "\u{feff}" } else { "" };
        destination.write(|file| write!(file, "{mark}{}", report.render(format)))?;
    }
    Ok(report)
}

fn keep_metrics(report: &mut Report, wanted: &[String]) -> Result<()> {
    let names = |name: &String, metric: &str| {
        [metric.to_lowercase(), metric_family(metric)].contains(&name.to_lowercase())
    };
    let present: std::collections::BTreeSet<_> =
        report.scores.iter().map(|it| it.score.metric.clone()).collect();
    if let Some(absent) = wanted.iter().find(|name| !present.iter().any(|metric| names(name, metric))) {
        let choices = Vec::from_iter(present).join(", ");
        return Err(Error::Usage(format!("the results have no metric '{absent}'; choose from {choices}")));
    }
    report.scores.retain(|it| wanted.is_empty() || wanted.iter().any(|name| names(name, &it.score.metric)));
    Ok(())
}
