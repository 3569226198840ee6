//! Fetches one file over HTTP, carrying on where an earlier try stopped.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anlam_io::input::is_compressed;
use anlam_io::{Bytes, Compression, Run, Unit};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::config::{ConfigBuilder, RedirectAuthHeaders};
use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};

use super::DataError;
use super::catalogue::{Dataset, RemoteFile};
use super::part::{Part, Version};
use crate::{Error, Result};

const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const BUFFER_BYTES: usize = 256 << 10;
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Where `file` is: with its publisher, or in a mirror, which is laid out as the cache is.
pub fn address(dataset: &Dataset, file: &RemoteFile, mirror: Option<&str>) -> String {
    let (base, path) = mirror.map_or((dataset.address, file.remote), |mirror| (mirror, file.local));
    format!("{}/{}", base.trim_end_matches('/'), utf8_percent_encode(path, ESCAPED))
}

/// Whether `path` holds `file`. An archive with no checksum can still be told from an error page.
pub fn is_intact(path: &Path, file: &RemoteFile) -> bool {
    let is_archive = Compression::named_by(Path::new(file.local)).is_some();
    let check = |bytes: Bytes| {
        file.checksum.map_or_else(|| !is_archive || is_compressed(&bytes), |sum| sum.matches(&bytes))
    };
    Bytes::open(path).is_ok_and(check)
}

/// The settings of a client that follows the proxy variables and trusts the system's certificates.
pub fn client() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, which public files do not need")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("anlam/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .http_status_as_error(false)
        .timeout_connect(Some(LONGEST_SILENCE))
}

/// A client for downloads.
pub fn agent() -> Agent {
    client().timeout_per_read(Some(LONGEST_SILENCE)).build().new_agent()
}

pub struct Download<'a> {
    pub agent: &'a Agent,
    pub url: String,
    pub file: &'a RemoteFile<'a>,
    /// For a server that wants one.
    pub authorization: Option<&'a str>,
    pub part: Part,
    pub run: &'a Run,
}

impl Download<'_> {
    /// Completes the part, checks it and renames it to `target`.
    pub fn finish(mut self, target: &Path) -> Result<()> {
        let had_a_start = self.part.length > 0;
        self.complete()?;
        if had_a_start && !is_intact(&self.part.path, self.file) {
            // The old start may be what is wrong.
            self.part.restart(None)?;
            self.complete()?;
        }
        if !is_intact(&self.part.path, self.file) {
            self.part.restart(None)?;
            return Err(match self.file.checksum {
                Some(_) => DataError::WrongChecksum { url: self.url }.into(),
                None => DataError::WrongContent { url: self.url }.into(),
            });
        }
        Ok(self.part.finish(target)?)
    }

    /// Tries again after a broken connection, for as long as each try gets further than the last.
    fn complete(&mut self) -> Result<()> {
        loop {
            let before = self.part.length;
            match self.transfer() {
                Err(Error::Data(DataError::Network { .. })) if self.part.length > before => {}
                result => return result,
            }
        }
    }

    fn transfer(&mut self) -> Result<()> {
        if self.file.checksum.is_some() && is_intact(&self.part.path, self.file) {
            return Ok(());
        }
        let response = self.start()?;
        let (offset, size) = (self.part.length, self.part.version.as_ref().and_then(|version| version.size));
        let progress =
            self.run.progress("downloading", size.map(|size| size.saturating_sub(offset)), Unit::Bytes);
        progress.describe(|| self.file.local.to_owned());
        let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; BUFFER_BYTES]);
        // A file that outgrows its published size is wrong, however it goes on.
        while self.file.size.is_none_or(|size| self.part.length <= size) {
            self.run.check()?;
            match body.read(&mut buffer).map_err(|cause| self.broken(cause))? {
                0 if size.is_some_and(|size| self.part.length < size) => {
                    return Err(self.broken("it ended early"));
                }
                0 => break,
                read => {
                    self.part.append(&buffer[..read])?;
                    progress.advance(read as u64);
                }
            }
        }
        Ok(())
    }

    /// A response whose body comes right after the part, which is emptied if it cannot be continued.
    fn start(&mut self) -> Result<Response<Body>> {
        let offset = self.part.length;
        // With neither a validator nor a checksum, two versions could be spliced unnoticed.
        let can_tell = |version: &Version| version.validator.is_some() || self.file.checksum.is_some();
        let known = self.part.version.clone().filter(|version| offset > 0 && can_tell(version));
        let mut request = self.agent.get(&self.url);
        if let Some(authorization) = self.authorization {
            request = request.header(header::AUTHORIZATION, authorization);
        }
        if let Some(version) = &known {
            request = request.header(header::RANGE, format!("bytes={offset}-"));
            if let Some(validator) = &version.validator {
                request = request.header(header::IF_RANGE, validator);
            }
        }
        let response = request.call().map_err(|cause| self.broken(cause))?;
        let validator = validator_of(&response);
        let continues = |known: &Version| {
            let fits = |(first, size)| first == offset && (known.size.is_none() || size == known.size);
            validator == known.validator && range_of(&response).is_some_and(fits)
        };
        match (response.status(), known) {
            // A hotel's login page should not cost the gigabytes already received.
            (StatusCode::OK, _) if response.body().mime_type() == Some("text/html") => {
                Err(DataError::WrongContent { url: self.url.clone() }.into())
            }
            (StatusCode::OK, _) => {
                self.part.restart(Some(Version { validator, size: response.body().content_length() }))?;
                Ok(response)
            }
            // Some servers honour `Range` but not `If-Range`, so the version is compared here too.
            (StatusCode::PARTIAL_CONTENT, Some(known)) if continues(&known) => {
                self.run.note(format_args!("  resuming {} after {offset} bytes", self.file.local));
                Ok(response)
            }
            (StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE, Some(_)) => {
                self.part.restart(None)?;
                self.start()
            }
            (status, _) => {
                Err(DataError::Refused { url: self.url.clone(), status: status.to_string() }.into())
            }
        }
    }

    fn broken(&self, cause: impl ToString) -> Error {
        DataError::Network { url: self.url.clone(), cause: cause.to_string() }.into()
    }
}

fn text_of(response: &Response<Body>, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn validator_of(response: &Response<Body>) -> Option<String> {
    let strong_tag = text_of(response, header::ETAG).filter(|tag| !tag.starts_with("W/"));
    strong_tag.or(text_of(response, header::LAST_MODIFIED)).map(str::to_owned)
}

/// The first byte and the whole size in `Content-Range: bytes 10-99/100`.
fn range_of(response: &Response<Body>) -> Option<(u64, Option<u64>)> {
    let (first, rest) = text_of(response, header::CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('-')?;
    Some((first.parse().ok()?, rest.split_once('/')?.1.parse().ok()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::catalogue::DATASETS;

    #[test]
    fn turkish_paths_are_escaped_for_the_publisher_and_for_a_mirror() {
        let verbs = &DATASETS[0];
        let file = verbs.files().find(|file| file.local.ends_with("/emir kipi.txt")).unwrap();
        let published = format!("{}/tasks/analogy/fiil%20%C3%A7ekim%20ekleri/emir%20kipi.txt", verbs.address);
        assert_eq!(address(verbs, &file, None), published);
        assert_eq!(address(verbs, &file, Some("http://m/d/")), "http://m/d/analogy/verb/emir%20kipi.txt");
    }
}
