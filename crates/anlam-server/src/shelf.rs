//! The loaded models. A request reaches one by its name here, and in no other way.

mod description;
mod load;
mod open;

use std::sync::Arc;

use anlam::Classifier;
use anlam::eval::Score;
use anlam::nn::Backend;
use anlam::nn::encoder::AnyEncoder;
use anlam::query::{Completions, Tiers};
use anlam::tag::Tagger;
use anlam::tagging::{Lemmatizer, Taggers};
use anlam::vectors::Vectors;
use anlam::vectors::documents::Documents;

use crate::api::NearBatcher;
use crate::failure::{Code, Failure, Result};
pub use description::{Description, Job};

pub struct Shelf {
    /// The first that can do a job does it, unless a request names another.
    pub entries: Vec<Arc<Entry>>,
    pub scores: Vec<Score>,
    pub backend: Backend,
    /// The bundled tagger, which reads neighbours.
    pub reader: Arc<Tagger>,
    /// The bundled vectors, which propose substitutes.
    pub proposer: Vectors,
}

pub struct Entry {
    pub description: Description,
    pub card: Option<String>,
    pub model: Model,
}

pub enum Model {
    Words(Box<WordModel>),
    Tagger(Taggers, Option<Lemmatizer>),
    Classifier(Box<Classifier>),
    Documents(Box<Documents>),
    /// With whether it fills masks.
    Encoder(AnyEncoder, bool),
}

pub struct WordModel {
    pub vectors: Vectors,
    pub completions: Completions,
    pub tiers: Tiers,
    pub batcher: NearBatcher,
}

impl Shelf {
    pub fn named(&self, name: &str) -> Result<Arc<Entry>> {
        self.choose(Some(name), "that name", |_| true)
    }

    /// The model that does `job` under this name, or with no name the first that does it.
    pub fn find(&self, name: Option<&str>, job: Job) -> Result<Arc<Entry>> {
        let wanted =
            format!("{}the job '{}'", if name.is_some() { "that name and " } else { "" }, job.name());
        self.choose(name, &wanted, |entry| entry.description.jobs.contains(&job))
    }

    fn choose(&self, name: Option<&str>, wanted: &str, fits: impl Fn(&Entry) -> bool) -> Result<Arc<Entry>> {
        let fitting = || self.entries.iter().filter(|entry| fits(entry));
        let found = fitting().find(|entry| name.is_none_or(|name| name == entry.name()));
        found.cloned().ok_or_else(|| {
            let remedy = match fitting().map(|entry| entry.name()).collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => "name one when you start `anlam serve`".into(),
                names => format!("choose from {names}"),
            };
            Failure::new(Code::UnknownModel, format!("no loaded model has {wanted}; {remedy}"))
        })
    }
}

impl Model {
    fn jobs(&self) -> Vec<Job> {
        match self {
            Self::Words(_) => vec![Job::Near, Job::Embeddings],
            Self::Tagger(_, None) => vec![Job::Tag],
            Self::Tagger(_, Some(_)) => vec![Job::Tag, Job::Lemmatize],
            Self::Classifier(_) => vec![Job::Classify],
            Self::Documents(_) => vec![Job::Documents, Job::Embeddings],
            Self::Encoder(..) => vec![Job::Substitutes, Job::Embeddings],
        }
    }
}

impl Entry {
    pub fn name(&self) -> &str {
        &self.description.id
    }

    /// The word vectors of an entry that was found for [`Job::Near`].
    pub fn words(&self) -> &WordModel {
        let Model::Words(words) = &self.model else { unreachable!("only word vectors have the job 'near'") };
        words
    }
}
