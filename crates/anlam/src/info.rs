//! Describes a model.

use std::path::Path;

use anlam_classify::Classifier;
use anlam_io::Run;
use anlam_tag::{Outputs, Tagger};
use anlam_vectors::documents::Documents;
use anlam_vectors::formats::{Format, Loaded, ReadOptions};
use anlam_vectors::{Affixes, Card, Ngrams};
use serde::Serialize;

use crate::Result;
use crate::classify::{is_classifier, open_classifier};
use crate::documents::{is_documents, open_documents};
use crate::encoders::{EncoderInfo, describe_encoder, is_encoder};
use crate::open::load_vectors;
use crate::pretrain::{TokenizerInfo, describe_tokenizer};
use crate::tagging::{is_tagger, open_tagger};

/// What a model holds and how it was made.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant's type documents it")]
pub enum ModelInfo {
    Vectors(VectorsInfo),
    Encoder(EncoderInfo),
    Tokenizer(TokenizerInfo),
    Tagger(TaggerInfo),
    Documents(DocumentsInfo),
    Classifier(ClassifierInfo),
}

/// What a model of paragraph vectors holds and how it was made.
#[derive(Debug, Clone, Serialize)]
pub struct DocumentsInfo {
    /// What the model is for: `documents`.
    pub kind: &'static str,
    /// The number of stored documents.
    pub documents: usize,
    /// The number of known terms.
    pub terms: usize,
    /// The length of a vector.
    pub dim: usize,
    /// Its settings, sources and scores.
    #[serde(flatten)]
    pub card: Card,
}

impl From<&Documents> for DocumentsInfo {
    fn from(model: &Documents) -> Self {
        let (documents, terms, dim) = (model.rows().len(), model.known_terms(), model.dim());
        Self { kind: anlam_vectors::documents::KIND, documents, terms, dim, card: model.card.clone() }
    }
}

/// What a classifier chooses among and how it was made.
#[derive(Debug, Clone, Serialize)]
pub struct ClassifierInfo {
    /// What the model is for: `classifier`.
    pub kind: &'static str,
    /// The names of its classes.
    pub labels: Vec<String>,
    /// Its settings and sources.
    #[serde(flatten)]
    pub card: Card,
}

impl From<&Classifier> for ClassifierInfo {
    fn from(classifier: &Classifier) -> Self {
        Self {
            kind: anlam_classify::KIND,
            labels: classifier.labels().to_vec(),
            card: classifier.card.clone(),
        }
    }
}

/// What a tagger predicts and how it was made.
#[derive(Debug, Clone, Serialize)]
pub struct TaggerInfo {
    /// What the model is for: `tagger`.
    pub kind: &'static str,
    /// What it predicts.
    pub predicts: Outputs,
    /// The types of entity that it finds.
    pub entities: Vec<String>,
    /// Its settings, sources and scores.
    #[serde(flatten)]
    pub card: Card,
}

impl From<&Tagger> for TaggerInfo {
    fn from(tagger: &Tagger) -> Self {
        let entities = tagger.entity_types().map(str::to_owned).collect();
        Self { kind: anlam_tag::KIND, predicts: tagger.outputs(), entities, card: tagger.card.clone() }
    }
}

/// What a set of word vectors holds and how it was made.
#[derive(Debug, Clone, Serialize)]
pub struct VectorsInfo {
    /// What the model is for: `vectors`.
    pub kind: &'static str,
    /// The format of its file.
    pub format: Format,
    /// The number of known words.
    pub words: usize,
    /// The length of a vector.
    pub dim: usize,
    /// Its n-grams, if they give vectors to unseen words.
    pub subwords: Option<SubwordInfo>,
    /// How its vectors divide, if unseen words borrow from words that begin and end like them.
    pub affixes: Option<Affixes>,
    /// How its numbers are held once open: `float32` or `int8`.
    pub storage: &'static str,
    /// Its preprocessing, settings, sources and scores.
    #[serde(flatten)]
    pub card: Card,
}

/// A model's n-grams.
#[derive(Debug, Clone, Serialize)]
pub struct SubwordInfo {
    /// Their lengths and the number of hash buckets.
    #[serde(flatten)]
    pub ngrams: Ngrams,
    /// The number of vectors stored for them.
    pub rows: usize,
}

/// Opens a model in any format and describes it.
pub fn info(model: &Path, run: &Run) -> Result<ModelInfo> {
    if let Some(tokenizer) = describe_tokenizer(model)? {
        return Ok(ModelInfo::Tokenizer(tokenizer));
    }
    if is_encoder(model) {
        return Ok(ModelInfo::Encoder(describe_encoder(model, run)?));
    }
    if is_tagger(model) {
        return Ok(ModelInfo::Tagger((&open_tagger(model, Default::default(), run)?).into()));
    }
    if is_documents(model) {
        return Ok(ModelInfo::Documents((&open_documents(model)?).into()));
    }
    if is_classifier(model) {
        return Ok(ModelInfo::Classifier((&open_classifier(model, Default::default(), run)?).into()));
    }
    let Loaded { vectors, format } = load_vectors(model, &ReadOptions::default(), run)?;
    let subwords = vectors.subwords();
    Ok(ModelInfo::Vectors(VectorsInfo {
        kind: "vectors",
        format,
        words: vectors.vocabulary().len(),
        dim: vectors.dim(),
        subwords: subwords
            .map(|subwords| SubwordInfo { ngrams: subwords.ngrams(), rows: subwords.table().rows() }),
        affixes: vectors.affixes(),
        storage: if vectors.table().is_quantized() { "int8" } else { "float32" },
        card: vectors.card,
    }))
}
