//! A tagger's file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anlam_io::{ModelFile, ModelWriter};
use anlam_nn::encoder::{Adapter, Feed};
use anlam_nn::{Backend, Builder, SavedWeights, WeightsToSave};
use anlam_text::diacritics::Restorer;
use anlam_vectors::{Card, Vectors};
use hashbrown::HashSet;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::inventory::{Inventory, MOST_TAGS};
use crate::lexicon::Lexicon;
use crate::meaning::{EncoderPin, Meanings, TaggerEncoder};
use crate::network::Shape;
use crate::sentence::split_features;
use crate::tagger::Knowledge;
use crate::{Result, Tagger};

/// The kind of a tagger's model file.
pub const KIND: &str = "tagger";
const LARGEST_SIZE: usize = 1 << 14;
const COMPANIONS: [&str; 2] = ["vectors", "diacritics"];
const LEXICONS: [&str; 3] = ["facts", "word.features", "options.features"];

/// The other models that a tagger reads words with. Its file holds copies, so that it never changes with them.
#[derive(Clone)]
pub struct Companions {
    /// The word vectors.
    pub vectors: Vectors,
    /// Restores the letters of sentences that were typed without Turkish ones.
    pub restorer: Option<Arc<Restorer>>,
}

impl Companions {
    fn files(&self) -> io::Result<[Vec<u8>; 2]> {
        let (mut vectors, mut restorer) = (Vec::new(), Vec::new());
        self.vectors.write(&mut vectors)?;
        self.restorer.iter().try_for_each(|model| model.write(&mut restorer))?;
        Ok([vectors, restorer])
    }

    /// A hash of everything in them.
    pub fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.files().unwrap_or_default().concat())
    }
}

#[derive(Serialize, Deserialize)]
struct Header<C, S, I> {
    #[serde(flatten)]
    card: C,
    shape: S,
    inventory: I,
    /// In a bundled tagger, which has no copies: the fingerprint of the bundled companions.
    pinned: Option<u64>,
    encoder: Option<EncoderPin>,
}

/// What is wrong with sizes that were read from a file. The limits keep products of them from overflowing.
fn check_sizes(shape: &Shape, inventory: &Inventory) -> Result<(), &'static str> {
    let Shape { feature_dim, word_dim, hidden, layers, window, tag_dim, option_dim, .. } = *shape;
    let features = inventory.tags.iter().flat_map(|tag| split_features(&tag.1)).collect::<HashSet<_>>();
    let sizes = [feature_dim, word_dim, hidden, layers, window, tag_dim, option_dim, features.len()];
    if sizes.iter().any(|&size| size > LARGEST_SIZE) || inventory.tags.len() > MOST_TAGS {
        return Err("one of its sizes is far too large");
    }
    Ok(())
}

/// Finds what a tagger's file names and does not hold.
pub trait Surroundings {
    /// Why something could not be found.
    type Error: From<anlam_io::Error> + From<anlam_vectors::Error> + From<anlam_nn::Error>;

    /// The companions of the bundled taggers.
    fn bundled(&self) -> Result<Companions, Self::Error>;

    /// The folder of an encoder, and its feed if the tagger needs it.
    fn encoder(&self, pin: &EncoderPin) -> Result<(PathBuf, Option<Feed>), Self::Error>;
}

impl TaggerEncoder {
    /// The encoder of the tagger in `file`, as that tagger tuned it.
    pub fn of_tagger<S: Surroundings>(
        file: &Arc<ModelFile>,
        surroundings: &S,
    ) -> Result<Option<Self>, S::Error> {
        let Some(pin) = file.header::<Header<Map<String, Value>, IgnoredAny, IgnoredAny>>(KIND)?.encoder
        else {
            return Ok(None);
        };
        let adapter = pin.lora.clone().map(|settings| Adapter::within(settings, SavedWeights(file.clone())));
        let (folder, feed) = surroundings.encoder(&pin)?;
        Ok(Some(Self { pin, folder, feed, adapter }))
    }
}

impl Tagger {
    /// The tagger in `file`.
    pub fn from_file<S: Surroundings>(
        file: ModelFile,
        backend: Backend,
        surroundings: &S,
    ) -> Result<Self, S::Error> {
        let file = &Arc::new(file);
        let Header::<Card, Shape, Inventory> { card, shape, inventory, pinned, encoder } =
            file.header(KIND)?;
        check_sizes(&shape, &inventory).map_err(|why| file.damaged(why))?;
        let encoder = if encoder.is_some() { TaggerEncoder::of_tagger(file, surroundings)? } else { None };
        let meanings = encoder
            .map(|encoder| Meanings::open(&encoder, shape.decoder.is_some(), false, 0, &backend))
            .transpose()?;
        let companions = match pinned {
            Some(_) => surroundings.bundled()?,
            None => {
                let restorer = file
                    .shape(COMPANIONS[1])
                    .map(|_| Restorer::from_file(&file.nested(COMPANIONS[1])?))
                    .transpose()?;
                Companions {
                    vectors: Vectors::from_file(&file.nested(COMPANIONS[0])?)?,
                    restorer: restorer.map(Into::into),
                }
            }
        };
        let [facts, word_features, option_features] = LEXICONS.map(|name| Lexicon::read(file, name));
        let knowledge = Knowledge {
            inventory,
            facts: facts?,
            word_features: word_features?,
            option_features: option_features?,
        };
        Ok(Self::new(
            Builder::reading(&SavedWeights(file.clone())),
            card,
            shape,
            knowledge,
            (companions, meanings),
            backend,
        )?)
    }

    /// The fingerprint of the companions that the tagger in `file` needs, if it has no copies.
    pub fn pin(file: &ModelFile) -> Result<Option<u64>> {
        Ok(file.header::<Header<Card, Shape, Inventory>>(KIND)?.pinned)
    }

    /// Writes the model file; for a tagger that is to be bundled, with its companions `pinned` rather than copied.
    pub fn write(&self, pinned: bool, out: &mut impl Write) -> io::Result<()> {
        let weights = WeightsToSave::new(&self.weights())?;
        let copies = if pinned { Default::default() } else { self.companions.files()? };
        let mut writer = ModelWriter::default();
        COMPANIONS
            .iter()
            .zip(&copies)
            .filter(|(_, copy)| !copy.is_empty())
            .for_each(|(name, copy)| writer.array(name, copy));
        weights.write(&mut writer);
        let Knowledge { inventory, facts, word_features, option_features } = &self.knowledge;
        LEXICONS
            .iter()
            .zip([facts, word_features, option_features])
            .for_each(|(name, lexicon)| lexicon.write(name, &mut writer));
        writer.write(
            KIND,
            &Header {
                card: &self.card,
                shape: &self.shape,
                inventory,
                pinned: pinned.then(|| self.companions.fingerprint()),
                encoder: self.encoder().cloned(),
            },
            out,
        )
    }
}
