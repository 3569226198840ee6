//! The loaded models, their cards and their scores.

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;
use utoipa::ToSchema;

use super::request::Segments;
use super::work;
use crate::app::Shared;
use crate::failure::{Code, Failure, Result};
use crate::shelf::Description;

#[derive(Serialize, ToSchema)]
pub struct Models {
    object: &'static str,
    data: Vec<Description>,
}

#[derive(Serialize, ToSchema)]
struct Card {
    markdown: String,
    /// The same, parsed, so that a page can show it without ever reading markup.
    pieces: Vec<Piece>,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Piece {
    Open { element: &'static str, href: Option<String> },
    Text { text: String },
    Close,
}

#[derive(Serialize, ToSchema)]
pub struct Scores {
    scores: Vec<Score>,
}

#[derive(Serialize, ToSchema)]
struct Score {
    model: String,
    task: String,
    metric: String,
    lower_is_better: bool,
    value: Option<f64>,
    /// The 95% interval.
    interval: Option<[f64; 2]>,
    /// The share of the task that the model could answer.
    coverage: f64,
}

/// The loaded models, as OpenAI's API lists its own
#[utoipa::path(get, path = "/v1/models", responses((status = OK, body = Models)))]
pub async fn models(State(app): Shared) -> Json<Models> {
    Json(Models {
        object: "list",
        data: app.shelf.entries.iter().map(|entry| entry.description.clone()).collect(),
    })
}

/// One loaded model
#[utoipa::path(get, path = "/v1/models/{model}", params(("model" = String, Path, example = "turkish")),
    responses((status = OK, body = Description)))]
pub async fn model(State(app): Shared, Segments(name): Segments<String>) -> Result<Json<Description>> {
    Ok(Json(app.shelf.named(&name)?.description.clone()))
}

/// A model's card
#[utoipa::path(get, path = "/v1/models/{model}/card", params(("model" = String, Path, example = "turkish")),
    responses((status = OK, body = Card)))]
pub async fn card(State(app): Shared, Segments(name): Segments<String>) -> Result<Response> {
    let markdown = app.shelf.named(&name)?.card.clone();
    let markdown = markdown.ok_or_else(|| Failure::new(Code::NotFound, "this model has no card"))?;
    work(app, move |_, _| Ok(Card { pieces: pieces(&markdown), markdown })).await
}

/// Each model's overall score on each benchmark
#[utoipa::path(get, path = "/v1/scores", responses((status = OK, body = Scores)))]
pub async fn scores(State(app): Shared) -> Json<Scores> {
    let score = |score: &anlam::eval::Score| Score {
        model: score.model.clone(),
        task: score.title(),
        metric: score.metric.clone(),
        lower_is_better: score.lower_is_better,
        value: score.estimate.value,
        interval: score.estimate.interval,
        coverage: score.coverage,
    };
    Json(Scores { scores: app.shelf.scores.iter().map(score).collect() })
}

/// HTML in a card stays text, pictures become their descriptions, and only links to the web stay links.
fn pieces(markdown: &str) -> Vec<Piece> {
    let (mut pieces, mut is_head) = (Vec::new(), false);
    let open = |element| Piece::Open { element, href: None };
    let text = |text: &str| Piece::Text { text: text.into() };
    for event in
        Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS)
    {
        is_head =
            (is_head || event == Event::Start(Tag::TableHead)) && event != Event::End(TagEnd::TableHead);
        match event {
            Event::Start(Tag::Link { dest_url: to, .. })
                if to.starts_with("https://") || to.starts_with("http://") =>
            {
                pieces.push(Piece::Open { element: "a", href: Some(to.to_string()) });
            }
            Event::Start(tag) => pieces.push(open(element(&tag, is_head))),
            Event::End(_) => pieces.push(Piece::Close),
            Event::Code(code) => pieces.extend([open("code"), text(&code), Piece::Close]),
            Event::Text(raw) | Event::Html(raw) | Event::InlineHtml(raw) => pieces.push(text(&raw)),
            _ => pieces.push(text(" ")),
        }
    }
    pieces
}

fn element(tag: &Tag, is_head: bool) -> &'static str {
    match tag {
        Tag::Paragraph => "p",
        Tag::Heading { .. } => "h4",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::MetadataBlock(_) => "pre",
        Tag::List(None) => "ul",
        Tag::List(Some(_)) => "ol",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => "span",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_opens_only_harmless_elements() {
        let pieces =
            pieces("<script>x</script>\n\n[a](javascript:x) ![b](https://x.test/b.png) [c](https://x.test)");
        let opened = pieces.iter().filter_map(|piece| match piece {
            Piece::Open { element, href } => Some((*element, href.as_deref())),
            _ => None,
        });
        let expected =
            [("pre", None), ("p", None), ("span", None), ("span", None), ("a", Some("https://x.test"))];
        assert_eq!(opened.collect::<Vec<_>>(), expected);
        assert_eq!(pieces[1], Piece::Text { text: "<script>x</script>\n".into() });
    }
}
