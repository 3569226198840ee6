//! Static word vectors from an encoder.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Destination, Leftovers, Run};
use anlam_nn::BackendOptions;
use anlam_nn::encoder::{AnyEncoder, Embedder, Pooling};
pub use anlam_vectors::train::distill::{DistillMethod, DistillingOptions, WordParts};
use anlam_vectors::train::distill::{Distilling, Teacher};
use anlam_vectors::{Vectors, source_name};
use serde_json::{Map, Value};

use crate::convert::refuse_foreign_name;
use crate::encoders::Located;
use crate::model_parts::refuse_model_part;
use crate::{Error, Result};

/// Which encoder to distil on which text, how, and where to put the vectors.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DistillOptions {
    /// The teacher: an encoder, an adapter or an ELMo (a folder, or hf:owner/name)
    #[arg(value_name = "ENCODER")]
    pub encoder: PathBuf,
    /// Text files, tables or folders, compressed or not [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The model to write
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// What to do about an earlier run.
    #[command(flatten)]
    pub leftovers: Leftovers,
    /// The encoder's layer: 0 for the embeddings, -1 for the last [default: two thirds up; ELMo: all]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub layer: Option<isize>,
    /// Keep the teacher's pass over the text here, for later runs [default: OUT.lessons, deleted at the end]
    #[arg(long, value_name = "FOLDER")]
    pub cache: Option<PathBuf>,
    /// How to learn.
    #[command(flatten)]
    pub distilling: DistillingOptions,
    /// How to run the encoder.
    #[command(flatten)]
    pub backend: BackendOptions,
    /// How to read the files.
    #[command(flatten)]
    pub input: InputOptions,
}

/// Distils word vectors, saves them and returns them.
pub fn distill(options: &DistillOptions, run: &Run) -> Result<Vectors> {
    let (inputs, backend) = (Inputs::resolve(&options.files)?, options.backend.open()?);
    let located = Located::find(&options.encoder, run)?;
    let files = teacher_files(&located.folder)?;
    let output =
        Destination::model(&options.output, inputs.paths().iter().chain(&files), options.leftovers.force)?;
    refuse_model_part(&options.output)?;
    let beside = || output.scratch_folder().join(source_name(&options.output) + ".lessons");
    let cache = options.cache.clone().unwrap_or_else(beside);
    let encoder = located.open_any(&backend)?;
    refuse_foreign_name(&options.output)?;
    let layer = options.layer.or(usual_layer(&encoder));
    let embedder = encoder.embedder(&backend, layer, Some(Pooling::Mean))?;
    let mut setup = format!("{layer:?} {:?}", options.backend.precision);
    setup.extend(located.feed_name()?);
    if located.adapter.is_some() {
        // An adapter changes every answer, so one answer tells it from any other.
        setup += &format!("{:?}", embedder.texts(&["Bu bir deneme."])?);
    }
    let distilling = Distilling {
        inputs: &inputs,
        input_options: &options.input,
        options: &options.distilling,
        teacher_settings: describe(&options.encoder, &located, layer),
        cache: &cache,
        output: &output,
        leftovers: options.leftovers,
    };
    let distilled = distilling.run(&EncoderTeacher { embedder, files, setup }, run);
    if options.cache.is_none() {
        if distilled.is_ok() && cache.exists() {
            run.note("the lessons are deleted again; --cache FOLDER keeps them for later runs");
        }
        clear_lessons(&cache, distilled.is_ok());
    }
    distilled
}

/// Lessons hold the text's words, so they stay only while a run can still go on from them.
fn clear_lessons(folder: &Path, is_finished: bool) {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path());
    let is_ours =
        |file: &PathBuf| file.extension().is_some_and(|ending| ending == "lesson" || ending == "tmp");
    // Neither failure harms the model, and a folder that still holds something stays.
    files.filter(|file| is_finished && is_ours(file)).for_each(|file| _ = std::fs::remove_file(file));
    let _ = std::fs::remove_dir(folder);
}

/// A transformer's last layers serve the task it was trained for, and say less about words.
fn usual_layer(encoder: &AnyEncoder) -> Option<isize> {
    match encoder {
        AnyEncoder::Transformer(encoder) => Some((2 * encoder.config.layers).div_ceil(3) as isize),
        AnyEncoder::Elmo(_) => None,
    }
}

fn describe(teacher: &Path, located: &Located, layer: Option<isize>) -> Map<String, Value> {
    let name = if teacher.is_dir() { source_name(teacher) } else { teacher.display().to_string() };
    let known = [
        ("teacher", Some(name.into())),
        ("revision", located.commit.clone().map(Value::from)),
        ("layer", layer.map(Value::from)),
    ];
    known.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

/// The files in an encoder's folder, without the vectors and lessons that a user keeps there.
fn teacher_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_ours = |path: &Path| [".anlam", ".lesson"].iter().any(|mark| source_name(path).contains(mark));
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut files = list().map_err(anlam_io::Error::reading(folder))?;
    files.retain(|path| path.is_file() && !is_ours(path));
    files.sort();
    Ok(files)
}

struct EncoderTeacher<'a> {
    embedder: Embedder<'a>,
    files: Vec<PathBuf>,
    setup: String,
}

impl Teacher for EncoderTeacher<'_> {
    type Error = Error;

    fn dim(&self) -> usize {
        self.embedder.text_dim()
    }

    fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn setup(&self) -> &str {
        &self.setup
    }

    fn words(&self, texts: &[&str], words: &[Vec<Range<usize>>]) -> Result<Vec<f32>> {
        Ok(self.embedder.words(texts, words)?)
    }
}
