//! Jobs for encoders: embedding, filling masks, describing and merging.

mod embed;
mod info;
mod locate;
pub(crate) mod turkishbertweet;
mod vector_output;

use std::path::{Path, PathBuf};

use anlam_io::{NewFolder, Run};
use anlam_nn::encoder::{AnyEncoder, Filler, Purpose, Setup, is_model_file};
use anlam_nn::{Backend, BackendOptions};

use crate::Result;
use crate::convert::ConvertOptions;
pub use embed::{EmbedOptions, Level, TextEmbedder, average, embed};
pub use info::EncoderInfo;
pub(crate) use info::parameters;
pub use locate::{DEFAULT_ENCODER, Located, is_encoder};

/// A text with gaps, and the model to fill them.
#[derive(Debug, Clone, clap::Args)]
pub struct FillMaskOptions {
    /// The text, with [MASK] in each gap
    #[allow(rustdoc::broken_intra_doc_links)]
    pub text: String,
    /// A masked language model: a folder, or hf:owner/name
    #[arg(short, long)]
    pub model: PathBuf,
    /// How many tokens to list for each gap
    #[arg(short, value_name = "N", default_value_t = 5)]
    pub k: usize,
    /// How to run it.
    #[command(flatten)]
    pub backend: BackendOptions,
}

/// The likeliest tokens for each gap of a text.
pub fn fill_mask(options: &FillMaskOptions, run: &Run) -> Result<Vec<Vec<Filler>>> {
    let backend = options.backend.open()?;
    let setup = Setup { purpose: Purpose::MaskedTokens, ..Setup::default() };
    let encoder = Located::find(&options.model, run)?.open(setup, &backend)?;
    Ok(encoder.fill_masks(&backend, &options.text, options.k)?)
}

/// Opens all of a model, its own head included, without readying it to run or to be fed.
fn open_whole(located: &Located) -> Result<AnyEncoder> {
    let setup = Setup { purpose: located.purpose()?, adapter: located.adapter.as_ref(), ..Setup::default() };
    Ok(AnyEncoder::open(&located.folder, setup, &Backend::plain_cpu())?)
}

pub(crate) fn describe_encoder(model: &Path, run: &Run) -> Result<EncoderInfo> {
    let located = Located::find(model, run)?;
    Ok(EncoderInfo::of(&located, &open_whole(&located)?))
}

/// Writes an encoder as a folder of safetensors. An adapter is merged into its base, and brings its head.
pub fn convert_encoder(options: &ConvertOptions, run: &Run) -> Result<EncoderInfo> {
    options.refuse_for("encoders")?;
    let located = Located::find(&options.input, run)?;
    let encoder = open_whole(&located)?;
    let info = EncoderInfo::of(&located, &encoder);
    run.guarded(|| {
        let folder = NewFolder::create(
            &options.output,
            &[&options.input, &located.folder],
            options.force,
            is_model_file,
        )?;
        match encoder {
            AnyEncoder::Transformer(mut encoder) => {
                located.feed_name()?.inspect(|name| encoder.name_feed(name));
                encoder.save(&folder)?;
            }
            AnyEncoder::Elmo(elmo) => elmo.save(&folder)?,
        }
        folder.commit()?;
        Ok(info)
    })
}
