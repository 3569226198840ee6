//! Jobs that train tokenizers and language models.
