//! Arrays of numbers that are owned, mapped from a file or compiled in.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anlam_kernels::MappedFile;
use bytemuck::Pod;
use safetensors::Dtype;

use crate::{Error, Result};

/// The bytes of a whole file, cheap to clone.
#[derive(Clone)]
pub struct Bytes(Arc<dyn Deref<Target = [u8]> + Send + Sync>);

impl Bytes {
    /// Wraps anything that holds bytes, such as a `Vec<u8>` or a `&'static [u8]`.
    pub fn new(bytes: impl Deref<Target = [u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(bytes))
    }

    /// Maps the file at `path`. A pipe, which cannot be mapped, is read.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut file = File::open(path)?;
            if file.metadata()?.is_file() {
                return MappedFile::new(&file).map(Self::new);
            }
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map(|_| Self::new(bytes))
        };
        open().map_err(Error::reading(path))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// A number type that a model file can hold.
pub trait Element: Pod + Send + Sync {
    /// Its name in safetensors.
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($number:ty => $dtype:ident),*) => {
        $(impl Element for $number { const DTYPE: Dtype = Dtype::$dtype; })*
    };
}
elements!(u8 => U8, i8 => I8, u16 => U16, u32 => U32, u64 => U64, f32 => F32);

/// A flat, immutable array, cheap to clone.
#[derive(Clone)]
pub struct Tensor<T>(Storage<T>);

#[derive(Clone)]
enum Storage<T> {
    Owned(Arc<Vec<T>>),
    Shared(Bytes, Range<usize>),
    /// Copied when all of it is first needed at once.
    Misaligned(Bytes, Range<usize>, Arc<OnceLock<Vec<T>>>),
}

impl<T: Element> Tensor<T> {
    /// The little-endian numbers in `bytes[range]`, copied only if they are misaligned.
    pub fn from_bytes(bytes: &Bytes, range: Range<usize>) -> Self {
        match bytemuck::try_cast_slice::<u8, T>(&bytes[range.clone()]) {
            Ok(_) => Self(Storage::Shared(bytes.clone(), range)),
            Err(_) => Self(Storage::Misaligned(bytes.clone(), range, Arc::default())),
        }
    }

    /// How many numbers it has. Unlike `len`, this never copies them.
    pub fn size(&self) -> usize {
        match &self.0 {
            Storage::Owned(values) => values.len(),
            Storage::Shared(_, range) | Storage::Misaligned(_, range, _) => {
                range.len().div_ceil(size_of::<T>())
            }
        }
    }

    /// Some of the numbers. Of misaligned ones, only these are copied, and the copy is not kept.
    #[inline]
    pub fn part(&self, part: Range<usize>) -> Cow<'_, [T]> {
        match &self.0 {
            Storage::Misaligned(bytes, range, _) => {
                let part = part.start * size_of::<T>()..range.len().min(part.end * size_of::<T>());
                bytemuck::pod_collect_to_vec(&bytes[range.clone()][part]).into()
            }
            _ => self[part].into(),
        }
    }

    /// The numbers as a vector, copied only if something else holds them too.
    pub fn into_vec(self) -> Vec<T> {
        match self.0 {
            Storage::Owned(values) => Arc::unwrap_or_clone(values),
            _ => self.part(0..self.size()).into_owned(),
        }
    }
}

impl<T> From<Vec<T>> for Tensor<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Owned(Arc::new(values)))
    }
}

impl<T: Element> Deref for Tensor<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Owned(values) => values,
            Storage::Shared(bytes, range) => bytemuck::cast_slice(&bytes[range.clone()]),
            Storage::Misaligned(.., copy) => copy.get_or_init(|| self.part(0..self.size()).into_owned()),
        }
    }
}

impl<T: Element> std::fmt::Debug for Tensor<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?}[{}]", T::DTYPE, self.size())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_at_any_alignment() {
        for offset in 0..4 {
            let bytes =
                Bytes::new([&vec![0u8; offset][..], bytemuck::cast_slice(&[1.0f32, 2.0, 3.0])].concat());
            let tensor = Tensor::<f32>::from_bytes(&bytes, offset..offset + 12);
            assert_eq!((tensor.size(), &*tensor.part(1..2), &*tensor), (3, &[2.0][..], &[1.0, 2.0, 3.0][..]));
            assert_eq!(tensor.into_vec(), [1.0, 2.0, 3.0]);
        }
    }
}
