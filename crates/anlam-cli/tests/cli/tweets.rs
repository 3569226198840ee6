//! `normalize --tweet`.
