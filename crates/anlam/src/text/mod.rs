//! Tokenizes and normalises text.
