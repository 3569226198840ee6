//! Reads the repository's Markdown.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const FOLDERS: [&str; 6] =
    ["", "docs/", "fuzz/", "crates/anlam/models/", "crates/anlam-corpus/models/", "crates/anlam-text/data/"];

#[derive(Default)]
pub struct Page {
    /// Its path from the repository's root.
    pub name: String,
    pub examples: Vec<Example>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
    /// What stands between backticks in its prose and tables.
    pub code: Vec<String>,
}

/// One command of an `sh` or `console` block.
pub struct Example {
    pub command: String,
    /// What follows it in a `console` block.
    pub shown: Option<String>,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

pub fn pages() -> Vec<Page> {
    let in_folder = |folder| {
        let files = std::fs::read_dir(root().join(folder)).unwrap().flatten();
        files.map(move |file| format!("{folder}{}", file.file_name().display()))
    };
    FOLDERS.into_iter().flat_map(in_folder).filter(|name| name.ends_with(".md")).map(Page::read).collect()
}

impl Page {
    /// Whether it is written for users of anlam.
    pub fn is_guide(&self) -> bool {
        self.name.starts_with("README") || self.name.starts_with("docs/")
    }

    fn read(name: String) -> Self {
        let markdown = std::fs::read_to_string(root().join(&name)).unwrap();
        let mut page = Self { name, ..Self::default() };
        let (mut text, mut language) = (String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = if let CodeBlockKind::Fenced(name) = kind {
                        name.into_string()
                    } else {
                        String::new()
                    };
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::InlineHtml(tag) if tag.starts_with("<a id=") => {
                    page.anchors.extend(tag.split('"').nth(1).map(str::to_owned));
                }
                Event::Text(part) => text.push_str(&part),
                Event::Code(code) => {
                    text.push_str(&code);
                    page.code.push(code.into_string());
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => page.add_block(&language, &text.replace("\\\n", " ")),
                _ => {}
            }
        }
        page
    }

    fn add_block(&mut self, language: &str, block: &str) {
        match language {
            "sh" => {
                let commands = block.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
                self.examples.extend(commands.map(|line| Example { command: line.to_owned(), shown: None }));
            }
            "console" => {
                for part in format!("\n{block}").split("\n$ ").skip(1) {
                    let (command, shown) = part.split_once('\n').unwrap_or((part, ""));
                    self.examples
                        .push(Example { command: command.to_owned(), shown: Some(shown.to_owned()) });
                }
            }
            // python/tests/test_docs.py runs the first kind.
            "python" | "text" | "json" => {}
            other => panic!("{}: no test reads a block of the language {other:?}", self.name),
        }
    }
}

/// As GitHub spells it.
fn anchor(heading: &str) -> String {
    let kept = heading.to_lowercase().replace(' ', "-");
    kept.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
}
