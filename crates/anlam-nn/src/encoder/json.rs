//! A JSON file of settings, with messages that name the file and the setting.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(super) struct Settings {
    pub path: PathBuf,
    pub values: Map<String, Value>,
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&anlam_io::input::read_text(path, None)?)
        .map_err(|error| Error::content(path, error))
}

impl Settings {
    pub fn read(path: PathBuf) -> Result<Self> {
        Ok(Self { values: read_json(&path)?, path })
    }

    /// A file that is not there has no settings.
    pub fn read_optional(path: PathBuf) -> Result<Self> {
        if path.exists() { Self::read(path) } else { Ok(Self { path, values: Map::new() }) }
    }

    /// The first of `names` that is set and not null.
    pub fn get<T: DeserializeOwned>(&self, names: &[&str]) -> Result<Option<T>> {
        let found = names
            .iter()
            .find_map(|&name| Some((name, self.values.get(name).filter(|value| !value.is_null())?)));
        let parse = |(name, value)| {
            T::deserialize(value).map_err(|error| self.fault(format_args!("{name}: {error}")))
        };
        found.map(parse).transpose()
    }

    pub fn or<T: DeserializeOwned>(&self, names: &[&str], default: T) -> Result<T> {
        Ok(self.get(names)?.unwrap_or(default))
    }

    /// A size that must be there. The limit keeps products of sizes from overflowing.
    pub fn size(&self, names: &[&str]) -> Result<usize> {
        match self.get(names)? {
            Some(size @ 1..=10_000_000) => Ok(size),
            Some(size) => Err(self.fault(format_args!("{} cannot be {size}", names[0]))),
            None => Err(self.fault(format_args!("{} is missing", names[0]))),
        }
    }

    /// A dropout rate.
    pub fn rate(&self, names: &[&str], default: f32) -> Result<f32> {
        let rate = self.or(names, default)?;
        if (0.0..1.0).contains(&rate) {
            Ok(rate)
        } else {
            Err(self.fault(format_args!("{} cannot be {rate}", names[0])))
        }
    }

    /// Fails if `name` is set to anything but `allowed`, or nothing at all.
    pub fn allow_only(&self, name: &str, allowed: impl Into<Value>) -> Result<()> {
        let is_nothing = |value: &Value| match value {
            Value::Array(items) => items.is_empty(),
            Value::Object(items) => items.is_empty(),
            other => other.is_null(),
        };
        match self.values.get(name) {
            Some(value) if *value != allowed.into() && !is_nothing(value) => {
                Err(self.unsupported(name, value))
            }
            _ => Ok(()),
        }
    }

    pub fn unsupported(&self, name: &str, value: impl std::fmt::Display) -> Error {
        Error::unsupported(&self.path, format_args!("{name} = {value}"))
    }

    pub fn fault(&self, problem: impl ToString) -> Error {
        Error::content(&self.path, problem)
    }
}
