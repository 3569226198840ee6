//! Templates, tables, links and emphasis.

use super::{LONGEST_SPAN_IN_TEXT, Stripper, Syntax};

const DEEPEST_NESTING: usize = 64;
/// Namespaces whose links show no text, folded to ASCII and lower case.
const SILENT_NAMESPACES: [&str; 10] =
    ["dosya", "resim", "goruntu", "medya", "ortam", "kategori", "file", "image", "media", "category"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Template,
    Parameter,
    Table,
    Link,
    ExternalLink,
}

/// An opening bracket that waits for its closing one.
pub(super) struct Bracket {
    kind: Kind,
    /// Where it stands in the output.
    start: usize,
    spans_lines: bool,
}

/// Which quote marks are open on this line.
#[derive(Default)]
pub(super) struct Emphasis {
    italic: bool,
    bold: bool,
}

impl Stripper<'_> {
    /// Handles the wiki markup that starts here, if any does.
    pub(super) fn wiki_mark(&mut self) -> bool {
        let innermost = self.open.last().map(|bracket| bracket.kind);
        match self.rest.as_bytes() {
            [b'\'', b'\'', ..] => self.quotes(),
            [b'_', b'_', ..] => self.magic_word(),
            [b'{', b'{', b'\'', b'}', b'}', ..] => self.replace(5, "'"),
            [b'{', b'{', b'{', next, ..] if *next != b'{' => self.open(Kind::Parameter, 3),
            [b'{', b'{', ..] => self.open(Kind::Template, 2),
            [b'{', b'|', ..] if self.is_at_line_start() => self.open(Kind::Table, 2),
            [b'[', b'[', ..] => self.open(Kind::Link, 2),
            [b'[', address @ ..] if is_address(address) => self.open(Kind::ExternalLink, 1),
            [b'}', b'}', b'}', ..] if innermost == Some(Kind::Parameter) => self.close(Kind::Parameter, 3),
            [b'}', b'}', ..] => self.close(Kind::Template, 2),
            // An empty last argument, not the end of a table.
            [b'|', b'}', b'}', ..] if innermost != Some(Kind::Table) => false,
            [b'|', b'}', ..] if self.is_at_line_start() => self.close(Kind::Table, 2),
            [b']', ..] if innermost == Some(Kind::ExternalLink) => self.close(Kind::ExternalLink, 1),
            [b']', b']', ..] if innermost == Some(Kind::Link) => self.close(Kind::Link, 2),
            _ => false,
        }
    }

    /// Gives up the brackets that cannot go on past this line.
    pub(super) fn end_wiki_line(&mut self) {
        self.emphasis = Emphasis::default();
        while self.open.pop_if(|bracket| !bracket.spans_lines).is_some() {}
        if self.syntax == Syntax::Text {
            self.open.retain(|bracket| self.out.len() - bracket.start < LONGEST_SPAN_IN_TEXT);
        }
    }

    fn open(&mut self, kind: Kind, length: usize) -> bool {
        let spans_lines = match kind {
            Kind::ExternalLink => false,
            Kind::Link => self.syntax == Syntax::Wiki && is_silent(&self.rest[length..]),
            _ => self.syntax == Syntax::Wiki || self.is_at_line_start(),
        };
        if self.open.len() == DEEPEST_NESTING {
            self.open.remove(0);
        }
        self.open.push(Bracket { kind, start: self.out.len(), spans_lines });
        self.copy(length);
        true
    }

    fn close(&mut self, kind: Kind, length: usize) -> bool {
        let Some(depth) = self.open.iter().rposition(|bracket| bracket.kind == kind) else { return false };
        let start = self.open[depth].start;
        self.open.truncate(depth);
        let inside = &self.out[start + length..];
        let shown = match kind {
            Kind::Link => link_text(inside),
            Kind::ExternalLink => inside.split_once(' ').map_or("", |(_, label)| label),
            _ => "",
        };
        let shown = shown.to_owned();
        self.out.truncate(start);
        self.replace(length, &shown)
    }

    /// `''` and `'''`. A Turkish suffix adds its own apostrophe to the run: `'''Ankara''''nın`.
    fn quotes(&mut self) -> bool {
        let run = self.rest.bytes().take_while(|&byte| byte == b'\'').count();
        let is_in_word = self.out.ends_with(|last: char| !last.is_whitespace())
            && self.rest[run..].starts_with(char::is_lowercase);
        let Emphasis { italic, bold } = self.emphasis;
        let marks = match run {
            // In prose this is a doubled apostrophe.
            2 if is_in_word
                && !italic
                && self.syntax == Syntax::Text
                && self.out.ends_with(char::is_alphanumeric) =>
            {
                0
            }
            3 if is_in_word && italic && !bold => 2,
            4 => 3,
            _ => run.min(5),
        };
        self.emphasis = Emphasis { italic: italic ^ (marks == 2 || marks == 5), bold: bold ^ (marks >= 3) };
        self.replace(run, if run > marks { "'" } else { "" })
    }

    /// Switches such as `__NOTOC__`.
    fn magic_word(&mut self) -> bool {
        let near = &self.rest[2..self.rest.floor_char_boundary(64)];
        let is_switch =
            |word: &str| word.len() > 2 && word.chars().all(|letter| letter.is_uppercase() || letter == '_');
        near.split_once("__").is_some_and(|(word, _)| is_switch(word) && self.replace(word.len() + 4, ""))
    }
}

fn is_address(text: &[u8]) -> bool {
    ["http://", "https://", "ftp://", "//", "mailto:"]
        .iter()
        .any(|scheme| text.starts_with(scheme.as_bytes()))
}

fn namespace(link: &str) -> Option<&str> {
    let colon = link.bytes().take(16).position(|byte| byte == b':')?;
    Some(link[..colon].trim())
}

/// Whether a link puts a picture or a category on the page.
fn is_silent(link: &str) -> bool {
    namespace(link).is_some_and(|name| {
        SILENT_NAMESPACES.contains(&anlam_text::fold_to_ascii(name).to_ascii_lowercase().as_str())
    })
}

/// Whether a link names the same article in another language, as `en:Ankara` and `zh-yue:...` do.
fn is_language_link(link: &str) -> bool {
    namespace(link).is_some_and(|code| {
        let language = code.split('-').next().unwrap_or(code);
        code == "simple"
            || matches!(language.len(), 2 | 3) && language.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

/// What a reader sees of `[[link]]`.
fn link_text(link: &str) -> &str {
    match link.split_once('|') {
        _ if is_silent(link) => "",
        // `[[Ordu (il)|]]` shows `Ordu`.
        Some((target, "")) => target.split([',', '(']).next().unwrap_or(target).trim_end(),
        Some((_, label)) => label,
        None if is_language_link(link) => "",
        None => link.trim_start_matches(':'),
    }
}
