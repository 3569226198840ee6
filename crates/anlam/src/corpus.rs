//! Builds a clean training text.
