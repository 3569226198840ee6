//! Reads files, folders and standard input as text.
//!
//! Each layer wraps the one before it: `bytes` decompresses, `text` decodes, `rows` and `json_lines` split
//! tables, `typed` streams workbooks and Parquet, `records` picks the texts out, and `blocks` hands them to the thread pool.
//! `small` reads side files whole, and `limits` bounds every layer.

mod blocks;
mod bytes;
mod columns;
mod dated;
mod dates;
mod documents;
mod header;
mod json_lines;
mod labelled;
mod limits;
mod lines;
mod ordered;
mod parquet;
mod parquet_depth;
mod paths;
mod records;
mod renamings;
mod rows;
mod small;
mod sniff;
mod table;
mod text;
mod typed;
mod unnamed;
mod workbook;

pub use blocks::TextBlock;
pub use bytes::{is_compressed, name_of, open_bytes};
pub use columns::MainColumn;
pub use dated::{DailyLabels, DatedOptions, count_daily_labels};
pub use dates::Calendar;
pub use jiff::civil::Date;
pub use labelled::{LabelledOptions, LabelledText, read_labelled};
pub use ordered::map_in_order;
pub use paths::Inputs;
pub use records::Layout;
pub(crate) use records::extension;
pub use renamings::{Renaming, Renamings};
pub use rows::{Row, parse_number};
pub use small::{WORD_HEADINGS, find_header, read_list, read_rows, split_rows};
pub use text::{open_text, read_text};

/// How to find the texts in the input.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct InputOptions {
    /// The encoding of text that has no byte-order mark; UTF-8 if `None`.
    #[arg(skip)]
    pub encoding: Option<String>,
    /// Read the input as a table with the text in this column: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    pub text_column: Option<String>,
    /// The table's first row is data, not column names
    #[arg(long)]
    pub no_header: bool,
    /// The sheet of a workbook: a name, or a number from 1 [default: the one with texts]
    #[arg(long, value_name = "SHEET")]
    pub sheet: Option<String>,
    /// What the job looks for in a table. It takes the place of the texts.
    #[arg(skip)]
    pub main: MainColumn,
}

#[cfg(test)]
mod tests;
