//! The four compression formats: told by content when reading, by name when writing.

use std::io::{self, BufRead, Read};
use std::path::Path;

use liblzma::stream::{CONCATENATED, Stream};

/// What `zstd --long=31` writes.
const LARGEST_ZSTD_WINDOW_LOG: u32 = 31;
/// Above the 1.5 GiB of the largest dictionary that `xz` writes.
const LARGEST_XZ_MEMORY: u64 = 2 << 30;
// Levels that keep up with the jobs that write much text.
const GZIP_LEVEL: u32 = 3;
const ZSTD_LEVEL: i32 = 3;
const XZ_LEVEL: u32 = 1;

/// A compression format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
    /// `.xz`
    Xz,
    /// `.bz2`
    Bzip2,
}

impl Compression {
    /// The format that the extension of `path` asks for.
    pub fn named_by(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "gz" | "gzip" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            "xz" => Some(Self::Xz),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// `bytes` as one whole stream. Streams can be made in parallel and joined into one valid file.
    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut encoder: Box<dyn Read> = match self {
            Self::Gzip => {
                Box::new(flate2::bufread::GzEncoder::new(bytes, flate2::Compression::new(GZIP_LEVEL)))
            }
            Self::Xz => Box::new(liblzma::bufread::XzEncoder::new(bytes, XZ_LEVEL)),
            Self::Bzip2 => Box::new(bzip2::bufread::BzEncoder::new(bytes, bzip2::Compression::best())),
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
                compressor.include_checksum(true)?;
                return compressor.compress(bytes);
            }
        };
        let mut compressed = Vec::new();
        encoder.read_to_end(&mut compressed)?;
        Ok(compressed)
    }

    /// The format of a file that starts with `head`.
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a skippable frame, which pzstd starts with.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // Text can start with "BZh" too, so the mark of the first block or of the end must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] => {
                (rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90")).then_some(Self::Bzip2)
            }
            _ => None,
        }
    }

    /// Reads every stream of `compressed`, one after another.
    pub(crate) fn decoder(
        self,
        compressed: impl BufRead + Send + 'static,
    ) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            Self::Xz => {
                let stream = Stream::new_stream_decoder(LARGEST_XZ_MEMORY, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(compressed, stream))
            }
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(compressed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(compressed)?;
                decoder.window_log_max(LARGEST_ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }
}
