//! Reads and writes vectors in anlam's format and in other tools' formats.

mod binary;
mod collector;
mod fasttext;
mod product_quantizer;
mod read;
mod source;
mod spelling;
mod strangers;
#[cfg(test)]
mod tests;
mod text;
mod text_layout;
mod write;

pub use read::{Loaded, ReadOptions, read};
pub use write::{write, write_projector, write_to};

/// A way to store vectors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// anlam's model file, which opens at once and keeps everything
    Anlam,
    /// word2vec binary
    Word2vecBin,
    /// word2vec text, the same as fastText's .vec
    Word2vecText,
    /// GloVe text, which has no header
    Glove,
    /// fastText's .bin, with subwords
    Fasttext,
    /// Tables for the Embedding Projector and TensorBoard
    Projector,
}

impl std::fmt::Display for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Anlam => "anlam",
            Self::Word2vecBin => "word2vec binary",
            Self::Word2vecText => "word2vec text",
            Self::Glove => "GloVe text",
            Self::Fasttext => "fastText binary",
            Self::Projector => "Embedding Projector",
        })
    }
}
