//! A text's class, and the stored documents that resemble it.

use anlam::classify::{Prediction, Reason};
use anlam::documents::near_documents;
use anlam::query::NearOptions;
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Body, Texts, count};
use super::{Batch, each, work};
use crate::app::Shared;
use crate::failure::{Outcome, Result, failed};
use crate::limits;
use crate::shelf::{Job, Model};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassifyRequest {
    model: Option<String>,
    #[serde(alias = "text")]
    #[schema(example = json!(["Bugün hava çok güzel."]))]
    texts: Texts,
    /// Give the words behind each decision, or the training texts that voted.
    #[serde(default)]
    explain: bool,
}

#[derive(Serialize, ToSchema)]
struct Chance {
    label: String,
    /// Its probability.
    score: f32,
}

#[derive(Serialize, ToSchema)]
struct Classified {
    #[serde(flatten)]
    chosen: Chance,
    /// Every label, the likeliest first.
    top: Vec<Chance>,
    /// Words as `{word, weight}`, or training texts as `{row, label, score, text}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Object>>)]
    explanation: Option<Vec<Reason>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentsRequest {
    model: Option<String>,
    #[serde(alias = "text")]
    #[schema(example = json!(["Takım maçı kazandı."]))]
    texts: Texts,
    #[schema(minimum = 1, maximum = 200)]
    k: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Resembling {
    documents: Vec<Document>,
}

#[derive(Serialize, ToSchema)]
struct Document {
    /// Its number in the training files, from 1.
    row: u64,
    score: f32,
    /// How it starts.
    text: String,
}

/// Each text's label, and every label's probability
#[utoipa::path(post, path = "/v1/classify", request_body = ClassifyRequest, responses((status = OK, body = Batch<Classified>)))]
pub async fn classify(State(app): Shared, Body(asked): Body<ClassifyRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Classify)?;
    work(app, move |_, run| {
        let Model::Classifier(classifier) = &entry.model else { unreachable!("only classifiers classify") };
        let classified = |(prediction, text): (Prediction, &&str)| {
            let chance = |class: usize| Chance {
                label: classifier.labels()[class].clone(),
                score: prediction.probabilities[class],
            };
            let explanation = asked.explain.then(|| classifier.explain(text, prediction.class));
            Ok(Classified {
                chosen: chance(prediction.class),
                top: prediction.ranking().into_iter().map(chance).collect(),
                explanation: explanation.transpose().map_err(failed)?,
            })
        };
        let texts = asked.texts.checked()?;
        let predictions = classifier.predict(&texts).map_err(failed)?.into_iter().zip(&texts);
        Ok(Batch { model: entry.name().into(), results: each(predictions, run, classified)? })
    })
    .await
}

/// The documents of a paragraph-vector model that are most like each text
#[utoipa::path(post, path = "/v1/documents", request_body = DocumentsRequest, responses((status = OK, body = Batch<Outcome<Resembling>>)))]
pub async fn documents(State(app): Shared, Body(asked): Body<DocumentsRequest>) -> Result<Response> {
    let (entry, count) =
        (app.shelf.find(asked.model.as_deref(), Job::Documents)?, count(asked.k, limits::COUNT)?);
    work(app, move |_, run| {
        let Model::Documents(model) = &entry.model else {
            unreachable!("only paragraph vectors have the job")
        };
        let resembling = |text: &str| {
            let options = NearOptions { words: vec![text.into()], minus: Vec::new(), pos: Vec::new(), count };
            let found = near_documents(model, &options)?.into_iter();
            Ok(Resembling {
                documents: found.map(|it| Document { row: it.row, score: it.score, text: it.text }).collect(),
            })
        };
        let results = each(asked.texts.checked()?, run, |text| Outcome::of(resembling(text)))?;
        Ok(Batch { model: entry.name().into(), results })
    })
    .await
}
