//! JSON Lines: one object a line, whose keys are the columns.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::limits::{MOST_COLUMNS, too_many_columns};
use super::lines::Lines;
use super::sniff::SAMPLE_BYTES;
use super::{InputOptions, columns};
use crate::table::{Cells, Header, TableKind};
use crate::{Error, Result, Run};

/// Some exporters leave empty values out, so the first object may not show every key.
const SAMPLE_LINES: usize = 64;

pub(super) struct JsonLines {
    lines: Lines,
    key: String,
    pub header: Arc<Header>,
    without_key: u64,
    run: Run,
}

impl JsonLines {
    pub fn recognises(lines: &mut Lines) -> Result<bool> {
        skip_blank(lines)?;
        Ok(lines.peek(0)?.is_some_and(|line| line.trim_start().starts_with('{')))
    }

    pub fn open(mut lines: Lines, options: &InputOptions, run: &Run) -> Result<Self> {
        skip_blank(&mut lines)?;
        let (mut keys, mut bytes) = (Map::new(), 0);
        for index in 0..SAMPLE_LINES {
            if let Some(line) = lines.peek(index)?.filter(|line| !line.trim().is_empty()) {
                bytes += line.len();
                keys.extend(parse(&lines, index)?.into_iter().map(|(key, _)| (key, Value::Null)));
            }
            if keys.len() > MOST_COLUMNS {
                return Err(Error::line(lines.path(), lines.number(index), too_many_columns()));
            } else if bytes > SAMPLE_BYTES {
                break;
            }
        }
        let keys: Vec<_> = keys.into_iter().map(|(key, _)| key).collect();
        let (key, text_column) = match columns::choose(&keys, options.text_column.as_deref(), options.main) {
            Ok(column) => (keys[column].clone(), column),
            Err(_) if keys.is_empty() => Default::default(),
            Err(problem) => return Err(Error::content(lines.path(), problem)),
        };
        let header = Header { names: keys, is_written: true, kind: TableKind::JsonLines, text_column }.into();
        Ok(Self { lines, key, header, without_key: 0, run: run.clone() })
    }

    /// The next object's text, and the whole object.
    pub fn next_record(&mut self) -> Result<Option<(String, Cells)>> {
        skip_blank(&mut self.lines)?;
        if self.lines.peek(0)?.is_none() {
            self.note_missing();
            return Ok(None);
        }
        let text = match parse(&self.lines, 0)?.get_mut(&self.key).map(Value::take) {
            Some(Value::String(text)) => text,
            Some(Value::Null) => String::new(),
            Some(plain @ (Value::Number(_) | Value::Bool(_))) => plain.to_string(),
            Some(_) => {
                let problem =
                    format!("\"{}\" holds a list or an object; give --text-column a key with text", self.key);
                return Err(Error::line(self.lines.path(), self.lines.number(0), problem));
            }
            None => {
                self.without_key += 1;
                String::new()
            }
        };
        let object = Cells::Object(self.lines.peeked(0).to_owned());
        self.lines.advance(1);
        Ok(Some((text, object)))
    }

    fn note_missing(&mut self) {
        let (path, key) = (self.lines.path().display(), &self.key);
        if let count @ 1.. = std::mem::take(&mut self.without_key) {
            self.run.note(format_args!("{path}: objects without \"{key}\", read as empty texts: {count}"));
        }
    }
}

fn parse(lines: &Lines, index: usize) -> Result<Map<String, Value>> {
    let line = lines.peeked(index);
    serde_json::from_str(line).map_err(|error| {
        let problem = if line.trim_start().starts_with('[') {
            "this is a JSON array; `jq -c '.[]'` turns it into JSON Lines".to_owned()
        } else if error.to_string().starts_with("recursion limit") {
            "its lists and objects nest more than 127 deep; save only the keys that the job needs".to_owned()
        } else {
            format!("not a JSON object (column {}); JSON Lines has a whole one on each line", error.column())
        };
        Error::line(lines.path(), lines.number(index), problem)
    })
}

fn skip_blank(lines: &mut Lines) -> Result<()> {
    while lines.peek(0)?.is_some_and(|line| line.trim().is_empty()) {
        lines.advance(1);
    }
    Ok(())
}
