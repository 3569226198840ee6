//! Jobs for taggers: tagging, lemmatizing, training and scoring.

mod evaluate;
mod json;
mod lemmatize;
mod output;
mod probe;
mod stop_words;
mod tag;
mod train;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_io::{ModelFile, Run};
use anlam_nn::BackendOptions;
use anlam_nn::encoder::Feed;
use anlam_tag::{Companions, EncoderPin, Surroundings, Tagger};

use crate::bundled::bundled;
use crate::encoders::Located;
use crate::open::{model_file, model_kind};
use crate::{BUNDLED_VECTORS, Result, open_vectors};
pub use evaluate::{EvalTaggerOptions, TaggerResults, eval_tagger};
pub use json::{JsonEntity, JsonSentence, JsonToken};
pub use lemmatize::{LemmatizeOptions, Lemmatizer, lemmatize};
pub use output::Row;
pub(crate) use probe::WordProbe;
pub use stop_words::StopWordOptions;
pub use tag::{TagFormat, TagOptions, Taggers, tag};
pub use train::{TrainTaggerOptions, train_tagger};

/// The name of the tagger that comes with anlam. A file of this name is reached as `./tagger`.
pub const BUNDLED_TAGGER: &str = "tagger";
/// The name of the entity tagger that comes with anlam.
pub const BUNDLED_ENTITIES: &str = "entities";

/// What the bundled taggers read words with.
pub fn bundled_companions() -> Result<Companions> {
    Ok(Companions {
        vectors: open_vectors(Path::new(BUNDLED_VECTORS), &Run::default())?,
        restorer: Some(Arc::new(crate::text::bundled_restorer()?)),
    })
}

/// The file of a bundled tagger, or the model file at a path.
pub fn tagger_file(model: &Path) -> Result<ModelFile> {
    match model.to_str() {
        Some(BUNDLED_TAGGER) => Ok(bundled!("tagger.anlam")?),
        Some(BUNDLED_ENTITIES) => Ok(bundled!("entities.anlam")?),
        _ => model_file(model, anlam_tag::KIND),
    }
}

/// Whether `model` names a tagger.
pub fn is_tagger(model: &Path) -> bool {
    [BUNDLED_TAGGER, BUNDLED_ENTITIES].iter().any(|name| model.as_os_str() == *name)
        || model_kind(model).is_some_and(|kind| kind == anlam_tag::KIND)
}

/// Looks for what the tagger at this path needs.
struct Around<'a>(&'a Path, &'a Run);

impl Surroundings for Around<'_> {
    type Error = crate::Error;

    fn bundled(&self) -> Result<Companions> {
        bundled_companions()
    }

    fn encoder(&self, pin: &EncoderPin) -> Result<(PathBuf, Option<Feed>)> {
        let located = Located::pinned(&pin.base, self.0, self.1)?;
        let feed = if pin.is_fed { located.feed()? } else { None };
        Ok((located.folder, feed))
    }
}

/// Opens a tagger by its bundled name or its path.
pub fn open_tagger(model: &Path, backend: BackendOptions, run: &Run) -> Result<Tagger> {
    Tagger::from_file(tagger_file(model)?, backend.open()?, &Around(model, run))
}

/// The tagger of a job, which must predict `what`.
fn open_for(
    model: &Path,
    backend: BackendOptions,
    run: &Run,
    what: &str,
    predicts: fn(anlam_tag::Outputs) -> bool,
) -> Result<Tagger> {
    let tagger = open_tagger(model, backend, run)?;
    if predicts(tagger.outputs()) {
        Ok(tagger)
    } else {
        Err(anlam_io::Error::content(model, format!("this tagger was not trained to find {what}")).into())
    }
}
