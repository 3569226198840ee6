//! The model file: safetensors, with a versioned JSON header under the metadata key `anlam`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Bytes, Element, Error, Result, Tensor};

/// The format version that this release writes.
pub const FORMAT_VERSION: u32 = 1;
const HEADER_KEY: &str = "anlam";
const LENGTH_BYTES: usize = size_of::<u64>();
const WIDEST_EMPTY: usize = 1 << 16;
/// Models within models are opened by recursion.
const DEEPEST_NESTING: usize = 32;

#[derive(Serialize, Deserialize)]
struct Envelope<H> {
    format: u32,
    kind: String,
    #[serde(flatten)]
    header: H,
}

/// An open model file. Its tensors are views of the mapped bytes.
pub struct ModelFile {
    path: PathBuf,
    bytes: Bytes,
    data_start: usize,
    tensors: Metadata,
    envelope: Envelope<serde_json::Value>,
    /// How many model files hold this one.
    depth: usize,
}

impl ModelFile {
    /// Whether `bytes` start as a safetensors file does: with a header's length, which is at most 100 MB.
    pub fn recognises(bytes: &[u8]) -> bool {
        matches!(bytes, [_, _, _, ..=5, 0, 0, 0, 0, b'{', ..])
    }

    /// Maps and parses the file at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path, Bytes::open(path)?)
    }

    /// Parses `bytes`; `path` names them in messages.
    pub fn parse(path: &Path, bytes: Bytes) -> Result<Self> {
        let fault = |problem: String| Error::content(path, problem);
        let (length, tensors) = SafeTensors::read_metadata(&bytes).map_err(|error| match error {
            SafeTensorError::HeaderTooSmall
            | SafeTensorError::InvalidHeaderLength
            | SafeTensorError::MetadataIncompleteBuffer => {
                fault("the model is cut short; copy or download it again".into())
            }
            other => fault(format!("the model is damaged: {other}")),
        })?;
        let header = tensors.metadata().as_ref().and_then(|metadata| metadata.get(HEADER_KEY));
        let header = header.ok_or_else(|| fault("a safetensors file, but not an anlam model".into()))?;
        let envelope: Envelope<_> = serde_json::from_str(header)
            .map_err(|error| fault(format!("the model's header is damaged: {error}")))?;
        if envelope.format > FORMAT_VERSION {
            let format = envelope.format;
            return Err(fault(format!("model format {format} is newer than this anlam; upgrade anlam")));
        }
        // A matrix of no rows takes no bytes, however wide it claims to be.
        if tensors
            .tensors()
            .values()
            .flat_map(|info| &info.shape)
            .any(|&side| side > bytes.len().max(WIDEST_EMPTY))
        {
            return Err(fault("the model is damaged: a tensor's shape is larger than the file".into()));
        }
        Ok(Self {
            path: path.to_owned(),
            bytes,
            data_start: LENGTH_BYTES + length,
            tensors,
            envelope,
            depth: 0,
        })
    }

    /// The path that names this file in messages.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the file holds, such as `vectors`.
    pub fn kind(&self) -> &str {
        &self.envelope.kind
    }

    /// The header, if the file holds a model of this `kind`.
    pub fn header<H: DeserializeOwned>(&self, kind: &str) -> Result<H> {
        if self.kind() != kind {
            let problem = format!("the file's kind is '{}', but '{kind}' is needed here", self.kind());
            return Err(Error::content(&self.path, problem));
        }
        H::deserialize(&self.envelope.header).map_err(|error| self.damaged(error))
    }

    /// The shape of the tensor `name`, if there is one.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.tensors.info(name).map(|info| info.shape.as_slice())
    }

    /// The tensor `name`, flattened.
    pub fn tensor<T: Element>(&self, name: &str) -> Result<Tensor<T>> {
        let info = self.tensors.info(name).filter(|info| info.dtype == T::DTYPE);
        let info = info.ok_or_else(|| self.damaged(format!("it has no {} tensor '{name}'", T::DTYPE)))?;
        let (start, end) = info.data_offsets;
        Ok(Tensor::from_bytes(&self.bytes, self.data_start + start..self.data_start + end))
    }

    /// The model file that the byte tensor `name` holds.
    pub fn nested(&self, name: &str) -> Result<Self> {
        if self.depth == DEEPEST_NESTING {
            return Err(
                self.damaged(format!("it holds models within models, more than {DEEPEST_NESTING} deep"))
            );
        }
        let inner = Self::parse(&self.path, Bytes::new(self.tensor::<u8>(name)?))?;
        Ok(Self { depth: self.depth + 1, ..inner })
    }

    /// An error saying that this file's parts do not fit together.
    pub fn damaged(&self, problem: impl std::fmt::Display) -> Error {
        Error::content(&self.path, format!("the model is damaged: {problem}"))
    }
}

/// Collects borrowed tensors and streams them out as one model file.
#[derive(Default)]
pub struct ModelWriter<'a> {
    tensors: Vec<(String, Dtype, Vec<usize>, &'a [u8])>,
}

impl<'a> ModelWriter<'a> {
    /// Adds a tensor of any shape.
    pub fn tensor<T: Element>(&mut self, name: &str, values: &'a [T], shape: &[usize]) {
        self.tensors.push((name.to_owned(), T::DTYPE, shape.to_vec(), bytemuck::cast_slice(values)));
    }

    /// Adds a one-dimensional tensor.
    pub fn array<T: Element>(&mut self, name: &str, values: &'a [T]) {
        self.tensor(name, values, &[values.len()]);
    }

    /// Adds a tensor whose rows have `columns` numbers.
    pub fn matrix<T: Element>(&mut self, name: &str, values: &'a [T], columns: usize) {
        self.tensor(name, values, &[values.len() / columns, columns]);
    }

    /// Writes the file. `header` must serialise to a JSON object.
    pub fn write(self, kind: &str, header: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
        let envelope = Envelope { format: FORMAT_VERSION, kind: kind.to_owned(), header };
        self.write_safetensors((HEADER_KEY, serde_json::to_string(&envelope)?), out)
    }

    /// Writes the tensors with one entry of `metadata`, for other programs to read.
    pub fn write_safetensors(mut self, metadata: (&str, String), out: &mut impl Write) -> io::Result<()> {
        // Safetensors allows no gaps, so widest first is what keeps every tensor aligned.
        self.tensors.sort_by_key(|(_, dtype, ..)| Reverse(dtype.bitsize()));
        let mut end = 0;
        let infos = self.tensors.iter().map(|(name, dtype, shape, data)| {
            let data_offsets = (end, end + data.len());
            end = data_offsets.1;
            (name.clone(), TensorInfo { dtype: *dtype, shape: shape.clone(), data_offsets })
        });
        let metadata = HashMap::from([(metadata.0.to_owned(), metadata.1)]);
        let metadata = Metadata::new(Some(metadata), infos.collect()).map_err(io::Error::other)?;
        let mut json = serde_json::to_vec(&metadata)?;
        json.resize((LENGTH_BYTES + json.len()).next_multiple_of(64) - LENGTH_BYTES, b' ');
        out.write_all(&(json.len() as u64).to_le_bytes())?;
        out.write_all(&json)?;
        self.tensors.iter().try_for_each(|(.., data)| out.write_all(data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn sample() -> Vec<u8> {
        let mut writer = ModelWriter::default();
        writer.array("text", b"abc");
        writer.matrix("rows", &[1f32, 2.0, 3.0, 4.0], 2);
        let mut bytes = Vec::new();
        writer.write("sample", &json!({"answer": 42}), &mut bytes).unwrap();
        bytes
    }

    fn parse(bytes: &[u8]) -> Result<ModelFile> {
        ModelFile::parse(Path::new("m"), Bytes::new(bytes.to_vec()))
    }

    #[test]
    fn tensors_and_header_come_back() {
        let file = parse(&sample()).unwrap();
        assert_eq!(file.header::<Value>("sample").unwrap(), json!({"answer": 42}));
        assert_eq!(*file.tensor::<f32>("rows").unwrap(), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(file.shape("rows"), Some(&[2, 2][..]));
        assert!(file.tensor::<u8>("rows").is_err());
        assert!(file.header::<Value>("other").is_err());
    }

    #[test]
    fn every_truncation_is_called_cut_short() {
        let bytes = sample();
        for length in 0..bytes.len() {
            let message = parse(&bytes[..length]).err().unwrap().to_string();
            assert!(message.contains("cut short"), "{length}: {message}");
        }
    }

    #[test]
    fn a_newer_format_asks_for_an_upgrade() {
        let mut bytes = sample();
        let at = memchr::memmem::find(&bytes, br#"format\":1"#).unwrap();
        bytes[at + 9] = b'9';
        assert!(parse(&bytes).err().unwrap().to_string().contains("upgrade"));
    }
}
