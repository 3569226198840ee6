//! One OpenAI-compatible endpoint: its key, its answers, and waiting when it is busy.

use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Uri, header};

use crate::{Error, Result};

const ROUTE: &str = "/chat/completions";
const OWN_KEY: &str = "ANLAM_LLM_KEY";
const TRIES: u32 = 8;
/// An endpoint that has never answered is most likely not there.
const TRIES_TO_CONNECT: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const LONGEST_ANSWER: Duration = Duration::from_secs(5 * 60);
/// A local server takes any word for a key. One shorter than this is masked only where it stands as a word.
const SHORTEST_SECRET: usize = 8;
const QUOTED_LETTERS: usize = 300;

/// Why a chat model gave no answer. No message holds the key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum LlmError {
    #[error("cannot reach {host}: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("{host} answered {status}: {message}{remedy}")]
    Refused { host: String, status: u16, message: String, remedy: &'static str },
    #[error("{host} asks to wait {seconds} seconds; try again then")]
    Busy { host: String, seconds: u64 },
    #[error("the answer of {host} is no chat completion; --llm takes the address that usually ends in /v1")]
    NotChat { host: String },
}

impl LlmError {
    /// Whether the text could be the cause, as when it is too long or a filter stops it.
    pub(super) fn may_be_about_the_text(&self) -> bool {
        matches!(self, Self::Refused { status: 400 | 403 | 413 | 422, .. } | Self::NotChat { .. })
    }
}

/// What the endpoint said about one text.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Reply {
    pub text: String,
    /// Whether `text` says why the endpoint would not take it, as when it is too long.
    pub is_refusal: bool,
    /// Sent and received, or zeros if the endpoint does not count them.
    pub tokens: [u64; 2],
}

pub(super) struct Endpoint {
    pub url: Uri,
    key: Option<String>,
    agent: Agent,
    /// No request starts before this, so that one `Retry-After` holds back every worker.
    quiet_until: Mutex<Instant>,
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default();
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

/// The key for `url`. The one that OpenAI's clients read goes only where they would send it, or stays on this machine.
fn choose_key(url: &Uri, variable: impl Fn(&str) -> Option<String>) -> Result<Option<String>> {
    let openai = variable("OPENAI_BASE_URL").unwrap_or_else(|| "https://api.openai.com".into());
    let is_openai = is_loopback(url) || openai.parse().is_ok_and(|openai: Uri| openai.host() == url.host());
    let key = variable(OWN_KEY).or_else(|| variable("OPENAI_API_KEY").filter(|_| is_openai));
    let problem = match key.as_deref().map(str::trim) {
        Some(_) if url.scheme_str() == Some("http") && !is_loopback(url) => {
            "the key would cross the network unencrypted; use https, or take the key out of the environment"
        }
        Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            "the key in the environment holds a space or a strange letter"
        }
        key => return Ok(key.filter(|key| !key.is_empty()).map(str::to_owned)),
    };
    Err(Error::Usage(problem.into()))
}

fn chat_url(given: &str) -> Result<Uri> {
    let (base, query) = given.split_at(given.find('?').unwrap_or(given.len()));
    let base = base.trim_end_matches('/').trim_end_matches(ROUTE);
    let version = if base.matches('/').count() > 2 { "" } else { "/v1" };
    let url = format!("{base}{version}{ROUTE}{query}").parse::<Uri>().ok();
    match url.filter(|url| matches!(url.scheme_str(), Some("http" | "https"))) {
        Some(url) if !url.authority().is_some_and(|authority| authority.as_str().contains('@')) => Ok(url),
        Some(_) => Err(Error::Usage(format!("--llm takes no password; put the key in {OWN_KEY}"))),
        None => Err(Error::Usage("--llm takes an address such as http://localhost:8080/v1".into())),
    }
}

/// A `Retry-After` header, which holds seconds or a date.
fn retry_after(value: &str) -> Option<Duration> {
    let until =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}

fn masked(text: &str, key: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(key) {
        let (before, after) = (&text[..start], &text[start + key.len()..]);
        let is_inside = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        if key.len() >= SHORTEST_SECRET || !is_inside {
            masked.extend([&text[copied..start], "[key]"]);
            copied = start + key.len();
        }
    }
    masked + &text[copied..]
}

impl Endpoint {
    pub fn new(url: &str) -> Result<Self> {
        let url = chat_url(url)?;
        let key = choose_key(&url, |name| std::env::var(name).ok().filter(|value| !value.is_empty()))?;
        // A redirect would take the texts to a place that the user has not named.
        let config = crate::data::client().max_redirects(0).timeout_global(Some(LONGEST_ANSWER));
        let config = if is_loopback(&url) { config.proxy(None) } else { config };
        Ok(Self { url, key, agent: config.build().new_agent(), quiet_until: Instant::now().into() })
    }

    /// What messages call it. The rest of an address can hold a key.
    pub fn host(&self) -> String {
        self.url.authority().map(ToString::to_string).unwrap_or_default()
    }

    fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or_else(|| text.to_owned(), |key| masked(text, key))
    }

    /// The status, the wait that it asks for, and the body.
    fn post(&self, body: &str) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header(header::AUTHORIZATION, format!("Bearer {key}"));
        }
        let mut response = request.send(body)?;
        let wait =
            response.headers().get(header::RETRY_AFTER).and_then(|value| retry_after(value.to_str().ok()?));
        Ok((response.status().as_u16(), wait, response.body_mut().read_to_string()?))
    }

    fn completion(&self, request: &str, body: &str) -> Result<Reply, LlmError> {
        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let message =
            body["choices"][0].get("message").ok_or_else(|| LlmError::NotChat { host: self.host() })?;
        let tokens =
            ["prompt_tokens", "completion_tokens"].map(|name| body["usage"][name].as_u64().unwrap_or(0));
        let said = message["content"].as_str().unwrap_or_default();
        // A key that is also a word of the request, such as a label, must stay readable.
        let is_asked = |key: &String| key.len() < SHORTEST_SECRET && masked(request, key) != request;
        let text = if self.key.as_ref().is_some_and(is_asked) { said.into() } else { self.without_key(said) };
        Ok(Reply { text, is_refusal: false, tokens })
    }

    fn refusal(&self, status: u16, body: &str) -> LlmError {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let said = self.without_key(parsed["error"]["message"].as_str().unwrap_or(body));
        let message = said
            .chars()
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .take(QUOTED_LETTERS)
            .collect();
        let remedy = match status {
            300..400 => "; redirects are not followed, so give --llm the final address",
            401 | 403 => "; put the key in ANLAM_LLM_KEY",
            400 | 404 | 422 => "; check --llm and --llm-model",
            _ => "",
        };
        LlmError::Refused { host: self.host(), status, message, remedy }
    }

    /// Sends `request` until it is answered, or cannot be. An endpoint that `has_answered` before gets more tries
    /// to connect. Waiting stops when `goes_on` fails.
    pub fn ask(
        &self,
        request: &str,
        has_answered: bool,
        goes_on: impl Fn() -> anlam_io::Result<()>,
    ) -> Result<Reply> {
        let quiet_until = || self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut tries, mut next_try) = (0, Instant::now());
        loop {
            goes_on()?;
            let start = next_try.max(*quiet_until());
            if let Some(wait) = start.checked_duration_since(Instant::now()) {
                std::thread::sleep(wait.min(Duration::from_millis(100)));
                continue;
            }
            tries += 1;
            let (error, asked, most_tries) = match self.post(request) {
                Ok((200..300, _, body)) => return Ok(self.completion(request, &body)?),
                Ok((status @ (408 | 409 | 429 | 500..), asked, body)) => {
                    (self.refusal(status, &body), asked, TRIES)
                }
                Ok((status, _, body)) => return Err(self.refusal(status, &body).into()),
                Err(cause) => {
                    let error = LlmError::Unreachable {
                        host: self.host(),
                        cause: self.without_key(&cause.to_string()),
                    };
                    (error, None, if has_answered { TRIES } else { TRIES_TO_CONNECT })
                }
            };
            match asked {
                _ if tries >= most_tries => return Err(error.into()),
                Some(wait) if wait > LONGEST_WAIT => {
                    return Err(LlmError::Busy { host: self.host(), seconds: wait.as_secs() }.into());
                }
                Some(wait) => {
                    let mut until = quiet_until();
                    *until = (Instant::now() + wait).max(*until);
                }
                None => next_try = Instant::now() + FIRST_WAIT * 2u32.pow(tries - 1),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_only_where_it_was_meant_to_and_never_in_the_clear() {
        let key = |url: &str, set: &str| {
            choose_key(&chat_url(url).unwrap(), |name| (name == set).then(|| "k".into()))
        };
        assert!(key("https://api.openai.com/v1", "OPENAI_API_KEY").unwrap().is_some());
        assert!(key("http://[::1]:8080", "OPENAI_API_KEY").unwrap().is_some());
        assert!(key("https://llm.example/v1", "OPENAI_API_KEY").unwrap().is_none());
        assert!(key("https://llm.example/v1", OWN_KEY).unwrap().is_some());
        assert!(key("http://llm.example/v1", OWN_KEY).is_err());
    }

    #[test]
    fn a_short_key_is_masked_too_unless_it_is_a_label() {
        let endpoint = Endpoint { key: Some("ok".into()), ..Endpoint::new("http://localhost:1").unwrap() };
        assert!(endpoint.refusal(401, "bad token 'ok'").to_string().contains("bad token '[key]'"));
        let body = r#"{"choices": [{"message": {"content": "ok"}}]}"#;
        assert_eq!(endpoint.completion("one of: iyi, yok", body).unwrap().text, "[key]");
        assert_eq!(endpoint.completion("one of: ok, bad", body).unwrap().text, "ok");
        assert_eq!(masked("Bearer%20sk-12345x", "sk-12345"), "Bearer%20[key]x");
    }

    #[test]
    fn every_usual_spelling_of_an_address_reaches_the_route() {
        for given in ["http://a:1", "http://a:1/", "http://a:1/v1/", "http://a:1/v1/chat/completions"] {
            assert_eq!(chat_url(given).unwrap(), "http://a:1/v1/chat/completions");
        }
        assert_eq!(chat_url("https://a/b?v=2").unwrap(), "https://a/b/chat/completions?v=2");
        assert!(["a:1", "ftp://a", "https://me:secret@a/v1"].iter().all(|given| chat_url(given).is_err()));
    }

    #[test]
    fn a_wait_is_seconds_or_a_date() {
        let in_a_minute = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(60));
        assert!(retry_after(&in_a_minute).is_some_and(|wait| (30..=60).contains(&wait.as_secs())));
        assert_eq!(["2", "-1", "soon"].map(retry_after), [Some(Duration::from_secs(2)), None, None]);
    }
}
