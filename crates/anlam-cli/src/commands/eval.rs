//! `eval`, `report` and `plot`.

use anlam::classify::{EvalClassifierOptions, eval_classifier};
use anlam::eval::{
    EvalVectorsOptions, PlotTimelineOptions, PlotWordsOptions, ReportOptions, eval_vectors, plot_timeline,
    plot_words, report, timeline_table,
};
use anlam::tagging::{EvalTaggerOptions, eval_tagger};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Score word vectors, a tagger or a classifier
    #[command(
        subcommand,
        after_help = "Examples:
  anlam eval vectors mine.anlam
  anlam eval classifier reviews.xlsx"
    )]
    Eval(Eval),
    /// Compare saved results, as Markdown, LaTeX, CSV or an HTML page with charts
    #[command(after_help = "Examples:
  anlam report a.json b.json
  anlam report a.json b.json --reference verb-reference.csv -o report.html")]
    Report(ReportOptions),
    /// Draw words, or labels by day, as SVG or PNG
    #[command(
        subcommand,
        after_help = "Examples:
  anlam plot words elma armut at inek -o words.svg
  anlam plot timeline labelled.csv -o days.svg"
    )]
    Plot(Plot),
}

#[derive(clap::Subcommand)]
pub enum Eval {
    /// Score word vectors on analogies, word similarity, probes, emoji and word groups
    #[command(after_help = "With no task named, the five standard benchmarks are run.

Examples:
  anlam data get benchmarks && anlam eval vectors m.anlam
  anlam eval vectors m.anlam cc.tr.300.vec --analogy questions/ --similarity pairs.txt -o result.json
  anlam eval vectors m.anlam hf:FacebookAI/xlm-roberta-base --emotions emotag1200 --groups groups.txt --plot groups.svg")]
    Vectors(EvalVectorsOptions),
    /// Score a tagger on annotated sentences
    #[command(after_help = "Examples:
  anlam eval tagger tr_boun-ud-test.conllu --raw
  anlam eval tagger names-test.bio -m names.anlam -o result.json")]
    Tagger(EvalTaggerOptions),
    /// Score a classifier, or compare methods by training and testing on folds
    #[command(after_help = "Examples:
  anlam eval classifier test.csv -m mine.anlam
  anlam eval classifier reviews.xlsx --folds 10 --grid method=linear,neighbors,bilstm -o result.json
  anlam eval classifier a.csv b.csv c.csv --leave-one-out --label-map labels.csv")]
    Classifier(Box<EvalClassifierOptions>),
}

#[derive(clap::Subcommand)]
pub enum Plot {
    /// Draw groups of words in a plane, by PCA or t-SNE
    #[command(after_help = r#"Examples:
  anlam plot words "meyve: elma armut kiraz" "hayvan: at inek koyun" -o words.svg
  anlam plot words --file groups.txt -m m.anlam --method tsne -o words.png"#)]
    Words(PlotWordsOptions),
    /// Draw the daily mean sentiment or share of a label, and mark the days that stand out
    #[command(after_help = "Examples:
  anlam plot timeline labelled.xlsx -o mood.svg
  anlam plot timeline labelled.csv --date-column tarih --share offensive -o abuse.png --table days.xlsx")]
    Timeline(Box<PlotTimelineOptions>),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (seed, encoding) = (context.options.seed, context.options.encoding.clone());
        match self {
            Self::Eval(Eval::Vectors(options)) => {
                let results = eval_vectors(&EvalVectorsOptions { seed, encoding, ..options }, &context.run)?;
                context.print(&results, |out| write!(out, "{results}"))
            }
            Self::Eval(Eval::Tagger(options)) => {
                let found = eval_tagger(&EvalTaggerOptions { seed, encoding, ..options }, &context.run)?;
                context.print(&found, |out| {
                    write!(out, "{}", found.results)?;
                    for group in found.confusions.chunk_by(|a, b| a.metric == b.metric) {
                        writeln!(out, "\ncommonest mistakes in {}: gold, then predicted", group[0].metric)?;
                        for mistake in group {
                            let [gold, predicted] = [&mistake.gold, &mistake.predicted]
                                .map(|side| if side.is_empty() { "(none)" } else { side });
                            writeln!(out, "  {:>5}  {gold} → {predicted}", mistake.count)?;
                        }
                    }
                    Ok(())
                })
            }
            Self::Eval(Eval::Classifier(mut options)) => {
                (options.learning.seed, options.dataset.labelled.input.encoding) = (seed, encoding);
                let results = eval_classifier(&options, &context.run)?;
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
            Self::Plot(Plot::Timeline(mut options)) => {
                options.input.encoding = encoding;
                let timeline = plot_timeline(&options, &context.run)?;
                let table = if options.table.is_none() { timeline_table(&timeline)? } else { Vec::new() };
                context.print(&timeline, |out| out.write_all(&table))
            }
        }
    }
}
