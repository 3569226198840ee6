//! Opens one model, of whatever kind.

use std::path::Path;
use std::sync::Arc;

use anlam::classify::{foreign_classifier, is_classifier, open_classifier};
use anlam::documents::{is_documents, open_documents};
use anlam::encoders::{EncoderInfo, Located, is_encoder};
use anlam::info::{ClassifierInfo, DocumentsInfo, TaggerInfo};
use anlam::io::Run;
use anlam::nn::encoder::Purpose;
use anlam::nn::{Backend, BackendOptions};
use anlam::query::{Completions, Tiers};
use anlam::tagging::{Taggers, is_tagger, open_tagger};
use anlam::vectors::Card;
use anlam::{Error, Result, open_vectors};
use serde_json::{Value, json};

use super::description::Facts;
use super::{Model, WordModel};

pub fn load(path: &Path, backend: BackendOptions, run: &Run) -> Result<(Model, Facts)> {
    run.check()?;
    let (info, model) = if is_encoder(path) {
        load_encoder(&Located::find(path, run)?, &backend.open()?)?
    } else if is_tagger(path) {
        let tagger = Arc::new(open_tagger(path, backend, run)?);
        let lemmatizer = tagger.outputs().lemmas.then(|| tagger.clone().into());
        (json!(TaggerInfo::from(&*tagger)), Model::Tagger(Taggers { tagger, entities: None }, lemmatizer))
    } else if is_documents(path) {
        let documents = open_documents(path)?;
        (json!(DocumentsInfo::from(&documents)), Model::Documents(documents.into()))
    } else if is_classifier(path) {
        let classifier = open_classifier(path, backend, run)?;
        (json!(ClassifierInfo::from(&classifier)), Model::Classifier(classifier.into()))
    } else {
        return load_words(path, run);
    };
    Ok((model, serde_json::from_value(info).map_err(|error| fault(path, error))?))
}

fn load_encoder(located: &Located, backend: &Backend) -> Result<(Value, Model)> {
    let purpose = located.purpose()?;
    if purpose == Purpose::Texts {
        let classifier = foreign_classifier(located, backend)?;
        let info = classifier.tuned_encoder().map(|encoder| EncoderInfo::of_transformer(located, encoder));
        return Ok((json!(info), Model::Classifier(classifier.into())));
    }
    let encoder = located.open_for(purpose, backend)?;
    Ok((json!(EncoderInfo::of(located, &encoder)), Model::Encoder(encoder, purpose == Purpose::MaskedTokens)))
}

fn load_words(path: &Path, run: &Run) -> Result<(Model, Facts)> {
    let vectors = open_vectors(path, run)?;
    vectors.check_finite().map_err(|error| fault(path, error))?;
    vectors.prepare_search();
    let (vocabulary, Card { settings, sources, .. }) = (vectors.vocabulary(), vectors.card.clone());
    let (words, dim) = (Some(vocabulary.len()), Some(vectors.dim()));
    let facts = Facts { kind: "vectors".into(), words, dim, settings, sources, ..Facts::default() };
    let (completions, tiers) = (Completions::new(vocabulary), Tiers::new(vocabulary));
    Ok((Model::Words(WordModel { vectors, completions, tiers, batcher: Default::default() }.into()), facts))
}

fn fault(path: &Path, problem: impl std::fmt::Display) -> Error {
    anlam::io::Error::content(path, problem).into()
}
