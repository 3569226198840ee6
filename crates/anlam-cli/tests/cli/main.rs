//! Tests of the real binary, in one executable so that they link once.

mod convert;
mod corpus;
mod data;
mod eval;
mod input;
mod plot;
mod report;
mod support;
mod text;
