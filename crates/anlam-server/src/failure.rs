//! Why a request was refused, in the shape that OpenAI's clients read.

use anlam::vectors::Error as VectorsError;
use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// The kind of a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Invalid,
    Limit,
    ZeroQuery,
    Token,
    Host,
    NotFound,
    UnknownModel,
    UnknownWord,
    Method,
    Slow,
    TooLarge,
    MediaType,
    Internal,
    Busy,
}

impl Code {
    fn status(self) -> StatusCode {
        match self {
            Self::Invalid | Self::Limit | Self::ZeroQuery => StatusCode::BAD_REQUEST,
            Self::Token => StatusCode::UNAUTHORIZED,
            Self::Host => StatusCode::FORBIDDEN,
            Self::NotFound | Self::UnknownModel | Self::UnknownWord => StatusCode::NOT_FOUND,
            Self::Method => StatusCode::METHOD_NOT_ALLOWED,
            Self::Slow => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::MediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Busy => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// What went wrong with a request, or with one item of its batch.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    /// The word that the model does not know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub word: Option<String>,
    /// Known words that it may be a misspelling of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestions: Option<Vec<String>>,
    /// For the operator alone, since it may name files.
    #[serde(skip)]
    pub cause: Option<Cause>,
}

/// Why the server itself failed.
#[derive(Debug, Clone)]
pub struct Cause(pub Box<str>);

/// The body of every response that is not a success.
#[derive(Serialize, ToSchema)]
pub struct Refusal {
    pub error: Failure,
}

/// One item's answer, or its own failure.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Outcome<T> {
    Done(T),
    Failed(Refusal),
}

impl<T> Outcome<T> {
    /// A fault of the item stays with it. Any other fails the whole request.
    pub fn of(result: Result<T>) -> Result<Self> {
        match result {
            Err(error) if matches!(error.code, Code::UnknownWord | Code::ZeroQuery) => {
                Ok(Self::Failed(Refusal { error }))
            }
            other => other.map(Self::Done),
        }
    }
}

impl Failure {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self { code, message: message.to_string(), word: None, suggestions: None, cause: None }
    }

    pub fn busy() -> Self {
        Self::new(Code::Busy, "the server is busy; try again in a moment")
    }

    pub fn internal(cause: impl ToString) -> Self {
        let cause = Some(Cause(cause.to_string().into()));
        Self { cause, ..Self::new(Code::Internal, "the server failed; its log says why") }
    }
}

impl From<anlam::Error> for Failure {
    fn from(error: anlam::Error) -> Self {
        match &error {
            anlam::Error::Usage(_) => Self::new(Code::Invalid, error),
            anlam::Error::UnknownText => Self::new(Code::UnknownWord, error),
            anlam::Error::Io(anlam::io::Error::Cancelled) => Self::busy(),
            anlam::Error::Vectors(VectorsError::ZeroQuery) => Self::new(Code::ZeroQuery, error),
            anlam::Error::Vectors(VectorsError::UnknownWord { word, suggestions }) => Self {
                word: Some(word.clone()),
                suggestions: Some(suggestions.clone()),
                ..Self::new(Code::UnknownWord, &error)
            },
            _ => Self::internal(error),
        }
    }
}

/// Any error of the library, for `map_err`.
pub fn failed(error: impl Into<anlam::Error>) -> Failure {
    error.into().into()
}

impl IntoResponse for Failure {
    fn into_response(mut self) -> Response {
        let (code, cause) = (self.code, self.cause.take());
        let mut response = (code.status(), Json(Refusal { error: self })).into_response();
        let headers = response.headers_mut();
        match code {
            Code::Busy => _ = headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1")),
            Code::Token => _ = headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            _ => {}
        }
        if let Some(cause) = cause {
            response.extensions_mut().insert(cause);
        }
        response
    }
}
