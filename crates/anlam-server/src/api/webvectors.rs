//! The routes of WebVectors, for the scripts that were written against it.

use anlam::eval::inert;
use anlam::query::DEFAULT_COUNT;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, json};
use utoipa::ToSchema;

use super::download::attachment;
use super::near::{Listed, Sum, batched};
use super::request::{Segments, Word, invalid};
use crate::app::Shared;
use crate::failure::Result;
use crate::shelf::Job;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ListFormat)]
pub enum Format {
    Json,
    Csv,
}

/// A cell that a spreadsheet shows as it is, whichever separator it splits at.
fn cell(text: &str) -> String {
    let guarded = text.split(',').map(inert).collect::<Vec<_>>().join(",");
    if guarded.contains('"') { format!("\"{}\"", guarded.replace('"', "\"\"")) } else { guarded }
}

/// The ten nearest words, as WebVectors gives them
///
/// JSON is `{model: {word: {neighbour: cosine}}}`. CSV has a line for the model, one for the word, and then each
/// neighbour and its cosine with a tab between.
#[utoipa::path(get, path = "/{model}/{word}/api/{format}/",
    params(("model" = String, Path, example = "turkish"), ("word" = Word, Path, example = "kitap"), ("format" = Format, Path)),
    responses((status = OK, content((Object = "application/json"), (String = "text/csv")))))]
pub async fn neighbors(
    State(app): Shared,
    Segments((model, word, format)): Segments<(String, Word, Format)>,
) -> Result<Response> {
    let (entry, sum) =
        (app.shelf.find(Some(&model), Job::Near)?, Sum { plus: vec![word.clone()], minus: Vec::new() });
    let neighbors = batched(&app, &entry, sum, DEFAULT_COUNT).await?.neighbors.into_iter();
    let (kind, ending, body) = match format {
        Format::Json => {
            let scores: Map<_, _> = neighbors.map(|listed| (listed.word, json!(listed.score))).collect();
            ("application/json", "json", json!({model: {&*word: scores}}).to_string())
        }
        Format::Csv => {
            let line =
                |listed: Listed| format!("{}\t{}\n", cell(&listed.word), listed.score.unwrap_or_default());
            let lines: String = neighbors.map(line).collect();
            ("text/csv; charset=utf-8", "csv", format!("{}\n{}\n{lines}", cell(&model), cell(&word)))
        }
    };
    Ok(([(header::CONTENT_TYPE, kind.into()), attachment(&word, ending)], body).into_response())
}

/// The cosine of two words, as WebVectors gives it: the cosine, the words and the model, with tabs between
#[utoipa::path(get, path = "/{model}/{word}/api/similarity/",
    params(("model" = String, Path, example = "turkish"), ("word" = String, Path, example = "kedi__köpek")),
    responses((status = OK, body = String)))]
pub async fn pair(State(app): Shared, Segments((model, pair)): Segments<(String, String)>) -> Result<String> {
    let entry = app.shelf.find(Some(&model), Job::Near)?;
    let (a, b) = pair.split_once("__").ok_or_else(|| invalid("join the two words with two underscores"))?;
    let [a, b] = [a, b].map(|word| Word::try_from(word.to_owned()).map_err(invalid));
    let words = [a?, b?];
    let line = move |_: &_| {
        let score = entry.words().similarity(&words)?.score;
        Ok(format!("{score}\t{}\t{}\t{}", cell(&words[0]), cell(&words[1]), cell(&model)))
    };
    app.workers.run(line).await
}
