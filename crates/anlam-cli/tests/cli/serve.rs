//! `serve`: the API, and the guards around it. The pages and the real clients are tested by `.ci/explorer`.

mod api;
pub mod client;
mod guards;
