//! The emoji and word group tasks of `eval vectors`.
