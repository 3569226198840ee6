//! Arrays of numbers that are owned, mapped from a file or compiled in.

use std::fs::File;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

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
}

impl<T: Element> Tensor<T> {
    /// The little-endian numbers in `bytes[range]`, copied only if they are misaligned.
    pub fn from_bytes(bytes: &Bytes, range: Range<usize>) -> Self {
        match bytemuck::try_cast_slice::<u8, T>(&bytes[range.clone()]) {
            Ok(_) => Self(Storage::Shared(bytes.clone(), range)),
            Err(_) => bytemuck::pod_collect_to_vec(&bytes[range]).into(),
        }
    }

    /// The numbers as a vector, copied only if something else holds them too.
    pub fn into_vec(self) -> Vec<T> {
        match self.0 {
            Storage::Owned(values) => Arc::unwrap_or_clone(values),
            Storage::Shared(..) => self.to_vec(),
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
        }
    }
}

impl<T: Element> std::fmt::Debug for Tensor<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?}[{}]", T::DTYPE, self.len())
    }
}
