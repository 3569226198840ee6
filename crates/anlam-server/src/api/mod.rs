//! The JSON API and its OpenAPI document.

mod classify;
mod download;
mod embeddings;
mod map;
mod near;
mod repository;
mod request;
mod sentences;
mod webvectors;
mod words;

use std::sync::Arc;

use anlam::io::Run;
use axum::Router;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Ref, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::failure::{Failure, Refusal, Result, failed};
pub use near::NearBatcher;

#[derive(OpenApi)]
#[openapi(
    info(title = "anlam", description = "Word vectors, taggers, classifiers and encoders for Turkish."),
    components(schemas(Refusal, words::Rule, download::Format, webvectors::Format))
)]
struct Document;

pub fn routes() -> (Router<Arc<App>>, utoipa::openapi::OpenApi) {
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .routes(routes!(near::near, near::near_each))
        .routes(routes!(words::analogy, words::analogy_each))
        .routes(routes!(words::similarity, words::similarity_each))
        .routes(routes!(words::complete))
        .routes(routes!(map::map))
        .routes(routes!(sentences::tag))
        .routes(routes!(sentences::lemmatize))
        .routes(routes!(sentences::substitutes))
        .routes(routes!(classify::classify))
        .routes(routes!(classify::documents))
        .routes(routes!(embeddings::embeddings))
        .routes(routes!(repository::models))
        .routes(routes!(repository::model))
        .routes(routes!(repository::card))
        .routes(routes!(repository::scores))
        .routes(routes!(download::download))
        .routes(routes!(webvectors::neighbors))
        .routes(routes!(webvectors::pair))
        .split_for_parts();
    describe_guards(&mut document);
    (router, document)
}

/// Adds what all the operations share: the token, and the refusals.
fn describe_guards(document: &mut utoipa::openapi::OpenApi) {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document.security =
        Some(vec![SecurityRequirement::default(), SecurityRequirement::new("token", [""; 0])]);
    let operations =
        document.paths.paths.values_mut().flat_map(|path| [&mut path.get, &mut path.post]).flatten();
    for operation in operations {
        for (status, description) in [("4XX", "The request is refused"), ("503", "The server is busy")] {
            let body = Content::new(Some(Ref::from_schema_name(Refusal::name())));
            let response = ResponseBuilder::new().description(description).content("application/json", body);
            operation.responses.responses.insert(status.into(), response.build().into());
        }
    }
}

/// An answer for each item of a batch, in order.
#[derive(Serialize, ToSchema)]
struct Batch<T> {
    model: String,
    results: Vec<T>,
}

/// Runs `job` on a worker, which also writes its JSON.
async fn work<T: Serialize>(
    app: Arc<App>,
    job: impl FnOnce(&App, &Run) -> Result<T> + Send + 'static,
) -> Result<Response> {
    let write = |answer: T| serde_json::to_vec(&answer).map_err(Failure::internal);
    let bytes = app.workers.clone().run(move |run| write(job(&app, run)?)).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], bytes).into_response())
}

/// `answer` for each of `items`, for as long as anyone waits.
fn each<I, T>(
    items: impl IntoIterator<Item = I>,
    run: &Run,
    mut answer: impl FnMut(I) -> Result<T>,
) -> Result<Vec<T>> {
    items.into_iter().map(|item| run.check().map_err(failed).and_then(|()| answer(item))).collect()
}
