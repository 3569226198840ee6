//! Tests of the real binary, in one executable so that they link once.

mod classify;
mod convert;
mod corpus;
mod data;
mod distill;
mod documents;
mod elmo;
mod encoders;
mod eval;
mod eval_classifier;
#[cfg(unix)]
mod faults;
mod fed;
mod fine_tuning;
mod help;
mod input;
mod llm;
mod manual;
mod mistakes;
mod plot;
mod pretrain;
mod query;
mod report;
mod serve;
mod server;
mod stored;
mod studies;
mod support;
mod tables;
mod tagging;
mod text;
mod timeline;
mod train;
mod train_tagger;
mod tweets;
