//! Clean training text from raw files.
