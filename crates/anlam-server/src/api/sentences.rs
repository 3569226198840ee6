//! Tags, lemmas and substitutes.

use std::ops::Range;

use anlam::nn::encoder::{AnyEncoder, Pooling};
use anlam::query::{Replaceable, Substituter};
use anlam::tagging::{JsonEntity, JsonSentence, JsonToken};
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Body, TextsRequest, count, within};
use super::{Batch, work};
use crate::app::Shared;
use crate::failure::{Result, failed};
use crate::limits;
use crate::shelf::{Job, Model};

/// A text as `anlam tag --json` gives it. Places count Unicode characters from the text's start.
#[derive(Serialize, ToSchema)]
struct Tagged {
    sentences: Vec<Sentence>,
}

#[derive(Serialize, ToSchema)]
struct Sentence {
    start: usize,
    end: usize,
    tokens: Vec<Token>,
    entities: Vec<Entity>,
}

#[derive(Serialize, ToSchema)]
struct Token {
    text: String,
    start: usize,
    end: usize,
    /// One, or several for a token such as `geliyordu`.
    words: Vec<TaggedWord>,
}

#[derive(Serialize, ToSchema)]
struct TaggedWord {
    form: String,
    lemma: Option<String>,
    upos: Option<String>,
    feats: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Entity {
    text: String,
    label: String,
    start: usize,
    end: usize,
    /// Its first token, and the one after its last.
    tokens: [usize; 2],
}

impl From<JsonSentence<'_>> for Sentence {
    fn from(JsonSentence { place, tokens, entities }: JsonSentence) -> Self {
        let word = |anlam::tag::Word { form, lemma, upos, feats }| TaggedWord { form, lemma, upos, feats };
        let token = |JsonToken { text, place, words }| {
            let Range { start, end } = place.unwrap_or_default();
            Token { text: text.into(), start, end, words: words.iter().cloned().map(word).collect() }
        };
        let entity = |JsonEntity { text, label, place, tokens }| {
            let Range { start, end } = place.unwrap_or_default();
            Entity { text, label: label.into(), start, end, tokens }
        };
        let Range { start, end } = place.unwrap_or_default();
        let entities = entities.into_iter().flatten().map(entity).collect();
        Self { start, end, tokens: tokens.into_iter().map(token).collect(), entities }
    }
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
        let mut results = Vec::new();
        taggers.each_row(asked.texts.checked()?.into_iter(), 1, |row| {
            results.push(Tagged { sentences: row.sentences().into_iter().map(Sentence::from).collect() });
        })?;
        Ok(Batch { model: entry.name().into(), results })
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
