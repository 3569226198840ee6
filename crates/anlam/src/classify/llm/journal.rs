//! The answers so far, a line each, so that none is paid for twice. It holds hashes of the texts, not the texts.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anlam_io::{Error, Result, Run};
use xxhash_rust::xxh3::xxh3_128;

use super::LlmOptions;
use super::endpoint::{Endpoint, Reply};
use super::prompt::Prompt;

pub(super) struct Journal {
    path: PathBuf,
    /// The first line: a hash of the endpoint and the prompt.
    heading: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    replies: HashMap<String, Reply>,
    /// Opened for the first new reply.
    file: Option<File>,
}

fn hash(text: &str) -> String {
    format!("{:032x}", xxh3_128(text.as_bytes()))
}

impl Journal {
    /// The journal beside the `output` file or, with none, the one in the cache for exactly these questions.
    pub fn open(
        output: Option<&Path>,
        endpoint: &Endpoint,
        prompt: &Prompt,
        texts: &[&str],
        options: &LlmOptions,
        run: &Run,
    ) -> crate::Result<Self> {
        let heading = hash(&format!("{}{}", endpoint.url, prompt.request("")));
        let path = match output.filter(|path| path.is_file() || !path.exists()) {
            Some(path) => path.with_added_extension("checkpoint"),
            None => {
                let folder = crate::data::cache_folder("answers")?;
                std::fs::create_dir_all(&folder).map_err(Error::writing(&folder))?;
                folder.join(hash(&format!("{heading}{texts:?}")))
            }
        };
        let journal = Self { path, heading, state: Mutex::default() };
        match (journal.path.exists(), options.resume) {
            (true, true) => journal.read()?,
            (true, false) if !options.force => return Err(Error::CheckpointExists(journal.path).into()),
            (false, true) => run.note("there are no answers to resume from, so every text is asked about"),
            _ => {}
        }
        Ok(journal)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self) -> Result<()> {
        let bytes = std::fs::read(&self.path).map_err(Error::reading(&self.path))?;
        let mut lines = bytes.split(|&byte| byte == b'\n');
        if lines.next().is_some_and(|first| !self.heading.as_bytes().starts_with(first)) {
            let what = "the endpoint, the model, the labels or the prompt changed".into();
            return Err(Error::CannotResume { path: self.path.clone(), what });
        }
        // A line that a kill cut short is asked again.
        self.state().replies = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.state().replies.is_empty()
    }

    pub fn reply(&self, text: &str) -> Option<Reply> {
        self.state().replies.get(&hash(text)).cloned()
    }

    pub fn add(&self, text: &str, reply: Reply) -> Result<()> {
        let (State { replies, file }, key) = (&mut *self.state(), hash(text));
        let mut append = || {
            let file = match file {
                Some(file) => file,
                None => {
                    if replies.is_empty() {
                        std::fs::write(&self.path, &self.heading)?;
                    }
                    file.insert(File::options().append(true).open(&self.path)?)
                }
            };
            file.write_all(format!("\n{}", serde_json::to_string(&(&key, &reply))?).as_bytes())
        };
        append().map_err(Error::writing(&self.path))?;
        replies.insert(key, reply);
        Ok(())
    }

    pub fn note_how_to_resume(&self, run: &Run) {
        if let count @ 1.. = self.state().replies.len() {
            run.note(format_args!(
                "{count} answers are kept in {}; add --resume to go on",
                self.path.display()
            ));
        }
    }

    /// Deletes it, once its answers are in the output.
    pub fn remove(self) {
        // A job with nothing to ask has no file.
        let _ = std::fs::remove_file(self.path);
    }
}
