//! What a user can ask of a classifier.

use anlam_vectors::documents::{Architecture, DocumentOptions, TermKind};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Error, Result};

/// A kind of classifier.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Words, word pairs, letter n-grams and word vectors, in a support vector machine
    #[default]
    Linear,
    /// A vote of the training texts with the nearest paragraph vectors
    Neighbors,
    /// A small BiLSTM over frozen word vectors
    Bilstm,
}

impl Method {
    fn takes(self, option: &str) -> bool {
        match option {
            "method" | "unbalanced" => true,
            "cost" => self == Self::Linear,
            "epochs" | "rate" => self != Self::Linear,
            _ => self == Self::Neighbors,
        }
    }
}

/// The choices for training. What is left out takes its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case", default)]
#[command(mut_arg("epochs", |epochs| epochs.help("Passes over the texts [default: 30 or more; bilstm: 10]")))]
#[command(mut_arg("rate", |rate| rate.help("The learning rate [default: 0.0175; bilstm: 0.01]")))]
pub struct ClassifierOptions {
    /// How to classify
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub method: Method,
    /// Let every text count the same, rather than every label: better accuracy, but rare labels are missed
    #[arg(long)]
    pub unbalanced: bool,
    /// For linear: how closely to fit the training texts [default: 0.3]
    #[arg(long, value_name = "C")]
    pub cost: Option<f64>,
    /// For neighbors: how many texts vote [default: 6]
    #[arg(short, long, value_name = "N")]
    pub k: Option<usize>,
    /// For neighbors: how paragraph vectors learn [default: dbow]
    #[arg(long, value_enum, ignore_case = true)]
    pub architecture: Option<Architecture>,
    /// For neighbors: what stands for a word [default: prefixes]
    #[arg(long, value_enum, ignore_case = true)]
    pub terms: Option<TermKind>,
    /// For neighbors: the paragraph vectors' own choices.
    #[command(flatten)]
    #[serde(flatten)]
    pub documents: DocumentOptions,
}

impl ClassifierOptions {
    /// Every option by name, with null for those that are left out.
    pub(crate) fn named(&self) -> Map<String, Value> {
        json!(self).as_object().cloned().unwrap_or_default()
    }

    /// The options that were given, but mean nothing to the method.
    pub(crate) fn idle(&self) -> Vec<String> {
        self.named()
            .into_iter()
            .filter(|(name, value)| !value.is_null() && !self.method.takes(name))
            .map(|entry| entry.0)
            .collect()
    }

    /// Fails if a choice is out of range or means nothing to the method.
    pub fn check(&self) -> Result<()> {
        let problem = match self.idle().first() {
            Some(name) => format!(
                "--{name} does not apply to --method {}",
                json!(self.method).as_str().unwrap_or_default()
            ),
            None if self.cost.is_some_and(|cost| !(1e-6..=1e6).contains(&cost)) => {
                "--cost must be from 0.000001 to 1000000".into()
            }
            None if self.k == Some(0) => "--k must be at least 1".into(),
            None => {
                return Ok(self.documents.resolve(self.architecture.unwrap_or_default(), 0, 0).map(drop)?);
            }
        };
        Err(Error::Setting(problem))
    }

    /// Every combination of the values on `axes` such as `dim=100,200`, each with a name that says its values.
    /// An option is left out of the combinations whose method does not take it.
    pub fn grid(&self, axes: &[String]) -> Result<Vec<(String, Self)>> {
        let (mut combinations, mut varied) = (vec![self.named()], vec!["method"]);
        for axis in axes {
            let known = |split: &(&str, &str)| combinations[0].contains_key(split.0);
            let Some((name, values)) = axis.trim_start_matches('-').split_once('=').filter(known) else {
                let names = self.named().keys().cloned().collect::<Vec<_>>().join(", ");
                return Err(Error::Setting(format!(
                    "--grid takes NAME=VALUE,VALUE, where NAME is one of: {names}"
                )));
            };
            let with = |base: &Map<String, Value>, value: &str| {
                let mut options = base.clone();
                options[name] =
                    serde_json::from_str(value).unwrap_or_else(|_| value.trim().to_ascii_lowercase().into());
                options
            };
            combinations = combinations
                .iter()
                .flat_map(|base| values.split(',').map(|value| with(base, value)))
                .collect();
            varied.push(name);
        }
        let parse = |options: &Map<String, Value>| {
            Self::deserialize(options).map_err(|why| {
                Error::Setting(format!(
                    "--grid has an {}",
                    why.to_string().replace("unknown variant", "unknown value")
                ))
            })
        };
        let mut grid: Vec<(String, Self)> = Vec::new();
        let all = combinations.iter().map(parse).collect::<Result<Vec<_>>>()?;
        for (mut named, options) in combinations.into_iter().zip(&all) {
            for name in options.idle().iter().filter(|name| all.iter().any(|other| other.method.takes(name)))
            {
                named[name] = Value::Null;
            }
            let options = parse(&named)?;
            options.check()?;
            let said =
                named.iter().filter(|(name, value)| varied.contains(&name.as_str()) && !value.is_null());
            let words = said
                .map(|(name, value)| value.as_str().map_or_else(|| format!("{name}={value}"), str::to_owned));
            if grid.iter().all(|other| other.1 != options) {
                grid.push((words.collect::<Vec<_>>().join(" "), options));
            }
        }
        Ok(grid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_varies_only_what_each_method_takes() {
        let grid = |axes: &[&str]| {
            ClassifierOptions::default().grid(&axes.iter().map(|&axis| axis.into()).collect::<Vec<_>>())
        };
        let names: Vec<_> =
            grid(&["method=linear,neighbors", "k=1,3"]).unwrap().into_iter().map(|entry| entry.0).collect();
        assert_eq!(names, ["linear", "neighbors k=1", "neighbors k=3"]);
        for wrong in ["k=1,3", "colour=red", "cost=much", "cost=0", "method"] {
            assert!(matches!(grid(&[wrong]), Err(Error::Setting(_))), "{wrong}");
        }
    }
}
