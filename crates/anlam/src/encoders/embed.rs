//! A vector for each text, or for each word in its text.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anlam_io::Run;
use anlam_io::input::TextBlock;
use anlam_nn::encoder::{AnyEncoder, Pooling};
use anlam_nn::{Backend, BackendOptions};
use anlam_vectors::Vectors;
use anlam_vectors::documents::Documents;

use super::vector_output::{Embedded, VectorOutput, adds_columns, write_columns};
use super::{Located, is_encoder};
use crate::documents::{is_documents, open_documents};
use crate::text::RowOptions;
use crate::{BUNDLED_VECTORS, Error, Result, open_vectors};

/// Enough text to keep several threads busy, and little enough that its vectors are soon written.
const BLOCK_BYTES: usize = 32 << 10;

/// What gets a vector.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    /// Each line, or each row of a table
    #[default]
    Text,
    /// Each token that `anlam tokenize` finds
    Word,
}

/// What to embed, and with what.
#[derive(Debug, Clone, clap::Args)]
#[command(mut_arg("output", |output| output.help("A .npy file, a .jsonl file or a table to write [default: JSON Lines on standard output]")))]
pub struct EmbedOptions {
    /// The texts and the output.
    #[command(flatten)]
    pub rows: RowOptions,
    /// An encoder or adapter (a folder, or hf:owner/name), paragraph vectors or word vectors
    #[arg(short, long, default_value = BUNDLED_VECTORS)]
    pub model: PathBuf,
    /// What gets a vector
    #[arg(long, value_enum, default_value_t)]
    pub level: Level,
    /// How an encoder's tokens become one vector [default: a sentence-transformers model's own way, else mean]
    #[arg(long, value_enum)]
    pub pooling: Option<Pooling>,
    /// The encoder's layer: 0 for the embeddings, -1 for the last [default: -1; for an ELMo, the mean of all]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub layer: Option<isize>,
    /// How to run an encoder.
    #[command(flatten)]
    pub backend: BackendOptions,
}

/// Any model that gives texts vectors, opened.
pub struct TextEmbedder {
    model: Model,
    level: Level,
    dim: usize,
}

enum Model {
    Words(Box<Vectors>),
    Documents(Box<Documents>),
    Encoder { encoder: AnyEncoder, backend: Backend, layer: Option<isize>, pooling: Option<Pooling> },
}

impl From<Vectors> for TextEmbedder {
    fn from(vectors: Vectors) -> Self {
        Self { dim: vectors.dim(), model: Model::Words(vectors.into()), level: Level::Text }
    }
}

impl TextEmbedder {
    /// Opens the model that `options` name.
    pub fn open(options: &EmbedOptions, run: &Run) -> Result<Self> {
        let (backend, &EmbedOptions { level, layer, .. }) = (options.backend.open()?, options);
        if is_encoder(&options.model) {
            let encoder = Located::find(&options.model, run)?.open_any(&backend)?;
            // A word's vector is never a sentence model's own output, so that model's settings are not read.
            let pooling = options.pooling.or((level == Level::Word).then_some(Pooling::Mean));
            let dim = encoder.embedder(&backend, layer, pooling)?.text_dim();
            return Ok(Self { model: Model::Encoder { encoder, backend, layer, pooling }, level, dim });
        }
        if layer.is_some() || options.pooling.is_some_and(|pooling| pooling != Pooling::Mean) {
            return Err(Error::Usage(
                "--layer and --pooling need an encoder; word vectors are averaged".into(),
            ));
        } else if !is_documents(&options.model) {
            return Ok(Self { level, ..open_vectors(&options.model, run)?.into() });
        } else if level == Level::Word {
            return Err(Error::Usage("paragraph vectors are for whole texts; leave out --level".into()));
        }
        let documents = open_documents(&options.model)?;
        Ok(Self { dim: documents.dim(), model: Model::Documents(documents.into()), level })
    }

    /// The length of a vector.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// A vector for each text or, at the level of words, for each of its tokens, end to end.
    pub fn apply(&self, texts: &[&str]) -> Result<Vec<f32>> {
        self.embed(texts, self.words(texts).as_deref())
    }

    /// The bytes of each text's words, if it is they that get vectors.
    fn words(&self, texts: &[&str]) -> Option<Vec<Vec<Range<usize>>>> {
        let spans = |text: &&str| anlam_text::tokens(text).map(|token| token.start..token.end).collect();
        (self.level == Level::Word).then(|| texts.iter().map(spans).collect())
    }

    fn embed(&self, texts: &[&str], words: Option<&[Vec<Range<usize>>]>) -> Result<Vec<f32>> {
        match &self.model {
            Model::Words(vectors) => Ok(average(vectors, texts, words)),
            Model::Documents(documents) => Ok(documents.embed(texts)?),
            Model::Encoder { encoder, backend, layer, pooling } => {
                let embedder = encoder.embedder(backend, *layer, *pooling)?;
                Ok(words.map_or_else(|| embedder.texts(texts), |words| embedder.words(texts, words))?)
            }
        }
    }
}

/// Writes the vectors to the output file, or to `out` if there is none, and returns their number and length.
pub fn embed(options: &EmbedOptions, run: &Run, out: &mut (impl Write + Send)) -> Result<[usize; 2]> {
    let inputs = options.rows.inputs([&options.model])?.with_block_bytes(BLOCK_BYTES);
    let output = (!adds_columns(options)?).then(|| VectorOutput::check(options, &inputs)).transpose()?;
    let embedder = TextEmbedder::open(options, run)?;
    let dim = embedder.dim();
    let (count, zeros) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let embed = |texts: &[&str], words: Option<&[Vec<Range<usize>>]>| {
        let vectors = embedder.embed(texts, words)?;
        count.fetch_add(vectors.len() / dim, Relaxed);
        zeros.fetch_add(
            vectors.chunks_exact(dim).filter(|vector| vector.iter().all(|&value| value == 0.0)).count(),
            Relaxed,
        );
        Ok(vectors)
    };
    if let Some(output) = output {
        let embed_block = |block: &TextBlock| -> Result<_> {
            let texts: Vec<_> = block.records().collect();
            let words = embedder.words(&texts);
            let vectors = embed(&texts, words.as_deref())?;
            Ok(output.render(Embedded {
                first_row: block.first_record() + 1,
                texts: &texts,
                words: words.as_deref(),
                vectors,
                dim,
            }))
        };
        output.write(dim, run, out, |write| {
            inputs.map_blocks(&options.rows.input, run, "embedding", embed_block, |block| write(block?))
        })?;
    } else {
        write_columns(&options.rows, inputs, dim, run, out, |texts| embed(texts, None))?;
    }
    let (count, zeros) = (count.into_inner(), zeros.into_inner());
    if zeros > 0 {
        run.note(format_args!(
            "{zeros} of {count} vectors are zeros, because the model knows nothing in them"
        ));
    }
    Ok([count, dim])
}

/// Each word's static vector, or for each text the mean of its words' at unit length, as fastText has it.
pub fn average(vectors: &Vectors, texts: &[&str], words: Option<&[Vec<Range<usize>>]>) -> Vec<f32> {
    let mut rows = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        let zeros = || vec![0.0; vectors.dim()];
        if let Some(words) = words {
            rows.extend(
                words[index]
                    .iter()
                    .flat_map(|word| vectors.any_vector(&text[word.clone()]).unwrap_or_else(zeros)),
            );
            continue;
        }
        let (mut sum, mut count) = (zeros(), 0.0f32);
        vectors.card.preprocessing.for_each_token(text, |token| {
            let Some(vector) = vectors.any_vector(token) else { return };
            let length = anlam_kernels::norm(&vector);
            if length > 0.0 {
                anlam_kernels::add_scaled(&mut sum, length.recip(), &vector);
                count += 1.0;
            }
        });
        rows.extend(sum.into_iter().map(|value| value / count.max(1.0)));
    }
    rows
}
