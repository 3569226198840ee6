//! Which spellings are one label, and renaming them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anlam_io::Run;
use anlam_io::input::{Row, read_rows};
use anlam_text::{lower, visible_spelling};
use anlam_vectors::source_name;

use crate::Result;

const DROPPED: [&str; 3] = ["-", "–", "—"];

/// Whether `label` is blank, or is how a spreadsheet, a database or pandas writes a blank.
pub(crate) fn is_blank(label: &str) -> bool {
    ["", "NaN", "nan", "NULL", "#N/A", "#YOK"].contains(&label.trim())
}

/// A label without its case and spacing. A capital `I` is read the Turkish way, and then the English way.
fn readings(label: &str) -> [String; 2] {
    let joined: String = visible_spelling(label).split_whitespace().collect();
    // A column of whole numbers with a blank in it is often saved as decimals.
    let joined = joined.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(&joined);
    [lower(joined), lower(&joined.replace('I', "i"))]
}

fn is_same(a: &str, b: &str) -> bool {
    let others = readings(b);
    readings(a).iter().any(|reading| others.contains(reading))
}

/// The names of the classes, and the class of each of `labels`. The `known` names come first, as they are, and then
/// the others from the commonest down, each in its commonest spelling.
pub(crate) fn number_labels(known: &[String], labels: &[&str]) -> (Vec<String>, Vec<usize>) {
    let mut counts = HashMap::<&str, usize>::new();
    labels.iter().for_each(|label| *counts.entry(label).or_default() += 1);
    let mut spellings: Vec<_> = counts.into_iter().collect();
    spellings.sort_by_key(|&(spelling, count)| std::cmp::Reverse((count, spelling)));
    let all = known.iter().map(String::as_str).chain(spellings.iter().map(|entry| entry.0));
    let certain: HashSet<_> =
        all.map(readings).filter(|[turkish, english]| turkish == english).flatten().collect();
    let key = |label: &str| {
        let [turkish, english] = readings(label);
        if certain.contains(&turkish) { turkish } else { english }
    };
    let mut classes: Vec<_> = known.iter().map(|name| (name.clone(), 0)).collect();
    let mut by_key: HashMap<_, _> = known.iter().map(|name| key(name)).zip(0..).collect();
    let mut by_spelling = HashMap::new();
    for (spelling, count) in spellings {
        let class = *by_key.entry(key(spelling)).or_insert_with(|| {
            classes.push((spelling.split_whitespace().collect::<Vec<_>>().join(" "), 0));
            classes.len() - 1
        });
        classes[class].1 += count;
        by_spelling.insert(spelling, class);
    }
    let mut order: Vec<_> = (0..classes.len()).collect();
    order[known.len()..].sort_by_key(|&class| std::cmp::Reverse(classes[class].1));
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
    let names = order.iter().map(|&class| classes[class].0.clone()).collect();
    (names, labels.iter().map(|label| places[by_spelling[label]]).collect())
}

#[derive(Debug, Clone)]
struct Rule {
    line: u64,
    file: Option<String>,
    old: String,
    new: String,
}

impl Rule {
    fn applies(&self, file: &str, label: &str) -> bool {
        let is_this = |name: &String| {
            is_same(name, file) || file.rsplit_once('.').is_some_and(|split| is_same(name, split.0))
        };
        self.file.as_ref().is_none_or(is_this) && is_same(&self.old, label)
    }
}

/// New names for labels, in all files or in one.
#[derive(Debug, Clone, Default)]
pub struct LabelMap {
    path: Option<PathBuf>,
    rules: Vec<Rule>,
}

impl LabelMap {
    /// Reads a table whose rows are a label and its new name, perhaps after the name of a file.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let rows = read_rows(path, encoding)?;
        let start = rows.iter().position(|row| row.fields.len() > 1).unwrap_or(0);
        let rule = |Row { line, fields }: &Row| match &fields[..] {
            [file @ .., old, new] if file.len() < 2 => Ok(Rule {
                line: *line,
                file: file.first().filter(|file| !file.is_empty()).map(|file| source_name(file.as_ref())),
                old: old.trim_start_matches("__label__").into(),
                new: new.trim_start_matches("__label__").into(),
            }),
            _ => Err(anlam_io::Error::line(
                path,
                *line,
                "a label map's row is a label and its new name, or - to drop it",
            )),
        };
        Ok(Self { path: Some(path.into()), rules: rows[start..].iter().map(rule).collect::<Result<_, _>>()? })
    }

    /// What `label` is called in the file of this name, unless its texts are dropped.
    pub(crate) fn rename<'a>(&'a self, file: &str, label: &'a str) -> Option<&'a str> {
        let rules = self.rules.iter().filter(|rule| rule.applies(file, label));
        match rules.max_by_key(|rule| (rule.file.is_some(), rule.old == label)) {
            Some(rule) => Some(&rule.new[..]).filter(|new| !DROPPED.contains(new)),
            None => Some(label),
        }
    }

    /// Fails if no rule applies to the files' labels that were `met`, and notes the rules that do not.
    pub(crate) fn check(&self, met: &[(String, String)], run: &Run) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let idle: Vec<_> = self
            .rules
            .iter()
            .filter(|rule| !met.iter().any(|(file, label)| rule.applies(file, label)))
            .collect();
        if idle.len() == self.rules.len() {
            let problem = "none of its rows names a label of these files; a row is [FILE,] LABEL, NEW NAME";
            return Err(anlam_io::Error::content(path, problem).into());
        }
        for rule in idle {
            run.note(format_args!(
                "{}, line {}: no text has the label \"{}\", so the row is not used",
                path.display(),
                rule.line,
                rule.old
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_make_no_new_label_in_either_language() {
        let labels = [
            "POSITIVE",
            "kır",
            "positive",
            " Positive",
            "KIR",
            "kir",
            "kültür sanat",
            "KÜLTÜR  SANAT",
            "positive",
            "kır",
        ];
        let (names, classes) = number_labels(&["Kir".into()], &labels);
        assert_eq!(names, ["Kir", "positive", "kır", "kültür sanat"]);
        assert_eq!(classes, [1, 2, 1, 1, 2, 0, 3, 3, 1, 2]);
    }
}
