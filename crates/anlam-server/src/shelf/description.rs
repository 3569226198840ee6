//! What clients are told about a model.

use std::path::Path;

use anlam::vectors::source_name;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

/// What a model can be asked. `near` stands for every route about words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    Near,
    Tag,
    Lemmatize,
    Classify,
    Documents,
    Substitutes,
    Embeddings,
}

impl Job {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A loaded model. Its first four fields are OpenAI's.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Description {
    /// Its name in requests: its file's stem.
    pub id: String,
    pub object: &'static str,
    pub created: u64,
    pub owned_by: &'static str,
    pub jobs: Vec<Job>,
    pub has_card: bool,
    #[serde(flatten)]
    pub facts: Facts,
}

/// The part of `anlam info` that anyone may see.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Facts {
    /// `vectors`, `tagger`, `classifier`, `documents`, `encoder` or `adapter`.
    pub kind: String,
    pub architecture: Option<String>,
    pub words: Option<usize>,
    pub documents: Option<usize>,
    pub dim: Option<usize>,
    pub layers: Option<usize>,
    pub parameters: Option<usize>,
    #[serde(alias = "entities")]
    pub labels: Vec<String>,
    #[schema(value_type = Object)]
    pub settings: Map<String, Value>,
    pub sources: Vec<String>,
}

impl Description {
    pub fn new(id: String, jobs: Vec<Job>, has_card: bool, mut facts: Facts) -> Self {
        facts.settings.values_mut().for_each(hide_folders);
        Self { id, object: "model", created: 0, owned_by: "anlam", jobs, has_card, facts }
    }
}

/// A setting may name a file, and where that lies is nobody else's business.
fn hide_folders(setting: &mut Value) {
    match setting {
        Value::String(text) if text.contains(['/', '\\']) && !text.starts_with("hf:") => {
            *text = source_name(Path::new(text));
        }
        Value::Array(values) => values.iter_mut().for_each(hide_folders),
        Value::Object(values) => values.values_mut().for_each(hide_folders),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_name_files_without_their_folders() {
        let mut settings =
            json!({"vectors": "/home/ayse/m.anlam", "also": ["a/b.txt"], "encoder": "hf:x/y", "dim": 3});
        hide_folders(&mut settings);
        assert_eq!(settings, json!({"vectors": "m.anlam", "also": ["b.txt"], "encoder": "hf:x/y", "dim": 3}));
    }
}
