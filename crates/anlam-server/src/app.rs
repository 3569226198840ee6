//! The routes, and the guards that a request passes on its way to one.

use std::sync::Arc;
use std::time::Instant;

use anlam::io::Run;
use axum::extract::{DefaultBodyLimit, MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
use tokio::sync::Semaphore;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::access::Access;
use crate::failure::{Cause, Code, Failure, Result};
use crate::metrics::{self, Metrics};
use crate::shelf::Shelf;
use crate::workers::Workers;
use crate::{api, limits, pages};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
const HEADERS: [(&str, &str); 4] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// What every request shares.
pub struct App {
    pub shelf: Shelf,
    pub workers: Workers,
    pub downloads: Arc<Semaphore>,
    queue: Semaphore,
    access: Access,
    metrics: Metrics,
    run: Run,
}

pub type Shared = State<Arc<App>>;

pub fn router(shelf: Shelf, access: Access, run: &Run) -> std::io::Result<Router> {
    let app = Arc::new(App {
        shelf,
        workers: Workers::new(rayon::current_num_threads())?,
        downloads: Semaphore::new(limits::DOWNLOADS).into(),
        queue: Semaphore::new(limits::QUEUE),
        access,
        metrics: Metrics::new(),
        run: run.clone(),
    });
    let (api, document) = api::routes();
    let document = axum::body::Bytes::from(document.to_json()?);
    let router = api
        .route_layer(from_fn_with_state(app.clone(), queue))
        .route("/metrics", get(scrape))
        .route_layer(from_fn_with_state(app.clone(), authorize))
        .route("/health", get(Json(json!({"status": "ok"}))))
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .merge(pages::routes())
        .fallback(async || Failure::new(Code::NotFound, "there is no such route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Failure::new(Code::Method, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(limits::BODY))
        .layer(from_fn_with_state(app.clone(), admit));
    let with_header = |router: Router<_>, (name, value)| {
        router.layer(SetResponseHeaderLayer::overriding(
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        ))
    };
    Ok(HEADERS.into_iter().fold(router, with_header).with_state(app))
}

/// Checks the host, and counts the answer.
async fn admit(State(app): Shared, request: Request, next: Next) -> Response {
    let (start, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let response = match app.access.check_host(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(failure) => failure.into_response(),
    };
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    app.metrics.record(route, response.status().as_str(), start.elapsed());
    if let Some(Cause(cause)) = response.extensions().get() {
        app.run.note(format_args!("error in {route}: {cause}"));
    }
    response
}

async fn authorize(State(app): Shared, request: Request, next: Next) -> Result<Response> {
    app.access.check_token(request.headers())?;
    Ok(next.run(request).await)
}

/// A place is taken before the body is read, so that the queue bounds memory too.
async fn queue(State(app): Shared, request: Request, next: Next) -> Result<Response> {
    let _place = app.queue.try_acquire().map_err(|_| Failure::busy())?;
    let late = |_| Failure::new(Code::Busy, "the answer took too long; try again, or ask for less at once");
    tokio::time::timeout(limits::ANSWER, next.run(request)).await.map_err(late)
}

async fn scrape(State(app): Shared) -> impl IntoResponse {
    let text = app.metrics.text(limits::QUEUE - app.queue.available_permits());
    ([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], text)
}
