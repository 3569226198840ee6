//! `classify --llm`.
