//! Which spellings are one label, and renaming them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anlam_io::Run;
use anlam_io::input::{Renaming, Renamings};
use anlam_text::{compose, lower, visible_spelling};

use crate::Result;

/// Whether `label` is blank, or is how a spreadsheet, a database or pandas writes a blank.
pub(crate) fn is_blank(label: &str) -> bool {
    ["", "NaN", "nan", "NULL", "#N/A", "#YOK"].contains(&label.trim())
}

/// A label without its case, its spacing and a full stop after it. A capital `I` is read the Turkish way, and then the English way.
fn readings(label: &str) -> [String; 2] {
    let joined: String = visible_spelling(label).split_whitespace().collect();
    // A column of whole numbers with a blank in it is often saved as decimals.
    let joined = joined.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(&joined);
    let joined =
        joined.strip_suffix('.').filter(|word| word.ends_with(char::is_alphabetic)).unwrap_or(joined);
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
            classes.push((compose(spelling).split_whitespace().collect::<Vec<_>>().join(" "), 0));
            classes.len() - 1
        });
        classes[class].1 += count;
        by_spelling.insert(spelling, class);
    }
    let mut order: Vec<_> = (0..classes.len()).collect();
    order[known.len()..].sort_by_key(|&class| std::cmp::Reverse((classes[class].1, &classes[class].0)));
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &class)| places[class] = place);
    let names = order.iter().map(|&class| classes[class].0.clone()).collect();
    (names, labels.iter().map(|label| places[by_spelling[label]]).collect())
}

fn applies(rule: &Renaming, file: &str, label: &str) -> bool {
    rule.is_for(file, is_same) && is_same(&rule.old, label)
}

/// New names for labels, in all files or in one.
#[derive(Debug, Clone, Default)]
pub struct LabelMap(Renamings);

impl LabelMap {
    /// Reads a table whose rows are a label and its new name, perhaps after the name of a file.
    pub fn read(path: &Path, encoding: Option<&str>) -> Result<Self> {
        let mut map = Renamings::read(path, encoding)?;
        for name in map.rules.iter_mut().flat_map(|rule| [&mut rule.old, &mut rule.new]) {
            *name = name.trim_start_matches("__label__").into();
        }
        Ok(Self(map))
    }

    /// What `label` is called in the file of this name, unless its texts are dropped.
    pub(crate) fn rename<'a>(&'a self, file: &str, label: &'a str) -> Option<&'a str> {
        let rules = self.0.rules.iter().filter(|rule| applies(rule, file, label));
        match rules.max_by_key(|rule| (rule.file.is_some(), rule.old == label)) {
            Some(rule) => Some(&rule.new[..]).filter(|_| !rule.drops()),
            None => Some(label),
        }
    }

    /// Fails if no rule applies to the files' labels that were `met`, and notes the rules that do not.
    pub(crate) fn check(&self, met: &[(String, String)], run: &Run) -> Result<()> {
        Ok(self.0.check(|rule| met.iter().any(|(file, label)| applies(rule, file, label)), run)?)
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
            " Positive.",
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
