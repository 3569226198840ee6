//! The explorer: web pages and an HTTP API over loaded models.
//!
//! [`serve`] opens the models that [`ServeOptions`] name, and answers until it is cancelled. The pages are compiled
//! in, and `/openapi.json` describes every route.

mod access;
mod api;
mod app;
mod failure;
mod limits;
mod listen;
mod metrics;
mod pages;
mod shelf;
mod workers;

use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use anlam::io::Run;
use anlam::nn::BackendOptions;
use anlam::{Error, Result};

use access::Access;
use shelf::Shelf;

/// What to serve, and to whom.
#[derive(Debug, Clone, clap::Args)]
pub struct ServeOptions {
    /// Word or paragraph vectors, taggers, classifiers and encoders [default: every bundled model]
    #[arg(value_name = "MODEL")]
    pub models: Vec<PathBuf>,
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8765)]
    pub port: u16,
    /// The address to listen on; one that other machines reach needs --token or --public
    #[arg(long, value_name = "H", default_value = "127.0.0.1", value_parser = parse_host)]
    pub host: IpAddr,
    /// The bearer token that every API request must carry [default: $ANLAM_TOKEN]
    #[arg(long)]
    pub token: Option<String>,
    /// Answer under any host name and, unless there is a token, to anyone
    #[arg(long)]
    pub public: bool,
    /// A file that `anlam eval` wrote, for the table of scores; may be repeated
    #[arg(long, value_name = "RESULT.json")]
    pub results: Vec<PathBuf>,
    /// How to run networks.
    #[command(flatten)]
    pub backend: BackendOptions,
}

fn parse_host(host: &str) -> Result<IpAddr, AddrParseError> {
    if host.eq_ignore_ascii_case("localhost") {
        return Ok(Ipv4Addr::LOCALHOST.into());
    }
    host.trim_matches(['[', ']']).parse()
}

/// Serves until `run` is cancelled, and then finishes the requests under way.
///
/// `ready` gets the address once the models are open. Work runs on a pool of its own, as large as the current one.
pub fn serve(options: &ServeOptions, run: &Run, ready: impl FnOnce(SocketAddr)) -> Result<()> {
    let (access, wanted) = (Access::new(options)?, SocketAddr::new(options.host, options.port));
    let fault = |cause: std::io::Error| {
        Error::Usage(format!("cannot listen on {wanted}: {cause}; choose another --port or --host"))
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(fault)?;
    let listener = runtime.block_on(async { listen::bind(wanted) }).map_err(fault)?;
    let address = listener.local_addr().map_err(fault)?;
    let router = app::router(Shelf::open(options, run)?, access, run).map_err(fault)?;
    run.guarded(|| {
        ready(address);
        runtime.block_on(listen::answer(listener, router, run));
    });
    Ok(())
}
