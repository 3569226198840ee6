//! Tags, lemmas and substitutes.

use anlam::nn::encoder::{AnyEncoder, Pooling};
use anlam::query::{Replaceable, Substituter};
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Body, TextsRequest, count, within};
use super::{Batch, work};
use crate::app::Shared;
use crate::failure::{Failure, Result, failed};
use crate::limits;
use crate::shelf::{Job, Model};

/// A text as `anlam tag --json` gives it. Places count Unicode characters from the text's start.
#[derive(Serialize, Deserialize, ToSchema)]
struct Tagged {
    sentences: Vec<Sentence>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Sentence {
    start: usize,
    end: usize,
    tokens: Vec<Token>,
    #[serde(default)]
    entities: Vec<Entity>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Token {
    text: String,
    start: usize,
    end: usize,
    /// One, or several for a token such as `geliyordu`.
    words: Vec<TaggedWord>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct TaggedWord {
    form: String,
    lemma: Option<String>,
    upos: Option<String>,
    feats: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
struct Entity {
    text: String,
    label: String,
    start: usize,
    end: usize,
    /// Its first token, and the one after its last.
    tokens: [usize; 2],
}

#[derive(Serialize, ToSchema)]
struct Lemmatized {
    /// The lemma of each token, with spaces between.
    lemmas: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SubstitutesRequest {
    model: Option<String>,
    #[schema(example = "Yüzü güneşten yanmıştı.")]
    text: String,
    #[schema(minimum = 1, maximum = 20)]
    k: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Replaced {
    text: String,
    start: usize,
    end: usize,
    substitutes: Vec<Substitute>,
}

#[derive(Serialize, ToSchema)]
struct Substitute {
    word: String,
    /// The cosine between the states of the two words in that place.
    score: f32,
}

/// Sentences with their lemmas, tags and entities
#[utoipa::path(post, path = "/v1/tag", request_body = TextsRequest, responses((status = OK, body = Batch<Tagged>)))]
pub async fn tag(State(app): Shared, Body(asked): Body<TextsRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Tag)?;
    work(app, move |_, _| {
        let Model::Tagger(taggers, _) = &entry.model else { unreachable!("only taggers tag") };
        let rows = taggers.json_rows(&asked.texts.checked()?, 1)?;
        let results = rows.iter().map(|row| serde_json::from_str::<Tagged>(row).map_err(Failure::internal));
        Ok(Batch { model: entry.name().into(), results: results.collect::<Result<_>>()? })
    })
    .await
}

/// One plain lemma for each token, for search and features
#[utoipa::path(post, path = "/v1/lemmatize", request_body = TextsRequest, responses((status = OK, body = Batch<Lemmatized>)))]
pub async fn lemmatize(State(app): Shared, Body(asked): Body<TextsRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Lemmatize)?;
    work(app, move |_, _| {
        let Model::Tagger(_, Some(lemmatizer)) = &entry.model else {
            unreachable!("only a lemmatizer has the job")
        };
        let results =
            lemmatizer.apply(&asked.texts.checked()?)?.into_iter().map(|lemmas| Lemmatized { lemmas });
        Ok(Batch { model: entry.name().into(), results: results.collect() })
    })
    .await
}

/// For each word of a text, others that could take its place
#[utoipa::path(post, path = "/v1/substitutes", request_body = SubstitutesRequest, responses((status = OK, body = Batch<Replaced>)))]
pub async fn substitutes(State(app): Shared, Body(asked): Body<SubstitutesRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Substitutes)?;
    let count = count(asked.k, limits::SUBSTITUTES)?;
    within(asked.text.chars().count(), limits::SENTENCE, "characters for substitutes")?;
    work(app, move |app, run| {
        let Model::Encoder(encoder, fills_masks) = &entry.model else {
            unreachable!("only encoders have the job")
        };
        let backend = &app.shelf.backend;
        let substituter = Substituter {
            embedder: encoder.embedder(backend, None, Some(Pooling::Mean)).map_err(failed)?,
            vectors: &app.shelf.proposer,
            guesser: match encoder {
                AnyEncoder::Transformer(encoder) if *fills_masks => Some((encoder, backend)),
                _ => None,
            },
        };
        let replaced = |Replaceable { text, place, substitutes }| {
            let substitutes =
                substitutes.into_iter().map(|it| Substitute { word: it.word, score: it.score }).collect();
            Replaced { text, start: place.start, end: place.end, substitutes }
        };
        let results = substituter.apply(&asked.text, count, run)?.into_iter().map(replaced).collect();
        Ok(Batch { model: entry.name().into(), results })
    })
    .await
}
