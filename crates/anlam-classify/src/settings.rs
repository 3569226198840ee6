//! What a user can ask of a classifier.

use anlam_text::Preprocessing;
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
    /// A logistic regression on a frozen encoder's vectors
    Head,
    /// An encoder tuned through a LoRA adapter
    Lora,
    /// An encoder with all its weights tuned
    Full,
    /// A random forest over other classifiers' scores and a word list
    Ensemble,
}

impl Method {
    fn takes(self, option: &str) -> bool {
        match option {
            "method" | "unbalanced" | "tweet" => true,
            "cost" | "features" => self == Self::Linear,
            "epochs" | "rate" => !matches!(self, Self::Linear | Self::Ensemble),
            "batch" => matches!(self, Self::Bilstm | Self::Head | Self::Lora | Self::Full),
            "rank" | "alpha" | "targets" => self == Self::Lora,
            "members" => self == Self::Ensemble,
            _ => self == Self::Neighbors,
        }
    }
}

/// The projections of each layer that LoRA adapts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Targets {
    /// All of them
    #[default]
    All,
    /// Attention's query and value, as TurkishBERTweet's adapters do
    QueryValue,
}

const DEFAULT_MEMBERS: [Method; 2] = [Method::Linear, Method::Bilstm];

/// The choices for training. What is left out takes its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(rename_all = "kebab-case", default)]
#[command(mut_arg("epochs", |epochs| epochs.help("Passes over the texts [default: 30 or more; bilstm: 10; lora and full: 3 or more]")))]
#[command(mut_arg("rate", |rate| rate.help("The learning rate [default: 0.0175; bilstm: 0.01; head: 0.003; lora: 0.0005; full: 0.00003]")))]
pub struct ClassifierOptions {
    /// How to classify
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub method: Method,
    /// Let every text count the same, rather than every label: better accuracy, but rare labels are missed
    #[arg(long)]
    pub unbalanced: bool,
    /// Read every text as `normalize --tweet` writes it, in training and ever after
    #[arg(long)]
    pub tweet: bool,
    /// For linear: how closely to fit the training texts [default: 0.3]
    #[arg(long, value_name = "C")]
    pub cost: Option<f64>,
    /// For linear: keep at most this many features, the commonest, for a smaller model
    #[arg(long, value_name = "N")]
    pub features: Option<usize>,
    /// For the networks: the texts in one step [default: 16; head: up to 128]
    #[arg(long, value_name = "N")]
    pub batch: Option<usize>,
    /// For lora: the rank of each update [default: 8]
    #[arg(long, value_name = "R")]
    pub rank: Option<usize>,
    /// For lora: an update is scaled by this over its rank [default: 16]
    #[arg(long)]
    pub alpha: Option<f32>,
    /// For lora: which projections to adapt [default: all]
    #[arg(long, value_enum, ignore_case = true)]
    pub targets: Option<Targets>,
    /// For ensemble: the methods to train and combine [default: linear,bilstm, and head with --encoder]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',', value_name = "METHODS")]
    pub members: Option<Vec<Method>>,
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

    /// Its method and, if that is an ensemble, its members.
    fn methods(&self) -> impl Iterator<Item = Method> {
        let members = self.members.as_deref().unwrap_or(&DEFAULT_MEMBERS);
        [self.method].into_iter().chain(members.iter().copied().filter(|_| self.method == Method::Ensemble))
    }

    /// Whether `method` is its own or a member's.
    pub fn uses(&self, method: Method) -> bool {
        self.methods().any(|own| own == method)
    }

    /// An ensemble reads texts as they are, for its word list and its bases. Its members normalise their own.
    pub(crate) fn preprocessing(&self) -> Preprocessing {
        if self.tweet && self.method != Method::Ensemble {
            Preprocessing::Tweet
        } else {
            Preprocessing::Turkish
        }
    }

    /// Whether it needs an encoder.
    pub fn uses_encoder(&self) -> bool {
        [Method::Head, Method::Lora, Method::Full].into_iter().any(|method| self.uses(method))
    }

    fn takes(&self, option: &str) -> bool {
        self.methods().any(|method| method.takes(option))
    }

    /// The options of each member of an ensemble.
    pub(crate) fn member_options(&self) -> Vec<Self> {
        self.methods().skip(1).map(|method| Self { method, members: None, ..self.clone() }).collect()
    }

    /// The options that were given, but mean nothing to the method.
    pub(crate) fn idle(&self) -> Vec<String> {
        self.named()
            .into_iter()
            .filter(|(name, value)| !value.is_null() && !self.takes(name))
            .map(|entry| entry.0)
            .collect()
    }

    /// Fails if a choice is out of range or means nothing to the method.
    pub fn check(&self) -> Result<()> {
        if let Some(name) = self.idle().first() {
            let method = json!(self.method);
            let method = method.as_str().unwrap_or_default();
            return Err(Error::Setting(format!("--{name} does not apply to --method {method}")));
        }
        self.check_ranges(self.architecture.unwrap_or_default())
    }

    fn check_ranges(&self, architecture: Architecture) -> Result<()> {
        let are_odd = |members: &Vec<_>| members.is_empty() || members.contains(&Method::Ensemble);
        let faults = [
            (
                self.cost.is_some_and(|cost| !(1e-6..=1e6).contains(&cost)),
                "--cost must be from 0.000001 to 1000000",
            ),
            (self.k == Some(0), "--k must be at least 1"),
            (self.batch == Some(0), "--batch must be at least 1"),
            (self.features.is_some_and(|most| most < 100), "--features must be at least 100"),
            (self.rank.is_some_and(|rank| !(1..=1024).contains(&rank)), "--rank must be from 1 to 1024"),
            (self.alpha.is_some_and(|alpha| !(alpha > 0.0 && alpha.is_finite())), "--alpha must be above 0"),
            (
                self.members.as_ref().is_some_and(are_odd),
                "--members takes one or more methods other than ensemble",
            ),
        ];
        match faults.into_iter().find(|fault| fault.0) {
            Some((_, problem)) => Err(Error::Setting(problem.into())),
            None => Ok(self.documents.resolve(architecture, 0, 0).map(drop)?),
        }
    }

    /// Every combination of the values on `axes` such as `dim=100,200`, each with a name that says its values.
    /// An option is left out of the combinations whose method does not take it.
    /// An ensemble whose members are left open gets a `head` if the user `names_encoder`.
    pub fn grid(&self, axes: &[String], names_encoder: bool) -> Result<Vec<(String, Self)>> {
        // JSON would lose a NaN. An axis may yet choose an architecture with a window.
        self.check_ranges(Architecture::Dm)?;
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
                let word = value.trim().to_ascii_lowercase();
                options[name] = match name {
                    "members" => word.split('+').collect(),
                    _ => serde_json::from_str(value).unwrap_or_else(|_| word.into()),
                };
                options
            };
            combinations = combinations
                .iter()
                .flat_map(|base| values.split(',').map(|value| with(base, value)))
                .collect();
            varied.push(name);
        }
        let parse = |options: &Map<String, Value>| {
            let admit_encoder = |mut options: Self| {
                if names_encoder && options.method == Method::Ensemble {
                    options.members.get_or_insert_with(|| [&DEFAULT_MEMBERS[..], &[Method::Head]].concat());
                }
                options
            };
            Self::deserialize(options).map(admit_encoder).map_err(|why| {
                Error::Setting(format!(
                    "--grid has an {}",
                    why.to_string().replace("unknown variant", "unknown value")
                ))
            })
        };
        let mut grid: Vec<(String, Self)> = Vec::new();
        let all = combinations.iter().map(parse).collect::<Result<Vec<_>>>()?;
        for (mut named, options) in combinations.into_iter().zip(&all) {
            for name in options.idle().iter().filter(|name| all.iter().any(|other| other.takes(name))) {
                named[name] = Value::Null;
            }
            let options = parse(&named)?;
            options.check()?;
            let said =
                named.iter().filter(|(name, value)| varied.contains(&name.as_str()) && !value.is_null());
            let words = said.map(|(name, value)| match value {
                Value::String(word) => word.clone(),
                Value::Array(words) => words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("+"),
                _ => format!("{name}={value}"),
            });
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
            ClassifierOptions::default()
                .grid(&axes.iter().map(|&axis| axis.into()).collect::<Vec<_>>(), false)
        };
        let names: Vec<_> =
            grid(&["method=linear,neighbors", "k=1,3"]).unwrap().into_iter().map(|entry| entry.0).collect();
        assert_eq!(names, ["linear", "neighbors k=1", "neighbors k=3"]);
        for wrong in ["k=1,3", "colour=red", "cost=much", "cost=0", "method"] {
            assert!(matches!(grid(&[wrong]), Err(Error::Setting(_))), "{wrong}");
        }
        assert!(ClassifierOptions { cost: Some(f64::NAN), ..Default::default() }.grid(&[], false).is_err());
    }
}
