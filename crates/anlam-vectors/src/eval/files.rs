//! Reads benchmarks from files and folders.

use std::path::{Path, PathBuf};

use anlam_io::input::{Row, read_rows};
use anlam_io::{Error, Result, Run};
use anlam_text::compose;

use super::benchmark::Names;
use super::pair_columns::PairColumns;
use super::question_columns::QuestionColumns;
use super::{Benchmark, Half, Pair, Question};

/// How benchmark files are read.
#[derive(Debug, Clone, Copy)]
pub struct BenchmarkReader<'a> {
    /// The encoding of files with no byte-order mark.
    pub encoding: Option<&'a str>,
    /// Keeps only this half of the items.
    pub half: Option<Half>,
    /// The name or number of the score's column, for pair files with several.
    pub score_column: Option<&'a str>,
    /// Is told of skipped lines.
    pub run: &'a Run,
}

impl BenchmarkReader<'_> {
    /// The analogy tasks at `path`. A file is a task whose categories are its `: section` lines, a
    /// folder is a task whose categories are its files, and each folder inside is one more task.
    pub fn analogies(&self, path: &Path) -> Result<Vec<Benchmark<Question>>> {
        tasks_at(path)?.into_iter().map(|(path, files)| self.questions(&path, files)).collect()
    }

    /// The similarity tasks at `path`, one for each file.
    pub fn similarities(&self, path: &Path) -> Result<Vec<Benchmark<Pair>>> {
        tasks_at(path)?.into_iter().flat_map(|(_, files)| files).map(|file| self.pairs(file)).collect()
    }

    fn questions(&self, task: &Path, files: Vec<PathBuf>) -> Result<Benchmark<Question>> {
        let (mut words, mut categories, mut items) = (Names::default(), Names::default(), Vec::new());
        for file in &files {
            let (rows, mut section) = (self.rows(file)?, name_of(file));
            let (mut skipped, mut found) = (Vec::new(), 0);
            let columns = QuestionColumns::find(&rows);
            for row in &rows {
                if row.fields[0].starts_with(':') {
                    section = compose(row.fields.join(" ")[1..].trim()).into_owned();
                } else if let Some(question) = columns.read(row) {
                    found += 1;
                    if self.keeps(question[0]) && self.keeps(question[2]) {
                        let category = categories.id(&section);
                        items.push(Question { words: question.map(|word| words.id(word)), category });
                    }
                } else if !columns.is_header(row) {
                    skipped.push(row.line);
                }
            }
            self.account(file, found, &skipped, "four words, as in 'ev evde yol yolda'")?;
        }
        let (words, categories) = (words.list, categories.list);
        non_empty(task, Benchmark { name: name_of(task), files, words, categories, items })
    }

    fn pairs(&self, file: PathBuf) -> Result<Benchmark<Pair>> {
        let rows = self.rows(&file)?;
        let columns = PairColumns::find(&rows, self.score_column);
        let columns = columns.map_err(|problem| Error::content(&file, problem))?;
        let (mut words, mut items) = (Names::default(), Vec::new());
        let (mut skipped, mut found) = (Vec::new(), 0);
        for row in &rows {
            if let Some((pair, gold)) = columns.read(row) {
                found += 1;
                if self.keeps(pair[0]) {
                    items.push(Pair { words: pair.map(|word| words.id(word)), gold });
                }
            } else if !columns.is_header(row) {
                skipped.push(row.line);
            }
        }
        self.account(&file, found, &skipped, "two words and a score, as in 'ev konut 8.5'")?;
        let (name, files) = (name_of(&file), vec![file.clone()]);
        non_empty(&file, Benchmark { name, files, words: words.list, categories: Vec::new(), items })
    }

    /// The rows that are not comments.
    pub(super) fn rows(&self, file: &Path) -> Result<Vec<Row>> {
        let mut rows = read_rows(file, self.encoding)?;
        rows.retain(|row| !row.fields[0].starts_with('#'));
        Ok(rows)
    }

    fn keeps(&self, first_word: &str) -> bool {
        self.half.is_none_or(|half| Half::of(first_word) == half)
    }

    /// Reports stray lines, and refuses a file that is mostly something else.
    pub(super) fn account(&self, file: &Path, found: usize, skipped: &[u64], expected: &str) -> Result<()> {
        let Some(&first) = skipped.first() else {
            let empty = || Error::content(file, format!("has no items; each line needs {expected}"));
            return if found == 0 { Err(empty()) } else { Ok(()) };
        };
        if found == 0 || skipped.len() > found.max(3) {
            return Err(Error::line(file, first, format!("expected {expected}")));
        }
        let (file, count) = (file.display(), skipped.len());
        self.run
            .note(format!("{file}: skipped {count} line(s) without {expected}; the first is line {first}"));
        Ok(())
    }
}

fn non_empty<Item>(path: &Path, benchmark: Benchmark<Item>) -> Result<Benchmark<Item>> {
    if benchmark.items.is_empty() {
        return Err(Error::content(path, "none of its items falls in that half; leave out --half"));
    }
    Ok(benchmark)
}

/// Each folder at or below `path` that holds benchmark files, with those files; or a file by itself.
fn tasks_at(path: &Path) -> Result<Vec<(PathBuf, Vec<PathBuf>)>> {
    if !path.is_dir() {
        return Ok(vec![(path.to_owned(), vec![path.to_owned()])]);
    }
    let mut tasks = Vec::new();
    collect_tasks(path, &mut tasks)?;
    if tasks.is_empty() {
        Err(Error::content(path, "the folder holds no benchmark files"))
    } else {
        Ok(tasks)
    }
}

fn collect_tasks(folder: &Path, tasks: &mut Vec<(PathBuf, Vec<PathBuf>)>) -> Result<()> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = list().map_err(Error::reading(folder))?;
    paths.retain(|path| !is_companion(path));
    paths.sort();
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    if !files.is_empty() {
        tasks.push((folder.to_owned(), files));
    }
    folders.iter().try_for_each(|folder| collect_tasks(folder, tasks))
}

/// Files that lie beside benchmarks: hidden ones, backups, notes, results and reference scores.
fn is_companion(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let starts = [".", "~$", "__macosx", "readme", "license", "licence", "thumbs.db", "desktop.ini"];
    starts.iter().any(|start| name.starts_with(start))
        || ["~", ".md", ".json"].iter().any(|end| name.ends_with(end))
        || (name.contains("reference") && name.ends_with(".csv"))
}

pub(super) fn name_of(path: &Path) -> String {
    // `.` and `..` have no name until they are resolved.
    let resolved = path.file_name().is_none().then(|| path.canonicalize().ok()).flatten();
    let name = resolved.as_deref().unwrap_or(path).file_name().unwrap_or(path.as_os_str());
    // macOS stores the letters of a name apart from their marks.
    compose(anlam_eval::without_extension(&name.to_string_lossy())).into_owned()
}
