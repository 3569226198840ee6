//! From an encoder's name to its files.

use std::path::{Path, PathBuf};

use anlam_io::Run;
use anlam_nn::Backend;
use anlam_nn::encoder::elmo::Elmo;
use anlam_nn::encoder::{Adapter, AnyEncoder, Config, Encoder, Feed, Pin, Purpose, Setup};

use super::turkishbertweet;
use crate::Result;
use crate::data::hub;

/// BERTurk, which taggers and classifiers start from unless told otherwise.
pub const DEFAULT_ENCODER: &str = "hf:dbmdz/bert-base-turkish-cased";
const HUB_PREFIX: &str = "hf:";

fn hub_id(model: &Path) -> Option<&str> {
    model.to_str()?.strip_prefix(HUB_PREFIX)
}

/// Whether `model` names an encoder or an adapter rather than a model file.
pub fn is_encoder(model: &Path) -> bool {
    hub_id(model).is_some() || model.is_dir()
}

/// An encoder on this machine, and the adapter over it if an adapter was named.
pub struct Located {
    /// The encoder's folder.
    pub folder: PathBuf,
    /// Its hub id, or its path as it was given.
    pub name: String,
    /// Its commit, if it is from the hub.
    pub commit: Option<String>,
    /// The adapter.
    pub adapter: Option<Adapter>,
}

impl Located {
    /// Finds a folder, or `hf:owner/name` with perhaps `@revision`, which is downloaded if need be. An adapter's
    /// base is a path from here or from the adapter's folder, or else a hub id.
    pub fn find(model: &Path, run: &Run) -> Result<Self> {
        let named = match hub_id(model) {
            Some(id) => Self::on_hub(id.split_once('@').unwrap_or((id, "main")), run)?,
            None => Self::at(model)?,
        };
        if !Adapter::is_in(&named.folder) {
            return Ok(named);
        }
        let mut adapter = Adapter::open(&named.folder)?;
        if adapter.labels.is_empty() {
            adapter.labels = turkishbertweet::labels(&named.name).unwrap_or_default();
        }
        let name = adapter.base.as_deref().unwrap_or_default();
        let places = [named.folder.join(name), named.folder.join("..").join(name), name.into()];
        let base = match places.iter().find(|place| !name.is_empty() && place.join("config.json").exists()) {
            Some(place) => Self { name: name.to_owned(), ..Self::at(place)? },
            None if hub::is_id(name) => {
                Self::on_hub((name, adapter.revision.as_deref().unwrap_or("main")), run)?
            }
            None => {
                let problem = format!(
                    "its base model '{name}' is not here; set base_model_name_or_path in its adapter_config.json"
                );
                return Err(anlam_io::Error::content(model, problem).into());
            }
        };
        Ok(Self { adapter: Some(adapter), ..base })
    }

    /// As [`Self::find`], for a job that trains over the encoder, and so cannot take an adapter.
    pub(crate) fn find_whole(model: &Path, run: &Run) -> Result<Self> {
        match Self::find(model, run)? {
            Self { adapter: Some(_), .. } => {
                let problem = "this is an adapter; merge it into its encoder with `anlam convert` first";
                Err(anlam_io::Error::content(model, problem).into())
            }
            whole => Ok(whole),
        }
    }

    /// Finds the encoder that the `model` at this path was trained on: on the hub, where it was, or beside the model.
    pub(crate) fn pinned(pin: &Pin, model: &Path, run: &Run) -> Result<Self> {
        if let Some(commit) = &pin.commit {
            return Self::on_hub((&pin.name, commit), run);
        }
        let problem = format!("its encoder {} is gone; put that folder back, or beside this model", pin.name);
        Self::at(&pin.local_folder(model).ok_or_else(|| anlam_io::Error::content(model, problem))?)
    }

    /// How another model's file would name the encoder.
    pub(crate) fn pin(&self) -> Result<Pin> {
        let whole = || std::path::absolute(&self.folder).map_err(anlam_io::Error::reading(&self.folder));
        let name = if self.commit.is_some() { self.name.clone() } else { whole()?.display().to_string() };
        Ok(Pin::new(name, self.commit.clone()))
    }

    /// The name of its [`Self::feed`]. One that anlam made from a fed encoder says so in its settings.
    pub(crate) fn feed_name(&self) -> Result<Option<String>> {
        if turkishbertweet::is_named(&self.name, turkishbertweet::NAME) {
            return Ok(Some(turkishbertweet::NAME.into()));
        }
        let config = (!Elmo::is_in(&self.folder)).then(|| Config::read(&self.folder)).transpose()?;
        Ok(config.and_then(|config| config.feed_name().map(str::to_owned)))
    }

    /// What the encoder's makers did to a text before its tokenizer saw it.
    pub(crate) fn feed(&self) -> Result<Option<Feed>> {
        let open = |name: String| {
            if name == turkishbertweet::NAME {
                return turkishbertweet::feed();
            }
            let problem = format!("its texts need the preprocessing '{name}'; a newer anlam may know it");
            Err(anlam_io::Error::content(&self.folder, problem).into())
        };
        self.feed_name()?.map(open).transpose()
    }

    fn on_hub((id, revision): (&str, &str), run: &Run) -> Result<Self> {
        let hub::Snapshot { folder, commit } = hub::snapshot(id, revision, run)?;
        Ok(Self { folder, name: id.to_owned(), commit: Some(commit), adapter: None })
    }

    fn at(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            let problem = if folder.exists() {
                format!("this is a file, and an encoder is a folder or {HUB_PREFIX}owner/name")
            } else {
                format!("there is no such folder; a model on the hub is written {HUB_PREFIX}owner/name")
            };
            return Err(anlam_io::Error::content(folder, problem).into());
        }
        Ok(Self {
            folder: folder.to_owned(),
            name: folder.display().to_string(),
            commit: None,
            adapter: None,
        })
    }

    /// What the saved head is for.
    pub fn purpose(&self) -> Result<Purpose> {
        match &self.adapter {
            Some(adapter) if adapter.purpose != Purpose::States => Ok(adapter.purpose),
            _ if Elmo::is_in(&self.folder) => Ok(Purpose::States),
            _ => Ok(Config::read(&self.folder)?.saved_purpose()?),
        }
    }

    /// `setup`, with its adapter and its feed.
    fn completed<'a>(&'a self, setup: Setup<'a>) -> Result<Setup<'a>> {
        Ok(Setup { adapter: self.adapter.as_ref(), feed: self.feed()?, ..setup })
    }

    /// Opens a transformer, with the adapter merged in.
    pub fn open(&self, setup: Setup, backend: &Backend) -> Result<Encoder> {
        Ok(Encoder::open(&self.folder, self.completed(setup)?, backend)?)
    }

    /// Opens a transformer or an ELMo for inference, with the head for this `purpose`.
    pub fn open_for(&self, purpose: Purpose, backend: &Backend) -> Result<AnyEncoder> {
        Ok(AnyEncoder::open(&self.folder, self.completed(Setup { purpose, ..Setup::default() })?, backend)?)
    }

    /// Opens a transformer or an ELMo, to read its states.
    pub fn open_any(&self, backend: &Backend) -> Result<AnyEncoder> {
        self.open_for(Purpose::States, backend)
    }
}
