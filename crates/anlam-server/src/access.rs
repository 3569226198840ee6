//! Who may ask: the rules for the Host header and the bearer token.

use anlam::Error;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use subtle::ConstantTimeEq;

use crate::failure::{Code, Failure, Result};
use crate::{ServeOptions, parse_host};

const TOKEN_VARIABLE: &str = "ANLAM_TOKEN";

#[derive(Debug, PartialEq)]
pub struct Access {
    checks_host: bool,
    token: Option<String>,
}

impl Access {
    pub fn new(options: &ServeOptions) -> anlam::Result<Self> {
        let inherited = || std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
        Self::with_token(options, options.token.clone().or_else(inherited))
    }

    fn with_token(options: &ServeOptions, token: Option<String>) -> anlam::Result<Self> {
        let is_local = options.host.to_canonical().is_loopback();
        match &token {
            Some(token) if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Err(Error::Usage("a token is made of ASCII letters, digits and signs, with no spaces".into()))
            }
            None if !is_local && !options.public => Err(Error::Usage(format!(
                "other machines could reach {}; set {TOKEN_VARIABLE} or --token, or pass --public to answer anyone",
                options.host
            ))),
            _ => Ok(Self { checks_host: is_local && !options.public, token }),
        }
    }

    /// Keeps out a page elsewhere whose name was made to point at this machine.
    pub fn check_host(&self, headers: &HeaderMap) -> Result<()> {
        let is_local = || {
            let authority = Authority::try_from(headers.get(header::HOST)?.as_bytes()).ok()?;
            Some(parse_host(authority.host()).ok()?.is_loopback())
        };
        if self.checks_host && is_local() != Some(true) {
            let problem =
                "this server answers only to localhost; start it with --public to serve it under a name";
            return Err(Failure::new(Code::Host, problem));
        }
        Ok(())
    }

    pub fn check_token(&self, headers: &HeaderMap) -> Result<()> {
        let Some(token) = &self.token else { return Ok(()) };
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let is_right = |(scheme, given): (&str, &str)| {
            scheme.eq_ignore_ascii_case("bearer") && given.trim().as_bytes().ct_eq(token.as_bytes()).into()
        };
        if given.is_some_and(is_right) {
            return Ok(());
        }
        Err(Failure::new(Code::Token, "send this server's token as `Authorization: Bearer TOKEN`"))
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: ServeOptions,
    }

    fn access(arguments: &str) -> Option<(bool, bool)> {
        let options = Command::parse_from(format!("serve {arguments}").split_whitespace()).options;
        let access = Access::with_token(&options, options.token.clone()).ok()?;
        Some((access.checks_host, access.token.is_some()))
    }

    #[test]
    fn only_loopback_is_open_by_default() {
        for local in ["", "--host localhost", "--host ::1", "--host [::1]", "--host 127.0.0.2"] {
            assert_eq!(access(local), Some((true, false)), "{local}");
        }
        for reachable in ["0.0.0.0", "::", "192.0.2.7"] {
            assert_eq!(access(&format!("--host {reachable}")), None);
            assert_eq!(access(&format!("--host {reachable} --token gizli")), Some((false, true)));
            assert_eq!(access(&format!("--host {reachable} --public")), Some((false, false)));
        }
        assert_eq!([access("--token="), access("--token şifre")], [None, None]);
    }
}
