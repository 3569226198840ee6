//! Scores models, and renders the results.
