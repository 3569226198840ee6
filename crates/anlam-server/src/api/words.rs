//! Analogies, similarities and completion.

use anlam::vectors::AnalogyRule;
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::near::{Listed, Listing};
use super::request::{Body, Query, Word, count, within};
use super::{Batch, each, work};
use crate::app::Shared;
use crate::failure::{Outcome, Result, failed};
use crate::limits;
use crate::shelf::{Job, WordModel};

/// How an analogy's candidates are scored.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[schema(value_type = String, pattern = "^3cos(mul|add)$", examples("3cosmul", "3cosadd"))]
pub struct Rule(AnalogyRule);

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AnalogyParameters {
    #[param(example = "ev")]
    a: Word,
    #[param(example = "evler")]
    b: Word,
    #[param(example = "kitap")]
    c: Word,
    model: Option<String>,
    #[param(minimum = 1, maximum = 200)]
    k: Option<usize>,
    #[serde(default)]
    rule: Rule,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalogyRequest {
    model: Option<String>,
    /// Three words each.
    #[schema(example = json!([["ev", "evler", "kitap"]]))]
    questions: Vec<[Word; 3]>,
    #[schema(minimum = 1, maximum = 200)]
    k: Option<usize>,
    #[serde(default)]
    rule: Rule,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SimilarityParameters {
    #[param(example = "kedi")]
    a: Word,
    #[param(example = "köpek")]
    b: Word,
    model: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SimilarityRequest {
    model: Option<String>,
    /// Two words each.
    #[schema(example = json!([["kedi", "köpek"]]))]
    pairs: Vec<[Word; 2]>,
}

#[derive(Serialize, ToSchema)]
pub struct Similarity {
    /// The two words, as the model has them.
    pub query: Vec<Listed>,
    /// Their cosine.
    pub score: f32,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct CompleteParameters {
    /// The start of a word, in any case, with or without Turkish letters.
    #[param(example = "ogret")]
    prefix: Word,
    model: Option<String>,
    #[param(minimum = 1, maximum = 200)]
    k: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Completed {
    words: Vec<Listed>,
}

impl WordModel {
    fn analogy(&self, words: &[Word; 3], Rule(rule): Rule, count: usize) -> Result<Listing> {
        let (vectors, query) = self.look_up(words)?;
        let answers =
            self.vectors.analogy([&vectors[0], &vectors[1], &vectors[2]], rule, count).map_err(failed)?;
        Ok(Listing { query, neighbors: answers.iter().map(|answer| self.scored(answer)).collect() })
    }

    pub fn similarity(&self, words: &[Word; 2]) -> Result<Similarity> {
        self.look_up(words)
            .map(|(vectors, query)| Similarity { query, score: vectors[0].similarity(&vectors[1]) })
    }
}

/// A is to B as C is to what?
#[utoipa::path(get, path = "/v1/analogy", params(AnalogyParameters), responses((status = OK, body = Listing)))]
pub async fn analogy(State(app): Shared, Query(asked): Query<AnalogyParameters>) -> Result<Response> {
    let (entry, count) = (app.shelf.find(asked.model.as_deref(), Job::Near)?, count(asked.k, limits::COUNT)?);
    work(app, move |_, _| entry.words().analogy(&[asked.a, asked.b, asked.c], asked.rule, count)).await
}

/// Several analogies
#[utoipa::path(post, path = "/v1/analogy", request_body = AnalogyRequest, responses((status = OK, body = Batch<Outcome<Listing>>)))]
pub async fn analogy_each(State(app): Shared, Body(asked): Body<AnalogyRequest>) -> Result<Response> {
    let (entry, count) = (app.shelf.find(asked.model.as_deref(), Job::Near)?, count(asked.k, limits::COUNT)?);
    within(asked.questions.len(), limits::BATCH, "questions")?;
    work(app, move |_, run| {
        let answer = |words| Outcome::of(entry.words().analogy(words, asked.rule, count));
        Ok(Batch { model: entry.name().into(), results: each(&asked.questions, run, answer)? })
    })
    .await
}

/// The cosine between two words
#[utoipa::path(get, path = "/v1/similarity", params(SimilarityParameters), responses((status = OK, body = Similarity)))]
pub async fn similarity(State(app): Shared, Query(asked): Query<SimilarityParameters>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Near)?;
    work(app, move |_, _| entry.words().similarity(&[asked.a, asked.b])).await
}

/// The cosine of each of several pairs
#[utoipa::path(post, path = "/v1/similarity", request_body = SimilarityRequest, responses((status = OK, body = Batch<Outcome<Similarity>>)))]
pub async fn similarity_each(State(app): Shared, Body(asked): Body<SimilarityRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Near)?;
    within(asked.pairs.len(), limits::BATCH, "pairs")?;
    work(app, move |_, run| {
        let results = each(&asked.pairs, run, |pair| Outcome::of(entry.words().similarity(pair)))?;
        Ok(Batch { model: entry.name().into(), results })
    })
    .await
}

/// The most frequent words that start so
#[utoipa::path(get, path = "/v1/complete", params(CompleteParameters), responses((status = OK, body = Completed)))]
pub async fn complete(State(app): Shared, Query(asked): Query<CompleteParameters>) -> Result<Response> {
    let (entry, count) = (app.shelf.find(asked.model.as_deref(), Job::Near)?, count(asked.k, limits::COUNT)?);
    work(app, move |_, _| {
        let model = entry.words();
        let ids = model.completions.of(model.vectors.vocabulary(), &asked.prefix, count);
        Ok(Completed { words: ids.into_iter().map(|id| model.known(id)).collect() })
    })
    .await
}
