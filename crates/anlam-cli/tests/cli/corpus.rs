//! `corpus`.
