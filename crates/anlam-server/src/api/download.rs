//! Word vectors as a file. No other kind of model is offered, since it may hold its owner's texts.

use std::io::{self, BufWriter, Write};

use anlam::io::Run;
use anlam::vectors::formats;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use utoipa::{IntoParams, ToSchema};

use super::request::{Query, Segments};
use crate::app::Shared;
use crate::failure::{Failure, Result};
use crate::shelf::Job;

const PIECE: usize = 256 << 10;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = FileFormat)]
pub enum Format {
    #[default]
    Anlam,
    Word2vecBin,
    Word2vecText,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DownloadParameters {
    #[serde(default)]
    format: Format,
}

/// Hands pieces to the response at the pace that the client takes them.
struct Pipe(mpsc::Sender<io::Result<Vec<u8>>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.0.blocking_send(Ok(piece.to_vec())).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The header that saves a response as `stem.ending`, with nothing in the name that a header could misread.
pub fn attachment(stem: &str, ending: &str) -> (header::HeaderName, String) {
    let safe =
        |letter: char| if letter.is_ascii_alphanumeric() || "-.".contains(letter) { letter } else { '_' };
    let stem: String = anlam::text::fold_to_ascii(stem).chars().map(safe).collect();
    (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{stem}.{ending}\""))
}

/// Word vectors as a file
#[utoipa::path(get, path = "/v1/models/{model}/download", params(("model" = String, Path), DownloadParameters),
    responses((status = OK, content_type = "application/octet-stream")))]
pub async fn download(
    State(app): Shared,
    Segments(name): Segments<String>,
    Query(asked): Query<DownloadParameters>,
) -> Result<Response> {
    let entry = app.shelf.find(Some(&name), Job::Near)?;
    let place = app.downloads.clone().try_acquire_owned().map_err(|_| Failure::busy())?;
    let (format, ending) = match asked.format {
        Format::Anlam => (formats::Format::Anlam, "anlam"),
        Format::Word2vecBin => (formats::Format::Word2vecBin, "bin"),
        Format::Word2vecText => (formats::Format::Word2vecText, "vec"),
    };
    let (sender, pieces) = mpsc::channel(2);
    // A thread of its own, so that a slow client holds up no query.
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(|_| Failure::busy())?;
    thread.spawn(move || {
        let mut out = BufWriter::with_capacity(PIECE, Pipe(sender.clone()));
        let written = formats::write_to(&entry.words().vectors, format, &mut out, &Run::default());
        if let Err(error) = written.and_then(|()| out.flush()) {
            _ = sender.blocking_send(Err(error));
        }
        drop(place);
    });
    let headers = [(header::CONTENT_TYPE, "application/octet-stream".into()), attachment(&name, ending)];
    Ok((headers, Body::from_stream(ReceiverStream::new(pieces))).into_response())
}
