//! Models from the Hugging Face hub, kept in the cache that Python's libraries use too.

use std::io::Write;
use std::path::{Path, PathBuf};

use anlam_io::{Destination, Run};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use ureq::Agent;

use super::DataError;
use super::cache::{Cache, create_parent};
use super::catalogue::RemoteFile;
use super::checksum::Checksum;
use super::download::{self, Download};
use super::part::Part;
use crate::{Error, Result};

/// One commit of a model, on this machine.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub folder: PathBuf,
    pub commit: String,
}

#[derive(Deserialize)]
struct Listing {
    sha: String,
    siblings: Vec<Sibling>,
}

#[derive(Deserialize)]
struct Sibling {
    rfilename: String,
    size: Option<u64>,
    #[serde(rename = "blobId")]
    blob: Option<String>,
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    sha256: String,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn is_commit(revision: &str) -> bool {
    revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `name` is made of at most `parts` of the names that the hub allows, between slashes.
fn is_name(name: &str, parts: usize) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    name.split('/').count() <= parts && name.split('/').all(is_part)
}

/// Whether `id` could be a model's name on the hub.
pub fn is_id(id: &str) -> bool {
    is_name(id, 2)
}

/// The files of the model `id` at `revision`. The network is used only if the cache lacks some, so a model that
/// is there keeps its answers when its repository moves on.
pub fn snapshot(id: &str, revision: &str, run: &Run) -> Result<Snapshot> {
    if !is_id(id) || !is_name(revision, usize::MAX) {
        return Err(Error::Usage(format!(
            "hf:{id} is not of the form hf:owner/name or hf:owner/name@revision"
        )));
    }
    let repository = Repository::new(id)?;
    let reference = repository.folder.join("refs").join(revision);
    let pinned = std::fs::read_to_string(&reference).unwrap_or_else(|_| revision.to_owned());
    let known = is_commit(pinned.trim()).then(|| repository.at(pinned.trim()));
    if let Some(snapshot) = known.clone().filter(|snapshot| repository.is_whole(snapshot)) {
        return Ok(snapshot);
    }
    let listing = match variable("HF_HUB_OFFLINE").filter(|value| value != "0") {
        Some(_) => Err(DataError::Offline { model: id.to_owned() }),
        None => repository.list(known.as_ref().map_or(revision, |snapshot| &snapshot.commit)),
    };
    let snapshot = match (listing, known.filter(|snapshot| snapshot.folder.is_dir())) {
        (Ok(listing), _) => repository.download(&listing, run)?,
        (Err(_), Some(snapshot)) => {
            run.note(format_args!("the hub cannot be asked about {id}, so the files in the cache are used"));
            return Ok(snapshot);
        }
        (Err(error), None) => return Err(error.into()),
    };
    if !is_commit(revision) {
        write(&reference, &snapshot.commit)?;
    }
    Ok(snapshot)
}

struct Repository<'a> {
    id: &'a str,
    folder: PathBuf,
    endpoint: String,
    authorization: Option<String>,
    cache: Cache,
    agent: Agent,
}

impl<'a> Repository<'a> {
    fn new(id: &'a str) -> Result<Self> {
        let user_cache = || {
            variable("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")))
        };
        let home = variable("HF_HOME").map(PathBuf::from).or_else(|| Some(user_cache()?.join("huggingface")));
        let home = home.ok_or(DataError::NoCacheFolder)?;
        let token = variable("HF_TOKEN").or_else(|| std::fs::read_to_string(home.join("token")).ok());
        let models = variable("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
        Ok(Self {
            id,
            folder: models.join(format!("models--{}", id.replace('/', "--"))),
            endpoint: variable("HF_ENDPOINT")
                .as_deref()
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
                .to_owned(),
            authorization: token.map(|token| format!("Bearer {}", token.trim())),
            cache: Cache::locate()?,
            agent: download::agent(),
        })
    }

    fn at(&self, commit: &str) -> Snapshot {
        Snapshot { folder: self.folder.join("snapshots").join(commit), commit: commit.to_owned() }
    }

    /// The list of a commit's files. Python may have fetched only some, such as the weights without the pooling.
    fn manifest(&self, snapshot: &Snapshot) -> PathBuf {
        self.cache.path(&format!("hub/{}", snapshot.commit))
    }

    fn is_whole(&self, snapshot: &Snapshot) -> bool {
        let files = std::fs::read_to_string(self.manifest(snapshot));
        files.is_ok_and(|files| files.lines().all(|file| snapshot.folder.join(file).is_file()))
    }

    fn list(&self, revision: &str) -> Result<Listing, DataError> {
        let revision = utf8_percent_encode(revision, NON_ALPHANUMERIC);
        let url = format!("{}/api/models/{}/revision/{revision}?blobs=true", self.endpoint, self.id);
        let mut request = self.agent.get(&url);
        if let Some(authorization) = &self.authorization {
            request = request.header(ureq::http::header::AUTHORIZATION, authorization);
        }
        let broken = |cause: ureq::Error| DataError::Network { url: url.clone(), cause: cause.to_string() };
        let mut response = request.call().map_err(broken)?;
        if !response.status().is_success() {
            return Err(DataError::NotOnHub {
                model: self.id.to_owned(),
                status: response.status().to_string(),
            });
        }
        let listing = serde_json::from_slice::<Listing>(&response.body_mut().read_to_vec().map_err(broken)?);
        listing.ok().filter(|listing| is_commit(&listing.sha)).ok_or(DataError::WrongContent { url })
    }

    fn download(&self, listing: &Listing, run: &Run) -> Result<Snapshot> {
        let names: Vec<_> = listing.siblings.iter().map(|sibling| sibling.rfilename.clone()).collect();
        let (wanted, snapshot) = (anlam_nn::encoder::wanted_files(&names), self.at(&listing.sha));
        let _lock = self.cache.lock(&self.id.replace('/', "--"), run)?;
        for Sibling { rfilename: name, size, blob, lfs } in &listing.siblings {
            let target = snapshot.folder.join(name);
            if !wanted.contains(&name.as_str()) || target.is_file() {
                continue;
            }
            let checksum = lfs
                .as_ref()
                .map(|large| Checksum::Sha256(&large.sha256))
                .or(blob.as_deref().map(Checksum::GitBlob));
            let file = RemoteFile { local: name, remote: name, size: *size, checksum };
            let path = utf8_percent_encode(name, download::ESCAPED);
            let url = format!("{}/{}/resolve/{}/{path}", self.endpoint, self.id, snapshot.commit);
            let unfinished = self.folder.join("blobs").join(format!(
                "{}+{}.incomplete",
                snapshot.commit,
                name.replace('/', "+")
            ));
            create_parent(&unfinished)?;
            let (part, authorization) = (Part::open(unfinished)?, self.authorization.as_deref());
            Download { agent: &self.agent, url, file: &file, authorization, part, run }.finish(&target)?;
        }
        write(&self.manifest(&snapshot), &wanted.join("\n"))?;
        Ok(snapshot)
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    create_parent(path)?;
    Ok(Destination::file(path, [""; 0])?.write(|file| file.write_all(text.as_bytes()))?)
}
