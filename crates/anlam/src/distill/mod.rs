//! Static word vectors from an encoder.
