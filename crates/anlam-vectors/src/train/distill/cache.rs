//! The teacher's one pass over a text, kept on disk as lessons.
//!
//! A lesson's name is a hash of the teacher and of its piece of text. Another teacher or text can therefore never
//! be mistaken for this one, and a pass that was interrupted goes on by itself.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anlam_io::input::{InputOptions, Inputs};
use anlam_io::{Destination, Progress, Run, Unit};
use anlam_text::Preprocessing;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::lesson::{Lesson, Notes};
use super::sentences::{Sentences, word_spans};
use super::teacher::{Teacher, fingerprint};
use crate::train::spill::Spill;
use crate::{Error, Result, source_name};

/// Raise it when a lesson's content changes.
const LAYOUT: u32 = 1;
/// The text of one lesson. A longer one repeats fewer words on disk, but takes more memory to make.
const LESSON_BYTES: usize = 4 << 20;
/// The lines that the teacher reads at a time.
const BATCH_LINES: usize = 512;

/// The lessons of one teacher on one text.
pub struct Cache {
    folder: PathBuf,
    preprocessing: Preprocessing,
    dim: usize,
    teacher: Xxh3,
    /// The file of each lesson, in the text's order.
    paths: Vec<PathBuf>,
    /// The lessons that the folder lacks, and where their text waits.
    missing: Vec<(PathBuf, Range<u64>)>,
    texts: Spill<u8>,
}

impl Cache {
    pub fn new(folder: &Path, teacher: &impl Teacher, preprocessing: Preprocessing) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(anlam_io::Error::writing(folder))?;
        let mut hash = fingerprint(teacher)?;
        hash.update(format!("{LAYOUT} {preprocessing:?}").as_bytes());
        Ok(Self {
            folder: folder.to_owned(),
            preprocessing,
            dim: teacher.dim(),
            teacher: hash,
            paths: Vec::new(),
            missing: Vec::new(),
            texts: Spill::new(folder)?,
        })
    }

    /// Cuts the text into lessons, and finds out which of them are new.
    pub fn read(&mut self, inputs: &Inputs, options: &InputOptions, run: &Run) -> Result<()> {
        let (preprocessing, mut piece, mut damaged) = (self.preprocessing, String::new(), 0);
        inputs.map_blocks(
            options,
            run,
            "reading",
            |block| Sentences::new(block.records(), preprocessing),
            |sentences| {
                damaged += sentences.damaged;
                for line in sentences.text.split_inclusive('\n') {
                    if piece.len() >= LESSON_BYTES && line != "\n" {
                        self.add(&std::mem::take(&mut piece))?;
                    }
                    piece.push_str(line);
                }
                Ok::<_, Error>(())
            },
        )?;
        if damaged > 0 {
            run.note(format!(
                "skipped {damaged} damaged sentence(s), with U+FFFD or wrongly decoded letters"
            ));
        }
        if piece.is_empty() { Ok(()) } else { self.add(&piece) }
    }

    fn add(&mut self, text: &str) -> Result<()> {
        let mut hash = self.teacher.clone();
        hash.update(text.as_bytes());
        let path = self.folder.join(format!("{:032x}.lesson", hash.digest128()));
        // A damaged lesson is simply given again.
        if !self.paths.contains(&path) && Lesson::open(&path, self.dim).is_err() {
            self.missing.push((path.clone(), self.texts.append(text.as_bytes())?));
        }
        self.paths.push(path);
        Ok(())
    }

    /// Changes with the teacher and with the text.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(self.paths.iter().map(|path| source_name(path)).collect::<String>().as_bytes())
    }

    /// Has the teacher give the missing lessons, and opens them all.
    pub fn complete<T: Teacher>(self, teacher: &T, run: &Run) -> Result<Vec<Lesson>, T::Error> {
        let (total, folder) = (self.paths.len(), self.folder.display());
        if total > self.missing.len() {
            let known = total - self.missing.len();
            run.note(format_args!("{known} of the teacher's {total} lesson(s) are cached in {folder}"));
        }
        let bar = run.progress("teaching", Some(self.texts.len()), Unit::Bytes);
        for (path, span) in &self.missing {
            let text = self.texts.read(span.clone()).map_err(Error::from)?;
            let lesson = self.teach(&String::from_utf8_lossy(&text), teacher, &bar, run)?;
            let destination = Destination::file::<&Path>(path, []).map_err(Error::from)?;
            run.guarded(|| lesson.save(&destination))?;
        }
        if !self.missing.is_empty() {
            let bytes: u64 = self.paths.iter().flat_map(|path| path.metadata()).map(|file| file.len()).sum();
            run.note(format_args!(
                "kept the teacher's lessons in {folder} ({} MB)",
                bytes.div_ceil(1_000_000)
            ));
        }
        Ok(self.paths.iter().map(|path| Lesson::open(path, self.dim)).collect::<Result<_>>()?)
    }

    fn teach<T: Teacher>(
        &self,
        text: &str,
        teacher: &T,
        bar: &Progress,
        run: &Run,
    ) -> Result<Lesson, T::Error> {
        let mut notes = Notes::default();
        for lines in text.split_terminator('\n').collect::<Vec<_>>().chunks(BATCH_LINES) {
            run.check().map_err(Error::from)?;
            let spans: Vec<_> = lines.iter().map(|line| word_spans(line, self.preprocessing)).collect();
            let worded = lines.iter().zip(&spans).filter(|(_, spans)| !spans.is_empty());
            let (sentences, words): (Vec<&str>, Vec<_>) =
                worded.map(|(line, spans)| (*line, spans.clone())).unzip();
            let states = if sentences.is_empty() { Vec::new() } else { teacher.words(&sentences, &words)? };
            let mut states = states.chunks_exact(self.dim);
            for (line, spans) in lines.iter().zip(spans) {
                if line.is_empty() {
                    notes.end_line();
                } else if !spans.is_empty() {
                    let tokens = spans.into_iter().map(|span| &line[span]).zip(&mut states);
                    notes.add_sentence(tokens, self.dim, self.preprocessing);
                }
            }
            bar.advance(lines.iter().map(|line| line.len() as u64 + 1).sum());
        }
        Ok(notes.finish(self.dim))
    }
}
