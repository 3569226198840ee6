//! `distill`.
