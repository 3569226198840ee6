//! `corpus`.

use std::io::{self, Write};

use anlam::corpus::{CorpusOptions, Summary, build_corpus};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn raw text, tables, web pages or a Wikipedia dump into a clean, shuffled training text
    #[command(
        after_help = "Examples:\n  anlam corpus trwiki-latest-pages-articles.xml.bz2 haberler/ -o corpus.txt.zst\n  anlam corpus tweets.jsonl --tweet -o tweets.txt"
    )]
    Corpus(CorpusOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Self::Corpus(mut options) = self;
        options.input.encoding.clone_from(&context.options.encoding);
        options.seed = context.options.seed;
        let summary = build_corpus(&options, &context.run)?;
        context.print(&summary, |out| print_summary(&summary, out))
    }
}

fn print_summary(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let dropped = &summary.dropped;
    let if_any = |count| (count > 0).then_some(count);
    let rows = [
        ("files", Some(summary.files)),
        ("files skipped", if_any(summary.files_skipped)),
        ("articles", if_any(summary.articles)),
        ("other pages", if_any(summary.pages_skipped)),
        ("lines in", Some(summary.lines_in)),
        ("  blank", Some(dropped.blank)),
        ("  markup", Some(dropped.markup)),
        ("  damaged", Some(dropped.damaged)),
        ("  retweet", if_any(dropped.retweet)),
        ("  short", if_any(dropped.short)),
        ("  no words", Some(dropped.no_words)),
        ("  not Turkish", Some(dropped.not_turkish)),
        ("  duplicate", Some(dropped.duplicate)),
        ("lines out", Some(summary.lines_out)),
        ("words out", Some(summary.words_out)),
        ("phrases joined", if_any(summary.phrases_joined)),
    ];
    for (label, count) in rows {
        if let Some(count) = count {
            writeln!(out, "{label:<15}{count:>12}")?;
        }
    }
    Ok(())
}
