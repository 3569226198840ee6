//! OpenAI's route for a vector of each text.

use axum::extract::State;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Body, Texts, invalid};
use super::{each, work};
use crate::app::{App, Shared};
use crate::failure::{Result, failed};
use crate::shelf::{Job, Model};

/// The texts that are embedded between two looks at whether anyone still waits.
const STEP: usize = 32;

/// Fields that mean nothing here, such as `user`, are ignored.
#[derive(Deserialize, ToSchema)]
pub struct EmbeddingsRequest {
    model: Option<String>,
    /// Text, not the token ids of OpenAI's own models.
    #[schema(example = json!(["Kedi bahçede uyuyor."]))]
    input: Texts,
    encoding_format: Option<Encoding>,
    /// If it is given, it must be the model's own.
    dimensions: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    Float,
    Base64,
}

#[derive(Serialize, ToSchema)]
struct Embeddings {
    object: &'static str,
    model: String,
    data: Vec<Embedding>,
    usage: Usage,
}

#[derive(Serialize, ToSchema)]
struct Embedding {
    object: &'static str,
    index: usize,
    embedding: Numbers,
}

/// Of length 1, as OpenAI's are; or zeros if the model knows nothing in the text.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum Numbers {
    Floats(Vec<f32>),
    Base64(String),
}

/// Tokens as `anlam tokenize` counts them.
#[derive(Serialize, ToSchema)]
struct Usage {
    prompt_tokens: usize,
    total_tokens: usize,
}

fn embed(app: &App, model: &Model, texts: &[&str]) -> Result<Vec<f32>> {
    match model {
        Model::Words(words) => Ok(anlam::encoders::average(&words.vectors, texts, None)),
        Model::Documents(documents) => documents.embed(texts).map_err(failed),
        Model::Encoder(encoder, _) => {
            encoder.embedder(&app.shelf.backend, None, None).and_then(|it| it.texts(texts)).map_err(failed)
        }
        Model::Tagger(..) | Model::Classifier(_) => unreachable!("they do not have the job"),
    }
}

/// A vector for each text, as OpenAI's API gives it
#[utoipa::path(post, path = "/v1/embeddings", request_body = EmbeddingsRequest, responses((status = OK, body = Embeddings)))]
pub async fn embeddings(State(app): Shared, Body(asked): Body<EmbeddingsRequest>) -> Result<Response> {
    let entry = app.shelf.find(asked.model.as_deref(), Job::Embeddings)?;
    work(app, move |app, run| {
        let texts = asked.input.checked()?;
        let mut vectors = each(texts.chunks(STEP), run, |texts| embed(app, &entry.model, texts))?.concat();
        let dim = vectors.len() / texts.len();
        if asked.dimensions.is_some_and(|wanted| wanted != dim) {
            return Err(invalid(format!("this model's vectors have {dim} dimensions, and cannot be cut")));
        }
        let embedding = |(index, vector): (usize, &mut [f32])| {
            anlam::kernels::normalize(vector);
            let bytes = || vector.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
            let embedding = match asked.encoding_format {
                Some(Encoding::Base64) => Numbers::Base64(BASE64_STANDARD.encode(bytes())),
                Some(Encoding::Float) | None => Numbers::Floats(vector.to_vec()),
            };
            Embedding { object: "embedding", index, embedding }
        };
        let data = vectors.chunks_exact_mut(dim).enumerate().map(embedding).collect();
        let tokens = texts.iter().map(|text| anlam::text::tokens(text).count()).sum();
        let usage = Usage { prompt_tokens: tokens, total_tokens: tokens };
        Ok(Embeddings { object: "list", model: entry.name().into(), data, usage })
    })
    .await
}
