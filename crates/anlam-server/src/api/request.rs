//! Reading requests. The types here cannot be made from what is past a limit.

use std::ops::Deref;

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use crate::failure::{Code, Failure, Result};
use crate::limits;

/// A JSON body.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let read = tokio::time::timeout(limits::TRANSFER, Json::from_request(request, state)).await;
        let parsed = read.map_err(|_| Failure::new(Code::Slow, "the body took too long to arrive"))?;
        parsed.map(|Json(body)| Self(body)).map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Failure::new(
                Code::TooLarge,
                format!("a body may have {} bytes; send less at once", limits::BODY),
            ),
            StatusCode::UNSUPPORTED_MEDIA_TYPE => Failure::new(Code::MediaType, rejection.body_text()),
            _ => invalid(rejection.body_text()),
        })
    }
}

/// The parameters after the `?`. One that is a list is repeated.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        serde_html_form::from_str(parts.uri.query().unwrap_or_default()).map(Self).map_err(invalid)
    }
}

/// The variable parts of the path.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Segments<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Path::from_request_parts(parts, state).await.map(|Path(segments)| Self(segments)).map_err(invalid)
    }
}

pub fn invalid(problem: impl ToString) -> Failure {
    // A parser quotes what it could not read, which may be all of the body.
    Failure::new(Code::Invalid, problem.to_string().chars().take(400).collect::<String>())
}

/// Fails unless there are from 1 to `most` of `what`.
pub fn within(count: usize, most: usize, what: &str) -> Result<usize> {
    let problem = || format!("a request takes 1 to {most} {what}, but this one has {count}");
    match count {
        0 => Err(invalid(problem())),
        _ if count > most => Err(Failure::new(Code::Limit, problem())),
        _ => Ok(count),
    }
}

/// The length of a list that was asked for with `k`.
pub fn count(k: Option<usize>, most: usize) -> Result<usize> {
    within(k.unwrap_or(anlam::query::DEFAULT_COUNT), most, "words in a list (k)")
}

/// A word, as a person would type it.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(examples("kitap"))]
pub struct Word(String);

impl TryFrom<String> for Word {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.trim().chars().count() {
            1..=limits::WORD => Ok(Self(word.trim().into())),
            _ => Err(format!("a word has 1 to {} characters", limits::WORD)),
        }
    }
}

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// One text, or a batch.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected a text or a list of texts")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn checked(&self) -> Result<Vec<&str>> {
        let texts = match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        };
        within(texts.len(), limits::BATCH, "texts")?;
        within(
            texts.iter().map(|text| text.chars().count()).sum::<usize>().max(1),
            limits::TEXT,
            "characters",
        )?;
        Ok(texts.iter().map(String::as_str).collect())
    }
}

/// Texts, and the model to read them.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TextsRequest {
    /// A loaded model's name. By default, the first that can do the job.
    pub model: Option<String>,
    #[serde(alias = "text")]
    #[schema(example = json!(["Ayşe dün Ankara'ya gitti."]))]
    pub texts: Texts,
}
