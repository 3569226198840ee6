//! Tests of the real binary, in one executable so that they link once.

mod classify;
mod convert;
mod corpus;
mod data;
mod documents;
mod encoders;
mod eval;
mod eval_classifier;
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
