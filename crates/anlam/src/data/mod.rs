//! Public data sets in the user's cache.
