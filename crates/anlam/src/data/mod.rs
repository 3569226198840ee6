//! Public benchmarks, treebanks, text and vectors, downloaded into the user's cache.

mod cache;
mod catalogue;
mod checksum;
mod download;
pub(crate) mod hub;
mod part;

use std::path::PathBuf;

use anlam_io::Run;
use serde::Serialize;

use crate::{Error, Result};
use cache::Cache;
use catalogue::DATASETS;
pub use catalogue::Dataset;
use download::Download;
pub(crate) use download::client;
use part::Part;

/// Why a data set is not at hand.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DataError {
    #[error("{name} has not been downloaded; run `anlam data get {get}`")]
    NotCached { name: &'static str, get: &'static str },
    #[error("this user has no cache folder; set ANLAM_CACHE to one")]
    NoCacheFolder,
    #[error(
        "cannot download {url}: {cause}; check the connection or HTTPS_PROXY, and run the command again to resume"
    )]
    Network { url: String, cause: String },
    #[error("cannot download {url}: the server answers {status}; try later, or set ANLAM_DATA_MIRROR")]
    Refused { url: String, status: String },
    #[error(
        "{url} did not have the published checksum and was not kept; a proxy or mirror may have changed it"
    )]
    WrongChecksum { url: String },
    #[error("{url} gave something else than the file; a proxy or a login page may have answered instead")]
    WrongContent { url: String },
    #[error(
        "the hub answers {status} for {model}; check the name, and set HF_TOKEN if the model is private or gated"
    )]
    NotOnHub { model: String, status: String },
    #[error("{model} is not in the cache, and HF_HUB_OFFLINE is set")]
    Offline { model: String },
}

/// What to download.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct GetOptions {
    /// Names from `anlam data list`, or the groups benchmarks, treebanks and sigmorphon
    #[arg(value_name = "NAME", required = true)]
    pub names: Vec<String>,
    /// Download again what the cache already holds, such as an older Wikipedia
    #[arg(long)]
    pub force: bool,
}

/// A data set and its place in the cache.
#[derive(Debug, Clone, Serialize)]
pub struct Entry {
    /// What it is.
    #[serde(flatten)]
    pub dataset: &'static Dataset,
    /// The size of its files, if that is fixed and known.
    pub bytes: Option<u64>,
    /// Its folder, or its single file.
    pub path: PathBuf,
    /// Whether all of it is there.
    pub cached: bool,
}

impl Entry {
    fn new(dataset: &'static Dataset, cache: &Cache) -> Self {
        let bytes = dataset.files().map(|file| file.size).sum();
        Self { dataset, bytes, path: cache.path(dataset.place), cached: cache.holds(dataset) }
    }
}

/// Every data set that [`get`] knows.
pub fn list() -> Result<Vec<Entry>> {
    let cache = Cache::locate()?;
    Ok(DATASETS.iter().map(|dataset| Entry::new(dataset, &cache)).collect())
}

/// The folder, or the single file, of a data set that has been downloaded. This never uses the network.
pub fn cached(name: &str) -> Result<PathBuf> {
    let dataset = DATASETS.iter().find(|dataset| dataset.name == name).ok_or_else(|| unknown(name))?;
    let entry = Entry::new(dataset, &Cache::locate()?);
    let missing = DataError::NotCached { name: dataset.name, get: dataset.group.unwrap_or(dataset.name) };
    if entry.cached { Ok(entry.path) } else { Err(missing.into()) }
}

/// The folder `name` in the cache, for what a job keeps between runs.
pub(crate) fn cache_folder(name: &str) -> Result<PathBuf> {
    Ok(Cache::locate()?.path(name))
}

/// Downloads whatever the cache lacks, or holds damaged, of the named data sets.
/// `ANLAM_DATA_MIRROR` can name a server to ask instead of the publishers.
pub fn get(options: &GetOptions, run: &Run) -> Result<Vec<Entry>> {
    let (datasets, cache) = (select(&options.names)?, Cache::locate()?);
    let (mirror, agent) = (mirror()?, download::agent());
    let get_one = |dataset: &'static Dataset| {
        let Dataset { name, about, licence, credit, .. } = dataset;
        run.note(format_args!("{name}: {about}\n  licence: {licence}\n  credit: {credit}"));
        let mut lock = None;
        for file in dataset.files() {
            let target = cache.path(file.local);
            let is_wanted = || options.force || !download::is_intact(&target, &file);
            // A full cache needs no lock, and so may be read-only.
            if lock.is_none() && is_wanted() {
                lock = Some(cache.lock(dataset.name, run)?);
            }
            if lock.is_some() && is_wanted() {
                let url = download::address(dataset, &file, mirror.as_deref());
                let part = Part::open(cache.part_path(&file))?;
                Download { agent: &agent, url, file: &file, authorization: None, part, run }
                    .finish(&target)?;
            }
        }
        Ok(Entry::new(dataset, &cache))
    };
    datasets.into_iter().map(get_one).collect()
}

fn mirror() -> Result<Option<String>> {
    let mirror = std::env::var_os("ANLAM_DATA_MIRROR").unwrap_or_default().to_string_lossy().into_owned();
    if mirror.is_empty() || mirror.starts_with("http://") || mirror.starts_with("https://") {
        return Ok(Some(mirror).filter(|mirror| !mirror.is_empty()));
    }
    let remedy = "it must start with http:// or https://; for a folder on this machine, set ANLAM_CACHE";
    Err(Error::Usage(format!("ANLAM_DATA_MIRROR is '{mirror}', but {remedy}")))
}

/// The data sets that `names` stand for, each once.
fn select(names: &[String]) -> Result<Vec<&'static Dataset>> {
    let is_called = |dataset: &Dataset, name: &str| {
        [Some(dataset.name), dataset.group]
            .into_iter()
            .flatten()
            .any(|known| known.eq_ignore_ascii_case(name))
    };
    if let Some(name) = names.iter().find(|name| !DATASETS.iter().any(|dataset| is_called(dataset, name))) {
        return Err(unknown(name));
    }
    Ok(DATASETS.iter().filter(|dataset| names.iter().any(|name| is_called(dataset, name))).collect())
}

fn unknown(name: &str) -> Error {
    let lowered = name.to_ascii_lowercase();
    let alike: Vec<_> =
        DATASETS.iter().map(|dataset| dataset.name).filter(|known| known.contains(&lowered)).collect();
    let hint = if alike.is_empty() { String::new() } else { format!(", such as {}", alike.join(", ")) };
    Error::Usage(format!("no data set is called '{name}'; `anlam data list` shows the names{hint}"))
}
