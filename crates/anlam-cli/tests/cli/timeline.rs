//! `plot timeline`.
