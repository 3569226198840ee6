//! The pages' files, compiled in.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../pages/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &files!(
    "index.html" "icon.svg" "base.css" "views.css"
    "main.js" "api.js" "dom.js" "state.js" "language.js" "strings.js" "grammar.js"
    "parts/completion.js" "parts/controls.js" "parts/failure.js" "parts/graph.js" "parts/plane.js"
    "parts/ranking.js" "parts/scores.js"
    "views/word.js" "views/calculator.js" "views/similarity.js" "views/map.js" "views/sentence.js"
    "views/text.js" "views/models.js"
);

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, content)| {
        let (path, kind) = match name.rsplit('.').next() {
            Some("html") => ("/".into(), "text/html; charset=utf-8"),
            Some("css") => (format!("/assets/{name}"), "text/css; charset=utf-8"),
            Some("svg") => (format!("/assets/{name}"), "image/svg+xml"),
            _ => (format!("/assets/{name}"), "text/javascript; charset=utf-8"),
        };
        router
            .route(&path, get(([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache")], content)))
    })
}
