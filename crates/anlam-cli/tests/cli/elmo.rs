//! `train elmo`, and imported ELMo folders.
