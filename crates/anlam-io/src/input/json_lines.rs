//! JSON Lines: one object a line, whose keys are the columns.

use serde_json::{Map, Value};

use super::lines::Lines;
use super::{InputOptions, columns};
use crate::{Error, Result};

pub(super) struct JsonLines {
    lines: Lines,
    wanted: Option<String>,
    /// Chosen among the first object's keys.
    key: Option<String>,
}

impl JsonLines {
    pub fn recognises(lines: &mut Lines) -> Result<bool> {
        skip_blank(lines)?;
        Ok(lines.peek(0)?.is_some_and(|line| line.trim_start().starts_with('{')))
    }

    pub fn new(lines: Lines, options: &InputOptions) -> Self {
        Self { lines, wanted: options.text_column.clone(), key: None }
    }

    pub fn next_text(&mut self) -> Result<Option<String>> {
        skip_blank(&mut self.lines)?;
        let Some(line) = self.lines.peek(0)? else { return Ok(None) };
        let text = parse(line).and_then(|object| self.text_of(object));
        let text = text.map_err(|problem| Error::line(self.lines.path(), self.lines.number(0), problem))?;
        self.lines.advance(1);
        Ok(Some(text))
    }

    fn text_of(&mut self, mut object: Map<String, Value>) -> Result<String, String> {
        let key = match &self.key {
            Some(key) => key,
            None => {
                let mut keys: Vec<_> = object.keys().cloned().collect();
                let column = columns::choose(&keys, self.wanted.as_deref())?;
                self.key.insert(keys.swap_remove(column))
            }
        };
        match object.get_mut(key).map(Value::take) {
            Some(Value::String(text)) => Ok(text),
            Some(Value::Null) => Ok(String::new()),
            Some(plain @ (Value::Number(_) | Value::Bool(_))) => Ok(plain.to_string()),
            Some(_) => {
                Err(format!("\"{key}\" holds a list or an object; give --text-column a key with text"))
            }
            None => Err(format!("this object has no \"{key}\"; write null or \"\" for an empty text")),
        }
    }
}

fn parse(line: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(line).map_err(|error| {
        let hint = if line.trim_start().starts_with('[') { "jq -c '.[]'" } else { "jq -c" };
        let column = error.column();
        format!(
            "not a JSON object (column {column}); JSON Lines has a whole one on each line, as `{hint}` writes"
        )
    })
}

fn skip_blank(lines: &mut Lines) -> Result<()> {
    while lines.peek(0)?.is_some_and(|line| line.trim().is_empty()) {
        lines.advance(1);
    }
    Ok(())
}
