//! Removes HTML and wiki markup in one pass.
//!
//! Text is copied as it comes. An opening bracket is noted on a stack, and its closing one rewrites what was
//! copied since. So nesting needs no recursion, and a bracket that never closes costs no text.

mod html;
mod line;
mod wiki;

pub use line::strip_line;

/// How much markup to expect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Prose that may hold leftovers of either kind. Only what is unmistakably markup goes.
    Text,
    /// A web page: its paragraphs become the lines.
    Html,
    /// The source of a wiki article.
    Wiki,
}

/// In prose, markup that starts a line may run this far past it.
const LONGEST_SPAN_IN_TEXT: usize = 16 << 10;

const ESCAPE: u8 = 0x1b;

/// `source` without tags, entities, templates, tables and link brackets. Only [`Syntax::Html`] gains lines.
pub fn strip(source: &str, syntax: Syntax) -> String {
    let (stripped, had_escaped_markup) = Stripper::new(source, syntax).run();
    // Feeds and scrapers escape their HTML once more.
    if had_escaped_markup && syntax == Syntax::Text {
        Stripper::new(&stripped, syntax).run().0
    } else {
        stripped
    }
}

struct Stripper<'a> {
    syntax: Syntax,
    rest: &'a str,
    out: String,
    open: Vec<wiki::Bracket>,
    emphasis: wiki::Emphasis,
    /// Bytes that searches for a closing tag may still scan. It keeps the time linear.
    search_budget: usize,
    had_escaped_markup: bool,
}

impl<'a> Stripper<'a> {
    fn new(source: &'a str, syntax: Syntax) -> Self {
        Self {
            syntax,
            rest: source,
            out: String::with_capacity(source.len()),
            open: Vec::new(),
            emphasis: wiki::Emphasis::default(),
            search_budget: 64 * source.len(),
            had_escaped_markup: false,
        }
    }

    fn run(mut self) -> (String, bool) {
        while let Some(plain) = find_special(self.rest.as_bytes()) {
            self.copy(plain);
            let was_markup = match self.rest.as_bytes()[0] {
                b'<' => self.comment() || self.tag(),
                b'&' => self.entity(),
                b'\n' => self.newline(),
                ESCAPE => self.colour_code(),
                _ => self.syntax != Syntax::Html && self.wiki_mark(),
            };
            if !was_markup {
                self.copy(1);
            }
        }
        self.out.push_str(self.rest);
        (self.out, self.had_escaped_markup)
    }

    fn newline(&mut self) -> bool {
        self.end_wiki_line();
        self.replace(1, if self.syntax == Syntax::Html { " " } else { "\n" })
    }

    /// What a terminal program leaves in text that was saved from it.
    fn colour_code(&mut self) -> bool {
        let Some(code) = self.rest[1..].strip_prefix('[') else { return false };
        let after = code.trim_start_matches(|digit: char| digit.is_ascii_digit() || digit == ';');
        after.starts_with(['m', 'K']) && self.replace(self.rest.len() - after.len() + 1, "")
    }

    fn copy(&mut self, bytes: usize) {
        let (copied, rest) = self.rest.split_at(bytes);
        self.out.push_str(copied);
        self.rest = rest;
    }

    /// Writes `text` in place of the next `bytes`. Returns true, for the callers that say "it was markup".
    fn replace(&mut self, bytes: usize, text: &str) -> bool {
        self.out.push_str(text);
        self.rest = &self.rest[bytes..];
        true
    }

    /// Whether no more than a short indent has been written on this line.
    fn is_at_line_start(&self) -> bool {
        let mut before = self.out.bytes().rev().chain([b'\n']).take(64);
        before.find(|byte| !b" \t:".contains(byte)) == Some(b'\n')
    }
}

/// The first byte that may start markup.
fn find_special(bytes: &[u8]) -> Option<usize> {
    const STRIDE: usize = 16;
    // Written without branches, so that a whole stride is checked at once.
    let is_special = |&byte: &u8| {
        let is_bracket = (byte | 0x20).wrapping_sub(b'{') < 3; // [ \ ] { | }
        let is_other = (byte == b'<') | (byte == b'&') | (byte == b'\'') | (byte == b'_');
        is_bracket | is_other | (byte == b'\n') | (byte == ESCAPE)
    };
    let has_special =
        |stride: &[u8; STRIDE]| stride.iter().fold(false, |found, byte| found | is_special(byte));
    let skipped = STRIDE * bytes.as_chunks().0.iter().take_while(|stride| !has_special(stride)).count();
    bytes[skipped..].iter().position(is_special).map(|offset| skipped + offset)
}

#[cfg(test)]
mod tests;
