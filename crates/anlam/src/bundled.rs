//! Models that are compiled into the library.

use std::path::Path;

use anlam_io::{Bytes, ModelFile};

use crate::BUNDLED_VECTORS;
use crate::classify::BUNDLED_OFFENSIVE;
use crate::tagging::{BUNDLED_ENTITIES, BUNDLED_TAGGER};

/// The names of the models that come with anlam.
pub const BUNDLED_MODELS: [&str; 4] = [BUNDLED_VECTORS, BUNDLED_TAGGER, BUNDLED_ENTITIES, BUNDLED_OFFENSIVE];

/// Bytes on a cache line's boundary, as those of a mapped file are, so that no tensor has to be copied.
#[repr(align(64))]
pub(crate) struct Aligned<T: ?Sized>(pub T);

pub(crate) fn open(name: &str, bytes: &'static Aligned<[u8]>) -> anlam_io::Result<ModelFile> {
    ModelFile::parse(Path::new(name), Bytes::new(&bytes.0))
}

/// Opens the file `$name` of `models/`. Each use embeds a copy, so use it once for each model.
macro_rules! bundled {
    ($name:literal) => {{
        use $crate::bundled::{Aligned, open};
        static BYTES: &Aligned<[u8]> =
            &Aligned(*include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/models/", $name)));
        open($name, BYTES)
    }};
}
pub(crate) use bundled;
