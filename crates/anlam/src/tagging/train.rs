//! The `train tagger` job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anlam_io::{Checkpoint, Destination, Leftovers, Run};
use anlam_tag::read::{LabelMap, read};
use anlam_tag::train::{Training, TrainingOptions};
use anlam_tag::{Companions, Method, Sentence, Tagger, TaggerEncoder};
use anlam_vectors::{source_name, source_names};

use super::{Around, is_tagger, tagger_file};
use crate::encoders::{DEFAULT_ENCODER, Located};
use crate::model_parts::refuse_model_part;
use crate::open::open_finite;
use crate::{BUNDLED_VECTORS, Error, Result};

/// What to train a tagger on, how, and where to put it.
#[derive(Debug, Clone, clap::Args)]
pub struct TrainTaggerOptions {
    /// CoNLL-U; or for entities, a token and its BIO label on each line, or text with [TYPE bracketed names ]
    #[allow(rustdoc::broken_intra_doc_links)]
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "MODEL")]
    pub output: PathBuf,
    /// Held-out sentences, which choose the best epoch and stop training early
    #[arg(long, value_name = "FILE")]
    pub dev: Option<PathBuf>,
    /// A treebank with other conventions to learn from too; may be repeated
    #[arg(long, value_name = "FILE")]
    pub also: Vec<PathBuf>,
    /// The word vectors to read words with; an int8 copy goes into the model
    #[arg(long, value_name = "MODEL", default_value = BUNDLED_VECTORS)]
    pub vectors: PathBuf,
    /// For context and bilstm: an encoder, or a context tagger whose tuned encoder to share [default for context: hf:dbmdz/bert-base-turkish-cased]
    #[arg(long, value_name = "MODEL")]
    pub encoder: Option<PathBuf>,
    /// A table of entity types and their new names; one renamed O is dropped
    #[arg(long, value_name = "FILE")]
    pub label_map: Option<PathBuf>,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
    /// How to learn.
    #[command(flatten)]
    pub training: TrainingOptions,
    /// How to run the network.
    #[command(flatten)]
    pub backend: anlam_nn::BackendOptions,
    /// The encoding of files with no byte-order mark.
    #[arg(skip)]
    pub encoding: Option<String>,
}

/// The sentences of some annotated files.
pub(super) fn read_all<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
    labels: &mut LabelMap,
    encoding: Option<&str>,
) -> Result<Vec<Sentence>> {
    let mut sentences = Vec::new();
    for file in files {
        sentences
            .extend(read(file, encoding, labels)?.into_iter().filter(|sentence| !sentence.tokens.is_empty()));
    }
    Ok(sentences)
}

fn find_encoder(options: &TrainTaggerOptions, run: &Run) -> Result<Option<TaggerEncoder>> {
    let model = match (options.training.method, options.encoder.as_deref()) {
        (Method::Context, model) => model.unwrap_or(Path::new(DEFAULT_ENCODER)),
        (Method::Bilstm, Some(model)) => model,
        (_, Some(_)) => return Err(Error::Usage("--encoder needs --method context or bilstm".into())),
        (_, None) => return Ok(None),
    };
    let refuse = |problem| Err(anlam_io::Error::content(model, problem).into());
    if is_tagger(model) {
        let shared = TaggerEncoder::of_tagger(&Arc::new(tagger_file(model)?), &Around(model, run))?;
        return if shared.is_some() { Ok(shared) } else { refuse("this tagger has no encoder to share") };
    }
    let located = Located::find_whole(model, run)?;
    let (pin, feed) = (located.pin()?, located.feed()?);
    Ok(Some(TaggerEncoder::new(pin, located.folder, feed)))
}

/// Trains a tagger, saves it and returns it.
pub fn train_tagger(options: &TrainTaggerOptions, run: &Run) -> Result<Tagger> {
    let TrainTaggerOptions { files, also, dev, label_map, vectors, leftovers, training, .. } = options;
    training.check()?;
    let inputs: Vec<_> = files
        .iter()
        .chain(also)
        .chain(dev)
        .chain(label_map)
        .chain([vectors])
        .chain(&options.encoder)
        .cloned()
        .collect();
    refuse_model_part(&options.output)?;
    let output = Destination::model(&options.output, &inputs, leftovers.force)?;
    let mut checkpoint = Checkpoint::beside(&output, &inputs, *leftovers, run)?;
    let mut labels = LabelMap::read(label_map.as_deref(), options.encoding.as_deref())?;
    let mut read = |files: &[PathBuf]| read_all(files, &mut labels, options.encoding.as_deref());
    let treebanks = [&files[..]].into_iter().chain(also.chunks(1)).map(&mut read).collect::<Result<_>>()?;
    let dev = &read(dev.as_slice())?;
    labels.check(run)?;
    let restorer = matches!(training.method, Method::Fast | Method::Context)
        .then(crate::text::bundled_restorer)
        .transpose()?;
    let companions =
        Companions { vectors: open_finite(vectors, run)?.quantized(), restorer: restorer.map(Arc::new) };
    let training = Training {
        treebanks,
        dev,
        options: training,
        companions,
        encoder: find_encoder(options, run)?,
        backend: options.backend.open()?,
    };
    let mut tagger = training.run(Some(&mut checkpoint), run)?;
    tagger.card.sources = source_names(files.iter().chain(also));
    tagger.card.settings.insert("vectors".to_owned(), source_name(vectors).into());
    output.write(|file| tagger.write(false, file))?;
    checkpoint.remove();
    Ok(tagger)
}
