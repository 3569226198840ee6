//! `train tokenizer` and `train encoder`.
