//! `serve`.

use anlam_server::{ServeOptions, serve};
use serde_json::json;

use crate::context::Context;

pub const EXAMPLES: &str = "Examples:
  anlam serve
  anlam serve news.anlam cc.tr.300.vec hf:FacebookAI/xlm-roberta-base --port 8080
  ANLAM_TOKEN=secret anlam serve reviews.anlam --host 0.0.0.0";

pub fn run(options: &ServeOptions, context: &Context) -> anyhow::Result<()> {
    Ok(serve(options, &context.run, |address| {
        let url = format!("http://{address}/");
        context.run.note("the explorer is open at this address; Ctrl-C stops it");
        // A server whose output nobody reads still serves.
        _ = context.print(&json!({"url": url}), |out| writeln!(out, "{url}"));
    })?)
}
