//! Opens a classifier by name, path or hub id.

use std::path::Path;

use anlam_classify::{BaseEncoder, Classifier, KIND, Surroundings};
use anlam_io::Run;
use anlam_nn::encoder::{Learned, Pin, Purpose};
use anlam_nn::{Backend, BackendOptions};

use crate::Result;
use crate::bundled::bundled;
use crate::convert::ConvertOptions;
use crate::encoders::{Located, is_encoder, turkishbertweet};
use crate::info::ClassifierInfo;
use crate::open::{model_file, model_kind};
use crate::tagging::Lemmatizer;

/// The name of the classifier of offensive language that comes with anlam. A file of this name is `./offensive`.
pub const BUNDLED_OFFENSIVE: &str = "offensive";
/// The name of TurkishBERTweet's sentiment adapter, which is downloaded on first use.
pub const SENTIMENT: &str = "sentiment";

/// Whether `model` names one of anlam's classifier files, or a classifier that has a name.
pub fn is_classifier(model: &Path) -> bool {
    [BUNDLED_OFFENSIVE, SENTIMENT].iter().any(|name| model.as_os_str() == *name)
        || model_kind(model).is_some_and(|kind| kind == KIND)
}

/// Opens a classifier: one that anlam trained, or one that `transformers` or PEFT saved.
pub fn open_classifier(model: &Path, backend: BackendOptions, run: &Run) -> Result<Classifier> {
    let file = match model.to_str() {
        Some(BUNDLED_OFFENSIVE) => bundled!("offensive.anlam")?,
        Some(SENTIMENT) => return open_foreign(Path::new(turkishbertweet::SENTIMENT_ADAPTER), backend, run),
        _ if is_encoder(model) => return open_foreign(model, backend, run),
        _ => model_file(model, KIND)?,
    };
    let encoder = |pin: &Pin| {
        let found = Located::pinned(pin, model, run).and_then(|located| base_encoder(&located, pin.clone()));
        found.map_err(|error| anlam_classify::Error::Surroundings(error.into()))
    };
    let around =
        Surroundings { backend: backend.open()?, lemmatizer: Lemmatizer::open_copy, encoder: &encoder };
    Ok(Classifier::from_file(file, &around)?)
}

pub(super) fn base_encoder(located: &Located, pin: Pin) -> Result<BaseEncoder> {
    Ok(BaseEncoder { pin, folder: located.folder.clone(), feed: located.feed()? })
}

fn open_foreign(model: &Path, backend: BackendOptions, run: &Run) -> Result<Classifier> {
    let located = Located::find(model, run)?;
    if located.purpose()? != Purpose::Texts {
        let problem =
            "this encoder has no head that labels texts; `anlam train classifier --method lora` trains one";
        return Err(anlam_io::Error::content(model, problem).into());
    }
    foreign_classifier(&located, &backend.open()?)
}

/// Opens an encoder whose head labels texts.
pub fn foreign_classifier(located: &Located, backend: &Backend) -> Result<Classifier> {
    let learned = located.adapter.as_ref().map(Learned::of_adapter).transpose()?.unwrap_or_default();
    let labels = located.adapter.as_ref().map_or(&[][..], |adapter| &adapter.labels);
    Ok(Classifier::foreign(base_encoder(located, located.pin()?)?, learned, labels, backend)?)
}

/// Writes a `lora` classifier as a PEFT adapter's folder, or a `full` one as a folder for `transformers`.
pub fn convert_classifier(options: &ConvertOptions, run: &Run) -> Result<ClassifierInfo> {
    options.refuse_for("classifiers")?;
    let classifier = open_classifier(&options.input, BackendOptions::default(), run)?;
    run.guarded(|| classifier.export(&options.input, &options.output, options.force))?;
    Ok((&classifier).into())
}
