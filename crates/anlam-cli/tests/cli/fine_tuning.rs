//! Classifiers on encoders, and ensembles.
