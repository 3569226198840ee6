//! `eval`, `report` and `plot`.

use anlam::eval::{EvalVectorsOptions, PlotWordsOptions, ReportOptions, eval_vectors, plot_words, report};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score a model on benchmarks
    #[command(subcommand)]
    Eval(Eval),
    /// Compare saved results, as Markdown, LaTeX, CSV or an HTML page with charts
    #[command(after_help = "Examples:
  anlam report a.json b.json
  anlam report a.json b.json --reference verb-reference.csv -o report.html")]
    Report(ReportOptions),
    /// Draw a picture, as SVG or PNG
    #[command(subcommand)]
    Plot(Plot),
}

#[derive(clap::Subcommand)]
pub enum Eval {
    /// Score word vectors on analogies and word similarity
    #[command(after_help = "With no --analogy or --similarity, the five standard benchmarks are run.

Examples:
  anlam data get benchmarks && anlam eval vectors m.anlam
  anlam eval vectors m.anlam cc.tr.300.vec --analogy questions/ --similarity pairs.txt -o result.json")]
    Vectors(EvalVectorsOptions),
}

#[derive(clap::Subcommand)]
pub enum Plot {
    /// Draw groups of words in a plane, by PCA or t-SNE
    #[command(after_help = r#"Examples:
  anlam plot words "meyve: elma armut kiraz" "hayvan: at inek koyun" -o words.svg
  anlam plot words --file groups.txt -m m.anlam --method tsne -o words.png"#)]
    Words(PlotWordsOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (seed, encoding) = (context.options.seed, context.options.encoding.clone());
        match self {
            Self::Eval(Eval::Vectors(options)) => {
                let results = eval_vectors(&EvalVectorsOptions { seed, encoding, ..options }, &context.run)?;
                context.print(&results, |out| write!(out, "{results}"))
            }
            Self::Report(options) => {
                let options = ReportOptions { encoding, ..options };
                let (format, report) = (options.format()?, report(&options, &context.run)?);
                context.print(&report, |out| match options.output {
                    Some(_) => Ok(()),
                    None => out.write_all(report.render(format).as_bytes()),
                })
            }
            Self::Plot(Plot::Words(options)) => {
                let plot = plot_words(&PlotWordsOptions { seed, encoding, ..options }, &context.run)?;
                context.print(&plot, |_| Ok(()))
            }
        }
    }
}
