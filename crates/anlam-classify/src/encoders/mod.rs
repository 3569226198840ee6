//! Classifiers on a pretrained encoder.

mod head;
mod tuned;

use std::path::PathBuf;

use anlam_nn::Backend;
use anlam_nn::encoder::{Encoder, Feed, Pin, Setup};

use crate::Result;
pub(crate) use head::{FrozenEncoder, Head};
pub(crate) use tuned::Tuned;

/// With the classes' weights at this power, a rare label is chosen about where that raises macro F1.
pub(crate) const BALANCE: f32 = 0.5;

/// An encoder on this machine.
#[derive(Clone)]
pub struct BaseEncoder {
    /// Which one it is.
    pub pin: Pin,
    /// Where its files are.
    pub folder: PathBuf,
    /// What its makers did to a text before its tokenizer saw it.
    pub feed: Option<Feed>,
}

impl BaseEncoder {
    /// Opens it, and returns it with its pin.
    fn open(&self, setup: Setup, backend: &Backend) -> Result<(Encoder, Pin)> {
        let encoder = Encoder::open(&self.folder, Setup { feed: self.feed.clone(), ..setup }, backend)?;
        let pin = self.pin.checked(encoder.sample(), &self.folder)?;
        Ok((encoder, pin))
    }
}
