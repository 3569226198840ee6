//! The tensors of a checkpoint, mapped from safetensors or from PyTorch's own format.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anlam_io::Bytes;
use half::slice::HalfFloatSliceExt;
use safetensors::Dtype;
use safetensors::tensor::TensorInfo;
use serde_json::{Map, Value};

use super::family::plain_name;
use super::json::Settings;
use crate::{Error, Floats, Result, Source, Stored};

/// Where a tensor lies in its file.
pub(super) struct Place {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// In numbers, if they are not in the usual order.
    pub strides: Option<Vec<usize>>,
    pub bytes: Range<usize>,
}

/// Tensors by their plain names.
pub(super) struct Tensors {
    files: Vec<(PathBuf, Bytes)>,
    places: BTreeMap<String, (usize, Place)>,
}

impl Tensors {
    /// Opens the first of the files `names` that `folder` holds, whole or in shards.
    pub fn open(folder: &Path, names: [&str; 2]) -> Result<Self> {
        for name in names {
            let index = folder.join(format!("{name}.index.json"));
            if folder.join(name).exists() {
                return Self::read([folder.join(name)]);
            } else if index.exists() {
                let shards: BTreeMap<String, PathBuf> =
                    Settings::read(index)?.or(&["weight_map"], BTreeMap::new())?;
                let shards: BTreeSet<_> =
                    shards.values().map(|shard| folder.join(shard.file_name().unwrap_or_default())).collect();
                if !shards.is_empty() {
                    return Self::read(shards);
                }
            }
        }
        Err(Error::content(folder, format_args!("this folder holds neither {} nor {}", names[0], names[1])))
    }

    pub fn read(paths: impl IntoIterator<Item = PathBuf>) -> Result<Self> {
        let mut tensors = Self { files: Vec::new(), places: BTreeMap::new() };
        for path in paths {
            let bytes = Bytes::open(&path)?;
            if bytes.starts_with(b"version https://git-lfs") {
                return Err(Error::content(
                    &path,
                    "this is a Git LFS pointer, not the weights; run `git lfs pull`",
                ));
            }
            let is_pickle = path.extension().is_some_and(|ending| ending == "bin" || ending == "pkl");
            let places = if is_pickle { super::pickle::places(&bytes) } else { safetensors_places(&bytes) };
            let mut places = places.map_err(|why| {
                Error::content(&path, format_args!("the file is damaged or cut short: {why}"))
            })?;
            places.sort_by_key(|(_, place)| place.bytes.start);
            for (name, place) in places {
                if place.bytes.end > bytes.len() {
                    return Err(Error::tensor(&path, &name, "is cut short; copy or download the file again"));
                }
                tensors.places.insert(plain_name(&name), (tensors.files.len(), place));
            }
            tensors.files.push((path, bytes));
        }
        Ok(tensors)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(String::as_str)
    }
}

/// The library's own reader refuses a file that is cut short without saying which tensor is.
fn safetensors_places(bytes: &[u8]) -> Result<Vec<(String, Place)>, String> {
    let (length, rest) = bytes.split_first_chunk().ok_or("it has no header")?;
    let header = rest.get(..u64::from_le_bytes(*length) as usize).ok_or("its header is incomplete")?;
    let mut entries: Map<String, Value> =
        serde_json::from_slice(header).map_err(|error| error.to_string())?;
    entries.remove("__metadata__");
    let place = |(name, entry): (String, Value)| {
        let TensorInfo { dtype, shape, data_offsets } =
            serde_json::from_value(entry).map_err(|error| format!("{name}: {error}"))?;
        let [start, end] =
            [data_offsets.0, data_offsets.1].map(|offset| offset.saturating_add(length.len() + header.len()));
        Ok((name, Place { dtype, shape, strides: None, bytes: start..end }))
    };
    entries.into_iter().map(place).collect()
}

impl Source for Tensors {
    fn path(&self, name: &str) -> &Path {
        &self.files[self.places.get(name).map_or(0, |(file, _)| *file)].0
    }

    fn tensor(&self, name: &str) -> Result<Option<Stored>> {
        let Some((file, Place { dtype, shape, strides, bytes: range })) = self.places.get(name) else {
            return Ok(None);
        };
        let (path, bytes) = &self.files[*file];
        let unfit = || {
            Error::tensor(path, name, format_args!("has too few or too many bytes for its shape {shape:?}"))
        };
        let raw = bytes
            .get(range.clone())
            .filter(|raw| (8 * raw.len()).is_multiple_of(dtype.bitsize()))
            .ok_or_else(unfit)?;
        let mut values: Floats = match dtype {
            Dtype::F32 => Floats::from_bytes(bytes, range.clone()),
            Dtype::F16 => bytemuck::pod_collect_to_vec::<_, half::f16>(raw).to_f32_vec().into(),
            Dtype::BF16 => bytemuck::pod_collect_to_vec::<_, half::bf16>(raw).to_f32_vec().into(),
            other => {
                return Err(Error::tensor(
                    path,
                    name,
                    format_args!("holds {other} numbers, which are not supported"),
                ));
            }
        };
        let count = shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size));
        let count = count
            // No weight is empty, and an empty tensor could claim any number of rows.
            .filter(|&count| {
                count > 0 && (count == values.size() || strides.is_some() && count < values.size())
            })
            .ok_or_else(unfit)?;
        if let Some(strides) = strides {
            let offset = |index| {
                shape
                    .iter()
                    .zip(strides)
                    .rev()
                    .fold((index, 0), |(rest, sum), (size, stride)| (rest / size, sum + rest % size * stride))
                    .1
            };
            let gathered: Option<Vec<f32>> =
                (0..count).map(|index| values.get(offset(index)).copied()).collect();
            values = gathered.ok_or_else(unfit)?.into();
        }
        Ok(Some(Stored { shape: shape.clone(), values }))
    }
}
