//! Tests of the real binary, in one executable so that they link once.

mod convert;
mod corpus;
mod data;
mod encoders;
mod eval;
mod input;
mod plot;
mod query;
mod report;
mod server;
mod stored;
mod support;
mod tables;
mod tagging;
mod text;
mod train;
mod train_tagger;
