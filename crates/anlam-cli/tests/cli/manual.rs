//! The READMEs, the guides and the model cards: their examples work, and what they point at exists.

mod examples;
mod pages;
pub mod shell;

use std::collections::HashSet;

use crate::help::commands;
use pages::{Page, pages, root};

/// The guides name these programs' options too.
const OTHER_PROGRAMS: [&str; 5] = ["bench/", "python ", "cargo ", "pip ", "tensorboard "];

fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n\n"));
}

fn relative_links(page: &Page) -> impl Iterator<Item = (&str, &str)> {
    let relative = page.links.iter().filter(|link| !link.contains("://"));
    relative.map(|link| link.split_once('#').unwrap_or((link, "")))
}

#[test]
fn links_lead_to_a_file_and_a_heading() {
    let pages = pages();
    let mut faults = Vec::new();
    for page in &pages {
        let here = root().join(&page.name);
        for (file, anchor) in relative_links(page) {
            let target = if file.is_empty() { here.clone() } else { here.with_file_name(file) };
            let has_heading = |target| {
                let is_target = |other: &&Page| root().join(&other.name) == target;
                pages
                    .iter()
                    .find(is_target)
                    .is_some_and(|other| other.anchors.iter().any(|own| own == anchor))
            };
            if !target.canonicalize().is_ok_and(|target| anchor.is_empty() || has_heading(target)) {
                faults.push(format!("{}: {file}#{anchor}", page.name));
            }
        }
    }
    assert_none(faults);
}

#[test]
fn both_readmes_list_every_guide_and_each_other() {
    let pages = pages();
    for (name, twin) in [("README.md", "README.tr.md"), ("README.tr.md", "README.md")] {
        let readme = pages.iter().find(|page| page.name == name).unwrap();
        let linked: HashSet<_> = relative_links(readme).map(|(file, _)| file).collect();
        let guides = pages.iter().map(|page| page.name.as_str()).filter(|name| name.starts_with("docs/"));
        let missing = guides.chain([twin]).filter(|guide| !linked.contains(guide));
        assert_none(missing.map(|guide| format!("{name} does not link to {guide}")));
    }
}

#[test]
fn the_options_that_guides_name_exist() {
    let mut known = HashSet::from(["--help".to_owned()]);
    for (_, command) in commands() {
        known.extend(
            command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?))),
        );
    }
    let mut faults = Vec::new();
    // That page names the options of the benchmarks.
    for page in pages().iter().filter(|page| page.is_guide() && page.name != "docs/performance.md") {
        let is_ours = |code: &&String| !OTHER_PROGRAMS.iter().any(|program| code.starts_with(program));
        let words = page.code.iter().filter(is_ours).flat_map(|code| code.split([' ', '=', '[']));
        let unknown = words.filter(|word| word.starts_with("--") && !known.contains(*word));
        faults.extend(unknown.map(|word| format!("{}: {word}", page.name)));
    }
    assert_none(faults);
}
