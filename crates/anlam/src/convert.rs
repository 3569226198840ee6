//! Converts and describes models.
