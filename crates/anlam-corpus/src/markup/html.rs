//! Tags, comments and entities.

use memchr::memmem;

use super::{LONGEST_SPAN_IN_TEXT, Stripper, Syntax};

const LONGEST_ENTITY: usize = 34;
const LONGEST_NAME: usize = 24;
/// With the budget spent, a short footnote is still found.
const SHORTEST_SEARCH: usize = 512;

/// What an element means for the text around and inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Its tags may stand inside a word.
    Inline,
    /// Its tags part words.
    Cell,
    /// Its tags part paragraphs.
    Block,
    /// Its content is not prose.
    Hidden,
    /// Its content is not markup.
    Literal,
}

fn role(name: &str, syntax: Syntax) -> Option<Role> {
    Some(match name {
        "table" | "pre" | "source" if syntax == Syntax::Wiki => Role::Hidden,
        "script" | "style" | "noscript" | "svg" | "nav" | "template" | "select" | "textarea" | "iframe"
        | "button" | "ref" | "references" | "math" | "chem" | "ce" | "gallery" | "timeline" | "score"
        | "syntaxhighlight" | "imagemap" | "mapframe" | "maplink" | "graph" | "hiero" | "templatedata"
        | "includeonly" | "inputbox" | "categorytree" => Role::Hidden,
        "nowiki" => Role::Literal,
        "p" | "br" | "hr" | "div" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "ul" | "ol" | "li" | "dl"
        | "dt" | "dd" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "caption" | "blockquote" | "pre"
        | "center" | "html" | "head" | "body" | "title" | "header" | "footer" | "main" | "section"
        | "article" | "aside" | "figure" | "figcaption" | "form" | "fieldset" | "address" | "details"
        | "summary" | "poem" => Role::Block,
        "td" | "th" | "img" | "input" | "label" | "option" | "meta" | "link" | "source" => Role::Cell,
        "a" | "b" | "i" | "u" | "s" | "q" | "em" | "strong" | "span" | "font" | "small" | "big" | "sub"
        | "sup" | "code" | "tt" | "kbd" | "abbr" | "cite" | "mark" | "del" | "ins" | "strike" | "time"
        | "wbr" | "noinclude" | "onlyinclude" => Role::Inline,
        _ => return None,
    })
}

struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    is_closing: bool,
    is_empty: bool,
    length: usize,
}

impl<'a> Tag<'a> {
    /// The tag that `text` starts with.
    fn parse(text: &'a str) -> Option<Self> {
        let is_closing = text.starts_with("</");
        let named = &text[1 + usize::from(is_closing)..];
        let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b":-_".contains(byte);
        let (name, after) = named.split_at(named.bytes().take(LONGEST_NAME).take_while(in_name).count());
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !after.starts_with([' ', '\n', '\t', '/', '>'])
        {
            return None;
        }
        // `<http://...>` is an address.
        let inside = &after[..tag_end(after.as_bytes()).filter(|_| !name.ends_with(':'))?];
        let attributes = inside.trim_end_matches('/').trim();
        let length = text.len() - after.len() + inside.len() + 1;
        Some(Self { name, attributes, is_closing, is_empty: inside.ends_with('/'), length })
    }
}

/// The `>` that ends a tag. One inside a quoted value does not, unless the quotes never close.
fn tag_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr3(b'>', b'<', b'=', &bytes[at..])?;
        match bytes[at..] {
            [b'>', ..] => return Some(at),
            [b'=', quote @ (b'"' | b'\''), ref value @ ..] => {
                let end = memchr::memchr(quote, value);
                let ends_value =
                    |&end: &usize| value.get(end + 1).is_some_and(|next| b" \n\t/>".contains(next));
                at += 2 + end.filter(ends_value).map_or(0, |end| end + 1);
            }
            [b'=', ..] => at += 1,
            _ => return None,
        }
    }
}

impl<'a> Stripper<'a> {
    /// Comments, and declarations such as `<!DOCTYPE html>`.
    pub(super) fn comment(&mut self) -> bool {
        let (start, end) = match self.rest.as_bytes() {
            [_, b'!', b'-', b'-', ..] => (2, "-->"),
            [_, b'!', b'[', b'C', b'D', b'A', b'T', b'A', b'[', ..] => return self.character_data(),
            [_, b'!' | b'?', letter, ..] if letter.is_ascii_alphabetic() => (2, ">"),
            _ => return false,
        };
        let length = self.search(|text| memmem::find(text.as_bytes().get(start..)?, end.as_bytes()));
        length.is_some_and(|length| self.replace(start + length + end.len(), ""))
    }

    fn character_data(&mut self) -> bool {
        let Some(end) = self.search(|text| memmem::find(text.as_bytes(), b"]]>")) else { return false };
        self.had_escaped_markup = true;
        let rest = self.rest;
        self.replace(end + "]]>".len(), &rest["<![CDATA[".len()..end])
    }

    pub(super) fn tag(&mut self) -> bool {
        let Some(tag) = Tag::parse(self.reach()) else { return false };
        let role = role(&tag.name.to_ascii_lowercase(), self.syntax);
        if self.syntax != Syntax::Html && !self.is_surely_markup(&tag, role) {
            return false;
        }
        let has_content = !tag.is_closing && !tag.is_empty;
        let rest = self.rest;
        match role {
            Some(Role::Hidden | Role::Literal) if has_content => match self.closing_tag(&tag) {
                Some((content_end, end)) if role == Some(Role::Literal) => self.replace(
                    end,
                    &html_escape::decode_html_entities(&rest[tag.length..content_end]).replace('\n', " "),
                ),
                Some((_, end)) => self.replace(end, ""),
                None => self.replace(tag.length, ""),
            },
            Some(Role::Block) if self.syntax == Syntax::Html => self.replace(tag.length, "\n"),
            Some(Role::Block | Role::Cell) => self.replace(tag.length, " "),
            _ => self.replace(tag.length, ""),
        }
    }

    /// Tells tags from `List<int>` and from `a<b ve c>d`.
    fn is_surely_markup(&mut self, tag: &Tag, role: Option<Role>) -> bool {
        match (role, tag.attributes) {
            (Some(_), "") => true,
            (Some(_), attributes) if attributes.contains('=') => true,
            (None, "") if tag.is_closing || tag.is_empty => true,
            (None, attributes) if attributes.contains("=\"") || attributes.contains("='") => true,
            _ if self.search_budget == 0 => false,
            _ => {
                // What this search passes over is read again, so it counts even when it succeeds.
                let end = self.closing_tag(tag).map(|(_, end)| end);
                self.search_budget = self.search_budget.saturating_sub(end.unwrap_or(0));
                end.is_some()
            }
        }
    }

    /// Where the tag that closes `opening` starts and ends. Only tables and the like nest.
    fn closing_tag(&mut self, opening: &Tag) -> Option<(usize, usize)> {
        let nests = ["table", "svg", "nav"].iter().any(|name| name.eq_ignore_ascii_case(opening.name));
        self.search(|text| {
            let mut depth = 1;
            for start in memchr::memchr_iter(b'<', text.as_bytes()).filter(|&start| start >= opening.length) {
                let named = text[start + 1..].trim_start_matches('/').as_bytes();
                if !named
                    .get(..opening.name.len())
                    .is_some_and(|name| name.eq_ignore_ascii_case(opening.name.as_bytes()))
                {
                    continue;
                }
                match Tag::parse(&text[start..]).filter(|tag| tag.name.len() == opening.name.len()) {
                    Some(tag) if tag.is_closing && depth == 1 => return Some((start, start + tag.length)),
                    Some(tag) if tag.is_closing => depth -= 1,
                    Some(tag) if nests => depth += usize::from(!tag.is_empty),
                    // A footnote that was never closed must not take the text up to the next one's end.
                    Some(tag) if !tag.is_empty && tag.name.eq_ignore_ascii_case("ref") => return None,
                    _ => {}
                }
            }
            None
        })
    }

    /// How far the markup that starts here may run.
    fn reach(&self) -> &'a str {
        if self.syntax != Syntax::Text {
            return self.rest;
        }
        let near = &self.rest[..self.rest.floor_char_boundary(LONGEST_SPAN_IN_TEXT)];
        let line_end = memchr::memchr(b'\n', near.as_bytes()).filter(|_| !self.is_at_line_start());
        line_end.map_or(near, |end| &near[..end])
    }

    fn search<T>(&mut self, find: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let reach = self.reach();
        let found = find(&reach[..reach.floor_char_boundary(self.search_budget.max(SHORTEST_SEARCH))]);
        if found.is_none() {
            self.search_budget = self.search_budget.saturating_sub(reach.len());
        }
        found
    }

    pub(super) fn entity(&mut self) -> bool {
        let name = self.rest.bytes().skip(1).take(LONGEST_ENTITY);
        let length = 2 + name.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#').count();
        let Some(entity) = self.rest.get(..length).filter(|entity| entity.ends_with(';')) else {
            return self.rest.starts_with("&nbsp") && self.replace("&nbsp".len(), " ");
        };
        let decoded = html_escape::decode_html_entities(entity);
        self.had_escaped_markup |= decoded == "<" || decoded == "&";
        self.replace(
            length,
            match &*decoded {
                "\n" => " ",
                // Old pages number their quotes and dashes as Windows does.
                "\u{85}" => "…",
                "\u{91}" => "‘",
                "\u{92}" => "’",
                "\u{93}" => "“",
                "\u{94}" => "”",
                "\u{96}" => "–",
                "\u{97}" => "—",
                other => other,
            },
        )
    }
}
