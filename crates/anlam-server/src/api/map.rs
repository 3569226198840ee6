//! Groups of words in a plane.

use anlam::eval::{Projection, WordGroups, WordPlot};
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Body, within};
use crate::app::Shared;
use crate::failure::{Code, Failure, Result};
use crate::limits;
use crate::shelf::Job;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MapRequest {
    model: Option<String>,
    /// Words that share a colour, with or without a name.
    #[schema(example = json!(["meyve: elma armut kiraz", "at inek koyun"]))]
    groups: Vec<String>,
    #[serde(default)]
    method: Method,
    /// Seeds t-SNE; 1 by default.
    seed: Option<u32>,
    #[serde(default)]
    format: Picture,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Method {
    #[default]
    Pca,
    Tsne,
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Picture {
    #[default]
    Json,
    Svg,
    Png,
}

#[derive(Serialize, ToSchema)]
struct Map {
    /// Each group's name, which may be empty.
    groups: Vec<String>,
    points: Vec<Point>,
    /// The words that are not drawn, because the model does not know them.
    unknown: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Point {
    word: String,
    /// Its group's place in `groups`.
    group: usize,
    position: [f64; 2],
}

impl Picture {
    fn write(self, plot: WordPlot) -> std::io::Result<(&'static str, Vec<u8>)> {
        let mut bytes = Vec::new();
        let kind = match self {
            Self::Svg => plot.write_svg(&mut bytes).map(|()| "image/svg+xml")?,
            Self::Png => plot.write_png(&mut bytes).map(|()| "image/png")?,
            Self::Json => {
                let points = plot.points.into_iter();
                let points = points
                    .map(|it| Point { word: it.word, group: it.group, position: it.position })
                    .collect();
                serde_json::to_writer(
                    &mut bytes,
                    &Map { groups: plot.groups, points, unknown: plot.unknown },
                )?;
                "application/json"
            }
        };
        Ok((kind, bytes))
    }
}

/// Words laid out by PCA or t-SNE, as positions or as a picture
#[utoipa::path(post, path = "/v1/map", request_body = MapRequest,
    responses((status = OK, content((Map = "application/json"), ("image/svg+xml"), ("image/png")))))]
pub async fn map(State(app): Shared, Body(asked): Body<MapRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Near)?;
    within(asked.groups.len(), limits::MAP, "groups")?;
    let draw = move |_: &_| {
        let groups = WordGroups::parse(&asked.groups)?;
        within(groups.words().count(), limits::MAP, "words on a map")?;
        groups.words().try_for_each(|word| {
            within(word.chars().count(), limits::WORD, "characters in a word").map(drop)
        })?;
        let (method, name) = match asked.method {
            Method::Pca => (Projection::Pca, "PCA"),
            Method::Tsne => (Projection::Tsne, "t-SNE"),
        };
        let title = format!("{name}, {}", entry.name());
        let plot =
            groups.lay_out(&entry.words().vectors, title, method, false, asked.seed.unwrap_or(1).into())?;
        if plot.points.is_empty() {
            return Err(Failure::new(Code::UnknownWord, "the model knows none of the words"));
        }
        asked.format.write(plot).map_err(Failure::internal)
    };
    let (kind, bytes) = app.workers.run(draw).await?;
    Ok(([(header::CONTENT_TYPE, kind)], bytes).into_response())
}
