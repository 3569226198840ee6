//! What an encoder says of each word in its sentence.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};

use anlam_nn::encoder::elmo::Elmo;
use anlam_nn::encoder::{Adapter, AnyEncoder, Batch, Feed, LoraSettings, Pin, Setup, Tuning};
use anlam_nn::ops::{self, Bags};
use anlam_nn::{Backend, Floats, Matrix, Pass, Result, Weight};
use anlam_text::visible_spelling;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::spelling::Role;

/// The encoder that a tagger was trained on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EncoderPin {
    /// Which one it is.
    #[serde(flatten)]
    pub base: Pin,
    /// The adapter that the tagger's file holds, if the encoder was tuned.
    pub(crate) lora: Option<LoraSettings>,
    /// Whether the tagger learned from words that were rewritten as the encoder's makers did.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_fed: bool,
}

/// An encoder on this machine, with what a tagger has learned over it.
pub struct TaggerEncoder {
    /// Which encoder it is.
    pub pin: EncoderPin,
    /// Where its files are.
    pub folder: PathBuf,
    pub(crate) feed: Option<Feed>,
    pub(crate) adapter: Option<Adapter>,
}

impl TaggerEncoder {
    /// An encoder as it was published.
    pub fn new(base: Pin, folder: PathBuf, feed: Option<Feed>) -> Self {
        Self { pin: EncoderPin { base, lora: None, is_fed: feed.is_some() }, folder, feed, adapter: None }
    }

    /// Whether a new adapter can be trained over it.
    pub(crate) fn is_tunable(&self) -> bool {
        self.adapter.is_none() && !Elmo::is_in(&self.folder)
    }
}

/// A sentence's words.
pub(crate) type Forms<'a> = Vec<(&'a str, Role)>;

pub(crate) struct Meanings {
    encoder: AnyEncoder,
    pub pin: EncoderPin,
    /// A transformer's layers that are averaged into each part of a word's meaning.
    groups: Vec<Range<usize>>,
    sums_pieces: bool,
    /// While the encoder is frozen in training, each sentence is encoded once.
    cache: RwLock<Option<HashMap<u64, Floats>>>,
}

impl Meanings {
    /// With `keeps_adapter`, the adapter stays apart so that it can be saved; a new one is made if `tunes`.
    /// The paper's model `sums_pieces` of the last layer. The other averages them, over the middle third of the
    /// layers, which knows most about form, and over the last.
    pub fn open(
        source: &TaggerEncoder,
        sums_pieces: bool,
        keeps_adapter: bool,
        seed: u64,
        backend: &Backend,
    ) -> Result<Self> {
        let mut pin = source.pin.clone();
        let tuning = pin.lora.clone().filter(|_| keeps_adapter).map_or(Tuning::Frozen, Tuning::Lora);
        let (adapter, feed) = (source.adapter.as_ref(), source.feed.clone());
        let setup = Setup { tuning, adapter, seed, feed, ..Setup::default() };
        let encoder = AnyEncoder::open(&source.folder, setup, backend)?;
        pin.base = pin.base.checked(encoder.sample(), &source.folder)?;
        let groups = match &encoder {
            AnyEncoder::Elmo(_) => Vec::new(),
            AnyEncoder::Transformer(encoder) => groups(encoder.config.layers, sums_pieces),
        };
        Ok(Self { encoder, pin, groups, sums_pieces, cache: RwLock::default() })
    }

    pub fn dim(&self) -> usize {
        self.mixed_layers().unwrap_or(self.groups.len()) * self.encoder.dim()
    }

    /// The number of an ELMo's layers, whose mix the tagger learns.
    pub fn mixed_layers(&self) -> Option<usize> {
        match &self.encoder {
            AnyEncoder::Elmo(elmo) => Some(elmo.shape.layers + 1),
            AnyEncoder::Transformer(_) => None,
        }
    }

    /// The weights of an adapter that is not merged.
    pub fn adapter_weights(&self) -> Vec<Weight> {
        match &self.encoder {
            AnyEncoder::Elmo(_) => Vec::new(),
            AnyEncoder::Transformer(encoder) => encoder.adapter_weights().cloned().collect(),
        }
    }

    pub fn set_frozen(&self, is_frozen: bool) {
        let mut cache = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        *cache = is_frozen.then(|| cache.take().unwrap_or_default());
    }

    /// A row for each word of `sentences`.
    pub fn of(&self, pass: &mut Pass, backend: &Backend, sentences: &[Forms]) -> Result<Matrix> {
        let key = |forms: &Forms| {
            let mut hash = Xxh3::new();
            std::hash::Hash::hash(forms, &mut hash);
            hash.digest()
        };
        let cached =
            self.cache.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(|cache| {
                sentences.iter().map(|forms| cache.get(&key(forms)).cloned()).collect::<Vec<_>>()
            });
        let Some(cached) = cached else { return self.encode(pass, sentences.iter()) };
        let missing =
            sentences.iter().zip(&cached).filter_map(|(forms, cached)| cached.is_none().then_some(forms));
        let fresh = if cached.iter().all(Option::is_some) {
            Vec::new().into()
        } else {
            self.encode(&mut Pass::inference(backend), missing)?.to_floats()?
        };
        let (mut fresh, mut rows) = (&*fresh, Vec::new());
        for (forms, cached) in sentences.iter().zip(cached) {
            rows.extend_from_slice(&cached.unwrap_or_else(|| {
                let own =
                    Floats::from(fresh.split_off(..forms.len() * self.dim()).unwrap_or_default().to_vec());
                self.cache
                    .write()
                    .unwrap_or_else(PoisonError::into_inner)
                    .iter_mut()
                    .for_each(|cache| _ = cache.insert(key(forms), own.clone()));
                own
            }));
        }
        Ok(Matrix::new(rows, self.dim()))
    }

    fn encode<'a>(&self, pass: &mut Pass, sentences: impl Iterator<Item = &'a Forms<'a>>) -> Result<Matrix> {
        let encoder = match &self.encoder {
            AnyEncoder::Transformer(encoder) => encoder,
            AnyEncoder::Elmo(elmo) => {
                let spell = |forms: &Forms<'a>| forms.iter().map(|form| visible_spelling(form.0)).collect();
                let spelled: Vec<Vec<_>> = sentences.map(spell).collect();
                let words: Vec<_> =
                    spelled.iter().map(|words| words.iter().map(AsRef::as_ref).collect()).collect();
                return elmo.states(pass, &words);
            }
        };
        let (mut windows, mut bags, mut rows) = (Vec::new(), Bags::default(), 0);
        for forms in sentences {
            let (mut text, mut words) = (String::new(), Vec::new());
            for &(form, role) in forms {
                text.extend((role != Role::Later && !text.is_empty()).then_some(' '));
                words.push(text.len()..text.len() + form.len());
                text.push_str(form);
            }
            let (pieces, mut piece_rows) = (encoder.tokenizer.pieces(&text, &words)?, Vec::new());
            for window in encoder.tokenizer.windows(&pieces.ids) {
                piece_rows.extend(window.kept.clone().map(|place| (rows + place) as u32));
                rows += window.ids.len();
                windows.push(window);
            }
            for own in pieces.words.into_iter().map(|word| &piece_rows[word]) {
                bags.push(
                    own.iter().copied(),
                    if self.sums_pieces { 1.0 } else { 1.0 / own.len().max(1) as f32 },
                );
            }
        }
        let layers: Vec<_> = self.groups.iter().cloned().flatten().collect();
        let (mut states, mut parts) =
            (encoder.states(pass, &windows.iter().collect::<Batch>(), &layers)?.into_iter(), Vec::new());
        for group in &self.groups {
            let mut own = states.by_ref().take(group.len());
            let sum = own
                .next()
                .map(|first| own.try_fold(first, |sum, next| ops::add(pass, sum, &next)))
                .transpose()?;
            parts.extend(sum.map(|sum| ops::combine(pass, &sum, bags.clone())).transpose()?);
        }
        ops::join(pass, &parts)
    }
}

fn groups(last: usize, sums_pieces: bool) -> Vec<Range<usize>> {
    let [middle, upper] = [last / 3, (2 * last / 3).max(1).min(last - 1)].map(|below| below + 1);
    if sums_pieces {
        std::iter::once(last..last + 1).collect()
    } else {
        vec![middle.min(upper - 1)..upper, upper..last + 1]
    }
}
