//! `data list` and `data get`.

use std::io::{self, Write};

use anlam::data::{self, Entry, GetOptions};

use crate::context::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List and download public benchmarks, treebanks, text and vectors
    #[command(subcommand, after_help = "Examples:\n  anlam data list\n  anlam data get benchmarks")]
    Data(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show what can be downloaded, under which licence, and what the cache holds
    #[command(after_help = "Example:\n  anlam data list")]
    List,
    /// Download data sets from their publishers into the cache, and print their paths
    #[command(after_help = "Examples:
  anlam data get benchmarks ud-boun
  anlam corpus \"$(anlam data get wikipedia)\" -o wiki.txt

Environment:
  ANLAM_CACHE        the cache folder
  ANLAM_DATA_MIRROR  the address of a served copy of a cache folder, to ask instead of the publishers
  HTTPS_PROXY, ALL_PROXY, HTTP_PROXY, NO_PROXY")]
    Get(GetOptions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Data(Action::List) => {
                let entries = data::list()?;
                context.print(&entries, |out| print_table(&entries, out))
            }
            Self::Data(Action::Get(options)) => {
                let entries = data::get(&options, &context.run)?;
                context.print(&entries, |out| {
                    entries.iter().try_for_each(|entry| writeln!(out, "{}", entry.path.display()))
                })
            }
        }
    }
}

fn print_table(entries: &[Entry], out: &mut dyn Write) -> io::Result<()> {
    let mut row = |[name, group, size, cached, licence, about]: [&str; 6]| {
        writeln!(out, "{name:<16}  {group:<10}  {size:>8}  {cached:<6}  {licence:<22}  {about}")
    };
    row(["name", "group", "size", "cached", "licence", "about"])?;
    entries.iter().try_for_each(|Entry { dataset, bytes, cached, .. }| {
        let size = match *bytes {
            Some(bytes @ 1_000_000..) => format!("{:.1} MB", bytes as f64 / 1e6),
            Some(bytes) => format!("{} kB", bytes.div_ceil(1000)),
            None => "-".to_owned(),
        };
        let cached = if *cached { "yes" } else { "no" };
        row([dataset.name, dataset.group.unwrap_or("-"), &size, cached, dataset.licence, dataset.about])
    })
}
